"""Commits' changes in a form that survives a rebase or a squash.

This is `git patch-id` with three differences: white space counts, as it does in Python or YAML; each file has its
own id; and one line of context is kept, which is all that a merge without conflicts is sure to preserve.
"""

import os

from threadline.git import run

_DIFF = ("diff-tree", "--stdin", "--always", "--root", "-r", "--raw", "-p", "-U1", "--cc", "--full-index")
_PLAIN = ("--no-abbrev", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
# Files over the threshold are compared by blob, which bounds the output.
_SETTINGS = ("--literal-pathspecs", "-c", "core.quotePath=true", "-c", "core.bigFileThreshold=2m")


class Patch:
    def __init__(self) -> None:
        self.ids: set[bytes] = set()  # one for each file
        self.results: dict[str, bytes] = {}  # each path's mode and blob afterwards


def patches(worktree: str, commits: list[str], paths: list[str]) -> list[Patch] | None:
    """A patch for each "COMMIT" or "COMMIT BASE", within `paths` if any. A merge's is what it adds to its parents."""
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    finished = run.run(worktree, *_SETTINGS, *_DIFF, *_PLAIN, "--format=%x00", "--", *paths, stdin=asked)
    texts = (b"\n" + finished.stdout).split(b"\n\0")[1:]
    return [_read(text) for text in texts] if finished.returncode == 0 and len(texts) == len(commits) else None


def _read(text: bytes) -> Patch:
    import hashlib

    patch = Patch()
    summary, *sections = text.rstrip(b"\n").split(b"\ndiff --")
    for line in summary.split(b"\n"):
        if line.startswith(b":") and not line.startswith(b"::"):
            fields, _, path = line.partition(b"\t")
            patch.results[_unquoted(path)] = b" ".join(fields.split()[1:4:2])
    for section in sections:
        # Line numbers and blobs depend on the base. A binary file has nothing but its blobs.
        varying = (b"@@", b"index ") if b"\n@@" in section else ()
        lines = [b"@@" if line.startswith(varying) else line for line in section.split(b"\n")]
        patch.ids.add(hashlib.sha256(b"\n".join(lines)).digest())
    return patch


def _unquoted(path: bytes) -> str:
    if path.startswith(b'"'):
        path = path[1:-1].decode("unicode_escape").encode("latin-1")
    return os.fsdecode(path)
