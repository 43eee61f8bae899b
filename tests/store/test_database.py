"""Whatever happens to the index's file, the answers are those of the logs, and a hook is on time."""

import errno
import fcntl
import random
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest

from tests.support.checks import hook_errors
from tests.support.faults import Namespace, holding, outcome, writers
from threadline.store import database, logs, schema
from threadline.store.index import Index
from threadline.store.roots import Roots
from threadline.system import clock

OLD_CACHES = ("cards", "cards-open", "cards-order", "search.db", "search-decisions.db.state", "search-pool", "heads/t0")


@pytest.fixture
def local(machine):
    """The folder of a warm index, with 40 threads."""
    for number in range(40):
        bind = {"type": "bind", "worktree": "/w", "branch": f"b{number % 4}"}
        decision = {"type": "decide", "what": f"ruled out option{number}", "why": "too slow " * 30}
        machine.write_log(f"t{number}", *({"ts": clock.now()} | draft for draft in (bind, decision)))
    machine.tl("search", "option7")
    return machine.store / "local/roots/personal"


def answers():
    index = Index(Roots().default)
    states = {thread_id: card._replace(last_active="") for thread_id, card in index.all_threads().items()}
    return states, sorted(index.threads_at("/w", "b1")), [vars(head) for head in index.heads(sorted(states))]


def test_an_unchanged_index_reads_no_log(local, monkeypatch):
    monkeypatch.setattr(logs, "read", None)
    assert len(answers()[2]) == 40


def test_damage_to_any_page_changes_no_answer(local):
    expected, path = answers(), local / "index.db"
    for offset in range(0, path.stat().st_size, 5 * 4096):
        with open(path, "r+b") as file:
            file.seek(offset + 3000)
            file.write(b"\0" * 1000)
        assert answers() == expected


