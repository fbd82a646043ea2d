"""Locates the files that the package bundles."""

from pathlib import Path

RESOURCE_DIRECTORY = Path(__file__).parent / "resources"


def get_plugin_jar(spark_version: str) -> Path:
    """Returns the bundled jar that links to `spark_version`."""
    major, minor = map(int, spark_version.split(".")[:2])
    if (major, minor) < (3, 5):
        raise RuntimeError(f"Arrowproof needs Spark 3.5 or later, but found {spark_version}")
    return RESOURCE_DIRECTORY / f"arrowproof-spark_{'2.12' if major == 3 else '2.13'}.jar"
