"""One of a client's settings files, read as any editor saves it and written back in the same style."""

import codecs
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import tomlkit
from tomlkit.exceptions import TOMLKitError

from threadline.clients.setup import commented_json
from threadline.system import files
from threadline.text.errors import ThreadlineError

Json = dict[str, Any]
Syntax = Literal["json", "json with comments", "jsonc", "toml"]  # jsonc also has trailing commas


@dataclass(frozen=True)
class SettingsFile:
    path: str
    content: bytes | None  # None when there is no file
    text: str
    encoding: str | None  # None when the client cannot read it
    syntax: Syntax

    def data(self) -> Json:
        """A fresh copy of what the file holds."""
        hint = f"mend {self.path} in an editor, then run the command again"
        try:
            if self.syntax == "toml":
                return tomlkit.parse(self.text).unwrap()
            text = self.text if self.syntax == "json" else commented_json.blanked(self.text, self.syntax == "jsonc")
            data = json.loads(text if text.strip() else "{}", object_pairs_hook=_unique, parse_constant=_refuse)
        except TOMLKitError as error:
            raise ThreadlineError(f"{self.path} does not parse: {error}", hint) from None
        except json.JSONDecodeError as error:
            raise ThreadlineError(f"{self.path} does not parse: {_explain(error)}", hint) from None
        except _Misfit as misfit:
            line = self.text.count("\n", 0, max(self.text.rfind(misfit.token), 0)) + 1
            raise ThreadlineError(
                f"{self.path} does not parse: line {line}: {misfit.token} {misfit.fault}", hint
            ) from None
        except (RecursionError, ValueError):
            raise ThreadlineError(f"{self.path} does not parse: a value is too deep or too long", hint) from None
        if not isinstance(data, dict):
            raise ThreadlineError(f"{self.path} does not parse: line 1: expected a JSON object", hint)
        return data

    def render(self, data: Json) -> bytes:
        text = self._changed_to(data)
        if "\r\n" in self.text:
            text = re.sub(r"\r?\n", "\r\n", text)
        # Half a surrogate pair is either a byte that was not UTF-8, which goes back as it came, or a JSON escape.
        text = re.sub("[\ud800-\udfff]", lambda half: half[0] if half[0] in self.text else ascii(half[0])[1:-1], text)
        if self.encoding == "utf-16-le":
            return codecs.BOM_UTF16_LE + text.encode("utf-16-le", "surrogatepass")
        return text.encode(self.encoding or "utf-8", "surrogateescape")

    def _changed_to(self, data: Json) -> str:
        if self.syntax == "toml":
            _change_table(document := tomlkit.parse(self.text), data)
            return tomlkit.dumps(document)
        indent = found[1] if (found := re.search(r'\n([ \t]+)"', self.text)) else "  "
        if self.syntax != "json":
            text = self.text if commented_json.blanked(self.text).strip() else f"{self.text}\n{{}}\n".lstrip()
            return commented_json.changed_to(text, data, indent)
        return json.dumps(data, indent=indent, ensure_ascii=False) + "\n" * (self.text.endswith("\n") or not self.text)


def _change_table(table: Any, wanted: Json) -> None:
    """In place, so that its comments and its layout stay."""
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        there = table.get(key)
        if isinstance(there, dict) and isinstance(value, dict):
            if there != value:
                _change_table(there, value)
        elif isinstance(there, list) and isinstance(value, list) and there != value:
            for at in reversed([at for at, item in enumerate(there) if item not in value]):
                del there[at]
            there.extend([item for item in value if item not in there])
        elif key not in table or there != value:
            table[key] = value


def content_of(path: str) -> bytes | None:
    try:
        return files.read(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ThreadlineError(f"cannot read {path}: {error.strerror}", f"ls -ld {path}") from None


def load(path: str, syntax: Syntax = "json", encodings: Sequence[str] = ("utf-8",)) -> SettingsFile:
    content = content_of(path)
    raw = content or b""
    encoding: str = json.detect_encoding(raw)
    text = raw.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
    if encoding.startswith("utf-16"):
        encoding = "utf-16-le" if raw.startswith(codecs.BOM_UTF16_LE) else ""
    return SettingsFile(path, content, text, encoding if encoding in encodings else None, syntax)


class _Misfit(Exception):
    """Something that Python's parser lets through."""

    def __init__(self, token: str, fault: str) -> None:
        self.token = token
        self.fault = fault


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:  # writing the file back would drop the first
            raise _Misfit(json.dumps(key, ensure_ascii=False), "appears twice in one object")
        found[key] = value
    return found


def _refuse(constant: str) -> NoReturn:
    raise _Misfit(constant, "is not JSON")


def _explain(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if after.startswith(("//", "/*", "#")):
        return f"line {error.lineno}: a comment"
    if before.endswith(",") and after.startswith(("}", "]")):
        line = before.count("\n") + 1
        return f"line {line}: a trailing comma"
    if "trailing comma" in error.msg:  # from Python 3.13
        return f"line {error.lineno}: a trailing comma"
    return f"line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}"
