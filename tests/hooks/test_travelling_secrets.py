"""A word that only could be a password stays in its thread, and goes nowhere else."""

from tests.support.checks import only_thread, working
from threadline.features.share.outgoing import Cleaner, Own

WORD = "Invoice2026"


def test_it_is_in_no_id_or_title_but_stays_in_the_request(machine, repo):
    working(machine, repo, f"Import the archive, {WORD} opens it", "importer.py").stop("Imported.")
    thread = only_thread(machine)
    assert thread["id"].startswith("import-the-archive-opens-it-")
    assert thread["title"] == "Import the archive, [secret] opens it"
    assert WORD in thread["evidence"]["first_request"]


def test_a_title_that_was_given_is_kept_but_not_in_the_id(machine):
    assert machine.json("new", f"Unpack {WORD} again")["thread"].startswith("unpack-again-")
    assert only_thread(machine)["title"] == f"Unpack {WORD} again"


def test_a_branch_keeps_its_name_in_an_id(machine):
    assert machine.json("new", "fix-harbour-2024")["thread"].startswith("fix-harbour-2024-")


def test_it_is_not_listed_to_a_session_in_another_repository(machine, repo):
    machine.tl("next", f"see whether {WORD} opens the archive", cwd=repo)
    garden = machine.repo("garden")
    told = machine.session(garden).start().context + machine.tl("brief", "--agent", cwd=garden).stdout
    assert "see whether [secret] opens the archive" in told
    assert WORD.lower() not in told.lower()


def test_a_decision_is_recalled_with_it_only_in_its_own_repository(machine, repo):
    machine.tl("decide", "ruled out Redis for the session store", f"ops said {WORD} stopped working", cwd=repo)
    machine.tl("close", cwd=repo)
    request = "Let's move the session store to Redis"
    assert f"ops said {WORD} stopped" in machine.session(repo).prompt(request).context
    assert "ops said [secret] stopped" in machine.session(machine.home).prompt(request).context


def test_it_is_not_shared():
    assert Cleaner(Own())(f"{WORD} opens the archive") == "[secret] opens the archive"
