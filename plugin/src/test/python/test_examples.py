"""Each example and notebook runs as a user would run it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pyspark
import pytest
import spark_setup
from spark_setup import ROOT

EXAMPLES = ROOT / "examples"
README = (ROOT / "README.md").read_text()
FAST_START_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def run_spark_tool(tool, settings, *arguments, directory):
    options = [option for setting in settings.items() for option in ("--conf", "=".join(setting))]
    spark_home = Path(pyspark.__file__).parent
    environment = {
        "SPARK_HOME": str(spark_home),
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    process = subprocess.run(
        [
            spark_home / "bin" / tool,
            "--driver-java-options",
            FAST_START_OPTIONS,
            *options,
            *arguments,
        ],
        cwd=directory,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr[-3000:]
    return process.stdout


def test_guarded_udf_example_rejects_invalid_output(tmp_path):
    script = EXAMPLES / "guarded_udf.py"
    output = run_spark_tool(
        "spark-submit", spark_setup.build_settings(), script, directory=tmp_path
    )
    assert "[invalid_utf8] MapInArrow(take_two_bytes): column code, row 1" in output
    assert "Zü" in output


def test_sql_audit_example_finds_and_repairs_row(tmp_path):
    output = run_spark_tool(
        "spark-sql", spark_setup.build_settings(), "-f", EXAMPLES / "audit.sql", directory=tmp_path
    )
    assert "invalid\tinvalid_utf8\tcity\t1" in output
    assert "Köln" in output


def test_write_audit_publish_publishes_repaired_row(tmp_path):
    script = EXAMPLES / "write_audit_publish.sql"
    output = run_spark_tool(
        "spark-sql", spark_setup.build_settings(tmp_path), "-f", script, directory=tmp_path
    )
    assert "invalid_utf8\tcity\t1" in output
    assert "1\tParis\n2\tKöln" in output


def test_java_example_reports_invalid_name():
    classpath = (ROOT / "benchmarks/target/classpath").read_text()
    source = EXAMPLES / "java-api/src/main/java/example/CheckNames.java"
    command = ["java", "--add-opens=java.base/java.nio=ALL-UNNAMED", "-Dfile.encoding=UTF-8"]
    output = subprocess.check_output([*command, "-cp", classpath, source], text=True)
    assert "valid: false\n[invalid_utf8] column name, row 1:" in output


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("notebooks/*.ipynb")))
def test_notebook_output_matches_saved_output(name, monkeypatch):
    # nbclient and nbformat are installed only in .venv/main.
    import nbclient
    import nbformat

    def get_stdout(notebook):
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        return "".join(output.text for output in outputs if output.get("name") == "stdout")

    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("SPARK_SUBMIT_OPTS", FAST_START_OPTIONS)
    monkeypatch.delenv("PYSPARK_SUBMIT_ARGS", raising=False)
    notebook = nbformat.read(ROOT / "notebooks" / name, as_version=4)
    saved_stdout = get_stdout(notebook)
    nbclient.execute(notebook, cwd=ROOT / "notebooks")
    assert "invalid_utf8" in saved_stdout
    assert get_stdout(notebook) == saved_stdout


def test_readme_example_rejects_duplicate_delivery(tmp_path):
    _, source, remainder = re.split(r"```python\n|```\n\n```text\n", README, maxsplit=2)
    environment = {"SPARK_SUBMIT_OPTS": FAST_START_OPTIONS, "SPARK_LOCAL_IP": "127.0.0.1"}

    process = subprocess.run(
        [sys.executable, "-c", source],
        cwd=tmp_path,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )

    assert " ".join(remainder.split("```")[0].split()) in process.stderr, process.stderr[-3000:]
