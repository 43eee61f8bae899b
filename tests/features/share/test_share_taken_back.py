"""What the sender took back, or keeps private, does not return through a timeline, a summary or a merge."""

import json

import pytest

from tests.support.sharing import CHANNEL, DM

FINDING = "The login collisions come from mixed case addresses in the accounts table."
BLAME = "the login collisions were caused by Zebulon being careless"


@pytest.fixture
def session(machine, repo):
    session = machine.session(repo)
    session.start()
    session.prompt("Fix the login")
    session.edit("login.py")
    session.stop(FINDING)
    return session


def shared(session):
    return session.json("export", "--share")


def test_the_timeline_quotes_only_what_is_in_force(session):
    for args in (
        ("set", "next", "ask Zebulon"),
        ("set", "next", "verify it live"),
        ("set", "goal", "replace Zebulon"),
        ("set", "goal", ""),
        ("decide", "blame Zebulon", "he is away"),
        ("resolve", "blame Zebulon"),
        ("decide", "use Zebulon's patch", "it exists"),
        ("decide", "lower the case", "it is simpler", "--replaces", "use Zebulon's patch"),
        ("block", "Zebulon broke staging"),
        ("resolve", "Zebulon broke staging"),
        ("ask", "Is Zebulon leaving?"),
        ("undo",),
    ):
        session.tl(*args)
    document = shared(session)
    assert [each["title"] for each in document["timeline"]] == [
        "decided: lower the case",
        "next: verify it live",
        "started",
    ]
    assert "Zebulon" not in json.dumps(document)
    assert "withdrew: blame Zebulon" in json.dumps(session.json("export")["timeline"])


@pytest.mark.parametrize(
    ("entry", "taking_back"),
    [
        (f"note '{BLAME}'", ["undo"]),
        (f"set summary '{BLAME}'", ["undo"]),
        (f"decide '{BLAME}' logs", ["resolve", BLAME]),
    ],
)
def test_a_summary_leaves_out_the_turn_that_recorded_what_was_taken_back(session, entry, taking_back):
    session.prompt("Record it")
    session.bash(f"threadline {entry}")
    session.stop("I recorded that careless Zebulon caused the collisions at login.")
    assert "Zebulon" in json.dumps(shared(session)["resources"])
    session.tl(*taking_back)
    said = json.dumps(shared(session))
    assert FINDING in said and "Zebulon" not in said


def test_a_summary_does_not_bring_back_redacted_text(machine, session):
    session.prompt("Go on")
    session.stop(f"I found that {BLAME}.")
    session.tl("note", BLAME)
    session.tl("redact", machine.thread_ids()[0], "Zebulon", "--yes")
    assert "Zebulon" not in json.dumps(shared(session))


def test_a_summary_leaves_out_a_turn_about_a_direct_message_that_was_never_linked(session):
    session.record("user", f"Read {DM}")
    session.record("assistant", [{"type": "text", "text": f"She says that {BLAME}."}])
    said = json.dumps(shared(session))
    assert FINDING in said and "Zebulon" not in said


@pytest.mark.parametrize("order", [1, -1])
def test_a_link_that_is_private_in_one_parent_is_private_after_a_merge(machine, order):
    first, second = (machine.json("dive", title)["thread"] for title in ("pay review", "billing"))
    machine.tl("link", CHANNEL, "--reach", "private", "--thread", first)
    machine.tl("link", CHANNEL, "--thread", second)
    merged = machine.json("merge", *[first, second][::order])["thread"]
    assert CHANNEL not in machine.tl("export", merged, "--share", "--json").stdout
    machine.tl("link", CHANNEL, "--reach", "mcp", "--thread", merged)
    assert CHANNEL in machine.tl("export", merged, "--share", "--json").stdout


def test_an_earlier_version_keeps_back_what_was_linked_as_private_later(machine):
    thread = machine.json("dive", "pay review")["thread"]
    machine.tl("decide", f"as agreed in {CHANNEL}", "it is fair", "--thread", thread)
    machine.tl("link", CHANNEL, "--reach", "private", "--thread", thread)
    assert (
        machine.json("export", thread, "--share", "--version", "2")["decisions"][0]["what"] == "as agreed in [removed]"
    )


def test_a_version_from_before_a_merge_goes_out_under_the_title_and_not_the_id(machine):
    first, second = (machine.json("dive", title)["thread"] for title in ("see /home/ana/pay", "billing"))
    machine.tl("decide", "raise it", "it is fair", "--thread", first)
    merged = machine.json("merge", first, second)["thread"]
    assert machine.json("export", merged, "--share", "--version", "1")["title"] == "see [local path] + billing"


def test_an_earlier_version_leaves_out_what_has_since_been_undone(machine):
    thread = machine.json("dive", "pay review")["thread"]
    machine.tl("decide", "raise it", "it is fair", "--thread", thread)
    machine.tl("next", "dismiss Zebulon", "--thread", thread)
    machine.tl("decide", "blame Zebulon", "he is away", "--thread", thread)
    for _ in range(2):
        machine.tl("undo", "--thread", thread)
    machine.tl("resolve", "raise it", "--thread", thread)
    copy = machine.tl("export", thread, "--share", "--version", "4", "--json").stdout
    assert "raise it" in copy and "Zebulon" not in copy
    assert "blame Zebulon" in machine.tl("export", thread, "--version", "4", "--json").stdout


def test_a_graduated_project_commits_no_private_link(machine):
    thread = machine.json("dive", "pay review")["thread"]
    for url in (CHANNEL, "https://www.rfc-editor.org/rfc/rfc5321"):
        machine.tl("link", url, "--thread", thread)
    machine.tl("graduate", thread, machine.home / "project")
    plan = (machine.home / "project/PLAN.md").read_text()
    assert "rfc5321" in plan and "slack" not in plan


def test_git_does_not_bring_back_what_was_redacted(machine, repo, session):
    session.bash("git add -A && git commit -m 'Let Zebulon log in'")
    session.edit("Zebulon.csv")
    session.stop()
    assert "2 unpushed commits: Let Zebulon log in" in json.dumps(shared(session))
    machine.tl("redact", machine.thread_ids()[0], "Zebulon", "--yes")
    going_out = json.dumps(shared(session))
    assert "2 unpushed commits. 1 uncommitted file." in going_out and "Zebulon" not in going_out


def test_a_commit_that_the_log_does_not_have_is_only_counted(machine, repo, session):
    session.bash("git add -A && git commit -m 'Lower the case'")
    session.stop()
    session.end()
    machine.commit(repo, "copied.py", message="Copy Zebulon's logic")
    going_out = json.dumps(machine.json("export", "--share", cwd=repo))
    assert "3 unpushed commits: Lower the case; and 2 more." in going_out and "Zebulon" not in going_out
