import json
import shutil

import pytest

from tests.support.checks import begin, hook_errors
from tests.support.faults import holding, killed_at, listed, notes_of, on_a_terminal, outcome, writers
from threadline.features.setup.repair import store_problems
from threadline.store import hook_errors as error_log
from threadline.store import logs
from threadline.store.index import Index
from threadline.store.roots import Roots

SECRET = "zanzibar"


@pytest.fixture
def thread_id(machine, repo):
    thread_id = machine.json("new", "Orders", cwd=repo)["thread"]
    machine.tl("note", f"the word is {SECRET}, I think", cwd=repo)
    return thread_id


def traces(machine, text=SECRET):
    return holding(machine.store, text) + holding(machine.home / ".claude" / "tend-note", text)


def spread_it_everywhere(machine, repo):
    session = machine.session(repo)
    session.start()
    session.prompt(f"Rotate {SECRET} in the orders service")
    session.edit(f"{SECRET}.py")
    session.tl("set", "next", f"revoke {SECRET}")
    session.tl("decide", f"ruled out {SECRET}", "too slow")
    session.stop(f"{SECRET} is rotated")
    cleared = machine.session(repo)
    cleared.start()
    cleared.prompt(f"And what of {SECRET} in the orders service, should we try it")
    cleared.end("clear")
    session.prompt(f"One more thing about {SECRET}")
    machine.tl("search", SECRET)
    error_log.record("heartbeat", OSError(f"cannot parse {SECRET} in {machine.threads}/{session.json('show')['id']}"))
    found = " ".join(map(str, traces(machine)))
    for kind in ("thread.json", "index.db", "sessions/", ".handover", "tend-note", "hook-errors"):
        assert kind in found
    return session


def test_text_leaves_the_logs_and_every_cache_and_the_ids_stay(machine, repo, thread_id):
    session = spread_it_everywhere(machine, repo)
    ids = [event["id"] for event in machine.events(thread_id)]
    said = machine.tl("redact", "orders", SECRET, "--yes").stdout
    assert "Other machines, git history" in said and SECRET not in said and "remains" not in said
    assert traces(machine) == []
    assert [event["id"] for event in machine.events(thread_id) if event["type"] != "redact"] == ids
    assert notes_of(machine, thread_id) == ["the word is [redacted], I think"]
    assert (machine.home / ".claude" / "tend-note" / session.id).read_text() == "revoke [redacted]\n"
    assert session.json("note", "on we go")["thread"] == thread_id
    assert (machine.json("search", SECRET)["threads"], store_problems()) == ([], [])


def test_a_whole_thread_leaves_no_word_and_not_its_name(machine, repo, thread_id):
    other = machine.json("new", "Another")["thread"]
    session = spread_it_everywhere(machine, repo)
    assert "Other machines, git history" in machine.tl("redact", thread_id, "--yes").stdout
    assert traces(machine) + traces(machine, thread_id) == []
    assert listed(machine) == [other]
    session.end()
    assert (machine.thread_ids(), hook_errors(machine)) == ([other], [])


def test_it_asks_and_with_no_terminal_needs_yes(machine, thread_id):
    assert "--yes" in machine.tl("redact", thread_id, SECRET, input="y\n", code=2).stderr
    assert on_a_terminal(machine, ["redact", thread_id], "")[0] == 1
    assert SECRET in notes_of(machine, thread_id)[0]
    code, said = on_a_terminal(machine, ["redact", thread_id, SECRET], "y")
    assert (code, "1 event in 1 log" in said, traces(machine)) == (0, True, [])


@pytest.mark.parametrize(("words", "code"), [("", 2), (" ", 2), ("-", 2), ("not there", 1)])
def test_empty_or_absent_text_changes_nothing(machine, thread_id, words, code):
    before = machine.events(thread_id)
    assert "nothing was changed" in machine.tl("redact", thread_id, words, "--yes", code=code).stderr
    assert machine.events(thread_id) == before


def test_it_says_where_the_text_remains_and_rename_takes_it_from_the_id(machine, repo):
    session, thread_id = begin(machine, repo, f"tell {SECRET.title()} Ltd")
    other = machine.json("note", f"call about the invoice that is still open with {SECRET.title()}")["thread"]
    (machine.threads / thread_id / "mine.md").write_text(SECRET.title())
    said = machine.tl("redact", thread_id, SECRET.title(), "--yes").stdout
    assert "--rename" in said and "mine.md" in said and f"threadline redact {other}" in said
    renamed = machine.json("redact", thread_id, SECRET.title(), "--rename", "--yes")["thread"]
    assert renamed.startswith("tell-redacted-ltd-") and traces(machine) == []
    assert (machine.threads / renamed / "mine.md").exists()
    assert session.json("note", "still here")["thread"] == renamed


