import json
import os
import shutil
import subprocess

import pytest

from tests.support.context import context
from tests.support.machine import BIN
from tests.support.repos import snapshot, squash
from tests.support.transcripts import NOW, Transcript, days_ago
from threadline.features.backfill import filing
from threadline.features.backfill.backfill import backfill
from threadline.sessions import private_marks
from threadline.system import liveness
from threadline.threads.open_items import newly_cut_off

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture(autouse=True)
def pinned(machine, monkeypatch):
    machine.env["THREADLINE_NOW"] = NOW
    monkeypatch.setenv("THREADLINE_NOW", NOW)


@pytest.fixture
def orders(machine):
    return machine.repo("src/orders", remote="git@example.com:shop/orders.git")


@pytest.fixture
def past(machine, orders):
    return lambda branch="main", cwd=orders, **options: Transcript(machine, cwd, branch, **options)


@pytest.fixture
def work(machine):
    """A repository in a root that is not syncable."""
    (machine.store / "work").mkdir(parents=True)
    machine.configure('[roots.work]\nfolders = ["~/src/acme"]\n')
    return machine.repo("src/acme/billing")


def run(**options):
    return backfill(context(), **options)


def groups(outcome):
    return {frozenset(session["id"] for session in thread["sessions"]) for thread in outcome.threads}


def grouped(*lists):
    return {frozenset(each.id for each in members) for members in lists}


def whole(thread, root=None):
    return context(root=root or thread["root"]).index.whole(thread["id"])


def logs(machine):
    return {path: path.read_bytes() for path in machine.store.glob("*/threads/*/*.jsonl")}


def stored(machine, root="personal"):
    return "".join(path.read_text() for path in (machine.store / root).rglob("*") if path.is_file())


@pytest.mark.parametrize("style", ["new", "old", "spaced"])
def test_a_session_becomes_the_events_that_hooks_would_have_written(machine, past, orders, style):
    session = past("fix/login", ago=2, style=style).ask("Fix the login collision").title("Login collision")
    session.edit("auth/login.py").edit("auth/failed.py", failed=True).commit("Lock the row", "abc1234")
    session.use("Bash", {"command": "cat notes"}, "TOOL OUTPUT").say("Locked.").ask(f"Now retry with {TOKEN}")
    session.use("TodoWrite", {"todos": [{"content": "add a test", "status": "pending"}]}).say("One test is left.")
    [thread] = run().threads
    events = [event for event in machine.events(thread["id"]) if event["type"] != "turn"][:5]
    assert [event["type"] for event in events] == ["open", "bind", "attach", "heartbeat", "detach"]
    assert {event["by"] for event in events} == {"tool"}
    assert [event["ts"] for event in events] == ["2026-07-30T12:00:05.000Z"] * 3 + ["2026-07-30T12:01:10.000Z"] * 2
    _, bind, attach, beat, detach = events
    assert (bind["worktree"], bind["branch"], bind["repo"]) == (str(orders), "fix/login", "example.com/shop/orders")
    assert (attach["source"], attach["joined"]) == ("backfill", "it started the thread")
    assert (beat["first_request"], beat["request"]) == ("Fix the login collision", "Now retry with [secret]")
    assert (beat["files"], beat["commits"]) == (["auth/login.py"], ["abc1234 Lock the row"])
    assert (beat["todos"], beat["last_words"]) == (["add a test"], "One test is left.")
    assert detach["read_to"].split()[0] == str(session.path.stat().st_size)
    assert thread["title"] == "Login collision"
    assert "TOOL OUTPUT" not in stored(machine) and TOKEN not in stored(machine)


def test_each_rule_joins_and_show_says_why(machine, past):
    first = past("main", ago=20).ask("Look into SHOP-12").edit("a.py")
    by_branch_name = past("shop-12-refunds", ago=15).ask("carry on").edit("b.py")
    by_commit = past("main", ago=12).ask("tidy up").edit("c.py").commit("SHOP-12: round the refund")
    by_branch = past("shop-12-refunds", ago=10).ask("go on").edit("d.py")
    export = past(ago=9).ask("Stream the orders export").edit("export.py", "csv.py")
    same_files = past(ago=8).ask("Rename a column").edit("export.py", "csv.py")
    by_request = past(ago=7).ask("Finish the orders export").edit("rows.py")
    by_go_on = past(ago=6).ask("go on").edit("x.py")
    one, two = past("dark-mode", ago=18).ask("Add a theme").edit("t.css"), past("dark-mode").ask("Tint").edit("u.css")
    outcome = run()
    assert groups(outcome) == grouped(
        [first, by_branch_name, by_commit, by_branch], [export, by_request, by_go_on], [same_files], [one, two]
    )
    shown = "".join(machine.tl("show", thread["id"]).stdout for thread in outcome.threads)
    reasons = {by_commit: "ticket SHOP-12", by_request: "like request", by_go_on: "to go on", two: "branch dark-mode"}
    for session, why in reasons.items():
        assert why in next(line for line in shown.splitlines() if session.id in line)


