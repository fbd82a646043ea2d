"""Files from real writers are valid, and violations are detected with each Spark's libraries."""

from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
import spark_setup

COLUMNS = """
    id, id % 2 = 0 AS flag, CAST(id - 500 AS INT) AS small, CAST(id / 7 AS FLOAT) AS ratio,
    array(double('nan'), -0.0D, 0.0D, double('-inf'), NULL)[CAST(id % 5 AS INT)] AS special,
    CAST(id / 3 - 99 AS DECIMAL(7, 2)) AS d7, CAST(id * -1e9 AS DECIMAL(18, 3)) AS d18,
    CAST(repeat('9', 30) AS DECIMAL(38, 0)) * (id - 500) AS d38,
    IF(id % 9 = 0, NULL, concat(repeat('é🙂', CAST(id % 40 AS INT)), id)) AS text,
    element_at(array('new', 'paid', '日本'), CAST(id % 3 + 1 AS INT)) AS status,
    unhex(md5(string(id))) AS raw, date_add(DATE '1950-01-01', CAST(id * 37 AS INT)) AS day,
    timestamp_micros((id - 500) * 987654321987) AS event_time,
    CAST(timestamp_micros(id * 1234567) AS TIMESTAMP_NTZ) AS local,
    CAST(NULL AS STRING) AS all_null,
    IF(id % 4 = 0, NULL, named_struct('n', nullif(id % 3, 0), 'r', id / 3, 's', string(id)))
        AS pair,
    IF(id % 5 = 0, NULL, array_repeat(array(string(id), NULL), CAST(id % 3 AS INT))) AS grid,
    map('a', array(named_struct('n', id)), 'é', NULL) AS tags,
    map(named_struct('a', id, 'b', 1), 1, named_struct('a', id, 'b', 2), 2) AS compound
"""


def run_audit(spark, level, **arguments):
    arguments["ignore"] = "schema_drift"  # The directories intentionally mix writers.
    named_arguments = ", ".join(f"{name} => :{name}" for name in arguments)
    rows = spark.sql(
        f"SELECT * FROM validate_arrow('{level}', {named_arguments})", arguments
    ).collect()
    return rows, [(row.file, row.column_path, row.message) for row in rows if row.status != "valid"]


def create_sample(spark):
    return spark.sql(f"SELECT {COLUMNS} FROM range(0, 1000, 1, 1)")


@pytest.mark.skipif(
    spark_setup.SPARK_LINE != "4.1", reason="Polars and DuckDB are only in the main environment"
)
class TestOtherWriters:
    @pytest.mark.parametrize("writer", ["pyarrow", "polars", "duckdb"])
    def test_all_files_are_valid(self, spark, tmp_path, writer):
        import other_writers

        getattr(other_writers, f"write_{writer}")(other_writers.create_sample_table(), tmp_path)
        for level in ("default", "strict"):
            rows, findings = run_audit(spark, level, path=str(tmp_path))
            assert findings == []
            assert len(rows) == len(list(tmp_path.iterdir()))
            assert {row.row_count for row in rows} == {0, other_writers.ROW_COUNT}

    def test_reports_false_sorting_columns(self, spark, tmp_path):
        sorting_columns = [pq.SortingColumn(0)]
        for name, values in {"sorted": [1, 2, 3], "unsorted": [3, 1, 2]}.items():
            pq.write_table(
                pa.table({"v": values}), tmp_path / name, sorting_columns=sorting_columns
            )
        results, _ = run_audit(spark, "full", path=str(tmp_path))
        assert {(Path(row.file).name, row.code) for row in results} == {
            ("sorted", None),
            ("unsorted", "statistics_mismatch"),
        }


