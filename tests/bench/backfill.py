"""Backfill's whole process against a bare `orjson.loads` of every line, on 1 GB: python -m tests.bench.backfill [MB]"""

import argparse
import inspect
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.support.machine import BIN, Machine
from tests.support.repos import pushed_repo, squash
from tests.support.transcripts import NOW, Transcript

LIMIT, MEMORY_LIMIT_MB = 3.0, 150
ROUNDS = 5
REPOSITORIES, BRANCHES_EACH = 6, 8
BARE = """
import glob, sys, orjson
for path in glob.iglob(sys.argv[1] + "/**/*.jsonl", recursive=True):
    with open(path, "rb") as file:
        for line in file:
            orjson.loads(line)
"""
SOURCE = "".join(map(inspect.getsource, (argparse, inspect, statistics, subprocess, tempfile))) * 2
WORDS = sorted({word for word in SOURCE.split() if word.isalpha() and word.islower() and len(word) > 3})


class Busy(Transcript):
    """A session with the client's bookkeeping between its messages. Sizes are log-normal, around their medians."""

    def __init__(self, *arguments, chance, **options):
        super().__init__(*arguments, **options)
        self.chance, self.lines = chance, []

    def raw(self, data):
        self.lines.append(data)
        return self

    def save(self):
        super().raw(data := b"".join(self.lines))
        return len(data)

    def code(self, median):
        size = min(int(self.chance.lognormvariate(0, 1.1) * median), 60_000)
        start = self.chance.randrange(len(SOURCE) - size)
        return SOURCE[start : start + size]

    def prose(self, median):
        return " ".join(self.chance.choices(WORDS, k=1 + int(self.chance.lognormvariate(0, 0.8) * median / 7)))

    def turn(self, files):
        self.other("file-history-snapshot", snapshot={"trackedFileBackups": {name: {"version": 2} for name in files}})
        self.ask(self.prose(120))
        for _ in range(int(self.chance.expovariate(1 / 8))):
            self.call(os.path.join(self.cwd, self.chance.choice(files)))
        if self.chance.random() < 0.1:
            self.commit(self.prose(40)[:70])
        self.say(self.prose(600)).other("last-prompt", lastPrompt=self.prose(80)).other("mode", mode="normal")

    def call(self, path):
        self.other("api-request", params={"betas": WORDS[:12]}, messages=[self.parent] * 12, timestamp=NOW)
        if self.chance.random() < 0.4:
            self.record("assistant", [{"type": "thinking", "thinking": self.prose(500), "signature": "Eq4B" * 200}])
        if self.chance.random() < 0.3:
            self.say(self.prose(120))
        kind = self.chance.random()
        if kind < 0.2:
            change = {"file_path": path, "old_string": self.code(250), "new_string": self.code(400)}
            self.use("Edit", change, "The file has been updated.", details=change | {"originalFile": self.code(6000)})
        elif kind < 0.5:
            self.use("Read", {"file_path": path}, self.code(3000))
        elif kind < 0.998:
            self.use("Bash", {"command": self.code(100), "description": self.prose(30)}, self.code(500))
        else:
            self.use("Read", {"file_path": "shot.png"}, [{"type": "image", "source": {"data": "iVBO" * 75_000}}])


def repository(machine, number):
    """Half of its feature branches are still there, and half were squash-merged and deleted."""
    repo = pushed_repo(machine, f"src/repo{number}")
    for branch in range(BRANCHES_EACH):
        machine.git(repo, "checkout", "-q", "-b", name := f"shop-{number + 1}{branch}-work", "main")
        machine.commit(repo, name)
        if branch % 2:
            squash(machine, repo, name)
            machine.git(repo, "branch", "-q", "-D", name)
    machine.git(repo, "checkout", "-q", "main")
    return repo


def build(machine, megabytes):
    """A month of sessions, half of them on a default branch. Returns how many."""
    chance = random.Random(4)
    repos = [repository(machine, number) for number in range(REPOSITORIES)]
    size = sessions = 0
    while size < megabytes * 1e6:
        number, feature = chance.randrange(REPOSITORIES), chance.randrange(BRANCHES_EACH)
        on_main = chance.random() < 0.5
        branch = "main" if on_main else f"shop-{number + 1}{feature}-work"
        ago = 1 + 29 * (chance.random() if on_main else (feature + chance.random()) / BRANCHES_EACH)
        session = Busy(machine, repos[number], branch, ago=ago, chance=chance)
        files = [f"src/part{chance.randrange(20)}/file{chance.randrange(15)}.py" for _ in range(chance.randint(2, 9))]
        title = session.prose(30)[:60]
        for _ in range(1 + int(chance.lognormvariate(2, 1.1))):
            session.turn(files)
            session.title(title)
        size, sessions = size + session.save(), sessions + 1
    return sessions


def timed(machine, *argv):
    """Wall seconds, CPU seconds with its children's, and the peak memory of its largest process in MB."""
    began = time.perf_counter()
    process = subprocess.Popen(argv, env=machine.env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, argv
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(machine):
    """The median ratios of wall and CPU time over rounds that take turns, and the highest peak of memory."""
    rounds = []
    for _ in range(ROUNDS):
        shutil.rmtree(machine.store, ignore_errors=True)
        bare = timed(machine, sys.executable, "-c", BARE, machine.home / ".claude/projects")
        rounds.append((timed(machine, BIN / "threadline", "backfill"), bare))
    ratios = [statistics.median(ours[clock] / bare[clock] for ours, bare in rounds) for clock in (0, 1)]
    return *ratios, max(ours[2] for ours, _ in rounds)


def main(megabytes=1000):
    megabytes = int(megabytes)
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder) / "home")
        machine.env["THREADLINE_NOW"] = NOW
        # Elsewhere, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            sessions = pool.submit(build, machine, megabytes).result()
        os.sync()  # or the first run's fsync would wait for all of that
        wall, cpu, memory = measure(machine)
        threads = len(machine.thread_ids())
    assert threads > sessions / 10
    print(
        f"backfill, {megabytes:,} MB, {sessions} sessions into {threads} threads: {wall:.2f} × a bare orjson.loads "
        f"({cpu:.2f} × in CPU), limit {LIMIT}; peak memory {memory:.0f} MB, limit {MEMORY_LIMIT_MB}"
    )
    return int(wall > LIMIT or memory > MEMORY_LIMIT_MB)


if __name__ == "__main__":
    raise SystemExit(main(*sys.argv[1:]))
