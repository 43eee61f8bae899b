"""Holds a transcript's steps to the privacy choices of its session. Whatever reads a transcript goes through here."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from threadline.capture.kept import Captured
from threadline.capture.quoting import TextPolicy
from threadline.clients.steps import Compacted, Continues, Moved, PathSeen, Recap, RootSeen, Step, Titled, UserMessage
from threadline.sessions import copied_requests, privacy_record
from threadline.sessions.privacy_record import PrivacyRecord, Span
from threadline.text import times

_SUMMARIES = (Titled, Recap)  # each sums up the whole session, what is withheld included
_PLACING = (Moved, Continues, PathSeen, RootSeen)  # they hold no words, and decide where later words may go
_HOOK_DELAY = 10  # seconds. A client may stamp a request before it runs the hooks for it.


def allowed_steps(session_id: str, steps: list[Step], prompt: str = "") -> list[Step]:
    """The steps without those that were off or redacted. Pass them on to `capture_allowed`.

    `prompt` is the latest request, if a hook was allowed to keep it.
    """
    inherit_from_origins(session_id, steps)
    record = privacy_record.load(session_id)
    if record.withholds_words:
        copied_requests.note(session_id, steps)
    if not record.spans:
        return steps
    _date_requests_by_their_hooks(record, steps, prompt)
    for step in steps:
        if isinstance(step, Compacted):
            step.text = ""  # that it happened still counts
    return [step for step in steps if _is_allowed(record, step)]


def text_policy(session_id: str, keeps_text: bool) -> TextPolicy:
    """For words of the session that do not come from its transcript, such as a prompt or a commit's subject."""
    return TextPolicy(keeps_text, privacy_record.load(session_id).fingerprints)


def capture_allowed(
    record: PrivacyRecord, steps: list[Step], captured: Captured, keeps_text: bool, top: str = ""
) -> Captured:
    """As `capture`, without redacted texts, and without the words of a time when none were to be captured."""
    from threadline.capture.turns import capture  # the prompt hook only asks for a text policy

    if not record.spans:
        return capture(steps, captured, TextPolicy(keeps_text, record.fingerprints), top)
    for is_withheld, alike in groupby(steps, lambda step: bool(record.reasons_at(step.time))):
        policy = TextPolicy(keeps_text and not is_withheld, record.fingerprints)
        captured = capture(alike, captured, policy, top)
    return captured


def note_uncaptured(session_id: str, steps: list[Step]) -> None:
    """These steps are taken without their words, which no later reading may then add."""
    record = privacy_record.load(session_id)
    uncovered = [step.time for step in steps if step.time and not record.reasons_at(step.time)]
    if uncovered:
        privacy_record.note_span(session_id, Span("uncaptured", min(uncovered), max(uncovered)))
        copied_requests.note(session_id, steps)


def inherit_from_origins(session_id: str, steps: list[Step]) -> None:
    """If these steps go on from another session, or are copies of its steps, its choices hold here too."""
    for origin, until in (*_continued(steps), *_copied(session_id, steps).items()):
        privacy_record.inherit(session_id, origin, until)


def _continued(steps: list[Step]) -> Iterator[tuple[str, str]]:
    """Each session that the steps say they go on from, with the last moment before they do."""
    origins = []
    for step in steps:
        if isinstance(step, Continues):
            origins.append(step.session_id)
        elif origins and step.time and not isinstance(step, Moved):
            for origin in origins:
                yield origin, times.shifted(step.time, -0.001)
            origins = []


def _copied(session_id: str, steps: list[Step]) -> dict[str, str]:
    """Each session of which the steps hold copied turns, with the time at which those end."""
    origins = copied_requests.origins(session_id, steps)
    origin = privacy_record.load(session_id).copying  # of the turn under way, which a hook may read in several pieces
    if not origins and not origin:
        return {}
    copied_until: dict[str, str] = {}
    for step in steps:
        if isinstance(step, UserMessage):
            origin = origins.get(step, "")
        if origin and not isinstance(step, Moved):
            copied_until[origin] = max(step.time, copied_until.get(origin, ""))
    with privacy_record.changing(session_id) as record:
        record.copying = origin
    return copied_until


def _is_allowed(record: PrivacyRecord, step: Step) -> bool:
    if isinstance(step, _PLACING):
        return True
    if isinstance(step, _SUMMARIES):
        return False
    return record.reasons_at(step.time) <= {"uncaptured"}


def _date_requests_by_their_hooks(record: PrivacyRecord, steps: list[Step], prompt: str) -> None:
    """Moves a request that was stamped just before a span began or ended to the side where its hook ran."""
    spoken = [step for step in steps if not isinstance(step, _PLACING)]
    for request, following in pairwise([*spoken, None]):
        if not isinstance(request, UserMessage) or not request.time:
            continue
        latest = times.shifted(request.time, _HOOK_DELAY)
        if following:
            latest = min(latest, following.time)
        for span in record.spans:
            if span.reason == "redacted":
                continue
            was_kept_by_its_hook = request.text == prompt
            if was_kept_by_its_hook and request.time <= span.until < latest:
                request.time = times.shifted(span.until, 0.001)
            elif not was_kept_by_its_hook and request.time < span.since <= latest:
                request.time = span.since
