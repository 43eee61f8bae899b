import json
import random
import re
import shutil
import time

import pytest

from tests.support.faults import killed_at, notes_of, outcome, writers
from tests.support.machine import BIN
from threadline.store import threads
from threadline.store.index import Index
from threadline.store.roots import Roots

pytestmark = pytest.mark.long


def test_16_processes_with_50_writes_each_give_800_events(machine):
    thread_id = machine.json("new", "busy")["thread"]
    results = [outcome(each) for each in writers(machine, range(16), 50, "--thread", thread_id)]
    assert [(len(lines), error) for lines, error in results] == [(50, "")] * 16
    shown = machine.json("show", thread_id)
    assert (len(shown["notes"]), shown["damage"]) == (800, [])
    for writer in range(16):
        own = [note["text"] for note in shown["notes"] if note["text"].startswith(f"{writer} ")]
        assert own == [f"{writer} {number}" for number in range(50)]
    assert len(list((machine.threads / thread_id).glob("*.jsonl"))) == 1


@pytest.mark.parametrize("in_sessions", [False, True], ids=["terminals", "sessions"])
def test_16_first_writes_in_one_place_start_one_thread(machine, repo, in_sessions):
    env = (lambda name: {"CLAUDE_CODE_SESSION_ID": f"s{name}"}) if in_sessions else None
    assert [outcome(each)[1] for each in writers(machine, range(16), 1, cwd=repo, env=env)] == [""] * 16
    [thread_id] = machine.thread_ids()
    assert len(notes_of(machine, thread_id)) == 16


def test_a_kill_at_a_random_moment_loses_no_write_that_reported_success(machine):
    thread_id, chance, reported = machine.json("new", "doomed")["thread"], random.Random(3), set()
    for turn in range(4):
        for process in writers(machine, [f"{turn}{name}" for name in "abc"], 10_000, "--thread", thread_id):
            reported.add(json.loads(process.stdout.readline())["event"])
            time.sleep(chance.uniform(0, 0.05))
            process.kill()
            lines, error = outcome(process)
            assert error == ""
            reported |= {json.loads(line)["event"] for line in lines}
    reported.add(machine.json("note", "the next command works", "--thread", thread_id)["event"])
    assert reported <= {note["id"] for note in machine.json("show", thread_id)["notes"]}


@pytest.mark.parametrize("call", ["fsync", "/^rename", "pwrite64"])
def test_a_kill_at_each_step_of_a_write_and_its_projection_leaves_every_view_in_agreement(machine, repo, call):
    thread_id, step = machine.json("set", "next", "0", cwd=repo)["thread"], 1
    while killed_at(machine, call, step, "set", "next", str(step), cwd=repo):
        [row] = machine.json("board")["threads"]
        assert row["next_action"] == max((event["value"] for event in machine.events(thread_id, "set")), key=int)
        step += 1
    assert step > 1
    assert json.loads((machine.threads / thread_id / "thread.json").read_text())["next_action"] == str(step)


def test_a_kill_while_a_thread_is_started_leaves_all_of_it_or_nothing(machine):
    machine.tl("note", "words")
    step = 1
    while killed_at(machine, "write", step, "note", "words"):
        step += 1
    assert step > 3
    assert {(row["title"], row["damaged"]) for row in machine.json("board", "--all")["threads"]} == {("words", False)}


def test_success_is_reported_only_after_the_log_and_a_new_ones_folder_are_synced(machine, repo, tmp_path):
    def calls(text):
        trace = ["strace", "-y", "-o", tmp_path / "trace", "-e", "trace=write,fsync,/^rename"]
        machine.run(*trace, BIN / "threadline", "note", text, cwd=repo)
        return (tmp_path / "trace").read_text()

    new = (r"write\(\d+<(\S+/threads/[^/]+)/(\S+)>", r"fsync\(\d+<\1/\2>", r"rename[^\n]*\.jsonl", r"fsync\(\d+<\1>")
    assert re.search(".*".join((*new, r"write\(1<")), calls("first"), re.DOTALL)
    assert re.search(r"write\(\d+<(\S+\.jsonl)>.*fsync\(\d+<\1>.*write\(1<", calls("second"), re.DOTALL)


def test_a_write_to_a_log_that_a_sync_tool_replaces_meanwhile_is_made_again(machine, monkeypatch):
    thread_id = machine.json("note", "before")["thread"]
    [log] = (machine.threads / thread_id).glob("*.jsonl")
    shutil.copy(log, arriving := machine.home / "arriving")
    monkeypatch.setattr("os.fsync", lambda descriptor: arriving.exists() and arriving.rename(log))
    threads.append(Index(Roots().default), thread_id, [{"type": "note", "text": "after"}])
    assert notes_of(machine, thread_id) == ["before", "after"]


def test_a_torn_tail_does_not_swallow_the_next_write(machine, repo):
    thread_id = machine.json("note", "before", cwd=repo)["thread"]
    with next((machine.threads / thread_id).glob("*.jsonl")).open("ab") as log:
        log.write(b'{"ts":"2026-07-31T18:04:11Z","type":"note","text":"tor')
    machine.tl("note", "after", cwd=repo)
    assert notes_of(machine, thread_id) == ["before", "after"]
