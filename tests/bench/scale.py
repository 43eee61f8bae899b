"""What size must not cost: a thread of 100,000 events, a 200 MB transcript, and a week of heavy use."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.bench import jobs, stores
from tests.bench.timing import Job, ratio, report
from tests.support.checks import hook_errors
from tests.support.machine import BIN, Machine
from threadline.text import times

EVENTS = 100_000
BARE = "import orjson, sys\nfor line in open(sys.argv[1], 'rb'): orjson.loads(line)"
REPLAY = """
import sys
from threadline.store.index import Index
from threadline.store.roots import Roots
print(Index(Roots().default).head(sys.argv[1]).text("next_action"))
"""
TURNS_AN_HOUR, EDITS_A_TURN = 12, 3


def huge_thread(machine):
    words, over = stores.Words(), False
    small, huge = stores.working_repo(machine, "small"), stores.working_repo(machine, "huge")
    stores.own_thread(machine, words, small)
    log = stores.own_thread(machine, words, huge, size=EVENTS)
    print(f"A thread of {EVENTS:,} events")
    bare = Job([sys.executable, "-c", BARE, log], machine.home, machine.env)
    for name, argv in (("replay", [sys.executable, "-c", REPLAY, log.parent.name]), ("board", [BIN / "threadline"])):
        cold = Job(argv, machine.home, machine.env, expect=stores.NEXT)
        cold.prepare = lambda: shutil.rmtree(machine.store / "local", ignore_errors=True)
        over |= report(f"cold {name}, against bare orjson.loads", ratio(cold, bare), 4)
    stores.warm(machine)
    for make in (jobs.session_start, jobs.prompt_hook, jobs.heartbeat, jobs.session_end, jobs.decide):
        name = make.__name__.replace("_", " ")
        job = make(machine, huge)
        over |= report(f"{name}, against a small thread", ratio(job, make(machine, small), rounds=11), 1.5)
        over |= report("  peak memory", job.megabytes(), 40, "MB")
    return over


def huge_transcript(machine):
    beats = []
    for megabytes in (200, 1):
        repo = stores.working_repo(machine, f"repo-{megabytes}")
        session = jobs.started(machine, repo)
        session.prompt("Fix the login")
        session.edit("a.py")
        for _ in range(megabytes * 20):
            session.use_tool("Read", {"file_path": str(repo / "a.py")}, "x" * 50_000)
        for _ in range(10):
            session.stop()  # each reads as much of the backlog as its time allows
        beats.append(jobs.heartbeat(machine, repo, session))
    print("A transcript of 200 MB")
    return report("heartbeat, against 1 MB", ratio(*beats), 1.1)


def heavy_week(machine):
    """One session's eight hours through the real hooks, times ten sessions and seven days."""
    words, repo = stores.Words(), stores.working_repo(machine, "busy")
    machine.tl("new", "Earlier work")
    machine.session(machine.home).prompt(jobs.PROMPT)  # the index is made once, not by each session
    before, session = _bytes_in(machine.store), machine.session(repo)
    for turn in range(8 * TURNS_AN_HOUR):
        session.env["THREADLINE_NOW"] = times.stamp(time.time() + turn * times.HOUR / TURNS_AN_HOUR)
        if turn == 0:
            session.start()
        session.prompt(words(30))
        for _ in range(EDITS_A_TURN):
            session.edit(f"src/{words.random.choice(words.rare[:80])}.py")
        if turn % 6 == 5:
            session.bash(f"git add . && git commit -m '{words(6)}'")
            session.tl(*(("set", "next", words(10)) if turn % 12 == 5 else ("decide", words(6), words(14))))
        session.stop(words(60))
    session.end()
    print("A week of ten sessions, eight hours a day")
    return report("growth of the store, caches included", (_bytes_in(machine.store) - before) * 70 / 1e6, 25, "MB")


def _bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main(*names):
    over = False
    for measure in [globals()[name] for name in names] or (huge_thread, huge_transcript, heavy_week):
        with tempfile.TemporaryDirectory() as scratch:
            machine = Machine(Path(scratch) / "home")
            try:
                over |= measure(machine)
            finally:
                machine.end_sessions()
            assert hook_errors(machine) == [], hook_errors(machine)
    return int(over)
