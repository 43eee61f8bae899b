"""Where things are on this machine. Paths are strings: hooks cannot afford to import pathlib."""

import os


def user_home() -> str:
    return os.path.expanduser("~")


def store_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("THREADLINE_HOME") or "~/.threadline"))


def local(*parts: str) -> str:
    """A path among this machine's own files, which are never synced."""
    return os.path.join(store_home(), "local", *parts)


def claude_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def is_agents_own(real: str) -> bool:
    """Whether it is one of the client's plans, memories or settings. A transcript may come from another home."""
    home, found, rest = real.partition("/.claude/")
    is_in_a_home = bool(found) and (home == "/root" or os.path.dirname(home) in ("/home", "/Users"))
    return is_in_a_home or rest.startswith(("plans/", "projects/")) or contains(os.path.realpath(claude_home()), real)


def contains(folder: str, path: str) -> bool:
    """Whether `path` is `folder` or lies under it. Both are absolute, with symlinks resolved."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_temporary(path: str) -> bool:
    """Whether `path` is in a temporary folder. A home that is itself in one still counts as a home."""
    home = os.path.realpath(user_home())
    folders = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/folders", "/var/folders", "/dev/shm")
    own = [os.path.realpath(folder)] if (folder := os.environ.get("TMPDIR")) else []
    return any(
        contains(temporary, path) and not (contains(temporary, home) and contains(home, path))
        for temporary in (*folders, *own)
    )


def working_folder() -> str:
    """The current folder, even when it has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return os.path.realpath(last) if os.path.isabs(last := os.environ.get("PWD", "")) else "/"
