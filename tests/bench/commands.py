"""No command may grow faster than the work that is open: each with 2,000 open threads, against 500, in CPU time."""

import resource
import shlex
import tempfile
from pathlib import Path

from tests.bench import stores
from tests.bench.timing import report
from tests.support.machine import Machine

SIZES, ROUNDS = (500, 2000), 3
# These print or check something of every thread, so four times the threads may take four times as long.
OF_EVERY_THREAD = ("board", "board --json", "recap", "review", "refresh --all", "radar", "doctor", "search --decisions")
# These only glance at the other threads.
OF_A_FEW = ("brief", "show own", "log own", "search cache", "suggest retry", "note one --thread own", "dive 'an idea'")
LIMITS = dict.fromkeys(OF_EVERY_THREAD, 4.4) | dict.fromkeys(OF_A_FEW, 2)


def cpu_seconds(machine, command):
    """The least of a few runs, with its children's. The first run fills whatever table the command needs."""
    spent = []
    for _ in range(ROUNDS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = machine.tl(*shlex.split(command), cwd=machine.home / "src/repo-0", code=None, timeout=900)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert done.returncode in (0, 1) and done.stdout, done  # radar and doctor exit 1 when they find something
        spent.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(spent)


def main():
    over = False
    with tempfile.TemporaryDirectory() as scratch:
        small, large = machines = [Machine(Path(scratch) / str(size)) for size in SIZES]
        for machine, size in zip(machines, SIZES, strict=True):
            stores.build(machine, size, size=14, open_one_in=1)
        print(f"{SIZES[1]:,} open threads against {SIZES[0]:,}")
        for command, limit in LIMITS.items():
            seconds = cpu_seconds(large, command)
            over |= report(f"{command} ({seconds:.1f} s)", seconds / cpu_seconds(small, command), limit)
    return int(over)
