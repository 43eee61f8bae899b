"""`dive`, and a keystroke in the intake box, with 1,000 threads: python -m tests.bench.tangents"""

import itertools
import json
import os
import resource
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

from tests.bench.timing import FLOOR, Job, report
from tests.support.context import context
from tests.support.machine import BIN, Machine
from tests.support.pool import add_thread, field, status
from threadline.features.tangents.suggest import Suggester

LIMITS = {"dive": 12, "keystroke": 4}
THREADS, OPEN, ROUNDS = 1000, 50, 31
LABELLED = json.loads(
    (Path(__file__).parents[1] / "features/tangents/labelled/suggest_tuning.json").read_text(encoding="utf-8")
)


def build(machine):
    for number, thread in zip(range(THREADS), itertools.cycle(LABELLED["threads"]), strict=False):
        entries = [field(name, value) for name, value in thread.items() if name not in ("id", "title")]
        entries += [{"type": "decide", "what": f"ruled out option {each}", "why": thread["title"]} for each in range(3)]
        entries += [{"type": "link", "kind": "page", "ref": f"https://docs.example/{number}"}]
        entries += [] if number < OPEN else [status(("closed", "parked", "dead-end")[number % 3], "not now")]
        add_thread(machine, f"{thread['id']}-{number}", thread["title"], *entries)


def timed(work):
    """Wall seconds, and the CPU seconds of this process and its children."""

    def cpu():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    wall_before, cpu_before = time.perf_counter(), cpu()
    work()
    return time.perf_counter() - wall_before, cpu() - cpu_before


def measure(machine):
    """Median (wall, CPU) ratios. A keystroke's is that of the slowest one in typing each thought."""
    session = machine.session(machine.repo("src/orders", branch="fix/login"))
    session.start()
    session.tl("set", "next_action", "verify the login")
    session.tl("dive", "warm the caches")
    env, times = machine.env | session.env, {"floor": [], "dive": [], "keystroke": []}
    os.chdir(session.cwd)
    with mock.patch.dict(os.environ, machine.env, clear=True):
        suggester = Suggester(context())
        suggester.suggest("warm")
        for thought in (each["text"] for each in LABELLED["thoughts"][:ROUNDS]):
            times["floor"].append(timed(Job(FLOOR, session.cwd, env).run))
            dive = Job([BIN / "threadline", "dive", thought], session.cwd, env, expect="tangent of verify")
            times["dive"].append(timed(dive.run))
            typing = [timed(lambda text=text: suggester.suggest(text)) for text in itertools.accumulate(thought)]
            times["keystroke"].append(tuple(map(max, zip(*typing, strict=True))))
    assert len(machine.thread_ids()) == THREADS + ROUNDS + 2
    medians = {name: [statistics.median(clock) for clock in zip(*found, strict=True)] for name, found in times.items()}
    return {
        name: [ours / floor for ours, floor in zip(medians[name], medians["floor"], strict=True)] for name in LIMITS
    }


def main():
    before = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder) / "home")
        try:
            build(machine)
            ratios = measure(machine)
        finally:
            machine.end_sessions()
            os.chdir(before)
    print(f"Tangents, {THREADS:,} threads, as multiples of the floor")
    over = [report(f"{name} ({cpu:.2f} × in CPU time)", wall, LIMITS[name]) for name, (wall, cpu) in ratios.items()]
    return int(any(over))


if __name__ == "__main__":
    raise SystemExit(main())
