"""Long and rough use, bounded and on loopback. `make stress` runs it.

Killed MCP servers and sandboxes, and each way of ending a kernel, are in the ordinary tests.
"""

import json
import random
import re
import signal
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from harness import ENDLESS, TIMEOUT, call, wait_until


def assert_works(kernel):
    assert "1234" in kernel.run("FROM kept").text


@pytest.fixture
def kernel(start_kernel):
    started = start_kernel()
    started.run("kept << SELECT 1234 AS n")
    return started


def test_twenty_thousand_cells_leave_memory_descriptors_and_goroutines_flat(capfd, start_kernel):
    kernel = start_kernel()
    cells = [
        "SELECT {n} AS n, 'text {n}', 1.5, [{n}], now() FROM range(60)",
        "SELECT count(*) FROM _",
        "t << SELECT {n} AS n",
        "SET VARIABLE v = {n}; SELECT $v",
        "%sql FROM range(20_000) WHERE range > {n} % 100",
    ]
    process, samples = psutil.Process(kernel.process.pid), []
    for n in range(20_000):
        kernel.run(cells[n % len(cells)].format(n=n))
        if n % 200 == 0:
            kernel.fail("SELECT nope")
        if n % 2000 == 1999:
            samples.append((process.memory_info().rss, process.num_fds()))
    # The first samples are taken while bounded caches still fill.
    (settled, descriptors), (last, last_descriptors) = samples[1], samples[-1]
    assert last < settled * 1.15, samples
    assert last_descriptors == descriptors

    process.send_signal(signal.SIGQUIT)
    kernel.process.wait(TIMEOUT)
    assert 0 < len(re.findall(r"^goroutine \d+", capfd.readouterr().err, re.MULTILINE)) < 100


def test_five_hundred_interrupts_at_random_moments(kernel, model):
    kernel.run("COPY (SELECT range AS n, 'row ' || range AS s FROM range(300_000)) TO 'big.csv'")
    asks = call("load_data", file_path="big.csv", table_name="asked")
    scenes = [
        (ENDLESS, None),
        (f"kept << {ENDLESS}", None),
        (f"%load big.csv\n{ENDLESS}", None),
        ("%agent --new count", call("query_sql", sql=ENDLESS)),
        ("%agent --new load", asks),
    ]
    chance = random.Random(1)
    for n in range(500):
        cell, reply = scenes[n % len(scenes)]
        model.reply_to = lambda _, reply=reply: {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": "1", "type": "function", "function": reply}],
        }
        request = kernel.start(cell, allow_stdin=True)
        time.sleep(chance.random() ** 3 * 0.3)
        kernel.manager.interrupt_kernel()
        assert kernel.finish(request).reply["ename"] == "Interrupted", cell
        assert_works(kernel)
    assert re.search(r"\b300000\b", kernel.run("%load big.csv\nSELECT count(*) FROM big").text)


def test_clients_that_connect_stall_and_vanish(kernel):
    process, chance = psutil.Process(kernel.process.pid), random.Random(1)
    ports = [getattr(kernel.manager, f"{name}_port") for name in ("shell", "control", "stdin", "iopub", "hb")]
    greeting = b"\xff" + bytes(8) + b"\x7f\x03\x00NULL" + bytes(48)
    descriptors = process.num_fds()
    for _ in range(20):
        peers = [socket.create_connection(("127.0.0.1", chance.choice(ports))) for _ in range(50)]
        for peer in peers:
            peer.sendall(greeting[: chance.randrange(80)] + chance.randbytes(chance.randrange(9)))
        assert_works(kernel)
        for peer in peers:
            peer.close()
    wait_until(lambda: process.num_fds() == descriptors)


def test_queries_larger_than_the_memory_limit(kernel):
    kernel.run("SET memory_limit = '100MB'")
    spilled = kernel.run("big << SELECT hash(range) AS h, hash(range + 1) FROM range(20_000_000) ORDER BY h")
    assert "20,000,000 rows" in spilled.text
    assert "Out of Memory" in kernel.fail("SELECT list(h) FROM big")
    assert_works(kernel)


def chunk(**delta):
    return f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta}]})}\n\n".encode()


MISDEEDS = {
    "stalls": None,
    "cuts the stream": chunk(content="Half an ans"),
    "sends nothing": b"",
    "sends bytes": bytes(range(256)) * 20,
    "sends broken JSON": b'data: {"choices": [\n\n',
    "sends another shape": b'data: {"choices": 7}\n\ndata: [DONE]\n\n',
}


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_model_server_that_misbehaves(misdeed, kernel, scaup_home):
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(MISDEEDS[misdeed]) if MISDEEDS[misdeed] is not None else over.wait(TIMEOUT)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (scaup_home / "config.toml").write_text(
            f'[models.bad]\nprovider = "openai"\nmodel = "m"\nbase_url = "http://127.0.0.1:{server.server_port}/v1"\n'
            'request_timeout_seconds = 1\nretry_backoff_base_seconds = 0.01\n[profiles.default]\nmodels = ["bad"]\n'
        )
        run = kernel.run("%agent anything", check=False)
        over.set()
        server.shutdown()
    assert f"{server.server_port}" in run.error or "bad" in run.error
    assert run.data("application/vnd.scaup.answer+json") == []
    assert_works(kernel)
