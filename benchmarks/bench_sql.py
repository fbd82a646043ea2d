"""The aggregate and the row filter, compared with a plain scan and with hand-written SQL."""

import argparse
import sys
from dataclasses import dataclass, replace
from functools import partial

import spark_setup
from pyspark.sql import SparkSession

from harness import DATA_DIRECTORY, measure_median_seconds, print_table

LATIN1_SQL = "CAST(X'C9' AS STRING)"
WORD_SQL = "substr(md5(CAST(id AS STRING)), 1, 6 + CAST(id % 9 AS INT))"
SENTENCE_SQL = "substr(sha2(CAST(id AS STRING), 512), 1, 40 + CAST(id % 60 AS INT))"
MIXED_SQL = f"concat({WORD_SQL}, elt(1 + id % 3, ' École ', ' 東京都 ', ' Straße '), id % 1000)"


@dataclass(frozen=True)
class Dataset:
    """Data to validate, and the equivalent hand-written SQL expressions."""

    row_count: int
    columns: list[str]
    # Each forces one checked column to be fully decoded, at minimal extra cost.
    scan_expressions: list[str]
    # Each is true where one column is valid.
    predicates: list[str]
    max_round_count: int = sys.maxsize


def create_string_dataset(
    row_count: int, values: dict[str, str], other_columns: tuple[str, ...] = ()
) -> Dataset:
    return Dataset(
        row_count,
        [*other_columns, *(f"{value} AS {name}" for name, value in values.items())],
        [f"octet_length({name})" for name in values],
        [f"is_valid_utf8({name})" for name in values],
    )


DATASETS = {
    "flat": create_string_dataset(
        4_000_000,
        {
            "sku": WORD_SQL,
            "city": MIXED_SQL,
            "note": SENTENCE_SQL,
            "status": "elt(1 + id % 2, 'new', 'paid')",
        },
        ("id", "timestamp_seconds(id) AS at", "id / 7 AS weight"),
    ),
    "nested": Dataset(
        1_500_000,
        [
            f"named_struct('id', id, 'name', {MIXED_SQL}) AS customer",
            f"array(named_struct('sku', {WORD_SQL}), named_struct('sku', {MIXED_SQL})) AS items",
            f"map('colour', {WORD_SQL}, 'size', 'XL') AS tags",
        ],
        ["octet_length(customer.name) + customer.id", "size(items)", "size(tags)"],
        [
            "is_valid_utf8(customer.name)",
            "forall(items, item -> is_valid_utf8(item.sku))",
            "forall(map_keys(tags), key -> is_valid_utf8(key))",
            "forall(map_values(tags), value -> is_valid_utf8(value))",
        ],
    ),
    "all-bad": create_string_dataset(
        3_000_000, {"sku": f"concat({WORD_SQL}, {LATIN1_SQL})", "note": SENTENCE_SQL}
    ),
    "all-null": create_string_dataset(
        20_000_000, {name: "CAST(NULL AS STRING)" for name in "abcd"}
    ),
    "one-100mb-value": create_string_dataset(
        1, {"text": "repeat(concat(id, ' École '), 11111111)"}
    ),
    # Spark takes many seconds to plan and compile 2,000 expressions, in every round.
    "2000-columns": replace(
        create_string_dataset(2_000, {f"c{i}": f"concat('v', id, {i})" for i in range(2000)}),
        scan_expressions=["hash(*)"],
        max_round_count=2,
    ),
}


def load_dataset(spark: SparkSession, name: str) -> None:
    dataset = DATASETS[name]
    directory = DATA_DIRECTORY / "sql" / name
    if not (directory / "_SUCCESS").exists():
        rows = spark.range(0, dataset.row_count, 1, 2).selectExpr(*dataset.columns)
        rows.write.mode("overwrite").parquet(str(directory), compression="zstd")
    spark.read.parquet(str(directory)).createOrReplaceTempView("t")


def build_queries(dataset: Dataset) -> dict[str, str]:
    scan_expressions = ", ".join(f"max({expression})" for expression in dataset.scan_expressions)
    count_expressions = ", ".join(f"count_if(NOT {predicate})" for predicate in dataset.predicates)
    conjunction = build_conjunction(dataset.predicates)
    return {
        "scan": f"SELECT {scan_expressions} FROM t",
        "aggregate": "SELECT validate_arrow('full') FROM t",
        "hand-written aggregate": f"SELECT count(*), {count_expressions} FROM t",
        "filter": "SELECT count(*) FROM t WHERE NOT is_valid_arrow(*)",
        "hand-written filter": f"SELECT count(*) FROM t WHERE NOT {conjunction}",
    }


def build_conjunction(predicates: list[str]) -> str:
    """Builds a balanced tree, since Spark overflows its stack on a chain of 2,000 ANDs."""
    midpoint = len(predicates) // 2
    return (
        f"({build_conjunction(predicates[:midpoint])}"
        f" AND {build_conjunction(predicates[midpoint:])})"
        if midpoint
        else predicates[0]
    )


def run_query(spark: SparkSession, query: str) -> object:
    return spark.sql(query).collect()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=DATASETS, default=["flat", "nested"])
    parser.add_argument("--rounds", type=int, default=5, help="0 only writes the data")
    arguments = parser.parse_args()
    spark = spark_setup.start_session(spark_setup.build_settings() | {"spark.driver.memory": "3g"})
    spark.sparkContext.setLogLevel("ERROR")
    table_rows = []
    for name in arguments.shapes:
        load_dataset(spark, name)
        if not arguments.rounds:
            continue
        candidates = {
            label: partial(run_query, spark, query)
            for label, query in build_queries(DATASETS[name]).items()
        }
        seconds = measure_median_seconds(
            candidates, min(arguments.rounds, DATASETS[name].max_round_count)
        )
        ratios = [
            seconds["aggregate"] / seconds["scan"],
            seconds["aggregate"] / seconds["hand-written aggregate"],
            seconds["filter"] / seconds["hand-written filter"],
        ]
        table_rows.append(
            [
                name,
                *(f"{elapsed:.2f} s" for elapsed in seconds.values()),
                *(f"{ratio:.2f}" for ratio in ratios),
            ]
        )
    ratio_names = ["aggregate / scan", "aggregate / hand-written", "filter / hand-written"]
    print_table(["data set", *build_queries(DATASETS["flat"]), *ratio_names], table_rows)


if __name__ == "__main__":
    main()
