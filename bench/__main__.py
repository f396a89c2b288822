"""Prints a Markdown table of medians, ratios and targets."""

from __future__ import annotations

import argparse
import os
import platform
import tempfile
from importlib.metadata import version
from pathlib import Path

from bench.contenders import CONTENDERS, SCAUP
from bench.grid import pages
from bench.growth import FACTOR, growths
from bench.load import load
from bench.measures import Row, cells, launch, notebooks
from bench.pull import pull, pull_postgresql
from bench.tpch import tpch

GROUPS = {"launch": launch, "cells": cells, "notebooks": notebooks, "load": load, "grid": pages, "tpch": tpch}
# These need a server, so they run only when named.
ON_REQUEST = {"pull": pull, "postgresql": pull_postgresql}
GROWTH = "growth"
SCALES = {"ms": 1e3, "MB": 1e-6}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="of the slowest work; quicker work gets more")
    parser.add_argument("--only", choices=[*GROUPS, *ON_REQUEST, GROWTH], action="append", help="a group of rows")
    options = parser.parse_args()

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.", end=" ")
    print(f"JupySQL {version('jupysql')} on ipykernel {version('ipykernel')} and DuckDB {version('duckdb')}.")
    names = options.only or [*GROUPS, GROWTH]
    with tempfile.TemporaryDirectory(prefix="scaup-bench-") as folder:
        isolate(Path(folder))
        if compared := [name for name in names if name != GROWTH]:
            print_comparison(compared, options.repeats)
        if GROWTH in names:
            print_growth(options.repeats)


def isolate(folder: Path) -> None:
    """Work in the folder, away from the user's configuration and the network."""
    os.chdir(folder)
    os.environ.update(
        JUPYTER_PATH=str(folder),
        IPYTHONDIR=str(folder / "ipython"),
        SCAUP_HOME=str(folder / "home"),
        SCAUP_DISCOVER="off",
        SCAUP_OFFLINE="1",
        PLOOMBER_STATS_ENABLED="false",
        PLOOMBER_VERSION_CHECK_DISABLED="true",
    )
    for contender in CONTENDERS:
        contender.install(folder)


def print_comparison(groups: list[str], repeats: int) -> None:
    print_heading("Work", *(c.name for c in CONTENDERS), "Ratio", "Target", "Met")
    for name in groups:
        for row in (GROUPS | ON_REQUEST)[name](repeats):
            print_row(row)


def print_growth(repeats: int) -> None:
    print_heading("Usual work", "Time", f"At {FACTOR}x", "Growth", "Memory", f"At {FACTOR}x", "Growth")
    for growth in growths(repeats):
        figures = []
        for (usual, larger), unit in (growth.seconds, "ms"), (growth.peak_bytes, "MB"):
            figures += [quantity(usual, unit), quantity(larger, unit), f"{larger / usual:.1f}x"]
        print_line(growth.work, *figures)


def print_heading(work: str, *columns: str) -> None:
    print()
    print_line(work, *columns)
    print_line("---", *["---:"] * len(columns))


def print_row(row: Row) -> None:
    ratio = row.medians[row.peer] / row.medians[SCAUP.name]
    figures = (quantity(row.medians.get(c.name), row.unit) for c in CONTENDERS)
    print_line(row.work, *figures, f"{ratio:.3g}x", f"{row.target:g}x", "yes" if ratio >= row.target else "no")


def quantity(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    value *= SCALES[unit]
    return f"{value:,.{2 if value < 10 else 0}f} {unit}"


def print_line(work: str, *columns: str) -> None:
    print(f"| {work:<40} | " + " | ".join(f"{column:>9}" for column in columns) + " |", flush=True)


main()
