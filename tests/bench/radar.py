"""The radar's whole process against a serial `git status`, on 100 repositories: python -m tests.bench.radar"""

import resource
import statistics
import tempfile
import time
from pathlib import Path

from tests.support.machine import BIN, Machine
from tests.support.repos import pushed_repo, squash

LIMIT = 2.5
REPOSITORIES = 100
ROUNDS = 11
SERIAL = 'for repo in "$1"/*; do git -C "$repo" status; done'


def build(machine):
    """Of every ten: four clean, two dirty, and one each unpushed, stashed, squash-merged and with no remote."""
    for number in range(REPOSITORIES):
        name, kind = f"src/repo-{number:03}", number % 10
        repo = machine.repo(name) if kind == 9 else pushed_repo(machine, name)
        for file in range(30):
            (repo / f"part{file % 3}").mkdir(exist_ok=True)
            (repo / f"part{file % 3}/file{file}.py").write_text(f"{name} {file}\n")
        machine.git(repo, "add", ".")
        machine.git(repo, "commit", "-q", "-m", "Add the code")
        if kind == 8:
            machine.git(repo, "checkout", "-q", "-b", "landed")
            machine.commit(repo)
            machine.commit(repo)
            squash(machine, repo, "landed")
        if kind != 9:
            machine.git(repo, "push", "-q")
        if kind in (4, 5, 7):
            (repo / "README.md").write_text("edited\n")
        if kind == 6:
            machine.commit(repo)
        if kind == 7:
            machine.git(repo, "stash", "-q")


def timed(machine, *argv):
    """Wall and CPU seconds, children included."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    machine.run(*argv)
    wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(machine):
    """The median ratios of wall time and of CPU time, over rounds that take turns."""
    folder = machine.home / "src"
    totals = machine.json("radar", folder)["totals"]
    assert (totals["repositories"], totals["findings"], totals["skipped"]) == (REPOSITORIES, REPOSITORIES // 2, 0)
    serial, radar = ("sh", "-c", SERIAL, "sh", folder), (BIN / "threadline", "radar", folder)
    timed(machine, *serial)  # lets git refresh each index
    rounds = [(timed(machine, *radar), timed(machine, *serial)) for _ in range(ROUNDS)]
    return [statistics.median(ours[clock] / theirs[clock] for ours, theirs in rounds) for clock in (0, 1)]


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder) / "home")
        build(machine)
        wall, cpu = measure(machine)
    print(f"radar, {REPOSITORIES} repositories: {wall:.2f} × a serial git status ({cpu:.2f} × in CPU), limit {LIMIT}")
    return int(wall > LIMIT)


if __name__ == "__main__":
    raise SystemExit(main())
