"""One record for each client: what threadline knows of it without loading its code in `clients/`."""

from typing import Literal, NamedTuple

from threadline.text.strings import excerpt


class Folder(NamedTuple):
    """`below`, in the folder that `variable` names or else in `default`."""

    variable: str
    default: str
    below: str = ""


class ReplyLimit(NamedTuple):
    """How much of one hook's reply a client gives its model whole."""

    most: int
    unit: Literal["bytes", "UTF-16 units"]

    def size_of(self, text: str) -> int:
        if self.unit == "bytes":
            return len(text.encode(errors="replace"))
        return len(text.encode("utf-16-le", errors="replace")) // 2


class KnownClient(NamedTuple):
    name: str  # of its program, and of its folder in `clients/`
    label: str
    home: Folder  # the person's settings
    data: Folder  # its sessions, plans and memories
    mark: str  # a variable that it sets for the commands that it runs, and that whatever they start inherits
    session_variables: tuple[str, ...]  # the others that describe a session, and that a new one must not inherit
    gate_variable: str  # names the session to a hook, where one does
    resume_pattern: str  # matches the start of a command that resumes a session, which a shared page leaves out
    keeps_briefs: bool  # in a session's history, so that a resumed session still has them
    notes_rank: int  # of those installed, the lowest is offered as the model for notes
    reply_limit: ReplyLimit
    tested_versions: tuple[str, ...] = ()  # those that `tests/prepare` installs
    mcp_session_key: str = ""  # names the session in an MCP call's `_meta`, where one does
    agent_variables: tuple[str, ...] = ()  # each shows that an agent runs the command, even where `mark` is not set
    pid_variable: str = ""  # holds the id of its process, for all that it starts
    session_prefix: str = ""  # every variable that starts so may describe a session, but for `setting_prefixes`
    setting_prefixes: tuple[str, ...] = ()


DEFAULT_CLIENT = "claude"  # of hook entries, sessions and logs that name none

_RESUME_OPTIONS = r"(?: --?[\w-]{1,40}(?: \w{1,20})?){0,4}? (?:--resume|-r|--continue|-c|--session-id)"
_WHERE_NONE_IS_KNOWN = ReplyLimit(10_000, "UTF-16 units")

_RECORDS = (
    KnownClient(
        name="claude",
        label="Claude Code",
        home=Folder("CLAUDE_CONFIG_DIR", "~/.claude"),
        data=Folder("CLAUDE_CONFIG_DIR", "~/.claude"),
        mark="CLAUDE_CODE_SESSION_ID",
        session_variables=("AI_AGENT",),
        agent_variables=("CLAUDECODE", "AI_AGENT"),
        pid_variable="CLAUDE_PID",
        session_prefix="CLAUDE",
        setting_prefixes=(  # which account and provider it uses
            "CLAUDE_CONFIG_DIR",
            "CLAUDE_CODE_USE_",
            "CLAUDE_CODE_SKIP_",
            "CLAUDE_CODE_DISABLE_",
            "CLAUDE_CODE_CLIENT_",
            "CLAUDE_CODE_OAUTH_TOKEN",
            "CLAUDE_CODE_API_KEY_HELPER",
        ),
        gate_variable="CLAUDE_CODE_SESSION_ID",
        resume_pattern=f"claude{_RESUME_OPTIONS}",
        keeps_briefs=True,
        notes_rank=1,
        tested_versions=("2.1.358",),
        reply_limit=ReplyLimit(10_000, "UTF-16 units"),  # more is replaced by a short preview
    ),
    KnownClient(
        name="codex",
        label="Codex",
        home=Folder("CODEX_HOME", "~/.codex"),
        data=Folder("CODEX_HOME", "~/.codex"),
        mark="CODEX_SESSION_ID",
        session_variables=(
            "CODEX_THREAD_ID",
            "CODEX_TOOL_CALL_ID",
            "CODEX_PERMISSION_PROFILE",
            "CODEX_CI",
            "CODEX_SANDBOX",
            "CODEX_SANDBOX_NETWORK_DISABLED",
        ),
        agent_variables=("CODEX_THREAD_ID",),
        gate_variable="",
        resume_pattern="codex(?: exec)? resume",
        keeps_briefs=True,
        notes_rank=4,  # one of its tools cannot be turned off
        tested_versions=("0.177.3",),
        mcp_session_key="sessionId",
        reply_limit=ReplyLimit(9_800, "bytes"),  # from about 10,000 it drops the middle
    ),
    KnownClient(
        name="gemini",
        label="Gemini CLI",
        home=Folder("GEMINI_CLI_HOME", "~", ".gemini"),
        data=Folder("GEMINI_CLI_HOME", "~", ".gemini"),
        mark="GEMINI_CLI",
        session_variables=(
            "GEMINI_CLI_IN_SHELL",
            "GEMINI_CLI_NO_RELAUNCH",
            "GEMINI_SESSION_ID",
            "GEMINI_PROJECT_DIR",
            "GEMINI_PLANS_DIR",
            "GEMINI_CWD",
        ),
        gate_variable="GEMINI_SESSION_ID",
        resume_pattern=f"gemini{_RESUME_OPTIONS}",
        keeps_briefs=True,
        notes_rank=3,
        tested_versions=("0.72.0",),
        reply_limit=_WHERE_NONE_IS_KNOWN,
    ),
    KnownClient(
        name="opencode",
        label="OpenCode",
        home=Folder("XDG_CONFIG_HOME", "~/.config", "opencode"),
        data=Folder("XDG_DATA_HOME", "~/.local/share", "opencode"),
        mark="OPENCODE_PID",
        session_variables=(
            "AGENT",
            "OPENCODE",
            "OPENCODE_SESSION_ID",
            "THREADLINE_OPENCODE_SESSION",
            "THREADLINE_OPENCODE_PID",
        ),
        gate_variable="THREADLINE_OPENCODE_SESSION",
        resume_pattern="opencode(?: run)? (?:--session|-s)",
        keeps_briefs=False,
        notes_rank=2,
        tested_versions=("1.19.5", "2.2.5"),
        mcp_session_key="ai.opencode/sessionID",
        reply_limit=_WHERE_NONE_IS_KNOWN,
    ),
    KnownClient(
        name="copilot",
        label="Copilot CLI",
        home=Folder("COPILOT_HOME", "~/.copilot"),
        data=Folder("COPILOT_HOME", "~/.copilot"),
        mark="COPILOT_AGENT_SESSION_ID",
        session_variables=("COPILOT_CLI", "COPILOT_PROJECT_DIR"),
        gate_variable="",
        resume_pattern=f"copilot{_RESUME_OPTIONS}",
        keeps_briefs=False,
        notes_rank=5,  # each request counts against a monthly allowance
        tested_versions=("1.0.102",),
        reply_limit=_WHERE_NONE_IS_KNOWN,
    ),
)
CLIENTS = {client.name: client for client in _RECORDS}


