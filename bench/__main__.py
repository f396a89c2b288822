"""Prints a Markdown table of medians, ratios and targets for each group of benchmarks."""

from __future__ import annotations

import argparse
import os
import platform
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path

from bench.agent import rounds
from bench.contenders import CONTENDERS, ROOT
from bench.grid import pages
from bench.growth import growth
from bench.load import load
from bench.measures import cells, launch, notebooks
from bench.pull import pull, pull_postgresql
from bench.python import frames
from bench.report import Row, comparison, replace_table
from bench.tpch import tpch
from bench.tracking import tracking

PAGE = ROOT / "docs" / "performance.md"
# From a count of repeats to the lines of a table.
Group = Callable[[int], Iterator[str]]


def compared(rows: Callable[[int], Iterator[Row]]) -> Group:
    return lambda repeats: comparison(rows(repeats))


GROUPS: dict[str, Group] = {
    "launch": compared(launch),
    "cells": compared(cells),
    "notebooks": compared(notebooks),
    "tpch": compared(tpch),
    "load": compared(load),
    "grid": compared(pages),
    "python": compared(frames),
    "agent": compared(rounds),
    "tracking": compared(tracking),
    "growth": growth,
}
# These need a server, so they run only when named.
ON_REQUEST = {"pull": compared(pull), "postgresql": compared(pull_postgresql)}


def main() -> None:
    every = GROUPS | ON_REQUEST
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="of the slowest work; quicker work gets more")
    parser.add_argument("--only", choices=every, nargs="+", action="extend", help="the groups to run")
    parser.add_argument("--update", action="store_true", help=f"write each table into docs/{PAGE.name}")
    options = parser.parse_args()

    print(", ".join(f"{name} {version(name)}" for name in ("ggsql-jupyter", "jupysql", "ipykernel", "duckdb")))
    with tempfile.TemporaryDirectory(prefix="scaup-bench-") as folder:
        isolate(Path(folder))
        for name in options.only or GROUPS:
            print(f"\n## {name}\n")
            start, lines = time.monotonic(), []
            for line in every[name](options.repeats):
                print(line, flush=True)
                lines.append(line)
            method = f"`make bench BENCH_FLAGS='--only {name} --repeats {options.repeats}'` on {machine()}."
            print(f"\n{method} It took {time.monotonic() - start:.0f} s.")
            if options.update:
                replace_table(PAGE, name, "\n".join([*lines, "", method]))


def machine() -> str:
    details = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", details.read_text()) if details.exists() else []
    return f"{platform.system()}, with {os.cpu_count()} cores of {names[0] if names else platform.machine()}"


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


main()
