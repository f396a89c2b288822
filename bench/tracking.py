"""What it costs to know what is out of date, from the Go benchmark that `make bench` compiles."""

from __future__ import annotations

from collections.abc import Iterator

from bench.contenders import SCAUP
from bench.measures import go_benchmark
from bench.report import Row

PEER = "scaup, not tracking"
WORK = {"constant": "`SELECT 41 + 1`", "read": "A read of the last of a chain of tables"}
RESULT = r"/(\w+)_after_(\d+)_cells.*\s([\d.]+) µs-tracked\s+([\d.]+)"


def tracking(repeats: int) -> Iterator[Row]:
    for work, cells, tracked, untracked in go_benchmark("magics", "Tracking", 500 * repeats, RESULT):
        seconds = {SCAUP.name: float(tracked) / 1e6, PEER: float(untracked) / 1e6}
        yield Row(f"{WORK[work]}, after {int(cells):,} cells", seconds, 1 / 1.05, peer=PEER)
