"""How the audit scales with rows, files, snapshots and a lost executor; and the driver's heap."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import spark_setup
from pyspark.sql import Row, SparkSession

from harness import DATA_DIRECTORY, measure_median_seconds, print_table

SCALE_DIRECTORY = DATA_DIRECTORY / "scale"
HEAP_MB = 512
ROWS_PER_ROW_GROUP = 200_000


def generate_orders(row_count: int) -> pa.Table:
    ids = pa.array(range(row_count))
    return pa.table({"id": ids, "name": [f"customer {index:0100d}" for index in range(row_count)]})


def get_or_create_data(name: str, write_data: Callable[[Path], None]) -> Path:
    """Returns the data directory `name`, which `write_data` populates on first use."""
    directory = SCALE_DIRECTORY / name
    if not (directory / "_DONE").exists():
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        write_data(directory)
        (directory / "_DONE").touch()
    return directory


def write_large_files(row_group_count: int, directory: Path) -> None:
    """Writes two files, with one Latin-1 value in each row group."""
    table = generate_orders(ROWS_PER_ROW_GROUP)
    names = table["name"].cast(pa.binary()).to_pylist()
    names[777] = b"\xc9cole"
    table = table.set_column(1, "name", pa.array(names).view(pa.string()))
    with pq.ParquetWriter(directory / "a.parquet", table.schema, compression="none") as writer:
        for _ in range(row_group_count):
            writer.write_table(table)
    os.link(directory / "a.parquet", directory / "b.parquet")


def write_small_files(file_count: int, directory: Path) -> None:
    sink = pa.BufferOutputStream()
    pq.write_table(generate_orders(20), sink, write_page_checksum=True)
    contents = sink.getvalue().to_pybytes()
    for index in range(file_count):
        partition = directory / f"day={index // 1000}"
        partition.mkdir(exist_ok=True)
        (partition / f"{index}.parquet").write_bytes(contents)


def write_snapshots(spark: SparkSession, snapshot_count: int, directory: Path) -> None:
    """Writes a table with `snapshot_count` commits of one file each, like a streaming writer."""
    table_name = f"lake.{directory.name}.orders"
    rows = spark.createDataFrame(generate_orders(20)).coalesce(1)
    rows.writeTo(table_name).create()
    iceberg = getattr(spark._jvm, "org.apache.iceberg")  # noqa: B009 - the gateway is untyped
    table = iceberg.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, table_name)
    table.updateProperties().set("write.metadata.delete-after-commit.enabled", "true").commit()
    with closing(table.newScan().includeColumnStats().planFiles()) as tasks:
        first_file = tasks.iterator().next().file()
    for index in range(1, snapshot_count):
        copy_path = str(shutil.copy(first_file.location(), directory / f"{index}.parquet"))
        data_file = (
            iceberg.DataFiles.builder(table.spec()).copy(first_file).withPath(copy_path).build()
        )
        table.newFastAppend().appendFile(data_file).commit()


def run_audit(spark: SparkSession, path: Path) -> list[Row]:
    query = "SELECT * FROM validate_arrow('full', path => ?)"
    return sorted(spark.sql(query, [str(path)]).collect())


def assert_all_valid(
    spark: SparkSession, parameter_name: str, value: object, expected_file_count: int
) -> None:
    query = f"SELECT count_if(status = 'valid') FROM validate_arrow('full', {parameter_name} => ?)"
    assert spark.sql(query, [str(value)]).collect()[0][0] == expected_file_count


def check_with_pyarrow(directory: Path) -> None:
    def check_file(path: Path) -> None:
        with pq.ParquetFile(path, page_checksum_verification=True) as parquet_file:
            parquet_file.read(use_threads=False).validate(full=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(check_file, directory.rglob("*.parquet")))


def check_with_sql(spark: SparkSession, table: str) -> None:
    spark.sql(f"SELECT count_if(NOT is_valid_utf8(name)), max(id) FROM {table}").collect()


def compare_timings(
    label: str, run_arrowproof: Callable[[], None], run_peer: Callable[[], None]
) -> list[str]:
    seconds = measure_median_seconds(
        {"run_arrowproof": run_arrowproof, "run_peer": run_peer}, round_count=3, warmup_count=1
    )
    ratio = seconds["run_peer"] / seconds["run_arrowproof"]
    return [
        label,
        f"{seconds['run_arrowproof']:.2f} s",
        f"{seconds['run_peer']:.2f} s",
        f"{ratio:.1f}x",
    ]


def measure_small_files(max_file_count: int) -> None:
    spark = spark_setup.start_session(spark_setup.build_settings())
    rows = []
    # The large run comes first, and warms the JVM for both.
    for file_count in (max_file_count, max_file_count // 10):
        directory = get_or_create_data(f"files{file_count}", partial(write_small_files, file_count))
        run_arrowproof = partial(assert_all_valid, spark, "path", directory, file_count)
        rows.append(
            compare_timings(
                f"{file_count:,}", run_arrowproof, partial(check_with_pyarrow, directory)
            )
        )
    print_table(["Small files", "Arrowproof", "pyarrow, 2 threads", "Ratio"], rows[::-1])


def measure_snapshots(max_snapshot_count: int) -> None:
    spark = spark_setup.start_session(spark_setup.build_settings(SCALE_DIRECTORY))
    rows = []
    for snapshot_count in (max_snapshot_count, max_snapshot_count // 10):
        directory = get_or_create_data(
            f"snapshots{snapshot_count}", partial(write_snapshots, spark, snapshot_count)
        )
        table = f"lake.{directory.name}.orders"
        run_arrowproof = partial(assert_all_valid, spark, "table_name", table, snapshot_count)
        rows.append(
            compare_timings(
                f"{snapshot_count:,}", run_arrowproof, partial(check_with_sql, spark, table)
            )
        )
    print_table(["Snapshots", "Arrowproof", "Spark SQL scan", "Ratio"], rows[::-1])


def kill_executor_during_audit(spark: SparkSession, driver_pid: int) -> str:
    """Kills one child process of `driver_pid` once a third of the audit's tasks are complete."""
    executor_pids = subprocess.check_output(["pgrep", "-P", str(driver_pid)], text=True).split()
    tracker = spark.sparkContext.statusTracker()
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()):
            if stage and stage.numTasks / 3 <= stage.numCompletedTasks < stage.numTasks:
                os.kill(int(executor_pids[0]), signal.SIGKILL)
                return f"after {stage.numCompletedTasks} of {stage.numTasks} tasks"
        time.sleep(0.01)
    raise TimeoutError("No active stage had between 1/3 and all of its tasks complete within 60 s")


