"""Logs as people and agents really write them, and as disks damage them."""

import json

import pytest

from tests.support.histories import as_bytes, log_of
from threadline.store import logs
from threadline.threads.replay import history

WRITTEN = [
    {"ts": "2026-07-31T18:04:11Z", "type": "open", "by": "agent", "title": "Café 日本語 😀"},
    {"ts": "2026-07-31T18:04:12Z", "type": "set", "field": "next_action", "value": 'say "{a,}"\nthen, ] go'},
    {"ts": "2026-07-31T18:04:13Z", "type": "decide", "what": "held the fix", "why": "C:\\stale\u2028audit"},
]
LINES = [json.dumps(event, ensure_ascii=False) for event in WRITTEN]
CLEAN = "\n".join(LINES) + "\n"
PRETTY = "\n".join(json.dumps(event, indent=2) for event in WRITTEN)


def with_keys(change):
    return as_bytes([{change(key): value for key, value in event.items()} for event in WRITTEN])


FORMS = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "a BOM on each line": "".join(f"\ufeff{line}\n" for line in LINES).encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-le"),
    "UTF-32": CLEAN.encode("utf-32"),
    "blank lines": ("\n \n" + CLEAN.replace("\n", "\n\n\t\n")).encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "escaped": as_bytes(WRITTEN),
    "pretty": PRETTY.encode(),
    "pretty, as Notepad saves it": PRETTY.replace("\n", "\r\n").encode("utf-16"),
    "an array": json.dumps(WRITTEN).encode(),
    "a pretty array": json.dumps(WRITTEN, indent=2).encode(),
    "an array with a trailing comma": ("[\n" + "".join(f"{line},\n" for line in LINES) + "]\n").encode(),
    "a comma after each line": CLEAN.replace("\n", ",\n").encode(),
    "a comma before each brace": CLEAN.replace("}\n", ",}\n").encode(),
    "upper-case keys": with_keys(str.upper),
    "title-case keys": with_keys(str.title),
    "upper-case types": as_bytes([event | {"type": event["type"].upper()} for event in WRITTEN]),
    "keys in another order": as_bytes([dict(reversed(event.items())) for event in WRITTEN]),
    "nulls": as_bytes([event | {"id": None, "session": None} for event in WRITTEN]),
    "conflict markers": f"{LINES[0]}\n<<<<<<< HEAD\n{LINES[1]}\n||||||| a1\n=======\n{LINES[2]}\n>>>>>>> b\n".encode(),
    "conflict markers and CRLF": f"<<<<<<< a\n=======\n{CLEAN}>>>>>>> b\n".replace("\n", "\r\n").encode(),
    "a code fence": f"```json\n{CLEAN}```\n".encode(),
}


def read(tmp_path, data):
    (tmp_path / "a.jsonl").write_bytes(data)
    return logs.read(str(tmp_path), "a.jsonl")


@pytest.mark.parametrize("form", FORMS)
def test_it_reads_as_the_clean_log_does(tmp_path, form):
    log = read(tmp_path, FORMS[form])
    assert log.damage == []
    assert log.events == log_of(CLEAN.encode()).events
    assert log.events[1]["value"] == WRITTEN[1]["value"]


@pytest.mark.parametrize(
    "form", ["BOM", "CRLF", "UTF-16", "blank lines", "upper-case keys", "conflict markers", "a comma before each brace"]
)
def test_what_fits_on_a_line_is_read_in_a_large_log_too(tmp_path, form):
    padding = " " * 600_000 + "\n"
    log = read(tmp_path, FORMS[form] + (2 * padding).encode("utf-16-le" if form == "UTF-16" else "utf-8"))
    assert (log.damage, log.events) == ([], log_of(CLEAN.encode()).events)


