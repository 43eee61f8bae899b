"""A projection is a cache: with it, without it or with it spoiled, the answers are those of the logs."""

import itertools
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.histories import as_bytes, drafts, written_events
from threadline.store import heads, logs, rows, threads
from threadline.store.database import Database
from threadline.store.index import Index
from threadline.store.roots import Roots
from threadline.threads import replay, thread

numbers = itertools.count()
ids = st.integers(1, 6)  # how far back: ids are random, so nothing can refer to one that is yet to be made
batches = st.lists(st.builds(lambda d, by: d | {"by": by}, drafts(ids), st.sampled_from(["human", "tool"])), max_size=4)
steps = st.lists(st.one_of(batches, batches, batches, st.tuples(written_events)), min_size=1, max_size=10)


def numbered(draft, number):
    back = {name: f"E{number - draft[name]}" for name in ("item", "replaces") if isinstance(draft.get(name), int)}
    return draft | back | {"id": f"E{number}"}


def from_the_logs(root, thread_id):
    folder = root.folder_of(thread_id)
    return replay.replay(thread_id, logs.read_all(folder, logs.signature(folder))).head()


def ordered(head):
    """Equal dicts can differ in order, which is meaning here."""
    return vars(head), {name: list(value) for name, value in vars(head).items() if isinstance(value, dict)} | {
        "omitted": 0
    }


@pytest.mark.parametrize("large", [False, True], ids=["replayed whole", "folded step by step"])
@settings(max_examples=50)
@given(steps=steps)
def test_the_cached_head_is_the_replay_of_the_logs(machine, large, steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.fsync", lambda descriptor: None)
        if large:
            patch.setattr(heads, "_LARGE", 0)
            patch.setattr(thread, "_HEAD_SIZES", dict.fromkeys(thread._HEAD_SIZES, 1) | {"decisions": 2})
        root, fresh = Roots().default, itertools.count()
        thread_id, _ = threads.start(Index(root), "t", [{"type": "open", "title": "t"}], f"t{next(numbers)}")
        for number, step in enumerate(steps):
            if isinstance(step, tuple):
                (machine.threads / thread_id / f"hand{number}.jsonl").write_bytes(as_bytes(step))
            else:
                threads.append(Index(root), thread_id, [numbered(draft, next(fresh)) for draft in step])
            assert ordered(Index(root).head(thread_id)) == ordered(from_the_logs(root, thread_id))
        shutil.rmtree(machine.store)


@pytest.mark.parametrize(
    "late",
    [
        {"type": "attach", "session": "s0"},
        {"type": "heartbeat", "session": "s0", "dirty": 1},
        {"type": "resolve", "item": "D0"},
        {"type": "decide", "what": "again", "replaces": "choice 0"},
        {"type": "retract", "item": "D119"},
        {"type": "link", "ref": "pr0", "status": "merged", "by": "tool"},
        {"type": "evidence", "worktree": "/w0", "commit": "b" * 40},
    ],
    ids=lambda late: late["type"],
)
def test_an_append_about_what_a_large_threads_head_has_omitted(monkeypatch, late):
    monkeypatch.setattr(heads, "_LARGE", 0)
    root, history = Roots().default, []
    for number in range(120):
        history += [
            {"type": "attach", "session": f"s{number}", "worktree": f"/w{number}"},
            {"type": "decide", "id": f"D{number}", "what": f"choice {number}"},
            {"type": "link", "ref": f"pr{number}", "status": "merged"},
            {"type": "evidence", "worktree": f"/w{number}", "commit": "a" * 40},
        ]
    thread_id, _ = threads.start(Index(root), "t", history)
    threads.append(Index(root), thread_id, [late])
    assert ordered(Index(root).head(thread_id)) == ordered(from_the_logs(root, thread_id))


def test_a_large_thread_is_not_replayed_for_an_append(monkeypatch):
    root = Roots().default
    notes = [{"type": "note", "text": f"{number} " + "word " * 200} for number in range(200)]
    thread_id, _ = threads.start(Index(root), "t", notes)
    monkeypatch.setattr(heads, "whole", None)
    threads.append(Index(root), thread_id, [{"type": "set", "field": "goal", "value": "ship"}])
    assert Index(root).head(thread_id).text("goal") == "ship"


def spoil_by_deleting(path):
    path.unlink()


def spoil_by_cutting(path):
    path.write_bytes(path.read_bytes()[:-5])


def spoil_by_editing(path):
    path.write_bytes(path.read_bytes().replace(b"ship it", b"sink it").replace(b"open", b"todo"))


def spoil_with_a_folder(path):
    if path.parent.name != "locks" and path.suffix != ".lock" and path.name != "writer":
        path.unlink()
        path.mkdir()


@pytest.mark.parametrize("spoil", [spoil_by_deleting, spoil_by_cutting, spoil_by_editing, spoil_with_a_folder])
def test_spoiling_every_cache_changes_no_answer(machine, repo, spoil):
    machine.env["THREADLINE_NOW"] = "2026-07-31T12:00:00Z"
    thread_id = machine.json("set", "next", "ship it", cwd=repo)["thread"]
    before = machine.json("board"), machine.json("show", thread_id)
    for path in [*(machine.store / "local").rglob("*"), *machine.threads.glob("*/thread.json")]:
        if path.is_file():
            spoil(path)
    assert (machine.json("board"), machine.json("show", thread_id)) == before
    assert machine.json("note", "still writable", cwd=repo)["thread"] == thread_id


def test_a_row_that_a_redaction_erases_after_its_check_is_read_again(machine):
    thread_id = machine.json("new", "Fix the login")["thread"]
    index = Index(Roots().default)
    assert index.card(thread_id)
    Database(index.root).erase(lambda db: rows.delete(db, thread_id))
    assert index.head(thread_id).title == "Fix the login"
