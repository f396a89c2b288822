"""The kernel's own share of an agent's round, from the Go benchmark that `make bench` compiles."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from bench.contenders import SCAUP
from bench.measures import go_benchmark
from bench.report import Row

LIMIT_SECONDS = 0.010


def rounds(repeats: int) -> Iterator[Row]:
    output = go_benchmark("agent", "Round", 100, r"turns=(\d+)/tables=(\d+).*\s([\d.]+) ms/round", repeats)
    samples: dict[str, list[float]] = defaultdict(list)
    for turns, tables, milliseconds in output:
        work = f"A round after {int(turns):,} turns" + (f", with {tables} tables" if tables != "1" else "")
        samples[work].append(float(milliseconds) / 1000)
    for work, seconds in samples.items():
        yield Row(work, {SCAUP.name: median(seconds), "the limit": LIMIT_SECONDS}, 1, peer="the limit")
