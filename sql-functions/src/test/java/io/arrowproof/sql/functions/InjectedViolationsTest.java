package io.arrowproof.sql.functions;

import static org.assertj.core.api.Assertions.assertThat;

import com.holdenkarau.spark.testing.DataframeGenerator;
import io.arrowproof.engine.Code;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scalacheck.Gen;
import org.scalacheck.rng.Seed;

/** Injects violations into generated DataFrames of random schemas, and expects exactly those. */
class InjectedViolationsTest extends FunctionTestBase {
  /** Writers reject or correct the violations of other codes. */
  private static final Set<Code> STRING_CODES =
      EnumSet.of(Code.INVALID_UTF8, Code.REPLACEMENT_CHARACTER);

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void findsEveryViolationInUnvalidatedRows(int seed) {
    assertFindsInjectedViolations(seed, EnumSet.allOf(Code.class), rows -> rows);
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 8})
  void findsViolationsInParquet(int seed) {
    assertFindsInjectedViolations(seed, STRING_CODES, rows -> roundTripRows(rows, "parquet"));
  }

  @ParameterizedTest
  @ValueSource(ints = {9, 10})
  void findsViolationsInOrc(int seed) {
    assertFindsInjectedViolations(seed, STRING_CODES, rows -> roundTripRows(rows, "orc"));
  }

  @ParameterizedTest
  @ValueSource(ints = {11, 12})
  void findsViolationsInIceberg(int seed) {
    String tableName = "lake.injected.t" + seed;
    assertFindsInjectedViolations(
        seed,
        STRING_CODES,
        rows -> {
          rows.write().format("iceberg").saveAsTable(tableName);
          return SPARK.table(tableName);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {13, 14})
  void findsViolationsInCachedRows(int seed) {
    assertFindsInjectedViolations(seed, STRING_CODES, Dataset::cache);
    SPARK.catalog().clearCache();
  }

  private Dataset<Row> roundTripRows(Dataset<Row> rows, String format) {
    String path = directory.resolve(format).toString();
    rows.write().format(format).save(path);
    return SPARK.read().format(format).load(path);
  }

  private void assertFindsInjectedViolations(
      int seed, Set<Code> codes, UnaryOperator<Dataset<Row>> source) {
    Random random = new Random(seed);
    StructType generatedSchema = generateStructType(random, 4, 3).add("name", DataTypes.StringType);
    StructType schema =
        codes.contains(Code.NULL_IN_REQUIRED) ? generatedSchema : generatedSchema.asNullable();
    StructType generatorSchema =
        (StructType)
            DataType.fromDDL(schema.catalogString().replaceAll("decimal\\(.*?\\)", "bigint"));
    List<InternalRow> corruptRows = new ArrayList<>();
    List<Set<String>> injectedViolations = new ArrayList<>();
    Map<String, Long> expectedRowCounts = new TreeMap<>();
    for (Row row : generateRows(generatorSchema, seed)) {
      ViolationInjector injector = new ViolationInjector(random, codes);
      Object validRow =
          CatalystTypeConverters.createToCatalystConverter(generatorSchema).apply(row);
      InternalRow values = injector.injectViolations("", schema, (InternalRow) validRow);
      corruptRows.add(new JoinedRow(values, createRow(corruptRows.size())));
      injectedViolations.add(injector.getInjectedViolations());
      injector
          .getInjectedViolations()
          .forEach(violation -> expectedRowCounts.merge(violation, 1L, Long::sum));
    }
    assertThat(expectedRowCounts).isNotEmpty();
    Dataset<Row> input =
        source.apply(
            createUnvalidatedDataFrame(schema.add("id", DataTypes.IntegerType), corruptRows));

    for (boolean codegenEnabled : new boolean[] {true, false}) {
      setCodegenEnabled(codegenEnabled);
      Row report = input.selectExpr("validate_arrow('strict')").head().getStruct(0);
      Map<String, Long> actualRowCounts = new TreeMap<>();
      report
          .<Row>getList(2)
          .forEach(finding -> actualRowCounts.put(formatFinding(finding), finding.getLong(2)));
      assertThat(actualRowCounts).isEqualTo(expectedRowCounts);
      assertThat(report.getLong(1)).isEqualTo(corruptRows.size());

      List<Row> results =
          input
              .selectExpr("id", "is_valid_arrow(*)", "arrow_findings_at('strict', *)")
              .collectAsList();
      assertThat(results).hasSameSizeAs(corruptRows);
      for (Row result : results) {
        Set<String> expected = injectedViolations.get(result.getInt(0));
        assertThat(result.<Row>getList(2))
            .map(InjectedViolationsTest::formatFinding)
            .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(result.getBoolean(1))
            .isEqualTo(
                expected.stream().allMatch(violation -> violation.startsWith("replacement")));
      }
    }
  }

  private static String formatFinding(Row finding) {
    return finding.getString(0) + " " + finding.getString(1);
  }

  /** Generates single rows, because the DataFrame generator accepts neither a seed nor a size. */
  private static List<Row> generateRows(StructType schema, int seed) {
    Gen<Row> rowGenerator = DataframeGenerator.getRowGenerator(schema);
    Gen.Parameters parameters = getDefaultParameters().withSize(6);
    return IntStream.range(0, 100)
        .mapToObj(i -> rowGenerator.pureApply(parameters, Seed.apply(seed * 1000L + i), 100))
        .toList();
  }

  /** Uses reflection, because the Scala method's name is a Java keyword. */
  private static Gen.Parameters getDefaultParameters() {
    try {
      Object companion =
          Class.forName("org.scalacheck.Gen$Parameters$").getField("MODULE$").get(null);
      return (Gen.Parameters) companion.getClass().getMethod("default").invoke(companion);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("ScalaCheck has no default parameters", e);
    }
  }

  private static StructType generateStructType(Random random, int fieldCount, int depth) {
    StructType struct = new StructType();
    for (int i = 0; i < fieldCount; i++) {
      struct = struct.add("f" + i, generateType(random, depth), random.nextBoolean());
    }
    return struct;
  }

  private static DataType generateType(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 4 : 10)) {
      case 0, 1 -> DataTypes.StringType;
      case 2 -> random.nextBoolean() ? DataTypes.LongType : DataTypes.BinaryType;
      case 3 -> DataTypes.createDecimalType(random.nextBoolean() ? 9 : 15, 2);
      case 4, 5 -> generateStructType(random, 2, depth - 1);
      case 6, 7 -> DataTypes.createArrayType(generateType(random, depth - 1), random.nextBoolean());
      default ->
          DataTypes.createMapType(
              DataTypes.StringType, generateType(random, depth - 1), random.nextBoolean());
    };
  }
}
