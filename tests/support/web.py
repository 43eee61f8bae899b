"""A web server on loopback, whose answers a test sets."""

import contextlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Web:
    def __init__(self):
        self.routes = {}
        self.requests = []
        self.closed = threading.Event()
        web = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                web.requests.append(self.path)
                with contextlib.suppress(ConnectionError):
                    web.routes.get(urlsplit(self.path).path, lambda request: send(request, "", status=404))(self)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.base = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def route(self, path, answer):
        self.routes[path] = answer
        return self.base + path

    def serve(self, path, body, **options):
        return self.route(path, lambda request: send(request, body, **options))

    def drip(self, path, start=b"HTTP/1.0 200 OK\r\n\r\n"):
        """An answer that never ends, and is never silent for long."""

        def answer(request):
            request.wfile.write(start)
            while not self.closed.wait(0.05):
                request.wfile.write(b"x")

        return self.route(path, answer)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closed.set()
        self.server.shutdown()
        self.server.server_close()


def send(request, body, kind="text/html", status=200, headers=None):
    request.send_response(status)
    for name, value in {"Content-Type": kind, **(headers or {})}.items():
        request.send_header(name, value)
    request.end_headers()
    request.wfile.write(body.encode() if isinstance(body, str) else body)


def eventually(look, seconds=60):
    """What `look` returns once it returns anything."""
    end = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.05)
    return found
