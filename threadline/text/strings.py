"""Text as it is stored and quoted."""

TEXT_LIMIT = 64 * 1024
REDACTED = "[redacted]"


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
    """One line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def both_ends(text: str, limit: int, start: float = 0.65) -> str:
    """As `excerpt`, but the middle goes. `start` is the share of the room that the beginning gets."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    room = limit - len(" … ")
    head, tail = line[: int(room * start) + 1], line[int(room * start) - room - 1 :]
    # Whole words, unless that wastes much of the room.
    head = head[: at if (at := head.rfind(" ", -20)) > 0 else -1]
    tail = tail[max(tail.find(" ", 0, 20), 0) + 1 :]
    return f"{head.removesuffix(' …')} … {tail.removeprefix('… ')}"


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
