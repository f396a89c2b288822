"""The page of `scaup publish`, `scaup run IN.ipynb OUT.html` and `nbconvert --to scaup`."""

import base64
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from harness import ROOT, call, write_notebook

SALES = "sales << FROM (VALUES ('North', 'tea', 1200.5), ('North', 'mint', 30), ('Secretland', 'tea', 987654)) "
SALES += "t(region, product, net_amount)"
REPORT = """%%report
```sql everyone
SELECT region, sum(net_amount) AS total FROM sales GROUP BY 1
```
```sql own
SELECT product, net_amount FROM sales WHERE region = $region ORDER BY 2 DESC
```
# Review of {{region}}
It sold {{everyone[region=$region].total:$,.0f}}. {{while own.net_amount > 5000}}

A guess is {{untraced "42"}}. {{doubt "the month is not over"}}
```tiles
own.net_amount --from own[2].net_amount
```
```table
own --total
```
```chart
bar own --x product --y net_amount
```
```finding high
{{own.product}} leads.
```
```baseline
everyone.region: "North" "Secretland"
```"""
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def tagged(source, *tags, **fields):
    return new_code_cell(source, metadata={"tags": list(tags)}, **fields)


def review(*more):
    return write_notebook("in.ipynb", tagged("SET VARIABLE region = 'North'", "parameters"), SALES, REPORT, *more)


def content(path):
    """All that a page holds but its style, with its SVG images decoded."""
    text = re.sub(r"(?s)<head>.*?<title>|<style>.*?</style>", "", Path(path).read_text())
    return re.sub(r"data:image/svg\+xml;base64,([\w+/=]+)", lambda m: base64.b64decode(m[1]).decode(), text)


def test_the_three_ways_give_one_page(scaup, command, scaup_bin, monkeypatch):
    Path("logo.png").write_bytes(base64.b64decode(PIXEL))
    review(new_markdown_cell("![Our logo](logo.png) Grüße"), tagged("FROM sales LIMIT 1", "publish"))
    scaup("run", "in.ipynb", "ran.html")
    scaup("run", "in.ipynb", "out.ipynb")
    scaup("publish", "out.ipynb", "published.html")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    monkeypatch.setenv("PATH", f"{Path(scaup_bin).parent}{os.pathsep}{os.environ['PATH']}")
    command("jupyter", "nbconvert", "--execute", "--to", "scaup.nbconvert.PageExporter", "in.ipynb")
    assert Path("ran.html").read_text() == Path("published.html").read_text() == Path("in.html").read_text()
    assert PIXEL in content("in.html")


def test_the_workshop_is_absent_and_the_doubts_stay(scaup):
    Path("odd.csv").write_text("a,b\n" + "x,1\n" * 30 + "y,Secretland\n")
    review("FROM sales", "%load odd.csv", "%describe sales", "%findings", new_raw_cell("Secretland"))
    scaup("run", "in.ipynb", "out.html")
    page = content("out.html")
    for workshop in ("Secretland", "987", "SELECT", "VARCHAR", "DECIMAL", "Loaded", " ms<", ">net_amount", "<script"):
        assert workshop not in page
    for shown in (
        "Review of North</title>",
        "$1,231",
        "[outdated: ",
        "[untraced]",
        "[doubtful: the month is not over]",
    ):
        assert shown in page
    assert "b stays text" in page
    assert page.count("tea leads.") == 1
    assert re.search(r"<tfoot>.*Total.*1,230\.5", page)

    scaup("run", "in.ipynb", "out.html", "--sources")
    page = content("out.html")
    assert page.count("FROM sales WHERE region = $region") == 4
    assert "Secretland" not in page


def test_tags_override_the_default(scaup):
    write_notebook(
        "in.ipynb",
        "%format share .0% --label Part",
        tagged("SELECT 2025 AS year, 12345.678::DOUBLE AS net_sales, 0.256 AS share, NULL AS gap", "publish"),
        tagged("%%report\nSecret", "remove_cell"),
        new_markdown_cell("Secret", metadata={"tags": ["remove_cell"]}),
    )
    scaup("run", "in.ipynb", "out.html")
    page = content("out.html")
    cells = re.findall(r"<t[hd](?: [^>]*)?>([^<]*)", page)
    assert cells == ["Year", "Net sales", "Part", "Gap", "2025", "12,345.68", "26%", "\N{EN DASH}"]
    assert "Secret" not in page
    assert page.startswith('<!DOCTYPE html>\n<html lang="en">\nin</title>')


def test_an_answer_is_published_without_its_work(scaup, model):
    query = "SELECT region, sum(net_amount) AS total FROM sales GROUP BY 1"
    model.script(call("query_sql", sql=query), *["North sold 1,230.5. The target is 7,777."] * 3)
    write_notebook("in.ipynb", SALES, "%agent How much did North sell?")
    scaup("run", "in.ipynb", "out.html")
    page = content("out.html")
    assert "North sold 1,230.5" in page
    assert re.search(r"\[(untraced|doubtful)", page)
    assert not re.search("Secretland|987|SELECT|token|query_sql|%agent", page)


