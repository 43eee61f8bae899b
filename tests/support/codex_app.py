"""Drives Codex as its UI does: `python codex_app.py CODEX STEP…`. A step is a request, `/goal WORDS` or `/revert`."""

import json
import os
import subprocess
import sys


class App:
    def __init__(self, server):
        self.server = server
        self.turns = []
        self.call("initialize", clientInfo={"name": "tests", "version": "1"}, capabilities={"experimentalApi": True})
        self.send({"method": "initialized"})
        started = self.call("thread/start", cwd=os.getcwd(), sandbox="danger-full-access", approvalPolicy="never")
        self.thread = started["thread"]["id"]

    def send(self, message):
        print(json.dumps(message), file=self.server.stdin, flush=True)

    def wait_for(self, field, value):
        return next(message for message in map(json.loads, self.server.stdout) if message.get(field) == value)

    def call(self, method, **params):
        self.send({"id": method, "method": method, "params": params})
        reply = self.wait_for("id", method)
        assert "result" in reply, reply
        return reply["result"]

    def take(self, step):
        if step == "/revert":
            self.call("thread/revert", threadId=self.thread, beforeTurnId=self.turns.pop())
            return
        if step.startswith("/goal "):
            self.call("thread/goal/set", threadId=self.thread, objective=step.removeprefix("/goal "))
        else:
            self.call("turn/start", threadId=self.thread, input=[{"type": "text", "text": step}])
        self.turns.append(self.wait_for("method", "turn/completed")["params"]["turn"]["id"])


if __name__ == "__main__":
    with subprocess.Popen(
        [sys.argv[1], "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as codex:
        app = App(codex)
        for step in sys.argv[2:]:
            app.take(step)
        codex.communicate()
