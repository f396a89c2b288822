"""Durable sessions, memory and privacy, through real kernels."""

import base64
import json
import random
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

from harness import PIXEL, TIMEOUT, call, wait_until, write_notebook


def kill(kernel):
    kernel.process.kill()
    kernel.process.wait()


def scalar(kernel, query):
    return kernel.run(f"SELECT '<' || ({query}) || '>' AS v").text.split("<")[1].split(">")[0]


def test_an_analysis_is_killed_reopened_moved_and_continued(start_kernel, model, tmp_path):
    (tmp_path / "shelf.png").write_bytes(base64.b64decode(PIXEL))
    first = start_kernel()
    first.run("sales << SELECT 'north' AS region, 4711 AS amount\n%session save shop\n%memory add Amounts are net")
    model.script(call("query_sql", sql="SELECT sum(amount) FROM sales"), "The total is 4711.")
    first.run("%agent --attach shelf.png What is the total?")

    second = start_kernel()
    assert f"in use by process {first.process.pid}" in second.fail("%session open shop")
    kill(first)
    assert "1 table, 1 question, 1 fact, 1 object" in second.run("%session open shop --private").text
    second.run("%session export shop.scaup")

    third = start_kernel(env={"SCAUP_HOME": str(tmp_path / "elsewhere")})
    third.run("%session import shop.scaup\n%session open shop")
    assert "(private)" in third.run("%session").text
    assert "What is the total?" in third.run("%session list").text
    assert third.run("%objects show o1").data("image/png") == [PIXEL]
    model.script(call("query_sql", sql="SELECT region FROM sales"), "It all comes from north.")
    assert "north" in third.run("%agent Where does that come from?").text
    sent = json.dumps(model.requests[-1])
    assert "The total is 4711." in sent
    assert "Amounts are net" in sent


def test_a_session_in_use_names_its_notebook(start_kernel, tmp_path):
    holder = start_kernel(env={"JPY_SESSION_NAME": str(tmp_path / "Q3 sales.ipynb")})
    holder.run("%session open shop")
    other = start_kernel()
    assert "in use by Q3 sales.ipynb" in other.fail("%session open shop")
    assert "in use by Q3 sales.ipynb" in other.run("%session list").text
    kill(holder)
    assert "in use" not in other.run("%session list").text


