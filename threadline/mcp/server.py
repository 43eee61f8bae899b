"""Serves the tools over stdio. While it does, the SDK sends anything else that is printed to stderr."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server

from threadline.mcp import eras, schema, tools
from threadline.mcp.client import McpClient
from threadline.render.failure import cause_and_mends
from threadline.sessions.context import enter
from threadline.store import logs
from threadline.text.inert import inert
from threadline.text.strings import valid_unicode

_HANDLERS: dict[str, Callable[..., str]] = {
    "threads": tools.threads,
    "thread": tools.thread,
    "record": tools.record,
    "search": tools.search,
    "share_thread": tools.share_thread,
    "radar": tools.radar,
}
_INSTRUCTIONS = (
    "A thread keeps what a piece of work was about to do, had ruled out and was waiting for. "
    "Without a brief, read `thread` first. Record each decision and the next step as you work, not at the end."
)
_LONGEST_ANSWER = 40_000  # characters; Claude Code warns at 10,000 tokens


def serve() -> None:
    asyncio.run(_serve())


async def _serve() -> None:
    client = McpClient()
    listed = [types.Tool.model_validate({"name": name, **tool}) for name, tool in schema.TOOLS.items()]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(in_turn, _answer, client, params.name, params.arguments or {}, params.meta)

    server = Server(
        "threadline",
        version=version("threadline"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    with ThreadPoolExecutor(max_workers=1) as in_turn:  # leaving it waits for a write that has begun
        await eras.serve_on_stdio(server)


def _answer(client: McpClient, tool: str, arguments: dict[str, Any], meta: object) -> types.CallToolResult:
    try:
        given = schema.checked(tool, arguments)
        thread, root, folder = (given.pop(name, "") or None for name in ("thread", "root", "folder"))
        ctx = enter(client.caller(thread, root, folder, meta))
        logs.passed_over.clear()
        answer = _shortened(_HANDLERS[tool](ctx, **given))
        return _result("\n".join([answer, *(f"Incomplete: {each.cause}" for each in logs.passed_over.values())]))
    except Exception as error:
        cause, mends = cause_and_mends(error)
        return _result("\n  ".join([cause, *map(_in_arguments, mends)]), failed=True)


def _in_arguments(mend: str) -> str:
    """A mend that names an option of the CLI names an argument here. A whole command stays as it is."""
    return mend if "threadline " in mend else re.sub(r"--(thread|root|kind)\b", r"the argument \1", mend)


def _shortened(text: str) -> str:
    """The start and the end of a very long answer: a thread's next step is first, and its latest entries are last."""
    if len(text) <= _LONGEST_ANSWER:
        return text
    half = _LONGEST_ANSWER // 2
    gap = f"[{len(text) - 2 * half:,} characters are left out here; the threadline command prints them all]"
    return f"{text[:half]}\n{gap}\n{text[-half:]}"


def _result(text: str, failed: bool = False) -> types.CallToolResult:
    content = types.TextContent(type="text", text=inert(valid_unicode(text)))
    return types.CallToolResult(content=[content], is_error=failed)
