"""Adds threadline's entries to the client's JSON and takes them out again, leaving everyone else's as they are."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from threadline.clients.claude.setup.entries import HOOKS, RULES, SERVER, Hook, server
from threadline.clients.claude.setup.settings_file import Json
from threadline.text.errors import ThreadlineError

# The keys that lead to something we added; for an item of a list, the item comes last. () is the file itself.
Added = set[tuple[str, ...]]

ALLOW = ("permissions", "allow")
WRITABLE = ("sandbox", "filesystem", "allowWrite")
OUR_SERVER = ("mcpServers", SERVER)


def value_at(data: Any, keys: Iterable[str]) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def our_hooks(data: Json) -> Iterator[tuple[Hook, Json, Json]]:
    """Each of our hooks with its group and its entry. Known by their command: the client may strip a marker key."""
    events = data.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in groups if isinstance(groups, list) else ():
            entries = value_at(group, ["hooks"])
            for entry in entries if isinstance(entries, list) else ():
                if ours := re.search(r"""/threadline-hook['"]? (\w+)""", str(value_at(entry, ["command"]))):
                    yield Hook(event, ours[1], str(group.get("matcher") or "") or None), group, entry


def add_hooks(data: Json, added: Added) -> None:
    missing = list(HOOKS)
    for hook, group, entry in list(our_hooks(data)):
        if hook in missing:
            missing.remove(hook)
            entry.update(hook.entry())
        else:
            _drop_hook(data, hook, group, entry)
    for hook in missing:
        matcher = {"matcher": hook.matcher} if hook.matcher else {}
        _reach(data, ("hooks", hook.event), list, added).append(matcher | {"hooks": [hook.entry()]})


def add_items(data: Json, keys: tuple[str, ...], items: Iterable[str], added: Added) -> None:
    for item in items:
        if item not in (present := _reach(data, keys, list, added)):
            present.append(item)
            added.add((*keys, item))


def add_server(data: Json, added: Added) -> bool:
    """Whether the server of that name is ours. One that the person registered stays as it is."""
    if value_at(data, OUR_SERVER) is None or OUR_SERVER in added:
        _reach(data, OUR_SERVER, dict, added).update(server())
    return OUR_SERVER in added


def everything(folders: Iterable[str]) -> Added:
    """All that an install can add, for when its receipt is lost."""
    leaves: Added = {OUR_SERVER, *(("hooks", hook.event) for hook in HOOKS)}
    leaves |= {*((*ALLOW, rule) for rule in RULES), *((*WRITABLE, folder) for folder in folders)}
    return {leaf[:depth] for leaf in leaves for depth in range(1, len(leaf) + 1)}


def remove(data: Json, added: Added) -> None:
    """A list or object that we made goes only when nothing of anyone else's has joined it."""
    for hook, group, entry in list(our_hooks(data)):
        _drop_hook(data, hook, group, entry)
    for keys in sorted(filter(None, added), key=len, reverse=True):
        parent, last = value_at(data, keys[:-1]), keys[-1]
        if isinstance(parent, list) and last in parent:
            parent.remove(last)
        elif isinstance(parent, dict) and last in parent and (keys == OUR_SERVER or parent[last] in ([], {})):
            del parent[last]


def _drop_hook(data: Json, hook: Hook, group: Json, entry: Json) -> None:
    group["hooks"].remove(entry)
    if not group["hooks"]:
        data["hooks"][hook.event] = [other for other in data["hooks"][hook.event] if other is not group]


def _reach(data: Any, keys: tuple[str, ...], kind: type, added: Added) -> Any:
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
                f"{name} in Claude Code's configuration must be {'a list' if wanted is list else 'an object'}",
                f"mend {name} in an editor, then run the command again; claude doctor names the file",
            )
    return data
