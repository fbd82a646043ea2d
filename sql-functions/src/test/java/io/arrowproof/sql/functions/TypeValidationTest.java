package io.arrowproof.sql.functions;

import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.sql.TestSparkSessions;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimeType;
import org.apache.spark.unsafe.types.VariantVal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The validator of each type, and the operators in which Spark would mask a violation. */
class TypeValidationTest extends FunctionTestBase {
  private static final StructType REQUIRED_SCHEMA =
      StructType.fromDDL("id INT NOT NULL, address STRUCT<zip: INT NOT NULL>");

  private static String validateAtStrictLevel(Dataset<Row> rows) {
    return summarizeReport(rows.selectExpr("validate_arrow('strict')").head().getStruct(0));
  }

  private static String validateAtFullLevel(Dataset<Row> rows) {
    return summarizeReport(rows.selectExpr("validate_arrow('full')").head().getStruct(0));
  }

  private static InternalRow createMapRow(Object... keys) {
    return createRow(
        new ArrayBasedMapData(
            new GenericArrayData(keys), new GenericArrayData(new int[keys.length])));
  }

  @Test
  void checksCollatedCharAndVarcharStrings() {
    SPARK.sql(
        "CREATE TABLE texts (a STRING COLLATE UTF8_LCASE, b CHAR(9), c VARCHAR(9)) USING parquet");
    SPARK.sql("INSERT INTO texts VALUES ('é', 'é', 'é'), (%1$s, %1$s, %1$s)".formatted(LATIN1));
    assertThat(validateAtFullLevel(SPARK.table("texts")))
        .isEqualTo("2 rows [invalid_utf8 a 1, invalid_utf8 b 1, invalid_utf8 c 1]");
  }

