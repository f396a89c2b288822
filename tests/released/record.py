"""Record what a release stores and accepts: PYTHONPATH=tests python tests/released/record.py PROGRAM

The fixtures go to a new folder beside this file, named for the version. They are never edited afterwards.
The model is scripted, so the answers show the stored format and nothing about a model.
"""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat

from harness import PIXEL, ROOT, Kernel, ScriptedModel, call, read_notebook, write_notebook

HERE = Path(__file__).resolve().parent

SALES = """day,region,product,amount
2025-01-05,North,tea,1000.25
2025-02-11,North,tea,500.00
2025-01-20,South,tea,811.00
2025-03-02,East,tea,240.50
2025-02-14,North,coffee,320.00
2025-03-09,South,coffee,4100.00
2025-03-21,East,coffee,75.00
"""
BY_REGION = "SELECT region, sum(amount) AS total FROM sales WHERE product = 'tea' GROUP BY 1 ORDER BY 2 DESC"

REPORT = """%%report
```load
sales.csv as reloaded
```
```sql top
SELECT region, sum(amount) AS total, sum(amount) / (SELECT sum(amount) FROM reloaded) AS "its share", min(day) AS since
FROM reloaded GROUP BY 1 ORDER BY 2 DESC
```
```sql orders
SELECT count(*) AS n FROM reloaded WHERE region = $top.region AND product = $product
```
**{{top.region:upper}}** leads with {{top.total:$,.0f}}, or {{top."its share":.1%}}, since {{top.since:%B %-d, %Y}}.

Second is {{top[2].region}} with {{top[2].2:.,2f}}, and last of {{count(top)}} is {{top[-1].region}}.

East has {{top[region="East"].total:.2f}}. The leader had {{orders.n}} order of {{product}}.

It was {{top.total for region="North":.1f/1e3}} thousand, or {{untraced "42"}}, in \\{{braces}}.
```chart
bar top --x region --y total --title "Sales by region"
```
{{top}}
```finding low sales
{{top[-1].region}} trails with {{top[-1].total:,.0f}}.
```
```note
Amounts are net.
```"""

OUTPUTS = [
    "SET VARIABLE product = 'tea'",
    "%load sales.csv",
    BY_REGION,
    "%chart",
    "totals << SELECT product, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 1;\nFROM totals",
    "%%sql --save chosen\nSELECT count(*) AS n FROM sales WHERE product = $product",
    "SELECT 12.50::DECIMAL(9, 2) AS d, [1, 2] AS l, {'a': 'b'} AS s, NULL AS n, TIMESTAMP '2025-01-02 03:04:05' AS t",
    "%describe sales",
    "%tables",
    "%chart line sales --x day --y amount --color product --title Daily",
    "%chart area sales --x day --y amount",
    "%chart scatter sales --x day --y amount --facet product",
    "%chart histogram sales --x amount --bins 4",
    "%chart box sales --x product --y amount",
    "%chart heatmap sales --x region --y product --color amount --agg max",
    "%chart pie sales --x region --y amount",
    REPORT,
    '%check "amounts are positive" FROM sales WHERE amount <= 0',
    "%export totals totals.xlsx\n%load totals.xlsx as back --sheet 1\nSELECT sum(total) AS everything FROM back",
    '%%sh\necho "selling $product"; echo careful >&2',
    "%attach shelf.png\n%objects show o1",
    "%findings",
    "%config SqlMagic.displaylimit = 2\n%sql SELECT range * 111 AS n FROM range(1, 9)",
    "%sqlcmd columns --table totals",
    "FROM no_such_table",
]


def answer_about_sales(model: ScriptedModel) -> None:
    model.script(
        call("load_data", file_path="sales.csv", table_name="sales"),
        call("query_sql", sql=BY_REGION),
        call("create_chart", sql=BY_REGION, kind="bar", x="region", y="total", title="Sales of tea"),
        call("promote_finding", content="East sold least, 240.50.", severity="medium", tags=["tea"]),
        call("create_report", title="Tea", content="South came second with 811."),
        "**North** sold most tea: $1,500, ahead of South with $811.",
    )


def record_notebooks(scaup: Any, model: ScriptedModel, out: Path) -> None:
    notebook = read_notebook(write_notebook("outputs.ipynb", *OUTPUTS))
    notebook.cells[0].metadata.tags = ["parameters"]
    notebook.cells[-1].metadata.tags = ["raises-exception"]
    nbformat.write(notebook, "outputs.ipynb")
    scaup("run", "outputs.ipynb", out / "outputs.ipynb")

    answer_about_sales(model)
    model.script(
        call("save_query", sql="FROM sales WHERE amount > 400", name="large"),
        call("query_sql", sql="SELECT sum(amount) AS total FROM large"),
        *["Large orders came to 6,411.25, against a target of 7,777."] * 2,
    )
    questions = ["%agent --allow load_data Who sold most {{product}}?", "%agent --allow save_query And large orders?"]
    notebook = read_notebook(write_notebook("answers.ipynb", OUTPUTS[0], *questions))
    notebook.cells[0].metadata.tags = ["parameters"]
    nbformat.write(notebook, "answers.ipynb")
    scaup("run", "answers.ipynb", out / "answers.ipynb")
    scaup("freeze", out / "answers.ipynb", "frozen.ipynb")
    scaup("run", "frozen.ipynb", out / "frozen.ipynb")


