"""All that one hook tells a model, within what its client passes on. It is the briefs that give way."""

from threadline.features.brief.agent_brief import agent_brief
from threadline.features.brief.briefing import Briefing
from threadline.text.inert import inert
from threadline.text.known_clients import ALL_CLIENTS, ReplyLimit

_MOST_BESIDE_A_BRIEF = "漢" * 1600  # the standing decisions, or the recalled lines, at their heaviest


def whole_reply(briefings: list[Briefing], lines: list[str], client: str) -> str:
    """The briefs, which have been worded, then the standing decisions, then the lines."""
    rest = [briefing.standing for briefing in briefings] + ["\n".join(filter(None, lines))]
    briefs = _shortened(briefings, rest, ALL_CLIENTS[client].reply_limit)
    return _joined([*briefs, *rest])


def surely_told(briefing: Briefing, client: str) -> str:
    """The brief as it will be if the rest of the reply, which is not known yet, is as large as it gets."""
    if client not in ALL_CLIENTS:
        return briefing.text
    return _shortened([briefing], [_MOST_BESIDE_A_BRIEF], ALL_CLIENTS[client].reply_limit)[0]


def _shortened(briefings: list[Briefing], rest: list[str], limit: ReplyLimit) -> list[str]:
    """Word the longest brief again in less room, until all fits. A brief counts characters, and a client may not."""
    briefs = {briefing: briefing.text for briefing in briefings}
    while (excess := limit.size_of(inert(_joined([*briefs.values(), *rest]))) - limit.most) > 0:
        briefing, text = max(briefs.items(), key=lambda item: len(item[1]))
        characters_over = excess * len(text) // limit.size_of(text) + 1
        briefs[briefing] = agent_brief(briefing, len(text) - min(characters_over, len(text) // 4))
        if len(briefs[briefing]) >= len(text):
            break  # only its opening and its closing are left
    return list(briefs.values())


def _joined(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts))
