"""The engine at `full` on one thread, compared with Arrow C++ and Arrow Java on the same buffers.

Each result is the minimum of several short runs, since noise only adds time. All data sets
share one JVM, as they would in Spark, so the compiler cannot specialise for one of them.
"""

import argparse
import json
import re
import subprocess
import tempfile
import timeit
from pathlib import Path
from statistics import geometric_mean

import pyarrow as pa

from engine_datasets import Dataset, build_edge_case_datasets, build_standard_datasets
from harness import DATA_DIRECTORY, build_java_classpath, print_table

VECTOR_MODULE = "--add-modules=jdk.incubator.vector"


def write_dataset(dataset: Dataset, row_count: int) -> str:
    path = DATA_DIRECTORY / "engine" / f"{dataset.name.replace(' ', '_')}_{row_count}.arrows"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        batch = pa.record_batch([dataset.create_column(row_count)], ["v"])
        with pa.ipc.new_stream(path, batch.schema) as writer:
            writer.write_batch(batch)
    return str(path)


def measure_cpp_microseconds(path: str) -> float:
    batch = pa.ipc.open_stream(pa.OSFile(path)).read_next_batch()
    if "invalid" in Path(path).name:
        # C++ stops at the first invalid row while the engine counts all, so C++ gets valid ASCII.
        batch = pa.record_batch([pa.array(["cafe"] * batch.num_rows)], ["v"])
    timer = timeit.Timer(lambda: batch.validate(full=True))
    call_count = max(1, int(0.005 / min(timer.repeat(2, 1))))
    return min(timer.repeat(5, call_count)) / call_count * 1e6


def measure_java_microseconds(
    command: list[str], method: str, paths: list[str]
) -> dict[str, float]:
    if method == "validateWithArrowJava":
        # Arrow Java does not validate dictionary indices.
        paths = [path for path in paths if "dictionary" not in Path(path).name]
    with tempfile.NamedTemporaryFile() as result_file:
        # The first pass over all files must take longer than the kernels' warm-up.
        warmup_options = f"-wm BULK_INDI -wi 1 -w {max(40, 3000 // len(paths))}ms"
        jmh_arguments = f"org.openjdk.jmh.Main {method}$ -f 0 {warmup_options} -i 5 -r 10ms".split()
        output_options = ["-rf", "json", "-rff", result_file.name, "-v", "SILENT"]
        options = [*jmh_arguments, *output_options, "-p", "file=" + ",".join(paths)]
        subprocess.run([*command, *options], check=True, stderr=subprocess.DEVNULL)
        return {
            result["params"]["file"]: min(result["primaryMetric"]["rawData"][0])
            for result in json.loads(Path(result_file.name).read_text())
        }


def merge_minimums(minimums: dict[str, float], measurements: dict[str, float]) -> None:
    minimums.update(
        {
            path: min(microseconds, minimums.get(path, microseconds))
            for path, microseconds in measurements.items()
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", default="", help="a regular expression for data set names")
    parser.add_argument(
        "--sizes", default="large,10000,100", help="row counts; large is each data set's default"
    )
    parser.add_argument("--rivals", default="vector,fallback,arrow-java")
    parser.add_argument("--jvm", default="", help="extra JVM options, such as --jvm=-XX:UseAVX=2")
    parser.add_argument("--odd", action="store_true", help="use the edge-case data sets")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    all_datasets = build_edge_case_datasets() if arguments.odd else build_standard_datasets()
    datasets = [dataset for dataset in all_datasets if re.search(arguments.shapes, dataset.name)]
    paths_by_row_count = {
        row_count_option: {
            dataset.name: write_dataset(
                dataset, dataset.row_count if row_count_option == "large" else int(row_count_option)
            )
            for dataset in datasets
        }
        for row_count_option in ("large" if arguments.odd else arguments.sizes).split(",")
    }
    paths = sorted(
        {path for dataset_paths in paths_by_row_count.values() for path in dataset_paths.values()}
    )
    java_command = ["java", "--add-opens=java.base/java.nio=ALL-UNNAMED", *arguments.jvm.split()]
    java_command += ["-cp", build_java_classpath()]
    commands = {
        "vector": ([*java_command, VECTOR_MODULE], "validateWithEngine"),
        "fallback": (java_command, "validateWithEngine"),
        "arrow-java": (java_command, "validateWithArrowJava"),
    }

    # Noise can affect all runs of one data set, so each candidate runs in several rounds.
    cpp_microseconds: dict[str, float] = {}
    java_microseconds: dict[str, dict[str, float]] = {
        candidate: {} for candidate in arguments.rivals.split(",")
    }
    for round_index in range(arguments.rounds):
        merge_minimums(cpp_microseconds, {path: measure_cpp_microseconds(path) for path in paths})
        for candidate, minimums in java_microseconds.items():
            # Arrow Java is too slow for noise to matter.
            if round_index == 0 or candidate != "arrow-java":
                merge_minimums(minimums, measure_java_microseconds(*commands[candidate], paths))

    for row_count_option, dataset_paths in paths_by_row_count.items():
        print(f"\nRows: {row_count_option}. Speed as a multiple of Arrow C++ {pa.__version__}.\n")
        speedups = [
            {
                path: cpp_microseconds[path] / results[path]
                for path in dataset_paths.values()
                if path in results
            }
            for results in java_microseconds.values()
        ]
        rows = [
            [
                name,
                f"{cpp_microseconds[path]:.1f}",
                *(f"{results[path]:.2f}" if path in results else "-" for results in speedups),
            ]
            for name, path in dataset_paths.items()
        ]
        means = [
            f"{geometric_mean(results.values()):.2f}" if results else "-" for results in speedups
        ]
        print_table(
            ["Data set", "C++ (µs)", *java_microseconds], [*rows, ["geometric mean", "", *means]]
        )


if __name__ == "__main__":
    main()
