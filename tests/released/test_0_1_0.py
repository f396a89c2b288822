"""What was stored with release 0.1.0, or written against it, still works. record.py made the fixtures.

A failure here is a broken promise to users: change the program, never the fixture.
"""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from harness import PIXEL, Kernel, ScriptedModel, call, needs, plain_text, read_notebook, tool_results

RELEASE = Path(__file__).parent / "0.1.0"
NAMES = json.loads((RELEASE / "names.json").read_text())
Program = Callable[..., Any]


@pytest.fixture(autouse=True)
def release(tmp_path: Path, scaup_home: Path) -> None:
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    shutil.copytree(RELEASE / "home", scaup_home, dirs_exist_ok=True)


@pytest.fixture
def configured(scaup_home: Path, model: ScriptedModel, start_kernel: Callable[..., Kernel]) -> Kernel:
    (scaup_home / "config.toml").write_text((RELEASE / "config.toml").read_text().replace('"SERVER"', f'"{model.url}"'))
    (scaup_home / "definitions.md").write_text("A tin holds 100 grams.")
    (scaup_home / "more-skills").mkdir()
    return start_kernel(env={"TEST_KEY": "key"})


def assert_holds(text: str, *parts: str) -> None:
    text = " ".join(text.split())
    assert [part for part in parts if part not in text] == [], text


def text_of(path: str) -> str:
    return "\n".join(plain_text(cell.outputs) for cell in read_notebook(path).cells if cell.cell_type == "code")


def assert_shop_is_whole(kernel: Kernel, model: ScriptedModel) -> None:
    kernel.run("INSERT INTO stock.tins (size) VALUES ('small')")
    for query, wanted in {
        "SELECT count(*), sum(amount), max(day) FROM sales": "7 7046.75 2025-03-21",
        "SELECT gross(sum(amount)) FROM tea": "5103.5",
        "SELECT id, size, tags[1], tags[2] FROM stock.tins WHERE size = 'large'": "100 large grün 茶",
        "SELECT count(*) || ' new' FROM stock.tins WHERE id > 100": "1 new",
        "SELECT index_name FROM duckdb_indexes()": "by_size",
        "SELECT comment FROM duckdb_columns() WHERE table_name = 'sales'": "Net of refunds",
        "SELECT id, origin, text FROM scaup.memory": "m1 user-stated The fiscal year starts in March",
        "SELECT id, severity, content FROM scaup.findings": "f1 medium East sold least, 240.50.",
        "%objects show notes.md": "Tea is sold by the tin.",
        "%objects show o2": "South came second with 811.",
        "%files": "todo.txt",
    }.items():
        assert_holds(kernel.run(query).text, wanted)
    assert kernel.run("%objects show shelf.png").data("image/png") == [PIXEL]
    model.script("The same as before.")
    kernel.run("%agent And in the fiscal year?")
    assert_holds(json.dumps(model.requests[-1]), "Who sold most tea?", "ahead of South with $811", "starts in March")


def test_a_home_opens_whole(kernel: Kernel, model: ScriptedModel, scaup_home: Path) -> None:
    assert_holds(kernel.run("%session list").text, "shop Who sold most tea?", "diary", "private", "killed")
    assert_holds(kernel.run("FROM scaup.memory").text, "g1 global preference user-stated Show amounts in euros")
    assert_holds(kernel.run("%session open diary\nFROM entries").text, "(private)", "closed cleanly")
    assert_holds(kernel.run("%session open killed\nFROM entries").text, "only in the write-ahead log")
    kernel.run("%session open shop")
    assert_shop_is_whole(kernel, model)

    old, new = ((home / "audit.jsonl").read_text().splitlines() for home in (RELEASE / "home", scaup_home))
    assert new[: len(old)] == old
    assert {"version", "time", "pid", "session", "kind", "outcome"} <= json.loads(new[len(old)]).keys()


def test_an_old_session_says_how_to_hold_newer_kinds_of_entry(kernel: Kernel, model: ScriptedModel) -> None:
    create = "CREATE SCHEMA stock.archive; CREATE TABLE stock.archive.pairs AS SELECT (1, 2) AS pair"
    assert "%session save NEW_NAME" in kernel.fail(f"%session open shop\n{create}")
    kernel.run(f"%session save newer\n{create}")
    assert_shop_is_whole(kernel, model)


def test_archives_import_whole(start_kernel: Callable[..., Kernel], model: ScriptedModel, tmp_path: Path) -> None:
    kernel = start_kernel(env={"SCAUP_HOME": str(tmp_path / "empty")})
    kernel.run("%session import shop.scaup\n%session open shop\n%memory import memory-export.json")
    assert_holds(kernel.run("%memory").text, "Show amounts in euros")
    assert_shop_is_whole(kernel, model)


def test_an_evaluation_resumes(scaup: Program, model: ScriptedModel) -> None:
    done = scaup("eval", "questions", "--methods", "baseline", "--out", "outcomes.jsonl", "--resume")
    assert "50" in done.stdout
    assert model.requests == []
    assert Path("outcomes.jsonl").read_bytes() == (RELEASE / "outcomes.jsonl").read_bytes()


