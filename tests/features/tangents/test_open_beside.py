"""`dive --open` and `--resume`, with real tmux. In place of the client is a program that says how it was started."""

import json
import shutil
import sys
import tempfile

import pytest

from tests.support.pool import add_thread
from tests.support.web import eventually

SESSION = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "caller", "CLAUDE_CODE_ENTRYPOINT": "cli"}
AWKWARD = 'it\'s #(touch pwned) $(touch pwned) "x";'


@pytest.fixture
def started(machine):
    """Waits for the client to start, and gives its folder, arguments and environment."""
    report, program = machine.home / "started.json", machine.home / "bin/claude"
    program.parent.mkdir()
    program.write_text(
        f"#!{sys.executable}\nimport json, os, sys\n"
        f"with open('{report}.tmp', 'w') as file: json.dump([os.getcwd(), sys.argv[1:], dict(os.environ)], file)\n"
        f"os.rename('{report}.tmp', '{report}')\nsys.stdin.read()\n"
    )
    program.chmod(0o755)
    machine.env["PATH"] = f"{program.parent}:{machine.env['PATH']}"
    return lambda: json.loads(eventually(lambda: report.exists() and report.read_text()))


@pytest.fixture
def tmux(machine, started):
    """A private server, which some other session started."""
    if not shutil.which("tmux", path=machine.env["PATH"]):
        pytest.skip("tmux is not installed")
    with tempfile.TemporaryDirectory(prefix="tmux") as folder:  # a socket's path has a short limit

        def run(*arguments, **options):
            return machine.run("tmux", "-S", f"{folder}/socket", "-f", "/dev/null", *arguments, **options).stdout

        run("new-session", "-d", "-n", "caller", "sleep", "600", env={"CLAUDE_PID": "1"})
        machine.env["TMUX"] = run("display-message", "-p", "#{socket_path},#{pid},0").strip()
        yield run
        run("kill-server")


def session_variables(env):
    return [name for name in env if name.startswith("CLAUDE")]


def test_open_starts_a_fresh_session_in_a_tmux_window_behind_this_one(machine, tmux, started):
    (folder := machine.home / AWKWARD).mkdir()
    dived = machine.json("dive", AWKWARD, "--open", cwd=folder, env=SESSION)
    cwd, arguments, env = started()
    assert (dived["opened"], cwd, arguments) == ("tmux", str(folder), [])
    assert (env["THREADLINE_THREAD"], session_variables(env)) == (dived["thread"], [])
    assert tmux("list-windows", "-F", "#{window_active}").split() == ["1", "0"]
    assert not list(machine.home.rglob("pwned"))


def test_resume_opens_an_existing_thread_whatever_its_id(machine, tmux, started):
    add_thread(machine, AWKWARD, "Odd")
    assert "in a new tmux window" in machine.tl("dive", "--resume", "it").stdout
    assert started()[2]["THREADLINE_THREAD"] == AWKWARD
    assert (machine.thread_ids(), list(machine.home.rglob("pwned"))) == ([AWKWARD], [])


@pytest.mark.parametrize("template", ["env", "env --chdir={folder} sh -c {command}", "sh -c '{command}'"])
def test_the_launcher_is_used_and_stored_text_is_never_run(machine, started, template):
    machine.configure(f"launcher = {json.dumps(template)}")
    add_thread(machine, AWKWARD, "Odd")
    assert machine.json("dive", "--resume", AWKWARD, env=SESSION)["opened"] == "launcher"
    env = started()[2]
    assert (env["THREADLINE_THREAD"], session_variables(env)) == (AWKWARD, [])
    assert not list(machine.home.rglob("pwned"))


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("no-such-terminal {command}", "cannot be run"),
        ("sh -c 'echo {id}'", "{id} must be a word of its own"),
        ("sh -c 'open", "no closing quotation"),
        ("sh -c 'echo no display >&2; exit 1'", "no display"),
    ],
)
def test_a_launcher_that_fails_loses_nothing(machine, template, cause):
    machine.configure(f"launcher = {json.dumps(template)}")
    done = machine.tl("dive", "an idea", "--open", "--json", code=1)
    assert machine.thread_ids() == [json.loads(done.stdout)["thread"]]
    assert cause in done.stderr and "THREADLINE_THREAD=an-idea" in done.stderr


def test_with_neither_the_command_is_printed_and_its_session_is_attached(machine, repo, started):
    parent = machine.json("decide", "held the login fix", "the audit was stale", cwd=repo)["thread"]
    printed = machine.tl("dive", "stream the rows", "--open", cwd=repo).stdout
    (child,) = set(machine.thread_ids()) - {parent}
    machine.run("sh", "-c", printed.splitlines()[-1])
    cwd, _, env = started()
    session = machine.session(repo, env={name: env[name] for name in env if name.startswith("THREADLINE")})
    brief = session.start().context
    assert cwd == str(repo) and f"on the thread {child}" in brief and "held the login fix" in brief
