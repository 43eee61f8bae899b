"""Clauses as plain lines: folded words with a space on either side of each, so that `in` finds whole phrases."""

from threadline.text.words import words

_ENDS = 400  # characters read at each end of a long prompt; the middle is a paste
_CLAUSE_ENDS = (";", ". ", "? ", "! ", ": ", " - ", " -- ", "—", "–", "(", ")", "。", "；", "：", "，", "？")
_ONE_WORD = {
    " turn off ": " disable ", " turning off ": " disabling ", " switch off ": " disable ",
    " comment out ": " disable ", " get rid of ": " remove ", " rip out ": " remove ", " scale up ": " increase ",
    " sign in ": " login ", " sign up ": " signup ", " from scratch ": " custom ", " in house ": " custom ",
    " by hand ": " manually ", " regular expression": " regex", " single page app ": " spa ",
    " server sent events ": " sse ", " server side rendering ": " ssr ", " client side ": " clientside ",
    " third party ": " thirdparty ", " to replace ": " for ", " end to end ": " e2e ", " json web token": " jwt",
    " real time ": " realtime ", " for update ": " forupdate ", " roll our own ": " custom ",
    " rolling our own ": " custom ", " w ": " with ", " fine tun": " finetun", " home page": " homepage",
}  # fmt: skip


def sentences(text: str) -> list[str]:
    for end in _CLAUSE_ENDS:
        text = text.replace(end, "\n")
    return [part for part in text.splitlines() if part.strip()]


def plain(text: str) -> str:
    text = (
        f"{text} ".replace(" Go ", " Golang ")
        .replace(" Go,", " Golang,")
        .replace(".js ", "js ")
        .replace("'ll ", " will ")
    )  # names that would pass for common words
    line = f" {' '.join(words(text.lower()))} "
    for phrase, word in _ONE_WORD.items():
        line = line.replace(phrase, word)
    return line


def spaced(phrases: str) -> tuple[str, ...]:
    """`a|b c`, over any number of lines, as phrases to look for in a plain line."""
    return tuple(f" {phrase.strip()} " for phrase in phrases.strip().replace("\n", "|").split("|"))


def around(line: str, phrases: tuple[str, ...]) -> tuple[str, str, str]:
    """Like `partition`, at the earliest and then longest of the phrases; the middle is empty when none is there."""
    found = [(line.find(phrase), -len(phrase), phrase) for phrase in filter(line.__contains__, phrases)]
    if not found:
        return line, "", " "
    at, _, phrase = min(found)
    return line[: at + 1], phrase.strip(), line[at + len(phrase) - 1 :]


def without_opening(line: str, phrases: tuple[str, ...]) -> str:
    """The line without any run of the phrases at its start."""
    for _ in range(8):  # longer than any real run
        if not line.startswith(phrases):
            break
        line = line[max(map(len, filter(line.startswith, phrases))) - 1 :]
    return line


def prose(prompt: str) -> str:
    """The person's own words: no code blocks or quotations, and only the ends of a long paste."""
    own = "\n".join(prompt.split("```")[::2])
    if len(own) > 2 * _ENDS:
        own = own[:_ENDS] + "\n" + own[-_ENDS:]
    return "\n".join(line for line in own.splitlines() if not line.startswith((">", "    ", "\t")))