def test_the_next_export_removes_the_draft_of_a_killed_one(start_kernel, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    killed = start_kernel()
    killed.run("big << SELECT random() AS a, random() AS b FROM range(3000000)")
    killed.start("%session export out/big.scaup")
    deadline = time.monotonic() + TIMEOUT
    while not list(out.glob("*/draft")):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    kill(killed)
    assert list(out.glob("*/draft"))
    start_kernel().run("%session export out/small.scaup")
    assert [path.name for path in out.iterdir()] == ["small.scaup"]


def test_finished_cells_survive_repeated_kills_during_writes(start_kernel, tmp_path):
    rows, dice, finished, begun = 20_000, random.Random(1), [], 0

    def cell(n):
        (tmp_path / f"{n}.txt").write_text(f"note {n}")
        return (
            f"INSERT INTO t SELECT {n}, md5(range::VARCHAR) FROM range({rows});\n"
            f"%memory add fact {n}\n%attach {n}.txt\n" + ("CHECKPOINT" if n % 3 == 0 else "")
        )

    for _ in range(10):
        kernel = start_kernel()
        kernel.run("%session open crash\nCREATE TABLE IF NOT EXISTS t (batch INT, filler VARCHAR)")
        assert scalar(kernel, f"SELECT count(*) % {rows} FROM t") == "0"
        for store in (
            "SELECT DISTINCT batch FROM t",
            "SELECT text[6:]::INT FROM scaup.memory",
            "SELECT name[:-5]::INT FROM scaup.objects",
        ):
            assert scalar(kernel, f"SELECT count(*) FROM (SELECT unnest({finished}::INT[]) EXCEPT {store})") == "0", (
                store
            )
        if finished:
            assert f"note {finished[-1]}" in kernel.run(f"%objects show {finished[-1]}.txt").text

        # Cells are queued as by Run All, so the kill lands inside one of them.
        queue = {kernel.client.execute(cell(n)): n for n in range(begun, begun + 30)}
        begun += len(queue)
        for _ in range(dice.randint(1, 3)):
            reply = kernel.client.get_shell_msg(timeout=TIMEOUT)
            assert reply["content"]["status"] == "ok"
            finished.append(queue[reply["parent_header"]["msg_id"]])
        time.sleep(dice.random() / 20)
        kill(kernel)


def test_the_next_kernel_sweeps_what_a_killed_one_left(start_kernel, tmp_path):
    temp = tmp_path / "temp"
    temp.mkdir()
    (tmp_path / "notes.md").write_text("private")
    killed = start_kernel(env={"TMPDIR": str(temp)})
    killed.run("%attach notes.md")
    kill(killed)
    left = list(temp.iterdir())
    assert left
    following = start_kernel(env={"TMPDIR": str(temp)})
    following.run("SELECT 1")
    wait_until(lambda: not any(path.exists() for path in left))
    following.stop()
    assert list(temp.iterdir()) == []


def test_twenty_kernels_write_global_memory_at_once(start_kernel):
    kernels = [start_kernel() for _ in range(20)]
    cells = ["\n".join(f"%memory add --global kernel {k} says {n}" for n in range(5)) for k in range(20)]
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda kernel, cell: kernel.run(cell), kernels, cells))
    assert scalar(kernels[0], "SELECT count(DISTINCT text) || ' ' || count(DISTINCT id) FROM scaup.memory") == "100 100"


def test_an_interrupted_analysis_keeps_its_findings(kernel, model):
    reached, release = threading.Event(), threading.Event()

    def stall(_):
        reached.set()
        release.wait(TIMEOUT)
        return "too late"

    kernel.run("notes << SELECT repeat('words ', 50) AS note FROM range(1000)")
    first = json.dumps({"summary": "Wordy.", "findings": [{"content": "The notes repeat.", "severity": "low"}]})
    model.script(call("analyze_data", prompt="themes", table="notes"), first, stall)
    request = kernel.start("%agent --allow analyze_data themes?")
    assert reached.wait(TIMEOUT)
    kernel.manager.interrupt_kernel()
    run = kernel.finish(request)
    release.set()
    assert run.reply["status"] == "error"
    assert "interrupted: 1 of" in run.text
    assert scalar(kernel, "SELECT content FROM scaup.findings") == "The notes repeat."


def test_logs_and_archives_hold_no_content_or_key(scaup, scaup_home, model, tmp_path, monkeypatch):
    monkeypatch.setenv("SCAUP_API_KEY", "sk-canary-key")
    model.script(
        call("query_sql", sql="FROM t"), call("canary_tool"), call("save_query", sql="FROM t", name="canary"), "Done."
    )
    cells = [
        "%session open s\nt << SELECT 'canary' AS v",
        "%agent --allow save_query canary?",
        "%session export s.scaup",
    ]
    done = scaup("run", write_notebook(tmp_path / "in.ipynb", *cells), "out.ipynb")

    audit = (scaup_home / "audit.jsonl").read_text()
    events = [(event["kind"], event.get("tool"), event["outcome"]) for event in map(json.loads, audit.splitlines())]
    assert {("tool", "query_sql", "ok"), ("tool", "save_query", "ok"), ("session", None, "exported")} <= set(events)
    assert "canary" not in audit + done.stderr
    with zipfile.ZipFile(tmp_path / "s.scaup") as archive:
        assert not any(b"sk-canary-key" in archive.read(name) for name in archive.namelist())
    assert "sk-canary-key" not in (tmp_path / "out.ipynb").read_text()
    assert [path for path in [*scaup_home.rglob("*"), tmp_path / "s.scaup"] if path.stat().st_mode & 0o077] == []
