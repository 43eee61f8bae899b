"""Works out the file changes of an install or an uninstall. Reads, and writes nothing."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from threadline.clients.setup import merging
from threadline.clients.setup.settings_file import Json, SettingsFile, content_of
from threadline.clients.setup.wiring import SERVER, Part, Wiring, is_foreign
from threadline.clients.setup.writes import Change
from threadline.system import files
from threadline.text.errors import ThreadlineError


def receipt_path(home: str) -> str:
    return os.path.join(home, "threadline-receipt.json")


def has_hooks(wiring: Wiring) -> bool:
    if wiring.plugin_hooks:
        plugin = content_of([*wiring.files][-1])
        return plugin is not None and not is_foreign(plugin)
    return any(merging.our_hooks(wiring.parts[-1].load().data()))


class Plan:
    """`changes` are in an order that is safe to cut short: the receipt names an entry for as long as it is there."""

    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        self.changes: list[Change] = []
        self.backups: list[str] = []
        self.left_alone: list[str] = []
        self.installed = has_hooks(wiring)
        self.receipt = receipt_path(wiring.home)
        self._added = self._read_receipt()

    def install(self) -> "Plan":
        for part in self._parts_around_files(keep=True):
            file, added = part.load(), self._added[part.key]
            merging.add(part, data := file.data(), added)
            if part.server and part.server_at not in added:
                self.left_alone.append(f"MCP server {SERVER} in {part.path}")
            self._extend(part, file, data)
        return self._with_receipt()

    def allow_writes(self) -> "Plan":
        for part in (part for part in self.wiring.parts if part.lists):
            file = part.load()
            merging.add_items(part, data := file.data(), self._added[part.key])
            self._extend(part, file, data)
        return self._with_receipt()

    def uninstall(self) -> "Plan":
        for part in self._parts_around_files(keep=False):
            self._restore(part)
        self._change(Change(self.receipt, content_of(self.receipt), None))
        return self

    def _parts_around_files(self, keep: bool) -> Iterator[Part]:
        """The hooks come last: while they are there, an uninstall with no receipt still knows what is ours."""
        yield from (part for part in self.wiring.parts if not part.hooks)
        for path, content in self.wiring.files.items():
            if not is_foreign(before := content_of(path)):
                self._change(Change(path, before, content if keep else None))
            elif keep:
                self.left_alone.append(f"skill {path}" if path.endswith("SKILL.md") else path)
        yield from (part for part in self.wiring.parts if part.hooks)

    def _change(self, change: Change) -> None:
        if change.before != change.after:
            self.changes.append(change)

    def _extend(self, part: Part, file: SettingsFile, data: Json) -> None:
        if data == file.data() and file.encoding:
            return
        if file.content is None:
            self._added[part.key].add(())
        else:
            name = f"{_backup_prefix(part)}{hashlib.sha256(file.content).hexdigest()[:8]}.bak"
            self.backups.append(backup := os.path.join(self.wiring.home, name))
            self._change(Change(backup, content_of(backup), file.content))
        self._change(Change(file.path, file.content, file.render(data)))

    def _restore(self, part: Part) -> None:
        file, added = part.load(), self._added[part.key]
        merging.remove(part, data := file.data(), added)
        if data != file.data():
            after = self._as_found(part, file, data)
            ours_alone = not after.strip(b"{} \t\r\n") and () in added and not os.path.islink(file.path)
            self._change(Change(file.path, file.content, None if ours_alone else after))

    def _as_found(self, part: Part, file: SettingsFile, data: Json) -> bytes:
        """`data` in the very bytes of the latest backup that leads to this file, or else in its present style."""
        home = self.wiring.home
        backups = [os.path.join(home, name) for name in files.names_in(home) if name.startswith(_backup_prefix(part))]
        for path in sorted(backups, key=os.path.getmtime, reverse=True):
            with suppress(ThreadlineError):
                backup = replace(part, path=path).load()
                # Comments are no part of the data, and the person may have changed them since.
                is_the_same = (
                    part.syntax == "json" or backup.render(file.data()).split() == file.render(file.data()).split()
                )
                if backup.content is not None and repr(backup.data()) == repr(data) and is_the_same:
                    return backup.content
        return file.render(data)

    def _read_receipt(self) -> dict[str, merging.Added]:
        """What earlier installs added. Hooks with no receipt came by hand or with dotfiles, and the rest with them."""
        try:
            receipt = json.loads(files.read_text(self.receipt))
            return {part.key: set(map(tuple, receipt[part.key])) for part in self.wiring.parts}
        except (ValueError, KeyError, TypeError):
            return {part.key: merging.everything(part) if self.installed else set() for part in self.wiring.parts}

    def _with_receipt(self) -> "Plan":
        if self.changes:
            receipt = json.dumps({part: sorted(added) for part, added in self._added.items()}).encode() + b"\n"
            self.changes.insert(0, Change(self.receipt, content_of(self.receipt), receipt))
        return self


def _backup_prefix(part: Part) -> str:
    return f"{os.path.basename(part.path)}.threadline-"
