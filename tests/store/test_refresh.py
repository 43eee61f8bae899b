"""Folders whose times have not changed are not listed again, and that never hides a change."""

import shutil
import time

import pytest

from threadline.store import logs
from threadline.store.index import Index
from threadline.store.roots import Roots
from threadline.system import clock, files


def note(text):
    return {"ts": clock.now(), "type": "note", "text": text}


def notes(check):
    index = Index(Roots().default)
    found = getattr(index, check)()
    return {each: [entry["text"] for entry in index.head(each).notes.values()] for each in found}


@pytest.fixture(autouse=True)
def settled(machine):
    for number in range(20):
        machine.write_log(f"t{number}", note("first"))
    (machine.threads / "empty").mkdir()
    for _ in range(2):
        notes("all_threads")
        time.sleep(0.1)
    notes("all_threads")


def test_nothing_is_listed_while_nothing_changes(machine, monkeypatch):
    listed = []
    monkeypatch.setattr(logs, "signature", lambda folder: listed.append(folder) or ())
    monkeypatch.setattr(files, "names_in", lambda folder: listed.append(folder) or [])
    assert len(notes("open_threads")) == 20
    assert [folder for folder in listed if "/threads" in folder] == [str(machine.threads / "empty")]


@pytest.mark.parametrize("check", ["open_threads", "all_threads"])
def test_every_kind_of_change_shows_at_once(machine, check):
    machine.write_log("t0", note("second"), name="synced.jsonl")
    machine.write_log("t1", note("other"))
    machine.write_log("empty", note("arrived"))
    (machine.threads / "t2" / "hand.jsonl").unlink()
    found = notes(check)
    assert (found["t0"], found["t1"], found["empty"], "t2" in found) == (
        ["first", "second"],
        ["other"],
        ["arrived"],
        False,
    )
    machine.write_log("t2", note("back"))
    machine.write_log("new", note("new"))
    shutil.rmtree(machine.threads / "t3")
    found = notes(check)
    assert (found["t2"], found["new"], "t3" in found) == (["back"], ["new"], False)


@pytest.mark.parametrize("name", ["index.db", "index.lock"])
def test_losing_either_file_in_mid_command_changes_no_answer(machine, name):
    bind, closed = {"type": "bind", "worktree": "/w", "branch": "b"}, {"type": "status", "value": "closed"}
    machine.write_log("done", note("x") | bind, note("x") | closed)
    for _ in range(2):
        time.sleep(0.1)
        notes("all_threads")
    index = Index(Roots().default)
    assert "done" not in index.open_threads()
    (machine.store / "local/roots/personal" / name).write_bytes(b"damaged")
    assert list(index.threads_at("/w", "b")) == ["done"]
    assert len(notes("all_threads")) == 21


def test_a_hook_out_of_time_says_so_and_keeps_its_progress(machine, monkeypatch):
    shutil.rmtree(machine.store / "local")
    machine.write_log("t7", note("recent"), name="later.jsonl")
    known = []
    for _ in range(2):
        left = (seconds / 10 for seconds in range(1000, 0, -1))  # each look at the clock takes a tenth of a second
        monkeypatch.setattr(clock, "time_left", lambda left=left: next(left))
        index = Index(Roots().default)
        known.append(set(index.open_threads()))
        assert index.stale
    assert "t7" in known[0]
    assert known[0] < known[1]


def test_an_id_typed_in_another_case_makes_no_second_thread_on_a_disk_that_ignores_case(machine, monkeypatch):
    machine.write_log("login", note("x"))
    other_spellings, listing = {"Login", "lOGIN", "LOGIN"}, files.names_in
    for name in other_spellings:
        (machine.threads / name).symlink_to("login")
    monkeypatch.setattr(files, "names_in", lambda folder: set(listing(folder)) - other_spellings)
    assert Index(Roots().default).ids_matching("Login") == ["login"]
    assert len(notes("all_threads")) == 21


def test_a_hook_checks_no_more_of_a_places_finished_threads_as_they_grow(machine, monkeypatch):
    bind, closed = {"type": "bind", "worktree": "/w", "branch": "main"}, {"type": "status", "value": "closed"}
    for number in range(80):
        machine.write_log(f"done{number}", note("x") | bind, note("x") | closed)
    machine.write_log("open", note("x") | bind, note("x"))
    notes("all_threads")
    assert len(Index(Roots().default).threads_at("/w", "main")) == 81
    monkeypatch.setattr(clock, "time_left", lambda: 1.0)
    in_a_hook = Index(Roots().default).threads_at("/w", "main")
    assert len(in_a_hook) == 51 and "open" in in_a_hook


def test_a_hook_recalls_a_decision_that_sync_brings_to_lately_finished_work_elsewhere(machine, repo):
    machine.write_log("queue", note("x"), note("x") | {"type": "status", "value": "closed"})
    machine.tl("search", "--decisions", "Kafka")
    decision = note("x") | {"type": "decide", "what": "ruled out Kafka for the queue", "why": "ops will not run it"}
    machine.write_log("queue", decision, name="other-machine.jsonl")
    session = machine.session(repo)
    session.start()
    assert "ops will not run it" in str(session.prompt("Put Kafka in front of the queue"))
