"""`scaup run`, and the parameters that it shares with papermill."""

import json
import signal
import subprocess
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from harness import ENDLESS, TIMEOUT, plain_text, read_notebook, wait_until, write_notebook


def tagged(source, *tags, **fields):
    return new_code_cell(source, metadata={"tags": list(tags)}, **fields)


def stale(source):
    return new_code_cell(source, execution_count=9, outputs=[new_output("stream", text="stale")])


def test_outputs_are_those_of_a_real_client(scaup, command):
    write_notebook(
        "in.ipynb", "CREATE TABLE t AS FROM range(3)", "", "SELECT 1; FROM t", "%help", "SELECT sleep_ms(1500)"
    )
    scaup("run", "in.ipynb", "ours.ipynb")
    command("papermill", "in.ipynb", "theirs.ipynb")

    def shape(path):
        notebook = read_notebook(path)
        cells = [
            (c.execution_count, [(o.output_type, sorted(o.get("data", {}))) for o in c.outputs]) for c in notebook.cells
        ]
        return notebook.metadata.language_info, cells

    assert shape("ours.ipynb") == shape("theirs.ipynb")


def test_what_it_does_not_own_is_kept(scaup):
    picture = new_markdown_cell("![](attachment:a.png) <b>ü</b>", attachments={"a.png": {"image/png": "AAAA"}})
    skipped = tagged("not SQL", "skip-execution", execution_count=7, outputs=[new_output("stream", text="old")])
    write_notebook("in.ipynb", picture, new_raw_cell("raw"), skipped, tagged("SELECT 1", "mine"))
    before = json.loads(Path("in.ipynb").read_text())
    before["metadata"]["other_tool"] = {"big": 2**70, "small": 1e-7}
    Path("in.ipynb").write_text(json.dumps(before))

    scaup("run", "in.ipynb", "in.ipynb")
    read_notebook("in.ipynb")
    after = json.loads(Path("in.ipynb").read_text())
    assert after["cells"][3].pop("outputs") != before["cells"][3].pop("outputs")
    before["cells"][3]["execution_count"] = 1
    del after["metadata"]["language_info"]
    assert after == before


def test_a_failed_cell_gives_exit_1_and_a_notebook_with_no_stale_output(scaup):
    write_notebook(
        "in.ipynb", tagged("FROM tolerated", "raises-exception"), "SELECT 42", "FROM nowhere", stale("SELECT 2")
    )
    error = scaup("run", "in.ipynb", "out.ipynb", code=1).stderr
    assert "cell 3" in error
    assert "nowhere" in error
    cells = read_notebook("out.ipynb").cells
    assert [[o.output_type for o in cell.outputs] for cell in cells] == [["error"], ["execute_result"], ["error"], []]
    assert [cell.execution_count for cell in cells] == [1, 2, 3, None]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_cell_and_saves_the_rest(scaup_bin, ending):
    write_notebook("in.ipynb", "SELECT 42", f"COPY (SELECT 1) TO 'begun.csv'; {ENDLESS}", stale("SELECT 2"))
    with subprocess.Popen([scaup_bin, "run", "in.ipynb", "out.ipynb"]) as process:
        wait_until(Path("begun.csv").exists)
        process.send_signal(ending)
        assert process.wait(TIMEOUT) == 1
    cells = read_notebook("out.ipynb").cells
    assert "42" in plain_text(cells[0].outputs)
    assert cells[1].outputs[-1].output_type == "error"
    assert cells[2].outputs == []


def test_without_a_destination_it_prints_and_writes_nothing(scaup):
    before = write_notebook(Path("in.ipynb"), tagged("FROM absent", "raises-exception"), "SELECT 6 * 7").read_bytes()
    printed = scaup("run", "in.ipynb").stdout
    assert "absent does not exist" in printed
    assert "42" in printed
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("in.ipynb", before)]


def test_relative_paths_start_at_the_notebook(scaup):
    Path("reports").mkdir()
    Path("reports/place.csv").write_text("place\nbeside the notebook\n")
    Path("place.csv").write_text("place\nwith the caller\n")
    write_notebook("reports/in.ipynb", "FROM 'place.csv'")
    scaup("run", "reports/in.ipynb", "out.ipynb")
    assert "beside the notebook" in plain_text(read_notebook("out.ipynb").cells[0].outputs)
    assert "with the caller" in scaup("run", "reports/in.ipynb", "--cwd", ".").stdout


VALUES = {
    "O'Neil; --": "VARCHAR O'Neil; --",
    'Süd "🦆" \\n {{x}} $x': 'VARCHAR Süd "🦆" \\n {{x}} $x',
    "a\n%help": "VARCHAR a|%help",
    "": "VARCHAR ",
    "-5": "INTEGER -5",
    "1_000": "INTEGER 1000",
    "9007199254740993": "BIGINT 9007199254740993",
    "0.25": "DOUBLE 0.25",
    "1e21": "DOUBLE 1e+21",
    "-inf": "DOUBLE -inf",
    "True": "BOOLEAN true",
    "true": "VARCHAR true",
    "2025-12-31": "VARCHAR 2025-12-31",
    "None": "null",
}


