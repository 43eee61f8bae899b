"""Each hook and command beside that of a released commit, with 1,000 threads: tests/bench released [COMMIT]"""

import compileall
import subprocess
import tempfile
from pathlib import Path

from tests.bench import jobs, stores
from tests.bench.speed import LIMITS
from tests.bench.timing import ratio, report
from tests.support.checks import hook_errors
from tests.support.machine import PROJECT, Machine

FORMAT_1 = "f3197af2a7b1e12f36fde66767238d7f7b67d2f9"
NOISE = 1.05


def main(commit=FORMAT_1):
    over = False
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.run(["git", "archive", "--prefix=source/", commit], capture_output=True, check=True)
        subprocess.run(["tar", "-xC", scratch], input=archive.stdout, check=True)
        release = Path(scratch) / "source"
        for source in (PROJECT, release):
            compileall.compile_dir(source / "threadline", quiet=1)
        machines = Machine(Path(scratch) / "ours"), Machine(Path(scratch) / "theirs", release)
        repos = [stores.build(machine, 1000) for machine in machines]
        print(f"Against {commit[:7]}")
        for make in (*(each for each in LIMITS if each is not jobs.statusline), jobs.heartbeat):
            pair = map(make, machines, repos)
            over |= report(make.__name__.replace("_", " "), ratio(*pair, rounds=41), NOISE)
            for machine in machines:
                while machine.sessions:
                    machine.sessions.pop().end()
        assert [error for machine in machines for error in hook_errors(machine)] == []
    return int(over)
