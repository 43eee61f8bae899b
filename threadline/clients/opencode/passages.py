"""The text of a session, for search: a `protocol.Passages`. A record is one part of an answer, with its time."""

from collections.abc import Iterator

from threadline.clients.opencode import parts_2
from threadline.clients.opencode.database import VERSION_2, Database
from threadline.clients.passages import Passage, call_text, text_of, time_in
from threadline.clients.protocol import PastSession
from threadline.clients.reading import Json

# A fork begins with copies of another session's messages, which are older than it.
_ANSWERS = """SELECT message.id, message.time_created FROM message JOIN session ON session.id = session_id
WHERE session_id = ? AND message.time_created >= session.time_created
AND CASE WHEN json_valid(data) THEN json_extract(data, '$.role') = 'assistant' END
ORDER BY message.time_created, message.id"""
_ANSWERS_2 = """SELECT message.id, message.time_created FROM session_message AS message
JOIN session_v2 AS session ON session.id = session_id
WHERE session_id = ? AND message.time_created >= session.time_created AND type = 'assistant' ORDER BY seq"""


def records(past: PastSession, subagent: str = "") -> Iterator[bytes]:
    session_id = subagent or past.id
    with Database(past.path) as db:
        if db.tables_of(session_id) == VERSION_2:
            for message_id, made in db.rows(_ANSWERS_2, session_id):
                for part in parts_2.stored(db, message_id):
                    yield f'{{"time":{made},"part_2":{part}}}'.encode()
            return
        for message_id, made in db.rows(_ANSWERS, session_id):
            for (part,) in db.rows("SELECT data FROM part WHERE message_id = ? ORDER BY id", message_id):
                yield f'{{"time":{made},"part":{part}}}'.encode()


def passages_in(record: Json, calls: dict[str, str]) -> Iterator[Passage]:
    time = time_in(record["time"])
    part = record.get("part") or parts_2.as_version_1(record["part_2"])
    if part["type"] == "text" and not part.get("synthetic"):
        yield Passage(time, "agent", text_of(part["text"]))
    elif part["type"] == "tool":
        state = part["state"]
        call = call_text(part["tool"], state["input"])
        yield Passage(time, "tool call", call, call)
        yield Passage(time, "tool output", text_of(state.get("output") or state.get("error")), call)