class PayloadClient(NamedTuple):
    """An agent with hooks like Claude Code's. Its transcripts are not read, and `clients/payloads/` serves it."""

    name: str
    label: str
    home: Folder
    edit_tools: tuple[str, ...]
    shell_tool: str
    # Any of these tells that it is the one who runs an entry of Claude Code's.
    telling_fields: tuple[str, ...] = ()
    telling_variable: str = ""  # set for its hooks, and not for its commands
    telling_path: str = ""  # a part of its transcripts' paths
    field_aliases: tuple[tuple[str, str], ...] = ()  # its own name for a field, and Claude Code's
    attachments_follow: str = ""  # in a prompt, what comes after this text was not typed
    context_key: str = ""  # of its reply, where that has not Claude Code's form
    transcripts: str = ""  # a glob in its home, with {} for the session's id, where it can be resumed
    ignores_matchers: bool = False
    shares_process: bool = False  # among its sessions
    # The rest is as in a `KnownClient`. `install` sets up those that have been tested.
    mark: str = ""
    session_variables: tuple[str, ...] = ()
    gate_variable: str = ""
    resume_pattern: str = ""
    keeps_briefs: bool = False
    reply_limit: ReplyLimit = _WHERE_NONE_IS_KNOWN
    tested_versions: tuple[str, ...] = ()


_PAYLOAD_RECORDS = (
    PayloadClient(
        name="cursor",
        label="Cursor",
        home=Folder("", "~/.cursor"),
        edit_tools=("Write", "Edit", "StrReplace", "Delete", "EditNotebook"),
        shell_tool="Shell",
        telling_fields=("cursor_version", "conversation_id"),
        telling_variable="CURSOR_VERSION",
        field_aliases=(("conversation_id", "session_id"),),
        context_key="additional_context",
        shares_process=True,
        mark="CURSOR_AGENT",
    ),
    PayloadClient(
        name="qwen",
        label="Qwen Code",
        home=Folder("QWEN_HOME", "~/.qwen"),
        edit_tools=("write_file", "edit", "notebook_edit"),
        shell_tool="run_shell_command",
        telling_variable="QWEN_PROJECT_DIR",
        telling_path="/.qwen/",
        attachments_follow="\n--- Content from referenced files ---",
        transcripts="projects/*/chats/{}.jsonl",
        mark="QWEN_CODE_SESSION_ID",
        session_variables=("QWEN_CODE", "QWEN_CODE_AGENT_ID", "QWEN_CODE_PROMPT_ID", "QWEN_CODE_PROJECT_DIR"),
        gate_variable="QWEN_CODE_SESSION_ID",
        resume_pattern=f"qwen{_RESUME_OPTIONS}",
        tested_versions=("0.24.4",),
    ),
    PayloadClient(
        name="droid",
        label="Droid",
        home=Folder("", "~/.factory"),
        edit_tools=("Create", "Edit", "MultiEdit", "ApplyPatch"),
        shell_tool="Execute",
        telling_variable="FACTORY_PROJECT_DIR",
        telling_path="/.factory/",
    ),
    PayloadClient(  # last, since others send a timestamp too
        name="vscode",
        label="VS Code",
        home=Folder("", "~/.vscode"),
        edit_tools=(
            *("create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"),
            *("apply_patch", "edit_notebook_file", "editFiles", "createFile"),
        ),
        shell_tool="run_in_terminal",
        telling_fields=("timestamp",),
        field_aliases=(("sessionId", "session_id"), ("hookEventName", "hook_event_name")),
        ignores_matchers=True,
        shares_process=True,
    ),
)
PAYLOAD_CLIENTS = {client.name: client for client in _PAYLOAD_RECORDS}
ALL_CLIENTS: dict[str, KnownClient | PayloadClient] = {**CLIENTS, **PAYLOAD_CLIENTS}


def client_label(name: str) -> str:
    """A log from a later release may name a client that this one does not know."""
    if name in ALL_CLIENTS:
        return ALL_CLIENTS[name].label
    return excerpt(name, 30)
