"""Knowing what is out of date, in a notebook ten times as long as a long one."""

import psutil

USUAL, FACTOR = 300, 10


class StaleComm:
    """Asks what the JupyterLab extension asks."""

    def __init__(self, kernel):
        self.kernel = kernel
        self.send("comm_open", target_name="scaup.stale", data={})

    def send(self, kind, **content):
        client, answers = self.kernel.client, []
        request = client.session.msg(kind, {"comm_id": "stale", **content})
        client.shell_channel.send(request)
        while not answers or answers[-1].get("execution_state") != "idle":
            message = self.kernel._next_iopub(None, [])
            if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
                answers.append(message["content"])
        return [answer["data"] for answer in answers if "data" in answer and "changed" not in answer["data"]]

    def ask(self, **request):
        (answer,) = self.send("comm_msg", data=request)
        return answer


def costs(kernel, count):
    """Make a chain of cells, outdate it and rerun it. Return the kernel's CPU time for each stage, and its memory."""
    cells = {"0": "SET VARIABLE start = 1", "1": "t1 << SELECT $start AS n"}
    for n in range(2, count, 2):
        cells[str(n)] = f"FROM t{n - 1}"
        cells[str(n + 1)] = f"t{n + 1} << SELECT n + 1 AS n FROM t{n - 1}"
    comm, process = StaleComm(kernel), psutil.Process(kernel.process.pid)

    def notebook():
        return {"name": "long.ipynb", "cells": [{"id": cell, "source": source} for cell, source in cells.items()]}

    def run():
        for cell, source in cells.items():
            kernel.run_as(cell, source)
        cells["0"] = "SET VARIABLE start = 2"
        kernel.run_as("0", cells["0"])

    def list_stale():
        for _ in range(20):
            assert "$start has changed" in kernel.run("%stale").text

    def mark():
        for _ in range(100):
            assert len(comm.ask(op="marks", notebook=notebook())["marks"]) == count - 1

    def rerun():
        ran = []
        while plan := comm.ask(op="plan", notebook=notebook()):
            for step in plan["steps"][: plan["batch"]]:
                comm.ask(op="repeat", id=step["id"])
                kernel.run_as(step["id"], cells[step["id"]])
                ran.append(step["id"])
        assert ran == list(cells)[1:]

    found = {}
    for stage in (run, list_stale, mark, rerun):
        before = sum(process.cpu_times()[:2])
        stage()
        found[stage.__name__] = sum(process.cpu_times()[:2]) - before
    assert f"n={count // 2 + 1}." in kernel.run(f"SELECT 'n=' || n || '.' FROM t{count - 1}").text
    assert kernel.run("%stale").text == "Everything is up to date."
    return found | {"memory": process.memory_info().rss}


def test_the_cost_of_staleness_grows_no_faster_than_the_notebook(start_kernel):
    usual, long = costs(start_kernel(), USUAL), costs(start_kernel(), FACTOR * USUAL)
    growth = {stage: round(long[stage] / usual[stage], 1) for stage in usual}
    print(usual, long, growth)
    # A quadratic cost would grow a hundredfold. The margin is for a busy machine.
    assert max(growth.values()) < 2.5 * FACTOR, growth
