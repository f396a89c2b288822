"""Converts between Arrow and data frames so that no value changes."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

__tracebackhide__ = True

# Small enough that the kernel stores one batch while the next is on its way.
BATCH_BYTES = 1 << 20
DUCKDB_CHUNK_ROWS = 2048
MAX_DIGITS = 38
CONVERSION_ERRORS = (pa.ArrowException, OverflowError, TypeError, ValueError)


def to_pandas(table: Any) -> Any:
    import pandas as pd

    frame = pd.DataFrame(dict(enumerate(map(pandas_column, table.columns))), copy=False)
    frame.columns = table.column_names
    return frame


def pandas_column(column: Any) -> Any:
    """numpy's type where that holds every value, and else a nullable or an Arrow type."""
    import pandas as pd

    column = as_duration(narrow_integers(column))
    kind = column.type
    if column.null_count and types.is_integer(kind):
        dtype = pd.api.types.pandas_dtype(str(kind).replace("uint", "UInt").replace("int", "Int"))
    elif column.null_count and types.is_boolean(kind):
        dtype = pd.BooleanDtype()
    elif needs_arrow_type(column):
        dtype = pd.ArrowDtype(kind)
    elif types.is_string(kind) and isinstance(text := pd.Series([""]).dtype, pd.StringDtype):
        # Left to itself, pyarrow would make an object of each value on the way to this type.
        dtype = text
    else:
        dtype = None
    series = column.to_pandas(types_mapper={kind: dtype}.get)
    # pandas shares the memory of a single chunk, which is read-only.
    return series.copy() if column.num_chunks <= 1 else series


def needs_arrow_type(column: Any) -> bool:
    kind = column.type
    if types.is_floating(kind):
        # numpy's NaN stands for NULL, so it cannot stand for itself too.
        return bool(pc.any(pc.is_nan(column)).as_py())
    tests = types.is_nested, types.is_decimal, types.is_date, types.is_time, types.is_interval
    return any(test(kind) for test in tests)


