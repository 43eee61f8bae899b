"""Context packs against git: the unsaved work that they name, their open items, and where they are out of date."""

from __future__ import annotations

import glob
import os

from threadline.actions.radar_scope import Scope
from threadline.formats.pack_mentions import Mentions, expanded
from threadline.formats.packs import Item, Pack, read_pack, ticked_off
from threadline.git.discover import enclosing_checkout, main_checkout
from threadline.git.finished import finished
from threadline.git.layout import layout
from threadline.git.survey import Repository, Survey
from threadline.model import radar_claims, times
from threadline.model.radar import Drift, Finding
from threadline.model.radar_findings import command
from threadline.model.text import decode_file, excerpt
from threadline.system import files, paths

_LARGEST = 4 << 20
_LABELS = {"next": "next", "lane": "open lane", "blocker": "blocker", "thread": "open thread"}


def read_packs(globs: list[str], ledger: str, scope: Scope, skipped: dict[str, str]) -> dict[str, Pack]:
    """Each pack by its file. Those that cannot be read go into `skipped`."""
    found = [file for each in globs for file in sorted(glob.glob(scope.from_home(each), recursive=True))]
    ledger = scope.from_home(ledger)
    packs = {}
    for file in filter(scope.may_read, dict.fromkeys([*found, *([ledger] if os.path.lexists(ledger) else [])])):
        try:
            data, modified = files.read(file, _LARGEST + 1), os.path.getmtime(file)
        except OSError as error:
            if not os.path.isdir(file):
                skipped[file] = error.strerror or "cannot be read"
            continue
        if len(data) > _LARGEST:
            skipped[file] = f"a pack over {_LARGEST >> 20} MiB"
            continue
        name = os.path.splitext(os.path.basename(file))[0]
        packs[file] = read_pack(decode_file(data), name, ledger=file == ledger)
        packs[file].snapshot = packs[file].snapshot or times.stamp(modified)
    return packs


