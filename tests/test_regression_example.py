"""notebooks/regression.ipynb goes from SQL through Python to a page, in JupyterLab and from a shell."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from harness import ROOT
from test_lab import RUN_ALL


@pytest.fixture(autouse=True)
def notebooks(tmp_path, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    shutil.copytree(ROOT / "notebooks", tmp_path, dirs_exist_ok=True)


def grams_per_cm():
    """The slope, worked out with neither DuckDB nor statsmodels."""
    with Path("data/penguins.csv").open() as file:
        birds = [bird for bird in csv.DictReader(file) if bird["body_mass_g"] != "NA"]
    species = sorted({bird["species"] for bird in birds})
    terms = [[float(bird["flipper_length_mm"]), *(bird["species"] == name for name in species)] for bird in birds]
    return 10 * np.linalg.lstsq(terms, [float(bird["body_mass_g"]) for bird in birds])[0][0]


def check_page(page, coverage):
    page.goto(Path("penguins.html").absolute().as_uri())
    expect(page).to_have_title("How heavy is a penguin?")
    text = page.inner_text("body")
    assert f"is {grams_per_cm():.0f} g heavier" in text
    assert "leaves out 2 birds" in text
    assert not [word for word in ("statsmodels", "OLS", "outdated", "Warning") if word in text]
    total, birds, inside, _ = page.locator("tr").last.inner_text().split()
    assert (total, birds) == ("Total", "342")
    assert abs(int(inside.rstrip("%")) - coverage) <= 3
    expect(page.get_by_role("img", name="prediction interval")).to_be_visible()


def test_from_a_shell(scaup, page):
    scaup("run", "regression.ipynb", "penguins.html", "--strict", "-p", "coverage", "0.8")
    check_page(page, 80)


def test_in_jupyterlab(lab, scaup):
    lab.open("regression.ipynb")
    lab.on_notebook(RUN_ALL)
    expect(lab.page.locator(".jp-OutputArea").get_by_text("OLS Regression Results")).to_be_attached()
    lab.on_notebook("await panel.context.save()")
    scaup("publish", "regression.ipynb", "penguins.html")
    check_page(lab.page, 95)
