"""Every hook into Iceberg, on each supported Iceberg release."""

import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spark_setup

pytestmark = [
    pytest.mark.every_spark,
    pytest.mark.every_iceberg,
    pytest.mark.skipif(not spark_setup.HAS_ICEBERG_RUNTIME, reason="needs Iceberg"),
]

VALID_ROW = "SELECT 1 AS id, 'Ann' AS name"
INVALID_ROW = "SELECT 2 AS id, CAST(X'C9636F6C65' AS STRING) AS name"
INVALID_UTF8_PATTERN = r"\[invalid_utf8\].*column name"
WRITE_LEVEL_KEY = "spark.arrowproof.write.level"


def create_table(spark, properties=None, columns="id INT, name STRING", clauses=""):
    table = f"lake.db.release_{uuid.uuid4().hex}"
    pairs = ", ".join(f"'{key}' = '{value}'" for key, value in (properties or {"a": "b"}).items())
    spark.sql(f"CREATE TABLE {table} ({columns}) USING iceberg {clauses} TBLPROPERTIES ({pairs})")
    return table


def load_java_table(spark, table):
    """Commits through the Java API are not gated."""
    utilities = spark._jvm.org.apache.iceberg.spark.Spark3Util
    return utilities.loadIcebergTable(spark._jsparkSession, table)


def build_compaction_sql(table):
    options = "options => map('rewrite-all', 'true')"
    return f"CALL lake.system.rewrite_data_files(table => '{table}', {options})"


def run_ungated(spark, statement):
    spark.conf.set(WRITE_LEVEL_KEY, "none")
    spark.sql(statement)
    spark.conf.unset(WRITE_LEVEL_KEY)


def assert_rejected(spark, statement, pattern=INVALID_UTF8_PATTERN):
    with pytest.raises(Exception, match=pattern):
        spark.sql(statement)


def query_ids(spark, table):
    return sorted(row.id for row in spark.table(table).collect())


def test_status_is_armed(spark):
    assert spark.sql("SELECT arrowproof_status().iceberg_gate").first()[0].startswith("armed")


@pytest.mark.parametrize("mode", ["copy-on-write", "merge-on-read"])
def test_append_and_update_are_gated(spark, mode):
    table = create_table(spark, {"write.update.mode": mode})
    assert_rejected(spark, f"INSERT INTO {table} {VALID_ROW} UNION ALL {INVALID_ROW}")
    spark.sql(f"INSERT INTO {table} {VALID_ROW}")
    assert_rejected(spark, f"UPDATE {table} SET name = CAST(X'C9' AS STRING)")
    spark.sql(f"UPDATE {table} SET id = 3 WHERE id = 1")
    assert query_ids(spark, table) == [3]
    levels = spark.sql(f"SELECT summary['arrowproof.level'] FROM {table}.snapshots").collect()
    assert [level for (level,) in levels] == ["full", "full"]


def test_create_table_as_select_and_compaction_are_gated(spark):
    table = f"lake.db.release_{uuid.uuid4().hex}"
    assert_rejected(spark, f"CREATE TABLE {table} USING iceberg AS {INVALID_ROW}")
    spark.sql(f"CREATE TABLE {table} USING iceberg AS {VALID_ROW}")
    compaction_sql = build_compaction_sql(table)
    assert spark.sql(compaction_sql).first().rewritten_data_files_count == 1
    run_ungated(spark, f"INSERT INTO {table} {INVALID_ROW}")
    assert_rejected(spark, compaction_sql)


def test_stream_quarantines_invalid_rows(spark, tmp_path):
    quarantine_table = f"lake.db.release_{uuid.uuid4().hex}"
    properties = {
        "arrowproof.write.on-failure": "quarantine",
        "arrowproof.quarantine.table": quarantine_table,
    }
    table = create_table(spark, properties)
    spark.sql(f"{VALID_ROW} UNION ALL {INVALID_ROW}").write.parquet(str(tmp_path / "source"))
    stream = spark.readStream.schema("id INT, name STRING").parquet(str(tmp_path / "source"))
    writer = stream.writeStream.option("checkpointLocation", str(tmp_path / "checkpoint"))
    writer.trigger(availableNow=True).toTable(table).awaitTermination()
    assert query_ids(spark, table) == [1]
    assert spark.table(quarantine_table).count() == 1


@pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"])
def test_audit_reads_rows_for_checks_and_partitions(spark, file_format):
    properties = {"write.format.default": file_format, "write.delete.mode": "merge-on-read"}
    table = create_table(spark, properties, clauses="PARTITIONED BY (bucket(1, id))")
    spark.sql(f"INSERT INTO {table} VALUES (1, 'a'), (7, 'b'), (8, 'c')")
    spark.sql(f"DELETE FROM {table} WHERE id = 8")
    load_java_table(spark, table).updateProperties().set(
        "arrowproof.check.small", "id < 5"
    ).commit()
    audit_query = f"SELECT code, bad_rows FROM validate_arrow('full', table_name => '{table}')"
    assert [tuple(row) for row in spark.sql(audit_query).where("code IS NOT NULL").collect()] == [
        ("check_failed", 1)
    ]


def test_delete_keeps_nan_row_of_imported_file(spark, tmp_path):
    rows = pa.table({"id": [1, 2, 3], "amount": [1, float("nan"), 2]})
    pq.write_table(rows, tmp_path / "rows.parquet")
    table = create_table(spark, columns="id BIGINT, amount DOUBLE")
    run_ungated(spark, f"CALL lake.system.add_files('{table}', '`parquet`.`{tmp_path}`')")
    spark.sql(f"DELETE FROM {table} WHERE amount < 100")
    assert query_ids(spark, table) == [2]


def test_each_kind_of_source_scan_is_verified(spark):
    source, target = create_table(spark), create_table(spark)
    spark.sql(f"INSERT INTO {source} {VALID_ROW}")
    java_table = load_java_table(spark, source)
    first_snapshot_id = java_table.currentSnapshot().snapshotId()
    data_file = java_table.currentSnapshot().addedDataFiles(java_table.io()).iterator().next()
    builder = spark._jvm.org.apache.iceberg.DataFiles.builder(java_table.spec()).copy(data_file)
    java_table.newDelete().deleteFile(data_file).commit()
    delete_snapshot_id = java_table.currentSnapshot().snapshotId()
    java_table.newAppend().appendFile(builder.withRecordCount(5).build()).commit()

    mismatch_pattern = r"\[manifest_mismatch\]"
    assert_rejected(spark, f"INSERT INTO {target} SELECT * FROM {source}", mismatch_pattern)
    assert_rejected(
        spark, f"INSERT INTO {target} SELECT count(*), 'n' FROM {source}", mismatch_pattern
    )
    assert_rejected(spark, f"UPDATE {source} SET id = 2", mismatch_pattern)
    assert_rejected(spark, build_compaction_sql(source), mismatch_pattern)
    with pytest.raises(Exception, match=mismatch_pattern):
        appended_rows = spark.read.option("start-snapshot-id", delete_snapshot_id).table(source)
        appended_rows.writeTo(target).append()
    spark.sql(f"INSERT INTO {target} SELECT * FROM {source} VERSION AS OF {first_snapshot_id}")
    assert query_ids(spark, target) == [1]


