"""The gate's overhead on an Iceberg append, and five checks compared with the same in Deequ."""

import argparse
import contextlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spark_setup
from pyspark.sql import SparkSession

from harness import DATA_DIRECTORY, measure_median_seconds, print_table, run_on_spark_35

LATIN1_SQL = "CAST(X'C9636F6C65' AS STRING)"
FLAT_COLUMNS = """
    id, concat('customer-', pmod(hash(id), 1000000)) AS customer,
    element_at(array('Oslo', 'École', '東京', 'São Paulo'), pmod(hash(id, 1), 4) + 1) AS city,
    sha1(string(id)) AS note, CAST(pmod(hash(id, 2), 1000000) / 100 AS DECIMAL(12, 2)) AS amount,
    pmod(hash(id, 3), 99) + 1 AS quantity, timestamp_seconds(1700000000 + id) AS placed_at"""
NESTED_COLUMNS = """
    id, named_struct('name', concat('Zoë ', pmod(hash(id), 1000000)), 'zip', pmod(id, 9999)) AS who,
    transform(sequence(0, pmod(hash(id), 5)), i -> named_struct(
        'sku', concat('sku-', pmod(hash(id, i), 50000)),
        'price', CAST(pmod(hash(i, id), 100000) / 100 AS DECIMAL(9, 2)))) AS items,
    map('channel', concat('web-', pmod(id, 7)), 'ref', md5(string(id))) AS tags"""
WIDE_COLUMNS = ", ".join(f"string(pmod(hash(id, {n}), 100)) AS c{n}" for n in range(2000))
DEEP_COLUMN = "named_struct('f', array(" * 12 + "string(id)" + "))" * 12 + " AS deep"
NULL_COLUMNS = ", ".join(f"CAST(NULL AS STRING) AS c{n}" for n in range(20))

# Each input's columns, row count and file count.
INPUTS = {
    "flat": (FLAT_COLUMNS, 2_000_000, 2),
    "nested": (NESTED_COLUMNS, 800_000, 2),
    "2,000 columns": (WIDE_COLUMNS, 2_000, 2),
    "24 levels deep": (DEEP_COLUMN, 200_000, 2),
    "all null": (NULL_COLUMNS, 2_000_000, 2),
    "one 100 MB value": ("repeat('é', 50000000) AS text", 1, 1),
    "every row invalid": (
        FLAT_COLUMNS.replace("sha1(string(id))", f"concat({LATIN1_SQL}, id)"),
        500_000,
        2,
    ),
    "200 small files": (FLAT_COLUMNS, 2_000, 200),
    "one row": (FLAT_COLUMNS, 1, 1),
}
CONDITIONS = {
    "has_id": "id IS NOT NULL",
    "positive": "amount >= 0",
    "quantity": "quantity BETWEEN 1 AND 100",
    "known_city": "city IN ('Oslo', 'École', '東京', 'São Paulo')",
    "customer": "customer LIKE 'customer-%'",
}
CHECK_PROPERTIES = {f"arrowproof.check.{name}": condition for name, condition in CONDITIONS.items()}
UNGATED_PROPERTIES = {"arrowproof.write.level": "none"}
Workload = Callable[[], object]


class AppendBenchmark:
    """Appends one input, read from Parquet, to tables with different properties."""

    def __init__(self, spark: SparkSession, name: str) -> None:
        columns, self.row_count, file_count = INPUTS[name]
        self.spark, self.name = spark, name
        directory = DATA_DIRECTORY / "gate" / name.replace(" ", "-").replace(",", "")
        if not (directory / "_SUCCESS").exists():
            input_rows = spark.sql(
                f"SELECT {columns} FROM range(0, {self.row_count}, 1, {file_count})"
            )
            input_rows.write.parquet(str(directory), mode="overwrite")
        self.source = spark.read.parquet(str(directory))

    def create_append(self, label: str, properties: dict[str, str]) -> Workload:
        table = f"lake.db.`{label}`"
        self.spark.sql(f"DROP TABLE IF EXISTS {table} PURGE")
        writer = self.source.limit(0).writeTo(table)
        for key, value in properties.items():
            writer = writer.tableProperty(key, value)
        writer.create()
        return lambda: self.source.writeTo(table).append()

    def measure_against_ungated(
        self, candidates: dict[str, Workload], round_count: int
    ) -> list[list[str]]:
        labels = [self.spark.version, f"{self.name}, {self.row_count:,} rows"]
        return measure_overheads(
            labels, self.create_append("ungated", UNGATED_PROPERTIES), candidates, round_count
        )


def measure_overheads(
    labels: list[str], ungated: Workload, candidates: dict[str, Workload], round_count: int
) -> list[list[str]]:
    seconds = measure_median_seconds({"ungated": ungated} | candidates, round_count)
    ungated_seconds = seconds.pop("ungated")
    return [
        [
            *labels,
            name,
            f"{ungated_seconds:.3f}",
            f"{elapsed:.3f}",
            f"{elapsed / ungated_seconds - 1:+.1%}",
        ]
        for name, elapsed in seconds.items()
    ]


