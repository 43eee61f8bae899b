"""The demo's invented session, and what is printed of it."""

import os
import tempfile
import textwrap
from pathlib import Path

from threadline.demo.stage import Home, Session

_LAST_ANSWER = """The cursor is now in Postgres. Still to do:
- Give the tenant imports a cursor

There are two ways:
1. Reset them, and read everything again: four hours.
2. Seed the cursor from `max(id)`.

Shall I reset them, or seed it?"""
_FAILURE = "FAILED tests/test_tenant.py::test_default - KeyError: 'cursor'\n1 failed, 41 passed in 2.10s"


def play() -> None:
    """Play a session in a throwaway home, kill it, and print what the next one is told and the board."""
    with tempfile.TemporaryDirectory(prefix="threadline-demo-") as folder:
        home = Home(Path(os.path.realpath(folder)))
        home.git("init", "--quiet", "--initial-branch=main")
        home.git("commit", "--quiet", "--allow-empty", "--message=Start")
        home.git("switch", "--quiet", "--create", "resumable-import")
        with Session(home) as session:
            _work(session)
        with Session(home) as successor:
            _show("An invented session records nothing, and is killed. The next one is told:", successor.start())
        print()
        _show("And you see, with `threadline`:", home.threadline("board"))


def _work(session: Session) -> None:
    session.start()
    session.user_says("Make the importer resumable after a crash")
    session.edits("importer.py")
    session.answers("It now saves a cursor to a file.")
    session.user_says("No, don't keep the cursor in a file, the pods have no disk")
    session.edits("cursor.py")
    session.sees_a_failure("pytest -q", _FAILURE)
    session.answers(_LAST_ANSWER)


def _show(heading: str, text: str) -> None:
    print(f"{heading}\n\n{textwrap.indent(text.strip(), '  ')}", flush=True)
