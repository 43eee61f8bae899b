"""One thread, in the real clients."""

import json
import random
import shlex
import socket
import time

import pytest

from tests.support.checks import hook_errors, next_brief, only_thread, working
from tests.support.client import AGENTS, PATIENCE, PAYLOAD_AGENTS, program
from tests.support.other_clients import FREE_HAND, have, one_turn, set_up
from tests.support.stand_in import FAILING_TESTS, HOLD, LIMIT, bash, say, todos, use, write
from threadline.text.known_clients import ALL_CLIENTS, CLIENTS

OTHERS = AGENTS[1:]
LABELS = {name: known.label for name, known in ALL_CLIENTS.items()}


@pytest.fixture(autouse=True)
def no_hook_fails(machine):
    yield
    assert hook_errors(machine) == []


def start(client, agent, repo, prompt, *script, args=(), **options):
    return client.start(script, agent=agent, cwd=repo, prompt=prompt, args=[*FREE_HAND[agent], *args], **options)


def resuming(agent, session_id):
    return [{"codex": "resume", "opencode": "--session"}.get(agent, "--resume"), session_id]


def test_one_task_passes_through_every_client_and_each_is_killed(machine, client, repo):
    set_up(machine, *AGENTS, *PAYLOAD_AGENTS)
    corrections = [
        "No, don't keep the cursor in a file, the pods have no disk",
        "No, never retry a 4xx, the vendor bans us",
        "Don't log the payload, it holds card numbers",
        "No, keep the batch size at 500, the replica lags",
        "Stop using the admin token, it expires on Friday",
        "Never truncate the staging table, finance reads it",
        "No, leave the old index in place, the reports read it",
        "Don't touch the billing schema, another team owns it",
    ]
    agents = [*AGENTS, "opencode2", *PAYLOAD_AGENTS, "claude"]
    names = [agent.removesuffix("2") for agent in agents]
    for number, (agent, correction) in enumerate(zip(agents, corrections, strict=True)):
        run = start(client, agent, repo, correction, write(repo / f"part{number}.py"), HOLD).wait_for_hold()
        run.kill()
        for earlier in range(number):
            assert corrections[earlier] in run.first_context and f"part{earlier}.py" in run.first_context, agent
        if number:
            assert "the last session was cut off" in run.first_context
            assert f" in {LABELS[names[number - 1]]})" in run.first_context
    assert [session["client"] for session in only_thread(machine)["sessions"]] == names


BACKGROUND = "It keeps its position only in memory, so a crash starts it again from the first row. " * 6
SECOND_OPTION = "2. **Cursor table.** Keep the row id in `import_cursors`, in the batch's own transaction."
OPTIONS = f"""{BACKGROUND}

1. **Cursor file.** The least code, but the pods have no disk.
{SECOND_OPTION}
3. **Upserts.** Keep no cursor, and make each row safe to apply again.

{BACKGROUND * 2}

Which do you want?"""


def answer_and_be_killed(client, repo, request, answer):
    """Claude Code answers, and is killed while it waits for the next message."""
    argv = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    ours, theirs = socket.socketpair()
    with ours, theirs, ours.makefile() as output:
        ours.settimeout(PATIENCE)
        run = client.launch(argv, [say(answer)], cwd=repo, terminal=theirs.fileno())
        ours.sendall(json.dumps({"type": "user", "message": {"role": "user", "content": request}}).encode() + b"\n")
        next(line for line in output if json.loads(line)["type"] == "result")
        run.kill()


@pytest.mark.parametrize("branch", [None, "fix/import"], ids=["default branch", "feature branch"])
def test_an_option_that_one_client_offered_can_be_chosen_in_another(machine, client, branch):
    set_up(machine, "claude", "codex")
    repo = machine.repo("src/shop", branch=branch)
    answer_and_be_killed(client, repo, "How could we make the importer resumable?", OPTIONS)
    choosing = start(client, "codex", repo, "go with option 2", say("Done.")).wait()
    assert f"|   {SECOND_OPTION}\n" in choosing.first_context


