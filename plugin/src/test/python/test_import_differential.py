"""An accepted import reads back equal to its source, through both of Iceberg's readers."""

import os
import re
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq
import pytest
import spark_setup
from pyspark.sql import functions

sources = pytest.importorskip("import_sources", reason="only the main environment has the writers")
pytestmark = pytest.mark.skipif(not spark_setup.HAS_ICEBERG_RUNTIME, reason="needs Iceberg")

CORPUS_DIRECTORY = os.environ.get("ARROWPROOF_CORPUS")
CORPUS_FILES = sorted(Path(CORPUS_DIRECTORY).glob("public/*/*.parquet")) if CORPUS_DIRECTORY else []
REJECTED_PUBLIC_FILES = re.compile(
    "datapage_v1-|float|geospatial_|int96|map_no_value|nested_structs|old_list|repeated_no|rle_boolean"
)
VECTORIZATION_KEY = "spark.sql.iceberg.vectorization.enabled"
FINDING_PATTERN = re.compile(r"\[[a-z_0-9]+\] ")

PYARROW_OPTIONS = {
    "default": {},
    "plain": {"use_dictionary": False, "write_statistics": False, "compression": "none"},
    "page_v2": {"data_page_version": "2.0", "write_page_index": True, "row_group_size": 50},
    "format_v1": {
        "version": "1.0",
        "use_compliant_nested_type": False,
        "use_deprecated_int96_timestamps": True,
        "store_decimal_as_integer": True,
    },
    "delta": {
        "use_dictionary": False,
        "column_encoding": {
            **dict.fromkeys(["i8", "i32", "ts", "day"], "DELTA_BINARY_PACKED"),
            **dict.fromkeys(["text", "dec30", "fixed", "uuid"], "DELTA_BYTE_ARRAY"),
            **dict.fromkeys(["f32", "f64", "i64", "dec15"], "BYTE_STREAM_SPLIT"),
            "bytes": "DELTA_LENGTH_BYTE_ARRAY",
        },
    },
}
WRITERS = {
    **{f"pyarrow_{n}": (sources.write_with_pyarrow, o) for n, o in PYARROW_OPTIONS.items()},
    "polars": (sources.write_with_polars, {}),
    "duckdb": (sources.write_with_duckdb, {}),
    "duckdb_v2": (sources.write_with_duckdb, {"PARQUET_VERSION": "v2", "DICTIONARY_SIZE_LIMIT": 0}),
}
# The columns that Iceberg would misread, by writer. No other column may be rejected.
COMMON_REJECTED_COLUMNS = {"millis", "nanos", "nulls"}
REJECTED_COLUMNS = {
    "pyarrow_default": COMMON_REJECTED_COLUMNS | {"flag", "nan"},
    "pyarrow_plain": {"nanos", "nulls", "flag", "fixed", "uuid"},
    "pyarrow_page_v2": COMMON_REJECTED_COLUMNS | {"flag", "nan"},
    "pyarrow_format_v1": {"nulls", "nan"},
    "pyarrow_delta": COMMON_REJECTED_COLUMNS | {"flag", "nan", "fixed", "uuid"},
    "polars": COMMON_REJECTED_COLUMNS | {"nan"},
    "duckdb": COMMON_REJECTED_COLUMNS,
    "duckdb_v2": COMMON_REJECTED_COLUMNS | {"uuid"},
}
ANCIENT_COLUMNS = {"ancient", "ancient_ts", "ancient_list"}
REJECTED_SPARK_COLUMNS = {
    "default": set(),
    "legacy_format": {
        "required_list",
        "required_lists",
        "required_structs",
        "struct_of_required_list",
    },
    "legacy_calendar": ANCIENT_COLUMNS,
    "page_v2": {"flag"},
    "orc": ANCIENT_COLUMNS | {"nan", "ts", "ntz", "times"},
}
SPARK_SETTINGS = {
    "default": {},
    "legacy_format": {"spark.sql.parquet.writeLegacyFormat": "true"},
    "legacy_calendar": {
        "spark.sql.parquet.datetimeRebaseModeInWrite": "LEGACY",
        "spark.sql.parquet.int96RebaseModeInWrite": "LEGACY",
    },
    "page_v2": {
        "parquet.writer.version": "v2",
        "parquet.enable.dictionary": "false",
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    },
    "orc": {},
}
# The elements of these arrays cannot be null, which changes the legacy list layout.
SPARK_EXPRESSIONS = {
    "required_list": "slice(array(1, 2), 1, if(i32 > 0, 2, 0))",
    "required_lists": "array(array(1, 2), array(3))",
    "required_structs": "array(named_struct('x', 1, 'y', array(2, 3)))",
    "struct_of_required_list": "named_struct('x', array(1, 2))",
    "ancient": "DATE'1400-03-01'",
    "ancient_ts": "TIMESTAMP'1400-03-01 01:02:03'",
    "ancient_list": "array(DATE'1400-03-01', NULL)",
}


