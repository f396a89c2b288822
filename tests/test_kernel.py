"""The kernel's life under jupyter_client: queues, interrupts, and every way of ending."""

import os
import signal
import subprocess
import sys
import tempfile

import psutil
import pytest

from harness import ENDLESS, TIMEOUT, wait_until


@pytest.fixture
def temp_dir(tmp_path, monkeypatch):
    """The kernel's TMPDIR, which holds its spill folder."""
    path = tmp_path / "temp"
    path.mkdir()
    monkeypatch.setenv("TMPDIR", str(path))
    return path


def test_a_cell_is_bracketed_by_busy_and_idle(kernel):
    run = kernel.run("SELECT 41 + 1 AS answer")
    assert [m["msg_type"] for m in run.messages] == ["status", "execute_input", "execute_result", "status"]
    assert "42" in run.text


def test_ipc_transport_survives_a_killed_kernel(start_kernel):
    with tempfile.TemporaryDirectory() as short_path:
        kernel = start_kernel(transport="ipc", ip=f"{short_path}/k")
        assert "42" in kernel.run("SELECT 42").text
        kernel.manager.restart_kernel(now=True)
        kernel.client.wait_for_ready(timeout=TIMEOUT)
        assert "43" in kernel.run("SELECT 43").text
        kernel.stop()


def test_run_all_stops_at_the_first_error(kernel):
    kernel.run("CREATE TABLE log (n INTEGER)")
    running = kernel.start(ENDLESS)
    for n in range(600):
        last = kernel.client.execute(f"INSERT INTO log VALUES ({n})")
    kernel.manager.interrupt_kernel()
    assert kernel.finish(running).reply["status"] == "error"
    assert kernel.finish(last).reply["status"] == "aborted"
    assert "none ran" in kernel.run("SELECT if(count(*) = 0, 'none ran', 'some ran') AS verdict FROM log").text


@pytest.mark.parametrize("by", ["message", "signal"])
def test_interrupt_keeps_the_tables_and_is_harmless_when_idle(kernel, by):
    interrupt = (
        kernel.manager.interrupt_kernel if by == "message" else lambda: kernel.process.send_signal(signal.SIGINT)
    )
    kernel.run("CREATE TABLE kept AS SELECT 'still here' AS note")
    request = kernel.start(ENDLESS)
    interrupt()
    assert "nterrupted" in kernel.finish(request).error
    assert "still here" in kernel.run("FROM kept").text
    interrupt()
    kernel.client.kernel_info(reply=True, timeout=TIMEOUT)
    assert kernel.manager.is_alive()


def test_restart_gives_an_empty_database(kernel):
    kernel.run("CREATE TABLE gone (n INTEGER)")
    first = kernel.process
    kernel.manager.restart_kernel()
    kernel.client.wait_for_ready(timeout=TIMEOUT)
    assert first.returncode == 0
    assert "gone" in kernel.fail("FROM gone")


@pytest.mark.parametrize("busy", [False, True], ids=["idle", "busy"])
@pytest.mark.parametrize("ending", ["request", "SIGTERM", "SIGHUP"])
def test_each_ending_is_clean(temp_dir, start_kernel, ending, busy):
    kernel = start_kernel()
    kernel.run("CREATE TABLE t AS FROM range(10)")
    if busy:
        kernel.start(ENDLESS)
    if ending == "request":
        assert kernel.client.shutdown(reply=True, timeout=TIMEOUT)["content"] == {"status": "ok", "restart": False}
        # A client that has this reply may kill the kernel.
        assert list(temp_dir.iterdir()) == []
    else:
        kernel.process.send_signal(signal.Signals[ending])
    assert kernel.process.wait(TIMEOUT) == 0
    assert list(temp_dir.iterdir()) == []


def test_the_kernel_follows_its_dead_parent(temp_dir):
    script = f"""
import time, harness
kernel = harness.Kernel(".", connection_file="connection.json")
kernel.start({ENDLESS!r})
print(kernel.process.pid, flush=True)
time.sleep({TIMEOUT})
"""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment) as parent:
        orphan = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        wait_until(lambda: not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE)
    assert list(temp_dir.iterdir()) == []


def test_a_clients_extra_arguments_are_ignored(tmp_path, command):
    (tmp_path / "query.sql").write_text("SELECT 6 * 7 AS answer")
    assert "42" in command("jupyter", "run", "--kernel", "scaup", "query.sql").stdout
