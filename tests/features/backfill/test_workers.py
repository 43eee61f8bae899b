"""The workers share the script's output, so no run here returns while one of them is left."""

import json
import sys

import pytest

from tests.support.transcripts import NOW, Transcript

SCRIPT = """
import multiprocessing, os, runpy, signal, sys, time
from threadline.features.backfill import past_sessions, workers
from threadline.features.backfill.workers import read_ahead
os.sched_getaffinity = lambda _: {0, 1}
"""


def printed(machine, code):
    done = machine.run(sys.executable, "-c", SCRIPT + code, timeout=30, code=None)
    assert not done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("trouble", ["", "workers._LARGEST_READING = 16", "workers._work = die"])
def test_a_backfill_finds_the_same_with_workers_as_without(machine, trouble):
    machine.env["THREADLINE_NOW"] = NOW
    orders = machine.repo("src/orders")
    for number in range(9):
        Transcript(machine, orders, f"fix/{number}", ago=2).ask(f"Fix bug {number}").edit(f"{number}.py").say("Done.")
    command = "sys.argv[1:] = ['backfill', '--dry-run', '--json']; runpy.run_module('threadline', run_name='__main__')"
    alone = json.loads(printed(machine, command))
    with_workers = f"def die(*_): os._exit(1)\npast_sessions._WORTH_PROCESSES = 0\n{trouble}\n{command}"
    assert json.loads(printed(machine, with_workers)) == alone and alone["sessions"] == 9


def test_readings_come_in_order_and_one_that_failed_is_left_to_the_caller(machine):
    code = "print(list(read_ahead(lambda n: 1 / 0 if n == 3 else n * n, range(9))))"
    assert printed(machine, code) == "[0, 1, 4, None, 16, 25, 36, 49, 64]"


def test_what_killed_workers_leave_is_left_to_the_caller(machine):
    code = """
results = read_ahead(lambda n: (n, 'x' * (1 << 20)), range(50))
next(results)
os.kill(multiprocessing.active_children()[0].pid, 9)
rest = list(results)
print(len(rest), all(each is None or each[0] == n for n, each in enumerate(rest, 1)))
"""
    assert printed(machine, code) == "49 True"


def test_a_worker_that_cannot_start_leaves_all_to_the_caller(machine):
    code = """
forks = [os.fork, lambda: os.close(-1)]
os.fork = lambda: forks.pop(0)()
print(list(read_ahead(str, range(3))))
"""
    assert printed(machine, code) == "[None, None, None]"


def test_workers_keep_only_a_little_ahead(machine):
    code = """
os.mkdir('read')
results = read_ahead(lambda n: os.mkdir(f'read/{n}'), range(50))
next(results)
time.sleep(0.5)
print(len(os.listdir('read')))
results.close()
"""
    assert 1 <= int(printed(machine, code)) <= 32


def test_workers_end_when_their_parent_is_killed(machine):
    code = "results = read_ahead(lambda n: 'x' * n, [1 << 20] * 50)\nprint(len(next(results)), flush=True)\n"
    assert printed(machine, code + "os.kill(os.getpid(), 9)") == str(1 << 20)


def test_ctrl_c_ends_busy_workers_quietly(machine):
    code = """
os.setpgid(0, 0)
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    for _ in read_ahead(time.sleep, [1, *[60] * 20]):
        os.killpg(os.getpid(), signal.SIGINT)
except KeyboardInterrupt:
    print('interrupted')
"""
    assert printed(machine, code) == "interrupted"
