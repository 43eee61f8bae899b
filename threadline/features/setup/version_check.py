"""Compares the version of an installed client with those that threadline was tested with."""

import re

from threadline.clients.setup.report import Check
from threadline.system import process
from threadline.text.known_clients import ALL_CLIENTS

_SECONDS_TO_ANSWER = 10


def version_check(name: str) -> Check | None:
    """None if the client does not tell. Clients are released daily, so only another major version is a fault."""
    client = ALL_CLIENTS[name]
    version = _version_of(name) if client.tested_versions else ""
    if not version:
        return None
    if version in client.tested_versions:
        return Check("version", f"{version}, which is tested", [])
    untested = (
        f"{client.label} {version} is not tested; threadline was tested with {' and '.join(client.tested_versions)}"
    )
    if _major(version) in map(_major, client.tested_versions):
        return Check("version", untested, [])
    return Check("version", "", [(untested, "upgrade threadline   # if it is up to date, report this version")])


def _version_of(program: str) -> str:
    try:
        answer = process.run([program, "--version"], timeout=_SECONDS_TO_ANSWER)
    except OSError:
        return ""
    version = re.search(r"(?<!\d)\d+\.\d+\.\d+[\w.+-]*", answer.stdout.decode(errors="replace"))
    return version[0] if version else ""


def _major(version: str) -> str:
    return version.partition(".")[0]
