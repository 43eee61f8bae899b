"""The real clients, in a scratch home and a loopback-only network, talking to a scripted model.

Ask for the `client` fixture. It skips the test where the client or namespaces are missing.

    from tests.support.stand_in import HOLD, bash, say, use, write

    machine.tl("install")
    run = client.run([bash("threadline note 'hello'"), say("Noted.")], cwd=repo, prompt="Fix the login")
    run.first_context       # all the text that the model had before its first answer; run.context(n) for request n
    run.tool_results        # the text of each tool result; run.denials are the calls that needed permission
    run.shown               # what hooks showed to the person
    run.session_id, run.transcript, run.requests, run.events

    run = client.start([write(repo / "a.py"), HOLD], cwd=repo, args=["--permission-mode", "acceptEdits"])
    run.wait_for_hold()     # the session is now in mid-turn
    run.kill()              # SIGKILL

With `agent="codex"`, or another of `AGENTS`, the same script runs in that client, which has no `events`.
`"opencode2"` is version 2 of OpenCode.

Each request of the session or of a subagent takes the script's next turn, and "Done." once it has run out. A turn may
be a function of the request, which runs in the test's process while the session waits.
"""

import contextlib
import functools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from tests.support import other_clients
from tests.support.machine import PROJECT
from tests.support.stand_in import StandIn

AGENTS = ("claude", "codex", "gemini", "opencode", "copilot")
PAYLOAD_AGENTS = ("qwen",)  # known by their hooks alone
UNSHARE = ["unshare", "--net"] if os.geteuid() == 0 else ["unshare", "--net", "--map-root-user"]
PORT = 8800  # each session has a network of its own
PATIENCE = 180


def program(agent):
    return PROJECT / ".cache" / agent / "node_modules" / ".bin" / agent


CLAUDE = program("claude")


@functools.cache
def why_unavailable():
    if not all(program(agent).exists() for agent in (*AGENTS, "opencode2", *PAYLOAD_AGENTS)):
        return "the clients are not installed: tests/run --long installs them, with node and npm"
    try:
        subprocess.run([*UNSHARE, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        return "this machine cannot make a network namespace with unshare"
    return None


class Client:
    def __init__(self, machine):
        self.machine = machine
        self.runs = []
        # Not under the home: the sandbox puts sockets here, and their paths have a short limit.
        self.temporary = tempfile.TemporaryDirectory(prefix="cc")

    def run(self, script=(), **options):
        """Run `claude -p` to its end."""
        return self.start(script, **options).wait()

    def start(self, script=(), *, cwd, prompt="Go on", args=(), env=None, agent="claude"):
        if agent != "claude":
            return self.launch(other_clients.one_turn(agent, prompt, args), script, cwd=cwd, env=env, agent=agent)
        argv = ["-p", prompt, "--output-format", "stream-json", "--verbose", "--include-hook-events", *args]
        return self.launch(argv, script, cwd=cwd, env=env)

    def launch(self, argv, script=(), *, cwd, env=None, terminal=None, agent="claude"):
        """Start the client with exactly these arguments; `terminal` is a pty's descriptor for its input and output."""
        return self._launch([program(agent), *argv], script, cwd, env, terminal)

    def launch_program(self, argv, script=(), *, cwd):
        """Any program that may start a client."""
        return self._launch(argv, script, cwd, None, None)

    def screen(self, script=(), *, cwd):
        """A shell in tmux, with the clients on its PATH."""
        folders = [str(program(agent).parent) for agent in (*AGENTS, *PAYLOAD_AGENTS)]
        path = ":".join([self.machine.env["PATH"], *folders])
        tmux = [shutil.which("tmux"), "-u", "-f", os.devnull, "-S", f"{self.temporary.name}/{uuid.uuid4().hex[:8]}"]
        run = self._launch([*tmux, "-D"], script, cwd, {"PATH": path}, None)
        run.wait_until(lambda: os.path.exists(tmux[-1]))
        return Screen(run, tmux, cwd)

    def _launch(self, argv, script, cwd, env, terminal):
        environment = self.machine.env | {
            "SHELL": "/bin/bash",
            "PWD": str(cwd),
            "ANTHROPIC_API_KEY": "stand-in",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), self.temporary.name),
            **other_clients.environment(f"http://127.0.0.1:{PORT}"),
            **(env or {}),
        }
        output = Path(self.temporary.name) / f"{uuid.uuid4().hex}.out"
        self.runs.append(Run(argv, script, cwd, environment, output, terminal))
        return self.runs[-1]

    def close(self):
        for run in self.runs:
            run.kill()
        self.temporary.cleanup()


