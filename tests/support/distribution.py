"""The project as a stranger gets it: a clone, installed by the machine's own package tools."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.machine import BIN, PROJECT

_PREFIXES = ("PIP_", "UV_", "SSL_CERT_")
_SUFFIXES = ("_CA_BUNDLE", "_PROXY")
_CONFIG = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
_FILES = {"PIP_CONFIG_FILE": _CONFIG / "pip" / "pip.conf", "UV_CONFIG_FILE": _CONFIG / "uv" / "uv.toml"}

# Under a scratch home, installers still need this machine's index and certificates. Read before any test changes HOME.
INSTALLERS = (
    {name: str(path) for name, path in _FILES.items() if path.exists()}
    | {k: v for k, v in os.environ.items() if k.startswith(_PREFIXES) or k.upper().endswith(_SUFFIXES)}
    | {"UV_CACHE_DIR": str(PROJECT / ".cache" / "uv"), "PIP_CACHE_DIR": str(PROJECT / ".cache" / "pip")}
    | {"UV_PYTHON_DOWNLOADS": "never"}
)


def python(version):
    link = PROJECT / ".cache" / "python" / version
    if not link.exists():
        pytest.skip(f"Python {version} is missing: tests/run --long installs it")
    return link.resolve()


def fresh_clone(machine, name="clone"):
    """A repository whose one commit is this work tree, uncommitted changes included."""
    clone = machine.home / name
    listing = ["git", "-c", "safe.directory=*", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for file in os.fsdecode(subprocess.check_output(listing, cwd=PROJECT)).split("\0")[:-1]:
        if os.path.lexists(PROJECT / file):
            (clone / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / file, clone / file, follow_symlinks=False)
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Snapshot"]):
        machine.git(clone, *step)
    return clone


def as_new_user(machine, *tools, version="3.11"):
    """Give the machine a PATH with ~/.local/bin, a Python and the named development tools, but no threadline."""
    folder = machine.home / "tools"
    folder.mkdir()
    (folder / "python3").symlink_to(python(version))
    for tool in tools:
        (folder / tool).symlink_to(BIN / tool)
    machine.env["PATH"] = f"{machine.home}/.local/bin:{folder}:/usr/bin:/bin"
