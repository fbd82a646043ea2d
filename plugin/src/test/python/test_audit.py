"""The table function's main paths, on files that pyarrow wrote."""

import re
import subprocess
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spark_setup

pytestmark = pytest.mark.every_spark
needs_iceberg = pytest.mark.skipif(
    not spark_setup.HAS_ICEBERG_RUNTIME, reason="Iceberg has no runtime for this Spark"
)


def build_string_table(*values):
    return pa.table({"s": pa.array(values, pa.binary()).view(pa.string())})


def run_audit(spark, columns, arguments):
    rows = spark.sql(f"SELECT {columns} FROM validate_arrow({arguments})").collect()
    return sorted((tuple(row) for row in rows), key=str)


def test_reports_each_file_in_directory(spark, tmp_path):
    pq.write_table(build_string_table(b"a", b"\xc9cole"), tmp_path / "bad.parquet")
    pq.write_table(build_string_table(b"a"), tmp_path / "日本 100%.parquet")
    pq.write_table(pa.table({"s": [1]}), tmp_path / "drift.parquet")
    with pa.ipc.new_file(tmp_path / "good.arrow", build_string_table().schema) as writer:
        writer.write_table(build_string_table(b"a"))
    (tmp_path / "empty.csv").touch()
    (tmp_path / "_SUCCESS").touch()

    columns = "substring_index(file, '/', -1), status, code, first_row"
    assert run_audit(spark, columns, f"'strict', path => '{tmp_path}'") == [
        ("bad.parquet", "invalid", "invalid_utf8", 1),
        ("drift.parquet", "invalid", "schema_drift", None),
        ("empty.csv", "invalid", "file_empty", None),
        ("good.arrow", "valid", None, None),
        ("日本 100%.parquet", "valid", None, None),
    ]
    with pytest.raises(Exception, match="matches no file"):
        run_audit(spark, "*", f"'full', path => '{tmp_path}/*.orc'")


def test_stored_view_repeats_audit_on_each_query(spark, tmp_path):
    spark.sql(f"CREATE VIEW audit_view AS SELECT * FROM validate_arrow('full', '{tmp_path}')")
    for file_count in (1, 2):
        (tmp_path / f"{file_count}.csv").write_text("a\n")
        assert spark.table("audit_view").count() == file_count


def test_merges_reports_of_split_file(spark, tmp_path):
    values = [b"\xff" if index % 50_000 == 40_000 else b"%020d" % index for index in range(100_000)]
    pq.write_table(build_string_table(*values), tmp_path / "a.parquet", 10_000, compression="none")

    rows = run_audit(spark, "row_count, first_row, bad_rows", f"'full', path => '{tmp_path}'")
    assert rows == [(100_000, 40_000, 2)]


def test_validates_files_against_file_source_table(spark, tmp_path):
    spark.sql("CREATE TABLE audited (s VARCHAR(3), p INT) USING parquet PARTITIONED BY (p)")
    spark.sql("INSERT INTO audited VALUES ('a', 1)")
    (tmp_path / "p=x").mkdir()
    pq.write_table(build_string_table(b"a"), tmp_path / "p=x" / "a.parquet")

    assert run_audit(spark, "status, partition_path", "'full', table_name => 'audited'") == [
        ("valid", "p=1")
    ]
    arguments = f"'full', path => '{tmp_path}', like_table => 'audited'"
    assert run_audit(spark, "code, column_path", arguments) == [("schema_mismatch", "p")]


@pytest.mark.parametrize(
    ("charset", "city"),
    [
        ("latin-1", "Köln"),
        ("cp1252", "Köln €"),
        ("utf-16", "Köln 東京"),
        ("utf-16-le", "Köln"),
        ("utf-16-be", "Köln"),
        ("utf-32", "Köln"),
    ],
)
def test_following_csv_hint_recovers_text(spark, tmp_path, charset, city):
    path = tmp_path / "cities.csv"
    path.write_text(f"id,city\n1,{city}\n2,Bonn\n", encoding=charset)
    expected_rows = [("1", city), ("2", "Bonn")]
    hints = dict(run_audit(spark, "code, hint", f"'full', path => '{path}'"))
    hint = hints["invalid_utf8"]

    assignments = dict(re.findall(r"([\w.]+)=([\w-]+)", hint))
    settings = {key: assignments.pop(key) for key in list(assignments) if key.startswith("spark.")}
    for key, value in settings.items():
        spark.conf.set(key, value)
    try:
        rows = spark.read.options(header=True, **assignments).csv(str(path)).collect()
    finally:
        for key in settings:
            spark.conf.unset(key)
    assert rows == expected_rows

    command = re.search(r"iconv .*UTF-8", hint).group().split()
    converted_path = tmp_path / "converted.csv"
    converted_path.write_bytes(subprocess.check_output([*command, path]))
    assert spark.read.csv(str(converted_path), header=True).collect() == expected_rows


