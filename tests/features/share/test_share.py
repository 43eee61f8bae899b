import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from tests.support.context import context
from tests.support.machine import BIN
from tests.support.sharing import CHANNEL, DM, PR, TICKET, colleague, data_in, github_repo, write_orders_thread
from threadline.features.share import share


def shared(machine, *args, thread="orders"):
    return machine.json("export", thread, "--share", *args)


def of_kind(document, kind):
    return [each for each in document["resources"] if each["kind"] == kind]


def test_each_resource_goes_by_its_reach(machine):
    write_orders_thread(machine, {"type": "note", "text": f"Agreed in {DM}?thread_ts=1 yesterday."})
    document = shared(machine)
    assert [(r["kind"], r["title"], r["reach"], r.get("ref"), r.get("summary")) for r in document["resources"]] == [
        ("pr", "Compare emails without case", "git", {"url": PR, "state": "open"}, None),
        (
            "ticket",
            "Login collisions",
            "mcp",
            {"url": TICKET, "source": "linear", "key": "ORD-42"},
            "Support saw three cases.",
        ),
        ("message", "Slack message", "mcp", {"url": CHANNEL, "source": "slack"}, None),
        ("artifact", "Collision chart", "restricted", {"url": "https://claude.ai/artifacts/abc"}, "By month."),
        ("link", "RFC 5321", "public", {"url": "https://www.rfc-editor.org/rfc/rfc5321"}, None),
        (
            "file",
            "audit-notes.md",
            "local",
            None,
            "We found that 23 accounts collide because the legacy importer kept the case of emails.",
        ),
    ]
    assert document["notes"][-1]["text"] == "Agreed in [removed] yesterday."
    for word in ("D024BE91L", "layoffs", "between us", "unknown", "of the channel", "Documents"):
        assert word not in json.dumps(document)


def test_without_a_terminal_it_previews_and_writes_to_downloads(machine):
    write_orders_thread(machine)
    done = machine.tl("export", "orders", "--share", "--ask", "Please review")
    path = machine.home / "Downloads" / "stop-login-collisions-in-the.html"
    assert done.stdout == f"{path}\n"
    assert "Please review" in done.stderr and "2 resources of private or unknown reach" in done.stderr
    assert data_in(path.read_text())["ask"] == "Please review" and "may need access</span>" in path.read_text()


def test_a_preview_writes_nothing(machine):
    write_orders_thread(machine)
    assert "Hold the login fix" in machine.tl("export", "orders", "--share", "--preview").stdout
    assert not (machine.home / "Downloads").exists()


def test_only_an_earlier_export_is_replaced(machine):
    write_orders_thread(machine)
    copy = share.prepare(context(), "orders")
    first = Path(share.write(copy))
    assert share.write(copy) == str(first)
    first.write_text("someone's own file")
    assert share.write(copy) == str(first).replace(".html", "-2.html")
    assert "is not an earlier export" in machine.tl("export", "orders", "-o", first, code=2).stderr
    assert first.read_text() == "someone's own file"


def test_drops_and_rewrites_leave_no_trace(machine):
    write_orders_thread(machine)
    core = {"next": "Ship it", "title": "Logins", "question": ""}
    copy = share.prepare(context(), "orders", drop=[PR, "audit-notes"], summaries={"2": "Three cases."})
    copy = share.revise(copy, core=core)
    text = json.dumps(copy.document)
    for gone in ("pull/12", "23 accounts", "Count the live", "Stop login", "Support saw"):
        assert gone not in text
    assert (copy.document["core"]["next"], copy.document["resources"][0]["summary"]) == ("Ship it", "Three cases.")
    assert machine.json("show", "orders")["next_action"].startswith("Count the live")


@pytest.mark.parametrize(
    "args", [("--share", "--drop", "99"), ("--share", "--drop", "acme"), ("--ask", "x"), ("--version", "99")]
)
def test_a_wrong_call_writes_nothing(machine, args):
    write_orders_thread(machine)
    machine.tl("export", "orders", *args, code=2)
    assert not (machine.home / "Downloads").exists()


def test_edit_opens_the_core_and_the_summaries(machine):
    write_orders_thread(machine)
    editor = "perl -pi -e 's|^Each customer.*|See /home/ana/plan/goal.md|; s/^By month./By week./'"
    document = json.loads(machine.tl("export", "orders", "--share", "--edit", "--json", env={"EDITOR": editor}).stdout)
    assert (document["core"]["goal"], of_kind(document, "artifact")[0]["summary"]) == ("See goal.md", "By week.")
    assert (
        "nothing was written"
        in machine.tl("export", "orders", "--share", "--edit", env={"EDITOR": "false"}, code=1).stderr
    )


