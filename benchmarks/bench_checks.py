"""validate_checks with two keys and five row conditions, compared with SQL, Deequ and cuallee."""

import argparse
import itertools
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import spark_setup
from pyspark.sql import DataFrame, SparkSession

from harness import DATA_DIRECTORY, measure_median_seconds, print_table, run_on_spark_35

ORDER_COLUMNS = [
    "xxhash64(id) AS order_id",
    "elt(1 + CAST(id % 4 AS INT), 'new', 'paid', 'shipped', 'returned') AS status",
    "elt(1 + CAST(id % 5 AS INT), 'NO', 'SE', 'DE', 'FR', 'JP') AS country",
    "concat(substr(md5(CAST(id AS STRING)), 1, 6), id, '@example.com') AS email",
    "substr(sha2(CAST(id AS STRING), 512), 1, 20 + CAST(id % 60 AS INT)) AS note",
    "CAST(id % 100000 / 100 AS DECIMAL(9, 2)) AS amount",
    "timestamp_seconds(1700000000 + id) AS created_at",
]
SETTINGS = {"spark.driver.memory": "4g", "spark.log.level": "OFF"}
KEYS = ["order_id", "email"]
# Keyed by the column that each condition reads.
CONDITIONS = {
    "amount": "amount >= 0",
    "status": "status IN ('new', 'paid', 'shipped', 'returned')",
    "country": "length(country) = 2",
    "email": "email LIKE '%@%'",
    "created_at": "created_at >= TIMESTAMP'2020-01-01 00:00:00Z'",
}


def load_orders(spark: SparkSession, row_count: int) -> DataFrame:
    directory = DATA_DIRECTORY / "checks" / f"orders-{row_count}"
    if not (directory / "_SUCCESS").exists():
        rows = spark.range(0, row_count, 1, 4).selectExpr(*ORDER_COLUMNS)
        rows.write.mode("overwrite").parquet(str(directory), compression="zstd")
    orders = spark.read.parquet(str(directory))
    orders.createOrReplaceTempView("orders")
    return orders


def run_arrowproof(orders: DataFrame) -> None:
    checks = CONDITIONS | {f"unique_{key}": f"UNIQUE ({key})" for key in KEYS}
    entries = ", ".join(f'"{name}", "{definition}"' for name, definition in checks.items())
    query = f"SELECT status FROM validate_checks('orders', checks => map({entries}))"
    assert [row.status for row in orders.sparkSession.sql(query).collect()] == ["passed"] * 7


def run_sql(orders: DataFrame) -> None:
    count_expressions = (f"count_if(NOT ({condition}))" for condition in CONDITIONS.values())
    assert not any(orders.selectExpr(*count_expressions).collect()[0])
    for key in KEYS:
        assert orders.groupBy(key).count().where("count > 1").count() == 0


def run_scan(orders: DataFrame) -> None:
    """Decodes the checked columns and does nothing else: a lower bound for any validation."""
    orders.selectExpr(*(f"count({name})" for name in {*KEYS, *CONDITIONS})).collect()


def run_deequ(orders: DataFrame) -> None:
    jvm: Any = orders.sparkSession.sparkContext._jvm
    deequ = jvm.com.amazon.deequ
    no_constraints = jvm.scala.collection.mutable.ArrayBuffer()
    check = deequ.checks.Check(deequ.checks.CheckLevel.Error(), "checks", no_constraints)
    defaults = [getattr(check, f"satisfies$default${index}")() for index in range(3, 7)]
    for name, condition in CONDITIONS.items():
        check = check.satisfies(condition, name, *defaults)
    for key in KEYS:
        check = check.isUnique(key, jvm.scala.Option.empty(), jvm.scala.Option.empty())
    result = deequ.VerificationSuite().onData(orders._jdf).addCheck(check).run()
    assert result.status().toString() == "Success"


def run_cuallee(orders: DataFrame) -> None:
    # cuallee is installed only in .venv/main.
    from cuallee import Check  # noqa: PLC0415

    check = Check()
    for name, condition in CONDITIONS.items():
        check.satisfies(name, condition)
    for key in KEYS:
        check.is_unique(key)
    assert [row.status for row in check.validate(orders).collect()] == ["PASS"] * 7


CANDIDATES: dict[str, Callable[[DataFrame], None]] = {
    "scan": run_scan,
    "sql": run_sql,
    "deequ": run_deequ,
    "cuallee": run_cuallee,
}


