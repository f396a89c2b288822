"""SQL cells through a real client: bundles, large results, progress and interrupts."""

import base64

import psutil
import pyarrow.ipc

from harness import ENDLESS, wait_until

TABLE = "application/vnd.scaup.table+json"
ARROW = "application/vnd.apache.arrow.stream"


def test_a_result_has_every_form(kernel):
    run = kernel.run("SELECT 9007199254740993 AS big, 'a<b' AS s, NULL::TEXT AS n FROM range(60)")
    (table,) = run.data(TABLE)
    assert (table["version"], table["rows"], table["exact"]) == (1, 60, True)
    assert table["columns"][0] == {"name": "big", "type": "BIGINT"}
    shown = pyarrow.ipc.open_stream(base64.b64decode(run.data(ARROW)[0])).read_all()
    assert shown.to_pylist() == [{"big": 9007199254740993, "s": "a<b", "n": None}] * 50
    for form in ("text/html", "text/markdown", "text/plain"):
        assert "9007199254740993" in run.data(form)[0]


def test_every_type_is_readable_as_arrow(kernel):
    shown = pyarrow.ipc.open_stream(base64.b64decode(kernel.run("FROM test_all_types()").data(ARROW)[0])).read_all()
    assert shown.num_rows == 3
    assert shown["uhugeint"][1].as_py() == str(2**128 - 1)


def test_a_huge_result_is_never_held(kernel):
    run = kernel.run("SELECT * FROM range(10_000_000_000_000)")
    assert "at least" in run.text
    assert run.data(TABLE)[0]["exact"] is False
    assert psutil.Process(kernel.process.pid).memory_info().rss < 300e6


def test_progress_leaves_nothing_behind(kernel):
    run = kernel.run("SELECT 'before'; SELECT sleep_ms(2000) IS NULL AS slept")
    assert any("Running" in message["content"].get("data", {}).get("text/plain", "") for message in run.messages)
    assert [output["data"][TABLE]["rows"] for output in run.outputs] == [1, 1]


def test_interrupt_stops_the_query_and_keeps_the_tables(kernel):
    kernel.run("CREATE TABLE kept AS SELECT 7 AS seven")
    request = kernel.start(f"FROM kept; {ENDLESS}")
    while "Running" not in str(kernel.client.get_iopub_msg(timeout=60)["content"]):
        pass
    kernel.manager.interrupt_kernel()
    run = kernel.finish(request)
    assert run.reply["status"] == "error"
    assert [output["output_type"] for output in run.outputs] == ["display_data", "error"]
    assert "seven" in kernel.run("FROM kept").text
    wait_until(lambda: psutil.Process(kernel.process.pid).cpu_percent(interval=0.3) < 5)
