import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadline.features.backfill.joining import Piece, join
from threadline.text.times import DAY


def piece(day, *, branch="", repo="r", files="", tickets="", **facts):
    branches = [(repo, branch)] if branch else []
    span = (day * DAY, day * DAY)
    return Piece([span], branches=branches, repos={repo}, files=set(files.split()), tickets=tickets.split(), **facts)


def grouped(pieces):
    """Each group as the positions of its pieces."""
    found = ([*filter(None, [group.existing]), *group.members] for group in join(pieces))
    return sorted(sorted(map(pieces.index, group)) for group in found)


TOGETHER, APART = [[0, 1]], [[0], [1]]
CASES = {
    "a ticket, at any distance": ([piece(0, tickets="A-1"), piece(90, tickets="A-1", repo="s")], TOGETHER),
    "a branch, at any distance": ([piece(0, branch="b"), piece(90, branch="b")], TOGETHER),
    "a branch's name in two repositories": ([piece(0, branch="b"), piece(0, branch="b", repo="s")], APART),
    "files, 3 days apart": ([piece(0, files="a b"), piece(3, files="a b")], TOGETHER),
    "files, just over": ([piece(0, files="a b"), piece(3.001, files="a b")], APART),
    "files of two repositories": ([piece(0, files="a b"), piece(0, files="a b", repo="s")], APART),
    "one file": ([piece(0, files="a"), piece(0, files="a")], APART),
    "two files of many": ([piece(0, files="a b c d e"), piece(0, files="a b f g h")], APART),
    "files on two branches": ([piece(0, files="a b", branch="b"), piece(0, files="a b", branch="c")], APART),
    "files for two tickets": ([piece(0, files="a b", tickets="A-1"), piece(0, files="a b", tickets="A-2")], APART),
    "titles": ([piece(0, title="Solar SREC check"), piece(3, title="Check the solar SRECs")], TOGETHER),
    "titles, too late": ([piece(0, title="Solar SREC check"), piece(4, title="Solar SREC check")], APART),
    "titles that say nothing": ([piece(0, title="Fix the tests"), piece(0, title="Fix the tests")], APART),
    "a ticket named second": ([piece(0, tickets="A-1"), piece(1, tickets="A-9 A-1")], TOGETHER),
    "a ticket only mentioned": ([piece(0, tickets="A-1"), piece(1, tickets="A-9 A-1", ticket_is_sure=True)], APART),
    "a later session links two": (
        [piece(0, branch="b"), piece(1, tickets="A-1"), piece(2, branch="b", tickets="A-1")],
        [[0, 1, 2]],
    ),
    "naming two tickets links nothing": (
        [piece(0, tickets="A-1"), piece(1, tickets="A-2"), piece(2, tickets="A-1 A-2")],
        [[0, 2], [1]],
    ),
    "a thread's branch outweighs another's ticket": (
        [piece(0, thread="x", tickets="A-1"), piece(0, thread="y", branch="b"), piece(1, branch="b", tickets="A-1")],
        [[1, 2]],
    ),
    "work before a thread was closed": ([piece(0, thread="x", branch="b", closed=DAY), piece(0, branch="b")], TOGETHER),
    "work after it": ([piece(0, thread="x", branch="b", closed=DAY), piece(2, branch="b")], [[1]]),
    "a short session joins a later one": ([piece(0, branch="b", slight=True), piece(1, branch="b")], TOGETHER),
    "short sessions make nothing": ([piece(0, branch="b", slight=True), piece(1, branch="b", slight=True)], []),
}


@pytest.mark.parametrize(("pieces", "groups"), CASES.values(), ids=CASES)
def test_the_rules(pieces, groups):
    assert grouped(pieces) == groups


PIECES = st.builds(
    piece,
    st.integers(0, 9),
    branch=st.sampled_from(["", "b", "c"]),
    files=st.sampled_from(["", "a", "a b", "c"]),
    tickets=st.sampled_from(["", "", "A-1", "A-2", "A-2 A-1"]),
    thread=st.sampled_from(["", "", "", "x", "y"]),
)


@given(st.lists(PIECES, max_size=10, unique_by=lambda each: each.thread or each.began))
def test_each_piece_is_placed_once_with_a_reason_in_any_order(pieces):
    groups = join(pieces)
    placed = [member for group in groups for member in group.members]
    assert sorted(map(pieces.index, placed)) == [at for at, each in enumerate(pieces) if not each.thread]
    assert all(why for group in groups for why in group.members.values())
    assert {tuple(group.members) for group in join(pieces[::-1])} == {tuple(group.members) for group in groups}
