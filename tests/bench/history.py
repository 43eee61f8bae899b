"""What history must not cost: each hook with 100,000 threads, against 10,000 with the same open work."""

import tempfile
from pathlib import Path

from tests.bench import jobs, stores
from tests.bench.timing import ratio, report
from tests.support.checks import hook_errors
from tests.support.machine import Machine

LIMIT, MEMORY_LIMIT_MB = 1.3, 40
HOOKS = (jobs.session_start, jobs.prompt_hook, jobs.heartbeat, jobs.session_end)
OLD_THREAD_EVENTS = 14  # two turns and a decision; with 40, building the store takes a quarter of an hour


def main(small=10_000, large=100_000):
    small, large, over = int(small), int(large), False
    with tempfile.TemporaryDirectory() as scratch:
        machines = [Machine(Path(scratch) / name) for name in ("large", "small")]
        repos = [stores.build(machine, small, size=OLD_THREAD_EVENTS) for machine in machines]
        words = stores.Words(seed=2)
        for number in range(small, large):
            stores.add_thread(machines[0], words, number, is_finished=True, size=OLD_THREAD_EVENTS)
        for machine in machines:
            stores.warm(machine)
        print(f"{large:,} threads against {small:,}, with {small // 10:,} open in both")
        for make in HOOKS:
            on_large, on_small = map(make, machines, repos)
            over |= report(make.__name__.replace("_", " "), ratio(on_large, on_small), LIMIT)
            over |= report("  peak memory", on_large.megabytes(), MEMORY_LIMIT_MB, "MB")
            for machine in machines:
                jobs.end_sessions(machine)
        assert [error for machine in machines for error in hook_errors(machine)] == []
    return int(over)
