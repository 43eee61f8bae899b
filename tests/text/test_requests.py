import pytest

from threadline.text.requests import kind_of, tickets_in, title_in


@pytest.mark.parametrize(
    ("request_", "kind"),
    [
        ("Make the importer resumable", "order"),
        ("no, don't", "order"),
        ("why not use a queue?", "order"),
        ("yes", "assent"),
        ("go on", "assent"),
        ("thanks!", "courtesy"),
        ("why does it fail now?", "question"),
        ("btw what does git rerere do?", "general"),
    ],
)
def test_kinds(request_, kind):
    assert kind_of(request_) == kind


@pytest.mark.parametrize("request_", ["7", "ship it", "hi", "/review", "review again", "commit and push", "$ make all"])
def test_a_request_that_names_no_work_is_no_title(request_):
    assert title_in(request_) == ""


def test_a_title_is_the_first_line_that_names_the_work():
    assert title_in("hi\ncan you add CSV export to invoices") == "Add CSV export to invoices"


def test_a_question_about_a_ticket_does_not_claim_it():
    assert tickets_in("PAY-412: store the status of each refund") == ["PAY-412"]
    assert tickets_in("what is the status of PAY-412?") == []