def test_what_only_looks_shared_joins_nothing(machine, past):
    other = machine.repo("src/site")
    apart = [
        past().ask("Decode UTF-8 names, hash with SHA-256").edit("a.py", "README.md"),
        past().ask("Ask GPT-4 about UTF-8 and SHA-256 speeds").edit("b.py", "README.md"),
        past(cwd=other).ask("Change the banner").edit("a.py"),
        past("wip").ask("Queue the mail").edit("m.py"),
        past("wip", cwd=other).ask("Resize pictures").edit("p.py"),
    ]
    assert groups(run()) == grouped(*([each] for each in apart))


def test_sessions_join_threads_that_exist(machine, past, repo_on_branch):
    thread = machine.json("set", "next", "ship it", cwd=repo_on_branch)["thread"]
    session = past("fix/login").ask("Fix the login").edit("login.py")
    [row] = run().threads
    assert (row["id"], row["new"], row["sessions"]) == (
        thread,
        False,
        [{"id": session.id, "joined": "the branch fix/login"}],
    )
    assert whole(row).text("next_action") == "ship it" and len(machine.events(thread, "bind")) == 1


@pytest.fixture
def repo_on_branch(machine, orders):
    machine.git(orders, "checkout", "-q", "-b", "fix/login")
    return orders


def test_short_sessions_make_no_thread_and_long_conversations_stay_off_the_board(machine, past):
    past().ask("what does this regex do?").say("It matches dates.")
    past().ask("/clear").other("mode", mode="normal")
    research = past().ask(*(f"why is query {number} slow?" for number in range(5)))
    outcome = run()
    assert groups(outcome) == grouped([research]) and outcome.left_out == {"short": 2}
    assert not whole(outcome.threads[0]).places
    assert machine.json("board")["threads"] == []


def test_temporary_folders_library_and_the_clients_own_files_are_left_out(machine, past, tmp_path):
    past("HEAD", cwd=tmp_path / "threadline-model-x").ask(*"abcde").edit("a.py")
    past("HEAD", cwd=machine.home / "Library/Application Support/app").ask("Do it").edit("a.py")
    past().ask("Plan it").edit(machine.home / ".claude/plans/plan.md", tmp_path / "scratch.py")
    outcome = run()
    assert (outcome.threads, outcome.left_out) == ([], {"temporary": 2, "short": 1})


def test_a_second_run_adds_nothing_even_without_local(machine, past):
    past("fix/a", ago=3).ask("is this branch green?")
    past("fix/a", ago=2).ask("Fix SHOP-1 and see SHOP-2").edit("a.py").go(branch="fix/b").ask("Now b").edit("b.py")
    past().ask("what was SHOP-2?")
    past().ask("hello")
    assert run().sessions == 3
    before = logs(machine)
    assert run().threads == []
    shutil.rmtree(machine.store / "local")
    assert run().left_out == {"known": 3, "short": 1}
    assert logs(machine) == before


def test_a_run_that_was_killed_is_finished_by_the_next(machine, past, monkeypatch):
    past("fix/a").ask("Fix the cart").edit("a.py").go(branch="fix/b").ask("Now the banner").edit("b.py")
    write = filing.write

    def die_at_the_second(index, thread_id, members):
        if members[0][0].title == "Now the banner":
            raise KeyboardInterrupt
        return write(index, thread_id, members)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(filing, "write", die_at_the_second)
        run()
    [second] = run().threads
    assert list(whole(second).files) == ["b.py"] and len(machine.thread_ids()) == 2
    assert run().threads == []


