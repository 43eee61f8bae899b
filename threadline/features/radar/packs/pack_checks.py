"""Context packs against git: the unsaved work that they name, their open items, and where they are out of date."""

import glob
import os
from functools import cache

from threadline.features.radar.findings import Drift, Finding, command
from threadline.features.radar.git.discover import enclosing_checkout, main_checkout
from threadline.features.radar.git.survey import Repository, Survey, finished
from threadline.features.radar.packs import wording
from threadline.features.radar.packs.mentions import Mentions, expanded
from threadline.features.radar.packs.reading import Item, Pack, read_pack, ticked_off
from threadline.features.radar.scope import Scope
from threadline.git.layout import layout
from threadline.system import files, paths
from threadline.text import times
from threadline.text.strings import decode_file, excerpt

_LARGEST = 4 << 20
_LABELS = {"next": "next", "lane": "open lane", "blocker": "blocker", "thread": "open thread"}


class _Named:
    """What one line, or one section, names."""

    def __init__(self, mentions: Mentions, swept: list[str], scope: Scope) -> None:
        self.checkouts: list[str] = []  # of this root: those named by a path, then by their folder's name
        self.owners: set[str] = set()  # of its paths: "ours", "default" or "other"
        self.has_repository_path = False
        for path in filter(scope.could_hold_work, map(_real_path, mentions.paths)):
            checkout = layout(enclosing_checkout(path) or path)
            folders = [path, main_checkout(checkout)] if checkout else [path]
            self.has_repository_path |= checkout is not None
            if scope.owns(*folders):
                self.owners.add("ours")
                self.checkouts += [checkout.worktree] if checkout else []
            else:
                self.owners.add("default" if scope.roots.containing(*folders) is scope.roots.default else "other")
        names = {part.lower() for name in mentions.names for part in (name, name.partition("/")[0])}
        self.checkouts += [path for path in swept if path.rpartition("/")[2].lower() in names]
        self.checkouts = list(dict.fromkeys(self.checkouts))


class _Places:
    """What a pack's mentions come to on this machine: which checkouts, and which root."""

    def __init__(self, file: str, swept: list[str], scope: Scope) -> None:
        self._pack_is_ours = scope.owns(os.path.realpath(file))
        self._named = cache(lambda mentions: _Named(mentions, swept, scope))  # every item asks about its section

    def checkouts(self, mentions: Mentions) -> list[str]:
        return self._named(mentions).checkouts

    def are_this_roots(self, levels: tuple[Mentions, ...], names_our_checkout: bool) -> bool:
        """Words belong to the root of the nearest repository's path around them, and with none, of their pack."""
        owners: set[str] = set()
        for named in map(self._named, levels):
            owners |= named.owners
            if named.has_repository_path:
                break
        if not owners:
            return self._pack_is_ours or names_our_checkout
        return "ours" in owners and "other" not in owners  # words about two roots go to the one that is kept apart


def _real_path(written: str) -> str:
    return os.path.realpath(expanded(written.replace("\0", ""), paths.user_home()))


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
        self.repositories = survey.by_checkout
        self.places = _Places(file, list(self.repositories), scope)
        self.findings: list[Finding] = []
        self.drift: list[Drift] = []

    def run(self) -> None:
        self._declare()
        for item in self.pack.items:
            levels = (item.own, *self.pack.around(item.line))
            checkouts = next(filter(None, map(self.places.checkouts, levels)), [])
            if self.places.are_this_roots(levels, bool(checkouts)) and self._is_in_view(checkouts):
                self._report(item, self._meant(item, checkouts))
        for number, mentions in self.pack.by_line.items():
            for written in mentions.paths:
                self._check_path(number, written, mentions)

    def _declare(self) -> None:
        named = Mentions([], set(self.pack.heading.words), set(self.pack.heading.names))
        for mentions in self.pack.by_line.values():
            named.add(mentions)
        checkouts = set(self.places.checkouts(named))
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

    def _is_in_view(self, checkouts: list[str]) -> bool:
        return not checkouts or any(each in self.repositories or self.scope.shows(each) for each in checkouts)

    def _meant(self, item: Item, checkouts: list[str]) -> str | None:
        """The one checkout that an item is about. A guess among several would check it against the wrong one."""
        if len(set(checkouts)) > 1:
            known = [each for each in checkouts if each in self.repositories]
            checkouts = [each for each in known if any(map(self.repositories[each].has_feature_branch, item.own.names))]
        return checkouts[0] if len(set(checkouts)) == 1 else None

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
        if item.kind != "next" or wording.ends_with_its_branch(item.text):
            landed = {branch: finished(repository, branch) for branch in branches}
            if any(landed.values()) and all(landed[branch] for branch in known):
                said = ", ".join(f"{branch} is {how}" for branch, how in landed.items() if how)
                return f"{said} into the default branch, but the pack says: {excerpt(item.text, 200)}"
        unsaved = {finding.kind for finding in repository.findings if not known or finding.branch in known}
        if repository.refs and (claim := wording.already_saved(item.text, unsaved)):
            return f"everything there is {claim}, but the pack says: {excerpt(item.text, 200)}"
        return None

    def _check_path(self, number: int, written: str, mentions: Mentions) -> None:
        path = _real_path(written)
        if os.path.lexists(path) or not self.scope.could_hold_work(path) or glob.has_magic(path):
            return
        if enclosing_checkout(path):  # a file there may be on another branch, or not written yet
            return
        if not self.places.are_this_roots((mentions, *self.pack.around(number)), False):
            return
        gone = path
        while not os.path.lexists(os.path.dirname(gone)):
            gone = os.path.dirname(gone)
        line, moved = self.pack.lines[number - 1], _moved_to(path, gone, list(self.repositories))
        if moved:
            from_home = written[0] != "/" and paths.contains(self.scope.home, moved)
            new = "~" + moved[len(self.scope.home) :] if from_home else moved
            evidence, fix = f"{written} is now at {new}", line.replace(written, new)
        elif os.path.splitext(gone)[1] and any(item.line == number for item in self.pack.items):
            return  # a file that the item is yet to write
        else:
            evidence, fix = f"{written} no longer exists", line.replace(written, "NEW-PATH")
        self.drift.append(Drift("path_moved", self.file, number, evidence, fix))


def _moved_to(path: str, gone: str, checkouts: list[str]) -> str | None:
    """Where `path` is now, if just one checkout has the name of one of its missing folders."""
    old = path
    while paths.contains(gone, old):
        same_name = [each for each in checkouts if os.path.basename(each) == os.path.basename(old)]
        if len(same_name) == 1:
            return same_name[0] + path[len(old) :]
        old = os.path.dirname(old)
    return None