def test_text_that_sync_brings_back_stays_hidden_and_doctor_names_it(machine, thread_id):
    [log] = (machine.threads / thread_id).glob("*.jsonl")
    old = log.read_bytes()
    machine.tl("redact", thread_id, SECRET, "--yes")
    for path in (log.with_suffix(".sync-conflict-1.jsonl"), log):
        path.write_bytes(old)
        assert notes_of(machine, thread_id) == ["the word is [redacted], I think"]
        assert SECRET not in machine.tl("log", thread_id).stdout
        assert (machine.json("search", SECRET)["threads"], traces(machine)) == ([], [path])
        [(cause, mend)] = store_problems()
        assert str(path) in cause
        machine.run("sh", "-c", f"{mend} --yes")
        assert (traces(machine), store_problems()) == ([], [])


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_thread_that_sync_brings_back_stays_hidden_and_doctor_names_it(machine, repo, thread_id, tmp_path, by_hand):
    if by_hand:
        thread_id = machine.write_log("mine", {"ts": "2026-07-31", "type": "note", "text": SECRET}).parent.name
    others = [each for each in listed(machine) if each != thread_id]
    shutil.copytree(machine.threads / thread_id, tmp_path / "copy")
    machine.tl("redact", thread_id, "--yes")
    shutil.copytree(tmp_path / "copy", machine.threads / thread_id)
    assert listed(machine) == [each["id"] for each in machine.json("search", SECRET)["threads"]] == others
    for args in (("show",), ("log",), ("note", "x", "--thread")):
        machine.tl(*args, thread_id, code=2)
    assert by_hand or "orders-" not in machine.session(repo).start().context
    [(cause, mend)] = store_problems()
    assert str(machine.threads / thread_id) in cause
    machine.run("sh", "-c", f"{mend.splitlines()[0]} --yes")
    assert (machine.thread_ids(), store_problems()) == (others, [])


def test_a_tombstone_hides_no_other_thread_even_of_a_like_name(machine):
    opening = {"id": "1", "ts": "2026-07-31", "type": "open"}
    for name in ("alpha-k3f9", "gamma-k3f9", "one", "two"):
        machine.write_log(name, opening)
    for name in ("alpha-k3f9", "one"):
        machine.tl("redact", name, "--yes")
    machine.write_log("one", opening | {"ts": "2026-08-01"})
    assert sorted(listed(machine)) == ["gamma-k3f9", "one", "two"]


@pytest.mark.parametrize(("written", "digits"), [({}, 2), ({"id": "1"}, 2), ({"id": "7KQ2M9X4TD"}, 12)])
def test_a_tombstone_keeps_a_whole_hash_only_when_a_random_id_is_in_it(machine, written, digits):
    machine.write_log("pin-1234", {"ts": "2026-07-31", "type": "open", **written})
    machine.tl("redact", "pin", "--yes")
    [tombstone] = (machine.threads.parent / "tombstones").iterdir()
    assert [len(check) for _, check in json.loads(tombstone.read_text())["logs"]] == [digits]


def test_writes_that_race_with_a_redaction_all_land(machine, thread_id):
    racing = writers(machine, "abc", 10_000, "--thread", thread_id)
    reported = {json.loads(each.stdout.readline())["event"] for each in racing}
    for turn in range(2):
        machine.tl("note", f"pin{turn}", "--thread", thread_id)
        machine.tl("redact", thread_id, f"pin{turn}", "--yes")
    for process in racing:
        process.kill()
        lines, error = outcome(process)
        reported |= {json.loads(line)["event"] for line in lines}
        assert error == ""
    assert reported <= {note["id"] for note in machine.json("show", thread_id)["notes"]}
    assert traces(machine, "pin1") == []


def test_what_is_written_while_the_person_is_asked_stops_the_removal(machine, thread_id):
    code, said = on_a_terminal(
        machine, ["redact", thread_id], "y", lambda: machine.tl("note", "new", "--thread", "ord")
    )
    assert (code, "nothing was removed" in said, notes_of(machine, thread_id)[-1]) == (1, True, "new")


@pytest.mark.parametrize("words", [[SECRET], []], ids=["text", "thread"])
def test_a_reader_that_was_overtaken_caches_nothing(machine, thread_id, monkeypatch, words):
    def read_then_wait(*args, **options):
        read = read_all(*args, **options)
        machine.tl("redact", thread_id, *words, "--yes")
        return read

    read_all, root = logs.read_all, Roots().default
    monkeypatch.setattr(logs, "read_all", read_then_wait)
    Index(root).discard()
    Index(root).card(thread_id)
    assert traces(machine) == []
    assert (machine.threads / thread_id).exists() == bool(words)


def test_a_redaction_that_is_killed_has_hidden_the_text_and_can_be_finished(machine, thread_id):
    assert killed_at(machine, "fsync", 3, "redact", thread_id, SECRET, "--yes")
    assert notes_of(machine, thread_id) == ["the word is [redacted], I think"]
    assert "copy of redacted text" in store_problems()[0][0]
    machine.tl("redact", thread_id, SECRET, "--yes")
    assert traces(machine) == []


