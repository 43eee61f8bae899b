"""Every view names the same next step and question."""

import json
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.context import context
from threadline.features.brief.agent_brief import agent_brief
from threadline.features.brief.gather import of_thread
from threadline.features.brief.human_brief import brief
from threadline.features.browse import board_view
from threadline.features.browse.board import board
from threadline.features.browse.recap import recap
from threadline.features.browse.show import detail
from threadline.features.browse.show_view import show_json, show_text
from threadline.features.share import export, share
from threadline.mcp import tools
from threadline.render.style import Style
from threadline.system import clock
from threadline.text import times

STEP, QUESTION = r"chore\d\w*", r"doubt\d\w*"
KINDS = "next add clear tick ask answer remains earlier todos note request link wait block".split()


def event_of(kind, number, earlier):
    """Each step and question has a word of its own. A tick or an answer names one of the `earlier` events' words."""
    step, question = f"chore{number}", f"doubt{number}?"
    turn = {"type": "heartbeat", "by": "tool", "session": "s", "files": ["a.py"], "requests": 1, "turn": "answered"}
    return {
        "next": {"type": "set", "field": "next_action", "value": step},
        "add": {"type": "step", "text": step},
        "clear": {"type": "set", "field": "next_action", "value": ""},
        "tick": {"type": "resolve", "item": f"chore{earlier}"},
        "ask": {"type": "ask", "text": question},
        "answer": {"type": "resolve", "item": f"doubt{earlier}?", "note": "yes"},
        "remains": turn | {"remains": [step, f"{step}b"], "asked": question},
        "earlier": turn | {"remains": [], "earlier_remains": [step]},
        "todos": turn | {"todos": [step, f"{step}b"]},
        "note": {"type": "handoff", "by": "model", "session": "s", "remains": [step], "questions": [question]},
        "request": turn | {"turn": "working", "unanswered": step},
        "link": {"type": "link", "kind": "page", "ref": f"https://example.com/{number}"},
        "wait": {"type": "wait", "kind": "human", "text": "a reply"},
        "block": {"type": "block", "text": "staging is down"},
    }[kind]


def write_thread(machine, history):
    """Returns its id. The thread before it is closed, so that this is the only one on the board."""
    for log in machine.threads.glob("*/hand.jsonl"):
        log.unlink()
        log.parent.rename(machine.home / log.parent.name)
    thread_id = f"work-{len(list(machine.home.glob('work-*')))}"
    events = [{"type": "open", "title": "The work"}, {"type": "decide", "what": "begin", "why": "it is time"}]
    events += [event_of(kind, number, max(number - back, 0)) for number, (kind, back) in enumerate(history)]
    start = times.shifted(clock.now(), -times.DAY)
    lines = [
        json.dumps({"id": f"E{number}", "ts": times.shifted(start, number), "by": "human"} | event) + "\n"
        for number, event in enumerate(events)
    ]
    (machine.threads / thread_id).mkdir(parents=True)
    (machine.threads / thread_id / "hand.jsonl").write_text("".join(lines))
    return thread_id


def first(pattern, text):
    named = re.search(pattern, text)
    return named and named[0]


def after(label, text):
    """The rest of the text from the first line that begins so."""
    return first(rf"(?ms)^[| ]*(?:{label}).*", text) or ""


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(KINDS), st.integers(1, 3)), min_size=1, max_size=7))
def test_every_view_names_the_same_next_step_and_question(machine, history):
    thread_id = write_thread(machine, history)
    ctx = context()
    shown, rows = detail(ctx, thread_id), board(ctx)
    briefing, _ = of_thread(ctx, thread_id, "attached", [])
    told, seen, text = agent_brief(briefing), brief(briefing, Style()), show_text(shown, Style())
    listed = tools.threads(ctx)
    left = " ".join(recap(ctx, times.shifted(clock.now(), -2 * times.DAY))[0].left)
    local, shared = export.local_document(ctx, thread_id), share.prepare(ctx, thread_id).document

    items = show_json(shown)["open_items"]
    step = first(STEP, " ".join(item["text"] for item in items if item["kind"] == "step"))
    steps = {
        "the agent's brief": after("next", told),
        "the person's brief": after("next", seen),
        "show": after("Next", text),
        "the board": board_view.board_text(rows, Style()),
        "the recap": left,
        "MCP": listed,
        "the page": local["core"].get("next", ""),
        "the shared page": shared["core"].get("next", ""),
    }
    assert {view: first(STEP, said) for view, said in steps.items()} == dict.fromkeys(steps, step)

    questions = [item for item in items if item["kind"] == "question"]
    lists = {"the agent's brief": told, "show": after("Asked you|Questions", text), "the recap": left, "MCP": listed}
    for view, said in lists.items():
        said = re.sub(r"(?m)^.*the user answered.*|^(?:You answered|The last note.*)\n(?:  .*\n)+", "", said)
        assert set(re.findall(QUESTION, said)) == {first(QUESTION, item["text"]) for item in questions}, view
    question = first(QUESTION, " ".join(item["text"] for item in questions))
    assert first(QUESTION, local["core"].get("question", "")) == question
    assert first(QUESTION, shared["core"].get("question", "")) == question
    if question:
        assert question in seen
    if questions and questions[0]["needs_you"]:
        assert first(QUESTION, steps["the board"]) == question
