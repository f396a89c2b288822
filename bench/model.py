"""A model on loopback that runs one query and then gives a fixed answer, so that only the kernel's work is timed."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@contextmanager
def scripted_model(query: str, answer: str) -> Iterator[dict[str, str]]:
    """Yields the environment variables that point a kernel at it."""
    function = {"name": "query_sql", "arguments": json.dumps({"sql": query})}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.reply({"data": [{"id": "scripted", "max_model_len": 1_000_000}]})

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if any(message["role"] == "tool" for message in request["messages"]):
                self.reply({"choices": [{"finish_reason": "stop", "message": {"content": answer}}]})
            else:
                calls = [{"index": 0, "id": "call", "type": "function", "function": function}]
                self.reply({"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": calls}}]})

        def reply(self, body: dict[str, Any]) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield {"SCAUP_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1", "SCAUP_MODEL": "scripted"}
        finally:
            server.shutdown()
