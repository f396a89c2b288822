"""A Jupyter client that times cells."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty
from typing import Any

import psutil
import zmq
from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.manager import KernelManager

from bench.contenders import Cell, Contender

TIMEOUT = 600


@dataclass
class Session:
    client: BlockingKernelClient
    pid: int
    # What the last cell asked to be replaced with, as %freeze does.
    next_input: str = ""

    def time(self, cell: Cell) -> float:
        """Seconds from sending the cell to having its reply and all its outputs."""
        outputs: list[dict[str, Any]] = []
        start = time.perf_counter()
        request = self.client.execute(cell.code, allow_stdin=False)
        while not outputs or outputs[-1].get("execution_state") != "idle":
            message = self.client.iopub_channel.get_msg(timeout=TIMEOUT)
            if message["parent_header"].get("msg_id") == request and message["msg_type"] != "execute_input":
                outputs.append(message["content"])
        reply = self.client.shell_channel.get_msg(timeout=TIMEOUT)["content"]
        seconds = time.perf_counter() - start
        if reply["status"] != "ok" or cell.expect not in json.dumps(outputs):
            sys.exit(f"{cell.code}\ndid not give {cell.expect!r}: {reply.get('evalue') or str(outputs)[:2000]}")
        self.next_input = "".join(payload["text"] for payload in reply.get("payload", []))
        return seconds

    def peak_bytes(self) -> float:
        if sys.platform == "linux":
            status = Path(f"/proc/{self.pid}/status").read_text()
            return 1024 * float(re.findall(r"VmHWM:\s*(\d+)", status)[0])
        return float(psutil.Process(self.pid).memory_info().rss)


@contextmanager
def launched(contender: Contender, **environment: str) -> Iterator[Session]:
    """Start a kernel and run its set-up cells, with none of the client's own fixed waits."""
    context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
    # By default a socket that finds the port still closed sleeps for 100 to 200 ms.
    context.setsockopt(zmq.RECONNECT_IVL, 1)
    manager = KernelManager(kernel_name=contender.kernel_name, context=context)
    manager.start_kernel(env={**os.environ, **environment}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    client = manager.client(context=context)
    try:
        client.start_channels(hb=False)
        # wait_for_ready would sit out 200 ms of silence on iopub. Any message there shows that it is connected.
        while True:
            client.kernel_info()
            client.shell_channel.get_msg(timeout=TIMEOUT)
            with suppress(Empty):
                client.iopub_channel.get_msg(timeout=0.002)
                break
        session = Session(client, getattr(manager.provisioner, "pid"))  # noqa: B009
        for code in contender.setup:
            session.time(Cell(code))
        yield session
    finally:
        client.stop_channels()
        manager.shutdown_kernel()
        context.destroy(linger=0)
