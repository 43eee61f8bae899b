"""Damage, wrong clocks and the limits, as the commands show them."""

import json
import os
import shutil

import pytest

from tests.support.faults import listed, notes_of
from tests.support.machine import BIN
from threadline.features.setup.repair import repair, store_problems

NOW = "2026-07-31T12:00:00Z"


def note(text):
    return {"ts": NOW, "type": "note", "text": text}


def damaged(machine):
    return [row["damaged"] for row in machine.json("board")["threads"]]


def test_damage_is_marked_named_acknowledged_and_reported_again_when_new(machine, repo):
    machine.tl("install")
    thread_id = machine.json("note", "one", cwd=repo)["thread"]
    machine.tl("note", "two", cwd=repo)
    machine.tl("note", "three", cwd=repo)
    [log] = (machine.threads / thread_id).glob("*.jsonl")
    log.write_bytes(spoiled := log.read_bytes().replace(b'"two"', b'"two'))

    assert "damaged" in machine.tl("board").stdout
    assert notes_of(machine, thread_id) == ["one", "three"]
    assert f"{log.name}:4" in machine.tl("show", thread_id).stdout
    assert f"{log}:4" in machine.tl("doctor", code=1).stdout

    assert "acknowledged 1 fault" in machine.tl("doctor", "--repair").stdout
    assert [each.read_bytes() for each in log.parent.glob("*.jsonl")] == [spoiled]
    assert (damaged(machine), store_problems()) == ([False], [])
    [fault] = machine.json("show", thread_id)["damage"]
    assert (fault["file"], fault["line"], fault["acknowledged"]) == (log.name, 4, True)
    assert "acknowledged" not in (log.parent / "thread.json").read_text()

    log.write_bytes(spoiled + b"junk\n")
    assert damaged(machine) == [True]
    assert [cause for cause, _ in store_problems()] == [f"{log}:6: not a JSON object"]


@pytest.mark.parametrize(("status", "left"), [("active", b"\x89PNG\n"), ("closed", b"\0\0\0"), ("active", b"")])
def test_a_thread_with_no_readable_line_left_stays_on_the_board(machine, status, left):
    log = machine.write_log("ruin", note("long ago"), {"ts": NOW, "type": "status", "value": status})
    machine.tl("board")
    log.write_bytes(left)
    assert str(log) in store_problems()[-1][0]
    assert [(row["title"], row["damaged"]) for row in machine.json("board")["threads"]] == [("ruin", True)]


def test_damage_to_the_only_recent_line_does_not_make_a_thread_look_forgotten(machine):
    log = machine.write_log("t", {"ts": "2020-01-01", "type": "open"})
    log.write_bytes(log.read_bytes() + b'{"ts":"2026-07-31","type":"set","field":"next_action","va\n')
    assert damaged(machine) == [True]


def test_an_unreadable_file_is_reported_and_never_taken_for_empty(machine):
    folder = machine.write_log("t", note("kept")).parent
    (folder / "disk.jsonl").symlink_to(machine.home / "unmounted" / "disk.jsonl")
    assert damaged(machine) == [True]
    assert "disk.jsonl: cannot be read" in store_problems()[-1][0]


def test_repair_rebuilds_caches_and_makes_the_store_private(machine, repo):
    thread_id = machine.json("note", "kept", cwd=repo)["thread"]
    projection = machine.threads / thread_id / "thread.json"
    before = projection.read_bytes()
    projection.write_text("{}")
    machine.store.chmod(0o755)
    assert store_problems() == [(f"other users can read {machine.store}", f"chmod 700 {machine.store}")]
    repair()
    assert (projection.read_bytes(), store_problems()) == (before, [])


def test_every_root_is_examined(machine):
    machine.tl("root", "add", "work", "--for", "w")
    machine.tl("root", "add", "gone", "--for", "g")
    shutil.rmtree(machine.store / "gone")
    log = machine.write_log("t", {"type": "note"}, threads=machine.store / "work" / "threads")
    causes = [cause for cause, _ in store_problems()]
    assert causes == [f'{log}:1: "ts" is missing', f"the folder of root gone is missing: {machine.store}/gone"]
    machine.configure("[roots")
    assert ("config.toml" in store_problems()[0][0], repair()) == (True, [])