def measure_peers(peers: list[str], row_count: int, round_count: int) -> None:
    settings = spark_setup.build_settings() | SETTINGS
    if "deequ" in peers:
        deequ_jar = spark_setup.get_maven_jar("com.amazon.deequ:deequ:2.1.0-spark-3.5")
        settings["spark.jars"] += f",{deequ_jar}"
    spark = spark_setup.start_session(settings)
    orders = load_orders(spark, row_count)
    candidates = {"validate_checks": run_arrowproof} | {peer: CANDIDATES[peer] for peer in peers}
    seconds = measure_median_seconds(
        {name: partial(run_candidate, orders) for name, run_candidate in candidates.items()},
        round_count,
        1,
    )
    spark.stop()
    baseline_seconds = seconds["validate_checks"]
    print_table(
        ["Spark", "Tool", "Seconds", "Ratio to validate_checks"],
        [
            [spark_setup.SPARK_LINE, name, f"{elapsed:.2f}", f"{elapsed / baseline_seconds:.1f}"]
            for name, elapsed in seconds.items()
        ],
    )


def measure_commit(row_count: int, round_count: int) -> None:
    """Appends `row_count` / 16 rows with and without a primary key, and scans the key."""
    with tempfile.TemporaryDirectory() as warehouse:
        spark = spark_setup.start_session(spark_setup.build_settings(Path(warehouse)) | SETTINGS)
        first_ids = itertools.count(row_count, row_count // 16)

        def append_rows(table: str, key_sql: str) -> None:
            first_id = next(first_ids)
            rows = spark.range(first_id, first_id + row_count // 16, 1, 2)
            rows.selectExpr(f"{key_sql} AS order_id", *ORDER_COLUMNS[1:]).writeTo(table).append()

        def scan_key(table: str) -> None:
            spark.table(table).selectExpr("bit_xor(order_id)").collect()

        table_rows = []
        for key_order, key_sql in {"increasing": "id", "random": "xxhash64(id)"}.items():
            keyed_table, unkeyed_table = (
                f"lake.db.{key_order}_keyed",
                f"lake.db.{key_order}_unkeyed",
            )
            keys = spark.range(0, row_count, 1, 4).selectExpr(f"{key_sql} AS order_id")
            # The existing rows' other columns are never read, so they stay null.
            empty_rows = spark.range(0).selectExpr(*ORDER_COLUMNS)
            empty_rows.writeTo(unkeyed_table).create()
            empty_rows.unionByName(keys, allowMissingColumns=True).writeTo(keyed_table).create()
            check_property = "'arrowproof.check.pk' = 'PRIMARY KEY (order_id) FOR NEW ROWS'"
            spark.sql(f"ALTER TABLE {keyed_table} SET TBLPROPERTIES ({check_property})")
            candidates = {
                "append": partial(append_rows, unkeyed_table, key_sql),
                "keyed": partial(append_rows, keyed_table, key_sql),
                "scan": partial(scan_key, keyed_table),
            }
            append_seconds, keyed_seconds, scan_seconds = measure_median_seconds(
                candidates, round_count
            ).values()
            overhead_seconds = keyed_seconds - append_seconds
            time_cells = (
                f"{elapsed:.2f}" for elapsed in (append_seconds, keyed_seconds, scan_seconds)
            )
            table_rows.append(
                [
                    key_order,
                    *time_cells,
                    f"{overhead_seconds / append_seconds:.0%}",
                    f"{overhead_seconds / scan_seconds:.1f}",
                ]
            )
        spark.stop()
    ratio_names = ["Overhead / append", "Overhead / scan"]
    print_table(["Keys", "Append, s", "With the key, s", "Key scan, s", *ratio_names], table_rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="+", choices=CANDIDATES, default=list(CANDIDATES))
    parser.add_argument("--rows", type=int, default=8_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--commit", action="store_true", help="measure a primary key at commit")
    arguments = parser.parse_args()
    if arguments.commit:
        measure_commit(arguments.rows, arguments.rounds)
        return
    is_spark_35 = spark_setup.SPARK_LINE == "3.5"
    local_peers = [peer for peer in arguments.peers if peer != "deequ" or is_spark_35]
    if local_peers:
        measure_peers(local_peers, arguments.rows, arguments.rounds)
    if local_peers != arguments.peers:
        options = [f"--rows={arguments.rows}", f"--rounds={arguments.rounds}"]
        run_on_spark_35(__file__, "--peers=deequ", *options)


if __name__ == "__main__":
    main()
