"""The aggregate and the row functions, from PySpark on every supported Spark."""

import pytest
import spark_setup
from pyspark.errors import AnalysisException
from pyspark.sql import functions as F

pytestmark = pytest.mark.every_spark

LATIN1_SQL = "CAST(X'C9636F6C65' AS STRING)"
SCHOOLS_QUERY = f"""SELECT id, IF(id = 0, '日本', {LATIN1_SQL}) AS name,
    map('k', array({LATIN1_SQL})) AS tags FROM range(0, 2, 1, 1)"""


@pytest.fixture(scope="module")
def schools(shared_spark):
    shared_spark.sql(f"CREATE TABLE schools USING parquet AS {SCHOOLS_QUERY}")
    yield shared_spark.table("schools")
    shared_spark.sql("DROP TABLE schools")


def get_invalid_row_counts(report):
    return {(finding.code, finding.column_path): finding.bad_rows for finding in report.findings}


def test_the_aggregate_checks_every_column_at_any_depth(schools):
    report = schools.agg(F.call_function("validate_arrow", F.lit("full"))).first()[0]
    assert (report.valid, report.row_count) == (False, 2)
    assert get_invalid_row_counts(report) == {
        ("invalid_utf8", "name"): 1,
        ("invalid_utf8", "tags.value.element"): 2,
    }


def test_the_aggregate_groups_by_file_and_applies_the_ignore_setting(spark, schools):
    query = """SELECT _metadata.file_path FROM schools GROUP BY _metadata.file_path
        HAVING NOT validate_arrow('full').valid"""
    assert spark.sql(query).count() == 1
    spark.conf.set("spark.arrowproof.ignore", "invalid_utf8")
    assert spark.sql(query).count() == 0


def test_a_view_finds_and_repairs_invalid_rows(spark, schools):
    spark.sql("""CREATE VIEW repaired AS
        SELECT repair_utf8(name, 'ISO-8859-1') AS name, arrow_findings(*)[0].column_path AS path
        FROM (SELECT id, name FROM schools) WHERE NOT is_valid_arrow(*)""")
    assert [tuple(row) for row in spark.table("repaired").collect()] == [("École", "name")]
    spark.sql("DROP VIEW repaired")


def test_a_null_in_a_required_field_is_not_read_as_zero(spark):
    spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", "false")
    rows = spark.createDataFrame(
        [(None, (1,)), (2, (None,))],
        "id INT NOT NULL, address STRUCT<zip: INT NOT NULL>",
        verifySchema=False,
    )
    assert get_invalid_row_counts(rows.selectExpr("validate_arrow('strict')").first()[0]) == {
        ("null_in_required", "id"): 1,
        ("null_in_required", "address.zip"): 1,
    }


def test_an_invalid_level_lists_the_valid_levels(schools):
    with pytest.raises(AnalysisException, match="full, strict"):
        schools.selectExpr("validate_arrow('ful')").collect()


def test_describe_function_shows_both_forms(spark):
    text = str(spark.sql("DESCRIBE FUNCTION EXTENDED validate_arrow").collect())
    assert "As an aggregate" in text
    assert "As a table function" in text


if spark_setup.HAS_ICEBERG_RUNTIME:

    def test_star_works_in_update_and_delete(spark):
        spark.conf.set("spark.arrowproof.write.level", "none")
        spark.sql(f"CREATE TABLE lake.db.schools USING iceberg AS {SCHOOLS_QUERY}")
        spark.conf.unset("spark.arrowproof.write.level")
        spark.sql("""UPDATE lake.db.schools SET tags = repair_utf8(tags, 'ISO-8859-1'),
            name = repair_utf8(name, 'ISO-8859-1') WHERE NOT is_valid_arrow(*)""")
        spark.sql("DELETE FROM lake.db.schools WHERE is_valid_arrow(*) AND id = 0")
        assert [tuple(row) for row in spark.table("lake.db.schools").collect()] == [
            (1, "École", {"k": ["École"]})
        ]
