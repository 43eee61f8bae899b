"""What is left in a thread: where each item comes from, their order, and what ends them."""

import pytest

from tests.capture.test_turns import Recorder
from tests.threads.test_states import BRANCH, MAIN, MERGED, NOW, PR, derived, edit, git, said, thread_of, tool
from threadline.clients.steps import AgentMessage, Command, FileEdit, Linked, TodosChanged, ToolCalls, UserMessage
from threadline.text import times
from threadline.threads.open_items import open_items
from threadline.threads.open_steps import open_steps
from threadline.threads.replay import advance

MIGRATION = "Run the production migration after the merge"


def answer(days=2, **fields):
    return edit(days, turn="answered", requests=1, **{"remains": [], **fields})


def next_action(text, days=1):
    return said("set", days, field="next_action", value=text)


def queued(text, days=1):
    return said("step", days, text=text)


def resolved(item, days=0.5, **fields):
    return said("resolve", days, item=item, **fields)


ORDERS = {
    "a queue": ([next_action("a"), queued("b"), queued("c")], ["a", "b", "c"]),
    "a new next step keeps the queue": ([next_action("a"), queued("b"), next_action("c")], ["c", "b"]),
    "a queued step made next stands once": ([next_action("a"), queued("b"), next_action("B."), resolved("B.")], []),
    "ticking off the next": ([next_action("a"), queued("b"), resolved("E1")], ["b"]),
    "ticking off one that moved up": ([next_action("a"), queued("b"), resolved("E1"), resolved("E2")], []),
    "ticking off a later one": ([next_action("a"), queued("b"), queued("c"), resolved("b")], ["a", "c"]),
    "clearing the next": ([next_action("a"), queued("b"), next_action("")], ["b"]),
    "an undone tick": ([next_action("a"), queued("b"), resolved("E1"), said("retract", 0.1, item="E3")], ["a", "b"]),
    "queued behind a quoted step": ([answer(remains=["x", "Push"]), queued("b")], ["x", "b", "Push"]),
    "queued before a later answer": ([answer(3, remains=["x"]), queued("b", 2.5), answer(remains=["y"])], ["b", "y"]),
    "the queue moves up first": ([answer(remains=["x"]), next_action("a"), queued("b"), resolved("a")], ["b", "x"]),
    "a quoted step, ticked off": ([answer(remains=["x", "y"]), resolved("x")], ["y"]),
    "and logged again": ([answer(remains=["x", "y"]), resolved("x"), answer(0.1, remains=["x", "y"])], ["y"]),
    "one step, recorded and quoted": ([answer(remains=["Deploy."]), next_action("deploy"), resolved("E2")], []),
    "a todo, ticked off": ([edit(todos=["x", "y"]), resolved("x")], ["y"]),
    "a request, called off": ([edit(turn="working", unanswered="x"), resolved("x")], []),
    "a request before older steps": (
        [answer(earlier_remains=["x"]), edit(turn="working", unanswered="y")],
        ["y", "x"],
    ),
    "a summary": ([said("set", field="summary", value="Done: a. Left: b; c.")], ["b", "c"]),
    "a summary that work has followed": ([said("set", 2, field="summary", value="Left: b"), edit()], []),
}


@pytest.mark.parametrize(("history", "steps"), ORDERS.values(), ids=ORDERS)
def test_the_steps_and_their_order(history, steps):
    assert [step.text for step in open_items(derived(history)).steps] == steps


def test_a_step_that_moves_up_is_the_next_action_and_not_overtaken():
    thread = thread_of([next_action("a", 3), queued("b", 3), edit(2), resolved("a")])
    assert thread.text("next_action") == "b" and thread.fields["next_action"]["ts"] > thread.worked_at


def test_a_head_keeps_the_front_of_a_long_queue():
    head = thread_of([queued(f"step {number}") for number in range(50)]).head()
    assert [step.text for step in open_steps(head)] == [f"step {number}" for number in range(31)]
    assert not advance(head, [resolved("step 0") | {"id": "R"}])


