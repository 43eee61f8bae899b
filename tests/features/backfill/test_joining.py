"""Which past sessions are one thread, and where one session is several."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.context import context
from tests.support.transcripts import NOW, Transcript, days_ago
from threadline.features.backfill.backfill import backfill
from threadline.features.backfill.joining import join
from threadline.features.backfill.pieces import Piece
from threadline.threads.replay import thread_from


def place(branch, repo="r"):
    return {"worktree": f"/{repo}", "repo": repo, "branch": branch or "main"}


def piece(day, *, branch="", repo="r", tickets="", in_name="", **facts):
    where = place(branch, repo) | {"tickets": in_name.split()}
    time = days_ago(100 - day)
    return Piece(f"session {day}", time, time, where, tickets=tickets.split(), **facts)


def thread(name, *, branch="", tickets="", closed=None):
    events = [{"type": "open"}, {"type": "bind", "tickets": tickets.split(), **place(branch)}]
    if closed:
        events.append({"type": "status", "value": "closed", "ts": days_ago(100 - closed)})
    return thread_from(name, [{"id": str(n), "ts": days_ago(100)} | event for n, event in enumerate(events)])


def grouped(items):
    """Each group as the positions of its thread and its pieces."""
    pieces = [item for item in items if isinstance(item, Piece)]
    threads = {item.id: item for item in items if item not in pieces}
    positions = []
    for group in join(list(threads.values()), pieces):
        members = [*filter(None, [threads.get(group.thread.id)]), *group.members]
        positions.append(sorted(map(items.index, members)))
    return sorted(positions)


TOGETHER, APART = [[0, 1]], [[0], [1]]
CASES = {
    "a ticket, at any distance": ([piece(0, tickets="A-1"), piece(90, tickets="A-1", repo="s")], TOGETHER),
    "a branch, at any distance": ([piece(0, branch="b"), piece(90, branch="b")], TOGETHER),
    "a branch's name in two repositories": ([piece(0, branch="b"), piece(1, branch="b", repo="s")], APART),
    "a default branch": ([piece(0), piece(1)], APART),
    "a title": ([piece(0, title="Solar SREC check"), piece(1, title="Solar SREC check")], APART),
    "a ticket named second": ([piece(0, tickets="A-1"), piece(1, tickets="A-9 A-1")], TOGETHER),
    "a ticket only mentioned": ([piece(0, tickets="A-1"), piece(1, tickets="A-9 A-1", in_name="A-9")], APART),
    "naming two tickets links nothing": (
        [piece(0, tickets="A-1"), piece(1, tickets="A-2"), piece(2, tickets="A-1 A-2")],
        [[0, 2], [1]],
    ),
    "a fork": ([piece(0), piece(1, origin="session 0")], TOGETHER),
    "a fork on another feature branch": ([piece(0, branch="b"), piece(1, branch="c", origin="session 0")], APART),
    "a thread's branch outweighs another's ticket": (
        [thread("x", tickets="A-1"), thread("y", branch="b"), piece(1, branch="b", tickets="A-1")],
        [[1, 2]],
    ),
    "work before a thread was closed": ([thread("x", branch="b", closed=1), piece(0, branch="b")], TOGETHER),
    "work after it": ([thread("x", branch="b", closed=1), piece(2, branch="b")], [[1]]),
    "a short session joins a later one": ([piece(0, branch="b", slight=True), piece(1, branch="b")], TOGETHER),
    "short sessions make nothing": ([piece(0, branch="b", slight=True), piece(1, branch="b", slight=True)], []),
}


@pytest.mark.parametrize(("items", "groups"), CASES.values(), ids=CASES)
def test_branches_tickets_and_forks(items, groups):
    assert grouped(items) == groups


PIECES = st.builds(
    piece,
    st.integers(0, 9),
    branch=st.sampled_from(["", "b", "c"]),
    tickets=st.sampled_from(["", "", "A-1", "A-2", "A-2 A-1"]),
    asked=st.sampled_from([[], ["go on"], ["Add a dark theme"]]),
    begins_its_session=st.booleans(),
)


@given(st.lists(PIECES, max_size=10, unique_by=lambda piece: piece.began))
def test_each_piece_is_placed_once_with_a_reason_in_any_order(pieces):
    threads = [thread("x", branch="b"), thread("y", tickets="A-1")]
    groups = join(threads, pieces)
    placed = [member for group in groups for member in group.members]
    assert sorted(map(pieces.index, placed)) == list(range(len(pieces)))
    assert all(why for group in groups for why in group.members.values())
    backwards = join(threads[::-1], pieces[::-1])
    assert {tuple(group.members) for group in backwards} == {tuple(group.members) for group in groups}


@pytest.fixture
def past(machine, monkeypatch):
    monkeypatch.setenv("THREADLINE_NOW", NOW)
    repo = machine.repo("src/shop")
    return lambda ago, folder="": Transcript(machine, repo / folder, "main", ago=ago)


def files_by_thread():
    """Of all threads, after a backfill."""
    backfill(context())
    index = context().index
    return sorted(sorted(head.files) for head in index.heads(index.all_threads()))


def totals(session):
    return session.ask("Show totals on the invoice page").edit("totals.py")


@pytest.mark.parametrize(("days_later", "joins"), [(1, True), (4, False)])
def test_go_on_means_finished_work_only_for_three_days(past, days_later, joins):
    totals(past(9)).commit("Show totals").say("It is committed.")
    past(9 - days_later).ask("go on").edit("more.py")
    assert len(files_by_thread()) == (1 if joins else 2)


@pytest.mark.parametrize(("answer", "joins"), [("They are in.", False), ("Still to do:\n- round to cents", True)])
def test_go_on_means_old_edits_only_if_work_was_left(past, answer, joins):
    totals(past(9)).say(answer)
    past(1).ask("go on").edit("more.py")
    assert len(files_by_thread()) == (1 if joins else 2)


def test_go_on_does_not_join_a_thread_that_another_session_was_on(past):
    busy = totals(past(2))
    busy.clock += 3600
    busy.say("The totals are in.")
    past(1.99).ask("go on").edit("more.py")
    assert files_by_thread() == [["more.py"], ["totals.py"]]


def test_go_on_in_a_monorepo_means_the_work_in_that_folder(past):
    past(3, "billing").ask("Show totals on the invoice page").edit("totals.py").say("They are in.")
    past(2, "web").ask("Add a dark theme").edit("theme.css").say("It is in.")
    past(1, "billing").ask("go on").edit("more.py")
    assert files_by_thread() == [["billing/more.py", "billing/totals.py"], ["web/theme.css"]]


def test_a_reply_in_the_middle_of_a_session_is_not_about_another_thread(past):
    totals(past(2)).say("They are in.")
    session = past(1).go(branch="theme").ask("Add a dark theme").edit("theme.css").say("Fix the logo too?")
    session.ask("yes").go(branch="main").edit("logo.svg")
    assert files_by_thread() == [["logo.svg"], ["theme.css"], ["totals.py"]]


def test_requests_that_are_not_stored_still_decide(machine, past):
    machine.configure("[roots.personal]\ncapture = false\n")
    totals(past(3)).say("They are in.")
    past(2).ask("Add a dark theme").edit("theme.css").say("It is in.")
    past(1).ask("go on").edit("toggle.js")
    assert files_by_thread() == [["theme.css", "toggle.js"], ["totals.py"]]


def test_a_plan_that_names_no_session_joins_the_one_that_had_just_ended(past):
    planning = totals(past(1)).say("They are in.")
    heir = past(1)
    heir.clock = planning.clock
    heir.ask("Implement the following plan:\n\n# Rounding\n\nRound half to even.").edit("rounding.py")
    past(0.5).ask("Implement the following plan:\n\n# Dark theme\n\nAdd a toggle.").edit("theme.css")
    assert files_by_thread() == [["rounding.py", "totals.py"], ["theme.css"]]


@pytest.mark.parametrize("in_one_run", [True, False])
def test_a_session_is_cut_into_its_tasks_however_it_grew(past, in_one_run):
    session = totals(past(1)).commit("Show totals").say("It is committed.")
    if not in_one_run:
        backfill(context())
    session.ask("Now add a cookie banner").edit("banner.js").say("It is in.")
    assert files_by_thread() == [["banner.js"], ["totals.py"]]
    assert backfill(context()).threads == []
    session.ask("Make its button bigger").edit("banner.css")
    assert files_by_thread() == [["banner.css", "banner.js"], ["totals.py"]]
