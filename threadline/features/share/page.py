"""A thread's copy as one self-contained page, and as JSON."""

import json
import re
from functools import cache

from jinja2 import ChainableUndefined, Environment, PackageLoader, Template
from markupsafe import Markup

from threadline.features.share import markdown
from threadline.features.share.handoff_file import steps_in
from threadline.features.share.pensieve.writing import SCRIPT_ID, Document
from threadline.features.share.quotes import SOURCES
from threadline.text import urls
from threadline.text.strings import valid_unicode

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# Inside a script element, no text may look like markup; and no terminal may obey the JSON when it is printed.
_ESCAPED = {code: f"\\u{code:04x}" for code in (*b"<>&", *range(0x7F, 0xA0), *range(0x2028, 0x202F))}
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FOLDED_CHARACTERS, _FOLDED_LINES = 600, 10
_INLINE = re.compile(r"(`[^`\n]{1,300}`|https?://[^\s<>\"'`]*[^\s<>\"'`.,;:!?)\]])")


def as_json(document: Document) -> str:
    return valid_unicode(json.dumps(document, ensure_ascii=False, indent=1)).translate(_ESCAPED) + "\n"


def as_html(document: Document) -> str:
    fields = {each["field"]: each["value"] for each in document.get("fields", ())}
    page = _template().render(
        thread=document,
        fields=fields,
        steps=steps_in(document),
        story=_story(document),
        sources=SOURCES,
        script_id=SCRIPT_ID,
        data=Markup(as_json(document)),
    )
    return _UNPRINTABLE.sub("", valid_unicode(page)) + "\n"


def repeats_a_commit(change: Document, document: Document) -> bool:
    """True for a change in the timeline that `commits` tells as well."""
    if not change["title"].startswith("commit "):
        return False
    name, _, subject = change["title"].removeprefix("commit ").partition(" ")
    return any(name[:7] == commit["commit"] or subject == commit["subject"] for commit in document.get("commits", ()))


def _story(document: Document) -> list[Document]:
    """All that happened, oldest first, each with its `kind`. The sort keeps this order among those of one moment."""
    changes = [change for change in reversed(document.get("timeline", [])) if not repeats_a_commit(change, document)]
    if "turns" in document or len(changes) == 1:  # the first request tells of the start, which alone is no story
        changes = [change for change in changes if change["title"] != "started"]
    kinds = {
        "handover": document.get("client_changes", []),
        "turn": document.get("turns", []),
        "change": changes,
        "commit": document.get("commits", []),
    }
    moments = [moment | {"kind": kind} for kind, listed in kinds.items() for moment in listed]
    return sorted(moments, key=lambda moment: moment["at"])


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("threadline.features.share"),
        autoescape=True,
        undefined=ChainableUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"day": _day, "prose": _prose, "markdown": markdown.rendered, "opening": markdown.opening}
    environment.tests["long"] = _is_long
    environment.tests["web"] = lambda url: isinstance(url, str) and urls.is_web(url)
    return environment.get_template("thread.html")


def _is_long(text: str) -> bool:
    return len(text) > _FOLDED_CHARACTERS or text.count("\n") > _FOLDED_LINES


def _day(instant: str) -> str:
    return f"{int(instant[8:10])} {_MONTHS[int(instant[5:7]) - 1]} {instant[:4]}"


def _prose(text: str) -> Markup:
    """Escaped text, in which only `code` and web addresses are marked up."""

    def marked(part: str) -> str:
        if part.startswith("`"):
            return Markup("<code>{}</code>").format(part[1:-1])
        return Markup('<a href="{0}" rel="noreferrer">{0}</a>').format(part) if urls.is_web(part) else part

    return Markup().join(marked(part) if at % 2 else part for at, part in enumerate(_INLINE.split(text)))
