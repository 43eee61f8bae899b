"""What a copy adds to a thread. It never replaces, ends or hides what was written here."""

from dataclasses import dataclass, field
from typing import Literal

from threadline.events import make
from threadline.events.event import ENTRIES, FIELDS, field_name, is_understood, wording
from threadline.events.schema import Draft, Event, StateName
from threadline.features.share import exchange
from threadline.features.share.exchange import Incoming
from threadline.text import resources
from threadline.text.strings import excerpt
from threadline.threads.handoff import with_noted_decisions
from threadline.threads.replay import standing_events, thread_from
from threadline.threads.thread import ITEMS

_LINK_FACTS = ("kind", "title", "summary", "status", "reach")


@dataclass
class ImportPlan:
    """`kept` names the fields written here that the copy would have replaced. Its values are added as notes."""

    drafts: list[Draft] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    is_older: bool = False

    @property
    def added(self) -> int:
        return sum(each["type"] not in ("open", "import") and each.get("source") != "arrival" for each in self.drafts)


def plan_import(copy: Incoming, thread_id: str, history: list[Event], now: str) -> ImportPlan:
    """`history` is empty for a thread that is not here yet."""
    receipts = [each for each in history if each["type"] == "import" and each.get("sender") == copy.sender]
    newest = max(
        ((str(each["as_of"]), str(each.get("made"))) for each in receipts if "as_of" in each), default=("", "")
    )
    if copy.made and copy.made < newest:
        return ImportPlan(is_older=True)
    if any(each.get("digest") == copy.digest for each in receipts):
        return ImportPlan()
    merge = _Merge(copy, thread_id, history, now)
    plan = merge.plan()
    if plan.drafts or (copy.made and copy.made[0] > newest[0] and copy.sender != merge.holder):
        # Replay ignores it. It is how the next import knows an older copy.
        plan.drafts.append(make.receipt(copy.digest, *(copy.made or ())))
    plan.drafts = [draft | {"imported": copy.key, "sender": copy.sender} for draft in plan.drafts]
    return plan


