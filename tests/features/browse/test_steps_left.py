from threadline.features.browse.steps_left import closest_first, steps_left
from threadline.threads.replay import thread_from
from threadline.threads.states import DerivedState

NOW = "2026-08-01T12:00:00.000Z"
PR = "https://github.com/acme/orders/pull/12"
PLACE = {"worktree": "/src/orders", "branch": "fix/login"}
NEXT = {"type": "set", "field": "next_action", "value": "Tag the release"}


def derived(name, *events, day="01"):
    stamped = [
        {"id": str(n), "ts": f"2026-08-{day}T10:00:{n:02}.000Z", "by": "agent"} | e for n, e in enumerate(events)
    ]
    return DerivedState(thread_from(name, stamped), NOW.replace("-01T", "-02T"))


def branch(**facts):
    return [{"type": "bind", **PLACE}, {"type": "evidence", "commit": "abc1234", "worked": True, **PLACE, **facts}]


def pr(**facts):
    return [*branch(), {"type": "link", "kind": "pr", "ref": PR, "status": "open", **facts}]


def test_the_further_the_work_has_come_the_closer_it_is():
    expected = [
        derived("merged", NEXT, *pr(status="merged", own=True)),
        derived("approved", NEXT, *pr(review="approved", checks="passed")),
        derived("in-review", *pr(review="pending")),
        derived("pushed", NEXT, *branch()),
        derived("committed", *branch(unpushed=2)),
        derived("edited", NEXT, *branch(dirty=3)),
        derived("edited-and-blocked", *branch(dirty=3), {"type": "block", "text": "staging is down"}),
        derived("only-planned", NEXT),
    ]
    for given in (expected, expected[::-1]):
        assert [left.derived for left in closest_first(given)] == expected


def test_the_latest_of_two_equals_is_first():
    found = closest_first([derived("older", NEXT), derived("newer", NEXT, day="02")])
    assert [left.derived.thread.id for left in found] == ["newer", "older"]


def test_the_steps_come_in_the_order_of_the_work():
    found = derived(
        "all",
        {"type": "link", "kind": "ticket", "ref": "ORD-7", "status": "In Progress"},
        {"type": "link", "kind": "ticket", "ref": "ORD-8", "status": "Done"},
        *pr(checks="failed", review="pending"),
        *branch(dirty=1, unpushed=1),
        {"type": "set", "field": "summary", "value": "Done: the parser. Left: tag the release; write the docs."},
        NEXT,
        {"type": "ask", "text": "Which region?", "imported": "page"},
        {"type": "wait", "kind": "human", "text": "a reply"},
        {"type": "wait", "kind": "time", "text": "the night", "until": NOW},
        {"type": "block", "text": "staging is down"},
    )
    assert steps_left(found).steps == (
        *("unblock: staging is down", "wait for: a reply", "get an answer: [imported] Which region?"),
        *("Tag the release", "write the docs", "commit the changes", "push"),
        *(f"fix the checks of {PR}", f"get a review of {PR}", f"merge {PR}", "finish ORD-7"),
    )


def test_a_summary_with_nothing_left_adds_no_step():
    for summary in ("Done: all. Left: nothing.", "Moved the menu to the left: it fits now"):
        assert steps_left(derived("done", {"type": "set", "field": "summary", "value": summary})).steps == ()
