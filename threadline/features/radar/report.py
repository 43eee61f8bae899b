"""What the radar reports, and in which order."""

from __future__ import annotations

from dataclasses import dataclass, field

from threadline.text import times

TOP = 5
_RISKS = ((30, "COLD"), (14, "AT_RISK"), (7, "COOLING"), (0, "ACTIVE"))


@dataclass
class Finding:
    path: str | None
    branch: str | None
    kind: str
    evidence: str
    since: str | None  # when it was last touched
    first_move: str
    declared_by: list[str] = field(default_factory=list)  # thread ids and packs' files
    looks_done: bool = False  # it is also listed as drift


@dataclass
class Drift:
    kind: str  # done, path_moved or gate_cleared
    source: str  # a thread's id or a pack's file
    line: int | None
    evidence: str
    fix: str  # for a thread, a command; for a pack, what its line should say

    def as_json(self) -> dict[str, object]:
        return {"kind": self.kind, "source": self.source, "line": self.line, "evidence": self.evidence, "fix": self.fix}


def age_days(finding: Finding, now: str) -> int:
    return int((times.age(finding.since, now) or 0) // times.DAY)


def risk(days: int) -> str:
    return next(word for least, word in _RISKS if days >= least)


def ranked(findings: list[Finding], now: str) -> list[Finding]:
    """Silent findings first, since nothing else will bring them up; then the oldest."""
    return sorted(findings, key=lambda f: (bool(f.declared_by), -age_days(f, now), f.path or "", f.branch or ""))


def top(in_order: list[Finding]) -> list[Finding]:
    """The first few, without what looks done, or a thread whose unsaved work already stands for it."""
    with_work = {
        name for finding in in_order if finding.kind not in ("thread", "no_remote") for name in finding.declared_by
    }
    fresh = (f for f in in_order if not f.looks_done and not (f.kind == "thread" and f.declared_by[0] in with_work))
    return list(fresh)[:TOP]
