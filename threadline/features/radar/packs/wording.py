"""How people word what is open, what is done, what git has yet to get, and when a pack was written."""

import re
from datetime import datetime

_LABELS = {
    "next": r"next(?: (?:steps?|actions?|moves?|up))?",
    "lane": r"open lanes?",
    "blocker": r"(?:(?:open|current|known) )?(?:blockers?|blocked(?: on| by)?|gates?|waiting (?:on|for))",
    "thread": r"open (?:threads?|items?)",
}
_ANY_LABEL = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _LABELS.items())
_LABEL = re.compile(rf"\W*(?:{_ANY_LABEL})\s*(?:\([^)]*\))?\s*(?:[:—–]|-\s|$)\s*(?P<rest>.*)", re.IGNORECASE)
_INNER_LABEL = re.compile(r"(?<=[\s(])(?:Next|NEXT|Open lane):\s*\S")
_DONE_WORDS = r"done|closed|merged|shipped|completed?|resolved|cleared|landed|dropped|abandoned|cancell?ed"
_DONE_ITEM = re.compile(
    rf"\[[xX]\]|~~|[✅✔✓]|(?i:{_DONE_WORDS})\s*[:—–]|.*(?:[✅✔✓]|\((?i:{_DONE_WORDS})\)|\bDONE)\W*$"
)
_DONE_STATE = re.compile(rf"\W*(?:{_DONE_WORDS})\b|[✅✔✓]", re.IGNORECASE)
_NOTHING = re.compile(r"\W*+(?:(?:none|nothing|n/a|no blockers)(?: (?:yet|known|open|now|currently|left))?)?\W*", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|[A-Z][a-z]{2,8} \d{1,2},? \d{4}|\d{1,2} [A-Z][a-z]{2,8} \d{4}")
_DATE_CUES = (r"snapshot", r"\b(?:as of|updated|last.verified)\b", r"^\W*date\b|^# ")
_DONE_HEADING = re.compile(rf"\W*(?:recently )?(?:{_DONE_WORDS}|archived?)(?: \w+)?\W*", re.IGNORECASE)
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


def labelled(text: str) -> tuple[str | None, str]:
    """The kind of item that a label such as "Next:" announces, and its text. With no text, a list follows."""
    if found := _LABEL.match(text):
        return next(kind for kind in _LABELS if found[kind]), found["rest"]
    inner = _INNER_LABEL.search(text)
    return (labelled(text[inner.start() :])[0], text) if inner else (None, "")


def is_done(item: str) -> bool:
    """An item that opens with "Done:" but goes on to a "Next:" is still open."""
    return bool(_DONE_ITEM.match(item)) and (item.startswith(("~~", "[")) or not _INNER_LABEL.search(item))


def is_done_state(cell: str) -> bool:
    return bool(_DONE_STATE.match(cell))


def is_done_heading(title: str) -> bool:
    return is_done(title) or bool(_DONE_HEADING.fullmatch(title))


def is_nothing(text: str) -> bool:
    return bool(_NOTHING.fullmatch(text))


def without_date(name: str) -> str:
    return _DATE.sub("", name).strip("-_ ")


def snapshot(lines: list[str], name: str) -> str | None:
    cued = (line[found.start() :] for cue in _DATE_CUES for line in lines if (found := re.search(cue, line, re.I)))
    return next(filter(None, map(date_in, cued)), None) or date_in(name)


def date_in(text: str) -> str | None:
    for written in _DATE.findall(text):
        for form in ("%Y-%m-%d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y"):
            try:
                return datetime.strptime(written.replace(",", ""), form).date().isoformat() + "T00:00:00.000Z"
            except ValueError:
                continue
    return None


def ends_with_its_branch(text: str) -> bool:
    """Whether the item is over once the branch that it names is merged: "merge X" is, "deploy X" is not."""
    return bool(re.search(_LANDING, text, re.IGNORECASE)) and not re.search(_AFTERWARDS, text, re.IGNORECASE)


def already_saved(text: str, unsaved_kinds: set[str]) -> str | None:
    """What the item wants, "pushed" or "committed", when findings of these kinds show that none of it is left.

    In doubt, the item is taken to say nothing about git.
    """
    wanted = [claim for claim, pattern in _CLAIMS.items() if re.search(pattern, text, re.IGNORECASE)]
    if not wanted or any(unsaved_kinds & _UNSAVED_KINDS[claim] for claim in wanted):
        return None
    is_figure_of_speech = re.search(r"\b(?:push (?:back|for|on|notifications?)|commit to)\b", text, re.IGNORECASE)
    return None if is_figure_of_speech or re.search(_AFTERWARDS, text, re.IGNORECASE) else wanted[0]
