"""A real Jupyter client and a scripted model server, which conftest.py hands to tests."""

import json
import os
import shutil
import socket
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Empty

import nbformat
import pytest
from jupyter_client import KernelManager

ROOT = Path(__file__).resolve().parent.parent
# Generous, because it only bounds a test that has already failed.
TIMEOUT = int(os.environ.get("TEST_TIMEOUT", 120))
ENDLESS = "SELECT count(*) FROM range(1e15::BIGINT) WHERE hash(range) = 0"
# A PNG of one pixel, in base64.
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def needs(program):
    """Return the program's path. Without it the test skips, or fails when CI is set."""
    path = shutil.which(program)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def tool_results(model):
    """The results that a scripted model was sent in its last request."""
    return [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool"]


def write_notebook(path, *cells):
    """Write a scaup notebook. A cell is its source, or an nbformat cell."""
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells],
        metadata={"kernelspec": {"name": "scaup", "display_name": "SQL (scaup)", "language": "sql"}},
    )
    nbformat.write(notebook, path)
    return path


def read_notebook(path):
    """Read a notebook, which must be valid nbformat as it stands."""
    assert list(nbformat.validator.iter_validate(json.loads(Path(path).read_text()))) == []
    return nbformat.read(path, as_version=4)


def plain_text(outputs):
    """Join the streams, text/plain forms and error messages of nbformat outputs."""
    return "\n".join(o.get("text") or o.get("evalue") or o.get("data", {}).get("text/plain", "") for o in outputs)


@dataclass
class Run:
    """One executed cell: its reply, its iopub messages, and the outputs that a notebook would save."""

    reply: dict
    messages: list
    outputs: list
    prompts: list

    @property
    def error(self):
        return self.reply.get("evalue")

    @property
    def text(self):
        return plain_text(self.outputs)

    def data(self, mime_type):
        return [output["data"][mime_type] for output in self.outputs if mime_type in output.get("data", {})]


def saved_outputs(messages):
    outputs = []
    for message in messages:
        kind, content = message["msg_type"], message["content"]
        if kind == "clear_output":
            outputs.clear()
        elif kind == "update_display_data":
            for output in outputs:
                if output.get("transient") == content["transient"]:
                    output.update(content)
        elif kind in ("stream", "display_data", "execute_result", "error"):
            outputs.append({"output_type": kind, **content})
    return outputs


class Kernel:
    """A scaup kernel behind jupyter_client, whose objects are .manager and .client."""

    def __init__(self, cwd, env=None, **manager_options):
        self.manager = KernelManager(kernel_name="scaup", **manager_options)
        self.manager.start_kernel(cwd=str(cwd), env={**os.environ, **(env or {})})
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(timeout=TIMEOUT)

    @property
    def process(self):
        return self.manager.provisioner.process

    def run(self, code, *, answers=None, check=True, **options):
        """Run a cell, which must succeed unless check is false. Without answers the client has no stdin."""
        run = self.finish(self.client.execute(code, allow_stdin=answers is not None, **options), answers)
        assert not check or run.reply["status"] == "ok", run.error
        return run

    def run_as(self, cell_id, code, deleted=()):
        """Run a cell as a client that names its cells does. It must succeed."""
        metadata = {"cellId": cell_id, "deletedCells": list(deleted)}
        request = self.client.session.msg("execute_request", {"code": code, "allow_stdin": False}, metadata=metadata)
        self.client.shell_channel.send(request)
        run = self.finish(request["header"]["msg_id"])
        assert run.reply["status"] == "ok", run.error
        return run

    def fail(self, code, **options):
        """Run a cell that must fail, and return its message."""
        run = self.run(code, check=False, **options)
        assert run.reply["status"] == "error", run.text
        return run.error

    def start(self, code, **options):
        """Send a cell and wait until the kernel has begun it. Pass the result to finish."""
        request = self.client.execute(code, **options)
        while True:
            message = self.client.get_iopub_msg(timeout=TIMEOUT)
            if message["parent_header"].get("msg_id") == request and message["msg_type"] == "execute_input":
                return request

    def finish(self, request, answers=None):
        """Collect a request's messages up to its idle status, answering its prompts in order."""
        messages, prompts = [], []
        while not messages or messages[-1]["content"].get("execution_state") != "idle":
            message = self._next_iopub(answers, prompts)
            if message["parent_header"].get("msg_id") == request:
                messages.append(message)
        while (reply := self.client.get_shell_msg(timeout=TIMEOUT))["parent_header"]["msg_id"] != request:
            pass
        return Run(reply["content"], messages, saved_outputs(messages), prompts)

    def _next_iopub(self, answers, prompts):
        for _ in range(TIMEOUT * 20):
            try:
                return self.client.get_iopub_msg(timeout=0.05)
            except Empty:
                if answers is not None and self.client.stdin_channel.msg_ready():
                    prompts.append(self.client.get_stdin_msg()["content"]["prompt"])
                    assert len(prompts) <= len(answers), f"no answer is left for: {prompts[-1]}"
                    self.client.input(answers[len(prompts) - 1])
                assert self.manager.is_alive(), "the kernel died"
        raise TimeoutError("the kernel is silent")

    def stop(self):
        self.client.stop_channels()
        if self.manager.has_kernel:
            self.manager.shutdown_kernel()


def call(tool, **arguments):
    """A scripted reply that calls a tool. A list of them is one reply with parallel calls."""
    return {"name": tool, "arguments": json.dumps(arguments)}


class SharedKernel:
    """One for a whole file, since importing pandas takes most of a test's time."""

    def __init__(self, folder):
        self.folder, self.kernel = folder, None

    def get(self, monkeypatch, prepare):
        """The first test starts and prepares it, so that it has a test's private environment."""
        monkeypatch.delenv("VIRTUAL_ENV", raising=False)
        if not self.kernel:
            self.kernel = Kernel(self.folder, env={"IPYTHONDIR": str(self.folder / "ipython")})
            prepare(self.kernel)
        return self.kernel


class ScriptedModel:
    """An OpenAI-compatible server on loopback. It proves plumbing, never the quality of an answer."""

    name = "scripted"

    def __init__(self):
        self.requests = []
        self._replies = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _ModelHandler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *replies):
        """Queue replies: text, a call(), a list of calls, or a function from the request to one of those."""
        self._replies.extend(replies)

    def reply_to(self, request):
        self.requests.append(request)
        if not self._replies:
            return None
        reply = self._replies.pop(0)
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, str):
            return {"role": "assistant", "content": reply}
        calls = [
            {"index": i, "id": f"call_{len(self.requests)}_{i}", "type": "function", "function": function}
            for i, function in enumerate(reply if isinstance(reply, list) else [reply])
        ]
        return {"role": "assistant", "tool_calls": calls}

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


class _ModelHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/v1/models":
            self._send(200, {"object": "list", "data": [{"id": ScriptedModel.name, "object": "model"}]})
        else:
            self._send(404, {"error": {"message": "not found"}})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self._send(404, {"error": {"message": "not found"}})
        message = self.server.model.reply_to(request)
        if message is None:
            return self._send(400, {"error": {"message": "the script has no reply left"}})
        choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        body = {"id": "1", "model": ScriptedModel.name, "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
        if not request.get("stream"):
            return self._send(200, {**body, "choices": [{**choice, "message": message}]})
        chunk = json.dumps({**body, "choices": [{**choice, "delta": message}]})
        return self._send(200, f"data: {chunk}\n\ndata: [DONE]\n\n", "text/event-stream")

    def _send(self, status, body, content_type="application/json"):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
