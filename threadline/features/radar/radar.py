"""The radar: work that is saved nowhere else, open items, and where the notes about them disagree with git."""

from typing import Any

from threadline.features.radar.findings import Finding, age_days, ranked, risk, top
from threadline.features.radar.git.survey import survey
from threadline.features.radar.packs.pack_checks import PackCheck, read_packs
from threadline.features.radar.scope import HOME_LEVELS, Scope
from threadline.features.radar.thread_checks import ThreadCheck
from threadline.git import run
from threadline.store.roots import Root
from threadline.system import clock, process
from threadline.text.strings import valid_unicode

_PACKS = ["~/kb/docs/handoff/*.md"]
_LEDGER = "~/kb/wiki/_threads.md"


def sweep(root: Root, folders: list[str]) -> dict[str, Any]:
    """The report of `radar --json`. With no folders it sweeps the configured ones, or else home."""
    scope = Scope(root, folders)
    root.require()
    if not process.find("git"):
        raise run.GitUnavailable("git is not on the PATH", "install git, or put it on the PATH")
    skipped: dict[str, str] = {}
    found = survey(scope.checkouts(skipped), scope.wants, scope.leaves_out)
    skipped |= found.skipped
    globs, ledger = scope.settings.get("packs", _PACKS), scope.settings.get("ledger", _LEDGER)
    packs = read_packs(globs, ledger, scope, skipped)

    threads = ThreadCheck(found, scope)
    checks: list[ThreadCheck | PackCheck] = [threads, *(PackCheck(*each, found, scope) for each in packs.items())]
    findings, drift = [finding for each in found.repositories.values() for finding in each.findings], []
    for check in checks:
        check.run()
        findings += check.findings
        drift += check.drift

    now = clock.now()
    findings = ranked(findings, now)
    read = [repository for repository in found.repositories.values() if repository.checkouts]
    report = {
        "top": [_row(finding, now) for finding in top(findings)],
        "findings": [_row(finding, now) for finding in findings],
        "drift": [each.as_json() for each in drift],
        "skipped": [{"path": path, "reason": reason} for path, reason in sorted(skipped.items())],
        "totals": {
            "repositories": len(read),
            "worktrees": sum(len(repository.checkouts) for repository in read),
            "threads": len(threads.findings),
            "packs": len(packs),
            "findings": len(findings),
            "silent": sum(not finding.declared_by for finding in findings),
            "drift": len(drift),
            "skipped": len(skipped),
        },
        "root": root.name,
        "folders": scope.folders,
        "notes": _notes(scope, [] if packs else [*globs, ledger]),
    }
    return {key: _as_valid_text(value) for key, value in report.items()}


def _row(finding: Finding, now: str) -> dict[str, Any]:
    days = age_days(finding, now)
    return {
        "path": finding.path,
        "branch": finding.branch,
        "kind": finding.kind,
        "evidence": finding.evidence,
        "age_days": days,
        "risk": risk(days),
        "declared": bool(finding.declared_by),
        "declared_by": finding.declared_by,
        "first_move": finding.first_move,
    }


def _notes(scope: Scope, missing_packs: list[str]) -> list[str]:
    notes = []
    if scope.sweeps_home:
        notes.append(f"No folders are given or configured, so this swept home, {HOME_LEVELS} levels deep.")
    if any(scope.roots.containing(folder) is not scope.root for folder in scope.named):
        notes.append("A folder belongs to another root, whose threads were not read; --root NAME reads them.")
    if looked_in := list(filter(None, missing_packs)):
        notes.append(f"No context packs found in {' or '.join(looked_in)}.")
    return notes


def _as_valid_text(value: Any) -> Any:
    """Names on disk can be any bytes. Commands are safe already: they spell such bytes out."""
    if isinstance(value, dict):
        return {key: _as_valid_text(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_valid_text(each) for each in value]
    return valid_unicode(value) if isinstance(value, str) else value
