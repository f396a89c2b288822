"""Answers are traced, frozen and rerun through real clients. The model is scripted."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from harness import ROOT, call, needs, plain_text, read_notebook, write_notebook

ANSWER = "application/vnd.scaup.answer+json"
TOP = "SELECT region, sum(amount) AS total FROM sales WHERE product = 'tea' GROUP BY 1 ORDER BY 2 DESC"
CLAIM = r"**North** sold most tea: $1,500, up from $7 to $9. \input{secret} ![x](http://127.0.0.1:1/x.png) <b>raw</b>"
QUESTION = "%agent --allow load_data Who sold most {{product}}?"


def sales(*rows):
    Path("sales.csv").write_text("\n".join(["region,product,amount", *rows, ""]))


def script(model):
    sales("North,tea,1500.25", "South,tea,811")
    model.script(
        call("load_data", file_path="sales.csv", table_name="sales"),
        call("query_sql", sql=TOP),
        call("create_chart", sql=TOP, kind="bar", x="region", y="total", title="Sales of tea"),
        call("promote_finding", content="South sold least, 811.", severity="medium"),
        CLAIM,
        CLAIM,
    )


def answered(model, scaup):
    script(model)
    write_notebook("asked.ipynb", "SET VARIABLE product = 'tea'", f"SELECT 'first';\n{QUESTION}", "%agent Later")
    notebook = read_notebook("asked.ipynb")
    notebook.cells[0].metadata.tags = ["parameters"]
    unanswered = notebook.cells.pop()
    nbformat.write(notebook, "asked.ipynb")
    scaup("run", "asked.ipynb", "asked.ipynb")
    return unanswered


def test_a_frozen_notebook_follows_data_and_parameters_with_no_model(model, scaup, command):
    answered(model, scaup)
    assert "$7; $9" in scaup("freeze", "asked.ipynb", "frozen.ipynb").stderr
    sales("North,coffee,20", "South,coffee,300", "East,coffee,4000", "North,tea,9999")
    asked = len(model.requests)
    command("papermill", "frozen.ipynb", "out.ipynb", "-l", "python", "-p", "product", "coffee")
    *_, kept, report = read_notebook("out.ipynb").cells
    text = plain_text(report.outputs)
    assert kept.source == "SELECT 'first';"
    assert "East sold most coffee: $4,000, up from $7 [untraced] to $9 [untraced]." in text
    assert "[outdated: this was written of North, and region is now East]" in text
    assert "North sold least, 20.\n" in text
    assert "Sales of coffee" in text
    assert any("image/png" in output.data for output in report.outputs)
    assert len(model.requests) == asked


def test_the_example_answer_reruns_on_more_data(model, scaup):
    shutil.copytree(ROOT / "notebooks", ".", dirs_exist_ok=True)
    scaup("freeze", "freeze-asked.ipynb", "frozen.ipynb")
    same = scaup("run", "frozen.ipynb", "--strict").stdout
    assert "is Dream, with a total of 46 penguins" in same
    grown = scaup("run", "frozen.ipynb", "-p", "last_year", "2009").stdout
    assert "is Biscoe, with a total of 168 penguins" in grown
    assert "fewer than Dream (124). [outdated: " in grown
    assert grown.count("[outdated") == 1
    assert model.requests == []


def test_strict_fails_a_run_once_a_claim_is_out_of_date(model, scaup):
    sales("North,tea,1500", "South,tea,811")
    model.script(call("query_sql", sql=TOP), "North sold more than South.")
    write_notebook("asked.ipynb", "%load sales.csv", "%agent Compare the regions")
    scaup("run", "asked.ipynb", "asked.ipynb")
    scaup("freeze", "asked.ipynb", "frozen.ipynb")
    sales("North,tea,9000", "South,tea,100")
    assert "[outdated" not in scaup("run", "frozen.ipynb", "--strict").stdout
    sales("North,tea,10", "South,tea,811")
    assert "North sold more than South. [outdated: " in scaup("run", "frozen.ipynb").stdout
    assert "1 outdated passage," in scaup("run", "frozen.ipynb", "out.ipynb", "--strict", code=1).stderr
    assert "[outdated: " in plain_text(read_notebook("out.ipynb").cells[-1].outputs)


@pytest.mark.parametrize("opener", ["author", "colleague"])
def test_run_all_keeps_a_frozen_answer_with_the_model_stopped(model, start_kernel, scaup_home, monkeypatch, opener):
    sales("North,tea,1500", "South,tea,811")
    model.script(call("query_sql", sql=TOP), "North sold most tea, 1,500.")
    monkeypatch.setenv("JPY_SESSION_NAME", "team/tea.ipynb")
    kernel, question = start_kernel(), "%agent Who sold most tea?"
    kernel.run("%load sales.csv")
    answer = kernel.run(question)
    (replacement,) = kernel.run("%freeze").reply["payload"]
    if opener == "colleague":
        shutil.rmtree(scaup_home / "frozen")
        write_notebook("tea.ipynb", question, replacement["text"])
        notebook = read_notebook("tea.ipynb")
        notebook.cells[0].outputs = [nbformat.v4.new_output("display_data", {ANSWER: answer.data(ANSWER)[-1]})]
        nbformat.write(notebook, "tea.ipynb")

    model.stop()
    sales("North,tea,1500", "South,tea,2000")
    kernel = start_kernel()
    kernel.run("%load sales.csv")
    assert kernel.run(question).data(ANSWER)[-1]["text"] == "North sold most tea, 1,500."
    assert "South sold most tea, 2,000." in kernel.run(replacement["text"]).text
    kernel.fail("%agent Who sold least tea?")


def test_a_reader_follows_a_number_in_exported_html(model, scaup, command, page):
    answered(model, scaup)
    command("jupyter", "nbconvert", "--to", "html", "asked.ipynb")
    page.goto(Path("asked.html").resolve().as_uri())
    number = page.get_by_role("link", name="$1,500")
    cell = page.locator(number.get_attribute("href"))
    expect(cell).to_be_hidden()
    number.press("Enter")
    expect(cell).to_be_visible()
    expect(cell).to_have_text("1500.25")


def test_freeze_changes_nothing_that_it_cannot_freeze(model, scaup):
    unanswered = answered(model, scaup)
    notebook = read_notebook("asked.ipynb")
    notebook.cells.append(unanswered)
    nbformat.write(notebook, "asked.ipynb")
    saved = Path("asked.ipynb").read_bytes()
    printed = scaup("freeze", "asked.ipynb")
    assert printed.stdout.startswith("%%report\n")
    assert "Cell 3: This question has no saved answer" in printed.stderr
    assert Path("asked.ipynb").read_bytes() == saved

    write_notebook("none.ipynb", "%agent Why?")
    assert "no answered %agent cell" in scaup("freeze", "none.ipynb", "out.ipynb", code=1).stderr
    assert not Path("out.ipynb").exists()


def test_exports_keep_marks_and_run_nothing(model, scaup, command):
    needs("pandoc")
    answered(model, scaup)
    outputs = read_notebook("asked.ipynb").cells[1].outputs
    (answer,) = (output.data[ANSWER] for output in outputs if ANSWER in output.data)
    assert [(n["text"], n["traced"], n["query"], n["row"], n["column"]) for n in answer["numbers"]] == [
        ("$1,500", True, "q1", 1, "total"),
        ("$7", False, "", 0, ""),
        ("$9", False, "", 0, ""),
    ], json.dumps(answer)
    command("jupyter", "nbconvert", "--to", "latex", "asked.ipynb")
    latex = " ".join(Path("asked.tex").read_text().split())
    assert r"\$7 {[}untraced{]} to \$9 {[}untraced{]}" in latex
    assert r"\input{secret}" not in latex
    assert "x.png" not in latex


def test_freeze_replaces_its_cell_in_jupyterlab(model, lab):
    script(model)
    write_notebook("lab.ipynb", "SET VARIABLE product = 'tea'", QUESTION, "%freeze")
    lab.open("lab.ipynb")
    lab.run(0)
    answer = lab.run(1)
    expect(answer.get_by_title("q1, row 1, column total: 1500.25")).to_have_text("$1,500")
    lab.run(2)
    expect(lab.page.locator(".jp-CodeCell .cm-content").nth(2)).to_contain_text("%%report")
    expect(lab.run(2)).to_contain_text("North sold most tea: $1,500, up from $7 [untraced] to $9 [untraced].")
