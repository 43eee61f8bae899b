"""One history gives the same threads, whether hooks saw it or backfill found it."""

import os
import shutil

import pytest

from tests.support.checks import hook_errors
from tests.support.session import Session

TOTALS, THEME = "Show totals on the invoice page", "Add a dark theme with a toggle"
OPTIONS = "There are two ways:\n1. Keep a file.\n2. Keep a row in `import_cursors`.\nWhich do you want?"


class SessionOnABranch(Session):
    """Its records name the branch, as the client's do."""

    def record(self, kind, content, **fields):
        branch = (self.cwd / ".git/HEAD").read_text().strip().removeprefix("ref: refs/heads/")
        super().record(kind, content, gitBranch=branch, **fields)


class History:
    """Plays sessions through the hooks, one after the other."""

    def __init__(self, machine):
        self.machine = machine
        self.repo = machine.repo("src/shop")
        self.sessions = []

    def start(self, source="startup", **options):
        self.sessions.append(SessionOnABranch(self.machine, self.repo, **options))
        self.sessions[-1].start(source)

    def turn(self, request, *files, commit=False, answer="It is in."):
        session = self.sessions[-1]
        session.prompt(request)
        for file in files:
            session.edit(file)
        if commit:
            session.bash(f"git add -A && git commit -m 'Change {files[0]}'")
        session.stop(answer)

    def end(self):
        self.sessions[-1].end()

    def session(self, *turn, **options):
        self.start()
        self.turn(*turn, **options)
        self.end()

    def git(self, *arguments):
        self.machine.git(self.repo, *arguments)

    def threads(self):
        """Each as the numbers of its sessions, and its files."""
        ids = [session.id for session in self.sessions]
        shown = [self.machine.json("show", thread) for thread in self.machine.thread_ids()]
        return sorted(
            (sorted(ids.index(session["id"]) for session in thread["sessions"]), sorted(thread["evidence"]["files"]))
            for thread in shown
        )


def shared_files_join_nothing(history):
    history.session(TOTALS, "page.py", "views.py", commit=True)
    history.session(THEME, "page.py", "views.py", commit=True)
    return [([0], ["page.py", "views.py"]), ([1], ["page.py", "views.py"])]


def go_on_means_the_latest_and_a_like_request_its_own(history):
    history.session(TOTALS, "totals.py")
    history.session(THEME, "theme.css")
    history.session("mach weiter", "toggle.js")
    history.session("finish the invoice totals", "rounding.py")
    return [([0, 3], ["rounding.py", "totals.py"]), ([1, 2], ["theme.css", "toggle.js"])]


def go_on_passes_over_finished_work_for_work_with_a_step_left(history):
    history.session(TOTALS, "totals.py", answer="The totals show. Next: round them to cents.")
    history.start()
    history.turn("Fix the typo in the pricing footer", "pricing.html")
    history.sessions[-1].bash("git add pricing.html && git commit -m 'Fix a typo'")
    history.sessions[-1].stop("Fixed and committed.")
    history.end()
    history.session("go on", "rounding.py")
    return [([0, 2], ["rounding.py", "totals.py"]), ([1], ["pricing.html"])]


def work_follows_a_conversation(history):
    history.session("How could we make the importer resumable?", answer=OPTIONS)
    history.session("go with option 2", "cursor.py")
    return [([0, 1], ["cursor.py"])]


def a_plan_is_accepted_with_a_cleared_context(history):
    history.start()
    planning = history.sessions[0]
    plan = "# Status notifications\n\nPrint a message when a review starts."
    planning.prompt("I cannot see whether the background reviewer is running")
    planning.use_tool("ExitPlanMode", {"plan": plan}, "The user doesn't want to proceed with this tool use.", True)
    planning.record("user", [{"type": "text", "text": "[Request interrupted by user for tool use]"}])
    planning.end("clear")
    history.start("clear", process=planning.process)
    pointer = f"If you need specific details from before, read the full transcript at: {planning.transcript}"
    history.turn(f"Implement the following plan:\n\n{plan}\n\n{pointer}", "notify.py")
    history.end()
    return [([0, 1], ["notify.py"])]


def work_is_branched_by_hand(history):
    history.session(TOTALS, "totals.py")
    history.git("switch", "-c", "sums")
    history.git("add", "-A")
    history.git("commit", "-m", "By hand")
    history.session("Write the release notes", "notes.md")
    history.git("switch", "-c", "theme", "main")
    history.session(THEME, "theme.css")
    return [([0, 1], ["notes.md", "totals.py"]), ([2], ["theme.css"])]


def work_goes_on_on_a_new_branch(history):
    history.session(TOTALS, "totals.py")
    history.git("switch", "-c", "sums")
    history.session("go on", "rounding.py")
    return [([0, 1], ["rounding.py", "totals.py"])]


def one_session_does_two_tasks(history):
    history.start()
    history.turn("Fix the typo in the pricing footer", "pricing.html", commit=True)
    history.turn("Now add a cookie banner", "banner.js", commit=True)
    history.turn("Make its button bigger", "banner.css")
    history.end()
    return [([0], ["banner.css", "banner.js"]), ([0], ["pricing.html"])]


def a_follow_up_of_an_earlier_session_is_no_new_task(history):
    history.session("Show totals and discount codes on the invoice page", "totals.py")
    history.start()
    history.turn("go on", "rounding.py", commit=True)
    history.turn("Validate discount codes for every invoice", "check.py")
    history.end()
    return [([0, 1], ["check.py", "rounding.py", "totals.py"])]


@pytest.mark.parametrize(
    "play",
    [
        shared_files_join_nothing,
        go_on_means_the_latest_and_a_like_request_its_own,
        go_on_passes_over_finished_work_for_work_with_a_step_left,
        work_follows_a_conversation,
        a_plan_is_accepted_with_a_cleared_context,
        work_is_branched_by_hand,
        work_goes_on_on_a_new_branch,
        one_session_does_two_tasks,
        a_follow_up_of_an_earlier_session_is_no_new_task,
    ],
)
def test_hooks_and_backfill_give_the_same_threads(machine, play):
    history = History(machine)
    try:
        expected = play(history)
    finally:
        for session in history.sessions:
            session.kill()
    assert history.threads() == expected and hook_errors(machine) == []

    shutil.rmtree(machine.store)
    for session in history.sessions:
        os.utime(session.transcript, (session.transcript.stat().st_mtime - 3600,) * 2)  # or it may be running
    machine.tl("backfill")
    assert history.threads() == expected