@pytest.mark.parametrize(("typed", "code"), [("n\n", 1), ("a\nLook at it\nd\n1, 99\nd\n1\ny\n", 0)])
def test_on_a_terminal_it_asks(machine, typed, code):
    write_orders_thread(machine)
    ours, theirs = pty.openpty()
    argv = [BIN / "threadline", "export", "orders", "--share", "-o", "out.html"]
    process = subprocess.Popen(argv, env=machine.env, cwd=machine.home, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    os.write(ours, typed.encode())
    try:
        while os.read(ours, 65536):
            pass
    except OSError:
        pass  # the other end has closed
    os.close(ours)
    assert process.wait(60) == code and (machine.home / "out.html").exists() == (code == 0)
    if code == 0:
        document = data_in((machine.home / "out.html").read_text())
        assert document["ask"] == "Look at it" and not of_kind(document, "pr")


def test_a_version_is_exported_as_it_was_but_for_what_has_become_private(machine):
    write_orders_thread(machine, {"type": "link", "kind": "pr", "ref": PR, "reach": "private", "status": "closed"})
    early = shared(machine, "--version", "3")
    assert (early["core"].get("goal"), early["core"].get("next")) == ("Each customer reaches their own orders.", None)
    assert "pull/12" not in json.dumps(shared(machine, "--version", "11"))


def test_a_permalink_needs_a_pushed_commit(machine):
    repo = github_repo(machine)
    session = machine.session(repo)
    session.start()
    session.prompt("Find out why the login mixes up two accounts.")
    for name in ("auth/login.py", "auth/later.py", "auth/dirty.py"):
        session.edit(name)
    session.bash("git add . && git commit -m 'Compare without case'")
    session.stop("The cause is that the importer kept the case of each email.")
    thread = machine.thread_ids()[0]
    local_commit = machine.git(repo, "rev-parse", "HEAD")
    before = shared(machine, thread=thread)
    assert local_commit not in json.dumps(before) and not of_kind(before, "code")

    machine.git(repo, "push", "-q", "origin", "fix/login")
    machine.commit(repo, "auth/later.py", message="Go on")
    (repo / "auth/dirty.py").write_text("changed")
    after = shared(machine, thread=thread)
    assert [each["ref"]["url"] for each in of_kind(after, "branch") + of_kind(after, "code")] == [
        f"https://github.com/acme/orders/tree/{local_commit}",
        f"https://github.com/acme/orders/blob/{local_commit}/auth/login.py",
    ]
    assert of_kind(after, "change")[0]["summary"] == "1 unpushed commit. 1 uncommitted file: auth/dirty.py."
    assert "kept the case of each email" in of_kind(after, "session")[0]["summary"]
    assert session.id[:8] not in json.dumps(after) and str(machine.home) not in json.dumps(after)
    local = machine.json("export", thread)
    assert local["locality"] == "local" and str(repo) in local["local"]["resume"]


def summary_of(machine, name, content):
    (machine.home / name).write_bytes(content)
    machine.write_log(
        "w", {"ts": "2026-07-01", "type": "link", "kind": "file", "reach": "local", "ref": str(machine.home / name)}
    )
    return share.prepare(context(), "w").document["resources"][0]["summary"]


@pytest.mark.parametrize("lines", [300, 80_000])
def test_a_summary_reaches_the_end_of_a_file(machine, lines):
    filler = "".join(f"Batch {n} of the nightly job ran without any remark.\n" for n in range(lines))
    ending = "The root cause is a stale replica, so the audit must run again."
    assert ending in summary_of(machine, "report.txt", (filler + ending).encode())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".env.production", b"# These are the words of a file with logins.\n"),
        ("aws-credentials.txt", b"These are the words of a file with logins.\n"),
        ("plain.txt", b"These are the words of a file with logins.\nDB_PASSWORD=x8Kq2mZp91Lw\n"),
    ],
)
def test_credentials_are_not_summarised(machine, name, content):
    assert summary_of(machine, name, content) == "Not summarised: it may hold credentials."


def test_binary_and_wide_files(machine):
    assert (
        summary_of(machine, "a.bin", b"\x89PNG\0\0 some words that are here") == "A file of 31 bytes that is not text."
    )
    assert (
        summary_of(machine, "a.txt", "The café closed because of rain.".encode("utf-16"))
        == "The café closed because of rain."
    )


