"""Works out the file changes of an install or an uninstall. Reads, and writes nothing."""

import json
import os
from collections.abc import Iterator

from threadline.clients.setup import backups, merging
from threadline.clients.setup.settings_file import Json, SettingsFile, content_of
from threadline.clients.setup.wiring import SERVER, Part, Wiring, is_foreign
from threadline.clients.setup.writes import Change
from threadline.system import files


def receipt_path(home: str) -> str:
    return os.path.join(home, "threadline-receipt.json")


def has_hooks(wiring: Wiring) -> bool:
    if wiring.plugin_hooks:
        plugin = content_of([*wiring.files][-1])
        return plugin is not None and not is_foreign(plugin)
    return any(merging.our_hooks(wiring.parts[-1].load().data()))


class SetupPlan:
    """`changes` are in an order that is safe to cut short: the receipt names an entry for as long as it is there."""

    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        self.changes: list[Change] = []
        self.backups: list[str] = []
        self.left_alone: list[str] = []
        self.put_back: list[str] = []
        self.installed = has_hooks(wiring)
        self.receipt = receipt_path(wiring.home)
        self._added = self._read_receipt()

    def install(self) -> "SetupPlan":
        for part in self._parts_around_files(keep=True):
            file, added = self._load(part), self._added[part.key]
            data = file.data()
            merging.add(part, data, added)
            if part.server and part.server_at not in added:
                self.left_alone.append(f"MCP server {SERVER} in {part.path}")
            self._extend(part, file, data)
        return self._with_receipt()

    def allow_writes(self) -> "SetupPlan":
        for part in (part for part in self.wiring.parts if part.lists):
            file = self._load(part)
            data = file.data()
            merging.add_items(part, data, self._added[part.key])
            self._extend(part, file, data)
        return self._with_receipt()

    def uninstall(self) -> "SetupPlan":
        for part in self._parts_around_files(keep=False):
            self._restore(part)
        self._change(Change(self.receipt, content_of(self.receipt), None))
        return self

    def repair(self) -> "SetupPlan":
        """Only puts misplaced settings back."""
        for part in self.wiring.parts:
            file = self._load(part)
            if file.put_back:
                self._extend(part, file, file.data())
        return self

    def _load(self, part: Part) -> SettingsFile:
        file = backups.mended(self.wiring.home, part)
        if file.put_back:
            self.put_back.append(f"{', '.join(file.put_back)} in {file.path}")
        return file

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
        if data == file.data() and file.encoding and not file.put_back:
            return
        if file.content is None:
            self._added[part.key].add(())
        self._back_up(part, file)
        self._change(Change(file.path, file.content, file.render(data)))

    def _back_up(self, part: Part, file: SettingsFile) -> None:
        if file.content is not None:
            path = backups.path_for(self.wiring.home, part, file.content)
            self.backups.append(path)
            self._change(Change(path, content_of(path), file.content))

    def _restore(self, part: Part) -> None:
        file, added = self._load(part), self._added[part.key]
        data = file.data()
        merging.remove(part, data, added)
        if file.put_back:
            self._back_up(part, file)
        elif data == file.data():
            return
        after = self._as_found(part, file, data)
        ours_alone = not after.strip(b"{} \t\r\n") and () in added and not os.path.islink(file.path)
        self._change(Change(file.path, file.content, None if ours_alone else after))

    def _as_found(self, part: Part, file: SettingsFile, data: Json) -> bytes:
        """`data` in the very bytes of the latest backup that leads to this file, or else in its present style."""
        for backup in reversed(backups.oldest_first(self.wiring.home, part)):
            if backup.content is not None and _holds(backup, data) and _has_the_same_comments(backup, file):
                return backup.content
        return file.render(data)

    def _read_receipt(self) -> dict[str, merging.Added]:
        """What earlier installs added. Hooks with no receipt came by hand or with dotfiles, and the rest with them."""
        try:
            receipt = json.loads(files.read_text(self.receipt))
            return {part.key: set(map(tuple, receipt[part.key])) for part in self.wiring.parts}
        except (ValueError, KeyError, TypeError):
            return {part.key: merging.everything(part) if self.installed else set() for part in self.wiring.parts}

    def _with_receipt(self) -> "SetupPlan":
        if self.changes:
            receipt = json.dumps({part: sorted(added) for part, added in self._added.items()}).encode() + b"\n"
            self.changes.insert(0, Change(self.receipt, content_of(self.receipt), receipt))
        return self


def _holds(file: SettingsFile, data: Json) -> bool:
    """With the keys in the same order, and with 1 not taken for true."""
    return repr(file.data()) == repr(data)


def _has_the_same_comments(backup: SettingsFile, file: SettingsFile) -> bool:
    """Comments are no part of the data, and the person may have changed them since."""
    return file.syntax == "json" or backup.text_for(file.data()).split() == file.text.split()
