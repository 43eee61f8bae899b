"""What a session keeps in the files beside its transcript: its todos, and the name that the person gave it."""

import os
import re
import sqlite3
from contextlib import closing
from urllib.parse import quote

from threadline.clients import reading
from threadline.clients.steps import Step
from threadline.system import files

_STATUSES = {"done": "completed", "in_progress": "in_progress"}
_TODOS = "SELECT title, status FROM todos WHERE (datetime(created_at) > datetime(?)) IS NOT 1 ORDER BY rowid LIMIT 200"
_NAME = re.compile(r"""(?m)^name: (["']?)(?![|>])(.+)\1$""")


def todos(transcript: str, time: str) -> list[Step]:
    """The todos that had been made by that time. The model writes them in SQL, and only their present state is kept."""
    database = quote(os.fsencode(os.path.join(os.path.dirname(transcript), "session.db")))
    try:
        with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True, timeout=0.1)) as connection:
            rows = connection.execute(_TODOS, (time,)).fetchall()
    except sqlite3.Error:
        return []
    return [reading.todo_list((str(title), _STATUSES.get(status, "pending")) for title, status in rows)]


def given_name(transcript: str) -> str:
    """Empty unless the person chose it: the client's own is often just the first request."""
    workspace = files.read_text(os.path.join(os.path.dirname(transcript), "workspace.yaml"))
    name = _NAME.search(workspace)
    if not name or "\nuser_named: true" not in workspace:
        return ""
    if name[1] == "'":
        return name[2].replace("''", "'")
    if name[1] == '"':
        return name[2].replace('\\"', '"')
    return name[2]
