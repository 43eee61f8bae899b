"""A note's body as entries. A section that means nothing to a thread is kept whole, as a note."""

import re
from dataclasses import dataclass, field

from threadline.events import make
from threadline.events.event import FIELDS
from threadline.events.schema import Draft
from threadline.features.obsidian import note
from threadline.text import resources, times, urls
from threadline.threads.thread import BY_A_MODEL

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_BULLET = re.compile(r" ?(?:[-*+•]|\d{1,4}[.)])[ \t]+(\[[ xX]\] +)?")
_WHY = re.compile(r"(?im)^[ \t]*(?:[-*+] )?why:[ \t]*")
_ESCAPE = re.compile(rf"(?im)^\\{note.ENTRY_MARKS}")


def plain(name: str) -> str:
    """A heading or a key, without its case, numbering, marks and spaces."""
    return re.sub(r"[\W\d_]", "", name).lower()


MEANINGS = {
    plain(spelling): name
    for name, (heading, others) in note.SECTIONS.items()
    for spelling in (name if name in FIELDS else heading, heading, *others.split("|"))
}


@dataclass
class Entry:
    """`draft` has a `ts` only when it is as an export wrote it. `edited` says that it was, and is no longer."""

    draft: Draft
    edited: bool = False
    done: bool = False  # its box is ticked


@dataclass
class Section:
    heading: str
    level: int
    lines: list[str] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)

    @property
    def meaning(self) -> str:
        return MEANINGS.get(plain(self.heading), "")

    @property
    def text(self) -> str:
        lines = note.unescaped(self.lines) if self.facts else self.lines
        return "\n".join(lines).strip("\n").rstrip()


def sections(body: str) -> tuple[str, Section, list[Section]]:
    """The first heading if it is a title, what stands before the sections, and those."""
    title, found = "", [Section("", 0)]
    for line, code in note.with_fences(body.split("\n")):
        last, heading = found[-1], None if code else _HEADING.fullmatch(line)
        new = heading and Section(heading[2].strip(), len(heading[1]))
        if new and new.level == 1 and len(found) == 1 and not title and not (new.meaning and "<!-- {" not in body):
            title = new.heading
        elif new and (len(found) == 1 or new.level <= last.level or (new.meaning and not last.meaning)):
            found.append(new)
        elif not code and not last.facts and line.startswith("<!-- {") and (bare := note.without_comment(line))[1]:
            last.facts = bare[1]
            last.lines += [bare[0]] if bare[0] else []
        else:
            last.lines.append(line)
    return title, found[0], found[1:]


def entries_in(section: Section) -> list[Entry]:
    meaning, text = section.meaning, section.text
    if section.facts.get("derived") and note.is_of(section.facts, text):
        return []
    if not meaning:
        return [Entry(make.note(f"{section.heading}\n{text}".strip()))]
    if meaning in FIELDS:
        return [signed(make.set_field(meaning, text), text, section.facts)] if text else []
    return [entry for lines in _items(section.lines) if (entry := item(meaning, lines))]


def with_steps(entries: list[Entry]) -> list[Entry]:
    """A next action that is a list becomes its first open item, with the others queued behind it."""
    split = []
    for entry in entries:
        items = _items(entry.draft["value"].split("\n")) if entry.draft.get("field") == "next_action" else []
        if not items or "ts" in entry.draft or not all(_BULLET.match(lines[0]) for lines in items):
            split.append(entry)
            continue
        steps = [step for lines in items if (step := item("step", lines))]
        if first_open := next((step for step in steps if not step.done), None):
            split.append(Entry(make.set_field("next_action", first_open.draft["text"])))
        split += [step for step in steps if step is not first_open]
    return split


def signed(draft: Draft, words: str, facts: dict[str, str]) -> Entry:
    """With the time and the author that its comment gives, while the words are still those."""
    if not note.is_of(facts, words):
        return Entry(draft, edited=bool(facts))
    by = facts.get("by") if facts.get("by") in ("human", "agent", "tool", "model") else None
    byline = {"ts": times.read_logged(facts.get("ts")), "by": by, "author": facts.get("author")}
    return Entry(draft | {name: value for name, value in byline.items() if value})


def _items(lines: list[str]) -> list[list[str]]:
    """A bullet or a paragraph, with whatever is indented under it."""
    found: list[list[str]] = []
    for line, code in note.with_fences(lines):
        after_gap = bool(found) and not found[-1][-1].strip()
        begins = not code and (_BULLET.match(line) or (after_gap and line[:1].strip()))
        if begins or (not found and line.strip()):
            found.append([line])
        elif found:
            found[-1].append(line)
    return found


def item(kind: str, lines: list[str]) -> Entry | None:
    bullet = _BULLET.match(lines[0])
    first, facts = note.without_comment(lines[0][bullet.end() if bullet else 0 :])
    indent = min([4, *(len(line) - len(line.lstrip()) for line in lines[1:] if line.strip())])
    text, why = "\n".join([first, *(line[indent:] for line in lines[1:])]).strip(), ""
    if kind == "decide" and (label := _WHY.search(text, 1)):
        text, why = text[: label.start()].strip(), text[label.end() :]
    text = _ESCAPE.sub("", text.removeprefix(BY_A_MODEL) if facts.get("by") == "model" else text)
    if not (text if facts else text.strip("-*+ ")):  # a rule, or an empty bullet
        return None
    draft: Draft = make.decide(text, why) if kind == "decide" else {"type": kind, "text": text}
    if kind == "wait":
        draft["kind"] = "human"
    if kind == "link":
        draft = _link(text, facts)
    if draft["type"] == kind:
        draft |= {
            name: facts[name] for name in note.FACTS.get(kind, ()) if name in facts and _still_holds(draft, facts)
        }
    entry = signed(draft, note.same_words(text, why), facts)
    entry.done = bool(bullet and "x" in (bullet[1] or "").lower()) and kind in ("ask", "wait", "block", "step")
    return entry


def _still_holds(draft: Draft, facts: dict[str, str]) -> bool:
    return draft["type"] != "link" or bool(draft["ref"] == facts.get("ref"))


def _link(text: str, facts: dict[str, str]) -> Draft:
    """A line with no address in it is a note."""
    if facts.get("ref", "").strip() and note.is_of(facts, text):
        return make.link(facts["ref"]) | {"title": facts.get("title")}
    if named := re.fullmatch(r"\[(.{0,500})\]\((\S+)\)", text):
        title, target = named.groups()
    elif len(found := urls.found_in(text)) == 1:
        words = re.sub(rf"\[([^\[\]]{{0,500}})\]\({re.escape(found[0])}\)", lambda named: named[1], text)
        title, target = words.replace(found[0], "").strip(" \n-–—:<>"), found[0]
    else:
        return make.note(text)
    known = resources.resource(target)
    draft = make.page_link(target) if urls.is_web(target) else make.link(target, known.kind, known.reach)
    return draft | {"ref": target, "title": title or None}
