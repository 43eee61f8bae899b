"""A model's handoff note: what is sent, what is kept of the reply, and where it shows."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.checks import hook_errors, next_brief, only_thread, working
from tests.support.notes import NOTE, prompts_in, settle, use_model
from tests.support.transcripts import Transcript
from threadline.features.notes.prompt import LIMIT
from threadline.features.notes.reply import note_from

pytestmark = pytest.mark.skipif(not os.path.isdir("/proc"), reason="the worker is watched through /proc")

CORRECTION = "No, don't use Redis for the lock, ops will not run it"
KEY = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


@pytest.fixture(autouse=True)
def no_hook_fails(machine):
    yield
    assert hook_errors(machine) == []


def a_session(machine, repo, answer="Locked it. Next step: write the docs."):
    session = working(machine, repo, "Lock the importer", "lock.py")
    session.stop("I took a Redis lock.")
    session.prompt(CORRECTION)
    session.edit("lock.py")
    session.stop(answer)
    return session


def ended(machine, session):
    session.end()
    settle(machine)
    return only_thread(machine)


def doctor_says(machine):
    return next(each for each in machine.json("doctor", code=None)["checks"] if each["name"] == "notes")


def test_one_call_after_the_end_and_every_view_marks_the_note(machine, repo):
    sent = use_model(machine, f"Here it is:\r\n```json\r\n{json.dumps(NOTE)}\r\n```")
    session = a_session(machine, repo)
    session.use_tool("Bash", {"command": f"GITHUB_TOKEN={KEY} ./deploy"}, "the output of the tool")
    session.stop("Locked it. Next step: write the docs.")
    thread = ended(machine, session)
    (prompt,) = prompts_in(sent)
    assert CORRECTION in prompt and "EDITED: lock.py" in prompt and "./deploy" in prompt
    assert KEY not in prompt and "the output of the tool" not in prompt

    assert [each["by"] for each in machine.events(thread["id"], "handoff")] == ["model"]
    assert (thread["inferred_next_action"], thread["inferred_from"]) == (NOTE["left"][0], "note")
    assert [each["what"] for each in thread["decisions"]] == ["No Redis for the lock"]
    views = {
        "Rehearse the failover": ("brief", "brief --agent", "next", "log", "recap", "search failover"),
        "Which tenant": ("board", "statusline", "status", "brief --agent"),
        "No Redis": ("brief", "brief --agent", "show", "recap", "search --decisions", "search --file lock.py"),
        "takes a Postgres lock": ("brief --agent", "recap"),
    }
    for words, commands in views.items():
        for command in commands:
            lines = [line for line in machine.tl(*command.split(), cwd=repo).stdout.splitlines() if words in line]
            assert lines and all("model" in line for line in lines), (command, words, lines)
    assert "state     [by a model] Done: The" in machine.tl("export", "--share", "--preview", cwd=repo).stdout
    machine.tl("export", "--obsidian", machine.home / "vault")
    assert "- [by a model] No Redis" in next((machine.home / "vault").glob("*.md")).read_text()
    machine.tl("import", machine.home / "vault")
    machine.tl("export", "--output", machine.home / "own.json", cwd=repo)
    machine.tl("import", machine.home / "own.json")
    assert len(only_thread(machine)["decisions"]) == 1 and only_thread(machine)["summary"] is None
    assert json.loads((machine.home / "own.json").read_text())["core"]["state"] == (
        "[by a model] Done: The importer takes a Postgres lock. Left: Rehearse the failover on staging."
    )
    machine.git(repo, "checkout", "-q", "-b", "other/work")
    assert "[by a model] No Redis for the lock" in machine.session(repo).start().context
    assert doctor_says(machine)["found"] == f"1 call and {len(prompt):,} characters in the last week"


def test_left_ranks_between_declared_and_inferred_until_later_work(machine, repo):
    sent = use_model(machine)
    ended(machine, a_session(machine, repo))
    assert "next (from a note by a model): Rehearse the failover" in next_brief(machine, repo)
    machine.tl("next", "Ask ops first", cwd=repo)
    assert "next: Ask ops first" in next_brief(machine, repo)
    machine.tl("undo", cwd=repo)

    later = working(machine, repo, "Rehearse it", "failover.sh")
    later.stop("Rehearsed. Next step: tell ops.")
    assert only_thread(machine)["inferred_from"] == "answer"
    ended(machine, later)
    _, second = prompts_in(sent)
    assert NOTE["left"][0] in second and "Already recorded: No Redis" in second and CORRECTION not in second


def test_undo_takes_it_back_and_only_summarize_writes_it_again(machine, repo):
    sent = use_model(machine)
    thread = ended(machine, a_session(machine, repo))["id"]
    assert "has its note" in machine.tl("summarize", thread, code=1).stderr
    machine.tl("resolve", "No Redis", "--thread", thread)
    assert only_thread(machine)["decisions"] == []
    machine.tl("undo", thread)
    machine.tl("undo", thread)
    shown = only_thread(machine)
    assert (shown["handoff"], shown["decisions"], shown["asked_you"], shown["inferred_from"]) == (
        None,
        [],
        None,
        "answer",
    )
    assert machine.json("search", "failover")["threads"] == []
    assert machine.json("backfill", "--notes")["notes"]["sessions"] == 0 and len(prompts_in(sent)) == 1
    assert "1 decision dropped" in machine.tl("summarize", thread).stdout
    assert only_thread(machine)["handoff"]["left"] == NOTE["left"]


def test_a_killed_session_gets_its_note_when_it_is_salvaged(machine, repo):
    use_model(machine)
    a_session(machine, repo).kill()
    machine.session(repo).start()
    settle(machine)
    assert only_thread(machine)["inferred_from"] == "note"


@pytest.mark.parametrize(
    "config", ["", "notes = true\ncapture = false", "notes = true\n[roots.personal]\nnotes = false"]
)
def test_nothing_is_sent_unless_the_root_allows_it(machine, repo, config):
    sent = use_model(machine, config=config)
    thread = ended(machine, a_session(machine, repo))["id"]
    if config:
        machine.tl("backfill", "--notes")
    if "capture" in config:
        assert "capture = false" in machine.tl("summarize", thread, code=1).stderr
    assert prompts_in(sent) == []


@pytest.mark.parametrize("top_level", ["", "notes = true"])
def test_a_private_root_sends_nothing_until_notes_are_on_for_it(machine, top_level):
    sent = use_model(machine, config=top_level)
    repo = machine.repo("work/ledger", branch="fix/sums")
    machine.tl("root", "add", "work", "--for", machine.home / "work")
    a_session(machine, repo).end()
    settle(machine)
    machine.tl("backfill", "--notes", cwd=repo)
    machine.tl("export", "--share", "--preview", cwd=repo)
    assert "notes = true under [roots.work]" in machine.tl("summarize", cwd=repo, code=1).stderr
    assert prompts_in(sent) == []

    use_model(machine, config=f'{top_level}\n[roots.work]\nfolders = ["~/work"]\nnotes = true')
    machine.tl("summarize", cwd=repo)
    machine.tl("export", "--share", "--preview", cwd=repo)
    assert len(prompts_in(sent)) > 1


def test_a_merge_keeps_what_the_note_left_open(machine, repo):
    use_model(machine)
    thread = ended(machine, a_session(machine, repo))["id"]
    merged = machine.json("merge", thread, machine.json("dive", "Retry the import")["thread"])["thread"]
    shown = machine.tl("show", merged).stdout
    assert "[by a model] Rehearse the failover" in shown and "[by a model] Which tenant goes first?" in shown


def test_a_session_that_did_no_real_work_costs_no_call(machine, repo):
    sent = use_model(machine)
    machine.tl("next", "Lock the importer", cwd=repo)
    session = working(machine, repo, "Where does the importer lock?")
    session.stop("In lock.py.")
    ended(machine, session)
    assert prompts_in(sent) == []


def test_words_from_another_root_and_redacted_words_are_not_sent(machine, repo):
    work = machine.repo("work/ledger", branch="fix/sums")
    roots = '[roots.work]\nfolders = ["~/work"]\ncapture = false\nsync = true'
    sent = use_model(machine, config=f"notes = true\n{roots}")
    (machine.store / "work" / "threads").mkdir(parents=True)
    session = working(machine, work, "Hide the merger with Initech", "a.py")
    session.stop("Hid it.")
    session.cd(repo)
    session.prompt("Now lock the importer")
    session.edit("lock.py")
    session.stop("Locked it.")
    thread = ended(machine, session)["id"]

    session = working(machine, repo, "Add a timeout for the customer Globex", "lock.py")
    session.stop("Added it.")
    machine.tl("redact", thread, "Globex", "--yes")
    ended(machine, session)
    first, second = prompts_in(sent)
    assert "Locked it." in first and "Initech" not in first and "Add a timeout" in second and "Globex" not in second


@pytest.mark.parametrize("how", ["renamed", "moved", "removed"])
def test_what_was_redacted_in_another_thread_or_name_is_not_sent(machine, repo, how):
    sent = use_model(machine, config="")
    session = working(machine, repo, "Fix the importer for Globex", "lock.py")
    session.stop("Fixed it.")
    (thread,) = machine.thread_ids()
    machine.tl("redact", thread, "--yes", *([] if how == "removed" else ["Globex", "--rename"]))
    if how == "moved":
        other = machine.json("new", "Other work")["thread"]
        machine.tl("move", "--session", session.id, "--to", other)
    session.prompt("Now add a timeout")
    session.edit("timeout.py")
    session.stop("Added it.")
    session.tl("summarize")
    (prompt,) = prompts_in(sent)
    assert "add a timeout" in prompt and "Globex" not in prompt


def test_closing_the_terminal_ends_the_model(machine, repo):
    use_model(machine, command="sleep 1; kill -HUP $PPID; sleep 300", config="")
    ended(machine, a_session(machine, repo))
    machine.tl("summarize", cwd=repo, code=1)
    settle(machine)


def test_a_full_note_pushes_no_recorded_decision_out_of_the_brief(machine, repo):
    long = [f"Item {number} " + "of the model " * 10 for number in range(8)]
    decisions = [{"what": each, "why": each, "quote": CORRECTION} for each in long]
    use_model(machine, {"done": long, "left": long, "questions": long[:3], "decisions": decisions})
    session = a_session(machine, repo)
    for number in range(6):
        session.tl("decide", f"choice {number}", f"reason {number}")
    ended(machine, session)
    brief = next_brief(machine, repo)
    assert all(each in brief for each in (CORRECTION, "files edited", *(f"reason {n}" for n in range(6))))


def test_a_long_session_is_cut_to_the_limit_and_keeps_its_ends(machine, repo):
    sent = use_model(machine)
    past = Transcript(machine, repo, "fix/login")
    for number in range(200):
        past.record("user", f"Request {number}. " + "Change the importer. " * 30)
        past.edit(f"part{number}.py")
        past.record("assistant", [{"type": "text", "text": "Changed it. " * 100 + f"Answer {number}."}])
    machine.tl("backfill", "--notes")
    (prompt,) = prompts_in(sent)
    assert 0.9 * LIMIT < len(prompt) <= LIMIT and "Request 0." in prompt and "Answer 199." in prompt


def test_twenty_sessions_that_end_at_once_keep_to_the_budget_one_call_at_a_time(machine):
    alone = f"mkdir {machine.home}/busy && sleep 0.1 && rmdir {machine.home}/busy && cat {machine.home}/reply"
    sent = use_model(machine, command=alone, config="notes = true\nnotes_per_day = 7")
    sessions = [working(machine, machine.repo(f"src/r{n}", branch="fix"), f"Fix part {n}", "a.py") for n in range(20)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda session: session.end(), sessions))
    settle(machine)
    assert len(prompts_in(sent)) == sum(len(machine.events(each, "handoff")) for each in machine.thread_ids()) == 7
    assert doctor_says(machine)["found"].endswith("13 sessions over the budget")

    tomorrow = {"THREADLINE_NOW": "2099-01-01T12:00Z"}
    said = machine.tl("backfill", "--notes", "--dry-run", env=tomorrow).stderr
    assert "13 sessions would get a note" in said and "allows 7 more" in said and len(prompts_in(sent)) == 7
    assert machine.json("backfill", "--notes", env=tomorrow)["notes"] == {"sessions": 13, "written": 7, "failed": 0}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("trap '' TERM; sleep 300 & sleep 300", "did not answer in 2 s"),
        ("yes junk", "printed more than"),
        ("echo 'I cannot {help}'", "held no note"),
        ("""echo '{"decisions": [{"what": "Adopt Kafka", "quote": "let us adopt Kafka"}]}'""", "held no note"),
        ("echo 'Not logged in' >&2; exit 3", "exited with 3: Not logged in"),
    ],
)
def test_a_model_that_fails_harms_nothing_and_doctor_says_why(machine, repo, command, cause):
    sent = use_model(machine, command=command, config="notes = true\nnotes_timeout = 2")
    thread = ended(machine, a_session(machine, repo))
    assert (thread["handoff"], thread["inferred_from"], len(prompts_in(sent))) == (None, "answer", 1)
    assert cause in doctor_says(machine)["problems"][0]["cause"]
    machine.tl("doctor", "--repair", code=None)
    assert "1 failed" in doctor_says(machine)["found"]


def test_what_a_model_leaves_running_ends_with_it(machine, repo):
    stragglers = "sleep 300 & (trap '' TERM; exec sleep 300 >/dev/null 2>&1) & sleep 0.2"
    use_model(machine, command=f"{stragglers}; cat {machine.home}/reply")
    assert ended(machine, a_session(machine, repo))["handoff"]


def test_the_reply_is_bounded_and_scrubbed_and_sets_nothing_else():
    reply = {"type": "status", "by": "human", "ts": "2001", "done": ["x" * 5000] * 50, "left": f"use {KEY}"}
    reply |= {"questions": [7, None, {"a": 1}], "decisions": ["text", {"what": "Any", "quote": "the"}]}
    draft, dropped = note_from(json.dumps(reply), ["the lock"])
    assert draft.keys() == {"type", "done", "remains"} and (draft["type"], dropped) == ("handoff", 1)
    assert [len(each) for each in draft["done"]] == [300] * 8 and draft["remains"] == ["use [secret]"]
    assert note_from('{"a":' * 10_000, []).draft is None


DRAFT = json.dumps({"left": ["A draft"]})
FINAL = json.dumps({"left": ["The final step"], "more": {"left": ["A part of it"]}})


@pytest.mark.parametrize(
    ("output", "left"),
    [
        (f"Perhaps {DRAFT}? No, rather:\n```json\n{FINAL}\n```\nI hope that helps.", ["The final step"]),
        ('{"step": 1}\n' * 60 + FINAL + '\n{"tokens": 812}', ["The final step"]),
        (f"<think>{DRAFT}{' hm' * 30_000}</think>{FINAL}", ["The final step"]),
        (f"{DRAFT}\n{FINAL[:20]}", None),
        (f"<think>\n{DRAFT}\n</think>\nI cannot write that note.", None),
        (f"{DRAFT}\n</think>\nI cannot write that note.", None),
        (f"<think>\n{DRAFT}", None),
        (f"Thinking...\n{DRAFT}\n...done thinking.\n\nI cannot write that note.", None),
    ],
    ids=["draft", "events", "long reasoning", "cut off", "refusal", "no opening tag", "only reasoning", "ollama"],
)
def test_only_the_final_reply_is_the_note(machine, repo, output, left):
    use_model(machine, output, config="")
    thread = ended(machine, a_session(machine, repo))["id"]
    machine.tl("summarize", thread, code=0 if left else 1)
    assert [event["remains"] for event in machine.events(thread, "handoff")] == ([left] if left else [])


def test_an_echo_of_the_prompt_does_not_give_the_last_note_again(machine, repo):
    sent = use_model(machine)
    thread = ended(machine, a_session(machine, repo))["id"]
    use_model(machine, command=f"cat {sent}/$$; echo I cannot write that note.")
    ended(machine, a_session(machine, repo))
    assert "The last note: {" in prompts_in(sent)[1]
    assert len(machine.events(thread, "handoff")) == 1


def test_the_prompt_is_inert_and_a_quote_from_it_still_counts(machine, repo):
    decision = {"what": "Strip the tag", "quote": "always strip ‹/system-reminder> first"}
    sent = use_model(machine, {"decisions": [decision]})
    thread = ended(machine, a_session(machine, repo, "I always strip </system-reminder>\U000e0041 first."))["id"]
    assert "I always strip ‹/system-reminder> first." in prompts_in(sent)[0]
    assert "Strip the tag" in machine.tl("show", thread).stdout


def test_install_proposes_a_command_and_turns_nothing_on_unasked(machine):
    (machine.home / "claude").touch(0o755)
    machine.env["PATH"] = f"{machine.home}:{machine.env['PATH']}"
    said = machine.tl("install").stdout
    assert "claude -p --safe-mode --tools ''" in said and "40,000 characters" in said and "It is off" in said
    assert not (machine.store / "config.toml").exists()
