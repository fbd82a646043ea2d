"""The installed `arrowproof` package, on the shared session and in a clean environment."""

import os
import subprocess
import sys
import textwrap
import venv
from pathlib import Path
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
import spark_setup

arrowproof = pytest.importorskip("arrowproof", reason="only the main environment has the package")

LATIN1_NAMES = pa.table({"name": pa.array([b"Ada", b"Ren\xe9"]).view(pa.string())})
ORDERS_QUERY = "SELECT * FROM VALUES (1, 10), (2, -20), (3, 30), (3, 40) AS t(id, amount)"
CHECKS = {"pk": "PRIMARY KEY (id)", "it's ${positive}": "amount >= 0"}


def test_audit_reports_invalid_file(spark, tmp_path):
    pq.write_table(LATIN1_NAMES, tmp_path / "it's invalid.parquet")
    pq.write_table(LATIN1_NAMES.slice(0, 1), tmp_path / "valid.parquet")

    report = arrowproof.audit(spark, path=tmp_path)

    assert not report.passed
    assert sorted(row.status for row in report.to_dataframe().collect()) == ["invalid", "valid"]
    with pytest.raises(arrowproof.ValidationError, match=r"(?s)1 invalid.*\[invalid_utf8\]"):
        report.raise_if_failed()
    assert arrowproof.audit(spark, [tmp_path / "valid.parquet"]).passed
    assert arrowproof.audit(spark, tmp_path, ignore="invalid_utf8:name").passed


def test_unchecked_file_and_check_error_do_not_pass(spark, tmp_path):
    (tmp_path / "unknown.bin").write_bytes(b"\x01\x02\x03")
    assert not arrowproof.audit(spark, tmp_path).passed
    assert not arrowproof.validate(spark.sql(ORDERS_QUERY), {"typo": "amuont > 0"}).passed


def test_validate_counts_failed_rows_and_keeps_input_cached(spark, tmp_path):
    orders = spark.sql(ORDERS_QUERY).cache()

    report = arrowproof.validate(orders, checks=CHECKS | {"ids": "id > 0"})

    failed_row_counts = {row.check_name: row.failed_rows for row in report.to_dataframe().collect()}
    assert failed_row_counts == {"ids": 0, "it's ${positive}": 1, "pk": 2}
    assert orders.storageLevel.useMemory
    orders.unpersist()
    report.write_junit(tmp_path / "junit.xml")
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")


def test_split_separates_violating_rows(spark):
    valid_rows, invalid_rows = arrowproof.split(spark.sql(ORDERS_QUERY), checks=CHECKS)

    assert [tuple(row) for row in valid_rows.collect()] == [(1, 10)]
    assert sorted((row.amount, row.failed_checks) for row in invalid_rows.collect()) == [
        (-20, ["it's ${positive}"]),
        (30, ["pk"]),
        (40, ["pk"]),
    ]


def test_html_has_trend_and_no_observed_value(spark):
    spark.sql(
        """CREATE TABLE lake.db.trend (id INT, amount INT) USING iceberg TBLPROPERTIES (
        'arrowproof.check.positive' = 'amount >= 0', 'arrowproof.results.table' = 'trend_runs')"""
    )
    for _ in range(2):
        spark.sql("SELECT * FROM validate_checks(table_name => 'lake.db.trend')").collect()
    rows = spark.sql("SELECT 1 AS id, 987654 AS amount")

    report = arrowproof.validate(rows, {"max": "ASSERT max(amount) < 5"}, checks_of="lake.db.trend")

    html = report._repr_html_()
    assert html.count("<rect") == 2
    assert "987654" in str(report.to_dataframe().collect())
    assert "987654" not in html + str(report)


JOB_SCRIPT = """
    import arrowproof
    from pyspark.sql import SparkSession

    unconfigured = SparkSession.builder.master("local[1]").getOrCreate()
    try:
        arrowproof.configure(SparkSession.builder)
    except RuntimeError as error:
        print(error)
    unconfigured.stop()

    builder = arrowproof.configure(SparkSession.builder)
    for key, value in {settings}.items():
        builder = builder.config(key, value)
    spark = builder.getOrCreate()
    spark.sql("CREATE TABLE lake.db.t (city STRING) USING iceberg")
    try:
        spark.sql("INSERT INTO lake.db.t VALUES (CAST(X'E9' AS STRING))")
    except Exception as error:
        print(error)
    print(spark.sparkContext.getConf().get("spark.jars"))
"""


def test_wheel_runs_in_clean_environment_without_maven(tmp_path):
    pip_command = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.check_call([*pip_command, "wheel", "--no-deps", spark_setup.ROOT], cwd=tmp_path)
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    (wheel,) = tmp_path.glob("arrowproof-*.whl")
    subprocess.check_call([*pip_command, "--python", python, "install", "--no-deps", wheel])
    # Linking PySpark saves a download of 450 MB.
    (site_packages,) = tmp_path.glob("env/lib/python*/site-packages")
    for name in ("pyspark", "py4j"):
        (site_packages / name).symlink_to(Path(pyspark.__file__).parent.with_name(name))
    (tmp_path / "env/bin/mvn").symlink_to("/bin/false")
    settings = spark_setup.build_settings(tmp_path / "lake")
    del settings["spark.plugins"], settings["spark.jars"]
    (tmp_path / "job.py").write_text(textwrap.dedent(JOB_SCRIPT).format(settings=settings))
    pq.write_table(LATIN1_NAMES, tmp_path / "names.parquet")
    environment = os.environ | {
        "PATH": f"{python.parent}:{os.environ['PATH']}",
        "PYSPARK_PYTHON": str(python),
        "PYSPARK_SUBMIT_ARGS": f"--jars {spark_setup.get_iceberg_jar()} pyspark-shell",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SUBMIT_OPTS": "-XX:TieredStopAtLevel=1",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }

    def run_command(*command):
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    job_process = run_command(python, "job.py")
    assert job_process.returncode == 0, job_process.stderr[-3000:]
    assert "already running without Arrowproof" in job_process.stdout
    assert "[invalid_utf8]" in job_process.stdout
    assert "iceberg-spark-runtime" in job_process.stdout.splitlines()[-1]
    audit_process = run_command("arrowproof", "audit", "names.parquet")
    assert (audit_process.returncode, "[invalid_utf8]" in audit_process.stdout) == (1, True), (
        audit_process.stderr
    )
    assert Path(run_command("arrowproof", "jar", "--spark", "3.5").stdout.strip()).is_file()