def test_agents_get_no_allow_rule_for_redact_or_move(machine):
    machine.tl("install")
    allowed = json.loads((machine.home / ".claude" / "settings.json").read_text())["permissions"]["allow"]
    prefixes = [rule.removeprefix("Bash(").removesuffix("*)") for rule in allowed if rule.endswith("*)")]
    assert "threadline decide x".startswith(tuple(prefixes))
    assert not any(f"threadline {verb} x".startswith(tuple(prefixes)) for verb in ("redact", "move", "root add"))


def test_a_running_session_does_not_capture_the_text_again(machine, repo, thread_id):
    session = machine.session(repo)
    session.start()
    session.edit("a.py")
    session.write({"type": "ai-title", "aiTitle": f"Rotate {SECRET}", "sessionId": session.id})
    session.prompt(f"Rotate {SECRET} in the orders service")
    machine.tl("redact", thread_id, SECRET, "--yes")
    session.stop(f"{SECRET} is rotated")
    session.end()
    assert traces(machine) == []
    [beat] = [event for event in machine.events(thread_id) if "last_words" in event]
    assert (beat["request"], beat["title"], beat["last_words"]) == (
        "Rotate [redacted] in the orders service",
        "Rotate [redacted]",
        "[redacted] is rotated",
    )


def test_a_session_in_another_root_keeps_its_words(machine, thread_id):
    work = machine.repo("work/acme", branch="fix/billing")
    machine.tl("root", "add", "work", "--for", "work")
    session = machine.session(work)
    session.start()
    session.edit("a.py")
    session.prompt(f"Bill {SECRET} for the month")
    machine.tl("redact", thread_id, SECRET, "--yes")
    session.stop(f"{SECRET} is billed")
    log = session.tl("log", "--json").stdout
    assert f"{SECRET} is billed" in log and "[redacted]" not in log


def test_a_removed_threads_last_request_does_not_start_the_next(machine, repo, thread_id):
    session = machine.session(repo)
    session.start()
    session.edit("a.py")
    session.prompt(f"Rotate {SECRET} in the orders service")
    machine.tl("redact", thread_id, "--yes")
    session.prompt("Speed up the importer")
    session.edit("b.py")
    session.stop()
    assert traces(machine) == []
    assert session.json("show")["title"] == "Speed up the importer"


def test_text_leaves_the_open_cards_and_the_suggestion_cache(machine):
    for title in ("Garden plan", "Solar credits", "Rate limits", "Upload quota"):
        thread_id = machine.json("new", title)["thread"]
    machine.tl("set", "title", f"ZANZ-4471 {SECRET}", "--thread", thread_id)
    machine.tl("suggest", "quota")
    assert "index.db" in [path.name for path in traces(machine)]
    assert "index.db" in [path.name for path in traces(machine, "ZANZ-4471")]
    machine.tl("redact", thread_id, f"ZANZ-4471 {SECRET}", "--yes")
    assert traces(machine) + traces(machine, "ZANZ-4471") == []


@pytest.mark.parametrize("removed", ["original", "copy"])
@pytest.mark.parametrize("how", ["merge", "move"])
def test_removing_a_thread_names_those_that_share_its_entries(machine, repo, thread_id, how, removed):
    entry = machine.json("decide", f"ruled out {SECRET}", "too slow", cwd=repo)["event"]
    other, unrelated = (machine.json("new", title)["thread"] for title in ("Billing", "Garden"))
    if how == "merge":
        other = machine.json("merge", thread_id, other)["thread"]
    else:
        machine.tl("move", entry, "--thread", thread_id, "--to", other)
    gone, kept = (thread_id, other) if removed == "original" else (other, thread_id)
    said = machine.tl("redact", gone, "--yes").stdout
    assert f"threadline log {kept}" in said and unrelated not in said


def test_a_copy_in_another_root_is_named_to_a_person_and_not_to_a_session(machine, repo, thread_id):
    entry = machine.json("decide", f"ruled out {SECRET}", "port 4471", cwd=repo)["event"]
    other = machine.json("new", "Billing")["thread"]
    machine.tl("move", entry, "--thread", thread_id, "--to", other)
    machine.tl("root", "add", "work", "--for", "work")
    assert f"came from {thread_id}" in machine.tl("move", other, "--root", "work").stderr
    assert other not in machine.session(repo).tl("redact", thread_id, "4471", "--yes").stdout
    assert f"threadline redact {other} --root work TEXT" in machine.tl("redact", thread_id, SECRET, "--yes").stdout


def test_a_word_in_the_branchs_name_is_pointed_out_with_the_way_on(machine):
    repo = machine.repo("src/shop", branch="zorblax-import")
    thread = machine.json("next", "add tests", cwd=repo)["thread"]
    said = machine.tl("redact", thread, "zorblax", "--yes").stdout
    (advice,) = (line for line in said.splitlines() if "git branch -m" in line)
    machine.run("sh", "-c", advice.replace("NAME", "importer"), cwd=repo)
    assert "add tests" in machine.session(repo).start().context
