from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.machine import BIN


class Tools:
    """The SDK's client, talking to a real `threadline mcp` over stdio."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def listed(self):
        return self.portal.call(self.client.list_tools)

    def answer(self, tool, failed, arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (content,) = result.content
        assert result.is_error == failed and "Traceback" not in content.text, content.text
        return content.text

    def __call__(self, tool, /, **arguments):
        return self.answer(tool, False, arguments)

    def error(self, tool, /, **arguments):
        return self.answer(tool, True, arguments)


@pytest.fixture
def serve(machine):
    """Starts a server in a folder. This test's process is its parent, as a client is."""
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())

        def start(cwd, env=None, through=()):
            program, *args = *through, str(BIN / "threadline"), "mcp"
            server = StdioServerParameters(command=program, args=args, cwd=cwd, env=machine.env | (env or {}))
            return Tools(portal, stack.enter_context(portal.wrap_async_context_manager(Client(server))))

        yield start
