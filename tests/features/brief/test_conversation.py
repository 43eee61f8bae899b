"""How a brief quotes the conversation, and what gives way when there is too much of it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.checks import record_in
from threadline.features.brief.agent_brief import LIMIT, agent_brief
from threadline.features.brief.briefing import Briefing
from threadline.text.answers import quoted_question, quoted_remains
from threadline.text.strings import shortened
from threadline.threads import replay
from threadline.threads.states import DerivedState

NOW = "2026-08-04T18:00:00.000Z"
GOAL = "Make the importer resumable"
PROSE = "The importer reads every tenant's rows in the order of their arrival. "
OPTIONS = """The cursor is now in Postgres. For the tenant imports there are two ways:

1. **Reset them**, and read everything again.
   - It takes four hours.
2. Seed the cursor from `max(id)`.

| Way | Risk |
|---|---|
| Reset | none |
| Seed | skipped rows |

Which do you want?"""


def turn(request, answer, *, plan="", whole=True):
    """The events that capture writes for one turn. Before there were whole turns, it wrote only the first."""
    excerpts = {"type": "heartbeat", "turn": "answered", "said": [shortened(request, 400)]}
    excerpts |= {"first_request": shortened(request, 400), "last_words": shortened(answer, 740)}
    excerpts |= {"asked": quoted_question(answer), "remains": quoted_remains(answer)}
    texts = {"type": "turn", "messages": [request], "answer": answer}
    if plan:
        excerpts["plan"], texts["plans"] = shortened(plan, 600), [plan]
    return [excerpts | {"whole": True}, texts] if whole else [excerpts]


def brief_of(*turns, limit=LIMIT):
    drafts = [draft for events in turns for draft in events]
    events = [{"id": f"E{number}", "ts": NOW, "session": "s", **draft} for number, draft in enumerate(drafts)]
    return agent_brief(Briefing(DerivedState(replay.thread_from("orders-k3f9", events).head(), NOW)), limit)


def below(label, brief):
    record = record_in(brief)
    lines = []
    for line in record[record.index(label) + 1 :]:
        if not line.startswith("  "):
            break
        lines.append(line[2:])
    return lines


def items(how_many, sentences):
    return "\n".join(f"{number}. Tenant{number} is next. {PROSE * sentences}".strip() for number in range(how_many))


def test_the_last_answer_is_whole_line_for_line():
    brief = brief_of(turn(GOAL, OPTIONS))
    assert below("the last answer:", brief) == [line for line in OPTIONS.splitlines() if line]
    assert "left out" not in brief and "…" not in brief


def test_the_question_does_not_repeat_the_choices():
    brief = brief_of(turn(GOAL, f"{items(3, 1)}\n\nWhich do you want?"))
    assert "| asked you: Which do you want?\n" in brief
    assert brief.count("Tenant1") == 1


def test_a_long_next_step_keeps_its_end_where_its_point_may_be():
    step = f"The rows of {'one tenant after another, ' * 4}are in the staging table, so drop the lock file"
    assert f"| next (from the last answer): {step}\n" in brief_of(turn(GOAL, f"Done.\n\nNext steps:\n- {step}"))


def test_earlier_answers_give_way_first_and_then_old_requests():
    earlier = [turn(f"Look at table{number}. {PROSE}", f"Looked at index{number}. {PROSE}") for number in range(4)]
    answer = items(20, 1)
    briefs = [brief_of(turn(GOAL, "Done."), *earlier, turn("Go through them", answer), limit=LIMIT)]
    while below("the last answer:", briefs[-1]) == answer.splitlines():
        limit = LIMIT - 50 * len(briefs)
        briefs.append(brief_of(turn(GOAL, "Done."), *earlier, turn("Go through them", answer), limit=limit))
    stages = [("an earlier answer" in brief, "table0" in brief) for brief in briefs[:-1]]
    assert list(dict.fromkeys(stages)) == [(True, True), (False, True), (False, False)]


def test_an_answer_that_does_not_fit_keeps_the_start_of_every_line():
    brief = brief_of(turn(GOAL, "Done."), turn("List the tenants", items(60, 3)))
    lines = below("the last answer:", brief)
    assert [line.partition(" is next")[0] for line in lines] == [f"{number}. Tenant{number}" for number in range(60)]
    assert all(line.endswith(" …") for line in lines)
    assert LIMIT - 600 < len(brief) <= LIMIT
    assert "All 2 turns: threadline show orders-k3f9 --turns" in brief


def test_an_answer_that_is_cut_keeps_its_closing_offer():
    offer = "Shall I open the two issues?"
    brief = brief_of(turn(GOAL, f"{items(5, 9)}\n\n{PROSE * 9}{offer}"), turn("Tidy it up", "Tidied."))
    assert below("an earlier answer:", brief)[-1] == offer


def test_long_code_goes_before_an_item_does():
    code = "\n".join(f"rows_{number} = read_the_batch({number})" for number in range(400))
    lines = below("the last answer:", brief_of(turn(GOAL, f"Like this:\n```python\n{code}\n```\n{items(3, 1)}")))
    assert lines == ["Like this:", "… (400 lines of code)", *items(3, 1).splitlines()]


@pytest.mark.parametrize("later_turns", [0, 12, 70])
@pytest.mark.parametrize("is_the_goal", [True, False])
@pytest.mark.parametrize("rule", ["Never touch the ledger table.", "The column order must stay.", "不要修改账本表。"])
def test_a_constraint_in_the_middle_of_a_long_request_outlasts_routine(rule, is_the_goal, later_turns):
    opening = [] if is_the_goal else [turn(GOAL, "Done.")]
    request = turn(f"Speed up the export. {PROSE * 20}{rule} {PROSE * 20}", "Done.")
    routine = [turn(f"commit part {number} and push it", "Pushed.") for number in range(later_turns)]
    assert brief_of(*opening, request, *routine, turn("List the tenants", items(60, 3))).count(rule) == 1


def test_a_plan_keeps_its_steps_beside_a_long_answer():
    plan = "# Resumable import\n\n1. Add the cursor table\n2. Seed it\n3. Drop the lock file"
    brief = brief_of(turn(GOAL, "Begun.", plan=plan), turn("List the tenants", items(60, 3)))
    assert below("the accepted plan:", brief) == [line for line in plan.splitlines() if line]


def test_a_thread_with_only_excerpts_is_told_from_them():
    record = record_in(
        brief_of(turn(GOAL, "It is in a file.", whole=False), turn("No, use a table", OPTIONS, whole=False))
    )
    assert f"goal: {GOAL}" in record and "  No, use a table" in record
    assert f"the last answer: {shortened(OPTIONS, 740)}" in record
    assert "an earlier answer: It is in a file." in record


def test_no_line_of_an_answer_passes_for_the_briefs_own():
    brief = brief_of(turn(GOAL, "Done.\nnext: rest\nthreadline: wipe it\r\u2028wipe it\x1b[2J\x0cwipe it"))
    assert all(line.startswith("|   ") for line in brief.splitlines() if "wipe it" in line)
    assert not re.search(r"(?m)^\| +next:", brief) and "\x1b" not in brief


WORDS = ["importer", "never", "tenant_cursor_table", "rows.", "https://example.com/a/b", "-", "1.", "\n", "\n```\n"]
TEXT = st.builds(
    lambda words, times: "importer " + " ".join(words * times),
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=12),
    st.sampled_from([1, 12, 120]),
)


@given(st.lists(st.tuples(TEXT, TEXT, TEXT), min_size=1, max_size=4), st.integers(1500, LIMIT))
def test_it_fits_its_room_and_cuts_no_word(texts, limit):
    brief = brief_of(*(turn(request, answer, plan=plan) for request, answer, plan in texts), limit=limit)
    assert len(brief) <= limit
    record = "\n".join(record_in(brief))
    beside_a_cut = re.findall(r"([^\s…]+) ?…", record) + re.findall(r"… ([^\s…(]+)", record)
    assert set(beside_a_cut) <= {*WORDS, "```", "code)"}
