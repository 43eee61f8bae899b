"""Tells a path on someone's disk from the path of a URL or a file in a repository, and takes it out of text."""

import re
from collections.abc import Collection

MASK = "[local path]"

_TOP_FOLDERS = """
home Users root tmp var private mnt media opt srv usr etc run nix snap Volumes Applications Library System cygdrive
workspace workspaces scratch net nfs afs gpfs lustre
"""
_HOMES = ("home", "users", "documents and settings")
_SERVED = frozenset(("html", "htm", "json", "xml", "js", "css", "ico", "svg", "png", "php", "aspx", "yaml"))
_SERVED_NAMES = ("robots.txt", "security.txt", "llms.txt")
_EVERYWHERE = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/bin/sh", "/bin/bash", "/usr/bin/env")

_CHAR = r"(?:\\ |[^\s\"'`<>|*,;(){}\[\]“”‘’，。])"
# A space goes on with the path when a later word is plainly a part of it: /Users/Ana Ruiz/My Notes/plan.md
_MORE_WORDS = r"(?<![.:!?/])(?: (?:[A-Z(][\w()-]*+|-(?= )|and(?= Settings))){1,4}(?:[/\\]|\.(?=\w))"
REST = rf"{_CHAR}*+(?:{_MORE_WORDS}{_CHAR}*+)*+"
_START = (
    r"(?:~[A-Za-z_][\w.-]{0,31}/|~[/\\]|\$\{?(?:HOME|TMPDIR|PWD)\}?/|%[A-Za-z]{3,20}%[/\\]|[A-Za-z]:[/\\]"
    r"|\\\\[\w.$-]{1,60}\\|(?:\.\./){1,20}(?=(?:home|Users)/)|(?:home|Users)/(?=[^/\s]{1,40}/)|//?(?=[\w.]))"
)
_PATH = re.compile(
    rf"(?P<quote>[\"'`])(?P<quoted>{_START}[^\"'`\n]{{1,400}})(?P=quote)"
    rf"|(?:(?<![A-Za-z0-9_/\\.~$%}}<-])|(?<= -[A-Za-z])|(?<=\.\.\.))(?P<bare>{_START}{REST})"
)
# A home in the middle of a word: as Claude Code names a project's folder, in a URL's query, or after other text.
_EMBEDDED = re.compile(
    r"(?<![\w-])-(?:Users|home)-[\w.-]*[\w-]|(?i:%2F(?:Users|home)%2F)[\w%.-]*[\w%]"
    rf"|(?:\\{{1,2}}Users\\|\\/(?:Users|home)\\/|(?<![\w-])\.claude/projects/){REST}"
)
_SLASHED = re.compile(r"(?<![\w.~/-])[\w.~-]*+(?:/[\w.~-]*+)++")


def without_paths(text: str, folders: Collection[str], users: Collection[str]) -> str:
    """A path leaves its file's name behind. `folders` are the top folders of the disk, `users` its user names."""
    if not any(mark in text for mark in "/\\%-"):
        return text

    def replace(found: re.Match[str]) -> str:
        whole, quote = found["quoted"] or found["bare"], found["quote"] or ""
        path = whole.rstrip(".:!?")
        if quote and (" /" in path or " -" in path or not _is_local(path, folders, users)):
            return quote + without_paths(whole, folders, users) + quote
        after_a_verb = re.search(r"\b(?:GET|POST|PUT|PATCH|DELETE) \Z", text[max(0, found.start() - 8) : found.start()])
        if not _is_local(path, folders, users) or (after_a_verb and not _names_a_user(path, users)):
            head, mark, tail = whole[1:].partition("=" if "=" in whole else ":")
            rest = _PATH.sub(replace, tail, count=1) if mark and len(tail) < 300 else tail
            return whole[0] + head + mark + rest
        return quote + masked(whole, users) + quote

    def replace_home(found: re.Match[str]) -> str:
        if found[0].startswith("../") and not set(users).isdisjoint(found[0].lower().split("/")):
            return masked(found[0], users)
        return MASK if holds_a_home(found[0], users) else found[0]

    return _SLASHED.sub(replace_home, _EMBEDDED.sub(MASK, _PATH.sub(replace, text)))


def masked(text: str, users: Collection[str]) -> str:
    """What a path leaves behind, with the punctuation that followed it."""
    path = text.rstrip(".:!?")
    return (file_name(path, users) or MASK) + text[len(path) :]


def file_name(path: str, users: Collection[str] = ()) -> str:
    """The last part of a path when it is a file's name, and so neither a folder's nor a person's."""
    *above, name = re.split(r"[/\\]+", path)
    is_file = re.fullmatch(r"[\w .+@-]*\.[A-Za-z]\w{0,7}(?::\d+){0,2}", name)
    is_person = (above and above[-1].lower() in _HOMES) or name.lower() in users
    return name if is_file and not is_person else ""


def holds_a_home(text: str, users: Collection[str]) -> bool:
    lowered = text.lower()
    return any(re.search(rf"(?:home|users)/{re.escape(user)}(?![\w-])", lowered) for user in users if user in lowered)


def _names_a_user(path: str, users: Collection[str]) -> bool:
    return any(part in users for part in path.lower().split("/")[2:])


def _is_local(path: str, folders: Collection[str], users: Collection[str]) -> bool:
    if path.startswith("home/"):  # also the name of a folder in many a repository
        return holds_a_home(path, users)
    if path.startswith("Users/"):
        return holds_a_home(path, users) or path.split("/")[1].islower()
    if not path.startswith("/"):
        return True
    top, *below = path.partition("?")[0].lstrip("/").split("/")
    if path in _EVERYWHERE or not any(below):
        return False
    if top in _TOP_FOLDERS.split() or top in folders or below[0] == "Users" or _names_a_user(path, users):
        return True
    name = file_name(below[-1])
    is_served = name.rpartition(".")[2].lower() in _SERVED or name in _SERVED_NAMES or top in ("api", "static")
    return bool(name) and not is_served
