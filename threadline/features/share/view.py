"""A shared copy as text: the sender's preview, and the form in which they edit it."""

import re
from collections.abc import Collection, Mapping

from threadline.features.share.pensieve.writing import Document
from threadline.render.style import lines_of, one_line
from threadline.text.strings import count

_LISTS = {
    "decisions": "Decisions",
    "blocks": "Blocked by",
    "waits": "Waiting for",
    "questions": "Questions",
    "notes": "Notes",
}
_GUIDE = "Edit the text under each heading, and leave the headings as they are. The thread itself does not change."


def preview_text(
    document: Document, resources: Mapping[int, Document], dropped: Collection[int], private: int, cleaned: int
) -> str:
    core = {"from": document["origin"].get("by"), "ask": document.get("ask")} | document["core"] | {"as_of": None}
    core |= {
        each["field"]: each["value"] for each in document.get("fields", ()) if each["field"] in ("about", "boundary")
    }
    lines = [f"▸ {one_line(document['title'])}   {one_line(document['state']['why'])}"]
    lines += [line for name, text in core.items() if text for line in _hanging(f"  {name:<9} ", text)]
    sections = {
        heading: [line for each in document.get(name, ()) for line in _entry(each)] for name, heading in _LISTS.items()
    }
    sections["Left to do"] = [f"  {one_line(each['step'])}" for each in document.get("left", ())]
    sections["Resolved"] = [f"  {one_line(each['note'])}" for each in document.get("ended", ()) if "note" in each]
    sections["Resources"] = [
        line for number, each in resources.items() for line in _resource(number, each, number in dropped)
    ]
    sections["Timeline"] = [f"  {each['at'][:10]}  {one_line(each['title'])}" for each in document.get("timeline", ())]
    for heading, body in sections.items():
        lines += ["", heading, *body] if body else []
    kept_back = [f"{count(private, 'resource')} of private or unknown reach"] if private else []
    kept_back += [f"paths, names of machines or the like in {count(cleaned, 'text')}"] if cleaned else []
    return "\n".join(lines + (["", f"Kept back: {'; '.join(kept_back)}."] if kept_back else []))


def _hanging(label: str, text: str) -> list[str]:
    first, *rest = lines_of(text)
    return [label + first, *(" " * len(label) + line for line in rest)]


def _entry(entry: Document) -> list[str]:
    author = f"  [{entry['author']}]" if "author" in entry else ""
    lines = _hanging("  - ", (entry.get("what") or entry["text"]) + author)
    return lines + [line for name in ("why", "ref") if name in entry for line in _hanging(f"    {name}: ", entry[name])]


def _resource(number: int, resource: Document, is_dropped: bool) -> list[str]:
    head = f"{number:>3}  {resource['kind']:<8} {one_line(resource['title'])}"
    if is_dropped:
        return [f"{head}  (dropped)"]
    url = resource.get("ref", {}).get("url", "")
    summary = resource.get("summary", "") + (" (an agent's summary)" if resource.get("summary_by") else "")
    details = [
        line for text in (url if url != resource["title"] else "", summary) if text for line in _hanging(" " * 14, text)
    ]
    return [f"{head}  ({resource.get('access', resource['reach'])})", *details]


def edit_form(core: Mapping[str, str], resources: Mapping[int, Document]) -> str:
    parts = [f"== {name} ==\n{text}\n" for name, text in core.items()]
    parts += [
        f"== summary {number}: {one_line(each['title'])} ==\n{each.get('summary', '')}\n"
        for number, each in resources.items()
    ]
    return "\n".join([f"{_GUIDE}\n", *parts])


def read_form(text: str, names: Collection[str]) -> tuple[dict[str, str], dict[int, str]]:
    """The core texts and the summaries in an edited form. A part whose heading is gone is left as it was."""
    heading = rf"(?m)^== (?:({'|'.join(names)})|summary (\d{{1,6}}):.*) ==[ \t]*$"
    _, *parts = re.split(heading, text.replace("\r\n", "\n"))
    found = list(zip(parts[::3], parts[1::3], map(str.strip, parts[2::3]), strict=True))
    return {name: body for name, _, body in found if name}, {int(number): body for _, number, body in found if number}
