"""Each feature at ten times its usual size, within a cap on memory and the harness's limit on time."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import nbformat
import openpyxl
import pytest

from harness import call, read_notebook, write_notebook

ANSWER = "application/vnd.scaup.answer+json"
REPORT = "application/vnd.scaup.report+json"
CAP_MB = 1024


@pytest.fixture
def kernel(start_kernel):
    """A kernel that must never have held more than the cap, of which DuckDB may use a third."""
    started = start_kernel()
    started.run(f"SET memory_limit = '{CAP_MB // 3}MB'")
    yield started
    status = dict(line.split(":") for line in Path(f"/proc/{started.process.pid}/status").read_text().splitlines())
    assert int(status["VmHWM"].split()[0]) < CAP_MB * 1024


def shop(n):
    return f"Shop{chr(65 + n // 26)}{chr(97 + n % 26)}"


def shops(count):
    rows = ", ".join(f"('{shop(n)}', {1000 + 37 * n})" for n in range(count))
    return f"shops << FROM (VALUES {rows}) t(shop, total)"


def test_an_answer_of_two_hundred_claims_is_checked_frozen_and_rerun(kernel, model, scaup):
    claims = [f"{shop(n % 50)} had a total of {1000 + 37 * (n % 50):,}, less than {shop(50)}." for n in range(200)]
    claims[150] = f"{shop(7)} had a total of {1000 + 37 * 9:,}."
    text = "\n\n".join(claims)
    model.script(call("query_sql", sql="FROM shops ORDER BY total"), text, text)
    write_notebook("asked.ipynb", shops(51), "%agent How did the shops do?")
    scaup("run", "asked.ipynb", "asked.ipynb")
    (answer,) = [o.data[ANSWER] for o in read_notebook("asked.ipynb").cells[1].outputs if ANSWER in o.get("data", {})]
    assert [shop(7) in warning["text"] for warning in answer["warnings"]] == [True]

    scaup("freeze", "asked.ipynb", "frozen.ipynb")
    frozen = read_notebook("frozen.ipynb").cells[-1].source
    kernel.run(f"{shops(51)};\nUPDATE shops SET total = 9999 WHERE shop = '{shop(3)}'")
    outdated = [passage["text"] for report in kernel.run(frozen).data(REPORT) for passage in report["outdated"]]
    assert sum(passage.startswith(f"{shop(3)} had a total of 9,999") for passage in outdated) == 4


def test_a_page_of_a_hundred_regions(kernel, scaup):
    data = "sales << SELECT 'R' || n % 100 AS region, n // 100 % 24 AS month, n AS amount FROM range(1000000) t(n)"
    report = (
        "%%report --each regions\n## {{region}}\n"
        "```sql months\nSELECT month, sum(amount) AS total\n"
        "FROM sales WHERE region = $region GROUP BY 1 ORDER BY 1\n```\n"
        "It sold {{sum(months.total):,.0f}}.\n\n{{months}}\n```chart\nline months --x month --y total\n```"
    )
    cells = [data, "regions << SELECT DISTINCT region FROM sales ORDER BY 1", report]
    notebook = read_notebook(write_notebook("review.ipynb", *cells))
    for cell in notebook.cells:
        cell.outputs = [
            nbformat.from_dict({key: value for key, value in output.items() if key != "transient"})
            for output in kernel.run(cell.source).outputs
        ]
    nbformat.write(notebook, "review.ipynb")
    scaup("publish", "review.ipynb", "review.html")
    page = Path("review.html").read_text()
    assert page.count("It sold") == 100
    assert f"{sum(range(99, 10**6, 100)):,}" in page


def write_csv(rows):
    with Path("big.csv").open("w") as file:
        file.write("Sales, all regions\n\nid;amount;day\n")
        file.writelines(f"{n};{n % 9000},50 €;{n % 28 + 1:02}.03.2025\n" for n in range(rows))
    return "big.csv"


def write_zip(rows):
    with zipfile.ZipFile("big.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(write_csv(rows))
    return "big.zip"


def write_jsonl(rows):
    with Path("big.jsonl").open("w") as file:
        file.writelines(json.dumps({"id": n, "tags": ["a", str(n)]}) + "\n" for n in range(rows))
    return "big.jsonl"


def write_sqlite(rows):
    with closing(sqlite3.connect("big.db")) as connection, connection:
        connection.execute("CREATE TABLE big (id INTEGER, name)")
        connection.executemany("INSERT INTO big VALUES (?, ?)", ((n, f"name {n}") for n in range(rows)))
    return "big.db"


def write_xlsx(rows):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["id", "name"])
    for n in range(rows):
        sheet.append([n, f"name {n}"])
    book.save("big.xlsx")
    return "big.xlsx"


@pytest.mark.parametrize(
    ("write", "rows"),
    [
        (write_csv, 5 * 10**6),
        (write_zip, 5 * 10**6),
        (write_jsonl, 2 * 10**6),
        (write_sqlite, 5 * 10**6),
        (write_xlsx, 10**6),
    ],
)
def test_a_large_file_is_loaded_whole(kernel, write, rows):
    kernel.run(f"%load {write(rows)}")
    assert str(rows * (rows - 1) // 2) in kernel.run("SELECT sum(id)::VARCHAR FROM big").text


def test_a_small_zip_that_unpacks_without_end_is_refused(kernel):
    with zipfile.ZipFile("zeros.zip", "w", zipfile.ZIP_DEFLATED) as archive, archive.open("zeros.csv", "w") as file:
        for _ in range(1200):
            file.write(bytes(1 << 20))
    assert "zeros" in kernel.fail("%load zeros.zip")
