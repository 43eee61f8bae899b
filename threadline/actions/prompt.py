"""UserPromptSubmit: note the request, so that a first write can tell which work it continues."""

from __future__ import annotations

from threadline.actions import capture, follow
from threadline.actions.call import Call
from threadline.claude.records import request_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.claude.payload import Payload


def hear(payload: Payload) -> str:
    request = request_in(payload.prompt)
    if not request:
        return ""
    with Call(cwd=payload.cwd, session_id=payload.session_id, hook="prompt") as call:
        follow.locate_session(call, payload)
        if call.root.capture:
            capture.hear_request(call.session, request)
    return ""
