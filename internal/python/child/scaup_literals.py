"""Writes Python values as DuckDB literals."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Mapping
from decimal import Decimal
from pathlib import PurePath
from typing import Any
from uuid import UUID

__tracebackhide__ = True

MAX_DIGITS = 38


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: Any) -> str:
    value = plain(value)
    if value is None:
        return "NULL"
    if isinstance(value, str):
        parts = ["'" + part.replace("'", "''") + "'" for part in value.split("\0")]
        return parts[0] if len(parts) == 1 else "(" + " || chr(0) || ".join(parts) + ")"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        if abs(value) >= 2**127:
            return cast(int(value), "BIGNUM")
        return f"({value:d})" if value < 0 else f"{value:d}"
    if isinstance(value, float):
        return cast(float(value), "DOUBLE")
    if isinstance(value, Decimal):
        return decimal_literal(value)
    if isinstance(value, (bytes, bytearray)):
        return f"from_hex('{value.hex()}')"
    if isinstance(value, datetime.datetime):
        naive = "TIMESTAMP_NS" if getattr(value, "nanosecond", 0) else "TIMESTAMP"
        return cast(value.isoformat(), naive if value.utcoffset() is None else "TIMESTAMPTZ")
    if isinstance(value, datetime.date):
        return cast(value.isoformat(), "DATE")
    if isinstance(value, datetime.time):
        return cast(value.isoformat(), "TIME" if value.utcoffset() is None else "TIMETZ")
    if isinstance(value, datetime.timedelta):
        return cast(f"{value.days} days {value.seconds} seconds {value.microseconds} microseconds", "INTERVAL")
    if isinstance(value, UUID):
        return cast(value, "UUID")
    if isinstance(value, Mapping) and value and all(isinstance(key, str) for key in value):
        return "{" + ", ".join(f"{identifier(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple, set, frozenset, range)):
        return "[" + ", ".join(map(literal, value)) + "]"
    raise TypeError(f"SQL has no value for this {type(value).__name__}. Store a frame with scaup.save.")


def plain(value: Any) -> Any:
    """The built-in value that one of numpy's or pandas' stands for."""
    pandas, numpy = sys.modules.get("pandas"), sys.modules.get("numpy")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if numpy and isinstance(value, (numpy.datetime64, numpy.timedelta64)) and value.dtype.name.endswith("[ns]"):
        # Their item() would be a bare count of nanoseconds.
        value = value.astype(value.dtype.name.replace("[ns]", "[us]"))
    if isinstance(value, PurePath):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


def decimal_literal(value: Decimal) -> str:
    whole, _, fraction = f"{value.copy_abs():f}".partition(".")
    digits = max(len(whole.lstrip("0")) + len(fraction), 1)
    if not value.is_finite() or digits > MAX_DIGITS:
        raise ValueError(
            f"A DECIMAL holds {MAX_DIGITS} digits, and cannot hold {value}. Pass float(value) to round it."
        )
    return cast(f"{value:f}", f"DECIMAL({digits}, {len(fraction)})")


def cast(value: object, sql_type: str) -> str:
    return f"CAST('{value}' AS {sql_type})"
