"""Redaction holds for every form of log, and whichever copies and tombstones have arrived."""

import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.events.test_log import FORMS
from tests.support.histories import as_bytes, folders, log_of
from threadline.features.privacy import log_rewriting
from threadline.features.privacy.unwanted import Unwanted
from threadline.store import heads
from threadline.store.roots import Roots
from threadline.text.strings import decode_file
from threadline.threads import replay
from threadline.threads.projection import projection

numbers = itertools.count()
TS = "2026-07-31T12:00:00.000Z"


class Folder:
    """A thread on disk with these logs."""

    def __init__(self, machine, logs):
        self.root, self.path = Roots().default, machine.threads / f"t{next(numbers)}"
        self.path.mkdir(parents=True)
        self.put(logs)

    def put(self, logs):
        for name, data in logs.items():
            (self.path / name).write_bytes(data)

    def logs(self):
        return {log.name: log.read_bytes() for log in self.path.glob("*.jsonl")}

    def redact(self, words):
        log_rewriting.take_out(self.root, self.path.name, Unwanted(words))
        return self.logs()

    def history(self):
        return heads.history(self.root, self.path.name)


def notes(*texts, **more):
    return as_bytes([{"ts": TS, "type": "note", "text": text, **more} for text in texts])


def texts(logs):
    return [event["text"] for event in replay.history([log_of(data, name) for name, data in logs.items()])]


@pytest.mark.parametrize("form", FORMS)
def test_text_leaves_a_log_of_any_form_and_all_else_stays(machine, form):
    folder = Folder(machine, {"a.jsonl": FORMS[form]})
    before = folder.history()
    left = decode_file(folder.redact("日本語")["a.jsonl"])
    assert "日本語" not in left and "u65e5" not in left
    after = folder.history()
    assert after[0].pop("redacted")
    assert after == [before[0] | {"title": "Café [redacted] 😀"}, *before[1:]]


@given(folders, st.sampled_from(["redis", "日本語", "use"]))
def test_redaction_keeps_ids_and_order_and_a_copy_that_returns_changes_nothing(machine, written, words):
    old = {name: as_bytes(events) for name, events in written.items()}
    folder = Folder(machine, old)
    ids = [event["id"] for event in folder.history()]
    folder.redact(words)
    after = folder.history()
    assert [event["id"] for event in after] == ids
    assert words not in json.dumps(projection(replay.thread_from("t", after)), ensure_ascii=False)
    folder.put({name.replace(".jsonl", ".sync-conflict.jsonl"): data for name, data in old.items()})
    assert folder.history() == after


def test_whichever_files_have_arrived_a_tombstone_hides_its_text(machine):
    folder = Folder(machine, old := {"a.jsonl": notes("key alpha, pin 1234, end", id="A")})
    first = folder.redact("alpha")
    second = folder.redact("1234")
    [one], [two] = first.keys() - old.keys(), second.keys() - first.keys()
    for size in (1, 2, 3):
        for copies in itertools.combinations(enumerate((old, first, second)), size):
            logs = {f"copy{number}.jsonl": each["a.jsonl"] for number, each in copies}
            assert texts(logs | {one: second[one], two: second[two]}) == ["key [redacted], pin [redacted], end"]
            assert "alpha" not in str(texts(logs | {one: second[one]}))
            assert "1234" not in str(texts(logs | {two: second[two]}))


@pytest.mark.parametrize(("there", "left"), [("alpha", "key [redacted], pin 1234"), ("1234", "[redacted]")])
def test_two_machines_redact_one_entry_while_apart(machine, there, left):
    old = {"a.jsonl": notes("key alpha, pin 1234", id="A")}
    ours, theirs = Folder(machine, old).redact("alpha"), Folder(machine, old).redact(there)
    assert texts(theirs | ours | {"conflict.jsonl": theirs["a.jsonl"], "old.jsonl": old["a.jsonl"]}) == [left]


def test_a_tombstone_holds_nothing_that_depends_on_the_words(machine):
    """Two secrets of one length leave the same tombstone, so none can be guessed from it."""

    def tombstone(secret, **more):
        logs = Folder(machine, {"a.jsonl": notes(f"pin {secret}", **more)}).redact(secret)
        [line] = [json.loads(data) for name, data in logs.items() if name != "a.jsonl"]
        return line | {"ts": None, "run": None}

    assert tombstone("1234", id="A") == tombstone("9876", id="A")
    assert len(tombstone("1234")["item"]) == 2


def test_damaged_lines_lose_the_text_too_and_keep_the_rest(machine):
    torn = (
        b'{"ts":"2026-07-31","type":"note","text":"torn caf\\u00e9 pin\n{"type":"note","text":"no time caf\xc3\xa9"}\n'
    )
    twice = b'{"ts":"2026-07-31","type":"note","text":"caf\xc3\xa9","text":"second"}\n'
    left = Folder(machine, {"a.jsonl": torn + twice + notes("kept")}).redact("café")["a.jsonl"]
    assert b"caf" not in left
    assert b"torn [redacted] pin" in left and b"no time [redacted]" in left and left.endswith(notes("kept"))


def test_a_large_log_changes_only_where_it_held_the_text(machine):
    filler = notes("x" * 60_000) * 20
    left = Folder(machine, {"a.jsonl": filler + notes("the secret") + filler}).redact("secret")["a.jsonl"]
    assert left.startswith(filler) and left.endswith(filler) and b"secret" not in left


@pytest.mark.parametrize(
    ("words", "said", "left"),
    [
        ("two\nlines", "on two lines", "on [redacted]"),
        ("hunter2-long", "a title with hunter2…", "a title with [redacted]…"),
        ("act", "[redacted] act", "[redacted] [redacted]"),
        ("a.c", "abc", "abc"),
    ],
)
def test_text_is_found_as_excerpts_hold_it(words, said, left):
    assert Unwanted(words).taken_from(said) == left
