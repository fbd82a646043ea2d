package io.arrowproof.formats;

import static io.arrowproof.engine.Level.DEFAULT;
import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.parquet.ParquetTestFiles;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.Literal;
import io.arrowproof.formats.schema.ManifestColumnMetrics;
import io.arrowproof.formats.schema.SchemaField;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.orc.CompressionKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ManifestCountsTest {
  private static final int TOP_LEVEL_ID = 1;
  private static final int NESTED_ID = 3;
  private static final int MISSING_ID = 4;
  private static final double[] VALUES = {1, Double.NaN, 2, 2};
  private static final List<SchemaField> COLUMNS =
      List.of(
          createDoubleField("d", TOP_LEVEL_ID),
          SchemaField.ofStruct("s", List.of(createDoubleField("x", NESTED_ID)))
              .withId(2)
              .withAliases(List.of("s")),
          createDoubleField("added", MISSING_ID));

  private static SchemaField createDoubleField(String name, int id) {
    return SchemaField.of(name, ColumnType.ofFloat(64)).withId(id).withAliases(List.of(name));
  }

  /** Writes these rows of (d, s) twice: (1, {1}), (NaN, {NaN}), (2, {null}), (2, null). */
  private static byte[] createFile(Format format) {
    return switch (format) {
      case PARQUET ->
          ParquetTestFiles.writeParquet(
              "required double d; optional group s { optional double x; }",
              8,
              options -> options.withRowGroupRowCountLimit(4),
              (group, row) -> {
                group.add("d", VALUES[row % 4]);
                if (row % 4 < 2) {
                  group.addGroup("s").add("x", VALUES[row % 4]);
                } else if (row % 4 == 2) {
                  group.addGroup("s");
                }
              });
      case ORC ->
          OrcAvroTestFiles.writeOrc(
              "struct<d:double,s:struct<x:double>>",
              CompressionKind.NONE,
              4,
              columns -> {
                StructColumnVector struct = (StructColumnVector) columns[1];
                System.arraycopy(VALUES, 0, ((DoubleColumnVector) columns[0]).vector, 0, 4);
                System.arraycopy(VALUES, 0, ((DoubleColumnVector) struct.fields[0]).vector, 0, 4);
                struct.fields[0].noNulls = false;
                struct.fields[0].isNull[2] = true;
                struct.noNulls = false;
                struct.isNull[3] = true;
              });
      default ->
          OrcAvroTestFiles.writeAvro(
              "{'name':'d','type':'double'},{'name':'s','type':['null',{'type':'record','name':'S','fields':[{'name':'x','type':['null','double']}]}]}",
              "null",
              8,
              (out, row) -> {
                out.writeDouble(VALUES[row % 4]);
                out.writeIndex(row % 4 < 3 ? 1 : 0);
                if (row % 4 < 3) {
                  out.writeIndex(row % 4 < 2 ? 1 : 0);
                }
                if (row % 4 < 2) {
                  out.writeDouble(VALUES[row % 4]);
                }
              });
    };
  }

  private static Expected createExpected(int fieldId, ManifestColumnMetrics metrics) {
    return Expected.storedAs(COLUMNS).withMetrics(Map.of(fieldId, metrics));
  }

  private static Expected createExpectedCounts(int fieldId, long valueCount, long nullCount) {
    return createExpected(
        fieldId, ManifestColumnMetrics.of(nullCount, null, null).withValueCount(valueCount));
  }

  private static Expected createExpectedNanCount(int fieldId, long nanCount) {
    return createExpected(fieldId, ManifestColumnMetrics.NONE.withNanCount(nanCount));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void comparesTopLevelValueCountWithRowCount(Format format) {
    byte[] file = createFile(format);

    assertThat(listFindings(file, DEFAULT, createExpectedCounts(TOP_LEVEL_ID, 8, 0))).isEmpty();
    assertThat(listFindings(file, DEFAULT, createExpectedCounts(TOP_LEVEL_ID, 7, 0)))
        .containsExactly("manifest_mismatch d");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void acceptsNestedCountsWithOrWithoutNullParents(Format format) {
    byte[] file = createFile(format);

    assertThat(listFindings(file, FULL, createExpectedCounts(NESTED_ID, 8, 4))).isEmpty();
    assertThat(listFindings(file, FULL, createExpectedCounts(NESTED_ID, 6, 2))).isEmpty();
    for (long[] counts : new long[][] {{4, 4}, {6, 4}, {9, 4}, {8, 8}, {8, 2}}) {
      assertThat(listFindings(file, FULL, createExpectedCounts(NESTED_ID, counts[0], counts[1])))
          .as(Arrays.toString(counts))
          .containsExactly("manifest_mismatch s.x");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void reportsNestedNullCountOfZero(Format format) {
    assertThat(listFindings(createFile(format), FULL, createExpectedCounts(NESTED_ID, 4, 0)))
        .singleElement()
        .asString()
        .startsWith("manifest_mismatch s.x @2");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void comparesNanCounts(Format format) {
    byte[] file = createFile(format);

    assertThat(listFindings(file, FULL, createExpectedNanCount(TOP_LEVEL_ID, 2))).isEmpty();
    assertThat(listFindings(file, FULL, createExpectedNanCount(NESTED_ID, 2))).isEmpty();
    assertThat(listFindings(file, FULL, createExpectedNanCount(TOP_LEVEL_ID, 8)))
        .containsExactly("manifest_mismatch d");
    assertThat(listFindings(file, FULL, createExpectedNanCount(NESTED_ID, 0)))
        .containsExactly("manifest_mismatch s.x @1 x2");
    assertThat(listFindings(file, DEFAULT, createExpectedNanCount(TOP_LEVEL_ID, 2))).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void reportsNanInColumnWithBoundsAndNoNanCount(Format format) {
    byte[] file = createFile(format);
    ManifestColumnMetrics bounds = ManifestColumnMetrics.of(0L, Literal.of(1.0), Literal.of(2.0));

    assertThat(listFindings(file, FULL, createExpected(TOP_LEVEL_ID, bounds)))
        .containsExactly("manifest_mismatch d @1 x2");
    assertThat(listFindings(file, FULL, createExpected(TOP_LEVEL_ID, bounds.withNanCount(2L))))
        .isEmpty();
    assertThat(listFindings(file, FULL, createExpected(TOP_LEVEL_ID, bounds.withoutBounds())))
        .isEmpty();
  }

  @Test
  void verifiesNanCountWhenFileIsAuditedInRanges() {
    byte[] file = createFile(Format.PARQUET);
    for (int splitOffset = 10; splitOffset < file.length; splitOffset += 50) {
      for (long nanCount : new long[] {1, 2}) {
        Expected expected = createExpectedNanCount(TOP_LEVEL_ID, nanCount);
        FileReport firstReport =
            AuditTestUtils.runAudit(
                "", file, AuditOptions.at(FULL).withRange(0, splitOffset), expected);
        FileReport secondReport =
            AuditTestUtils.runAudit(
                "", file, AuditOptions.at(FULL).withRange(splitOffset, Long.MAX_VALUE), expected);
        assertThat(firstReport.merge(secondReport).findings()).hasSize(nanCount == 2 ? 0 : 1);
      }
    }
  }

  @Test
  void reportsNonNullValuesRecordedForMissingColumn() {
    byte[] file = createFile(Format.PARQUET);

    assertThat(listFindings(file, DEFAULT, createExpectedCounts(MISSING_ID, 8, 8))).isEmpty();
    assertThat(listFindings(file, DEFAULT, createExpectedCounts(MISSING_ID, 8, 0)))
        .containsExactly("manifest_mismatch added");
  }
}
