"""Whether a session's whole transcript may be shown or sent, as to a model, a colleague or a search."""

from collections.abc import Iterable

from threadline.clients import registry
from threadline.clients.steps import Step
from threadline.events import redactions
from threadline.events.schema import Fields
from threadline.sessions import privacy_record, private_marks, state_files, withholding
from threadline.sessions.private_roots import PrivateRoots
from threadline.store.roots import Root, Roots


def whole_transcript(client_name: str, session_id: str, known_path: str, root: Root, roots: Roots) -> list[Step]:
    """All of a session's steps, to show or send as part of this root. None if it is restricted, or cannot be read."""
    client = registry.client(client_name)
    try:
        path = client.find_transcript(state_files.file_name(session_id), known_path)
        if path is None:
            return []
        steps, _ = client.transcript(path, session_id).read({})
    except OSError:
        return []
    if is_restricted(session_id, steps, root, roots):
        return []
    return steps


def is_restricted(session_id: str, steps: list[Step], root: Root, roots: Roots) -> bool:
    """True if the session was ever off, uncaptured, redacted or in another root, or if one that it copies was.

    `steps` are from its transcript. The rest of that may repeat what is withheld, so none of it may be shown or sent.
    """
    withholding.inherit_from_origins(session_id, steps)
    record = privacy_record.load(session_id)
    if record.withholds_words:
        return True
    if any(name != root.name for name in record.roots):
        return True
    if root.syncable and private_marks.is_private(session_id):
        return True
    reached = PrivateRoots(roots, lambda place: roots.containing(*place.anchors)).all_reached_by(steps)
    return any(other is not root for other in reached)


def was_logged_without_words(events: Iterable[Fields]) -> bool:
    """True if these events count turns and quote none: an earlier release's only sign of `capture = false`."""
    beats = [event for event in events if event["type"] in ("heartbeat", "detach")]
    return any("requests" in beat for beat in beats) and not any(map(redactions.holds_turns, beats))
