"""A client that gives up on `server/discover` goes on with the older handshake, and may still return."""

import json
import subprocess

from tests.support.machine import BIN

CLIENT = {"name": "test", "version": "1"}
NEWER = {
    "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": CLIENT,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT}


def test_initialize_after_discover_gets_the_tools(machine, repo):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([BIN / "threadline", "mcp"], cwd=repo, env=machine.env, **pipes) as server:

        def send(method, **fields):
            print(json.dumps({"jsonrpc": "2.0", "method": method, **fields}), file=server.stdin, flush=True)

        def two_results():
            replies = [json.loads(server.stdout.readline()) for _ in range(2)]
            return {reply["id"]: reply["result"] for reply in replies}

        send("server/discover", id=1, params=NEWER)
        send("initialize", id=2, params=HELLO)
        assert two_results()[2]["protocolVersion"] == "2025-11-25"
        send("notifications/initialized")
        send("tools/list", id=3)
        send("tools/list", id=4, params=NEWER)
        for listed in two_results().values():
            assert "record" in [tool["name"] for tool in listed["tools"]]
    assert server.returncode == 0
