"""Charts as a client gets them, and as JupyterLab's own Vega draws them."""

import json

from playwright.sync_api import expect

from harness import write_notebook

VEGA = "application/vnd.vegalite.v5+json"
KINDS = ["bar", "line", "area", "scatter", "histogram", "box", "heatmap", "pie"]
ODD_NAMES = """odd << SELECT DATE '2024-01-01' + i::INT AS "a.b", 'k' || i % 3 AS "say ""k""\\",
    i AS "v[0]", i / 2 AS "it's"
FROM range(9) t(i)"""


def test_ten_million_rows_give_a_small_chart(kernel):
    kernel.run("CREATE TABLE big AS SELECT sin(i) AS a, cos(i / 7) AS b FROM range(10_000_000) t(i)")
    for words in ["histogram big", "scatter big"]:
        (output,) = kernel.run(f"%chart {words}").outputs
        assert set(output["data"]) == {VEGA, "image/png", "text/plain"}
        assert len(json.dumps(output)) < 300_000
    assert "2,000 of 10,000,000 points" in output["metadata"]["image/png"]["alt"]


def test_lab_draws_every_kind_with_odd_column_names(lab, tmp_path):
    write_notebook(tmp_path / "charts.ipynb", "\n".join([ODD_NAMES, *(f"%chart {kind} odd" for kind in KINDS)]))
    lab.open("charts.ipynb", theme="Dark")
    expect(lab.run(0).locator(".vega-embed .marks")).to_have_count(len(KINDS))
    lab.page.screenshot(path=tmp_path / "charts.png")