def test_what_remains_stays_on_the_board_for_a_week_after_a_merge():
    history = [answer(3, remains=[MIGRATION]), *MERGED]
    state = derived(history)
    assert (state.state, state.listed, state.still_noted.text) == ("complete", True, MIGRATION)
    assert not derived(history, state.changes_at()).listed
    assert state.changes_at() == times.shifted(NOW, 6 * times.DAY)
    assert not derived([*history, resolved(MIGRATION)]).listed
    assert not derived([answer(3, remains=["Push the branch"]), *MERGED]).listed


def test_commits_on_main_finish_the_work_only_when_nothing_remains():
    history = [MAIN, answer(remains=[MIGRATION]), git(branch="main", merged="commits")]
    assert derived(history).state == "open"
    assert derived([*history, resolved(MIGRATION)]).state == "complete"


ASKED = [BRANCH, answer(asked="Okta?")]
QUESTIONS = {
    "just asked": (ASKED, {}, True),
    "killed": ([*ASKED, tool("detach", 2, session="s", cut_off=True)], {}, True),
    "visited": ([*ASKED, tool("attach", 1, session="t"), tool("detach", 1, session="t")], {}, True),
    "an unrelated link": ([*ASKED, said("link", by="human", kind="page", ref="https://example.com")], {}, True),
    "a next step from the person": ([*ASKED, next_action("use Okta") | {"by": "human"}], {}, False),
    "old": ([BRANCH, answer(4, asked="Okta?")], {}, False),
    "old, in a running session": ([BRANCH, answer(4, asked="Okta?")], {"running": True}, True),
    "merged": ([*ASKED, git(worked=True, merged="merged")], {}, False),
}


@pytest.mark.parametrize(("history", "facts", "needs_you"), QUESTIONS.values(), ids=QUESTIONS)
def test_when_a_closing_question_needs_you(history, facts, needs_you):
    question = open_items(derived(history, **facts)).question
    assert (question.text, question.needs_you) == ("Okta?", needs_you)


def test_a_card_lasts_only_while_its_question_needs_you():
    state = derived([*ASKED, said("note", 0.1, text="later")])
    assert not open_items(derived(ASKED, state.changes_at())).question.needs_you
    assert state.changes_at() == times.shifted(NOW, times.DAY)


def test_an_answered_question_returns_only_when_it_is_asked_again():
    answered = [*ASKED, resolved("Okta?", 1)]
    assert not open_items(derived([*answered, edit(0.5, turn="answered", asked="Okta?")])).questions
    assert open_items(derived([*answered, answer(0.5, asked="Okta?")])).questions


@pytest.mark.parametrize(
    ("then", "questions"),
    [
        ([], ['Approve the plan "Cache the index"?']),
        ([tool("detach", 0.9, session="s", reason="clear")], []),
        ([resolved('Approve the plan "Cache the index"?')], []),
        ([tool("heartbeat", 0.5, session="t", turn="working")], []),
    ],
)
def test_a_plan_that_a_session_ended_on_is_a_question(then, questions):
    history = [answer(proposed=True, last_words="# Cache the index"), tool("detach", session="s"), *then]
    assert [question.text for question in open_items(derived(history)).questions] == questions


def work(request, words, *more):
    return [UserMessage(request), ToolCalls(1), FileEdit("a.py"), *more, AgentMessage(words)]


def steps_after(*turns):
    """The same whether each turn is logged at its end, or all at once as by backfill."""
    live = Recorder()
    for turn in turns:
        live.beat(*turn)
    at_once = Recorder().beat(*(step for turn in turns for step in turn))
    steps = [step.text for step in open_steps(live.thread)]
    assert [step.text for step in open_steps(at_once)] == steps
    return steps


LEFT = work("Add the refunds column", f"Added.\n\nRemaining:\n- {MIGRATION}\n- Wire up logout")


