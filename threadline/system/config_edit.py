"""Changes `config.toml`, keeping its comments, line ends and byte order mark."""

import os
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock, Timeout

from threadline.system import config, files, paths, toml_edit
from threadline.text.errors import ThreadlineError


@contextmanager
def alone() -> Iterator[None]:
    files.make_folder(paths.local())
    try:
        with FileLock(paths.local("config.lock"), timeout=60, mode=0o600):
            yield
    except Timeout:
        raise ThreadlineError(
            "another threadline is changing the config", "run the command again when it ends"
        ) from None


def edited(change: Callable[[Any], None]) -> bytes:
    try:
        old = files.read(config.path()).decode()
    except FileNotFoundError:
        old = ""
    mark = "\ufeff" if old.startswith("\ufeff") else ""
    text = old.removeprefix(mark).replace("\r\n", "\n")
    wanted = tomllib.loads(text)
    change(wanted)
    try:
        text = toml_edit.changed_to(text, wanted)
    except ValueError as error:
        raise ThreadlineError(f"{config.path()} cannot be changed: {error}", "make the change in an editor") from None
    return (mark + text.replace("\n", "\r\n" if "\r\n" in old else "\n")).encode()


def root_table(document: Any, name: str) -> Any:
    return document.setdefault("roots", {}).setdefault(name, {})


def save(data: bytes) -> None:
    files.replace(os.path.realpath(config.path()), data, durable=True)
