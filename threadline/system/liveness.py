"""Whether the client that runs a session is still alive."""

import os
from collections.abc import Iterator

from threadline.system import files

ProcessId = tuple[int, str, str]  # its id, its start time, and the namespace in which those hold
_UNKNOWN = "running"  # as a start time
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash", "busybox", "fish", "tcsh", "nu", "pwsh")


def identify(pid: int | None) -> ProcessId | None:
    return (pid, _start_of(pid) or "gone", _namespace()) if pid else None


def is_alive(process: ProcessId | None) -> bool | None:
    """None when that cannot be told from here, as inside the client's sandbox."""
    if process is None or process[2] != _namespace():
        return None
    start = _start_of(process[0])
    return start == process[1] or (start is not None and process[1] != "gone" and _UNKNOWN in (start, process[1]))


def age_of_namespace() -> float | None:
    """Seconds since this container, or else this machine, was started."""
    start, uptime = _start_of(1) or "", files.read_text("/proc/uptime").partition(" ")[0]
    return float(uptime) - int(start) / os.sysconf("SC_CLK_TCK") if uptime and start.isdigit() else None


def is_running(pid: int, started: str) -> bool:
    """For a process that the client itself lists. Its start time tells it from a later one with the same id."""
    start = _start_of(pid) if pid > 0 else None
    return start is not None and (start == started or not (start.isdigit() and started.isdigit()))


def ancestors() -> Iterator[tuple[int, str]]:
    """The processes above this one, nearest first, each with its program's name."""
    pid = os.getppid()
    while pid > 0 and (found := _name_and_parent(pid)):
        yield pid, found[0]
        pid = found[1]


def starter() -> int | None:
    """The program that started this one, through any number of shells."""
    return next((pid for pid, name in ancestors() if name not in _SHELLS), None)


def command_line(pid: int) -> str:
    """A process's program and arguments, joined by spaces. Empty when there is no such process."""
    if os.path.exists("/proc/self/stat"):
        return files.read_text(f"/proc/{pid}/cmdline", -1).replace("\0", " ").strip()
    from threadline.system import process

    try:
        return os.fsdecode(process.run(["ps", "-ww", "-o", "args=", "-p", str(pid)], timeout=0.3).stdout).strip()
    except OSError:
        return ""


def _name_and_parent(pid: int) -> tuple[str, int] | None:
    if os.path.exists("/proc/self/stat"):
        name, _, rest = files.read_text(f"/proc/{pid}/stat").partition("(")[2].rpartition(")")
        parent = "".join(rest.split()[1:2])
    else:
        from threadline.system import process

        try:
            listed = process.run(["ps", "-o", "ppid=,comm=", "-p", str(pid)], timeout=0.3).stdout
        except OSError:
            return None
        parent, _, name = os.fsdecode(listed).strip().partition(" ")
    return (os.path.basename(name.strip()).lstrip("-"), int(parent)) if parent.isdecimal() else None


def _namespace() -> str:
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""


def _start_of(pid: int) -> str | None:
    if os.path.exists("/proc/self/stat"):
        fields = files.read_text(f"/proc/{pid}/stat").rpartition(")")[2].split()
        return fields[19] if len(fields) > 19 and fields[0] not in "ZX" else None
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return None
    except OSError:
        pass  # a sandbox may refuse the question, but only about a process that exists
    from threadline.system import process

    try:
        listed = process.run(["ps", "-o", "lstart=", "-p", str(pid)], timeout=0.3, env={"LC_ALL": "C", "TZ": "UTC"})
    except OSError:
        return _UNKNOWN
    return " ".join(os.fsdecode(listed.stdout).split()) or _UNKNOWN
