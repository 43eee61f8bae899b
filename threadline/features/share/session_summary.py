"""A session in three lines, from its stored turns: what was asked, what was corrected, and how it ended."""

from collections.abc import Callable, Collection

from threadline.features.share import markdown, summaries
from threadline.features.share.quotes import without_quotes
from threadline.text import requests
from threadline.text.answers import sentences
from threadline.text.objections import constraints_in
from threadline.text.strings import shortened
from threadline.threads.turns import StoredTurn

_REQUEST, _CORRECTION, _ENDING = 240, 200, 360  # characters
_MOST_CORRECTIONS = 3
_LONGEST_TYPED = 500  # a longer message is mostly pasted, such as a review or a log
_SHORTEST_CORRECTION = 3  # words


def summary_of(
    turns: list[StoredTurn], clean: Callable[[str], str], left_out: Collection[str], *, is_to_the_end: bool
) -> str:
    """`left_out` are quotes that the summary must not repeat. `is_to_the_end`: no later turn is withheld."""

    def shared(text: str) -> str:
        """A text is cleaned whole, and only then cut short."""
        return without_quotes(clean(summaries.only_for_others(text)), left_out)

    messages = [message for turn in turns for message in turn["messages"]]
    request = _request_among(messages)
    asked = _opening(sentences(shared(request)), _REQUEST)
    typed = [message for message in messages if len(message) <= _LONGEST_TYPED or message == request]
    constraints = [sentence for message in typed for sentence in constraints_in(shared(message))]
    corrections = [
        shortened(text, _CORRECTION)
        for text in dict.fromkeys(constraints)
        if _says_what(text) and shortened(text, _CORRECTION) not in asked
    ]
    lines = {"Asked": asked, "Corrected": " ".join(map(_as_sentence, corrections[-_MOST_CORRECTIONS:]))}
    if answered := [turn for turn in turns if turn["answer"] and not turn["unfinished"]]:
        label = "Ended" if is_to_the_end and answered[-1] is turns[-1] else "An earlier answer"
        lines[label] = markdown.opening(shared(answered[-1]["answer"]), _ENDING)
    return "\n".join(f"{label}: {text}" for label, text in lines.items() if text)


def _request_among(messages: list[str]) -> str:
    """The first that names some work."""
    return next(filter(requests.title_in, messages), "".join(messages[:1]))


def _says_what(correction: str) -> bool:
    """False for a question, a bare "No.", and a refused tool call that came with no reason."""
    if correction.endswith("?"):
        return False
    is_only_a_refusal = correction.startswith("(") and correction.endswith(")")
    return len(correction.split()) >= _SHORTEST_CORRECTION and not is_only_a_refusal


def _opening(said: list[str], limit: int) -> str:
    """The first sentences that fit, each once."""
    text = ""
    for sentence in map(_as_sentence, dict.fromkeys(said)):
        if text and len(text) + len(sentence) > limit:
            break
        text = f"{text} {sentence}"
    return shortened(text, limit, start=0.8)


def _as_sentence(text: str) -> str:
    return f"{text}." if text[-1:].isalnum() else text
