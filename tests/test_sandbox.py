"""The sandbox under real bubblewrap, its tools, %agent --shell, and the command lines of the container engines."""

import base64
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
import uuid

import psutil
import pytest

from harness import PIXEL, ROOT, call, needs, plain_text, read_notebook, tool_results, wait_until

SHELL = "%agent --shell --allow sandbox_run_shell go"


@pytest.fixture(autouse=True)
def configure(scaup_home):
    """Turn the sandbox on. Call it to change the settings, or to add lines to the profile."""
    needs("bwrap")

    def configure(profile="", **settings):
        settings = {"enabled": True, "engine": "bubblewrap", "timeout_seconds": 600, **settings}
        lines = [f"sandbox.{key} = {json.dumps(value)}" for key, value in settings.items()]
        (scaup_home / "config.toml").write_text("\n".join(["[profiles.default]", *lines, profile]))

    configure()
    return configure


def sh(script, flags=""):
    return f"%%sh --sandbox {flags}\n{script}"


def last_message(request):
    return request["messages"][-1]["content"]


def test_the_example_gets_a_plot_and_a_table_back_from_python(scaup, tmp_path):
    if subprocess.run(["/usr/bin/python3", "-c", "import pandas, matplotlib"], capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the system's Python lacks pandas or matplotlib")
    shutil.copytree(ROOT / "notebooks", tmp_path, dirs_exist_ok=True)
    scaup("run", "sandbox/python.ipynb", "out.ipynb", timeout=600)
    (cell,) = [cell for cell in read_notebook("out.ipynb").cells if cell.source.startswith("%%sh")]
    (plot,) = [output.data["image/png"] for output in cell.outputs if "image/png" in output.get("data", {})]
    assert len(base64.b64decode(plot)) > 10_000
    assert "Loaded 3 rows and 3 columns from /work/fits.csv into fits." in plain_text(cell.outputs)


def test_a_script_sees_the_work_folder_and_skills_and_nothing_else(start_kernel, scaup_home, tmp_path, configure):
    (tmp_path / "private.txt").write_text("mine")
    (scaup_home / "skills" / "tidy").mkdir(parents=True)
    (scaup_home / "skills" / "tidy" / "SKILL.md").write_text("---\ndescription: Tidy up\n---\nSweep.")
    kernel = start_kernel(env={"SOME_KEY": "hunter2"})
    kernel.run("SET VARIABLE region = 'it''s $(pwd)'")
    assert kernel.run(sh('pwd; echo "$region"; echo kept > a.txt')).text.split("\n")[:2] == ["/work", "it's $(pwd)"]
    assert "kept" in kernel.run(sh("cat a.txt")).text
    assert "Sweep." in kernel.run(sh("cat /skills/tidy/SKILL.md")).text
    for script in [f"ls {tmp_path}", f"ls {scaup_home}", "touch /skills/tidy/new", "touch /scaup/new", "touch /new"]:
        assert "exit status" in kernel.fail(sh(script)), script
    assert "hunter2" not in kernel.run(sh("env; cat /proc/[0-9]*/environ; true")).text

    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = sh(f"echo > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}")
        kernel.fail(connect)
        configure(network=True)
        kernel.run(connect)


def test_each_limit_stops_a_script_and_names_itself(kernel, configure):
    hold = "python3 -c 'import time; data = b\"x\" * (60 << 20); time.sleep(100)'"
    for settings, script, complaint in [
        ({"timeout_seconds": 0.5}, "sleep 100", "timeout_seconds"),
        ({"cpu_limit": 0.0005}, "while :; do :; done", "cpu_limit"),
        ({"memory_limit": "100m"}, f"{hold} & {hold} & wait", "memory_limit"),
        ({"memory_limit": "100m"}, "python3 -c 'bytearray(200 << 20)'", "MemoryError"),
        # The system refuses the fork, except to root, whom the kernel then stops.
        ({"max_processes": 8}, "set -e; for i in {1..12}; do sleep 100 & done; wait", "max_processes|fork"),
    ]:
        configure(**settings)
        run = kernel.run(sh(script), check=False)
        assert run.error
        assert any(word in run.text for word in complaint.split("|")), run.text
    configure(max_output_bytes=100)
    assert "cut here, after 100 bytes" in kernel.run(sh("seq 100000")).text


def start_detached_child(kernel):
    """Start a cell whose child has a session of its own. Return the cell, and a test of whether the child lives."""
    name = uuid.uuid4().hex
    cell = kernel.start(sh(f"setsid bash -c 'exec -a {name} sleep 300' & wait"))

    def lives():
        return any((p.info["cmdline"] or [""])[0] == name for p in psutil.process_iter(["cmdline"]))

    wait_until(lives)
    return cell, lives


def test_no_process_outlives_an_interrupt_or_the_kernel(kernel):
    cell, lives = start_detached_child(kernel)
    kernel.manager.interrupt_kernel()
    assert kernel.finish(cell).reply["ename"] == "Interrupted"
    wait_until(lambda: not lives())

    _, lives = start_detached_child(kernel)
    kernel.process.kill()
    wait_until(lambda: not lives())


def test_the_eight_tools_move_data_without_the_model_seeing_it(kernel, model):
    kernel.run("CREATE TABLE t AS SELECT '=secret' || range AS name, range AS n FROM range(5000)")
    model.script(call("sandbox_info"))
    assert "Pass --allow sandbox_info" in kernel.fail("%agent look")
    double = "rows = open('in/t.csv').read().split()\nopen('out.csv', 'w').write('\\n'.join(rows + rows[1:]))"
    model.script(
        call("sandbox_export_sql", sql="SELECT name FROM t; -- all", file_path="/work/in/t.csv"),
        call("sandbox_export_sql", sql="FROM t", file_path="t.parquet"),
        call("sandbox_run_python", code=double),
        [call("sandbox_load_into_analysis", file_path="out.csv", table_name="doubled")] * 2,
        call("sandbox_load_into_analysis", file_path="t.parquet", table_name="t"),
        call("sandbox_write_file", path="dot.txt", content=PIXEL),
        call("sandbox_run_shell", command="base64 -d dot.txt > dot.png"),
        [
            call("sandbox_register_object", path="/work/dot.txt"),
            call("sandbox_export_sql", sql="SELECT 1 AS n", file_path="book.xlsx"),
        ],
        call("sandbox_load_into_analysis", file_path="book.xlsx", table_name="book", sheet="Totals"),
        "Done.",
    )
    run = kernel.run("%agent --allow sandbox_* go")
    results = tool_results(model)[-11:]
    assert [i for i, result in enumerate(results) if result.startswith("Error")] == [5, 10], results
    assert "has no sheet Totals" in results[10]
    assert "the user already has a table t" in results[5]
    assert "secret" not in "".join(results)
    assert run.data("image/png") == [PIXEL]
    assert "10000" in kernel.run("SELECT count(*) FROM doubled JOIN t USING (name)").text

    model.script(
        call("sandbox_copy_object", object_id="dot.txt", path="again.txt"),
        call("sandbox_info"),
        call("sandbox_run_python", code="print('x' * 1_000_000); 1 / 0"),
        call("sandbox_export_sql", sql="FROM read_text('any.txt')", file_path="x.csv"),
        "Done.",
    )
    assert kernel.run("%agent --allow sandbox_* more").data("image/png") == []
    _, info, failure, refusal = tool_results(model)[-4:]
    assert "bubblewrap: no network" in info
    assert "again.txt" in info
    assert "ZeroDivisionError" in failure
    assert "Refused" in refusal


def test_links_and_pipes_never_lead_the_host_out(kernel, model, tmp_path):
    (tmp_path / "private.csv").write_text("word\nmine\n")
    (tmp_path / "private.png").write_bytes(base64.b64decode(PIXEL))
    traps = f"ln -s {tmp_path} out; ln -s {tmp_path}/private.csv link.csv; ln -s {tmp_path}/private.png link.png"
    assert kernel.run(sh(f"{traps}; mkfifo pipe.csv pipe.png")).outputs == []
    outside = ["out/private.csv", "../private.csv", str(tmp_path / "private.csv"), "pipe.csv/x.csv"]
    unreadable = [*outside, "link.csv", "pipe.csv"]
    refused = [
        *(call("sandbox_load_into_analysis", file_path=path, table_name="t") for path in [*unreadable, "out/*.csv"]),
        *(call("sandbox_register_object", path=path) for path in unreadable),
        *(call("sandbox_export_sql", sql="SELECT 1", file_path=path) for path in outside),
        *(call("sandbox_write_file", path=path, content="x") for path in outside),
    ]
    replacing = [call("sandbox_export_sql", sql="SELECT 1", file_path=path) for path in ("link.csv", "pipe.csv")]
    model.script(refused + replacing, "Done.")
    kernel.run("%agent --allow sandbox_* go")
    assert [result.startswith("Error") for result in tool_results(model)] == [True] * len(refused) + [False] * 2
    assert (tmp_path / "private.csv").read_text() == "word\nmine\n"


def test_without_an_engine_or_a_setting_nothing_runs(start_kernel, model, configure, scaup, tmp_path):
    configure(engine="auto")
    bare = {"PATH": str(tmp_path)}
    kernel = start_kernel(env=bare)
    model.script("Hello.")
    assert "bwrap is not on PATH" in kernel.run("%agent hi").text
    assert "sandbox_" not in json.dumps(model.requests[0]["tools"])
    for cell in (sh("echo > ran"), SHELL):
        assert "nothing runs on the host" in kernel.fail(cell)
    assert not (tmp_path / "ran").exists()
    assert "docker is not on PATH" in scaup("doctor", env={**os.environ, **bare}, code=1).stdout

    configure(enabled=False)
    assert "enabled = true" in kernel.fail(SHELL)
    configure('permissions."sandbox_*" = "deny"')
    assert "denies" in kernel.fail(SHELL)
    assert len(model.requests) == 1


def test_shell_asks_once_for_a_script_its_correction_and_its_children(kernel, model):
    kernel.run("%session open kept\nCREATE TABLE birds AS SELECT 'scaup, greater' AS name")
    model.script(
        "Here:\n```bash\nsql 'DROP TABLE birds' | cat\n```\nEnjoy.",
        "sql 'FROM birds' | llm Shout: > loud.txt; cat loud.txt; echo \"<$(agent count them)>\"",
        lambda request: last_message(request).upper(),
        "echo half; exit 3",
        "```\nsql --no-header 'SELECT count(*) FROM birds'\n```",
    )
    run = kernel.run("%agent --shell describe the birds", answers=["y"])
    assert "command: sql 'DROP TABLE birds' | cat\n" in run.prompts[0]
    assert not any(request.get("tools") for request in model.requests)
    assert "Refused" in last_message(model.requests[1])
    assert "exit status 3" in last_message(model.requests[4])
    for saved in ("llm Shout:", 'NAME\n"SCAUP, GREATER"', "<1>", "5 model calls"):
        assert saved in run.text
    kernel.run("%session open other")
    kernel.run("%session open kept")
    assert "SCAUP" in kernel.run(sh("cat loud.txt")).text

    model.script("touch refused", "touch refused")
    assert "refused" in kernel.fail("%agent --shell again", answers=["use less", "n"])
    assert "use less" in last_message(model.requests[-1])
    model.script("touch refused")
    assert "--allow sandbox_run_shell" in kernel.fail("%agent --shell again")
    kernel.run(sh("test ! -e refused"))


def test_shell_is_bounded_in_rewrites_depth_and_calls(kernel, model, configure):
    model.script(*["exit 7"] * 3)
    assert "exit status 7" in kernel.fail(SHELL)
    assert len(model.requests) == 3

    model.script(*["agent deeper || true"] * 5)
    assert "nested 4 deep" in kernel.run(SHELL).text
    assert len(model.requests) == 8

    configure("max_llm_calls = 3")
    model.script("set -e; for i in 1 2 3 4; do llm hi; done", "one", "two")
    assert "max_llm_calls" in kernel.fail(SHELL)
    assert len(model.requests) == 11

    configure('permissions.query_sql = "deny"')
    model.script("sql 'SELECT 1'", "true")
    kernel.run(SHELL)
    assert "does not permit query_sql" in last_message(model.requests[-1])


def test_shell_runs_python_as_python(kernel, model):
    script = "#!/usr/bin/env python3\nprint(6 * 7)"
    for reply in (script, f"```python\n{script}\n```"):
        model.script(reply)
        assert "42" in kernel.run(SHELL).text


def test_waiting_for_the_model_does_not_use_up_a_scripts_time(kernel, model, configure):
    configure(timeout_seconds=10)
    model.script(lambda _: time.sleep(11) or "late")
    assert "late" in kernel.run(sh("llm hi")).text


@pytest.mark.parametrize("engine", ["podman", "docker"])
def test_a_container_gets_the_limits_and_ends_with_the_kernel(engine, start_kernel, configure, tmp_path, scaup_home):
    log, program, skill = tmp_path / "log", tmp_path / "bin" / engine, scaup_home / "skills" / 'a,"b"'
    program.parent.mkdir()
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: odd\ndescription: In a folder with a comma\n---")
    fake = shlex.join([sys.executable, str(ROOT / "tests" / "fake_container.py"), str(log), needs("bwrap")])
    program.write_text(f'#!/bin/sh\nexec {fake} "$@"\n')
    program.chmod(0o700)
    kernel = start_kernel(env={"PATH": str(program.parent)})

    def commands(verb):
        return [args for args in map(json.loads, log.read_text().splitlines()) if args[0] == verb]

    configure(engine=engine, image="absent")
    assert f"{engine} build" in kernel.fail(sh("true"))
    configure(engine=engine, image="sha256:" + "ab" * 32)
    assert kernel.run(sh("test -e /skills/odd/SKILL.md")).outputs == []
    configure(engine="auto", memory_limit="512m", cpu_limit=1.5)
    first = kernel.run(sh("sql --no-header 'SELECT 6 * 7'")).text
    assert "42" in first
    assert "is a tag" in first
    assert "exit status 4" in kernel.fail(sh("exit 4"))
    line = " ".join(commands("run")[-1])
    for part in ("--network none", "--read-only", "--cap-drop ALL", "--memory 536870912", "--cpus 1.5", "--pull never"):
        assert part in line

    cell, lives = start_detached_child(kernel)
    kernel.manager.interrupt_kernel()
    kernel.finish(cell)
    assert commands("kill")[-1][1] in commands("run")[-1]
    wait_until(lambda: not lives())
    _, lives = start_detached_child(kernel)
    kernel.process.kill()
    wait_until(lambda: not lives())
