"""Starts the MCP server as a client has it registered, and greets it."""

import json
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from functools import cache

from threadline.clients.setup.merging import value_at
from threadline.clients.setup.report import INSTALL, Problem
from threadline.clients.setup.settings_file import Json
from threadline.clients.setup.trial import last_line
from threadline.clients.setup.wiring import SERVER, Part
from threadline.system import process

_SECONDS = 30
_GREETING = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}},
}


def server_problems(part: Part) -> Iterator[Problem]:
    entry = value_at(part.load().data(), part.server_at)
    if not isinstance(entry, dict) or not entry.get("command"):
        yield f"the MCP server is not registered in {part.path}", INSTALL
        return
    argv = _argv_of(entry)
    mend = f"{INSTALL}   # if it stays, remove {SERVER} from {part.path}"
    if entry.get("enabled") is False:
        yield f"the MCP server is turned off in {part.path}", f"remove enabled from {SERVER} in {part.path}"
    elif shutil.which(argv[0]) is None:
        yield f"the MCP server's program is missing: {argv[0]}", mend
    elif fault := _fault_of(argv):
        yield f"the MCP server, {shlex.join(argv)}, does not start: {fault}", mend


def _argv_of(entry: Json) -> tuple[str, ...]:
    """One client has the whole command in a list, and the others have `args`."""
    words = []
    for given in (entry["command"], entry.get("args", [])):
        words += given if isinstance(given, list) else [given]
    return tuple(map(str, words))


@cache  # every client starts the same one
def _fault_of(argv: tuple[str, ...]) -> str | None:
    greeting = f"{json.dumps(_GREETING)}\n".encode()
    with tempfile.TemporaryDirectory(prefix="threadline-doctor-") as store:
        env = os.environ | {"THREADLINE_HOME": store}
        try:
            done = process.run(list(argv), timeout=_SECONDS, env=env, stdin=greeting)
        except OSError as error:
            return error.strerror or str(error)
    if b'"serverInfo"' in done.stdout:
        return None
    return last_line(done.stderr) or "it did not answer"
