"""The brief that a person sees."""

from threadline.features.brief.briefing import Briefing, gaps, recheck
from threadline.features.record.premises import doubt
from threadline.render import phrases
from threadline.render.rows import rows
from threadline.render.style import Style, clip, one_line, span
from threadline.text.strings import both_ends, count
from threadline.threads.inference import goal_of, user_said
from threadline.threads.open_item import OpenItems
from threadline.threads.open_items import open_items
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

_Row = tuple[str, str, str]  # a label, its colour and a text

_LINE, _EACH = 200, 3
_FOOTERS = {
    "offered": "offered here · for other work: threadline new '<title>'",
    "shown": "another running session is on it · to join: threadline attach {name}",
    "visiting": "this place's thread · to switch: threadline attach {name}",
}


def brief(briefing: Briefing, style: Style) -> str:
    lines = _thread(briefing, briefing.derived, style) if briefing.derived else _board(briefing, style)
    return "\n".join(lines + [style.row((f"  {gap}", "yellow")) for gap in gaps(briefing)])


def _board(briefing: Briefing, style: Style) -> list[str]:
    if not briefing.others:
        return [style.row(("threadline: no open threads; the first edit or entry starts one", "dim"))]
    lines = [
        style.row((count(briefing.open_count, "open thread"), "bold")),
        *rows(briefing.others, briefing.names, style),
    ]
    return [*lines, "", style.row(("  threadline attach <id> · threadline board", "dim"))]


def _thread(briefing: Briefing, derived: DerivedState, style: Style) -> list[str]:
    thread, name = derived.thread, briefing.name(derived.thread.id)
    host = thread.last_session().get("host") or thread.opening.get("host") or ""
    facts = " · ".join(
        filter(None, (phrases.word(derived), span(derived.quiet_for), phrases.client(thread), clip(host, 40)))
    )
    lines = [style.row(("▸ ", "cyan"), (one_line(name), "bold"), (f"   {facts}", "dim"))]
    for label, colour, text in _labelled(briefing, derived):
        if text:
            lines.append(style.row((f"  {label:<9}", colour), (text, "")))
    if briefing.others:
        lines += ["", style.row(("  also here:", "dim")), *rows(briefing.others, briefing.names, style)]
    footer = [_FOOTERS.get(briefing.relation, "").format(name=phrases.typed(name))]
    footer.append(
        f"{count(briefing.open_count, 'other thread')} open · threadline board" if briefing.open_count else ""
    )
    return lines + ([""] if any(footer) else []) + [style.row((f"  {line}", "dim")) for line in footer if line]


def _labelled(briefing: Briefing, derived: DerivedState) -> list[_Row]:
    items = open_items(derived)
    return [
        *_ahead(derived, items),
        *_declared(briefing, derived, items),
        *_history(derived.thread),
        *_state(briefing, derived.thread),
    ]


def _ahead(derived: DerivedState, items: OpenItems) -> list[_Row]:
    thread = derived.thread
    lines = [("new", "green", clip(news["text"], _LINE)) for news in derived.news[:_EACH]]
    lines.append(("✗ cut", "red", _cut_off(derived, items)))
    lines.append(("status", "yellow", clip(thread.status_event.get("reason", ""), _LINE)))
    if "next_action" not in thread.fields:
        lines.append(("goal", "dim", clip(goal_of(thread), _LINE)))
    lines.append(("next", "cyan", phrases.next_with_source(derived, _LINE)))
    queued = [step for step in items.later_steps if not step.is_quoted]
    lines.append(("then", "cyan", clip("; ".join(map(phrases.item_text, queued)), _LINE)))
    lines.append(("? asked", "yellow", clip(phrases.asked(items), _LINE)))
    return lines + [("✗ fails", "red", clip(failure, _LINE)) for failure in phrases.failures(thread)[:1]]


def _cut_off(derived: DerivedState, items: OpenItems) -> str:
    thread = derived.thread
    text = phrases.cut_off(thread, derived.now)
    if not text:
        return ""
    for step in items.later_steps:
        if step.is_a_request:
            text += f", working on: {clip(step.text, _LINE)}"
    if thread.running:
        text += f", running: {clip(thread.running, _LINE)}"
    return text


def _declared(briefing: Briefing, derived: DerivedState, items: OpenItems) -> list[_Row]:
    thread = derived.thread
    blocks = items.blocks[::-1]
    questions = [question for question in reversed(items.questions) if not question.is_quoted]
    lines = [("⚠ block", "red", phrases.item(block, _LINE)) for block in blocks[-_EACH:]]
    for wait in derived.waits[-_EACH:]:
        lines.append(("⧗ wait", "yellow", phrases.wait(wait, derived.now, _LINE) + phrases.overtaken(thread, wait)))
    lines += [("? ask", "yellow", phrases.item(question, _LINE)) for question in questions[-_EACH:]]
    if more := sum(len(entries[_EACH:]) for entries in (blocks, derived.waits, questions)):
        lines.append(("", "dim", f"and {more} more: threadline show"))
    for decision in list(thread.decisions.values())[-1:]:
        lines.append(("↳ last", "dim", doubt(thread, decision, briefing.here) + phrases.entry(decision, _LINE)))
    return lines


def _history(thread: Thread) -> list[_Row]:
    """Nothing once a next action is declared, which says where the work stands better than quotations do."""
    if "next_action" in thread.fields:
        return []
    lines = [("you said", "dim", clip(text, _LINE)) for text in user_said(thread)[:2]]
    answer = thread.last_words.removesuffix(thread.asked)  # that has its own line
    lines.append(("answer", "dim", one_line(both_ends(answer, _LINE, 0.4))))
    lines.append(("files", "dim", phrases.files(thread, 4)))
    return lines


def _state(briefing: Briefing, thread: Thread) -> list[_Row]:
    lines = [
        ("git", "dim", phrases.git_line(thread, briefing.place)),
        ("⚠ since", "yellow", recheck(briefing)),
        ("⚠ git", "yellow", clip(briefing.missing_work, 300)),
    ]
    if thread.damage:
        lines.append(("⚠ log", "red", phrases.damage(thread)))
    return lines
