import shutil

import pytest

from tests.support.context import context
from tests.support.pool import add_thread, days_ago, field, status
from threadline.features.tangents.suggest import Suggester
from threadline.store import nearness


@pytest.fixture(autouse=True)
def pool(machine):
    add_thread(machine, "expiry", "Session expiry in the session store")
    add_thread(machine, "redis", "Redis as the session store", status("dead-end", "ops will not run it"))
    add_thread(machine, "solar", "Solar panel output", field("about", "inverter readings from the roof"))
    add_thread(machine, "read", "To read", {"type": "link", "ref": "https://blog.example/p/17"}, status("parked"))


def suggested(text):
    return [each.id for each in Suggester(context()).suggest(text)]


def test_dead_ends_come_first_with_their_reasons(machine):
    dead, live = machine.json("suggest", "session store expiry")["threads"]
    assert (dead["id"], dead["status"], dead["reason"]) == ("redis", "dead-end", "ops will not run it")
    assert (live["id"], live["words"]) == ("expiry", ["session", "store", "expiry"])
    assert live["score"] > dead["score"]
    assert "reason: ops will not run it" in machine.tl("suggest", "session", "store").stdout


def test_a_merged_thread_is_suggested_in_place_of_its_parents(machine):
    merged = machine.json("merge", "solar", "read")["thread"]
    assert suggested("solar panel output") == suggested("https://blog.example/p/17") == [merged]


def test_it_says_so_when_nothing_is_close(machine):
    assert machine.tl("suggest", "a sourdough recipe").stdout == "No thread is close.\n"
    assert "empty" in machine.tl("suggest", " ", code=2).stderr


def test_a_page_is_found_by_its_address():
    assert suggested("http://www.blog.example/p/17/?utm_source=x") == ["read"]
    assert suggested("https://blog.example/p/1") == []


def test_logs_that_are_added_changed_or_removed_show_at_once(machine):
    assert suggested("sourdough") == []
    add_thread(machine, "bread", "Sourdough starter")
    assert suggested("sourdough") == ["bread"]
    machine.write_log("read", {"ts": days_ago(0), **field("title", "Kayak trip")}, name="more.jsonl")
    assert suggested("kayak") == ["read"]
    shutil.rmtree(machine.threads / "solar")
    assert suggested("solar") == []


def test_only_changed_threads_are_prepared_again_and_the_cache_is_only_a_cache(machine, monkeypatch):
    before, prepared, prepare = suggested("solar roof"), [], nearness.prepare
    monkeypatch.setattr(nearness, "prepare", lambda fields: prepared.append(fields["title"]) or prepare(fields))
    add_thread(machine, "bread", "Sourdough starter")
    assert (suggested("solar roof"), prepared) == (before, ["Sourdough starter"])
    (machine.store / "local/roots/personal/index.db").write_bytes(b"junk")
    assert suggested("solar roof") == before == ["solar"]


def test_another_root_is_never_suggested(machine):
    (machine.store / "work").mkdir()
    machine.configure("[roots.work]\n")
    assert machine.json("suggest", "solar panel", "--root", "work") == {"threads": []}
