"""Source files for the differential import test, from four writers."""

import datetime as dt
import uuid
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

REPETITION_COUNT = 40
TIMESTAMPS = [dt.datetime(2026, 1, 2, 3, 4, 5), None, dt.datetime(1969, 12, 31, 1, 2, 3)]
DECIMALS = [Decimal("1.25"), None, Decimal("-7.50")]
INTEGERS = [5, None, -100]
LISTS = [[1, None], None, []]
STRINGS = ["日本", None, ""]
BYTES = [b"\xff\x00", None, b"ab"]


def build_source_table():
    """Returns a column of each type that all four writers support, with nulls and duplicates."""
    point_type = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])
    points = [{"x": 1, "tags": ["a", None]}, None, {"x": None, "tags": None}]
    table = pa.table(
        {
            "flag": [True, None, False],
            "i8": pa.array(INTEGERS, pa.int8()),
            "i16": pa.array(INTEGERS, pa.int16()),
            "i32": pa.array(INTEGERS, pa.int32()),
            "i64": pa.array(INTEGERS, pa.int64()),
            "f32": pa.array([1.5, None, float("inf")], pa.float32()),
            "f64": [2.5, None, -0.0],
            "nan": [2.5, None, float("nan")],
            "dec5": pa.array(DECIMALS, pa.decimal128(5, 2)),
            "dec15": pa.array(DECIMALS, pa.decimal128(15, 2)),
            "dec30": pa.array(DECIMALS, pa.decimal128(30, 2)),
            "text": STRINGS,
            "bytes": BYTES,
            "day": [dt.date(2026, 1, 2), None, dt.date(1969, 12, 31)],
            "ts": pa.array(TIMESTAMPS, pa.timestamp("us", "UTC")),
            "ntz": pa.array(TIMESTAMPS, pa.timestamp("us")),
            "list": LISTS,
            "flags": [[True, None], None, [False]],
            "decimals": pa.array([DECIMALS, None, []], pa.list_(pa.decimal128(15, 2))),
            "times": pa.array([TIMESTAMPS, None, []], pa.list_(pa.timestamp("us", "UTC"))),
            "lists": [LISTS, None, [[2], [3, 4]]],
            "struct": pa.array(points, point_type),
            "structs": pa.array([points, None, []], pa.list_(point_type)),
            "singletons": [[{"x": 1}, {"x": None}], None, []],
            "map": pa.array([[("a", 1), ("b", None)], None, []], pa.map_(pa.string(), pa.int32())),
            "map_of_lists": pa.array(
                [[(1, [1, 2]), (2, [3])], None, []], pa.map_(pa.int32(), pa.list_(pa.int32()))
            ),
        }
    )
    return pa.concat_tables([table] * REPETITION_COUNT)


def build_extended_table():
    """Returns the columns of `build_source_table`, and types that Spark does not write."""
    table = pa.table(
        {
            "fixed": pa.array(BYTES, pa.binary(2)),
            "uuid": pa.array([uuid.UUID(int=7).bytes, None, b"\xff" * 16], pa.uuid()),
            "category": pa.array(STRINGS).dictionary_encode(),
            "json": pa.array(["{}", None, "1"], pa.json_()),
            "millis": pa.array(TIMESTAMPS, pa.timestamp("ms")),
            "nanos": pa.array(TIMESTAMPS, pa.timestamp("ns")),
            "millis_list": pa.array([TIMESTAMPS, None, []], pa.list_(pa.timestamp("ms"))),
            "ancient": [dt.date(1400, 3, 1), None, dt.date(1, 1, 1)],
            "nulls": pa.nulls(3),
            "null_list": pa.array([[None], None, []], pa.list_(pa.null())),
            "pairs": pa.array([[1, 2], [3, 4], [5, 6]], pa.list_(pa.int32(), 2)),
        }
    )
    extra_table, base_table = pa.concat_tables([table] * REPETITION_COUNT), build_source_table()
    return pa.table(
        base_table.columns + extra_table.columns, base_table.column_names + extra_table.column_names
    )


def write_with_pyarrow(table, path, **options):
    pq.write_table(table, path, **options)


def write_with_polars(table, path, **options):
    pl.from_arrow(table).write_parquet(path, **options)


def write_with_duckdb(table, path, **options):
    clauses = "".join(f", {name} {value}" for name, value in options.items())
    with duckdb.connect() as connection:
        connection.register("source", table)
        connection.execute(f"COPY source TO '{path}' (FORMAT parquet{clauses})")


def to_spark_type(arrow_type, *, widen):
    """Returns the Spark SQL type for `arrow_type`, or None if Spark has no equivalent."""
    types = pa.types
    if isinstance(arrow_type, pa.BaseExtensionType):
        return to_spark_type(arrow_type.storage_type, widen=widen)
    if types.is_dictionary(arrow_type):
        return to_spark_type(arrow_type.value_type, widen=widen)
    if types.is_nested(arrow_type):
        return to_nested_spark_type(arrow_type, widen=widen)
    if types.is_decimal(arrow_type):
        return f"DECIMAL({38 if widen else arrow_type.precision}, {arrow_type.scale})"
    if types.is_integer(arrow_type):
        is_int = arrow_type.bit_width < 32 or arrow_type == pa.int32()
        return "INT" if is_int and not widen else "BIGINT"
    if types.is_floating(arrow_type):
        return "FLOAT" if arrow_type.bit_width < 64 and not widen else "DOUBLE"
    if types.is_timestamp(arrow_type):
        return "TIMESTAMP" if arrow_type.tz or widen else "TIMESTAMP_NTZ"
    type_name = str(arrow_type)
    sql_types = {
        "string": "STRING",
        "binary": "BINARY",
        "bool": "BOOLEAN",
        "date": "DATE",
        "null": "INT",
    }
    return next((sql for fragment, sql in sql_types.items() if fragment in type_name), None)


def to_nested_spark_type(arrow_type, *, widen):
    if pa.types.is_map(arrow_type):
        fields = [arrow_type.key_field, arrow_type.item_field]
    else:
        fields = [arrow_type.field(index) for index in range(arrow_type.num_fields)]
    children = [to_spark_type(field.type, widen=widen) for field in fields]
    if None in children:
        return None
    if pa.types.is_struct(arrow_type):
        members = (f"`{field.name}`: {sql}" for field, sql in zip(fields, children, strict=True))
        return f"STRUCT<{', '.join(members)}>"
    return f"{'MAP' if pa.types.is_map(arrow_type) else 'ARRAY'}<{', '.join(children)}>"
