"""Gives each column the one Arrow type that holds all of its values exactly, or else makes it text."""

from __future__ import annotations

import contextlib
import datetime
import decimal
import itertools
import json
import pickle
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from bridge_session import Rows

if not hasattr(pa, "json_"):
    raise ModuleNotFoundError(f"pyarrow {pa.__version__} is too old")

# The width of DuckDB's widest DECIMAL, and of a 64-bit integer.
MAX_DIGITS, INTEGER_DIGITS = 38, 19
SPOOL_BYTES = 4 << 20
CONVERSION_ERRORS = (ArithmeticError, TypeError, ValueError, pa.ArrowException)


class Document(str):
    """The text of a JSON value, as the server sent it."""


# In order, since a bool is an int too, and a datetime a date.
KINDS: list[tuple[type | tuple[type, ...], str]] = [
    ((Document, dict), "json"),
    (str, "text"),
    (bool, "bool"),
    (int, "int"),
    (float, "float"),
    (decimal.Decimal, "decimal"),
    ((bytes, bytearray, memoryview), "bytes"),
    (datetime.datetime, "timestamp"),
    (datetime.date, "date"),
    (datetime.time, "time"),
    (datetime.timedelta, "interval"),
    (uuid.UUID, "uuid"),
    ((list, tuple), "list"),
]
TYPES = {
    "text": pa.string(),
    "bool": pa.bool_(),
    "int": pa.int64(),
    "float": pa.float64(),
    "bytes": pa.binary(),
    "timestamp": pa.timestamp("us"),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "interval": pa.duration("us"),
}


def kind_of(cls: type) -> str:
    return next((kind for classes, kind in KINDS if issubclass(cls, classes)), "other")


def is_numpy(cls: type) -> bool:
    """As text, numpy would shorten an array and round its numbers."""
    return cls.__module__ == "numpy" and hasattr(cls, "tolist")


def from_values(values: Sequence[Any]) -> pa.Array:
    """Convert one chunk of a column. Left to itself, pyarrow would drop time zones, and the time from mixed dates."""
    classes = set(map(type, values)) - {type(None)}
    if any(map(is_numpy, classes)):
        return from_values([v.tolist() if is_numpy(type(v)) else v for v in values])
    kinds = set(map(kind_of, classes))
    if not kinds:
        return pa.nulls(len(values))
    with contextlib.suppress(*CONVERSION_ERRORS):
        return typed(values, kinds)
    return texts(values)


def typed(values: Sequence[Any], kinds: set[str]) -> pa.Array:
    if "json" in kinds:
        return pa.array([None if v is None else json_text(v) for v in values], pa.string()).cast(pa.json_())
    if kinds == {"int"}:
        with contextlib.suppress(OverflowError):
            return pa.array(values, pa.int64())
    if kinds <= {"int", "decimal"}:
        numbers = pa.array(values if kinds == {"decimal"} else [v if v is None else decimal.Decimal(v) for v in values])
        return numbers if pa.types.is_decimal128(numbers.type) else texts(values)
    if kinds == {"int", "float"}:
        return pa.array(values, pa.float64())
    if kinds == {"uuid"}:
        return pa.array([v and v.bytes for v in values], pa.binary(16)).cast(pa.uuid())
    if kinds == {"list"}:
        offsets = [0, *itertools.accumulate(len(v or ()) for v in values)]
        items = from_values([item for v in values for item in v or ()])
        return pa.ListArray.from_arrays(offsets, items, mask=pa.array([v is None for v in values]))
    if kinds in ({"timestamp"}, {"time"}):
        zoned = {v.tzinfo is not None for v in values if v is not None}
        if True in zoned:
            is_instant = zoned == {True} and kinds == {"timestamp"}
            return pa.array(values, pa.timestamp("us", "UTC")) if is_instant else texts(values)
    if len(kinds) == 1 and kinds <= TYPES.keys():
        return pa.array(values, TYPES[kinds.pop()])
    return texts(values)


def json_text(value: Any) -> str:
    return value if isinstance(value, Document) else json.dumps(value, default=in_json, ensure_ascii=False)


