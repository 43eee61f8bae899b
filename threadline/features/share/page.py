"""A thread's copy as one self-contained page, and as JSON."""

import json
import re
from functools import cache

from jinja2 import ChainableUndefined, Environment, PackageLoader, Template
from markupsafe import Markup

from threadline.features.share.pensieve.writing import SCRIPT_ID, Document
from threadline.text import urls
from threadline.text.strings import valid_unicode

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# Inside a script element, no text may look like markup; and no terminal may obey the JSON when it is printed.
_ESCAPED = {code: f"\\u{code:04x}" for code in (*b"<>&", *range(0x7F, 0xA0), *range(0x2028, 0x202F))}
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_INLINE = re.compile(r"(`[^`\n]{1,300}`|https?://[^\s<>\"'`]*[^\s<>\"'`.,;:!?)\]])")


def as_json(document: Document) -> str:
    return valid_unicode(json.dumps(document, ensure_ascii=False, indent=1)).translate(_ESCAPED) + "\n"


def as_html(document: Document) -> str:
    fields = {each["field"]: each["value"] for each in document.get("fields", ())}
    page = _template().render(thread=document, fields=fields, script_id=SCRIPT_ID, data=Markup(as_json(document)))
    return _UNPRINTABLE.sub("", valid_unicode(page)) + "\n"


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("threadline.features.share"),
        autoescape=True,
        undefined=ChainableUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"day": _day, "prose": _prose}
    environment.tests["web"] = lambda url: isinstance(url, str) and urls.is_web(url)
    return environment.get_template("thread.html")


def _day(instant: str) -> str:
    return f"{int(instant[8:10])} {_MONTHS[int(instant[5:7]) - 1]} {instant[:4]}"


def _prose(text: str) -> Markup:
    """Escaped text, in which only `code` and web addresses are marked up."""

    def marked(part: str) -> str:
        if part.startswith("`"):
            return Markup("<code>{}</code>").format(part[1:-1])
        return Markup('<a href="{0}" rel="noreferrer">{0}</a>').format(part) if urls.is_web(part) else part

    return Markup().join(marked(part) if at % 2 else part for at, part in enumerate(_INLINE.split(text)))
