"""How time and memory grow with ten times the usual work."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import nbformat
import psutil

from bench import load
from bench.client import Session, launched
from bench.contenders import SCAUP, SCAUP_BIN, Cell
from bench.measures import time_program
from bench.model import scripted_model
from bench.report import heading, line, quantity

FACTOR = 10
# From a size to the seconds and the peak bytes of one run.
Work = Callable[[int], tuple[float, float]]


def rows(count: int) -> list[str]:
    return [
        f"t << SELECT range AS id, 'user ' || (range % 1000) AS name, hash(range) % 9973 AS amount FROM range({count})",
        "FROM t ORDER BY amount",
        "%describe t",
        "%chart histogram t --x amount",
        "%export t rows.csv",
        "%load rows.csv",
    ]


def columns(count: int) -> list[str]:
    values = ", ".join(f"range + {n} AS c{n}" for n in range(count))
    return [f"t << SELECT {values} FROM range(1000)", "FROM t", "%describe t", "%export t wide.csv", "%load wide.csv"]


def tables(count: int) -> list[str]:
    return [f"t{n} << SELECT {n} AS id, 'a' AS name" for n in range(count)] + ["%tables"]


def cells(count: int) -> list[str]:
    return [f"SELECT {n} AS n" for n in range(count)]


def long_query(count: int) -> list[str]:
    return ["FROM (VALUES\n" + ",\n".join(f"({n}, 'name {n}') -- row {n}\n" for n in range(count)) + ")"]


def long_script(count: int) -> list[str]:
    return ["CREATE TABLE t (n INT);\n" + "".join(f"INSERT INTO t VALUES ({n});\n" for n in range(count))]


def in_kernel(notebook: Callable[[int], list[str]]) -> Work:
    def work(count: int) -> tuple[float, float]:
        with launched(SCAUP) as session:
            return sum(session.time(Cell(code)) for code in notebook(count)), session.peak_bytes()

    return work


def untidy_csv(count: int) -> tuple[float, float]:
    """A title above the header, semicolons, decimal commas, days first, and marks for missing values."""
    lines = (
        f"{n};{n % 28 + 1:02}.{n % 12 + 1:02}.2024;{n % 9 + 1}.{n % 1000:03},{n % 100:02};{n % 7 or 'N/A'};Köln\n"
        for n in range(count)
    )
    Path("untidy.csv").write_text("Sales report\n\nid;day;amount;units;shop\n" + "".join(lines), encoding="utf-8")
    return time_load("untidy.csv", count)


def exported(name: str) -> Work:
    def work(count: int) -> tuple[float, float]:
        path = f"{count}-{name}"
        if not Path(path).exists():
            with launched(SCAUP) as session:
                session.time(Cell(f"t << {load.ROWS.format(count)};\n%export t {path}"))
        return time_load(path, count)

    return work


def time_load(path: str, count: int) -> tuple[float, float]:
    with launched(SCAUP) as session:
        return session.time(Cell(f"%load {path}", f"Loaded {count:,} rows")), session.peak_bytes()


SHOPS = [f"Shop{letter}{second}" for letter in "ABCD" for second in "abcde"]
CREATE_SHOPS = "shops << FROM (VALUES {}) t(shop, total)".format(
    ", ".join(f"('{shop}', {1000 + 37 * n})" for n, shop in enumerate(SHOPS))
)
QUESTION = Cell("%agent How did the shops do?", '"warnings": []')


@contextmanager
def ready_to_answer(sentences: int) -> Iterator[Session]:
    pairs = (n % (len(SHOPS) - 1) for n in range(sentences))
    text = "\n\n".join(f"{SHOPS[n]} had a total of {1000 + 37 * n}, which is less than {SHOPS[n + 1]}." for n in pairs)
    with scripted_model("FROM shops ORDER BY total", text) as model, launched(SCAUP, **model) as session:
        session.time(Cell(CREATE_SHOPS))
        yield session


def claims(sentences: int) -> tuple[float, float]:
    with ready_to_answer(sentences) as session:
        return session.time(QUESTION), session.peak_bytes()


def freezing(sentences: int) -> tuple[float, float]:
    with ready_to_answer(sentences) as session:
        session.time(QUESTION)
        seconds = session.time(Cell("%freeze"))
        return seconds + session.time(Cell(session.next_input, '"outdated": []')), session.peak_bytes()


def publishing(sections: int) -> tuple[float, float]:
    saved = f"{sections}-sections.ipynb"
    if not Path(saved).exists():
        report = "%%report\n```sql q\nFROM shops\n```\n## Part {}\n\n{{{{q.shop}}}} comes first.\n\n{{{{q}}}}"
        sources = [code for n in range(sections) for code in (report.format(n), "%chart bar shops --x shop --y total")]
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in (CREATE_SHOPS, *sources)])
        nbformat.write(notebook, saved)
        time_program(SCAUP_BIN, "run", saved, saved)
    start, peak = time.perf_counter(), 0
    # The peak that the system reports for a child starts from its parent's size, so it is sampled.
    program = psutil.Popen([SCAUP_BIN, "publish", saved, "page.html"], stdout=subprocess.DEVNULL)
    while program.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, program.memory_info().rss)
        time.sleep(0.001)
    seconds = time.perf_counter() - start
    if program.returncode or Path("page.html").read_text().count("comes first") != sections:
        sys.exit(f"{saved} was not published whole")
    return seconds, peak


WORKS: list[tuple[str, int, Work]] = [
    ("rows: store, sort, describe, chart, export, load", 500_000, in_kernel(rows)),
    ("columns: store, show, describe, export, load", 100, in_kernel(columns)),
    ("tables: store and list", 100, in_kernel(tables)),
    ("cells", 200, in_kernel(cells)),
    ("rows of `VALUES` in one query", 2000, in_kernel(long_query)),
    ("statements in one cell", 500, in_kernel(long_script)),
    ("rows of untidy CSV: load", 100_000, untidy_csv),
    ("rows of JSONL: load", 50_000, exported("rows.jsonl")),
    ("rows of xlsx: load", 10_000, exported("rows.xlsx")),
    ("sentences of an answer: check", 20, claims),
    ("sentences of an answer: freeze and rerun", 20, freezing),
    ("reports, each with a chart: publish", 10, publishing),
]


def growth(repeats: int) -> Iterator[str]:
    yield from heading("Usual work", "Time", f"At {FACTOR}x", "Growth", "Peak memory", f"At {FACTOR}x", "Growth")
    for what, usual, work in WORKS:
        figures = []
        small, large = (measure(work, count, repeats) for count in (usual, FACTOR * usual))
        for before, after, unit in zip(small, large, ("ms", "MB")):
            figures += [quantity(before, unit), quantity(after, unit), f"{after / before:.1f}x"]
        yield line(f"{usual:,} {what}", *figures)


def measure(work: Work, count: int, repeats: int) -> tuple[float, float]:
    seconds, peaks = zip(*(work(count) for _ in range(repeats)))
    return median(seconds), median(peaks)
