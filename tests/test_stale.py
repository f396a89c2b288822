"""What is out of date says so in any client, and JupyterLab marks and reruns it."""

import re
from pathlib import Path

from playwright.sync_api import expect

from harness import call, tool_results, write_notebook

MARKS = """() => Object.fromEntries(jupyterapp.shell.currentWidget.content.widgets.flatMap((cell, i) => {
    const mark = cell.node.querySelector('.scaup-grid-mark:not(.lm-mod-hidden)');
    return mark ? [[i, mark.firstChild.textContent]] : [];
}))"""
OUTPUTS = "jupyterapp.shell.currentWidget.model.toJSON().cells.map(cell => cell.outputs)"
RUN_ALL = "await jupyterapp.commands.execute('notebook:run-all-cells')"
RESTART = "await panel.sessionContext.restartKernel(); await panel.sessionContext.session.kernel.info"


def test_stale_lists_the_cells_of_a_client_that_names_them(kernel):
    kernel.run_as("a", "SET VARIABLE n = 1")
    kernel.run_as("b", "SELECT $n AS edited")
    kernel.run_as("c", "SELECT $n AS deleted")
    kernel.run_as("d", "SELECT $n AS kept")
    kernel.run_as("b", "SELECT 1 AS edited")
    kernel.run_as("a", "SET VARIABLE n = 2")
    listed = kernel.run_as("e", "%stale", deleted=["c"]).text
    (only,) = re.findall(r"cell \[\d.*", listed)
    assert re.match(r"cell \[4\] SELECT \$n AS kept\W+\$n has changed", only)
    kernel.run_as(7, "SELECT 'an id of another type is no id'")


def expect_marks(lab, *stale):
    """Wait until exactly these cells are marked, and return the text of each mark."""
    lab.page.wait_for_function(f"Object.keys(({MARKS})()).join() === '{','.join(map(str, stale))}'")
    return {int(index): text for index, text in lab.page.evaluate(MARKS).items()}


def edit(lab, index, source):
    lab.on_notebook(f"panel.model.cells.get({index}).sharedModel.setSource({source!r})")


def rerun(lab, asks=None, choice="Run it"):
    lab.on_notebook("window.rerun = jupyterapp.commands.execute('scaup:rerun-stale')")
    if asks:
        expect(lab.page.locator(".jp-Dialog li")).to_have_text(asks)
        lab.page.get_by_role("button", name=choice, exact=True).click()
    lab.on_notebook("await window.rerun")


def shown(lab):
    """The text and pictures of every cell's outputs, less the numbers that a conversation gives its queries."""
    return [
        [(re.sub(r"Query q\d+", "Query", out["data"]["text/plain"]), out["data"].get("image/png")) for out in outputs]
        for outputs in lab.page.evaluate(OUTPUTS)
    ]


def counts(lab):
    return lab.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells.map(cell => cell.execution_count)")


