"""Reads a prompt for what it asks to have done, as opposed to what it mentions, asks about or turns down."""

from __future__ import annotations

from threadline.model import request_cues as cues
from threadline.model.meanings import Said
from threadline.model.phrases import around, plain, sentences, without_opening
from threadline.model.words import STOP_WORDS

_ENDS = 700  # characters read at each end of a long prompt; the middle is a paste


class Prompt:
    """What is `wanted` in its requests, `told` in its statements, and `said` anywhere, even to be turned down."""

    def __init__(self, prompt: str) -> None:
        text = _prose(prompt)
        clauses = _clauses(text)
        asked = [clause for clause, sure in clauses if sure]
        asked = asked or [clause for clause, _ in clauses if _may_be_an_order(clause)]
        self.wanted = Said("".join(clause for clause in asked if not _is_removal(clause)))
        self.wanted_with_removals = Said("".join(asked))
        self.points_back = bool(around(self.wanted.line, cues.PRONOUNS)[1])
        self.told = Said("".join(clause for clause, sure in clauses if not sure))
        self.said = Said(plain(text))


def _may_be_an_order(clause: str) -> bool:
    verb = clause.split()[0]
    return verb not in STOP_WORDS and not verb.endswith(("ed", "ing", "s")) and not _is_statement(clause)


def _prose(prompt: str) -> str:
    """The person's own words: no code blocks or quotations, and only the ends of a long paste."""
    own = "\n".join(prompt.split("```")[::2])
    if len(own) > 2 * _ENDS:
        own = own[:_ENDS] + "\n" + own[-_ENDS:]
    return "\n".join(line for line in own.splitlines() if not line.startswith((">", "    ", "\t")))


def _clauses(text: str) -> list[tuple[str, bool]]:
    """The clauses that may ask for something, cut to what they want, each with whether it surely is a request."""
    found = []
    previous: list[tuple[str, bool]] = []
    for sentence in sentences(text):
        for part in sentence.split(", "):
            line = plain(part)
            asked = _requests_in(line)
            if any(without_opening(line, cues.OPENERS + cues.PROPOSALS).startswith(cue) for cue in cues.AGREEING):
                asked = [(clause, True) for clause, _ in previous]
            found += asked
            previous = asked
    return [(request, sure) for request, sure in found if request.strip()]


def _is_statement(clause: str) -> bool:
    return bool(around(clause, cues.STATING)[1])


def _is_removal(request: str) -> bool:
    if request.startswith((" take ", " get ", " pull ", " rip ")) and " out of " in request:
        return not around(request, (" into ", " to "))[1]
    return request.startswith(cues.REMOVALS) and not (
        request.startswith(" drop ") and around(request, (" to ", " in "))[1]
    )


def _requests_in(line: str) -> list[tuple[str, bool]]:
    found = []
    join, was_sure = "", False
    while line.strip():
        clause, next_join, line = around(line, cues.JOINS)
        while next_join in ("and", "by") and not _starts_a_request(line, next_join):  # a list, or "by tenant"
            more, following, line = around(line, cues.JOINS)
            clause, next_join = f"{clause}{next_join}{more}", following
        request, sure = _as_request(clause)
        sure = sure or (was_sure and join == "and")
        if request and join not in ("because", "since", "now that", "while") and (sure or not was_sure or join == "by"):
            found.append((_wanted(request), sure or join == "by"))
        join, was_sure = next_join, sure
    return found


def _starts_a_request(line: str, join: str) -> bool:
    if join == "by":
        return "".join(line.split()[:1]).endswith("ing")
    return without_opening(line, cues.OPENERS).startswith(
        cues.ACTIONS + cues.NOT_ACTIONS + cues.PROPOSALS + cues.DENIALS
    )


def _as_request(clause: str) -> tuple[str, bool]:
    before, proposal, after = around(clause, cues.PROPOSALS)
    opening = without_opening(before, cues.OPENERS)
    if opening.startswith(cues.NOT_ACTIONS + cues.ACTIONS) or around(before, cues.DENIALS)[1]:
        proposal = ""
    if not proposal and clause.startswith((" i ", " we ", " they ")):
        return (
            (clause, False) if not without_opening(clause, cues.OPENERS).startswith(cues.NOT_ACTIONS) else ("", False)
        )
    body = without_opening(after if proposal and after.strip() else clause, cues.OPENERS + cues.PROPOSALS)
    if body.startswith(cues.NOT_ACTIONS) or _is_upkeep(body):
        return "", False
    subject, hope, rest = around(body, cues.HOPES)
    if hope and not proposal and not body.startswith(cues.ACTIONS):
        return ("", False) if rest.startswith(cues.DENIALS) else (subject + rest[1:], True)
    return body, bool(proposal) or body.startswith(cues.ACTIONS) or _opens_with_a_verb(body)


def _opens_with_a_verb(clause: str) -> bool:
    """`dockerize the app`: a word that is followed by an article, in a clause that states nothing."""
    following = clause.split()[1:2]
    return bool(following) and following[0] in cues.ARTICLES and _may_be_an_order(clause)


def _is_upkeep(request: str) -> bool:
    """Tests, notes or logs about a thing do not ask for the thing."""
    return request.startswith(cues.WRITING) and without_opening(request, cues.WRITING).startswith(cues.UPKEEP)


def _wanted(request: str) -> str:
    """Without what it turns down or leaves behind."""
    if around(request, cues.HOLDING)[1]:
        return ""
    request = around(request, cues.DENIALS)[0]
    if request.startswith(cues.PREFERRING):
        request = around(request, (" over ",))[0]
    if request.startswith(cues.REPLACING) and not request.startswith(" swap in "):
        _, cue, successor = around(request, (" with ", " for ", " by ", " to "))
        return successor if cue else request
    for cue in cues.LEAVING_BEHIND:  # "convert the old PBKDF2 hashes to argon2"
        kept, found, rest = request.partition(cue)
        if found and " to " in rest:
            return f"{kept} {rest.partition(' to ')[2]}"
    if request.startswith(cues.MOVING) and not _is_removal(request):
        kept, cue, rest = around(request, (" from ", " off ", " out of "))
        if cue and not (cue == "out of" and " own " in rest):
            return kept + around(rest, (" to ", " onto ", " into "))[2][1:]
    return request
