import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.pool import add_thread, logs_of, model_that_says, status
from tests.support.web import Web, eventually, send

PAGE = '<title>Streaming parsers</title><meta name="description" content="Rows &amp; memory"><p>The body.'


@pytest.fixture
def web():
    with Web() as server:
        yield server


def test_a_dive_is_an_active_child_and_the_session_stays_where_it_is(machine, repo):
    session = machine.session(repo)
    session.start()
    parent = session.json("set", "next_action", "verify the login")["thread"]
    note, before = machine.home / ".claude/tend-note" / session.id, logs_of(machine)
    child = session.json("dive", "could the importer stream its rows?")["thread"]
    shown = machine.json("show", child)
    assert (shown["parents"], shown["status"], shown["sessions"]) == ([parent], "active", [])
    assert [(event["type"], event["by"]) for event in machine.events(child)] == [("open", "agent")]
    assert before.items() <= logs_of(machine).items()
    assert note.read_text().strip() == "verify the login"
    assert child in session.tl("undo", code=2).stderr  # and the entry before the dive stands
    assert session.json("note", "still here")["thread"] == parent
    assert parent in machine.session(repo).start().context


def test_with_no_current_thread_it_has_no_parent_and_the_place_stays_free(machine, repo):
    session = machine.session(repo)
    session.start()
    dived = session.json("dive", "an idea")
    assert dived["parents"] == []
    assert session.json("note", "other work")["thread"] != dived["thread"]


def test_the_parent_can_be_named_and_a_wrong_name_writes_nothing(machine):
    add_thread(machine, "solar-panels", "Solar")
    assert machine.json("dive", "batteries", "--parent", "sol")["parents"] == ["solar-panels"]
    before = logs_of(machine)
    for wrong in (("x", "--parent", "nothing"), (" ",), (), ("x" * 70_000,), ("x", "--resume", "sol")):
        machine.tl("dive", *wrong, code=2)
    assert logs_of(machine) == before


def test_the_whole_text_is_kept_without_its_secrets(machine):
    text = "- first line\n" + "much more " * 500 + "ghp_" + "aB3dE6gH9" * 4
    dived = machine.json("dive", "-", input=text)
    shown = machine.json("show", dived["thread"])
    assert (shown["title"], dived["secrets"]) == ("- first line", 1)
    assert shown["notes"][0]["text"] == text.partition("ghp_")[0] + "[secret]"


def test_a_retried_dive_shows_once_even_in_a_race(machine):
    with ThreadPoolExecutor() as workers:
        (thread,) = set(workers.map(lambda _: machine.json("dive", "stream rows\nwith ijson")["thread"], range(3)))
    again = machine.tl("dive", "stream rows\nwith ijson").stdout
    assert "already recorded" in again and "No thread is close" in again
    assert machine.json("dive", "stream rows\nwith a generator")["thread"] != thread


def test_diving_into_a_dead_end_records_it_and_warns(machine):
    first = machine.json("dive", "Redis for sessions")["thread"]
    machine.tl("dead-end", first, "ops said no")
    printed = machine.tl("dive", "Redis for sessions").stdout
    assert f"{first}  dead-end" in printed and "reason: ops said no" in printed
    assert len(machine.thread_ids()) == 2


def test_a_session_that_was_in_a_private_root_cannot_dive_into_a_syncable_one(machine, repo):
    (machine.store / "work").mkdir(parents=True)
    machine.configure(f'[roots.work]\nfolders = ["{repo}"]\n')
    session = machine.session(repo)
    session.tl("dive", "a client's idea")
    assert "not syncable" in session.tl("dive", "another", cwd=machine.home, code=1).stderr
    assert machine.thread_ids() == []


def test_a_page_fills_in_about_after_the_command_has_returned(machine, web):
    returned = threading.Event()
    url = web.route("/post", lambda request: returned.wait(60) and send(request, PAGE))
    thread = machine.json("dive", url)["thread"]
    assert not machine.events(thread, "set")
    returned.set()
    (about,) = eventually(lambda: machine.events(thread, "set"))
    assert (about["field"], about["value"], about["by"]) == ("about", "Streaming parsers — Rows & memory", "tool")
    assert [link["ref"] for link in machine.json("show", thread)["links"]] == [url]


def describe(machine, thread, url, **options):
    return machine.run(
        sys.executable, "-m", "threadline.features.tangents.describe_page", "personal", thread, url, **options
    )


def test_a_page_that_fails_or_comes_late_costs_nothing(machine, web):
    thread = add_thread(machine, "idea", "Idea", status("active"))
    before = logs_of(machine)
    assert "HTTP 404" in describe(machine, thread, f"{web.base}/missing", code=1).stderr
    describe(machine, thread, web.serve("/paper", PAGE, kind="application/pdf"))
    assert logs_of(machine) == before
    machine.tl("set", "about", "my own words", "--thread", thread)
    describe(machine, thread, web.serve("/post", PAGE))
    assert machine.json("show", thread)["about"] == "my own words"


def test_the_model_improves_about_and_its_line_is_an_agents(machine, web):
    setting, prompts = model_that_says(machine, "How to parse\nin little memory.")
    machine.configure(setting)
    describe(machine, add_thread(machine, "idea", "Idea"), web.serve("/post", PAGE))
    last = machine.events("idea", "set")[-1]
    assert (last["value"], last["by"]) == ("How to parse in little memory.", "agent")
    assert "The body." in prompts.read_text()
