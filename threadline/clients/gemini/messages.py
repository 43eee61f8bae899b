"""The parts of a chat's message."""

from typing import Any

from threadline.clients.gemini import requests
from threadline.clients.reading import Json


def words_in(message: Json) -> str:
    """As the person saw them, without the files that the client attached."""
    return text_of(message.get("displayContent") or message.get("content"))


def request_of(message: Json) -> str:
    """What the person typed. Text beside a tool's result is the tool's."""
    if message.get("type") != "user":
        return ""
    content = message.get("content")
    if isinstance(content, list) and any(isinstance(part, dict) and "functionResponse" in part for part in content):
        return ""
    return requests.request_in(words_in(message))


def is_an_answer(message: Json) -> bool:
    return message.get("type") == "gemini" and not message.get("toolCalls") and bool(words_in(message).strip())


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return "" if content.get("thought") else content.get("text", "")
    return content or ""
