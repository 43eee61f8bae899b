import pytest

from threadline.sessions.continuing import continues, is_another_task
from threadline.sessions.routing import CLEARLY, NO, PERHAPS
from threadline.threads.thread import Thread

BANNER = ["Add a cookie banner", "The banner sits at the bottom, with an Accept button.", "banner.js"]


@pytest.mark.parametrize(
    ("request_", "is_another"),
    [
        ("Now upgrade the image pipeline to sharp 0.34", True),
        ("Forget that. Send a weekly digest by mail", True),
        ("Aktualisiere die Bildverarbeitung auf sharp", True),
        ("Make the cookie banner's button bigger", False),
        ("no, use the brand colours and rounded corners", False),
        ("that broke the layout on small phones", False),
        ("translate it into French and German", False),
        ("why does Safari block third-party scripts?", False),
        ("now push and open a PR", False),
        ("weiter so", False),
    ],
)
def test_another_task_is_an_order_about_something_else(request_, is_another):
    assert is_another_task(request_, BANNER) == is_another


@pytest.mark.parametrize(
    ("asked", "surely"),
    [
        ([], PERHAPS),
        (["hi", "go on"], PERHAPS),
        (["use Postgres"], PERHAPS),
        (["finish the resumable importer"], CLEARLY),
        (["hi"], NO),
        (["go on", "add a dark theme"], NO),
        (["don't continue that"], NO),
        (["use a dark theme"], NO),
    ],
)
def test_how_surely_a_session_continues_a_thread(asked, surely):
    thread = Thread("importer")
    thread.first_request = "Make the importer resumable"
    thread.last_words = thread.asked = "Shall the cursor go in Postgres or in a file?"
    assert continues(thread, asked, "", "2026-07-31T12:00:00.000Z")[0] == surely
