"""Starts the `threadline` command. An everyday verb runs at once, and anything else goes through click."""

import os
import sys
from typing import Any, NoReturn

from threadline.cli import ending
from threadline.cli.plain_call import plain_call
from threadline.cli.progress import show_progress
from threadline.cli.typed import run_verb


def main() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8":
        _restart_in_utf8()
    for stream in (sys.stdout, sys.stderr):
        if stream is not None:
            stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    is_completing = "_THREADLINE_COMPLETE" in os.environ
    if not is_completing and (call := plain_call(sys.argv[1:])):
        ending.after(lambda: _run(*call))
    from threadline.cli.main import main as with_click

    with_click()


def _run(name: str, typed: dict[str, Any]) -> None:
    show_progress()
    if name == "board":
        from threadline.cli.board import run_board

        run_board(name, typed)
    else:
        run_verb(name, typed)


def _restart_in_utf8() -> None:
    """Ids are folder names in any script, which only a UTF-8 process can open."""

    def as_utf8(word: str) -> bytes:
        try:
            return os.fsencode(word).decode().encode()
        except UnicodeError:
            return word.encode("utf-8", "surrogateescape")

    argv = [os.fsencode(sys.executable), b"-X", b"utf8", b"-P", b"-m", b"threadline", *map(as_utf8, sys.argv[1:])]
    os.execv(sys.executable, argv)
