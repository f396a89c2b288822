"""%load of a clean CSV file, beside the bare engine's read_csv with types from the whole file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from bench.client import launched
from bench.contenders import FLOOR, SCAUP, Cell
from bench.measures import Row, time_and_memory

BYTES_PER_ROW = 95
ROWS = int(os.environ.get("BENCH_CSV_MB", "1000")) * 1_000_000 // BYTES_PER_ROW
WRITE = f"""COPY (SELECT range AS id, 'user ' || hash(range) % 100000 AS name,
    ['north', 'south', 'east', 'west'][1 + range % 4] AS region, hash(range) % 10000000 / 100 AS amount,
    hash(range + 1) % 500 AS quantity, DATE '2020-01-01' + (range % 2000)::INT AS day,
    TIMESTAMP '2020-01-01' + to_seconds(range) AS seen, range % 3 = 0 AS paid, 'a note, number ' || range % 977 AS note
FROM range({ROWS})) TO 'clean.csv'"""
LOADS = (
    (SCAUP, Cell("%load clean.csv", f"Loaded {ROWS:,} rows and 9 columns")),
    (FLOOR, Cell("CREATE TABLE clean AS FROM read_csv('clean.csv', sample_size = -1)")),
)


def load(repeats: int) -> Iterator[Row]:
    with launched(FLOOR) as session:
        session.time(Cell(WRITE))
    seconds, peaks = time_and_memory(max(1, repeats // 2), LOADS)
    size = f"{Path('clean.csv').stat().st_size / 1e6:,.0f} MB"
    yield Row(f"%load {size} of CSV, against the floor", seconds, 0.67, peer=FLOOR.name)
    yield Row("Peak memory of that, against the floor", peaks, 0.67, "MB", peer=FLOOR.name)
