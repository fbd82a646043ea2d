package io.arrowproof.sql.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileAudit;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.Input;
import io.arrowproof.formats.schema.ReaderOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the audit of CSV and JSON with what Spark's readers load. */
class TextRecordAuditTest extends AuditTestBase {
  private static final StructType TYPED_SCHEMA =
      StructType.fromDDL(
          "a TINYINT, b BIGINT, c FLOAT, d DECIMAL(6, 2), e BOOLEAN, f DATE, g TIMESTAMP,"
              + " h TIMESTAMP_NTZ");

  /** Valid literals for each column of {@link #TYPED_SCHEMA}. */
  private static final List<List<String>> VALID_LITERALS =
      List.of(
          List.of("127", "-128", "0"),
          List.of("9223372036854775807", "-12345678"),
          List.of("-1.5", "1e10", "3.4E38", "NaN"),
          List.of("9999.99", "-0.5", "1.50e2", "12.500"),
          List.of("true", "false"),
          List.of("2026-01-31", "2024-2-29", "2026-03-01 00:00:00"),
          List.of("2026-01-31 23:59:59", "2026-01-31T10:00:00.123Z", "2026-01-31T10:00:00-08:00"),
          List.of("2026-01-31T23:59:59.123456", "2026-01-31", "2026-01-31 9:05"));

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json"})
  void loadsEachValidValueAsItsCast(String format) throws IOException {
    Random random = new Random(51);
    List<String> lines = new ArrayList<>();
    for (int columnIndex = 0; columnIndex < TYPED_SCHEMA.size(); columnIndex++) {
      for (String literal : VALID_LITERALS.get(columnIndex)) {
        for (int i = 0; i < 150; i++) {
          String text = i == 0 ? literal : mutateText(literal, "0123456789 +-.:eETZd", random);
          String line = formatRecord(format, columnIndex, text);
          boolean isValid =
              auditText(format, line, Map.of(), TYPED_SCHEMA.add("text", "string"))
                  .findings()
                  .isEmpty();
          assertThat(isValid || i > 0).as(line).isTrue();
          if (isValid && !text.isEmpty()) {
            lines.add(line);
          }
        }
      }
    }
    assertThat(lines).hasSizeGreaterThan(500);
    Path file = writeFile("values", String.join("\n", lines).getBytes(UTF_8));
    String isLoadedAsCast =
        Stream.of(TYPED_SCHEMA.fields())
            .map(field ->
                "(%1$s IS NOT NULL AND %1$s = coalesce(try_cast(text AS %2$s), %1$s))"
                    .formatted(field.name(), field.dataType().sql()))
            .collect(joining(" OR "));
    List<Row> rows =
        spark
            .read()
            .schema(TYPED_SCHEMA.add("text", "string"))
            .format(format)
            .load(file.toString())
            .selectExpr("text", isLoadedAsCast)
            .collectAsList();
    assertThat(rows).hasSameSizeAs(lines).filteredOn(row -> !row.getBoolean(1)).isEmpty();
  }

  private static String formatRecord(String format, int columnIndex, String text) {
    if (format.equals("csv")) {
      return ",".repeat(columnIndex) + text + ",".repeat(TYPED_SCHEMA.size() - columnIndex) + text;
    }
    String value = columnIndex >= 5 ? '"' + text + '"' : text;
    return "{\"%s\":%s,\"text\":\"%s\"}"
        .formatted(TYPED_SCHEMA.fieldNames()[columnIndex], value, text);
  }

