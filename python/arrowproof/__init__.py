"""Keeps bad data out of Spark jobs and lakehouse tables."""

from arrowproof._functions import audit, split, validate
from arrowproof._report import Report, ValidationError
from arrowproof._session import configure

__all__ = ["Report", "ValidationError", "audit", "configure", "split", "validate"]
