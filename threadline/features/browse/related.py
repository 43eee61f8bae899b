"""What lies near a thread's work: coworkers' recent commits in its folders, and other threads."""

import os
from dataclasses import dataclass, field
from typing import Any

from threadline.git import merged, run
from threadline.git.place import Place, locate
from threadline.render import phrases
from threadline.render.rows import row_json
from threadline.render.style import ago, clip, one_line
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.sessions.git_facts import is_path
from threadline.store.index import Index
from threadline.text import resources, times
from threadline.text.tickets import ticket_keys
from threadline.threads.completion import is_default_bind
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread


@dataclass
class Commit:
    hash: str
    ts: str
    author: str
    subject: str

    def as_json(self) -> dict[str, object]:
        return {"hash": self.hash, "ts": self.ts, "author": self.author, "subject": self.subject}


@dataclass
class Related:
    commits: list[Commit] = field(default_factory=list)  # coworkers', newest first
    threads: list[tuple[DerivedState, str]] = field(default_factory=list)  # each with why it is related
    tickets: dict[str, str] = field(default_factory=dict)  # where each key was found


_RECENT = 30 * times.DAY
_MOST_SHOWN, _MOST_FOLDERS, _MOST_READ = 10, 100, 500


def related(ctx: Context, thread: Thread) -> Related:
    found = Related(threads=[(derived_state_of(ctx, other), why) for other, why in _threads(ctx.index, thread)])
    checkouts = _checkouts(ctx, thread)
    commits = {commit.hash: commit for place in checkouts for commit in _commits(ctx.index, thread, place)}
    found.commits = sorted(commits.values(), key=lambda commit: commit.ts, reverse=True)[:_MOST_SHOWN]
    named = [(each.thread.ticket_keys(), f"the thread {each.thread.id}") for each, _ in found.threads]
    named += [(ticket_keys(commit.subject), f"the commit {commit.hash[:7]}") for commit in found.commits]
    for keys, where in named:
        found.tickets |= {each: where for each in keys if each not in (*thread.ticket_keys(), *found.tickets)}
    return found


def _checkouts(ctx: Context, thread: Thread) -> list[Place]:
    """One checkout of each of its repositories that this machine has, though the worktree itself may be gone."""
    found: dict[str, Place] = {}
    for bind in thread.places.values():
        folders = filter(is_path, (bind["worktree"], bind.get("clone", "")))
        places = [place for place in map(locate, folders) if bind.get("repo") in (None, *place.repos)]
        places += [ctx.place] if bind.get("repo") in ctx.place.repos else []
        found |= {place.clone: place for place in places[:1] if place.checkout}
    return list(found.values())


def _commits(index: Index, thread: Thread, place: Place) -> list[Commit]:
    paths = [path.removeprefix(f"{place.folder}/") for path in thread.files] + _changed_on_its_branches(thread, place)
    inside = [path for path in paths if path and not path.startswith(("/", "../")) and "\0" not in path]
    # The top folder stands for its own files, not for the whole repository.
    folders = sorted({os.path.dirname(path) for path in inside})[:_MOST_FOLDERS]
    if not (specs := [f":(literal){folder}" if folder else ":(glob)*" for folder in folders]):
        return []
    since = f"--since=@{int(times.seconds(index.now) - _RECENT)} +0000"
    shape = ("--no-merges", "--no-follow", f"--max-count={_MOST_READ}", "--format=%H%x00%ct%x00%aE%x00%aN%x00%s")
    listing = place.ask("log", "--branches", "--remotes", since, *shape, "--", *specs) or ""
    me = {(place.ask("config", name) or "").lower() for name in ("user.email", "user.name")} - {""}
    rows = (row for line in listing.split("\n") if len(row := line.split("\0")) == 5 and row[1].isdecimal())
    return [
        Commit(commit, times.read_logged(int(at)) or index.now, name, subject)
        for commit, at, email, name, subject in rows
        if me.isdisjoint((email.lower(), name.lower()))
    ]


def _changed_on_its_branches(thread: Thread, place: Place) -> list[str]:
    """Work done by hand leaves no edited files in the log."""
    binds = [bind for bind in thread.places.values() if bind.get("repo") in place.repos and not is_default_bind(bind)]
    if not (tips := [f"refs/heads/{bind['branch']}" for bind in binds if "\0" not in bind.get("branch", "\0")]):
        return []
    try:
        defaults = merged.default_refs(place.folder)
    except run.GitUnavailable:
        return []
    listing = ("--ignore-missing", f"--max-count={_MOST_READ}", "--format=", "--name-only", "--no-renames", "-z")
    return (place.ask("log", *listing, *tips, "--not", *defaults, "--") or "").split("\0")


def _threads(index: Index, thread: Thread) -> list[tuple[Thread, str]]:
    """The closest first. The latest threads that share a ticket or a repository are read, and the unfinished ones."""
    cards = {each: card for each, card in index.all_threads().items() if card.listed}
    cards |= index.threads_with_tickets(thread.ticket_keys())
    cards |= index.threads_in_repos(_repos(thread))
    latest = sorted(cards.keys() - {thread.id}, key=lambda each: cards[each].rank[1], reverse=True)[:_MOST_READ]
    ties = [(tie, other) for other in index.heads(latest) if (tie := _tie(thread, other))]
    return [(other, tie[1]) for tie, other in sorted(ties, key=lambda pair: pair[0][0])][:_MOST_SHOWN]


def _tie(thread: Thread, other: Thread) -> tuple[int, str] | None:
    def folders(of: Thread) -> set[str]:
        return {os.path.dirname(path) for path in of.files} - {""}

    linked = {resources.identity(ref) for ref in other.links}
    same_repository = bool(_repos(thread) & _repos(other))
    shared = {
        "ticket": set(thread.ticket_keys()) & set(other.ticket_keys()),
        "link": {ref for ref in thread.links if resources.identity(ref) in linked},
        "file": thread.files.keys() & other.files.keys() if same_repository else set(),
        "folder": folders(thread) & folders(other) if same_repository else set(),
    }
    ties = ((rank, f"the same {what}, {min(found)}") for rank, (what, found) in enumerate(shared.items()) if found)
    return next(ties, None)


def _repos(thread: Thread) -> set[str]:
    return {bind["repo"] for bind in thread.places.values() if "repo" in bind}


def related_sections(related: Related, now: str) -> list[tuple[str, list[str]]]:
    commits = [
        f"{each.hash[:7]}  {clip(each.author, 40)}, {ago(each.ts, now)}: {clip(each.subject, 100)}"
        for each in related.commits
    ]
    threads = [f"{one_line(each.thread.id)}  {phrases.word(each)} · {clip(why, 120)}" for each, why in related.threads]
    tickets = [f"{clip(key, 60)}  in {one_line(where)}" for key, where in related.tickets.items()]
    if not (commits or threads):
        return [("Related", ["no recent commits by others in its folders, and no related threads or tickets"])]
    return [
        ("Coworkers' commits in the same folders", commits),
        ("Related threads", threads),
        ("Related tickets", tickets),
    ]


def related_json(related: Related, root: str) -> dict[str, Any]:
    return {
        "commits": [commit.as_json() for commit in related.commits],
        "threads": [row_json(derived, root) | {"why": why} for derived, why in related.threads],
        "tickets": [{"key": key, "found_in": where} for key, where in related.tickets.items()],
    }