def test_a_variable_a_file_and_a_cell_change_in_turn(lab, model):
    def state_total(_):
        return f"The total is {tool_results(model)[-1].splitlines()[2]}."

    model.script(*[call("query_sql", sql="SELECT sum(total) AS total FROM totals"), state_total] * 5)
    Path("sales.csv").write_text("region,amount\nEU,10\nEU,20\nUS,40\n")
    Path("staff.csv").write_text("name\nAna\n")
    totals = (
        "CREATE TABLE totals AS SELECT region, {}(amount) AS total "
        "FROM sales WHERE amount >= $least GROUP BY 1 ORDER BY 1"
    )
    write_notebook(
        "a.ipynb",
        "%config timings=false\nSET VARIABLE least = 0",
        "%load sales.csv\n%load staff.csv",
        totals.format("sum"),
        "FROM totals",
        "best << FROM totals ORDER BY total DESC LIMIT 1",
        "%chart bar totals --x region --y total",
        "%%report\n```sql b\nFROM best\n```\n{{b.region}} leads with {{b.total}}.",
        "%agent What is the total?",
        "CREATE VIEW large AS FROM sales WHERE amount > getvariable('least') * 2",
        "SELECT count(*) FROM large",
        "SELECT count(*) FROM sales",
        "FROM staff",
    )
    lab.open("a.ipynb")
    lab.on_notebook(RUN_ALL)
    question = ["%agent What is the total? asks a model."]

    def rerun_exactly(*cells):
        before, requests = counts(lab), len(model.requests)
        rerun(lab, question)
        assert [i for i, count in enumerate(counts(lab)) if count != before[i]] == list(cells)
        assert len(model.requests) == requests + 2
        expect_marks(lab)

    edit(lab, 0, "%config timings=false\nSET VARIABLE least = 15")
    assert expect_marks(lab, 0)[0] == "Out of date: the cell has been edited since it ran."
    lab.run(0)
    marks = expect_marks(lab, 2, 3, 4, 5, 6, 7, 9)
    assert marks[2] == "Out of date: $least has changed."
    assert marks[6] == "Out of date: it reads best, and $least has changed."
    rerun_exactly(2, 3, 4, 5, 6, 7, 9)

    Path("sales.csv").write_text("region,amount\nEU,30\nEU,20\nUS,40\nUS,5\n")
    assert expect_marks(lab, 1, 2, 3, 4, 5, 6, 7, 9, 10)[1] == "Out of date: sales.csv has changed."
    rerun_exactly(1, 2, 3, 4, 5, 6, 7, 9, 10)

    edit(lab, 2, totals.format("max").replace("CREATE", "CREATE OR REPLACE"))
    lab.run(2)
    expect_marks(lab, 3, 4, 5, 6, 7)
    rerun_exactly(3, 4, 5, 6, 7)

    after_reruns = shown(lab)
    assert "The total is 70." in after_reruns[7][0][0]
    lab.on_notebook(f"{RESTART}; {RUN_ALL}")
    assert counts(lab) == list(range(1, 13))
    assert shown(lab) == after_reruns


def test_writes_are_asked_about_and_marks_follow_moves_deletions_and_a_restart(lab):
    write_notebook(
        "a.ipynb", "SET VARIABLE n = 1", "t << SELECT 10 AS n", "UPDATE t SET n = n + $n", "FROM t", "SELECT $n * 111"
    )
    lab.open("a.ipynb")
    lab.on_notebook(RUN_ALL)
    question = ["UPDATE t SET n = n + $n changes t in place."]
    edit(lab, 0, "SET VARIABLE n = 2")
    lab.run(0)
    expect_marks(lab, 2, 3, 4)
    before = counts(lab)
    rerun(lab, question, "Cancel")
    assert counts(lab) == before
    rerun(lab, question, "Skip it")
    expect_marks(lab, 2, 3)
    expect(lab.output(4)).to_contain_text("222")

    lab.on_notebook(RESTART)
    expect_marks(lab, 2, 3)
    lab.page.get_by_role("button", name="Rerun stale cells").first.press("Enter")
    lab.page.get_by_role("button", name="Run it").click()
    expect(lab.output(3)).to_contain_text("12")
    expect_marks(lab)

    lab.on_notebook("panel.content.moveCell(3, 2)")
    assert expect_marks(lab, 2)[2] == "Out of date: t was changed by a cell further down."
    lab.on_notebook("panel.content.moveCell(2, 3); panel.model.sharedModel.deleteCell(2)")
    lab.page.get_by_text("t was changed by code that is gone").wait_for()
    rerun(lab, ["t << SELECT 10 AS n discards changes to t that no cell would make again."])
    expect(lab.output(2)).to_contain_text("10")
    expect_marks(lab)


def test_staleness_passes_through_pythons_globals(kernel):
    kernel.run("sales << SELECT 1 AS n; staff << SELECT 2 AS n")
    for code in (
        "import math\ndf = scaup.sql('FROM sales')",
        "def doubled():\n    return df * 2\nframes = {}",
        "frames['a'] = doubled()",
        "scaup.save('by_function', frames['a'])",
        "result = %sql FROM sales",
        "scaup.save('by_magic', result.DataFrame())",
        "df = scaup.sql('FROM staff')\nscaup.save('unrelated', df * math.pi)",
    ):
        kernel.run("%%python\n" + code)
    assert "Everything is up to date" in kernel.run("%stale").text

    kernel.run("sales << SELECT 5 AS n")
    assert re.findall(r"(\w+)\W+sales has changed", kernel.run("%stale").text) == ["by_function", "by_magic"]
    assert "Python's result is out of date: sales has changed" in kernel.run("%%python\nlen(result)").text