def test_two_runs_at_once_add_each_session_once(machine, past):
    for number in range(8):
        past(f"topic{number}x").ask("Work").edit("a.py")
    runs = [subprocess.Popen([BIN / "threadline", "backfill"], env=machine.env, stdout=subprocess.PIPE) for _ in "ab"]
    assert [each.wait() for each in runs] == [0, 0] and len(machine.thread_ids()) == 8


@pytest.mark.parametrize("rewritten", [False, True])
def test_a_transcript_that_has_grown_adds_only_what_is_new(machine, past, rewritten):
    session = past(ago=9).ask("Stream the export").edit("a.py")
    [thread] = run().threads
    if rewritten:
        session.path.write_bytes(b'{"type":"mode"}\n' + session.path.read_bytes())
    session.clock += 6 * 86400
    session.ask("Also the header").edit("b.py")
    assert [each["id"] for each in run().threads] == [thread["id"]]
    beats = machine.events(thread["id"], "heartbeat")
    assert [(beat["files"], beat["requests"]) for beat in beats] == [(["a.py"], 1), (["b.py"], 1)]
    assert run().threads == []


def test_growth_in_the_middle_of_a_turn_and_of_a_line(machine, past):
    session = past().ask("Stream the export").edit("a.py", "b.py")
    data = session.path.read_bytes()
    session.path.write_bytes(data[: data.index(b"b.py")])
    [thread] = run().threads
    session.path.write_bytes(data)
    run()
    assert [beat["files"] for beat in machine.events(thread["id"], "heartbeat")] == [["a.py"], ["b.py"]]


def test_a_forks_copied_records_count_once(machine, past):
    original = past("fix/a").ask("Fix a").edit("a.py").say("Done.")
    fork = original.fork().ask("Try another way").edit("b.py")
    [thread] = run().threads
    beats = machine.events(thread["id"], "heartbeat")
    assert [(each["session"], each["files"]) for each in beats] == [(original.id, ["a.py"]), (fork.id, ["b.py"])]
    original.clock += 3600
    original.other("mode")
    assert run().threads == []
    original.path.unlink()
    assert run().threads == []


@pytest.mark.parametrize("style", ["new", "old"])
def test_a_subagents_edits_are_its_parents_and_its_prompt_is_no_request(past, style):
    parent = past(style=style).ask("Port the parser")
    parent.subagent().ask("You are a subagent").edit("parser.py").say("Subagent words")
    parent.say("Ported.")
    [thread] = run().threads
    found = whole(thread)
    assert (list(found.sessions), list(found.files)) == ([parent.id], ["parser.py"])
    assert (found.request, found.last_words) == ("Port the parser", "Ported.")


def test_sessions_that_run_or_that_hooks_captured_are_not_added(machine, past, orders):
    ended = machine.session(orders)
    ended.start(), ended.prompt("Fix a"), ended.edit("a.py"), ended.end()
    unhooked = past().ask("Fix b").edit("b.py")
    stale = past().ask("Resize pictures").edit("c.py")
    (folder := machine.home / ".claude/sessions").mkdir()
    for name, session, start in (("1", unhooked, liveness._start_of(os.getpid())), ("2", stale, "1")):
        (folder / f"{name}.json").write_text(
            json.dumps({"pid": os.getpid(), "sessionId": session.id, "procStart": start})
        )
    outcome = run()
    assert groups(outcome) == grouped([stale]) and outcome.left_out == {"known": 1, "running": 1}


def test_a_resumed_session_goes_on_from_where_the_backfill_stopped(machine, past, repo_on_branch):
    before = past("fix/login").ask("Fix the login").edit("a.py")
    [thread] = run().threads
    session = machine.session(repo_on_branch, id=before.id)
    session.transcript = before.path
    assert "Fix the login" in session.start("resume").context
    session.prompt("And the logout"), session.edit("b.py"), session.stop(), session.end()
    events = machine.events(thread["id"])
    assert sum(each.get("edits", 0) for each in events) == sum(each.get("requests", 0) for each in events) == 2
    assert run().threads == []


