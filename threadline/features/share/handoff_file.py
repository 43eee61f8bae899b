"""A copy as a HANDOFF.md, under headings that `import` reads."""

import json
import re

from threadline.features.share.pensieve.writing import Document
from threadline.render.seal import sealed
from threadline.render.style import lines_of, one_line

ENDINGS = (".md", ".markdown")
_LOOKS_LIKE_STRUCTURE = re.compile(r" {0,3}(?:#|```|~~~|<!--)")


def as_markdown(document: Document) -> str:
    core = document["core"]
    fields = {entry["field"]: entry["value"] for entry in document.get("fields", ())}
    questions = [entry["text"] for entry in (*document.get("questions", ()), *document.get("asked", ()))]
    sections = {
        "Problem": _prose(core.get("problem", "")),
        "Goal": _prose(core.get("goal", "")),
        "Summary": _prose(core.get("state", "")),
        "Next": _bullets([step["step"] for step in steps_in(document)]),
        "Open questions": _bullets([document.get("ask", ""), *questions]),
        "Blocked by": _bullets([entry["text"] for entry in document.get("blocks", ())]),
        "Waiting for": _bullets([entry["text"] for entry in document.get("waits", ())]),
        "Decisions": _bullets([_decision(entry) for entry in document.get("decisions", ())]),
        "Boundary": _prose(fields.get("boundary", "")),
        "What it is": _prose(fields.get("about", "")),
        "Notes": _bullets([entry["text"] for entry in document.get("notes", ())]),
        "Links": _bullets([_link(resource) for resource in document.get("resources", ())]),
    }
    parts = [f"# {one_line(document['title'])}"]
    parts += [f"## {heading}\n\n{body}" for heading, body in sections.items() if body]
    rest = _frontmatter(document) + "---\n" + "\n\n".join(parts) + "\n"
    return sealed(document["copy"]["from"], rest)


def steps_in(document: Document) -> list[Document]:
    """All of them in order. `left` begins with the next step only where that is no recorded one."""
    left: list[Document] = document.get("left", [])
    next_step = document["core"].get("next")
    if not next_step or (left and left[0]["step"] == next_step):
        return left
    return [{"step": next_step}, *left]


def _frontmatter(document: Document) -> str:
    status = document["status"]
    facts = {"id": document.get("local", {}).get("thread")}
    if status["value"] != "active":
        facts |= {"status": status["value"], "reason": status.get("reason")}
    return "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items() if value)


def _prose(text: str) -> str:
    """A line that could pass for a heading is indented, which an import takes for the same words."""
    return "\n".join(f"    {line}" if _LOOKS_LIKE_STRUCTURE.match(line) else line for line in lines_of(text))


def _bullets(texts: list[str]) -> str:
    return "\n".join("- " + "\n    ".join(lines_of(text)) for text in texts if text)


def _decision(entry: Document) -> str:
    return f"{entry['what']}\nWhy: {entry['why']}" if "why" in entry else str(entry["what"])


def _link(resource: Document) -> str:
    """Nothing for a private one, since such a file is often committed; nor for what was never linked."""
    url: str = resource.get("ref", {}).get("url", "")
    if not url or resource["reach"] in ("private", "local") or "at" not in resource:
        return ""
    if resource["title"] in (url, resource["ref"].get("key")):
        return url
    return f"[{one_line(resource['title'])}]({url})"
