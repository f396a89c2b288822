"""Charts as a client gets them, as Vega draws them, and in JupyterLab and nbconvert."""

import base64
import io
import itertools
import json
from importlib import metadata
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
import vl_convert
from PIL import Image
from playwright.sync_api import expect

from harness import ROOT, write_notebook

VEGA = "application/vnd.vegalite.v5+json"
PICTURE = "application/vnd.scaup.chart+json"
# The nearest to JupyterLab's 5.6 that vl-convert has.
VEGA_LITE = "5.8"
# The pixels above the panel that a title and a note take.
HEADING = 110
TESTDATA = ROOT / "internal/data/chart/testdata"
GALLERY = dict(line.split(": ") for line in (TESTDATA / "gallery.txt").read_text().splitlines())
GALLERY_DATA = (TESTDATA / "gallery.sql").read_text() + "\n%format revenue $s\n%format margin .1%"
KINDS = ["bar", "line", "area", "scatter", "histogram", "box", "heatmap", "pie"]
ODD_NAMES = """odd << SELECT DATE '2024-01-01' + i::INT AS "a.b", 'k' || i % 3 AS "say ""k""\\",
    i AS "v[0]", i / 2 AS "it's"
FROM range(9) t(i)"""
LONG_LINES = """SELECT i // 2 AS day, ['a', 'b'][1 + i % 2] AS k, i % 2 * 50 + i % 7 AS v FROM range(100) t(i);
%chart line --x day --y v --color k --title 'From $5 to $6 <b>'"""


def pixels(png: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=int)


def coloured(picture: np.ndarray) -> np.ndarray:
    """Where a picture has a hue. Text, axes and grid lines are grey."""
    return np.ptp(picture, axis=2) > 20


def panel_difference(ours: np.ndarray, theirs: np.ndarray, width: int, height: int) -> float:
    """How far two drawings of a chart differ in any 16-pixel square of its panel, once they are laid on each other."""

    def corner(picture: np.ndarray) -> tuple[int, int]:
        left = np.flatnonzero(coloured(picture).any(axis=0))[0]
        return np.flatnonzero(coloured(picture[:, left : left + width]).any(axis=1))[-1], left

    (our_foot, our_left), (their_foot, their_left) = corner(ours), corner(theirs)
    rows = min(height, our_foot - HEADING, their_foot - HEADING) // 16
    columns = width // 16

    def squares(picture: np.ndarray, foot: int, left: int) -> np.ndarray:
        panel = picture[foot - rows * 16 : foot, left : left + columns * 16]
        return panel.reshape(rows, 16, columns, 16, 3).mean(axis=(1, 3))

    expected = squares(ours, our_foot, our_left)
    shifts = itertools.product(range(-2, 3), repeat=2)
    return min(np.abs(expected - squares(theirs, their_foot + y, their_left + x)).max() for y, x in shifts)


def texts(node: dict) -> set[str]:
    """All the text in a Vega scene."""
    text = node.get("text") or []
    found = {text} if isinstance(text, str) else set(text)
    return found.union(*(texts(item) for item in node.get("items", [])))


@pytest.fixture
def gallery(kernel):
    kernel.run(GALLERY_DATA)
    return {name: kernel.run(f"%chart {words}").outputs[-1]["data"] for name, words in GALLERY.items()}


def test_each_spec_is_valid_vega_lite_5(gallery, kernel):
    schema = metadata.distribution("altair").locate_file("altair/vegalite/v5/schema/vega-lite-schema.json")
    validator = jsonschema.Draft7Validator(json.loads(schema.read_text()))
    specs = {name: data[VEGA] for name, data in gallery.items()}
    (specs["empty"],) = kernel.run("FROM sales LIMIT 0;\n%chart").data(VEGA)
    assert not validator.is_valid({**specs["bar"], "mark": "bars"})
    assert [name for name, spec in specs.items() if not validator.is_valid(spec)] == []


