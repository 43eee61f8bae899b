"""What the board, the status line and the recap say of a day's work."""

import json

import pytest

from tests.support.checks import next_brief, working
from tests.support.other_transcripts import Claude, Rollout
from tests.support.terminal import on_a_terminal
from tests.support.transcripts import Transcript
from threadline.system import clock
from threadline.text import times


def rows(machine, *options, **more):
    return machine.json("board", *options, **more)["threads"]


def standing(machine):
    return {row["repo"]: (row["section"], row["needs"] and row["needs"]["kind"]) for row in rows(machine)}


@pytest.fixture
def day(machine):
    """One repository for each way in which a thread can stand. Returns them by name."""
    names = "waits plain works idle killed overdue blocked asks"
    repos = {name: machine.repo(f"src/{name}", branch=f"fix/{name}") for name in names.split()}
    machine.tl("wait", "CI to go green", cwd=repos["waits"])
    machine.tl("next", "Rehearse the cut-over", cwd=repos["plain"])
    working(machine, repos["works"], "Speed up the export", "a.py")
    working(machine, repos["idle"], "Round the invoices", "a.py").stop("Rounded them.")
    working(machine, repos["killed"], "Trim the image", "a.py").kill()
    machine.tl("wait", "a reply", "--until", "1h", cwd=repos["overdue"], env={"THREADLINE_NOW": yesterday()})
    machine.tl("block", "staging is down", cwd=repos["blocked"])
    asking = working(machine, repos["asks"], "Add single sign-on", "a.py")
    asking.stop("Added the form. Should it be Okta or Entra?")
    asking.end()
    return repos


def yesterday():
    return times.shifted(clock.now(), -times.DAY)


def test_what_needs_me_comes_first_then_work_then_waits(machine, day):
    assert list(standing(machine).items()) == [
        ("asks", ("needs_you", "question")),
        ("blocked", ("needs_you", "blocked")),
        ("overdue", ("needs_you", "overdue")),
        ("killed", ("needs_you", "cut off")),
        ("idle", ("needs_you", "your turn")),
        ("works", ("in_progress", None)),
        ("plain", ("in_progress", None)),
        ("waits", ("waiting", None)),
    ]
    assert [row["repo"] for row in rows(machine) if row["live_clients"] == ["claude"]] == ["idle", "works"]
    for columns in (80, 140):
        text = on_a_terminal(machine, "board", columns=columns, env={"NO_COLOR": "1"})
        assert max(map(len, text.splitlines())) <= columns
        assert all(each in text for each in ("Should it be Okta or Entra?", "asks · fix/asks", "● Claude Code"))

    assert [row["repo"] for row in rows(machine, "--here", cwd=day["plain"])] == ["plain"]
    assert [row["repo"] for row in rows(machine, "--repo", "Waits")] == ["waits"]
    assert len(rows(machine, "--here", cwd=machine.home / "src")) == 8
    assert "there are threads in asks, blocked" in machine.tl("board", "--repo", "nonesuch").stdout

    machine.tl("resolve", "Okta or", "Okta", "--thread", "sign-on")
    assert standing(machine)["asks"] == ("in_progress", None)


def test_the_status_line_has_the_thread_here_and_counts_the_others(machine, day):
    line = machine.tl("statusline", cwd=day["plain"]).stdout
    assert line == "▸ rehearse-the-cut-over · next: Rehearse the cut-over · 4 more need you\n"
    payload = json.dumps({"session_id": "new", "workspace": {"current_dir": str(day["blocked"])}})
    assert "blocked: staging is down · 3 more need you" in machine.tl("statusline", input=payload).stdout
    assert machine.tl("statusline", input="not JSON").stdout == "4 need you\n"


def test_the_status_line_is_empty_with_no_threads_and_never_installed(machine):
    assert machine.tl("statusline").stdout == "" and not machine.threads.exists()
    machine.tl("install")
    assert "statusLine" not in (machine.home / ".claude" / "settings.json").read_text()


def test_many_dives_fold_to_a_count(machine):
    for idea in ("Solar roof", "Sourdough starter", "Local-first engines"):
        machine.tl("dive", idea)
    assert "Sourdough" in machine.tl("board").stdout
    machine.tl("dive", "Property tests")
    text = machine.tl("board").stdout
    assert "Dives and drafts: 4 dives" in text and "Sourdough" not in text


def test_an_empty_board_and_an_unattended_install_offer_backfill(machine, repo):
    Transcript(machine, repo, "fix/login").record("user", "Fix the login")
    for command in ("board", "install"):
        offer = machine.tl(command).stdout
        assert "threadline backfill builds threads from the 1 session" in offer and "backfill --notes" in offer


