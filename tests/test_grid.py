"""The live grid in real JupyterLab. Screenshots are left in each test's folder."""

import re

import pytest
from playwright.sync_api import expect

from browser import clipboard
from harness import ENDLESS, wait_until, write_notebook

# Enough rows that the scroll bar has to be scaled.
SALES = """sales << SELECT range AS id, ['north', 'south', 'east', 'east'][range % 4 + 1] AS region,
    CASE WHEN range % 10 != 3 THEN (range % 997 * (range % 13) / 4)::DECIMAL(9,2) END AS amount,
    DATE '2024-01-01' + (sqrt(range))::INT AS day
FROM range(300_000)"""
AWKWARD = """SELECT 9007199254740993 + range AS big, '<b>$5</b> and $6' AS big, ' pad ' AS padded,
    'a' || chr(9) || chr(8238) AS hidden, 'NULL' AS word, NULL AS nothing, [0.1::FLOAT] AS list FROM range(30)"""


class Grid:
    def __init__(self, output):
        self.output = output
        self.viewport = output.get_by_role("grid")
        self.footer = output.locator(".scaup-grid-total")
        self.note = output.locator(".scaup-grid-note")
        self.saved = output.locator("table")

    def cell(self, row, column):
        return self.output.locator(f"[data-row='{row}'][data-column='{column}']")

    def header(self, column):
        return self.output.locator(".scaup-grid-header").nth(column)

    def copy(self, action):
        self.output.page.evaluate("navigator.clipboard.writeText('')")
        action()
        wait_until(lambda: clipboard(self.output.page))
        return clipboard(self.output.page)


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_a_large_result_scrolls_sorts_filters_and_copies(lab, theme):
    lab.open(write_notebook("n.ipynb", SALES, "%describe sales", "FROM sales LIMIT 4"), theme)
    grid, keyboard = Grid(lab.run(0)), lab.page.keyboard
    expect(grid.footer).to_contain_text("300,000 rows")
    expect(grid.header(2)).to_contain_text("10% missing")
    expect(grid.header(3).locator(".scaup-grid-bar")).to_have_count(16)
    lab.run(1), lab.run(2)
    lab.page.screenshot(path="grid.png")
    brightness = grid.viewport.evaluate("node => parseInt(getComputedStyle(node).backgroundColor.slice(4))")
    assert (brightness < 128) == (theme == "Dark")

    grid.cell(1, 0).click()
    lab.page.mouse.wheel(0, 240)
    expect(grid.output.get_by_role("gridcell").first).to_have_text("10")
    keyboard.press("Control+ArrowDown")
    expect(grid.cell(299_999, 0)).to_have_text("299999")
    assert grid.output.get_by_role("gridcell").count() == 15 * 4
    keyboard.press("Shift+ArrowUp")
    keyboard.press("Shift+ArrowRight")
    assert grid.copy(lambda: keyboard.press("Control+c")) == "id\tregion\n299998\teast\n299999\teast"
    keyboard.type("dd")
    expect(lab.page.locator(".jp-CodeCell")).to_have_count(3)
    grid.viewport.evaluate("node => node.scrollTop = (node.scrollHeight - node.clientHeight) / 2")
    expect(grid.cell(150_000, 0)).to_have_text("150000")

    grid.header(0).get_by_text("id", exact=True).click(click_count=2)
    expect(grid.cell(0, 0)).to_have_text("299999")
    grid.cell(0, 1).click()
    keyboard.type("/SOU\n")
    expect(grid.footer).to_contain_text("75,000 of 300,000 rows")
    expect(grid.cell(0, 0)).to_have_text("299997")
    assert grid.copy(grid.output.get_by_text("Copy as SQL").click).endswith(
        "WHERE contains(lower(region), lower('SOU'))\nORDER BY id DESC NULLS LAST, row_number() OVER ()"
    )
    lab.page.screenshot(path="sorted.png")
    assert grid.copy(grid.output.get_by_role("button", name="Copy", exact=True).click).count("\n") == 50_000
    expect(grid.output).to_contain_text("only the first 50,000 rows")

    grid.header(2).get_by_role("textbox").fill("> lots")
    expect(grid.footer).to_contain_text('"lots" is not a number')
    grid.header(2).get_by_role("textbox").fill("< 0")
    expect(grid.footer).to_have_text(re.compile("^0 of 300,000"))
    grid.header(2).get_by_role("textbox").fill("null")
    expect(grid.cell(0, 2)).to_have_text("NULL")


