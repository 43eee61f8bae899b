"""A copy holds what the sessions left, but for what is never summarised, and the reader's session goes on from it."""

import json
import re

import pytest

from tests.support.context import context
from tests.support.sharing import DM, PR, colleague, github_repo
from threadline.features.share import export, markdown, page, share, view

REQUEST = "Add single sign-on for staff"
ANSWER = "The staff can now log in.\n\nRemaining:\n1. Wire up logout\n2. Migrate the staff accounts\n\nOkta or Entra?"
REMOTE = "https://github.com/acme/orders.git"


def write_sessions(machine, *more, answer=ANSWER, client="codex"):
    """The thread `sso`: one session, whose transcript is gone."""
    place = {"worktree": "/gone/orders", "branch": "sso"}
    events = [
        {"type": "open", "title": "Single sign-on"},
        {"type": "bind", "repo": "github.com/acme/orders", **place},
        {"type": "attach", "client": client, **place},
        {"type": "turn", "messages": [REQUEST], "answer": "It keeps its state in a cookie.", "worked": True},
        {"type": "heartbeat", "turn": "answered", "first_request": REQUEST, "commits": ["abc1234 Add the login"]},
        {"type": "heartbeat", "turn": "answered", "prs": [PR], "remains": []},
        {"type": "turn", "messages": ["No, don't keep the state in a cookie."], "answer": answer},
        *more,
    ]
    envelope = {"by": "tool", "session": "session-1", "whole": True}
    machine.env["THREADLINE_NOW"] = "2026-07-01T12:00:00Z"
    dated = [{"id": f"E{n}", "ts": f"2026-07-01T10:{n:02}:00Z"} | envelope | event for n, event in enumerate(events)]
    machine.write_log("sso", *dated)


def prepared(**options):
    return share.prepare(context(), "sso", **options)


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "opencode"])
def test_a_copy_holds_the_work_of_any_client(machine, client):
    write_sessions(machine, client=client)
    document = prepared().document
    core = document["core"]
    assert (core["goal"], core["next"], core["question"]) == (REQUEST, "Wire up logout", "Okta or Entra?")
    assert [step["step"] for step in document["left"]] == ["Wire up logout", "Migrate the staff accounts"]
    assert [(commit["commit"], commit["subject"]) for commit in document["commits"]] == [("abc1234", "Add the login")]
    assert document["resources"][0]["ref"]["url"] == PR and "turns" not in document
    asked, corrected, ended = document["resources"][-1]["summary"].split("\n")
    assert (asked, corrected) == (f"Asked: {REQUEST}.", "Corrected: No, don't keep the state in a cookie.")
    assert ended.startswith("Ended: The staff can now log in.")


@pytest.mark.parametrize(
    "cause",
    [
        [{"type": "turn", "continues": True, "answer": ANSWER, "messages": [f"See {DM}"]}],
        [{"type": "turn", "continues": True, "answer": ANSWER, "commands": ["ls"], "messaging": True}],
        [
            {"type": "turn", "continues": True, "answer": ANSWER, "commands": ["cat /gone/pay.md"]},
            {"type": "link", "kind": "file", "ref": "/gone/pay.md", "reach": "private"},
        ],
        [{"type": "note", "id": "N", "text": "staff can now log in"}, {"type": "retract", "item": "N"}],
    ],
    ids=["a direct message", "a messaging tool", "a private file", "an undone entry"],
)
def test_nothing_is_quoted_from_a_turn_that_is_never_summarised(machine, cause):
    write_sessions(machine, *cause, {"type": "heartbeat", "todos": ["Tell Zebulon"]})
    copy = prepared(with_turns=True)
    assert not re.search("logout|Migrate|Okta|Zebulon|can now log in", page.as_html(copy.document))
    assert copy.document["core"]["goal"] == REQUEST and len(copy.document["turns"]) == 1
    assert "4 quoted items from turns that are never summarised" in share.preview(copy)


def test_nothing_is_quoted_once_capture_is_off(machine):
    write_sessions(machine)
    machine.configure("capture = false\n")
    assert not re.search("logout|Okta|cookie|for staff", json.dumps(prepared(with_turns=True).document))


