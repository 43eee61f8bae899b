"""Reads a Markdown note, whether an export wrote it or a person did. None of its words is dropped."""

import re
from dataclasses import dataclass, field

from threadline.events import make
from threadline.events.event import FIELDS, STATUSES
from threadline.events.schema import StatusName
from threadline.features.obsidian import frontmatter, note, note_body
from threadline.features.obsidian.frontmatter import Key
from threadline.features.obsidian.note import BadNote
from threadline.features.obsidian.note_body import Entry, plain
from threadline.text.strings import decode_file, excerpt

_KEYS = {
    "id": "id uid slug",
    "title": "title name",
    "status": "status state stage",
    "reason": "reason why deadendreason statusreason killreason",
    "project": "project",
    "parents": "parents parent up parentid parentids forkedfrom derivedfrom spawnedfrom",
    "created": "created createdat createdon createddate datecreated creationdate date started opened added",
    "updated": "updated updatedat updatedon dateupdated lastupdated modified modifiedat datemodified lastmodified "
    "lastmod lasttouched touched lastactivity",
    "author": "author",
    note.SEAL: note.SEAL,
}
_STATUSES: dict[StatusName, str] = {
    "draft": "draft inbox idea new seed seedling proposed",
    "active": "active open inprogress wip doing ongoing current started todo exploring live",
    "parked": "parked park paused onhold hold someday somedaymaybe later backlog shelved dormant deferred",
    "dead-end": "deadend dead abandoned killed dropped rejected ruledout cancelled canceled wontdo wontfix",
    "landed": "landed graduated shipped launched",
    "closed": "closed done complete completed finished archived resolved merged",
}
_ROLES = {spelling: role for role, spellings in _KEYS.items() for spelling in spellings.split()}
_STATUS_OF = {spelling: status for status, spellings in _STATUSES.items() for spelling in spellings.split()}
_ONE_WORD = ("status", "created", "updated", "parents")
_NO_REASON = "the note gives no reason"


@dataclass
class Note:
    name: str  # the file's, without its ending
    title: str = ""
    id: str = ""
    exported: bool = False
    author: str = ""
    created: str = ""
    updated: str = ""
    parents: list[str] = field(default_factory=list)  # as the note names them
    aliases: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read(name: str, data: bytes) -> Note:
    """Raises BadNote."""
    if len(data) > note.SIZE_LIMIT:
        raise BadNote("it is larger than 20 MiB")
    text = decode_file(data).replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a")
    if text.count("\0", 0, 4096) > 2 and f"\n{note.SEAL}: " not in text:
        raise BadNote("it is not text")
    keys, body = frontmatter.split(text)
    heading, opening, sections = note_body.sections(body)
    found, (known, rest) = Note(name), _by_role(keys)
    said = {role: key.text() for role, key in known.items()}
    found.id, found.author, found.exported = said.get("id", ""), said.get("author", ""), note.SEAL in known
    found.title = said.get("title") or heading or name
    found.created, found.updated = (_time(known.get(role)) for role in ("created", "updated"))
    found.parents = [each for each in known["parents"].items() if plain(each) != "none"] if "parents" in known else []
    found.aliases = [alias for key in rest if key.name in ("aliases", "alias") for alias in key.items()]

    entries = [entry for section in sections for entry in note_body.entries_in(section)]
    entries += [entry for key in rest for entry in _from_key(key)]
    rest = [key for key in rest if key.name not in note_body.MEANINGS]
    if heading and note.same_words(heading) != note.same_words(found.title):
        entries.append(Entry(make.note(heading)))
    if opening.text:
        has_about = any(entry.draft.get("field") == "about" for entry in entries)
        about = make.set_field("about", opening.text)
        entries.insert(0, Entry(make.note(opening.text) if has_about or found.exported else about))
    status, unused = _status(found, known, opening.facts, sections)
    as_read = {key: key.word() if role in _ONE_WORD else said[role] for role, key in known.items()}
    unread = {*rest, *unused, *(key for key, text in as_read.items() if not found.exported and key.has_comment(text))}
    if kept := [key.source for key in keys if key in unread and (key.text() or not key.name)]:
        entries.append(Entry(make.note("\n".join(["Frontmatter", *kept]))))
    found.entries = [*_one_for_each_field(entries), *status]
    return found


def _by_role(keys: list[Key]) -> tuple[dict[str, Key], list[Key]]:
    """Of two keys for one thing, the one with the more usual name has the role."""
    known: dict[str, Key] = {}
    named = [key for key in keys if key.name in _ROLES and key.text()]
    for key in sorted(named, key=lambda key: list(_ROLES).index(key.name)):
        known.setdefault(_ROLES[key.name], key)
    return known, [key for key in keys if key not in known.values()]


def _time(key: Key | None) -> str:
    if key is None:
        return ""
    if instant := frontmatter.time_in(key.word()):
        return instant
    either = " (day and month could be either way round)" if re.match(r"\d\d?\W\d\d?\W", key.word()) else ""
    raise BadNote(f"{excerpt(key.source, 60)!r} is not a clear date{either}; write it as 2026-07-31")


def _from_key(key: Key) -> list[Entry]:
    """A section that was written as a key, such as `boundary:` or `questions:`."""
    meaning = note_body.MEANINGS.get(key.name)
    if not meaning or not key.text():
        return []
    if meaning in FIELDS:
        return [Entry(make.set_field(meaning, key.text()))]
    listed = key.items(split=False) if key.text()[0] == "[" and "[[" not in key.value else []
    lines = [f"- {each}" for each in listed] or key.text().split("\n")
    return note_body.entries_in(note_body.Section(key.name, 2, lines))


def _status(
    found: Note, known: dict[str, Key], facts: dict[str, str], sections: list[note_body.Section]
) -> tuple[list[Entry], list[Key]]:
    """The status, and the keys that it does not make use of."""
    about_status = [known[role] for role in ("status", "reason", "project") if role in known]
    if "status" not in known:
        return [], about_status
    written = known["status"].word()
    word, *remark = re.split(r"\s[-–—]\s|[(:,]", written, maxsplit=1)
    if not (status := _STATUS_OF.get(plain(word) or plain(written))):
        found.warnings.append(f"{excerpt(written, 40)!r} is not a status; use one of {', '.join(STATUSES)}")
        return [], about_status
    said: dict[str, str] = {role: known[role].text() for role in ("reason", "project") if role in known}
    if remark := [each.strip(" )") for each in remark if each.strip(" )")]:
        said["reason"] = "; ".join([*remark, *filter(None, [said.get("reason")])])
    if status == "dead-end" and not said.get("reason") and not found.exported:
        telling = (each.text for each in sections if re.search("^why|reason|deadend|postmortem", plain(each.heading)))
        said["reason"] = excerpt(next(telling, ""), 500) or _NO_REASON
    words = note.same_words(status, said.get("reason", ""))
    return [note_body.signed(make.status(status) | said, words, facts)], []


def _one_for_each_field(entries: list[Entry]) -> list[Entry]:
    """Two sections for one field, such as "Next" and "Next steps", are both its value."""
    fields: dict[str, Entry] = {}
    for entry in (entry for entry in entries if entry.draft["type"] == "set"):
        if (first := fields.setdefault(entry.draft["field"], entry)) is not entry:
            value = f"{first.draft['value']}\n\n{entry.draft['value']}"
            first.draft = make.set_field(entry.draft["field"], value)
    return [entry for entry in entries if entry.draft["type"] != "set" or fields[entry.draft["field"]] is entry]
