"""10M rows between the database and Python, beside DuckDB's own client, which has both in one process."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench.client import Session, launched
from bench.contenders import CREATE_TABLE, JUPYSQL, ROWS, SCAUP, Cell, Contender
from bench.measures import medians
from bench.report import Row

OURS = replace(SCAUP, setup=[f"%config python='{sys.executable}'", CREATE_TABLE])
THEIRS = replace(JUPYSQL, setup=[f"import duckdb\nduckdb.execute({CREATE_TABLE!r})"])
PEER = "DuckDB in Python"
COUNT = "SELECT count(*) FROM saved"
THEIR_SAVE = f"duckdb.execute('CREATE OR REPLACE TABLE saved AS FROM rows')\nduckdb.sql({COUNT!r}).fetchall()"
OUR_SAVE = f"scaup.save('saved', rows)\nscaup.sql({COUNT!r}, arrow=True)"
# Each save stores the rows that the read before it gave.
WORK = {
    "`scaup.sql` of 10M rows as Arrow": (
        "len(rows := scaup.sql('FROM events', arrow=True))",
        "len(rows := duckdb.sql('FROM events').to_arrow_table())",
    ),
    "`scaup.save` of that Arrow table": (OUR_SAVE, THEIR_SAVE),
    "`scaup.sql` of 10M rows as a pandas frame": (
        "len(rows := scaup.sql('FROM events'))",
        "len(rows := duckdb.sql('FROM events').df())",
    ),
    "`scaup.save` of that frame": (OUR_SAVE, THEIR_SAVE),
}


def frames(repeats: int) -> Iterator[Row]:
    with launched(OURS) as our_session, launched(THEIRS) as their_session:
        for work, (ours, theirs) in WORK.items():
            cells = {OURS.name: (our_session, "%%python\n" + ours), THEIRS.name: (their_session, theirs)}
            seconds = medians(repeats, partial(time_cell, cells), (OURS, THEIRS))
            yield Row(work, {OURS.name: seconds[OURS.name], PEER: seconds[THEIRS.name]}, 1 / 1.5, peer=PEER)


def time_cell(cells: dict[str, tuple[Session, str]], contender: Contender) -> float:
    session, code = cells[contender.name]
    return session.time(Cell(code, str(ROWS)))
