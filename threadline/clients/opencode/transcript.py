"""One session in the database of either version: a `protocol.Transcript`."""

from threadline.clients.opencode.database import VERSION_2, Database
from threadline.clients.opencode.messages import SessionReading
from threadline.clients.protocol import Cursor
from threadline.clients.steps import Step


class SessionTranscript:
    """A message keeps its time when version 2 migrates it, so one cursor serves before and after an upgrade."""

    def __init__(self, path: str, session_id: str) -> None:
        self.path = path
        self.session_id = session_id

    def read(self, cursor: Cursor, until: int | None = None) -> tuple[list[Step], Cursor]:
        with Database(self.path) as db:
            if (db.tables_of(self.session_id) or db.versions()[-1]) == VERSION_2:
                from threadline.clients.opencode.messages_2 import SessionReading2

                return SessionReading2(db, self.session_id, cursor).read(until)
            return SessionReading(db, self.session_id, cursor).read(until)
