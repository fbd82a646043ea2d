"""The result of `audit` or `validate`."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, Row

_MAX_ERROR_LINES = 60


class ValidationError(Exception):
    """A file is not valid, or a check failed or could not be evaluated."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


class Report:
    """The collected rows of one run. No method reads the validated data again."""

    def __init__(
        self,
        kind: Literal["audit", "checks"],
        subject: str,
        results: DataFrame,
        history_table: str | None = None,
    ) -> None:
        self._history_table = history_table
        self._kind = kind
        self._subject = subject
        self._spark = results.sparkSession
        self._schema = results.schema
        self._rows = results.collect()

    @property
    def passed(self) -> bool:
        """False if a file is `invalid` or `unchecked`, or a check is `failed` or `error`."""
        return all(row.status in ("valid", "passed", "warned", "skipped") for row in self._rows)

    def to_dataframe(self) -> DataFrame:
        """Returns the output of `validate_arrow` or `validate_checks`."""
        return self._spark.createDataFrame(self._rows, self._schema)

    def raise_if_failed(self) -> None:
        """Raises `ValidationError` unless the run passed. Its message contains no cell value."""
        if not self.passed:
            *details, counts = str(self).splitlines()
            raise ValidationError("\n".join([counts, *details[:_MAX_ERROR_LINES]]), self)

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """Writes one self-contained HTML file."""
        Path(path).write_text(self._render("html"), encoding="utf-8")

    def write_junit(self, path: str | os.PathLike[str]) -> None:
        """Writes JUnit XML, with a test case for each file or check."""
        Path(path).write_text(self._render("junit"), encoding="utf-8")

    def __str__(self) -> str:
        return self._render("text")

    def __repr__(self) -> str:
        return f"Report(subject={self._subject!r}, passed={self.passed})"

    def _repr_html_(self) -> str:
        return self._render("html")

    def _render(self, report_format: str) -> str:
        history = []
        if self._history_table and report_format == "html":
            history_query = "SELECT * FROM arrowproof_history(:name)"
            history = self._spark.sql(history_query, {"name": self._history_table}).collect()
        parameters = {
            "format": report_format,
            "kind": self._kind,
            "subject": self._subject,
            "rows": _to_json_lines(self._rows),
            "history": _to_json_lines(history),
        }
        query = "SELECT * FROM arrowproof_report(:format, :kind, :subject, :rows, :history)"
        return str(self._spark.sql(query, parameters).collect()[0].report)


def _to_json_lines(rows: list[Row]) -> str:
    return "\n".join(json.dumps(row.asDict(), default=str) for row in rows)
