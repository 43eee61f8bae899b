import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadline.services.html import decoded, read
from threadline.text.urls import found_in, page_key


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("see https://a.example/x, then http://b.example.", ["https://a.example/x", "http://b.example"]),
        ("(https://a.example/Rust_(language))", ["https://a.example/Rust_(language)"]),
        ("[it](https://a.example/x) <HTTPS://b.example/y>", ["https://a.example/x", "HTTPS://b.example/y"]),
        ("file:///x ftp://a.example https:// a.example", []),
    ],
)
def test_addresses_in_text(text, urls):
    assert found_in(text) == urls


def test_one_key_for_each_page():
    key = page_key("https://a.example/Post?id=1&page=2")
    assert page_key("http://WWW.a.example/Post/?utm_source=hn&page=2&fbclid=x&id=1&ref=rss#comments") == key
    assert key not in map(page_key, ("https://a.example/Post?id=2&page=2", "https://a.example/post?id=1&page=2"))
    assert page_key("https://a.example/#/one") != page_key("https://a.example/#/two")


def test_a_page_gives_its_title_description_and_visible_text():
    html = """<title> Fish &amp;\n chips\x1b </title><meta property="og:description" content="Fried">
    <script>hidden()</script><svg><title>icon</title></svg><p>One</p><p>t<b>w</b>o"""
    assert read(html) == ("Fish & chips", "Fried", "One two")


@pytest.mark.parametrize(
    ("body", "charset"),
    [("Привет".encode("koi8-r"), "koi8-r"), ("<meta charset=cp1251>Привет".encode("cp1251"), None)],
)
def test_a_page_is_read_in_its_declared_encoding(body, charset):
    assert read(decoded(body, charset)).text == "Привет"


@given(st.lists(st.sampled_from(["<", "<![", "<title>", "&#", "https://", ">", "[", "/", "?"]) | st.text(max_size=4)))
def test_any_text_can_be_read(parts):
    text = "".join(parts)
    assert not any("\n" in part for part in (*read(text), *map(page_key, found_in(text))))
