"""Changes `config.toml`, keeping its comments, line ends and byte order mark."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import tomlkit
from filelock import FileLock, Timeout

from threadline.system import config, files, paths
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
    change(document := tomlkit.parse(old.removeprefix(mark).replace("\r\n", "\n")))
    return (mark + tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in old else "\n")).encode()


def root_table(document: Any, name: str) -> Any:
    if "roots" not in document:
        document["roots"] = tomlkit.table(is_super_table=True)
    if name not in document["roots"]:
        document["roots"][name] = {}
    return document["roots"][name]


def save(data: bytes) -> None:
    files.replace(os.path.realpath(config.path()), data, durable=True)
