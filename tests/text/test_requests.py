import pytest

from threadline.text.requests import kind_of, picks_an_item, tickets_in, title_in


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


@pytest.mark.parametrize("request_", ["2", "b", "option c", "2 spaces", "the latter", "just do the first one"])
def test_a_request_that_only_picks_an_item(request_):
    assert picks_an_item(request_)


@pytest.mark.parametrize("request_", ["", "go on", "retry the upload 3 times", "put the invoice first in the list"])
def test_a_request_that_picks_none(request_):
    assert not picks_an_item(request_)
