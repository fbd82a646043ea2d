"""Each inbound exchange from Python, with valid and with invalid data."""

import uuid
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pytest
from guard_support import (
    ARROW_ENABLED_KEY,
    FALLBACK_ENABLED_KEY,
    LATIN1_BYTES,
    LEVEL_KEY,
    VALID_BYTES,
    VALID_STRINGS,
    build_batch,
    build_pandas_frame,
    build_series,
    build_string_array,
    build_table,
    capture_error,
    collect_names,
    create_three_rows,
    get_arrow_memory,
)
from pyspark.sql import Window
from pyspark.sql import functions as F
from spark_setup import SPARK_LINE

NAME_SCHEMA = "name string"


def group_all_rows(spark):
    return create_three_rows(spark).groupBy(F.lit("all").alias("key"))


def run_scalar_pandas_udf(spark, values):
    @F.pandas_udf("string")
    def get_names(ids: pd.Series) -> pd.Series:
        return build_series(values)

    return collect_names(create_three_rows(spark).select(get_names("id").alias("name")))


def run_iterator_pandas_udf(spark, values):
    @F.pandas_udf("string")
    def get_names(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        return (build_series(values) for _ in batches)

    return collect_names(create_three_rows(spark).select(get_names("id").alias("name")))


def run_arrow_udf(spark, values):
    @F.arrow_udf("string")
    def get_names(ids: pa.Array) -> pa.Array:
        return build_string_array(values)

    return collect_names(create_three_rows(spark).select(get_names("id").alias("name")))


def run_map_in_pandas(spark, values):
    def get_names(frames):
        return (build_pandas_frame(values) for _ in frames)

    return collect_names(create_three_rows(spark).mapInPandas(get_names, NAME_SCHEMA))


def run_map_in_arrow(spark, values):
    def get_names(batches):
        return (build_batch(values) for _ in batches)

    return collect_names(create_three_rows(spark).mapInArrow(get_names, NAME_SCHEMA))


def run_apply_in_pandas(spark, values):
    def get_names(group):
        return build_pandas_frame(values)

    return collect_names(group_all_rows(spark).applyInPandas(get_names, NAME_SCHEMA))


def run_apply_in_arrow(spark, values):
    def get_names(group):
        return build_table(values)

    return collect_names(group_all_rows(spark).applyInArrow(get_names, NAME_SCHEMA))


def run_cogroup_in_pandas(spark, values):
    def get_names(left, right):
        return build_pandas_frame(values)

    return collect_names(
        group_all_rows(spark).cogroup(group_all_rows(spark)).applyInPandas(get_names, NAME_SCHEMA)
    )


def run_cogroup_in_arrow(spark, values):
    def get_names(left, right):
        return build_table(values)

    return collect_names(
        group_all_rows(spark).cogroup(group_all_rows(spark)).applyInArrow(get_names, NAME_SCHEMA)
    )


def run_arrow_udtf(spark, values):
    @F.arrow_udtf(returnType=NAME_SCHEMA)
    class get_names:
        def eval(self, unused):
            yield build_table(values)

    return collect_names(get_names(F.lit(1)))


def run_data_source(spark, values):
    from pyspark.sql.datasource import DataSource, DataSourceReader

    class Reader(DataSourceReader):
        def read(self, partition):
            yield build_batch(values)

    class NameSource(DataSource):
        def schema(self):
            return NAME_SCHEMA

        def reader(self, schema):
            return Reader()

    spark.dataSource.register(NameSource)
    return collect_names(spark.read.format("NameSource").load())


BYTE_EXCHANGES = [
    pytest.param(
        run_scalar_pandas_udf,
        "ArrowEvalPython(get_names): column get_names",
        marks=pytest.mark.every_spark,
    ),
    (run_iterator_pandas_udf, "ArrowEvalPython(get_names): column get_names"),
    (run_arrow_udf, "ArrowEvalPython(get_names): column get_names"),
    (run_map_in_pandas, "MapInPandas(get_names): column name"),
    pytest.param(
        run_map_in_arrow, "MapInArrow(get_names): column name", marks=pytest.mark.every_spark
    ),
    pytest.param(
        run_apply_in_pandas,
        "FlatMapGroupsInPandas(get_names): column name",
        marks=pytest.mark.every_spark,
    ),
    (run_apply_in_arrow, "FlatMapGroupsInArrow(get_names): column name"),
    (run_cogroup_in_pandas, "FlatMapCoGroupsInPandas(get_names): column name"),
    (run_cogroup_in_arrow, "FlatMapCoGroupsInArrow(get_names): column name"),
    (run_arrow_udtf, "ArrowEvalPythonUDTF(get_names): column name"),
    (run_data_source, "BatchScan NameSource: column name"),
]


def assert_rejected(error, code, location):
    assert f"[{code}]" in error
    # Spark 3.5 wraps every task error in "Job aborted".
    line = error if SPARK_LINE == "3.5" else error.splitlines()[0]
    assert location in line
    assert "from Python to Spark" in line


@pytest.mark.parametrize(
    ("run_exchange", "location"), BYTE_EXCHANGES, ids=lambda value: getattr(value, "__name__", "")
)
def test_rejects_invalid_utf8_from_each_exchange(spark, run_exchange, location):
    initial_memory = get_arrow_memory(spark)
    assert_rejected(
        capture_error(lambda: run_exchange(spark, LATIN1_BYTES)),
        "invalid_utf8",
        f"{location}, row 1:",
    )
    memory_after_rejection = get_arrow_memory(spark)
    assert run_exchange(spark, VALID_BYTES) == VALID_STRINGS
    # Spark 4.1 itself leaves one allocator open for each applyInPandas task, also on success.
    for initial, after_rejection, after_success in zip(
        initial_memory, memory_after_rejection, get_arrow_memory(spark), strict=True
    ):
        assert after_rejection - initial == after_success - after_rejection


# These UDFs return Python strings, which always encode to UTF-8, so they need a `strict` violation.


def run_python_udf(spark, text):
    def get_names(unused):
        return text

    return collect_names(
        spark.range(1).select(F.udf(get_names, "string", useArrow=True)("id").alias("name"))
    )


def create_aggregate_udf(text):
    @F.pandas_udf("string")
    def get_names(ids: pd.Series) -> str:
        return text

    return get_names


def run_grouped_aggregate(spark, text):
    return collect_names(group_all_rows(spark).agg(create_aggregate_udf(text)("id").alias("name")))


def run_window_udf(spark, text):
    window_spec = Window.partitionBy("id").orderBy("id").rowsBetween(-1, 1)
    return collect_names(
        spark.range(1).select(create_aggregate_udf(text)("id").over(window_spec).alias("name"))
    )


def run_python_udtf(spark, text):
    @F.udtf(returnType=NAME_SCHEMA, useArrow=True)
    class get_names:
        def eval(self, unused):
            yield (text,)

    return collect_names(get_names(F.lit(1)))


@pytest.mark.parametrize(
    ("run_exchange", "column"),
    [
        (run_python_udf, "get_names"),
        pytest.param(run_grouped_aggregate, "get_names", marks=pytest.mark.every_spark),
        pytest.param(run_window_udf, "get_names", marks=pytest.mark.every_spark),
        (run_python_udtf, "name"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_rejects_strict_violations_from_each_exchange(spark, run_exchange, column):
    spark.conf.set(LEVEL_KEY, "strict")
    error = capture_error(lambda: run_exchange(spark, "\ufffdcole"))
    assert_rejected(error, "replacement_character", f"(get_names): column {column}, row 0:")
    assert run_exchange(spark, "École") == ["École"]


def run_stream(spark, stream):
    sink_name = f"sink_{uuid.uuid4().hex}"
    query = stream.writeStream.format("memory").queryName(sink_name).outputMode("append").start()
    try:
        query.processAllAvailable()
    finally:
        query.stop()
    return collect_names(spark.table(sink_name))


@pytest.fixture
def keyed_stream(spark, tmp_path):
    """A stream with three groups of one row each."""
    spark.conf.set("spark.sql.shuffle.partitions", "1")
    (tmp_path / "keys.txt").write_text("a\nb\nc\n")
    return spark.readStream.text(str(tmp_path)).groupBy("value")


@pytest.mark.every_spark
def test_apply_in_pandas_with_state_is_guarded_but_its_padding_is_not(spark, keyed_stream):
    def run_query(values):
        def get_names(key, frames, state):
            state.update((1,))
            if key == ("a",):
                yield pd.DataFrame({"name": values})

        return run_stream(
            spark,
            keyed_stream.applyInPandasWithState(
                get_names, "name string not null", "seen int", "append", "NoTimeout"
            ),
        )

    error = capture_error(lambda: run_query(["Zoë", None]))
    assert (
        "[null_in_required] FlatMapGroupsInPandasWithState(get_names): column name, row 1:" in error
    )
    # One row and three states: Python pads the rows with nulls that Spark never reads.
    assert run_query(["Zoë"]) == ["Zoë"]


def test_transform_with_state_is_guarded(spark, keyed_stream):
    from pyspark.sql.streaming import StatefulProcessor

    spark.conf.set(
        "spark.sql.streaming.stateStore.providerClass",
        "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider",
    )

    def run_query(values):
        class NameProcessor(StatefulProcessor):
            def init(self, handle):
                self.seen = handle.getListState("seen", NAME_SCHEMA)

            def handleInputRows(self, key, rows, timerValues):
                if key == ("a",):
                    self.seen.put([(text,) for text in VALID_STRINGS * 50])
                    assert len(list(self.seen.get())) == 150
                    yield build_pandas_frame(values)

            def close(self):
                pass

        return run_stream(
            spark,
            keyed_stream.transformWithStateInPandas(NameProcessor(), NAME_SCHEMA, "Append", "None"),
        )

    error = capture_error(lambda: run_query(LATIN1_BYTES))
    assert "[invalid_utf8] TransformWithStateIn" in error
    assert "column name, row 1:" in error
    assert run_query(VALID_BYTES) == VALID_STRINGS


def test_a_streaming_source_is_guarded_on_the_driver(spark):
    from pyspark.sql.datasource import DataSource, SimpleDataSourceStreamReader

    def run_query(values):
        class Reader(SimpleDataSourceStreamReader):
            def initialOffset(self):
                return {"done": 0}

            def read(self, start):
                return iter([] if start["done"] else [build_batch(values)]), {"done": 1}

        class NameStreamSource(DataSource):
            def schema(self):
                return NAME_SCHEMA

            def simpleStreamReader(self, schema):
                return Reader()

        spark.dataSource.register(NameStreamSource)
        return run_stream(spark, spark.readStream.format("NameStreamSource").load())

    assert "[invalid_utf8] Python streaming source: column name, row 1:" in capture_error(
        lambda: run_query(LATIN1_BYTES)
    )
    assert run_query(VALID_BYTES) == VALID_STRINGS


@pytest.mark.every_spark
@pytest.mark.parametrize("decode_location", ["driver", "executors"])
@pytest.mark.parametrize("fallback", ["true", "false"])
@pytest.mark.parametrize(
    "build_source",
    [build_pandas_frame] if SPARK_LINE == "3.5" else [build_pandas_frame, build_table],
)
def test_create_data_frame_is_guarded(spark, build_source, fallback, decode_location):
    spark.conf.set(ARROW_ENABLED_KEY, "true")
    spark.conf.set(FALLBACK_ENABLED_KEY, fallback)
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", "3")
    if decode_location == "executors":
        spark.conf.set("spark.sql.execution.arrow.localRelationThreshold", "0")
    initial_memory = get_arrow_memory(spark)

    invalid_data = build_source(VALID_BYTES + LATIN1_BYTES + VALID_BYTES)
    error = capture_error(
        lambda: spark.createDataFrame(invalid_data, NAME_SCHEMA).coalesce(1).collect()
    )

    # On executors, each batch becomes a separate partition.
    expected_row_index = 4 if decode_location == "driver" else 1
    assert f"[invalid_utf8] createDataFrame: column name, row {expected_row_index}:" in error
    assert (
        collect_names(spark.createDataFrame(build_source(VALID_BYTES * 3), NAME_SCHEMA))
        == VALID_STRINGS * 3
    )
    assert get_arrow_memory(spark) == initial_memory


@pytest.mark.every_spark
def test_non_arrow_fallback_does_not_bypass_a_rejection(spark):
    spark.conf.set(ARROW_ENABLED_KEY, "true")
    spark.conf.set(FALLBACK_ENABLED_KEY, "true")
    frame_with_nan = pd.DataFrame(
        {"name": ["Zoë", float("nan")]}
    )  # The fallback converts NaN to "NaN".

    error = capture_error(
        lambda: spark.createDataFrame(frame_with_nan, "name string not null").count()
    )

    assert "[null_in_required] createDataFrame: column name, row 1:" in error
    assert collect_names(spark.createDataFrame([("Zoë",)], "name string not null")) == ["Zoë"]


def test_create_data_frame_accepts_dictionary_strings(spark):
    spark.conf.set(ARROW_ENABLED_KEY, "true")
    spark.conf.set(FALLBACK_ENABLED_KEY, "false")
    assert (
        collect_names(spark.createDataFrame(pd.DataFrame({"name": pd.Categorical(VALID_STRINGS)})))
        == VALID_STRINGS
    )
    if SPARK_LINE != "3.5":
        encoded_table = pa.table({"name": pa.array(VALID_STRINGS).dictionary_encode()})
        assert collect_names(spark.createDataFrame(encoded_table)) == VALID_STRINGS
