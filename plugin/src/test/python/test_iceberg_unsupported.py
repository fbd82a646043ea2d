"""An Iceberg runtime that cannot be gated. Each test runs this file as a script, in a new JVM."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import spark_setup

pytestmark = pytest.mark.skipif(not spark_setup.HAS_ICEBERG_RUNTIME, reason="needs Iceberg")

TASK_COMMIT_ENTRY = "org/apache/iceberg/spark/source/SparkWrite$TaskCommit.class"


def assert_writes_fail(warehouse, iceberg_jars, reason):
    settings = spark_setup.build_settings(Path(warehouse))
    settings["spark.jars"] = f"{spark_setup.get_plugin_jar()},{iceberg_jars}"
    with spark_setup.start_session(settings) as spark:
        status = spark.sql("SELECT arrowproof_status().iceberg_gate").first()[0]
        assert status.startswith("unsupported (Iceberg 1.") and reason in status, status

        spark.conf.set("spark.arrowproof.write.level", "none")
        spark.sql("CREATE TABLE lake.db.t USING iceberg AS SELECT * FROM VALUES (1), (2) AS t(id)")
        spark.conf.unset("spark.arrowproof.write.level")
        for statement in (
            "INSERT INTO lake.db.t VALUES (3)",
            "DELETE FROM lake.db.t WHERE id < 5",
            "CALL lake.system.fast_forward('db.t', 'other', 'main')",
        ):
            with pytest.raises(Exception, match=f"{reason}.* Use Iceberg 1.10 to 1.12"):
                spark.sql(statement)
        assert spark.table("lake.db.t").count() == 2


def run_in_new_jvm(warehouse, iceberg_jars, reason):
    environment = os.environ | {"PYTHONPATH": str(spark_setup.ROOT / "scripts")}
    command = [sys.executable, __file__, warehouse, iceberg_jars, reason]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-4000:]


def test_renamed_private_field_is_reported(tmp_path):
    iceberg_jar, patch_jar = spark_setup.get_iceberg_jar(), tmp_path / "patch.jar"
    with zipfile.ZipFile(iceberg_jar) as original, zipfile.ZipFile(patch_jar, "w") as patch:
        content = original.read(TASK_COMMIT_ENTRY).replace(b"taskFiles", b"dataFiles")
        patch.writestr(TASK_COMMIT_ENTRY, content)
    run_in_new_jvm(tmp_path / "lake", f"{patch_jar},{iceberg_jar}", "TaskCommit.taskFiles")


@pytest.mark.every_spark
@pytest.mark.skipif(spark_setup.SPARK_LINE != "3.5", reason="Iceberg 1.9 does not run on Spark 4")
def test_older_release_is_reported(tmp_path):
    jar = spark_setup.get_maven_jar("org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.9.2")
    run_in_new_jvm(tmp_path, jar, "Iceberg 1.9.2 is older than 1.10")


if __name__ == "__main__":
    assert_writes_fail(*sys.argv[1:])
