"""Adds threadline's entries to a client's settings and takes them out again, leaving everyone else's as they are."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any

from threadline.clients.setup.settings_file import Json
from threadline.clients.setup.wiring import Hook, Keys, Part
from threadline.text.errors import ThreadlineError

# The keys that lead to something we added; an item of a list, or a value, comes last. () is the file itself.
Added = set[Keys]

_IDLE_HOOK = {"type": "command", "command": "true"}


def value_at(data: Any, keys: Iterable[str]) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def our_hooks(data: Json, script: str = "threadline-hook") -> Iterator[tuple[Hook, Json, Json]]:
    """Each of our hooks with its group and its entry. Known by their command: the client may strip a marker key."""
    events = data.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in groups if isinstance(groups, list) else ():
            entries = value_at(group, ["hooks"])
            for entry in entries if isinstance(entries, list) else ():
                if ours := re.search(rf"""/{script}['"]? (\w+)""", str(value_at(entry, ["command"]))):
                    yield Hook(event, ours[1], str(group.get("matcher") or "") or None), group, entry


def add(part: Part, data: Json, added: Added) -> None:
    """A server of our name that the person registered stays as it is."""
    if part.hooks:
        _add_hooks(part, data, added)
    add_items(part, data, added)
    if part.server and (value_at(data, part.server_at) is None or part.server_at in added):
        server = _reach(part, data, part.server_at, dict, added)
        _add_defaults(server, part.server)
        server.update({key: part.server[key] for key in ("command", "args") if key in part.server})


def _add_defaults(table: Json, defaults: Json) -> None:
    """What the person has chosen in our entry stays, such as to be asked before a tool."""
    for key, value in defaults.items():
        if key not in table:
            table[key] = deepcopy(value)
        elif isinstance(table[key], dict) and isinstance(value, dict):
            _add_defaults(table[key], value)


def _add_hooks(part: Part, data: Json, added: Added) -> None:
    missing = dict(part.hooks)
    for hook, group, entry in list(our_hooks(data)):
        if hook in missing:
            entry.update(missing.pop(hook))
        else:
            _drop_hook(part, data, hook, group, entry)
    for hook, entry in missing.items():
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        _reach(part, data, ("hooks", hook.event), list, added).append(matcher | {"hooks": [entry]})


def add_items(part: Part, data: Json, added: Added) -> None:
    for keys, items in part.lists.items():
        for item in items:
            if item not in (present := _reach(part, data, keys, list, added)):
                present.append(item)
                added.add((*keys, item))
    for keys, value in part.values.items():
        table = _reach(part, data, keys[:-1], dict, added)
        if keys[-1] not in table:
            table[keys[-1]] = value
            added.add((*keys, value))


def everything(part: Part) -> Added:
    """All that an install can add, for when its receipt is lost."""
    leaves: Added = {part.server_at, *(("hooks", hook.event) for hook in part.hooks)}
    leaves |= {(*keys, item) for keys, items in part.lists.items() for item in items}
    return {leaf[:depth] for leaf in leaves for depth in range(1, len(leaf) + 1)}


def remove(part: Part, data: Json, added: Added) -> None:
    """A list or object that we made goes only when nothing of anyone else's has joined it."""
    for hook, group, entry in reversed(list(our_hooks(data))):
        _drop_hook(part, data, hook, group, entry)
    for keys in sorted(filter(None, added), key=len, reverse=True):
        parent, last = value_at(data, keys[:-1]), keys[-1]
        if isinstance(parent, list) and last in parent:
            parent.remove(last)
        elif parent == last:
            del value_at(data, keys[:-2])[keys[-2]]
        elif isinstance(parent, dict) and last in parent and (keys == part.server_at or parent[last] in ([], {})):
            del parent[last]


def _drop_hook(part: Part, data: Json, hook: Hook, group: Json, entry: Json) -> None:
    """Where positions count, something empty holds the place of ours before any of the person's."""
    groups = data["hooks"][hook.event]
    at = next(number for number, other in enumerate(group["hooks"]) if other is entry)
    group["hooks"][at : at + 1] = [dict(_IDLE_HOOK)] if part.keeps_positions and group["hooks"][at + 1 :] else []
    if not group["hooks"] and not (part.keeps_positions and group is not groups[-1]):
        groups[:] = [other for other in groups if other is not group]


def _reach(part: Part, data: Any, keys: Keys, kind: type, added: Added) -> Any:
    """The list or object at `keys`, made where it is missing."""
    for depth, key in enumerate(keys, 1):
        wanted = kind if depth == len(keys) else dict
        if key not in data:
            data[key] = wanted()
            added.add(keys[:depth])
        data = data[key]
        if not isinstance(data, wanted):
            name = ".".join(keys[:depth])
            raise ThreadlineError(
                f"{name} in {part.path} must be {'a list' if wanted is list else 'an object'}",
                f"mend {name} in an editor, then run the command again",
            )
    return data
