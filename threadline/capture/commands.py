"""The files and commits that a session's steps made, as far as the commands and their output tell."""

import os
import re
from itertools import pairwise

from threadline.capture import shell
from threadline.capture.runners import check_kind
from threadline.capture.shell import Simple
from threadline.clients.steps import Command, FileEdit, Step
from threadline.text.patterns import lazy
from threadline.threads.thread import NO_HASH

_READ_ONLY = """
ls cat head tail grep rg find fd wc echo printf pwd cd which sleep diff jq sort uniq cut tr awk stat file tree du date
git gh threadline true false test [ ps curl less man export set
""".split()
_PRINTED_COMMIT = lazy(r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] (.+)$")
_NO_COMMIT = ("nothing to commit", "no changes added to commit", "nothing added to commit", "Aborting commit")


def edited_by(step: Step) -> list[str]:
    """The absolute paths of the files that a step changed, by a tool or through the shell.

    One with a variable or a pattern in it is left out, and so is a log.
    """
    if isinstance(step, FileEdit):
        return [step.path]
    if not isinstance(step, Command) or step.exit_code != 0:
        return []
    paths = []
    for command in shell.commands_in(step.line, step.ran_in):
        names = [] if command.in_a_container else _files_changed_by(command)
        paths += [shell.path_in(command.folder, name) for name in (*names, *command.targets)]
    return [path for path in dict.fromkeys(paths) if path and not path.startswith("/dev/") and path[-4:] != ".log"]


def _files_changed_by(command: Simple) -> list[str]:
    """Those that it names. A whole folder, as with `rm -r`, does not count."""
    words = command.git_command() or command.words
    program = words[0].rpartition("/")[2] if words else ""
    if program not in ("sed", "gsed", "perl", "tee", "touch", "rm", "mv", "cp"):
        return []
    flags = "".join(word[1:] for word in words if word.startswith("-") and not word.startswith("--"))
    operands = [word for word in words[1:] if word and not word.startswith("-")]
    if program in ("sed", "gsed", "perl"):
        if "i" not in flags and "--in-place" not in words:
            return []
        scripts = {word for flag, word in pairwise(words) if flag.startswith("-") and flag.endswith("e")}
        return [word for word in operands if word not in scripts] if scripts else operands[1:]
    if program in ("tee", "touch"):
        return operands
    if "r" in flags.lower():
        return []
    if program == "rm":
        return operands
    return [_destination(*operands)] if len(operands) == 2 else []


def _destination(source: str, target: str) -> str:
    """The file that `cp` or `mv` makes. A target that lacks the source's extension is taken for a folder."""
    loses_extension = "." in source[1:] and "." not in os.path.basename(target)
    if target.endswith(("/", ".")) or loses_extension:
        return os.path.join(target, os.path.basename(source))
    return target


def may_write_unnamed_files(step: Command) -> bool:
    """As a script, a formatter or a generator may. What a test or git leaves behind is not the session's work."""
    if step.exit_code is None:
        return False
    commands = shell.commands_in(step.line, step.ran_in)
    return any(command.program not in _READ_ONLY and not check_kind(command) for command in commands)


def runs_threadline(step: Command) -> bool:
    """Such a command may hold words that are to be redacted, undone or written to another root."""
    commands = shell.commands_in(step.line, step.ran_in)
    return any(command.program in ("threadline", "tl") or "threadline" in command.words[1:3] for command in commands)


def committed_by(step: Step) -> list[str]:
    """Each as "<hash> <subject>". A quiet one has its subject in the command, and its hash in any `git log`."""
    if not isinstance(step, Command):
        return []
    commits = [command for command in _git_commits(step) if "--dry-run" not in command.words]
    if not commits:
        return []
    if printed := _PRINTED_COMMIT.findall(step.output):
        return [f"{name[:7]} {subject}" for name, subject in printed]
    has_failed = step.exit_code != 0 or any(phrase in step.output for phrase in _NO_COMMIT)
    if has_failed and not step.commit:
        return []
    made = []
    for command in commits:
        subject = _subject(command, step.line if len(commits) == 1 else "")
        name = _hash_in_log(step.output, subject)
        if not name and command is commits[-1]:
            name = step.commit
        made.append(f"{name[:7] or NO_HASH} {subject}".strip())
    return made


def title_of_new_pr(step: Command) -> str:
    """The title that `gh pr create` or `glab mr create` was given, unless the shell was to fill it in."""
    if step.exit_code != 0:
        return ""
    for command in shell.commands_in(step.line, step.ran_in):
        if [command.program, *command.words[1:3]] in (["gh", "pr", "create"], ["glab", "mr", "create"]):
            title = _option(command.words, "--title", "t")
            return "" if re.search(r"\$[({A-Za-z_]", title) or "--dry-run" in command.words else title
    return ""


def folders_committed_in(step: Command) -> list[str]:
    folders = []
    for command in _git_commits(step):
        named = command.words[2] if command.words[1] == "-C" else ""
        folders.append(os.path.join(command.folder, named).rstrip("/"))
    return folders


def _git_commits(step: Command) -> list[Simple]:
    return [command for command in shell.commands_in(step.line, step.ran_in) if command.git_command()[:1] == ["commit"]]


def _subject(commit: Simple, line: str) -> str:
    """The first line of its message, which may be a here-document in `line`."""
    message = _option(commit.git_command(), "--message", "m")
    if not message or message.startswith("$("):
        _, documents = shell.split_here_documents(line[line.find("commit") :])
        message = "".join(documents[:1])
    return message.strip().partition("\n")[0].strip()


def _option(words: list[str], name: str, letter: str) -> str:
    for word, following in pairwise([*words, ""]):
        if word.startswith(f"{name}="):
            return word.removeprefix(f"{name}=")
        if re.fullmatch(f"{name}|-[a-zA-Z]*{letter}", word):
            return following
    return ""


def _hash_in_log(output: str, subject: str) -> str:
    logged = subject and re.search(rf"(?m)^([0-9a-f]{{7,40}}) (?:\(.*\) )?{re.escape(subject)}$", output)
    return logged[1] if logged else ""
