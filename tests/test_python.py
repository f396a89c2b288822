"""%%python: a real ipykernel whose messages the kernel relays."""

import json
import os
import signal
import stat
import sys
import venv
import zipfile
from pathlib import Path

import nbformat
import psutil
import pytest

from harness import TIMEOUT, call, plain_text, read_notebook, wait_until, write_notebook

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


@pytest.fixture(autouse=True)
def own_python(monkeypatch, tmp_path_factory):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    # ipykernel would otherwise not capture what C code and other programs write.
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))


def py(code):
    return "%%python\n" + code


def value(kernel, code):
    return kernel.run(py(code)).text


def of_type(run, msg_type):
    return [message for message in run.messages if message["msg_type"] == msg_type]


def await_iopub(kernel, matches):
    while not matches(message := kernel.client.get_iopub_msg(timeout=TIMEOUT)):
        pass
    return message


def await_text(kernel, text):
    return await_iopub(kernel, lambda message: text in message["content"].get("text", ""))


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_outputs_and_errors_are_those_of_a_python_notebook(kernel):
    kernel.run("SELECT 1")
    assert psutil.Process(kernel.process.pid).children() == []

    run = kernel.run(
        py("import sys\nx = 20\nprint('out', flush=True)\nprint('err', file=sys.stderr, flush=True)\nx % 7")
    )
    assert [(o["output_type"], o.get("name")) for o in run.outputs] == [
        ("stream", "stdout"),
        ("stream", "stderr"),
        ("execute_result", None),
    ]
    assert run.outputs[-1]["execution_count"] == run.reply["execution_count"] == 2
    assert [m["content"]["execution_state"] for m in of_type(run, "status")] == ["busy", "idle"]
    assert len(of_type(run, "execute_input")) == 1

    kernel.run("SELECT 2")
    run = kernel.run(py("x / 0"), check=False)
    (error,) = run.outputs
    assert (run.reply["ename"], error["ename"]) == ("ZeroDivisionError", "ZeroDivisionError")
    assert "In[4]" in error["traceback"][2] and run.reply["traceback"] == error["traceback"]
    assert value(kernel, "Out[2], In[4]") == "(6, 'x / 0')"

    shown = kernel.run(py("handle = display('first', display_id=True)")).outputs[0]
    (update,) = of_type(kernel.run(py("handle.update('second')")), "update_display_data")
    assert update["content"]["transient"] == shown["transient"]

    assert kernel.run(py("import matplotlib.pyplot as plt\nplt.plot([1, 2]);")).data("image/png")
    assert kernel.run(py("len?")).reply["payload"][0]["source"] == "page"
    Path("script.py").write_text("x = 1")
    assert kernel.run(py("%load script.py")).reply["payload"][0]["text"] == py("# %load script.py\nx = 1")
    kernel.client.execute(py("import os\nos.system('echo from a program');"))
    await_text(kernel, "from a program")
    assert "Wall time" in value(kernel, "%%time\npass")
    assert value(kernel, "for i in range(3000): display(i)").split() == [str(i) for i in range(3000)]

    kernel.run(py("import threading\ngo = threading.Event()"))
    kernel.run(py("threading.Thread(target=lambda: (go.wait(), print('late'))).start()"))
    kernel.client.execute(py("threading.Timer(0.2, go.set).start()"))
    await_text(kernel, "late")


def test_input_completion_and_inspection(kernel):
    run = kernel.run(
        py("import getpass\nnäme = input('Who? ')\nnäme + getpass.getpass('Word? ')"), answers=["Ada", "!"]
    )
    assert (run.prompts, run.text) == (["Who? ", "Word? "], "'Ada!'")
    assert kernel.run(py("input()"), check=False).reply["ename"] == "StdinNotImplementedError"

    request = kernel.client.execute(py("getpass.getpass()"), allow_stdin=True)
    assert kernel.client.get_stdin_msg(timeout=TIMEOUT)["content"]["password"] is True
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).reply["ename"] == "KeyboardInterrupt"

    code = py("'😀'; näme.upp")
    reply = kernel.client.complete(code, reply=True, timeout=TIMEOUT)["content"]
    assert code[: reply["cursor_start"]] + reply["matches"][0] + code[reply["cursor_end"] :] == code + "er"
    reply = kernel.client.inspect(py("scaup.save("), reply=True, timeout=TIMEOUT)["content"]
    assert "the old table stays" in reply["data"]["text/plain"]


