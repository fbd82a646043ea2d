package io.arrowproof.sql.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathAuditTest extends AuditTestBase {
  private static final byte[] CSV = "a,b\n1,2\n".getBytes(UTF_8);

  @Test
  void returnsRowPerFindingAndPerValidFile() throws IOException {
    Path validFile = writeParquet("day=1/good.parquet", "SELECT 'a' AS s");
    writeParquet(
        "bad.parquet", "SELECT s, s AS t FROM VALUES ('a'), (%1$s), (%1$s) v(s)".formatted(LATIN1));
    writeFile("corrupt.parquet", Arrays.copyOf(Files.readAllBytes(validFile), 40));
    writeFile("empty.parquet", new byte[0]);
    writeFile("picture.bin", new byte[] {(byte) 0x89, 'P', 'N', 'G', 0, 0, 0, 1, 2, 3, 4, 5});

    assertThat(
            runAudit("file, status, code, column_path, first_row, bad_rows", "full", directory, ""))
        .containsExactly(
            "bad.parquet,invalid,invalid_utf8,s,1,2",
            "bad.parquet,invalid,invalid_utf8,t,1,2",
            "corrupt.parquet,invalid,file_truncated,null,null,null",
            "day=1/good.parquet,valid,null,null,null,null",
            "empty.parquet,invalid,file_empty,null,null,null",
            "picture.bin,unchecked,unknown_format,null,null,null");
    assertThat(
            runAudit("format, row_count, partition_path, left(writer, 10)", "full", validFile, ""))
        .containsExactly("parquet,1,day=1,parquet-mr");
  }

  @Test
  void skipsHiddenAndMarkerFilesUnlessNamed() throws IOException {
    for (String name :
        List.of("a.csv", "_k=1/b.csv", "_SUCCESS", ".a.csv.crc", "_tmp/c.csv", "d.csv._COPYING_")) {
      writeFile(name, CSV);
    }
    writeFile("x_$folder$", new byte[0]);

    assertThat(runAudit("file", "full", directory, "")).containsExactly("_k=1/b.csv", "a.csv");
    assertThat(runAudit("file", "full", directory + "/*", ""))
        .containsExactly("_k=1/b.csv", "a.csv");
    assertThat(runAudit("file", "full", directory + "/_tmp", "")).containsExactly("_tmp/c.csv");
    assertThat(runAudit("file", "full", directory + "/_t*", "")).containsExactly("_tmp/c.csv");
  }

  @Test
  void expandsGlobsAndReportsEachFileOnce() throws IOException {
    for (String name : List.of("x/1.csv", "x/2.txt", "y/3.csv", "z/deep/4.csv")) {
      writeFile(name, CSV);
    }

    assertThat(runAudit("file", "full", directory + "/*/*.csv", ""))
        .containsExactly("x/1.csv", "y/3.csv");
    assertThat(runAudit("file", "full", directory + "/{x/1.csv,[xz]}", ""))
        .containsExactly("x/1.csv", "x/2.txt", "z/deep/4.csv");
  }

  @Test
  void acceptsPathArrayAndRequiresEachToMatch() throws IOException {
    String firstFile = writeFile("x/1.csv", CSV).toString();
    writeFile("x/2.csv", CSV);
    writeFile("y/3.csv", CSV);
    writeFile("z/4.csv", CSV);
    String query = "SELECT file FROM validate_arrow('full', path => ?)";

    assertThat(
            queryRows(
                query, (Object) new String[] {firstFile, directory + "/x", directory + "/y/*"}))
        .containsExactly("x/1.csv", "x/2.csv", "y/3.csv");
    assertThatThrownBy(
            () -> queryRows(query, (Object) new String[] {firstFile, directory + "/absent"}))
        .hasMessageContaining("absent': the path matches no file");
  }

  @Test
  void preservesSpecialCharactersInFileNames() throws IOException {
    List<String> names =
        List.of("a b/100%.csv", "a%20b/it's \"x\".csv", "t=12:30/a:b#c?.csv", "[x]/{y}.csv");
    for (String name : names) {
      writeFile(name, CSV);
    }

    assertThat(runAudit("file", "full", directory + "/*/*", " , format => 'text'"))
        .containsExactlyInAnyOrderElementsOf(names);
    for (String name : names) {
      assertThat(runAudit("file, status", "full", directory + "/" + name, ""))
          .containsExactly(name + ",valid");
    }
  }

  @Test
  void reportsDanglingSymlinkAndSkipsSymlinkCycle() throws IOException {
    writeFile("sub/a.csv", CSV);
    Files.createSymbolicLink(directory.resolve("sub/up"), directory);
    Files.createSymbolicLink(directory.resolve("dangling.csv"), directory.resolve("nowhere"));

    assertThat(runAudit("file, code", "full", directory, ""))
        .containsExactly("dangling.csv,file_missing", "sub/a.csv,null");
  }

  @ParameterizedTest
  @CsvSource({"''", "/absent", "/*.parquet", "/absent/*"})
  void rejectsPathThatMatchesNoFile(String suffix) throws IOException {
    writeFile("_SUCCESS", new byte[0]);

    assertThatThrownBy(() -> runAudit("file", "full", directory + suffix, ""))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining("matches no file");
  }

  @Test
  void rejectsMalformedGlob() {
    assertThatThrownBy(() -> runAudit("file", "full", directory + "/[a", ""))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining("Unclosed character class");
  }

  @Test
  void defersFileListingUntilExecution() throws IOException {
    Dataset<Row> audit = spark.sql("SELECT file FROM validate_arrow('full', '" + directory + "')");
    assertThat(audit.queryExecution().executedPlan().toString()).contains("DeferredScan");
    writeFile("late.csv", CSV);

    assertThat(audit.collectAsList()).hasSize(1);
  }

  @Test
  void canBeJoinedWithItselfAndUsedInSubqueries() throws IOException {
    writeFile("a/1.csv", CSV);
    writeFile("b/1.csv", CSV);
    writeFile("b/2.csv", CSV);
    String callTemplate = "validate_arrow('full', path => '" + directory + "/%s')";
    spark.sql("SELECT * FROM " + callTemplate.formatted("b")).createOrReplaceTempView("audited");

    assertThat(queryRows("SELECT count(*) FROM audited x JOIN audited y ON x.file < y.file"))
        .containsExactly("1");
    assertThat(
            queryRows(
                "SELECT (SELECT count(*) FROM %s), (SELECT count(*) FROM %s) FROM range(1)"
                    .formatted(callTemplate.formatted("a"), callTemplate.formatted("b"))))
        .containsExactly("1,2");
  }

  @Test
  void splitFileReportEqualsUnsplitReport() throws IOException {
    Path largeFile =
        writeParquet(
            "large.parquet",
            "SELECT id, IF(id IN (30000, 55000, 79999), %s, md5(string(id))) AS s FROM range(80000)"
                .formatted(LATIN1));
    writeFile("small.csv", CSV);
    spark.conf().set("spark.sql.files.maxPartitionBytes", Files.size(largeFile) / 7);

    assertThat(runAudit("file, row_count, code, first_row, bad_rows", "full", directory, ""))
        .containsExactly("large.parquet,80000,invalid_utf8,30000,3", "small.csv,2,null,null,null");
    String query = "SELECT * FROM validate_arrow('full', path => '" + largeFile + "')";
    assertThat(spark.sql(query).queryExecution().toRdd().toDebugString()).contains("(8) ");
  }

  @Test
  void readsHadoopFileSystemWithSessionConfiguration() throws IOException {
    writeFile("sub dir/latin.csv", "a\nÉcole\n".getBytes(ISO_8859_1));
    writeFile("empty.csv", new byte[0]);
    spark.conf().set("fs.viewfs.mounttable.audit.link./landing", directory.toUri().toString());

    assertThat(runAudit("file, code, first_row", "full", "viewfs://audit/land*", ""))
        .containsExactly(
            "viewfs://audit/landing/empty.csv,file_empty,null",
            "viewfs://audit/landing/sub dir/latin.csv,invalid_utf8,1");
  }

  @Test
  void appliesLevelFormatAndIgnoreArguments() throws IOException {
    writeParquet("bad.parquet", "SELECT %1$s AS s, %1$s AS t".formatted(LATIN1));

    assertThat(runAudit("status", " Default ", directory, "")).containsExactly("valid");
    assertThat(runAudit("column_path", "full", directory, ", ignore => 'invalid_utf8:s'"))
        .containsExactly("t");
    assertThat(runAudit("format, status", "full", directory, ", format => 'ORC'"))
        .containsExactly("orc,invalid");
  }

  @Test
  void strictReportsDifferencesFromMostFrequentSchema() throws IOException {
    writeParquet("a.parquet", "SELECT 1L AS id, named_struct('x', 'a') AS s, 1 AS extra");
    writeParquet("b.parquet", "SELECT 1 AS id, named_struct('x', 1) AS s");
    writeParquet("c.parquet", "SELECT named_struct('x', 2) AS s, 2 AS id");
    writeFile("notes.txt", CSV);

    assertThat(runAudit("DISTINCT status", "full", directory, "")).containsExactly("valid");
    assertThat(runAudit("file, code, column_path", "strict", directory, ""))
        .containsExactly(
            "a.parquet,schema_drift,extra",
            "a.parquet,schema_drift,id",
            "a.parquet,schema_drift,s.x",
            "b.parquet,null,null",
            "c.parquet,null,null",
            "notes.txt,null,null");
    assertThat(runAudit("message", "strict", directory, ", ignore => 'schema_drift:s'"))
        .contains("expected int32, as in 2 of 3 files, but found int64 (safe widening)")
        .hasSize(5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'ful', path => '/x'                                   | none, minimal, default, full
          path => '/x'                                          | needs a level
          'full'                                                | either path or table_name
          'full', path => '/x', table_name => 't'               | either path or table_name
          'full', paht => '/x'                                  | level, path, table_name
          'full', path => ' '                                   | not blank
          'full', path => array('/x', NULL)                     | not blank
          'full', '/x', path => '/y'                            | path twice
          'full', '/x', 'parquet'                               | by name
          'full', path => string(rand())                        | a constant for path
          'full', path => '/x', format => 'xlsx'                | arrow, parquet, orc
          'full', path => '/x', ignore => 'page_corrupt'        | invalid_utf8
          'full', path => '/x', branch => 'b'                   | branch only with table_name
          'full', table_name => 't', format => 'orc'            | format only with path
          'full', table_name => 't', branch => 'b', snapshot => 1 | not both
          'full', path => '/x', like_table => 'absent'          | TABLE_OR_VIEW_NOT_FOUND
          """)
  void rejectsInvalidArgumentsDuringAnalysis(String arguments, String message) {
    assertThatThrownBy(() -> spark.sql("SELECT * FROM validate_arrow(" + arguments + ")"))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(message);
  }
}
