"""The file audit at `full`, compared with pyarrow, DuckDB and Spark SQL, all on two threads."""

import argparse
import gzip
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.orc
import pyarrow.parquet as pq
import pyspark
import spark_setup
from pyspark.sql import SparkSession

import audit_text
from audit_text import TextDataset
from harness import DATA_DIRECTORY, measure_median_seconds, print_table

THREAD_COUNT = 2
PEERS = ("pyarrow", "pyarrow, pooled", "Spark SQL")
WORD_SQL = "substr(md5(i::VARCHAR), 1, 6 + i % 9)"
CITY_SQL = "['Paris', 'École', '東京都', 'Straße'][1 + i % 4] || ' ' || (hash(i) % 1000)"
FLAT_COLUMNS = f"""\
i AS id, make_timestamp(1700000000000000 + i * 1000 + (hash(i) % 1000)::BIGINT) AS seen,
    ((hash(i) % 10000000) / 100)::DECIMAL(12, 2) AS amount, {WORD_SQL} AS sku, {CITY_SQL} AS city,
    CASE WHEN hash(i, 1) % 10 > 0
    THEN 'Bestellung für ' || substr(md5((-i)::VARCHAR), 1, 8 + i % 24) END AS note,
    ['new', 'paid', 'sent'][1 + (hash(i, 2) % 3)::INT] AS status"""
FLAT_CHECKS = [
    *(f"is_valid_utf8({name})" for name in ("sku", "city", "note", "status")),
    "abs(amount) < 10000000000",
    "id IS NOT NULL",
    "seen IS NOT NULL",
]
NESTED_COLUMNS = f"""{{'id': i, 'name': {CITY_SQL}}} AS customer,
    list_transform(range(i % 5), lambda n: {{'sku': {WORD_SQL} || n, 'quantity': n}}) AS items,
    map(['colour', 'size'], [{WORD_SQL}, 'XL']) AS tags"""
NESTED_CHECKS = [
    "customer.id IS NOT NULL AND is_valid_utf8(customer.name)",
    "forall(items, item -> is_valid_utf8(item.sku) AND item.quantity IS NOT NULL)",
    "forall(map_keys(tags), key -> is_valid_utf8(key))",
    "forall(map_values(tags), value -> is_valid_utf8(value))",
]
WIDE_COLUMNS = ", ".join(
    f"'v' || hash(i, {n}) % 100000 AS c{n}" if n % 2 else f"i * {n} AS c{n}" for n in range(1000)
)
LARGE_VALUE_COLUMN = "repeat('日本 abc', 10000000) AS v"
WIDE_CHECKS = [f"is_valid_utf8(c{n})" if n % 2 else f"c{n} IS NOT NULL" for n in range(1000)]


@dataclass(frozen=True)
class Dataset:
    """Files to audit, with the conditions that a user would write without Arrowproof."""

    columns: str
    checks: list[str]
    row_count: int
    file_count: int
    file_format: str = "parquet"


DATASETS = {
    "flat": Dataset(FLAT_COLUMNS, FLAT_CHECKS, 8_000_000, 8),
    "nested": Dataset(NESTED_COLUMNS, NESTED_CHECKS, 2_000_000, 4),
    "1000-columns": Dataset(WIDE_COLUMNS, WIDE_CHECKS, 40_000, 2),
    "one-large-file": Dataset(FLAT_COLUMNS, FLAT_CHECKS, 8_000_000, 1),
    "10000-files": Dataset(FLAT_COLUMNS, FLAT_CHECKS, 1_000_000, 10_000),
    "orc": Dataset(FLAT_COLUMNS, FLAT_CHECKS, 2_000_000, 4, "orc"),
    "avro": Dataset(FLAT_COLUMNS, FLAT_CHECKS, 2_000_000, 4, "avro"),
    "feather": Dataset(FLAT_COLUMNS, [], 4_000_000, 4, "feather"),
    "100mb-value": Dataset(LARGE_VALUE_COLUMN, ["is_valid_utf8(v)"], 1, 1),
    "100mb-value-orc": Dataset(LARGE_VALUE_COLUMN, ["is_valid_utf8(v)"], 1, 1, "orc"),
    "gzipped-csv": Dataset(
        FLAT_COLUMNS, [f"is_valid_utf8(_c{n})" for n in range(7)], 1_000_000, 4, "csv"
    ),
}
QUOTED_COLUMNS = f"""i AS id, {CITY_SQL} || ', ' || {WORD_SQL} AS address,
    'Sagte "' || {WORD_SQL} || '",' || chr(10) || md5(i::VARCHAR) AS note"""
