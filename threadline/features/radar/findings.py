"""What the radar reports, in which words and order. A first move shows or copies work, and never changes it."""

import shlex
from dataclasses import dataclass, field

from threadline.git.layout import uses_jj
from threadline.text import times
from threadline.text.strings import count

TOP = 5
_RISKS = ((30, "COLD"), (14, "AT_RISK"), (7, "COOLING"), (0, "ACTIVE"))
_FILES_NAMED = 3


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
    """The first few that are different work. A checkout's other branches come in only if there is room."""
    different: dict[object, Finding] = {}
    for finding in _worth_a_first_move(in_order):
        work: object = (finding.path, finding.branch) if finding.path else (*finding.declared_by, finding.evidence)
        different.setdefault(work, finding)
    first_of_a_checkout: dict[object, Finding] = {}
    for work, finding in different.items():
        first_of_a_checkout.setdefault(finding.path or work, finding)
    chosen = list(first_of_a_checkout.values())[:TOP]
    chosen += [finding for finding in different.values() if finding not in chosen][: TOP - len(chosen)]
    return sorted(chosen, key=in_order.index)


def _worth_a_first_move(findings: list[Finding]) -> list[Finding]:
    """Without what looks done, or a thread whose unsaved work already stands for it."""
    unsaved = [finding for finding in findings if finding.kind not in ("thread", "no_remote")]
    with_work = {name for finding in unsaved for name in finding.declared_by}
    return [
        finding
        for finding in findings
        if not finding.looks_done and not (finding.kind == "thread" and finding.declared_by[0] in with_work)
    ]


def command(*words: str) -> str:
    """A line for a shell. Characters that a terminal would act on are spelled out, so it survives being printed."""
    return " ".join(shlex.quote(word) if word.isprintable() else _spelled_out(word) for word in words)


def uncommitted(path: str, branch: str | None, files: list[str], since: str | None) -> Finding:
    named = ", ".join(files[:_FILES_NAMED]) + (", …" if len(files) > _FILES_NAMED else "")
    by_agent = "/.claude/worktrees/" in path
    where = " in an agent's worktree" if by_agent else ""
    evidence = f"{count(len(files), 'uncommitted file')}{where}: {named}"
    move = _git(path, "status", "--short", "--branch", "--untracked-files")
    return Finding(path, branch, "agent_worktree" if by_agent else "uncommitted", evidence, since, move)


def paused(path: str, branch: str | None, operation: str, since: str | None) -> Finding:
    kind = "paused_rebase" if operation in ("rebase", "am") else "paused_merge"
    return Finding(path, branch, kind, f"a paused {operation}", since, _git(path, "status"))


def detached(path: str, tip: str, commits: int, since: str | None) -> Finding:
    if uses_jj(path):
        move = shlex.join(["jj", "-R", path, "bookmark", "create", f"rescue-{tip[:8]}", "-r", tip[:12]])
        return Finding(path, None, "detached", f"{count(commits, 'commit')} on no bookmark", since, move)
    evidence = f"{count(commits, 'commit')} on a detached HEAD, on no branch"
    return Finding(path, None, "detached", evidence, since, _git(path, "branch", f"rescue-{tip[:8]}", tip[:12]))


def stashes(path: str, branch: str | None, number: int, oldest: int, subject: str, since: str | None) -> Finding:
    evidence = f"a stash: {subject}" if number == 1 else f"{number} stashes, the oldest: {subject}"
    move = _git(path, "stash", "show", "--patch", "--include-untracked", f"stash@{{{oldest}}}")
    return Finding(path, branch, "stash", evidence, since, move)


def no_remote(path: str, branch: str | None, commits: str, bundle: str, since: str | None) -> Finding:
    evidence = f"no remote: the only copy of {commits} is on this disk"
    return Finding(path, branch, "no_remote", evidence, since, _git(path, "bundle", "create", bundle, "--all"))


def never_pushed(path: str, branch: str, commits: int, remote: str, since: str | None) -> Finding:
    evidence = f"never pushed: {count(commits, 'commit')} on no remote"
    return Finding(path, branch, "never_pushed", evidence, since, _push(path, branch, remote, branch, "-u"))


def unpushed(path: str, branch: str, commits: int, to: tuple[str, str], state: str, since: str | None) -> Finding:
    """`to` is the remote and its branch, whose `state` is "behind", "diverged" or "gone"."""
    evidence, theirs = count(commits, "unpushed commit"), "/".join(to)
    move = _push(path, branch, *to)
    if state == "diverged":  # a push would be refused, and only its owner can choose a side
        evidence += f"; {theirs} has others"
        sides = f"refs/remotes/{theirs}...refs/heads/{branch}"
        move = _git(path, "log", "--oneline", "--left-right", sides, "--")
    elif state == "gone":
        evidence += f"; {theirs} is gone, and the work is not shown to be merged"
    return Finding(path, branch, "unpushed", evidence, since, move)


def untracked_branch(commits: int, remote: str) -> str:
    return f"{count(commits, 'commit')} not known to be on {remote}: this clone keeps no record of pushes of the branch"


def _push(path: str, branch: str, remote: str, target: str, *options: str) -> str:
    # With one side alone, config could redirect or force the push. A leading "+" would force it too.
    source = f"refs/heads/{branch}" if branch[0] in "+-" else branch
    return _git(path, "push", *options, *(["--"] if remote.startswith("-") else []), remote, f"{source}:{target}")


def _git(path: str, *arguments: str) -> str:
    return command("git", "-C", path, *arguments)


def _spelled_out(word: str) -> str:
    data = word.encode("utf-8", "surrogateescape")
    return "$'" + "".join(chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\{b:03o}" for b in data) + "'"
