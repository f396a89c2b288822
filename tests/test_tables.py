"""Saved tables with no kernel: in JupyterLab, and in nbconvert's HTML, Markdown and PDF."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser import clipboard
from harness import needs, write_notebook

# Each column is in ascending order, and would not be if it were sorted as text or as doubles.
ORDERED = """FROM (VALUES
    (-10::HUGEINT, -2.5::DECIMAL(38,2), '-inf'::DOUBLE, '0044-03-15 (BC)'::DATE, INTERVAL '-1 day', '=1+1'),
    (9, 9.99, 2e-7, '0001-01-01', INTERVAL '30 hours', 'NULL'),
    (9007199254740992, 12345678901234567890.01, 1e21, '2024-01-01', INTERVAL '2 days', 'a "b"'),
    (9007199254740993, 12345678901234567890.02, 'inf', '10000-01-01', INTERVAL '10 days', 'from $7 to $9'),
    (10000000000000000, 100000000000000000000, 'nan', 'infinity', INTERVAL '1 year', 'z'),
    (NULL, NULL, NULL, NULL, NULL, NULL)
) t(big, exact, float, day, span, text)"""
TEXTS = ["from $7 to $9", r"a_b*c* \(x\) & 50% #1", "<b>x</b> | y", "--it's ~ {a} [b](c) @d"]
AWKWARD = "SELECT unnest(['" + "', '".join(text.replace("'", "''") for text in TEXTS) + "']) AS text, 1 AS a, NULL AS a"
SPACES = "SELECT unnest([' pad  ', 'two' || chr(10) || 'lines', chr(27) || '[0m', '', 'NULL', NULL]) AS text"
WIDE = "SELECT " + ", ".join(f"{10**6 + i} AS column_{i}" for i in range(20))


@pytest.fixture
def notebook(scaup):
    cells = [ORDERED + " ORDER BY hash(text)", AWKWARD, "%describe", SPACES, WIDE, "FROM range(0)", "FROM range(1, 12)"]
    scaup("run", write_notebook("in.ipynb", *cells), "saved.ipynb")
    return "saved.ipynb"


def column_of(table, index):
    return table.locator(f"tbody td:nth-child({index + 1})").all_text_contents()


def test_exported_html_sorts_exactly_filters_and_copies(notebook, command, page):
    command("jupyter-nbconvert", "--to", "html", notebook)
    # The export names MathJax and RequireJS on a CDN, which tables must do without.
    page.route(re.compile("^https?:"), lambda route: route.abort())
    page.goto(Path("saved.html").resolve().as_uri())
    page.screenshot(path="export.png", full_page=True)
    output = page.locator(".jp-OutputArea-output").first
    saved = column_of(output, 0)
    ascending = ["-10", "9", "9007199254740992", "9007199254740993", "10000000000000000"]
    for header in output.locator("th").all():
        for wanted in ([*ascending, "NULL"], [*reversed(ascending), "NULL"], saved):
            header.click()
            assert column_of(output, 0) == wanted, header.text_content()

    output.locator("th").first.press("Enter")
    expect(output).to_contain_text("Sorted the 6 shown rows")
    output.get_by_role("textbox").fill("2")
    expect(output).to_contain_text("4 of the 6 shown rows match")
    output.get_by_text("Copy").click()
    lines = clipboard(page).split("\n")
    assert [line.split("\t")[-1] for line in lines] == ["text", "'=1+1", "NULL", '"a ""b"""', "from $7 to $9"]
    assert lines[1].startswith("-10\t-2.50\t")


@pytest.mark.parametrize(("theme", "trusted"), [("Light", False), ("Dark", False), ("Dark", True)])
def test_a_saved_notebook_in_jupyterlab(notebook, command, lab, theme, trusted):
    if trusted:
        command("jupyter-trust", notebook)
    lab.page.set_viewport_size({"width": 1400, "height": 2100})
    lab.open(notebook, theme)
    expect(lab.output(6)).to_contain_text("Showing the saved rows")
    lab.page.screenshot(path="saved.png")
    assert column_of(lab.output(1), 0) == TEXTS
    expect(lab.page.locator("mjx-container")).to_have_count(0)
    expect(lab.output(0).locator("td").first).to_have_css("text-align", "right")
    expect(lab.output(0).locator("td").last).to_have_css("text-align", "left")
    assert lab.output(2).locator("td [title='4 rows'] div div").first.bounding_box()["width"] == 50
    for index in (0, 6):
        expect(lab.output(index).locator("input, button")).to_have_count(2 if trusted else 0)


def test_exported_markdown_keeps_each_table_in_one_html_block(notebook, command):
    command("jupyter-nbconvert", "--to", "markdown", notebook)
    tables = [line for line in Path("saved.md").read_text().splitlines() if "<table" in line]
    assert len(tables) == 7
    assert all(line.endswith(("</div>", "</script>")) for line in tables)


def test_a_pdf_holds_every_value(notebook, command):
    needs("pandoc"), needs("xelatex")
    command("jupyter-nbconvert", "--to", "pdf", "--no-input", notebook, timeout=600)
    text = command(needs("pdftotext"), "-layout", "saved.pdf", "-").stdout
    # TeX draws every apostrophe curled.
    text = text.replace("’", "'")
    for wanted in [*TEXTS, "12345678901234567890.02", "'NULL'", *(str(10**6 + i) for i in range(20))]:
        assert wanted in text
