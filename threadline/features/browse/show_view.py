"""One thread in full, as text and as JSON."""

from typing import Any

from threadline.events.event import FIELDS, wording
from threadline.events.schema import Envelope, Event, LinkFacts
from threadline.features.browse.related import related_json, related_sections
from threadline.features.browse.show import Detail
from threadline.render import phrases
from threadline.render.phrases import WHOLE
from threadline.render.rows import row_json
from threadline.render.style import Style, ago, clip, lines_of, one_line
from threadline.render.wrapping import markdown_lines
from threadline.text import times
from threadline.text.known_clients import client_label
from threadline.text.strings import count
from threadline.threads.completion import distinct
from threadline.threads.open_item import OpenItem
from threadline.threads.open_items import open_items
from threadline.threads.projection import places, projection
from threadline.threads.thread import Thread

_SESSIONS, _FILES, _COMMITS = 10, 30, 10


def show_json(detail: Detail) -> dict[str, Any]:
    derived = detail.derived
    data = projection(derived.thread) | row_json(derived, detail.root)
    going_on = {wait["id"] for wait in derived.waits}
    data["waits"] = [wait for wait in data["waits"] if wait["id"] in going_on]
    data["decisions"] = [
        each | {"worth_another_look": bool(detail.doubts.get(each["id"]))} for each in data["decisions"]
    ]
    data["links"] = distinct(data["links"])
    data["sessions"] = [session | {"live": session["id"] in detail.live} for session in data["sessions"]]
    for place in data["places"]:
        place["uncommitted"] = detail.uncommitted.get(place["worktree"]) if place["dirty"] else []
    lineage = {"ancestors": [each.id for each in detail.ancestors], "children": [each.id for each in detail.children]}
    if detail.related:
        data["related"] = related_json(detail.related, detail.root)
    data["version"] = detail.version
    return data | lineage | {"news": derived.news, "resume": detail.resume, "checked": detail.checked}


def show_text(detail: Detail, style: Style, *, id_last: bool = False) -> str:
    """`id_last` is for a small pane, where what is left must come first."""
    derived, thread = detail.derived, detail.derived.thread
    lines = []
    if detail.version is not None:
        lines.append(style.paint(f"Version {detail.version}, as it stood at {phrases.moment(derived.now)}", "yellow"))
    lines.append(style.paint(f"▸ {phrases.imported(thread.opening)}{one_line(thread.title)}", "bold"))
    if not id_last:
        lines.append(f"  {_identity(detail)}")
    lines.append(f"  {_standing(detail, style)}")
    sections = _sections(detail, style)
    if detail.related:
        sections += related_sections(detail.related, derived.now)
    for heading, body in sections:
        if body := [line for line in body if line]:
            lines += ["", style.paint(heading, "cyan"), *(f"  {line}".rstrip() for line in body)]
    if id_last:
        lines += ["", _identity(detail)]
    if thread.turns:
        lines += ["", style.paint(_how_to_read_on(detail), "dim")]
    return "\n".join(lines)


def _identity(detail: Detail) -> str:
    derived = detail.derived
    line = f"{one_line(derived.thread.id)} · {detail.root} · last active {ago(derived.last_activity, derived.now)}"
    if client := phrases.client(derived.thread):
        line += f" in {client}"
    return line


def _standing(detail: Detail, style: Style) -> str:
    derived, thread = detail.derived, detail.derived.thread
    line = style.paint(phrases.word(derived), phrases.WORD_COLOURS.get(derived.word, "dim"))
    if thread.status == "active":
        return f"{line}: {one_line(derived.reason)}"
    if reason := thread.status_event.get("reason"):
        line += f": {one_line(reason)}"
    return f"{line}  {_byline(thread.status_event, derived.now, style)}"


