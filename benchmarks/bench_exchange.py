"""The exchange guard's overhead on identity UDFs, measured by its SQL metric and by paired runs."""

import argparse
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
import spark_setup
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.functions import pandas_udf

from harness import DATA_DIRECTORY, measure_median_seconds, print_table


def apply_scalar_udf(data: DataFrame) -> DataFrame:
    def return_input(values: pd.Series) -> pd.Series:
        return values

    (column,) = data.schema.fields
    udf: Any = pandas_udf(return_input, column.dataType)  # type: ignore[call-overload]
    return data.select(udf(column.name))


def map_in_arrow(data: DataFrame) -> DataFrame:
    def return_input(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return batches

    return data.mapInArrow(return_input, data.schema)  # type: ignore[arg-type]


def apply_in_pandas(data: DataFrame) -> DataFrame:
    def return_input(group: pd.DataFrame) -> pd.DataFrame:
        return group

    return data.groupBy("key").applyInPandas(return_input, data.schema)


@dataclass(frozen=True)
class Case:
    title: str
    udf: Callable[[DataFrame], DataFrame]
    row_count: int
    columns: list[str]


NAME_SQL = "concat('name-', id)"
CASES = {
    "ascii": Case("Pandas UDF, short ASCII strings", apply_scalar_udf, 2_000_000, [NAME_SQL]),
    "cjk": Case(
        "Pandas UDF, 60 B CJK strings",
        apply_scalar_udf,
        1_000_000,
        ["concat(repeat('日本語', 6), id)"],
    ),
    "long": Case("Pandas UDF, one long column", apply_scalar_udf, 4_000_000, ["id"]),
    "mixed": Case(
        "mapInArrow, 5 mixed columns",
        map_in_arrow,
        1_000_000,
        [
            "id",
            f"IF(id % 10 = 0, NULL, {NAME_SQL})",
            "IF(id % 50 = 0, 'Zoë', 'Paris')",
            "CAST(id / 100 AS DECIMAL(12, 2))",
            f"array({NAME_SQL}, 'tag')",
        ],
    ),
    "groups": Case(
        "applyInPandas, groups of 2 rows", apply_in_pandas, 2_000, ["id DIV 2", "id", NAME_SQL]
    ),
    "text": Case(
        "mapInArrow, 1 KB CJK strings", map_in_arrow, 200_000, ["concat(repeat('日本語', 111), id)"]
    ),
    "wide": Case("mapInArrow, 2,000 columns", map_in_arrow, 2_000, ["id", NAME_SQL] * 1_000),
    "deep": Case(
        "mapInArrow, 30 levels deep",
        map_in_arrow,
        100_000,
        ["array(named_struct('a', " * 15 + NAME_SQL + "))" * 15],
    ),
    "nulls": Case("mapInArrow, all nulls", map_in_arrow, 4_000_000, ["CAST(NULL AS STRING)"]),
    "huge": Case("mapInArrow, one 100 MB value", map_in_arrow, 1, ["repeat('Zoë', 25000000 + id)"]),
    "bad": Case(
        "mapInArrow, every row invalid, under warn",
        map_in_arrow,
        2_000_000,
        ["concat(CAST(X'C9' AS STRING), id)"],
    ),
}
LEVEL_KEY = "spark.arrowproof.exchange.level"
DEFAULT_CASES = ["ascii", "cjk", "long", "mixed", "groups"]


def create_unguarded_session(spark: SparkSession) -> SparkSession:
    """Returns a session in the same warm JVM, without the guard's plan node."""
    context: Any = spark.sparkContext
    context._jsc.sc().conf().remove("spark.sql.extensions")
    unguarded_session = SparkSession(
        context, context._jvm.org.apache.spark.sql.classic.SparkSession(context._jsc.sc())
    )
    return unguarded_session


def get_total_task_seconds(spark: SparkSession) -> float:
    """Returns the cumulative duration of all completed tasks."""
    context: Any = spark.sparkContext._jsc
    context.sc().listenerBus().waitUntilEmpty()
    return float(context.sc().statusStore().executorSummary("driver").totalDuration()) / 1e3


def measure_case(
    spark: SparkSession, unguarded_session: SparkSession, name: str, round_count: int
) -> list[str]:
    case = CASES[name]
    path = str(DATA_DIRECTORY / "exchange" / name)
    column_names = ["key", *(f"c{i}" for i in range(1, len(case.columns)))]
    source = (
        spark.range(case.row_count, numPartitions=1).selectExpr(*case.columns).toDF(*column_names)
    )
    source.write.mode("ignore").parquet(path)
    guarded_data, unguarded_data = spark.read.parquet(path), unguarded_session.read.parquet(path)
    task_time_fractions: list[float] = []
    batch_seconds: list[float] = []

    def run_job(data: DataFrame) -> Any:
        """Runs `case.udf` on `data` and returns the executed plan."""
        query = case.udf(data)._jdf.queryExecution()
        query.toRdd().count()
        get_total_task_seconds(spark)
        return query.executedPlan()

    def run_unguarded() -> None:
        # An RDD job does not propagate the session's settings to its tasks.
        spark.sparkContext.setLocalProperty(LEVEL_KEY, "none")
        run_job(unguarded_data)
        spark.sparkContext.setLocalProperty(LEVEL_KEY, "full")

    def run_guarded() -> None:
        initial_seconds = get_total_task_seconds(spark)
        plans.append((run_job(guarded_data), get_total_task_seconds(spark) - initial_seconds))

    plans: list[tuple[Any, float]] = []
    seconds = measure_median_seconds({"stock": run_unguarded, "guard": run_guarded}, round_count)
    for plan, task_seconds in plans[-round_count:]:
        while plan.nodeName() != "ArrowproofGuard":
            plan = plan.children().head()
        validation_seconds = sum_metric(plan, "time") / 1e9
        task_time_fractions.append(validation_seconds / task_seconds)
        batch_seconds.append(validation_seconds / sum_metric(plan, "batches"))
    return [
        case.title,
        f"{case.row_count:,}",
        f"{statistics.median(task_time_fractions):.2%}",
        f"{statistics.median(batch_seconds) * 1e6:,.1f}",
        f"{seconds['stock']:.2f}",
        f"{seconds['guard'] / seconds['stock']:.3f}",
    ]


def sum_metric(guard_node: Any, metric_prefix: str) -> int:
    return sum(
        guard_node.longMetric(metric_prefix + direction).value()
        for direction in ("ToPython", "FromPython")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", default=DEFAULT_CASES, help=f"any of: {' '.join(CASES)}"
    )
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"unknown cases: {', '.join(sorted(unknown))}")

    # One task at a time: the task and its Python worker need one core each.
    spark = spark_setup.start_session(
        spark_setup.build_settings()
        | {
            "spark.master": "local[1]",
            "spark.driver.memory": "3g",
            "spark.log.level": "ERROR",
            "spark.sql.adaptive.enabled": "false",
            "spark.sql.shuffle.partitions": "1",
            "spark.arrowproof.exchange.onFailure": "warn",
        }
    )
    unguarded_session = create_unguarded_session(spark)
    print_table(
        [
            "Job",
            "Rows",
            "Guard's share of task time",
            "µs a batch",
            "Stock, s",
            "Guarded / stock",
        ],
        [
            measure_case(spark, unguarded_session, name, arguments.rounds)
            for name in arguments.cases
        ],
    )


if __name__ == "__main__":
    main()