@pytest.mark.every_spark
def test_files_from_spark_are_valid(spark, tmp_path):
    rows = create_sample(spark).localCheckpoint()
    write_configurations = [
        ("parquet", codec, {}) for codec in ("none", "snappy", "gzip", "zstd", "lz4")
    ]
    write_configurations += [
        (
            "parquet",
            "snappy",
            {"parquet.writer.version": "v2", "parquet.page.row.count.limit": 200},
        ),
        ("parquet", "none", {"parquet.enable.dictionary": "false", "parquet.block.size": 20000}),
        *(("orc", codec, {}) for codec in ("none", "zlib", "snappy", "lz4", "zstd")),
        (
            "orc",
            "zstd",
            {"orc.bloom.filter.columns": "id,small,ratio,special,text,status,day,pair"},
        ),
        ("orc", "none", {"orc.create.index": "false", "orc.row.index.stride": 0}),
    ]
    for file_format, codec, options in write_configurations:
        rows.write.mode("append").options(compression=codec, **options).save(
            str(tmp_path), file_format
        )
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
    spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MILLIS")
    rows.write.mode("append").parquet(str(tmp_path))
    text_codecs = ("none", "gzip", "bzip2", "deflate", "lz4", "snappy")
    for codec in text_codecs:
        rows.select("id", "text").write.mode("append").json(str(tmp_path), compression=codec)
    results, findings = run_audit(spark, "strict", path=str(tmp_path))
    assert findings == []
    assert [row.row_count for row in results] == [1000] * (
        len(write_configurations) + 1 + len(text_codecs)
    )


VARIANT_SQL = """
    parse_json(CASE id % 5
        WHEN 0 THEN NULL
        WHEN 1 THEN '{"n": ' || id || ', "tags": ["é", null, 1], "k' || id || '": {"x": 1.5}}'
        WHEN 2 THEN '{"n": "text", "tags": [], "inner": {"flag": true, "😀": null, "ｚ": 1}}'
        WHEN 3 THEN '{"n": null, "inner": {}}'
        ELSE '{"n": 1}' END)
"""


@pytest.mark.every_spark
@pytest.mark.skipif(spark_setup.SPARK_LINE == "3.5", reason="variants require Spark 4")
def test_variants_from_spark_are_valid(spark, tmp_path):
    rows = spark.sql(f"""
        SELECT v, array(v, NULL) AS elements, map('k', v) AS entries, parse_json(string(id)) AS n
        FROM (SELECT id, {VARIANT_SQL} AS v FROM range(0, 500, 1, 1))""")
    for is_shredded in ("true", "false"):
        spark.conf.set("spark.sql.variant.writeShredding.enabled", is_shredded)
        rows.write.mode("append").parquet(str(tmp_path))
    results, findings = run_audit(spark, "strict", path=str(tmp_path))
    assert findings == []
    assert [row.row_count for row in results] == [500, 500]


@pytest.mark.every_spark
@pytest.mark.skipif(spark_setup.SPARK_LINE == "3.5", reason="variants require Spark 4")
def test_reports_latin_1_in_variant_from_spark(spark, tmp_path):
    spark.conf.set("spark.sql.variant.writeShredding.enabled", "false")
    options = {"compression": "none", "parquet.page.write-checksum.enabled": "false"}
    rows = spark.sql("""SELECT parse_json('"cafe"') AS v""")
    rows.write.options(**options).parquet(str(tmp_path / "source"))
    content = next(tmp_path.glob("source/*.parquet")).read_bytes()
    (tmp_path / "a.parquet").write_bytes(content.replace(b"cafe", b"caf\xe9"))
    results, _ = run_audit(spark, "full", path=str(tmp_path / "a.parquet"))
    assert [(row.code, row.column_path) for row in results] == [("invalid_utf8", "v")]


@pytest.mark.every_spark
def test_reports_rebased_dates_at_strict(spark, tmp_path):
    rows = spark.sql("SELECT DATE '1400-03-01' AS d")
    for mode in ("CORRECTED", "LEGACY"):
        spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", mode)
        rows.write.parquet(str(tmp_path / mode))
        results, _ = run_audit(spark, "strict", path=str(tmp_path / mode))
        assert [row.code for row in results] == ["ambiguous_calendar" if mode == "LEGACY" else None]