def _sections(detail: Detail, style: Style) -> list[tuple[str, list[str]]]:
    derived, thread, now = detail.derived, detail.derived.thread, detail.derived.now

    def entries(found: Any) -> list[str]:
        return [line for each in found for line in _entry(each, now, style, detail.doubts.get(each["id"], ""))]

    def recorded(open_ones: list[OpenItem]) -> list[str]:
        return entries(item.entry for item in reversed(open_ones) if not item.is_quoted)

    items = open_items(derived)
    later = []
    for step in items.later_steps:
        later += [phrases.step_with_source(step, now, WHOLE)] if step.is_quoted else entries([step.entry])
    if "next_action" in thread.fields:
        heading = (
            "Next (stale: much work has followed it)"
            if derived.next_is_stale
            else f"Next{phrases.overtaken(thread, thread.fields['next_action'])}"
        )
        first = (heading, entries([thread.fields["next_action"]]))
    else:
        first = ("Next", [phrases.next_with_source(derived, WHOLE)])
    fields = [name for name in FIELDS[2:] if name in thread.fields]
    waiting = [
        line
        for each in derived.waits
        for line in (
            *_entry(each, now, style),
            style.paint(
                f"  {phrases.wait_check(thread, each, detail.checked, now)}{phrases.overtaken(thread, each)}", "dim"
            ),
        )
    ]
    return [
        ("Since the last session", [one_line(news["text"]) for news in derived.news]),
        first,
        ("Asked you", [one_line(phrases.asked(items))]),
        ("Questions", recorded(items.questions)),
        ("Blocked", recorded(items.blocks)),
        ("Then", later),
        ("You answered", [f"{clip(reply['about'], 200)}: {one_line(reply['words'])}" for reply in thread.replies]),
        ("Failing", list(map(one_line, phrases.failures(thread)))),
        *((name.replace("_", " ").capitalize(), entries([thread.fields[name]])) for name in fields),
        ("The last note, by a model", _note(thread.handoff, now, style) if thread.handoff else []),
        ("Waiting", waiting),
        ("Decisions", entries(thread.decisions.values())),
        ("Notes", entries(thread.notes.values())),
        ("Links", [_link(each, detail, style) for each in distinct(thread.links.values())]),
        ("Lineage", _lineage(detail)),
        ("The user said", _user_said(thread, style)),
        ("The accepted plan", _quoted(thread.accepted_plan, style)),
        ("The last answer", _quoted(thread.last_answer, style)),
        ("Evidence", _evidence(detail)),
        ("Worktrees", _places(detail)),
        ("Sessions", _sessions(detail)),
        ("State overrides", entries(thread.overrides)),
        ("Damage", [f"{one_line(each['file'])}:{each['line']}: {one_line(each['problem'])}" for each in thread.damage]),
        ("Clock", ["some entries are dated in the future, and left out of ages"] if derived.has_future_time else []),
    ]


def _byline(event: Envelope, now: str, style: Style) -> str:
    return style.paint(f"[{phrases.author(event)}, {ago(event['ts'], now)}, {one_line(event['id'])}]", "dim")


def _note(note: Event, now: str, style: Style) -> list[str]:
    return [*phrases.note_lines(note, with_decisions=False), _byline(note, now, style)]


def _entry(event: Event, now: str, style: Style, doubt: str = "") -> list[str]:
    if event["type"] == "wait":
        first, rest = phrases.wait(event, now, WHOLE), []
    else:
        first, *rest = lines_of(wording(event))
        first = doubt + phrases.imported(event) + first + phrases.rejects(event, WHOLE)
    rest += lines_of(f"why: {why}") if (why := event.get("why")) else []
    rest += [f"quote: {one_line(str(quote))}"] if (quote := event.get("quote")) else []
    rest += [f"while: {one_line(str(file))}"] if (file := event.get("rests_on")) else []
    return [f"{first}  {_byline(event, now, style)}", *(f"  {line}" for line in rest)]


def _link(link: LinkFacts, detail: Detail, style: Style) -> str:
    is_dead = link["ref"] in detail.dead_links
    answered = link.get("by") == "tool" and link.get("service") == "github" and not is_dead
    known_at = max(link["ts"], detail.checked or "") if answered else link["ts"]
    as_of = style.paint(f"[{phrases.author(link)}, as of {ago(known_at, detail.derived.now)}]", "dim")
    dead = " · not found on GitHub" if is_dead else ""
    return f"{clip(link.get('kind', 'link'), 12):<7} {phrases.link(link, WHOLE)}{dead}  {as_of}"