@pytest.mark.parametrize(
    "ts",
    [
        *("2026-07-31T20:04:11+02:00", "2026-07-31T13:04:11-0500", "2026-07-31 20:04:11 +02:00"),
        *("2026-07-31 18:04:11Z", "2026-07-31T18:04:11", "2026-07-31 18:04:11", "2026-07-31 18:04:11 UTC"),
        *("2026-07-31t18:04:11z", "2026/07/31 18:04:11", "2026-07-31T18:04:11.0000000Z", "20260731T180411Z"),
        *(1785521051, 1785521051.0, 1785521051000, 1785521051000000, "1785521051"),
    ],
)
def test_a_time_is_an_instant_and_utc_when_it_has_no_zone(ts):
    assert log_of(as_bytes([{"ts": ts, "type": "open"}])).events[0]["ts"] == "2026-07-31T18:04:11.000Z"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"ts":"01/02/2026","type":"note","text":"x"}', '"ts" is not a clear time: 01/02/2026'),
        ('{"ts":2026,"type":"note","text":"x"}', '"ts" is not a clear time'),
        ('{"type":"note","text":"x"}', '"ts" is missing'),
        ('{"ts":"2026-07-31","text":"x"}', '"type" is missing'),
        ('{"ts":"2026-07-31","type":"note","text":"x","TEXT":"y"}', '"text" is given twice'),
        ('{"ts":"2026-07-31","type":"note","txt":"x"}', 'a "note" event needs "text"'),
        ('{"ts":"2026-07-31","type":"status","value":"done"}', '"done" is not a status'),
        ("{'ts':'2026-07-31','type':'note','text':'x'}", "not valid JSON"),
    ],
)
def test_what_is_ambiguous_is_reported_with_its_cause(line, cause):
    log = log_of(f"{LINES[0]}\n{line}\n{LINES[2]}\n".encode())
    assert [event["type"] for event in log.events] == ["open", "decide"]
    assert [(fault["file"], fault["line"]) for fault in log.damage] == [("a.jsonl", 2)]
    assert cause in log.damage[0]["problem"]


@pytest.mark.parametrize(
    "data",
    [
        f"junk {LINES[0]} more\n{LINES[1]}\n{LINES[2]}".encode(),
        f'{{"ts":"2026-07-31T18:0{LINES[0]}\n{LINES[1]}\n{LINES[2]}'.encode(),
        b"\0" * 50 + CLEAN.encode(),
    ],
    ids=["junk around an object", "a torn write before it", "NULs after a power cut"],
)
def test_what_can_be_recovered_is_and_the_line_is_named(data):
    log = log_of(data)
    assert log.events == log_of(CLEAN.encode()).events
    assert [fault["line"] for fault in log.damage] == [1]


def test_a_wait_whose_time_is_unclear_is_kept_and_reported():
    log = log_of(as_bytes([{"ts": "2026-07-31", "type": "wait", "text": "a reply", "until": "03/08/2026"}]))
    assert log.events[0]["text"] == "a reply"
    assert '"until" is not a clear time: 03/08/2026' in log.damage[0]["problem"]


def test_a_bad_byte_in_a_text_costs_only_that_letter():
    log = log_of('{"ts":"2026-07-31","type":"note","text":"café – ok"}'.encode("cp1252"))
    assert (log.events[0]["text"], [fault["line"] for fault in log.damage]) == ("café – ok", [1])


def test_utf_8_appended_to_a_utf_16_log_is_not_lost_in_silence(tmp_path):
    log = read(tmp_path, f"{LINES[0]}\r\n".encode("utf-16") + f"{LINES[1]}\n".encode())
    assert log.events[0]["type"] == "open"
    assert len(log.events) == 2 or log.damage


SMALL = [
    b'{"id":"A","ts":1785521051,"type":"open"}\n',
    b'{"ts":"2026-08-01","type":"ask","text":"\xc3\xa9\\""}\n',
]


def spoiled(data):
    for at in range(len(data)):
        yield at, data[:at] + data[at + 1 :]
        for byte in range(256):
            yield at, data[:at] + bytes([byte]) + data[at + 1 :]
            yield at, data[:at] + bytes([byte]) + data[at:]


@pytest.mark.long
def test_every_single_byte_change_insertion_and_removal_costs_at_most_its_line():
    data = b"".join(SMALL)
    expected = log_of(data).events
    assert len(expected) == 2
    for at, changed in spoiled(data):
        line = data.count(b"\n", 0, at)
        log = log_of(changed)
        for number, event in enumerate(expected):
            assert number == line or event in log.events, changed
        if len(log.events) < 2:
            parts = {line + 1, line + 1 + (changed[at] == ord("\n"))}
            assert log.damage and {fault["line"] for fault in log.damage} <= parts, changed


def test_a_log_cut_at_any_byte_keeps_every_whole_line_and_names_the_torn_one():
    data = b"".join(SMALL)
    for size in range(len(data)):
        log, whole = log_of(data[:size]), data.count(b"\n", 0, size + 1)
        assert history([log]) == log_of(data).events[:whole]
        torn = size and b"\n" not in data[size - 1 : size + 1]
        assert [fault["line"] for fault in log.damage] == ([whole + 1] if torn else [])