def test_imports_are_gated(spark, tmp_path):
    spark.sql(VALID_ROW).write.parquet(str(tmp_path / "valid"))
    spark.sql(INVALID_ROW).write.parquet(str(tmp_path / "invalid"))
    table = create_table(spark)
    add_files_template = f"CALL lake.system.add_files('{table}', '`parquet`.`{tmp_path}/{{}}`')"
    assert_rejected(
        spark, add_files_template.format("invalid"), rf"\[invalid_utf8\] {table}, add_files of"
    )
    assert spark.sql(add_files_template.format("valid")).first().added_files_count == 1
    assert query_ids(spark, table) == [1]

    copy_table = f"{table}_copy"
    snapshot_sql = f"CALL lake.system.snapshot('landing', '{copy_table}')"
    spark.sql(f"CREATE TABLE landing USING parquet LOCATION '{tmp_path / 'invalid'}'")
    assert_rejected(spark, snapshot_sql, rf"\[invalid_utf8\] {copy_table}, snapshot of")
    assert not spark.catalog.tableExists(copy_table)
    spark.sql("DROP TABLE landing")

    spark.sql(f"CREATE TABLE landing USING parquet LOCATION '{tmp_path / 'valid'}'")
    assert spark.sql(snapshot_sql).first().imported_files_count == 1
    assert query_ids(spark, copy_table) == [1]
    spark.sql("DROP TABLE landing")


def test_publishing_is_gated(spark):
    table = create_table(spark, {"write.wap.enabled": "true"})
    spark.sql(f"INSERT INTO {table} VALUES (0, 'existing')")
    spark.sql(f"ALTER TABLE {table} CREATE BRANCH valid")
    spark.sql(f"INSERT INTO {table}.branch_valid {VALID_ROW}")
    spark.conf.set("spark.wap.id", "staged")
    run_ungated(spark, f"INSERT INTO {table} {INVALID_ROW}")
    spark.conf.unset("spark.wap.id")
    staged_query = f"SELECT snapshot_id FROM {table}.snapshots WHERE summary['wap.id'] = 'staged'"
    snapshot_id = spark.sql(staged_query).first()[0]
    spark.sql(f"ALTER TABLE {table} CREATE BRANCH invalid AS OF VERSION {snapshot_id}")

    for statement in (
        f"CALL lake.system.fast_forward('{table}', 'main', 'invalid')",
        f"CALL lake.system.cherrypick_snapshot('{table}', {snapshot_id})",
        f"CALL lake.system.publish_changes('{table}', 'staged')",
        f"CALL lake.system.set_current_snapshot('{table}', {snapshot_id})",
        f"ALTER TABLE {table} REPLACE BRANCH main AS OF VERSION {snapshot_id}",
        f"ALTER TABLE {table} SET TBLPROPERTIES ('cherry-pick-snapshot-id' = '{snapshot_id}')",
    ):
        assert_rejected(spark, statement)
    spark.sql(f"CALL lake.system.fast_forward('{table}', 'main', 'valid')")
    assert query_ids(spark, table) == [0, 1]


def test_migrate_is_gated(spark, tmp_path):
    """The session catalog can be configured only before a session first uses it."""
    session = spark.newSession()
    catalog_key = "spark.sql.catalog.spark_catalog"
    session.conf.set(catalog_key, "org.apache.iceberg.spark.SparkSessionCatalog")
    session.conf.set(f"{catalog_key}.type", "hadoop")
    session.conf.set(f"{catalog_key}.warehouse", str(tmp_path))
    # Iceberg's procedures use the active session.
    set_active_session = spark._jvm.org.apache.spark.sql.SparkSession.setActiveSession
    set_active_session(session._jsparkSession)
    try:
        migrate_statements = {}
        for name, row in (("invalid_source", INVALID_ROW), ("valid_source", VALID_ROW)):
            location = tmp_path / "default" / name
            session.sql(f"CREATE TABLE {name} USING parquet LOCATION '{location}' AS {row}")
            migrate_statements[name] = (
                f"CALL spark_catalog.system.migrate('default.{name}', "
                f"map('location', '{location}'), true)"
            )
        assert_rejected(session, migrate_statements["invalid_source"])
        assert session.sql(migrate_statements["valid_source"]).first().migrated_files_count == 1
        assert query_ids(session, "default.valid_source") == [1]
        session.sql("DROP TABLE invalid_source")
    finally:
        set_active_session(spark._jsparkSession)