class PackCheck:
    def __init__(self, file: str, pack: Pack, survey: Survey, scope: Scope) -> None:
        self.file, self.pack, self.survey, self.scope = file, pack, survey, scope
        self.repositories = {path: each for each in survey.repositories.values() for path in each.checkouts}
        self.is_ours = scope.owns(os.path.realpath(file))
        self.findings: list[Finding] = []
        self.drift: list[Drift] = []

    def run(self) -> None:
        self._declare()
        for item in self.pack.items:
            levels = (item.own, *self.pack.around(item.line))
            checkouts = next(filter(None, map(self._checkouts, levels)), [])
            if self._is_this_roots(levels, bool(checkouts)) and self._is_in_view(checkouts):
                self._report(item, next(iter(checkouts), None))
        for number, mentions in self.pack.by_line.items():
            for written in mentions.paths:
                self._check_path(number, written, mentions)

    def _declare(self) -> None:
        named = Mentions([], set(self.pack.heading.words), set(self.pack.heading.names))
        for mentions in self.pack.by_line.values():
            named.paths += mentions.paths
            named.words |= mentions.words
            named.names |= mentions.names
        checkouts = set(self._checkouts(named))
        for repository in self.survey.repositories.values():
            # A pack that names no repository can still name a branch, if that is more than a common word.
            words = named.words if checkouts & repository.checkouts.keys() else set() if checkouts else named.names
            branches = set(filter(repository.has_feature_branch, words))
            for finding in repository.findings:
                is_here = finding.path in checkouts
                if finding.kind == "stash":
                    is_named = is_here and any(word.lower().startswith("stash") for word in words)
                elif finding.kind in ("unpushed", "never_pushed") and finding.branch:
                    is_current = repository.checkouts.get(finding.path or "") == finding.branch
                    is_default = repository.refs is not None and repository.refs.is_default(finding.branch)
                    is_named = is_here and (is_default or (is_current and not branches))
                else:
                    is_named = is_here
                if is_named or finding.branch in branches:
                    finding.declared_by.append(self.file)

    def _paths(self, mentions: Mentions) -> list[str]:
        return [path for path in map(_real, mentions.paths) if self.scope.could_hold_work(path)]

    def _checkouts(self, mentions: Mentions) -> list[str]:
        """Those of this root that are named by a path, then those named by their folder's name."""
        ours = filter(self._owns, self._paths(mentions))
        found = [checkout for path in ours if (checkout := enclosing_checkout(path))]
        names = {part.lower() for name in mentions.names for part in (name, name.partition("/")[0])}
        return found + [path for path in self.repositories if os.path.basename(path).lower() in names]

    def _owns(self, path: str) -> bool:
        return self.scope.owns(*_with_main_checkout(path))

    def _is_this_roots(self, levels: tuple[Mentions, ...], names_ours: bool) -> bool:
        """Words belong to the root of the nearest repository's path around them, and with none, of their pack."""
        around: list[str] = []
        for mentions in levels:
            around += self._paths(mentions)
            if any(map(enclosing_checkout, around)):
                break
        foreign = [path for path in around if not self._owns(path)]
        if len(foreign) == len(around):
            return not around and (self.is_ours or names_ours)
        # Words about two roots go to the one that is kept apart, not to the default.
        roots = self.scope.roots
        return all(roots.containing(*_with_main_checkout(path)) is roots.default for path in foreign)

    def _is_in_view(self, checkouts: list[str]) -> bool:
        return not checkouts or any(each in self.repositories or self.scope.shows(each) for each in checkouts)

    def _report(self, item: Item, checkout: str | None) -> None:
        repository = self.repositories.get(checkout or "")
        branches = sorted(filter(repository.may_have_had, item.own.names)) if repository else []
        known = list(filter(repository.has_feature_branch, branches)) if repository else []
        move = command("sed", "-n", f"{max(1, item.line - 2)},{item.line + 8}p", self.file)
        evidence = f"{_LABELS[item.kind]}: {excerpt(item.text, 200)} ({os.path.basename(self.file)}:{item.line})"
        since = item.date or self.pack.snapshot
        finding = Finding(checkout or self.file, next(iter(known), None), "pack", evidence, since, move, [self.file])
        self.findings.append(finding)
        if repository and (reason := self._why_over(item, repository, branches, known)):
            finding.looks_done = True
            kind = "gate_cleared" if item.kind == "blocker" else "done"
            self.drift.append(Drift(kind, self.file, item.line, reason, ticked_off(self.pack.lines[item.line - 1])))

    def _why_over(self, item: Item, repository: Repository, branches: list[str], known: list[str]) -> str | None:
        if item.kind != "next" or radar_claims.ends_with_its_branch(item.text):
            landed = {branch: finished(repository, branch) for branch in branches}
            if any(landed.values()) and all(landed[branch] for branch in known):
                said = ", ".join(f"{branch} is {how}" for branch, how in landed.items() if how)
                return f"{said} into the default branch, but the pack says: {excerpt(item.text, 200)}"
        unsaved = {finding.kind for finding in repository.findings if not known or finding.branch in known}
        if repository.refs and (claim := radar_claims.already_saved(item.text, unsaved)):
            return f"everything there is {claim}, but the pack says: {excerpt(item.text, 200)}"
        return None

    def _check_path(self, number: int, written: str, mentions: Mentions) -> None:
        path = _real(written)
        if os.path.lexists(path) or not self.scope.could_hold_work(path) or glob.has_magic(path):
            return
        if enclosing_checkout(path):  # a file there may be on another branch, or not written yet
            return
        if not self._is_this_roots((mentions, *self.pack.around(number)), False):
            return
        gone = path
        while not os.path.lexists(os.path.dirname(gone)):
            gone = os.path.dirname(gone)
        line, moved = self.pack.lines[number - 1], _moved_to(path, gone, list(self.repositories))
        if moved:
            new = _written_like(moved, written)
            evidence, fix = f"{written} is now at {new}", line.replace(written, new)
        elif os.path.splitext(gone)[1] and any(item.line == number for item in self.pack.items):
            return  # a file that the item is yet to write
        else:
            evidence, fix = f"{written} no longer exists", line.replace(written, "NEW-PATH")
        self.drift.append(Drift("path_moved", self.file, number, evidence, fix))


def _written_like(path: str, like: str) -> str:
    home = os.path.realpath(paths.user_home())
    return "~" + path[len(home) :] if like[0] != "/" and paths.contains(home, path) else path


def _moved_to(path: str, gone: str, checkouts: list[str]) -> str | None:
    """Where `path` is now, if just one checkout has the name of one of its missing folders."""
    old = path
    while paths.contains(gone, old):
        same_name = [each for each in checkouts if os.path.basename(each) == os.path.basename(old)]
        if len(same_name) == 1:
            return same_name[0] + path[len(old) :]
        old = os.path.dirname(old)
    return None


def _with_main_checkout(path: str) -> list[str]:
    checkout = layout(enclosing_checkout(path) or path)
    return [path, main_checkout(checkout)] if checkout else [path]


def _real(written: str) -> str:
    return os.path.realpath(expanded(written.replace("\0", ""), paths.user_home()))
