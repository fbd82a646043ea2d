"""A Spark Connect client that connects over loopback to a server in the shared session's JVM."""

import pandas as pd
import pyarrow as pa
import pytest
from guard_support import (
    LATIN1_BYTES,
    LATIN1_SQL,
    LEVEL_KEY,
    VALID_BYTES,
    VALID_STRINGS,
    build_batch,
    build_table,
    capture_error,
    collect_names,
    create_udf_output,
    get_arrow_memory,
)
from spark_setup import SPARK_LINE

CACHE_THRESHOLD_KEY = "spark.sql.session.localRelationCacheThreshold"

# PySpark 3.5 does not include the Connect server.
pytestmark = [] if SPARK_LINE == "3.5" else [pytest.mark.every_spark]


@pytest.fixture(scope="module")
def server_url(shared_spark):
    context = shared_spark._jsc.sc()
    context.conf().set("spark.connect.grpc.binding.address", "127.0.0.1")
    context.conf().set("spark.connect.grpc.binding.port", "0")
    package = shared_spark._jvm.org.apache.spark.sql.connect.service
    service = getattr(getattr(package, "SparkConnectService$"), "MODULE$")
    service.start(context)
    yield f"sc://127.0.0.1:{service.localPort()}"
    empty_option = shared_spark._jvm.scala.Option.empty()
    service.stop(empty_option, empty_option)


@pytest.fixture(scope="module")
def connection(server_url):
    """Module-scoped: PySpark deadlocks if it finalizes one client during another's call."""
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession(server_url)
    yield session
    session.client.release_session()
    session.client.close()


@pytest.fixture
def client(connection):
    yield connection
    connection.conf.unset(LEVEL_KEY)
    connection.conf.unset(CACHE_THRESHOLD_KEY)


@pytest.mark.parametrize("cache_threshold", [2**20, 1], ids=["inline", "cached"])
def test_local_data_from_the_client_is_guarded(spark, client, cache_threshold):
    client.conf.set(CACHE_THRESHOLD_KEY, cache_threshold)
    initial_memory = get_arrow_memory(spark)
    invalid_data = pa.concat_tables([build_table(VALID_BYTES), build_table(LATIN1_BYTES)])
    error = capture_error(lambda: client.createDataFrame(invalid_data).count())
    assert "[invalid_utf8] Connect createDataFrame: column name, row 4:" in error.splitlines()[0]
    assert get_arrow_memory(spark) == initial_memory
    assert collect_names(client.createDataFrame(build_table(VALID_BYTES))) == VALID_STRINGS
    assert (
        collect_names(client.createDataFrame(pd.DataFrame({"name": pd.Categorical(VALID_STRINGS)})))
        == VALID_STRINGS
    )
    assert collect_names(client.createDataFrame([("Zoë",), (None,)], "name string")) == [
        "Zoë",
        None,
    ]


@pytest.mark.parametrize("source", ["range(1)", "VALUES (1)"], ids=["executors", "driver"])
def test_rejects_invalid_utf8_in_results(spark, client, source):
    initial_memory = get_arrow_memory(spark)
    error = capture_error(client.sql(f"SELECT {LATIN1_SQL} AS name FROM {source}").collect)
    assert "[invalid_utf8] Connect result: column name, row 0:" in error.splitlines()[0]
    for _ in range(100):  # On the driver, a Cleaner releases the last buffers after a GC.
        if get_arrow_memory(spark) != initial_memory:
            spark._jvm.System.gc()
    assert get_arrow_memory(spark) == initial_memory
    assert collect_names(client.sql(f"SELECT 'École' AS name FROM {source}")) == ["École"]


def test_client_session_level_applies_to_its_udfs(client):
    invalid_data = create_udf_output(client, "name string", lambda: build_batch(LATIN1_BYTES))
    assert (
        "MapInArrow(produce_batches): column name, row 1:"
        in capture_error(invalid_data.count).splitlines()[0]
    )
    assert (
        collect_names(create_udf_output(client, "name string", lambda: build_batch(VALID_BYTES)))
        == VALID_STRINGS
    )
    client.conf.set(LEVEL_KEY, "none")
    assert invalid_data.count() == 3
    assert client.createDataFrame(build_table(LATIN1_BYTES)).count() == 3
