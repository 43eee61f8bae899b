"""json's own C scanner and encoder, without the `json` package, whose import of `re` costs a hook most of a floor.

Anything but plain success is handed to `json` itself, so results and errors are the standard ones.
"""

import _json

from threadline.text.quick_typing import Any


def _refuse(value: object) -> None:
    raise ValueError(f"not JSON: {value}")


class _Settings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float, parse_int, parse_constant = float, int, staticmethod(_refuse)


_scan = _json.make_scanner(_Settings)  # type: ignore[arg-type]


def loads(text: str) -> Any:
    """As `json.loads`, but NaN and Infinity are errors."""
    try:
        value, end = _scan(text, 0)
        if not text[end:].strip(" \t\r\n"):
            return value
    except (StopIteration, SystemError, ValueError):  # without `json` loaded, the scanner cannot raise its own error
        pass
    import json

    return json.loads(text, parse_constant=_refuse)


def dumps(value: Any, *, ascii_only: bool = False, compact: bool = True, sort_keys: bool = False) -> str:
    """As `json.dumps`, for plain data with no cycles."""
    quote = _json.encode_basestring_ascii if ascii_only else _json.encode_basestring
    colon, comma = (":", ",") if compact else (": ", ", ")
    return "".join(_json.make_encoder(None, _refuse, quote, None, colon, comma, sort_keys, False, True)(value, 0))