@pytest.mark.every_spark
def test_reports_latin_1_in_each_format(spark, tmp_path):
    rows = spark.sql("SELECT IF(id = 7, CAST(X'41E9' AS STRING), 'A') AS v FROM range(0, 9, 1, 1)")
    for file_format in ("parquet", "orc", "text"):
        rows.write.mode("append").save(str(tmp_path), file_format)
    schema = b'{"type":"record","name":"R","fields":[{"name":"v","type":"string"}]}'
    records = b"\x02A" * 7 + b"\x04A\xe9" + b"\x02A"
    header = b"Obj\x01\x02\x16avro.schema\x88\x01" + schema + b"\x00" + bytes(16)
    (tmp_path / "a.avro").write_bytes(header + bytes([18, 2 * len(records)]) + records + bytes(16))
    results, _ = run_audit(spark, "full", path=str(tmp_path))
    assert {(row.format, row.code, row.first_row, row.bad_rows) for row in results} == {
        (file_format, "invalid_utf8", 7, 1) for file_format in ("parquet", "orc", "avro", "text")
    }


@pytest.mark.skipif(not spark_setup.HAS_ICEBERG_RUNTIME, reason="no Iceberg runtime for this Spark")
@pytest.mark.parametrize(
    ("file_format", "codecs"),
    [
        ("parquet", ["zstd", "gzip", "snappy", "lz4", "uncompressed"]),
        ("orc", ["zlib", "zstd", "snappy", "lz4", "none"]),
        ("avro", ["gzip", "zstd", "snappy", "uncompressed"]),
    ],
)
def test_files_from_iceberg_are_valid(spark, file_format, codecs):
    table = f"lake.formats.from_{file_format}"
    rows = create_sample(spark)
    writer = rows.limit(0).writeTo(table).partitionedBy("flag")
    writer.tableProperty("write.format.default", file_format).create()
    for codec in codecs:
        rows.writeTo(table).option("compression-codec", codec).append()
    for level in ("default", "strict"):
        results, findings = run_audit(spark, level, table_name=table)
        assert findings == []
        assert [(row.format, row.row_count) for row in results] == [(file_format, 500)] * 2 * len(
            codecs
        )


@pytest.mark.skipif(not spark_setup.HAS_ICEBERG_RUNTIME, reason="no Iceberg runtime for this Spark")
@pytest.mark.parametrize(
    ("file_format", "values", "table_type", "is_vectorized"),
    [
        ("parquet", pa.array([1], pa.uint8()), "int", False),
        ("parquet", pa.array([b"a"]), "string", False),
        ("parquet", pa.array(["a"]), "binary", False),
        ("parquet", pa.array([b"a"], pa.binary(1)), "binary", True),
        ("orc", pa.array([1], pa.int8()), "bigint", False),
    ],
)
def test_reports_type_that_either_iceberg_reader_rejects(
    spark, tmp_path, file_format, values, table_type, is_vectorized
):
    if file_format == "orc":
        pyarrow.orc.write_table(pa.table({"v": values}), tmp_path / "a.orc")
    else:
        pq.write_table(pa.table({"v": values}), tmp_path / "a.parquet", use_dictionary=False)
    table = f"lake.formats.{file_format}_{table_type}_{is_vectorized}"
    spark.sql(f"CREATE TABLE {table} (v {table_type}) USING iceberg")
    spark.conf.set("spark.arrowproof.write.level", "none")
    spark.sql(f"CALL lake.system.add_files('{table}', '`{file_format}`.`{tmp_path}`')")
    with pytest.raises(Exception, match=r"Unsupported logical type|ClassCast|Can not promote"):
        spark.read.option("vectorization-enabled", is_vectorized).table(table).collect()
    results, _ = run_audit(spark, "minimal", table_name=table)
    assert [row.code for row in results] == ["schema_mismatch"]


@pytest.mark.skipif(not spark_setup.HAS_ICEBERG_RUNTIME, reason="no Iceberg runtime for this Spark")
@pytest.mark.skipif(spark_setup.SPARK_LINE == "3.5", reason="variants require Spark 4")
@pytest.mark.parametrize("file_format", ["parquet", "avro"])
def test_variants_from_iceberg_are_valid(spark, file_format):
    table = f"lake.formats.variants_{file_format}"
    spark.sql(f"""
        CREATE TABLE {table} USING iceberg TBLPROPERTIES (
            'format-version' = '3', 'write.format.default' = '{file_format}',
            'write.parquet.shred-variants' = 'true')
        AS SELECT {VARIANT_SQL} AS v FROM range(0, 500, 1, 1)""")
    results, findings = run_audit(spark, "strict", table_name=table)
    assert findings == []
    assert [row.row_count for row in results] == [500]
