package io.arrowproof.formats;

import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.engine.Level.STRICT;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static io.arrowproof.formats.OrcAvroTestFiles.editOrcFooter;
import static io.arrowproof.formats.OrcAvroTestFiles.writeAvro;
import static io.arrowproof.formats.OrcAvroTestFiles.writeOrc;
import static io.arrowproof.formats.parquet.ParquetTestFiles.writeParquet;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.orc.CompressionKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriterCalendarTest {
  private static final int GREGORIAN_START_DAY = (int) LocalDate.of(1582, 10, 15).toEpochDay();
  private static final long MICROS_OF_1900 =
      TimeUnit.DAYS.toMicros(LocalDate.of(1900, 1, 1).toEpochDay());
  private static final SchemaField DATE_COLUMN = SchemaField.of("d", ColumnType.DATE);
  private static final Expected ICEBERG_TABLE = Expected.storedAs(List.of(DATE_COLUMN.withId(1)));

  /**
   * Row 1 is one unit below each threshold. {@code metadata} lists Spark's keys without their
   * prefix.
   */
  private static byte[] writeParquetFile(String metadata) {
    Map<String, String> entries = new HashMap<>();
    for (String entry : metadata.split(" ", -1)) {
      String[] parts = entry.split("=", -1);
      entries.put("org.apache.spark." + parts[0], parts[parts.length - 1]);
    }
    return writeParquet(
        "required int32 d (DATE); required int64 t (TIMESTAMP(MICROS,true)); required int64 local (TIMESTAMP(MICROS,false));",
        2,
        options -> options.withExtraMetaData(entries),
        (group, row) ->
            group
                .append("d", GREGORIAN_START_DAY - row)
                .append("t", MICROS_OF_1900 - row)
                .append("local", 10 * MICROS_OF_1900));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "version=3.0.0 | ''",
        "unrelated | d",
        "version=2.4.8 | d t",
        "version=4.1.0 legacyDateTime timeZone=Europe/Oslo | d t",
        "version=4.1.0 legacyDateTime timeZone=UTC | d",
        "version=4.1.0 legacyINT96 | ''"
      })
  void reportsParquetValuesAtStrictUnlessProleptic(String metadata, String expectedColumnNames) {
    byte[] file = writeParquetFile(metadata);
    assertThat(listFindings(file, FULL)).isEmpty();
    assertThat(listFindings(file, STRICT))
        .containsExactlyElementsOf(
            Arrays.stream(expectedColumnNames.split(" ", -1))
                .filter(column -> !column.isEmpty())
                .map(column -> "ambiguous_calendar " + column + " @1 x1")
                .toList());
  }

  @Test
  void reportsRebasedValuesAtFullIfIcebergReadsTheColumn() {
    assertThat(listFindings(writeParquetFile("version=2.4.8"), FULL, ICEBERG_TABLE))
        .containsExactly("schema_mismatch d @1 x1");
    assertThat(listFindings(writeParquetFile("unrelated"), STRICT, ICEBERG_TABLE)).isEmpty();
  }

  @Test
  void reportsOrcDatesUnlessWrittenByIceberg() throws IOException {
    byte[] file =
        writeOrc(
            "struct<d:date>",
            CompressionKind.NONE,
            2,
            columns ->
                Arrays.setAll(
                    ((LongColumnVector) columns[0]).vector, row -> GREGORIAN_START_DAY - row));
    assertThat(listFindings(file, FULL)).isEmpty();
    assertThat(listFindings(file, STRICT)).containsExactly("ambiguous_calendar d @1 x2");
    assertThat(listFindings(file, FULL, ICEBERG_TABLE)).containsExactly("schema_mismatch d @1 x2");
    byte[] icebergFile =
        editOrcFooter(
            file,
            (footer, postscript) ->
                footer
                    .getTypesBuilder(1)
                    .addAttributesBuilder()
                    .setKey("iceberg.id")
                    .setValue("1"));
    assertThat(listFindings(icebergFile, STRICT, ICEBERG_TABLE)).isEmpty();
  }

  @Test
  void reportsAvroDatesAtStrict() {
    byte[] file =
        writeAvro(
            "{'name':'d','type':{'type':'int','logicalType':'date'}}",
            "null",
            2,
            (encoder, row) -> encoder.writeInt(GREGORIAN_START_DAY - row));
    assertThat(listFindings(file, FULL)).isEmpty();
    assertThat(listFindings(file, STRICT)).containsExactly("ambiguous_calendar d @1 x1");
  }
}
