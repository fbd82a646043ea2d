"""The CSV and JSON audit with `like_table`, compared with typed reads by pyarrow and DuckDB."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import cast

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from harness import measure_median_seconds

PEERS = ("pyarrow", "DuckDB")
TARGET_VIEW = "text_audit_target"


@dataclass(frozen=True)
class TextDataset:
    """Uncompressed files of `columns`, a DuckDB select list over the row index `i`."""

    columns: str
    row_count: int
    file_format: str
    spark_options: dict[str, str] = field(default_factory=dict)
    file_count: int = 4

    def select_rows(self, start: int, end: int) -> duckdb.DuckDBPyRelation:
        query = f"SELECT {self.columns} FROM range({start}, {end}) t(i)"
        return cast(duckdb.DuckDBPyRelation, duckdb.sql(query))


def write_dataset(dataset: TextDataset, directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    rows_per_file = dataset.row_count // dataset.file_count
    for file_index in range(dataset.file_count):
        rows = dataset.select_rows(file_index * rows_per_file, (file_index + 1) * rows_per_file)
        path = directory / f"{file_index}.{dataset.file_format}"
        duckdb.execute(
            f"COPY ({rows.sql_query()}) TO ? (FORMAT {dataset.file_format})", [str(path)]
        )
    (directory / "_SUCCESS").touch()


def run_arrowproof(spark: SparkSession, dataset: TextDataset, directory: Path) -> None:
    options = [text for option in dataset.spark_options.items() for text in option]
    options_sql = f"map({', '.join('?' * len(options))})" if options else "NULL"
    query = f"""SELECT * FROM validate_arrow('full', path => ?, like_table => '{TARGET_VIEW}',
        options => {options_sql}) WHERE status <> 'valid'"""
    findings = spark.sql(query, [str(directory), *options]).collect()
    assert not findings, findings[0]


def run_pyarrow(dataset: TextDataset, schema: pa.Schema, paths: list[str]) -> None:
    """Reads one file per thread."""
    if dataset.file_format == "csv":
        read_file = partial(
            pyarrow.csv.read_csv,
            read_options=pyarrow.csv.ReadOptions(use_threads=False),
            parse_options=pyarrow.csv.ParseOptions(
                newlines_in_values="multiLine" in dataset.spark_options
            ),
            convert_options=pyarrow.csv.ConvertOptions(column_types=schema),
        )
    else:
        read_file = partial(
            pyarrow.json.read_json,
            read_options=pyarrow.json.ReadOptions(use_threads=False),
            parse_options=pyarrow.json.ParseOptions(explicit_schema=schema),
        )
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        row_count = sum(pool.map(lambda path: read_file(path).num_rows, paths))
    assert row_count == dataset.row_count


def run_duckdb(dataset: TextDataset, column_types: dict[str, str], paths: list[str]) -> None:
    """Counts every column, so that DuckDB converts each value but materializes no table."""
    source = (
        "read_csv(?, columns = ?, header = true, auto_detect = false, quote = '\"', escape = '\"')"
        if dataset.file_format == "csv"
        else "read_json(?, columns = ?, format = 'newline_delimited')"
    )
    duckdb.execute(f"SELECT count(COLUMNS(*)) FROM {source}", [paths, column_types]).fetchall()


def measure_dataset(
    spark: SparkSession, dataset: TextDataset, directory: Path, round_count: int, warmup_count: int
) -> dict[str, float]:
    """Returns the median seconds of Arrowproof and of each peer."""
    empty_rows = dataset.select_rows(0, 0)
    column_types = dict(zip(empty_rows.columns, map(str, empty_rows.types), strict=True))
    schema = empty_rows.to_arrow_table().schema
    spark.createDataFrame([], from_arrow_schema(schema)).createOrReplaceTempView(TARGET_VIEW)
    paths = sorted(map(str, directory.glob("[0-9]*")))
    candidates = {
        "Arrowproof": partial(run_arrowproof, spark, dataset, directory),
        "pyarrow": partial(run_pyarrow, dataset, schema, paths),
        "DuckDB": partial(run_duckdb, dataset, column_types, paths),
    }
    return measure_median_seconds(candidates, round_count, warmup_count)
