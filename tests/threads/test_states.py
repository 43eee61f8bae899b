"""The five states, as a table."""

import pytest

from threadline.events.event import position
from threadline.events.loose_json import normalise
from threadline.text import times
from threadline.threads.replay import thread_from
from threadline.threads.states import DerivedState

NOW = "2026-08-01T00:00:00.000Z"
PR = "https://github.com/acme/orders/pull/12"


def ago(days):
    return times.shifted(NOW, -days * times.DAY)


def said(kind, days=1, /, **fields):
    return {"type": kind, "ts": ago(days), "by": "agent", **fields}


def tool(kind, days=1, /, **fields):
    return said(kind, days, by="tool", **fields)


def edit(days=1, **fields):
    return tool("heartbeat", days, session="s", **{"files": ["a.py"], **fields})


def git(days=1, branch="fix", **facts):
    return tool("evidence", days, worktree="/w", branch=branch, **facts)


def pr(status, days=1, ref=PR, by="tool", **fields):
    return said("link", days, by=by, kind="pr", ref=ref, status=status, **fields)


def ticket(status=None, days=1, ref="ORD-1"):
    return said("link", days, kind="ticket", ref=ref, status=status)


def next_action(days=1):
    return said("set", days, field="next_action", value="deploy")


BRANCH = tool("bind", 50, worktree="/w", branch="fix")
MAIN = tool("bind", 50, worktree="/w", branch="main", default=True)
TALK = tool("heartbeat", session="s", request="why?", requests=5)
DIRTY, SEEN = git(0.1, dirty=2), tool("attach", 0.01, session="t")
MERGED = [BRANCH, edit(2), git(worked=True, merged="merged")]
ON_MAIN = [MAIN, edit(2), git(branch="main", merged="commits")]
KEPT = [said("wait", 30, kind="human", text="reply"), said("block", 30, text="flaky"), said("ask", 30, text="which?")]


def thread_of(history):
    whole = [normalise(each) | {"id": f"E{n}"} for n, each in enumerate([tool("open", 60), *history])]
    return thread_from("t", sorted(whole, key=position))


def derived(history, now=NOW, **facts):
    return DerivedState(thread_of(history).head(), now, **facts)


