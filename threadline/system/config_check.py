"""Parses `config.toml` and names the first fault in it."""

import json
import os
import re
import tomllib
from typing import Any

from threadline.text.errors import ThreadlineError
from threadline.text.strings import wide_encoding

_TOP = {
    "capture": bool,
    "nudge": bool,
    "standing_decisions": bool,
    "auto_refresh": bool,
    "model_command": str,
    "notes": bool,
    "notes_per_day": int,
    "notes_timeout": int,
    "launcher": str,
}
_TABLES = {"roots": dict, "radar": dict, "scout": dict}
_ROOT = {"folders": list, "path": str, "sync": bool, "capture": bool, "notes": bool}
_RADAR = {"folders": list, "ignore": list, "packs": list, "ledger": str}
_MOST = 100_000
_EXPECTED = {
    int: f"a whole number from 0 to {_MOST:,}",
    bool: "true or false",
    str: "text in quotes",
    list: "a list of texts in quotes",
    dict: "a table",
}
ROOT_NAME_RULE = "a root's name is lower-case letters, digits, - and _, and not 'local'"


def is_root_name(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name)) and name != "local"


def parse(data: bytes, path: str) -> dict[str, Any]:
    try:
        if wide_encoding(data):
            raise ValueError("it is saved as UTF-16; save it as UTF-8")
        table = tomllib.loads(data.decode("utf-8-sig"))
        _check(table)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ThreadlineError(f"{path}: line {line} is not UTF-8", f"save {path} as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ThreadlineError(f"{path}: {error}", f"$EDITOR {path}") from None
    return dict(json.loads(json.dumps(table, default=str)))  # dates become text, so that the table can be cached


def _check(table: dict[str, Any]) -> None:
    known = _TOP | _TABLES
    for key, value in table.items():
        # Other unknown keys may be a later release's. These are a root or a setting that would silently not apply.
        if key not in known and (
            key.lower().replace("-", "_") in known or key in _ROOT or _looks_like_roots(key, value)
        ):
            raise ValueError(f"unknown key {key}; keys are lower case, and a root is written [roots.NAME]")
    _check_table({key: table[key] for key in table if key in known}, known, "")
    _check_table(table.get("radar", {}), _RADAR, "radar.")
    for name, root in table.get("roots", {}).items():
        if not is_root_name(name):
            raise ValueError(f"[roots.{name}]: {ROOT_NAME_RULE}")
        if not isinstance(root, dict):
            raise ValueError(f"roots.{name} must be a table, written [roots.{name}]")
        _check_table(root, _ROOT, f"roots.{name}.")
        for folder in (*root.get("folders", ()), root.get("path", "/")):
            if not os.path.isabs(os.path.expanduser(folder)) or "\0" in folder:
                raise ValueError(f"roots.{name}: {folder!r} must start with / or ~/")


def _looks_like_roots(key: str, value: object) -> bool:
    return key.lower().startswith("root") or (isinstance(value, dict | list) and "'folders'" in repr(value))


def _check_table(table: dict[str, Any], known: dict[str, Any], prefix: str) -> None:
    for key, value in table.items():
        if key not in known:
            raise ValueError(f"unknown key {prefix}{key}; the keys there are {', '.join(known)}")
        fits = type(value) is known[key] and (known[key] is not int or 0 <= value <= _MOST)
        if not fits or (known[key] is list and not all(isinstance(v, str) for v in value)):
            raise ValueError(f"{prefix}{key} must be {_EXPECTED[known[key]]}")
