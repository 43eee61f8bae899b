import sqlite3

import pytest


def add(machine, thread, title, *entries):
    opening = {"ts": "2026-01-01", "type": "open", "title": title}
    machine.write_log(thread, opening, *({"ts": "2026-01-02", **entry} for entry in entries))


def found(machine, *words):
    return [hit["id"] for hit in machine.json("search", *words)["threads"]]


@pytest.fixture(autouse=True)
def pool(machine):
    add(machine, "login", "Login collisions", {"type": "status", "value": "closed"})
    add(machine, "audit", "Audit", {"type": "decide", "what": "held the login fix", "why": "a collision in staging"})
    add(machine, "tokyo", "注文APIの更新", {"type": "note", "text": "数据库迁移失败 in the café"})


def test_it_ranks_closed_threads_too_with_the_matching_line(machine):
    hits = machine.json("search", "login", "collision")["threads"]
    assert [(hit["id"], hit["status"], hit["match"]) for hit in hits] == [
        ("login", "closed", "Login collisions"),
        ("audit", "active", "held the login fix: a collision in staging"),
    ]
    assert "decide: held the login fix" in machine.tl("search", "staging").stdout


def test_all_words_first_and_some_when_none_has_all(machine):
    assert found(machine, "login", "staging") == ["audit"]
    assert found(machine, "staging", "zebra") == ["audit"]


@pytest.mark.parametrize("query", ["更新", "迁移", "库", "数据库迁移", "API", "cafe", "CAFÉ"])
def test_any_script_is_found(machine, query):
    assert found(machine, query) == ["tokyo"]


@pytest.mark.parametrize(
    "query", ['"', "zebra AND", "NEAR(", "*", "title:zebra", "-x", "'; DROP TABLE words; --", "\udcff"]
)
def test_any_query_is_safe(machine, query):
    assert set(found(machine, query)) <= {"tokyo"}
    assert found(machine, "staging") == ["audit"]


def test_it_follows_the_logs(machine):
    assert found(machine, "zebra") == []
    machine.write_log("login", {"ts": "2026-02-01", "type": "note", "text": "a zebra"}, name="synced.jsonl")
    assert found(machine, "zebra") == ["login"]
    machine.tl("undo", "login")
    (machine.threads / "audit" / "hand.jsonl").unlink()
    assert found(machine, "zebra", "staging") == []


@pytest.mark.parametrize("harm", ["delete", "corrupt", "edit"])
def test_the_index_is_only_a_cache(machine, harm):
    before = found(machine, "login")
    index = machine.store / "local/roots/personal/index.db"
    if harm == "delete":
        index.unlink()
    elif harm == "corrupt":
        index.write_bytes(b"x" * index.stat().st_size)
    else:
        with sqlite3.connect(index) as db:
            db.execute("DELETE FROM words")
        db.close()
    assert found(machine, "login") == before == ["login", "audit"]
