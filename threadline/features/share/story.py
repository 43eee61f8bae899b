"""How the work went: its turns, its commits, and its hand-offs between clients, as a copy holds them."""

from collections.abc import Callable, Iterable
from typing import Any

from threadline.events.schema import Event
from threadline.features.share.exchange import Material
from threadline.text.known_clients import DEFAULT_CLIENT, client_label
from threadline.threads.thread import NO_HASH, Thread
from threadline.threads.turns import StoredTurn, numbered

Record = dict[str, Any]


def turns_told(thread: Thread, turns: Iterable[StoredTurn], clean: Callable[[str], str]) -> list[Record]:
    """What the person and the agent said. Commands and their output are no part of it."""
    told = []
    for turn in sorted(turns, key=lambda turn: turn["ts"]):
        said = {
            "messages": list(filter(None, map(clean, turn["messages"]))),
            "plans": list(filter(None, map(clean, turn["plans"]))),
            "answer": clean(turn["answer"]),
        }
        if any(said.values()):
            client = clean(_client_of(thread, turn["session"]))
            told.append({"at": turn["ts"], "client": client, **said, "unfinished": turn["unfinished"]})
    return told


def commits(material: Material, clean: Callable[[str], str]) -> list[Record]:
    """Those that its sessions made, oldest first."""
    thread = material.derived.thread
    made: dict[str, Record] = {}
    for event in material.history:
        if event["type"] != "heartbeat" and event["type"] != "detach":
            continue
        for commit in event.get("commits", ()):
            if commit in thread.commits and commit not in made:
                name, _, subject = clean(commit).partition(" ")
                short_hash = "" if name.startswith(NO_HASH) else name[:7]
                at = _when_committed(thread, event, [short_hash, subject])
                made[commit] = {"at": at, "commit": short_hash, "subject": subject}
    return [commit for commit in made.values() if commit["commit"] or commit["subject"]]


def client_changes(thread: Thread, clean: Callable[[str], str]) -> list[Record]:
    """Each time that the work went on in another client."""
    changes = []
    previous = ""
    for turn in numbered(thread.turns).values():
        client = _client_of(thread, turn["session"])
        if previous and client != previous:
            changes.append({"at": turn["ts"], "from": clean(previous), "to": clean(client)})
        previous = client
    return changes


def _client_of(thread: Thread, session_id: str) -> str:
    return client_label(thread.sessions.get(session_id, {}).get("client", DEFAULT_CLIENT))


def _when_committed(thread: Thread, event: Event, names: list[str]) -> str:
    """One event can tell of many turns, as after `backfill`. A commit is dated by the first turn that names it."""
    for turn in thread.turns:
        if turn["session"] == event.get("session") and turn["worked"] and turn["ts"] <= event["ts"]:
            text = "\n".join([*turn["commands"], turn["answer"]])
            if any(name and name in text for name in names):
                return turn["ts"]
    return event["ts"]
