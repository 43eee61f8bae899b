import socket

import pytest

from tests.support.github import HOST, github  # noqa: F401
from threadline.services import gh

pytestmark = pytest.mark.usefixtures("github", "environment")


@pytest.fixture
def environment(machine, monkeypatch):
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)


def test_with_no_login_at_all_it_says_how_to_log_in(monkeypatch):
    monkeypatch.delenv("GH_HOST")
    monkeypatch.delenv("GH_TOKEN")
    with pytest.raises(gh.Unavailable, match="not logged in") as raised:
        gh.api(HOST, "rate_limit")
    assert raised.value.hint == f"gh auth login --hostname {HOST}"


def test_with_no_network_it_says_so(monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        with pytest.raises(gh.Unavailable, match="cannot be reached"):
            gh.api(HOST, "rate_limit")


def test_settings_for_a_terminal_do_not_spoil_the_answer(monkeypatch):
    for name in ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG"):
        monkeypatch.setenv(name, "1")
    assert gh.api(HOST, "nothing") == (404, {"message": "Not Found"})
