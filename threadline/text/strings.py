"""Text as it is stored and quoted."""

import re

TEXT_LIMIT = 64 * 1024
REDACTED = "[redacted]"
MASK = "[secret]"
_LEFT_OUT = " …\n[the middle is left out]\n… "


def valid_unicode(text: str) -> str:
    """`text` with no lone surrogates. Bytes that a non-UTF-8 locale smuggled in are decoded, not dropped."""
    if text.isascii():
        return text
    try:
        return decode(text.encode("utf-8", "surrogateescape"))
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def decode(data: bytes) -> str:
    """UTF-8, with any other byte read as Windows-1252, the likeliest source of one."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        stray = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
        return data.decode("utf-8", "surrogateescape").translate(stray)


def wide_encoding(start: bytes) -> str | None:
    """The codec for data that begins like UTF-16 or UTF-32, with or without a byte order mark."""
    if start.startswith((b"\xff\xfe\0\0", b"\0\0\xfe\xff")):
        return "utf-32"
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    for codec, high, low in (("utf-16-le", start[1:8:2], start[0:8:2]), ("utf-16-be", start[0:8:2], start[1:8:2])):
        if high == b"\0\0\0\0" and b"\0" not in low:
            return codec
    return None


def decode_file(data: bytes) -> str:
    """A text file as any editor may have saved it."""
    codec = wide_encoding(data)
    return (data.decode(codec, "replace") if codec else decode(data)).removeprefix("\ufeff")


def excerpt(text: str, limit: int) -> str:
    """One line of at most `limit` characters. A cut is marked, and falls between words."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    return first_words(line, limit - 1) + "…"


def both_ends(text: str, limit: int, start: float = 0.65) -> str:
    """As `excerpt`, but the middle goes. `start` is the share of the room that the beginning gets."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    room = limit - len(" … ")
    head = first_words(line, int(room * start))
    tail = first_words(line[::-1], room - len(head))[::-1]
    return f"{head.removesuffix(' …')} … {tail.removeprefix('… ')}"


def first_words(text: str, limit: int) -> str:
    """The whole words in the first `limit` characters. Only a first word that is longer than that is cut."""
    if len(text) <= limit:
        return text
    for at in range(limit, 0, -1):
        if _parts_words(text[at]) or _parts_words(text[at - 1]):
            return text[:at].rstrip() or text[:limit]
    return text[: max(limit, 0)]


def _parts_words(character: str) -> bool:
    """True for a space, and for Chinese, Japanese and Thai, which are written without any."""
    return character.isspace() or "\u2e80" <= character <= "\u9fff" or "\u0e00" <= character <= "\u0e7f"


def shortened(text: str, limit: int, start: float = 0.65) -> str:
    """An excerpt on one line, without Markdown's marks, which only take room. `start` is the beginning's share."""
    lines = [_without_marks(line) for line in text.splitlines() if not line.lstrip().startswith("```")]
    return both_ends(" ".join(lines), limit, start)


def _without_marks(line: str) -> str:
    if line.startswith(("## ", "### ", "#### ")):
        line = f"{line.lstrip('# ').rstrip(': ')}:"
    if "**" not in line:
        return line
    parts = line.split("**")
    # Emphasis hugs its words, as `2 ** n` and `src/**/a` do not.
    is_emphasis = len(parts) % 2 == 1 and all(part and part == part.strip(" /") for part in parts[1::2])
    return "".join(parts) if is_emphasis else line


def without_middle(text: str, limit: int) -> str:
    """The text with its lines, in at most `limit` bytes of UTF-8. The cut is marked, and falls between words."""
    data = text.encode()
    if len(data) <= limit:
        return text
    half = (limit - len(_LEFT_OUT.encode())) // 2
    head, tail = data[:half].decode(errors="ignore"), data[-half:].decode(errors="ignore")
    head = re.sub(r"\s\S{0,40}\Z", "", head)
    tail = re.sub(r"\A\S{0,40}\s", "", tail)
    return f"{head}{_LEFT_OUT}{tail}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def shell_word(word: str) -> str:
    """`word` as it must be typed in a command."""
    import shlex

    if word.isprintable():
        return shlex.quote(word)
    # Printed as it is, a tab would not survive a view, nor a copy from the terminal.
    escaped = "".join(
        c if c.isalnum() or c in "/._" else "".join(f"\\{byte:03o}" for byte in c.encode(errors="surrogateescape"))
        for c in word
    )
    return f"\"$(printf '{escaped}')\""
