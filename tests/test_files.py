"""Files as other programs write and read them, and the way from a workbook to a report."""

import datetime
import decimal
import functools
import shutil
import sqlite3
import threading
import zipfile
from collections.abc import Iterator
from contextlib import closing
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import openpyxl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from harness import ROOT, Kernel, ScriptedModel, call, tool_results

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


def rows_of(kernel: Kernel, table: str) -> list[tuple[object, ...]]:
    kernel.run(f"%export {table} rows.parquet")
    return [tuple(row.values()) for row in pyarrow.parquet.read_table("rows.parquet").to_pylist()]


def test_an_old_workbook(kernel: Kernel) -> None:
    # So many long names split the table of strings over several records, some in mid-word.
    rows = [
        (f"Zoë {'ж' * (n % 3)}{'x' * (n % 90)} {n}", n / 8 - 3, datetime.date(2025, 1, n % 28 + 1), n % 2 == 0)
        for n in range(600)
    ]
    book = xlwt.Workbook()
    book.add_sheet("About").write(0, 0, "Made up")
    sheet = book.add_sheet("Data")
    day = xlwt.easyxf(num_format_str="DD/MM/YYYY")
    for r, row in enumerate([("name", "amount", "day", "even"), *rows]):
        for c, value in enumerate(row):
            sheet.write(r, c, value, day if c == 2 else xlwt.Style.default_style)
    book.save("old.xls")
    assert "Read the sheet Data" in kernel.run("%load old.xls").text
    assert rows_of(kernel, "old") == rows

    Path("cut.xls").write_bytes(Path("old.xls").read_bytes()[:9000])
    assert "cannot be read as a workbook" in kernel.fail("%load cut.xls")


def test_an_open_document(kernel: Kernel) -> None:
    def cell(shown: str, **stored: object) -> TableCell:
        made = TableCell(**stored)
        made.addElement(P(text=shown))
        return made

    table = Table(name="Data")
    for cells in (
        [cell("zip"), cell("share"), cell("day")],
        [
            cell("01067", valuetype="float", value=1067),
            cell("13%", valuetype="percentage", value=0.125),
            cell("31.12.25", valuetype="date", datevalue="2025-12-31"),
        ],
    ):
        row = TableRow()
        for one in cells:
            row.addElement(one)
        table.addElement(row)
    document = OpenDocumentSpreadsheet()
    document.spreadsheet.addElement(table)
    document.save("open.ods")
    kernel.run("%load open.ods as t")
    assert rows_of(kernel, "t") == [("01067", 0.125, datetime.date(2025, 12, 31))]


def test_a_sqlite_database(kernel: Kernel) -> None:
    with closing(sqlite3.connect("shop.db")) as db:
        db.executescript("CREATE TABLE items (id INTEGER, code); INSERT INTO items VALUES (1, '007'), (2, 8)")
        kernel.run("%load shop.db")
        db.executescript("CREATE VIEW costly AS SELECT id FROM items WHERE id > 1")
    assert rows_of(kernel, "shop") == [(1, "007"), (2, "8")]
    assert "2 tables: costly, items" in kernel.fail("%load shop.db")
    with zipfile.ZipFile("backup.zip", "w") as archive:
        archive.write("shop.db")
    kernel.run("%load backup.zip --table costly")
    assert rows_of(kernel, "costly") == [(2,)]


class Files(SimpleHTTPRequestHandler):
    """Serves a folder, also when it is asked as a proxy."""

    def translate_path(self, path: str) -> str:
        self.server.asked.append(path)
        return super().translate_path(urlsplit(path).path)

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def site(tmp_path: Path) -> Iterator[ThreadingHTTPServer]:
    Path("rates.csv").write_text("rate\n7\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=str(tmp_path))) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_link_goes_through_the_proxy(start_kernel, site: ThreadingHTTPServer) -> None:
    # Loopback addresses skip the proxy, and this one is the same server by another name.
    link = f"http://0.0.0.0:{site.server_port}/rates.csv"
    kernel = start_kernel(env={"HTTP_PROXY": f"http://127.0.0.1:{site.server_port}", "NO_PROXY": "", "no_proxy": ""})
    kernel.run(f"%load {link}")
    assert site.asked == [link]
    assert rows_of(kernel, "rates") == [(7,)]


def test_the_agent_needs_approval_for_a_link(kernel: Kernel, model: ScriptedModel, site: ThreadingHTTPServer) -> None:
    load = call("load_data", file_path=f"http://127.0.0.1:{site.server_port}/rates.csv", table_name="rates")
    model.script(load, load, "Not loaded.")
    assert "--allow download" in kernel.fail("%agent --allow load_data Load the rates")
    kernel.run("%agent Load the rates", answers=["no"])
    assert site.asked == []

    model.script(load, "Loaded.", load, "Loaded.")
    kernel.run("%agent Load the rates", answers=["y"])
    kernel.run("%agent --allow load_data,download Load them again")
    assert len(site.asked) == 2
    assert "Loaded 1 row" in tool_results(model)[-1]


def test_sheets_are_added_and_replaced(kernel: Kernel) -> None:
    book = openpyxl.Workbook()
    book.active.title = "Sales"
    book.active["C9"] = "old"
    summary = book.create_sheet("Summary")
    summary["A1"] = "=SUM(Sales!B:B)"
    summary.print_area = "A1:B2"
    book.save("book.xlsx")
    kernel.run("""sales << SELECT 'North' AS region, 1234567.891 AS revenue
%format revenue ,.2f --label "Revenue (EUR)"
%export sales book.xlsx --sheet Sales
%export sales book.xlsx --sheet Copy""")
    book = openpyxl.load_workbook("book.xlsx")
    assert book.sheetnames == ["Sales", "Summary", "Copy"]
    sales = book["Sales"]
    assert list(sales.values) == [("region", "Revenue (EUR)"), ("North", 1234567.891)]
    assert (sales["B2"].number_format, sales.freeze_panes) == ("#,##0.00", "A2")
    assert sales.column_dimensions["B"].width > len("1,234,567.89")
    assert book["Summary"]["A1"].value == "=SUM(Sales!B:B)"
    assert "$A$1:$B$2" in book["Summary"].print_area
    assert book.calculation.fullCalcOnLoad

    before = Path("book.xlsx").read_bytes()
    kernel.run("long << SELECT repeat('x', 40000) AS note")
    assert "32,767" in kernel.fail("%export long book.xlsx --sheet Sales")
    assert "cannot be made" in kernel.fail("%export sales book.xlsx --sheet a/b")
    assert Path("book.xlsx").read_bytes() == before

    kernel.run("%export sales new.xlsx --sheet Only\n%export sales new.xlsx --sheet only")
    assert openpyxl.load_workbook("new.xlsx").sheetnames == ["only"]
    Path("other.xlsx").write_text("mine")
    assert "cannot be kept" in kernel.fail("%export sales other.xlsx --sheet Sales")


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
