"""The commits that were made in one checkout, on any branch. Those that it only fetched are other people's."""

from typing import NamedTuple

from threadline.git import branches, run
from threadline.git.layout import uses_jj
from threadline.git.place import Place
from threadline.git.reflog import moves_of

_MOST_COMMITS = 50
_LEAVES_THE_WORK = ("checkout:", "reset:")


class LocalCommit(NamedTuple):
    hash: str
    time: int
    files: set[str]
    tip: str  # where its branch stood when the checkout left it, or stands now


def made_since(place: Place, since: float, last_seen: str) -> list[LocalCommit]:
    """The first commits from that time on, oldest first.

    jj keeps no reflog of commits, and git's can be switched off. Then they are those after the commit `last_seen`.
    """
    moves = moves_of(place.checkout.private, "HEAD") if place.checkout else []
    if moves and not uses_jj(place.folder):
        tips = _tips_of_commits(place, [move for move in moves if move[1] >= int(since)])
    elif branches.is_hash(last_seen):
        listing = run.ask(place.folder, "rev-list", "--reverse", f"{last_seen}..HEAD", "--") or ""
        tips = {commit: commit for commit in listing.split()}
    else:
        return []
    return _described(place, tips) if tips else []


def _tips_of_commits(place: Place, moves: list[tuple[str, float, str]]) -> dict[str, str]:
    """Each commit that these moves of HEAD made, with its tip. A move ends where the next one begins."""
    if not any(message.startswith("commit") for _, _, message in moves):
        return {}
    moved_to = tip = branches.tip(place) or ""
    tips = {}
    for moved_from, _, message in reversed(moves):
        if message.startswith("commit") and branches.is_hash(moved_to):
            tips[moved_to] = tip
        elif message.startswith(_LEAVES_THE_WORK):
            tip = moved_from
        moved_to = moved_from
    return dict(reversed(tips.items()))


def _described(place: Place, tips: dict[str, str]) -> list[LocalCommit]:
    show = ("log", "--no-walk=unsorted", "--ignore-missing", "--root", "--name-only", "--no-renames", "-z")
    listing = run.ask(place.folder, *show, "--format=%x00%x00%H %ct", *list(tips)[:_MOST_COMMITS], "--") or ""
    commits = []
    for entry in filter(None, listing.split("\0\0")):
        header, _, names = entry.strip("\0").partition("\0")
        commit, _, time = header.partition(" ")
        if commit in tips:
            commits.append(LocalCommit(commit, int(time), set(names.removeprefix("\n").split("\0")), tips[commit]))
    return commits


def tips_holding(place: Place, commit: LocalCommit) -> list[str]:
    """The ends of the branches that the commit is or was on, since a squash is recognised only by a whole branch."""
    listing = run.ask(
        place.folder, "for-each-ref", "--count=3", "--format=%(objectname)", "--contains", commit.hash, "refs/heads"
    )
    return list(dict.fromkeys([commit.tip, *(listing or "").split()]))
