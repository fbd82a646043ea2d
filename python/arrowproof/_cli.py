"""The `arrowproof` command: runs the Java main class on the jars of the installed PySpark."""

import argparse
import hashlib
import importlib.util
import locale
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from arrowproof._jars import RESOURCE_DIRECTORY, get_plugin_jar

_EXIT_ERROR = 2
# Maps the JVM's exit status, which cli.options configures, to that of the command.
_EXIT_STATUSES = {0: 0, 65: 1}


def main() -> int:
    try:
        return _run_command(sys.argv[1:])
    except (OSError, RuntimeError, ValueError) as error:
        print(f"arrowproof: {error}", file=sys.stderr)
        return _EXIT_ERROR


def _run_command(arguments: list[str]) -> int:
    spark_jars, spark_version = _find_spark_jars()
    if arguments[:1] == ["jar"]:
        parser = argparse.ArgumentParser("arrowproof jar")
        parser.add_argument("--spark", default=spark_version, help="a version, such as 3.5")
        print(get_plugin_jar(parser.parse_args(arguments[1:]).spark))
        return 0

    plugin_jar = get_plugin_jar(spark_version)
    class_path = [str(plugin_jar), str(spark_jars / "*"), os.environ.get("ARROWPROOF_JARS")]
    java = _find_java()
    options = [
        f"@{RESOURCE_DIRECTORY / 'jvm.options'}",
        f"@{RESOURCE_DIRECTORY / 'cli.options'}",
        f"-Dlog4j2.configurationFile={(RESOURCE_DIRECTORY / 'log4j2-cli.properties').as_uri()}",
        f"-Dspark.ui.showConsoleProgress={str(sys.stderr.isatty()).lower()}",
        *shlex.split(os.environ.get("JAVA_OPTS", "")),
        "-cp",
        os.pathsep.join(filter(None, class_path)),
    ]
    if "ARROWPROOF_LOG" not in os.environ:
        options.insert(0, f"@{RESOURCE_DIRECTORY / 'no-logging.options'}")
    # In any other locale, Java cannot open a file whose name is not ASCII.
    locale_variables = {} if locale.getencoding().upper() == "UTF-8" else {"LC_ALL": "C.UTF-8"}
    archive = _get_class_archive(java, plugin_jar, options, arguments)
    new_archive = archive.with_suffix(f".{os.getpid()}")
    if archive.exists():
        options.append(f"-XX:SharedArchiveFile={archive}")
    elif _create_directory(archive.parent) and not {"-h", "--help"}.intersection(arguments):
        options.append(f"-XX:ArchiveClassesAtExit={new_archive}")

    command = [java, *options, "io.arrowproof.cli.Main", *arguments]
    status = subprocess.call(command, env=os.environ | locale_variables)
    # A usage error loads too few classes to be worth archiving.
    if new_archive.exists() and status in _EXIT_STATUSES:
        new_archive.replace(archive)
    new_archive.unlink(missing_ok=True)
    return _EXIT_STATUSES.get(status, _EXIT_ERROR)


def _find_spark_jars() -> tuple[Path, str]:
    """Returns the directory and the version of Spark's jars. Importing PySpark would be slower."""
    spec = importlib.util.find_spec("pyspark")
    package_directory = Path(spec.origin).parent if spec and spec.origin else Path("pyspark")
    for jar in package_directory.glob("jars/spark-core_*.jar"):
        return jar.parent, jar.stem.split("-")[2]
    raise RuntimeError(f"cannot find Spark's jars in {package_directory}: install pyspark")


def _find_java() -> str:
    java_home = os.environ.get("JAVA_HOME")
    name = str(Path(java_home, "bin", "java")) if java_home else "java"
    if java := shutil.which(name):
        return java
    raise RuntimeError(f"cannot find {name}: set JAVA_HOME to a JDK")


def _get_class_archive(java: str, jar: Path, options: list[str], arguments: list[str]) -> Path:
    """Returns the path of the class data archive, which shortens the JVM's start-up."""
    is_path_audit = arguments[:1] == ["audit"] and "--table" not in " ".join(arguments)
    key = (os.path.realpath(java), jar.stat().st_mtime_ns, options[-1], is_path_audit)
    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache_home / "arrowproof" / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.jsa"


def _create_directory(directory: Path) -> bool:
    """Returns whether `directory` is writable afterwards; a home directory can be read-only."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(directory, os.W_OK)
