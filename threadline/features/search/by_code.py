"""Why is this code so? The threads that changed a file, or made a commit."""

import os
import re
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from threadline.features.search import search_threads
from threadline.features.search.hits import FoundBy
from threadline.git import branches
from threadline.git.place import Place, locate
from threadline.sessions.context import Context
from threadline.store.index import Index
from threadline.system import paths
from threadline.text import times
from threadline.text.errors import UsageError
from threadline.text.query import query_terms
from threadline.threads.thread import Thread

Found = dict[str, tuple[FoundBy, str]]  # by thread: "file" or "commit", and which
Landed = dict[str, list[Thread]]  # by the time of the commit that put their work in the default branch

_COMMITS_READ = 100
_TELLING_SUBJECT = 15  # a shorter one, such as "Fix tests", is many commits'
_FORMAT = "--format=%H %ct %s"


class _Commit(NamedTuple):
    hash: str
    time: str
    subject: str


def threads_of(ctx: Context, file: str, commit: str) -> Found:
    """The latest first."""
    each = [*([_of_file(ctx, file)] if file else ()), *([_of_commit(ctx, commit)] if commit else ())]
    ids = [name for name in each[0] if name in each[-1]]
    ids.sort(key=lambda name: card.rank[1] if (card := ctx.index.card(name)) else "", reverse=True)
    return {name: each[-1][name] for name in ids}


def _of_file(ctx: Context, typed: str) -> Found:
    """A folder stands for all in it. Outside a repository, any path that ends so will do."""
    typed = re.sub(r"(:\d+){1,2}$", "", os.path.expanduser(typed))  # as an editor or a compiler names a line
    tried = [os.path.join(folder, typed) for folder in (ctx.caller.cwd, ctx.cwd_place.folder)]
    there = next(filter(os.path.exists, tried), None)
    path = os.path.realpath(there or tried[-1])
    place = (
        locate(path if os.path.isdir(path) else os.path.dirname(path))
        if there or os.path.isabs(typed)
        else ctx.cwd_place
    )
    name = os.path.relpath(path, place.folder) if place.checkout else os.path.normpath(typed)
    found: Found = {}
    for thread in _mentioning(ctx.index, os.path.basename(name), place):
        tops = [f"{bind['worktree']}/" for bind in thread.places.values() if bind.get("repo") in place.repos]
        for own in (*thread.files, *(each.get("rests_on", "") for each in thread.decisions.values())):
            own = next((own.removeprefix(top) for top in tops if own.startswith(top)), own)
            if paths.contains(name, own) or paths.contains(path, own) or (not there and own.endswith(f"/{name}")):
                found[thread.id] = ("file", own)
    log = place.ask("log", f"-{_COMMITS_READ}", _FORMAT, "--", f":(literal){name}") if place.checkout else ""
    landed = cache(partial(_landed_by_time, ctx.index, place))
    for line in filter(None, (log or "").split("\n")):
        found = _made(ctx.index, place, _commit_in(line), landed) | found
    return found


def _of_commit(ctx: Context, typed: str) -> Found:
    place, typed = ctx.cwd_place, typed.strip().rstrip("/").rpartition("/commit/")[2]
    known = place.checkout and place.ask("log", "-1", _FORMAT, "--end-of-options", f"{typed}^{{commit}}", "--")
    if not known and not re.fullmatch(r"[0-9a-fA-F]{4,64}", typed):
        raise UsageError(f"{typed!r} is no commit here, and no hash", "git log --oneline")
    if not known:
        return _made(ctx.index, Place(os.devnull, None), _Commit(typed.lower(), "", ""), dict)
    return _made(ctx.index, place, _commit_in(known), partial(_landed_by_time, ctx.index, place))


def _commit_in(line: str) -> _Commit:
    commit, seconds, subject = f"{line} ".split(" ", 2)
    return _Commit(commit, times.stamp(int(seconds)), subject.strip())


def _landed_by_time(index: Index, place: Place) -> Landed:
    """The repository's threads whose work is in the default branch. It reads them all, so it is the last resort."""
    landed: Landed = {}
    for thread in index.heads(index.threads_in_repos(place.repos)):
        for facts in thread.git.values():
            if merged_at := facts.get("merged_at"):
                landed.setdefault(merged_at, []).append(thread)
    return landed


def _made(index: Index, place: Place, wanted: _Commit, landed: Callable[[], Landed]) -> Found:
    """By its hash; or, after a rebase or a squash has changed that, by its subject, its pull request or its time."""
    commit, time, subject = wanted
    label: tuple[FoundBy, str] = ("commit", f"{commit[:7]} {subject}".strip())
    with_the_hash = _mentioning(index, commit[:7], place)
    by_hash = [each for each in with_the_hash if any(own.startswith(commit[:7]) for own in each.commits)]
    if by_hash:
        return {each.id: label for each in by_hash}
    pull = re.search(r"\(#(\d+)\)$|^Merge pull request #(\d+)", subject)
    subject, number = subject.removesuffix(pull[0]).strip() if pull else subject, pull and (pull[1] or pull[2])
    alike = _mentioning(index, subject, place) if len(subject) >= _TELLING_SUBJECT else []
    found = [each for each in alike if any(own.partition(" ")[2] == subject for own in each.commits)]
    pulls = _mentioning(index, f"pull {number}", place) if number else []
    found += [each for each in pulls if any(url.endswith(f"/pull/{number}") for url in (*each.prs, *each.links))]
    if not found and (landed_then := landed().get(time)):  # a merge queue makes several in a second
        changed = branches.files_of_commit(place, commit)
        found = [each for each in landed_then if not changed.isdisjoint(each.files)]
    return {each.id: label for each in found}


def _mentioning(index: Index, words: str, place: Place) -> list[Thread]:
    """Those that have the words, and are not known to belong to other repositories."""
    ids = search_threads.ranked(index, query_terms(words))
    threads = [index.whole(each, partly=True) for each in ids]
    repos = {thread.id: {bind["repo"] for bind in thread.places.values() if "repo" in bind} for thread in threads}
    return [
        each for each in threads if not (place.checkout and repos[each.id] and repos[each.id].isdisjoint(place.repos))
    ]
