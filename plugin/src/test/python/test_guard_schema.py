"""Validation of UDF output against the declared schema."""

import datetime as dt
import sys
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from guard_support import (
    ARROW_ENABLED_KEY,
    LATIN1_BYTES,
    LEVEL_KEY,
    ON_FAILURE_KEY,
    VALID_BYTES,
    VALID_STRINGS,
    build_array_with_offsets,
    build_string_array,
    capture_error,
    capture_guard_log,
    create_three_rows,
    create_udf_output,
)
from pyspark import cloudpickle
from pyspark.ml.linalg import Vectors
from pyspark.sql import Row, Window
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, LongType, StructType
from spark_setup import SPARK_LINE

cloudpickle.register_pickle_by_value(sys.modules[__name__])

EPOCH = dt.datetime.fromtimestamp(0)


def build_struct_array(child, null_indices, nullable=True):
    mask = pa.array([index in null_indices for index in range(len(child))])
    return pa.StructArray.from_arrays(
        [child], fields=[pa.field("a", child.type, nullable)], mask=mask
    )


def build_non_nullable_batch():
    schema = pa.schema([pa.field("x", pa.int64(), nullable=False)])
    return pa.RecordBatch.from_arrays([pa.array([1, None])], schema=schema)


def build_decimal_array(text, precision, scale):
    return pa.array([Decimal(text)], pa.decimal128(38, scale)).view(pa.decimal128(precision, scale))


def build_extension_array():
    extension_type = pa.opaque(pa.int64(), "id", "example")
    return pa.ExtensionArray.from_storage(extension_type, pa.array([7]))


def wrap_as_column_x(build_array):
    return lambda: {"x": build_array()}


ACCEPTED_CASES = {
    "null in a field that only Arrow declares non-nullable": (
        "x long",
        build_non_nullable_batch,
        [1, None],
    ),
    "decimal over Arrow's precision only": (
        "x decimal(9,2)",
        wrap_as_column_x(lambda: build_decimal_array("1234.50", 3, 2)),
        [Decimal("1234.50")],
    ),
    "decimal of another scale": (
        "x decimal(4,1)",
        wrap_as_column_x(lambda: build_decimal_array("123.400", 20, 3)),
        [Decimal("123.4")],
    ),
    "invalid UTF-8 under a null struct": (
        "x struct<a:string>",
        wrap_as_column_x(lambda: build_struct_array(build_string_array(LATIN1_BYTES), {0, 1})),
        [None, None, Row(a="日本")],
    ),
    "null required child of a null struct": (
        "x struct<a:long not null>",
        wrap_as_column_x(lambda: build_struct_array(pa.array([None, 1]), {0})),
        [None, Row(a=1)],
    ),
    "large string": (
        "x string",
        wrap_as_column_x(lambda: build_string_array(VALID_BYTES, large=True)),
        VALID_STRINGS,
    ),
    "large binary": (
        "x binary",
        wrap_as_column_x(lambda: pa.array([b"\xff"], pa.large_binary())),
        [b"\xff"],
    ),
    "timestamp without a zone": (
        "x timestamp",
        wrap_as_column_x(lambda: pa.array([0], pa.timestamp("us"))),
        [EPOCH],
    ),
    "timestamp in another zone": (
        "x timestamp",
        wrap_as_column_x(lambda: pa.array([0], pa.timestamp("us", "Asia/Tokyo"))),
        [EPOCH],
    ),
    "int64 for timestamp": ("x timestamp", wrap_as_column_x(lambda: pa.array([0])), [EPOCH]),
    "timestamp for long": (
        "x long",
        wrap_as_column_x(lambda: pa.array([5], pa.timestamp("us"))),
        [5],
    ),
    "int32 for date": (
        "x date",
        wrap_as_column_x(lambda: pa.array([1], pa.int32())),
        [dt.date(1970, 1, 2)],
    ),
    "date for int": ("x int", wrap_as_column_x(lambda: pa.array([1], pa.date32())), [1]),
    "duration for long": (
        "x long",
        wrap_as_column_x(lambda: pa.array([5], pa.duration("us"))),
        [5],
    ),
    "extension type": ("x long", wrap_as_column_x(build_extension_array), [7]),
    "null type": ("x array<string>", wrap_as_column_x(lambda: pa.nulls(2)), [None, None]),
    "wrong type, all null": (
        "x string",
        wrap_as_column_x(lambda: pa.nulls(2, pa.float64())),
        [None, None],
    ),
    "wrong type, no rows": ("x string", wrap_as_column_x(lambda: pa.array([], pa.float64())), []),
    "wrong type in empty lists": (
        "x array<string>",
        wrap_as_column_x(lambda: pa.array([[], None], pa.list_(pa.int8()))),
        [[], None],
    ),
    "wrong type under a null struct": (
        "x struct<a:string>",
        wrap_as_column_x(lambda: build_struct_array(pa.array([1, None]), {0})),
        [None, Row(a=None)],
    ),
    "a renamed column whose old name is declared for another": (
        "x long, id long",
        lambda: {"id": [1], "value": [2]},
        [1],
    ),
    "generated names": ("x long, _0 long, _1 long", lambda: {"_0": [1], "_1": [2], "_2": [3]}, [1]),
    "another name": ("x long", lambda: {"y": [1]}, [1]),
    "an invalid trailing column": (
        "x long",
        lambda: {"x": [1, 2, 3], "y": build_string_array(LATIN1_BYTES)},
        [1, 2, 3],
    ),
    "a trailing field": (
        "x struct<a:long>",
        wrap_as_column_x(lambda: pa.array([{"a": 1, "b": 2}])),
        [Row(a=1)],
    ),
    "a slice that excludes an invalid value": (
        "x string",
        wrap_as_column_x(lambda: build_string_array(LATIN1_BYTES).slice(2)),
        ["日本"],
    ),
}


