"""What a client sees when DuckDB itself is the trouble."""

import time

from harness import TIMEOUT, Kernel


def test_a_call_that_outlives_its_interrupt_is_explained(kernel: Kernel) -> None:
    kernel.start("SELECT jaro_similarity(repeat('ab', 4000000), repeat('ba', 4000000))")
    deadline = time.monotonic() + TIMEOUT
    try:
        while "restart loses" not in (shown := str(kernel.client.get_iopub_msg(timeout=TIMEOUT)["content"])):
            assert time.monotonic() < deadline, shown
            assert "idle" not in shown, "DuckDB can now stop this function: pick another"
            if "Running" in shown:
                kernel.manager.interrupt_kernel()
    finally:
        kernel.manager.shutdown_kernel(now=True)
    assert "DuckDB was told to stop" in shown