def test_vega_and_the_svg_draw_what_the_png_shows(gallery):
    for name, data in gallery.items():
        png, spec, svg = base64.b64decode(data["image/png"]), data[VEGA], data[PICTURE]["svg"]
        assert np.abs(pixels(vl_convert.svg_to_png(svg, scale=2)) - pixels(png)).mean() < 1.5, name

        scene = vl_convert.vegalite_to_scenegraph(spec, vl_version=VEGA_LITE)["scenegraph"]
        assert texts(scene) == {node.text for node in ElementTree.fromstring(svg).findall("{*}text")}, name

        # Vega spaces panels and legends for itself, so only the marks of a single panel are compared.
        if "facet" not in spec:
            theirs = pixels(vl_convert.vegalite_to_png(spec, VEGA_LITE, scale=2))
            assert panel_difference(pixels(png), theirs, int(1.7 * spec["width"]), int(2 * spec["height"])) < 22, name


def test_vega_takes_names_that_javascript_objects_have(kernel):
    kernel.run(
        "SELECT ['constructor', 'toString'][1 + i % 2] AS constructor, sin(i) AS valueOf, cos(i) AS b "
        "FROM range(2000) t(i)"
    )
    for words in ["scatter --x b --y valueOf --color constructor", "pie --x constructor --agg count"]:
        (spec,) = kernel.run(f"%chart {words}").data(VEGA)
        assert "toString" in "".join(texts(vl_convert.vegalite_to_scenegraph(spec, vl_version=VEGA_LITE)["scenegraph"]))


def test_ten_million_rows_give_a_small_chart(kernel):
    kernel.run("CREATE TABLE big AS SELECT sin(i) AS a, cos(i / 7) AS b FROM range(10_000_000) t(i)")
    for words in ["histogram big", "scatter big"]:
        (output,) = kernel.run(f"%chart {words}").outputs
        assert set(output["data"]) == {VEGA, PICTURE, "image/png", "text/markdown", "text/plain"}
        assert len(json.dumps(output)) < 300_000
    assert "2,000 of 10,000,000 points" in output["metadata"]["image/png"]["alt"]


def test_nbconvert_keeps_the_alternative_text(scaup, command):
    scaup("run", write_notebook("in.ipynb", LONG_LINES), "saved.ipynb")
    assert "Alternative text is missing" not in command("jupyter-nbconvert", "--to", "html", "saved.ipynb").stderr
    assert 'alt="Line chart: From $5 to $6 &lt;b&gt;. 100 points' in Path("saved.html").read_text()


def test_lab_draws_every_chart(lab):
    odd = "\n".join([ODD_NAMES, *(f"%chart {kind} odd" for kind in KINDS)])
    layered = "%chart bar sales --x month --y revenue --line units --facet region --rule 9000 --labels --trend"
    gallery = "\n".join([GALLERY_DATA, layered, *(f"%chart {words}" for words in GALLERY.values())])
    lab.open(write_notebook("charts.ipynb", odd, gallery))
    expect(lab.run(0).locator(".vega-embed .marks")).to_have_count(len(KINDS))
    expect(lab.run(1).locator(".vega-embed .marks")).to_have_count(len(GALLERY) + 1)
    expect(lab.page.get_by_text("Javascript Error")).to_have_count(0)


def test_lab_has_a_dark_chart_with_a_coloured_legend_and_near_tooltips(lab, scaup):
    scaup("run", write_notebook("in.ipynb", LONG_LINES), "saved.ipynb")
    lab.open("saved.ipynb", theme="Dark")
    # Until it is run, the notebook is not trusted and shows the PNG.
    saved = lab.output(0).get_by_alt_text("Line chart: From $5 to $6 <b>.")
    assert np.median(pixels(saved.screenshot(path="saved.png"))) < 60

    chart = lab.run(0).locator(".vega-embed .marks")
    picture = pixels(chart.screenshot(path="chart.png"))
    assert np.median(picture) < 60
    assert coloured(picture[:, -50:]).sum() > 100
    chart.hover(position={"x": 300, "y": 170})
    expect(lab.page.locator("#vg-tooltip-element")).to_contain_text("day")
