"""The commands that a shell command line runs. It is read, never run or expanded."""

import os
import re
from functools import lru_cache

from threadline.text.patterns import lazy

_LONGEST = 50_000
_HERE_DOCUMENT = lazy(r"""(?<!<)<<-?[ \t]*+\\?(['"]?)(\w+)\1""")
_TOKEN = lazy(
    r"(?s)#[^\n]*"  # a comment
    r"|\d*[<>]&[\d-]+|&>>?|\d*>[>|]?|<+"  # a redirection
    r"|&&|\|[|&]?|[;&\n()]"  # what joins two commands
    r"""|(?:[^\s'"\\;&|<>()]++|\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++"""  # a word
)
_QUOTED = lazy(r"""(?s)\\(.)|'([^']*+)'?|"((?:[^"\\]++|\\.)*+)"?""")
_QUOTES = frozenset("\\'\"")
_ESCAPED = lazy(r'\\(["\\])')
_JOINS = ("&&", "||", "|", "|&", ";", "&", "\n", "(", ")")
_PREFIXES = ("time", "env", "sudo", "command", "nice", "xvfb-run", "if", "then", "else", "do", "!", "{", "npx", "bunx")
_LAUNCHERS = ("uv run", "poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec", "mise exec", "mise x")
_CONTAINERS = ("docker", "docker-compose", "podman")


class Simple:
    """One command of a line."""

    def __init__(self, folder: str) -> None:
        self.words: list[str] = []  # without variables and launchers before the program
        self.targets: list[str] = []  # the files that its output goes to
        self.errors_in_output = False  # as after `2>&1`
        self.folder = folder
        self.then = ""  # the operator after it
        self.in_a_container = False

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    def git_command(self) -> list[str]:
        """For git, the words after its own options."""
        if self.program != "git":
            return []
        at = 1
        while at < len(self.words) and self.words[at].startswith("-"):
            at += 2 if self.words[at] in ("-C", "-c") else 1
        return self.words[at:]


@lru_cache(maxsize=1024)  # backfill places all of a session's commands before it captures them
def commands_in(line: str, folder: str = "") -> list[Simple]:
    """In order, each with the folder that it runs in."""
    commands = [Simple(folder)]
    outer_folders: list[str] = []
    script, _ = split_here_documents(line)
    tokens = iter(_TOKEN.findall(script.replace("\\\n", " ")))
    for token in tokens:
        command = commands[-1]
        if token in _JOINS:
            command.then = token
            if command.words[:1] == ["cd"]:
                folder = path_in(folder, "".join(command.words[1:2]))
            if token == "(":
                outer_folders.append(folder)
            elif token == ")" and outer_folders:
                folder = outer_folders.pop()
            commands.append(Simple(folder))
        elif token == "2>&1":
            command.errors_in_output = True
        elif token in (">", ">>", ">|", "1>"):
            command.targets.append(_unquoted(next(tokens, "")))
        elif token.lstrip("0123456789").startswith(("<", ">", "&")):
            if "&" not in token[1:]:
                next(tokens, "")  # the file that it names
        elif not token.startswith("#"):
            command.words.append(_unquoted(token))
    for command in commands:
        command.in_a_container = command.program in _CONTAINERS
        command.words = command.words[_start_of_program(command.words) :]
    return [command for command in commands if command.words or command.targets]


def split_here_documents(line: str) -> tuple[str, list[str]]:
    """The line without its here-documents, and their texts. A `<<` that nothing ends is a shift, and stays."""
    if "<<" not in line:
        return line[:_LONGEST], []
    rows = line.split("\n")
    first_words = [re.match(r"[ \t]*(\w*)", row) for row in rows]
    ends = [match[1] if match else "" for match in first_words]
    last_row_of = {word: number for number, word in enumerate(ends)}
    script, documents = [], []
    number = 0
    while number < len(rows):
        row = rows[number]
        number += 1
        opening = _HERE_DOCUMENT.search(row)
        if opening and last_row_of.get(opening[2], -1) >= number:
            end = ends.index(opening[2], number)
            documents.append("\n".join(rows[number:end]))
            row = row[: opening.start()] + row[opening.end() :] + rows[end].lstrip().removeprefix(opening[2])
            number = end + 1
        script.append(row)
    return "\n".join(script)[:_LONGEST], documents


def path_in(folder: str, name: str) -> str:
    """The absolute path of a name; empty when only the shell could tell it."""
    if name in ("", "-") or any(mark in name for mark in "$`*?{~\0\n"):
        return ""
    if not folder and not name.startswith("/"):
        return ""
    return os.path.normpath(os.path.join(folder, name))


def _start_of_program(words: list[str]) -> int:
    """How many words only say how the program is run: variables, `sudo`, `uv run`, `docker exec web` and the like."""
    at = 0
    while at < len(words):
        name, following = words[at].rpartition("/")[2], "".join(words[at + 1 : at + 2])
        sets_a_variable = "=" in words[at] and words[at].partition("=")[0].isidentifier()
        if name in _CONTAINERS and (verbs := {"exec", "run"}.intersection(words[at + 1 : at + 3])):
            at = words.index(min(verbs), at) + 1
            while at < len(words) and (words[at].startswith("-") or "=" in words[at]):
                at += 1
            at += 1  # the container's name
        elif (
            name == "timeout"
            or f"{name} {following}" in _LAUNCHERS
            or (name.startswith("python") and following == "-m")
        ):
            at += 2
        elif name in _PREFIXES or name.startswith("-") or sets_a_variable:
            at += 1
        else:
            break
    return at


def _unquoted(token: str) -> str:
    """As `shlex` would, which takes ten times as long."""
    if _QUOTES.isdisjoint(token):
        return token
    return _QUOTED.sub(lambda part: part[1] or part[2] or _ESCAPED.sub(r"\1", part[3] or ""), token)
