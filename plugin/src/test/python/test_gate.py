"""The gate's main paths on each Spark release. The Java tests cover more, on Spark 4.1."""

import itertools
import subprocess
import sys
from pathlib import Path

import pytest
import spark_setup

LATIN1 = "CAST(X'C9636F6C65' AS STRING)"
TABLE_NUMBERS = itertools.count()
needs_iceberg = pytest.mark.skipif(
    not spark_setup.HAS_ICEBERG_RUNTIME, reason="Iceberg has no runtime for this Spark"
)


def create_table(spark, properties=""):
    table = f"lake.gate.t{next(TABLE_NUMBERS)}"
    clause = f"TBLPROPERTIES ({properties})" if properties else ""
    rows = "SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'Oslo'), (2, 'Rome') AS v(id, city)"
    spark.sql(f"CREATE TABLE {table} {clause} AS {rows}")
    return table


def query_rows(spark, query):
    return sorted(tuple(row) for row in spark.sql(query).collect())


def get_last_summary(spark, table):
    return spark.sql(f"SELECT summary FROM {table}.snapshots ORDER BY committed_at").tail(1)[0][0]


def capture_rejection(spark, action):
    """Returns the first line of the error of `action`, and asserts that it changed no file."""
    warehouse = Path(spark.conf.get("spark.sql.catalog.lake.warehouse"))
    files_before = {path for path in warehouse.rglob("*") if path.is_file()}
    with pytest.raises(Exception) as error:  # noqa: B017 - its class differs between releases
        spark.sql(action) if isinstance(action, str) else action()
    assert {path for path in warehouse.rglob("*") if path.is_file()} == files_before
    cause = getattr(error.value, "java_exception", None)
    return (cause.getMessage() if cause else str(error.value)).splitlines()[0]


MERGE = (
    "MERGE INTO {t} t USING (SELECT * FROM VALUES (1, {city}), (3, 'Bern') AS v(id, city)) s"
    " ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
)


@needs_iceberg
@pytest.mark.every_spark
@pytest.mark.parametrize(
    ("statement", "properties"),
    [
        ("INSERT INTO {t} VALUES (1, {city})", ""),
        ("INSERT OVERWRITE {t} VALUES (1, {city})", ""),
        ("REPLACE TABLE {t} AS SELECT 1 AS id, {city} AS city", ""),
        ("UPDATE {t} SET city = {city} WHERE id = 1", ""),
        (MERGE, "'format-version' = '3'"),
        (MERGE, "'format-version' = '3', 'write.merge.mode' = 'merge-on-read'"),
    ],
)
def test_rejects_invalid_rows_and_counts_valid_rows(spark, statement, properties):
    table = create_table(spark, properties)

    message = capture_rejection(spark, statement.format(t=table, city=LATIN1))
    spark.sql(statement.format(t=table, city="'École'"))

    assert f"[invalid_utf8] {table}: column city" in message
    assert "already" not in message
    summary = get_last_summary(spark, table)
    assert summary["arrowproof.rows"] == summary["added-records"]
    assert query_rows(spark, f"SELECT id FROM {table} WHERE city = 'École'") == [(1,)]
    if properties:
        assert query_rows(spark, f"SELECT _row_id FROM {table} WHERE id < 3") == [(0,), (1,)]


@needs_iceberg
@pytest.mark.every_spark
def test_suggested_statement_repairs_table(spark):
    table = create_table(spark, "'arrowproof.write.on-failure' = 'warn'")
    spark.sql(f"INSERT INTO {table} SELECT /*+ COALESCE(1) */ * FROM VALUES (3, {LATIN1}), (4, '')")
    spark.sql(f"ALTER TABLE {table} UNSET TBLPROPERTIES ('arrowproof.write.on-failure')")
    rewrite_all = "options => map('rewrite-all', 'true')"
    compact = f"CALL lake.system.rewrite_data_files(table => '{table}', {rewrite_all})"

    delete_error = capture_rejection(spark, f"DELETE FROM {table} WHERE id = 4")
    compaction_error = capture_rejection(spark, compact)
    repair = delete_error[delete_error.index("UPDATE ") :]
    spark.sql(repair)
    spark.sql(compact)

    assert "already in the table, and compaction" in compaction_error
    assert compaction_error.endswith(repair)
    assert query_rows(spark, f"SELECT id FROM {table} WHERE city = 'École'") == [(3,)]