@pytest.mark.parametrize("case", ACCEPTED_CASES)
def test_accepts_batches_that_spark_reads_correctly(spark, case):
    declared_schema, build_columns, expected = ACCEPTED_CASES[case]
    assert [
        row.x for row in create_udf_output(spark, declared_schema, build_columns).collect()
    ] == expected


REQUIRED_ELEMENTS = StructType().add("x", ArrayType(LongType(), containsNull=False))

REJECTED_CASES = {
    "dictionary": (
        "x int",
        wrap_as_column_x(lambda: pa.array([70, 80, 70], pa.int32()).dictionary_encode()),
        "schema_mismatch",
        "column x, row 0: expected int but found a dictionary",
    ),
    "type deep in a map": (
        "x map<string,array<long>>",
        wrap_as_column_x(
            lambda: pa.array(
                [[("k", [])], [("k", [0.5])]], pa.map_(pa.string(), pa.list_(pa.float64()))
            )
        ),
        "schema_mismatch",
        "column x.value.element, row 1: expected bigint",
    ),
    "reordered struct fields in another case": (
        "x array<struct<a:long, b:long>>",
        wrap_as_column_x(lambda: pa.array([[], [{"B": 1, "A": 2}]])),
        "schema_mismatch",
        "column x.element.a, row 1: expected this field at index 0 but found it at index 1",
    ),
    "an extra column before the declared ones": (
        "x long, y long",
        lambda: {"index": [0], "x": [1], "y": [2]},
        "schema_mismatch",
        "column x, row 0: expected this field at index 0 but found it at index 1",
    ),
    "a column name with parentheses": (
        "`income (not declared)` string",
        lambda: {"income": build_string_array(LATIN1_BYTES)},
        "invalid_utf8",
        "column income (not declared), row 1:",
    ),
    "all nulls of another type in a required column": (
        "x string not null",
        wrap_as_column_x(lambda: pa.nulls(1, pa.float64())),
        "null_in_required",
        "column x, row 0:",
    ),
    "a missing column": (
        "x long, y long",
        wrap_as_column_x(lambda: [1]),
        "schema_mismatch",
        "expected 2 fields but found 1",
    ),
    "null in a required column": (
        "x long not null",
        wrap_as_column_x(lambda: [1, None]),
        "null_in_required",
        "column x, row 1:",
    ),
    "null in required elements": (
        REQUIRED_ELEMENTS,
        wrap_as_column_x(lambda: [[1], [2], [3, None]]),
        "null_in_required",
        "column x.element, row 2:",
    ),
    "decimal over the declared precision": (
        "x decimal(4,2)",
        wrap_as_column_x(lambda: build_decimal_array("123.4", 20, 1)),
        "decimal_precision",
        "column x, row 0:",
    ),
    "large string": (
        "x string",
        wrap_as_column_x(lambda: build_string_array(LATIN1_BYTES, large=True)),
        "invalid_utf8",
        "column x, row 1:",
    ),
    "offset out of bounds": (
        "x string",
        wrap_as_column_x(lambda: build_array_with_offsets(0, 3, 4000, 9)),
        "offset_out_of_bounds",
        "column x, row 1:",
    ),
}


