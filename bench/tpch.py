"""TPC-H's 22 queries at scale 1, beside the floor, which runs them on the same engine and drops the rows."""

from __future__ import annotations

import base64
from collections.abc import Iterator

import pyarrow.ipc

from bench.client import TIMEOUT, Session, launched
from bench.contenders import FLOOR, SCAUP, Cell
from bench.measures import median_of_each
from bench.report import Row


def tpch(repeats: int) -> Iterator[Row]:
    with launched(SCAUP) as ours, launched(FLOOR) as floor:
        sessions = {SCAUP.name: ours, FLOOR.name: floor}
        ours.time(Cell("ATTACH 'tpch.duckdb'; CALL dbgen(sf = 1, catalog = 'tpch'); DETACH tpch"))
        for session in sessions.values():
            session.time(Cell("ATTACH 'tpch.duckdb' (READ_ONLY); USE tpch"))
        totals = dict.fromkeys(sessions, 0.0)
        for query in queries(ours):
            samples: dict[str, list[float]] = {name: [] for name in sessions}
            for _ in range(repeats + 1):
                for name, session in sessions.items():
                    samples[name].append(session.time(Cell(query)))
            for name, seconds in median_of_each({name: times[1:] for name, times in samples.items()}).items():
                totals[name] += seconds
    yield Row("TPC-H at scale 1, 22 queries", totals, 1 / 1.05, peer=FLOOR.name)


def queries(session: Session) -> list[str]:
    shown: list[str] = []
    session.client.execute_interactive(
        "SELECT query FROM tpch_queries()",
        timeout=TIMEOUT,
        output_hook=lambda message: shown.append(
            message["content"].get("data", {}).get("application/vnd.apache.arrow.stream", "")
        ),
    )
    return list(pyarrow.ipc.open_stream(base64.b64decode("".join(shown))).read_all()["query"].to_pylist())
