"""Typed values out of a file's JSON. What is of the wrong type is refused by its path; what is absent is empty."""

from __future__ import annotations

import unicodedata
from typing import Any

from threadline.features.share.pensieve.finding import BadFile
from threadline.text import times
from threadline.text.secrets import scrub
from threadline.text.strings import TEXT_LIMIT, excerpt, valid_unicode


class Node:
    """One JSON object, and where in the file it is."""

    def __init__(self, data: dict[str, Any], path: str = "") -> None:
        self.data = data
        self.path = path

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

    def child(self, key: str) -> Node:
        value = self.data.get(key)
        if value is not None and not isinstance(value, dict):
            raise self.bad(key, "must be an object")
        return Node(value or {}, f"{self.path}{key}.")

    def children(self, key: str, bare: str = "") -> list[Node]:
        """With `bare`, an element that is only a text is taken for the value of that key."""
        value = self.data.get(key)
        if value is not None and not isinstance(value, list):
            raise self.bad(key, "must be a list")
        found = [{bare: each} if bare and isinstance(each, str) else each for each in value or ()]
        if not all(isinstance(each, dict) for each in found):
            raise self.bad(key, "must be a list of objects")
        return [Node(each, f"{self.path}{key}[{at}].") for at, each in enumerate(found)]
