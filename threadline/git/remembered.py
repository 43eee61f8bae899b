"""Whether a commit is merged or pushed, without starting git while the refs that decide it have not moved."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable
from typing import Any

from threadline.events.schema import HowMerged
from threadline.git import branches, layout, merged, run, status
from threadline.git.place import Place
from threadline.git.reflog import Reflog
from threadline.system import cache, files, paths

Marks = list[tuple[str, int, int]]

_MOST_ANSWERS = 200  # for each repository


def how_merged(place: Place, commit: str) -> HowMerged | None:
    merge = merge_of(place, commit)
    return merge.how if merge else None


def merge_of(place: Place, commit: str, reflog: Reflog | None = None) -> merged.Merge | None:
    """As `merged.dated_merge`. `reflog` is that of the branch whose tip this commit is."""
    if not branches.is_hash(commit):
        return None
    marks = _marks(place, _default_refs(place))
    if reflog and marks and _committed_since(place, reflog, marks):
        return None

    def ask() -> tuple[object, ...]:  # a cache holds only plain data
        return tuple(merged.dated_merge(place.folder, commit) or ())

    try:
        answer = _remembered(place, f"merge of {commit}", marks, ask)
    except run.GitUnavailable as failure:
        place.failure = failure
        return None
    return merged.Merge(*answer) if answer else None


def _committed_since(place: Place, reflog: Reflog, default_marks: Marks) -> bool:
    """True if the branch's tip was committed after the default branches last moved, and so cannot be in them."""
    _, committed_at, message = reflog.last
    if not message.startswith("commit: "):
        return False
    moved = max(mark[2] for mark in default_marks)
    written = _marks(place, [f"logs/refs/heads/{reflog.branch}"], only_those=True)
    return bool(written) and moved < min(written[0][2], (committed_at + 1) * 1e9)


def unpushed(place: Place, commit: str) -> int:
    # git replaces a ref by renaming, which its folder's time shows.
    common = common_folder(place)
    folders = [os.path.relpath(folder, common) for folder, _, _ in os.walk(f"{common}/refs/remotes")]
    marks = _marks(place, [*folders, *_default_refs(place), "config"])
    return int(_remembered(place, f"unpushed {commit}", marks, lambda: status.unpushed(place.folder, commit)))


def marks_of_branch(place: Place, branch: str) -> Marks:
    """What changes when this branch or a default one moves, or the checkout switches to it, stages or discards."""
    names = [*_default_refs(place), f"refs/heads/{branch}"]
    names += [f"refs/remotes/{remote}/{branch}" for remote in _remotes(place)]
    if place.checkout and place.key[1] == branch:
        private = os.path.relpath(place.checkout.private, place.checkout.common)
        names += [f"{private}/HEAD", f"{private}/index"]
    return _marks(place, names)


def common_folder(place: Place) -> str:
    """Where the refs are. A place with no checkout stands for a bare clone."""
    return place.checkout.common if place.checkout else place.folder


def _remotes(place: Place) -> list[str]:
    return sorted(files.names_in(f"{common_folder(place)}/refs/remotes"))


def _default_refs(place: Place) -> list[str]:
    folders = ["refs/heads", *(f"refs/remotes/{remote}" for remote in _remotes(place))]
    names = sorted({"HEAD", *layout.DEFAULT_NAMES, *place.default_names})
    return [f"{folder}/{name}" for folder in folders for name in names]


def _marks(place: Place, names: list[str], only_those: bool = False) -> Marks:
    """Any ref may also be packed, or in a reftable."""
    marks = []
    for name in names if only_those else (*names, "packed-refs", "reftable/tables.list", "shallow"):
        try:
            found = os.stat(f"{common_folder(place)}/{name}")
        except (OSError, ValueError):
            continue
        marks.append((name, found.st_ino, found.st_ctime_ns))
    return marks


def _remembered(place: Place, question: str, marks: Marks, ask: Callable[[], Any]) -> Any:
    """`marks` were taken before git is asked, so a ref that moves meanwhile only spoils the answer."""
    common = common_folder(place)
    path, tag = paths.local("git", f"{zlib.crc32(os.fsencode(common)):08x}"), f"answers 1 {common}"
    answers, proof = cache.load(path, tag) or {}, zlib.crc32(ascii(marks).encode())
    if marks and answers.get(question, (None,))[0] == proof:
        return answers[question][1]
    answer = ask()
    answers.pop(question, None)
    cache.save(path, tag, dict([*answers.items(), (question, (proof, answer))][-_MOST_ANSWERS:]))
    return answer
