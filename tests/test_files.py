"""Files as other programs write and read them, and the way from a workbook to a report."""

import datetime
import decimal
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet

from harness import ROOT

TABLE = pa.table(
    {
        "id": [9007199254740993, None],
        "zip": ["01067", ""],
        "day": [datetime.date(2025, 12, 31), None],
        "amount": pa.array([decimal.Decimal("12345678901234567.89"), None], pa.decimal128(38, 2)),
    }
)


def test_pyarrow_reads_back_what_it_wrote(kernel):
    pyarrow.parquet.write_table(TABLE, "in.parquet")
    pyarrow.feather.write_feather(TABLE, "in.feather", compression="lz4", chunksize=1)
    with pa.ipc.new_stream("in.arrows", TABLE.schema) as stream:
        stream.write_table(TABLE)
    for name in ("in.parquet", "in.feather", "in.arrows"):
        kernel.run(f"%load {name} as t\n%export t out.parquet\n%export t out.arrow")
        assert pyarrow.parquet.read_table("out.parquet").to_pylist() == TABLE.to_pylist()
        assert pyarrow.feather.read_table("out.arrow").to_pylist() == TABLE.to_pylist()


def test_the_messy_workbook_becomes_a_report_for_one_region(scaup, command, tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path, dirs_exist_ok=True)
    scaup("run", "sales-report.ipynb", "south.ipynb", "-p", "region", "South")
    tidy = ("--no-input", "--TagRemovePreprocessor.remove_cell_tags=working")
    command("jupyter", "nbconvert", "--to", "html", *tidy, "south.ipynb")
    page = Path("south.html").read_text()
    assert all(part in page for part in ("South", "32,000", "data:image/png;base64", "Oolong"))
    assert "Skipped" not in page

    failed = scaup("run", "sales-report.ipynb", "none.ipynb", "-p", "region", "Atlantis", code=1)
    assert "The region has a target" in failed.stderr
