"""The commits that a shell command made, each as "<hash> <subject>"."""

from __future__ import annotations

import os
import re

from threadline.capture import shell
from threadline.threads.thread import NO_HASH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.clients.steps import Command

_PRINTED = re.compile(r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] (.+)$")
_MADE_NONE = ("nothing to commit", "no changes added to commit", "nothing added to commit", "Aborting commit")


def commits_in(step: Command) -> list[str]:
    """A quiet commit has its subject in the command, and perhaps its hash in a `git log` that follows."""
    if "commit" not in step.line:
        return []
    runs = [each.git_command() for each in shell.commands_in(step.line, step.ran_in)]
    if not (commands := [words for words in runs if words[:1] == ["commit"] and "--dry-run" not in words]):
        return []
    if printed := _PRINTED.findall(step.output):
        return [f"{commit[:7]} {subject}" for commit, subject in printed]
    if not step.commit and (step.exit_code != 0 or any(phrase in step.output for phrase in _MADE_NONE)):
        return []
    made = []
    for words in commands:
        subject = _subject(words, step.line if len(commands) == 1 else "")
        logged = subject and re.search(rf"(?m)^([0-9a-f]{{7,40}}) (?:\(.*\) )?{re.escape(subject)}$", step.output)
        commit = logged[1] if logged else step.commit if words is commands[-1] else ""
        made.append(f"{commit[:7] or NO_HASH} {subject}".strip())
    return made


def _subject(words: list[str], line: str) -> str:
    message = ""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word.startswith("--message="):
            message = message or word.partition("=")[2]
        elif word == "--message" or (word[:1] == "-" and word[1:].isalpha() and word[-1] == "m"):
            message = message or following
    if not message or message.startswith("$("):
        message = shell.here_document(line[line.find("commit") :])
    return message.strip().partition("\n")[0].strip()


def folders_committed_in(step: Command) -> list[str]:
    commits = [each for each in shell.commands_in(step.line, step.ran_in) if each.git_command()[:1] == ["commit"]]
    return [os.path.join(each.folder, each.words[2] if each.words[1] == "-C" else "").rstrip("/") for each in commits]
