"""What a hook does under THREADLINE_OFF: it notes when the session was off, so that nothing reads that time later."""

from threadline.clients.hook_input import HookInput
from threadline.sessions import copied_requests, privacy_record
from threadline.sessions.privacy_record import THE_START, Span


def on_hook(hook: str, payload: HookInput) -> None:
    """The session stays off until a hook runs for it without the variable."""
    session_id = payload.session_id
    if hook in ("start", "defer") and payload.source in ("startup", "clear"):
        privacy_record.note_span(session_id, Span("off", THE_START))
    else:
        privacy_record.begin(session_id, "off")
    if hook in ("stop", "end"):
        copied_requests.note_transcript(payload.client, session_id, payload.transcript)
