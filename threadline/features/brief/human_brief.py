"""The brief that a person sees."""

from threadline.features.brief.briefing import Briefing, gaps, recheck
from threadline.features.record.premises import doubt
from threadline.render import phrases
from threadline.render.rows import rows
from threadline.render.style import Style, clip, one_line, span
from threadline.text.strings import both_ends, count
from threadline.threads.inference import goal_of, inferred_steps, user_said
from threadline.threads.states import DerivedState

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


def _labelled(briefing: Briefing, derived: DerivedState) -> list[tuple[str, str, str]]:
    thread, now = derived.thread, derived.now
    lines = [("new", "green", clip(news["text"], _LINE)) for news in derived.news[:_EACH]]
    running = f", running: {clip(thread.running, _LINE)}" if thread.running else ""
    is_next = (inferred_steps(thread) or ("", []))[1] == [thread.unanswered]
    doing = f", working on: {clip(thread.unanswered, _LINE)}" if thread.unanswered and not is_next else ""
    lines.append(("✗ cut", "red", (cut := phrases.cut_off(thread, now)) and cut + doing + running))
    lines.append(("status", "yellow", clip(thread.status_event.get("reason", ""), _LINE)))
    lines.append(("goal", "dim", "" if "next_action" in thread.fields else clip(goal_of(thread), _LINE)))
    lines.append(("next", "cyan", phrases.next_with_source(derived, _LINE)))
    lines.append(("? asked", "yellow", clip(thread.asked, _LINE)))
    lines += [("✗ fails", "red", clip(each, _LINE)) for each in phrases.failures(thread)[:1]]
    lines += [("⚠ block", "red", phrases.entry(each, _LINE)) for each in list(thread.blocks.values())[-_EACH:]]
    lines += [
        ("⧗ wait", "yellow", phrases.wait(each, now, _LINE) + phrases.overtaken(thread, each))
        for each in derived.waits[-_EACH:]
    ]
    lines += [("? ask", "yellow", phrases.entry(each, _LINE)) for each in list(thread.questions.values())[-_EACH:]]
    if more := sum(len(each) - _EACH for each in (thread.blocks, derived.waits, thread.questions) if len(each) > _EACH):
        lines.append(("", "dim", f"and {more} more: threadline show"))
    lines += [
        ("↳ last", "dim", doubt(thread, each, briefing.here) + phrases.entry(each, _LINE))
        for each in list(thread.decisions.values())[-1:]
    ]
    if "next_action" not in thread.fields:
        lines += [("you said", "dim", clip(text, _LINE)) for text in user_said(thread)[:2]]
        lines.append(("answer", "dim", one_line(both_ends(thread.last_words, _LINE, 0.4))))
        lines.append(("files", "dim", phrases.files(thread, 4)))
    lines.append(("git", "dim", phrases.git_line(thread, briefing.place)))
    lines.append(("⚠ since", "yellow", recheck(briefing)))
    lines.append(("⚠ git", "yellow", clip(briefing.missing_work, 300)))
    lines.append(("⚠ log", "red", phrases.damage(thread) if thread.damage else ""))
    return lines
