"""Finds the threads in a page or a JSON file, however it was saved, and typed values in them. Nothing in it is run."""

import json
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from threadline.text import times
from threadline.text.secrets import scrub
from threadline.text.strings import TEXT_LIMIT, decode_file, excerpt, valid_unicode

SIZE_LIMIT, DEPTH_LIMIT = 20 << 20, 100

_TAG = re.compile(r"<!--|<script(?=[\s>])[^<>]{0,2000}>", re.IGNORECASE)
_SCRIPT_END = re.compile(r"</script", re.IGNORECASE)
_OUR_ID = re.compile(r"""(?i)\sid\s*=\s*["']?(?:pensieve-thread|context-card)["'\s>]""")


class BadFile(ValueError):
    """Its text is the cause, worded to follow the file's name."""


def documents_in(data: bytes) -> list[dict[str, Any]]:
    text = _unwrapped(decode_file(data).lstrip("\ufeff").removesuffix("\x1a").strip())
    if not text:
        raise BadFile("is empty")
    values = [_parsed(source) for source in ([text] if text[0] in "{[" else _scripts(text))]
    if not values:
        raise BadFile('is neither JSON nor a page with a <script id="pensieve-thread">')
    found = [each for value in values for each in _listed(value)]
    if not found or not all(isinstance(each, dict) for each in found):
        raise BadFile("holds no thread: its JSON must be an object, or a list of objects")
    return found


def _listed(value: Any) -> list[Any]:
    if isinstance(value, dict) and "schema" not in value and isinstance(value.get("threads"), list):
        return list(value["threads"])
    return value if isinstance(value, list) else [value]


def _unwrapped(text: str) -> str:
    """Without the Markdown fence that a chat puts around it."""
    if text.startswith(("From: <Saved by", "MIME-Version:")):
        raise BadFile("is a web archive (MHTML), which keeps no thread data; use the page as it was sent")
    return text.partition("\n")[2].removesuffix("```").strip() if text.startswith("```") else text


def _scripts(page: str) -> list[str]:
    """A scan of its own, since html.parser can take quadratic time on a hostile page."""
    found, at = [], 0
    while tag := _TAG.search(page, at):
        if tag[0] == "<!--":
            at = page.find("-->", tag.end()) + 1 or len(page)
            continue
        end = _SCRIPT_END.search(page, tag.end())
        at = end.start() if end else len(page)
        if _OUR_ID.search(tag[0]):
            found.append(page[tag.end() : at])
    return found


def _parsed(source: str) -> Any:
    too_deep = BadFile(f"is nested more than {DEPTH_LIMIT} levels deep")
    try:
        value = json.loads(source, strict=False, object_pairs_hook=_object)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno} of the JSON"
        cut = error.pos >= len(source.rstrip()) or error.msg.startswith("Unterminated")
        raise BadFile(
            f"{'is cut short' if cut else 'holds broken JSON'}: {error.msg.removesuffix(' at')} at {where}"
        ) from None
    except BadFile:
        raise
    except ValueError:
        raise BadFile("holds a number with too many digits") from None
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(DEPTH_LIMIT):
        containers = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for each in containers for inner in each if isinstance(inner, dict | list)]
    if level:
        raise too_deep
    return value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs) and (twice := next((key for key, value in pairs if found[key] != value), None)):
        raise BadFile(f'gives "{twice[:40]}" twice, with different values')
    return found


@dataclass
class Node:
    """A JSON object and its place in the file. A value of the wrong type is refused; an absent one is empty."""

    data: dict[str, Any]
    path: str = ""

    def bad(self, key: str, problem: str) -> BadFile:
        return BadFile(f'is not a valid thread: "{self.path}{key}" {problem}')

    def text(self, key: str, *, required: bool = False) -> str:
        value = self.data.get(key)
        value = str(value) if type(value) is int else "" if value is None else value
        if not isinstance(value, str):
            raise self.bad(key, "must be text")
        value = valid_unicode(value).strip()
        if (size := len(value.encode())) > TEXT_LIMIT:
            raise self.bad(key, f"is {size:,} bytes, and the limit is {TEXT_LIMIT:,} (64 KiB)")
        if required and not value:
            raise self.bad(key, "is missing")
        return scrub(value)[0]

    def word(self, key: str) -> str:
        """A keyword, however it was typed."""
        return unicodedata.normalize("NFKC", self.text(key)).lower().rstrip(".")

    def time(self, key: str, *, required: bool = False) -> str:
        if (value := self.data.get(key)) in (None, ""):
            return self.text(key, required=required)
        if (instant := times.read_logged(value)) is None:
            raise self.bad(key, f"is not a time such as 2026-07-31T18:04:11Z: {excerpt(ascii(value), 40)}")
        return instant

    def child(self, key: str) -> "Node":
        value = self.data.get(key)
        if value is not None and not isinstance(value, dict):
            raise self.bad(key, "must be an object")
        return Node(value or {}, f"{self.path}{key}.")

    def children(self, key: str, bare: str = "") -> list["Node"]:
        """With `bare`, an element that is only a text is taken for the value of that key."""
        value = self.data.get(key)
        if value is not None and not isinstance(value, list):
            raise self.bad(key, "must be a list")
        found = [{bare: each} if bare and isinstance(each, str) else each for each in value or ()]
        if not all(isinstance(each, dict) for each in found):
            raise self.bad(key, "must be a list of objects")
        return [Node(each, f"{self.path}{key}[{at}].") for at, each in enumerate(found)]
