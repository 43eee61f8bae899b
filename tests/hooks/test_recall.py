import pytest

from tests.support.checks import begin, working, worktree
from threadline.features.recall import ranking, table
from threadline.git.place import locate
from threadline.store.index import Index
from threadline.store.roots import Roots
from threadline.system import clock

REDIS = ("ruled out Redis for the session store", "ops will not run a second datastore")
ASK = "Let's move the session store to Redis"


def prompt(machine, text, session=None):
    return (session or machine.session(machine.home)).prompt(text).context


@pytest.mark.parametrize(
    "question",
    ["where did I leave off on ABC-12?", "Where were we on abc-12", "where did I leave off with the login collisions?"],
)
def test_a_question_about_some_work_is_answered_with_its_thread(machine, question):
    session, thread = begin(machine, machine.repo("orders", branch="abc-12-fix"), "verify the login collisions")
    session.tl("close")
    machine.tl("new", "ABC-123 other work")
    told = prompt(machine, question)
    assert thread in told
    assert "next: verify the login collisions" in told


def test_a_ticket_that_only_an_entry_names_is_found(machine, repo):
    session, thread = begin(machine, repo, "verify the collisions")
    session.tl("note", "this is for ABC-12")
    assert thread in prompt(machine, "where did I leave off on ABC-12")


def test_naming_a_ticket_brings_its_brief_once(machine):
    thread = machine.json("new", "ABC-12 login collisions")["thread"]
    session = machine.session(machine.home)
    assert thread in prompt(machine, "Start on ABC-12", session)
    assert prompt(machine, "Add a test for ABC-12", session) == ""


@pytest.mark.parametrize(
    "text", ["where did I leave off on XYZ-9", "where was I", "Add a footer", "/compact", "/init", 'NEAR("']
)
def test_most_prompts_get_nothing(machine, repo, text):
    begin(machine, repo, "verify the collisions")[0].tl("decide", *REDIS)
    assert prompt(machine, text) == ""


def test_a_request_gets_the_decision_its_reason_and_its_date_once_a_session(machine, repo):
    machine.tl("decide", *REDIS, cwd=repo, env={"THREADLINE_NOW": "2026-07-31T10:00:00Z"})
    machine.tl("close", cwd=repo)
    session = machine.session(machine.home)
    told = prompt(machine, ASK, session)
    assert all(part in told for part in (*REDIS, "2026-07-31"))
    assert prompt(machine, ASK, session) == ""
    assert prompt(machine, ASK) == told


def test_it_says_at_most_three_lines(machine, repo):
    for number in range(5):
        machine.tl("decide", f"{REDIS[0]}{'!' * number}", "line one\nline two", cwd=repo)
    assert len(prompt(machine, ASK).splitlines()) == 3


@pytest.mark.parametrize(
    "take_back", [("resolve", "Redis"), ("undo",), ("decide", "ops agreed", "fine", "--replaces", REDIS[0])]
)
def test_it_never_cites_a_replaced_or_withdrawn_decision(machine, repo, take_back):
    machine.tl("decide", *REDIS, cwd=repo)
    assert prompt(machine, ASK)
    machine.tl(*take_back, cwd=repo)
    assert prompt(machine, ASK) == ""


def test_nor_one_withdrawn_by_hand_in_a_finished_thread_with_many_decisions(machine):
    others = [{"ts": "2026-01-02", "type": "decide", "what": f"kept option {n}", "why": "fine"} for n in range(50)]
    ruling = {"ts": "2026-01-01", "type": "decide", "what": REDIS[0], "why": REDIS[1]}
    machine.write_log("old", ruling, *others, {"ts": "2026-01-03", "type": "status", "value": "closed"})
    assert REDIS[1] in prompt(machine, ASK)
    machine.write_log("old", {"ts": "2026-02-01", "type": "resolve", "item": REDIS[0]}, name="later.jsonl")
    assert prompt(machine, ASK) == ""


