import pytest

from threadline.text.fingerprints import fingerprint, without


@pytest.mark.parametrize(
    ("words", "said", "left"),
    [
        ("hunter2", "hunter2, then xhunter2", "[redacted], then x[redacted]"),
        ("Acme  Ltd\n", "bill Acme\n Ltd", "bill [redacted]"),
        ("秘密", "これは秘密です", "これは[redacted]です"),
        ("hunter2", "Hunter2\nstays", "Hunter2\nstays"),
        ("hunter2", "", ""),
    ],
)
def test_text_is_taken_out_by_its_fingerprint(words, said, left):
    assert without(said, [fingerprint(words)]) == left