def test_a_slack_link_stays_behind_until_it_is_marked(machine, repo):
    unlinked = CHANNEL.replace("C024", "C099")
    thread = machine.json("note", f"See {CHANNEL} and {unlinked}", cwd=repo)["thread"]
    machine.tl("link", CHANNEL, cwd=repo)
    assert "slack" not in str(shared(machine, thread=thread))
    guessed = {"type": "link", "kind": "message", "ref": CHANNEL, "service": "slack", "reach": "mcp"}
    machine.write_log(thread, guessed | {"ts": machine.events(thread, "link")[0]["ts"]}, name="~earlier-release.jsonl")
    assert machine.json("show", thread)["links"][0]["reach"] == "mcp"
    assert "slack" not in str(shared(machine, thread=thread))
    machine.tl("link", CHANNEL, "--reach", "mcp", cwd=repo)
    copy = shared(machine, thread=thread)
    assert of_kind(copy, "message")[0]["ref"]["url"] == CHANNEL
    assert copy["notes"][0]["text"] == f"See {CHANNEL} and [removed]"


def test_the_model_improves_summaries_and_sees_nothing_private(machine, repo):
    prompts = machine.home / "prompts"
    machine.configure(f"model_command = \"cat >> {prompts}; echo 'Better, from /home/ana/x/y.'\"\n")
    session = machine.session(repo)
    session.start()
    session.prompt("Find out why the login mixes up two accounts.")
    session.edit("login.py")
    session.prompt("Now read what my manager wrote to me.")
    session.tool()  # time passes: a call in the request's own millisecond would count against both turns
    session.use_tool("mcp__slack__read", {"channel": "D1"})
    session.stop("Your manager says the team will be cut because of layoffs.")
    for name, reach in (("diary", "private"), ("draft", "local")):
        (machine.home / f"{name}.md").write_text(f"These are the words of the {name} file.")
        session.tl("link", machine.home / f"{name}.md", "--reach", reach)
    summary = of_kind(shared(machine, "--drop", "draft.md", thread=machine.thread_ids()[0]), "session")[0]
    assert (summary["summary"], summary["summary_by"]) == ("Better, from [local path].", "agent")
    assert "mixes up two accounts" in prompts.read_text()
    assert not any(word in prompts.read_text() for word in ("layoffs", "diary", "draft"))


def test_a_memory_file_that_a_session_wrote_is_summarised(machine, repo):
    session = machine.session(repo)
    session.start()
    session.edit("login.py")
    memory = session.transcript.parent / "memory" / "logins.md"
    session.edit(memory)
    session.stop()
    memory.write_text("The staging copy is a month behind the live one.")
    found = of_kind(shared(machine, thread=machine.thread_ids()[0]), "memory")
    assert [(each["title"], each["summary"]) for each in found] == [("logins.md", memory.read_text())]


def test_a_transcript_that_went_into_another_root_is_not_summarised(machine, repo):
    machine.configure(f'[roots.work]\nfolders = ["{machine.home}/work"]\n')
    (machine.home / "work").mkdir()
    (machine.store / "work").mkdir()
    session = machine.session(repo)
    session.start()
    session.edit("login.py")
    session.stop("The cause is that the importer kept the case of each email.")
    thread = machine.thread_ids()[0]
    assert "importer" in of_kind(shared(machine, thread=thread), "session")[0]["summary"]
    session.record("user", "Now look into the merger with the other firm.", cwd=str(machine.home / "work"))
    assert of_kind(shared(machine, thread=thread), "session")[0]["summary"].startswith("An agent's session")


def test_neither_the_id_nor_the_files_name_repeats_the_title(machine):
    machine.tl("new", "Fix /home/ana/payroll on build-7", env={"THREADLINE_HOST": "build-7"})
    thread = machine.thread_ids()[0]
    machine.tl("note", f"See {thread} again", "--thread", thread)
    path = Path(machine.tl("export", thread, "--share").stdout.strip())
    assert path.name == "fix-local-path-on-host.html" and "payroll" not in path.read_text()


def test_the_page_that_a_colleague_sent_is_not_replaced(machine):
    write_orders_thread(machine)
    bo = colleague(machine)
    sent = Path(machine.tl("export", "orders", "--share", "-o", f"{bo.home}/Downloads/").stdout.strip())
    reply = bo.json("export", bo.json("import", sent)["thread"], "--share", "-o", sent.parent)["path"]
    assert reply != str(sent) and data_in(sent.read_text())["origin"]["by"] == "Dev"


@pytest.mark.parametrize(("path", "code"), [("taken.html", 2), ("taken.html/page.html", 1)])
def test_a_bad_destination_is_refused_before_the_editor_opens(machine, path, code):
    write_orders_thread(machine)
    (machine.home / "taken.html").write_text("someone's own file")
    machine.tl("export", "orders", "--share", "--edit", "-o", path, env={"EDITOR": "touch opened"}, code=code)
    assert not (machine.home / "opened").exists()
    machine.tl("export", "orders", "--share", "--edit", "-o", "free.html", env={"EDITOR": "touch opened"})
    assert (machine.home / "opened").exists()
