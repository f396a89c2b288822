"""The notebook's database: read it with `sql`, write to it with `save`, and share values through `variables`."""

from __future__ import annotations

import contextlib
import importlib
import json
import socket
import warnings
from collections.abc import Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any

from scaup_literals import identifier, literal

__all__ = ["Error", "save", "sql", "variables"]

# IPython leaves these frames out of tracebacks.
__tracebackhide__ = True

SOCKET = str(Path(__file__).with_name("data"))
SOCKET_BUFFER_BYTES = 1 << 20


class Error(Exception):
    """The notebook's database refused a query or a table."""

    __module__ = "scaup"


def sql(query: str, *, arrow: bool = False, params: Mapping[str, Any] | None = None) -> Any:
    """Run SQL on the notebook's database, and return the result as a pandas frame.

    With arrow=True it is a pyarrow Table. A statement that gives no rows returns None.
    $name in the query is params[name], or else the notebook's variable of that name.
    """
    if not isinstance(query, str):
        raise TypeError(f"scaup.sql takes the text of a query, not {type(query).__name__}.")
    require("pyarrow", "scaup.sql")
    if not arrow:
        require("pandas", "scaup.sql without arrow=True")
    literals = {name.lower(): literal(value) for name, value in (params or {}).items()}
    table = call({"op": "sql", "text": query, "literals": literals}).get("table")
    if arrow or table is None:
        return table
    from scaup_frames import to_pandas

    return to_pandas(table)


def save(name: str, frame: Any) -> None:
    """Store a pandas or polars frame, or an Arrow table, as the table `name`, in place of any that has the name.

    If that fails, the old table stays.
    """
    if not isinstance(name, str) or not name:
        raise TypeError('scaup.save takes a name and then a frame, as in scaup.save("scores", frame).')
    require("pyarrow", "scaup.save")
    from scaup_frames import storable_batches

    call({"op": "save", "text": name}, storable_batches(frame))


class Variables(MutableMapping):  # type: ignore[type-arg]
    """The notebook's variables, which SQL sets with SET VARIABLE and reads as $name. Names have no case."""

    def __getitem__(self, name: str) -> Any:
        require("pyarrow", "scaup.variables")
        # The read comes first, so that a cell which found no such variable depends on it too.
        value = sql(f"SELECT getvariable({literal(str(name))})", arrow=True).column(0)
        if str(name).lower() not in {known.lower() for known in self}:
            raise KeyError(name)
        from scaup_frames import to_value

        return to_value(value)

    def __setitem__(self, name: str, value: Any) -> None:
        call({"op": "sql", "text": f"SET VARIABLE {identifier(name)} = {literal(value)}"})

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        call({"op": "sql", "text": f"RESET VARIABLE {identifier(name)}"})

    def __iter__(self) -> Iterator[str]:
        return iter(call({"op": "variables"})["names"] or [])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)


variables = Variables()


def require(package: str, user: str) -> None:
    try:
        importlib.import_module(package)
    except ModuleNotFoundError as error:
        if error.name != package:
            raise
        raise ModuleNotFoundError(f"{user} needs {package}. Install it with: %pip install {package}") from None


def call(request: dict[str, Any], batches: Any = None) -> dict[str, Any]:
    """Send the kernel a request, with the rows of a RecordBatchReader. Rows that come back are the answer's "table".

    Leaving this in any way, as on an interrupt, hangs up, at which the kernel stops its work and undoes it.
    """
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(None)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SOCKET_BUFFER_BYTES)
        connection.connect(SOCKET)
        # A kernel that refuses the request stops reading, and its answer says why.
        with contextlib.suppress(ConnectionError):
            connection.sendall(json.dumps(request).encode() + b"\n")
            if batches is not None:
                send_batches(connection, batches)
        with connection.makefile("rb") as incoming:
            answer = read_answer(incoming)
            if answer.get("rows"):
                from pyarrow import ipc

                answer = {"table": ipc.open_stream(incoming).read_all(), **read_answer(incoming)}
    if "error" in answer:
        raise Error(answer["error"])
    if "warning" in answer:
        warnings.warn(answer["warning"], stacklevel=3)
    return answer


def read_answer(incoming: Any) -> dict[str, Any]:
    if line := incoming.readline():
        return dict(json.loads(line))
    raise Error("The cell ended before the database had answered.")


class Outgoing:
    """A socket as the file that pyarrow writes to, with no buffer that closing would send."""

    closed = False

    def __init__(self, connection: socket.socket) -> None:
        self.write = connection.sendall


def send_batches(connection: socket.socket, batches: Any) -> None:
    from pyarrow import ipc

    # Not `with`, which would mark the stream as whole after an error too.
    writer = ipc.new_stream(Outgoing(connection), batches.schema)
    for batch in batches:
        writer.write_batch(batch)
    writer.close()
