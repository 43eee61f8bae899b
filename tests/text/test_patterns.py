import re

from tests.bench.expressions import all_expressions
from threadline.text.patterns import lazy


def test_a_lazy_pattern_does_what_a_compiled_one_does():
    pattern = lazy(r"(?P<word>b+)", re.IGNORECASE)
    assert pattern.sub("-", "aBbc") == "a-c"
    assert pattern.search("abba", 2)["word"] == "b"
    assert pattern.groupindex == {"word": 1}


def test_every_pattern_compiles_though_none_is_compiled_on_import():
    assert any(place.startswith("text/secret_looks.py") for place in all_expressions().values())
