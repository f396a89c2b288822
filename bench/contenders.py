"""The kernels, and the cells with which each does the same work."""

from __future__ import annotations

import json
import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCAUP_BIN = ROOT / "bin" / "scaup"

ROWS = 10_000_000
CREATE_TABLE = f"""CREATE TABLE events AS
SELECT range AS id, range % 10 AS kind, 'user ' || (range % 1000) AS name, (hash(range) % 100000) / 100 AS amount
FROM range({ROWS})"""
# Each keeps a tenth of the rows. The engine can skip most of the table for the first, and none of it for the second.
FILTERS = {"a range of ids": f"id >= {ROWS - ROWS // 10}", "scattered rows": "kind = 3"}
FILTERED = "FROM events WHERE {filter}"
FILTERED_ROWS = ROWS // 10
BINS = 50


@dataclass(frozen=True)
class Cell:
    """Code, and text that its outputs must hold for its time to count."""

    code: str
    expect: str = ""


@dataclass(frozen=True)
class Contender:
    name: str
    argv: list[str]
    setup: list[str]
    sql_prefix: str
    page: Cell | None
    histogram: Cell
    shows_values: bool = True
    env: dict[str, str] = field(default_factory=dict)

    @property
    def kernel_name(self) -> str:
        return f"bench-{self.name.lower()}"

    def sql(self, query: str, expect: str = "") -> Cell:
        return Cell(self.sql_prefix + query, expect if self.shows_values else "")

    def install(self, data_dir: Path) -> None:
        folder = data_dir / "kernels" / self.kernel_name
        folder.mkdir(parents=True)
        program, *arguments = self.argv
        # A copy, as pip would install. Linux maps a file that the linker has just written in much larger pieces,
        # which would count some 30 MB of the shared program as the kernel's memory.
        if program != sys.executable:
            program = str(shutil.copy(program, folder))
        argv = [program, *arguments, "{connection_file}"]
        spec = {"argv": argv, "env": self.env, "display_name": self.name, "language": "sql"}
        (folder / "kernel.json").write_text(json.dumps(spec))


SCAUP = Contender(
    name="scaup",
    argv=[str(SCAUP_BIN), "kernel", "-f"],
    setup=[],
    sql_prefix="",
    page=Cell(f"SELECT * {FILTERED}", f'"rows": {FILTERED_ROWS},'),
    histogram=Cell(f"%chart histogram events --x amount --bins {BINS}", "image/png"),
)

JUPYSQL = Contender(
    name="JupySQL",
    argv=[sys.executable, "-m", "ipykernel_launcher", "-f"],
    setup=["%load_ext sql\n%sql duckdb://\n%config SqlMagic.displaylimit = 50"],
    sql_prefix="%%sql\n",
    # JupySQL shows no total, so it gets its quickest way to both: a LIMIT and a count.
    page=Cell(
        f"rows = %sql SELECT * {FILTERED} LIMIT 50\ntotal = %sql SELECT count(*) {FILTERED}\ndisplay(rows, total)",
        f"<td>{FILTERED_ROWS}</td>",
    ),
    histogram=Cell(f"%sqlplot histogram --table events --column amount --bins {BINS}", "image/png"),
)

GGSQL = Contender(
    name="ggsql",
    argv=[str(Path(sys.executable).with_name("ggsql-jupyter")), "-f"],
    setup=[],
    sql_prefix="",
    page=None,
    histogram=Cell(f"SELECT amount FROM events VISUALISE amount AS x DRAW histogram SETTING bins => {BINS}", "image/"),
    # ggsql at its fastest: it writes no log, and starts no graphics driver, so that it draws SVG.
    env={"RUST_LOG": "off", "VK_DRIVER_FILES": os.devnull, "__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull},
)

FLOOR = Contender(
    name="floor",
    argv=[str(ROOT / "bin" / "floor")],
    setup=[],
    sql_prefix="",
    page=Cell(f"SELECT * {FILTERED} LIMIT 50; SELECT count(*) {FILTERED}"),
    histogram=Cell(
        "SELECT min(amount), max(amount) FROM events;"
        f"SELECT floor(amount / {1000 / BINS}), count(*) FROM events GROUP BY 1"
    ),
    shows_values=False,
)

CONTENDERS = (SCAUP, GGSQL, JUPYSQL, FLOOR)
