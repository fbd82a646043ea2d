"""The ./arrowproof launcher and the jar that it builds."""

import csv
import json
import os
import subprocess
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spark_setup
from pyarrow import feather

CORPUS = os.environ.get("ARROWPROOF_CORPUS")


def run_arrowproof(*arguments, directory=None, **variables):
    return subprocess.run(
        [spark_setup.ROOT / "arrowproof", *arguments],
        cwd=directory,
        env=os.environ | {"JAVA_OPTS": "-XX:TieredStopAtLevel=1"} | variables,
        capture_output=True,
        text=True,
    )


def test_jar_command_prints_only_jar_path():
    assert run_arrowproof("jar").stdout == spark_setup.get_plugin_jar() + "\n"


@pytest.mark.every_spark
def test_jar_contains_only_relocated_classes():
    entry_names = zipfile.ZipFile(spark_setup.get_plugin_jar()).namelist()
    assert {name.split("/")[1] for name in entry_names if name.endswith(".class")} == {"arrowproof"}
    assert {"META-INF/LICENSE", "META-INF/NOTICE", "META-INF/licenses/ASM"} <= set(entry_names)


def test_demo_loses_rows_only_without_gate():
    process = run_arrowproof("demo")
    assert process.returncode == 0, process.stderr
    for expected_text in (
        "REJECTED [offsets_not_monotonic]",
        "file_truncated",
        "|0   |",
        "|École|",
    ):
        assert expected_text in process.stdout
    assert "REJECTED [check_failed]" in process.stdout
    assert "REJECTED [invalid_utf8]" in process.stdout
    assert "REJECTED [statistics_mismatch]" in process.stdout


def test_exit_status_distinguishes_valid_invalid_and_unchecked(tmp_path):
    # Large enough for linked LZ4 blocks, which only Arrow C++ writes.
    table = pa.table({"name": [f"Zoë {i % 977}" for i in range(50_000)]})
    feather.write_feather(table, tmp_path / "it's 日本, {a}.feather", compression="lz4")
    pq.write_table(table, tmp_path / "@valid.parquet")
    (tmp_path / "latin.csv").write_bytes(b"name\nRen\xe9\n")
    (tmp_path / "unknown.bin").write_bytes(b"\x01\x02\x03")

    valid_result = run_arrowproof(
        "audit", "it's 日本, {a}.feather", "@valid.parquet", directory=tmp_path
    )
    assert (valid_result.returncode, valid_result.stdout) == (
        0,
        "Files: 2 valid, 0 invalid, 0 unchecked\n",
    )

    mixed_result = run_arrowproof("audit", tmp_path)
    assert mixed_result.returncode == 1
    assert "latin.csv\n  [invalid_utf8]" in mixed_result.stdout
    assert mixed_result.stdout.endswith("Files: 2 valid, 1 invalid, 1 unchecked\n")

    unknown_result = run_arrowproof("audit", "--json", tmp_path / "unknown.bin")
    assert (unknown_result.returncode, json.loads(unknown_result.stdout)["code"]) == (
        2,
        "unknown_format",
    )


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["audit"], "expected PATH or --table"),
        (["audit", ".", "--level", "ful"], "expected one of none, minimal"),
        (["audit", "no-such-directory"], "no-such-directory"),
        (["jar", "--spark", "2.4"], "usage"),
        (["check", "."], "expected --check or --contract"),
        (["check", ".", "--check", "id >= 0"], "expected NAME=DEFINITION"),
    ],
)
def test_usage_error_exits_with_2(arguments, message, tmp_path):
    process = run_arrowproof(*arguments, directory=tmp_path)
    assert (process.returncode, process.stdout) == (2, "")
    assert message in process.stderr


@pytest.mark.parametrize(
    "variables, message",
    [
        ({"JAVA_HOME": "/no-such-jdk"}, "cannot find /no-such-jdk/bin/java"),
        ({"JAVA_OPTS": "-Xmx1k"}, "Error occurred during initialization"),
        ({"JAVA_OPTS": "--add-modules=no.such.module"}, "no.such.module"),
    ],
)
def test_jvm_start_failure_exits_with_2(variables, message, tmp_path):
    process = run_arrowproof("audit", tmp_path, **variables)
    assert (process.returncode, process.stdout) == (2, "")
    assert message in process.stderr


@pytest.mark.every_spark
def test_jar_contains_only_java_17_bytecode():
    with zipfile.ZipFile(spark_setup.get_plugin_jar()) as jar:
        entry_names = [name for name in jar.namelist() if name.endswith(".class")]
        assert max(int.from_bytes(jar.read(name)[6:8]) for name in entry_names) == 61