@pytest.mark.parametrize("wrong", ["2027-07-31T12:00:00Z", "2025-07-31T12:00:00Z"], ids=["ahead", "behind"])
def test_beside_a_clock_that_is_a_year_out_the_later_write_wins(machine, repo, monkeypatch, wrong):
    for number, now in enumerate([NOW, wrong, NOW, wrong, NOW]):
        env = {"THREADLINE_NOW": now}
        thread_id = machine.json("set", "next", f"step {number}", cwd=repo, env=env)["thread"]
        assert machine.json("show", thread_id, env=env)["next_action"] == f"step {number}"
    assert [event["ts"][:4] for event in machine.events(thread_id, "set")][:2] == ["2026", wrong[:4]]
    machine.tl("wait", "human", "a reply", cwd=repo, env={"THREADLINE_NOW": wrong})
    for view in ("board", "show", "brief"):
        said = machine.tl(view, cwd=repo, env=env).stdout
        assert "step 4" in said
        assert " -" not in said.replace(" --", "")
    monkeypatch.setenv("THREADLINE_NOW", NOW)
    assert ["in the future" in cause for cause, _ in store_problems()] == ([True] if wrong > NOW else [])
    repair()
    assert store_problems() == []


def capped(machine, *args):
    """Under 150 MB of data, and half a minute of processor time."""
    script = 'ulimit -d 150000; ulimit -t 30; exec "$@"'
    return json.loads(machine.run("sh", "-c", script, "sh", BIN / "threadline", *args, "--json").stdout)


def test_a_line_of_1_gb_is_skipped_in_bounded_memory(machine):
    log = machine.write_log("t", note("before"))
    with log.open("ab") as file:
        file.write(b'{"ts":"2026-07-31","type":"note","text":"')
        file.truncate(1 << 30)
        file.write(b'"}\n' + json.dumps(note("after")).encode())
    try:
        shown = capped(machine, "show", "t")
    finally:
        log.unlink()
    assert [each["text"] for each in shown["notes"]] == ["before", "after"]
    assert shown["damage"] == [{"file": "hand.jsonl", "line": 2, "problem": "longer than 1 MiB; skipped"}]


HOSTILE = {
    "deep arrays": b'{"ts":"2026-07-31","type":"note","text":' + b"[" * 200_000 + b"]" * 200_000 + b"}",
    "deep objects": b'{"a":' * 150_000,
    "deep, in a large log": b"[" * 900_000 + b"\n" + b" " * 900_000,
    "braces": b"{" * 900_000,
    "quotes": b'"\\' * 400_000,
    "commas": b", " * 400_000 + b"x",
    "a long number": b'{"ts":' + b"9" * 900_000 + b"}",
    "objects that never close": b'{"a":"b\n' * 20_000,
    "many lines of junk": b"x\n" * 50_000,
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_line_costs_only_itself(machine, kind):
    log = machine.write_log("t", note("before"))
    log.write_bytes(log.read_bytes() + HOSTILE[kind] + b"\n" + json.dumps(note("after")).encode())
    shown = capped(machine, "show", "t")
    assert ([each["text"] for each in shown["notes"]], shown["damage"][0]["line"]) == (["before", "after"], 2)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink("/dev/zero", path)])
def test_what_is_named_like_a_log_but_is_no_file_is_reported_and_blocks_nothing(machine, make):
    folder = machine.write_log("t", note("kept")).parent
    for name in ("x.jsonl", "thread.json"):
        make(folder / name)
    (machine.threads / "stray.txt").write_text("not a folder")
    capped(machine, "note", "more", "--thread", "t")
    shown = capped(machine, "show", "t")
    assert (len(shown["notes"]), listed(machine)) == (2, ["t"])
    assert shown["damage"] == [{"file": "x.jsonl", "line": 0, "problem": "cannot be read: not a regular file"}]


def test_one_text_may_be_64_kib_and_no_more(machine):
    thread_id = machine.json("note", "-", input="é" * 32768)["thread"]
    assert "65,537 bytes" in machine.tl("note", "-", "--thread", thread_id, input="é" * 32768 + "!", code=2).stderr
    assert notes_of(machine, thread_id) == ["é" * 32768]
