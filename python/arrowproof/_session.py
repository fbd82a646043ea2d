"""Enables the plugin in the session that a builder creates."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from arrowproof._jars import get_plugin_jar

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_PLUGIN_CLASS = "io.arrowproof.ArrowproofPlugin"


def configure(builder: SparkSession.Builder) -> SparkSession.Builder:
    """Enables Arrowproof in the session of `builder.getOrCreate()`, and returns `builder`.

    Other jars and plugins are kept, whether they come from the builder, `spark-defaults.conf` or
    `spark-submit`. Raises `RuntimeError` if Spark is already running without the plugin.
    """
    _require_plugin_in_running_context()
    # The lists are merged at the last moment, so that a later `config` call cannot drop our entry.
    builder.getOrCreate = partial(_get_or_create, builder, builder.getOrCreate)  # type: ignore[method-assign]
    return builder


def _get_or_create(builder: Any, get_or_create: Callable[[], SparkSession]) -> SparkSession:
    options: dict[str, str] = builder._options
    if _uses_spark_connect(options):
        # These take effect only if PySpark starts a local server.
        if not options.get("spark.remote", os.environ.get("SPARK_REMOTE", "")).startswith("sc://"):
            _add_plugin_options(options, options.get)
        spark = get_or_create()
        if not spark.catalog.functionExists("arrowproof_status"):
            raise RuntimeError(
                "The Spark Connect server runs without Arrowproof. Start it with the jar that"
                f" `arrowproof jar` prints and --conf spark.plugins={_PLUGIN_CLASS}"
            )
        return spark
    _require_plugin_in_running_context()
    _add_plugin_to_driver(options)
    return get_or_create()


def _uses_spark_connect(options: dict[str, str]) -> bool:
    return (
        "spark.remote" in options
        or options.get("spark.api.mode", os.environ.get("SPARK_API_MODE", "")).lower() == "connect"
        or not {"SPARK_REMOTE", "SPARK_CONNECT_MODE_ENABLED"}.isdisjoint(os.environ)
    )


def _require_plugin_in_running_context() -> None:
    from pyspark import SparkContext

    context = SparkContext._active_spark_context
    if context and _PLUGIN_CLASS not in _split_list(context.getConf().get("spark.plugins")):
        raise RuntimeError(
            "A SparkContext is already running without Arrowproof, and a plugin cannot be added to"
            " it. Call spark.stop(), or call arrowproof.configure before the first session starts."
        )


def _add_plugin_to_driver(options: dict[str, str]) -> None:
    from pyspark import SparkConf, SparkContext

    if SparkContext._active_spark_context:
        return
    # Only the JVM knows the jars and plugins of spark-defaults.conf, --jars and --packages.
    SparkContext._ensure_initialized(conf=SparkConf(loadDefaults=False).setAll([*options.items()]))
    jvm: Any = SparkContext._jvm
    launch_conf = SparkConf()
    options["spark.jars"] = _merge_lists(launch_conf.get("spark.jars"), options.get("spark.jars"))
    _add_plugin_options(options, lambda key: options.get(key, launch_conf.get(key)))
    # A running JVM ships spark.jars to the executors, but does not add it to its own class path.
    jar_url = jvm.java.io.File(_get_jar_path()).toURI().toURL()
    jvm.java.lang.Thread.currentThread().getContextClassLoader().addURL(jar_url)


def _add_plugin_options(options: dict[str, str], get_value: Callable[[str], str | None]) -> None:
    options["spark.jars"] = _merge_lists(get_value("spark.jars"), _get_jar_path())
    options["spark.plugins"] = _merge_lists(get_value("spark.plugins"), _PLUGIN_CLASS)


def _get_jar_path() -> str:
    import pyspark

    return str(get_plugin_jar(pyspark.__version__))


def _merge_lists(*values: str | None) -> str:
    return ",".join(dict.fromkeys(item for value in values for item in _split_list(value)))


def _split_list(value: str | None) -> list[str]:
    return [item.strip() for item in (value or "").split(",") if item.strip()]
