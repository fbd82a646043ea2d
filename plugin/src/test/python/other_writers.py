"""Valid files from pyarrow, polars and DuckDB, over their types, encodings and codecs."""

import datetime as dt
import decimal
import random
import uuid

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq

ROW_COUNT = 2500
TEXT_VALUES = ["", "a", "École", "日本語", "🙂" * 40, "shared prefix " * 12, "z" * 200]


def _generate_columns(generator):
    def create_integer_supplier(bit_width, signed=True):
        minimum, maximum = (
            (-(2 ** (bit_width - 1)), 2 ** (bit_width - 1) - 1) if signed else (0, 2**bit_width - 1)
        )
        return lambda: generator.choice(
            [
                minimum,
                maximum,
                0,
                generator.randint(minimum, maximum),
                generator.randint(minimum, maximum),
            ]
        )

    def create_decimal_supplier(precision, scale):
        bound = 10**precision - 1
        return lambda: decimal.Decimal(
            f"{generator.choice([bound, -bound, generator.randint(-bound, bound)])}E-{scale}"
        )

    def generate_text():
        return generator.choice(TEXT_VALUES) + generator.choice(["", str(generator.randrange(500))])

    def generate_double():
        return generator.choice(
            [0.0, -0.0, float("inf"), generator.uniform(-9, 9), generator.uniform(-9, 9)]
        )

    def generate_nullable(supplier):
        return None if generator.random() < 0.2 else supplier()

    def create_list_supplier(supplier):
        return lambda: [generate_nullable(supplier) for _ in range(generator.randrange(4))]

    def generate_struct():
        return {
            "n": generate_nullable(create_integer_supplier(32)),
            "s": generate_nullable(generate_text),
        }

    def generate_timestamp():
        return dt.datetime(1970, 1, 1) + dt.timedelta(seconds=generator.randint(-(10**9), 10**9))

    pair_type = pa.struct([("n", pa.int32()), ("s", pa.string())])
    column_suppliers = {
        "flag": (pa.bool_(), lambda: generator.random() < 0.5),
        **{
            f"i{n}": (pa.type_for_alias(f"int{n}"), create_integer_supplier(n))
            for n in (8, 16, 32, 64)
        },
        **{
            f"u{n}": (pa.type_for_alias(f"uint{n}"), create_integer_supplier(n, False))
            for n in (8, 16, 32, 64)
        },
        "f32": (pa.float32(), generate_double),
        "f64": (pa.float64(), generate_double),
        **{
            f"d{n}": (pa.decimal128(n, 2), create_decimal_supplier(n, 2))
            for n in (4, 9, 18, 19, 38)
        },
        "text": (pa.string(), generate_text),
        "raw": (pa.binary(), lambda: generator.randbytes(generator.randrange(200))),
        "day": (pa.date32(), lambda: generate_timestamp().date()),
        "time": (pa.time64("us"), lambda: generate_timestamp().time()),
        **{f"at_{unit}": (pa.timestamp(unit), generate_timestamp) for unit in ("ms", "us", "ns")},
        "zoned": (pa.timestamp("us", "UTC"), generate_timestamp),
        "texts": (pa.list_(pa.string()), create_list_supplier(generate_text)),
        "grid": (
            pa.list_(pa.list_(pa.int64())),
            create_list_supplier(create_list_supplier(create_integer_supplier(64))),
        ),
        "pair": (pair_type, generate_struct),
        "pairs": (pa.list_(pair_type), create_list_supplier(generate_struct)),
        "deep": (
            pa.struct([("pair", pair_type), ("texts", pa.list_(pa.string()))]),
            lambda: {
                "pair": generate_nullable(generate_struct),
                "texts": generate_nullable(create_list_supplier(generate_text)),
            },
        ),
        "tags": (
            pa.map_(pa.string(), pair_type),
            lambda: [
                (key, generate_nullable(generate_struct))
                for key in generator.sample(TEXT_VALUES, generator.randrange(4))
            ],
        ),
        "nothing": (pa.string(), lambda: None),
        "fixed": (pa.binary(5), lambda: generator.randbytes(5)),
        "d76": (pa.decimal256(76, 3), create_decimal_supplier(76, 3)),
        "uuid": (pa.uuid(), lambda: uuid.UUID(int=generator.getrandbits(128)).bytes),
        "nans": (pa.float64(), lambda: generator.choice([float("nan"), generate_double()])),
        "only_nans": (pa.float32(), lambda: float("nan")),
    }
    columns = {
        name: pa.array([generate_nullable(supplier) for _ in range(ROW_COUNT)], data_type)
        for name, (data_type, supplier) in column_suppliers.items()
    }
    return columns | {
        "ascending": pa.array(range(ROW_COUNT)),
        "descending": pa.array(
            [f"key {ROW_COUNT - row_index:06}" for row_index in range(ROW_COUNT)]
        ),
        "half": columns["f32"].cast(pa.float16(), safe=False),
        "void": pa.nulls(ROW_COUNT),
    }