def test_a_messaging_tool_is_remembered_when_the_transcript_is_gone(machine, repo):
    session = machine.session(repo)
    session.start()
    session.prompt(REQUEST)
    session.edit("login.py")
    session.use_tool("mcp__slack__read", {"channel": "D1"})
    session.stop("Next: tell Zebulon of the layoffs.")
    session.end()
    session.transcript.unlink()
    thread = machine.thread_ids()[0]
    assert "Zebulon" in export.local_document(context(), thread)["core"]["next"]
    assert not re.search("Zebulon|sign-on", json.dumps(share.prepare(context(), thread, with_turns=True).document))


def test_a_quote_that_is_dropped_or_edited_returns_nowhere(machine):
    write_sessions(machine)
    assert "  q3 step     Migrate the staff accounts  (from the last answer)" in share.preview(prepared())
    copy = share.revise(prepared(drop=["q2"], with_turns=True), core={"question": "Which vendor?"})
    form = view.edit_form({}, {3: copy.numbered_quotes[3]}, {}).replace("Migrate the staff accounts", "Move them")
    copy = share.revise(copy, quotes=view.read_form(form, copy.core)[1])
    assert (copy.core["next"], copy.core["question"]) == ("Move them", "Which vendor?")
    assert not re.search("logout|Migrate|Okta", page.as_html(copy.document))
    assert "The staff can now log in." in copy.document["turns"][-1]["answer"]


def open_texts(machine, thread):
    return [item["text"] for item in machine.json("show", thread)["open_items"]]


def test_the_reader_gets_the_same_items_and_a_newer_copy_ends_them(machine):
    entries = [{"type": "ask", "text": "Who pays?"}, {"type": "step", "text": "Write the runbook"}]
    write_sessions(machine, *(entry | {"by": "human"} for entry in entries))
    bo = colleague(machine)
    thread = bo.json("import", share.write(prepared()))["thread"]
    assert open_texts(bo, thread) == open_texts(machine, "sso") and len(open_texts(bo, thread)) == 5
    for item in ("Wire up logout", "Okta or Entra?"):
        machine.tl("resolve", item, "--thread", "sso")
    bo.tl("import", share.write(prepared()))
    assert open_texts(bo, thread) == open_texts(machine, "sso") and len(open_texts(bo, thread)) == 3


def test_an_import_is_found_on_its_branch_unless_that_has_a_thread(machine):
    write_sessions(machine)
    bo = colleague(machine)
    bo.tl("import", share.write(prepared()))
    blog = bo.repo("blog", branch="sso", remote="https://github.com/acme/blog.git")
    assert "logout" not in bo.session(blog).start().context
    orders = bo.repo("orders", branch="sso", remote=REMOTE)
    told = bo.session(orders).start().context
    assert re.search(r"(?m)^\| next.*Wire up logout", told) and "Okta or Entra?" in told

    cy = colleague(machine, "Cy")
    orders = cy.repo("orders", branch="sso", remote=REMOTE)
    cy.tl("next", "My own step", cwd=orders)
    cy.tl("import", share.write(prepared()))
    assert cy.json("show", cwd=orders)["next_action"] == "My own step"


