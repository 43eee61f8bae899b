"""A write follows the session, though the server's folder and environment stay those of its launch."""

import json
import os
import socket
from types import SimpleNamespace

import pytest

from tests.support.client import PATIENCE
from tests.support.stand_in import bash, say, use

THIS_PROCESS = SimpleNamespace(pid=os.getpid(), kill=lambda: None, wait=lambda: None)


def notes(machine, thread, threads=None):
    return [(event["text"], event.get("session")) for event in machine.events(thread, "note", threads)]


@pytest.fixture
def work(machine):
    (machine.store / "work").mkdir(parents=True)
    machine.configure('[roots.work]\nfolders = ["~/clients"]\n')
    return machine.repo("clients/acme", branch="fix/vat")


@pytest.mark.parametrize("through", [(), ("sh", "-c", '"$@"; true', "sh")], ids=["child", "grandchild"])
def test_it_follows_the_session_to_its_edits_and_past_a_clear(machine, repo, serve, through):
    other = machine.repo("src/billing", branch="fix/vat")
    login = machine.json("set", "next_action", "Verify collisions", cwd=repo)["thread"]
    vat = machine.json("set", "next_action", "Round the VAT on invoices", cwd=other)["thread"]
    first = machine.session(repo.parent, process=THIS_PROCESS)
    first.start()
    tools = serve(repo.parent, {"CLAUDE_CODE_SESSION_ID": first.id}, through)
    first.edit("orders/login.py")
    machine.session(machine.home).start()  # a later session of another client
    tools("record", verb="note", text="before")

    first.end("clear")
    second = machine.session(other, process=THIS_PROCESS)
    second.start("clear")
    second.prompt("Round the VAT on invoices")
    tools("record", verb="note", text="after")
    assert (notes(machine, login), notes(machine, vat)) == ([("before", first.id)], [("after", second.id)])


def test_it_follows_the_session_into_a_private_root_and_never_back(machine, repo, work, serve):
    session = machine.session(repo, process=THIS_PROCESS)
    session.start()
    tools = serve(repo, {"CLAUDE_CODE_SESSION_ID": session.id})
    session.edit(work / "vat.py")
    tools("record", verb="note", text="private")
    (thread,) = machine.thread_ids(private := machine.store / "work" / "threads")
    assert notes(machine, thread, private) == [("private", session.id)]

    session.edit(repo / "login.py")
    tools("record", verb="note", text="private too")
    assert machine.thread_ids() == []


def test_a_sweep_of_a_private_folder_counts_as_a_visit_for_the_cli_too(machine, repo, work, serve):
    session = machine.session(repo, process=THIS_PROCESS)
    session.start()
    serve(repo, {"CLAUDE_CODE_SESSION_ID": session.id})("radar", folders=["~/clients"])
    assert "not syncable" in session.tl("note", "leak", code=1).stderr


def test_the_session_that_launched_another_client_is_not_taken_for_it(machine, repo, serve):
    outer = machine.session(machine.repo("src/billing", branch="fix/vat"), process=THIS_PROCESS)
    outer.start()
    inner_client = ("sh", "-c", '"$@"; true', "sh")
    tools = serve(repo, {"CLAUDE_CODE_SESSION_ID": "unhooked", "CLAUDE_PID": str(os.getpid())}, inner_client)
    tools("record", verb="note", text="inner")
    assert notes(machine, machine.json("show", cwd=repo)["id"]) == [("inner", "unhooked")]


def test_the_real_client_records_unasked_where_its_session_has_gone(machine, client, repo):
    machine.tl("install")
    thread = machine.json("set", "next_action", "Verify collisions", cwd=repo)["thread"]
    script = [bash("cd orders"), use("mcp__threadline__record", verb="note", text="from the client")]
    script += [use(f"mcp__threadline__{tool}") for tool in ("thread", "threads", "radar")]
    run = client.run([*script, use("mcp__threadline__record", verb="decide", text="no reason")], cwd=repo.parent)
    assert not run.denials and notes(machine, thread) == [("from the client", run.session_id)]
    _, recorded, shown, listed, swept, refused = run.tool_results
    assert thread in recorded and "from the client" in shown and "1. Verify collisions" in listed
    assert "repositor" in swept and "add why" in refused


def test_the_real_client_keeps_its_server_across_a_clear(machine, client, repo):
    machine.tl("install")
    thread = machine.json("set", "next_action", "Verify collisions", cwd=repo)["thread"]
    script = [use("mcp__threadline__record", verb="note", text="before"), say("Noted.")]
    script.append(use("mcp__threadline__record", verb="note", text="after"))
    argv = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    ours, theirs = socket.socketpair()
    with ours, theirs, ours.makefile() as said:
        ours.settimeout(PATIENCE)
        run = client.launch(argv, script, cwd=repo, terminal=theirs.fileno())
        for text in ("Go on", "/clear", "Go on"):
            ours.sendall(json.dumps({"type": "user", "message": {"role": "user", "content": text}}).encode() + b"\n")
            next(line for line in said if json.loads(line)["type"] == "result")
        ours.shutdown(socket.SHUT_WR)
        run.wait()
    first, second = dict.fromkeys(event["session"] for event in machine.events(thread, "attach"))
    assert notes(machine, thread) == [("before", first), ("after", second)]


@pytest.mark.parametrize("in_session", [True, False])
def test_a_private_folder_inside_a_syncable_repository_is_refused_as_by_the_cli(machine, repo, serve, in_session):
    (machine.store / "work").mkdir(parents=True)
    (inside := repo / "client").mkdir()
    machine.configure(f'[roots.work]\nfolders = ["{inside}"]\n')
    cause = machine.tl("note", "leak", cwd=inside, code=1).stderr.split("\n")[0].removeprefix("threadline: ")
    session = machine.session(inside, process=THIS_PROCESS)
    if in_session:
        session.start()
        session.edit(repo / "login.py")
    tools = serve(inside, {"CLAUDE_CODE_SESSION_ID": session.id} if in_session else {})
    assert tools.error("record", verb="note", text="leak").split("\n")[0] == cause
