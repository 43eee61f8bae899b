"""What the person typed, without what the client adds to it."""

import re

# The client speaks in the person's name, and marks that in no field. A part of its own begins in one of these ways.
_OPENING = (
    r"(?:<session_context>\s*)?This is the Gemini CLI\. We are setting up|<session_context>.*</session_context>\Z"
)
_EDITOR_STATE = r"Here is [^\n]*the user's editor context[^\n]*\n```json\n"
_STEERING = r"User (?:steering update|hints):\n<user_input>\n(.*?)\n</user_input>"
_NOTICES = (
    r"I ran the following shell command:\n```",
    r"System: Potential loop detected\.",
    r"(?:System: )?Please continue\.\Z",
    r"User has manually exited Plan Mode\. Switching to ",
    r"- \*\*Workspace Directories:\*\*\n",
)
_THE_CLIENTS = "|".join((_OPENING, _EDITOR_STATE, _STEERING, *_NOTICES))
_HOOK_CONTEXT = r"\A\s*<hook_context>.*?</hook_context>|<hook_context>[^<]*</hook_context>\s*\Z"
_FILES_FOLLOW = r"(?m)^--- Content from referenced files ---$"


def request_in(text: str) -> str:
    text = re.sub(_HOOK_CONTEXT, "", text, flags=re.DOTALL).strip()
    if re.match(_THE_CLIENTS, text, re.DOTALL):
        return ""
    return re.split(_FILES_FOLLOW, text, maxsplit=1)[0].strip()


def is_the_opening(text: str) -> bool:
    """True for the message about the date and the folder with which the client begins a history."""
    return bool(re.match(_OPENING, text.strip(), re.DOTALL))


def hint_in(text: str) -> str:
    """What the person typed while the agent worked, which is sent with the next tool result."""
    steering = re.match(_STEERING, text, re.DOTALL)
    return steering[1] if steering else ""


def files_in(text: str) -> list[str]:
    """The files whose contents a message carries: those that were attached, or the one that is open in the editor."""
    if re.match(_EDITOR_STATE, text):
        return re.findall(r'(?m)^[ \t]*"path": "(.+)",?$', text)
    return re.findall(r"(?m)^Content from @(.+):$", text)