def _lineage(detail: Detail) -> list[str]:
    thread, known = detail.derived.thread, {each.id for each in detail.ancestors}
    lines = [f"parent    {one_line(each)}" for each in thread.parents if each not in known]
    for label, relatives in (("ancestor", detail.ancestors), ("child", detail.children)):
        for each in relatives:
            name = "parent" if label == "ancestor" and each.id in thread.parents else label
            status = f" ({each.status})" if each.status != "active" else ""
            lines.append(f"{name:<9} {one_line(each.id)}  {clip(each.title, 80)}{status}")
    project = thread.status_event.get("project")
    return lines + ([f"project   {one_line(project)}"] if project else [])


def _user_said(thread: Thread, style: Style) -> list[str]:
    """What a brief can choose from: the first message, the latest ones, and corrections between."""
    lines = []
    for message in dict.fromkeys(thread.head().user_messages):
        first, *rest = markdown_lines(message, style, indent=4) or [""]
        lines += [f"› {first}", *(f"  {line}" for line in rest)]
    return lines


def _quoted(text: str, style: Style) -> list[str]:
    """A blank line becomes a space, since a section drops its empty lines."""
    if not text:
        return []
    return [line or " " for line in markdown_lines(text, style, indent=2)]


def _how_to_read_on(detail: Detail) -> str:
    thread = detail.derived.thread
    command = f"threadline show {phrases.typed(thread.id)} --turns{detail.root_option}"
    if detail.version is not None:
        command += f" --version {detail.version}"
    return f"The conversation, {count(thread.turn_count, 'turn')}: {command}"


def _evidence(detail: Detail) -> list[str]:
    thread = detail.derived.thread
    labelled = [
        ("last words", "" if thread.last_words in thread.answers[-1:] else thread.last_words),
        ("left running", thread.running),
        ("recap", thread.recap or thread.compaction),
        *(("todo", todo) for todo in thread.todos),
        ("files", phrases.files(thread, _FILES)),
        *(("commit", commit) for commit in list(thread.commits)[-_COMMITS:]),
        *(("pull request", url) for url in thread.prs),
        ("tickets", ", ".join(thread.tickets)),
    ]
    return [f"{label:<15}{one_line(text)}" for label, text in labelled if text]


def _places(detail: Detail) -> list[str]:
    lines = []
    for place in places(detail.derived.thread):
        facts = phrases.git(place["branch"], place) if place["branch"] or place["commit"] else ""
        facts += f" · {place['ahead']} ahead" if place["ahead"] else ""
        facts += f" · on {clip(place['host'], 40)}" if place["host"] not in (None, detail.host) else ""
        lines.append(f"{one_line(place['worktree'])}  {facts}".rstrip())
        if changed := place["dirty"] and detail.uncommitted.get(place["worktree"]):
            more = f" and {len(changed) - _FILES} more" if len(changed) > _FILES else ""
            lines.append(f"  {len(changed)} uncommitted: {one_line(', '.join(changed[:_FILES]))}{more}")
    return lines


def _sessions(detail: Detail) -> list[str]:
    thread, now = detail.derived.thread, detail.derived.now
    known = list(thread.sessions.values())
    lines = [count(len(known) - _SESSIONS, "earlier session")] if len(known) > _SESSIONS else []
    for session in known[-_SESSIONS:]:
        state = "live" if session["id"] in detail.live else "cut off" if session.get("cut_off") else "last seen"
        when = "" if state == "live" or times.is_future(session["last"], now) else f" {ago(session['last'], now)}"
        joined = f" · joined: {one_line(session['joined'])}" if session.get("joined") else ""
        where = " · ".join(filter(None, (client_label(session.get("client", "")), clip(session.get("host") or "", 40))))
        lines.append(f"{clip(session['id'], 40)}  {one_line(where)} · {state}{when}{joined}")
    return lines + (
        [f"resume: threadline resume {phrases.typed(thread.id)}{detail.root_option}"] if detail.resume else []
    )
