"""Finds the hashes of the commits that a session made quietly, as `git commit -q` does."""

from collections.abc import Sequence

from threadline.capture import quoting
from threadline.git.place import Place
from threadline.text.strings import excerpt
from threadline.threads.thread import NO_HASH

_COMMITS_SEARCHED = 50
_SUBJECT_COMPARED = 80


def with_hashes(
    commits: list[str], place: Place, with_text: bool, withheld: Sequence[tuple[int, int]] = (), until: str = ""
) -> list[str]:
    """The commits, each "<hash> <subject>", with a missing hash taken from git's latest commit of that subject.

    `until` is when a past session ended. In a running session, a commit with no subject either is git's latest.
    """
    unclaimed = _latest_commits(place, quoting.TextPolicy(with_text, withheld), until)
    known_hashes = {commit[:7] for commit in commits}
    unclaimed = [commit for commit in unclaimed if commit[:7] not in known_hashes]
    named = []
    for commit in reversed(commits):
        subject = commit.removeprefix(NO_HASH).strip()
        if commit.startswith(NO_HASH) and (subject or not until):
            match = next((logged for logged in unclaimed if _has_subject(logged, subject)), None)
            if match:
                unclaimed.remove(match)
                commit = match
        named.append(commit)
    return named[::-1]


def _latest_commits(place: Place, policy: quoting.TextPolicy, until: str) -> list[str]:
    where = ("--all", f"--until={until}") if until else ("HEAD",)
    listing = place.ask("log", f"-{_COMMITS_SEARCHED}", "--format=%H %s", *where, "--") or ""
    commits = []
    for line in listing.splitlines():
        name, _, subject = line.partition(" ")
        commits.append(excerpt(f"{name[:7]} {policy.clean(subject)}", quoting.LINE))
    return commits


def _has_subject(commit: str, subject: str) -> bool:
    """An empty subject matches any commit."""
    return not subject or commit.partition(" ")[2][:_SUBJECT_COMPARED] == subject[:_SUBJECT_COMPARED]
