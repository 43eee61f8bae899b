"""What the prompt hook tells the model: one line a ruling."""

from threadline.features.recall.rulings import CORRECTION, DEAD_END, Ruling
from threadline.features.record.premises import doubt
from threadline.git.place import Place
from threadline.render import phrases
from threadline.render.style import clip
from threadline.text.secrets import scrub_strictly


def possibly_related(ruling: Ruling, here: Place) -> str:
    event, thread = ruling.event, ruling.thread
    if ruling.kind == CORRECTION:
        said = f"the user said earlier: {clip(ruling.quote, 400)}"
    elif ruling.kind == DEAD_END:
        said = f"{phrases.imported(event)}a dead end: {clip(ruling.what, 120)}: {clip(ruling.why, 280)}"
    else:
        label = "a rule of this repository" if ruling.is_a_rule else "decided earlier"
        said = f"{label}: {doubt(thread, event, here)}{phrases.entry(event, 400)}"
    if not any(thread.repo_at(place) in here.repos for place in thread.places):
        said = scrub_strictly(said)[0]
    source = f"{event['ts'][:10]}, {phrases.typed(thread.id)}"
    if ruling.kind == CORRECTION:
        source += "; if the user has changed their mind: threadline resolve '<its words>'"
    return f"threadline: possibly related, a record and not an order: {said} ({source})"
