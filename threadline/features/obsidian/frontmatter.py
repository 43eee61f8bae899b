"""Frontmatter as people write it, which is often not YAML. Each key is read by itself, so a fault costs no other."""

import re
import textwrap
from dataclasses import dataclass
from datetime import datetime

import yaml

from threadline.features.obsidian.note import BadNote
from threadline.text import times

_KEY = re.compile(r"""(["']?)(\w[\w ./-]{0,60}?)\1[ \t]{0,20}(?:::?|：|=)(?!//)(.*)""")
_OPENING = re.compile(r"\s*(-{3,}|\+{3})[ \t]*\n")
_WIKI_LINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\]")
_MOST_YAML, _DEEPEST = 128 << 10, 100
_MONTH_FORMS = ("%d %B %Y", "%B %d %Y", "%d %b %Y", "%b %d %Y", "%Y %B %d", "%Y %b %d", "%B %Y", "%b %Y")


@dataclass(eq=False)
class Key:
    """A top-level key with all its lines. `name` is in lower case with no separators, and empty for stray lines."""

    name: str
    value: str
    source: str

    def text(self) -> str:
        """A quoted or block scalar as YAML reads it; any other as it stands, with its colons and # signs."""
        value = self.value.strip()
        if value[:1] in ("'", '"', "|", ">") and len(scalars := _scalars(self.value)) == 1:
            return scalars[0].strip()
        if value in ("~", "null", "Null", "NULL", "[]", "{}"):
            return ""
        first, _, rest = self.value.partition("\n")
        if first.strip():
            return " ".join(filter(None, map(str.strip, value.split("\n"))))
        return textwrap.dedent(rest).strip()

    def has_comment(self, read: str) -> bool:
        """Whether it has words after a # that are not in what was read of it."""
        return any(words.strip() not in read for words in re.findall(r"\s#(.*)", self.value)[:100])

    def word(self) -> str:
        """For a value that cannot hold a comment, nor be a list."""
        found = self.items(split=False)
        return found[0] if len(found) == 1 else self.text()

    def items(self, *, split: bool = True) -> list[str]:
        """A list in any form. A [[link]] gives the name of the note that it leads to."""
        value = self.value.strip()
        if not self.text():
            return []
        found = _scalars(self.value)
        if "[[" in value:
            quoted = found if re.search(r"""["']\[\[""", value) else []
            value = "\n".join(quoted) or value
            rest = (part.strip(" \t-[]\"'") for part in re.split(r"[,\n]", _WIKI_LINK.sub(",", value)))
            links = [link.partition("|")[0].partition("#")[0].strip() for link in _WIKI_LINK.findall(value)]
            return [*links, *filter(None, rest)]
        if len(found) <= 1 and split and value[0] not in "'\"[-":
            found = re.split(r"[,;\n]", found[0] if found else value)
        return [item.strip() for item in found or [value] if item.strip()]


def split(text: str) -> tuple[list[Key], str]:
    """The frontmatter's keys, and the body."""
    if not (opening := _OPENING.match(text)):
        return [], text
    rest = text[opening.end() :]
    closing = re.search(r"(?m)^(?:-{3,}|\.{3}|\+{3})[ \t]*$", rest)
    # With no closing line it ends at the first blank line or heading.
    end = closing or re.search(r"(?m)^(?:[ \t]*$|#)|\Z", rest)
    assert end
    keys = _keys(textwrap.dedent(rest[: end.start()].expandtabs(2)))
    if keys and not any(key.name for key in keys):  # only a rule above the text
        return [], rest
    return keys, rest[end.end() if closing else end.start() :]


def _keys(block: str) -> list[Key]:
    groups: list[list[str]] = []
    for line in block.split("\n"):
        if groups and (line[:1] in " -]}" or (line[:1] != "#" and not _KEY.match(line))):
            groups[-1].append(line)
        elif line.strip():
            groups.append([line])
    keys = []
    for first, *more in groups:
        found = _KEY.match(first)
        name, value = (re.sub(r"[\W_]", "", found[2]).lower(), found[3]) if found else ("", first)
        keys.append(Key(name, "\n".join([value, *more]), "\n".join([first, *more]).rstrip()))
    return keys


def _scalars(value: str) -> list[str]:
    """A scalar, or those of a list; nothing for what is more or is not YAML. No alias is ever expanded."""
    found, depth = [], 0
    try:
        for event in yaml.parse(f"key: {value[:_MOST_YAML]}", Loader=yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST:
                break
            if isinstance(event, yaml.AliasEvent) or (isinstance(event, yaml.MappingStartEvent) and depth > 1):
                return []
            if isinstance(event, yaml.ScalarEvent):
                found.append(event.value)
    except (yaml.YAMLError, ValueError, OverflowError):
        return []
    if depth > _DEEPEST:
        raise BadNote(f"its frontmatter is more than {_DEEPEST} levels deep")
    return found[1:] if len(value) <= _MOST_YAML else []


def time_in(text: str) -> str | None:
    """The stamp for a date as people write it, or None when it is not clear. With no zone, a time is this machine's."""
    found = re.fullmatch(r"(.+?)(?:(?:T|,?(?<! ) ++(?:at )?)(\d\d?)(:\d\d[\d:.]*) ?([AaPp][Mm])?(.*))?", text[:80])
    if not found:
        return None
    day, hour, minutes, half, zone = found.groups()
    if not (date := _date(day)):
        return times.read_logged(text) if text.isdecimal() and len(text) in (10, 13) else None
    if not hour:
        return times.read_logged(date)
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    instant = f"{date}T{hours:02}{minutes}"
    try:
        return times.read_logged(instant + zone) if zone else times.stamp(datetime.fromisoformat(instant).timestamp())
    except (ValueError, OverflowError, OSError):
        return None


def _date(text: str) -> str | None:
    text = re.sub(r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(?:st|nd|rd|th)\b|\bof\b", "", text)
    parts = re.findall(r"\d+|[A-Za-z]+", re.sub(r"(?i)\bsept\b", "sep", text))
    words = " ".join(parts)
    forms = _MONTH_FORMS if not words.replace(" ", "").isdecimal() else ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%Y %m")
    dates = set()
    for form in ("%Y%m%d",) if len(parts) == 1 and len(words) == 8 else forms:
        try:
            dates.add(datetime.strptime(words, form).date().isoformat())
        except ValueError:
            continue
    return dates.pop() if len(dates) == 1 else None
