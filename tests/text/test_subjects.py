import pytest

from threadline.text.subjects import most_alike, stands_alone

LEANS = [
    "go on",
    "ok, keep going please",
    "go with option 2",
    "2",
    "/review",
    "the second one",
    "yes, and keep the old endpoint for a week",
    "3 looks good, can you have a go at that one please",
    "now commit and push it",
    "Codex hit its usage limit, take over",
    "sigue",
    "continúa por favor",
    "vamos con la opción 2",
    "mach weiter",
    "nimm Option 2",
    "vas-y, continue",
    "продолжай",
    "давай дальше",
    "好的，继续",
    "用第二个方案",
    "続けてください",
    "계속해 주세요",
    "devam et",
]
STANDS = [
    "add dark mode",
    "dark mode",
    "fix wingman",
    "review PR 227",
    "look at src/cursor.py",
    "ABC-12",
    "/deploy-staging",
    "añade un modo oscuro",
    "Füge einen dunklen Modus hinzu",
    "ajoute une page de connexion sécurisée",
    "добавь тёмную тему",
    "添加深色模式",
    "다크 모드 추가",
]


@pytest.mark.parametrize("request_", LEANS)
def test_a_request_with_no_subject_cannot_stand_alone(request_):
    assert not stands_alone(request_)


@pytest.mark.parametrize("request_", STANDS)
def test_a_request_that_names_its_work_stands_alone(request_):
    assert stands_alone(request_)


WORK = {
    "theme": "Add a dark theme with a toggle in the header",
    "logo": "Put the logo in the header",
    "totals": "Show totals on the invoice page",
}


def test_texts_are_ranked_by_the_subjects_that_they_share():
    assert most_alike("The dark theme toggle in the header overlaps the logo", WORK) == ["theme", "logo"]


def test_nothing_is_alike_by_one_word_of_many_or_by_words_that_any_task_has():
    assert most_alike("Send a weekly digest of unpaid invoice reminders by mail", WORK) == []
    assert most_alike("add a page and fix the tests", WORK) == []


def test_an_address_is_alike_only_as_a_whole():
    issues = {str(number): f"Look at https://github.com/acme/web-shop/issues/{number}" for number in (46, 63)}
    assert most_alike("take a look at https://github.com/acme/web-shop/issues/70", issues) == []
    assert most_alike("take a look at https://github.com/acme/web-shop/issues/63.", issues) == ["63"]
