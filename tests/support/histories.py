"""Hypothesis strategies for logs. Few ids, texts and times, so that events collide and refer to each other."""

import json

from hypothesis import strategies as st

from threadline.events.event import COUNT_FIELDS, LIST_FIELDS, STATES, STATUSES, TEXT_FIELDS
from threadline.events.log import Log

texts = st.sampled_from(["a", "b", "use redis", "naïve 日本語", " "])
ids = st.sampled_from(["A", "B", "C", "D", "E", "F"])
stamps = st.sampled_from([f"2026-07-{day}T12:00:00.000Z" for day in (28, 29, 30, 31)] + ["2027-07-31T12:00:00.000Z"])
places = {"worktree": st.sampled_from(["/w", "/x"]), "branch": st.sampled_from(["main", "fix"])}
sessions = {"session": st.sampled_from(["s1", "s2"])}
captured = {"request": texts, "files": st.lists(texts, max_size=2), "edits": st.integers(0, 3), "dirty": st.just(1)}


def shaped(kind, optional=None, /, **fields):
    return st.fixed_dictionaries({"type": st.just(kind), **fields}, optional=optional or {})


def drafts(references=ids):
    return st.one_of(
        shaped("open", title=texts),
        shaped("set", field=st.sampled_from(["next_action", "title", "goal"]), value=texts),
        shaped("decide", {"replaces": references | texts}, what=texts, why=texts),
        shaped("wait", kind=st.just("human"), text=texts),
        *(shaped(kind, text=texts) for kind in ("block", "ask", "note")),
        shaped("resolve", item=references | texts),
        shaped("retract", item=references),
        *(shaped(kind, **places) for kind in ("bind", "unbind")),
        shaped("evidence", commit=st.sampled_from(["1" * 40, "2" * 40]), **places),
        shaped("link", {"status": st.sampled_from(["open", "merged"])}, kind=st.just("pr"), ref=texts),
        shaped("status", value=st.sampled_from(STATUSES)),
        shaped("state", value=st.sampled_from(STATES)),
        shaped("attach", places, **sessions),
        *(shaped(kind, captured, **sessions) for kind in ("heartbeat", "detach")),
        shaped("of-a-later-release", text=texts),
    )


envelopes = st.fixed_dictionaries(
    {"ts": stamps}, optional={"id": ids, "order": stamps, "by": st.sampled_from(["human", "agent", "tool"])}
)
written_events = st.builds(lambda envelope, draft: envelope | draft, envelopes, drafts())
folders = st.dictionaries(
    st.sampled_from(["a.jsonl", "b.jsonl", "c.jsonl"]), st.lists(written_events, max_size=10), min_size=1
)

any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | texts | stamps,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=4,
)
_KEYS = sorted(TEXT_FIELDS | COUNT_FIELDS | LIST_FIELDS | {"key", "pinned", "redacted", "gone"})
wrongly_typed = st.builds(
    lambda event, wrong: event | wrong, written_events, st.dictionaries(st.sampled_from(_KEYS), any_json, max_size=3)
)


def as_bytes(written):
    return "".join(json.dumps(event) + "\n" for event in written).encode()


def log_of(data, name="a.jsonl"):
    return Log(name).read([data], len(data))