def test_the_grid_says_why_it_shows_the_saved_rows(lab):
    lab.open(write_notebook("n.ipynb", SALES, ENDLESS, "UPDATE sales SET region = 'west'"))
    grid = Grid(lab.run(0))
    expect(grid.cell(0, 1)).to_have_text("north")

    lab.start(1)
    expect(grid.note).to_have_text("The kernel is busy.")
    grid.viewport.press("Control+ArrowDown")
    expect(grid.note).to_have_text("Showing the saved rows. The kernel is busy.")
    expect(grid.saved).to_be_visible()
    lab.page.screenshot(path="busy.png")
    lab.on_notebook("await panel.sessionContext.session.kernel.interrupt()")
    expect(grid.cell(299_999, 0)).to_be_visible()
    expect(grid.note).to_be_empty()

    lab.run(2)
    expect(grid.note).to_contain_text("These rows are from before")
    grid.viewport.press("Control+ArrowUp")
    expect(grid.cell(0, 1)).to_have_text("west")
    expect(grid.note).to_contain_text("read after a change")

    lab.on_notebook("await panel.sessionContext.restartKernel()")
    expect(grid.note).to_contain_text("no longer holds this result")
    grid.saved.get_by_text("amount").click(click_count=2)
    # The greatest amount among the 50 saved rows is 49 * 10 / 4.
    expect(grid.saved.locator("td").nth(2)).to_have_text("122.50")
    lab.on_notebook("await panel.sessionContext.shutdown()")
    expect(grid.note).to_contain_text("No kernel is running")


def test_awkward_values_and_shapes(lab):
    wide = "SELECT " + ", ".join(f"range + {i} AS c{i}" for i in range(500)) + " FROM range(200)"
    lab.open(write_notebook("n.ipynb", AWKWARD, wide, "FROM range(10_000_000_000)"))
    grid = Grid(lab.run(0))
    expect(grid.cell(0, 6)).to_be_visible()
    shown = grid.output.locator("[data-row='0']").all_text_contents()
    assert shown == grid.saved.locator("tbody tr").first.locator("td").all_text_contents()
    assert shown[:4] == ["9007199254740993", "<b>$5</b> and $6", " pad ", r"a\t\u202E"]
    assert [grid.cell(0, column).locator("i").count() for column in (4, 5)] == [0, 1]

    grid = Grid(lab.run(1))
    grid.viewport.press("Control+End")
    expect(grid.cell(199, 499)).to_have_text("698")
    assert grid.output.get_by_role("gridcell").count() < 15 * 20
    lab.page.screenshot(path="shapes.png")

    expect(Grid(lab.run(2)).footer).to_contain_text("at least")


def test_formats_are_shown_and_exact_values_copied(lab):
    formats = '%format amount $,.0f --label "Net sales"\n'
    rows = "SELECT 1000.25 * range AS amount FROM range({}) ORDER BY 1"
    lab.open(write_notebook("n.ipynb", formats + rows.format(5000), rows.format(4)))
    grid = Grid(lab.run(0))
    expect(grid.header(0)).to_contain_text("Net sales")
    expect(grid.cell(1, 0)).to_have_text("$1,000")
    grid.header(0).locator(".scaup-grid-title").click()
    grid.header(0).locator(".scaup-grid-title").click()
    expect(grid.cell(0, 0)).to_have_text("$5,000,250")
    grid.cell(0, 0).click()
    assert grid.copy(lambda: lab.page.keyboard.press("Control+c")) == "5000249.75"

    saved = lab.run(1)
    saved.locator("th").click()
    saved.locator("th").click()
    expect(saved.locator("td")).to_have_text(["$3,001", "$2,001", "$1,000", "$0"])
    assert grid.copy(saved.get_by_text("Copy", exact=True).click) == "amount\n3000.75\n2000.50\n1000.25\n0.00"


def test_a_long_value_is_copied_whole(lab):
    rows = "SELECT repeat('x', 1500) || range % 10 AS long FROM range({})"
    lab.open(write_notebook("n.ipynb", rows.format(100), rows.format(3)))
    grid = Grid(lab.run(0))
    grid.cell(1, 0).click()
    assert grid.copy(lambda: lab.page.keyboard.press("Control+c")) == "x" * 1500 + "1"
    saved = lab.run(1)
    assert grid.copy(saved.get_by_text("Copy", exact=True).click).split() == [
        "long",
        *(f"{'x' * 1500}{n}" for n in range(3)),
    ]
