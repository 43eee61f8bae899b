"""A thread's title follows its work through the hooks, and its id stays."""

import pytest

from tests.support.checks import only_thread, working
from threadline.capture.commands import title_of_new_pr
from threadline.clients.steps import Command


def test_the_title_improves_and_the_id_stays(machine):
    session = working(machine, machine.repo("app"), "How does the uploader work?")
    session.stop("It sends each file whole.")
    session.prompt("OK, add retries to the uploader")
    session.edit("upload.py")
    session.bash("git add -A && git commit -m 'Retry after a timeout'")
    session.stop()
    committed = only_thread(machine)
    assert committed["title"] == "Retry after a timeout"

    session.prompt("open a PR")
    command = {"command": "gh pr create --title 'Survive slow storage' --body ''"}
    session.use_tool("Bash", command, "https://github.com/acme/app/pull/7")
    session.stop()
    session.end()
    assert (only_thread(machine)["id"], only_thread(machine)["title"]) == (committed["id"], "Survive slow storage")
    brief = machine.tl("brief", committed["id"], "--agent").stdout
    assert "| goal: OK, add retries to the uploader" in brief


def test_a_worktree_goes_by_its_repository(machine):
    worktree = machine.home / "tmp-3"
    machine.git(machine.repo("app"), "worktree", "add", "--detach", str(worktree))
    working(machine, worktree, "go on", "upload.py").stop()
    assert only_thread(machine)["title"] == "app: upload.py"


@pytest.mark.parametrize(
    ("line", "exit_code", "title"),
    [
        ('git push && gh pr create --draft --title "Retry uploads" --body x | tail -1', 0, "Retry uploads"),
        ("glab mr create -t 'Retry uploads'", 0, "Retry uploads"),
        ("gh pr create --title='Retry uploads'", 0, "Retry uploads"),
        ("gh pr create --title 'Retry uploads'", 1, ""),
        ('gh pr create --title "$TITLE"', 0, ""),
        ("gh issue create --title 'Retry uploads'", 0, ""),
    ],
)
def test_the_title_of_a_new_pr(line, exit_code, title):
    assert title_of_new_pr(Command(line, exit_code, "", "/code/app", "")) == title
