"""What the index keeps at hand about every thread, so that most are never opened: a card, and keys to find it by."""

from typing import NamedTuple

from threadline.events.event import STATES
from threadline.text import names
from threadline.text.strings import valid_unicode
from threadline.text.tickets import ticket_keys
from threadline.threads.needs import need_of
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

Key = tuple[str, str]  # a kind and a value


class Card(NamedTuple):
    """A thread's `DerivedState` with no session running, and the words that a person may name it by."""

    word: str
    listed: bool
    unfinished: bool
    wait_ended: bool
    last_active: str
    needs_owner: bool
    rulings: int  # its decisions, and its being a dead end
    title: str
    branches: str
    pull_numbers: str

    @property
    def rank(self) -> tuple[bool, str]:
        """The board's order, highest first."""
        return self.wait_ended, self.last_active

    @property
    def active(self) -> bool:
        return self.word in STATES


def card_for(state: DerivedState) -> Card:
    thread = state.thread
    wait_ended, last_active = state.rank
    decisions = len(thread.decisions) + thread.omitted.get("decisions", 0)
    branches = [bind.get("branch", "") for bind in thread.places.values()]
    pull_numbers = [url.partition("/pull/")[2].partition("/")[0] for url in (*thread.prs, *thread.links)]
    return Card(
        word=state.word,
        listed=state.listed,
        unfinished=state.unfinished,
        wait_ended=wait_ended,
        last_active=last_active,
        needs_owner=bool(need_of(state)),
        rulings=decisions + 1 if thread.status == "dead-end" else decisions,
        title=valid_unicode(thread.title[:200]),
        branches=valid_unicode(" ".join(branches)),
        pull_numbers=valid_unicode(" ".join(filter(None, pull_numbers))),
    )


def keys_for(thread: Thread) -> set[Key]:
    keys = {key("name", names.folded(thread.id))}
    keys.update(key("ticket", ticket) for ticket in (*thread.ticket_keys(), *ticket_keys(thread.title[:300])))
    keys.update(key("session", session_id) for session_id in thread.sessions)
    keys.update(key("parent", parent) for parent in thread.parents)
    if thread.status == "dead-end":
        keys.update(key("dead end of", names.folded(parent)) for parent in thread.parents)
    if not thread.places and (worktree := thread.last_session().get("worktree")):
        keys.update([key("conversation", worktree, thread.last_session().get("branch", "")), key("talk in", worktree)])
    if not thread.places and "sender" in thread.opening and "branch" in thread.opening:
        keys.add(key("imported for", thread.opening["branch"]))
    anchors = [bind.get(name) for bind in thread.places.values() for name in ("worktree", "repo")]
    if thread.holds_rules:  # it is no place's work, so no query for a place finds it
        return keys | {key("rules of", str(anchor)) for anchor in anchors if anchor}
    if any(decision.get("rejects") for decision in thread.decisions.values()):
        keys.update(key("rejects in", str(anchor)) for anchor in anchors if anchor)
    for bind in thread.places.values():
        worktree, branch = bind["worktree"], bind.get("branch", "")
        keys.update([key("checkout", worktree), key("place", worktree, branch)])
        if "repo" in bind:
            keys.update([key("repo", bind["repo"]), key("branch", bind["repo"], branch)])
            if "upstream" in bind:
                keys.add(key("branch", bind["repo"], bind["upstream"]))
    return keys


def key(kind: str, *parts: str) -> Key:
    return kind, valid_unicode("\x1f".join(parts))
