"""What the person said in a `user` message, which is as often the client's own wrappers and notices."""

import re

from threadline.clients.steps import Continues, Interrupted, Plan, Step, UserMessage, Woken

_NOTICES = (
    "[Image: ",
    "[Image source: ",
    "[Request interrupted by user",
    "Caveat: The messages below",
    "This session is being continued from a",
    "Stop hook feedback:",
    "Base directory for this skill:",
    "Unknown slash command:",
    "Unknown skill:",
)
_CLIENTS_COMMANDS = """
add-dir agents branch btw bug clear color compact config context copy cost effort exit export fast feedback fork help
hooks ide login logout mcp memory model output-style permissions plugin plugins rename resume rewind sandbox status
statusline theme usage vim
"""
_WHOLE_NOTICES = ("Warmup", "Continue from where you left off.")
_TAG = r"(?:system|command|local-command|bash|task|user-prompt|user-memory|teammate|session-start|ide)[-_][\w-]+"
# The client's blocks stand before or after the person's words. Among those words, the same tags are the person's.
_FIRST_WRAPPERS = rf"(?s)\A(?:\s*<({_TAG})\b[^>]*>(?:.*?</\1>|(?! ).*))+"
_LAST_WRAPPER = rf"(?s)(?<![ `])<({_TAG})\b[^>]*>(?:(?!<\1).)*?</\1>\s*\Z"
# Programs that drive the client put blocks of their own before the request, under any name.
_LEADING_BLOCKS = r"(?s)\A(?:\s*<([a-z]+[-_][\w-]+)[^>\n]*>\n.*?\n</\1>(?=\s*\S))+"
_NOTIFICATION = "<task-notification>"
_PLAN = "Implement the following plan:"
_AFTER_A_PLAN = "If you need specific details from before"


def steps_of(text: str) -> list[Step]:
    if text.startswith("[Request interrupted by user"):
        return [Interrupted()]
    if not (request := request_in(text)):
        return [Woken()] if _NOTIFICATION in text else []
    if not text.lstrip().startswith(_PLAN):
        return [UserMessage(request)]
    # The client hands an accepted plan to a new session, and names the transcript of the one that made it.
    heading, _, body = request.partition("\n")
    steps: list[Step] = [UserMessage(heading), Plan(body)]
    transcript = text.partition(_AFTER_A_PLAN)[2].partition(".jsonl")[0]
    if "/" in transcript:
        steps.insert(0, Continues(transcript.rpartition("/")[2]))
    return steps


def request_in(text: str) -> str:
    """What the person asked. A command of their own counts, as in `/feature add CSV export`."""
    if "<" in text:
        text = _unwrapped(text)
    text = text.strip()
    while text.startswith("[Image #"):
        text = text.partition("]")[2].strip()
    if text.startswith(_PLAN):
        plan = text.removeprefix(_PLAN).partition(_AFTER_A_PLAN)[0]
        return plan.lstrip("# \r\n").removeprefix("Implementation ").removeprefix("Plan:").strip()
    is_setting = text.startswith("/") and text.split(maxsplit=1)[0][1:] in _CLIENTS_COMMANDS.split()
    if is_setting or text.startswith(_NOTICES) or text in _WHOLE_NOTICES:
        return ""
    return text


def _unwrapped(text: str) -> str:
    name, arguments = (re.search(f"(?s)<command-{part}>(.*?)</command-{part}>", text) for part in ("name", "args"))
    if name and text.lstrip().startswith("<command-"):
        typed = arguments[1].strip() if arguments else ""
        # The client writes its own commands name first, and those that it hands to the model message first.
        return f"/{name[1].lstrip('/')} {typed}" if typed or text.lstrip().startswith("<command-message>") else ""
    if text.lstrip().startswith(_NOTIFICATION):  # what trails it is the client's too
        return ""
    before = None
    while text != before:
        before = text
        text = re.sub(_LAST_WRAPPER, "", re.sub(_FIRST_WRAPPERS, "", text))
        text = re.sub(_LEADING_BLOCKS, "", text)
    return text


def where_it_stands(summary: str) -> str:
    """A compaction's summary retells the whole session, and ends with the work in hand."""
    text = summary.partition(_AFTER_A_PLAN)[0].partition("Please continue the conversation")[0]
    starts = [at for heading in ("Pending Tasks", "Current Work", "Next Step") if (at := text.rfind(heading)) >= 0]
    if starts:
        return text[min(starts) :]
    return text.partition("\n")[2] if text.startswith(_NOTICES) else text
