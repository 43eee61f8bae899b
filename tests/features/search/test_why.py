"""Search by code, by every turn, by likeness and by meaning."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.checks import only_thread, working, worktree
from tests.support.repos import squash
from tests.support.transcripts import Transcript


def found(machine, *words, **options):
    return [hit["id"] for hit in machine.json("search", *words, **options)["threads"]]


@pytest.fixture
def locked(machine, repo):
    """A closed thread that changed a file and committed it, and another repository's that has the same path."""
    session = working(machine, repo, "Lock the importer", "src/lock.py")
    thread = session.json("decide", "no Redis for the lock", "ops will not run it")["thread"]
    session.bash("git add -A && git commit -m 'Lock the importer in Postgres'")
    session.tl("close")
    session.stop()
    working(machine, machine.repo("src/billing", branch="fix/lock"), "Lock the ledger", "src/lock.py")
    return thread


@pytest.mark.parametrize("path", ["src/lock.py", "./src/lock.py:12", "lock.py", "src", "{repo}/src/lock.py"])
def test_a_file_is_explained_by_its_threads_and_their_decisions(machine, repo, locked, path):
    assert found(machine, "--file", path.format(repo=repo), cwd=repo) == [locked]
    assert (
        "no Redis for the lock: ops will not run it"
        in machine.tl("search", "--file", "lock.py", cwd=repo / "src").stdout
    )
    assert found(machine, "--file", "README.md", cwd=repo) == found(machine, "zebra", "--file", "src", cwd=repo) == []


def test_a_commit_is_found_by_its_hash_and_after_a_squash_by_its_subject(machine, repo, locked):
    commit = machine.git(repo, "rev-parse", "HEAD")
    assert found(machine, "--commit", commit) == found(machine, "--commit", "HEAD", cwd=repo) == [locked]
    main = worktree(machine, repo, "release", "main")
    squashed = machine.commit(main, message="Lock the importer in Postgres (#12)")
    assert found(machine, "--commit", squashed[:8], cwd=main) == [locked]
    assert found(machine, "--commit", "main", cwd=repo) == []
    assert "no commit" in machine.tl("search", "--commit", "--output=x", cwd=repo, code=2).stderr


def test_a_squash_is_found_whatever_its_subject(machine, repo):
    session = working(machine, repo, "Lock the importer", "src/lock.py")
    session.bash("git add -A && git commit -m 'Lock the importer in Postgres'")
    session.stop()
    session.end()
    squash(machine, repo, "fix/login")
    machine.commit(repo, "other.txt", message="Someone else's work")
    machine.tl("refresh", "--all", cwd=repo)
    assert found(machine, "--commit", "HEAD~", cwd=repo) == machine.thread_ids()
    assert found(machine, "--commit", "HEAD", cwd=repo) == []


def test_every_turn_of_a_long_session_is_kept_in_order_with_its_time(machine, repo):
    past = Transcript(machine, repo, "fix/login")
    for number in range(12):
        past.record("user", f"Change the importer, part {number}")
        past.edit(f"part{number}.py")
        past.record("assistant", [{"type": "text", "text": f"Changed it with trick{'abcdefghijkl'[number]}."}])
    machine.tl("backfill")
    thread = only_thread(machine)["id"]
    assert [hit["match"] for hit in machine.json("search", "tricka")["threads"]] == ["Changed it with tricka."]
    turns = machine.json("show", thread, "--turns")["turns"]
    assert [each["by"] for each in turns] == ["user", "agent"] * 12 and turns[3]["text"] == "Changed it with trickb."
    assert len({each["ts"] for each in turns}) == 12 and {each["session"] for each in turns} == {past.id}
    assert machine.tl("show", thread, "--turns").stdout.count(past.id) == 12


def test_a_live_sessions_turns_stand_once(machine, repo):
    session = working(machine, repo, "Fix the login", "a.py")
    session.stop("Fixed it.")
    session.prompt("Now add a test for it")
    session.edit("b.py")
    session.stop("Added one.")
    session.end()
    assert [each["text"] for each in machine.json("show", "--turns", cwd=repo)["turns"]] == [
        "Fix the login",
        "Fixed it.",
        "Now add a test for it",
        "Added one.",
    ]


@pytest.fixture
def pool(machine):
    titles = {
        "slow": "Checkout page takes nine seconds to load",
        "garden": "Plant the tomatoes",
        "taxes": "File the tax return",
    }
    for name, title in titles.items():
        machine.write_log(name, {"ts": "2026-01-01", "type": "open", "title": title})


def test_without_all_the_words_it_ranks_by_likeness_and_says_so(machine, pool):
    assert found(machine, "vegetable seedlings")[0] == "garden"
    assert "by likeness" in machine.tl("search", "vegetable seedlings").stdout
    assert "likeness" not in machine.tl("search", "tomatoes").stdout


@pytest.mark.long
def test_the_model_and_its_libraries_write_nothing_outside_the_store(machine, pool):
    temporary = machine.home / "tmp"
    temporary.mkdir()
    machine.env |= {"TMPDIR": str(temporary), "ORT_DISABLE_TELEMETRY": "0"}

    def outside_the_store():
        return {path for path in machine.home.rglob("*") if not path.is_relative_to(machine.store)}

    before = outside_the_store()
    network = {name: value for name, value in machine.network.items() if "DISABLE" not in name}
    fetched = machine.tl("fetch-model", env=network, code=None, timeout=600)
    assert outside_the_store() == before
    if fetched.returncode:
        pytest.skip(f"the model cannot be fetched: {fetched.stderr}")
    assert found(machine, "money owed to the government")[0] == "taxes"
    assert outside_the_store() == before


@pytest.mark.long
def test_a_fetched_model_finds_by_meaning_and_its_files_are_only_caches(machine, pool):
    query = "money owed to the government"
    fetched = machine.tl("fetch-model", env=machine.network, code=None, timeout=600)
    if fetched.returncode:
        pytest.skip(f"the model cannot be fetched: {fetched.stderr}")
    assert found(machine, query)[0] == "taxes"
    vectors = machine.store / "local/roots/personal/index.db"
    vectors.write_bytes(b"junk")
    assert found(machine, query)[0] == "taxes" and vectors.stat().st_size > 3 * 384
    machine.tl("redact", "taxes", "--yes")
    with closing(sqlite3.connect(vectors)) as db:
        owners = db.execute("SELECT DISTINCT id FROM passages LEFT JOIN threads ON number = thread").fetchall()
    assert sorted(owner.decode() for (owner,) in owners) == sorted(machine.thread_ids())
    assert "taxes" not in found(machine, query)

    assert "tokenizer.json" in machine.tl("fetch-model", machine.home, code=1).stderr
    (machine.store / "local/model/model.onnx").write_bytes(b"junk")
    assert machine.session(machine.home).prompt("where did I leave off on the tomatoes?").context
    done = machine.tl("search", "tomatoes")
    assert "garden" in done.stdout and "threadline fetch-model" in done.stderr
    machine.tl("fetch-model", "--remove")
    assert machine.tl("search", "tomatoes").stderr == ""