def test_a_session_launched_in_a_parent_folder_is_placed_by_its_edits_and_the_reflog(machine, past):
    def then(days):
        return {"env": {"GIT_COMMITTER_DATE": days_ago(days)}}

    machine.env["GIT_COMMITTER_DATE"] = days_ago(30)
    site = machine.repo("src/site")
    machine.git(site, "checkout", "-q", "-b", "banner", **then(10))
    machine.git(site, "checkout", "-q", "-b", "footer", **then(5))
    for ago in (12, 7, 1):
        past("HEAD", cwd=site.parent, ago=ago).ask(f"Style page {ago}.html").edit(f"site/{ago}.css")
    found = [whole(thread) for thread in run().threads]
    assert [(list(each.files), list(each.places)) for each in found] == [
        (["12.css"], [f"{site}\tmain"]),
        (["7.css"], [f"{site}\tbanner"]),
        (["1.css"], [f"{site}\tfooter"]),
    ]


def test_a_branchs_name_used_again_is_new_work(machine, past):
    machine.env["GIT_COMMITTER_DATE"] = days_ago(30)
    site = machine.repo("src/site")
    machine.git(site, "checkout", "-q", "-b", "wip", env={"GIT_COMMITTER_DATE": days_ago(5)})
    old, new = past("wip", site, ago=12).ask("Banner").edit("a"), past("wip", site).ask("Footer").edit("b")
    assert groups(run()) == grouped([old], [new])
    assert machine.json("show", cwd=site)["title"] == "Footer"


def test_a_session_is_split_where_hooks_would_have_split_it(past):
    session = past().ask("Fix the login").edit("a.py").go(branch="fix/login").edit("b.py").say("Fixed.")
    session.ask("Now a dark theme").go(branch="dark").edit("c.css")
    login, dark = map(whole, run().threads)
    assert (login.request, list(login.files), login.last_words) == ("Fix the login", ["a.py", "b.py"], "Fixed.")
    assert (dark.request, list(dark.files)) == ("Now a dark theme", ["c.css"])
    assert [bind["branch"] for each in (login, dark) for bind in each.places.values()] == ["fix/login", "dark"]


def test_worktrees_that_are_gone(machine, past, orders):
    inside = past("banner", cwd=orders / ".claude/worktrees/banner").ask("Banner").edit("css/a.css")
    in_the_clone = past("banner", ago=0.5).ask("More").edit("deleted/folder/b.css")
    beside = [past("footer", cwd=orders.parent / "gone", ago=ago).ask("Footer").edit(f"{ago}.css") for ago in (9, 2)]
    outcome = run()
    assert groups(outcome) == grouped([inside, in_the_clone], beside)
    assert [list(whole(each).files) for each in outcome.threads] == [
        ["9.css", "2.css"],
        ["css/a.css", "deleted/folder/b.css"],
    ]
    assert machine.json("board")["threads"] == []


def test_merged_work_stays_off_the_board(machine, past, orders):
    for branch in ("squashed", "unmerged"):
        machine.git(orders, "checkout", "-q", "-b", branch, "main")
        past(branch).ask(f"Write {branch}.md").edit(branch).commit("Work", machine.commit(orders, branch))
    squash(machine, orders, "squashed")
    machine.git(orders, "branch", "-D", "squashed")
    past().ask("Translate the footer").edit("a.py").commit("Work", machine.commit(orders))
    past().ask("Edited after the commit").edit("b.py").commit("Work", machine.commit(orders)).edit("c.py")
    past(ago=2).ask("Reopened").edit("d.py", "e.py").commit("Work", machine.commit(orders))
    past(ago=1.5).ask("One more thing").edit("d.py", "e.py")
    assert len(run().threads) == 5
    listed = [whole(thread, "personal") for thread in machine.json("board")["threads"]]
    assert sorted(sorted(thread.files) for thread in listed) == [["b.py", "c.py"], ["d.py", "e.py"], ["unmerged"]]


def test_joins_never_cross_roots(machine, past, work):
    ours, theirs = past().ask("Fix SHOP-1").edit("a.py"), past(cwd=work).ask("Fix SHOP-1 for ACME").edit("a.py")
    outcome = run()
    assert {each["root"]: each["sessions"][0]["id"] for each in outcome.threads} == {
        "personal": ours.id,
        "work": theirs.id,
    }
    assert "ACME" not in stored(machine) and private_marks.is_private(theirs.id)


REACHES = {
    "read": lambda session, work: session.use("Read", {"file_path": str(work / "a.py")}),
    "command": lambda session, work: session.use("Bash", {"command": f"cat {work}/a.py"}),
    "search": lambda session, work: session.use("Bash", {"command": "threadline search --root work lock"}),
    "path": lambda session, work: session.say(f"It is in {work}/a.py").ask("Sum it up"),
    "subagent": lambda session, work: session.subagent().use("Read", {"file_path": str(work / "a.py")}),
    "edit": lambda session, work: session.edit("b.py", work / "a.py"),
}