OF_A_MERGE = {"type": "open", "ts": ago(61), "source": "merge"}
TABLE = {
    "an imported override": ([said("state", value="complete", imported="k")], "complete", "imported"),
    "a merged PR with no kind": ([said("link", ref=PR, status="merged")], "complete", "PR"),
    "an old open pull request": ([said("link", 30, kind="pull request", ref=PR, status="open")], "loose_ends", ""),
    "an issue": ([said("link", 30, kind="issue", ref="ORD-1")], "todo", "no work"),
    "a ticket done before a merge": ([OF_A_MERGE, ticket("Done", 70), edit()], "open", ""),
    "a ticket done after a merge": ([OF_A_MERGE, ticket("Done"), edit()], "complete", "ticket"),
    "a branch landed before a merge": ([OF_A_MERGE, git(merged="merged", merged_at=ago(70)), edit()], "open", ""),
    "a branch landed after a merge": (
        [OF_A_MERGE, git(70, "old", merged="merged"), git(merged="merged")],
        "complete",
        "",
    ),
    "a ticket": ([ticket("In Progress")], "todo", "no work"),
    "a ticket of unknown status, however old": ([ticket(days=50), said("note", 40, text="x")], "todo", "no work"),
    "a ticket on main": ([MAIN, ticket()], "todo", "no work"),
    "one ticket of two done": ([ticket("Done"), ticket(ref="ORD-2")], "todo", "no work"),
    "a ticket and edits": ([ticket(), edit()], "open", "last 3 days"),
    "a ticket and a commit": ([ticket(), tool("heartbeat", session="s", commits=["0a1b2c3 x"])], "open", ""),
    "a ticket and a branch": ([ticket(), BRANCH], "open", ""),
    "a ticket and a PR": ([ticket(), pr("open")], "open", ""),
    "an entry alone is work": ([said("note", 2.99, text="x")], "open", ""),
    "quiet for 3 days": ([edit(3)], "loose_ends", "3 days"),
    "quiet for almost 21": ([said("note", 20.99, text="x")], "loose_ends", "20 days"),
    "refresh and attaching are no activity": ([edit(4), git(commit="a"), pr("open"), SEEN], "loose_ends", "4 days"),
    "quiet for 21 days": ([next_action(21)], "forgotten", "21 days"),
    "quiet, with an open PR": ([edit(30), pr("open")], "loose_ends", ""),
    "quiet, with a PR in review": ([edit(30), pr("In Review")], "loose_ends", ""),
    "quiet, with uncommitted files": ([edit(30), DIRTY], "loose_ends", ""),
    "quiet, with others' uncommitted files": ([edit(30), git(dirty=2, own_dirty=0)], "forgotten", ""),
    "a conversation": ([TALK], "forgotten", "conversation"),
    "a conversation about a ticket": ([TALK | {"tickets": ["ORD-1"]}], "todo", ""),
    "the same on a branch": ([BRANCH, TALK | {"tickets": ["ORD-1"]}], "open", ""),
    "captured, and gone": ([BRANCH, edit(), git(gone=True)], "forgotten", "gone"),
    "declared, and gone": ([BRANCH, next_action(), git(gone=True)], "open", ""),
    "declared, gone and quiet": ([BRANCH, next_action(5), git(gone=True)], "open", "cannot tell"),
    "declared, and long gone": ([BRANCH, next_action(30), git(gone=True)], "forgotten", "gone"),
    "gone and quiet, with a PR": ([BRANCH, edit(5), pr("open"), git(gone=True)], "loose_ends", ""),
    "gone, with a PR": ([BRANCH, edit(), pr("open"), git(gone=True)], "open", ""),
    "one place of two gone": ([BRANCH, MAIN, edit(), git(gone=True)], "open", ""),
    "a PR merged, and nothing after": (
        [edit(3), pr("merged", merged_at=ago(2)), DIRTY],
        "complete",
        "nothing happened",
    ),
    "a PR said to be merged": ([edit(3), pr("Merged", by="agent"), DIRTY], "complete", "nothing happened"),
    "a PR merged, then edits": ([edit(1.5), pr("merged", merged_at=ago(2)), DIRTY], "open", ""),
    "its own PR merged, then edits": ([pr("merged", 2, own=True), edit(), DIRTY], "complete", "its PR is merged"),
    "its own PR merged, another open": ([pr("merged", own=True), pr("draft", ref=f"{PR}3"), edit()], "open", ""),
    "its own PR merged, another unknown": ([pr("merged", own=True), pr(None, ref=f"{PR}3"), edit()], "open", ""),
    "one PR, spelled twice": ([pr("open", 2, ref=f"{PR}/files"), pr("merged", own=True)], "complete", ""),
    "its PRs closed": ([pr("closed", 2), edit()], "complete", "merged or closed"),
    "its PRs closed, files uncommitted": ([pr("closed", 2), edit(), DIRTY], "open", ""),
    "its ticket done": ([ticket("Won’t Do"), edit()], "complete", "ticket is done"),
    "its ticket done, files uncommitted": ([ticket("Done"), edit(), DIRTY], "open", ""),
    "its branch merged": (MERGED, "complete", "was merged"),
    "its branch squashed": ([edit(30), git(merged="squashed", gone=True)], "complete", "squash-merged"),
    "its branch merged, files uncommitted": ([edit(), git(merged="rebased", dirty=1)], "open", ""),
    "one branch of two merged": ([*MERGED, git(branch="more", worked=True)], "open", ""),
    "its commits on main": (ON_MAIN, "complete", "nothing is noted"),
    "on main, with a next action": ([*ON_MAIN, next_action()], "open", ""),
    "on main, with todos": ([*ON_MAIN, edit(todos=["test it"])], "open", ""),
    "on main, cut off": ([*ON_MAIN, tool("detach", session="s", cut_off=True)], "open", ""),
    **{f"merged, with a {each['type']}": ([*MERGED, each], "open", "") for each in KEPT},
    **{f"quiet, with a {each['type']}": ([each], "loose_ends", "") for each in KEPT},
    "merged, its wait resolved": ([*MERGED, KEPT[0], said("resolve", item="reply")], "complete", ""),
    "merged, its wait ended unseen": ([*MERGED, KEPT[0], tool("resolve", item="reply")], "open", ""),
    "merged, its wait ended and seen": ([*MERGED, KEPT[0], tool("resolve", item="reply"), SEEN], "complete", ""),
    "an override": ([*MERGED, said("state", 0.5, by="human", value="todo"), git(0.2), SEEN], "todo", "by hand"),
    "an override, then activity": ([said("state", 2, by="human", value="complete"), edit()], "open", ""),
}


