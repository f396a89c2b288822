"""One session on a database, for the kernel that started this process.

Requests come on descriptor 3 and cancellations on 4, each a line of JSON. A reply goes to 5 in frames: a letter, a
length in four bytes, and that many bytes. R frames hold the rows as an Arrow stream, and one E frame holds the outcome.
"""

from __future__ import annotations

import contextlib
import io
import json
import os
import signal
import struct
import threading
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from bridge_session import Rows, Session

REQUESTS, CANCELLATIONS, REPLIES = 3, 4, 5
MAX_FRAME = 1 << 30


class Frames(io.RawIOBase):
    """Writes what it is given as frames of one kind."""

    def __init__(self, out: BinaryIO, kind: bytes) -> None:
        self.out, self.kind = out, kind

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        view = memoryview(data)
        for start in range(0, len(view), MAX_FRAME):
            part = view[start : start + MAX_FRAME]
            self.out.write(self.kind + struct.pack("<I", len(part)))
            self.out.write(part)
        return len(view)


class Server:
    def __init__(self, out: BinaryIO) -> None:
        self.out = out
        self.session: Session | None = None
        # A cancellation holds the lock, so that it cannot hit the next statement.
        self.lock = threading.Lock()
        self.running: int | None = None

    def answer(self, request: dict[str, Any]) -> None:
        self.running = request["id"]
        try:
            outcome = self.connect(request["connect"]) if "connect" in request else self.query(request["query"])
        except Exception as error:
            # SQLAlchemy wraps a driver's error, and adds the statement and a link.
            cause = getattr(error, "orig", None) or error
            outcome = {"error": str(cause).strip() or repr(cause), "missing": isinstance(cause, ModuleNotFoundError)}
        with self.lock:
            self.running = None
        Frames(self.out, b"E").write(json.dumps(outcome).encode())
        self.out.flush()

    def connect(self, request: dict[str, Any]) -> dict[str, Any]:
        from bridge_adbc import Adbc
        from bridge_alchemy import Alchemy

        # The address is in SQLAlchemy's form unless it says otherwise, so its dialect comes first.
        scheme, route = request["scheme"], request["route"]
        if not route:
            route = "adbc" if not Alchemy.has(scheme) and Adbc.has(scheme) else "sqlalchemy"
        self.session = Adbc(request) if route == "adbc" else Alchemy(request)
        return {"route": route}

    def query(self, request: dict[str, Any]) -> dict[str, Any]:
        assert self.session is not None
        with self.session.run(request) as result:
            if isinstance(result, int):
                return {"changed": result}
            self.send(result)
        return {}

    def send(self, rows: Rows) -> None:
        import pyarrow as pa

        writer = pa.ipc.new_stream(Frames(self.out, b"R"), rows.schema)
        for batch in rows.batches:
            writer.write_batch(batch)
            self.out.flush()
        writer.close()
        # The kernel must have the rows while the cursor closes, which can take a cancellation.
        self.out.flush()

    def watch_cancellations(self) -> None:
        interrupted = False
        for line in os.fdopen(CANCELLATIONS, "rb"):
            message = json.loads(line)
            with self.lock:
                if message["id"] != self.running or self.session is None:
                    continue
                cancelled = False
                with contextlib.suppress(Exception):
                    cancelled = self.session.cancel()
                if not cancelled and message["force"] and not interrupted:
                    # Some drivers, such as Snowflake's, cancel only on Ctrl-C. It also ends this process.
                    interrupted = True
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def serve() -> None:
    for descriptor in REQUESTS, CANCELLATIONS, REPLIES:
        os.set_inheritable(descriptor, False)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    server = Server(os.fdopen(REPLIES, "wb"))
    threading.Thread(target=server.watch_cancellations, daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        for line in os.fdopen(REQUESTS, "rb"):
            server.answer(json.loads(line))
        if server.session is not None:
            server.session.close()
    # A driver's threads may never end.
    os._exit(0)
