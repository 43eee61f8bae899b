"""`config.toml`: reading it, and refusing one that could send words to the wrong root."""

import os
from typing import Any

from threadline.system import cache, files, paths
from threadline.text.errors import ThreadlineError

DEFAULT_ROOT = "personal"
_CACHE_TAG = "config 1"
_LARGEST = 1 << 20


class Config:
    """`table` has been checked by `config_check`."""

    def __init__(self, table: dict[str, Any]) -> None:
        self.capture: bool = table.get("capture", True)
        self.nudge: bool = table.get("nudge", True)
        self.standing_decisions: bool = table.get("standing_decisions", True)
        self.auto_refresh: bool = table.get("auto_refresh", True)
        self.model_command: str = table.get("model_command", "")
        self.notes: bool | None = table.get("notes")
        self.notes_per_day: int = table.get("notes_per_day", 20)
        self.notes_timeout: int = table.get("notes_timeout", 120)
        self.launcher: str = table.get("launcher", "")
        self.roots: dict[str, dict[str, Any]] = table.get("roots", {})
        self.radar: dict[str, Any] = table.get("radar", {})
        self.scout: dict[str, Any] = table.get("scout", {})


def path() -> str:
    return os.path.join(paths.store_home(), "config.toml")


def load() -> Config:
    try:
        data = files.read(path(), _LARGEST + 1)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path()):
            raise ThreadlineError(f"{path()} cannot be read: it links to no file", f"ls -l {path()}") from None
        data = b""
    except OSError as error:
        raise ThreadlineError(f"{path()} cannot be read: {error.strerror}", f"ls -l {path()}") from None
    if len(data) > _LARGEST:
        raise ThreadlineError(f"{path()} is larger than 1 MiB", f"$EDITOR {path()}")
    if not data.strip():
        _refuse_if_roots_were_named()
        return Config({})
    # Importing tomllib costs a hook more than all its work, so the checked table is kept beside its source.
    source, table = cache.load(paths.local("config"), _CACHE_TAG) or (None, {})
    if source != data:
        from threadline.system import config_check

        table = config_check.parse(data, path())
        if "roots" not in table:
            _refuse_if_roots_were_named()
        cache.save(paths.local("config"), _CACHE_TAG, (data, table))
    return Config(table)


def _refuse_if_roots_were_named() -> None:
    last: dict[str, Any] = (cache.load(paths.local("config"), _CACHE_TAG) or (None, {}))[1]
    home = paths.store_home()
    on_disk = [name for name in files.names_in(home) if name not in (DEFAULT_ROOT, "local")]
    named = [*last.get("roots", ()), *(name for name in on_disk if os.path.isfile(f"{home}/{name}/FORMAT.md"))]
    named += [name for name in files.names_in(paths.local("roots")) if name != DEFAULT_ROOT and name[0] != "."]
    if named:
        raise ThreadlineError(
            f"{path()} is gone or names no roots, but it named the root {named[0]}; nothing can be filed without it",
            f"restore the file; or, to go on with no roots: echo '[roots]' >> {path()}",
        )