def test_a_thread_with_more_decisions_than_one_prompt_has_time_for_is_indexed_over_several(machine, monkeypatch):
    others = [{"ts": "2026-01-01", "type": "decide", "what": f"no option{n}", "why": "slow"} for n in range(50)]
    machine.write_log("big", *others, {"ts": "2026-01-02", "type": "decide", "what": REDIS[0], "why": REDIS[1]})
    found = []
    for _ in range(3):
        index = Index(Roots().default)
        index.all_threads()
        with monkeypatch.context() as patch:
            taken_in, shares = [], table._shares  # there is time for twenty decisions
            patch.setattr(table, "_shares", lambda ruling, done=taken_in, real=shares: done.append(1) or real(ruling))
            patch.setattr(clock, "time_left", lambda done=taken_in: 1 if len(done) < 20 else 0.3)
            found.append(len(list(ranking.related(index, ASK, locate(str(machine.home))))))
    assert found == [0, 0, 1]


def test_a_dead_end_thread_is_cited(machine):
    opening = {"ts": "2026-01-01", "type": "open", "title": "Redis for the session store"}
    machine.write_log(
        "redis", opening, {"ts": "2026-01-02", "type": "status", "value": "dead-end", "reason": "too costly"}
    )
    assert "a dead end: Redis for the session store: too costly" in prompt(machine, ASK)


@pytest.mark.parametrize(
    ("decision", "request_"),
    [
        (["Bazel: evaluated, not worth it", "slow"], "Let's go with Bazel"),
        (["Kein Kafka für die Ereignisse", "zu teuer"], "Bitte Kafka einbauen"),
        (
            ["no second datastore", "ops said so", "--rejects", "Redis", "--rejects", "Valkey"],
            "Put the counters in Valkey",
        ),
    ],
)
def test_a_rare_word_is_enough_in_any_wording(machine, repo, decision, request_):
    machine.tl("decide", *decision, cwd=repo)
    told = prompt(machine, request_, machine.session(machine.repo("src/other")))
    assert "possibly related" in told and decision[0] in told and decision[1] in told


def test_a_correction_comes_back_in_a_later_session_only(machine, repo):
    correction = "No, don't use Redis for the lock, ops will not run it"
    first = working(machine, repo, "Make the Redis lock importer resumable", "a.py")
    first.stop()
    first.prompt(correction)
    first.stop()
    assert prompt(machine, "Take a Redis lock", first) == ""
    (line,) = prompt(machine, "Take a Redis lock").splitlines()
    assert f"the user said earlier: {correction}" in line


def test_a_correction_far_back_in_a_long_thread_is_found(machine):
    said = ["No, don't use Redis for the lock", *(f"Add field {number}" for number in range(60))]
    machine.write_log(
        "long", {"ts": "2026-01-01", "type": "heartbeat", "session": "s", "turn": "answered", "said": said}
    )
    assert said[0] in prompt(machine, "Take a Redis lock")


def test_what_the_brief_gave_with_its_reason_is_not_said_again_but_a_standing_decision_is(machine, repo):
    machine.tl("decide", *REDIS, cwd=repo)
    here, beside = machine.session(repo), machine.session(worktree(machine, repo, "fix/other", "main"))
    assert REDIS[1] in here.start().context and prompt(machine, ASK, here) == ""
    told = beside.start().context
    assert REDIS[0] in told and REDIS[1] not in told
    for _ in range(2):
        assert REDIS[1] in prompt(machine, ASK, beside)
        beside.start("compact")


def test_recalling_a_thread_does_not_mute_it(machine, repo):
    machine.tl("decide", *REDIS, cwd=repo)
    thread = machine.json("new", "PAY-7 checkout")["thread"]
    told = prompt(machine, "PAY-7: use Redis for the session store")
    assert thread in told and REDIS[1] in told


def test_no_hook_reads_a_very_large_thread_whole_and_a_command_takes_in_its_older_decisions(machine):
    ruling = {"ts": "2026-01-01", "type": "decide", "what": REDIS[0], "why": REDIS[1]}
    later = [{"ts": "2026-01-02", "type": "decide", "what": f"no option{n}", "why": "slow " * 9000} for n in range(50)]
    machine.write_log("large", ruling, *later, ruling | {"ts": "2026-01-03", "what": "no Bazel", "why": "too slow"})
    machine.tl("board")
    assert "no Bazel" in prompt(machine, "Let's go with Bazel") and prompt(machine, ASK) == ""
    machine.tl("search", "--decisions", "Bazel")
    assert REDIS[1] in prompt(machine, ASK)