def test_audits_iceberg_table_without_spark(spark, tmp_path):
    spark.conf.set("spark.arrowproof.write.level", "none")
    spark.sql("CREATE TABLE lake.db.cli USING iceberg AS SELECT CAST(X'E9' AS STRING) AS city")
    catalog_settings = spark.sql("SET").where("key LIKE 'spark.sql.catalog.lake%'").collect()
    options = [f"--conf={key}={value}" for key, value in catalog_settings]
    class_log = tmp_path / "classes.log"
    java_options = f"-Xlog:class+load:file={class_log}"
    process = run_arrowproof("audit", "--table", "lake.db.cli", *options, JAVA_OPTS=java_options)
    assert process.returncode == 1, process.stderr
    assert "[invalid_utf8] column city, row 0" in process.stdout
    assert "org.apache.spark.SparkContext " not in class_log.read_text()


@pytest.mark.skipif(not CORPUS, reason="the conformance files are not in this repository")
def test_arrow_conformance_files_have_expected_results():
    expected_by_file = {}
    for directory in (Path(CORPUS, "arrow"), Path(CORPUS, "public/arrow")):
        with open(directory / "expected.tsv") as tsv_file:
            rows = csv.DictReader(tsv_file, delimiter="\t")
            expected_by_file |= {f"file:{directory / row['file']}": row for row in rows}

    process = run_arrowproof(
        "audit", "--json", *(name.removeprefix("file:") for name in expected_by_file)
    )

    actual_rows = [json.loads(line) for line in process.stdout.splitlines()]
    assert {row["file"] for row in actual_rows} == set(expected_by_file)
    for row in actual_rows:
        expected_row = expected_by_file[row["file"]]
        assert row["status"] == expected_row["verdict"], row
        assert expected_row.get("code", "-") in ("-", row["code"]), row
        assert expected_row.get("row", "-") in ("-", str(row["first_row"])), row


def test_path_audit_does_not_start_spark(tmp_path):
    pq.write_table(pa.table({"id": [1]}), tmp_path / "ids.parquet")
    class_log = tmp_path / "classes.log"

    process = run_arrowproof(
        "audit", tmp_path / "ids.parquet", JAVA_OPTS=f"-Xlog:class+load:file={class_log}"
    )

    assert process.returncode == 0, process.stderr
    assert "io.arrowproof.formats.FileAudit " in class_log.read_text()
    assert "org.apache.spark.SparkContext " not in class_log.read_text()


def test_path_audit_matches_table_function(spark, tmp_path):
    (tmp_path / "day=1").mkdir()
    # Large enough to be split among threads, with an invalid value in each row group.
    names = pa.array(
        [b"\xe9" if index % 1000 == 7 else b"%0200d" % index for index in range(20_000)]
    )
    table = pa.table({"name": names.view(pa.string())})
    pq.write_table(table, tmp_path / "day=1/large.parquet", 1000, compression="none")
    pq.write_table(table.slice(0, 1), tmp_path / "day=1/small.parquet")
    pq.write_table(pa.table({"name": [1]}), tmp_path / "drifted.parquet")

    process = run_arrowproof("audit", "--json", "--level", "strict", tmp_path)

    query = "SELECT * FROM validate_arrow('strict', path => ?) ORDER BY file"
    expected_rows = [row.asDict() for row in spark.sql(query, [str(tmp_path)]).collect()]
    assert [json.loads(line) for line in process.stdout.splitlines()] == expected_rows
    assert [row["code"] for row in expected_rows] == ["invalid_utf8", None, "schema_drift"]


def test_check_evaluates_files_and_writes_reports(tmp_path):
    (tmp_path / "orders/nested").mkdir(parents=True)
    pq.write_table(pa.table({"id": [1, 2]}), tmp_path / "orders/a.parquet")
    pq.write_table(pa.table({"id": [2]}), tmp_path / "orders/nested/b.parquet")
    check_options = ["--check", "pk=PRIMARY KEY (id)", "--check", "positive=id >= 0"]
    report_options = ["--report", "out/report.html", "--junit", "out/junit.xml"]

    process = run_arrowproof("check", "orders", *check_options, *report_options, directory=tmp_path)

    assert process.returncode == 1, process.stderr
    assert process.stdout.startswith("failed: pk\n  PRIMARY KEY (id)\n")
    assert process.stdout.endswith("Checks: 1 passed, 1 failed, 0 warned, 0 skipped, 0 error\n")
    assert "2 of 3" in (tmp_path / "out/report.html").read_text()
    assert 'tests="2" failures="1"' in (tmp_path / "out/junit.xml").read_text()
