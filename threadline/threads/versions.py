"""The points in a thread's history where something that matters changed."""

from dataclasses import dataclass

from threadline.events.event import Event, Fields, field_name, is_understood, status_name, wording
from threadline.text.strings import excerpt
from threadline.threads.thread import commit_key

_LINE = 200
_FIELDS = {"next_action": "next", "title": "title", "goal": "goal", "problem": "problem", "summary": "summary"}
_ITEMS = {"decide": "decided", "wait": "waiting", "block": "blocked", "ask": "asked", "step": "queued"}


@dataclass(frozen=True)
class Version:
    """The thread after the first `length` events of its history. `event` is the last of those that changed it."""

    number: int
    ts: str
    changes: tuple[str, ...]
    event: Event
    length: int


def versions_in(history: list[Event], *, whole_texts: bool = False) -> list[Version]:
    """One pass, and nothing appended later renumbers a version: an undo is a version of its own."""
    found: list[Version] = []
    watcher = _Watcher()
    for length, event in enumerate(history, 1):
        if not is_understood(event) or not (changes := watcher.changes(event)):
            continue
        changes = changes if whole_texts else [excerpt(change[: _LINE * 4], _LINE) for change in changes]
        # The write that starts a thread is one step, however many events it takes.
        if len(found) == 1 and found[0].event["type"] == "open" and found[0].ts == event["ts"]:
            changes = [*found.pop().changes, *changes]
        found.append(Version(len(found) + 1, event["ts"], tuple(changes), event, length))
    return found or [Version(1, last["ts"], ("started",), last, len(history)) for last in history[-1:]]


class _Watcher:
    """Remembers just enough to tell a change from a repeat."""

    def __init__(self) -> None:
        self.values: dict[tuple[str, ...], str] = {("status",): "active"}
        self.commits: set[str] = set()
        self.items: dict[str, Event] = {}  # by id, and by text
        self.said: dict[str, str] = {}  # what each event changed, by id
        self.value_set_by: dict[str, tuple[str, ...]] = {}

    def changes(self, event: Event) -> list[str]:
        changes = self._changes(event)
        if changes:
            self.said[event["id"]] = changes[0]
        return changes

    def _differs(self, event: Fields, value: str, *key: str) -> bool:
        before, self.values[key] = self.values.get(key, ""), value
        self.value_set_by[event["id"]] = key
        return before != value

    def _changes(self, event: Event) -> list[str]:
        if event["type"] == "open":
            return [f"started: {event.get('title', '')}".rstrip(": ")] if self._differs(event, "yes", "open") else []
        if event["type"] == "set":
            label, value = _FIELDS.get(field_name(event["field"])), event["value"].strip()
            if label == "next":
                self.items[event["id"]] = event  # `resolve` can end it
            return [f"{label}: {value or '(cleared)'}"] if label and self._differs(event, value, "set", label) else []
        if event["type"] in _ITEMS:
            self.items[event["id"]] = self.items[wording(event).strip()] = event
            return [f"{_ITEMS[event['type']]}: {wording(event)}"]
        if event["type"] == "resolve":
            item = self.items.pop(event["item"].strip(), None)
            if item and item["type"] in ("set", "step"):
                self.values["set", "next"] = "\0"  # whatever moved up, the next write is a change
            return [f"{'withdrew' if item['type'] == 'decide' else 'resolved'}: {wording(item)}"] if item else []
        if event["type"] == "retract":
            if key := self.value_set_by.get(event["item"]):
                self.values[key] = "\0"  # whatever returned, the next write is a change
            return [f"undid {self.said[event['item']]}"] if event["item"] in self.said else []
        if event["type"] == "status":
            status = status_name(event["value"])
            return [f"status: {status}"] if self._differs(event, status, "status") else []
        if event["type"] == "link" and event.get("kind", "").lower() == "pr":
            said = f"PR {event['ref']} {event.get('status', '')}"
            return [said] if self._differs(event, said, "pr", event["ref"]) else []
        return self._commits(event) if event["type"] in ("heartbeat", "detach", "evidence") else []

    def _commits(self, event: Fields) -> list[str]:
        named = list(event.get("commits", ()))
        branch = event.get("branch", "")
        # The first tip that is seen is where the work began, not a commit of its own.
        if tip := event.get("commit"):
            named += [tip[:7]] if self.values.get(("tip", branch), tip) != tip else []
            self.values["tip", branch] = tip
        changes = []
        for commit in named:
            if commit_key(commit) not in self.commits:
                self.commits.add(commit_key(commit))
                changes.append(f"commit {commit}")
        if event.get("merged") not in (None, "commits") and self._differs(event, "yes", "merged", branch):
            changes.append(f"{branch or 'the work'} is in the default branch")
        return changes
