import json
import shutil

import pytest

from tests.support.checks import begin, hook_errors, working
from tests.support.faults import holding, killed_at, listed, notes_of, outcome, writers
from threadline.features.privacy import removal
from threadline.features.setup.repair import store_problems
from threadline.store.roots import Roots
from threadline.system.locks import Busy, Lock

LATE = {"ts": "2026-01-01", "type": "note", "text": "written offline"}


@pytest.fixture
def work(machine):
    machine.tl("root", "add", "work", "--for", "work")
    return machine.store / "work" / "threads"


@pytest.fixture
def thread_id(machine, repo, work):
    return machine.json("note", "acme merger", cwd=repo)["thread"]


def test_a_thread_moves_whole_and_leaves_no_word_behind(machine, repo, work, thread_id):
    folder = machine.threads / thread_id
    (folder / "hand.jsonl").write_bytes(json.dumps(LATE).encode("utf-16") + b"j\0u\0n\0k\0")
    (folder / "mine").mkdir()
    (folder / "mine" / "sketch.md").write_text("acme")
    machine.env["THREADLINE_NOW"] = machine.json("show", thread_id)["created"]
    before = machine.json("show", thread_id)
    machine.tl("search", "acme")
    said = machine.tl("move", "--root", "work", cwd=repo).stdout
    assert "Other machines, git history" in said and f"threadline root add work --for {repo}" in said
    assert machine.json("show", thread_id, "--root", "work") == before | {"root": "work"}
    assert (work / thread_id / "mine" / "sketch.md").read_text() == "acme"
    for place in (machine.store / "personal", machine.store / "local" / "roots" / "personal"):
        assert holding(place, "acme") == []
    assert listed(machine) == []


def test_what_sync_brings_back_is_hidden_and_can_be_sent_after_it(machine, thread_id, tmp_path):
    shutil.copytree(machine.threads / thread_id, tmp_path / "copy")
    machine.tl("move", "acme", "--root", "work")
    machine.write_log(thread_id, LATE)
    assert listed(machine) == []
    shutil.copytree(tmp_path / "copy", machine.threads / thread_id, dirs_exist_ok=True)
    assert listed(machine) == []
    [(cause, mend)] = store_problems()
    assert thread_id in cause
    machine.run("sh", "-c", mend.splitlines()[1].replace("NAME", "work"))
    assert notes_of(machine, thread_id, "--root", "work") == ["written offline", "acme merger"]
    assert (machine.thread_ids(), store_problems()) == ([], [])


def test_a_thread_can_move_back(machine, thread_id):
    machine.tl("move", thread_id, "--root", "work")
    back = machine.json("move", thread_id, "--root", "personal")["thread"]
    assert (listed(machine, "--all-roots"), notes_of(machine, back)) == ([back], ["acme merger"])


def test_two_threads_of_one_name_are_not_merged(machine, work):
    machine.write_log("notes", LATE)
    machine.write_log("notes", LATE | {"text": "another"}, threads=work)
    moved = machine.json("move", "notes", "--root", "work")["thread"]
    assert [notes_of(machine, each, "--root", "work") for each in (moved, "notes")] == [[LATE["text"]], ["another"]]


@pytest.mark.parametrize(
    ("args", "cause"), [(("acme", "--root", "personal"), "no thread outside"), (("acme", "--root", "wrok"), "no root")]
)
def test_a_move_to_nowhere_changes_nothing(machine, thread_id, args, cause):
    assert cause in machine.tl("move", *args, code=2).stderr
    assert listed(machine) == [thread_id]


@pytest.mark.parametrize("by_root_add", [False, True], ids=["its place stays personal", "its place becomes work"])
def test_a_live_session_follows_its_thread(machine, repo, work, by_root_add):
    session, thread_id = begin(machine, repo, "acme merger")
    machine.tl(
        *(("root", "add", "work", "--for", repo, "--move") if by_root_add else ("move", "acme", "--root", "work"))
    )
    assert session.json("note", "acme again")["thread"] == thread_id
    session.prompt("Now draft the acme letter")
    session.edit("acme.md")
    session.stop()
    assert "acme merger" in session.start("compact").context
    session.end()
    shown = machine.json("show", thread_id, "--root", "work")
    assert (shown["evidence"]["files"], shown["evidence"]["latest_request"]) == (
        ["acme.md"],
        "Now draft the acme letter",
    )
    assert (holding(machine.store / "personal", "acme"), hook_errors(machine)) == ([], [])