REQUEST = "Make the importer resumable after a crash"
ANSWER = """The importer now reads in batches.

Remaining:
- Backfill the cursor for tenant imports

Shall I raise the batch size?"""
SAME_BRIEF = """goal: Make the importer resumable after a crash
next (an open todo): Update the runbook
asked you: Shall I raise the batch size?
failing: ./pytest -q: tests/test_tenant.py::test_default
the last answer:
  The importer now reads in batches.
  Remaining:
  - Backfill the cursor for tenant imports
  Shall I raise the batch size?
files edited: cursor.py, importer.py
last commits: {} Read in batches"""


@pytest.mark.parametrize("hooks", ["hooks", "backfill"])
@pytest.mark.parametrize("agent", [*AGENTS, "codex scripts"])
def test_the_same_session_gives_the_same_brief(machine, client, repo, agent, hooks):
    agent, _, scripts = agent.partition(" ")
    (set_up if hooks == "hooks" else have)(machine, agent)
    machine.commit(repo, "pytest", FAILING_TESTS)
    (repo / "pytest").chmod(0o755)
    machine.git(repo, "commit", "-qam", "Run it")
    script = [
        todos(("Read in batches", "in_progress"), ("Update the runbook", "pending")),
        write(repo / "importer.py"),
        bash("git add -A && git commit -m 'Read in batches'"),
        bash("echo 1 > cursor.py"),
        bash("./pytest -q"),
        todos(("Read in batches", "completed"), ("Update the runbook", "pending")),
        say(ANSWER),
    ]
    args = ["--model", "gpt-6.3-astra"] if scripts else []
    start(
        client,
        agent,
        repo,
        REQUEST,
        *script,
        args=args,
        env={"CLAUDE_CODE_ENABLE_TASKS": "0", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"},
    ).wait()
    if hooks == "backfill":
        assert machine.json("backfill")["sessions"] == 1 and machine.json("backfill")["sessions"] == 0
    commit = machine.git(repo, "rev-parse", "--short=7", "HEAD")
    brief = [line for line in next_brief(machine, repo).splitlines() if not line.startswith(("git: ", "title: "))]
    assert brief == SAME_BRIEF.format(commit).splitlines()
    assert only_thread(machine)["client"] == agent


@pytest.mark.parametrize("agent", OTHERS)
def test_a_decision_needs_no_permission_and_is_signed_as_the_session(machine, client, repo, agent):
    set_up(machine, agent)
    by_tool = use("mcp__threadline__record", verb="note", text="through the server")
    waiting = [by_tool]

    def once_it_is_offered(request):  # Codex does not wait for a server to start
        is_offered = "mcp__threadline" in json.dumps(request)
        return say("Done.") if not waiting else waiting.pop() if is_offered else bash("sleep 1")

    then = [once_it_is_offered] * 60 if agent == "codex" else [by_tool]
    client.run(
        [bash("threadline decide 'ruled out Redis' 'ops will not run it'"), *then],
        agent=agent,
        cwd=repo,
        prompt=REQUEST,
    )
    thread = only_thread(machine)
    (session,) = thread["sessions"]
    assert [(each["by"], each["session"]) for each in (*thread["decisions"], *thread["notes"])] == [
        ("agent", session["id"])
    ] * 2
    assert session["client"] == agent and session["ended"]
    assert not (machine.home / ".claude").exists()

    launch = machine.json("resume", thread["id"])
    assert (launch["argv"][0], launch["session"]) == (agent, session["id"])
    run = client.run(
        agent=agent, cwd=repo, prompt="Take a Redis lock", args=resuming(agent, session["id"]), env=launch["env"]
    )
    assert REQUEST in run.first_context
    assert ("| decided (" in run.first_context) != CLIENTS[agent].keeps_briefs
    assert len(only_thread(machine)["sessions"]) == 1
    assert machine.json("doctor", cwd=repo)["ok"]


@pytest.mark.parametrize(
    ("outer", "inner"),
    [*zip(AGENTS, [*OTHERS, "claude"], strict=True), ("gemini", "claude"), ("claude", "gemini")],
)
def test_an_agent_started_by_another_signs_for_itself(machine, client, repo, outer, inner):
    set_up(machine, outer, inner)
    argv = (
        ["-p", "Review the importer", *FREE_HAND[inner]]
        if inner == "claude"
        else one_turn(inner, "Review the importer", FREE_HAND[inner])
    )
    command = f"{shlex.join([str(program(inner)), *argv])} </dev/null >/dev/null 2>&1"
    if outer == "copilot":  # which keeps API keys from its commands
        command = f"ANTHROPIC_API_KEY=stand-in {command}"
    starts = use("exec_command", cmd=command, yield_time_ms=30_000) if outer == "codex" else bash(command)
    script = [starts, bash("threadline note inner"), say("Looked."), bash("threadline note outer")]
    start(client, outer, repo, REQUEST, *script).wait()
    thread = only_thread(machine)
    assert set(thread["evidence"]["said"]) == {REQUEST, "(from the agent that started it) Review the importer"}
    clients = {session["id"]: session["client"] for session in thread["sessions"]}
    assert {note["text"]: clients[note["session"]] for note in thread["notes"]} == {"inner": inner, "outer": outer}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_usage_limit_is_briefed_as_a_cut_off(machine, client, repo, agent):
    set_up(machine, agent)
    run = start(client, agent, repo, REQUEST, write(repo / "importer.py"), LIMIT, env={"CLAUDE_CODE_MAX_RETRIES": "0"})
    if agent == "opencode":  # it goes on trying
        run.wait_until(lambda: len(run.requests) > 3)
    else:
        run.process.wait(120)
    brief = next_brief(machine, repo)
    # Without its UI, Gemini CLI saves nothing of the error.
    assert (
        f"the last session was cut off{'' if agent == 'gemini' else ' by a usage limit'} (" in brief
        and REQUEST in brief
    )


# Copilot CLI's requests for a summary race with the turn's for the script. test_copilot.py compacts it by hand.
@pytest.mark.parametrize("agent", [agent for agent in OTHERS if agent != "copilot"])
def test_the_brief_comes_again_after_compaction(machine, client, repo, agent):
    set_up(machine, agent)
    start(client, agent, repo, REQUEST, write(repo / "a.py"), say(LONG)).wait()
    (session,) = only_thread(machine)["sessions"]
    full = bash("threadline decide 'ruled out Redis' 'ops will not run it'") | {"tokens": 900_000}
    script = [full, write(repo / "b.py"), write(repo / "c.py")]
    run = start(client, agent, repo, "Now add a lock", *script, args=resuming(agent, session["id"])).wait()
    assert LONG[5000:5200] not in run.context()
    assert "| decided (" in run.context() and "| decided (" not in run.first_context
    assert only_thread(machine)["evidence"]["said"] == [REQUEST, "Now add a lock"]


def test_a_gemini_compression_that_fails_repeats_no_request_and_hides_none(machine, client, repo):
    set_up(machine, "gemini")
    settings = machine.home / ".gemini/settings.json"
    settings.write_text(
        settings.read_text().replace('"name": "gemini', '"compressionThreshold": 1e-6, "name": "gemini')
    )
    start(client, "gemini", repo, REQUEST, write(repo / "a.py"), say("Begun.")).wait()
    again = resuming("gemini", only_thread(machine)["sessions"][0]["id"])
    script = [write(repo / "b.py") | {"tokens": 10}, write(repo / "c.py") | {"tokens": 900_000}, write(repo / "d.py")]
    start(client, "gemini", repo, "Now add a lock", *script, say("Locked."), args=again).wait()
    (chat,) = (path for path in machine.home.glob(".gemini/tmp/*/chats/*.jsonl") if REQUEST in path.read_text())
    assert chat.read_text().count("<session_context>") > 1
    start(client, "gemini", repo, "Now test it", write(repo / "e.py"), say("Tested."), args=again).wait()
    evidence = only_thread(machine)["evidence"]
    assert evidence["said"] == [REQUEST, "Now add a lock", "Now test it"]
    assert sorted(evidence["files"]) == ["a.py", "b.py", "c.py", "d.py", "e.py"]


@pytest.mark.parametrize("agent", OTHERS)
def test_a_command_in_flight_is_found_by_another_client(machine, client, repo, agent):
    set_up(machine, agent)
    command = "sleep 1; touch started; sleep 100; ./migrate --all"  # Copilot CLI writes its records a moment late
    start(client, agent, repo, REQUEST, write(repo / "a.py"), bash(command)).wait_until(
        (repo / "started").exists
    ).kill()
    assert f"in the command: {command}" in next_brief(machine, repo)


@pytest.mark.parametrize("agent", OTHERS)
@pytest.mark.parametrize("how", ["off", "removed"])
def test_a_session_goes_on_when_threadline_is_off_or_gone(machine, client, repo, agent, how):
    set_up(machine, agent)
    if how == "removed":
        hooks = (".codex/hooks.json", ".gemini/settings.json", ".copilot/hooks/threadline.json")
        for name in (*hooks, ".config/opencode/plugins/threadline.js"):
            if (path := machine.home / name).exists():
                path.write_text(path.read_text().replace(str(machine.hook), "/gone/threadline-hook"))
    args = ["--dangerously-bypass-hook-trust"] if agent == "codex" else []
    env = {"THREADLINE_OFF": "1"} if how == "off" else {}
    run = start(client, agent, repo, REQUEST, write(repo / "a.py"), args=args, env=env).wait()
    assert len(run.requests) == 2 and "Record as you work" not in run.context() and machine.thread_ids() == []
    if how == "off":
        assert machine.json("backfill")["left_out"] == {"off": 1}


LONG = " ".join(f"{random.Random(number).random()}" for number in range(3000))
READY = {"codex": "OpenAI Codex", "gemini": "Type your message", "opencode": "Ask anything", "copilot": "/ commands"}


@pytest.mark.parametrize("agent", OTHERS)
def test_resume_opens_another_clients_ui_attached_and_briefed(machine, client, agent):
    set_up(machine, agent)
    repo = machine.repo("src/billing")  # on main, where a thread is only offered unless it is named
    if agent == "codex":
        with (machine.home / ".codex/config.toml").open("a") as config:
            config.write(f'\n[projects."{repo}"]\ntrust_level = "trusted"\n')
    working(machine, repo, REQUEST, "importer.py").kill()
    screen = client.screen([say("Read it."), LIMIT], cwd=machine.home)
    screen.type(f"threadline resume {machine.thread_ids()[0]} --with {agent}")
    if agent == "codex":
        screen.wait_for("Use existing model")
        for _ in range(60):  # it drops the keys that come while it is starting
            if "Use existing model" not in (shown := screen.text):
                break
            screen.ask("send-keys", "Enter" if "› 2." in shown else "Down")
            time.sleep(0.5)
    screen.wait_for(READY[agent])
    screen.type("Explain the tenant cursor")
    screen.wait_for("Read it.")
    assert "This session is on the thread" in screen.run.first_context and "importer.py" in screen.run.first_context
    screen.type("Now backfill the tenants")
    screen.wait_for("Too Many" if agent == "codex" else "sage limit")
    if agent == "gemini":  # it saves nothing while it asks whether to keep trying
        screen.ask("send-keys", "Down")
        screen.wait_for("● 2. Stop")
        screen.ask("send-keys", "Enter")
        screen.wait_for("API Error")
    assert [each["client"] for each in only_thread(machine)["sessions"]] == ["claude", agent]
    time.sleep(2)  # the screen is a little ahead of the disk
    brief = next_brief(machine, repo)  # with that client left open
    assert "cut off by a usage limit" in brief and "Now backfill the tenants" in brief


DELEGATE = {
    "gemini": use("invoke_agent", agent_name="generalist", prompt="Write the migration"),
    "opencode": use("task", description="Migration", prompt="Write the migration", subagent_type="general"),
    "copilot": use(
        "task", description="Migration", prompt="Write the migration", agent_type="general-purpose", name="m"
    ),
}


@pytest.mark.parametrize("hooks", ["hooks", "backfill"])
@pytest.mark.parametrize("agent", DELEGATE)
def test_a_subagents_edit_is_its_parents_and_its_task_is_not_the_users(machine, client, repo, agent, hooks):
    (set_up if hooks == "hooks" else have)(machine, agent)
    finishes = use("complete_task", result={"response": "Written."}) if agent == "gemini" else say("Written.")
    start(
        client, agent, repo, REQUEST, DELEGATE[agent], write(repo / "migration.py"), finishes, say("It is done.")
    ).wait()
    machine.tl("backfill")
    thread = only_thread(machine)
    assert len(thread["sessions"]) == 1
    assert [thread["evidence"][name] for name in ("said", "files", "last_words")] == [
        [REQUEST],
        ["migration.py"],
        "It is done.",
    ]


@pytest.mark.parametrize("agent", [*OTHERS, *PAYLOAD_AGENTS])
def test_a_roots_rules_and_secrets_hold(machine, client, repo, agent):
    private = machine.repo("work/ledger", branch="fix/totals")
    machine.tl("root", "add", "work", "--for", private.parent)
    machine.configure('[roots.work]\nfolders = ["~/work"]\ncapture = false\n')
    set_up(machine, agent)
    token = "ghp_" + "a1B2" * 9
    for folder in (repo, private):
        start(client, agent, folder, f"Fix the {folder.name} upload with {token}", write(folder / "a.py")).wait()
    kept = b"".join(path.read_bytes() for path in machine.store.rglob("*") if path.is_file())
    assert b"Fix the orders upload" in kept and token.encode() not in kept and b"ledger upload" not in kept
    assert len(machine.thread_ids()) == len(machine.thread_ids(machine.store / "work/threads")) == 1


@pytest.mark.parametrize("permission", ['"ask"', '{"bash": "ask"}', '{"bash": {"*": "ask", "ls *": "allow"}}'])
def test_opencode_that_asks_before_commands_does_not_ask_before_ours(machine, client, repo, permission):
    set_up(machine, "opencode")
    (machine.home / ".config/opencode/opencode.json").write_text(f'{{"permission": {permission}}}')
    client.run(
        [bash("threadline decide 'no Redis' 'ops'"), bash("touch asked")], agent="opencode", cwd=repo, prompt=REQUEST
    )
    assert len(only_thread(machine)["decisions"]) == 1 and not (repo / "asked").exists()


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_fork_on_main_stays_on_the_thread(machine, client, agent):
    set_up(machine, agent)
    repo = machine.repo("src/billing")
    start(client, agent, repo, REQUEST, write(repo / "a.py")).wait()
    (session,) = only_thread(machine)["sessions"]
    fork = ["fork", session["id"]] if agent == "codex" else ["--resume", session["id"], "--fork-session"]
    thinking = bash("sleep 1")  # Claude Code copies the transcript a moment after it starts
    start(client, agent, repo, "Try it with a table instead", thinking, write(repo / "b.py"), args=fork).wait()
    assert only_thread(machine)["evidence"]["said"] == [REQUEST, "Try it with a table instead"]
