"""Calls the SQL table functions. User input is always a bound parameter, never query text."""

from __future__ import annotations

import os
import uuid
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from arrowproof._report import Report

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

PathArgument = str | os.PathLike[str]


def audit(
    spark: SparkSession,
    path: PathArgument | Sequence[PathArgument] | None = None,
    *,
    table_name: str | None = None,
    like_table: str | None = None,
    level: str = "full",
    format: str | None = None,
    options: Mapping[str, str] | None = None,
    exclude: str | Sequence[str] | None = None,
    branch: str | None = None,
    snapshot: int | None = None,
    since_snapshot: int | None = None,
    ignore: str | None = None,
) -> Report:
    """Audits the files at `path`, or those of `table_name`, as `validate_arrow` does."""
    results = _call_function(
        spark,
        "validate_arrow",
        level=level,
        path=path,
        table_name=table_name,
        like_table=like_table,
        format=format,
        options=options,
        exclude=[exclude] if isinstance(exclude, str) else exclude,
        branch=branch,
        snapshot=snapshot,
        since_snapshot=since_snapshot,
        ignore=ignore,
    )
    paths = [path] if isinstance(path, str | os.PathLike) else path or []
    return Report("audit", table_name or ", ".join(map(str, paths)), results)


def validate(
    df: DataFrame,
    checks: Mapping[str, str] | None = None,
    *,
    checks_of: str | None = None,
    contract: PathArgument | None = None,
) -> Report:
    """Evaluates `checks`, the checks of the table `checks_of`, or a data contract on `df`."""
    spark, view_name = df.sparkSession, _create_view(df)
    try:
        results = _call_function(
            spark,
            "validate_checks",
            table_name=view_name,
            checks=checks,
            checks_of=checks_of,
            contract=contract,
        )
        return Report("checks", checks_of or os.fspath(contract or "DataFrame"), results, checks_of)
    finally:
        spark.catalog.dropTempView(view_name)


def split(
    df: DataFrame,
    checks: Mapping[str, str] | None = None,
    *,
    checks_of: str | None = None,
    contract: PathArgument | None = None,
) -> tuple[DataFrame, DataFrame]:
    """Returns the rows of `df` that violate no check, and the others with `failed_checks`.

    Both are lazy and each reads `df`, so cache a `df` whose rows can change between reads.
    """
    # The view stays, because Spark Connect resolves it each time that a result is used.
    rows = _call_function(
        df.sparkSession,
        "validate_rows",
        table_name=_create_view(df),
        checks=checks,
        checks_of=checks_of,
        contract=contract,
    )
    valid_rows = rows.where("size(failed_checks) = 0").drop("failed_checks")
    return valid_rows, rows.where("size(failed_checks) > 0")


def _create_view(df: DataFrame) -> str:
    view_name = f"arrowproof_{uuid.uuid4().hex}"
    # Dropping a view uncaches its plan, so the view must not have the plan of the user's DataFrame.
    df.where(f"'{view_name}' IS NOT NULL").createTempView(view_name)
    return view_name


def _call_function(spark: SparkSession, function_name: str, **arguments: object) -> DataFrame:
    parameters: dict[str, object] = {}

    def bind_value(value: object) -> str:
        if isinstance(value, Mapping):
            return f"map({', '.join(bind_value(part) for item in value.items() for part in item)})"
        if isinstance(value, Sequence) and not isinstance(value, str):
            return f"array({', '.join(map(bind_value, value))})"
        name = f"p{len(parameters)}"
        parameters[name] = os.fspath(value) if isinstance(value, os.PathLike) else value
        return f":{name}"

    argument_list = ", ".join(
        f"{name} => {bind_value(value)}" for name, value in arguments.items() if value is not None
    )
    return spark.sql(f"SELECT * FROM {function_name}({argument_list})", parameters)
