"""MCP both ways, against the official SDK."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from mcp import Client, StdioServerParameters

from harness import call, free_port, tool_results, wait_until

SERVER = [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]


def configure(home, address, timeout=60):
    (home / "config.toml").write_text(
        f"[profiles.default.mcp.tickets]\n{address}\ntimeout_seconds = {timeout}\nstartup_timeout_seconds = 120\n"
    )


@pytest.fixture
def stdio(scaup_home, monkeypatch):
    monkeypatch.setenv("TICKET_TOKEN", "a-long-secret")
    address = f'command = {json.dumps(SERVER)}\nenv = {{ TOKEN = "$TICKET_TOKEN" }}'
    configure(scaup_home, address)
    return address


@pytest.fixture
def http(scaup_home):
    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    port = free_port()
    with subprocess.Popen([*SERVER, str(port)]) as server:
        wait_until(listening)
        configure(scaup_home, f'url = "http://127.0.0.1:{port}/mcp"')
        yield
        server.kill()


def use(kernel, model, *calls):
    model.script(*calls, "Done.")
    return kernel.run("%agent --allow tickets__* go")


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_paged_tools_give_structure_and_images_and_can_be_cancelled(request, transport, start_kernel, model, tmp_path):
    request.getfixturevalue(transport)
    kernel = start_kernel()
    run = use(kernel, model, call("tickets__count_open", team="data"), call("tickets__picture"))
    assert "9007199254740993" in tool_results(model)[0]
    assert len(run.data("image/png")) == 1

    marker = tmp_path / "marker"
    model.script(call("tickets__hang", marker=str(marker)))
    cell = kernel.start("%agent --allow tickets__hang go")
    wait_until(marker.exists)
    kernel.manager.interrupt_kernel()
    assert kernel.finish(cell).reply["ename"] == "Interrupted"
    wait_until(lambda: marker.read_text() == "cancelled")


def test_a_server_starts_on_first_use_asks_and_sees_only_its_environment(stdio, kernel, model):
    kernel.run("SELECT 1")
    assert psutil.Process(kernel.process.pid).children() == []
    model.script(call("tickets__environment"), "Done.")
    assert "tickets__environment" in kernel.run("%agent go", answers=["y"]).prompts[0]
    assert "TOKEN" in tool_results(model)[0]
    assert "SCAUP" not in tool_results(model)[0]

    children = psutil.Process(kernel.process.pid).children(recursive=True)
    kernel.process.kill()
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))


def test_a_dead_server_is_reported_and_restarted(stdio, kernel, model):
    use(kernel, model, call("tickets__die"), call("tickets__count_open", team="again"))
    died, again = tool_results(model)
    assert "dying with [hidden]" in died
    assert "again" in again


def test_a_server_may_be_slow_to_start(scaup_home, kernel):
    configure(scaup_home, f"command = {json.dumps(['/bin/sh', '-c', '/bin/sleep 6; exec $0 $1', *SERVER])}")
    assert "tickets__picture" in kernel.run("%tools").text


def test_a_call_times_out(stdio, scaup_home, kernel, model, tmp_path):
    configure(scaup_home, stdio, timeout=0.5)
    use(kernel, model, call("tickets__hang", marker=str(tmp_path / "marker")))
    assert "no result in 500ms" in tool_results(model)[0]


def test_a_server_that_cannot_start_stops_nothing_else(scaup_home, kernel):
    configure(scaup_home, 'command = ["/bin/sh", "-c", "echo no licence >&2"]')
    listing = kernel.run("%tools").text
    assert "no licence" in listing
    assert "query_sql" in listing


def test_scaup_serves_a_session_through_the_guard_and_the_gate(kernel, scaup_bin, tmp_path):
    kernel.run("%session open shop\nsales << SELECT 'EU' AS region, 1234 AS amount\n%session close")
    (tmp_path / "more.csv").write_text("n\n1\n")

    async def outside_agent():
        arguments = ["mcp", "--session", "shop", "--allow", "save_query"]
        async with Client(
            StdioServerParameters(command=str(scaup_bin), args=arguments, env=dict(os.environ))
        ) as client:
            assert {"query_sql", "list_tables"} <= {tool.name for tool in (await client.list_tools()).tools}
            assert "1234" in (await client.call_tool("query_sql", {"sql": "FROM sales"})).content[0].text
            assert "sales" in (await client.call_tool("list_tables")).content[0].text
            chart = await client.call_tool(
                "create_chart", {"sql": "FROM sales", "kind": "bar", "x": "region", "y": "amount"}
            )
            assert chart.content[-1].mime_type == "image/png"
            assert not (await client.call_tool("save_query", {"sql": "FROM sales", "name": "copied"})).is_error
            for tool, given, reason in [
                ("query_sql", {"sql": "DROP TABLE sales"}, "Refused"),
                ("query_sql", {"sql": "FROM 'more.csv'"}, "Refused"),
                ("load_data", {"file_path": "more.csv", "table_name": "more"}, "--allow load_data"),
            ]:
                refused = await client.call_tool(tool, given)
                assert refused.is_error
                assert reason in refused.content[0].text

    asyncio.run(outside_agent())
    assert "1234" in kernel.run("%session open shop\nFROM copied").text


def test_scaup_ends_in_order_when_its_client_vanishes(scaup_bin, scaup_home):
    with subprocess.Popen([scaup_bin, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdout.close()
        server.stdin.write(b"not json\n")
    assert server.returncode >= 0, "killed by a signal"


def test_the_list_of_tools_follows_the_config_and_no_call(scaup_bin, scaup_home):
    async def outside_agent():
        async with Client(StdioServerParameters(command=str(scaup_bin), args=["mcp"], env=dict(os.environ))) as client:

            async def names():
                return {tool.name for tool in (await client.list_tools(cache_mode="bypass")).tools}

            first = await names()
            assert not (await client.call_tool("create_report", {"title": "Notes", "content": "Some text."})).is_error
            assert await names() == first
            (scaup_home / "config.toml").write_text('[profiles.default]\npermissions.get_text = "deny"\n')
            assert first - await names() == {"get_text"}

    asyncio.run(outside_agent())


def test_scaup_refuses_a_request_without_end(scaup_bin, scaup_home):
    server = subprocess.run([scaup_bin, "mcp"], input=b"x" * (33 << 20), capture_output=True, check=False)
    assert server.returncode == 1
    assert b"32 MiB" in server.stderr