@pytest.mark.parametrize("case", REJECTED_CASES)
def test_rejects_batches_that_spark_would_misread(spark, case):
    declared_schema, build_columns, expected_code, expected_message = REJECTED_CASES[case]
    error = capture_error(create_udf_output(spark, declared_schema, build_columns).collect)
    assert f"[{expected_code}]" in error
    assert expected_message in error


@pytest.mark.every_spark
def test_rejects_invalid_offsets_under_warn(spark):
    spark.conf.set(ON_FAILURE_KEY, "warn")
    error = capture_error(
        create_udf_output(
            spark, "x string", wrap_as_column_x(lambda: build_array_with_offsets(0, 6, 3, 9))
        ).count
    )
    assert "[offsets_not_monotonic]" in error
    assert "column x, row 1:" in error


@pytest.mark.every_spark
def test_rejects_declared_names_in_another_order(spark):
    swapped_output = create_udf_output(
        spark, "low long, high long", lambda: {"high": [9], "low": [1]}
    )
    error = capture_error(swapped_output.collect)
    assert "[schema_mismatch]" in error
    assert "column low, row 0: expected this field at index 0 but found it at index 1" in error
    assert "return them in the declared order" in error
    ordered_output = create_udf_output(
        spark, "low long, high long", lambda: {"low": [1], "high": [9]}
    )
    assert ordered_output.collect() == [Row(low=1, high=9)]


@pytest.mark.every_spark
def test_rejects_integer_overflow_in_a_pandas_udf(spark):
    @F.pandas_udf("int")
    def get_large_values(ids: pd.Series) -> pd.Series:
        return ids + 3_000_000_000

    output = create_three_rows(spark).select(get_large_values("id"))
    assert "not in range" in capture_error(output.collect)


def build_variants(*values, child_names=("value", "metadata")):
    rows = [value and {"value": value, "metadata": b"\x01\x00\x00"} for value in values]
    return {"v": pa.array(rows, pa.struct([(name, pa.binary()) for name in child_names]))}


@pytest.mark.parametrize(
    ("value", "child_names", "expected_error"),
    [
        (b"\x15\xc9cole", ("value", "metadata"), "[invalid_utf8]"),
        (b"\x18\x01", ("value", "metadata"), "[offset_out_of_bounds]"),
        (b"\xfc", ("value", "metadata"), "[invalid_variant]"),
        (b"\x11abcd", ("metadata", "value"), "[schema_mismatch]"),
    ],
)
def test_rejects_invalid_variants(spark, value, child_names, expected_error):
    columns = build_variants(None, value, child_names=child_names)
    error = capture_error(create_udf_output(spark, "v variant", lambda: columns).count)
    assert f"{expected_error} MapInArrow(produce_batches): column v, row 1:" in error