def add_snapshots(spark: SparkSession, table_name: str, snapshot_count: int) -> None:
    """The last 100 snapshots add a manifest each; Iceberg merges manifests beyond that count."""
    iceberg = getattr(spark._jvm, "org.apache.iceberg")  # noqa: B009 - the gateway is untyped
    table = iceberg.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, table_name)
    with contextlib.closing(table.newScan().includeColumnStats().planFiles()) as tasks:
        first_file = tasks.iterator().next().file()
    transaction = table.newTransaction()
    for index in range(1, snapshot_count):
        append = transaction.newFastAppend()
        if index > snapshot_count - 100:
            file_builder = iceberg.DataFiles.builder(table.spec()).copy(first_file)
            append.appendFile(file_builder.withPath(f"{index}.never-read.parquet").build())
        append.commit()
    transaction.commitTransaction()


def measure_history(spark: SparkSession, snapshot_count: int, round_count: int) -> list[list[str]]:
    """A one-row append, and a DELETE for which the bounds guard reads every manifest."""
    append = AppendBenchmark(spark, "one row").create_append(
        "history", {"commit.manifest-merge.enabled": "false"}
    )
    append()
    add_snapshots(spark, "lake.db.history", snapshot_count)

    def wrap_with_level(level: str, statement: Workload) -> Workload:
        def run_statement() -> None:
            spark.conf.set("spark.arrowproof.write.level", level)
            statement()
            spark.conf.unset("spark.arrowproof.write.level")

        return run_statement

    statements = {
        "append": append,
        "DELETE": lambda: spark.sql("DELETE FROM lake.db.history WHERE city = 'Aachen'"),
    }
    return [
        row
        for name, statement in statements.items()
        for row in measure_overheads(
            [spark.version, f"{name}, {snapshot_count:,} snapshots"],
            wrap_with_level("none", statement),
            {"gate": wrap_with_level("full", statement)},
            round_count,
        )
    ]


def prepend_deequ_checks(append: Workload, benchmark: AppendBenchmark) -> Workload:
    jvm: Any = benchmark.spark.sparkContext._jvm
    deequ = jvm.com.amazon.deequ
    no_constraints = jvm.scala.collection.mutable.ArrayBuffer()
    check = deequ.checks.Check(deequ.checks.CheckLevel.Error(), "checks", no_constraints)
    defaults = [getattr(check, f"satisfies$default${n}")() for n in range(3, 7)]
    for name, condition in CONDITIONS.items():
        check = check.satisfies(condition, name, *defaults)

    def verify_and_append() -> None:
        result = deequ.VerificationSuite().onData(benchmark.source._jdf).addCheck(check).run()
        assert result.status().toString() == "Success"
        append()

    return verify_and_append


def expect_rejection(append: Workload) -> Workload:
    def run_rejected_append() -> None:
        with contextlib.suppress(Exception):
            append()
            raise SystemExit("Expected the gate to reject the append, but it committed")

    return run_rejected_append


def measure_suite(spark: SparkSession, suite: str, round_count: int) -> list[list[str]]:
    if suite == "odd":
        return [
            row
            for name in list(INPUTS)[2:]
            for row in measure_suite(spark, name, min(round_count, 3))
        ]
    if suite == "snapshots":
        return [
            row
            for snapshot_count in (10, 1000)
            for row in measure_history(spark, snapshot_count, round_count)
        ]
    benchmark = AppendBenchmark(spark, "flat" if suite == "deequ" else suite)
    candidates = {"gate": benchmark.create_append("gate", {})}
    if suite == "flat":
        candidates["gate and five checks"] = benchmark.create_append("checks", CHECK_PROPERTIES)
    elif suite == "deequ":
        candidates = {
            "gate and five checks": benchmark.create_append("checks", CHECK_PROPERTIES),
            "Deequ's five checks": prepend_deequ_checks(
                benchmark.create_append("deequ", UNGATED_PROPERTIES), benchmark
            ),
        }
    elif suite == "every row invalid":
        quarantine_properties = {
            "arrowproof.write.on-failure": "quarantine",
            "arrowproof.quarantine.table": "rejected",
            "arrowproof.quarantine.max-fraction": "1",
        }
        candidates = {
            "rejection": expect_rejection(candidates["gate"]),
            "warn": benchmark.create_append("warn", {"arrowproof.write.on-failure": "warn"}),
            "quarantine": benchmark.create_append("quarantine", quarantine_properties),
        }
    return benchmark.measure_against_ungated(candidates, round_count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites",
        nargs="*",
        default=["flat", "nested", "deequ"],
        help="flat, nested, deequ (on Spark 3.5), snapshots, or odd for unusual inputs",
    )
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    local_suites = [
        suite for suite in arguments.suites if suite != "deequ" or spark_setup.SPARK_LINE == "3.5"
    ]
    if local_suites:
        with tempfile.TemporaryDirectory() as warehouse:
            settings = spark_setup.build_settings(Path(warehouse)) | {
                "spark.driver.memory": "4g",
                "spark.log.level": "OFF",
                # One task for each file.
                "spark.sql.files.openCostInBytes": "128m",
            }
            if "deequ" in local_suites:
                deequ_jar = spark_setup.get_maven_jar("com.amazon.deequ:deequ:2.1.0-spark-3.5")
                settings["spark.jars"] += f",{deequ_jar}"
            spark = spark_setup.start_session(settings)
            rows = [
                row
                for suite in local_suites
                for row in measure_suite(spark, suite, arguments.rounds)
            ]
            spark.stop()
        print_table(["Spark", "Input", "With", "Ungated, s", "Gated, s", "Overhead"], rows)
    if local_suites != arguments.suites:
        run_on_spark_35(__file__, "deequ", f"--rounds={arguments.rounds}")


if __name__ == "__main__":
    main()
