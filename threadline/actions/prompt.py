"""UserPromptSubmit: note the request, and recall a thread that it asks about or a dead end that it walks into."""

from __future__ import annotations

import os

from threadline.actions import whereabouts
from threadline.actions.call import Call
from threadline.capture.quoting import TextPolicy
from threadline.clients.claude.messages import request_in, steps_of
from threadline.clients.steps import UserMessage
from threadline.model.likeness import is_chatter
from threadline.model.recall import subject_asked_about
from threadline.model.tickets import ticket_keys
from threadline.model.words import terms
from threadline.store.cards import key
from threadline.store.logs import OutOfTime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.clients.claude.payload import Payload
    from threadline.model.briefing import Briefing
    from threadline.model.events import Event
    from threadline.model.thread import Thread

_LONGEST = 8000  # what follows is a paste


def hear(payload: Payload) -> tuple[Briefing | None, list[tuple[Thread, Event]]]:
    """The brief that the request asks for, and the decisions that rule it out, each with its thread."""
    if not (request := request_in(payload.prompt)[:_LONGEST]):
        return None, []
    with Call(cwd=payload.cwd, session_id=payload.session_id, hook="prompt") as call:
        whereabouts.locate_session(call, payload)
        typed = next((step.text for step in steps_of(payload.prompt) if isinstance(step, UserMessage)), "")
        call.session.prompt = TextPolicy(call.root.capture, call.session.withheld).clean(typed)
        call.index.check_open()
        if briefing := _recalled(call, request):
            return briefing, []
        return None, _dead_ends(call, request)


def _recalled(call: Call, request: str) -> Briefing | None:
    subject, keys = subject_asked_about(request), ticket_keys(request[:2000])
    keys = keys or ticket_keys(subject or "", branch=True)  # someone who asks about it may type it in lower case
    cards = call.index.having(*(key("ticket", each) for each in keys)) if 0 < len(keys) <= 3 else {}
    found = sorted(cards, key=lambda each: (cards[each].listed, cards[each].rank), reverse=True)
    if subject is None:
        # Naming a ticket is reason enough for the brief of unfinished work on it, once.
        known = {*call.session.briefed, call.session.thread}
        found = [] if known & cards.keys() else [each for each in found if cards[each].listed]
    elif not found and subject:
        found = _by_words(call, " ".join(keys) or subject, anywhere=bool(keys))
    if not found:
        return None
    from threadline.actions.briefing import of_thread

    return of_thread(call, found[0], "attached" if found[0] == call.attached else "recalled", found[1:])[0]


def _by_words(call: Call, subject: str, anywhere: bool) -> list[str]:
    """Threads with all the words: a ticket key anywhere, other words mostly in the title or the next action."""
    from threadline.store import search_threads

    wanted = terms(subject)
    found = call.index.heads(search_threads.ranked(call.index, wanted, need_all=True)[:5]) if wanted else []
    if anywhere:
        return [
            each.id
            for each in found
            if any(subject in line[2].upper() for line in search_threads.lines_of(call.index, each.id))
        ]
    named = [(each.id, terms(f"{each.title} {each.text('next_action')[:300]}")) for each in found]
    return [thread_id for thread_id, own in named if 2 * sum(term in own for term in wanted) > len(wanted)]


def _dead_ends(call: Call, request: str) -> list[tuple[Thread, Event]]:
    if not os.path.isdir(call.root.threads) or is_chatter(request):
        return []
    from threadline.model.dead_ends import read_prompt, resembling
    from threadline.store import search_decisions

    if not (prompt := read_prompt(request)):
        return []
    cited = call.session.cited
    found = [each for each in search_decisions.candidates(call.index, prompt.clues()) if each[2] not in cited]
    rulings = []
    for number in resembling(prompt, [each[2:] for each in found]):
        thread_id, event_id, what, _ = found[number]
        if what not in cited and (ruling := _in_force(call, thread_id, event_id, what)):
            rulings.append(ruling)
            cited.append(what)
    return rulings


def _in_force(call: Call, thread_id: str, event_id: str, what: str) -> tuple[Thread, Event] | None:
    """The logs have the last word: a replaced or withdrawn decision is never cited."""
    from threadline.store.search_decisions import rulings

    thread = call.index.head(thread_id)
    if thread and event_id not in rulings(thread) and "decisions" in thread.omitted:
        try:
            thread = call.index.whole(thread_id)
        except OutOfTime:
            return None
    if not thread or call.index.stale or rulings(thread).get(event_id, ("",))[0] != what:
        return None
    return thread, thread.decisions.get(event_id, thread.status_event)
