"""Taskwarrior and Backlog.md on stores of the same size, where they are installed."""

import json
import shutil
import uuid

from tests.bench.stores import Words
from tests.bench.timing import Job, ratio

_LARGEST = 1000


def compare(machine, size):
    for name, program, make in (("Taskwarrior", "task", _taskwarrior), ("Backlog.md", "backlog", _backlog)):
        if size <= _LARGEST and (path := shutil.which(program)):
            write, listing = (ratio(job, rounds=7) for job in make(machine, path, size))
            print(f"  {name}: a note {write:.1f} ×, the list {listing:.1f} ×")


def _taskwarrior(machine, program, size):
    words = Words()
    (machine.home / ".taskrc").write_text(f"data.location={machine.home}/tasks\nverbose=nothing\n")
    tasks = [
        {"uuid": str(uuid.uuid4()), "description": words(6), "entry": "20260101T000000Z", "status": "pending"}
        | ({"status": "completed", "end": "20260102T000000Z"} if number % 10 else {})
        for number in range(size)
    ]
    machine.run(program, "import", input=json.dumps(tasks))
    return [Job([program, *args], machine.home, machine.env) for args in (("1", "annotate", "a reason"), ("list",))]


def _backlog(machine, program, size):
    words, repo = Words(), machine.repo("backlog-project")
    env = machine.env | {"PATH": f"{machine.env['PATH']}:{shutil.which('node').rpartition('/')[0]}"}
    machine.run(program, "init", "bench", "--defaults", "--integration-mode", "none", cwd=repo, env=env)
    machine.run(program, "config", "set", "remoteOperations", "false", cwd=repo, env=env)
    for number in range(1, size + 1):
        status = "To Do" if number % 10 == 1 else "Done"
        fields = f"id: task-{number}\ntitle: {words(4)}\nstatus: {status}\nassignee: []\ncreated_date: '2026-01-01'"
        (repo / f"backlog/tasks/task-{number} - work.md").write_text(f"---\n{fields}\n---\n\n{words(40)}\n")
    commands = (("task", "edit", "1", "--append-notes", "a reason"), ("task", "list", "--plain"))
    return [Job([program, *args], repo, env) for args in commands]
