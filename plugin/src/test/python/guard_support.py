"""Builders of invalid arrays, and helpers that read the guard's errors, log and metrics."""

import contextlib
import struct
import sys

import pandas as pd
import pyarrow as pa
import pytest
from pyspark import cloudpickle

# Python workers cannot import this module.
cloudpickle.register_pickle_by_value(sys.modules[__name__])

LEVEL_KEY = "spark.arrowproof.exchange.level"
ON_FAILURE_KEY = "spark.arrowproof.exchange.onFailure"
ARROW_ENABLED_KEY = "spark.sql.execution.arrow.pyspark.enabled"
FALLBACK_ENABLED_KEY = "spark.sql.execution.arrow.pyspark.fallback.enabled"

VALID_BYTES = ["Zoë".encode(), "École".encode(), "日本".encode()]
LATIN1_BYTES = [VALID_BYTES[0], "École".encode("latin-1"), VALID_BYTES[2]]
VALID_STRINGS = [value.decode() for value in VALID_BYTES]
LATIN1_SQL = "CAST(X'C9636F6C65' AS STRING)"


def build_string_array(values, large=False):
    """Returns a string array of the bytes in `values`, without validating them."""
    if large:
        return pa.array(values, pa.large_binary()).view(pa.large_string())
    return pa.array(values, pa.binary()).view(pa.string())


def build_series(values):
    return pd.Series(pd.arrays.ArrowExtensionArray(build_string_array(values)))


def build_pandas_frame(values):
    return pd.DataFrame({"name": build_series(values)})


def build_batch(values):
    return pa.record_batch([build_string_array(values)], ["name"])


def build_table(values):
    return pa.Table.from_batches([build_batch(values)])


def build_array_with_offsets(*offsets):
    offset_buffer = pa.py_buffer(struct.pack(f"<{len(offsets)}i", *offsets))
    return pa.Array.from_buffers(
        pa.string(), len(offsets) - 1, [None, offset_buffer, pa.py_buffer(b"abcdefghi")]
    )


def create_three_rows(spark):
    return spark.range(3, numPartitions=1)


def create_udf_output(spark, declared_schema, build_columns):
    """Returns the output of a mapInArrow UDF that yields `build_columns()`."""

    def produce_batches(batches):
        for _ in batches:
            columns = build_columns()
            yield (
                columns
                if isinstance(columns, pa.RecordBatch)
                else pa.RecordBatch.from_pydict(columns)
            )

    return create_three_rows(spark).mapInArrow(produce_batches, declared_schema)


def collect_names(data_frame):
    return [row.name for row in data_frame.collect()]


def capture_error(action):
    """Returns the message of the exception that `action` raises."""
    with pytest.raises(Exception) as exception_info:
        action()
    return str(exception_info.value)


def get_arrow_memory(spark):
    """Returns the allocated bytes and child count of the driver's root Arrow allocator."""
    root_allocator = spark._jvm.org.apache.spark.sql.util.ArrowUtils.rootAllocator()
    return root_allocator.getAllocatedMemory(), root_allocator.getChildAllocators().size()


@contextlib.contextmanager
def capture_guard_log(spark):
    """Yields a function that returns the lines that the guard has logged so far."""
    log4j = spark._jvm.org.apache.logging.log4j
    log_writer = spark._jvm.java.io.StringWriter()
    appender = log4j.core.appender.WriterAppender.createAppender(
        None, None, log_writer, "test", False, True
    )
    appender.start()
    logger = log4j.LogManager.getRootLogger()
    logger.addAppender(appender)
    try:
        yield lambda: [
            line
            for line in log_writer.toString().splitlines()
            if line.endswith("The batch was accepted.")
        ]
    finally:
        logger.removeAppender(appender)


def get_guard_metrics(spark):
    """Returns the last query's guard metrics by name, formatted as in the Spark UI."""
    spark._jsc.sc().listenerBus().waitUntilEmpty()
    status_store = spark._jsparkSession.sharedState().statusStore()
    execution_id = status_store.executionsList().last().executionId()
    values = status_store.executionMetrics(execution_id)
    nodes = status_store.planGraph(execution_id).allNodes()
    (guard_node,) = [
        node for node in map(nodes.apply, range(nodes.size())) if node.name() == "ArrowproofGuard"
    ]
    values_by_id = {
        pair._1(): pair._2() for pair in map(values.toList().apply, range(values.size()))
    }
    metrics = map(guard_node.metrics().apply, range(guard_node.metrics().size()))
    return {metric.name(): values_by_id.get(metric.accumulatorId()) for metric in metrics}
