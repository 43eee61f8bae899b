"""A thread's versions, and the thread as it was at one. Both come from replay."""

from threadline.events.event import Event
from threadline.store import heads
from threadline.store.roots import Root
from threadline.text.errors import UsageError
from threadline.text.strings import shell_word
from threadline.threads.replay import thread_from
from threadline.threads.thread import Thread
from threadline.threads.versions import Version, versions_in


def versions(root: Root, thread_id: str) -> list[Version]:
    """The thread's versions, oldest first and numbered from 1."""
    return versions_in(heads.history(root, thread_id))


def thread_at(root: Root, thread_id: str, number: int) -> Thread:
    """The thread as it was at that version."""
    return thread_from(thread_id, history_at(root, thread_id, number))


def history_at(root: Root, thread_id: str, number: int | None) -> list[Event]:
    """The events up to that version; with no number, all of them."""
    history = heads.history(root, thread_id)
    if number is None:
        return history
    known = versions_in(history)
    if not 1 <= number <= len(known):
        has = {0: "no versions", 1: "only version 1"}.get(len(known), f"versions 1 to {len(known)}")
        cause = f"there is no version {number}: {thread_id} has {has}"
        raise UsageError(cause, f"threadline versions {shell_word(thread_id)}")
    then = history[: known[number - 1].length]
    opened = next((event for event in history if event["type"] == "open"), None)
    # A merge or an import brings entries that are older than the thread, and those versions need its title too.
    if opened and opened not in then:
        return [opened | {"ts": then[0]["ts"]}, *then]
    return then