def test_the_local_page_tells_the_story_in_order(machine):
    in_gemini = {"session": "session-2"}
    write_sessions(
        machine,
        {"type": "attach", "client": "gemini", **in_gemini},
        {"type": "turn", "messages": ["Take **Okta**"], "answer": "It is **Okta** now.", **in_gemini},
        {"type": "decide", "what": "Use Okta", "why": "legal likes it", "by": "agent"},
    )
    opened = machine.home / "opened"
    (machine.home / "browser").write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    (machine.home / "browser").chmod(0o700)
    path = machine.json("show", "sso", "--web", env={"BROWSER": str(machine.home / "browser")})["path"]
    assert opened.read_text() == f"file://{path}\n"
    with open(path) as file:
        timeline = file.read().partition("<h2>Timeline")[2]
    parts = [REQUEST, "Add the login", "<li>Wire up logout", "from Codex to Gemini", "Take **Okta**", "<strong>Okta"]
    places = [timeline.index(part) for part in (*parts, "legal likes it")]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("<img src=x onerror=a>", "&lt;img src=x onerror=a&gt;"),
        ("![a](https://a.example/b)", '!<a href="https://a.example/b" rel="noreferrer">a</a>'),
        ("[a](javascript:b())", "[a](javascript:b())"),
        ("[a](data:image/png;base64,AAAA)", "<span>a</span>"),
        ("[a](//a.example) <vscode://file/b>", "<span>a</span> <span>vscode://file/b</span>"),
    ],
)
def test_markdown_loads_nothing_and_links_only_to_the_web(text, html):
    assert markdown.rendered(text) == f"<p>{html}</p>\n"


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ("## Done\n- **Fixed** __init__.py\n- See [`a.py`](/src/a.py)", "Done: Fixed __init__.py. See `a.py`."),
        ("It works. Run:\n```\nmake\n```\n| a |\n|---|\n| b |\n\nThen:", "It works. Run:"),
    ],
)
def test_the_opening_of_an_answer_is_plain_words(text, opening):
    assert markdown.opening(text, 100) == opening


HANDOFF = "# Cookie banner\n## Next\n- [x] draw it\n- persist the consent\n- translate it\n## Waiting\n- legal\n"


def test_a_handoff_file_is_bound_where_it_lies(machine):
    repo = github_repo(machine)
    (repo / "HANDOFF.md").write_text(HANDOFF)
    thread = machine.json("import", "HANDOFF.md", cwd=repo)["threads"][0]["id"]
    assert re.search(r"(?m)^\| next.*persist the consent", machine.session(repo).start().context)
    assert set(open_texts(machine, thread)) == {"persist the consent", "translate it", "legal"}
    (repo / "HANDOFF.md").write_text(HANDOFF.replace("- persist", "- [x] persist"))
    machine.tl("import", "HANDOFF.md", cwd=repo)
    assert set(open_texts(machine, thread)) == {"translate it", "legal"}
    assert machine.json("import", "HANDOFF.md", cwd=repo)["threads"][0]["added"] == 0

    machine.git(repo, "checkout", "-q", "-b", "other")
    own = machine.json("new", "Other work", cwd=repo)["thread"]
    (repo / "HANDOFF.md").write_text("## Next\nship it\n")
    assert machine.json("import", "HANDOFF.md", cwd=repo)["threads"][0]["id"] == own
    assert (machine.json("show", own)["title"], open_texts(machine, own)) == ("Other work", ["ship it"])


def test_a_note_from_elsewhere_is_not_bound(machine, repo):
    (machine.home / "idea.md").write_text(HANDOFF)
    thread = machine.json("import", machine.home / "idea.md", cwd=repo)["threads"][0]["id"]
    assert not machine.json("show", thread)["places"]


@pytest.mark.parametrize("args", [(), ("--share",)])
def test_an_exported_handoff_file_comes_back_and_is_kept_once_edited(machine, args):
    decision = {"type": "decide", "what": "Use OIDC", "why": "SAML needs\n## a library", "by": "human"}
    write_sessions(machine, decision, {"type": "link", "kind": "message", "ref": DM, "reach": "private"})
    bo = colleague(machine)
    orders = bo.repo("orders", branch="sso", remote=REMOTE)
    file = orders / "HANDOFF.md"
    for _ in range(2):
        machine.tl("export", "sso", *args, "-o", file)
    assert "## Next\n\n- Wire up logout\n- Migrate" in file.read_text() and "slack" not in file.read_text()
    bo.tl("import", file, cwd=orders)
    got = bo.json("show", cwd=orders)
    assert (got["goal"], got["decisions"][0]["why"]) == (REQUEST, decision["why"])
    assert open_texts(bo, got["id"]) == open_texts(machine, "sso")
    file.write_text(file.read_text() + "\nMy own line\n")
    assert "was edited" in machine.tl("export", "sso", *args, "-o", file, code=2).stderr