@pytest.mark.parametrize("runner", ["scaup", "papermill"])
def test_parameters_have_the_same_values_under_either_runner(scaup, command, runner):
    seen = "coalesce(typeof(getvariable('v{0}')) || ' ' || replace($v{0}::VARCHAR, chr(10), '|'), 'null')"
    cells = [f"SELECT '<' || {seen.format(i)} || '>' AS seen" for i in range(len(VALUES))]
    write_notebook("in.ipynb", tagged("SET VARIABLE v0 = 'default'", "parameters"), *cells)
    flags = [word for i, value in enumerate(VALUES) for word in ("-p", f"v{i}", value)]
    if runner == "scaup":
        scaup("run", "in.ipynb", "out.ipynb", *flags)
    else:
        command("papermill", "in.ipynb", "out.ipynb", "-l", "python", *flags)
    _, injected, *results = read_notebook("out.ipynb").cells
    assert injected.metadata.tags == ["injected-parameters"]
    for cell, want in zip(results, VALUES.values(), strict=True):
        assert f"<{want}>" in plain_text(cell.outputs)


# A default, the value given for it, and what the notebook then sees.
TYPED = [
    ("DATE '2025-01-01'", "2025-03-04", "DATE 2025-03-04"),
    ("TIMESTAMP '2025-01-01'", "2025-03-04T05:06", "TIMESTAMP 2025-03-04 05:06:00"),
    ("INTERVAL 1 DAY", "3 months", "INTERVAL 3 months"),
    ("['a']", "[EU, US]", "VARCHAR[] [EU, US]"),
    ("false", "true", "BOOLEAN true"),
    ("'A1'", "2025", "VARCHAR 2025"),
    ("0.5::DOUBLE", "2", "DOUBLE 2.0"),
    ("0.25", "0.5", "DECIMAL(3,2) 0.50"),
    ("0.25", "12.125", "DECIMAL(5,3) 12.125"),
    ("10", "2.5", "DOUBLE 2.5"),
    ("10", "5000000000", "BIGINT 5000000000"),
    ("NULL", "2025-03-04", "VARCHAR 2025-03-04"),
]


@pytest.mark.parametrize("runner", ["scaup", "papermill"])
def test_a_parameter_takes_the_type_of_its_default(scaup_bin, command, runner):
    defaults = "".join(f"SET VARIABLE v{i} = {default};" for i, (default, _, _) in enumerate(TYPED))
    cells = [f"SELECT format('<{{}} {{}}>', typeof($v{i}), $v{i}::VARCHAR) AS seen" for i in range(len(TYPED))]
    write_notebook("in.ipynb", tagged("-- Parameters\n" + defaults, "parameters"), *cells)
    run = [scaup_bin, "run"] if runner == "scaup" else ["papermill", "-l", "python"]
    run += ["in.ipynb", "out.ipynb"]
    command(*run, *[word for i, (_, value, _) in enumerate(TYPED) for word in ("-p", f"v{i}", value)])
    for cell, (_, _, want) in zip(read_notebook("out.ipynb").cells[2:], TYPED, strict=True):
        assert f"<{want}>" in plain_text(cell.outputs)
    for value in "2025-02-30", "2025-03-04 12:00":
        assert f"its default is a DATE, and '{value}' is not one" in command(*run, "-p", "v0", value, code=1).stderr


def test_text_parameters_stay_as_typed(scaup):
    defaults = tagged("SET VARIABLE version = 'any'; SET VARIABLE year = 2024", "parameters")
    write_notebook("in.ipynb", defaults, "SELECT concat_ws('/', $version, typeof($year)) AS seen")
    assert "3.10/VARCHAR" in scaup("run", "in.ipynb", "-p", "version", "3.10", "-r", "year", "2025").stdout


def test_codes_and_raw_parameters_stay_text(scaup):
    write_notebook("in.ipynb", "SELECT concat_ws('/', $zip, typeof($zip), typeof($year)) AS seen")
    assert "01067/VARCHAR/VARCHAR" in scaup("run", "-p", "zip", "01067", "in.ipynb", "-r", "year", "2025").stdout


def test_a_rerun_replaces_the_injected_cell(scaup):
    write_notebook("in.ipynb", "SELECT 'in ' || $region AS place")
    for region in ("EU", "US"):
        scaup("run", "in.ipynb", "in.ipynb", "-p", "region", region)
    _, query = read_notebook("in.ipynb").cells
    assert "in US" in plain_text(query.outputs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["out.ipynb", "-p", "regoin", "EU"], "Did you mean region?"),
        (["missing/out.ipynb"], "no folder"),
        (["."], "not a regular file"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(scaup, arguments, message):
    write_notebook("in.ipynb", "COPY (SELECT 1) TO 'ran.csv'", "SELECT $region")
    assert message in scaup("run", "in.ipynb", *arguments, code=1).stderr
    assert [path.name for path in Path().iterdir()] == ["in.ipynb"]


@pytest.mark.parametrize("words", [["region=EU"], ["region"], ["region=EU", "out.ipynb"]])
def test_a_parameter_is_two_words(scaup, words):
    assert "-p region EU" in scaup("run", "in.ipynb", "-p", *words, code=80).stderr


@pytest.mark.parametrize("default", ["SET VARIABLE top = 1; SELECT $top", 'set variable "Top" TO 1', "n = 2\ntop = 1"])
def test_a_default_that_would_replace_the_parameter_stops_the_run(scaup, default):
    write_notebook("in.ipynb", "SELECT 1 AS top", default, "SELECT $top")
    assert "cell 2 would replace" in scaup("run", "in.ipynb", "-p", "top", "7", code=1).stderr


@pytest.mark.parametrize(
    "first",
    ["SET VARIABLE top = coalesce(getvariable('top'), 1)", "SET VARIABLE top = $top + 0", "-- SET VARIABLE top"],
)
def test_a_cell_may_build_on_an_untagged_parameter(scaup, first):
    write_notebook("in.ipynb", first, "SELECT concat('<', $top, '>')", "SET VARIABLE top = 2")
    assert "<7>" in scaup("run", "in.ipynb", "-p", "top", "7").stdout