def record_home(model: ScriptedModel, out: Path) -> None:
    os.environ["SCAUP_HOME"] = str(Path("home").resolve())
    kernel = Kernel(Path.cwd())
    answer_about_sales(model)
    kernel.run("%session open shop\n%agent --allow load_data --attach notes.md Who sold most tea?")
    model.script(call("write_note", filename="todo.txt", content="Count the tins."), "Noted.")
    kernel.run("%agent --allow write_note Leave a note.")
    kernel.run("""
        CREATE TYPE size AS ENUM ('small', 'large');
        CREATE SEQUENCE ids START 100;
        CREATE SCHEMA stock;
        CREATE TABLE stock.tins (id INT PRIMARY KEY DEFAULT nextval('ids'), size size, tags VARCHAR[]);
        INSERT INTO stock.tins (size, tags) VALUES ('large', ['grün', '茶']);
        CREATE INDEX by_size ON stock.tins (size);
        CREATE VIEW tea AS FROM sales WHERE product = 'tea';
        CREATE MACRO gross(net) AS net * 2;
        COMMENT ON COLUMN sales.amount IS 'Net of refunds';
        %attach shelf.png
        %memory add The fiscal year starts in March
        %memory add --global Show amounts in euros
        %memory export memory-export.json
        %session export shop.scaup
        %session open diary --private
        entries << SELECT 'closed cleanly' AS entry
        %session open killed
        entries << SELECT 'only in the write-ahead log' AS entry
    """)
    kernel.process.kill()
    kernel.stop()
    # A lock names the machine and folder of its last holder.
    shutil.copytree("home", out / "home", ignore=shutil.ignore_patterns("lock", "*.lock"))
    for name in ("memory-export.json", "shop.scaup"):
        shutil.copy(name, out)


def record_evaluation(scaup: Any, model: ScriptedModel, out: Path) -> None:
    shutil.copytree(ROOT / "agent/eval/testdata/shop", out / "questions")
    model.script("```sql\nSELECT sum(amount) FROM sales\n```", "```sql\nSELECT 'nowhere'\n```")
    scaup("eval", out / "questions", "--methods", "baseline", "--out", out / "outcomes.jsonl")


def flags_in(help_text: str) -> list[str]:
    """Each flag as it is typed, with a 1 after it if it takes a value."""
    found = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)([= ]\S)?(\S* VALUE)?", help_text, re.MULTILINE)
    return [
        flag + " 1" * (bool(value) + bool(second))
        for short, long, value, second in found
        for flag in (short, long)
        if flag and long != "--help"
    ]


def record_names(scaup: Any, model: ScriptedModel, out: Path) -> None:
    Path(os.environ["SCAUP_HOME"]).mkdir(exist_ok=True)
    Path(os.environ["SCAUP_HOME"], "config.toml").write_text("[profiles.default.sandbox]\nenabled = true\n")
    kernel = Kernel(Path.cwd())
    magics = {}
    for name in re.findall(r"^(%%?\w+)  ", kernel.run("%help").text, re.MULTILINE):
        magics[name] = sorted(set(flags_in(kernel.run(f"%help {name}").text)))
    subcommands = {
        name: kernel.client.complete(f"{name} ", reply=True)["content"]["matches"]
        for name in ("%session", "%memory", "%findings", "%objects")
    }
    kernel.run("%attach notes.md")
    model.script("Hello.")
    kernel.run("%agent Hello?")
    offered = [tool["function"] for tool in model.requests[-1]["tools"]]
    names = {
        "commands": {
            name: flags_in(scaup(name, "--help")) for name in re.findall(r"^  (\w+)  ", scaup("--help"), re.MULTILINE)
        },
        "magics": magics,
        "subcommands": {name: list(filter(str.isalpha, words)) for name, words in subcommands.items()},
        "settings": dict(re.findall(r"^([a-z_]+) +(\S+)", kernel.run("%config").text, re.MULTILINE)),
        "tools": re.findall(r"^(\w+) +\S+ +(?:allow|ask) ", kernel.run("%tools").text, re.MULTILINE),
        "tool_arguments": {tool["name"]: sorted(tool["parameters"].get("properties", {})) for tool in offered},
    }
    kernel.stop()
    (out / "names.json").write_text(json.dumps(names, indent=1) + "\n")


def main(program: Path) -> None:
    def scaup(*arguments: object) -> str:
        return subprocess.run([program, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout

    out = HERE / scaup("version").split()[1]
    out.mkdir()
    model = ScriptedModel()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        scaup("install", "--prefix", work)
        os.environ.update(
            JUPYTER_PATH=f"{work}/share/jupyter",
            SCAUP_HOME=f"{work}/scratch",
            SCAUP_BASE_URL=model.url,
            SCAUP_MODEL=model.name,
            SCAUP_DISCOVER="off",
            SCAUP_OFFLINE="1",
        )
        for folder in (Path(), out):
            (folder / "sales.csv").write_text(SALES)
            (folder / "shelf.png").write_bytes(base64.b64decode(PIXEL))
        Path("notes.md").write_text("Tea is sold by the tin.\n")
        record_notebooks(scaup, model, out)
        record_evaluation(scaup, model, out)
        record_names(scaup, model, out)
        record_home(model, out)
    model.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
