"""A store of format 1 opens with the answers that it gave when it was frozen.

Never regenerate or edit `format-1/`. A release that adds a type or a field freezes another store beside it.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from threadline.store import logs

FROZEN = Path(__file__).parent / "format-1"
ANSWERS = json.loads((FROZEN / "answers.json").read_text(encoding="utf-8"))
CHECKSUM = "ea2078c53f064ca72dd87173adfb5af11ae8479cfc91a2da05a32444b6f52dd8"
TYPES = {
    *("open", "set", "decide", "wait", "block", "ask", "note", "resolve", "retract", "link", "status", "state"),
    *("bind", "unbind", "attach", "heartbeat", "detach", "evidence", "import"),
}


@pytest.fixture
def store(machine):
    shutil.copytree(FROZEN / "root", machine.threads.parent)
    machine.env["THREADLINE_NOW"] = "2026-08-01T12:00:00Z"
    return machine


def without_new_keys(found, expected):
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: without_new_keys(found[key], expected[key]) for key in expected if key in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return [without_new_keys(*pair) for pair in zip(found, expected, strict=True)]
    return found


def test_the_board_lists_the_same_threads(store):
    assert sorted(row["id"] for row in store.json("board")["threads"]) == ANSWERS["board"]
    rows = {row["id"]: row for row in store.json("board", "--all")["threads"]}
    assert {each: (row["title"], row["status"], row["next_action"]) for each, row in rows.items()} == {
        each: (shown["title"], shown["status"], shown["next_action"]) for each, shown in ANSWERS["threads"].items()
    }


def test_each_thread_shows_the_same(store):
    for thread_id, expected in ANSWERS["threads"].items():
        assert without_new_keys(store.json("show", thread_id), expected) == expected


def test_it_holds_every_type_of_event_and_both_kinds_of_tombstone():
    read = [logs.read(str(path.parent), path.name) for path in FROZEN.glob("root/threads/*/*.jsonl")]
    assert {event["type"] for log in read for event in log.events} >= TYPES
    assert any(log.cuts for log in read) and list(FROZEN.glob("root/tombstones/*.json"))


def test_it_is_as_it_was_frozen():
    checksum = hashlib.sha256()
    for path in sorted(FROZEN.rglob("*.json*")):
        checksum.update(path.relative_to(FROZEN).as_posix().encode() + path.read_bytes())
    assert checksum.hexdigest() == CHECKSUM
