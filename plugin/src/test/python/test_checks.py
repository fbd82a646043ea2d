"""Checks on demand and their DDL, on each supported Spark."""

import pytest
import spark_setup

pytestmark = pytest.mark.every_spark

CHECKS = """checks => map(
  'fk', 'FOREIGN KEY (parent) REFERENCES checked_rows (id)',
  'pk', 'PRIMARY KEY (id)',
  'range', 'amount BETWEEN 0 AND 9 ALLOW 1 ROWS',
  'total', 'ASSERT sum(amount) > 100 OR current_date() < DATE"2020-01-01" ON VIOLATION WARN',
  'unknown', 'missing > 0')"""


def test_validates_every_form_on_a_view(spark):
    rows = [(1, 5, None), (1, -1, 2), (2, 3, 9)]
    schema = "id INT, amount INT, parent BIGINT"
    spark.createDataFrame(rows, schema).createOrReplaceTempView("checked_rows")

    results = spark.sql(f"SELECT * FROM validate_checks(table_name => 'checked_rows', {CHECKS})")
    row_checks = CHECKS.replace("missing > 0", "true")
    annotated_rows = spark.sql(f"SELECT * FROM validate_rows('checked_rows', {row_checks})")

    assert [(row.status, row.failed_rows, row.observed) for row in results.collect()] == [
        ("failed", 1, None),
        ("failed", 2, None),
        ("passed", 1, None),
        ("warned", None, {"sum(amount)": "7"}),
        ("error", None, None),
    ]
    assert {row.amount: row.failed_checks for row in annotated_rows.collect()} == {
        5: ["pk"],
        -1: ["pk", "range"],
        3: ["fk"],
    }


def test_creates_results_table_in_the_session_catalog(spark):
    spark.conf.set("spark.arrowproof.results.table", "check_results")
    spark.range(3).createOrReplaceTempView("three_rows")

    spark.sql("SELECT * FROM validate_checks('three_rows', map('c', 'id > 0'))").collect()

    recorded_results = spark.table("check_results").select("table_name", "outcome", "failed_rows")
    assert recorded_results.collect() == [("three_rows", "validated", 1)]


def test_rejects_check_on_parquet_table(spark):
    with pytest.raises(Exception, match="would have no effect"):
        spark.sql(
            "CREATE TABLE t (id INT) USING parquet TBLPROPERTIES ('arrowproof.check.c' = 'id > 0')"
        )


@pytest.mark.skipif(not spark_setup.HAS_ICEBERG_RUNTIME, reason="no Iceberg runtime for this Spark")
def test_check_keeps_its_time_zone_in_writes_and_like_table(spark, tmp_path):
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    spark.sql(
        "CREATE TABLE lake.db.mornings (ts TIMESTAMP, note STRING)"
        " TBLPROPERTIES ('arrowproof.check.morning' = 'hour(ts) < 12 AND note IS NULL')"
    )
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    evening_literal = "TIMESTAMP'2020-01-01 20:00:00Z'"
    spark.sql(f"SELECT {evening_literal} AS ts").write.parquet(str(tmp_path / "evening"))

    with pytest.raises(Exception, match="check morning"):
        spark.sql(f"INSERT INTO lake.db.mornings VALUES ({evening_literal}, NULL)")
    audit_results = spark.sql(
        f"SELECT code FROM validate_arrow('full', '{tmp_path}', like_table => 'lake.db.mornings')"
    )
    assert audit_results.collect() == [("check_failed",)]