def create_sample_table():
    return pa.table(_generate_columns(random.Random(4)))


def write_pyarrow(table, directory):
    def write_file(name, source=table, **options):
        defaults = {"write_page_index": True, "write_page_checksum": True, "row_group_size": 2200}
        pq.write_table(source, directory / f"pyarrow-{name}.parquet", **defaults | options)

    def build_encoding_options(encoding, *physical_types):
        sink = pa.BufferOutputStream()
        pq.write_table(table.slice(0, 0), sink)
        leaves = pq.ParquetFile(pa.BufferReader(sink.getvalue())).schema
        column_encodings = {
            leaf.path: encoding for leaf in leaves if leaf.physical_type in physical_types
        }
        return {"use_dictionary": False, "column_encoding": column_encodings}

    small_page_options = {"data_page_size": 512, "write_batch_size": 100}
    fixed_type = "FIXED_LEN_BYTE_ARRAY"
    for version in ("1.0", "2.0"):
        for codec in ("none", "snappy", "gzip", "zstd", "lz4"):
            write_file(f"{version}-{codec}", compression=codec, data_page_version=version)
        for name, options in {
            "dictionary": {},
            "fallback": {"dictionary_pagesize_limit": 300},
            "plain": {"use_dictionary": False},
            "rle": build_encoding_options("RLE", "BOOLEAN"),
            "delta": build_encoding_options("DELTA_BINARY_PACKED", "INT32", "INT64"),
            "lengths": build_encoding_options("DELTA_LENGTH_BYTE_ARRAY", "BYTE_ARRAY"),
            "prefixes": build_encoding_options("DELTA_BYTE_ARRAY", "BYTE_ARRAY", fixed_type),
            "split": build_encoding_options(
                "BYTE_STREAM_SPLIT", "INT32", "INT64", "FLOAT", "DOUBLE", fixed_type
            ),
        }.items():
            write_file(
                f"{version}-{name}", data_page_version=version, **small_page_options | options
            )
    write_file("old", version="1.0", coerce_timestamps="us", use_compliant_nested_type=False)
    write_file("int96", use_deprecated_int96_timestamps=True, store_decimal_as_integer=True)
    write_file(
        "no-statistics", write_statistics=False, write_page_index=False, **small_page_options
    )
    write_file("empty", table.slice(0, 0))
    unsupported_orc_columns = ["u8", "u16", "u32", "u64", "time", "d76", "uuid", "half", "void"]
    for codec in ("uncompressed", "zlib", "snappy", "lz4", "zstd"):
        pyarrow.orc.write_table(
            table.drop_columns(unsupported_orc_columns),
            directory / f"pyarrow-{codec}.orc",
            compression=codec,
            file_version="0.11" if codec == "zlib" else "0.12",
            dictionary_key_size_threshold=0.9 if codec == "zstd" else 0,
            stripe_size=1 << 16,
        )


def write_polars(table, directory):
    # Polars can write incorrect statistics for NaN, float16 and small pages.
    frame = pl.from_arrow(table.drop_columns(["d76", "uuid", "nans", "only_nans", "half"]))
    for codec in ("uncompressed", "snappy", "gzip", "zstd", "lz4"):
        frame.write_parquet(
            directory / f"polars-{codec}.parquet", compression=codec, row_group_size=900
        )
    frame.write_parquet(directory / "polars-no-statistics.parquet", statistics=False)
    frame.head(0).write_parquet(directory / "polars-empty.parquet")


def write_duckdb(table, directory):
    with duckdb.connect() as connection:
        connection.register("sample", table.drop_columns(["d76", "half"]))
        query = """SELECT *, INTERVAL (u8) DAY AS span, 'b'::ENUM('a', 'b') AS choice,
                   to_json(pair) AS doc, i64::HUGEINT AS huge FROM sample"""
        for version in ("V1", "V2"):
            for codec in ("uncompressed", "snappy", "gzip", "zstd", "lz4_raw"):
                limit_clause = ", DICTIONARY_SIZE_LIMIT 0" if codec == "zstd" else ""
                connection.execute(
                    f"COPY ({query}) TO ? (FORMAT parquet, PARQUET_VERSION {version},"
                    f" COMPRESSION {codec}, ROW_GROUP_SIZE 2048{limit_clause})",
                    [str(directory / f"duckdb-{version}-{codec}.parquet")],
                )
        connection.execute(
            f"COPY ({query} LIMIT 0) TO ?", [str(directory / "duckdb-empty.parquet")]
        )
