"""Outbound exchanges, and the guard's settings, log and metrics."""

import pandas as pd
import pyarrow as pa
import pytest
from guard_support import (
    ARROW_ENABLED_KEY,
    LATIN1_BYTES,
    LATIN1_SQL,
    LEVEL_KEY,
    ON_FAILURE_KEY,
    VALID_BYTES,
    VALID_STRINGS,
    build_batch,
    build_series,
    build_string_array,
    capture_error,
    capture_guard_log,
    collect_names,
    create_three_rows,
    create_udf_output,
    get_arrow_memory,
    get_guard_metrics,
)
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType
from spark_setup import HAS_ICEBERG_RUNTIME, SPARK_LINE


def create_cities(spark):
    """Returns three rows, of which row 1 is Latin-1."""
    return create_three_rows(spark).selectExpr("id", f"IF(id = 1, {LATIN1_SQL}, 'Zoë') AS city")


def create_latin1_udf_output(spark):
    return create_udf_output(spark, "name string", lambda: build_batch(LATIN1_BYTES))


@pytest.mark.every_spark
def test_to_pandas_rejects_invalid_utf8(spark):
    spark.conf.set(ARROW_ENABLED_KEY, "true")
    initial_memory = get_arrow_memory(spark)
    with pytest.warns(UserWarning, match="can not continue"):
        error = capture_error(create_cities(spark).toPandas)
    assert "[invalid_utf8] toPandas or toArrow: column city, row 1:" in error
    assert "from Spark to Python" in error
    assert list(create_cities(spark).where("id <> 1").toPandas().city) == ["Zoë", "Zoë"]
    assert get_arrow_memory(spark) == initial_memory


@pytest.mark.parametrize("codec", ["none", "lz4", "zstd"])
def test_to_arrow_rejects_invalid_utf8_with_each_codec(spark, codec):
    spark.conf.set("spark.sql.execution.arrow.compression.codec", codec)
    initial_memory = get_arrow_memory(spark)
    assert "column city, row 1:" in capture_error(create_cities(spark).toArrow).splitlines()[0]
    assert create_cities(spark).where("id <> 1").toArrow()["city"].to_pylist() == ["Zoë", "Zoë"]
    assert get_arrow_memory(spark) == initial_memory


@pytest.mark.parametrize("codec", ["lz4", "zstd"])
def test_validates_compressed_inbound_batches(spark, codec, tmp_path):
    def load_batch(values):
        """Calls the JVM side of createDataFrame, because PySpark never compresses."""
        path = str(tmp_path / "batches")
        options = pa.ipc.IpcWriteOptions(compression=codec)
        with pa.ipc.new_stream(path, build_batch(values).schema, options=options) as writer:
            writer.write_batch(build_batch(values))
        utils = spark._jvm.PythonSQLUtils
        schema = StructType().add("name", "string").json()
        batches = utils.readArrowStreamFromFile(path)
        return collect_names(
            DataFrame(utils.toDataFrame(batches, schema, spark._jsparkSession), spark)
        )

    assert load_batch(VALID_BYTES) == VALID_STRINGS
    assert "[invalid_utf8] createDataFrame: column name, row 1:" in capture_error(
        lambda: load_batch(LATIN1_BYTES)
    )


@pytest.mark.every_spark
def test_a_udf_may_repair_its_input(spark):
    def repair_cities(batches):
        for input_batch in batches:
            raw_values = input_batch["city"].view(pa.binary()).to_pylist()
            decoded_values = [
                value.decode("latin-1" if value[0] == 0xC9 else "utf-8") for value in raw_values
            ]
            yield pa.record_batch([pa.array(decoded_values)], ["name"])

    with capture_guard_log(spark) as get_log_lines:
        assert collect_names(create_cities(spark).mapInArrow(repair_cities, "name string")) == [
            "Zoë",
            "École",
            "Zoë",
        ]
        (line,) = get_log_lines()
    assert "MapInArrow(repair_cities): column city, row 1:" in line
    metrics = get_guard_metrics(spark)
    assert (metrics["bad rows to Python"], metrics["bad rows from Python"]) == ("1", "0")


@pytest.mark.every_spark
def test_udf_error_includes_the_input_finding(spark):
    @F.pandas_udf("string")
    def to_upper(ids: pd.Series, cities: pd.Series) -> pd.Series:
        return cities.str.upper()

    error = capture_error(
        create_cities(spark).repartition(1).select(to_upper("id", "city")).collect
    )
    assert "[invalid_utf8] ArrowEvalPython(to_upper): column city, row 1:" in error
    assert "pyarrow.lib.Arrow" in error
    computed_input_query = create_three_rows(spark).select(to_upper("id", F.expr(LATIN1_SQL)))
    assert "column (argument 2), row 0:" in capture_error(computed_input_query.collect)


@pytest.mark.every_spark
def test_attributes_batches_to_the_correct_nested_operator(spark):
    def count_rows(batches):
        yield pa.record_batch([pa.array([sum(map(len, batches))])], ["rows"])

    def return_latin1(batches):
        return (build_batch(LATIN1_BYTES) for _ in batches)

    valid_data = create_udf_output(spark, "name string", lambda: build_batch(VALID_BYTES))
    assert valid_data.mapInArrow(count_rows, "rows long").collect()[0].rows == 3
    chained_query = valid_data.mapInArrow(return_latin1, "name string").mapInArrow(
        count_rows, "rows long"
    )
    assert "MapInArrow(return_latin1): column name, row 1:" in capture_error(chained_query.collect)