@pytest.mark.parametrize(("history", "state", "reason"), TABLE.values(), ids=TABLE)
def test_the_state_and_its_reason(history, state, reason):
    found = derived(history)
    assert found.state == state
    assert found.reason and reason in found.reason


@pytest.mark.parametrize(
    ("history", "running", "working"),
    [
        ([said("state", by="human", value="forgotten")], "forgotten", "forgotten"),
        (MERGED, "complete", "open"),
        ([ticket()], "todo", "open"),
        ([edit(30)], "forgotten", "open"),
        ([edit(5)], "open", "open"),
        ([TALK], "open", "open"),
    ],
)
def test_the_first_match_wins_beside_a_session(history, running, working):
    assert derived(history, running=True).state == running
    assert derived(history, running=True, working=True).state == working


def test_a_complete_thread_with_a_next_action_is_listed_for_seven_days():
    history = [*MERGED, next_action(2)]
    assert [derived(history, ago(-days)).listed for days in (0, 5.9, 6)] == [True, True, False]
    assert not derived(MERGED).listed


@pytest.mark.parametrize("history", [*(row[0] for row in TABLE.values()), [*MERGED, next_action()]])
def test_nothing_changes_before_the_time_that_the_index_is_told(history):
    now = derived(history)
    then = derived(history, times.shifted(min(now.changes_at(), ago(-400)), -1))
    assert (then.word, then.listed, then.rank) == (now.word, now.listed, now.rank)


@pytest.mark.parametrize("subject", [PR, f"{PR}/files", "the fix (github.com/Acme/orders/pull/12).", "PR #12", "12"])
def test_a_wait_for_a_pr_ends_however_it_is_spelled(subject):
    history = [BRANCH | {"repo": "github.com/acme/orders"}, said("wait", 2, kind="pr", text=subject)]
    assert derived([*history, pr("open"), pr("merged", ref=f"{PR}3")]).waits
    ended = derived([*history, pr("merged")])
    assert (ended.waits, ended.wait_ended, ended.state) == ([], True, "open")


def test_a_wait_for_a_time_ends_by_the_clock_and_is_news_until_seen():
    history = [said("wait", 30, kind="time", text="the freeze", until=ago(1))]
    assert derived(history, ago(2)).waits
    assert derived(history, ago(2)).changes_at() == ago(1)
    assert [news["text"] for news in derived(history).news] == ["the wait for the freeze ended: the time has come"]
    assert [derived(history).state, derived([*history, SEEN]).state] == ["loose_ends", "forgotten"]


def test_news_keeps_an_ended_wait_first_and_only_what_still_holds():
    history = [KEPT[0], tool("resolve", 9, item="reply", note="done"), pr("open", 8, checks="failed")]
    history += [git(7, commit=digit * 7) for digit in "0123456789abcdef"] + [pr("open", 1, checks="passed")]
    assert [news["text"] for news in DerivedState(thread_of(history), NOW).news] == [
        "the wait for reply ended: done",
        f"{PR} checks passed",
        "new commits on fix: 0000000..fffffff",
    ]
    assert derived(history).wait_ended
