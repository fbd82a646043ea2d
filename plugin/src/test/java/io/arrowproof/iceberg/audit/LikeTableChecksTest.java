package io.arrowproof.iceberg.audit;

import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.loadTable;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LikeTableChecksTest {
  @TempDir Path directory;

  private void writeFile(String subdirectory, String format, String query) {
    executeSql(query)
        .coalesce(1)
        .write()
        .format(format)
        .save(directory.resolve(subdirectory).toString());
  }

  private List<String> auditDirectory(String level, String table) {
    return queryRows(
        "SELECT element_at(split(file, '/'), -2), status, regexp_extract(message, '^check (\\\\w+)'), bad_rows"
            + " FROM validate_arrow('%s', path => '%s', like_table => '%s')",
        level, directory, table);
  }

  @Test
  void evaluatesChecksOnRowsAsTheyWouldBeLoaded() throws IOException {
    String table =
        createTable(
            "lake",
            "id BIGINT, day INT, o STRUCT<a: INT, b: INT>",
            "arrowproof.check.positive=id > 0",
            "arrowproof.check.weekday=day <= 5",
            "arrowproof.check.nested=o.b IS NOT NULL");
    writeFile("day=1", "parquet", "SELECT 1L AS id, named_struct('b', 1, 'a', int(NULL)) AS o");
    writeFile("Day=6", "parquet", "SELECT 2L AS id, named_struct('b', 1, 'a', int(NULL)) AS o");
    writeFile(
        "a [b] 100%", "orc", "SELECT explode(array(-1, -2, 3)) AS ID, named_struct('a', 1) AS o");
    Files.writeString(Files.createDirectory(directory.resolve("text")).resolve("a.txt"), "-1\n");

    assertThat(auditDirectory("full", table))
        .containsExactly(
            "Day=6,invalid,weekday,1",
            "a [b] 100%,invalid,nested,3",
            "a [b] 100%,invalid,positive,2",
            "day=1,valid,null,null",
            "text,unchecked,,null");
    assertThat(auditDirectory("default", table)).noneMatch(row -> row.contains("invalid"));
  }

  @Test
  void evaluatesChecksOnCsvAndJsonWithTheirReadOptions() throws IOException {
    String table =
        createTable(
            "lake",
            "id BIGINT, day INT, total DECIMAL(5, 2)",
            "arrowproof.check.small=total < day");
    Map<String, String> textsByName =
        Map.of(
            "day=2/a.csv", "ID;Total\n1;1,50\n\n2;2,50\n",
            "document/a.json", "[\n{\"day\": 3, \"total\": 2.5}\n]\n",
            "header/a.csv", "id,day,total\n");
    for (Map.Entry<String, String> file : textsByName.entrySet()) {
      Path path = directory.resolve(file.getKey());
      Files.createDirectory(path.getParent());
      Files.writeString(path, file.getValue());
    }

    assertThat(auditDirectory("full", table))
        .containsExactly(
            "day=2,invalid,small,1", "document,valid,null,null", "header,valid,null,null");
  }

  @Test
  void appliesKeysAndAllowancesAcrossFiles() {
    String table = createTable("lake", "id INT");
    loadTable(table)
        .updateProperties()
        .set("arrowproof.check.pk", "PRIMARY KEY (id)")
        .set("arrowproof.check.lenient", "id > 1 ALLOW 2 ROWS")
        .set("arrowproof.check.strict", "id > 1 ALLOW 1 ROWS")
        .commit();
    executeSql("REFRESH TABLE %s", table);
    writeFile("first", "parquet", "SELECT explode(array(1, 2)) AS id");
    writeFile("second", "parquet", "SELECT 1 AS id");

    assertThat(auditDirectory("full", table))
        .containsExactly(
            "first,invalid,pk,1",
            "first,invalid,strict,1",
            "second,invalid,pk,1",
            "second,invalid,strict,1");
  }
}