def test_the_recap_is_by_repository_and_only_of_the_period(machine, repo):
    machine.tl("decide", "no Redis", "ops will not run it", cwd=repo, env={"THREADLINE_NOW": "2026-01-05T10:00Z"})
    session = working(machine, machine.repo("src/billing", branch="fix/pdf"), "Round the invoices", "a.py")
    session.bash("git add -A && git commit -m 'Round half up'")
    session.tl("decide", "integer cents", "floats drift")
    session.tl("next", "Backfill the old invoices")
    session.stop()
    assert machine.tl("recap").stdout.splitlines()[1:] == [
        *("", "billing"),
        "- Round half up (fix/pdf)",
        "  - Done: Round half up",
        "  - Decided: integer cents: floats drift",
        "  - Left: Backfill the old invoices",
    ]
    assert [each["repo"] for each in machine.json("recap", "--since", "2026-01-05")["threads"]] == ["billing", "orders"]
    assert "not a clear time" in machine.tl("recap", "--since", "whenever", code=2).stderr


def test_a_row_counts_its_other_needs_and_a_mere_visit_settles_none(machine, repo):
    working(machine, repo, "Trim the image", "a.py").kill()
    next_brief(machine, repo)
    assert standing(machine) == {"orders": ("needs_you", "cut off")}
    asking = working(machine, repo, "Go on", "a.py")
    asking.stop("Two ways:\n\n1. Pin everything\n2. Use ranges\n\nWhich do you prefer?")
    asking.tl("block", "the registry is down")
    assert "(+1) Which do you prefer? 1. Pin everything 2. Use ranges" in machine.tl("board").stdout


QUESTION = {"questions": [{"question": "Okta or Entra?", "options": [{"label": "Okta"}, {"label": "Entra"}]}]}


@pytest.mark.parametrize("files", [(), ("a.py",)])
@pytest.mark.parametrize(
    ("tool", "arguments", "kind", "text"),
    [
        ("AskUserQuestion", QUESTION, "question", "Okta or Entra?"),
        ("ExitPlanMode", {"plan": "# Sign in with Okta\n\nAdd the form."}, "plan", "Sign in with Okta"),
    ],
)
def test_a_session_that_waits_in_mid_turn_needs_you_edits_or_none(machine, repo, files, tool, arguments, kind, text):
    session = working(machine, repo, "Add single sign-on", *files)
    session.call_tool(tool, arguments)
    board = machine.json("board")
    (waiting,) = [*board["threads"], *board["waiting_sessions"]]
    assert waiting["needs"]["kind"] == kind and text in waiting["needs"]["text"]
    printed = machine.tl("board").stdout
    assert "Needs you" in printed and text in printed and "No open" not in printed


def test_a_running_sessions_question_needs_you_though_it_only_talked(machine):
    session = working(machine, machine.repo("src/shop"), "Why is the orders page slow?")
    session.stop("An index is missing. Shall I add it?")
    assert standing(machine) == {"shop": ("needs_you", "question")}
    session.end()
    assert "Shall I add it?" in machine.tl("show", "slow").stdout


def test_after_a_backfill_of_old_history_the_board_shows_what_was_found(machine, repo):
    Transcript(machine, repo, "fix/login").ask("Fix the login").edit("login.py").say("The login works again now.")
    years_later = {"THREADLINE_NOW": "2030-01-01T00:00:00Z"}
    machine.tl("backfill", env=years_later)
    text = machine.tl("board", env=years_later).stdout
    assert "Fix the login" in text and "No open threads" not in text


def test_resume_warns_of_an_agent_that_is_still_running(machine, repo):
    session = working(machine, repo, "Trim the image", "a.py")
    assert "Claude Code is still running" in machine.tl("resume", "trim", "--print").stderr
    session.end()
    assert machine.tl("resume", "trim", "--print").stderr == ""


def test_a_permission_prompt_needs_you_until_its_tool_has_run(machine, repo):
    session = working(machine, repo, "Trim the image", "a.py")
    call = session.call_tool("Bash", {"command": "docker build ."})
    assert session.hook("permission", "Notification", notification_type="permission_prompt").context == ""
    assert rows(machine)[0]["needs"] == {"kind": "permission", "text": "docker build ."}
    session.tool_returns(call)
    session.tool()
    assert standing(machine) == {"orders": ("in_progress", None)}


def test_install_offers_a_backfill_only_for_a_client_that_none_has_read(machine, repo):
    Claude(machine, repo).request("Fix the cart").edit("a.py")
    Claude(machine, repo).request("hello")
    assert "from the 2 sessions" in machine.tl("install").stdout
    machine.tl("backfill")
    assert "backfill" not in machine.tl("install").stdout
    Rollout(machine, repo).request("Fix the banner").edit(repo / "b.py")
    assert "from the 1 session" in machine.tl("install").stdout


def test_show_keeps_an_answer_after_an_agent_has_worked_on(machine, repo):
    machine.tl("ask", "Okta or Entra?", cwd=repo)
    machine.tl("resolve", "Okta or Entra", "Okta, as ops prefer", cwd=repo)
    session = machine.session(repo)
    assert "as ops prefer" in session.start().context
    session.prompt("Go on")
    session.edit("login.py")
    session.stop("The login is wired up.")
    session.end()
    assert "as ops prefer" not in machine.tl("brief", "--agent", cwd=repo).stdout
    assert "as ops prefer" in machine.tl("show", cwd=repo).stdout