def test_a_notebook_reruns_with_the_same_values_and_kinds_of_output(scaup: Program) -> None:
    scaup("run", "outputs.ipynb", "rerun.ipynb")
    assert_holds(
        text_of("rerun.ipynb"),
        "North 1500.25 South 811.0 East 240.5",
        "coffee 4495.0 tea 2551.75",
        "12.50 [1, 2] {'a': b} NULL 2025-01-02 03:04:05",
        "2025-01-05 to 2025-03-21",
        "SOUTH leads with $4,911, or 69.7%, since January 20, 2025.",
        "Second is North with 1.820,25, and last of 3 is East.",
        "East has 315.50. The leader had 1 order of tea.",
        "It was 4.9",
        "South, not North",
        "42 [untraced], in {{braces}}.",
        "East trails with 316.",
        "Amounts are net.",
        "7046.75",
        "selling tea",
        "111 222 2 of 8 rows",
        "no_such_table does not exist",
    )

    def kinds(cell: Any) -> set[str]:
        return {kind for output in cell.outputs for kind in output.get("data", [output.output_type])}

    for old, new in zip(read_notebook("outputs.ipynb").cells, read_notebook("rerun.ipynb").cells):
        assert new.source == old.source
        assert kinds(old) <= kinds(new), old.source


@pytest.mark.parametrize("notebook", ["answers.ipynb", "frozen.ipynb"])
def test_answers_and_frozen_reports_rerun_with_no_model(notebook: str, scaup: Program, model: ScriptedModel) -> None:
    if notebook == "answers.ipynb":
        scaup("freeze", notebook, notebook)
    scaup("run", notebook, "same.ipynb")
    assert_holds(
        text_of("same.ipynb"),
        "North sold most tea: $1,500, ahead of South with $811.",
        "South came second with 811.",
        "Sales of tea",
        "East sold least, 240.50.",
        "Large orders came to 6,411.25, against a target of 7,777",
        "untraced",
    )
    with Path("sales.csv").open("a") as sales:
        sales.write("2025-04-01,West,coffee,9000\n")
    scaup("run", notebook, "fresh.ipynb", "-p", "product", "coffee")
    assert_holds(text_of("fresh.ipynb"), "West sold most coffee: $9,000, ahead of South with $4,100.", "15,411.25")
    assert model.requests == []


def test_answers_keep_the_keys_of_their_json(scaup: Program, model: ScriptedModel) -> None:
    query = "SELECT region, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 2 DESC"
    model.script(
        call("load_data", file_path="sales.csv", table_name="sales"),
        call("query_sql", sql=query),
        call("create_chart", sql=query, kind="bar", x="region", y="total"),
        call("promote_finding", content="East sold 315.5.", tags=["tea"]),
        call("create_report", title="Sales", content="North sold 1,820.25."),
        "South sold 4,911.",
        "Nothing more.",
    )
    scaup("run", "answers.ipynb", "rerun.ipynb")
    for kind in ("application/vnd.scaup.answer+json", "application/vnd.scaup.finding+json"):
        old, new = (
            next(output.data[kind] for output in read_notebook(path).cells[1].outputs if kind in output.get("data", {}))
            for path in ("answers.ipynb", "rerun.ipynb")
        )
        assert old.keys() <= new.keys()
        assert old["numbers"][0].keys() <= new["numbers"][0].keys()
        assert {"id", "sql", "rows"} <= new["queries"][0].keys()


# Arguments are read from left to right, so a complaint about the last one shows that the others were accepted.
def test_commands_and_their_flags_are_accepted(scaup_bin: Path, command: Program) -> None:
    Path("1").mkdir()
    for name, flags in NAMES["commands"].items():
        done = command("sh", "-c", '! "$@"', "sh", scaup_bin, name, *" ".join(flags).split(), "--zzz")
        # Jupyter may add arguments of its own, so the kernel takes any, and goes on to its connection file.
        assert ("1: is a directory" if name == "kernel" else "unknown flag --zzz") in done.stderr, name


def test_magics_and_their_flags_are_accepted(kernel: Kernel) -> None:
    for name, flags in NAMES["magics"].items():
        assert "no flag --zzz" in kernel.fail(" ".join([name, *flags, "--zzz"])), name
    for name, words in NAMES["subcommands"].items():
        assert "no command" in kernel.fail(f"{name} zzz")
        for word in words:
            assert "no command" not in kernel.run(f"{name} {word}", check=False).text, (name, word)
    for key, value in NAMES["settings"].items():
        kernel.run(f"%config {key}={value}")


def test_config_keys_take_effect(configured: Kernel, model: ScriptedModel, scaup_home: Path) -> None:
    model.script(call("load_data", file_path="sales.csv", table_name="sales"), "Loaded.")
    configured.run("%agent Load the sales.")
    request = model.requests[-1]
    assert request["temperature"] == 0.25
    assert_holds(json.dumps(request), "Mind the pennies.", "A tin holds 100 grams.", "auditor")
    assert "reset_analysis" not in [tool["function"]["name"] for tool in request["tools"]]
    assert "amount" in tool_results(model)[0]
    assert (scaup_home / "hook-ran").exists()


def test_tools_keep_their_names_and_arguments(configured: Kernel, model: ScriptedModel) -> None:
    needs("bwrap")
    assert_holds(configured.run("%tools").text, *(f" {name} " for name in NAMES["tools"]))
    model.script("Hello.")
    configured.run("%load sales.csv\n%attach questions/notes.json\n%agent Hello?")
    offered = {tool["function"]["name"]: tool["function"]["parameters"] for tool in model.requests[-1]["tools"]}
    for name, arguments in NAMES["tool_arguments"].items():
        if name != "reset_analysis":
            schema = offered[name]
            assert set(schema.get("required", [])) <= set(arguments) <= set(schema.get("properties", {})), name
