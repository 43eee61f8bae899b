"""What the person typed and what the agent answered, without what the client and its apps add to them."""

import json
import re

from threadline.clients.steps import Answered, Plan, Step, UserMessage, Woken

# An app puts sections of context first: the open tabs, attached files, a browser's page.
_BEGINS_WITH_CONTEXT = r"\s*(?:# [^\n]+:\r?\n|<[a-z]+[-_][\w-]+[^>\n]*>|## My request)"
_REQUEST_HEADING = r"(?m)^## My request(?: for Codex)?:"
_COMMENT = r"(?ms)^Comment:\n(.*?)(?=^#+ |\Z)"
_ANNOTATION = r'"annotation": ?("(?:[^"\\]|\\.)*")'
_ENVELOPE = r"(?s)<([a-z][\w-]*)(?: [^>\n]*)?>(.*)</\1>"
_NOTICES = """
environment_context goal_context heartbeat hook_prompt in-app-browser-context skill subagent_notification turn_aborted
user_action user_instructions user_shell_command
"""
_AUTOMATION = r"\AAutomation: .*\nAutomation ID: .*\n(?:.+\n)*"
_MENTION = r"\[([$@][\w:.-]+)\]\((?:[^)\n]*SKILL\.md|(?:app|plugin)://[^)\n]*)\)"
_PLAN = "PLEASE IMPLEMENT THIS PLAN:"
_INIT = "Generate a file named AGENTS.md that serves as a contributor guide for this repository.\n"
# Code is matched too, so that a directive which is quoted in it stays.
_CODE_OR_DIRECTIVE = (
    r"(?ms)(^```.*?^```|`[^`\n]*`)"
    r"|(?:^|(?<=\s))::[a-z][\w-]*\{((?:[^\"}\n]|\"(?:[^\"\\]|\\.)*\")*)\}"
    r"|:codex-[\w-]+\{[^}\n]*\}|^<oai-mem-citation>.*?</oai-mem-citation>"
)


def steps_of(text: str) -> list[Step]:
    """The steps of a message that was sent in the person's name."""
    context, typed = split_context(text)
    if envelope := re.fullmatch(_ENVELOPE, typed):
        steps = _steps_in_envelope(envelope[1], envelope[2].strip())
        if steps is not None:
            return steps
    if typed.startswith(_PLAN):
        plan = typed.removeprefix(_PLAN).strip()
        return [UserMessage(plan.partition("\n")[0].lstrip("# ")), Plan(plan)]
    if typed.startswith(_INIT):
        return [UserMessage("/init")]
    typed = re.sub(_MENTION, r"\1", re.sub(_AUTOMATION, "", typed))
    request = "\n".join([*_comments_in(context), typed.strip()]).strip()
    return [UserMessage(request)] if request else []


def split_context(text: str) -> tuple[str, str]:
    """What an app put before the request, and the request."""
    headings = list(re.finditer(_REQUEST_HEADING, text)) if re.match(_BEGINS_WITH_CONTEXT, text) else []
    if not headings:
        return "", text.strip()
    heading = headings[0]
    if "## Active selection" in text[: heading.start()]:  # a selection can hold anything, this heading too
        heading = headings[-1]
    return text[: heading.start()], text[heading.end() :].strip()


def answer_in(text: str) -> str:
    """Without the directives by which the agent drives an app, such as `::git-commit{…}`."""
    if "::" in text or ":codex-" in text or "<oai-" in text:
        text = re.sub(_CODE_OR_DIRECTIVE, _shown_of, text)
    return text.strip()


def _shown_of(match: re.Match[str]) -> str:
    """Code stays. Of a directive, only a review's finding is worth reading."""
    if match[1]:
        return match[1]
    attributes = dict(re.findall(r'\b(\w+)="((?:[^"\\]|\\.)*)"', match[2] or ""))
    if "title" in attributes and "body" in attributes:
        return f"- {attributes['title']}: {attributes['body']}"
    return ""


def _comments_in(context: str) -> list[str]:
    """What the person wrote on a diff, a page or an earlier answer."""
    comments = re.findall(_COMMENT, context) if re.search(r"(?m)^# \w+ comments:$", context) else []
    if "<response-annotations>" in context:
        comments += [json.loads(quoted) for quoted in re.findall(_ANNOTATION, context)]
    return [comment.strip() for comment in comments]


def _steps_in_envelope(tag: str, body: str) -> list[Step] | None:
    """For a message that is one element and no more. None if the element is not the client's."""
    if tag == "send_user_message_question_reply" and body.startswith("[{"):
        return [Answered(reply["question"], reply["answer"]) for reply in json.loads(body)]
    if tag.endswith("_delegation") and (given := re.search(r"(?s)<input>(.+)</input>", body)):
        request = UserMessage(given[1].strip())
        request.by_an_agent = tag == "codex_delegation"  # the other kind is the person's voice
        return [request]
    if tag in _NOTICES.split() or "codex_" in tag:
        return [Woken()]
    return None
