"""Finds in git the commits of which a transcript has no hash."""

from __future__ import annotations

from threadline.capture import quoting
from threadline.model.text import excerpt
from threadline.model.thread import NO_HASH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from threadline.git.place import Place

_SEARCHED = 50


def with_hashes(
    commits: list[str], place: Place, with_text: bool, withheld: Sequence[tuple[int, int]] = (), until: str = ""
) -> list[str]:
    """Each by its subject. In a running session, which gives no `until`, one with no subject is the latest."""
    policy = quoting.TextPolicy(with_text, withheld)
    where = ("--all", f"--until={until}") if until else ("HEAD",)
    listing = place.ask("log", f"-{_SEARCHED}", "--format=%H %s", *where, "--") or ""
    known = {commit[:7] for commit in commits}
    rows = [line.partition(" ") for line in listing.splitlines() if line[:7] not in known]
    latest = [excerpt(f"{name[:7]} {policy.clean(subject)}", quoting.LINE) for name, _, subject in rows]
    found = []
    for commit in reversed(commits):
        subject = commit.removeprefix(NO_HASH).strip()
        is_wanted = commit.startswith(NO_HASH) and (subject or not until)
        same = [each for each in latest if not subject or each[8:88] == subject[:80]] if is_wanted else []
        found.append(latest.pop(latest.index(same[0])) if same else commit)
    return found[::-1]