  /** Each file is valid before its mutation. If still valid, Spark must load all its letters. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "escape=\\",
        "escape=\" multiLine=true",
        "escape=\\ multiLine=true ignoreLeadingWhiteSpace=true ignoreTrailingWhiteSpace=true"
      })
  void loadsEachValidQuotingAsWritten(String optionText) throws IOException {
    Map<String, String> options =
        Stream.of(optionText.split(" "))
            .collect(
                Collectors.toMap(option -> option.split("=")[0], option -> option.split("=")[1]));
    String escape = options.get("escape");
    String alphabet = options.containsKey("multiLine") ? "xy,\"\\ \n" : "xy,\"\\ ";
    StructType schema = StructType.fromDDL("id INT, a STRING, b STRING");
    Random random = new Random(52);
    Map<String, String> textsByName = new HashMap<>();
    Map<String, String> valuesByName = new HashMap<>();
    for (int i = 0; i < 400; i++) {
      String value = "x" + generateText(alphabet, random);
      String quoted = value.replaceAll("[\"\\" + escape + "]", "\\" + escape + "$0");
      String text = "1,\"" + quoted + "\",y\n2,x,\"\"\n";
      boolean isMutated = i % 4 != 0;
      text = isMutated ? mutateText(text, "x,\"\\ \r\n", random) : text;
      boolean isValid = auditText("csv", text, options, schema).findings().isEmpty();
      assertThat(isValid || isMutated).as(text).isTrue();
      if (isValid) {
        writeFile(i + ".csv", text.getBytes(UTF_8));
        textsByName.put(i + ".csv", text);
        valuesByName.put(i + ".csv", isMutated ? null : value);
      }
    }
    Map<String, List<Row>> rowsByName =
        spark
            .read()
            .schema(schema)
            .options(options)
            .option("mode", "FAILFAST")
            .csv(directory.toString())
            .selectExpr("_metadata.file_name", "id", "a", "b")
            .collectAsList()
            .stream()
            .collect(groupingBy(row -> row.getString(0)));
    textsByName.forEach((name, text) -> {
      List<Row> rows = rowsByName.get(name);
      String loaded =
          rows.stream().map(row -> row.mkString(",").substring(name.length())).collect(joining());
      assertThat(loaded.replaceAll("[^xy12]", ""))
          .as(text)
          .isEqualTo(text.replaceAll("[^xy12]", ""));
      if (valuesByName.get(name) != null) {
        assertThat(rows.get(0).getString(2)).as(text).isEqualTo(valuesByName.get(name));
      }
    });
  }

  @Test
  void loadsEachDialectWithItsReadOptionsAsTheSameRows() throws IOException {
    StructType schema =
        StructType.fromDDL("id INT, note STRING, total DECIMAL(8, 2), ts TIMESTAMP");
    List<String> files =
        List.of(
            "id,note,total,ts\n1,\"a \\\"b\\\", c\",1234.5,2026-01-31 15:05:00\n",
            "\uFEFFsep=;\r\nID;Note;Total;TS\r\n\r\n1;\"a \"\"b\"\", c\";1.234,50;31.01.2026 15:05\r\n",
            "Sales in January,,,\nid, note, total, ts\n1, \"a \"\"b\"\", c\", \"1,234.50\", 1/31/2026 3:05 PM",
            "\uFEFF\"id\n\"\tnote\ttotal\tts\n1\ta \"b\", c\t1234.5\t2026/01/31 15:05:00.0\n",
            "1|a \"b\", c|1234.50|Jan 31, 2026 15:05\r");
    for (String text : files) {
      FileReport report = auditText("csv", text, null, schema);
      assertThat(report.findings()).as(text).isEmpty();
      Path file = writeFile("a.csv", text.getBytes(UTF_8));
      List<Row> rows =
          spark
              .read()
              .schema(schema)
              .options(report.readOptions())
              .csv(file.toString())
              .selectExpr("id", "note", "total", "CAST(ts AS STRING)")
              .collectAsList();
      assertThat(rows)
          .as(text)
          .map(row -> row.mkString("|"))
          .containsExactly("1|a \"b\", c|1234.50|2026-01-31 15:05:00");
    }
  }

  @Test
  void acceptsOptionsAndExclusionsAndReportsDuplicates() throws IOException {
    for (String name : List.of("a.csv", "a (1).csv", "old/a.csv", "a.done")) {
      writeFile(name, "id;city\n1;Oslo\n".getBytes(UTF_8));
    }
    for (String name : List.of("b.csv", "c.csv")) {
      writeFile(name, "id;city\n".getBytes(UTF_8));
    }
    String arguments =
        ", options => map('header', 'true', 'sep', ';'), exclude => array('*.done', 'old/*')";
    assertThat(runAudit("file, format, code, read_options['sep']", "strict", directory, arguments))
        .containsExactly(
            "a (1).csv,csv,duplicate_file,;",
            "a.csv,csv,null,;",
            "b.csv,csv,null,;",
            "c.csv,csv,null,;");
    assertThatThrownBy(() -> runAudit("*", "full", directory, ", options => map('maxColumns', 1)"))
        .hasMessageContaining("'maxColumns' is unknown or not implemented");
    assertThatThrownBy(() -> runAudit("*", "full", directory, ", exclude => '*'"))
        .hasMessageContaining("matches all 6 files");
  }

  @Test
  void locatesAViolationInAFileThatIsSplitAcrossTasks() throws IOException {
    spark.conf().set("spark.sql.files.maxPartitionBytes", "1m");
    String rows = "1,Oslo\n".repeat(200_000);
    writeFile("a.csv", ("id,city\n" + rows + rows).getBytes(UTF_8));
    writeFile("b.csv", ("id,city\n" + rows + "2\n" + rows).getBytes(UTF_8));
    writeFile("c.csv", ("id,city\n" + rows + "2,\"a\nb\"\n" + rows).getBytes(UTF_8));
    assertThat(runAudit("file, row_count, code, first_row", "full", directory, ""))
        .containsExactly(
            "a.csv,400001,null,null", "b.csv,400002,field_count,200001", "c.csv,400003,null,null");
  }

  @Test
  void validatesATablesFilesWithItsOptions() throws IOException {
    writeFile("a.dat", "id;day\n1;31.01.2026\n2;2026-01-31\n".getBytes(UTF_8));
    spark
        .read()
        .schema("id INT, day DATE")
        .options(Map.of("header", "true", "sep", ";", "dateFormat", "dd.MM.yyyy"))
        .csv(directory.toString())
        .createOrReplaceTempView("days");
    assertThat(
            queryRows(
                "SELECT code, column_path, first_row FROM validate_arrow('full', table_name => 'days')"))
        .containsExactly("invalid_value,day,2");
  }

  private static FileReport auditText(
      String format, String text, Map<String, String> options, StructType schema) {
    return FileAudit.audit(
        "a." + format,
        () -> Input.of(text.getBytes(UTF_8)),
        AuditOptions.at(Level.FULL)
            .withReaderOptions(options == null ? null : ReaderOptions.parseOptions(options)),
        Expected.loadableInto(SparkSchemaConverter.convertSchema(schema)));
  }

  private static String generateText(String alphabet, Random random) {
    return IntStream.range(0, random.nextInt(6))
        .mapToObj(i -> String.valueOf(alphabet.charAt(random.nextInt(alphabet.length()))))
        .collect(joining());
  }

  /** Inserts, deletes or replaces one character. */
  private static String mutateText(String text, String alphabet, Random random) {
    int index = random.nextInt(text.length());
    String inserted =
        random.nextInt(4) == 0 ? "" : "" + alphabet.charAt(random.nextInt(alphabet.length()));
    return text.substring(0, index) + inserted + text.substring(index + random.nextInt(2));
  }
}