def to_value(column: Any) -> Any:
    """The first value of a column, as a built-in where there is one."""
    value = narrow_integers(column)[0].as_py()
    if isinstance(value, pa.MonthDayNano) and not value.months:
        return timedelta(days=value.days, microseconds=value.nanoseconds // 1000)
    return value


def narrow_integers(column: Any) -> Any:
    """HUGEINT, which is the type of every sum of integers, arrives as a decimal."""
    if column.type == pa.decimal128(MAX_DIGITS, 0):
        try:
            return column.cast(pa.int64())
        except pa.ArrowInvalid:
            pass
    return column


def as_duration(column: Any) -> Any:
    """Intervals with no months are lengths of time, which pandas can compute with."""
    if not types.is_interval(column.type):
        return column
    import numpy as np

    whole = pa.concat_arrays([*column.chunks, pa.array([], column.type)])
    valid = whole.is_valid().to_numpy(zero_copy_only=False)
    parts = np.frombuffer(whole.buffers()[1], [("months", "i4"), ("days", "i4"), ("nanos", "i8")], len(whole))
    if parts["months"][valid].any() or (abs(parts["days"][valid]) > 10**8).any():
        return column
    micros = parts["days"].astype("i8") * 86_400_000_000 + parts["nanos"] // 1000
    return pa.chunked_array([pa.array(micros, pa.duration("us"), mask=~valid)])


def storable_batches(frame: Any) -> Any:
    """A RecordBatchReader of the frame, in types that DuckDB stores as they are."""
    names, columns = columns_of(frame)
    if not names:
        raise ValueError("The frame has no columns, and a table needs one.")
    for i, name in enumerate(names):
        try:
            wanted = storable_type(columns[i].type)
            if wanted != columns[i].type:
                columns[i] = columns[i].cast(wanted)
        except CONVERSION_ERRORS as error:
            raise unsavable(name, error) from None
    table = pa.Table.from_arrays(columns, names)
    chunks = BATCH_BYTES * len(table) // (DUCKDB_CHUNK_ROWS * max(table.get_total_buffer_size(), 1))
    return table.to_reader(DUCKDB_CHUNK_ROWS * max(chunks, 1))


def unsavable(name: str, cause: object) -> ValueError:
    return ValueError(
        f"The column {name!r} cannot be saved exactly: {cause}. Convert or round it first. Nothing was saved."
    )


def columns_of(frame: Any) -> tuple[list[str], list[Any]]:
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(frame, (pandas.DataFrame, pandas.Series)):
        named = list(pandas_columns(frame))
        return [name for name, _ in named], [arrow_column(name, values) for name, values in named]
    if polars and isinstance(frame, (polars.DataFrame, polars.LazyFrame, polars.Series)):
        frame = polars_table(polars, frame)
    # A reader is read whole first, since it may be fed by scaup.sql, which would wait for the save to end.
    elif isinstance(frame, pa.RecordBatchReader):
        frame = frame.read_all()
    elif isinstance(frame, Mapping):
        frame = pa.table(dict(frame))
    elif hasattr(frame, "__arrow_c_stream__") or isinstance(frame, (pa.Table, pa.RecordBatch)):
        frame = frame if isinstance(frame, (pa.Table, pa.RecordBatch)) else pa.table(frame)
    else:
        raise TypeError(f"scaup.save takes a pandas or polars frame or an Arrow table, not {type(frame).__name__}.")
    return list(frame.schema.names), list(frame.columns)


def polars_table(polars: Any, frame: Any) -> Any:
    frame = (frame.to_frame() if isinstance(frame, polars.Series) else frame).lazy().collect()
    for name, kind in frame.schema.items():
        # polars would hand over their addresses.
        if kind == polars.Object:
            raise unsavable(name, "it holds Python objects")
        if str(kind) in ("Int128", "UInt128"):
            frame = frame.cast({name: polars.Decimal(MAX_DIGITS, 0)})
    return frame.to_arrow()


def pandas_columns(frame: Any) -> Iterator[tuple[str, Any]]:
    """The columns, after the levels of the index that hold more than row numbers."""
    if frame.ndim == 1:
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    index = frame.index
    for i, name in enumerate(index.names):
        level = index.get_level_values(i)
        if name is None and level.dtype.kind in "iu":
            continue
        # set_index(drop=False) leaves the same values in both places.
        if name in list(frame.columns) and level.equals(type(level)(frame[name])):
            continue
        yield str(name if name is not None else "index" if index.nlevels == 1 else f"level_{i}"), level
    for label, values in frame.items():
        parts = label if isinstance(label, tuple) else [label]
        yield "_".join(str(part) for part in parts if part != ""), values


def arrow_column(name: str, values: Any) -> Any:
    import pandas as pd

    # Arrow would store a period as a bare count, and the bins of pandas.cut as pairs.
    held = values.dtype.categories.dtype if isinstance(values.dtype, pd.CategoricalDtype) else values.dtype
    if isinstance(held, (pd.PeriodDtype, pd.IntervalDtype)):
        values = values.astype(object).map(str, na_action="ignore")
    try:
        try:
            column = pa.array(values, from_pandas=True)
        except OverflowError:
            column = pa.array(values, pa.decimal128(MAX_DIGITS, 0), from_pandas=True)
        if values.dtype == object and types.is_temporal(column.type):
            check_times(values.dropna(), column.type)
    except CONVERSION_ERRORS as error:
        raise unsavable(name, error) from None
    return column


def check_times(values: Any, kind: Any) -> None:
    """pyarrow goes by the first object, and drops from the others what its type cannot hold."""
    wanted = types.is_timestamp(kind), bool(getattr(kind, "tz", None))
    for value in values:
        if (isinstance(value, datetime), getattr(value, "tzinfo", None) is not None) != wanted:
            raise ValueError(f"{value!r} does not fit its type, {kind}")


def storable_type(kind: Any) -> Any:
    """The type to cast to. pyarrow's cast refuses to drop digits, where DuckDB would not say."""
    if types.is_dictionary(kind):
        return storable_type(kind.value_type)
    if types.is_float16(kind):
        return pa.float32()
    if types.is_decimal(kind):
        scale = min(max(kind.scale, 0), MAX_DIGITS)
        return pa.decimal128(min(max(kind.precision - kind.scale, 0) + scale, MAX_DIGITS), scale)
    if types.is_timestamp(kind) and kind.tz:
        return pa.timestamp("us", kind.tz)
    if types.is_duration(kind):
        return pa.duration("us")
    if types.is_struct(kind):
        return pa.struct([storable_field(field) for field in kind])
    if types.is_map(kind):
        return pa.map_(storable_field(kind.key_field), storable_field(kind.item_field))
    if types.is_fixed_size_list(kind):
        return pa.list_(storable_field(kind.value_field), kind.list_size)
    if types.is_list(kind):
        return pa.list_(storable_field(kind.value_field))
    if types.is_large_list(kind):
        return pa.large_list(storable_field(kind.value_field))
    return kind


def storable_field(field: Any) -> Any:
    return field.with_type(storable_type(field.type))
