"""UserPromptSubmit: note the request, and recall a thread that it asks about and what was settled about it."""

from __future__ import annotations

import os

from threadline.clients import registry
from threadline.clients.hook_input import HookInput
from threadline.clients.steps import Plan, UserMessage
from threadline.features.brief.briefing import Briefing
from threadline.sessions import gate, session_location, withholding
from threadline.sessions.context import Context, Locked
from threadline.sessions.imported import is_for_elsewhere
from threadline.store.database import NoFts5
from threadline.text.likeness import is_chatter, subject_asked_about
from threadline.text.tickets import ticket_keys
from threadline.text.words import terms

_LONGEST = 8000  # what follows is a paste
_MOST_LINES = 3


def on_prompt(payload: HookInput) -> tuple[Briefing | None, list[str]]:
    """The brief that the request asks for, and a line for each ruling that may bear on it."""
    steps = [] if payload.by_subagent else registry.client(payload.client).steps_in_prompt(payload.prompt)
    if not (typed := [step.text for step in steps if isinstance(step, UserMessage | Plan)]):
        return None, []
    request = "\n".join(typed)[:_LONGEST]
    with Locked(session_location.hook_caller(payload, "prompt")) as ctx:
        ctx = session_location.locate_session(ctx, payload)
        ctx.session.reading.prompt = withholding.text_policy(ctx.session.id, ctx.root.capture).clean(typed[0])
        if payload.briefs_with_prompt:
            gate.open_now(payload.session_id)  # the client compacts after this hook, which the next should notice
        try:
            briefing = _recalled(ctx, request)
        except NoFts5:
            briefing = None  # `doctor` says so once, where each prompt would fill its list of errors
        return briefing, _possibly_related(ctx, request)


def _recalled(ctx: Context, request: str) -> Briefing | None:
    subject, keys = subject_asked_about(request), ticket_keys(request[:2000])
    keys = keys or ticket_keys(subject or "", branch=True)  # someone who asks about it may type it in lower case
    cards = ctx.index.threads_with_tickets(keys) if 0 < len(keys) <= 3 else {}
    found = sorted(cards, key=lambda each: (cards[each].listed, cards[each].rank), reverse=True)
    if subject is None:
        # Naming a ticket is reason enough for the brief of unfinished work on it, once.
        known = {*ctx.session.known.briefed, ctx.session.thread}
        found = [] if known & cards.keys() else [each for each in found if cards[each].listed]
    elif not found and subject:
        from threadline.sessions.thread_names import with_words

        found = [] if keys else with_words(ctx.index.open_threads(), subject)
        found = found or _by_words(ctx, " ".join(keys) or subject, anywhere=bool(keys))
    found = [head.id for head in ctx.index.heads(found) if not is_for_elsewhere(head, ctx.place)]
    if not found:
        return None
    from threadline.features.brief.gather import of_thread
    from threadline.features.brief.telling import tell

    return tell(ctx, of_thread(ctx, found[0], "attached" if found[0] == ctx.attached else "recalled", found[1:])[0])


def _by_words(ctx: Context, subject: str, anywhere: bool) -> list[str]:
    """Threads with all the words: a ticket key anywhere, other words mostly in the title or the next action."""
    from threadline.features.search import search_threads

    wanted = terms(subject)
    found = ctx.index.heads(search_threads.ranked(ctx.index, wanted)[:5]) if wanted else []
    if anywhere:
        return [
            each.id
            for each in found
            if any(subject in line[2].upper() for line in search_threads.lines_of(ctx.index, each.id))
        ]
    named = [(each.id, terms(f"{each.title} {each.text('next_action')[:300]}")) for each in found]
    return [thread_id for thread_id, own in named if 2 * sum(term in own for term in wanted) > len(wanted)]


def _possibly_related(ctx: Context, request: str) -> list[str]:
    if not os.path.isdir(ctx.root.threads) or is_chatter(request):
        return []
    from threadline.features.recall.ranking import related

    lines, session = [], ctx.session
    for ruling in related(ctx.index, request, ctx.place):
        if ruling.key not in session.cited and ruling.event.get("session") != session.id:
            from threadline.features.recall.view import possibly_related

            session.note_cited([ruling.key])
            lines.append(possibly_related(ruling, ctx.place))
            if len(lines) == _MOST_LINES:
                break
    return lines
