"""Every notebook in notebooks/ runs under each client, with no real model."""

import shutil
from pathlib import Path

import nbformat
import pytest

from harness import ROOT, call, plain_text, read_notebook

NOTEBOOKS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))


@pytest.fixture(params=["papermill", "nbconvert", "scaup"])
def execute(request, command, scaup, tmp_path):
    """Run a copy of a notebook, and return its code cells."""
    shutil.copytree(ROOT / "notebooks", tmp_path, dirs_exist_ok=True)

    def execute(name):
        if request.param == "papermill":
            command("papermill", name, "out.ipynb")
        elif request.param == "nbconvert":
            command("jupyter", "nbconvert", "--execute", "--to", "notebook", "--output", "out.ipynb", name)
        else:
            scaup("run", name, "out.ipynb")
        return [cell for cell in read_notebook("out.ipynb").cells if cell.cell_type == "code"]

    return execute


def mime_types(cells):
    return {mime_type for cell in cells for output in cell.outputs for mime_type in output.get("data", {})}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_it_runs_without_its_agent_cells(execute, model, name):
    notebook = read_notebook(name)
    notebook.cells = [cell for cell in notebook.cells if "agent" not in cell.metadata.get("tags", [])]
    nbformat.write(notebook, name)
    cells = execute(name)
    assert all(cell.execution_count for cell in cells)
    assert "text/html" in mime_types(cells)
    assert model.requests == []


def test_the_tour_gives_tables_a_chart_and_a_finding(execute, model, command):
    heaviest = "SELECT species, round(avg(body_mass_g)) AS mass FROM penguins GROUP BY 1 ORDER BY 2 DESC"
    claim = "Gentoo penguins are heaviest, at 5076 g."
    model.script(call("query_sql", sql=heaviest), call("promote_finding", content=claim), claim)
    cells = execute("tour.ipynb")
    assert mime_types(cells) >= {
        "image/png",
        *(f"application/vnd.scaup.{kind}+json" for kind in ("table", "answer", "finding")),
    }
    assert "Gentoo" in plain_text(cells[-1].outputs)

    command("jupyter", "nbconvert", "--to", "html", "out.ipynb")
    page = Path("out.html").read_text()
    assert all(part in page for part in ("<table", "data:image/png;base64", "Gentoo penguins are heaviest"))