  @Test
  void acceptsValidValuesOfEveryType() {
    assertThat(
            validateAtStrictLevel(
                SPARK.sql(
                    """
                    SELECT NULL, true, 1Y, 1S, 1, 1L, 1F, double('NaN'), X'FF', DATE'0001-01-01',
                      TIMESTAMP_NTZ'9999-12-31 23:59:59.999999', TIMESTAMP_NTZ'0001-01-01 00:00:00',
                      INTERVAL 1 YEAR, INTERVAL 1 DAY, make_interval(1), -99.9BD,
                      99999999999999999999999999999999999999BD, map(array(1), 1, array(2), 2), array(),
                      parse_json('{"é": ["日本", 1.5, null, {"long": "%s"}]}'), struct() FROM range(1)
                    """
                        .formatted("ü".repeat(200)))))
        .isEqualTo("valid 1 rows []");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void findsNullsInRequiredFieldsAcrossAShuffle(boolean adaptive) {
    SPARK.conf().set("spark.sql.adaptive.enabled", adaptive);
    Dataset<Row> rows =
        createUnvalidatedDataFrame(
                REQUIRED_SCHEMA,
                List.of(
                    createRow(null, null),
                    createRow(2, createRow((Object) null)),
                    createRow(3, createRow(1))))
            .repartition(2);
    assertThat(validateAtFullLevel(rows))
        .isEqualTo("3 rows [null_in_required address.zip 1, null_in_required id 1]");
    assertThat(rows.where("NOT is_valid_arrow(address.zip, id)").count()).isEqualTo(1);
  }

  @Test
  void findsNullsInRequiredFieldsOfLocalRows() {
    Dataset<Row> rows =
        SPARK.createDataFrame(
            List.of(
                RowFactory.create(null, null),
                RowFactory.create(1, RowFactory.create((Object) null))),
            REQUIRED_SCHEMA);
    assertThat(validateAtFullLevel(rows))
        .isEqualTo("2 rows [null_in_required address.zip 1, null_in_required id 1]");
    assertThat(rows.where("is_valid_arrow(*)").count()).isZero();
  }

  @Test
  void findsAnImportedNullInARequiredIcebergColumn(@TempDir Path directory) {
    SPARK
        .sql("SELECT * FROM VALUES (1), (NULL) t(id)")
        .coalesce(1)
        .write()
        .mode("append")
        .parquet(directory.toString());
    SPARK.sql("CREATE TABLE lake.types.imported (id INT NOT NULL) USING iceberg");
    SPARK.sql(
        "CALL lake.system.add_files('types.imported', '`parquet`.`%s`')".formatted(directory));
    assertThat(validateAtFullLevel(SPARK.table("lake.types.imported")))
        .isEqualTo("2 rows [null_in_required id 1]");

    SPARK.sql("CREATE TABLE lake.types.filtered (id INT NOT NULL) USING iceberg");
    SPARK.sql(
        "INSERT INTO lake.types.filtered SELECT * FROM lake.types.imported WHERE is_valid_arrow(*)");
    assertThat(collectRows("SELECT * FROM lake.types.filtered")).containsExactly("[1]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void findsDecimalPrecisionOverflowInParquet(boolean codegenEnabled, @TempDir Path directory) {
    Decimal maxValue = Decimal.createUnsafe(99_999, 5, 2);
    Decimal overflowingValue = Decimal.createUnsafe(-100_000, 5, 2);
    createUnvalidatedDataFrame(
            StructType.fromDDL("price DECIMAL(5, 2), tax STRUCT<rate: DECIMAL(5, 2)>"),
            List.of(
                createRow(maxValue, createRow(overflowingValue)),
                createRow(overflowingValue, null)))
        .write()
        .mode("append")
        .parquet(directory.toString());
    setCodegenEnabled(codegenEnabled);
    assertThat(validateAtFullLevel(SPARK.read().parquet(directory.toString())))
        .isEqualTo("2 rows [decimal_precision price 1, decimal_precision tax.rate 1]");
  }

  @Test
  void findsNullMapKeysAndDuplicateKeysAtStrict() {
    Dataset<Row> rows =
        createUnvalidatedDataFrame(
            StructType.fromDDL("tags MAP<INT, INT>"),
            List.of(createMapRow(1, 2, 1), createMapRow(1, null), createMapRow(0, 1, 2)));
    assertThat(validateAtFullLevel(rows)).isEqualTo("3 rows [null_map_key tags.key 1]");
    assertThat(validateAtStrictLevel(rows))
        .isEqualTo("3 rows [null_map_key tags.key 1, duplicate_map_key tags.key 1]");
  }

  @Test
  void findsOutOfRangeTimestampsOnlyAtStrict() {
    Dataset<Row> rows =
        SPARK.sql(
            "SELECT timestamp_seconds(253402300799 + id) late,"
                + " array(timestamp_micros(-62135596800000000 - id)) early FROM range(2)");
    assertThat(validateAtFullLevel(rows)).isEqualTo("valid 2 rows []");
    assertThat(validateAtStrictLevel(rows))
        .isEqualTo("2 rows [timestamp_range early.element 1, timestamp_range late 1]");
  }

  @Test
  void findsOutOfRangeTimes() {
    SPARK.conf().set("spark.sql.timeType.enabled", true);
    long nanosPerDay = 86_400_000_000_000L;
    assertThat(
            validateAtFullLevel(
                createUnvalidatedDataFrame(
                    new StructType().add("at", new TimeType(6)),
                    List.of(
                        createRow(0L),
                        createRow(nanosPerDay - 1000),
                        createRow(nanosPerDay),
                        createRow(-1000L)))))
        .isEqualTo("4 rows [time_out_of_range at 2]");
  }

  @Test
  void validatesVariantContents() {
    String metadataWithKeyA = "0101000161";
    Dataset<Row> rows =
        createUnvalidatedDataFrame(
            new StructType().add("v", DataTypes.VariantType),
            List.of(
                createVariantRow(metadataWithKeyA, "0201000002" + "0562"),
                createVariantRow("01010001C9", "0201000002" + "0562"),
                createVariantRow(metadataWithKeyA, "0201000006" + "03010002" + "05C9"),
                createVariantRow(metadataWithKeyA, "40" + "01000000" + "C9"),
                createVariantRow(metadataWithKeyA, "40" + "09000000" + "62")));
    assertThat(validateAtFullLevel(rows))
        .isEqualTo("5 rows [offset_out_of_bounds v 1, invalid_utf8 v 3]");
  }

  @Test
  void validatesVariantEncodingWhenStringCodesAreIgnored() {
    String emptyMetadata = "010000";
    SPARK.conf().set(TestSparkSessions.IGNORE_KEY, "invalid_utf8");
    Dataset<Row> rows =
        createUnvalidatedDataFrame(
            new StructType().add("v", DataTypes.VariantType),
            List.of(
                createVariantRow(emptyMetadata, "05C9"),
                createVariantRow(emptyMetadata, "1801"),
                createVariantRow(emptyMetadata, "FC")));

    assertThat(validateAtFullLevel(rows))
        .isEqualTo("3 rows [offset_out_of_bounds v 1, invalid_variant v 1]");
  }

  @Test
  void findsNulAndDoubleEncodedStringsOnlyAtStrict(@TempDir Path directory) {
    SPARK
        .sql("SELECT * FROM VALUES ('Köln'), (concat('a', chr(0))), ('KÃ¶ln') t(city)")
        .coalesce(1)
        .write()
        .mode("append")
        .parquet(directory.toString());
    Dataset<Row> rows = SPARK.read().parquet(directory.toString());

    assertThat(validateAtFullLevel(rows)).isEqualTo("valid 3 rows []");
    assertThat(validateAtStrictLevel(rows))
        .isEqualTo("3 rows [nul_character city 1, double_encoded_utf8 city 1]");
  }

  private static InternalRow createVariantRow(String metadata, String value) {
    return createRow(
        new VariantVal(HexFormat.of().parseHex(value), HexFormat.of().parseHex(metadata)));
  }

  @Test
  void generatesCodeForTwoThousandColumns() {
    String columns =
        IntStream.range(0, 2000)
            .mapToObj(i -> "c" + i + " STRING")
            .collect(Collectors.joining(","));
    Object[] values = new Object[2000];
    values[1999] = toUtf8String("\uFFFD");
    Dataset<Row> rows =
        createUnvalidatedDataFrame(StructType.fromDDL(columns), List.of(createRow(values)));
    assertThat(validateAtStrictLevel(rows.where("is_valid_arrow(*)")))
        .isEqualTo("1 rows [replacement_character c1999 1]");
  }
}