def test_a_frozen_report_stands_in_for_its_answer(scaup):
    released = ROOT / "tests" / "released" / "0.1.0"
    asked, frozen = (json.loads((released / name).read_text()) for name in ("answers.ipynb", "frozen.ipynb"))
    asked["cells"] += frozen["cells"]
    Path("in.ipynb").write_text(json.dumps(asked))
    scaup("publish", "in.ipynb", "out.html")
    assert content("out.html").count("sold most tea: $1,500") == 1


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("answers", ["sold most tea: $1,500", "South came second", "East sold least", "[untraced]"]),
        ("frozen", ["$1,500", "East sold least", "[untraced]", "Wording by the model"]),
        ("outputs", ["SOUTH", "<table>", "East trails", "Amounts are net."]),
    ],
)
def test_a_notebook_of_the_first_release(scaup, name, shown):
    scaup("publish", ROOT / "tests" / "released" / "0.1.0" / f"{name}.ipynb", "out.html")
    page = re.sub(r"base64,[\w+/=]+", "", content("out.html"))
    assert [text for text in shown if text not in page] == []
    assert '<img alt="Bar chart: Sales' in page
    assert not re.search("Loaded|SELECT|VARCHAR|tokens", page)


def test_text_stays_text_and_saved_html_is_not_copied(scaup):
    markup = "<img src=x onerror=alert(1)></table><script>alert(1)</script>"
    report = "%%report\n```sql q\nSELECT $v AS a\n```\n# {{v}}\n{{q}}\n```tiles\nq.a --label {{v}}\n```"
    pasted = new_markdown_cell(
        f"{markup}\n\n<!-- Secret --><p hidden>Secret</p><b onclick='alert(1)'>bold</b>\n\n"
        "[a](javascript:alert(1)) ![far](https://example.invalid/a.png) ![up](../a.png) ![](attachment:a.png)",
        attachments={"a.png": {"image/png": PIXEL}},
    )
    forms = {"text/html": markup, "text/markdown": markup, "text/plain": "x"}
    saved = tagged("x", "publish", "skip-execution", outputs=[new_output("display_data", forms)])
    write_notebook("in.ipynb", f"SET VARIABLE v = '{markup}'", report, pasted, saved)
    remarks = scaup("run", "in.ipynb", "out.html").stderr
    page = content("out.html")
    assert page.count("&lt;script&gt;") == 6
    assert not re.search(r"<script|<[^>]*\bon\w+=[^>\"]*>|javascript:|Secret|src=\"(?!data:)", page)
    assert "<b>bold</b>" in page
    assert PIXEL in page
    assert remarks.count("is not on the page") == 3


@pytest.mark.parametrize(("last", "flags"), [("FROM nowhere", []), ("SELECT 1", ["--strict"])])
def test_a_failed_run_leaves_the_earlier_page(scaup, last, flags):
    review(last)
    Path("out.html").write_text("earlier")
    scaup("run", "in.ipynb", "out.html", *flags, code=1)
    scaup("run", "in.ipynb", "out.ipynb", *flags, code=1)
    assert "it failed" in scaup("publish", "out.ipynb", "out.html", code=1).stderr
    assert Path("out.html").read_text() == "earlier"


def test_what_cannot_be_published_is_refused(scaup):
    review()
    assert "cell 3: it has not been run" in scaup("publish", "in.ipynb", "out.html", code=1).stderr
    assert ".html" in scaup("publish", "in.ipynb", "in.ipynb", code=1).stderr
    assert ".pdf" in scaup("run", "in.ipynb", "out.pdf", code=1).stderr
    write_notebook("in.ipynb", "SELECT 1")
    assert "nothing for a reader" in scaup("run", "in.ipynb", "out.html", code=1).stderr
    assert not list(Path().glob("out.*"))


def test_the_example_fits_a_phone_and_fetches_nothing(scaup, page):
    shutil.copytree(ROOT / "notebooks", "notebooks")
    scaup("run", "notebooks/regions.ipynb", "Europe.html", "-p", "region", "Europe")
    assert not re.search("China|Asia|Nigeria", content("Europe.html"))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(Path("Europe.html").resolve().as_uri())
    assert page.title() == "Europe: health and income in 2007"
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    # A chart is laid out for the screen, so its text is not shrunk.
    scales = page.evaluate("[...document.images].map(image => image.width / image.naturalWidth)")
    assert len(scales) == 2
    assert min(scales) > 0.9
    # The total of a ratio is the region's own figure.
    assert page.locator("tfoot td").nth(2).inner_text() == page.locator(".tiles .value").nth(2).inner_text()
    page.get_by_role("navigation").get_by_text("Countries").click()
    assert page.evaluate("scrollY") > 0


def test_a_page_from_cells_that_ran_out_of_order_is_warned_of(scaup):
    write_notebook("in.ipynb", "t << SELECT 1 AS n", "FROM t", "%%report\n```table\nt\n```")
    scaup("run", "in.ipynb", "in.ipynb")
    assert not scaup("publish", "in.ipynb", "out.html").stderr
    Path("in.ipynb").write_text(Path("in.ipynb").read_text().replace('"execution_count": 1', '"execution_count": 4'))
    assert "cell 3 is on it, and cell 1 above it ran later" in scaup("publish", "in.ipynb", "out.html").stderr
