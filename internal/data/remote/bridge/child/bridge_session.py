"""What the two routes to a database share."""

from __future__ import annotations

import contextlib
import decimal
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa

CURSOR = "scaup_rows"
BATCH_ROWS = 8192


class Rows(NamedTuple):
    schema: pa.Schema
    batches: Iterable[pa.RecordBatch]


class Session(ABC):
    @contextlib.contextmanager
    def run(self, request: dict[str, Any]) -> Iterator[Rows | int]:
        """Give a statement's rows, or else how many it changed. The kernel's queryRequest names the fields."""
        if request["sql"] is None:
            yield listing(self.columns(), request["limit"])
            return
        args = [python_value(arg) for arg in request["args"] or []]
        if len(request["sql"]) != len(args) + 1:
            raise ValueError("the statement holds a NUL character")
        if request["cursor_rows"]:
            request["sql"][0] = f"DECLARE {CURSOR} CURSOR FOR {request['sql'][0]}"
        with contextlib.ExitStack() as stack:
            result = self.execute(request, args, stack)
            # DuckDB reports on a statement in a table.
            if isinstance(result, Rows) and not request["reads"] and result.schema.names in (["Success"], ["Count"]):
                result = sum(count or 0 for batch in result.batches for count in batch[0].to_pylist())
            # So does ClickHouse.
            if isinstance(result, Rows) and not request["reads"] and "written_rows" in result.schema.names:
                result = sum(int(count) for batch in result.batches for count in batch["written_rows"].to_pylist())
            yield result

    @abstractmethod
    def execute(self, request: dict[str, Any], args: list[Any], stack: contextlib.ExitStack) -> Rows | int:
        """Start a statement. The stack is closed once its rows have been read."""

    @abstractmethod
    def columns(self) -> Iterator[tuple[str, str, str, str]]:
        """Give each column's schema, table, name and type, table by table."""

    @abstractmethod
    def cancel(self) -> bool:
        """Stop the running statement, from another thread. False means that the driver cannot."""

    @abstractmethod
    def close(self) -> None: ...


def listing(columns: Iterator[tuple[str, str, str, str]], limit: int) -> Rows:
    schema = pa.schema([(name, pa.string()) for name in ("schema", "table", "column", "type")])
    rows = [dict(zip(schema.names, column)) for _, column in zip(range(limit), columns)]
    return Rows(schema, [pa.RecordBatch.from_pylist(rows, schema)])


def with_markers(parts: list[str], marker: str) -> str:
    """Join a statement's parts by a marker, in which {} is the parameter's number."""
    return parts[0] + "".join(marker.format(number) + part for number, part in enumerate(parts[1:], 1))


def python_value(arg: Any) -> Any:
    """Convert a variable that came as its DuckDB type and text."""
    if not isinstance(arg, dict):
        return arg
    text, kind = arg["Text"], arg["Type"]
    if kind == "DOUBLE":
        return float(text)
    if kind.startswith("DECIMAL"):
        return decimal.Decimal(text)
    if kind == "TIME":
        return pa.scalar(f"1970-01-01 {text}").cast(pa.timestamp("us")).as_py().time()
    types = {
        "DATE": pa.date32(),
        "TIMESTAMP": pa.timestamp("us"),
        "TIMESTAMP WITH TIME ZONE": pa.timestamp("us", "UTC"),
    }
    return pa.scalar(text).cast(types[kind]).as_py()
