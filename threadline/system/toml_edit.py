"""Changes a TOML text in place, so that its comments and its layout stay."""

import tomllib
from typing import Any

import tomlkit

Table = dict[str, Any]


def changed_to(text: str, wanted: Table) -> str:
    """`text`, changed to hold `wanted`. Raises ValueError where it cannot be.

    A new table gets a [header] if it can. Beside a dotted key, tomlkit would put that header above the keys that
    follow, which makes them the new table's. There it is written inline.
    """
    for inline in (False, True):
        document = tomlkit.parse(text)
        _change_table(document, wanted, inline)
        changed = tomlkit.dumps(document)
        if _holds(changed, wanted):
            return changed
    raise ValueError("other settings would change with it")


def _holds(text: str, wanted: Table) -> bool:
    try:
        return tomllib.loads(text) == wanted
    except tomllib.TOMLDecodeError:
        return False


def _change_table(table: Any, wanted: Table, inline: bool) -> None:
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        present = table.get(key)
        if present == value:
            continue
        if isinstance(present, dict) and isinstance(value, dict):
            _change_table(present, value, inline)
        elif isinstance(present, list) and isinstance(value, list):
            _change_list(present, value)
        elif inline and isinstance(value, dict):
            table[key] = _inline_table(value)
        else:
            table[key] = value


def _change_list(items: list[Any], wanted: list[Any]) -> None:
    """Keeps the items that are already in their place, with their comments."""
    position = 0
    while position < len(items):
        if position < len(wanted) and items[position] == wanted[position]:
            position += 1
        else:
            del items[position]
    items.extend(wanted[position:])


def _inline_table(values: Table) -> Any:
    table = tomlkit.inline_table()
    for key, value in values.items():
        table[key] = _inline_table(value) if isinstance(value, dict) else value
    return table
