"""Startup of the guard. Each test runs this file as a script, with a new JVM."""

import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyspark
import pytest
import spark_setup
from guard_support import (
    ARROW_ENABLED_KEY,
    LATIN1_BYTES,
    LATIN1_SQL,
    LEVEL_KEY,
    VALID_BYTES,
    VALID_STRINGS,
    build_array_with_offsets,
    build_batch,
    build_pandas_frame,
    capture_error,
    collect_names,
    create_three_rows,
    create_udf_output,
)
from pyspark import SparkContext
from pyspark.sql.functions import pandas_udf

FAST_STARTUP_JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def start_spark(**overrides):
    settings = spark_setup.build_settings() | {
        "spark.driver.extraJavaOptions": FAST_STARTUP_JVM_OPTIONS,
        ARROW_ENABLED_KEY: "true",
    }
    return spark_setup.start_session(settings | overrides)


def is_guarded(spark):
    try:
        spark.createDataFrame(build_pandas_frame(LATIN1_BYTES), "name string").count()
    except Exception as error:
        assert "[invalid_utf8]" in str(error)
        return True
    return False


def count_rows_with_arrow_java(spark):
    """Loads Latin-1 with Arrow Java, on an allocator that is not Spark's."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, build_batch(LATIN1_BYTES).schema) as writer:
        writer.write_batch(build_batch(LATIN1_BYTES))
    jvm = spark._jvm
    source = jvm.java.io.ByteArrayInputStream(sink.getvalue().to_pybytes())
    allocator = jvm.org.apache.arrow.memory.RootAllocator().newChildAllocator(
        "stdin reader for it", 0, 2**20
    )
    reader = jvm.org.apache.arrow.vector.ipc.ArrowStreamReader(source, allocator)
    reader.loadNextBatch()
    return reader.getVectorSchemaRoot().getRowCount()


def check_successive_contexts():
    with start_spark(**{"spark.plugins": ""}) as unguarded_spark:
        assert not is_guarded(unguarded_spark)  # Arrow's classes are loaded now.

    with start_spark() as spark:
        assert is_guarded(spark)
        assert count_rows_with_arrow_java(spark) == 3

    extension_without_plugin = {
        "spark.plugins": "",
        "spark.sql.extensions": "io.arrowproof.ArrowproofExtensions",
    }
    assert f"Set spark.plugins={spark_setup.PLUGIN}" in capture_error(
        lambda: start_spark(**extension_without_plugin)
    )
    SparkContext.getOrCreate().stop()

    assert "expected one of none, minimal" in capture_error(
        lambda: start_spark(**{LEVEL_KEY: "ful"})
    )

    with start_spark(
        **{"spark.plugins": "", "spark.sql.extensions": "", LEVEL_KEY: "full"}
    ) as unguarded_spark:
        assert not is_guarded(unguarded_spark)

    with start_spark(**{"spark.sql.extensions": "io.arrowproof.ArrowproofExtensions"}) as spark:
        assert is_guarded(spark)


def check_cluster_executors():
    spark = start_spark(
        **{
            "spark.master": "local-cluster[1,1,1024]",
            "spark.executor.extraJavaOptions": FAST_STARTUP_JVM_OPTIONS,
            "spark.task.maxFailures": "1",
            "spark.sql.execution.arrow.localRelationThreshold": "0",
        }
    )

    def get_executor_pid():
        return create_three_rows(spark).rdd.map(lambda _: os.getppid()).first()

    assert is_guarded(spark)  # The executor's first task.
    assert (
        collect_names(create_udf_output(spark, "name string", lambda: build_batch(VALID_BYTES)))
        == VALID_STRINGS
    )
    invalid_offsets = create_udf_output(
        spark, "name string", lambda: {"name": build_array_with_offsets(0, 6, 3, 9)}
    )
    assert "MapInArrow(produce_batches): column name, row 1:" in capture_error(
        invalid_offsets.collect
    )
    assert "column city, row 0:" in capture_error(
        create_three_rows(spark).selectExpr(f"{LATIN1_SQL} AS city").toPandas
    )

    first_pid = get_executor_pid()
    assert spark._jsc.sc().killAndReplaceExecutor("0")
    assert is_guarded(spark)
    assert get_executor_pid() != first_pid
    spark.conf.set(LEVEL_KEY, "none")
    assert not is_guarded(spark)
    spark.stop()


def check_arrow_cache_vectors():
    serializer = "org.apache.spark.sql.execution.columnar.ArrowCachedBatchSerializer"
    spark = start_spark(**{"spark.sql.cache.serializer": serializer})
    cached_data = create_three_rows(spark).selectExpr(f"{LATIN1_SQL} AS city").cache()
    assert cached_data.count() == 3
    # An invalid input is reported in the error of a UDF that fails on it.
    udf_output = cached_data.select(pandas_udf(lambda cities: cities.str.upper(), "string")("city"))
    assert "column city, row 0:" in capture_error(udf_output.collect)


SCENARIOS = [check_successive_contexts, check_cluster_executors]
if spark_setup.SPARK_LINE == "4.3":  # Earlier versions have no Arrow cache.
    SCENARIOS.append(pytest.param(check_arrow_cache_vectors, marks=pytest.mark.every_spark))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_guard_is_enabled_wherever_the_plugin_runs(scenario, tmp_path):
    environment = os.environ | {
        "PYTHONPATH": str(spark_setup.ROOT / "scripts"),
        # A local cluster's worker needs these two variables to start executors.
        "SPARK_HOME": str(create_spark_home(tmp_path)),
        "SPARK_SCALA_VERSION": spark_setup.SCALA,
    }
    command = [sys.executable, __file__, scenario.__name__]
    process = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=240
    )
    assert process.returncode == 0, process.stderr[-4000:]


def create_spark_home(directory):
    """Symlinks PySpark into `directory`, so that the worker writes its files there."""
    for entry in Path(pyspark.__file__).parent.iterdir():
        if entry.name in ("bin", "conf", "jars", "python"):
            (directory / entry.name).symlink_to(entry)
    return directory


if __name__ == "__main__":
    globals()[sys.argv[1]]()