@needs_iceberg
@pytest.mark.every_spark
def test_checks_apply_to_rows_and_columns(spark):
    table = create_table(spark)
    set_check = f"ALTER TABLE {table} SET TBLPROPERTIES ('arrowproof.check.small' = '{{}}')"

    assert "Existing rows that violate it: 1" in capture_rejection(
        spark, set_check.format("id < 2")
    )
    assert "current time" in capture_rejection(spark, set_check.format("id < day(current_date())"))
    spark.sql(set_check.format("id BETWEEN 1 AND 9"))

    assert "check small" in capture_rejection(spark, f"UPDATE {table} SET id = 10 WHERE id = 1")
    assert "check small references it" in capture_rejection(
        spark, f"ALTER TABLE {table} DROP COLUMN id"
    )


@needs_iceberg
@pytest.mark.every_spark
def test_stream_quarantines_invalid_rows(spark, tmp_path):
    table = create_table(
        spark,
        "'arrowproof.write.on-failure' = 'quarantine', 'arrowproof.quarantine.table' = 'rejected'",
    )
    batch = spark.sql(f"SELECT * FROM VALUES (3, {LATIN1}), (4, 'Bern') AS v(id, city)")
    batch.write.parquet(str(tmp_path / "in"))

    stream = spark.readStream.schema(batch.schema).parquet(str(tmp_path / "in")).writeStream
    stream = stream.option("checkpointLocation", str(tmp_path / "checkpoint"))
    stream.trigger(availableNow=True).toTable(table).awaitTermination()

    assert query_rows(spark, f"SELECT id FROM {table}") == [(1,), (2,), (4,)]
    query = "SELECT original.id, hex(original.city), findings[0].code FROM lake.gate.rejected"
    assert query_rows(spark, query) == [(3, "C9636F6C65", "invalid_utf8")]
    assert query_rows(spark, f"SELECT * FROM arrowproof_reconcile('{table}')") == []


@needs_iceberg
@pytest.mark.every_spark
@pytest.mark.parametrize("mode", ["copy-on-write", "merge-on-read"])
def test_merge_quarantines_invalid_rows_and_enforces_key(spark, mode):
    table = f"lake.gate.t{next(TABLE_NUMBERS)}"
    spark.sql(
        f"""CREATE TABLE {table} (id INT, city STRING NOT NULL, amount DECIMAL(2, 0))
        TBLPROPERTIES ('format-version' = '3', 'write.merge.mode' = '{mode}',
          'write.update.mode' = '{mode}', 'arrowproof.write.on-failure' = 'quarantine',
          'arrowproof.quarantine.table' = '{table}_rejected',
          'arrowproof.check.pk' = 'PRIMARY KEY (id)',
          'arrowproof.check.rows' = 'ASSERT count(*) > baseline(count(*)) / 9')"""
    )
    spark.sql(f"INSERT INTO {table} VALUES (1, 'Oslo', 1), (2, 'Rome', 2), (3, NULL, 3)")
    source = "VALUES (1, 'Lyon', 100), (2, 'Riga', 5), (4, NULL, 4), (5, 'Bern', 5)"

    spark.sql(
        f"MERGE INTO {table} t USING (SELECT * FROM {source} AS v(id, city, amount)) s"
        " ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
    )
    spark.sql(f"UPDATE {table} SET id = 6 WHERE id IN (SELECT 5)")

    assert query_rows(spark, f"SELECT id, city FROM {table}") == [
        (1, "Oslo"),
        (2, "Riga"),
        (6, "Bern"),
    ]
    assert query_rows(spark, f"SELECT original.id FROM {table}_rejected") == [(1,), (3,), (4,)]
    assert "check pk" in capture_rejection(spark, f"UPDATE {table} SET id = 1 WHERE id = 2")
    assert "check rows" in capture_rejection(spark, f"TRUNCATE TABLE {table}")


