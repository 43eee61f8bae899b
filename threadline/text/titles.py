"""Makes a title of a plan's heading, a commit's subject or a branch's name. One that names no work gives ""."""

import re

from threadline.text import names, requests
from threadline.text.patterns import lazy
from threadline.text.secrets import scrub_strictly
from threadline.text.tickets import ticket_keys

_PLAN_LABEL = lazy(r"(?i)^(?:implementation )?plan(?: ?[:—–-] | for | to )|(?<!\s)\s*[:—–-]? (?:implementation )?plan$")
# Subjects that git or a habit writes, which tell of a step in keeping the history.
_BOOKKEEPING = lazy(r"(?i)(?:merge (?:branch|remote|pull|origin|main|master)|revert \"|fixup!|squash!|amend!)")
_COMMIT_TYPE = lazy(r"^(?:feat|fix|chore|docs|test|refactor|style|perf|build|ci|wip)!?: ", re.IGNORECASE)
_HASH = lazy(r"(?=.*\d)[0-9a-f]{6,}")
_READ = 300  # characters: so many more than a title has that a secret at its end is seen whole


def from_line(line: str) -> str:
    """Titles travel, so a word that only could be a secret goes too."""
    return names.title_from(scrub_strictly(line[:_READ])[0])


def from_summary(line: str) -> str:
    return from_line(line) if _names_work(line) else ""


def from_heading(heading: str) -> str:
    return from_summary(_PLAN_LABEL.sub("", heading))


def from_commit(subject: str) -> str:
    if _BOOKKEEPING.match(subject) or not _names_work(_COMMIT_TYPE.sub("", subject)):
        return ""
    return from_line(subject)


def from_branch(branch: str) -> str:
    """`dana/eng-12-retry-uploads` gives "ENG-12 retry uploads"."""
    name = branch.rpartition("/")[2].removeprefix("worktree-")
    tickets = ticket_keys(branch, branch=True)
    for ticket in tickets:
        name = re.sub(ticket, "", name, flags=re.IGNORECASE)
    said = " ".join(word for word in re.split(r"[-_]+", name) if word and not _HASH.fullmatch(word))
    if not _names_work(said):
        return ""
    title = " ".join([*tickets, said])
    return from_line(title[0].upper() + title[1:])


def _names_work(line: str) -> bool:
    """One word is too few, and so is "Address review feedback", which could be said of any work."""
    is_one_word = line.isascii() and sum(not word.isdecimal() for word in line.split()) < 2
    return not is_one_word and bool(requests.title_in(line))
