import pytest

from threadline.text.orders import orders_a_change


@pytest.mark.parametrize("lead_in", ["", "OK, now ", "also ", "hey ", "btw ", "Oh, ", "Well, could you please "])
def test_an_order_is_one_whatever_leads_into_it(lead_in):
    assert orders_a_change(f"{lead_in}add retries to the upload")


@pytest.mark.parametrize("request_", ["fix that", "also fix them", "fix all the tests", "how does the upload retry?"])
def test_a_question_and_an_order_that_leans_on_earlier_words_are_none(request_):
    assert not orders_a_change(request_)