@needs_iceberg
@pytest.mark.every_spark
def test_wrappers_forward_every_interface_method(spark):
    loader = spark._jvm.org.apache.spark.util.Utils.getContextOrSparkClassLoader()

    def get_inherited_defaults(name):
        methods = loader.loadClass(f"io.arrowproof.{name}").getMethods()
        return {
            method.getName()
            for method in methods
            if method.getDeclaringClass().isInterface() and not method.isBridge()
        }

    def get_interfaces(instance):
        lang = spark._jvm.org.apache.commons.lang3
        return {
            interface.getName()
            for interface in lang.ClassUtils.getAllInterfaces(instance.getClass())
        }

    # writeAll must stay Spark's loop over write, or its rows would bypass the gate.
    assert get_inherited_defaults("write.ValidatingWriter") <= {"writeAll"}
    assert get_inherited_defaults("write.ValidatingWriterFactory") == set()
    assert get_inherited_defaults("iceberg.procedures.AuditingTableOperations") == set()
    assert get_inherited_defaults("iceberg.procedures.AuditingProcedure") == set()

    # On the driver, a proxy forwards every interface of Iceberg's object.
    table = create_table(spark, "'write.update.mode' = 'merge-on-read'")
    for statement in (f"INSERT INTO {table} VALUES (1, '')", f"UPDATE {table} SET id = 3"):
        state = spark._jsparkSession.sessionState()
        skip = spark._jvm.org.apache.spark.sql.execution.CommandExecutionMode.SKIP()
        planned = state.executePlan(state.sqlParser().parsePlan(statement), skip)
        delegate, gated = planned.optimizedPlan().write().get(), planned.sparkPlan().write()
        assert gated.getClass() != delegate.getClass()
        assert get_interfaces(gated) >= get_interfaces(delegate)
        assert get_interfaces(gated.toBatch()) >= get_interfaces(delegate.toBatch())
        assert gated.distributionStrictlyRequired() is False

    # These are the methods whose arguments the gate translates.
    batch_write = loader.loadClass("org.apache.spark.sql.connector.write.BatchWrite")
    message_methods = {
        method.getName() for method in batch_write.getMethods() if "Message" in method.toString()
    }
    assert message_methods == {"onDataWriterCommit", "commit", "abort"}


@pytest.mark.every_spark
def test_does_not_validate_other_sinks(spark, tmp_path):
    invalid_rows = spark.sql(f"SELECT {LATIN1} AS city")
    invalid_rows.write.format("noop").mode("append").save()
    invalid_rows.write.parquet(str(tmp_path / "in"))

    stream = spark.readStream.schema(invalid_rows.schema).parquet(str(tmp_path / "in")).writeStream
    stream.format("memory").queryName("sink").trigger(availableNow=True).start().awaitTermination()

    assert spark.table("sink").count() == 1


SPLIT_JARS = """
import pathlib, sys, spark_setup
settings = spark_setup.build_settings(pathlib.Path(sys.argv[1]))
settings["spark.driver.extraClassPath"] = spark_setup.get_plugin_jar()
settings["spark.driver.extraJavaOptions"] = "-XX:TieredStopAtLevel=1"
settings["spark.jars"] = spark_setup.get_iceberg_jar()
spark = spark_setup.start_session(settings)
spark.sql("CREATE TABLE lake.db.t (id INT)")
try:
    spark.sql("INSERT INTO lake.db.t VALUES (1)")
except Exception as error:
    print(error)
spark.sql("SET spark.arrowproof.write.level = none")
spark.sql("INSERT INTO lake.db.t VALUES (2)")
print(spark.table("lake.db.t").collect())
"""


@needs_iceberg
def test_write_fails_when_iceberg_is_not_visible_to_plugin(tmp_path):
    command = [sys.executable, "-c", SPLIT_JARS, str(tmp_path)]

    output = subprocess.check_output(command, cwd=spark_setup.ROOT / "scripts", text=True)

    assert "cannot check Iceberg table lake.db.t" in output
    assert "Put both jars in --jars" in output
    assert output.rstrip().endswith("[Row(id=2)]")
