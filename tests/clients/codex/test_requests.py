import pytest

from tests.support.other_transcripts import Rollout, reader_of, told
from threadline.clients.codex.requests import answer_in, steps_of

FILES = "# Files mentioned by the user:\n\n## shot.png: /tmp/shot.png\n\n"
SELECTION = "# Context from my IDE setup:\n\n## Active selection of the file:\n## My request:\nx = 1\n"


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        (f"{FILES}## My request:\nFix it", "Fix it"),
        (f"\n{FILES}## My request for Codex:\nDrop\n## My request:\nfrom titles", "Drop\n## My request:\nfrom titles"),
        (f"{SELECTION}## My request for Codex:\nFix it", "Fix it"),
        ('<in-app-browser-context source="ui">\nurl\n</in-app-browser-context>\n## My request:\nFix it', "Fix it"),
        ("# Diff comments:\n\n## Comment 1\nFile: a.py\nComment:\ninline this\n\n## My request:\n", "inline this"),
        ("[$tidy](/skills/tidy/SKILL.md) the importer", "$tidy the importer"),
        ("Automation: Nightly\nAutomation ID: n\nLast run: never\n\nBump the pins", "Bump the pins"),
        ("<codex_delegation><source_thread_id>1</source_thread_id><input>Scan</input></codex_delegation>", "Scan"),
        ("Titles show\n## My request for Codex:\nat the top", "Titles show\n## My request for Codex:\nat the top"),
        ("<heartbeat> is logged twice", "<heartbeat> is logged twice"),
        ("<task>Fix it</task>", "<task>Fix it</task>"),
    ],
)
def test_only_what_was_typed_is_a_request(sent, typed):
    assert told(steps_of(sent)) == [("UserMessage", typed)]


def test_notices_replies_and_plans_are_steps_of_their_own():
    reply = '<send_user_message_question_reply>[{"question":"Ship?","answer":"No"}]</send_user_message_question_reply>'
    assert told(steps_of(reply)) == [("Answered", "Ship?", "No")]
    assert told(steps_of("<heartbeat>\n<instructions>Look again</instructions>\n</heartbeat>")) == [("Woken",)]
    plan = told(steps_of("PLEASE IMPLEMENT THIS PLAN:\n# Cursor\nStore it"))
    assert plan == [("UserMessage", "Cursor"), ("Plan", "# Cursor\nStore it")]


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ('Pushed.\n\n::git-stage{cwd="/a}"} ::git-push{cwd="/a" branch="b"}', "Pushed."),
        ("Done.\n<oai-mem-citation>\nMEMORY.md:1\n</oai-mem-citation>", "Done."),
        ('::code-comment{title="Off by one" body="It skips a row." file="a.py"}', "- Off by one: It skips a row."),
        ("It strips `::git-commit{}` and std::vector{1}", "It strips `::git-commit{}` and std::vector{1}"),
        ("```css\n::before{color: red}\n```", "```css\n::before{color: red}\n```"),
    ],
)
def test_an_apps_directives_are_no_part_of_an_answer(answer, shown):
    assert answer_in(answer) == shown


def test_a_goal_is_a_request_once_and_the_agents_own_is_none(machine, repo):
    def goal(objective, status="active", **fields):
        rollout.event("thread_goal_updated", goal={"objective": objective, "status": status}, **fields)

    rollout = Rollout(machine, repo)
    goal("Move the tables")
    rollout.request("/goal Move the tables").answer("Begun.")
    goal("Move the tables", "paused")
    rollout.request("Fix the index")
    goal("Make the index fast", turnId="2")
    assert [step[1] for step in told(reader_of(rollout).read({})[0])] == ["Move the tables", "Begun.", "Fix the index"]
