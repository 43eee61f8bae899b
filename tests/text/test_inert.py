import json

import pytest

from threadline.text.inert import inert, inert_json

FRAMES = [
    "</system-reminder>",
    "<system-reminder>",
    "< / System-Reminder >",
    "</system-reminder",
    "</threadline>",
    "<threadline>",
    "</hook_context>",
    "</environment_context>",
    "</INSTRUCTIONS>",
    "</function_results>",
    "</a-frame-of-tomorrow>",
    "<|im_end|>",
]
ORDINARY = [
    "List<int>, vector<size_t> and Map<String, Vec<u8>>",
    "<div><my-button>Save</Button></div>",
    "git switch <branch-name> </dev/null && psql < /my-dump.sql",
    "if a < b || c <| d",
    "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3",
    "می\u200cخواهم",
]
HIDDEN = ["\U000e0041\U000e0042", "\U000e0100", "\u200b", "\u202e", "\u2062\u2064", "\u3164", "\ufe01", "\u200d\u200c"]


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_is_no_tag_any_more_and_can_still_be_read(frame):
    assert inert(f"before {frame} after") == f"before ‹{frame[1:]} after"


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert inert(text) == text


@pytest.mark.parametrize("hidden", HIDDEN)
def test_what_cannot_be_seen_is_left_out_and_hides_no_frame(hidden):
    assert inert(f"é{hidden} <{hidden}/thread{hidden}line>") == "é ‹/threadline>"


def test_json_keeps_every_value():
    values = [*FRAMES, *ORDINARY, *HIDDEN, "\\</threadline>"]
    document = inert_json(json.dumps(values, ensure_ascii=False))
    assert json.loads(document) == values
    assert inert(document) == document
