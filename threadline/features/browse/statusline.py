"""One line for a status bar or a prompt: the thread here, and how many others need their owner."""

from threadline.render import phrases
from threadline.render.style import clip, one_line
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.sessions.routing_facts import choose_thread
from threadline.text import names
from threadline.threads.needs import need_of

_ABOUT = 70


def statusline(ctx: Context) -> str:
    cards = ctx.index.open_threads()
    thread_id, parts = ctx.attached or choose_thread(ctx, "read").thread, []
    if thread := thread_id and ctx.index.head(thread_id):
        derived = derived_state_of(ctx, thread)
        need, step = need_of(derived), phrases.next_action(derived, _ABOUT)
        parts = [f"▸ {one_line(names.stem(thread.id))}"]
        parts.append(": ".join(filter(None, (need[0], clip(need[1], _ABOUT)))) if need else step and f"next: {step}")
    if others := sum(card.needs_owner for name, card in cards.items() if name != thread_id):
        parts.append(f"{others} {'more ' * bool(thread)}need{'s' * (others == 1)} you")
    return " · ".join(filter(None, parts))
