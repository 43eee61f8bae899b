"""The environment for a program that starts a session of its own."""

import os

# Which account and provider the client uses. Any other CLAUDE variable may describe the calling session.
_SETTINGS = (
    "CLAUDE_CONFIG_DIR",
    *(f"CLAUDE_CODE_{name}" for name in ("USE_", "SKIP_", "DISABLE_", "CLIENT_", "OAUTH_TOKEN", "API_KEY_HELPER")),
)
_OTHERS = """
AI_AGENT THREADLINE_THREAD THREADLINE_LAUNCHED THREADLINE_VERSION
CODEX_SESSION_ID CODEX_THREAD_ID CODEX_TOOL_CALL_ID CODEX_PERMISSION_PROFILE CODEX_CI
CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED
GEMINI_CLI GEMINI_CLI_IN_SHELL GEMINI_CLI_NO_RELAUNCH GEMINI_SESSION_ID GEMINI_PROJECT_DIR GEMINI_PLANS_DIR GEMINI_CWD
AGENT OPENCODE OPENCODE_PID THREADLINE_OPENCODE_SESSION THREADLINE_OPENCODE_PID
"""
CONFIG_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")


def belongs_to_session(name: str) -> bool:
    return name in _OTHERS.split() or (name.startswith("CLAUDE") and not name.startswith(_SETTINGS))


def without_session() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not belongs_to_session(name)}