def test_accepts_valid_and_null_variants(spark):
    output = create_udf_output(spark, "v variant", lambda: build_variants(b"\x11abcd", None))
    assert [row[0] for row in output.selectExpr("to_json(v)").collect()] == ['"abcd"', None]
    spark.conf.set(ARROW_ENABLED_KEY, "true")
    assert len(spark.createDataFrame(output.toPandas(), "v variant").collect()) == 2


SQL_LITERALS = [
    "true",
    "1Y",
    "1S",
    "1",
    "1L",
    "1.5F",
    "1.5D",
    "-99999.99BD",
    "CAST(repeat('9', 38) AS DECIMAL(38,0))",
    "'日本'",
    "''",
    "X'FF'",
    "DATE'2026-01-01'",
    "TIMESTAMP'2026-01-01 01:02:03'",
    "TIMESTAMP_NTZ'2026-01-01 01:02:03'",
    "INTERVAL '1 02' DAY TO HOUR",
    "NULL",
]


def create_all_types_frame(spark):
    """Returns each type at each depth. Rows 0 to 3 have one null each; row 4 is empty."""
    values = SQL_LITERALS + (["parse_json('{\"a\": 1}')"] if SPARK_LINE != "3.5" else [])
    leaves = ", ".join(f"IF(id = 0, NULL, {value}) AS c{i}" for i, value in enumerate(values))
    spark.range(6, numPartitions=1).selectExpr(
        "id", f"IF(id = 1, NULL, struct({leaves})) AS s"
    ).createOrReplaceTempView("leaves")
    return spark.sql(
        """SELECT s.*, s,
                  IF(id = 2, NULL, slice(array(s), 1, IF(id = 4, 0, 1))) AS list,
                  IF(id = 3, NULL, map_filter(map('k', array(s)), (k, v) -> id <> 4)) AS map,
                  IF(id = 1, NULL, named_struct('required', id)) AS strict
           FROM leaves"""
    )


@pytest.mark.every_spark
@pytest.mark.parametrize("rows_per_batch", [1, 100])
def test_valid_data_of_every_type_round_trips(spark, rows_per_batch):
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", rows_per_batch)
    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", rows_per_batch == 100)
    spark.conf.set(LEVEL_KEY, "strict")
    data = create_all_types_frame(spark)

    def slice_batches(batches):
        for input_batch in batches:
            yield from (input_batch.slice(0, 0), input_batch.slice(0, 1), input_batch.slice(1))

    def collect_as_text(data_frame):
        return data_frame.select(F.struct("*").cast("string")).collect()

    with capture_guard_log(spark) as get_log_lines:
        assert collect_as_text(data.mapInArrow(slice_batches, data.schema)) == collect_as_text(data)
        assert get_log_lines() == []


def test_null_vectors_pass_although_their_fields_are_required(spark):
    spark.conf.set(ARROW_ENABLED_KEY, "true")
    rows = [(Vectors.dense([1.0]),), (None,), (Vectors.sparse(3, [1], [2.0]),)]
    data = spark.createDataFrame(rows, ["v"]).coalesce(1)
    assert data.mapInArrow(lambda batches: batches, data.schema).collect() == data.collect()


def test_window_udfs_of_several_types_and_frames_pass(spark):
    @F.pandas_udf("long")
    def sum_ids(ids: pd.Series) -> int:
        return ids.sum()

    @F.pandas_udf("string")
    def join_ids(ids: pd.Series) -> str:
        return "".join(map(str, ids))

    window_spec = Window.partitionBy(F.lit("all")).orderBy("id")
    preceding, following = window_spec.rowsBetween(-1, 0), window_spec.rowsBetween(0, 1)
    rows = create_three_rows(spark).select(
        sum_ids("id").over(preceding),
        join_ids("id").over(following),
        sum_ids("id").over(following),
        join_ids("id").over(preceding),
    )
    assert tuple(rows.collect()[1]) == (1, "12", 3, "01")
