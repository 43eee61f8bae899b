import sys

SCRIPT = """
import os, threadline.system.ahead as module
os.sched_getaffinity = lambda _: {0, 1}
"""


def printed(machine, code):
    return machine.run(sys.executable, "-c", SCRIPT + code, timeout=30, code=None).stdout.strip()


def test_results_come_in_order_and_a_dead_workers_are_left_to_the_caller(machine):
    code = "print(list(module.ahead(lambda n: os._exit(1) if n == 3 else n * n, range(7))))"
    assert printed(machine, code) == "[0, 1, 4, None, 16, None, 36]"


def test_workers_end_when_their_parent_is_killed(machine):
    # They share its output, so the run would not return while one was left.
    code = "results = module.ahead(lambda n: 'x' * n, [1 << 20] * 50)\nprint(len(next(results)), flush=True)\n"
    assert printed(machine, code + "os.kill(os.getpid(), 9)") == str(1 << 20)
