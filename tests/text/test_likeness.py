import pytest

from threadline.text.likeness import is_go_on, like_request, titles_match

KNOWN = [
    "Orders API upgrade",
    "Verify live login collisions before shipping the held login fix",
    "held the login fix: staging audit was stale",
]


@pytest.mark.parametrize(
    "text",
    [
        *("go on", "Continue.", "ok keep going", "where were we?", "pick up where we left off", "do the next step"),
        *("let's continue from yesterday", "what's next?", "please carry on", "继续"),
    ],
)
def test_a_plain_go_on(text):
    assert is_go_on(text)


@pytest.mark.parametrize("text", ["", "hi", "continue the billing export", "upgrade Next", "go on to the docs", "stop"])
def test_a_request_of_its_own(text):
    assert not is_go_on(text)


@pytest.mark.parametrize(
    ("request_", "known"),
    [
        ("check the live login collisions", KNOWN),
        ("back to the orders API, the pagination part", KNOWN),
        ("finish the login fix", KNOWN),
        ("rerun the staging audit", KNOWN),
        ("more on ABC-12", ["ABC-12 checkout"]),
        ("the parser test still fails", ["fix the failing parser test"]),
        ("fix the parser test", ["Fix the parser test"]),
    ],
)
def test_a_request_that_continues(request_, known):
    assert like_request(request_, known)


@pytest.mark.parametrize(
    ("request_", "known"),
    [
        ("fix the parser test", ["fix the login test"]),
        ("add tests for billing", ["add tests for search"]),
        ("add rate limiting to search", ["add rate limiting to login"]),
        ("fix the user profile avatar test", ["fix the user profile email test"]),
        ("ABC-13 checkout totals", ["ABC-12 checkout totals"]),
        ("add a dark mode to the login page", KNOWN),
        ("add a login page", KNOWN),
        ("fix the tests", ["fix the tests"]),
        ("", KNOWN),
        ("login collisions", []),
    ],
)
def test_a_request_that_does_not(request_, known):
    assert not like_request(request_, known)


@pytest.mark.parametrize(
    ("a", "b", "match"),
    [
        ("Fix login redirect loop", "Debug the login redirect loop", True),
        ("Orders API upgrade", "Upgrading the orders API client", True),
        ("Fix the login test", "Fix login tests", True),
        ("Fix the login test", "Fix the parser test", False),
        ("Add CSV export for orders", "Add CSV export for invoices", False),
        ("Fix bug", "Fix bug", False),
        ("", "", False),
    ],
)
def test_titles(a, b, match):
    assert titles_match(a, b) == titles_match(b, a) == match


@pytest.mark.parametrize("opening", ["continue with", "proceed with", "go on with", "back to"])
def test_any_way_to_ask_to_resume_will_do(opening):
    assert like_request(f"{opening} the importer", ["Make the CSV importer resumable"])
