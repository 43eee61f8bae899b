"""The clients by name. Nothing else imports a client's package, and each part of one is loaded when it is wanted."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.clients.protocol import Client, History, Setup


def client() -> Client:
    from threadline.clients.claude import client as claude

    return claude


def history() -> History:
    from threadline.clients.claude import history as claude

    return claude


def setup() -> Setup:
    from threadline.clients.claude.setup import install as claude

    return claude
