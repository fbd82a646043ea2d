package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.getSpark;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.IcebergFixture.runWithSettings;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writes whose text source is not in the charset that Spark reads it with. */
class SourceEncodingTest {
  private static final String COLUMNS = "id INT, city STRING";

  @TempDir Path directory;

  private String writeFile(String fileName, String text, Charset charset) throws IOException {
    Path file = directory.resolve(fileName);
    Files.createDirectories(file.getParent());
    try (OutputStream output =
        fileName.endsWith(".gz")
            ? new GZIPOutputStream(Files.newOutputStream(file))
            : Files.newOutputStream(file)) {
      output.write(text.getBytes(charset));
    }
    return file.toString();
  }

  private static DataFrameReader createReader(String format) {
    return getSpark().read().format(format).schema(COLUMNS);
  }

  private static void appendRows(Dataset<Row> rows, String table) {
    rows.write().insertInto(table);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          csv  | a.csv.gz | 1,Köln                                   | 3
          json | a.json   | {"id":1,"city":"Köln"}                   | 17
          """)
  void rejectsLatin1UntilTheEncodingOptionIsSet(
      String format, String fileName, String text, int expectedByteOffset) throws IOException {
    String table = createTable("lake", COLUMNS);
    String file = writeFile(fileName, text, ISO_8859_1);

    Throwable error =
        assertRejected(
            table,
            () -> appendRows(createReader(format).load(file), table),
            "[invalid_utf8]",
            fileName,
            "at byte " + expectedByteOffset,
            "encoding option");
    appendRows(
        createReader(format).option("encoding", "ISO-8859-1").option("lineSep", "\n").load(file),
        table);

    assertThat(error).hasMessageNotContaining("repair_utf8");
    assertThat(queryRows("SELECT * FROM %s", table)).containsExactly("1,Köln");
  }

  @Test
  void acceptsReplacementCharactersAndNullsThatTheSourceContains() throws IOException {
    String table = createTable("lake", COLUMNS);
    // The long value has characters that span the decoder's buffers.
    writeFile("csv/day=1/a.csv", "1,K\uFFFDln\n0," + "東".repeat(50_000), UTF_8);
    writeFile("csv/day=2/a.csv", "2,Köln", ISO_8859_1);
    String utf16File = writeFile("a.json", "{\"id\":3}", UTF_16);

    appendRows(
        createReader("csv").load(directory + "/csv").where("day = 1 AND id > 0").drop("day"),
        table);
    appendRows(createReader("json").option("multiLine", true).load(utf16File), table);

    assertThat(queryRows("SELECT * FROM %s", table)).containsExactly("1,K\uFFFDln", "3,null");
  }

  @Test
  void acceptsLatin1ThatIsNotWrittenOrIsIgnored() throws IOException {
    Dataset<Row> rows = createReader("csv").load(writeFile("a.csv", "1,Köln", ISO_8859_1));
    String table = createTable("lake", COLUMNS);
    String ignoringTable = createTable("lake", COLUMNS, "arrowproof.ignore=invalid_utf8:city");
    String warningTable = createTable("lake", COLUMNS, "arrowproof.write.on-failure=warn");

    appendRows(rows.selectExpr("id", "'unknown'"), table);
    appendRows(rows, ignoringTable);
    appendRows(rows, warningTable);

    assertThat(
            queryRows(
                "TABLE %s UNION ALL TABLE %s UNION ALL TABLE %s",
                table, ignoringTable, warningTable))
        .containsExactly("1,K\uFFFDln", "1,K\uFFFDln", "1,unknown");
  }

  @Test
  void findsTheSourceOfCachedAndV2Scans() throws IOException {
    String table = createTable("lake", COLUMNS);
    String file = writeFile("a.csv", "0," + "a".repeat(70_000) + "\n1,Köln", ISO_8859_1);
    String[] expectedTexts = {"[invalid_utf8]", "column city", "at byte 70006"};

    Dataset<Row> cachedRows = createReader("csv").load(file).where("id > 0").cache();
    assertRejected(table, () -> appendRows(cachedRows, table), expectedTexts);
    cachedRows.unpersist();
    runWithSettings(
        Map.of("spark.sql.sources.useV1SourceList", ""),
        () ->
            assertRejected(
                table, () -> appendRows(createReader("csv").load(file), table), expectedTexts));
  }

  @Test
  void rejectsLatin1FromTheLegacyXmlParser() throws IOException {
    String table = createTable("lake", COLUMNS);
    String file = writeFile("a.xml", "<row><id>1</id><city>Köln</city></row>", ISO_8859_1);
    Dataset<Row> rows = createReader("xml").option("rowTag", "row").load(file);

    runWithSettings(
        Map.of("spark.sql.legacy.useLegacyXMLParser", "true"),
        () -> assertRejected(table, () -> appendRows(rows, table), "[invalid_utf8]", "at byte 22"));
  }

  @Test
  void rejectsAMicroBatch() throws Exception {
    String table = createTable("lake", COLUMNS);
    writeFile("input/a.csv", "1,Köln", ISO_8859_1);

    StreamingQuery query =
        getSpark()
            .readStream()
            .schema(COLUMNS)
            .csv(directory + "/input")
            .writeStream()
            .trigger(Trigger.AvailableNow())
            .option("checkpointLocation", directory + "/checkpoint")
            .toTable(table);

    assertThatThrownBy(query::awaitTermination).hasMessageContainingAll("[invalid_utf8]", "a.csv");
    assertThat(queryRows("SELECT * FROM %s", table)).isEmpty();
  }
}
