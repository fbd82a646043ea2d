"""Small valid Arrow, Parquet and ORC files, as seeds for mutation and fuzzing."""

import datetime
import decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.orc as orc
import pyarrow.parquet as pq

WORDS = ["a", None, "Zürich and 東京 😀", "", "twelve bytes", "é" * 20]
LISTS = [[1, 2], None, [], [3, None], [4], [5]]
MAPS = [[("k", 1), ("é", None)], None, [], [("k", 2)], [], []]


def create_portable_columns() -> list[Any]:
    """The types that Parquet also supports."""
    amounts = [decimal.Decimal("-99.99"), None, decimal.Decimal("1.50")] * 2
    times = [datetime.time(23, 59, 59), None] * 3
    return [
        pa.array(WORDS),
        pa.array(WORDS, pa.large_string()),
        pa.array(WORDS).dictionary_encode(),
        pa.array([True, None, False] * 2),
        pa.array([1.5, None, float("nan")] * 2),
        pa.array(range(6), pa.int8()),
        pa.array(amounts, pa.decimal128(4, 2)),
        pa.array(amounts, pa.decimal256(50, 2)),
        pa.array(times, pa.time32("ms")),
        pa.array(range(6), pa.timestamp("us", "UTC")),
        pa.array(LISTS),
        pa.array([[{"sku": word}] for word in WORDS]),
        pa.array(MAPS, pa.map_(pa.string(), pa.int32())),
    ]


def create_arrow_files() -> list[bytes]:
    type_ids = pa.array([0, 1] * 3, pa.int8())
    children = [pa.array(WORDS), pa.array(range(6))]
    columns = [
        *create_portable_columns(),
        pa.nulls(6),
        pa.array(WORDS, pa.string_view()),
        pa.array(LISTS, pa.list_view(pa.int32())),
        pa.array([[1, 2], None] * 3, pa.list_(pa.int16(), 2)),
        pa.array([datetime.date(2020, 1, 1), None] * 3, pa.date64()),
        pa.UnionArray.from_sparse(type_ids, children),
        pa.UnionArray.from_dense(type_ids, pa.array(range(6), pa.int32()), children),
        pc.run_end_encode(pa.array(["a", "a", None, "é", "é", "é"])),
        # Long enough to reach the vector kernels.
        pa.array(WORDS * 20),
        pa.array(WORDS * 10, pa.string_view()),
        pa.array(["Zürich and 東京 😀"] * 40, pa.string_view()),
        pa.array(range(40), pa.decimal128(2)),
        pa.array(WORDS * 20).dictionary_encode(),
    ]
    files: list[bytes] = []
    for column in columns:
        table = pa.table({"v": column})
        for codec in (None, None, "lz4", "zstd"):
            sink = pa.BufferOutputStream()
            create_writer = pa.ipc.new_file if len(files) % 4 == 1 else pa.ipc.new_stream
            with create_writer(
                sink, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)
            ) as writer:
                writer.write_table(table)
            files.append(sink.getvalue().to_pybytes())
    return files


def create_parquet_files() -> list[bytes]:
    variants: list[dict[str, Any]] = [
        {"compression": "none", "write_page_index": True},
        {"compression": "none", "use_dictionary": False, "data_page_version": "2.0"},
        {"compression": "snappy", "row_group_size": 4},
    ]
    tables = [
        (pa.table({"v": column}), options)
        for column in create_portable_columns()
        for options in variants
    ]
    for column, encoding in [
        (pa.array(WORDS), "DELTA_BYTE_ARRAY"),
        (pa.array(WORDS), "DELTA_LENGTH_BYTE_ARRAY"),
        (pa.array(range(200)), "DELTA_BINARY_PACKED"),
        (pa.array([1.5] * 9), "BYTE_STREAM_SPLIT"),
    ]:
        tables.append((pa.table({"v": column}), variants[1] | {"column_encoding": encoding}))
    files = []
    for table, options in tables:
        sink = pa.BufferOutputStream()
        pq.write_table(table, sink, store_schema=False, **options)
        files.append(sink.getvalue().to_pybytes())
    return files


def create_orc_files() -> list[bytes]:
    # Repeats, deltas and outliers, so that ORC writes each integer run-length encoding.
    runs = [7] * 20 + list(range(0, 300, 3)) + [i * 37 % 101 for i in range(99)] + [2**40]
    unsupported_type_predicates = (pa.types.is_dictionary, pa.types.is_time, pa.types.is_decimal256)
    columns = [
        column
        for column in create_portable_columns()
        if not any(predicate(column.type) for predicate in unsupported_type_predicates)
    ]
    variants: list[dict[str, Any]] = [
        {},
        {"file_version": "0.11"},
        {"dictionary_key_size_threshold": 1.0},
        {"compression": "snappy"},
    ]
    files = []
    for column in [*columns, pa.array(runs)]:
        for options in variants:
            sink = pa.BufferOutputStream()
            orc.write_table(pa.table({"v": column}), sink, **options)
            files.append(sink.getvalue().to_pybytes())
    return files
