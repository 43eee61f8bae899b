"""Serves both eras of the protocol on one pipe.

The SDK holds a connection to the era of its first request. But a client whose `server/discover` is not answered in
time, as when the server starts slowly, goes on with the older `initialize`. So each era gets a connection of its own.
"""

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

_Incoming = SessionMessage | Exception


async def serve_on_stdio(server: Server) -> None:
    to_older, older = anyio.create_memory_object_stream[_Incoming]()
    to_newer, newer = anyio.create_memory_object_stream[_Incoming]()
    async with stdio_server() as (incoming, answers), anyio.create_task_group() as connections:
        async with answers:
            for stream in (older, newer):
                connections.start_soon(server.run, stream, answers.clone(), server.create_initialization_options())
        async with incoming, to_older, to_newer:
            era = to_older
            async for item in incoming:
                # Only a request names its era. Anything else follows the last one.
                if isinstance(item, SessionMessage) and isinstance(item.message, types.JSONRPCRequest):
                    era = to_newer if _is_of_the_newer_era(item.message) else to_older
                await era.send(item)


def _is_of_the_newer_era(request: types.JSONRPCRequest) -> bool:
    meta = (request.params or {}).get("_meta")
    return request.method != "initialize" and isinstance(meta, dict) and types.PROTOCOL_VERSION_META_KEY in meta
