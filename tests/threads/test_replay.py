import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.histories import as_bytes, folders, log_of, written_events, wrongly_typed
from threadline.events.event import COUNT_FIELDS, LIST_FIELDS, NEEDS, STATES, STATUSES, TEXT_FIELDS
from threadline.events.log import all_clean
from threadline.events.loose_json import normalise
from threadline.threads.projection import projection
from threadline.threads.replay import history, replay
from threadline.threads.states import DerivedState

NOW = "2026-08-01T00:00:00.000Z"


def logs_of(folder):
    return [log_of(as_bytes(written), name) for name, written in folder.items()]


def answer(logs):
    return projection(replay("t", logs))


def next_action(*written):
    return answer([log_of(as_bytes(written))])["next_action"]


def set_next(value, ts="2026-07-31T10:00:00Z", **more):
    return {"ts": ts, "type": "set", "field": "next_action", "value": value, **more}


@settings(max_examples=150)
@given(st.lists(st.binary(max_size=30) | wrongly_typed.map(lambda event: json.dumps(event).encode()), max_size=8))
def test_replay_is_total_and_gives_valid_json(lines):
    thread = replay("t", [log_of(b"\n".join(lines))])
    assert json.loads(json.dumps(projection(thread), ensure_ascii=False).encode())["id"] == "t"
    assert DerivedState(thread.head(), NOW).word in (*STATES, *STATUSES)


@pytest.mark.parametrize("wrong", [5, "", True, None, ["x", 1], {"a": 1}, 1e999], ids=str)
def test_any_field_of_any_type_may_hold_the_wrong_kind_of_value(wrong):
    for kind, needs in NEEDS.items():
        right = {"id": "A", "ts": NOW, "type": kind} | dict.fromkeys(needs, "active")
        for key in TEXT_FIELDS | COUNT_FIELDS | LIST_FIELDS:
            log = log_of(as_bytes([right | {key: wrong}]))
            assert log.events or log.damage
            assert DerivedState(replay("t", [log]), NOW).word


@given(folders, st.randoms())
def test_replay_is_independent_of_file_order(folder, random):
    logs = logs_of(folder)
    assert answer(random.sample(logs, len(logs))) == answer(logs)


@given(folders, st.data())
def test_a_copy_of_a_log_or_of_its_start_changes_nothing(folder, data):
    name = data.draw(st.sampled_from(sorted(folder)))
    copy = folder[name][: data.draw(st.integers(0, len(folder[name])))]
    conflict = name.replace(".jsonl", ".sync-conflict-20260731.jsonl")
    assert answer(logs_of(folder | {conflict: copy})) == answer(logs_of(folder))


@given(st.lists(written_events.filter(lambda event: "id" in event), max_size=8))
def test_lines_that_a_merge_repeats_count_once(written):
    assert answer([log_of(as_bytes(written + written))]) == answer([log_of(as_bytes(written))])


@settings(max_examples=150)
@given(wrongly_typed)
def test_the_fast_path_takes_only_what_the_careful_one_would_leave_alone(written):
    event = json.loads(json.dumps({"id": "A", **written}))
    assert not all_clean([event]) or (event["id"] and json.dumps(normalise(event)) == json.dumps(event))


def test_an_empty_id_is_derived_like_a_missing_one():
    written = [{"id": "", "ts": NOW, "type": "note", "text": text} for text in "aba"]
    assert [event["text"] for event in history([log_of(as_bytes(written))])] == list("aba")


def test_a_b_a_ends_at_a():
    assert next_action(set_next("a"), set_next("b"), set_next("a")) == "a"


def test_a_copied_id_with_other_content_is_another_event():
    written = [{"id": "X", "ts": NOW, "type": "note", "text": text} for text in "ab"]
    notes = answer([log_of(as_bytes(written))])["notes"]
    assert [note["text"] for note in notes] == ["a", "b"]
    assert len({note["id"] for note in notes}) == 2


def test_order_outranks_ts_and_a_bare_date_ends_its_day():
    assert next_action(set_next("late", "2020-01-01", order="2026-08-01T00:00:00Z"), set_next("early")) == "late"
    assert next_action(set_next("day", "2026-07-31"), set_next("evening", "2026-07-31T23:00:00Z")) == "day"


def test_what_a_later_release_wrote_is_kept_and_ignored():
    log = log_of(as_bytes([set_next("known", colour="red"), set_next("later", v=2), {"ts": NOW, "type": "vote"}]))
    assert (len(log.events), log.damage, answer([log])["next_action"]) == (3, [], "known")
