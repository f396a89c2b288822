"""How time and memory grow with ten times the usual work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from statistics import median

from bench.client import launched
from bench.contenders import SCAUP, Cell
from bench.report import heading, line, quantity

FACTOR = 10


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


WORKS: list[tuple[str, int, Callable[[int], list[str]]]] = [
    ("rows: store, sort, describe, chart, export, load", 500_000, rows),
    ("columns: store, show, describe, export, load", 100, columns),
    ("tables: store and list", 100, tables),
    ("cells", 200, cells),
    ("rows of `VALUES` in one query", 2000, long_query),
    ("statements in one cell", 500, long_script),
]


def growth(repeats: int) -> Iterator[str]:
    yield from heading("Usual work", "Time", f"At {FACTOR}x", "Growth", "Peak memory", f"At {FACTOR}x", "Growth")
    for what, usual, notebook in WORKS:
        figures = []
        small, large = (measure(notebook(count), repeats) for count in (usual, FACTOR * usual))
        for before, after, unit in zip(small, large, ("ms", "MB")):
            figures += [quantity(before, unit), quantity(after, unit), f"{after / before:.1f}x"]
        yield line(f"{usual:,} {what}", *figures)


def measure(notebook: list[str], repeats: int) -> tuple[float, float]:
    seconds, peaks = [], []
    for _ in range(repeats):
        with launched(SCAUP) as session:
            seconds.append(sum(session.time(Cell(code)) for code in notebook))
            peaks.append(session.peak_bytes())
    return median(seconds), median(peaks)