class Run:
    def __init__(self, argv, script, cwd, env, output, terminal):
        self.env = env
        self.output = output
        ours, theirs = socket.socketpair()
        inside = [sys.executable, "-I", "-S", Path(__file__).with_name("loopback.py"), str(theirs.fileno()), str(PORT)]
        with ours, output.open("wb") as file:
            with theirs:
                self.process = subprocess.Popen(
                    [*UNSHARE, *inside, *argv],
                    cwd=cwd,
                    env=env,
                    stdin=terminal or subprocess.DEVNULL,
                    stdout=terminal or file,
                    stderr=file,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
            descriptors = socket.recv_fds(ours, 1, 1)[1]
        assert descriptors, output.read_text()
        self.model = StandIn(socket.socket(fileno=descriptors[0]), script)
        self.requests = self.model.requests

    def wait(self):
        code = self.process.wait(PATIENCE)
        self.model.stop()
        assert code == 0, self.output.read_text()
        return self

    def wait_for_hold(self):
        return self.wait_until(self.model.holding.is_set)

    def wait_until(self, has_happened):
        end = time.monotonic() + PATIENCE
        while not has_happened():
            time.sleep(0.05)
            assert self.process.poll() is None and time.monotonic() < end, self.output.read_text()
        return self

    def kill(self):
        """What a killed terminal does, with no chance to run SessionEnd."""
        if self.process.poll() is None:
            for pid in _family(self.process.pid):  # some clients run each command in a session of its own
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.wait()
        self.model.stop()

    @property
    def events(self):
        """The client's own stream of what happened."""
        lines = self.output.read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{")]

    @property
    def session_id(self):
        return next(event["session_id"] for event in self.events if event.get("subtype") == "init")

    @property
    def transcript(self):
        folder = Path(self.env.get("CLAUDE_CONFIG_DIR") or f"{self.env['HOME']}/.claude")
        return next(folder.glob(f"projects/*/{self.session_id}.jsonl"))

    @property
    def denials(self):
        """Known once the run has ended by itself."""
        return next(event for event in reversed(self.events) if event["type"] == "result")["permission_denials"]

    @property
    def hooks(self):
        """Each hook that ran: `hook_name`, `stdout`, `exit_code`."""
        return [event for event in self.events if event.get("subtype") == "hook_response"]

    @property
    def shown(self):
        return "\n".join(json.loads(hook["stdout"] or "{}").get("systemMessage", "") for hook in self.hooks).strip()

    def context(self, index=-1):
        request = self.requests[index]
        return _text(request.get("messages") or request.get("input") or request["contents"])

    @property
    def first_context(self):
        return self.context(0)

    @property
    def tool_results(self):
        contents = [message["content"] for message in self.requests[-1]["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [_text(block) for block in blocks if block["type"] == "tool_result"]


class Screen:
    def __init__(self, run, tmux, cwd):
        self.run, self.tmux = run, tmux
        self.ask("new-session", "-d", "-x", "140", "-y", "50", "-c", cwd, "/bin/sh")

    def ask(self, *arguments):
        return subprocess.run(
            [*self.tmux, *arguments], env=self.run.env, check=True, capture_output=True, text=True
        ).stdout

    @property
    def text(self):
        return self.ask("capture-pane", "-p")

    def wait_for(self, words):
        end = time.monotonic() + PATIENCE / 3
        while words not in self.text:
            time.sleep(0.2)
            assert time.monotonic() < end, self.text

    def type(self, line):
        self.ask("send-keys", "-l", line)
        self.wait_for(line[-20:])
        time.sleep(0.5)  # an Enter that follows at once is taken for part of a paste
        self.ask("send-keys", "Enter")


def _family(top):
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    pairs, found = [tuple(map(int, line.split())) for line in listed.splitlines()], [top]
    for parent in found:
        found += [pid for pid, its_parent in pairs if its_parent == parent]
    return found


def _text(content):
    if isinstance(content, list):
        return "\n".join(map(_text, content))
    if isinstance(content, str):
        return content
    inner = (
        content.get(key) for key in ("text", "content", "parts", "output", "functionResponse", "response", "error")
    )
    return _text(next(filter(None, inner), ""))
