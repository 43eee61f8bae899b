"""Child processes that cannot outlive their time. Built on posix_spawn: `subprocess` is slow to import."""

import os
import select
import time

from threadline.system import clock

_USUAL_FOLDERS = ("/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/bin")
_SIGKILL, _SIGPIPE = 9, 13


class Finished:
    def __init__(self, code: int, out: bytes, err: bytes) -> None:
        self.code = code
        self.out = out
        self.err = err


def find(program: str) -> str | None:
    """The program's path, from PATH or, when that is empty, the usual folders. Never from the current folder."""
    folders = [folder for folder in os.environ.get("PATH", "").split(":") if os.path.isabs(folder)]
    for folder in folders or _USUAL_FOLDERS:
        path = os.path.join(folder, program)
        if os.access(path, os.X_OK) and os.path.isfile(path):
            return path
    return None


def run(
    argv: list[str], *, timeout: float, env: dict[str, str] | None = None, stdin: bytes = b"", confined_to: int = 0
) -> Finished:
    """Run a program to its end. Raises FileNotFoundError, or TimeoutError after killing all that it started.

    One that is `confined_to` some bytes of output is killed past them, and nothing that it started outlives it.
    """
    path = argv[0] if "/" in argv[0] else find(argv[0])
    if path is None:
        raise FileNotFoundError(2, "not found on the PATH", argv[0])
    end = time.monotonic() + min(timeout, clock.time_left())
    (child_in, feed), (out, child_out), (err, child_err) = os.pipe(), os.pipe(), os.pipe()
    theirs, ours = (child_in, child_out, child_err), {feed, out, err}
    try:
        try:
            wiring = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in enumerate(theirs)]
            environment = os.environ if env is None else env
            pid = os.posix_spawn(path, argv, environment, file_actions=wiring, setpgroup=0, setsigdef=[_SIGPIPE])
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        try:
            output = _exchange(ours, feed, stdin, end, confined_to)
            code = _wait(pid, end)
            if confined_to:
                _kill_group(pid)
            return Finished(code, bytes(output[out]), bytes(output[err]))
        except BaseException as error:
            _kill_group(pid)
            if isinstance(error, TimeoutError):
                raise TimeoutError(f"{os.path.basename(path)} did not answer in time") from None
            raise
    finally:
        for descriptor in ours:
            os.close(descriptor)


def start_detached(argv: list[str]) -> None:
    """Start a program that outlives this one and holds none of its output."""
    from subprocess import DEVNULL, Popen  # not every build's posix_spawn can start a session

    Popen(argv, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)


def _exchange(pipes: set[int], feed: int, data: bytes, end: float, most: int) -> dict[int, bytearray]:
    """Write `data` to `feed` and read the other pipes, closing each and taking it out of `pipes` as it ends."""
    output = {pipe: bytearray() for pipe in pipes}
    unsent = memoryview(data)
    os.set_blocking(feed, False)
    poll = select.poll()
    for pipe in pipes:
        poll.register(pipe, select.POLLOUT if pipe == feed else select.POLLIN)
    while pipes:
        if (left := end - time.monotonic()) <= 0:
            raise TimeoutError
        for pipe, _ in poll.poll(left * 1000):
            if pipe == feed:
                try:
                    unsent = unsent[os.write(feed, unsent[:65536]) :]
                except BlockingIOError:
                    continue
                except BrokenPipeError:
                    unsent = unsent[:0]
                ended = not unsent
            else:
                output[pipe] += (chunk := os.read(pipe, 65536))
                ended = not chunk
                if 0 < most < len(output[pipe]):
                    raise OSError(f"it printed more than {most:,} bytes")
            if ended:
                poll.unregister(pipe)
                pipes.remove(pipe)
                os.close(pipe)
    return output


def _wait(pid: int, end: float) -> int:
    pause = 0.00005
    while True:
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            return os.waitstatus_to_exitcode(status)
        if time.monotonic() > end:
            raise TimeoutError
        time.sleep(pause)
        pause = min(pause * 2, 0.02)


def _kill_group(pid: int) -> None:
    try:
        os.killpg(pid, _SIGKILL)
        _wait(pid, time.monotonic() + 0.1)
    except OSError:
        pass
