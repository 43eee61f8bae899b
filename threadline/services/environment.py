"""The environment for a program that starts a session of its own."""

import os

from threadline.text.known_clients import ALL_CLIENTS, CLIENTS

_SESSION_PREFIXES = tuple(client.session_prefix for client in CLIENTS.values() if client.session_prefix)
_SETTING_PREFIXES = tuple(prefix for client in CLIENTS.values() for prefix in client.setting_prefixes)
_OF_A_SESSION = {"THREADLINE_THREAD", "THREADLINE_LAUNCHED", "THREADLINE_VERSION"} | {
    name for client in ALL_CLIENTS.values() for name in (client.mark, *client.session_variables)
}
_FOLDERS = [*(client.home for client in ALL_CLIENTS.values()), *(client.data for client in CLIENTS.values())]
CONFIG_FOLDERS = sorted({folder.variable for folder in _FOLDERS if folder.variable})


def belongs_to_session(name: str) -> bool:
    return name in _OF_A_SESSION or (name.startswith(_SESSION_PREFIXES) and not name.startswith(_SETTING_PREFIXES))


def without_session() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not belongs_to_session(name)}
