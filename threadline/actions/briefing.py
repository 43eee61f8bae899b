"""Gathers what a session is told: a thread's brief, or the short board."""

from __future__ import annotations

from threadline.actions import attachment
from threadline.actions.call import Call
from threadline.actions.routing import Route, parent_thread
from threadline.actions.standing import ancestors, check_git, standing_of
from threadline.model import names
from threadline.model.briefing import Briefing
from threadline.model.thread import place_key
from threadline.store import checks
from threadline.store.cards import key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.clients.claude.payload import Payload
    from threadline.model.events import Event
    from threadline.model.routing import Choice

_ROWS = 5
_RELATIONS = {"offer": "offered", "show": "shown"}


def for_choice(call: Call, choice: Choice) -> tuple[Briefing, list[Event]]:
    """The brief, and the drafts for what git showed that the thread's log does not yet hold."""
    session = call.session
    if choice.action in _RELATIONS and choice.thread:
        session.offered, session.shown = (choice.thread, "") if choice.action == "offer" else ("", choice.thread)
    return of_thread(call, choice.thread, _RELATIONS.get(choice.action, "attached"), choice.others)


def of_thread(call: Call, thread_id: str | None, relation: str, others: list[str]) -> tuple[Briefing, list[Event]]:
    from threadline.actions.git_facts import changed_since, missing_work

    index = call.index
    listed = {each: card for each, card in index.check_open().items() if card.listed}
    thread = index.head(thread_id) if thread_id else None
    briefing, evidence = Briefing(None, relation), []
    if thread:
        briefing.missing_work = missing_work(thread, call.place) if call.place.checkout else ""
        evidence = check_git(call, thread)
        briefing.standing, briefing.checked = standing_of(call, thread), checks.last_check(call.root, thread.id)
        if not any(each.working for each in call.sessions_on(thread.id)):
            briefing.changed_files, briefing.moved_from = changed_since(thread)
        lineage = ancestors(index, thread)
        call.session.briefed.append(thread.id)
    else:
        here = [key("repo", repo) for repo in call.place.repos] + [key("place", *call.place.key)]
        others = sorted(listed, key=lambda each: (any(k in listed[each].keys for k in here), listed[each].rank))[::-1]
        parent = parent_thread(call) if listed else None
        lineage = [parent, *ancestors(index, parent)] if parent else []
    briefing.ancestors = [standing_of(call, each) for each in lineage]
    briefing.others = [standing_of(call, head) for head in index.heads(others[:_ROWS])]
    briefing.open_count = len(listed.keys() - {thread_id})
    mentioned = [*others[:_ROWS], *(each.id for each in lineage), *([thread.id] if thread else [])]
    briefing.names = names.shortened(mentioned, index.folder_names())
    briefing.place, briefing.stale = place_key(*call.place.key), index.stale
    return briefing, evidence


def wind_back(call: Call, briefing: Briefing, thread_id: str, version: int) -> None:
    from threadline.actions.versions import thread_at

    briefing.standing, briefing.version = standing_of(call, thread_at(call, thread_id, version)), version


def on_request(call: Call) -> Briefing:
    """The brief of the named thread, or what a session here is told. It changes nothing."""
    from threadline.actions.lookup import named

    if not call.named_thread:
        return for_choice(call, Route(call, "read").choice)[0]
    thread_id = named(call, call.named_thread)
    return of_thread(call, thread_id, "attached" if thread_id == call.attached else "recalled", [])[0]


def on_arrival(call: Call, choice: Choice | None) -> Briefing | None:
    """The brief of a thread whose place the session has just reached, once for each."""
    session = call.session
    just_walked_in, session.visited = session.visited != call.cwd_place.key, call.cwd_place.key
    if choice and choice.thread and choice.action in ("join", *_RELATIONS) and choice.thread not in session.briefed:
        # What another session starts next door is no reason to interrupt this one.
        if choice.action == "join" or just_walked_in:
            briefing, _ = for_choice(call, choice)
            if briefing.standing:
                attachment.update_notes(call, briefing.standing.thread, only_own=True)
            return briefing
        return None
    there = choice.others if choice and choice.action == "use" else []
    walked_elsewhere = just_walked_in and call.cwd_place.key != call.place.key and call.cwd_place.checkout
    if not there and walked_elsewhere and call.root_of(call.cwd_place) is call.root:
        call.place = call.cwd_place
        there = Route(call, "arrive").choice.others
    if not there or there[0] in session.briefed:
        return None
    briefing, _ = of_thread(call, there[0], "visiting", there[1:])
    briefing.own_thread = session.thread
    return briefing


def for_subagent(payload: Payload) -> Briefing | None:
    """The parent's thread, or the one that it was offered."""
    call = Call(cwd=payload.cwd, session_id=payload.session_id, hook="subagent")
    session = call.session
    if not (thread_id := session.thread or session.offered) or session.root not in call.roots.by_name:
        return None
    if call.cwd_place.checkout and call.root_of(call.cwd_place).name != session.root and not session.edited_in:
        return None
    call.use_root(call.roots.named(session.root))
    if not (thread := call.index.head(thread_id)):
        return None
    briefing = Briefing(standing_of(call, thread), "attached" if session.thread else "offered")
    briefing.ancestors = [standing_of(call, each) for each in ancestors(call.index, thread)]
    return briefing
