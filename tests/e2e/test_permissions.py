"""What our allow rules let an agent do unasked, in the real clients. With nobody to ask, each refuses instead."""

import json

import pytest

from tests.support.checks import only_thread
from tests.support.client import AGENTS, program
from tests.support.machine import BIN
from tests.support.other_clients import have, set_up
from tests.support.stand_in import bash, say, use

MORE_THAN_OURS = [
    "threadline board > README.md",
    "threadline board >> README.md",
    "threadline board && threadline board > README.md",
    "(threadline board) > README.md",
    "threadline board; > README.md",
    "threadline board && touch chained",
    "threadline board | tee piped",
    'threadline search "$(touch substituted)"',
]
SHARE = {
    "claude": "mcp__threadline__share_thread",
    "codex": "mcp__threadline__share_thread",
    "gemini": "mcp_threadline_share_thread",
    "opencode": "threadline_share_thread",
    "copilot": "threadline-share_thread",
}
OPENCODE_CONFIG = ".config/opencode/opencode.json"


def notes(machine):
    return [note["text"] for note in only_thread(machine)["notes"]]


def run_each(client, agent, repo, turns):
    """OpenCode ends its run at the first refusal, so it gets a run for each turn."""
    scripts = [[turn] for turn in turns] if agent == "opencode" else [turns]
    for script in scripts:
        client.run(script, agent=agent, cwd=repo)


@pytest.mark.parametrize("agent", AGENTS)
def test_no_redirection_or_other_command_rides_on_our_rule(machine, client, repo, agent):
    set_up(machine, agent)
    if agent == "opencode":
        (machine.home / OPENCODE_CONFIG).write_text('{"permission": "ask"}')
    plain = "threadline note 'a > b; c' && threadline note \"it's plain\""
    run_each(client, agent, repo, [bash(command) for command in (*MORE_THAN_OURS, plain)])
    assert machine.git(repo, "status", "--porcelain") == ""
    assert notes(machine) == ["a > b; c", "it's plain"]


@pytest.mark.parametrize("agent", AGENTS)
def test_sharing_a_thread_is_asked_for(machine, client, repo, agent):
    set_up(machine, agent)
    machine.tl("next", "Test the lock", cwd=repo)
    turns = [use("mcp__threadline__record", verb="note", text="the server is up"), use(SHARE[agent])]

    def next_turn(request):
        if agent == "codex" and "mcp__threadline" not in json.dumps(request):
            return bash("sleep 1")  # Codex does not wait for a server to start
        return turns.pop(0) if turns else say("Done.")

    client.run([next_turn] * 60, agent=agent, cwd=repo)
    assert not turns and notes(machine) == ["the server is up"]
    assert not list(machine.home.rglob("*.html"))


def forbid_questions(machine, agent):
    """A rule of the person's against `threadline ask`, written before threadline's own."""
    name, text = {
        "claude": (".claude/settings.json", '{"permissions": {"deny": ["Bash(threadline ask *)"]}}'),
        "codex": (".codex/rules/default.rules", 'prefix_rule(pattern=["threadline", "ask"], decision="forbidden")'),
        "gemini": (
            ".gemini/policies/mine.toml",
            '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "threadline ask"\n'
            'decision = "deny"\npriority = 1',
        ),
        "opencode": (OPENCODE_CONFIG, '{"permission": {"bash": {"*": "ask", "threadline ask may*": "deny"}}}'),
    }[agent]
    (machine.home / name).parent.mkdir(exist_ok=True)
    (machine.home / name).write_text(text)
    machine.tl("install")


@pytest.mark.parametrize("agent", AGENTS)
def test_the_persons_own_rule_wins(machine, client, repo, agent):
    set_up(machine, agent)
    args = []
    if agent == "copilot":  # which takes such a rule only as a flag
        args = ["--deny-tool", "shell(threadline ask:*)"]
    else:
        forbid_questions(machine, agent)
    client.run([bash("threadline note allowed"), bash("threadline ask may we")], agent=agent, cwd=repo, args=args)
    assert notes(machine) == ["allowed"]
    assert machine.events(only_thread(machine)["id"], "ask") == []


@pytest.mark.parametrize(
    "permission",
    [
        {"*": "ask", "bash": {"threadline ask *": "deny"}},
        {"bash": {"threadline ask*": "deny", "*": "ask"}},
        {"bash": {"*": "ask", "* may *": "ask"}},
    ],
    ids=json.dumps,
)
def test_the_persons_rule_wins_in_opencode_wherever_it_stands(machine, client, repo, permission):
    set_up(machine, "opencode")
    (machine.home / OPENCODE_CONFIG).write_text(json.dumps({"permission": permission}))
    client.run([bash("threadline note allowed"), bash("threadline ask may we")], agent="opencode", cwd=repo)
    assert notes(machine) == ["allowed"]
    assert machine.events(only_thread(machine)["id"], "ask") == []


def test_doctor_asks_codex_what_its_rules_say(machine, client):
    def doctor():
        argv = [BIN / "threadline", "doctor"]
        run = client.launch_program(argv, cwd=machine.home)
        run.process.wait()
        return run.output.read_text()

    set_up(machine, "codex")
    machine.env["PATH"] += f":{program('codex').parent}"
    rules = machine.home / ".codex/rules/default.rules"
    rules.write_text('prefix_rule(pattern=["threadline", "decide"], decision="prompt")')
    assert "your own rules hold back decide\n" in doctor()
    rules.write_text("prefix_rule(")
    assert "Codex cannot parse the rules" in doctor()


def test_a_read_only_sandbox_below_a_dotted_key_still_holds_in_codex(machine, client, repo):
    have(machine, "codex")
    config = machine.home / ".codex/config.toml"
    dotted = 'mcp_servers.docs.command = "true"\nsandbox_mode = "read-only"\n'
    config.write_text(f'{dotted}{config.read_text()}\n[projects."{repo}"]\ntrust_level = "trusted"\n')
    machine.tl("install")
    client.run([bash("touch written"), bash("threadline note allowed")], agent="codex", cwd=repo)
    assert not (repo / "written").exists() and notes(machine) == ["allowed"]


def test_a_note_is_recorded_under_a_codex_profile_that_denies_a_path(machine, client, repo):
    have(machine, "codex")
    (machine.home / ".ssh").mkdir()
    config = machine.home / ".codex/config.toml"
    profile = '[permissions.dev]\nextends = ":workspace"\n[permissions.dev.filesystem]\n"~/.ssh" = "deny"\n'
    config.write_text(f'default_permissions = "dev"\n{config.read_text()}\n{profile}')
    machine.tl("install")
    client.run([bash("threadline note allowed")], agent="codex", cwd=repo)
    assert notes(machine) == ["allowed"]
