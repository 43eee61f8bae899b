import gzip

import pytest

from tests.support.web import Web
from threadline.services.web import get
from threadline.text.errors import ThreadlineError


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Web() as server:
        yield server


def redirect(web, path, target):
    return web.serve(path, "", status=302, headers={"Location": target})


def test_follows_a_relative_redirect_from_an_address_in_any_script(web):
    web.serve("/page", "hello", kind="text/html; charset=koi8-r")
    redirect(web, "/caf%C3%A9", "page")
    found = get(f"{web.base}/café#part", seconds=30, size=100)
    assert found == (f"{web.base}/page", "text/html", "koi8-r", b"hello", True)


def test_redirects_are_bounded(web):
    with pytest.raises(ThreadlineError, match="more than 5 redirects"):
        get(redirect(web, "/loop", "/loop"), seconds=30, size=100)
    assert len(web.requests) == 6


def test_only_http_is_read(web, machine):
    (file := machine.home / "page.html").write_text("private")
    for url in (file.as_uri(), redirect(web, "/away", file.as_uri())):
        with pytest.raises(ThreadlineError, match="not http or https"):
            get(url, seconds=30, size=100)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nX-Slow: "], ids=["body", "header"])
def test_an_answer_that_drips_is_given_up(web, start):
    with pytest.raises(ThreadlineError, match="no answer within"):
        get(web.drip("/slow", start), seconds=0.3, size=1 << 20)


def test_size_is_bounded_packed_or_not(web):
    packed = web.serve("/packed", gzip.compress(b"x" * 100_000), headers={"Content-Encoding": "gzip"})
    for url in (web.serve("/plain", "x" * 100_000), packed):
        assert get(url, seconds=30, size=1000)[-2:] == (b"x" * 1000, False)


def test_an_error_page_is_a_failure(web):
    with pytest.raises(ThreadlineError, match="HTTP 404"):
        get(f"{web.base}/missing", seconds=30, size=100)
