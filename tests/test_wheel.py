"""`pip install` of the wheel, or of a git URL, into a fresh environment outside the checkout."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from harness import ROOT, call, needs, plain_text, read_notebook, write_notebook

PARAMETERS = """\
SET VARIABLE region = 'a;b -- c'; -- Where to look
-- How many to show
SET VARIABLE "top n" TO 10;
SET VARIABLE since = current_date - 7
"""


def run(*arguments, **options):
    done = subprocess.run(arguments, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def environment_with(requirement, folder):
    """Install into a new venv, and return a command that runs its papermill."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    # It borrows papermill from the tests' environment, where scaup is not installed, to spare a download.
    (next(folder.glob("lib/*/site-packages")) / "clients.pth").write_text(sysconfig.get_path("purelib"))
    return [python, "-m", "papermill"]


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    needs("go")
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    assert not wheel.name.endswith("-any.whl")
    return environment_with(wheel, folder / "my env")


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    needs("go")
    git, folder = needs("git"), tmp_path_factory.mktemp("git")
    # A commit of the working tree, so that the test sees uncommitted changes and needs no history.
    repository = folder / "scaup.git"
    run(git, "init", "--bare", repository)
    tree = [git, f"--git-dir={repository}", f"--work-tree={ROOT}", "-c", "user.name=test", "-c", "user.email=test@test"]
    run(*tree, "add", "--all", cwd=ROOT)
    run(*tree, "commit", "--no-gpg-sign", "--message", "Test", cwd=ROOT)
    return environment_with(f"git+{repository.as_uri()}", folder / "env")


@pytest.fixture(autouse=True)
def only_the_installed_kernel(private_environment, monkeypatch):
    monkeypatch.delenv("JUPYTER_PATH")
    parameters = new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]})
    write_notebook("in.ipynb", parameters, """SELECT concat_ws('/', $region::TEXT, $"top n", typeof($since)) AS seen""")


@pytest.mark.parametrize("source", ["from_wheel", "from_git"])
def test_papermill_passes_parameters(request, command, source):
    command(
        *request.getfixturevalue(source),
        "in.ipynb",
        "out.ipynb",
        "-p",
        "region",
        "O'Neil ü",
        "-p",
        "top n",
        "-3",
        "-p",
        "since",
        "2025-03-04",
    )
    _, injected, query = read_notebook("out.ipynb").cells
    assert "SET VARIABLE" in injected.source
    assert "O'Neil ü/-3/DATE" in plain_text(query.outputs)


@pytest.mark.parametrize(
    ("yaml", "seen"),
    [("[a, null, b]", "[a, NULL, b]"), ("{k: 1.5, on_: true}", "{'k': 1.5, 'on_': true}")],
)
def test_papermill_passes_yaml(from_wheel, command, yaml, seen):
    command(*from_wheel, "in.ipynb", "out.ipynb", "-y", f"{{region: {yaml}, since: 1.5}}")
    assert f"{seen}/10/DOUBLE" in plain_text(read_notebook("out.ipynb").cells[-1].outputs)


def test_help_notebook_lists_the_parameters(from_wheel, command):
    listing = " ".join(command(*from_wheel, "--help-notebook", "in.ipynb").stdout.split())
    assert listing.endswith(
        "region: VARCHAR (default 'a;b -- c') Where to look top n: INTEGER (default 10) How many to show"
        " since: Unknown type (default current_date - 7)"
    )


def test_doctor_finds_the_wheels_kernel(from_wheel, command):
    report = command(from_wheel[0].with_name("scaup"), "doctor").stdout
    assert "my env/share/jupyter/kernels/scaup" in report
    assert "another copy" not in report


def test_nbconvert_finds_the_exporter(from_wheel, command):
    write_notebook("in.ipynb", "%%report\n# Sales\nAll is well.")
    command(from_wheel[0], "-m", "nbconvert", "--execute", "--to", "scaup", "in.ipynb")
    assert "<title>Sales</title>" in Path("in.html").read_text()


@pytest.mark.parametrize("source", ["from_wheel", "from_git"])
def test_an_answer_is_frozen_in_jupyterlab_and_published(request, source, model, command, monkeypatch):
    python = request.getfixturevalue(source)[0]
    # JupyterLab is borrowed too. Run by this Python, it finds only the kernel and the extension that pip installed.
    launcher = python.with_name("jupyter-lab")
    launcher.write_text('#!/bin/sh\nexec "${0%/*}/python" -m jupyterlab "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", str(python.parent), prepend=os.pathsep)
    monkeypatch.setenv("JUPYTERLAB_DIR", str(Path(sys.prefix, "share/jupyter/lab")))
    lab = request.getfixturevalue("lab")

    Path("sales.csv").write_text("region,amount\n" + "North,3\nSouth,2\n" * 100)
    totals = "SELECT region, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 2 DESC"
    model.script(call("query_sql", sql=totals), "North sold most, with 300.")
    lab.open(write_notebook("sales.ipynb", "%load sales.csv\nFROM sales", "%agent Who sold most?", "%freeze"))
    expect(lab.run(0).get_by_role("grid").last).to_contain_text("North")
    expect(lab.run(1)).to_contain_text("North sold most")
    lab.run(2)
    expect(lab.page.locator(".jp-CodeCell .cm-content").nth(2)).to_contain_text("%%report")
    lab.on_notebook("await panel.context.save()")

    with Path("sales.csv").open("a") as sales:
        sales.write("South,500\n")
    report = read_notebook("sales.ipynb").cells[2].source
    command(python.with_name("scaup"), "run", write_notebook("report.ipynb", "%load sales.csv", report), "page.html")
    lab.page.goto(Path("page.html").resolve().as_uri())
    expect(lab.page.locator("body")).to_contain_text("South sold most, with 700.")