class _Merge:
    def __init__(self, copy: Incoming, thread_id: str, history: list[Event], now: str) -> None:
        self.copy, self.history, self.now = copy, history, now
        self.thread = thread_from(thread_id, history)
        self.holder = exchange.holder_key(self.thread)
        self.by_key = {exchange.entry_key(copy.key, event): event for event in with_noted_decisions(history)}
        self.written_here = [
            each
            for each in standing_events(history)
            if each["type"] in ENTRIES and is_understood(each) and not each.get("imported")
        ]
        self.from_sender = [each for each in history if each.get("sender") == copy.sender]
        self.is_from_here = copy.sender == self.holder
        self.result = ImportPlan()

    def plan(self) -> ImportPlan:
        self._items([draft for draft in self.copy.items if draft["type"] != "step"])
        self._fields()
        self._items([draft for draft in self.copy.items if draft["type"] == "step"])  # behind the next action
        self._links()
        self._endings()
        if not self.is_from_here:
            self._title()
            self._status_or_state()
        if not self.history:
            first = min((draft["ts"] for draft in self.result.drafts), default=self.now)
            opening = make.opening(self.copy.title) | {"by": "human", "author": self.copy.author}
            opening |= {"ts": first, "repos": self.copy.repos or None, "branch": self.copy.branch or None}
            self.result.drafts.insert(0, opening)
        return self.result

    def _is_ours(self, draft: Draft) -> bool:
        """It was written here, or made for a copy that left from here, and has come back."""
        known = self.by_key.get(draft["origin"])
        return draft["origin"].startswith(f"{self.holder}-") or bool(known and not known.get("imported"))

    def _add(self, draft: Draft, *, last: bool = False) -> None:
        """An entry keeps its place in time, unless it must come after what it replaces."""
        self.result.drafts.append(draft | {"order": True} if last and self.history else draft)

    def _note_instead(self, draft: Draft, text: str) -> bool:
        origin = exchange.made_key(self.copy.sender, "instead", text)
        if origin in self.by_key:
            return False
        self._add({key: draft[key] for key in ("ts", "by", "author")} | make.note(text) | {"origin": origin})
        return True

    def _items(self, drafts: list[Draft]) -> None:
        taken_back = {each["item"] for each in self.from_sender if each["type"] == "resolve"}
        for draft in {each["origin"]: each for each in drafts}.values():
            known = self.by_key.get(draft["origin"])
            if not self._is_ours(draft) and (not known or known["id"] in taken_back):
                self._add(draft, last=bool(known))

    def _fields(self) -> None:
        own = {field_name(each["field"]) for each in self.written_here if each["type"] == "set"}
        offered = {each["field"]: each["value"] for each in self.from_sender if each["type"] == "set"}
        for name in FIELDS[1:]:
            draft, current = self.copy.fields.get(name), self.thread.fields.get(name)
            if draft is None:
                if name in self.copy.speaks_for and current and current.get("sender") == self.copy.sender:
                    self._add(self._now(make.set_field(name, "")), last=True)
            elif self._is_ours(draft) or draft["value"] in (self.thread.text(name), offered.get(name)):
                continue
            elif name in own:
                if self._note_instead(draft, f"The imported copy's {name.replace('_', ' ')}: {draft['value']}"):
                    self.result.kept.append(name)
            elif name in offered or draft["origin"] not in self.by_key:
                is_anothers = current and current.get("sender") != self.copy.sender
                self._add(draft, last=not (current and is_anothers and current["ts"] > draft["ts"]))

    def _title(self) -> None:
        titles = [each for each in self.from_sender if each["type"] == "open" or each.get("field") == "title"]
        is_renamed_here = any(each["type"] == "set" and each["field"] == "title" for each in self.written_here)
        if titles and wording(titles[-1]) != self.copy.title and not is_renamed_here:
            self._add(self._now(make.set_field("title", self.copy.title)), last=True)

    def _links(self) -> None:
        links = [each for each in self.history if each["type"] == "link" and is_understood(each)]
        own = {
            resources.identity(each["ref"]) for each in links if not each.get("imported") and each.get("by") != "tool"
        }
        latest = {resources.identity(each["ref"]): each for each in links}
        offered = {resources.identity(each["ref"]): each for each in links if each.get("imported")}
        for name, draft in {resources.identity(each["ref"]): each for each in self.copy.links}.items():
            before = offered.get(name) or latest.get(name)
            is_same = before and all(before.get(fact) == draft.get(fact) for fact in _LINK_FACTS if fact in draft)
            is_stale = (
                name in latest and latest[name].get("sender") != self.copy.sender and latest[name]["ts"] > draft["ts"]
            )
            if not (self._is_ours(draft) or name in own or is_same or is_stale):
                self._add(draft | {"ref": latest[name]["ref"]} if name in latest else draft, last=bool(before))

    def _endings(self) -> None:
        in_force = {each["id"] for kind in ITEMS for each in self.thread.items(kind).values()}
        endings = list(self.copy.ended)
        held = {draft["origin"] for draft in self.copy.items}
        # A copy says that a quoted question or step has ended by no longer holding it.
        for event in self.from_sender:
            if event.get("source") in ("question", "left") and event["origin"] not in held:
                endings.append(self._now({"type": "resolve"}) | {"origin": event["origin"]})
        for ending in {each["origin"]: each for each in endings}.values():
            item = self.by_key.get(ending["origin"])
            if not item or item["id"] not in in_force or self.is_from_here:
                continue
            if not item.get("imported"):
                answer = f": {ending['note']}" if "note" in ending else ""
                self._note_instead(ending, f"Resolved in the imported copy: {excerpt(wording(item), 200)}{answer}")
            else:
                kind = "retract" if item["type"] == "note" else "resolve"
                self._add(ending | {"type": kind, "item": item["id"], "origin": None}, last=True)

    def _status_or_state(self) -> None:
        """Once someone works on it here, where it stands is theirs to say."""
        draft, thread = self.copy.status_or_state, self.thread
        if draft is None:
            return
        is_over = draft["type"] == "status" or draft["value"] == "complete"
        if thread.sessions or any(each.get("by") != "tool" for each in self.written_here):
            if is_over:
                reason = f": {draft['reason']}" if draft.get("reason") else ""
                self._note_instead(draft, f"The imported copy is {draft['value']}{reason}")
            return
        status = draft["value"] if draft["type"] == "status" else "active"
        state: StateName | Literal[""] = draft["value"] if draft["type"] == "state" and draft["value"] != "open" else ""
        if status != thread.status:
            self._add(draft if status != "active" else self._now(make.status("active")), last=True)
        elif status == "active" and not state and (self.result.drafts or not self.history):
            # Its arrival is activity: however old its entries are, it is not forgotten today.
            self._add(self._now(make.status("active") | {"source": "arrival"}), last=True)
        # An override lapses at the next entry, so it comes after them all.
        if state != (thread.override["value"] if thread.override else "") or (state and self.result.drafts):
            self._add(self._now(make.state(state)), last=True)

    def _now(self, draft: Draft) -> Draft:
        return draft | {"ts": self.now, "by": "human", "author": self.copy.author}
