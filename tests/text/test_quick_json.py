"""The quick stand-ins for `json` and `functools` behave as the standard ones."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.machine import PROJECT
from threadline.text import quick_json

PLAIN = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
DATA = st.recursive(PLAIN, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=10)


@given(DATA)
def test_it_writes_and_reads_as_json_does(value):
    assert quick_json.dumps(value) == json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    assert quick_json.dumps(value, ascii_only=True, compact=False, sort_keys=True) == json.dumps(value, sort_keys=True)
    assert quick_json.loads(f" {json.dumps(value)}\n") == quick_json.loads(json.dumps(value)) == value


@pytest.mark.parametrize("text", ["", "{", '{"a":1}x', '{"a":NaN}', '"\t"', '{"a":1,}'])
def test_bad_text_is_a_value_error_even_before_json_is_loaded(machine, text):
    script = (
        "from threadline.text.quick_json import loads\ntry: loads(sys.argv[2])\nexcept ValueError: print('refused')"
    )
    start = "import sys; sys.path.append(sys.argv[1])\n"
    assert machine.run(sys.executable, "-I", "-S", "-c", start + script, PROJECT, text).stdout == "refused\n"
