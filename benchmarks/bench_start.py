"""The cold start of `./arrowproof audit` on one small file, compared with a pyarrow script."""

import subprocess
import sys
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
from spark_setup import ROOT

from harness import DATA_DIRECTORY, measure_median_seconds, print_table


def main() -> None:
    DATA_DIRECTORY.mkdir(parents=True, exist_ok=True)
    path = str(DATA_DIRECTORY / "small.parquet")
    pq.write_table(pa.table({"name": ["Zoë", "René"] * 500}), path)
    script = "import sys, pyarrow.parquet as pq; pq.read_table(sys.argv[1]).validate(full=True)"
    commands = {
        "./arrowproof audit": [str(ROOT / "arrowproof"), "audit", path],
        "Python and pyarrow": [sys.executable, "-c", script, path],
    }
    run_command = partial(subprocess.run, check=True, capture_output=True)
    seconds = measure_median_seconds(
        {name: partial(run_command, command) for name, command in commands.items()}, 5, 1
    )
    print_table(
        ["Command", "Time"], [[name, f"{seconds:.2f} s"] for name, seconds in seconds.items()]
    )


if __name__ == "__main__":
    main()
