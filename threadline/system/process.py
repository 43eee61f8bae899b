"""Child processes that cannot outlive their time."""

import os
import signal
import subprocess
from contextlib import suppress

from threadline.system import clock

_USUAL_FOLDERS = ("/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/bin")


def find(program: str) -> str | None:
    """The program's path, from PATH or, when that is empty, the usual folders. Never from the current folder."""
    folders = [folder for folder in os.environ.get("PATH", "").split(":") if os.path.isabs(folder)]
    for folder in folders or _USUAL_FOLDERS:
        path = os.path.join(folder, program)
        if os.access(path, os.X_OK) and os.path.isfile(path):
            return path
    return None


def kill_group(child: subprocess.Popen[bytes]) -> None:
    """Kill a program that leads a process group, and all that it started."""
    with suppress(OSError, subprocess.TimeoutExpired):
        os.killpg(child.pid, signal.SIGKILL)
        child.wait(0.1)


def run(
    argv: list[str], *, timeout: float, env: dict[str, str] | None = None, stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    """Run a program to its end. Raises FileNotFoundError, or TimeoutError after killing all that it started."""
    path = argv[0] if "/" in argv[0] else find(argv[0])
    if path is None:
        raise FileNotFoundError(2, "not found on the PATH", argv[0])
    pipe = subprocess.PIPE
    child = subprocess.Popen(argv, executable=path, env=env, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0)
    try:
        stdout, stderr = child.communicate(stdin, timeout=min(timeout, clock.in_real_time(clock.time_left())))
    except subprocess.TimeoutExpired:
        kill_group(child)
        raise TimeoutError(f"{os.path.basename(argv[0])} did not answer in time") from None
    except BaseException:
        kill_group(child)
        raise
    return subprocess.CompletedProcess(argv, child.returncode, stdout, stderr)


def start_detached(argv: list[str]) -> None:
    """Start a program that outlives this one and holds none of its output."""
    nothing = subprocess.DEVNULL
    subprocess.Popen(argv, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)
