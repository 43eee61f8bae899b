"""What the writer does to a field that nobody declared."""

from threadline.events import redactions
from threadline.features.privacy.unwanted import Unwanted
from threadline.store import writer

TOKEN = "ghp_" + "a1B2" * 9


def test_an_unknown_text_field_is_scrubbed_and_its_secrets_counted():
    draft = {"type": "note", "text": "plain", "hint": f"use {TOKEN}", "hints": ["none", TOKEN], "tries": 2}
    [event] = writer.stamped([draft], "")
    assert (event["hint"], event["hints"], event["tries"]) == ("use [secret]", ["none", "[secret]"], 2)
    assert writer.without_secrets(draft)[1] == 2


def test_a_name_or_a_path_is_written_as_it_is():
    draft = {"type": "heartbeat", "session": "s", "branch": TOKEN, "files": [f"/repo/{TOKEN}"]}
    assert writer.without_secrets(draft) == (draft, 0)


def test_an_unknown_text_field_can_be_redacted():
    [event] = writer.stamped([{"type": "note", "text": "plain", "hint": "ask Mallory", "hints": ["Mallory"]}], "")
    cut = redactions.cut_for(event, Unwanted("Mallory").spans, "run")
    [healed] = redactions.apply_redactions([event], [cut])
    assert (healed["hint"], healed["hints"]) == ("ask [redacted]", ["[redacted]"])
