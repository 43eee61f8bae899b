"""The threads that a request asks about, as "where did we get to with the importer?" does, or names by a ticket."""

from threadline.store.database import NoFts5
from threadline.store.index import Index
from threadline.text.likeness import subject_asked_about
from threadline.text.tickets import ticket_keys
from threadline.text.words import terms
from threadline.threads.thread import Thread

_MOST_TICKETS = 3  # more than that is a pasted list
_MOST_SEARCHED = 5


def threads_asked_about(index: Index, request: str, already_told: set[str]) -> list[str]:
    """Their ids, the likeliest first."""
    subject = subject_asked_about(request)
    tickets = ticket_keys(request[:2000])
    if subject and not tickets:
        tickets = ticket_keys(subject, branch=True)  # someone who asks about it may type it in lower case
    cards = index.threads_with_tickets(tickets) if 0 < len(tickets) <= _MOST_TICKETS else {}
    by_ticket = sorted(cards, key=lambda thread_id: (cards[thread_id].listed, cards[thread_id].rank), reverse=True)
    if subject is None:
        # Naming a ticket is reason enough for the brief of unfinished work on it, once.
        if already_told.isdisjoint(by_ticket):
            return [thread_id for thread_id in by_ticket if cards[thread_id].listed]
        return []
    if by_ticket or not subject:
        return by_ticket
    try:
        return _mentioning(index, " ".join(tickets)) if tickets else _named_by(index, subject)
    except NoFts5:
        return []  # `doctor` says so once, where each prompt would fill its list of errors


def _mentioning(index: Index, ticket: str) -> list[str]:
    """The threads that have this ticket key anywhere."""
    from threadline.features.search import texts

    def mentions_it(thread: Thread) -> bool:
        return any(ticket in text.text.upper() for text in texts.record_of(index, thread))

    return [thread.id for thread in _best_matches(index, terms(ticket)) if mentions_it(thread)]


def _named_by(index: Index, subject: str) -> list[str]:
    """The open threads with these words in their names; or else any with most of them in its title or next action."""
    from threadline.sessions.thread_names import with_words

    if by_name := with_words(index.open_threads(), subject):
        return by_name
    wanted = terms(subject)

    def has_most_words(thread: Thread) -> bool:
        own = terms(f"{thread.title} {thread.text('next_action')[:300]}")
        return 2 * sum(term in own for term in wanted) > len(wanted)

    return [thread.id for thread in _best_matches(index, wanted) if has_most_words(thread)]


def _best_matches(index: Index, wanted: list[str]) -> list[Thread]:
    from threadline.features.search import search_threads

    if not wanted:
        return []
    return index.heads(search_threads.ranked(index, wanted)[:_MOST_SEARCHED])