@pytest.mark.parametrize("how", REACHES)
def test_from_the_turn_that_reaches_a_private_root_the_text_goes_there(machine, past, work, how):
    session = past().ask("Restyle the header").edit("a.css").say("Restyled.").ask("Look at the GLOBEX header")
    REACHES[how](session, work)
    session.say("With the INITECH banner.").ask("Then copy the HOOLI part").edit("copied.css").title("GLOBEX header")
    assert sorted(thread["root"] for thread in run().threads) == ["personal", "work"]
    for word in ("GLOBEX", "INITECH", "HOOLI"):
        assert word in stored(machine, "work") and word not in stored(machine)
    assert "Restyle the header" in stored(machine) and "Restyle" not in stored(machine, "work")
    assert "copied.css" not in stored(machine, "work") and "src/orders" not in stored(machine, "work")

    assert run().threads == []
    session.ask("And the UMBRELLA part").say("Done.")
    assert [(thread["root"], thread["new"]) for thread in run().threads] == [("work", False)]
    assert "UMBRELLA" not in stored(machine)


def test_a_request_that_gives_a_private_path_is_not_synced(machine, past, work):
    past().ask(f"Fix the GLOBEX lock in {work}").say("Shall I?").ask("yes").edit(work / "lock.py")
    [thread] = run().threads
    assert thread["root"] == "work" and "GLOBEX" in stored(machine, "work") and machine.thread_ids() == []


def test_a_fork_stays_in_the_private_root_that_its_original_had_reached(machine, past, work):
    original = past().ask("Restyle the header").edit("a.css").say("Restyled.")
    early = original.fork()
    original.clock += 600
    original.ask("How does billing do it?").use("Read", {"file_path": str(work / "a.py")}).say("With a banner.")
    original.fork().ask("Copy the GLOBEX banner").edit("b.css")
    early.ask("Try it in green").edit("c.css")
    os.utime(early.path, (original.clock + 1, original.clock + 1))
    run()
    assert "GLOBEX" in stored(machine, "work") and "GLOBEX" not in stored(machine)
    assert "in green" in stored(machine)


def test_a_session_that_has_been_in_a_private_root_puts_nothing_in_a_syncable_one(machine, past, work, orders):
    past().ask("One").edit("a.py").go(work).use("Bash", {"command": "ls"}).go(orders).edit("b.py")
    past().ask("Two").edit("c.py").subagent().edit(work / "d.py")
    past(cwd=work).ask("Three").edit("e.py").ask("A personal thing").go(orders).edit("f.py")
    past(cwd=work).ask("Four").fork().go(orders).ask("Five").edit("g.py")
    outcome = run()
    assert machine.thread_ids() == [] and {each["root"] for each in outcome.threads} == {"work"}
    assert "personal thing" in stored(machine, "work") and "f.py" not in stored(machine, "work")


def test_an_unclear_root_is_refused(machine, past, work, orders):
    past("HEAD", cwd=orders.parent).ask(*"abcde")
    past("acme-secret", cwd=machine.home / "worktrees/gone").ask("Whose was it?").edit("a.py")
    clear = past("HEAD", cwd=orders.parent).ask("Stream the export").edit("orders/a.py")
    outcome = run()
    assert groups(outcome) == grouped([clear]) and outcome.left_out == {"root": 2}


def test_capture_false_keeps_a_roots_text_out(machine, past, work):
    machine.configure('[roots.work]\nfolders = ["~/src/acme"]\ncapture = false\n')
    session = past("invoices", cwd=work).ask("WORDS SHOP-1").title("WORDS").edit("a.py").commit("WORDS", "abc1234")
    session.use("TaskCreate", {"subject": "WORDS"}).say("WORDS")
    past().ask("Stream the export").edit("a.py")
    assert [each["title"] for each in run().threads] == ["Stream the export", "invoices"]
    assert "WORDS" not in stored(machine, "work") and "SHOP" not in stored(machine, "work")
    assert "abc1234" in stored(machine, "work")


