"""With timings off, an unchanged notebook gives the same bytes."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest

from harness import ROOT, call, plain_text, read_notebook, write_notebook

REPORT = """%%report
```sql by_kind
SELECT kind, sum(amount) AS total FROM big GROUP BY 1 ORDER BY 2 DESC
```
{{by_kind.kind}} leads, with {{by_kind.total}}.

{{by_kind}}

```chart
bar by_kind
```
```tiles
by_kind.total
```
```finding info
The first is {{by_kind.total}}.
```"""
CELLS = [
    "%config timings=false",
    nbformat.v4.new_code_cell("SET VARIABLE least = 1", metadata={"tags": ["parameters"]}),
    "%load data/penguins.csv",
    "%load data/sales.xlsx",
    "big << SELECT range AS id, 'k' || range % 7 AS kind, range % 997 * range AS amount FROM range(300_000)",
    "FROM big WHERE id > $least",
    "FROM _ LIMIT 20",
    "SELECT kind, sum(sqrt(amount)) FROM big GROUP BY 1",
    "EXPLAIN FROM _",
    "%describe big\n%tables",
    "%chart scatter penguins\n%chart histogram big --x amount\n%chart box big --x kind --y amount",
    REPORT,
    "%agent What is the total?",
    "%export penguins out.xlsx\n%attach data/penguins.csv\n%objects\n%findings\n%session",
    "%connect lite sqlite:///lite.db",
    "%sql --on lite SELECT 1",
    "%run part.sql",
    nbformat.v4.new_code_cell('%check "none" FROM big', metadata={"tags": ["raises-exception"]}),
]


def test_two_runs_give_the_same_bytes(scaup, model):
    shutil.copytree(ROOT / "notebooks/data", "data")
    Path("part.sql").write_text("PIVOT big ON kind USING count(*)")
    Path("lite.db").touch()
    write_notebook("in.ipynb", *CELLS)
    for out in ("a.ipynb", "b.ipynb"):
        model.script(call("query_sql", sql="SELECT count(*) AS n FROM big"), "There are 300,000.")
        scaup("run", "in.ipynb", out, "-p", "least", "5")
        Path("out.xlsx").unlink()
    assert Path("a.ipynb").read_text().splitlines() == Path("b.ipynb").read_text().splitlines()
    shown = plain_text(output for cell in read_notebook("a.ipynb").cells for output in cell.outputs)
    assert "50 of 299,994 rows\n" in shown
    assert "There are 300,000." in shown


@pytest.mark.parametrize("name", ["regions", "sales-report", "freeze-frozen"])
def test_an_example_run_in_place_does_not_change(scaup, tmp_path, name):
    shutil.copytree(ROOT / "notebooks", tmp_path, dirs_exist_ok=True)
    path = Path(f"{name}.ipynb")
    notebook = json.loads(path.read_text())
    cells = [cell for cell in notebook["cells"] if "%agent" not in "".join(cell["source"])]
    notebook["cells"] = [{"cell_type": "code", "source": "%config timings=false", "metadata": {}}, *cells]
    path.write_text(json.dumps(notebook))
    scaup("run", path, path)
    first = path.read_text()
    scaup("run", path, path)
    assert path.read_text().splitlines() == first.splitlines()
