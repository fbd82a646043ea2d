"""Compares the engine's results with pyarrow's on seeded mutations of valid Arrow data.

It fails on a disagreement that none of the known reasons explains, and saves those inputs.
"""

import argparse
import multiprocessing
import random
import re
import struct
import subprocess
import sys
from collections import Counter
from multiprocessing.connection import Connection

import pyarrow as pa

import seeds
from harness import DATA_DIRECTORY, build_java_classpath, print_table

CRASH_MESSAGE = "pyarrow crashed"

# Keyed by a pattern of the engine's finding.
ENGINE_ONLY_REASONS = {
    "^null_in_required": "a reachable null in a non-nullable field",
    "^null_count|^unexpected_validity": "a null count that C++ takes as unknown or does not test",
    "^ipc_node_count|^buffer_count|^child_count": "extra nodes, buffers or children",
    "^ipc_buffer_bounds": "an out-of-bounds buffer that C++ skips, as empty or an unused bitmap",
    "^ipc_compression": "an LZ4 match at distance 0, or a corrupt bitmap that C++ skips",
    "^invalid_type|big-endian": "an unknown unit, mode or byte order, or duplicate union ids",
    "^column_length.*dictionary": "a dictionary batch whose length is not its column's",
    "^invalid_utf8.*dictionary": "an invalid dictionary that no batch follows",
    "^footer_corrupt.*block": "a footer's block that overlaps another or the footer",
    "end-of-stream": "bytes after the end marker",
    "time zones in UTF-8": "a name that is not UTF-8, which Arrow Java cannot read",
}

# Keyed by a pattern of pyarrow's message.
PYARROW_ONLY_REASONS = {
    "[Ss]wapping endianness": "big-endian views or runs, which it does not implement",
    "indexType": "a dictionary with no index type, which the format defines as int32",
}


def mutate_bytes(seed: bytes, generator: random.Random) -> bytes:
    data = bytearray(seed)
    for _ in range(generator.choice([1, 1, 1, 2, 3])):
        offset = generator.randrange(len(data))
        choices = [data[offset] ^ (1 << generator.randrange(8)), generator.randrange(256), 0, 255]
        data[offset] = generator.choice(choices)
    return bytes(data[: generator.randrange(1, len(data))] if generator.random() < 0.02 else data)


def get_pyarrow_error(data: bytes) -> str:
    try:
        reader = (pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream)(data)
        reader.read_all().validate(full=True)
    except Exception as error:
        return str(error) or type(error).__name__
    return ""


def send_errors(inputs: list[bytes], pipe: Connection) -> None:
    for data in inputs:
        pipe.send(get_pyarrow_error(data))


def collect_pyarrow_errors(inputs: list[bytes]) -> list[str]:
    """Uses a child process, since some inputs crash pyarrow."""
    errors: list[str] = []
    while len(errors) < len(inputs):
        receiver, sender = multiprocessing.Pipe(duplex=False)
        worker = multiprocessing.Process(target=send_errors, args=(inputs[len(errors) :], sender))
        worker.start()
        sender.close()
        try:
            while len(errors) < len(inputs):
                errors.append(receiver.recv())
        except EOFError:
            errors.append(CRASH_MESSAGE)
        worker.join()
    return errors


def collect_engine_findings(inputs: list[bytes]) -> list[str]:
    framed_inputs = b"".join(struct.pack(">i", len(data)) + data for data in inputs)
    java_command = [
        "java",
        "-cp",
        build_java_classpath(),
        "io.arrowproof.benchmarks.FirstFindingPrinter",
    ]
    process = subprocess.run(
        java_command,
        input=struct.pack(">i", len(inputs)) + framed_inputs,
        capture_output=True,
        check=True,
    )
    return process.stdout.decode().splitlines()


def classify_results(engine_finding: str, pyarrow_error: str) -> tuple[str, str]:
    if bool(engine_finding) == bool(pyarrow_error):
        return ("both reject" if engine_finding else "both accept"), ""
    rejecter, known_reasons = (
        ("only the engine", ENGINE_ONLY_REASONS)
        if engine_finding
        else ("only pyarrow", PYARROW_ONLY_REASONS)
    )
    message = engine_finding or pyarrow_error
    reasons = (reason for pattern, reason in known_reasons.items() if re.search(pattern, message))
    return rejecter + " rejects", next(
        reasons, "UNEXPLAINED: " + re.sub(r"-?\d+", "N", message)[:200]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    generator = random.Random(arguments.seed)
    seed_files = seeds.create_arrow_files()
    inputs = [mutate_bytes(generator.choice(seed_files), generator) for _ in range(arguments.count)]
    results = list(
        map(classify_results, collect_engine_findings(inputs), collect_pyarrow_errors(inputs))
    )
    output_directory = DATA_DIRECTORY / "mutations"
    output_directory.mkdir(parents=True, exist_ok=True)
    for index, (data, (_, reason)) in enumerate(zip(inputs, results, strict=True)):
        if reason.startswith("UNEXPLAINED"):
            (output_directory / f"{index}.arrows").write_bytes(data)
    outcomes = Counter(results)
    rows = [
        [outcome, str(input_count), reason]
        for (outcome, reason), input_count in sorted(outcomes.items())
    ]
    print_table(["Outcome", "Inputs", "Reason"], rows)
    sys.exit(any(reason.startswith("UNEXPLAINED") for _, reason in outcomes))


if __name__ == "__main__":
    main()