def start_cluster(warehouse: Path | None = None) -> SparkSession:
    os.environ["SPARK_SCALA_VERSION"] = spark_setup.SCALA
    return spark_setup.start_session(
        spark_setup.build_settings(warehouse)
        | {
            "spark.master": f"local-cluster[2,1,{HEAP_MB}]",
            "spark.driver.memory": f"{HEAP_MB}m",
            "spark.executor.memory": f"{HEAP_MB}m",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.cores.max": "2",
        }
    )


def measure_executor_loss(max_row_group_count: int) -> None:
    spark = start_cluster()
    rows = []
    for row_group_count in (max_row_group_count // 10, max_row_group_count):
        directory = get_or_create_data(
            f"large{row_group_count}", partial(write_large_files, row_group_count)
        )
        expected_report = run_audit(spark, directory)
        assert [(row.first_row, row.bad_rows) for row in expected_report] == [
            (777, row_group_count)
        ] * 2, expected_report
        seconds = measure_median_seconds(
            {"audit": partial(run_audit, spark, directory)}, round_count=3, warmup_count=0
        )
        megabytes = 2 * (directory / "a.parquet").stat().st_size >> 20
        rows.append([f"{megabytes:,} MB", "none", f"{seconds['audit']:.2f} s"])

    driver_pid = getattr(spark._jvm, "java.lang.ProcessHandle").current().pid()  # noqa: B009
    with ThreadPoolExecutor(1) as pool:
        start_time = time.perf_counter()
        kill_future = pool.submit(kill_executor_during_audit, spark, driver_pid)
        assert run_audit(spark, directory) == expected_report, (
            f"The report of {directory} differs from {expected_report} after the executor loss"
        )
        elapsed = time.perf_counter() - start_time
        rows.append(
            [f"{megabytes:,} MB", kill_future.result(), f"{elapsed:.2f} s, the same report"]
        )
    spark.stop()
    print_table([f"Files, on {HEAP_MB} MB heaps", "Executor killed", "Audit"], rows)


def measure_peak_live_bytes(spark: SparkSession, job: Callable[[], object]) -> int:
    """Returns the driver's peak heap usage after a full GC, sampled during and after `job`."""
    memory_bean = getattr(spark._jvm, "java.lang.management.ManagementFactory").getMemoryMXBean()  # noqa: B009

    def get_live_bytes() -> int:
        memory_bean.gc()
        return int(memory_bean.getHeapMemoryUsage().getUsed())

    samples = []
    with ThreadPoolExecutor(1) as pool:
        job_future = pool.submit(job)
        while wait([job_future], timeout=0.3).not_done:
            samples.append(get_live_bytes())
        job_future.result()
    return max([*samples, get_live_bytes()])


def measure_driver_heap(max_row_count: int) -> None:
    """Runs each entry point to completion on data in which every tenth row is invalid."""
    name_sql = "IF(id % 10 = 0, CAST(X'C9' AS STRING), CAST(id AS STRING)) AS name"

    def write_data(row_count: int, directory: Path) -> None:
        names = spark.range(0, row_count, 1, 2).selectExpr("id", name_sql)
        names.write.mode("append").parquet(str(directory))

    def run_exchange(directory: Path) -> None:
        output = spark.read.parquet(str(directory)).mapInArrow(
            lambda batches: batches, "id long, name string"
        )
        output.write.format("noop").mode("append").save()

    def append_rows(table_name: str, directory: Path) -> None:
        spark.read.parquet(str(directory)).writeTo(table_name).append()

    entry_points: dict[str, Callable[[Path], object]] = {
        "table function": lambda directory: run_audit(spark, directory),
        "aggregate": lambda directory: (
            spark.read.parquet(str(directory)).selectExpr("validate_arrow('full')").collect()
        ),
        "guard, under warn": run_exchange,
        "gate, under warn": partial(append_rows, "lake.db.warn"),
        "gate, under quarantine": partial(append_rows, "lake.db.quarantine"),
    }
    with tempfile.TemporaryDirectory() as warehouse, start_cluster(Path(warehouse)) as spark:
        spark.sparkContext.setLogLevel("ERROR")
        spark.conf.set("spark.arrowproof.exchange.onFailure", "warn")
        for policy in ("warn", "quarantine"):
            spark.sql(
                f"""CREATE TABLE lake.db.{policy} (id BIGINT, name STRING) USING iceberg
                TBLPROPERTIES ('arrowproof.write.on-failure' = '{policy}',
                  'arrowproof.quarantine.table' = 'lake.db.rejected')"""
            )
        directories = [
            get_or_create_data(f"names{row_count}", partial(write_data, row_count))
            for row_count in (max_row_count // 10, max_row_count)
        ]
        table_rows = []
        for entry_point, job in entry_points.items():
            job(directories[0])  # Warm-up: loads classes and populates caches.
            peak_heap_bytes = [
                measure_peak_live_bytes(spark, partial(job, directory)) for directory in directories
            ]
            table_rows.append(
                [entry_point, *(f"{byte_count / 2**20:.1f} MB" for byte_count in peak_heap_bytes)]
            )
    print_table(
        ["Driver's live heap", f"{max_row_count // 10:,} rows", f"{max_row_count:,} rows"],
        table_rows,
    )


def main() -> None:
    suites = {
        "cluster": (measure_executor_loss, 50),
        "files": (measure_small_files, 50_000),
        "snapshots": (measure_snapshots, 1_000),
        "memory": (measure_driver_heap, 5_000_000),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", choices=suites, help="the suite to run; default: all")
    parser.add_argument("--times", type=int, default=1, help="multiplies the amount of data")
    arguments = parser.parse_args()
    if arguments.suite:
        run_suite, base_count = suites[arguments.suite]
        run_suite(base_count * arguments.times)
        return
    # Each suite needs a JVM with different settings.
    for suite in suites:
        subprocess.check_call([sys.executable, __file__, suite, f"--times={arguments.times}"])
        print()


if __name__ == "__main__":
    main()