def test_warn_allows_logs_and_counts_invalid_values(spark):
    spark.conf.set(ON_FAILURE_KEY, " Warn ")
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", "1")
    with capture_guard_log(spark) as get_log_lines:
        assert len(create_latin1_udf_output(spark).collect()) == 9
        (line,) = get_log_lines()
    assert "MapInArrow(produce_batches): column name, row 1: expected UTF-8" in line
    metrics = get_guard_metrics(spark)
    assert [metrics[f"{metric} from Python"] for metric in ("batches", "rows", "bad rows")] == [
        "3",
        "9",
        "3",
    ]
    assert metrics["time to check batches from Python"].endswith("s")


def test_row_index_is_relative_to_the_start_of_the_task(spark):
    def return_latin1_last(batches):
        yield from (build_batch(VALID_BYTES), build_batch(VALID_BYTES), build_batch(LATIN1_BYTES))

    assert "row 7:" in capture_error(
        create_three_rows(spark).mapInArrow(return_latin1_last, "name string").collect
    )


@pytest.mark.every_spark
def test_set_applies_to_the_next_query_of_one_session(spark):
    other_session = spark.newSession()
    query = create_latin1_udf_output(spark)
    spark.sql(f"SET {LEVEL_KEY}=default")
    assert len(query.collect()) == 3
    assert "[invalid_utf8]" in capture_error(create_latin1_udf_output(other_session).collect)
    spark.sql(f"SET {LEVEL_KEY}=FULL")
    assert "[invalid_utf8]" in capture_error(query.collect)


def test_a_code_can_be_ignored_in_one_column(spark):
    two_invalid_columns = create_udf_output(
        spark,
        "a string, b string",
        lambda: {"a": build_string_array(LATIN1_BYTES), "b": build_string_array(LATIN1_BYTES)},
    )
    spark.conf.set("spark.arrowproof.ignore", "invalid_utf8:a")
    assert "column b, row 1:" in capture_error(two_invalid_columns.collect)
    spark.conf.set("spark.arrowproof.ignore", "invalid_utf8:a, invalid_utf8:b")
    assert len(two_invalid_columns.collect()) == 3


def test_an_ignored_path_does_not_match_a_name_with_a_dot(spark):
    output = create_udf_output(
        spark,
        "raw string, `raw.payload` string",
        lambda: {"a": build_string_array(LATIN1_BYTES), "b": build_string_array(LATIN1_BYTES)},
    )
    spark.conf.set("spark.arrowproof.ignore", "invalid_utf8:raw, invalid_utf8:0.1")
    assert "column `raw.payload`, row 1:" in capture_error(output.collect)
    spark.conf.set("spark.arrowproof.ignore", "invalid_utf8:raw, invalid_utf8:`raw.payload`")
    assert output.count() == 3


@pytest.mark.every_spark
def test_rejects_an_invalid_setting_when_set(spark):
    expected_message = "expected one of none, minimal, default, full, strict"
    assert expected_message in capture_error(lambda: spark.sql(f"SET {LEVEL_KEY}=ful"))
    assert expected_message in capture_error(lambda: spark.conf.set(LEVEL_KEY, "ful"))
    assert ON_FAILURE_KEY in capture_error(lambda: spark.sql(f"SET {ON_FAILURE_KEY.lower()}=warn"))
    assert spark.conf.get(LEVEL_KEY) == "full"


@pytest.mark.every_spark
def test_status_reports_the_kernels_and_each_integration(spark):
    def get_status():
        return spark.sql("SELECT arrowproof_status()").first()[0]

    assert get_status().exchange_guard == "armed (level full, on failure fail)"
    assert get_status().kernels.startswith("vector") == (SPARK_LINE != "3.5")
    assert get_status().iceberg_gate.startswith("armed") == HAS_ICEBERG_RUNTIME
    spark.conf.set(LEVEL_KEY, "none")
    assert get_status().exchange_guard == "off (level none)"


@pytest.mark.every_spark
def test_udfs_over_a_columnar_scan_are_guarded(spark, tmp_path):
    """Since Spark 4.2, the UDF operator is columnar over a columnar scan."""

    @F.pandas_udf("string")
    def get_label(ids: pd.Series) -> pd.Series:
        return build_series([LATIN1_BYTES[i] for i in ids])

    create_three_rows(spark).write.parquet(str(tmp_path / "ids"))
    ids = spark.read.parquet(str(tmp_path / "ids"))
    assert "ArrowEvalPython(get_label): column get_label, row 1:" in capture_error(
        ids.select(get_label("id")).collect
    )
    two_udf_columns = ids.select(get_label(F.col("id") * 0), get_label(F.col("id") * 0 + 2))
    assert tuple(two_udf_columns.first()) == ("Zoë", "日本")


def test_guard_node_preserves_exchange_reuse_and_barrier_mode(spark):
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    numbers = create_three_rows(spark).mapInArrow(lambda batches: batches, "id long")
    repartitioned = numbers.repartition(2, "id")
    joined = repartitioned.alias("a").join(repartitioned.alias("b"), "id")
    assert sorted(row.id for row in joined.collect()) == [0, 1, 2]
    assert "ReusedExchange" in joined._jdf.queryExecution().executedPlan().toString()
    barrier = create_three_rows(spark).mapInArrow(lambda batches: batches, "id long", barrier=True)
    assert barrier._jdf.queryExecution().toRdd().isBarrier()
    assert "MapInArrow(produce_batches)" in capture_error(create_latin1_udf_output(spark).rdd.count)


@pytest.mark.every_spark
def test_the_status_column_is_named_after_its_function(spark):
    status_query = spark.sql("SELECT arrowproof_status()")
    assert status_query.columns == ["arrowproof_status()"]
    assert status_query.first()[0].sql_functions == "armed"
