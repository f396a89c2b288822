"""Pages of the live grid over its comm, beside the query with which JupySQL would show the same rows."""

from __future__ import annotations

import itertools
import sys
import time
from collections.abc import Iterator
from statistics import median
from typing import Any

from bench.client import TIMEOUT, Session, launched
from bench.contenders import CREATE_TABLE, JUPYSQL, ROWS, SCAUP
from bench.report import Row

COMM_ID = "bench"
PAGE_ROWS = 100
AMOUNT = 3


class Grid:
    """Asks for pages of the table `events`, as the JupyterLab extension does."""

    def __init__(self, session: Session) -> None:
        self.client = session.client
        request = self.client.execute("FROM events")
        self.table = self._receive(request, "execute_result")["content"]["data"]["application/vnd.scaup.table+json"]
        self._send("comm_open", target_name="scaup.grid", data={})

    def time(self, offset: int, descending: bool | None) -> float:
        sort = [] if descending is None else [{"column": AMOUNT, "descending": descending}]
        page = {"op": "page", "id": self.table["id"], "offset": offset, "limit": PAGE_ROWS, "sort": sort}
        start = time.perf_counter()
        answer = self._receive(self._send("comm_msg", data=page), "comm_msg")
        seconds = time.perf_counter() - start
        if answer["content"]["data"]["total"] != ROWS or not answer["buffers"]:
            sys.exit(f"{page}\ngave {answer['content']}")
        return seconds

    def _send(self, kind: str, **content: Any) -> str:
        message = self.client.session.msg(kind, {"comm_id": COMM_ID, **content})
        self.client.shell_channel.send(message)
        return str(message["header"]["msg_id"])

    def _receive(self, request: str, kind: str) -> dict[str, Any]:
        while True:
            message = self.client.iopub_channel.get_msg(timeout=TIMEOUT)
            if message["parent_header"].get("msg_id") == request and message["msg_type"] == kind:
                return dict(message)


def pages(repeats: int) -> Iterator[Row]:
    with launched(SCAUP) as ours, launched(JUPYSQL) as peer:
        ours.time(SCAUP.sql(CREATE_TABLE))
        peer.time(JUPYSQL.sql(CREATE_TABLE))
        grid = Grid(ours)

        def row(work: str, requests: list[tuple[int, bool | None]]) -> Row:
            samples = [(grid.time(*request), time_peer(peer, *request)) for request in requests]
            medians = {SCAUP.name: median(s[0] for s in samples), JUPYSQL.name: median(s[1] for s in samples)}
            return Row(work, medians, 1)

        offsets = [ROWS * (i + 1) // (repeats + 1) for i in range(repeats)]
        # Each request of a row that turns the direction round finds no sorted copy to reuse.
        directions = itertools.cycle([True, False])
        yield row("A page anywhere in the result", [(offset, None) for offset in offsets])
        yield row("The first page after a new sort", [(0, next(directions)) for _ in offsets])
        jumps: list[tuple[int, bool | None]] = [(offset, next(directions)) for offset in offsets]
        yield row("The first jump deep into a new sort", jumps)
        yield row("Any later page of that sort", [(offset, jumps[-1][1]) for offset in offsets])


def time_peer(peer: Session, offset: int, descending: bool | None) -> float:
    order = "" if descending is None else f"ORDER BY amount {'DESC' if descending else 'ASC'}, id"
    return peer.time(JUPYSQL.sql(f"SELECT * FROM events {order} LIMIT {PAGE_ROWS} OFFSET {offset}", "user "))
