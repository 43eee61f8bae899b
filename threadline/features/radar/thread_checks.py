"""Threads against git: the unsaved work that they name, the unfinished ones, and where they are out of date."""

import os

from threadline.events.schema import Binding
from threadline.features.radar.findings import Drift, Finding, command
from threadline.features.radar.git.survey import Repository, Survey, finished
from threadline.features.radar.packs.mentions import mentions
from threadline.features.radar.scope import Scope
from threadline.git.branches import is_hash
from threadline.sessions.derived_state import awaited_and_finished
from threadline.store.index import Index
from threadline.system import ids
from threadline.text.strings import excerpt
from threadline.threads.open_items import open_items
from threadline.threads.states import ENDED, DerivedState
from threadline.threads.thread import Thread, place_key


class ThreadCheck:
    def __init__(self, survey: Survey, scope: Scope) -> None:
        self.survey, self.scope = survey, scope
        self.index = Index(scope.root)
        self.findings: list[Finding] = []
        self.drift: list[Drift] = []
        self._by_checkout = survey.by_checkout

    def run(self) -> None:
        every = self.index.all_threads()
        unsaved = [repository for repository in self.survey.repositories.values() if repository.findings]
        beside_unsaved = self.index.threads_in_checkouts(
            path for repository in unsaved for path in repository.checkouts
        )
        for thread_id, card in sorted(every.items()):
            reminds = card.listed or card.word not in ENDED
            is_near = card.unfinished or (reminds and thread_id in beside_unsaved)
            if is_near and (thread := self.index.head(thread_id)):
                self._declare(thread)
                if card.unfinished and self._is_in_view(thread):
                    self._report(thread)

    def _declare(self, thread: Thread) -> None:
        for place in thread.places.values():
            here = self._at(place)
            # As in a session, a feature branch finds its thread in any clone of the repository.
            clones = [each for each in self._clones(place) if each.has_feature_branch(place.get("branch", ""))]
            for repository in [*here, *clones]:
                for finding in repository.findings:
                    if _names(place, finding, repository) and thread.id not in finding.declared_by:
                        finding.declared_by.append(thread.id)

    def _at(self, place: Binding) -> list[Repository]:
        folders = (_real(folder) for folder in (place["worktree"], place.get("clone")) if folder)
        return [self._by_checkout[folder] for folder in folders if folder in self._by_checkout][:1]

    def _clones(self, place: Binding) -> list[Repository]:
        repositories = self.survey.repositories.values() if "repo" in place else ()
        return [each for each in repositories if each.is_clone_of(place["repo"])]

    def _repositories_of(self, place: Binding) -> list[Repository]:
        """The one at its path; or, when it has moved or was bound on another machine, any clone of it."""
        return self._at(place) or ([] if os.path.isdir(place["worktree"]) else self._clones(place))

    def _is_in_view(self, thread: Thread) -> bool:
        places = list(thread.places.values())
        return not places or any(
            self._repositories_of(place)
            or self.scope.shows(_real(place["worktree"]))
            or (not os.path.isdir(place["worktree"]) and self._moved_to(place))
            for place in places
        )

    def _report(self, thread: Thread) -> None:
        state = DerivedState(thread, self.index.now, finished=awaited_and_finished(self.index, thread))
        place: Binding = next(reversed(thread.places.values()), None) or {}
        evidence, move = _in_words(state), self._command("show", thread.id)
        finding = Finding(
            place.get("worktree"), place.get("branch"), "thread", evidence, state.last_activity, move, [thread.id]
        )
        self.findings.append(finding)
        self._check_gates(state)
        if landed := self._landed(thread):
            finding.looks_done = not (state.waits or thread.blocks or thread.questions or state.wait_ended)
            self._drift("done", thread, f"{landed}, but the thread is still open", self._command("close", thread.id))
        else:
            self._check_paths(thread)

    def _landed(self, thread: Thread) -> str | None:
        """In words, when all its feature branches are in a default branch and nothing that it names is unsaved."""
        said = []
        for place in thread.places.values():
            repositories = self._repositories_of(place)
            if not repositories or any(
                thread.id in f.declared_by and f.kind != "no_remote" for f in repositories[0].findings
            ):
                return None
            refs, branch = repositories[0].refs, place.get("branch")
            if refs and branch and not refs.is_default(branch):
                facts = thread.git.get(place_key(place["worktree"], branch), {})
                worked = facts.get("worked") and is_hash(facts.get("commit") or "")
                how = finished(repositories[0], branch, facts["commit"] if worked else None)
                if not how:
                    return None
                said.append(f"{branch} is {how} into the default branch")
        return ", ".join(dict.fromkeys(said)) or None

    def _check_gates(self, state: DerivedState) -> None:
        thread = state.thread
        repositories = [each for place in thread.places.values() for each in self._repositories_of(place)]
        for gate in (*state.waits, *thread.blocks.values()):
            names = sorted(mentions(f"{gate['text']} {gate.get('ref', '')}").names)
            named = [(each, name) for each in repositories for name in names if each.may_have_had(name)]
            for repository, branch in named:
                if how := finished(repository, branch):
                    waited = excerpt(gate["text"], 200)
                    evidence = f"{branch} is {how} into the default branch, but the thread waits on: {waited}"
                    fix = self._command("resolve", gate["id"], "--thread", thread.id)
                    self._drift("gate_cleared", thread, evidence, fix)
                    break

    def _check_paths(self, thread: Thread) -> None:
        places = list(thread.places.values())
        present = {place.get("repo") for place in places if os.path.isdir(place["worktree"])}
        for place in reversed(places):
            old = place["worktree"]
            mended = place.get("repo") in present or (present and "repo" not in place)
            if mended or place.get("host", ids.host()) != ids.host():
                continue
            if new := self._moved_to(place):
                fix = f"{command('cd', new)} && {self._command('attach', thread.id)}"
                self._drift("path_moved", thread, f"{old} is now at {new}", fix)
            else:
                self._drift("path_moved", thread, f"{old} no longer exists", self._command("show", thread.id))
            present.add(place.get("repo"))

    def _moved_to(self, place: Binding) -> str | None:
        """The checkout of the same repository that is on its branch. With no identity, one of the same name."""
        name = os.path.basename(place["worktree"])
        same = [path for each in self._repositories_of(place) for path in each.checkouts]
        same = same if "repo" in place else [path for path in self._by_checkout if os.path.basename(path) == name]
        on_branch = [path for path in same if self._by_checkout[path].checkouts[path] == place.get("branch")]
        return next(iter(on_branch or same), None)

    def _drift(self, kind: str, thread: Thread, evidence: str, fix: str) -> None:
        self.drift.append(Drift(kind, thread.id, None, evidence, fix))

    def _command(self, *words: str) -> str:
        is_usual = len(self.scope.roots.by_name) == 1
        return command("threadline", *words, *([] if is_usual else ["--root", self.scope.root.name]))


def _names(place: Binding, finding: Finding, repository: Repository) -> bool:
    """Whether a thread's place is where this work is. The same checkout on another branch is other work."""
    if finding.kind == "no_remote":
        return True
    is_here = finding.path == _real(place["worktree"])
    if "branch" not in place:
        return is_here and finding.branch == repository.checkouts.get(finding.path or "")
    return bool(place["branch"] == finding.branch)


def _in_words(state: DerivedState) -> str:
    thread, items = state.thread, open_items(state)
    said = [f"next: {step.text}" for step in items.steps[:1]]
    said += [news["text"] for news in state.news if news["kind"] == "wait"][:1]
    said += [f"waiting for {wait.text}" for wait in items.waits[:1]]
    said += [f"blocked by {block.text}" for block in items.blocks[:1]]
    return excerpt(f"{excerpt(thread.title, 72)} ({'; '.join(said) or state.reason})", 300)


def _real(path: str) -> str:
    """A log may hold anything as a path."""
    return os.path.realpath(path) if os.path.isabs(path) and "\0" not in path else path
