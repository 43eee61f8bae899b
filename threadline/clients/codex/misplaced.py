"""Finds the person's settings that threadline's first release misplaced in `config.toml`, and puts them back.

Below a dotted `mcp_servers.` key, it wrote its tables in the middle of the top-level settings, so that the rest became
keys of its last table. Its next `install` or its `uninstall` then deleted them, and only its backups have them.
"""

import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import tomlkit
from tomlkit.items import AoT, Table

from threadline.clients.setup.merging import value_at
from threadline.clients.setup.settings_file import Json, SettingsFile
from threadline.clients.setup.wiring import SERVER

_SERVER = ("mcp_servers", SERVER)
_LAST_TABLE = (*_SERVER, "tools", "radar")
_TOOL_SETTINGS = ("approval_mode", "enabled", "output_token_limit")  # these do belong there
_OUR_TABLES = re.compile(
    r"^\s?\n?\[mcp_servers\.threadline\]$.*?^\[mcp_servers\.threadline\.tools\.radar\]\napproval_mode = [^\n]*\n",
    re.MULTILINE | re.DOTALL,
)


def put_back(file: SettingsFile, backups: list[SettingsFile]) -> SettingsFile:
    """The file with each such setting in its place. One that the person has set again since keeps its new value.

    `backups` are those that the first release made, oldest first.
    """
    data = file.data()
    misplaced = _in_our_table(data)
    for key in misplaced:
        del value_at(data, _LAST_TABLE)[key]
    names = _add_missing(data, misplaced)
    for before, after in reversed(list(pairwise([*backups, file]))):
        names += _add_missing(data, _deleted_between(before, after))
    if not (misplaced or names):
        return file
    layout = _without_our_tables(file) if misplaced else file
    return replace(file, text=layout.text_for(data), put_back=tuple(dict.fromkeys([*misplaced, *names])))


def _in_our_table(data: Json) -> Json:
    table = value_at(data, _LAST_TABLE)
    if not isinstance(table, dict):
        return {}
    return {key: value for key, value in table.items() if key not in _TOOL_SETTINGS}


def _deleted_between(before: SettingsFile, after: SettingsFile) -> Json:
    """What a second install deleted, or else an install and an uninstall."""
    if value_at(before.data(), _SERVER):
        return _in_our_table(before.data())
    if value_at(after.data(), _SERVER):
        return {}
    return _below_a_dotted_server(before.text)


def _below_a_dotted_server(text: str) -> Json:
    settings: Json = {}
    is_below = False
    for key, item in tomlkit.parse(text).body:
        if key is None:  # a comment or a blank line
            continue
        if isinstance(item, Table | AoT) and not key.is_dotted():
            break
        if is_below:
            _add_missing(settings, {key.key: item.unwrap()})
        elif key.is_dotted() and key.key == "mcp_servers":
            is_below = True
    return settings


def _add_missing(table: Json, settings: Json) -> list[str]:
    """Returns the keys of `settings` that added something."""
    added = []
    for key, value in settings.items():
        present = table.get(key)
        if present is None:
            table[key] = value
            added.append(key)
        elif isinstance(present, dict) and isinstance(value, dict) and _add_missing(present, value):
            added.append(key)
    return added


def _without_our_tables(file: SettingsFile) -> SettingsFile:
    """Without our headers above them, the settings are top-level again, with their comments."""
    text = _OUR_TABLES.sub("", file.text.replace("\r\n", "\n"), count=1)
    with suppress(tomllib.TOMLDecodeError):  # a setting is there twice by now
        tomllib.loads(text)
        return replace(file, text=text.replace("\n", file.line_end))
    return file
