"""What a client sees when DuckDB itself is the trouble."""

import time

from harness import TIMEOUT, Kernel


def wait_for_output(kernel: Kernel, request: str, text: str) -> None:
    deadline = time.monotonic() + TIMEOUT
    while True:
        message = kernel.client.get_iopub_msg(timeout=TIMEOUT)
        content = message["content"]
        if message["parent_header"].get("msg_id") != request:
            continue
        if text in content.get("data", {}).get("text/plain", ""):
            return
        assert content.get("execution_state") != "idle", f"the cell ended without showing: {text}"
        assert time.monotonic() < deadline, content


def test_a_call_that_outlives_its_interrupt_is_explained(kernel: Kernel) -> None:
    request = kernel.start("SELECT jaro_similarity(repeat('ab', 4000000), repeat('ba', 4000000))")
    try:
        wait_for_output(kernel, request, "Running")
        kernel.manager.interrupt_kernel()
        wait_for_output(kernel, request, "A restart loses")
    finally:
        kernel.manager.shutdown_kernel(now=True)
