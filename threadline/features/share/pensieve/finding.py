"""Finds the threads in a page or a JSON file, however it was saved. Nothing in it is run."""

from __future__ import annotations

import json
import re
from typing import Any

from threadline.text.strings import decode_file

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
    level = [value]
    for _ in range(DEPTH_LIMIT):
        containers = (
            each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)
        )
        level = [inner for each in containers for inner in each if isinstance(inner, dict | list)]
    if level:
        raise too_deep
    return value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs) and (twice := next((key for key, value in pairs if found[key] != value), None)):
        raise BadFile(f'gives "{twice[:40]}" twice, with different values')
    return found
