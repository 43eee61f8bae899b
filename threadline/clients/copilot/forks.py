"""A fork's transcript has a new first record, then copies of the original's, then a notice that names the original."""

import os
import re
from typing import BinaryIO

from threadline.clients import lines
from threadline.clients.hook_input import text_in
from threadline.clients.reading import Json, parsed
from threadline.system import files
from threadline.text import times

_NOTICE = re.compile(r'\(([\w-]{36})\) as ".*" \(([\w-]{36})\)\.$', re.DOTALL)


def origin_in(notice: Json, session_id: str) -> str:
    """The session that this one was forked from. Empty for the notice of another fork."""
    named = _NOTICE.search(text_in(notice, "message"))
    return named[1] if named and named[2] == session_id else ""


def origin_if_unused(path: str, session_id: str) -> str:
    """The same, for a fork that has had no request yet. Its start is reported as a resume."""
    with open(files.open_regular(path), "rb") as file:
        if not copied_before(file):
            return ""
        end = os.fstat(file.fileno()).st_size
        notice, notice_at = lines.line_before(file, end, "infoType", "fork")
        _, request_at = lines.line_before(file, end, "type", "user.message")
    if request_at > notice_at:
        return ""
    return origin_in(parsed(notice).get("data", {}), session_id)


def copied_before(file: BinaryIO) -> str:
    """When the session was forked, or empty if it is no fork. The copies keep their times, which are earlier."""
    first = lines.line_at(file, 0)
    second = lines.line_at(file, len(first))
    began = times.read_logged(text_in(parsed(first).get("data"), "startTime")) or ""
    following = times.read_logged(parsed(second).get("timestamp")) or began
    return began if following < began else ""
