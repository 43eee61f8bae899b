"""The tools, for a client that has no session, such as Codex."""

import json
import re
import subprocess

from tests.support.machine import BIN
from tests.support.transcripts import Transcript

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
PR = "https://github.com/acme/orders/pull/12"


def test_the_wire_holds_only_the_protocol_and_a_small_schema(machine, repo):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    note = {"name": "record", "arguments": {"verb": "note", "text": f"the key is {TOKEN}"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([BIN / "threadline", "mcp"], cwd=repo, env=machine.env, **pipes) as server:

        def ask(method, params):
            print(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}), file=server.stdin)
            server.stdin.flush()
            line = server.stdout.readline()
            assert json.loads(line)["id"] == method
            return line

        ask("initialize", hello)
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin)
        listing = ask("tools/list", {})
        assert "1 secret stored as [secret]" in ask("tools/call", note)
        assert server.communicate(timeout=60)[0] == "" and server.returncode == 0
    tools = json.loads(listing)["result"]["tools"]
    assert [tool["name"] for tool in tools] == ["threads", "thread", "record", "search", "share_thread", "radar"]
    assert len(listing) < 5000
    assert machine.events(machine.thread_ids()[0], "note")[0]["text"] == "the key is [secret]"


def test_every_verb_is_recorded_by_the_agent_in_the_places_thread(machine, repo, serve):
    tools = serve(repo)
    assert "in a new thread" in tools("record", verb="set", field="next_action", text="Verify collisions", why=None)
    tools("record", verb="decide", text="use a queue", why="bursts", title="")
    tools("record", verb="decide", text="use a cron job", why="simpler", replaces="a queue")
    assert "waiting until 2099-01-31" in tools("record", verb="wait", kind="human", text="a reply", until="2099-01-31")
    tools("record", verb="block", text="staging is down")
    tools("record", verb="ask", text="Which region?")
    tools("record", verb="note", text="see the audit")
    assert "already recorded" in tools("record", verb="note", text="see the audit")
    tools("record", verb="resolve", text="staging", why="it is back")
    tools("record", verb="link", text=PR, status="open", title="Fix login")
    tools("record", verb="link", text="README.md")

    (thread,) = machine.thread_ids()
    shown = machine.json("show", cwd=repo)
    assert shown["next_action"] == "Verify collisions" and not shown["blocks"]
    assert [(each["what"], each["why"]) for each in shown["decisions"]] == [("use a cron job", "simpler")]
    assert [len(shown[name]) for name in ("waits", "questions", "notes")] == [1, 1, 1]
    assert [(each["ref"], each.get("status")) for each in shown["links"]] == [(PR, "open"), (f"{repo}/README.md", None)]
    assert machine.events(thread, "resolve")[0]["note"] == "it is back"
    assert {event["by"] for event in machine.events(thread) if event["type"] not in ("bind", "open")} == {"agent"}


def test_a_rule_is_recorded_and_withdrawn(machine, repo, serve):
    tools = serve(repo)
    assert "rule recorded" in tools("record", verb="decide", text="never add dependencies", why="one file", always=True)
    assert "rule: never add dependencies" in tools("search", decisions=True)
    assert "withdrew the rule" in tools("record", verb="resolve", text="add dependencies")


def test_a_wrong_call_is_a_tool_error_with_its_mend_and_writes_nothing(machine, repo, serve):
    tools = serve(repo)
    for arguments, cause, mend in [
        ({"verb": "decide", "text": "x"}, "needs its reason", "add why"),
        ({"verb": "set", "text": "x"}, "field's name", "add field"),
        ({"verb": "set", "field": "next_action"}, "needs text", "add text"),
        ({"verb": "wait", "kind": "two words", "text": "x"}, "one word", "a reply"),
        ({"verb": "shout", "text": "x"}, "not a verb", "decide"),
        ({"verb": "note", "text": "x", "why": "these words would be lost"}, "takes no why", "it takes text"),
        ({"verb": "note", "text": "x", "details": "and these"}, "takes no 'details'", "verb, text"),
        ({"verb": "note", "text": ["x"]}, "wrong type", "string"),
        ({"verb": "note", "text": "x" * 70_000}, "70,000 bytes", "link"),
        ({"verb": "note", "text": "x", "thread": "nothing"}, "no thread matches", "threadline board"),
        ({"verb": "note", "text": "x", "root": "nothing"}, "no root is named", "threadline root list"),
        ({"verb": "note", "text": "x", "folder": "nothing"}, "is not a folder", "leave it out"),
    ]:
        first, second = tools.error("record", **arguments).split("\n")
        assert cause in first and mend in second
    assert "no tool" in tools.error("forget") and "1 or more" in tools.error("threads", limit=0)
    assert machine.thread_ids() == []

    machine.configure("[roots")
    assert "config.toml" in tools.error("threads")
    machine.configure("[roots]")
    assert "No open threads" in tools("threads")


