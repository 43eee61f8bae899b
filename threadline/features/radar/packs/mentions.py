"""The paths, repositories and branches that a line of Markdown may be naming."""

import re
from dataclasses import dataclass, field

_HOME = r"(?:~|\$HOME|\$\{HOME\})"
_CODE = re.compile(r"`([^`]+)`")
_WHOLE_PATH = re.compile(rf"{_HOME}?/[^\s/][^`|&;]*")
_BARE_PATH = re.compile(rf"(?<![\w:/.~}}<-]){_HOME}?/[^\s/`|,;:()\[\]<>\"'*][^\s`|,;:()\[\]<>\"'*]*")
_QUOTED = re.compile(r"`([^`]+)`|\"([^\"]+)\"")
_URL = re.compile(r"\b[a-z]{2,8}://\S+")
_WORD = re.compile(r"\w[\w./+-]*\w|\w")
_LABELLED = re.compile(r"\b(?:repo|repository|project|branch)\b\W{1,5}(\w[\w./+-]*)", re.IGNORECASE)


@dataclass(eq=False)
class Mentions:
    paths: list[str] = field(default_factory=list)  # as written
    words: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # the words that are marked or shaped as names, unlike "api" in prose

    def add(self, other: "Mentions") -> None:
        self.paths += other.paths
        self.words |= other.words
        self.names |= other.names

    def __or__(self, other: "Mentions") -> "Mentions":
        paths = list(dict.fromkeys(self.paths + other.paths))
        return Mentions(paths, self.words | other.words, self.names | other.names)


def mentions(text: str, *, all_names: bool = False) -> Mentions:
    """`all_names` is for a title, in which any word may be a name."""
    text = _URL.sub(" ", text)
    cells = [cell.strip(" *_") for cell in text.split("|")] if "|" in text else []
    quoted = [code or plain for code, plain in _QUOTED.findall(text)]
    paths = [span.strip() for span in quoted if _WHOLE_PATH.fullmatch(span)]  # these may hold spaces
    for path in paths:
        text = text.replace(path, " ")
    paths += [path.rstrip(".!?") for path in _BARE_PATH.findall(text)]
    text = _BARE_PATH.sub(" ", text)
    words = set(_WORD.findall(text))
    marked = {*_WORD.findall(" ".join(_CODE.findall(text))), *cells, *_LABELLED.findall(text)}
    names = {word for word in words if all_names or word in marked or f"{word}." in marked or not word.isalpha()}
    return Mentions(paths, words, names)


def expanded(path: str, home: str) -> str:
    return re.sub(rf"^{_HOME}", lambda _: home, path).rstrip("/")
