"""A scripted stand-in for the model, which speaks enough of each API for the real clients."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import model_apis

HOLD = object()  # as a turn: never answer, so that the session is in mid-turn until it is killed
LIMIT = object()  # from this turn on, every request is over the usage limit
# A script that fails as a test run does. It lingers, since a client that runs commands in a pty, as Qwen Code does,
# can lose the output of one that exits at once.
FAILING_TESTS = "#!/bin/sh\necho FAILED tests/test_tenant.py::test_default\nsleep 2\nexit 1\n"


def say(words):
    return {"type": "text", "text": words}


def use(tool, /, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


def bash(command):
    return use("Bash", command=command)


def write(path, content="changed\n"):
    return use("Write", file_path=str(path), content=content)


def todos(*items):
    """Each a text and its status."""
    return use("TodoWrite", todos=[{"content": text, "status": status, "activeForm": text} for text, status in items])


class StandIn(ThreadingHTTPServer):
    """Serves on a socket that is already listening. A request without tools is the client's own, and takes no turn."""

    def __init__(self, listener, script):
        super().__init__(listener.getsockname(), _Exchange, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.script = list(script)
        self.requests = []
        self.requests_without_tools = []
        self.answer_without_tools = "Done."
        self.holding = threading.Event()
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, request):
        if not request.get("tools") and not any(item.get("tools") for item in request.get("input", ())):
            self.requests_without_tools.append(request)
            return say(self.answer_without_tools)
        self.requests.append(request)
        turn = LIMIT if self.script[:1] == [LIMIT] else self.script.pop(0) if self.script else say("Done.")
        return turn(request) if callable(turn) else turn

    def stop(self):
        if not self.stopped.is_set():
            self.stopped.set()
            self.shutdown()
            self.server_close()


class _Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (api := model_apis.for_path(self.path.partition("?")[0])):
            self.send_error(404)
            return
        turn = self.server.answer(request)
        if turn is HOLD:
            self.server.holding.set()
            self.server.stopped.wait()
            return
        kind, body = (
            ("application/json", json.dumps(model_apis.OVER_THE_LIMIT)) if turn is LIMIT else api(turn, request)
        )
        self.send_response(429 if turn is LIMIT else 200)
        self.send_header("Content-Type", kind)
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