def test_a_thread_that_was_removed_or_moved_does_not_come_back(machine, past, work):
    sessions = [past(f"topic{name}").ask("Work").edit("a.py") for name in "ab"]
    removed, moved = run().threads
    shutil.rmtree(machine.threads / removed["id"])
    shutil.move(machine.threads / moved["id"], machine.store / "work/threads" / moved["id"])
    shutil.rmtree(machine.store / "local")
    for session in sessions:
        session.ask("More").edit("b.py")
    assert run().threads == [] and machine.thread_ids() == []


def test_a_redacted_thread_that_hooks_captured_does_not_come_back(machine, orders):
    session = machine.session(orders)
    session.start(), session.prompt("Fix a"), session.edit("a.py"), session.end()
    machine.tl("redact", *machine.thread_ids(), "--yes")
    assert run().left_out == {"removed": 1} and machine.thread_ids() == []


def test_damage_never_stops_it(machine, past):
    session = past().raw(b'\xef\xbb\xbf{"type":"mode"}\n\n[1]\nnull\n\xff\xfe\0\n{"type":"user"}\n{"type":["x"]}\n')
    session.other("from-the-future", cwd=5).record("user", None).record("assistant", [7, {"type": "tool_use"}])
    session.ask("Caf\ud83d the export").raw(b'{"parentUuid":null,"mess').edit("a.py")
    session.raw(b"[" * 100_000 + b"\n").edit("b.py")
    session.path.write_bytes(session.path.read_bytes().rstrip())
    os.mkfifo(session.path.with_name("pipe.jsonl"))
    session.path.with_name("empty.jsonl").touch()
    outcome = run()
    assert list(whole(outcome.threads[0]).files) == ["a.py", "b.py"]
    assert outcome.left_out == {"unreadable": 1, "short": 1} and "pipe.jsonl" in outcome.unreadable[0]["file"]


def test_reading_in_other_processes_gives_the_same_threads(machine, past):
    original = past("fix/a").ask("Fix a").edit("a.py").use("Read", {}, "x" * (11 << 20))
    original.fork().ask("Try another way").edit("b.py").subagent().edit("c.py")
    os.mkfifo(original.path.with_name("pipe.jsonl"))
    outcome = machine.json("backfill")
    [thread] = outcome["threads"]
    assert [beat["files"] for beat in machine.events(thread["id"], "heartbeat")] == [["a.py"], ["b.py", "c.py"]]
    assert outcome["left_out"] == {"unreadable": 1}


def test_the_command(machine, past):
    assert "no transcripts in" in machine.tl("backfill").stdout
    past(ago=20).ask("Old \x1b[31m work").edit("a.py")
    past(ago=2).ask("Recent work").edit("b.py")
    before = snapshot(machine.home)
    dry = machine.tl("backfill", "--dry-run").stdout
    assert "would add 2 sessions to 2 new threads" in dry and "\x1b" not in dry and snapshot(machine.home) == before
    recent = machine.json("backfill", "--since", "7d")
    assert [each["title"] for each in recent["threads"]] == ["Recent work"] and recent["left_out"] == {"older": 1}
    added = machine.tl("backfill").stdout
    assert "added 1 session to 1 new thread" in added and "backfill --notes" in added
    assert "nothing to add" in machine.tl("backfill").stdout
    assert "not a clear time" in machine.tl("backfill", "--since", "soonish", code=2).stderr


def test_a_terminal_gets_a_progress_bar(machine, past):
    past().ask("Work").edit("a.py")
    ours, theirs = os.openpty()
    subprocess.run([BIN / "threadline", "backfill"], env=machine.env, stdout=subprocess.PIPE, stderr=theirs, check=True)
    os.close(theirs)
    assert b"100%" in os.read(ours, 65536)
    os.close(ours)
    assert machine.tl("backfill").stderr == ""


@pytest.mark.parametrize(("finished_ago", "is_cut_off"), [(0.1, False), (0.3, True)])
def test_a_cut_off_stands_only_until_a_later_session_begins(machine, past, finished_ago, is_cut_off):
    past("fix/logging", ago=0.2).ask("Bump the logging library").edit("requirements.txt")
    finished = past("fix/logging", ago=finished_ago).ask("Finish the logging bump").edit("log.py")
    finished.commit("Bump logging").say("Logging is on v5.")
    [thread] = run().threads
    kinds = [item["kind"] for item in machine.json("show", thread["id"])["open_items"]]
    assert ("cut off" in kinds) == is_cut_off
    assert bool(newly_cut_off(whole(thread))) == is_cut_off
