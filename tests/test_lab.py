"""What only JupyterLab does to a kernel: Run All in one burst, and answers that name their question."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

from harness import ENDLESS, ROOT, call, write_notebook

RUN_ALL = "await jupyterapp.commands.execute('notebook:run-all-cells').catch(() => {})"


def test_run_all_stops_at_an_error_and_a_prompt_is_answered(lab, model):
    Path("sales.csv").write_text("amount\n7\n")
    model.script(call("load_data", file_path="sales.csv", table_name="sales"), "It is loaded.")
    write_notebook("a.ipynb", "FROM nowhere", "%agent Load sales.csv", *["COPY (SELECT 1) TO 'ran.csv'"] * 30)
    lab.open("a.ipynb")
    lab.on_notebook(RUN_ALL)
    expect(lab.output(0)).to_contain_text("nowhere")

    lab.start(1)
    prompt = lab.page.locator(".jp-Stdin-input")
    prompt.fill("y")
    prompt.press("Enter")
    expect(lab.output(1)).to_contain_text("It is loaded.")
    assert not Path("ran.csv").exists()
    assert len(model.requests) == 2


def test_the_tour_runs(lab, model, tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path, dirs_exist_ok=True)
    model.script("The Gentoo.")
    lab.open("tour.ipynb")
    lab.on_notebook(RUN_ALL)
    expect(lab.page.get_by_text("The commonest species on Biscoe is the Gentoo")).to_be_visible()


def test_a_query_or_a_proposal_becomes_a_new_cell(lab, model):
    first, second = 'SELECT 41 + 1 AS "<b>n</b>"', "SELECT 'other'"
    proposal = call("propose_cell", code="SELECT 'proposed'")
    model.script(call("query_sql", sql=first), call("query_sql", sql=second), proposal, "Here it is.")
    write_notebook("a.ipynb", "%agent What is it?", "SELECT 'last'")
    lab.open("a.ipynb")
    expect(lab.run(0)).to_contain_text("Here it is.")
    lab.page.get_by_role("button", name="Open query q1 in a new cell").click()
    cells = lab.page.locator(".jp-CodeCell .cm-content")
    expect(cells).to_have_text(["%agent What is it?", first, "SELECT 'proposed'", "SELECT 'last'"])
    expect(lab.run(1)).to_contain_text("42")


def test_a_cited_value_leads_to_its_cell(lab, model, scaup):
    """The saved output is untrusted, since `scaup run` signs nothing, and the one made in JupyterLab is trusted."""
    model.script(*[call("query_sql", sql="SELECT sum(n) AS total FROM t"), "The total is 4,950."] * 2)
    write_notebook("in.ipynb", "CREATE TABLE t AS SELECT range AS n FROM range(100)", "%agent What is the total?")
    scaup("run", "in.ipynb", "a.ipynb")
    lab.open("a.ipynb")
    address, output = lab.page.url, lab.output(1)
    link, focused = output.locator('a[href^="#scaup-"]').first, output.locator("details[open] td :focus")
    for trusted in (False, True):
        if trusted:
            lab.run(0)
            lab.run(1)
        expect(output.locator('[id^="scaup-"]').first).to_be_attached(attached=trusted)
        for follow in (link.click, lambda: link.press("Enter")):
            output.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = false)")
            follow()
            expect(focused).to_contain_text("950", timeout=10_000)
            assert lab.page.url == address


def test_a_stop_or_a_restart_leaves_nothing_that_looks_busy(lab, model):
    Path("sales.csv").write_text("amount\n7\n")
    model.script(*[call("load_data", file_path="sales.csv", table_name="sales")] * 2)
    lab.open(write_notebook("a.ipynb", "%agent Load sales.csv", f"%config max_rows\n{ENDLESS}"))
    question, query, prompt = lab.output(0), lab.output(1), lab.page.locator(".jp-Stdin-input")
    lab.start(0)
    expect(prompt).to_be_visible()
    expect(question).to_contain_text("Waiting for your answer")
    lab.page.screenshot(path="waiting.png")
    lab.on_notebook("await panel.sessionContext.session.kernel.interrupt()")
    expect(prompt).to_have_count(0)
    lab.page.screenshot(path="stopped.png")
    shown = question.inner_text()
    assert shown.count("Interrupted") == 1
    assert "canceled" not in shown
    assert "Waiting" not in shown

    lab.start(1)
    expect(query).to_contain_text("Running")
    lab.on_notebook("await panel.sessionContext.restartKernel()")
    expect(query).not_to_contain_text("Running")
    expect(query).to_contain_text("max_rows")

    lab.start(0)
    expect(prompt).to_be_visible()
    lab.on_notebook("await panel.sessionContext.shutdown()")
    expect(prompt).to_have_count(0)
    expect(question).not_to_contain_text("Waiting")