def in_json(value: Any) -> Any:
    return value.tolist() if is_numpy(type(value)) else text_of(value)


def text_of(value: Any) -> str:
    if isinstance(value, (bytes, bytearray, memoryview)):
        return f"X'{value.hex().upper()}'"
    if isinstance(value, (list, tuple, dict, bool)):
        return json_text(value)
    return format(value, "f") if isinstance(value, decimal.Decimal) else str(value)


def texts(values: Iterable[Any]) -> pa.Array:
    return pa.array([None if v is None else text_of(v) for v in values], pa.string())


def digits(t: pa.DataType) -> tuple[int, int]:
    """Count the digits before the point and after it."""
    return (INTEGER_DIGITS, 0) if t == pa.int64() else (t.precision - t.scale, t.scale)


def widen(a: pa.DataType, b: pa.DataType) -> pa.DataType:
    if a == b or pa.types.is_null(b):
        return a
    if pa.types.is_null(a):
        return b
    if pa.types.is_list(a) and pa.types.is_list(b):
        return pa.list_(widen(a.value_type, b.value_type))
    if all(t == pa.int64() or pa.types.is_decimal(t) for t in (a, b)):
        whole, scale = map(max, digits(a), digits(b))
        return pa.decimal128(whole + scale, scale) if whole + scale <= MAX_DIGITS else pa.string()
    return pa.float64() if {a, b} == {pa.int64(), pa.float64()} else pa.string()


def final_type(seen: pa.DataType, declared: pa.DataType | None) -> pa.DataType:
    """A declared type counts where there is no value, and gives a decimal the size that it has on the server."""
    if pa.types.is_null(seen):
        return pa.string() if declared is None else declared
    if pa.types.is_list(seen):
        return pa.list_(final_type(seen.value_type, None))
    if pa.types.is_decimal(seen):
        fits = declared is not None and pa.types.is_decimal(declared) and widen(declared, seen) == declared
        return declared if fits else pa.decimal128(MAX_DIGITS, seen.scale)
    return seen


def each_item(array: pa.Array, convert: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Convert the items of a list array."""
    start = array.offsets[0].as_py()
    offsets = pa.array([offset - start for offset in array.offsets.to_pylist()], pa.int32())
    items = array.values[start : array.offsets[-1].as_py()]
    return pa.ListArray.from_arrays(offsets, convert(items), mask=array.is_null())


def convert(array: pa.Array, to: pa.DataType) -> pa.Array:
    if array.type == to:
        return array
    if pa.types.is_null(array.type):
        return pa.nulls(len(array), to)
    if pa.types.is_list(to):
        return each_item(array, lambda items: convert(items, to.value_type))
    return texts(array.to_pylist()) if to == pa.string() else array.cast(to)


@contextlib.contextmanager
def naming(column: str) -> Iterator[None]:
    try:
        yield
    except CONVERSION_ERRORS as error:
        raise ValueError(f"the column {column}: {error}. Cast it to text") from error


def settle(
    names: list[str],
    chunks: Iterable[list[pa.Array]],
    declared: Sequence[pa.DataType | None],
    stack: contextlib.ExitStack,
) -> Rows:
    """Read every chunk into a temporary file, since the last value may change its column's type."""
    spool = stack.enter_context(tempfile.SpooledTemporaryFile(SPOOL_BYTES))  # noqa: SIM115
    seen, count = [pa.null()] * len(names), 0
    for chunk in chunks:
        seen, count = [widen(t, array.type) for t, array in zip(seen, chunk)], count + 1
        pickle.dump(chunk, spool)
    spool.seek(0)
    schema = pa.schema(list(zip(names, map(final_type, seen, declared))))

    def batches() -> Iterator[pa.RecordBatch]:
        for _ in range(count):
            arrays = []
            for array, field in zip(pickle.load(spool), schema):
                with naming(field.name):
                    arrays.append(convert(array, field.type))
            yield pa.RecordBatch.from_arrays(arrays, schema=schema)

    return Rows(schema, batches())
