"""Runs `gh`, which holds the login: threadline never sees a token."""

import json
import os
import subprocess
from typing import Any

from threadline.system import process
from threadline.text.errors import ThreadlineError
from threadline.text.strings import decode, excerpt

_SECONDS = 30
_NOT_LOGGED_IN = 4  # gh's exit code
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "GH_TELEMETRY": "false", "NO_COLOR": "1"}
_NOISY = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")
_OFFLINE = ("error connecting", "dial ", "proxyconnect", "no such host", "timeout", "connection re", "tls", ": eof")


class Unavailable(ThreadlineError):
    """Nothing more can be learned from this host for now."""


def knows(host: str) -> bool:
    """Whether this is a GitHub that the person uses. gh would send a company's token to any host it is given."""
    if host in ("github.com", os.environ.get("GH_HOST", "").lower()):
        return True
    try:
        return bool(_run(["config", "get", f"--host={host}", "user"]).stdout.strip())
    except Unavailable:
        return False


def api(host: str, path: str, request: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
    """The HTTP status and the JSON of an answer. Raises Unavailable when asking again now would not help."""
    posting = ["--method=POST", "--input=-"] if request else []
    finished = _run(["api", f"--hostname={host}", "--include", *posting, path], json.dumps(request).encode())
    headers, _, body = decode(finished.stdout).replace("\r\n", "\n").partition("\n\n")
    code = "".join(headers.split()[1:2]) if headers.startswith("HTTP/") else ""
    said = excerpt(decode(finished.stderr), 160).removeprefix("gh: ")
    if finished.returncode == _NOT_LOGGED_IN or code == "401" or (not code and "gh auth login" in said):
        raise Unavailable(f"gh is not logged in to {host}", f"gh auth login --hostname {host}")
    if not code.isdecimal():
        offline = any(words in decode(finished.stderr).lower() for words in _OFFLINE)
        raise Unavailable(
            f"{host} cannot be reached: is the network up?" if offline else f"gh failed: {said}", "gh auth status"
        )
    if code == "429" or (finished.returncode and "rate limit" in said.lower()):
        raise Unavailable(f"the rate limit of {host} is used up for now", "gh api rate_limit")
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        answer = None
    if int(code) >= 500 or not isinstance(answer, dict):
        raise Unavailable(f"{host} gave no usable answer (HTTP {code})", "try again later: threadline refresh --all")
    return int(code), answer


def _run(arguments: list[str], stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _NOISY} | _QUIET
    try:
        return process.run(["gh", *arguments], timeout=_SECONDS, env=environment, stdin=stdin)
    except FileNotFoundError:
        raise Unavailable(
            "gh is not installed", "install it from https://cli.github.com, then: gh auth login"
        ) from None
    except TimeoutError:
        raise Unavailable(f"gh did not answer in {_SECONDS} seconds", "gh auth status") from None
    except OSError as error:
        raise Unavailable(f"gh cannot be run: {error.strerror}", "gh --version") from None
