"""What a pack's item says about git, so that it can be checked. Doubt means that it says nothing."""

from __future__ import annotations

import re

_LANDING = r"\b(?:merge[sd]?|merging|unmerged|land|lands|ship|review|finish|push|rebase|pr|wip|in progress|open)\b"
_AFTERWARDS = r"\b(?:then|after|afterwards|once|when|deploy|release|delete|revert|follow.?up)\b"
_CLAIMS = {
    "pushed": r"\b(?:unpushed|(?:not|never)[ -](?:yet )?pushed)\b|(?:^|: )(?:commit (?:and|&) )?push\b",
    "committed": r"\buncommitted\b|\bnot (?:yet )?committed\b|\bdirty (?:tree|files?)\b|(?:^|: )commit\b",
}
_UNSAVED_KINDS = {
    "pushed": {"unpushed", "never_pushed", "no_remote", "detached", "uncommitted", "agent_worktree"},
    "committed": {"uncommitted", "agent_worktree", "paused_rebase", "paused_merge", "stash"},
}


def ends_with_its_branch(text: str) -> bool:
    """Whether the item is over once the branch that it names is merged: "merge X" is, "deploy X" is not."""
    return bool(re.search(_LANDING, text, re.IGNORECASE)) and not re.search(_AFTERWARDS, text, re.IGNORECASE)


def already_saved(text: str, unsaved_kinds: set[str]) -> str | None:
    """What the item wants, "pushed" or "committed", when findings of these kinds show that none of it is left."""
    wanted = [claim for claim, pattern in _CLAIMS.items() if re.search(pattern, text, re.IGNORECASE)]
    if not wanted or any(unsaved_kinds & _UNSAVED_KINDS[claim] for claim in wanted):
        return None
    is_figure_of_speech = re.search(r"\b(?:push (?:back|for|on|notifications?)|commit to)\b", text, re.IGNORECASE)
    return None if is_figure_of_speech or re.search(_AFTERWARDS, text, re.IGNORECASE) else wanted[0]