def test_a_session_that_followed_takes_no_other_place_along(machine, repo, work):
    session, _ = begin(machine, repo, "acme merger")
    machine.tl("move", "acme", "--root", "work")
    session.cd(machine.repo("src/garden", branch="tulips"))
    session.prompt("Plant the bulbs")
    session.edit("tulips.md")
    session.stop()
    assert holding(work, "tulips") == holding(machine.store / "personal", "bulbs") == []


@pytest.mark.parametrize("in_sessions", [False, True], ids=["by name: it may fail loudly", "in a session: it lands"])
def test_a_write_that_races_with_a_move_is_never_lost(machine, repo, thread_id, in_sessions):
    sessions = {name: machine.session(repo) for name in "abc"}
    for session in sessions.values() if in_sessions else ():
        session.start()
    options = {"cwd": repo, "env": lambda name: sessions[name].env} if in_sessions else {}
    racing = writers(machine, sessions, 10_000, *([] if in_sessions else ["--thread", thread_id]), **options)
    lines = [process.stdout.readline() for process in racing]
    machine.tl("move", thread_id, "--root", "work")
    for process in racing:
        process.kill()
        more, error = outcome(process)
        lines += more
        assert not error or (not in_sessions and ("is gone" in error or "no thread matches" in error))
    landed = {note["id"] for note in machine.json("show", thread_id, "--root", "work")["notes"]}
    assert {json.loads(line)["event"] for line in lines} <= landed
    assert machine.thread_ids() == []


def test_during_a_move_writers_wait_and_what_a_hand_writer_adds_comes_along(machine, thread_id, monkeypatch):
    def copy_then_interfere(source, destination):
        copy(source, destination)
        with pytest.raises(Busy), Lock(roots.default.local("locks", thread_id), patience=0):
            pass
        if not source.endswith("hand.jsonl"):
            machine.write_log(thread_id, LATE)

    copy, roots = removal._copy, Roots()
    monkeypatch.setattr(removal, "_copy", copy_then_interfere)
    removal.move(roots.default, thread_id, roots.named("work"))
    assert (notes_of(machine, thread_id, "--root", "work"), machine.thread_ids()) == ([LATE["text"], "acme merger"], [])


@pytest.mark.parametrize(("call", "step"), [("fsync", 1), ("fsync", 4), ("fsync", 8), ("/^unlink", 1), ("/^unlink", 2)])
def test_a_move_that_is_killed_loses_nothing_and_can_be_run_again(machine, work, thread_id, call, step):
    machine.write_log(thread_id, LATE)
    assert killed_at(machine, call, step, "move", thread_id, "--root", "work")
    assert thread_id in listed(machine, "--all-roots")
    machine.tl("move", thread_id, "--root", "work")
    assert notes_of(machine, thread_id, "--root", "work") == ["written offline", "acme merger"]
    assert (machine.thread_ids(), machine.thread_ids(work)) == ([], [thread_id])


@pytest.fixture
def ended(machine, repo, work):
    """A session that has ended, and whose thread was then moved."""
    session = working(machine, repo, "Fix the importer, which drops all the rows of acme", "importer.py")
    session.stop("The rows of acme are kept.")
    session.end()
    machine.tl("move", *machine.thread_ids(), "--root", "work")
    return session


def test_a_resumed_session_follows_its_moved_thread(machine, repo, work, ended):
    again = machine.session(repo, id=ended.id)
    again.start("resume")
    again.prompt("go on")
    again.edit("rows.py")
    again.stop()
    assert machine.thread_ids() == [] and len(machine.thread_ids(work)) == 1


def test_a_machine_without_the_private_root_does_not_backfill_what_was_moved_there(machine, work, ended):
    shutil.rmtree(work)
    shutil.rmtree(machine.store / "local")
    machine.tl("backfill")
    assert holding(machine.store / "personal", "acme") == []


def test_a_merged_thread_takes_its_parents_along(machine, work, thread_id):
    other = machine.json("new", "The importer")["thread"]
    merged = machine.json("merge", thread_id, other)["thread"]
    assert thread_id in machine.tl("move", merged, "--root", "work").stderr
    assert machine.thread_ids() == [] and len(machine.thread_ids(work)) == 3
