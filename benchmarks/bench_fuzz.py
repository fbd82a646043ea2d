"""Fuzzes the Arrow IPC, Parquet and ORC readers with Jazzer, under limits on memory and time."""

import argparse
import subprocess

from spark_setup import ROOT, get_maven_jar

import seeds
from harness import DATA_DIRECTORY, build_java_classpath

SEED_FACTORIES = {
    "arrow": seeds.create_arrow_files,
    "parquet": seeds.create_parquet_files,
    "orc": seeds.create_orc_files,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300, help="fuzzing duration per format")
    parser.add_argument("--formats", default=",".join(SEED_FACTORIES))
    arguments = parser.parse_args()

    jazzer_jars = [
        get_maven_jar(f"com.code-intelligence:{name}:0.30.0") for name in ("jazzer", "jazzer-api")
    ]
    spark_classpath = (ROOT / "plugin/target/classpath").read_text()
    java_command = [
        "java",
        f"@{ROOT}/config/jvm.options",
        "-Xmx1g",
        "-Darrowproof.kernels.eager=true",
    ]
    java_command += [f"-Dlog4j2.configurationFile={ROOT}/config/log4j2-cli.properties"]
    java_command += ["-cp", ":".join([*jazzer_jars, spark_classpath, build_java_classpath()])]
    for name in arguments.formats.split(","):
        directory = DATA_DIRECTORY / "fuzz" / name
        (directory / "corpus").mkdir(parents=True, exist_ok=True)
        for i, seed in enumerate(SEED_FACTORIES[name]()):
            (directory / "corpus" / f"seed-{i}").write_bytes(seed)
        options = [
            "--target_class=io.arrowproof.benchmarks.FuzzTarget",
            "--instrumentation_includes=io.arrowproof.**",
            "--custom_hook_includes=io.arrowproof.**",
            f"-max_total_time={arguments.seconds}",
            "-timeout=10",
            "-rss_limit_mb=3000",
            "-max_len=8192",
        ]
        command = [*java_command, "com.code_intelligence.jazzer.Jazzer", *options, "corpus"]
        subprocess.run(command, cwd=directory, check=True)


if __name__ == "__main__":
    main()
