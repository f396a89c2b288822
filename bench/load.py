"""%load of clean files, beside the fastest reader of each: DuckDB's default one, or polars with fastexcel."""

from __future__ import annotations

import os
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import polars

from bench.client import launched
from bench.contenders import FLOOR, SCAUP, Cell
from bench.measures import time_and_memory
from bench.report import Row

BYTES_PER_ROW = 95
CSV_ROWS = int(os.environ.get("BENCH_CSV_MB", "285")) * 1_000_000 // BYTES_PER_ROW
JSON_ROWS = CSV_ROWS // 3
SHEET_ROWS = 200_000
SHEET_MEMORY = 300e6
ROWS = """SELECT range AS id, 'user ' || hash(range) % 100000 AS name,
    ['north', 'south', 'east', 'west'][1 + range % 4] AS region, hash(range) % 10000000 / 100 AS amount,
    hash(range + 1) % 500 AS quantity, DATE '2020-01-01' + (range % 2000)::INT AS day,
    TIMESTAMP '2020-01-01' + to_seconds(range) AS seen, range % 3 = 0 AS paid, 'a note, number ' || range % 977 AS note
FROM range({})"""


def load(repeats: int) -> Iterator[Row]:
    yield from text_file(repeats, "clean.csv", CSV_ROWS, 1.3)
    yield from text_file(repeats, "clean.jsonl", JSON_ROWS, 1.5)
    yield from workbook(repeats)


def write(name: str, rows: int) -> None:
    with launched(FLOOR) as session:
        session.time(Cell(f"COPY ({ROWS.format(rows)}) TO '{name}'"))


def loading(name: str, rows: int) -> Cell:
    return Cell(f"%load {name}", f"Loaded {rows:,} rows and 9 columns")


def text_file(repeats: int, name: str, rows: int, slowest: float) -> Iterator[Row]:
    write(name, rows)
    work = (SCAUP, loading(name, rows)), (FLOOR, Cell(f"CREATE TABLE clean AS FROM '{name}'"))
    seconds, peaks = time_and_memory(repeats, work)
    what = f"{Path(name).stat().st_size / 1e6:,.0f} MB of {Path(name).suffix[1:].upper()}"
    yield Row(f"`%load` of {what}", seconds, 1 / slowest, peer=FLOOR.name)
    yield Row("Peak memory of that", peaks, 1 / 1.5, "MB", peer=FLOOR.name)


def workbook(repeats: int) -> Iterator[Row]:
    # XlsxWriter shares its strings as Excel does.
    write("sheet.parquet", SHEET_ROWS)
    polars.read_parquet("sheet.parquet").write_excel("clean.xlsx")
    ours, theirs, peaks = [], [], []
    for _ in range(repeats):
        seconds, peak = time_and_memory(1, [(SCAUP, loading("clean.xlsx", SHEET_ROWS))])
        ours.append(seconds[SCAUP.name])
        peaks.append(peak[SCAUP.name])
        start = time.perf_counter()
        frame = polars.read_excel("clean.xlsx", engine="calamine")
        theirs.append(time.perf_counter() - start)
        assert frame.shape == (SHEET_ROWS, 9)
    times = {SCAUP.name: statistics.median(ours), "polars": statistics.median(theirs)}
    yield Row(f"`%load` of {SHEET_ROWS:,} rows of xlsx", times, 0.5, peer="polars")
    memory = {SCAUP.name: statistics.median(peaks), "the limit": SHEET_MEMORY}
    yield Row("Peak memory of that", memory, 1, "MB", peer="the limit")
