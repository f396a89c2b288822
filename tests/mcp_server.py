"""A server on the official MCP SDK, over stdio or, given a port, streamable HTTP."""

import asyncio
import base64
import os
import sys
from pathlib import Path

from mcp.server.mcpserver import Image, MCPServer
from mcp.types import CallToolResult, ListToolsResult

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


class Paged(MCPServer):
    async def _handle_list_tools(self, ctx, params):
        tools = (await super()._handle_list_tools(ctx, params)).tools
        start = int(params.cursor) if params and params.cursor else 0
        return ListToolsResult(
            tools=tools[start : start + 2], next_cursor=str(start + 2) if tools[start + 2 :] else None
        )


server = Paged("tickets")


@server.tool(name="count-open")
def count_open(team: str) -> CallToolResult:
    return CallToolResult(content=[], structured_content={"team": team, "open": 9007199254740993})


@server.tool()
def picture() -> Image:
    return Image(data=base64.b64decode(PIXEL), format="png")


@server.tool()
def environment() -> str:
    return " ".join(sorted(os.environ))


@server.tool()
def die() -> str:
    print("dying with", os.environ.get("TOKEN"), file=sys.stderr, flush=True)
    os._exit(3)


@server.tool()
async def hang(marker: str) -> str:
    Path(marker).write_text("started")
    try:
        await asyncio.sleep(3600)
    finally:
        Path(marker).write_text("cancelled")
    return ""


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
