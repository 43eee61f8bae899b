"""A shared copy as text: the sender's preview, and the form in which they edit it."""

import re
from collections.abc import Collection, Mapping

from threadline.features.share.page import repeats_a_commit
from threadline.features.share.pensieve.writing import Document
from threadline.features.share.quotes import SOURCES, Quote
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
    document: Document, resources: Mapping[int, Document], dropped: Collection[int], quotes: Mapping[int, Quote]
) -> str:
    core = {"from": document["origin"].get("by"), "ask": document.get("ask")} | document["core"] | {"as_of": None}
    core |= {
        each["field"]: each["value"] for each in document.get("fields", ()) if each["field"] in ("about", "boundary")
    }
    for name in document.get("quoted", ()):
        del core[name]  # it is among the quotes
    lines = [f"▸ {one_line(document['title'])}   {one_line(document['state']['why'])}"]
    lines += [line for name, text in core.items() if text for line in _hanging(f"  {name:<9} ", text)]
    sections = {
        "Quoted from the sessions": [line for number, quote in quotes.items() for line in _quote(number, quote)]
    }
    for name, heading in _LISTS.items():
        sections[heading] = [line for entry in document.get(name, ()) for line in _entry(entry)]
    sections["Left to do"] = [f"  {one_line(step['step'])}" for step in document.get("left", ()) if "from" not in step]
    sections["Answers"] = [f"  {one_line(each['note'])}" for each in document.get("ended", ()) if "note" in each]
    sections["Resources"] = [
        line for number, each in resources.items() for line in _resource(number, each, number in dropped)
    ]
    sections["Commits"] = [
        f"  {one_line(commit['commit']):<7} {one_line(commit['subject'])}" for commit in document.get("commits", ())
    ]
    sections["Timeline"] = [
        f"  {change['at'][:10]}  {one_line(change['title'])}"
        for change in document.get("timeline", ())
        if not repeats_a_commit(change, document)
    ]
    sections["Whole turns"] = [line for turn in document.get("turns", ()) for line in _turn(turn)]
    for heading, body in sections.items():
        lines += ["", heading, *body] if body else []
    return "\n".join(lines)


def kept_back(resources: int, quotes: int, cleaned_texts: int) -> str:
    """The preview's last paragraph, if there is anything to say."""
    parts = []
    if resources:
        parts.append(f"{count(resources, 'resource')} of private or unknown reach")
    if quotes:
        parts.append(f"{count(quotes, 'quoted item')} from turns that are never summarised")
    if cleaned_texts:
        parts.append(f"paths, names of machines or the like in {count(cleaned_texts, 'text')}")
    return f"\n\nKept back: {'; '.join(parts)}." if parts else ""


def _quote(number: int, quote: Quote) -> list[str]:
    label = f"{f'q{number}':>4} {quote.kind:<8} "
    if not quote.text:
        return [f"{label}(dropped)"]
    return _hanging(label, f"{quote.text}  ({SOURCES.get(quote.source, quote.source)})")


def _turn(turn: Document) -> list[str]:
    said = [("user", text) for text in turn["messages"]] + [("plan", text) for text in turn["plans"]]
    said.append(("agent", turn["answer"]))
    return [line for speaker, text in said if text for line in _hanging(f"  {speaker:<6} ", text)]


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


def edit_form(core: Mapping[str, str], quotes: Mapping[int, Quote], resources: Mapping[int, Document]) -> str:
    parts = [f"== {name} ==\n{text}\n" for name, text in core.items()]
    parts += [f"== quoted {number}: {quote.kind} ==\n{quote.text}\n" for number, quote in quotes.items()]
    parts += [
        f"== summary {number}: {one_line(each['title'])} ==\n{each.get('summary', '')}\n"
        for number, each in resources.items()
    ]
    return "\n".join([f"{_GUIDE}\n", *parts])


def read_form(text: str, names: Collection[str]) -> tuple[dict[str, str], dict[int, str], dict[int, str]]:
    """The core texts, the quotes and the summaries in an edited form. A part whose heading is gone stays as it was."""
    heading = rf"(?m)^== (?:({'|'.join(names)})|(quoted|summary) (\d{{1,6}}):.*) ==[ \t]*$"
    _, *parts = re.split(heading, text.replace("\r\n", "\n"))
    core: dict[str, str] = {}
    numbered: dict[str, dict[int, str]] = {"quoted": {}, "summary": {}}
    for name, kind, number, body in zip(parts[::4], parts[1::4], parts[2::4], parts[3::4], strict=True):
        if name:
            core[name] = body.strip()
        else:
            numbered[kind][int(number)] = body.strip()
    return core, numbered["quoted"], numbered["summary"]
