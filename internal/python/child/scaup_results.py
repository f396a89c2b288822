"""What %sql gives in a Python cell, with the methods of JupySQL's result."""

from __future__ import annotations

import builtins
import csv
import io
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from scaup_data import Error, call, require, sql

__tracebackhide__ = True

# One more than %config max_rows allows.
RENDERED_ROWS = 10_001


class Row(tuple[Any, ...]):
    """A tuple whose values are attributes too, by their column's name."""

    _fields: tuple[str, ...] = ()

    def __getattribute__(self, name: str) -> Any:
        # A column comes first, since `count` and `index` are methods of every tuple.
        fields = type(self)._fields
        return self[fields.index(name)] if name in fields else super().__getattribute__(name)

    def __reduce__(self) -> Any:
        return tuple, (tuple(self),)

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(type(self)._fields, self))

    _mapping = property(_asdict)


class ResultSet:
    """The rows of a query. DataFrame() gives them to pandas, and PolarsDataFrame() to polars."""

    __module__ = "scaup"

    def __init__(self, source: Any) -> None:
        """The source is an Arrow table, or a query that is run for one on first use."""
        self._source = source

    def arrow(self) -> Any:
        """The rows as a pyarrow Table."""
        if isinstance(self._source, str):
            try:
                self._source = sql(self._source, arrow=True)
            except Error as error:
                # Another try might read other rows under the same name.
                self._source = error
        if isinstance(self._source, Error):
            raise self._source
        return self._source

    @property
    def keys(self) -> list[str]:
        return list(self.arrow().column_names)

    field_names = keys

    @cached_property
    def _rows(self) -> list[Row]:
        from scaup_frames import as_duration, narrow_integers

        row = type("Row", (Row,), {"_fields": tuple(self.keys)})
        columns = [as_duration(narrow_integers(column)).to_pylist() for column in self.arrow().columns]
        return [row(values) for values in zip(*columns)]

    def __len__(self) -> int:
        return len(self.arrow())

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __eq__(self, other: object) -> bool:
        return self._rows == (other._rows if isinstance(other, ResultSet) else other)

    def __getitem__(self, key: Any) -> Any:
        """A row by its position, or by the value in its first column."""
        if isinstance(key, slice) or hasattr(key, "__index__"):
            return self._rows[key]
        found = [row for row in self if row[0] == key]
        if len(found) != 1:
            raise KeyError(f"{len(found)} rows start with {key!r}")
        return found[0]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"A result has no {name}. Call .DataFrame() or .PolarsDataFrame() for a frame.")

    def dict(self) -> builtins.dict[str, tuple[Any, ...]]:
        return {key: tuple(row[i] for row in self) for i, key in enumerate(self.keys)}

    def dicts(self) -> Iterator[builtins.dict[str, Any]]:
        return (row._asdict() for row in self)

    def DataFrame(self) -> Any:
        """A pandas frame. As in JupySQL, decimals become floats and dates timestamps. scaup.sql keeps both."""
        require("pandas", "DataFrame()")
        import pyarrow as pa
        from scaup_frames import narrow_integers, to_pandas

        def computable(column: Any) -> Any:
            column = narrow_integers(column)
            if pa.types.is_decimal(column.type):
                # Arrow's direct cast can miss the nearest float.
                return column.cast(pa.string()).cast(pa.float64())
            return column.cast(pa.timestamp("us")) if pa.types.is_date(column.type) else column

        return to_pandas(pa.table([computable(column) for column in self.arrow().columns], names=self.keys))

    def PolarsDataFrame(self, **options: Any) -> Any:
        require("polars", "PolarsDataFrame()")
        import polars
        import pyarrow as pa
        from scaup_frames import as_duration, narrow_integers

        columns = [as_duration(narrow_integers(column)) for column in self.arrow().columns]
        return polars.DataFrame(pa.table(columns, names=self.keys), **options)

    def csv(self, filename: str | None = None, encoding: str = "utf-8", **options: Any) -> str | None:
        """Write the rows to a file, or return their text. The options are those of csv.writer."""
        with Path(filename).open("w", newline="", encoding=encoding) if filename else io.StringIO() as file:
            csv.writer(file, **options).writerows([self.keys, *self])
            return file.getvalue() if isinstance(file, io.StringIO) else None

    def bar(self, key_word_sep: str = " ", title: str | None = None, **options: Any) -> Any:
        """Draw the last column of numbers with matplotlib, labelled by the other columns."""
        from scaup_plots import bar

        return bar(self, key_word_sep, title, **options)

    def pie(self, key_word_sep: str = " ", title: str | None = None, **options: Any) -> Any:
        """As bar, in slices."""
        from scaup_plots import pie

        return pie(self, key_word_sep, title, **options)

    def plot(self, title: str | None = None, **options: Any) -> Any:
        """Draw a line for each column of numbers with matplotlib, over the first column."""
        from scaup_plots import lines

        return lines(self, title, **options)

    def _repr_mimebundle_(self, **_: object) -> Any:
        from scaup_frames import storable_batches

        request = {"op": "render", "rows": len(self)}
        return call(request, storable_batches(self.arrow().slice(0, RENDERED_ROWS)))["value"]["Data"]

    def __repr__(self) -> str:
        try:
            return str(self._repr_mimebundle_()["text/plain"])
        except Error as error:
            return f"<ResultSet: {error}>"
