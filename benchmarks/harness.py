"""Timing and tables for the benchmarks. The machine is noisy, so the candidates are interleaved."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from spark_setup import ROOT

DATA_DIRECTORY = ROOT / "target" / "benchmark-data"


def measure_median_seconds(
    candidates: Mapping[str, Callable[[], object]], round_count: int, warmup_count: int = 2
) -> dict[str, float]:
    """Returns each candidate's median seconds over `round_count` rounds in alternating order."""
    samples: dict[str, list[float]] = {name: [] for name in candidates}
    for round_index in range(warmup_count + round_count):
        for name in list(candidates)[:: 1 if round_index % 2 else -1]:
            start_time = time.perf_counter()
            candidates[name]()
            samples[name].append(time.perf_counter() - start_time)
    return {name: statistics.median(elapsed[warmup_count:]) for name, elapsed in samples.items()}


def build_java_classpath() -> str:
    """Builds the Java benchmarks, and returns their class path."""
    command = ["mvn", "-B", "-q", "-Pbenchmarks", "-pl", "benchmarks", "-am", "compile"]
    subprocess.run(command, cwd=ROOT, check=True, stdout=sys.stderr)
    target_directory = ROOT / "benchmarks" / "target"
    return f"{target_directory / 'classes'}:{(target_directory / 'classpath').read_text()}"


def run_on_spark_35(script: str, *arguments: str) -> None:
    """Runs a benchmark on Spark 3.5, with Python 3.11 and JDK 17, as `./test --all` does."""
    build_command = [str(ROOT / "arrowproof"), "jar", "--spark", "3.5"]
    subprocess.run(build_command, check=True, stdout=subprocess.DEVNULL)
    os.environ["PYTHON"] = os.environ.get("PYTHON311", "python3.11")
    command = [str(ROOT / "scripts/python-env"), "spark-3.5"]
    python = subprocess.check_output(command, text=True).strip()
    os.environ["JAVA_HOME"] = os.environ.get("JAVA17_HOME") or str(
        next(Path("/usr/lib/jvm").glob("*-17-*"))
    )
    subprocess.run([python, script, *arguments], check=True)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, ready for docs/performance.md."""
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(cells) + " |")
