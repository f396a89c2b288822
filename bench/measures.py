"""The work that is measured. Contenders take turns within each repeat, so that drift hits all alike."""

from __future__ import annotations

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import nbformat

from bench.client import Session, launched
from bench.contenders import (
    CONTENDERS,
    CREATE_TABLE,
    FILTERS,
    FLOOR,
    GGSQL,
    JUPYSQL,
    ROOT,
    SCAUP,
    SCAUP_BIN,
    Cell,
    Contender,
)
from bench.report import Row

SMALL_QUERIES = 20
MAX_PROGRAM_BYTES = 100e6
# ggsql shows no page of a large result, and has no target for a whole notebook.
WITHOUT_GGSQL = (SCAUP, JUPYSQL, FLOOR)


def medians(
    repeats: int, sample: Callable[[Contender], float], among: Sequence[Contender] = CONTENDERS
) -> dict[str, float]:
    """The median of each contender's samples, after one that warms caches and is dropped."""
    rounds = [{c.name: sample(c) for c in among} for _ in range(repeats + 1)][1:]
    return {c.name: statistics.median(samples[c.name] for samples in rounds) for c in among}


def time_and_memory(repeats: int, work: Sequence[tuple[Contender, Cell]]) -> tuple[dict[str, float], dict[str, float]]:
    """The medians of each cell's seconds and of its kernel's peak bytes, with a new kernel for each run."""
    seconds: dict[str, list[float]] = {contender.name: [] for contender, _ in work}
    peaks: dict[str, list[float]] = {contender.name: [] for contender, _ in work}
    for _ in range(repeats):
        for contender, cell in work:
            with launched(contender) as session:
                seconds[contender.name].append(session.time(cell))
                peaks[contender.name].append(session.peak_bytes())
    return median_of_each(seconds), median_of_each(peaks)


def median_of_each(samples: dict[str, list[float]]) -> dict[str, float]:
    return {name: statistics.median(values) for name, values in samples.items()}


@contextmanager
def all_launched() -> Iterator[dict[str, Session]]:
    with ExitStack() as stack:
        yield {c.name: stack.enter_context(launched(c)) for c in CONTENDERS}


def launch(repeats: int) -> Iterator[Row]:
    peaks: dict[str, list[float]] = {c.name: [] for c in CONTENDERS}

    def first_result(contender: Contender) -> float:
        start = time.perf_counter()
        with launched(contender) as session:
            session.time(contender.sql("SELECT 41 + 1", "42"))
            seconds = time.perf_counter() - start
            peaks[contender.name].append(session.peak_bytes())
        return seconds

    seconds = medians(5 * repeats, first_result)
    yield Row("Launch to first result", seconds, 1.5, peer=GGSQL.name)
    yield Row("Launch to first result", seconds, 15)
    yield Row("Peak memory after the first query", median_of_each(peaks), 2, "MB")
    sizes = {c.name: float(Path(c.argv[0]).stat().st_size) for c in (SCAUP, FLOOR)}
    yield Row("Size of the program", {**sizes, "the limit": MAX_PROGRAM_BYTES}, 1, "MB", peer="the limit")


def cells(repeats: int) -> Iterator[Row]:
    with all_launched() as sessions:
        round_trip = medians(100 * repeats, lambda c: sessions[c.name].time(c.sql("SELECT 41 + 1", "42")))
        for peer in GGSQL, JUPYSQL:
            yield Row("`SELECT 41 + 1`, round trip", round_trip, 5, peer=peer.name)
        for contender in CONTENDERS:
            sessions[contender.name].time(contender.sql(CREATE_TABLE))
        for name, condition in FILTERS.items():
            page = medians(10 * repeats, partial(time_page, sessions, condition), WITHOUT_GGSQL)
            yield Row(f"50 rows and the count of 10M, filtered to {name}", page, 4)
        histogram = medians(3 * repeats, lambda c: sessions[c.name].time(c.histogram))
        yield Row("Histogram of 10M values", histogram, 8, peer=GGSQL.name)
        yield Row("Histogram of 10M values", histogram, 2.5)


def time_page(sessions: dict[str, Session], condition: str, contender: Contender) -> float:
    assert contender.page
    return sessions[contender.name].time(Cell(contender.page.code.format(filter=condition), contender.page.expect))


def notebooks(repeats: int) -> Iterator[Row]:
    papermill = Path(sys.executable).with_name("papermill")
    for contender in WITHOUT_GGSQL:
        write_small_queries(contender)
    under_papermill = medians(repeats, lambda c: time_program(papermill, f"{c.name}.ipynb", "out.ipynb"), WITHOUT_GGSQL)
    yield Row(f"{SMALL_QUERIES} small queries under papermill", under_papermill, 1.4)
    alone = statistics.median(time_program(SCAUP_BIN, "run", "scaup.ipynb", "out.ipynb") for _ in range(repeats))
    yield Row("The same under `scaup run`", {SCAUP.name: alone, JUPYSQL.name: under_papermill[JUPYSQL.name]}, 20)


def write_small_queries(contender: Contender) -> None:
    query = "SELECT range % 5 AS bucket, sum(range) AS total FROM range({}) GROUP BY 1 ORDER BY 1"
    queries = [contender.sql(query.format(1000 + n)).code for n in range(SMALL_QUERIES)]
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code) for code in contender.setup + queries],
        metadata={"kernelspec": {"name": contender.kernel_name, "display_name": contender.name, "language": "sql"}},
    )
    nbformat.write(notebook, f"{contender.name}.ipynb")


def go_benchmark(package: str, name: str, times: int, pattern: str, count: int = 1) -> list[tuple[str, ...]]:
    """The matches of a pattern in what a package's benchmark prints."""
    flags = ["-test.run=^$", f"-test.bench={name}", f"-test.benchtime={times}x", f"-test.count={count}"]
    output = subprocess.check_output([ROOT / "bin" / f"{package}.test", *flags], cwd=ROOT / package, text=True)
    return re.findall(pattern, output)


def time_program(*argv: str | Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(argv, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return time.perf_counter() - start
