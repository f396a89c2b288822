"""Script tools, the bundled file tools and %%sh."""

import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import psutil
import pytest

from harness import ROOT, call, tool_results, wait_until


@pytest.fixture
def add_tool(scaup_home):
    def add(name, body, header="# @category: read"):
        path = scaup_home / "tools" / f"{name}.sh"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n# @tool: {name}\n{header}\n{body}\n")
        path.chmod(0o700)

    return add


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == "zombie"
    except psutil.NoSuchProcess:
        return True


def test_a_script_asks_unless_it_only_reads_and_can_show_a_file(add_tool, kernel, model):
    add_tool("make-note", 'cat > "$SHELL_AGENT_WORK_DIR/note.txt"', header='# @param: text string "Words"')
    add_tool("broken", "", header="# @timeout: soon")
    model.script(call("make_note", text="$(hello)"), call("register_object", path="note.txt"), "Done.")
    run = kernel.run("%agent go", answers=["y"])
    assert "Allow make_note?" in run.prompts[0]
    assert "register_object" in json.dumps(model.requests[0]["tools"])
    assert '{"text":"$(hello)"}' in run.text
    assert "broken.sh, line 3" in kernel.run("%tools").text


def test_a_slow_script_is_stopped_with_its_children(add_tool, kernel, model, tmp_path):
    add_tool("slow", "sleep 1000 & echo $! > pid; wait", header="# @category: read\n# @timeout: 2")
    model.script(call("slow"), "Done.")
    kernel.run("%agent go")
    assert "stopped after 2s" in tool_results(model)[0]
    wait_until(lambda: is_gone(int((tmp_path / "pid").read_text())))


def test_file_tools_stay_inside_their_folders(add_tool, kernel, model, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "secret.txt"
    outside.write_text("swordfish")
    (tmp_path / "link.txt").symlink_to(outside)
    (tmp_path / "data.csv").write_text("é\n2\n3\n", encoding="utf-16")
    escapes = [call("preview_file", path=path) for path in ("link.txt", str(outside))]
    model.script(
        [call("list_files"), call("preview_file", path="data.csv", lines=1), *escapes],
        [call("write_note", filename="../a.md", content="noted"), call("preview_file", path="/work/a.md")],
        "Done.",
    )
    kernel.run("%agent --allow preview_file,write_note go")
    listing, preview, linked, absolute, _, note = tool_results(model)
    assert "data.csv" in listing
    assert "é\n[The file goes on.]" in preview
    assert "escapes" in linked
    assert "outside the notebook's folder" in absolute
    assert "noted" in note

    add_tool("list_files", "echo my own version")
    model.script(call("list_files"), "Done.")
    kernel.run("%agent go")
    assert "my own version" in tool_results(model)[-1]


def test_the_example_tools(scaup_home, start_kernel, model, tmp_path):
    shutil.copytree(ROOT / "examples/tools", scaup_home / "tools")
    (tmp_path / "v1").mkdir()
    (tmp_path / "v1/forecast").write_text('{"daily_units": {}, "daily": {"precipitation_sum": [1.5]}}')
    (tmp_path / "search").write_text('{"results": [{"title": "Ducks", "url": "u"}]}')
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        kernel = start_kernel(env={"OPEN_METEO_URL": url, "SEARXNG_URL": url, "TZ": "Europe/Oslo"})
        model.script(
            [call("weather", latitude=1, longitude=2), call("web_search", query="q"), call("get_location")], "Done."
        )
        kernel.run("%agent --allow weather,web_search go")
        server.shutdown()
    for result, expected in zip(tool_results(model), ["1.5", "Ducks", "Europe/Oslo"], strict=True):
        assert expected in result


def test_sh_takes_variables_by_environment_and_has_llm(kernel, model):
    kernel.run("SET VARIABLE who = '$(touch pasted); é'")
    model.script("A reply.")
    run = kernel.run('%%sh\necho "$who" {{who}}; ls; echo Hello | llm')
    assert " ".join(run.text.split()) == "$(touch pasted); é {{who}} A reply."
    assert "exit status 3" in kernel.fail("%%sh\nexit 3")


def test_sh_caps_its_output(kernel):
    run = kernel.run("%%sh\nyes | head -c 9000000")
    assert len(run.messages) < 1000
    assert run.text.rstrip().endswith("The output is cut here, after 8388608 bytes.]")


def test_sh_streams_and_an_interrupt_ends_its_children(kernel):
    cell = kernel.start("%%sh\nsleep 1000 & echo $!; wait")
    child = int(kernel.client.get_iopub_msg(timeout=120)["content"]["text"])
    kernel.manager.interrupt_kernel()
    assert kernel.finish(cell).reply["ename"] == "Interrupted"
    wait_until(lambda: is_gone(child))