NESTED_JSON_COLUMNS = f"""{{'id': i, 'name': {CITY_SQL}}} AS customer,
    list_transform(range(i % 5), lambda n: {{'sku': {WORD_SQL} || n, 'quantity': n}}) AS items"""
HEADER_OPTIONS = {"header": "true"}
TEXT_DATASETS = {
    "csv-narrow": TextDataset(FLAT_COLUMNS, 4_000_000, "csv", HEADER_OPTIONS),
    "csv-wide": TextDataset(WIDE_COLUMNS, 40_000, "csv", HEADER_OPTIONS),
    "csv-quoted": TextDataset(
        QUOTED_COLUMNS, 3_000_000, "csv", HEADER_OPTIONS | {"multiLine": "true", "escape": '"'}
    ),
    "json-narrow": TextDataset(FLAT_COLUMNS, 2_000_000, "json"),
    "json-wide": TextDataset(WIDE_COLUMNS, 20_000, "json"),
    "json-nested": TextDataset(NESTED_JSON_COLUMNS, 2_000_000, "json"),
}


def write_dataset(spark: SparkSession, dataset: Dataset, directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    table: pa.Table = duckdb.execute(
        f"SELECT {dataset.columns} FROM range({dataset.row_count}) t(i)"
    ).to_arrow_table()
    rows_per_file = dataset.row_count // dataset.file_count
    for file_index in range(dataset.file_count):
        table_slice = table.slice(file_index * rows_per_file, rows_per_file)
        path = directory / f"{file_index}.{dataset.file_format}"
        if dataset.file_format == "orc":
            pyarrow.orc.write_table(table_slice, path, compression="zstd")
        elif dataset.file_format == "feather":
            pyarrow.feather.write_feather(table_slice, path, compression="lz4")
        elif dataset.file_format == "csv":
            with gzip.open(f"{path}.gz", "wb", compresslevel=6) as sink:
                pyarrow.csv.write_csv(table_slice, sink)
        elif dataset.file_format == "avro":
            spark.createDataFrame(table_slice).coalesce(1).write.mode("append").format("avro").save(
                str(directory)
            )
        else:
            pq.write_table(table_slice, path, compression="zstd", write_page_checksum=True)
    (directory / "_SUCCESS").touch()


def run_arrowproof(spark: SparkSession, directory: Path) -> None:
    query = "SELECT * FROM validate_arrow('full', path => ?) WHERE status <> 'valid'"
    findings = spark.sql(query, [str(directory)]).collect()
    assert not findings, findings[0]


def run_spark_sql(spark: SparkSession, dataset: Dataset, directory: Path) -> None:
    count_expressions = (f"count_if(NOT ({check}))" for check in dataset.checks)
    spark.read.format(dataset.file_format).load(str(directory)).selectExpr(
        *count_expressions
    ).collect()


def validate_row_group(row_group_location: tuple[Path, int | None]) -> None:
    path, row_group_index = row_group_location
    parquet_file = pq.ParquetFile(path, page_checksum_verification=True)
    row_group_indices = (
        range(parquet_file.num_row_groups) if row_group_index is None else [row_group_index]
    )
    parquet_file.read_row_groups(row_group_indices, use_threads=False).validate(full=True)


def run_pyarrow(directory: Path) -> None:
    """Typical usage: `read_table` uses two threads, and `validate` uses one."""
    pq.read_table(directory, page_checksum_verification=True).validate(full=True)


def run_pooled_pyarrow(dataset: Dataset, directory: Path) -> None:
    """Submits one task per file or row group, so that `validate` also uses two threads."""
    paths = sorted(directory.glob("[0-9]*"))
    with ThreadPoolExecutor(THREAD_COUNT) as pool:
        if dataset.file_format == "orc":
            list(pool.map(lambda path: pyarrow.orc.read_table(path).validate(full=True), paths))
        elif dataset.file_format == "feather":
            list(pool.map(lambda path: pyarrow.feather.read_table(path).validate(full=True), paths))
        elif dataset.file_format == "csv":
            list(pool.map(lambda path: pyarrow.csv.read_csv(path).validate(full=True), paths))
        elif len(paths) == 1:
            row_group_indices = range(pq.read_metadata(paths[0]).num_row_groups)
            list(pool.map(validate_row_group, [(paths[0], index) for index in row_group_indices]))
        else:
            list(pool.map(validate_row_group, [(path, None) for path in paths]))


def measure_dataset(
    spark: SparkSession, name: str, directory: Path, round_count: int, warmup_count: int
) -> list[str]:
    dataset = DATASETS[name]
    candidates: dict[str, Callable[[], object]] = {
        "Arrowproof": partial(run_arrowproof, spark, directory),
    }
    if dataset.file_format != "feather":
        candidates["Spark SQL"] = partial(run_spark_sql, spark, dataset, directory)
    if dataset.file_format != "avro":
        candidates["pyarrow, pooled"] = partial(run_pooled_pyarrow, dataset, directory)
    if dataset.file_format == "parquet":
        candidates["pyarrow"] = partial(run_pyarrow, directory)
    seconds = measure_median_seconds(candidates, round_count, warmup_count)
    return format_row(name, dataset.row_count, directory, seconds, PEERS)


def format_row(
    name: str, row_count: int, directory: Path, seconds: dict[str, float], peer_names: Sequence[str]
) -> list[str]:
    arrowproof_seconds = seconds["Arrowproof"]
    peer_cells = [
        f"{seconds[peer]:.2f} s ({seconds[peer] / arrowproof_seconds:.1f}x)"
        if peer in seconds
        else "-"
        for peer in peer_names
    ]
    megabytes = sum(path.stat().st_size for path in directory.iterdir()) / 1e6
    return [
        name,
        f"{row_count:,}",
        f"{megabytes:.0f} MB",
        f"{arrowproof_seconds:.2f} s",
        *peer_cells,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    dataset_names = [*DATASETS, *TEXT_DATASETS]
    parser.add_argument("--shapes", nargs="+", choices=dataset_names, default=dataset_names)
    parser.add_argument("--rounds", type=int, default=5, help="0 only writes the data")
    parser.add_argument("--warmups", type=int, default=5)
    arguments = parser.parse_args()
    pa.set_cpu_count(THREAD_COUNT)
    duckdb.execute(f"SET threads = {THREAD_COUNT}")
    settings = spark_setup.build_settings() | {"spark.driver.memory": "3g"}
    avro_coordinates = f"org.apache.spark:spark-avro_{spark_setup.SCALA}:{pyspark.__version__}"
    settings["spark.jars"] += "," + spark_setup.get_maven_jar(avro_coordinates)
    spark = spark_setup.start_session(settings)
    spark.sparkContext.setLogLevel("ERROR")
    table_rows = []
    for name in filter(DATASETS.__contains__, arguments.shapes):
        directory = DATA_DIRECTORY / "audit" / name
        if not (directory / "_SUCCESS").exists():
            write_dataset(spark, DATASETS[name], directory)
        if arguments.rounds:
            table_rows.append(
                measure_dataset(spark, name, directory, arguments.rounds, arguments.warmups)
            )
    text_table_rows = []
    for name in filter(TEXT_DATASETS.__contains__, arguments.shapes):
        dataset, directory = TEXT_DATASETS[name], DATA_DIRECTORY / "audit" / name
        if not (directory / "_SUCCESS").exists():
            audit_text.write_dataset(dataset, directory)
        if arguments.rounds:
            seconds = audit_text.measure_dataset(
                spark, dataset, directory, arguments.rounds, arguments.warmups
            )
            text_table_rows.append(
                format_row(name, dataset.row_count, directory, seconds, audit_text.PEERS)
            )
    for rows, peer_names in ((table_rows, PEERS), (text_table_rows, audit_text.PEERS)):
        if rows:
            print_table(["files", "rows", "size", "Arrowproof", *peer_names], rows)
            print()


if __name__ == "__main__":
    main()
