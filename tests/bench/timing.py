"""Whole processes, timed in turns with the floor so that the machine's load cancels out."""

import os
import statistics
import sys
import time
from dataclasses import dataclass, field

FLOOR = [sys.executable, "-I", "-S", "-c", "pass"]
# A child's peak memory starts from its parent's, so it is read in a small process of its own.
_PEAK = """
import os, sys
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, 1, 0)])
print(os.wait4(pid, 0)[2].ru_maxrss)
"""


@dataclass
class Job:
    """`prepare` runs, untimed, before each run. `expect` must be in the output: a failing hook would be fast."""

    argv: list
    cwd: os.PathLike
    env: dict
    stdin: str = ""
    expect: str = ""
    prepare: object = field(default=lambda: None)

    def run(self, wrapper=()):
        """Seconds, and the output."""
        self.prepare()
        os.chdir(self.cwd)
        argv = [*wrapper, *map(os.fspath, self.argv)]
        (child_in, feed), (out, child_out) = os.pipe(), os.pipe()
        os.write(feed, self.stdin.encode())
        os.close(feed)
        wiring = [(os.POSIX_SPAWN_DUP2, child_in, 0), (os.POSIX_SPAWN_DUP2, child_out, 1)]
        env = self.env | {"PWD": os.fspath(self.cwd)}
        began = time.perf_counter()
        pid = os.posix_spawn(argv[0], argv, env, file_actions=wiring)
        os.close(child_in)
        os.close(child_out)
        with open(out, "rb") as pipe:
            output = pipe.read().decode()
        status = os.waitpid(pid, 0)[1]
        seconds = time.perf_counter() - began
        assert status == 0, argv
        assert wrapper or self.expect in output, output
        return seconds, output

    def megabytes(self):
        peak = int(self.run([*FLOOR[:-1], _PEAK])[1])
        return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def ratio(job, against=None, rounds=21):
    """The job's median time over the other's, which is the floor unless given."""
    against = against or Job(FLOOR, job.cwd, job.env)
    os.sync()  # or the job's fsync would wait for all that building its store has written
    job.run(), against.run()
    times = [(job.run()[0], against.run()[0]) for _ in range(rounds)]
    ours, theirs = (statistics.median(column) for column in zip(*times, strict=True))
    return ours / theirs


def report(label, value, limit, unit="×"):
    """Print one figure against its limit, and return whether it is over."""
    print(f"  {label:<44}{value:8.2f} {unit:<3} (limit {limit}){'  OVER' if value > limit else ''}", flush=True)
    return value > limit
