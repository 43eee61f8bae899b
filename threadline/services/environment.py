"""The environment for a program that starts a session of its own."""

import os

# Which account and provider the client uses. Any other CLAUDE variable may describe the calling session.
_SETTINGS = (
    "CLAUDE_CONFIG_DIR",
    *(f"CLAUDE_CODE_{name}" for name in ("USE_", "SKIP_", "DISABLE_", "CLIENT_", "OAUTH_TOKEN", "API_KEY_HELPER")),
)
_OTHERS = ("AI_AGENT", "THREADLINE_THREAD", "THREADLINE_LAUNCHED", "THREADLINE_VERSION")


def belongs_to_session(name: str) -> bool:
    return name in _OTHERS or (name.startswith("CLAUDE") and not name.startswith(_SETTINGS))


def without_session() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not belongs_to_session(name)}
