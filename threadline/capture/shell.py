"""What a shell command line runs, and the files and commits that it makes. It is read, never run or expanded."""

import os
import re
from functools import lru_cache
from itertools import pairwise

from threadline.clients.steps import Command
from threadline.threads.thread import NO_HASH

_LONGEST = 50_000
_HERE_DOCUMENT = re.compile(r"(?s)<<-?\s*\\?(['\"]?)(\w+)\1([^\n]*)\n(.*?)(?:^|\n)[ \t]*\2\b")
_TOKEN = re.compile(
    r"""(?s)#[^\n]*|\d*[<>]&[\d-]+|&>>?|\d*>[>|]?|<+|&&|\|[|&]?|[;&\n()]|(?:[^\s'"\\;&|<>()]++|\\.|'[^']*'|"(?:[^"\\]++|\\.)*+")++"""
)
_QUOTED = re.compile(r"""(?s)\\(.)|'([^']*)'|"((?:[^"\\]++|\\.)*+)\"""")
_ESCAPED = re.compile(r'\\(["\\])')
_JOINS = ("&&", "||", "|", "|&", ";", "&", "\n", "(", ")")
_PREFIXES = ("time", "env", "sudo", "command", "nice", "xvfb-run", "if", "then", "else", "do", "!", "{", "npx", "bunx")
_LAUNCHERS = ("uv run", "poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec", "mise exec", "mise x")
_CONTAINERS = ("docker", "docker-compose", "podman")
_READ_ONLY = """
ls cat head tail grep rg find fd wc echo printf pwd cd which sleep diff jq sort uniq cut tr awk stat file tree du date
git gh threadline true false test [ ps curl less man export set
"""
_PRINTED = re.compile(r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] (.+)$")
_MADE_NONE = ("nothing to commit", "no changes added to commit", "nothing added to commit", "Aborting commit")


class Simple:
    """One command of a line. `then` is the operator after it."""

    def __init__(self, folder: str) -> None:
        self.words: list[str] = []  # without variables and launchers before the program
        self.targets: list[str] = []  # of its output
        self.folder = folder
        self.then = ""
        self.in_a_container = False

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    def git_command(self) -> list[str]:
        """For git, the words after its own options."""
        rest = self.words[1:] if self.program == "git" else []
        while rest and rest[0].startswith("-"):
            rest = rest[2 if rest[0] in ("-C", "-c") else 1 :]
        return rest


@lru_cache(maxsize=16)
def commands_in(line: str, folder: str = "") -> list[Simple]:
    found = [Simple(folder)]
    outer: list[str] = []
    tokens = iter(_TOKEN.findall(_HERE_DOCUMENT.sub(r"\3", line[:_LONGEST]).replace("\\\n", " ")))
    for token in tokens:
        current = found[-1]
        if token in _JOINS:
            current.then = token
            if current.words[:1] == ["cd"]:
                folder = _path(folder, current.words[1]) if current.words[1:] else ""
            if token == "(":
                outer.append(folder)
            elif token == ")" and outer:
                folder = outer.pop()
            found.append(Simple(folder))
        elif token[0] in "<>&" or token.lstrip("0123456789").startswith((">", "<")):
            target = "" if "&" in token[1:] else _unquoted(next(tokens, ""))
            current.targets += [target] if token in (">", ">>", ">|", "1>") else []
        elif token[0] != "#":
            current.words.append(_unquoted(token))
    for each in found:
        each.in_a_container = each.program in _CONTAINERS
        each.words = _without_prefixes(each.words)
    return [each for each in found if each.words or each.targets]


def _here_document(line: str) -> str:
    found = _HERE_DOCUMENT.search(line[:_LONGEST])
    return found[4] if found else ""


def files_written(line: str, folder: str) -> list[str]:
    """Absolute paths. One with a variable or a pattern in it is left out, and so is a log."""
    paths = (_path(each.folder, name) for each in commands_in(line, folder) for name in _written_by(each))
    return list(dict.fromkeys(path for path in paths if path and not path.startswith("/dev/") and path[-4:] != ".log"))


def only_reads(command: Simple) -> bool:
    return command.program in _READ_ONLY.split()


def _written_by(command: Simple) -> list[str]:
    words = command.git_command() if command.git_command()[:1] in (["mv"], ["rm"]) else command.words
    program = words[0].rpartition("/")[2] if words else ""
    flags = "".join(word[1:] for word in words if word.startswith("-") and not word.startswith("--"))
    operands = [word for word in words[1:] if word and not word.startswith("-")]
    named: list[str] = []
    if program in ("sed", "gsed", "perl") and ("i" in flags or "--in-place" in words):
        scripts = [word for flag, word in pairwise(words) if flag[:1] == "-" and flag[-1] == "e"]
        named = [word for word in operands if word not in scripts] if scripts else operands[1:]
    elif program in ("tee", "touch") or (program == "rm" and "r" not in flags.lower()):
        named = operands
    elif program in ("mv", "cp") and len(operands) == 2 and "r" not in flags.lower():
        source, target = operands
        into_folder = target.endswith(("/", ".")) or ("." in source[1:] and "." not in os.path.basename(target))
        named = [os.path.join(target, os.path.basename(source)) if into_folder else target]
    return [*(() if command.in_a_container else named), *command.targets]


def _without_prefixes(words: list[str]) -> list[str]:
    while words:
        name = words[0].rpartition("/")[2]
        if name in _CONTAINERS and (verbs := {"exec", "run"}.intersection(words[1:3])):
            rest = words[words.index(min(verbs)) + 1 :]
            container = next((at for at, word in enumerate(rest) if word[:1] != "-" and "=" not in word), len(rest))
            words = rest[container + 1 :]
        elif (
            name == "timeout"
            or " ".join([name, *words[1:2]]) in _LAUNCHERS
            or (name[:6], words[1:2]) == ("python", ["-m"])
        ):
            words = words[2:]
        elif name in _PREFIXES or name[:1] == "-" or ("=" in words[0] and words[0].partition("=")[0].isidentifier()):
            words = words[1:]
        else:
            break
    return words


def _path(folder: str, name: str) -> str:
    if not name or any(mark in name for mark in "$`*?{~\0\n") or name == "-" or not (folder or name[0] == "/"):
        return ""
    return os.path.normpath(os.path.join(folder, name))


def _unquoted(token: str) -> str:
    """As `shlex` would, which takes ten times as long."""
    if "'" not in token and '"' not in token and "\\" not in token:
        return token
    return _QUOTED.sub(lambda part: part[1] or part[2] or _ESCAPED.sub(r"\1", part[3] or ""), token)


def commits_in(step: Command) -> list[str]:
    """Each as "<hash> <subject>". A quiet one has its subject in the command, and its hash in any `git log`."""
    runs = [each.git_command() for each in commands_in(step.line, step.ran_in)]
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
        message = _here_document(line[line.find("commit") :])
    return message.strip().partition("\n")[0].strip()


def folders_committed_in(step: Command) -> list[str]:
    commits = [each for each in commands_in(step.line, step.ran_in) if each.git_command()[:1] == ["commit"]]
    return [os.path.join(each.folder, each.words[2] if each.words[1] == "-C" else "").rstrip("/") for each in commits]