@pytest.mark.parametrize("harm", ["pages", "a word"])
def test_nor_does_damage_that_leaves_the_files_times_alone(local, monkeypatch, harm):
    monkeypatch.setattr(database.Database, "_seal", lambda *_, **__: b"sealed".ljust(database._SEAL_SIZE))
    expected, path = answers(), local / "index.db"
    data = path.read_bytes()
    if harm == "pages":
        path.write_bytes(data[: len(data) // 2].ljust(len(data), b"x"))
    else:
        path.write_bytes(data.replace(b"too slow", b"too fast"))
    assert answers() == expected
    assert b"too fast" not in path.read_bytes()


def test_an_index_of_another_version_is_rebuilt(local, monkeypatch):
    expected, read, real = answers(), [], logs.read
    monkeypatch.setattr(schema, "VERSION", schema.VERSION + 1)
    monkeypatch.setattr(logs, "read", lambda *args, **options: read.append(args) or real(*args, **options))
    assert (answers(), len(read)) == (expected, 40)


@contextmanager
def locked(local, how):
    if how == "flock":
        with open(local / "index.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    else:
        with closing(sqlite3.connect(local / "index.db")) as db:
            db.execute(f"BEGIN {how}")
            yield


@pytest.mark.parametrize("how", ["flock", "EXCLUSIVE", "IMMEDIATE"])
def test_a_locked_index_keeps_no_hook_from_answering_or_recording(machine, repo, how):
    thread_id = machine.json("set", "next", "an old step", cwd=repo)["thread"]
    step = {"ts": "2999-01-01", "type": "set", "field": "next_action", "value": "the new step"}
    machine.write_log(thread_id, step)
    with locked(machine.store / "local/roots/personal", how):
        session = machine.session(repo)
        assert "the new step" in session.start().context
    assert [event["session"] for event in machine.events(thread_id, "attach")] == [session.id]
    assert hook_errors(machine) == []


@pytest.mark.parametrize("how", ["flock", "EXCLUSIVE"])
def test_a_locked_index_still_spares_a_hook_the_logs(local, monkeypatch, how):
    expected = answers()
    monkeypatch.setattr(clock, "time_left", lambda: 0.7)
    monkeypatch.setattr(logs, "read", None)
    with locked(local, how):
        assert answers() == expected


def test_on_a_network_disk_with_no_locks_later_changes_are_found(machine, local, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    machine.write_log("t3", {"ts": clock.now(), "type": "bind", "worktree": "/w", "branch": "b1"}, name="synced.jsonl")
    with monkeypatch.context() as patch:
        patch.setattr(fcntl, "flock", refuse)
        without_locks = answers()
    assert "t3" in without_locks[1] and without_locks == answers()


def test_on_a_read_only_disk_later_changes_are_found(machine, local):
    machine.write_log("new", {"ts": clock.now(), "type": "note", "text": "a zebra"})
    machine.write_log("t3", {"ts": clock.now(), "type": "note", "text": "another zebra"}, name="synced.jsonl")
    before = (local / "index.db").read_bytes()
    with closing(Namespace("mount")) as mounts:
        mounts.sh(machine, "mount --bind .threadline .threadline; mount -o remount,bind,ro .threadline")
        found = mounts.sh(machine, "threadline search zebra").stdout
    assert "a zebra" in found and "another zebra" in found
    assert (local / "index.db").read_bytes() == before


def test_twenty_writers_with_kills_leave_it_equal_to_the_logs(machine, local):
    chance = random.Random(5)
    processes = []
    for number in range(4):
        processes += writers(machine, [f"w{number}{name}" for name in "abcde"], 12, "--thread", f"t{number}")
        for process in chance.sample(processes[-5:], 2):
            time.sleep(chance.uniform(0, 0.1))
            process.kill()
    assert [outcome(process)[1] for process in processes] == [""] * 20
    with closing(sqlite3.connect(local / "index.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    as_left = answers(), machine.json("search", "w2c")
    (local / "index.db").unlink()
    assert (answers(), machine.json("search", "w2c")) == as_left


@pytest.mark.parametrize("how", ["text", "thread", "move", "by hand"])
def test_no_removed_word_stays_in_the_file(machine, local, how):
    for number in range(30):  # each version of its rows leaves free pages and full-text segments
        decision = {"ts": clock.now(), "type": "decide", "what": f"no zanzibar{number}", "why": "qqzanzibar " * 50}
        machine.write_log("t5", decision, name=f"more{number}.jsonl")
        Index(Roots().default).refresh()
        if number % 10 == 9:
            machine.tl("search", "zanzibar")
    machine.tl("search", "--decisions")
    machine.tl("suggest", "zanzibar")
    assert holding(local, "zanzibar") == [local / "index.db"]
    if how == "move":
        machine.tl("root", "add", "work", "--for", machine.repo("work"))
        machine.tl("move", "t5", "--root", "work")
    elif how == "by hand":
        for log in (machine.threads / "t5").iterdir():
            log.unlink()
        machine.tl("board")
    else:
        machine.tl("redact", "t5", *(["zanzibar"] if how == "text" else []), "--yes")
    assert holding(local, "anzibar") == []
    assert [hit["id"] for hit in machine.json("search", "option7")["threads"]] == ["t7"]


@pytest.mark.parametrize("command", [("board",), ("redact", "t0", "option0", "--yes")])
def test_the_caches_of_earlier_releases_are_removed(machine, local, command):
    (local / "heads").mkdir()
    for name in OLD_CACHES:
        (local / name).write_text("zanzibar")
    machine.tl(*command)
    assert holding(local, "zanzibar") == [] and not (local / "heads").exists()


def test_recent_threads_are_the_open_ones_and_the_latest_finished(machine):
    bind = {"type": "bind", "worktree": "/w", "branch": "b", "repo": "r"}
    for day in range(1, 6):
        drafts = (bind, {"type": "note", "text": "x"}, {"type": "status", "value": "closed"})
        machine.write_log(f"done{day}", *({"ts": f"2026-01-0{day}"} | draft for draft in drafts))
    machine.write_log("open", {"ts": clock.now()} | bind, {"ts": clock.now(), "type": "note", "text": "x"})
    assert list(Index(Roots().default).recent_threads(["/w"], ["r"], 2)) == ["open", "done5", "done4"]
