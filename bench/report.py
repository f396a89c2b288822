"""What a group of benchmarks gives, and its table in Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.contenders import FLOOR, JUPYSQL, SCAUP

SCALES = {"ms": 1e3, "MB": 1e-6}


@dataclass(frozen=True)
class Row:
    work: str
    # By name, for scaup, the peer and perhaps the floor.
    medians: dict[str, float]
    # How many times better than the peer scaup should be. Under 1, it may be that much worse.
    target: float
    unit: str = "ms"
    peer: str = JUPYSQL.name


def comparison(rows: Iterable[Row]) -> Iterator[str]:
    yield from heading("Work", "Peer", "scaup", "The peer", "The floor", "Ratio", "Target", "Met", text_columns=2)
    for row in rows:
        ratio = row.medians[row.peer] / row.medians[SCAUP.name]
        floor = None if row.peer == FLOOR.name else row.medians.get(FLOOR.name)
        yield line(
            row.work,
            row.peer,
            *(quantity(value, row.unit) for value in (row.medians[SCAUP.name], row.medians[row.peer], floor)),
            f"{ratio:.3g}x less" if ratio >= 1 else f"{1 / ratio:.3g}x more",
            f"{row.target:g}x less"
            if row.target > 1
            else "no more"
            if row.target == 1
            else f"{1 / row.target:.3g}x more",
            "yes" if ratio >= row.target else "**no**",
        )


def heading(*columns: str, text_columns: int = 1) -> Iterator[str]:
    yield line(*columns)
    yield "|" + "---|" * text_columns + "---:|" * (len(columns) - text_columns)


def line(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def quantity(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    value *= SCALES[unit]
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def replace_table(page: Path, group: str, text: str) -> None:
    """Put text between the comments that mark the group's place in the page."""
    start, end = f"<!-- bench {group} -->", "<!-- end -->"
    updated, count = re.subn(f"(?s){start}.*?{end}", lambda _: f"{start}\n\n{text}\n\n{end}", page.read_text())
    if count:
        page.write_text(updated)
    else:
        print(f"{page.name} has no place for this table. Mark one with {start} and {end}.")