def test_threads_and_thread_follow_the_store(machine, repo, serve):
    tools = serve(repo)
    assert "No open threads" in tools("threads")
    near = machine.json("set", "next_action", "Answer the review", cwd=repo)["thread"]
    machine.tl("link", PR, "--status", "open", cwd=repo)
    machine.tl("set", "next_action", "Tag the release", cwd=repo)
    far, done = (machine.json("new", title)["thread"] for title in ("Someday", "Finished"))
    machine.tl("close", done)

    listing = tools("threads")
    assert listing.index(near) < listing.index(far) and done not in listing
    assert f"the thread here)\n  1. Tag the release\n  2. merge {PR}" in listing
    assert far not in (short := tools("threads", limit=1)) and "1 more" in short

    assert "Next\n  Tag the release" in tools("thread") and "3  " in tools("thread").partition("Versions")[2]
    assert "Next\n  Answer the review" in (first := tools("thread", version=1)) and "Tag the release" not in first
    assert "versions 1 to 3" in tools.error("thread", version=9)
    assert "▸ Someday" in tools("thread", thread="some")

    machine.tl("note", "long " * 12_000, cwd=repo)
    assert len(long := tools("thread")) < 41_000 and "left out" in long and "Tag the release" in long


def test_without_a_session_the_root_rules_hold_for_the_servers_life(machine, repo, serve):
    client_work = machine.repo("clients/acme", branch="fix/vat")
    (client_work / "unsaved.py").write_text("x = 1\n")
    (machine.store / "work").mkdir(parents=True)
    machine.configure('[roots.work]\nfolders = ["~/clients"]\n')
    tools = serve(machine.home)
    refused = tools.error("record", verb="note", text="from the parent folder")
    assert "the root is unclear" in refused and "the argument root" in refused and "--" not in refused
    tools("record", verb="note", text="personal", folder="src/orders")

    assert "clients/acme" not in tools("radar")
    assert "clients/acme" in tools("radar", folders=["clients"])
    assert "not syncable" in tools.error("record", verb="note", text="after the radar", folder=str(repo))
    tools("record", verb="note", text="named", folder=str(repo), root="personal")
    tools("record", verb="note", text="private", folder=str(client_work))

    (personal,), (private,) = machine.thread_ids(), machine.thread_ids(work := machine.store / "work" / "threads")
    assert [event["text"] for event in machine.events(personal, "note")] == ["personal", "named"]
    assert [event["text"] for event in machine.events(private, "note", work)] == ["private"]


def test_share_thread_takes_the_ask_summaries_and_drops(machine, repo, serve):
    (machine.home / "plan.md").write_text("The rollout has three stages.\n")
    machine.tl("set", "next_action", "Verify collisions", cwd=repo)
    for target in (PR, machine.home / "plan.md"):
        machine.tl("link", target, cwd=repo)
    tools = serve(repo)
    assert PR in (preview := tools("share_thread", preview_only=True)) and "three stages" in preview
    assert "matches no resources" in tools.error("share_thread", drop=[99])
    assert not (machine.home / "Downloads").exists()

    better = [{"resource": "plan.md", "summary": "Canary first, then everyone"}]
    answer = tools("share_thread", ask="Is the order right?", summaries=better, drop=[PR])
    (page,) = (machine.home / "Downloads").iterdir()
    assert answer.endswith(f"Saved, not sent: {page}")
    for text in (answer, page.read_text()):
        assert "Is the order right?" in text and "Canary first" in text and "three stages" not in text
    assert PR not in page.read_text() and str(machine.home) not in page.read_text()


def test_thread_pages_back_through_a_long_conversation(machine, repo, serve):
    kept = Transcript(machine, repo, "fix/login")
    for number in range(1, 6):
        kept.ask(f"Port module m{number}").edit(f"m{number}.py").say(f"Ported m{number}. {'It has tests. ' * 600}")
    machine.tl("backfill")
    (thread,) = machine.thread_ids()
    tools = serve(repo)

    def numbers(**arguments):
        page = tools("thread", thread=thread, **arguments)
        return re.findall(r"(?m)^Turn (\d)", page), re.findall(r'turns="(.+)"', page)

    assert numbers(turns=True) == numbers(turns="all") == (["4", "5"], ["1-3"])
    assert numbers(turns="1-3") == (["2", "3"], ["1-1"])
    assert numbers(turns="1-1") == numbers(match="m1") == (["1"], [])
    assert numbers(last=1) == (["5"], [])
