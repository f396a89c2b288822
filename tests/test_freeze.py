"""Answers are traced, frozen and rerun through real clients. The model is scripted."""

import json
import shutil
from pathlib import Path

import nbformat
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
    assert "is Dream, with 46 penguins" in scaup("run", "frozen.ipynb").stdout
    assert "is Biscoe, with 168 penguins" in scaup("run", "frozen.ipynb", "-p", "last_year", "2009").stdout
    assert model.requests == []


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
