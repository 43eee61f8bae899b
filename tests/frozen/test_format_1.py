"""A store of format 1 opens with the answers that it gave when it was frozen.

Never regenerate or edit a store here. A release that adds a type or a field freezes another store beside it.
"""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest

from threadline.store import logs

HERE = Path(__file__).parent
CHECKSUMS = {
    "format-1": "ea2078c53f064ca72dd87173adfb5af11ae8479cfc91a2da05a32444b6f52dd8",
    "format-1-places": "9a64468d094b74e794856cd4eb8ffa83fcb786c1d7b6973f7510521fe41ede9e",
    "format-1-quotes": "fdc44d6a1c9ac54e59ee9fa961dce8aa57357af77490d4216b3656e84b00d8bc",
    "format-1-notes": "7cca72cc7c880638a77ac1af42576fefe6832135eeb4e0ed1669e8104a2f5063",
    "format-1-imported": "c1a9d13b8742f7622a284a38374dbfe6093969822ea9b857590c12134a056756",
    "format-1-turns": "42c4ad49999de47a38b36820681c5a11527f38ffa9e93a5543694d43132ccc7b",
    "format-1-sharing": "0b93eed6656789f6aec9d78c607129734f2378d04f64e65fc2f645277c16f0d2",
    "format-1-names": "27efae19a69c7622adf90371d56d6b608282e31da263a4c45616494d58be0489",
    "format-1-plans": "cc211611fd9d796914b8f8a2458e95da869bf893622cf719812bac01fe0dd98a",
    "format-1-steps": "66bbf9e6605fa88ba00e1cef2ce5ea7f653278e125b2f69e8825f6fa91f864ad",
    "release-0.2.0": "e6441b118875d5b7df04f274f379fc786bcd7eb95e569a34b2172beffab0c682",
}
# A title that nobody gave is worked out at each replay, from the best evidence in the log.
RETITLED = {"resumable-import-r6t2": "Read in batches"}
TYPES = {
    *("open", "set", "decide", "wait", "block", "ask", "note", "resolve", "retract", "link", "status", "state"),
    *("bind", "unbind", "attach", "heartbeat", "detach", "evidence", "import", "handoff", "turn", "step"),
}


@pytest.fixture(params=CHECKSUMS)
def frozen(request):
    return HERE / request.param


@pytest.fixture
def answers(frozen):
    answers = json.loads((frozen / "answers.json").read_text(encoding="utf-8"))
    for thread_id in RETITLED.keys() & answers["threads"].keys():
        answers["threads"][thread_id]["title"] = RETITLED[thread_id]
    return answers


@pytest.fixture
def store(machine, frozen):
    shutil.copytree(frozen / "root", machine.threads.parent)
    machine.env["THREADLINE_NOW"] = "2026-08-01T12:00:00Z"
    return machine


def without_new_keys(found, expected):
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: without_new_keys(found[key], expected[key]) for key in expected if key in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return [without_new_keys(*pair) for pair in zip(found, expected, strict=True)]
    return found


def test_the_board_lists_the_same_threads(store, answers):
    assert sorted(row["id"] for row in store.json("board")["threads"]) == answers["board"]
    rows = {row["id"]: row for row in store.json("board", "--all")["threads"]}
    assert {each: (row["title"], row["status"], row["next_action"]) for each, row in rows.items()} == {
        each: (shown["title"], shown["status"], shown["next_action"]) for each, shown in answers["threads"].items()
    }


def test_each_thread_shows_the_same(store, answers):
    for thread_id, expected in answers["threads"].items():
        assert without_new_keys(store.json("show", thread_id), expected) == expected


def test_they_hold_every_type_of_event_and_both_kinds_of_tombstone():
    read = [logs.read(str(path.parent), path.name) for path in HERE.glob("*/root/threads/*/*.jsonl")]
    assert {event["type"] for log in read for event in log.events} >= TYPES
    assert any(log.cuts for log in read) and list(HERE.glob("*/root/tombstones/*.json"))


def test_they_hold_every_field_that_the_manual_names():
    manual = (HERE.parents[1] / "docs" / "format.md").read_text(encoding="utf-8")
    named = set()
    for table in re.findall(r"(?m)(?:^\|.*\n)+", manual[manual.index("## Events") : manual.index("## Replay")]):
        heading, _, *rows = (line.split("|") for line in table.splitlines())
        column = 2 if heading[1].strip() == "`type`" else 1
        named |= {name for row in rows for name in re.findall(r"`(\w+)`", row[column])}
    read = [logs.read(str(path.parent), path.name) for path in HERE.glob("*/root/threads/*/*.jsonl")]
    assert {"superseded", "read_from", "note_keys"} <= named
    assert named - {field for log in read for event in log.events for field in event} == set()


def test_it_is_as_it_was_frozen(frozen):
    checksum = hashlib.sha256()
    for path in sorted(frozen.rglob("*.json*")):
        checksum.update(path.relative_to(frozen).as_posix().encode() + path.read_bytes())
    assert checksum.hexdigest() == CHECKSUMS[frozen.name]