@pytest.mark.parametrize(
    ("later", "steps"),
    [
        (work("Fix the banner's colour", "It is blue."), [MIGRATION, "Wire up logout"]),
        (work("Fix the banner's colour", "Blue. Next: shrink it."), ["shrink it.", MIGRATION, "Wire up logout"]),
        (work("Now do the logout", "It works."), [MIGRATION]),
        (work("Fix the banner's colour", "It is blue, and I wired up logout too."), [MIGRATION]),
        (work("go on", "All done."), []),
        ([UserMessage("thanks"), AgentMessage("You are welcome.")], [MIGRATION, "Wire up logout"]),
    ],
)
def test_what_remains_outlives_answers_about_other_things(later, steps):
    assert steps_after(LEFT, later) == steps


def test_an_earlier_step_keeps_its_age():
    recorder = Recorder()
    [first, _] = open_steps(recorder.beat(*LEFT))
    for request in ("Fix the banner's colour", "Shrink the footer"):
        [kept, _] = open_steps(recorder.beat(*work(request, "It is so.")))
        assert kept == first._replace(source="earlier answer")


@pytest.mark.parametrize("logged_in_mid_turn", [False, True])
def test_what_a_note_leaves_outlives_other_work_too(logged_in_mid_turn):
    recorder = Recorder()
    recorder.beat(*LEFT)
    note = {"type": "handoff", "id": "N", "ts": recorder.now(), "by": "model", "remains": ["Rehearse the failover"]}
    recorder.events.append(note)
    *working, words = work("Fix the banner's colour", "It is blue.")
    (recorder.beat if logged_in_mid_turn else recorder.take)(*working)
    [step] = open_steps(recorder.beat(words))
    assert (step.text, step.source, step.since) == ("Rehearse the failover", "note", note["ts"])
    assert not open_steps(recorder.beat(*work("Now the failover", "It works.")))


COMMIT = Command("git commit -m 'Copy'", 0, "[fix 1a2b3c4] Copy", "", "")
TODOS = TodosChanged({"1": ("Copy the rows", "in_progress"), "2": ("Drop the table", "pending")}, True)
BEGUN = work("Move the orders", "Begun.", TODOS)


@pytest.mark.parametrize(
    ("turns", "steps"),
    [
        ([BEGUN], ["Copy the rows", "Drop the table"]),
        ([work("Move the orders", "Copied.", TODOS, COMMIT)], ["Drop the table"]),
        ([work("Move the orders", "Begun.", COMMIT, TODOS)], ["Copy the rows", "Drop the table"]),
        ([BEGUN, work("Fix the banner", "Fixed.")], ["Copy the rows", "Drop the table"]),
        ([BEGUN, [UserMessage("commit it"), ToolCalls(1), COMMIT, AgentMessage("Done.")]], ["Drop the table"]),
        ([BEGUN, work("Fix the banner", "Fixed.", COMMIT)], []),
        (
            [BEGUN, [*work("Fix the banner", "Fixed.", COMMIT), ToolCalls(1)]],
            ["Copy the rows", "Drop the table", "Fix the banner"],
        ),
    ],
)
def test_an_unticked_todo_loses_to_finished_work(turns, steps):
    assert steps_after(*turns) == steps


def test_a_pr_that_a_session_opened_is_a_link_and_no_news():
    thread = Recorder().beat(*work("Add refunds", "The PR is up.", Linked(PR)))
    assert [(link["ref"], link.get("status")) for link in thread.links_of("pr")] == [(PR, None)]
    opened = [BRANCH, edit(3, prs=[PR]), tool("link", 3, kind="pr", ref=PR)]
    assert not derived([*opened, tool("link", kind="pr", ref=PR, status="open")]).news
    assert derived([*opened, git(worked=True, merged="squashed")]).state == "complete"


def test_a_pr_that_is_linked_already_keeps_its_facts():
    recorder = Recorder()
    recorder.events.append(said("link", 2000, kind="pr", ref=PR, status="draft") | {"id": "L"})
    thread = recorder.beat(*work("Add refunds", "The PR is up.", Linked(PR)))
    assert [link["status"] for link in thread.links.values()] == ["draft"]
