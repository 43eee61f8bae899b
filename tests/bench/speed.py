"""Hooks and commands as multiples of the floor, with 100, 1,000 and 10,000 threads."""

import tempfile
from pathlib import Path

from tests.bench import jobs, peers, stores
from tests.bench.timing import ratio, report
from tests.support.checks import hook_errors
from tests.support.machine import Machine

SIZES = (100, 1000, 10_000)
# The limit for each size, and in megabytes.
LIMITS = {
    jobs.throttled_heartbeat: (0.3, 0.3, 0.3, 40),
    jobs.session_end: (5, 5, 5, 40),
    jobs.prompt_hook: (8, 8, 9, 40),
    jobs.statusline: (7, 7, 8, 40),
    jobs.session_start: (10, 10, 11, 40),
    jobs.heartbeat: (10, 10, 11, 40),
    jobs.decide: (8, 8, 9, 40),
    jobs.board: (9, 10, 15, 100),
    jobs.search: (9, 10, 15, 100),
}


def main(*sizes):
    over = False
    for size in map(int, sizes or SIZES):
        with tempfile.TemporaryDirectory() as scratch:
            machine = Machine(Path(scratch) / "home")
            repo = stores.build(machine, size)
            stores.warm(machine)
            print(f"{size:,} threads")
            for make, limits in LIMITS.items():
                job, name = make(machine, repo), make.__name__.replace("_", " ")
                over |= report(name, ratio(job), limits[SIZES.index(size)])
                over |= report("  peak memory", job.megabytes(), limits[-1], "MB")
                jobs.end_sessions(machine)
            assert hook_errors(machine) == [], hook_errors(machine)
            peers.compare(machine, size)
    return int(over)