def test_every_interrupt_reaches_python(kernel):
    # The first comes while Python is still starting.
    request = kernel.start(py("import time\ntime.sleep(600)"))
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).reply["ename"] in ("Interrupted", "KeyboardInterrupt")

    stubborn = """import time
kept = 1
try:
    print('first', flush=True)
    while True: time.sleep(0.01)
except KeyboardInterrupt:
    scaup.sql('CREATE TABLE afterwards (i INT)', arrow=True)
    print('second', flush=True)
    while True: time.sleep(0.01)"""
    request = kernel.client.execute(py(stubborn))
    for text in "first", "second":
        await_text(kernel, text)
        kernel.manager.interrupt_kernel()
    assert kernel.finish(request).reply["ename"] == "KeyboardInterrupt"
    assert value(kernel, "kept") == "1"
    kernel.run("FROM afterwards")

    request = kernel.client.execute(py("open('silent', 'w')\nwhile True: time.sleep(0.01)"), silent=True)
    wait_until(Path("silent").exists)
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).reply["ename"] == "KeyboardInterrupt"


def test_widgets_talk_both_ways(kernel):
    kernel.run("t << SELECT range AS i FROM range(10)")
    run = kernel.run(
        py("""import ipywidgets as w
slider, out, image = w.IntSlider(), w.Output(), w.Image(value=b'\\x00\\x01')
def count(change):
    with out:
        print(scaup.sql('FROM t WHERE i < $n', arrow=True, params={'n': change.new}).num_rows, 'rows')
slider.observe(count, 'value')
slider""")
    )
    opened = {m["content"]["data"]["state"]["_model_name"]: m for m in of_type(run, "comm_open")}
    slider, image = (opened[name]["content"]["comm_id"] for name in ("IntSliderModel", "ImageModel"))
    assert run.data(WIDGET_VIEW)[0]["model_id"] == slider
    assert opened["ImageModel"]["metadata"]["version"].startswith("2.")
    assert [bytes(buffer) for buffer in opened["ImageModel"]["buffers"]] == [b"\x00\x01"]
    assert slider in kernel.client.comm_info("jupyter.widget", reply=True, timeout=TIMEOUT)["content"]["comms"]

    def send(comm, state, paths=(), buffers=()):
        data = {"method": "update", "state": state, "buffer_paths": paths}
        channel = kernel.client.shell_channel
        return channel.session.send(channel.socket, "comm_msg", {"comm_id": comm, "data": data}, buffers=list(buffers))

    request = send(slider, {"value": 4})["header"]["msg_id"]
    # An Output widget takes the messages whose parent has the id that Python gives it.
    capture = await_iopub(kernel, lambda m: m["content"].get("data", {}).get("state", {}).get("msg_id"))
    printed = await_text(kernel, "4 rows")
    assert capture["content"]["data"]["state"]["msg_id"] == printed["parent_header"]["msg_id"] == request
    assert printed["parent_header"]["session"] == kernel.client.session.session

    send(image, {}, [["value"]], [b"new"])
    assert value(kernel, "bytes(image.value)") == "b'new'"

    crash = kernel.run(py("import os\nos._exit(1)"), check=False)
    assert slider in [m["content"]["comm_id"] for m in of_type(crash, "comm_close")]


def test_python_may_end_and_the_tables_stay(kernel):
    kernel.run("t << SELECT 42 AS answer")
    run = kernel.run(
        py("import ctypes, time\nx = 1\nprint('before', flush=True)\ntime.sleep(0.5)\nctypes.string_at(0)"), check=False
    )
    assert "Python crashed (segmentation fault)" in run.error and "every table is kept" in run.error

    pid = int(value(kernel, "import os\nassert 'x' not in dir()\nos.getpid()"))
    folder = Path(value(kernel, "import sys\nprint(sys.argv[0], end='')"))
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    os.kill(pid, signal.SIGKILL)
    # Whether the kernel has noticed by now decides which cell says so.
    assert "Python was killed" in kernel.run(py("1"), check=False).text
    assert not folder.exists()

    assert "Python has exited" in value(kernel, "exit()")
    assert "42" in kernel.run("FROM t").text


@pytest.mark.parametrize("ending", ["shutdown", "SIGKILL"])
def test_the_child_ends_with_the_kernel(kernel, tmp_path, ending):
    code = "import atexit, os, subprocess\natexit.register(os.mkdir, 'tidied')\n"
    pids = json.loads(value(kernel, code + "[os.getpid(), subprocess.Popen(['sleep', '600']).pid]"))
    if ending == "shutdown":
        kernel.stop()
    else:
        # Holding the interpreter's lock keeps Python's own watch on its parent from running.
        kernel.client.execute(py("import ctypes\nos.mkdir('stuck')\nctypes.PyDLL(None).sleep(600)"))
        wait_until((tmp_path / "stuck").exists)
        kernel.process.kill()
    wait_until(lambda: all(map(has_ended, pids)))