def import_accepted_columns(spark, source, directory, file_format, *, widen):
    """Imports `directory` without its rejected columns. Returns the new table name, or None."""
    table = f"lake.db.import_{uuid.uuid4().hex}"
    columns = {
        field.name: sources.to_spark_type(field.type, widen=widen) for field in source.schema
    }
    columns = {name: sql_type for name, sql_type in columns.items() if sql_type}
    while columns:
        definitions = ", ".join(f"`{name}` {sql_type}" for name, sql_type in columns.items())
        spark.sql(f"CREATE TABLE {table} ({definitions}) USING iceberg")
        try:
            spark.sql(f"CALL lake.system.add_files('{table}', '`{file_format}`.`{directory}`')")
            return table
        except Exception as error:
            message = str(error).split("JVM stacktrace")[0]
            assert FINDING_PATTERN.search(message), message
        spark.sql(f"DROP TABLE {table}")
        rejected_names = [
            n for n in columns if re.search(rf"column `?{re.escape(n)}[`.,:]", message)
        ]
        columns = {n: t for n, t in columns.items() if rejected_names and n not in rejected_names}
    return None


def is_equal(actual, expected):
    """Unlike `equals`, treats NaN as equal to NaN."""
    expected = expected.cast(actual.type)
    return actual.equals(expected) or repr(actual.to_pylist()) == repr(expected.to_pylist())


def assert_import_equals_source(spark, source, directory, file_format="parquet", *, widen=False):
    """Returns the names of the source columns that were not imported."""
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    table = import_accepted_columns(spark, source, directory, file_format, widen=widen)
    if table is None:
        return set(source.column_names)
    imported = spark.table(table)
    # The vectorized reader is used only if the query selects no nested column.
    primitive_columns = [name for name, sql_type in imported.dtypes if "<" not in sql_type]
    for vectorization, names in (("false", imported.columns), ("true", primitive_columns)):
        spark.conf.set(VECTORIZATION_KEY, vectorization)
        actual = imported.select(*(f"`{name}`" for name in names)).toArrow()
        mismatched_columns = [name for name in names if not is_equal(actual[name], source[name])]
        assert mismatched_columns == [], f"vectorization={vectorization}"
    assert_filters_find_first_row(imported, primitive_columns)
    return set(source.column_names) - set(imported.columns)


def assert_filters_find_first_row(imported, names):
    """Iceberg skips row groups by statistics, which it converts separately from values."""
    types = dict(imported.dtypes)
    # Python cannot represent every value, so the literals are cast from text.
    text_columns = (f"{'hex' if types[n] == 'binary' else 'string'}(`{n}`)" for n in names)
    first_row = imported.selectExpr(*text_columns).first() if names else None
    filtered = imported
    for name, text in zip(names, first_row or (), strict=False):
        literal = functions.lit(text)
        literal = functions.unhex(literal) if types[name] == "binary" else literal.cast(types[name])
        filtered = filtered.where(functions.col(f"`{name}`").eqNullSafe(literal))
    assert first_row is None or not filtered.isEmpty()


@pytest.mark.parametrize("writer", WRITERS)
def test_parquet_import_equals_source(spark, tmp_path, writer):
    write_file, options = WRITERS[writer]
    write_file(sources.build_extended_table(), tmp_path / "source.parquet", **options)
    source = pq.read_table(tmp_path / "source.parquet")
    assert assert_import_equals_source(spark, source, tmp_path) == REJECTED_COLUMNS[writer]


@pytest.mark.parametrize("use_dictionary", [True, False])
def test_import_into_wider_types_equals_source(spark, tmp_path, use_dictionary):
    source = sources.build_source_table()
    pq.write_table(source, tmp_path / "source.parquet", use_dictionary=use_dictionary)
    assert assert_import_equals_source(spark, source, tmp_path, widen=True) == {"flag", "nan"}


def test_pyarrow_orc_import_equals_source(spark, tmp_path):
    source = sources.build_source_table()
    source = source.append_column("ancient", sources.build_extended_table()["ancient"])
    orc.write_table(source, tmp_path / "source.orc")
    assert assert_import_equals_source(spark, source, tmp_path, "orc") == {"nan", "ancient"}


@pytest.mark.parametrize("settings", SPARK_SETTINGS)
def test_spark_import_equals_source(spark, tmp_path, settings):
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    pq.write_table(sources.build_source_table(), tmp_path / "rows.parquet")
    expressions = (f"{sql} AS {name}" for name, sql in SPARK_EXPRESSIONS.items())
    rows = spark.read.parquet(str(tmp_path / "rows.parquet")).selectExpr("*", *expressions)
    for key, value in SPARK_SETTINGS[settings].items():
        spark.conf.set(key, value)
    file_format = "orc" if settings == "orc" else "parquet"
    rows.write.format(file_format).save(str(tmp_path / "source"))
    assert (
        assert_import_equals_source(spark, rows.toArrow(), tmp_path / "source", file_format)
        == REJECTED_SPARK_COLUMNS[settings]
    )


@pytest.mark.parametrize("path", CORPUS_FILES, ids=lambda path: path.stem)
def test_public_file_import_equals_source(spark, tmp_path, path):
    (tmp_path / path.name).write_bytes(path.read_bytes())
    source = pq.read_table(path, coerce_int96_timestamp_unit="us")
    rejected_columns = assert_import_equals_source(spark, source, tmp_path)
    assert bool(rejected_columns) == bool(REJECTED_PUBLIC_FILES.match(path.stem))


@pytest.mark.parametrize("arrow_type", [pa.uint8(), pa.uint32(), pa.time64("us")], ids=str)
def test_column_that_fails_every_read_rejects_the_file(spark, tmp_path, arrow_type):
    """Iceberg's row reader fails on such a column even if the table does not have it."""
    source = pa.table({"id": [1], "extra": pa.array([1], arrow_type)})
    pq.write_table(source, tmp_path / "source.parquet")
    assert assert_import_equals_source(spark, source.select(["id"]), tmp_path) == {"id"}
