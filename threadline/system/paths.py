"""Where things are on this machine. Paths are strings: hooks cannot afford to import pathlib."""

import os

from threadline.text.known_clients import ALL_CLIENTS, CLIENTS, PAYLOAD_CLIENTS, Folder

CLOUD_FOLDERS = ("CloudStorage", "Mobile Documents")


def user_home() -> str:
    return os.path.expanduser("~")


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def store_home() -> str:
    return absolute(os.environ.get("THREADLINE_HOME") or "~/.threadline")


def local(*parts: str) -> str:
    """A path among this machine's own files, which are never synced."""
    return os.path.join(store_home(), "local", *parts)


def client_home(name: str) -> str:
    """The folder of the person's settings for this client."""
    return _path_of(ALL_CLIENTS[name].home)


def client_data(name: str) -> str:
    """The folder in which this client keeps its sessions."""
    return _path_of(CLIENTS[name].data)


def claude_home() -> str:
    return client_home("claude")


def _path_of(folder: Folder) -> str:
    return absolute(os.path.join(os.environ.get(folder.variable) or folder.default, folder.below))


def is_agents_own(real: str) -> bool:
    """Whether it is one of a client's plans, memories or settings. A transcript may come from another home."""
    home, found, rest = real.partition("/.claude/")
    is_in_a_home = bool(found) and (home == "/root" or os.path.dirname(home) in ("/home", "/Users"))
    if is_in_a_home or rest.startswith(("plans/", "projects/")) or contains(os.path.realpath(claude_home()), real):
        return True
    # The other clients keep worktrees of the person's own projects there too.
    homes = map(os.path.realpath, [*map(client_data, CLIENTS), *map(client_home, PAYLOAD_CLIENTS)])
    return any(contains(each, real) and not real.startswith(f"{each}/worktree") for each in homes)


def contains(folder: str, path: str) -> bool:
    """Whether `path` is `folder` or lies under it. Both are absolute, with symlinks resolved."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def lineage(path: str) -> dict[object, int]:
    """`path` and each folder above it, by name and by identity, each with its depth.

    On a disk that ignores case or Unicode form, or through a bind mount, one folder has many names.
    """
    parts = path.rstrip("/").split("/")
    above = ("/".join(parts[:depth]) or "/" for depth in range(1, len(parts) + 1))
    return {key: depth for depth, folder in enumerate(above) for key in names_of(folder)}


def names_of(folder: str) -> list[object]:
    try:
        status = os.stat(folder)
    except (OSError, ValueError):
        return [folder]
    return [folder, (status.st_dev, status.st_ino)] if status.st_ino else [folder]


def holds(folder: str, path: str) -> bool:
    """As `contains`, however the two are spelled."""
    return not lineage(path).keys().isdisjoint(names_of(folder))


def is_apps_own(real: str) -> bool:
    """macOS's ~/Library, but for the folders there that Dropbox, iCloud and the like keep for the person."""
    if "/Library" not in real:
        return False
    library = f"{os.path.realpath(user_home())}/Library"
    return contains(library, real) and not any(contains(f"{library}/{name}", real) for name in CLOUD_FOLDERS)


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
        return os.path.realpath(last) if os.path.isabs(last := os.environ.get("PWD", "")) else "/(a deleted folder)"
