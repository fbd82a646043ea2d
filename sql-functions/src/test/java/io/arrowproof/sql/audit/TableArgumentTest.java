package io.arrowproof.sql.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;

class TableArgumentTest extends AuditTestBase {
  private List<String> auditTable(String columns, String tableName) {
    return queryRows(
        "SELECT " + columns + " FROM validate_arrow('full', table_name => ?)", tableName);
  }

  @Test
  void likeTableReportsFilesThatFailToLoad() throws IOException {
    spark.sql("CREATE TABLE lake.db.like1 (id INT NOT NULL, name STRING, n BIGINT) USING iceberg");
    writeParquet("compatible.parquet", "SELECT 1 AS n, 'x' AS extra, 7L AS ID");
    writeParquet("missing.parquet", "SELECT 'a' AS name");
    writeParquet("null.parquet", "SELECT id FROM VALUES (1), (NULL) v(id)");
    writeParquet("type.parquet", "SELECT 1 AS id, array(1) AS n");
    writeParquet("wide.parquet", "SELECT 5000000000 AS id");

    assertThat(
            runAudit(
                "file, code, column_path", "full", directory, ", like_table => 'lake.db.like1'"))
        .containsExactly(
            "compatible.parquet,null,null",
            "missing.parquet,schema_mismatch,id",
            "null.parquet,null_in_required,id",
            "type.parquet,schema_mismatch,n",
            "wide.parquet,integer_out_of_range,id");
  }

  @Test
  void partitionDirectoriesSupplyTheirColumns() throws IOException {
    spark.sql("CREATE TABLE lake.db.like2 (id INT, day DATE NOT NULL) USING iceberg");
    byte[] parquetBytes =
        Files.readAllBytes(writeParquet("DAY=2026-01-01/a.parquet", "SELECT 1 AS id"));
    writeFile("day=soon/a.parquet", parquetBytes);
    writeFile("day=__HIVE_DEFAULT_PARTITION__/a.parquet", parquetBytes);
    writeFile("other/a.parquet", parquetBytes);
    String likeTableArgument = ", like_table => 'lake.db.like2'";

    assertThat(runAudit("partition_path, code", "full", directory, likeTableArgument))
        .containsExactly(
            "DAY=2026-01-01,null",
            "day=__HIVE_DEFAULT_PARTITION__,null_in_required",
            "day=soon,schema_mismatch",
            "null,schema_mismatch");
    assertThat(runAudit("status", "full", directory + "/DAY=2026-01-01", likeTableArgument))
        .containsExactly("valid");
  }

  @Test
  void auditsEachRegisteredPartitionOfAFileTable() throws IOException {
    spark.sql(
        "CREATE TABLE partitioned_table (s STRING, c CHAR(3), p INT) USING parquet PARTITIONED BY (p)"
            + (" LOCATION '" + directory + "/table'"));
    spark.sql("INSERT INTO partitioned_table VALUES ('a', 'b', 1)");
    writeParquet("elsewhere/p=2/bad.parquet", "SELECT " + LATIN1 + " AS s");
    writeFile("elsewhere/p=2/empty.parquet", new byte[0]);
    writeFile("table/p=9/unregistered.parquet", new byte[0]);
    spark.sql(
        "ALTER TABLE partitioned_table ADD PARTITION (p = 2) LOCATION '"
            + directory
            + "/elsewhere/p=2'");
    spark.sql("ALTER TABLE partitioned_table ADD PARTITION (p = 3)");
    Files.delete(directory.resolve("table/p=3"));

    assertThat(auditTable("partition_path, code", "partitioned_table"))
        .containsExactly("p=1,null", "p=2,file_empty", "p=2,invalid_utf8", "p=3,file_missing");
  }

  @Test
  void skipsFilesExcludedByTableFilter() throws IOException {
    writeParquet("p=1/a b.parquet", "SELECT " + LATIN1 + " AS s");
    writeFile("p=1/upload.tmp", new byte[3]);
    spark.sql(
        "CREATE TEMP VIEW filtered_view USING parquet OPTIONS (PathGlobFilter '*.parquet', path '%s')"
            .formatted(directory));

    assertThat(auditTable("file, partition_path, code", "filtered_view"))
        .containsExactly("p=1/a b.parquet,p=1,invalid_utf8");
  }

  @Test
  void skipsUncommittedStreamingFiles() throws Exception {
    writeParquet("in/a.parquet", "SELECT 1 AS id");
    spark
        .readStream()
        .schema("id INT")
        .parquet(directory + "/in")
        .writeStream()
        .option("checkpointLocation", directory + "/checkpoint")
        .trigger(Trigger.AvailableNow())
        .start(directory + "/out")
        .awaitTermination();
    writeFile("out/part-of-a-failed-task.parquet", new byte[0]);
    spark.read().parquet(directory + "/out").createOrReplaceTempView("streamed");

    assertThat(auditTable("status", "streamed")).containsExactly("valid");
  }

  @Test
  void usesDeclaredCharsetOfTextTable() throws IOException {
    writeFile("000000_0", "École\n".getBytes(ISO_8859_1));
    String createTemplate = "CREATE TABLE %s (s STRING) USING csv %s LOCATION '" + directory + "'";
    spark.sql(createTemplate.formatted("utf8_table", ""));
    spark.sql(createTemplate.formatted("latin", "OPTIONS (encoding 'ISO-8859-1')"));

    assertThat(auditTable("format, code", "utf8_table")).containsExactly("csv,invalid_utf8");
    assertThat(auditTable("status, code", "latin")).containsExactly("valid,null");
  }

  @Test
  void returnsNoRowsForEmptyTableAndRejectsView() {
    spark.sql("CREATE TABLE empty_table (id INT) USING orc LOCATION '" + directory + "'");
    spark.sql("CREATE TEMP VIEW some_rows AS SELECT * FROM empty_table WHERE id > 1");

    assertThat(auditTable("file", "empty_table")).isEmpty();
    assertThatThrownBy(() -> auditTable("file", "some_rows"))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining("a file-source table");
    assertThatThrownBy(() ->
            queryRows("FROM validate_arrow('full', table_name => 'empty_table', snapshot => 1)"))
        .hasMessageContaining("only Iceberg tables");
  }
}
