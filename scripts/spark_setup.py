"""Finds the jars and settings that enable Arrowproof and Iceberg in the installed PySpark."""

import os
import subprocess
import sys
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parent.parent
SPARK_LINE = ".".join(pyspark.__version__.split(".")[:2])
ICEBERG_VERSION = os.environ.get("ARROWPROOF_ICEBERG_VERSION", "1.12.0")
SCALA = "2.12" if SPARK_LINE == "3.5" else "2.13"
HAS_ICEBERG_RUNTIME = SPARK_LINE in ("3.5", "4.0", "4.1")
PLUGIN = "io.arrowproof.ArrowproofPlugin"
ICEBERG_EXTENSIONS = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"


def get_plugin_jar() -> str:
    """Returns the path of the jar for the installed PySpark."""
    build_directory = "target/spark-3.5" if SPARK_LINE == "3.5" else "target"
    return str(ROOT / "plugin" / build_directory / f"arrowproof-spark_{SCALA}.jar")


def get_maven_jar(coordinates: str) -> str:
    return subprocess.check_output([ROOT / "scripts/maven-jar", coordinates], text=True).strip()


def get_iceberg_jar() -> str:
    return get_maven_jar(
        f"org.apache.iceberg:iceberg-spark-runtime-{SPARK_LINE}_{SCALA}:{ICEBERG_VERSION}"
    )


def build_settings(warehouse: Path | None = None) -> dict[str, str]:
    """Two local threads with the plugin on; given a warehouse, also an Iceberg catalog `lake`."""
    settings = {
        "spark.master": "local[2]",
        "spark.plugins": PLUGIN,
        "spark.jars": get_plugin_jar(),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
    }
    if warehouse is not None:
        settings |= {
            "spark.jars": f"{get_plugin_jar()},{get_iceberg_jar()}",
            "spark.sql.extensions": ICEBERG_EXTENSIONS,
            "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.lake.type": "hadoop",
            "spark.sql.catalog.lake.warehouse": str(warehouse),
        }
    return settings


def start_session(settings: dict[str, str]) -> SparkSession:
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder
    for key, value in settings.items():
        builder = builder.config(key, value)
    return builder.getOrCreate()
