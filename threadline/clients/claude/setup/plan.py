"""Works out the file changes of an install or an uninstall. Reads, and writes nothing."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress

from threadline.clients.claude.setup import entries, merging, settings_file
from threadline.clients.claude.setup.settings_file import Json, SettingsFile
from threadline.clients.claude.setup.writes import Change
from threadline.system import files, paths
from threadline.text.errors import ThreadlineError


class Plan:
    """`changes` are in an order that is safe to cut short: the receipt names an entry for as long as it is there."""

    def __init__(self, folders: Sequence[str]) -> None:
        self.folders = folders
        self.changes: list[Change] = []
        self.backups: list[str] = []
        self.left_alone: list[str] = []
        self.settings = settings_file.load(entries.settings_path())
        self.installed = any(merging.our_hooks(self.settings.data()))
        self.receipt = os.path.join(paths.claude_home(), "threadline-receipt.json")
        self._added = self._read_receipt()

    def install(self) -> "Plan":
        servers = settings_file.load(entries.servers_path())
        data = servers.data()
        if not merging.add_server(data, self._added["servers"]):
            self.left_alone.append(f"MCP server {entries.SERVER} in {servers.path}")
        self._extend("servers", servers, data)
        for skill in entries.skills():
            if entries.is_foreign_skill(skill):
                self.left_alone.append(f"skill {skill.path}")
            else:
                self._change(skill)
        data = self.settings.data()
        add_settings(data, self.folders, self._added["settings"])
        self._extend("settings", self.settings, data)
        return self._with_receipt()

    def allow_writes(self) -> "Plan":
        if not self.installed:
            return self
        data = self.settings.data()
        merging.add_items(data, merging.WRITABLE, self.folders, self._added["settings"])
        self._extend("settings", self.settings, data)
        return self._with_receipt()

    def uninstall(self) -> "Plan":
        # The hooks go last: while they are there, an uninstall with no receipt still knows what is ours.
        self._restore("servers", settings_file.load(entries.servers_path()))
        for skill in entries.skills():
            if not entries.is_foreign_skill(skill):
                self._change(skill._replace(after=None))
        self._restore("settings", self.settings)
        self._change(Change(self.receipt, settings_file.content_of(self.receipt), None))
        return self

    def _change(self, change: Change) -> None:
        if change.before != change.after:
            self.changes.append(change)

    def _extend(self, part: str, file: SettingsFile, data: Json) -> None:
        if data == file.data() and file.encoding:
            return
        if file.content is None:
            self._added[part].add(())
        else:
            name = f"{_backup_prefix(file)}{hashlib.sha256(file.content).hexdigest()[:8]}.bak"
            self.backups.append(backup := os.path.join(paths.claude_home(), name))
            self._change(Change(backup, settings_file.content_of(backup), file.content))
        self._change(Change(file.path, file.content, file.render(data)))

    def _restore(self, part: str, file: SettingsFile) -> None:
        data = file.data()
        merging.remove(data, self._added[part])
        if data != file.data():
            ours_alone = not data and () in self._added[part] and not os.path.islink(file.path)
            self._change(Change(file.path, file.content, None if ours_alone else _as_found(file, data)))

    def _read_receipt(self) -> dict[str, merging.Added]:
        """What earlier installs added. Hooks with no receipt came by hand or with dotfiles, and the rest with them."""
        try:
            receipt = json.loads(files.read_text(self.receipt))
            return {part: set(map(tuple, receipt[part])) for part in ("settings", "servers")}
        except (ValueError, KeyError, TypeError):
            assumed = merging.everything(self.folders) if self.installed else set()
            return {"settings": assumed, "servers": set(assumed)}

    def _with_receipt(self) -> "Plan":
        if self.changes:
            receipt = json.dumps({part: sorted(added) for part, added in self._added.items()}).encode() + b"\n"
            self.changes.insert(0, Change(self.receipt, settings_file.content_of(self.receipt), receipt))
        return self


def add_settings(data: Json, folders: Sequence[str], added: merging.Added) -> None:
    merging.add_hooks(data, added)
    merging.add_items(data, merging.ALLOW, entries.RULES, added)
    merging.add_items(data, merging.WRITABLE, folders, added)


def _backup_prefix(file: SettingsFile) -> str:
    return f"{os.path.basename(file.path)}.threadline-"


def _as_found(file: SettingsFile, data: Json) -> bytes:
    """`data` in the very bytes of the latest backup that holds it, or else in the file's present style."""
    names = [name for name in files.names_in(paths.claude_home()) if name.startswith(_backup_prefix(file))]
    for path in sorted((os.path.join(paths.claude_home(), name) for name in names), key=os.path.getmtime, reverse=True):
        with suppress(ThreadlineError):
            backup = settings_file.load(path)
            if backup.content is not None and json.dumps(backup.data()) == json.dumps(data):
                return backup.content
    return file.render(data)