def test_a_missing_python_says_what_to_install(start_kernel, tmp_path):
    kernel = start_kernel(env={"PATH": str(tmp_path)})
    assert "Install Python 3" in kernel.fail(py("1"))
    assert "42" in kernel.run("SELECT 42").text


def test_config_chooses_the_environment_of_python_and_pip(kernel, tmp_path, jupyter_path):
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env" / "bin" / "python3"
    kernel.run(py("x = 1"))
    kernel.run("%config python=./env")
    assert f"{python} -m pip install ipykernel" in kernel.fail(py("1"))

    # The kernelspec lends the bare environment the packages of this one.
    borrowed = os.pathsep.join(path for path in sys.path if path.endswith("site-packages"))
    spec = Path(os.environ["JUPYTER_DATA_DIR"], "kernels", "other", "kernel.json")
    spec.parent.mkdir(parents=True)
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": argv, "language": "python", "env": {"PYTHONPATH": borrowed}}))
    assert "other" in kernel.fail("%config python=othr")
    kernel.run("%config python=other")
    assert value(kernel, "import sys\nprint(sys.executable, end='')") == str(python)

    # A package named scaup, as the wheel installs, neither hides the functions nor is hidden.
    with zipfile.ZipFile(tmp_path / "scaup-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("scaup/__init__.py", "")
        wheel.writestr("scaup/plugin.py", "answer = 42")
        wheel.writestr("scaup-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: scaup\nVersion: 1\n")
        wheel.writestr("scaup-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("scaup-1.dist-info/RECORD", "")
    pip = "%pip install --no-index --disable-pip-version-check"
    assert "Successfully installed" in kernel.run(f"{pip} scaup-1-py3-none-any.whl  # the plug-ins").text
    assert list((tmp_path / "env").glob("lib/*/site-packages/scaup/plugin.py"))
    assert "pip ended with exit status 1" in kernel.fail(f"{pip} 'absent>=1'")
    kernel.run(py("exit()"))
    assert value(kernel, "import scaup.plugin\nscaup.plugin.answer, callable(scaup.sql)") == "(42, True)"


def test_the_agent_and_reports_start_no_python(kernel, model, tmp_path):
    code = py("open('ran', 'w')")
    model.script([call("propose_cell", code=code), call("query_sql", sql=code)], f"Here it is.\n\n{code}")
    run = kernel.run("%agent Fit a line.")
    assert run.reply["payload"][0]["text"] == code
    kernel.run(f"%%report\n{code}\n\n```python\nopen('ran', 'w')\n```", check=False)
    kernel.run(f"%%report\n```sql\n{code}\n```", check=False)
    assert psutil.Process(kernel.process.pid).children() == [] and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("runner", ["scaup", "papermill", "nbconvert"])
def test_runners_save_the_same_notebook(runner, command, scaup_bin, tmp_path):
    may_fail = nbformat.v4.new_code_cell(py("print('so far')\n1 / 0"), metadata={"tags": ["raises-exception"]})
    write_notebook(
        tmp_path / "in.ipynb",
        "SET VARIABLE n = 3",
        py("handle = display('early', display_id=True)\nscaup.sql('SET VARIABLE m = $n * 2')"),
        py("from IPython.display import clear_output\nhandle.update('late')\nprint(1)\nclear_output(wait=True)\n2"),
        may_fail,
        py("import ipywidgets\nout = ipywidgets.Output()\nwith out:\n    print('inside')\nout"),
        "SELECT $m * 7",
    )
    programs = {
        "scaup": [scaup_bin, "run", "in.ipynb", "out.ipynb"],
        "papermill": ["papermill", "in.ipynb", "out.ipynb"],
        "nbconvert": ["jupyter", "nbconvert", "--execute", "--to=notebook", "--output=out.ipynb", "in.ipynb"],
    }
    # papermill runs on past a cell that may fail, but then reports its error in two Markdown cells and its status.
    command(*programs[runner], code=int(runner == "papermill"))
    notebook = read_notebook(tmp_path / "out.ipynb")
    _, updated, cleared, failed, widget, result = (cell.outputs for cell in notebook.cells if cell.cell_type == "code")
    assert [plain_text(updated), plain_text(cleared), cleared[0].execution_count] == ["'late'", "2", 3]
    assert [output.output_type for output in failed] == ["stream", "error"]
    (view,) = (output.data[WIDGET_VIEW] for output in widget)
    models = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"].state
    assert plain_text(models[view.model_id].state.outputs) == "inside\n"
    assert "42" in plain_text(result)


def test_scaup_run_fails_with_the_traceback(scaup, tmp_path):
    done = scaup("run", write_notebook(tmp_path / "in.ipynb", py("print('so far')\nint('x')")), code=1)
    assert "so far" in done.stdout
    assert "----> 2 int('x')" in done.stderr and "ValueError: invalid literal" in done.stderr
