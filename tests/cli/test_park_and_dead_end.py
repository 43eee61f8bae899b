import pytest

from tests.support.pool import add_thread, logs_of


def standing(machine, thread):
    shown = machine.json("show", thread)
    return shown["status"], shown["reason"]


def test_park_takes_the_current_thread_off_the_board_until_it_is_reopened(machine, repo):
    thread = machine.json("set", "next_action", "verify", cwd=repo)["thread"]
    assert machine.json("park", "--reason", "after the audit", cwd=repo)["thread"] == thread
    assert (standing(machine, thread), machine.json("board")["threads"]) == (("parked", "after the audit"), [])
    machine.tl("reopen", thread)
    assert standing(machine, thread)[0] == "active"


@pytest.mark.parametrize(
    "words", [("red", "ops", "said no"), ("--thread", "red", "ops said no"), ("red", "--reason", "ops said no")]
)
def test_a_dead_end_keeps_its_reason(machine, words):
    add_thread(machine, "redis", "Redis")
    machine.tl("dead-end", *words)
    assert standing(machine, "redis") == ("dead-end", "ops said no")


@pytest.mark.parametrize("words", [(), ("redis",), ("redis", " \n"), ("redis", "-"), ("", "a reason")])
def test_a_dead_end_needs_a_thread_and_a_reason(machine, words):
    add_thread(machine, "redis", "Redis")
    before = logs_of(machine)
    assert "threadline " in machine.tl("dead-end", *words, code=2).stderr.splitlines()[1]
    assert logs_of(machine) == before
