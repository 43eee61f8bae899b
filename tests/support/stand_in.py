"""A scripted stand-in for the model, which speaks enough of the Messages API for the real client."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOLD = object()  # as a turn: never answer, so that the session is in mid-turn until it is killed


def say(words):
    return {"type": "text", "text": words}


def use(tool, /, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


def bash(command):
    return use("Bash", command=command)


def write(path, content="changed\n"):
    return use("Write", file_path=str(path), content=content)


class StandIn(ThreadingHTTPServer):
    """Serves on a socket that is already listening. A request without tools is the client's own, and takes no turn."""

    def __init__(self, listener, script):
        super().__init__(listener.getsockname(), _Exchange, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.script = list(script)
        self.requests = []
        self.holding = threading.Event()
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, request):
        if not request.get("tools"):
            return say("Done.")
        self.requests.append(request)
        turn = self.script.pop(0) if self.script else say("Done.")
        return turn(request) if callable(turn) else turn

    def stop(self):
        if not self.stopped.is_set():
            self.stopped.set()
            self.shutdown()
            self.server_close()


class _Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        turn = self.server.answer(request)
        if turn is HOLD:
            self.server.holding.set()
            self.server.stopped.wait()
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for kind, fields in _stream(turn, request["model"]):
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())

    def log_message(self, *_):
        pass


def _stream(turn, model):
    unique = uuid.uuid4().hex
    usage = {"input_tokens": 1, "output_tokens": 1}
    if turn["type"] == "tool_use":
        empty = turn | {"id": f"toolu_{unique}", "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}, "tool_use"
    else:
        empty, delta, reason = say(""), {"type": "text_delta", "text": turn["text"]}, "end_turn"
    message = {"id": f"msg_{unique}", "type": "message", "role": "assistant", "model": model, "content": []}
    return [
        ("message_start", {"message": message | {"usage": usage}}),
        ("content_block_start", {"index": 0, "content_block": empty}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": reason}, "usage": usage}),
        ("message_stop", {}),
    ]