def test_like_table_accepts_exactly_the_parquet_types_that_spark_reads(spark, tmp_path):
    spark.sql("CREATE TABLE audited_types (id INT) USING parquet")
    extra_columns = {
        "micros": pa.array([1], pa.timestamp("us")),
        "nanos": pa.array([1], pa.timestamp("ns")),
        "nested_nanos": pa.array([[1]], pa.list_(pa.timestamp("ns", "UTC"))),
        "time_millis": pa.array([1], pa.time32("ms")),
        "time_micros": pa.array([1], pa.time64("us")),
        "time_nanos": pa.array([1], pa.time64("ns")),
        "float16": pa.array([1.0], pa.float32()).cast(pa.float16()),
        "decimal40": pa.array([1], pa.decimal256(40, 0)),
        "uint64": pa.array([1], pa.uint64()),
        "uuid": pa.array([uuid.UUID(int=1).bytes], pa.uuid()),
        "ID": pa.array([1]),
    }
    expected_rows = []
    for name, values in extra_columns.items():
        path = tmp_path / f"{name}.parquet"
        pq.write_table(pa.table({"id": [1], name: values}), path)
        try:
            spark.read.parquet(str(path)).write.format("noop").mode("append").save()
            expected_rows.append((path.name, True))
        except Exception:  # Spark's exception type depends on the Parquet type.
            expected_rows.append((path.name, False))

    arguments = f"'full', path => '{tmp_path}', like_table => 'audited_types'"
    rows = run_audit(spark, "substring_index(file, '/', -1), status = 'valid'", arguments)
    assert dict(rows) == dict(expected_rows)


@needs_iceberg
def test_reports_inverted_bounds_and_rejects_dependent_writes(spark):
    table = "lake.db.audit_bounds"
    spark.sql(f"CREATE TABLE {table} (s STRING) USING iceberg")
    spark.conf.set("spark.arrowproof.write.level", "none")
    values = "(CAST(X'C9636F6C65' AS STRING)), ('日本'), ('東京')"
    spark.sql(f"INSERT INTO {table} SELECT /*+ COALESCE(1) */ * FROM VALUES {values}")
    spark.conf.unset("spark.arrowproof.write.level")

    assert run_audit(spark, "code", f"'default', table_name => '{table}'") == [
        ("statistics_mismatch",)
    ]
    for statement in (f"DELETE FROM {table}", f"UPDATE {table} SET s = 'x'"):
        with pytest.raises(Exception, match="statistics_mismatch"):
            spark.sql(f"{statement} WHERE s <> '日本'")
    # Spark infers the filter on the target from the filter on the source.
    source = "SELECT * FROM (SELECT string(id) AS s FROM range(2)) WHERE s = '1'"
    for mode in ("copy-on-write", "merge-on-read"):
        spark.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ('write.merge.mode' = '{mode}')")
        with pytest.raises(Exception, match="statistics_mismatch"):
            spark.sql(
                f"MERGE INTO {table} t USING ({source}) u ON t.s = u.s WHEN MATCHED THEN DELETE"
            )
    assert spark.table(table).count() == 3


@needs_iceberg
def test_reports_live_rows_that_violate_check(spark):
    table = "lake.db.audit_rules"
    spark.sql(
        f"CREATE TABLE {table} (id INT) USING iceberg PARTITIONED BY (bucket(1, id))"
        " TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')"
    )
    spark.sql(f"INSERT INTO {table} VALUES (-1), (-2), (3)")
    spark.sql(f"DELETE FROM {table} WHERE id = -1")
    snapshot_id = spark.sql(f"SELECT snapshot_id FROM {table}.refs").first()[0]
    spark.sql(f"DELETE FROM {table} WHERE id = -2")
    spark.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ('arrowproof.check.positive' = 'id > 0')")

    arguments = f"'full', table_name => '{table}'"
    assert run_audit(spark, "DISTINCT status", arguments) == [("valid",)]
    assert run_audit(spark, "code, bad_rows", f"{arguments}, snapshot => {snapshot_id}") == [
        ("check_failed", 1),
        (None, None),
    ]
