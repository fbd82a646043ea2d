package io.arrowproof.sql.functions;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Validator;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileAudit;
import io.arrowproof.formats.Input;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Validates each value violation in Spark rows, Arrow, Parquet, ORC and Avro. */
class EntryPointParityTest extends FunctionTestBase {
  private static final UTF8String VALID_TEXT = toUtf8String("ok");
  private static final UTF8String LATIN1_TEXT = UTF8String.fromBytes("café".getBytes(ISO_8859_1));

  /**
   * A column whose second of three rows is invalid.
   *
   * @param declaredType the type to validate against, where no writer would accept the value for it
   */
  private record Violation(
      String name,
      String writtenType,
      String declaredType,
      Object validValue,
      @Nullable Object invalidValue,
      String expectedFinding) {

    Violation(String name, String type, Object validValue, Object invalidValue, String finding) {
      this(name, type, type, validValue, invalidValue, finding);
    }
  }

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"rows", "arrow", "parquet", "orc", "avro"})
  void reportsTheSameFindings(String entryPoint) throws IOException {
    List<Violation> violations = listViolations(entryPoint);
    StructType writtenSchema = createSchema(violations, Violation::writtenType);
    StructType declaredSchema = createSchema(violations, Violation::declaredType);
    InternalRow validRow = createRow(violations.stream().map(Violation::validValue).toArray());
    InternalRow invalidRow = createRow(violations.stream().map(Violation::invalidValue).toArray());
    List<InternalRow> rows = List.of(validRow, invalidRow, validRow);

    List<String> findings =
        switch (entryPoint) {
          case "rows" -> validateRows(declaredSchema, rows);
          case "arrow" -> formatFindings(validateArrow(writtenSchema, declaredSchema, rows));
          default -> formatFindings(validateFile(entryPoint, writtenSchema, rows));
        };

    assertThat(findings)
        .containsExactlyInAnyOrderElementsOf(
            violations.stream().map(Violation::expectedFinding).toList());
  }

  private static List<Violation> listViolations(String entryPoint) {
    boolean isOrcOrAvro = entryPoint.equals("orc") || entryPoint.equals("avro");
    List<Violation> violations =
        new ArrayList<>(
            List.of(
                new Violation(
                    "a",
                    "STRING",
                    VALID_TEXT,
                    LATIN1_TEXT,
                    "invalid_utf8 a: expected UTF-8 but found an invalid sequence at byte 3"),
                new Violation(
                    "b",
                    "ARRAY<STRUCT<s: STRING>>",
                    createArray(createRow(VALID_TEXT)),
                    createArray(createRow(VALID_TEXT), createRow(LATIN1_TEXT)),
                    "invalid_utf8 b.element.s: expected UTF-8 but found an invalid sequence at byte 3"),
                new Violation(
                    "c",
                    "STRING",
                    VALID_TEXT,
                    toUtf8String("K\uFFFDln"),
                    "replacement_character c: expected no replacement character but found U+FFFD at byte 1"),
                new Violation(
                    "d",
                    "STRING",
                    VALID_TEXT,
                    toUtf8String("ab\0"),
                    "nul_character d: expected no NUL character but found U+0000 at byte 2"),
                new Violation(
                    "e",
                    "STRING",
                    VALID_TEXT,
                    toUtf8String("KÃ¶ln"),
                    "double_encoded_utf8 e: expected UTF-8 but found a double-encoded UTF-8 sequence at byte 1"),
                new Violation(
                    "f",
                    "DECIMAL(5, 0)",
                    "DECIMAL(3, 0)",
                    Decimal.apply(999L, 5, 0),
                    Decimal.apply(1000L, 5, 0),
                    "decimal_precision f: expected a decimal of at most 3 digits but found more digits"),
                new Violation(
                    "g",
                    "TIMESTAMP_NTZ",
                    0L,
                    253_402_300_800_000_000L,
                    "timestamp_range g: expected a timestamp in the years 1 to 9999 but found a value out of range"),
                new Violation(
                    "h",
                    "INT",
                    "INT NOT NULL",
                    1,
                    null,
                    "null_in_required h: expected a value but found null"),
                // Spark's ORC and Avro writers drop a duplicate key, so it is patched into the
                // file.
                new Violation(
                    "i",
                    "MAP<STRING, INT>",
                    createMap("key1", "key3"),
                    createMap("key1", isOrcOrAvro ? "key2" : "key1"),
                    "duplicate_map_key i.key: expected distinct map keys but found a duplicate key")));
    // Spark cannot write a variant to ORC or Avro.
    if (!isOrcOrAvro) {
      violations.addAll(listVariantViolations());
    }
    return violations;
  }

  private static List<Violation> listVariantViolations() {
    return List.of(
        new Violation(
            "j",
            "VARIANT",
            createVariant("00"),
            createVariant("54"),
            "invalid_variant j: expected a primitive type id from 0 to 20 at offset 0 of the variant value but found 21"),
        new Violation(
            "k",
            "VARIANT",
            createVariant("00"),
            createVariant("05e9"),
            "invalid_utf8 k: expected UTF-8 but found an invalid sequence at byte 0 of the string at offset 1 of the variant value"));
  }

  private static List<String> validateRows(StructType schema, List<InternalRow> rows) {
    List<Row> results =
        createUnvalidatedDataFrame(schema, rows)
            .selectExpr("arrow_findings_at('strict', *)")
            .collectAsList();
    assertThat(results.get(0).getList(0)).isEmpty();
    assertThat(results.get(2).getList(0)).isEmpty();
    return results.get(1).<Row>getList(0).stream()
        .map(finding -> finding.get(0) + " " + finding.get(1) + ": " + finding.get(2))
        .toList();
  }

  private static List<Finding> validateArrow(
      StructType writtenSchema, StructType declaredSchema, List<InternalRow> rows) {
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(toArrowSchema(writtenSchema), allocator)) {
      ArrowWriter writer = ArrowWriter.create(root);
      rows.forEach(writer::write);
      writer.finish();
      try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
        return Validator.at(Level.STRICT).validate(toArrowSchema(declaredSchema), batch).findings();
      }
    }
  }

  private List<Finding> validateFile(String format, StructType schema, List<InternalRow> rows)
      throws IOException {
    SPARK.conf().set("spark.sql.variant.writeShredding.enabled", false);
    try {
      createUnvalidatedDataFrame(schema, rows)
          .coalesce(1)
          .write()
          .mode("append")
          .format(format)
          .option("compression", "uncompressed")
          .save(directory.toString());
    } finally {
      SPARK.conf().unset("spark.sql.variant.writeShredding.enabled");
    }
    Path file;
    try (Stream<Path> files = Files.list(directory)) {
      file = files.filter(path -> path.toString().endsWith("." + format)).findAny().orElseThrow();
    }
    byte[] bytes = Files.readString(file, ISO_8859_1).replace("key2", "key1").getBytes(ISO_8859_1);
    Expected table =
        Expected.loadableInto(
            List.of(
                SchemaField.of("f", ColumnType.ofDecimal(3, 0)),
                SchemaField.of("h", ColumnType.ofInteger(32)).withRequired(true)));
    return FileAudit.audit("", () -> Input.of(bytes), AuditOptions.at(Level.STRICT), table)
        .findings();
  }

  private static List<String> formatFindings(List<Finding> findings) {
    assertThat(findings)
        .allSatisfy(finding ->
            assertThat(finding).returns(1L, Finding::firstRow).returns(1L, Finding::badRows));
    return findings.stream()
        .map(finding -> finding.code() + " " + finding.columnPath() + ": " + finding.message())
        .toList();
  }

  private static StructType createSchema(
      List<Violation> violations, Function<Violation, String> getType) {
    return StructType.fromDDL(
        String.join(
            ", ",
            violations.stream()
                .map(violation -> violation.name() + " " + getType.apply(violation))
                .toList()));
  }

  private static Schema toArrowSchema(StructType schema) {
    return ArrowUtils.toArrowSchema(schema, "UTC", true, false);
  }

  private static GenericArrayData createArray(Object... elements) {
    return new GenericArrayData(elements);
  }

  private static ArrayBasedMapData createMap(String firstKey, String secondKey) {
    return new ArrayBasedMapData(
        createArray(toUtf8String(firstKey), toUtf8String(secondKey)), createArray(1, 2));
  }

  private static VariantVal createVariant(String valueHex) {
    return new VariantVal(HexFormat.of().parseHex(valueHex), new byte[] {1, 0, 0});
  }
}
