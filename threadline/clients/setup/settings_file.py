"""One of a client's settings files, read as any editor saves it and written back in the same style."""

import codecs
import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NoReturn

from tomlkit.exceptions import TOMLKitError

from threadline.clients.setup import commented_json
from threadline.system import files, toml_edit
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
    put_back: tuple[str, ...] = ()  # settings that are in their place in `text`, and not yet on disk

    @property
    def line_end(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def data(self) -> Json:
        """A fresh copy of what the file holds."""
        hint = f"mend {self.path} in an editor, then run the command again"
        try:
            if self.syntax == "toml":
                return tomllib.loads(self.text)
            text = self.text if self.syntax == "json" else commented_json.blanked(self.text, self.syntax == "jsonc")
            data = json.loads(text if text.strip() else "{}", object_pairs_hook=_unique, parse_constant=_refuse)
        except tomllib.TOMLDecodeError as error:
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
        """The file's bytes once it holds `data`. They are parsed back, so that no other setting can change."""
        content = self._encoded(self.text_for(data))
        written = replace(self, text=_decoded(content)[0])
        if written.data() != data:
            raise self._cannot_change()
        return content

    def text_for(self, data: Json) -> str:
        try:
            text = self._changed_to(data)
        except (ValueError, TOMLKitError):
            raise self._cannot_change() from None
        return text if self.line_end == "\n" else re.sub(r"\r?\n", self.line_end, text)

    def _changed_to(self, data: Json) -> str:
        if self.syntax == "toml":
            return toml_edit.changed_to(self.text, data)
        first_indent = re.search(r'\n([ \t]+)"', self.text)
        indent = first_indent[1] if first_indent else "  "
        if self.syntax != "json":
            text = self.text if commented_json.blanked(self.text).strip() else f"{self.text}\n{{}}\n".lstrip()
            return commented_json.changed_to(text, data, indent)
        last_line_end = "\n" if self.text.endswith("\n") or not self.text else ""
        return json.dumps(data, indent=indent, ensure_ascii=False, allow_nan=False) + last_line_end

    def _encoded(self, text: str) -> bytes:
        # Half a surrogate pair is either a byte that was not UTF-8, which goes back as it came, or a JSON escape.
        text = re.sub("[\ud800-\udfff]", lambda half: half[0] if half[0] in self.text else ascii(half[0])[1:-1], text)
        if self.encoding == "utf-16-le":
            return codecs.BOM_UTF16_LE + text.encode("utf-16-le", "surrogatepass")
        return text.encode(self.encoding or "utf-8", "surrogateescape")

    def _cannot_change(self) -> "CannotChange":
        return CannotChange(f"{self.path} cannot be changed without changing other settings; nothing was changed")


class CannotChange(ThreadlineError):
    """The changed file would not read back as what was meant."""


def content_of(path: str) -> bytes | None:
    try:
        return files.read(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ThreadlineError(f"cannot read {path}: {error.strerror}", f"ls -ld {path}") from None


def load(path: str, syntax: Syntax = "json", encodings: Sequence[str] = ("utf-8",)) -> SettingsFile:
    content = content_of(path)
    text, encoding = _decoded(content or b"")
    return SettingsFile(path, content, text, encoding if encoding in encodings else None, syntax)


def _decoded(content: bytes) -> tuple[str, str]:
    """The text and its encoding, which is empty for a kind of UTF-16 that no client reads."""
    encoding = json.detect_encoding(content)
    text = content.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
    if encoding.startswith("utf-16"):
        return text, "utf-16-le" if content.startswith(codecs.BOM_UTF16_LE) else ""
    return text, encoding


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
