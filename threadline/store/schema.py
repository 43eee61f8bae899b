"""The tables of a root's index."""

# Raise it with any change to these tables, or to what fills them: reading, folding, the states, terms, what counts as
# a correction. Every index is then rebuilt.
VERSION = 14

# Ids and file names are BLOBs, since a folder's name need not be valid Unicode.
TABLES = """
CREATE TABLE threads (
    number INTEGER PRIMARY KEY,
    id BLOB NOT NULL UNIQUE,
    logs BLOB NOT NULL,            -- the signature of the logs that this row was made from
    folder_time INTEGER NOT NULL,  -- while the folder's change time is this, it holds no other log
    made TEXT NOT NULL,
    expires TEXT NOT NULL,         -- when the clock alone could change its state
    watched INTEGER NOT NULL,      -- whether every hook compares it with its logs
    word TEXT, listed INTEGER, unfinished INTEGER, wait_ended INTEGER, last_active TEXT, needs_owner INTEGER,
    rulings INTEGER, title TEXT, branches TEXT, pull_numbers TEXT
);
-- It has all that a hook compares, so that a hook reads no page of finished threads.
CREATE INDEX watched_threads ON threads (watched, id, logs, folder_time, made, expires, listed) WHERE watched;
CREATE INDEX finished_threads ON threads (last_active) WHERE NOT watched;
CREATE INDEX threads_by_made ON threads (made);
CREATE INDEX threads_by_word ON threads (word);

CREATE TABLE heads (
    thread INTEGER PRIMARY KEY REFERENCES threads ON DELETE CASCADE,
    latest TEXT,  -- the last position in its logs
    checksum INTEGER, head BLOB
);

-- What threads are found by. `recency` and `rulings` are here so that a query need not visit every finished thread.
CREATE TABLE keys (
    kind TEXT, value TEXT, recency TEXT, thread INTEGER REFERENCES threads ON DELETE CASCADE, rulings INTEGER,
    PRIMARY KEY (kind, value, recency, thread)
) WITHOUT ROWID;
CREATE INDEX keys_by_thread ON keys (thread);

-- Folders that the next refresh must look at. `urgency` is from a glance at their logs, and orders a backlog.
CREATE TABLE unread (id BLOB PRIMARY KEY, urgency BLOB) WITHOUT ROWID;

CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;

-- The tables below `pending` are filled only once something asks for them: see `derived.py`.
CREATE TABLE derived_tables (name TEXT PRIMARY KEY, edition TEXT) WITHOUT ROWID;
CREATE TABLE pending (
    thread INTEGER REFERENCES threads ON DELETE CASCADE, name TEXT, PRIMARY KEY (thread, name)
) WITHOUT ROWID;
CREATE INDEX pending_by_name ON pending (name);

CREATE TABLE rulings (
    number INTEGER PRIMARY KEY, thread INTEGER REFERENCES threads ON DELETE CASCADE,
    key INTEGER, is_correction INTEGER, ruling TEXT,
    UNIQUE (thread, key)
);
CREATE TABLE ruling_terms (
    term TEXT, ruling INTEGER REFERENCES rulings ON DELETE CASCADE, share REAL, PRIMARY KEY (term, ruling)
) WITHOUT ROWID;
CREATE INDEX ruling_terms_by_ruling ON ruling_terms (ruling);
CREATE TABLE messages_judged (thread INTEGER PRIMARY KEY REFERENCES threads ON DELETE CASCADE, count INTEGER);

CREATE TABLE nearness (
    thread INTEGER PRIMARY KEY REFERENCES threads ON DELETE CASCADE,
    direction BLOB, title_terms TEXT, terms TEXT, topics TEXT, pages TEXT
);

CREATE TABLE sessions (
    thread INTEGER REFERENCES threads ON DELETE CASCADE, session BLOB, client BLOB, PRIMARY KEY (thread, session)
) WITHOUT ROWID;
CREATE INDEX sessions_by_id ON sessions (session);

CREATE TABLE passages (
    thread INTEGER REFERENCES threads ON DELETE CASCADE, checksum INTEGER, vector BLOB, UNIQUE (thread, checksum)
);
"""

# Apart from the rest, since some builds of SQLite have no FTS5. A row's rowid is its thread's number.
FULL_TEXT = """
CREATE VIRTUAL TABLE words USING fts5(title, said, evidence, tokenize=ascii);
CREATE TRIGGER forget_words AFTER DELETE ON threads BEGIN DELETE FROM words WHERE rowid = old.number; END;
CREATE VIRTUAL TABLE turn_words USING fts5(turns, tokenize=ascii);
CREATE TRIGGER forget_turn_words AFTER DELETE ON threads BEGIN DELETE FROM turn_words WHERE rowid = old.number; END;
"""


def as_blob(name: str) -> bytes:
    return name.encode("utf-8", "surrogatepass")


def from_blob(blob: bytes) -> str:
    return blob.decode("utf-8", "surrogatepass")
