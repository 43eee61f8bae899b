"""Keeps git from running content filters, and tells which files only look changed without them.

A clean filter is any program that a config file names, and even the well-known one, LFS, writes under `.git`.
"""

import os

from threadline.git import run
from threadline.git.layout import Layout
from threadline.system import clock, files, paths

# `-c` cannot spell a key that contains "=", and `--config-env` can: it reads the value from this variable.
ENVIRONMENT = {"THREADLINE_EMPTY": ""}

_LFS_POINTER_LIMIT = 1024
_MOST_FILES = 500

_named_by_git: set[str] = set()


def find_config_files() -> None:
    """Ask where this build of git keeps its system config. That takes a process, which a sweep can spare."""
    listing = run.ask("/", "config", "-z", "--show-origin", "--name-only", "--list") or ""
    origins = listing.split("\0")[::2]
    _named_by_git.clear()
    _named_by_git.update(os.path.join("/", each.removeprefix("file:")) for each in origins if each.startswith("file:"))


def configured(checkout: Layout) -> set[str]:
    """The filters that git might run here, besides LFS. git is asked only when a config file may define one."""
    text = "".join(files.read_text(file, -1) for file in _config_files(checkout))
    text = text.replace('[filter "lfs"]', "").lower()
    if "[filter" not in text and "[include" not in text:
        return set()
    keys = run.ask(checkout.worktree, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or ""
    return {key.removeprefix("filter.").rpartition(".")[0] for key in keys.split("\0") if key} - {"lfs"}


def switched_off(names: set[str]) -> list[str]:
    """git's options that disable these filters and LFS. They need ENVIRONMENT."""
    options = []
    for name in sorted({"lfs", *names}):
        for setting in ("clean", "smudge", "process", "required"):
            key = f"filter.{name}.{setting}"
            options += [f"--config-env={key}=THREADLINE_EMPTY"] if "=" in name else ["-c", f"{key}="]
    return options


def falsely_changed(checkout: Layout, names: set[str], blobs: dict[str, str]) -> set[str]:
    """Of the paths that differ from their blobs in the index, those shown to differ only by their filter."""
    if not blobs or not (names or _uses_lfs(checkout)):
        return set()
    asked = os.fsencode("\0".join(blobs))
    fields = os.fsdecode(run.run(checkout.worktree, "check-attr", "-z", "--stdin", "filter", stdin=asked).stdout)
    answers = fields.split("\0")
    filtered = [path for path, name in zip(answers[::3], answers[2::3], strict=False) if name in {"lfs", *names}]
    if not filtered:
        return set()
    same = _as_indexed(checkout.worktree, filtered[:_MOST_FILES])
    return same | _as_pointed_to(checkout.worktree, {path: blobs[path] for path in filtered if path not in same})


def _config_files(checkout: Layout) -> set[str]:
    home = paths.user_home()
    return _named_by_git | {
        os.path.join(checkout.common, "config"),
        os.path.join(checkout.private, "config.worktree"),
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
        os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git", "config"),
        os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
    }


def _uses_lfs(checkout: Layout) -> bool:
    attributes = files.read_text(os.path.join(checkout.worktree, ".gitattributes"))
    return "filter=lfs" in attributes or os.path.isdir(os.path.join(checkout.common, "lfs"))


def _as_indexed(worktree: str, names: list[str]) -> set[str]:
    """The files whose size and modification time, to the nanosecond, are those that the index recorded."""
    listing = run.ask(worktree, "--literal-pathspecs", "ls-files", "-z", "--debug", "--", *names) or ""
    same = set()
    name, *records = listing.split("\0")
    for record in records:  # five lines about the name before, then the next name
        lines = record.split("\n", 5)
        try:
            now = os.lstat(os.path.join(worktree, name))
            modified = "{}:{}".format(*divmod(now.st_mtime_ns, 10**9))
            if lines[1].split()[1] == modified and lines[4].split()[1] == str(now.st_size):
                same.add(name)
        except (OSError, IndexError):
            pass
        name = lines[-1]
    return same


def _as_pointed_to(worktree: str, blobs: dict[str, str]) -> set[str]:
    """The files whose blob is an LFS pointer to their present content."""
    if not blobs:
        return set()
    sizes = run.run(worktree, "cat-file", "--batch-check", stdin="\n".join(blobs.values()).encode()).stdout.decode()
    rows = [line.split() for line in sizes.splitlines()]
    small = [row[0] for row in rows if row[1:2] == ["blob"] and int(row[2]) < _LFS_POINTER_LIMIT]
    output, pointers, start = run.run(worktree, "cat-file", "--batch", stdin="\n".join(small).encode()).stdout, {}, 0
    while (body := output.find(b"\n", start) + 1) and (header := output[start:body].split())[-1].isdigit():
        start = body + int(header[-1]) + 1
        pointers[header[0].decode()] = output[body : start - 1]
    return {name for name, blob in blobs.items() if _points_to(pointers.get(blob, b""), os.path.join(worktree, name))}


def _points_to(pointer: bytes, path: str) -> bool:
    import hashlib

    try:
        if b"\nsize %d\n" % os.path.getsize(path) not in pointer:
            return False
        digest = hashlib.sha256()
        with open(files.open_regular(path), "rb") as file:
            while min(clock.time_left(), run.time_left()) > 0 and (block := file.read(1 << 20)):
                digest.update(block)
    except OSError:
        return False
    return f"\noid sha256:{digest.hexdigest()}\n".encode() in pointer
