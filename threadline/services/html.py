"""The words of a web page, or of a piece of HTML. All of it is a stranger's text."""

import contextlib
import re
from html.parser import HTMLParser
from typing import NamedTuple

from threadline.text.secrets import scrub
from threadline.text.strings import decode_file, excerpt, valid_unicode

TITLE_LENGTH, SUMMARY_LENGTH, _TEXT_LENGTH = 200, 500, 4000
_UNSEEN = ("script", "style", "svg", "noscript", "template")
_INLINE = ("a", "b", "i", "em", "strong", "code", "span")


class Page(NamedTuple):
    title: str
    description: str
    text: str


def tidy(text: str, limit: int) -> str:
    """One short line with no control characters and no secrets. Joiners stay: some scripts spell with them."""
    line = " ".join(valid_unicode(text[: 4 * limit + 2000]).split())
    return excerpt(scrub("".join(char for char in line if char.isprintable() or char in "\u200c\u200d"))[0], limit)


def decoded(body: bytes, charset: str | None) -> str:
    declared = re.search(rb"<meta[^<>]{1,200}?charset=[\"']?([\w-]+)", body[:4096], re.IGNORECASE)
    charset = charset or (declared[1].decode() if declared else "")
    # Pages that claim Latin-1 are in Windows-1252 or UTF-8, and `decode_file` reads both.
    if charset.lower() not in ("", "iso-8859-1", "us-ascii"):
        with contextlib.suppress(LookupError, ValueError):
            return body.decode(charset, "replace")
    return decode_file(body)


def read(html: str) -> Page:
    reader = _Reader()
    with contextlib.suppress(AssertionError):  # how the parser gives up on a broken declaration
        reader.feed(f"{html}<br>")  # the tag flushes the last text; `close` is quadratic on unfinished tags
    meta = reader.meta
    return Page(
        tidy(reader.title, TITLE_LENGTH) or tidy(meta.get("og:title", ""), TITLE_LENGTH),
        tidy(meta.get("description") or meta.get("og:description", ""), SUMMARY_LENGTH),
        tidy(" ".join("".join(reader.text).split()), _TEXT_LENGTH),
    )


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.meta: dict[str, str] = {}
        self.text: list[str] = []
        self._inside = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = {name: value or "" for name, value in attrs}
        if tag == "meta":
            self.meta.setdefault((found.get("name") or found.get("property", "")).lower(), found.get("content", ""))
        elif not self._inside and (tag in _UNSEEN or (tag == "title" and not self.title)):
            self._inside = tag
        self.text.append("" if tag in _INLINE else " ")

    def handle_endtag(self, tag: str) -> None:
        self._inside = "" if tag == self._inside else self._inside
        self.text.append("" if tag in _INLINE else " ")

    def handle_data(self, data: str) -> None:
        if self._inside == "title":
            self.title += data
        elif not self._inside:
            self.text.append(data)
