"""%input: controls in real JupyterLab, and text under the runners. Screenshots are left in each test's folder."""

import nbformat
import pytest
from playwright.sync_api import expect

from harness import plain_text, read_notebook, write_notebook

RUN_ALL = "await jupyterapp.commands.execute('notebook:run-all-cells')"
SALES = """sales << FROM (VALUES ('EU', 'Oslo', 10), ('EU', 'Rome', 20), ('US', 'Reno', 40), ('<b>O''x', 'Ur', 1))
    t(region, city, amount)"""
CONTROLS = """SET VARIABLE least = 5; SET VARIABLE since = DATE '2024-01-31'; SET VARIABLE draft = false;
SET VARIABLE note = 'none'; SET VARIABLE cities = ['Oslo'];
%input least --min 0 --max 50 --label "Least amount"
%input since --min 2024-01-01
%input draft
%input note
%input cities --choices sales --column city"""
ALL_VALUES = "SELECT concat_ws('|', $least + 1, $since + 1, NOT $draft, $note, $cities::VARCHAR) AS all_values"


def marked(lab):
    return lab.page.locator(".jp-CodeCell.scaup-grid-stale .cm-content")


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_every_control_works_by_keyboard(lab, theme):
    lab.open(write_notebook("n.ipynb", SALES, CONTROLS, ALL_VALUES, "SELECT 'unrelated'"), theme)
    lab.on_notebook(RUN_ALL)
    page, keyboard, controls = lab.page, lab.page.keyboard, lab.output(1)
    expect(lab.output(2)).to_contain_text("6|2024-02-01|true|none|[Oslo]")

    def tab_to(target):
        for _ in range(20):
            if target.evaluate("node => node === document.activeElement"):
                return
            keyboard.press("Tab")
        pytest.fail("Tab does not reach it")

    page.locator(".jp-CodeCell .jp-InputPrompt").nth(1).click()
    tab_to(controls.get_by_role("slider"))
    keyboard.press("ArrowUp")
    keyboard.press("ArrowRight")
    expect(marked(lab)).to_have_text([ALL_VALUES])
    tab_to(controls.get_by_role("spinbutton"))
    keyboard.type("99\n")
    expect(controls).to_contain_text("99 is above the maximum, 50. Least amount is still 7.")
    tab_to(controls.get_by_label("since"))
    keyboard.press("ArrowUp")
    keyboard.press("ArrowUp")
    tab_to(controls.get_by_label("draft"))
    keyboard.type(" dd")
    tab_to(controls.get_by_label("note"))
    keyboard.type("'; DROP TABLE sales; --\n")
    tab_to(controls.get_by_label("Rome"))
    keyboard.press("Space")
    rerun = controls.locator(".scaup-grid-input").last.get_by_role("button", name="Rerun stale cells")
    expect(rerun).to_be_visible()
    page.screenshot(path="controls.png")
    expect(lab.output(2)).to_contain_text("6|2024-02-01")
    tab_to(rerun)
    keyboard.press("Enter")
    expect(lab.output(2)).to_contain_text("8|2024-04-01|false|'; DROP TABLE sales; --|[Oslo, Rome]")
    expect(marked(lab)).to_have_count(0)
    expect(controls.get_by_role("button")).to_have_count(0)
    keyboard.press("Escape")
    expect(page.locator(".jp-CodeCell").nth(1)).to_be_focused()
    expect(page.locator(".jp-CodeCell")).to_have_count(4)

    lab.on_notebook("await panel.context.save()")
    assert "Least amount = 7" in plain_text(read_notebook("n.ipynb").cells[1].outputs)
    lab.on_notebook("await panel.sessionContext.restartKernel()")
    expect(controls.get_by_label("note")).to_be_disabled()
    expect(controls).to_contain_text("Run this cell to use the control.")
    lab.run(0), lab.run(1)
    expect(controls.get_by_label("note")).to_have_value("none")
    expect(controls.get_by_label("note")).to_be_enabled()


def test_one_list_narrows_the_next_and_a_rerun_keeps_the_choice(lab):
    cells = [
        SALES,
        "%input region --choices sales",
        "cities << SELECT city FROM sales WHERE region = $region ORDER BY city",
        "%input city --choices cities",
        "SET VARIABLE factor = 2;\n%input factor\n"
        "SELECT $city || '=' || amount * $factor AS v FROM sales WHERE city = $city",
    ]
    lab.open(write_notebook("n.ipynb", *cells))
    lab.on_notebook(RUN_ALL)
    page, result = lab.page, lab.output(4)
    region, city, factor = (page.locator(f".scaup-grid-input [aria-label={n}]") for n in ("region", "city", "factor"))
    expect(region.locator("option")).to_have_text(["<b>O'x", "EU", "US"])
    expect(result).to_contain_text("Ur=2")

    region.select_option("EU")
    expect(marked(lab)).to_have_count(3)
    lab.output(1).get_by_role("button").click()
    expect(result).to_contain_text("Oslo=20")
    city.select_option("Rome")
    lab.output(3).get_by_role("button").click()
    expect(result).to_contain_text("Rome=40")

    # This cell sets the default, shows the control and reads the variable.
    factor.fill("3")
    factor.press("Enter")
    expect(marked(lab)).to_have_count(1)
    result.get_by_role("button", name="Rerun stale cells").click()
    expect(result).to_contain_text("Rome=60")
    expect(factor).to_have_value("3")
    expect(marked(lab)).to_have_count(0)

    lab.on_notebook(RUN_ALL)
    expect(result).to_contain_text("Rome=40")


def test_a_control_marks_its_own_cell_only_if_that_reads_the_variable(lab):
    cells = ["SET VARIABLE n = 1", "%input n", "%input n\nSELECT $n * 111"]
    lab.open(write_notebook("n.ipynb", *cells))
    lab.on_notebook(RUN_ALL)
    expect(lab.output(2)).to_contain_text("111")
    for value, marks in [("2", 1), ("1", 0)]:
        lab.output(1).get_by_role("spinbutton").fill(value)
        lab.page.keyboard.press("Enter")
        expect(marked(lab)).to_have_count(marks)


@pytest.mark.parametrize("tags", [["parameters"], []])
@pytest.mark.parametrize("runner", ["scaup", "papermill"])
def test_a_parameter_wins_and_is_the_value_shown(scaup, command, runner, tags):
    controls = "SET VARIABLE since = DATE '2024-01-31';\n%input since\n%input region --choices sales"
    use = "SELECT $region || ' ' || ($since + 1) AS used"
    write_notebook("in.ipynb", SALES, nbformat.v4.new_code_cell(controls, metadata={"tags": tags}), use)
    parameters = ["-p", "region", "US", "-p", "since", "2025-03-04"]
    if runner == "scaup":
        shown = scaup("run", "in.ipynb", *parameters).stdout
    else:
        command("papermill", "-l", "python", "in.ipynb", "out.ipynb", *parameters)
        shown = plain_text(output for cell in read_notebook("out.ipynb").cells for output in cell.outputs)
    for text in ("since = 2025-03-04", "region = US", "US 2025-03-05"):
        assert text in shown
    assert "2024-01-31" not in shown
    assert "Warning" not in shown
