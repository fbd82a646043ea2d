"""The Arrow data of the engine benchmark. Every data set is seeded, and all but one are valid."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MILLION = 1_000_000
LETTERS = "abcdefghijklmnopqrstuvwxyz "
ALPHABETS = {
    "ascii": LETTERS,
    "two-byte": "абвгдежзиклмнопрстуфхцчшэюя",
    "cjk": "日本東京大阪語学校電車新聞時間",
    "emoji": "😀😎🚀🌍🎉🐍🔥",
    "rare-accent": LETTERS * 20 + "é",
}
STRING_TYPES = {
    "string": pa.string(),
    "large_string": pa.large_string(),
    "string_view": pa.string_view(),
}


@dataclass(frozen=True)
class Dataset:
    name: str
    row_count: int
    create_column: Callable[[int], Any]


def create_generator() -> np.random.Generator:
    return np.random.default_rng(7)


@cache
def generate_strings(alphabet: str, byte_count: int | None, row_count: int) -> Any:
    """Returns strings of `byte_count` bytes (0 to 40 at random if None), padded with spaces."""
    generator = create_generator()
    letters = list(ALPHABETS[alphabet])
    distinct_count = min(row_count, 20_000 if byte_count != 1000 else 500)
    byte_counts = (
        [byte_count] * distinct_count
        if byte_count
        else generator.integers(0, 41, distinct_count).tolist()
    )
    words = [
        "".join(generator.choice(letters, length))
        .encode()[:length]
        .decode(errors="ignore")
        .encode()
        .ljust(length)
        for length in byte_counts
    ]
    return pa.array(words, pa.string()).take(generator.integers(0, distinct_count, row_count))


def generate_typed_strings(
    data_type: Any, alphabet: str, byte_count: int | None, row_count: int
) -> Any:
    return generate_strings(alphabet, byte_count, row_count).cast(data_type)


def generate_nullable_strings(data_type: Any, alphabet: str, row_count: int) -> Any:
    return pc.if_else(
        create_generator().random(row_count) < 0.1, None, generate_strings(alphabet, 10, row_count)
    ).cast(data_type)


def generate_lists(generate_values: Callable[[int], Any], row_count: int) -> Any:
    offsets = np.concatenate([[0], np.cumsum(create_generator().integers(0, 5, row_count))]).astype(
        np.int32
    )
    return pa.ListArray.from_arrays(offsets, generate_values(int(offsets[-1])))


def generate_integers(row_count: int) -> Any:
    return pa.array(create_generator().integers(-(10**9), 10**9, row_count))


def generate_decimals(data_type: Any, row_count: int) -> Any:
    return generate_integers(row_count).cast(pa.decimal128(38, data_type.scale)).cast(data_type)


def generate_dictionary(index_type: Any, dictionary_size: int, row_count: int) -> Any:
    indices = pa.array(create_generator().integers(0, dictionary_size, row_count), index_type)
    return pa.DictionaryArray.from_arrays(indices, generate_strings("ascii", 10, dictionary_size))


def generate_nested(row_count: int) -> Any:
    def generate_items(item_count: int) -> Any:
        fields = [
            generate_strings("ascii", 10, item_count),
            generate_decimals(pa.decimal128(12, 2), item_count),
        ]
        return pa.StructArray.from_arrays(fields, ["sku", "price"])

    fields = [
        generate_integers(row_count),
        generate_strings("rare-accent", None, row_count),
        generate_lists(generate_items, row_count),
    ]
    return pa.StructArray.from_arrays(fields, ["id", "customer", "items"])


def build_standard_datasets() -> list[Dataset]:
    datasets = []
    for byte_count, row_count in ((10, MILLION), (1000, 10_000)):
        datasets += [
            Dataset(
                f"{name} {byte_count}B {alphabet}",
                row_count,
                partial(generate_typed_strings, data_type, alphabet, byte_count),
            )
            for name, data_type in STRING_TYPES.items()
            for alphabet in ALPHABETS
        ]
        binary_views = partial(generate_typed_strings, pa.binary_view(), "ascii", byte_count)
        datasets.append(Dataset(f"binary_view {byte_count}B", row_count, binary_views))
    columns: dict[str, Callable[[int], Any]] = {}
    for name in ("string", "string_view"):
        for alphabet in ("ascii", "cjk"):
            columns[f"{name} 10B {alphabet} nulls"] = partial(
                generate_nullable_strings, STRING_TYPES[name], alphabet
            )
            columns[f"{name} 0-40B {alphabet}"] = partial(
                generate_typed_strings, STRING_TYPES[name], alphabet, None
            )
    columns |= {
        "binary 10B": partial(generate_typed_strings, pa.binary(), "ascii", 10),
        "list of int64": partial(generate_lists, generate_integers),
        "decimal128(18)": partial(generate_decimals, pa.decimal128(18, 2)),
        "decimal128(38)": partial(generate_decimals, pa.decimal128(38, 18)),
        "decimal256(50)": partial(generate_decimals, pa.decimal256(50, 2)),
        "dictionary int32": partial(generate_dictionary, pa.int32(), 1000),
        "dictionary int8": partial(generate_dictionary, pa.int8(), 100),
        "nested": generate_nested,
    }
    return datasets + [Dataset(name, MILLION, column) for name, column in columns.items()]


def generate_deeply_nested(row_count: int) -> Any:
    column = generate_strings("ascii", 10, row_count)
    for _ in range(30):
        struct_column = pa.StructArray.from_arrays([column], ["s"])
        column = pa.ListArray.from_arrays(np.arange(row_count + 1, dtype=np.int32), struct_column)
    return column


def generate_wide_struct(row_count: int) -> Any:
    return pa.StructArray.from_arrays(
        [generate_strings("cjk", None, row_count)] * 2000, [f"c{i}" for i in range(2000)]
    )


def generate_list_views(row_count: int) -> Any:
    offsets = create_generator().integers(0, 1000, row_count, np.int32)
    return pa.ListViewArray.from_arrays(
        offsets, np.full(row_count, 3, np.int32), generate_integers(2000)
    )


def generate_sparse_union(row_count: int) -> Any:
    type_ids = pa.array(create_generator().integers(0, 2, row_count, np.int8))
    return pa.UnionArray.from_sparse(
        type_ids, [generate_integers(row_count), generate_integers(row_count)]
    )


def build_edge_case_datasets() -> list[Dataset]:
    """Data sets that the kernels were not tuned for."""
    permutation = create_generator().permutation(MILLION)

    def generate_shuffled_views(row_count: int) -> Any:
        buffers = generate_strings("cjk", None, MILLION).cast(pa.string_view()).buffers()
        views = np.frombuffer(buffers[1], np.int64).reshape(-1, 2)[permutation[:row_count]]
        return pa.Array.from_buffers(
            pa.string_view(), row_count, [None, pa.py_buffer(views), *buffers[2:]]
        )

    def generate_temporal(multiplier: int, data_type: Any, row_count: int) -> Any:
        return pa.array(create_generator().integers(0, 20_000, row_count) * multiplier).view(
            data_type
        )

    return [
        Dataset("60 levels deep", 100_000, generate_deeply_nested),
        Dataset("2000 columns", 1000, generate_wide_struct),
        Dataset("all nulls", MILLION, lambda row_count: pa.nulls(row_count, pa.string())),
        Dataset("one 100 MB value", 1, lambda _: pa.array(["日本 abc" * 10_000_000])),
        Dataset(
            "every row invalid",
            MILLION,
            lambda row_count: pa.array([b"caf\xe9"] * row_count).view(pa.string()),
        ),
        Dataset("shuffled views", MILLION, generate_shuffled_views),
        Dataset("list views", MILLION, generate_list_views),
        Dataset("sparse union", MILLION, generate_sparse_union),
        Dataset(
            "run ends", MILLION, lambda row_count: pc.run_end_encode(generate_integers(row_count))
        ),
        Dataset("time64", MILLION, partial(generate_temporal, 1000, pa.time64("us"))),
        Dataset("date64", MILLION, partial(generate_temporal, 86_400_000, pa.date64())),
    ]
