"""Whether a request continues a thread's work, or turns to another task. Hooks and backfill both go by these rules."""

from collections.abc import Iterable

from threadline.events.event import wording
from threadline.sessions.routing import CLEARLY, NO, PERHAPS, RECENT
from threadline.text import likeness, requests, subjects, times
from threadline.text.objections import is_correction
from threadline.text.tickets import ticket_keys
from threadline.text.words import term_set
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

_REQUESTS_WEIGHED = 4  # the latest, beside the first
_TEXT_READ = 1000
_ANSWER_READ = 4000
_LEAST_SUBJECTS_OF_A_TASK = 2
_MOST_SHARED_WITH_ANOTHER_TASK = 0.25


def continues(thread: Thread, asked: list[str], title: str, now: str) -> tuple[int, str]:
    """How surely a session continues the thread, and why. `asked` are its requests, oldest first."""
    asked = list(dict.fromkeys([*asked[:1], *asked[-_REQUESTS_WEIGHED:]]))
    if any(map(likeness.declines_to_go_on, asked)):
        return NO, ""
    asked_tickets = {key for request in asked for key in ticket_keys(request)}
    own_tickets = {*thread.ticket_keys(), *ticket_keys(f"{thread.title}\n{thread.text('next_action')}")}
    if shared := asked_tickets & own_tickets:
        return CLEARLY, f"the ticket {min(shared)}"
    if asked_tickets and own_tickets:
        return NO, ""
    described = _described(thread)
    if any(likeness.like_request(request, described) for request in asked if subjects.stands_alone(request)):
        return CLEARLY, "a like request"
    is_recent = (times.age(max(thread.activity, default=None), now) or 0) <= RECENT
    if is_recent and title and likeness.titles_match(title, thread.title):
        return CLEARLY, "a matching title"
    if not asked:
        return PERHAPS, "it was offered here"
    telling = [request for request in asked if not is_only_courtesy(request)]
    if telling and all(leans_on(thread, request) for request in telling):
        return PERHAPS, "it was asked to go on"
    return NO, ""


def is_only_courtesy(request: str) -> bool:
    return requests.kind_of(request) == "courtesy"


def leans_on(thread: Thread, request: str) -> bool:
    """True if the request makes sense only as the next message of this thread, supposing that it is the latest."""
    if likeness.declines_to_go_on(request):
        return False
    if not subjects.stands_alone(request):
        return True
    is_a_reply = thread.asked or requests.kind_of(request) == "question" or is_correction(request)
    named = requests.work_named_in(request)
    return bool(is_a_reply and named) and named <= term_set(_lately_answered(thread))


def meant_by(request: str, latest_first: Iterable[DerivedState]) -> Thread | None:
    """The thread that a request which cannot stand alone is about: the latest.

    A bare "go on" passes over finished work with nothing ahead of it, for the latest that has a step left.
    """
    states = iter(latest_first)
    latest = next(states, None)
    if latest is None:
        return None
    has_something_ahead = latest.unfinished or latest.still_noted or latest.thread.closing_question
    if has_something_ahead or latest.is_conversation or not likeness.is_go_on(request):
        return latest.thread
    with_a_step_left = (state for state in states if state.unfinished and state.steps)
    return next(with_a_step_left, latest).thread


def is_another_task(request: str, work_so_far: Iterable[str]) -> bool:
    """True if the request orders work that has next to nothing to do with what these texts tell of.

    A question, a correction, and a request that points back at the work are none.
    """
    if not subjects.stands_alone(request) or requests.kind_of(request) != "order":
        return False
    if (is_correction(request) or requests.points_back(request)) and not likeness.declines_to_go_on(request):
        return False
    named = requests.work_named_in(request[:_TEXT_READ])
    if len(named) < _LEAST_SUBJECTS_OF_A_TASK:
        return False
    shared = {term for text in work_so_far for term in named & term_set(text)}
    return len(shared) <= _MOST_SHARED_WITH_ANOTHER_TASK * len(named)


def told_of(thread: Thread) -> list[str]:
    """The texts that tell what a thread's work has been about, for `is_another_task`."""
    said = [text[:_TEXT_READ] for _, text in thread.said]
    return [*_described(thread), *said, thread.plan, _lately_answered(thread), *thread.files, *thread.commits]


def summed_up(thread: Thread) -> str:
    """A thread as one short text, for ranking. Its title stands twice, to count double."""
    said = [text[:200] for _, text in thread.said[-5:]]
    commits = [commit.partition(" ")[2] for commit in list(thread.commits)[-5:]]
    files = [path.rpartition("/")[2] for path in list(thread.files)[-10:]]
    branches = [bind.get("branch", "") for bind in thread.places.values()]
    steps = [thread.text("next_action"), *map(wording, thread.queued_steps.values())]
    opening = [thread.title, thread.title, thread.first_request[:400], *(step[:200] for step in steps[:5])]
    return "\n".join([*opening, thread.plan[:400], *said, thread.last_words[:300], *commits, *files, *branches])


def _lately_answered(thread: Thread) -> str:
    """The last answer, and what the agent has said since in a turn that it did not finish."""
    return f"{thread.last_answer[:_ANSWER_READ]}\n{thread.last_words}"


def _described(thread: Thread) -> list[str]:
    """What was asked of the thread, and what is left to do in it."""
    entries = [*thread.decisions.values(), *thread.waits.values(), *thread.blocks.values(), *thread.questions.values()]
    texts = [
        thread.title,
        thread.first_request,
        thread.request,
        *thread.todos,
        *thread.remains,
        *thread.earlier_remains,
    ]
    texts += [wording(entry) for entry in (*thread.fields.values(), *thread.queued_steps.values(), *entries)]
    return [text[:_TEXT_READ] for text in dict.fromkeys(texts) if text]
