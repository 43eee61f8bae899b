"""Reads a prompt for what it asks to have done, as opposed to what it mentions, asks about or turns down."""

from itertools import pairwise

from threadline.features.recall import request_cues as cues
from threadline.features.recall.clauses import around, plain, sentences, without_opening
from threadline.text.words import STOP_WORDS

# A clause's stance to the things in it, from the least wish for them to the most.
UNWANTED, REMOVED, DISCUSSED, TOLD, HINTED, WANTED = range(6)

Piece = tuple[int, str]


def pieces(text: str) -> list[Piece]:
    """The text as plain lines, each with its stance."""
    found: list[Piece] = []
    previous: list[Piece] = []
    for sentence in sentences(text):
        leading = None
        for part in sentence.split(", "):
            line = plain(part)
            read = _read_clauses(line, leading)
            if line == " why ":  # "it went out late, why"
                found = [(min(stance, DISCUSSED), said) for stance, said in found]
            if without_opening(line, cues.OPENERS + cues.PROPOSALS).startswith(cues.AGREEING):
                found += [(WANTED, said) for stance, said in previous if stance >= DISCUSSED]
            found += read
            previous = read or previous
            leading = read[0][0] if read else leading
    return found


def _read_clauses(line: str, leading: int | None) -> list[Piece]:
    found: list[Piece] = []
    join = ""
    while line.strip():
        clause, next_join, line = around(line, cues.JOINS)
        while next_join and not _ends_a_clause(clause, next_join, line):
            more, following, line = around(line, cues.JOINS)
            clause, next_join = f"{clause}{next_join}{more}", following
        stance, body = (WANTED, clause) if join == "by" else _stance(clause)
        if join in ("because", "since", "now that", "while"):
            stance = min(stance, TOLD)
        elif stance == HINTED and leading is not None and leading < TOLD:
            stance = leading  # a list goes on as it began
        found += [piece for piece in _split(stance, body) if piece[1].strip()]
        join = next_join
    return found


def _ends_a_clause(clause: str, join: str, line: str) -> bool:
    """Not in a list, "by tenant" or "don't just retry"."""
    if join == "just":
        return clause.startswith(cues.PREFACES)
    if join not in ("and", "by"):
        return True
    if join == "by":
        return "".join(line.split()[:1]).endswith("ing")
    return line.startswith((" i ", " we ", " it ")) or without_opening(line, cues.OPENERS).startswith(
        cues.ACTIONS + cues.NOT_ACTIONS + cues.PROPOSALS + cues.DENIALS
    )


def _stance(clause: str) -> Piece:
    """The clause's stance, and the clause without the words that only introduce a request."""
    if clause.startswith(cues.PREFACES) and not clause.startswith(cues.ASKING_WHEN):
        return _after_a_preface(clause)
    return _plain_stance(clause)


def _after_a_preface(clause: str) -> Piece:
    """`if it times out retry it`: a condition or a place, then perhaps an order, with no comma between."""
    stance, body = _plain_stance(clause)
    if stance == WANTED or around(clause, cues.DENIALS)[1] in ("dont", "never"):
        return stance, body
    words = clause.split()
    orders = (f" {verb} " in cues.ACTIONS and what in cues.OBJECTS for verb, what in pairwise(words[2:]))
    return WANTED if any(orders) and not around(clause, (" i ", " we "))[1] else TOLD, clause


def _plain_stance(clause: str) -> Piece:
    before, proposal, after = around(clause, cues.PROPOSALS)
    opening = without_opening(before, cues.OPENERS)
    if opening.startswith(cues.NOT_ACTIONS + cues.ACTIONS) or around(before, cues.DENIALS)[1]:
        proposal = ""
    body = without_opening(after if proposal and after.strip() else clause, cues.OPENERS + cues.PROPOSALS)
    subject, hope, rest = around(body, cues.HOPES)
    is_subject = len(subject.split()) > 1 and not body.startswith(cues.ACTIONS + cues.QUESTIONS)
    has_object = around(subject, cues.ARTICLE_PHRASES)[1] and not subject.startswith(cues.ARTICLE_PHRASES)
    if hope and not proposal and is_subject and not has_object:  # "audit log should scroll" audits nothing
        return UNWANTED if rest.startswith(cues.DENIALS) else WANTED, subject + rest[1:]
    if body.startswith(cues.NOT_ACTIONS) or _is_upkeep(body):
        return DISCUSSED, body
    if proposal:
        stands_alone = proposal in cues.WISHES_OF_OTHERS or body.startswith(cues.ACTIONS + cues.REMOVALS)
        return WANTED, body if stands_alone or not after.strip() else opening + body[1:]
    if clause.startswith((" i ", " we ", " they ")):
        return TOLD, clause
    if body.startswith(cues.ACTIONS + cues.REMOVALS) or clause.startswith(" can "):
        return WANTED, body
    if hope:
        return UNWANTED if rest.startswith(cues.DENIALS) else WANTED, subject + rest[1:]
    verb, following, *_ = *body.split()[:2], "", ""
    if verb in STOP_WORDS or around(around(clause, cues.SUBORDINATING)[0], cues.STATING)[1]:
        return TOLD, body
    if verb.endswith(("ize", "ise", "ify", "ally")) or (
        following in cues.ARTICLES and not verb.endswith(("ed", "ing", "s"))
    ):
        return WANTED, body
    return TOLD if verb.endswith("ed") else HINTED, body


def _is_upkeep(request: str) -> bool:
    """Tests, notes or logs about a thing do not ask for the thing."""
    written = without_opening(request, cues.WRITING + cues.QUALIFIERS)
    return request.startswith(cues.WRITING) and written.startswith(cues.UPKEEP)


def _split(stance: int, clause: str) -> list[Piece]:
    """Sets apart what the clause turns down, only talks about or leaves behind."""
    if around(clause, cues.HOLDING)[1]:
        return [(UNWANTED, clause)]
    clause, _, denied = around(clause, cues.DENIALS)
    clause, _, topic = around(clause, cues.TOPICS)
    found = [(UNWANTED, denied), (DISCUSSED, topic)]
    if stance < HINTED:
        return [(stance, clause), *found]
    if _is_removal(clause):
        return [(REMOVED, clause), *found]
    kept, left = _left_behind(clause)
    return [(stance, kept), (UNWANTED, left), *found]


def _is_removal(request: str) -> bool:
    if request.startswith((" take ", " get ", " pull ", " rip ")) and " out of " in request:
        return not around(request, (" into ", " to "))[1]
    return request.startswith(cues.REMOVALS) and not (
        request.startswith(" drop ") and around(request, (" to ", " in ", " into ", " under ", " onto "))[1]
    )


def _left_behind(request: str) -> tuple[str, str]:
    """The request without the thing that it moves away from, and that thing."""
    if request.startswith(cues.PREFERRING):
        kept, _, left = around(request, (" over ",))
        return kept, left
    if request.startswith(cues.REPLACING) and not request.startswith(" swap in "):
        left, cue, successor = around(request, (" with ", " for ", " by ", " to "))
        return (f" use{successor}", left) if cue else (request, "")
    kept, cue, rest = around(request, cues.LEAVING_BEHIND)  # "convert the old PBKDF2 hashes to argon2"
    if not (cue and " to " in rest) and request.startswith(cues.MOVING):
        kept, cue, rest = around(request, (" from ", " off ", " out of "))
    elif " to " not in rest:
        return request, ""
    if not cue or (cue == "out of" and " own " in rest):
        return request, ""
    left, joint, goal = around(rest, (" to ", " onto ", " into "))
    return f"{kept}{joint}{goal}", left
