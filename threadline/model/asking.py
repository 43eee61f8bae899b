"""Reads a prompt for what it asks to have done, as opposed to what it mentions, asks about or turns down."""

from __future__ import annotations

from threadline.model.phrases import around, plain, sentences, spaced, without_opening
from threadline.model.words import STOP_WORDS

_ENDS = 700  # characters read at each end of a long prompt; the middle is a paste

_PROPOSALS = spaced("""
let|lets|can we|could we|should we|shall we|can you|could you|would you|will you|can i|could i|should i|what if|how about
what about|why not|why dont we|why dont you|we should|we could|we can|we need|you should|you could|you can|we might|maybe
perhaps|i want|i need|we want|i like|would like|thinking|i think|wonder|wondering|tempted|time to|go ahead|help me|worth
how do i|how do we|how would we|how can we|how can i|how hard|would it|wouldnt it|make sense|plan is|idea|considering|please
leaning|inclined|wants|want to|easiest|simplest|propose|suggest|any chance|keen to|going to|gonna|we have to|ought to
""")
_HOPES = spaced("would|might|could|should")  # "Redis would fix this"
_OPENERS = spaced("""
ok|okay|so|and|then|now|just|also|hey|hi|actually|first|next|quickly|simply|anyway|well|yes|alright|we|i|you|to|us|me|be
about|of|if|whether|it|is|that|temporarily|finally|probably|really|for now|today|instead|im|honestly
towards|toward|go ahead and|way|fix is|one more thing
""")
_ACTIONS = spaced("""
add|use|put|make|set|switch|move|migrate|port|convert|rewrite|write|build|create|implement|introduce|adopt|try|run|store
keep|save|bring|install|enable|disable|turn|change|replace|swap|give|have|allow|send|post|ship|merge|deploy|release|land
push|apply|roll|wrap|spin|stand|wire|hook|pull|split|extract|break|bump|raise|increase|lower|reduce|upgrade|downgrade|pin
remove|delete|drop|skip|do|go|get|start|expose|serve|host|generate|refactor|redo|reimplement|rebuild|integrate|configure
cache|retry|mock|stub|index|load|fetch|poll|parse|render|publish|subscribe|schedule|throw|stick|plug|prototype|spike|pass
speed|scale|call|persist|queue|stream|embed|inline|force|commit|squash|rebase|handle|process|compute|track|require
offer|support|provision|connect|route|back|extend|double|buy|book|order|hire|look into|evaluate|explore|revisit|update
scaffold|kick|cut|model|point|package|deliver|award|cover|copy|hash|encrypt|lock|define|emit|attach|include|pick
fall back|hardcode|bundle|sync|share|mount|catch|ignore|charge|launch|begin|design|draft|rework|redesign|adding|using
hard code|auto|self|re|lazy|bulk|pre
""")
_NOT_ACTIONS = spaced("""
why|what|whats|how|when|where|who|which|did|does|was|were|are|has|explain|describe|document|summarize|summarise|remind
tell|show|list|find|check|verify|confirm|review|audit|debug|investigate|fix|look at|grep|search|compare|make sure|ensure
read|understand|know|see|note|record|mention|rename|clean|tidy|profile|measure|count|do we|do you|have we|have a look|write up
""")
_UPKEEP = spaced("""
test|tests|unit test|unit tests|comment|comments|note|docs|doc|documentation|docstring|adr|readme|changelog|section
paragraph|logging|log line|metric|metrics|lint rule|summary|blog post|explanation|wiki|runbook|typo|link|faq
""")
_WRITING = spaced("add|write|update|create|draft|put|a|an|the|some|short|quick|more|regression|our|up")
_JOINS = spaced("and|so|but|then|because|since|now that|by|while")
_DENIALS = spaced("""
no|not|dont|never|without|avoid|avoiding|instead of|rather than|away from|ruled out|rejected|against|stop|wont|shouldnt
cant|arent|isnt|didnt|doesnt|nothing|nobody|off of|unlike|leftover|remaining|unused
""")
_STATING = spaced("is|are|was|were|has|had|keeps|fails|failed|broke|crashed|returns|seems|uses|came|takes|looks")
_REMOVALS = spaced("remove|delete|drop|uninstall|get rid of|rip out|strip|take out|revert|undo|kill|purge|roll back")
_REPLACING = spaced("replace|swap|replacing")
_MOVING = spaced("migrate|move|switch|port|convert|change|moving|switching|migrating|go")
# These ask for whatever the clause before named.
_AGREEING = spaced("""
do it|do that|go for it|build it|build that|build one|add it|add that|add one|set it up|set that up|try it|try that
give it a go|give it a try|make it so|make it happen|implement it|implement that|wire it up|use it|use that
""")
_ARTICLES = ("the", "a", "an", "our", "all", "every", "each", "this", "these", "those", "some", "my", "it", "up", "out")


def prose(prompt: str) -> str:
    """The person's own words: no code blocks or quotations, and only the ends of a long paste."""
    own = "\n".join(prompt.split("```")[::2])
    if len(own) > 2 * _ENDS:
        own = own[:_ENDS] + "\n" + own[-_ENDS:]
    return "\n".join(line for line in own.splitlines() if not line.startswith((">", "    ", "\t")))


def requests(text: str) -> list[tuple[str, bool]]:
    """The clauses that may ask for something, cut to what they want, each with whether it surely is a request."""
    found = []
    previous = ""
    for sentence in sentences(text):
        for part in sentence.split(", "):
            line = plain(part)
            asked = _requests_in(line)
            if any(without_opening(line, _OPENERS + _PROPOSALS).startswith(cue) for cue in _AGREEING):
                asked = [(_wanted(previous), True)]
            found += asked
            previous = line
    return [(request, sure) for request, sure in found if request.strip()]


def is_statement(clause: str) -> bool:
    return bool(around(clause, _STATING)[1])


def is_removal(request: str) -> bool:
    return request.startswith(_REMOVALS) and not (request.startswith(" drop ") and around(request, (" to ", " in "))[1])


def _requests_in(line: str) -> list[tuple[str, bool]]:
    found = []
    join, was_sure = "", False
    while line.strip():
        clause, next_join, line = around(line, _JOINS)
        while next_join in ("and", "by") and not _starts_a_request(line, next_join):  # a list, or "by tenant"
            more, following, line = around(line, _JOINS)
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
    return without_opening(line, _OPENERS).startswith(_ACTIONS + _NOT_ACTIONS + _PROPOSALS + _DENIALS)


def _as_request(clause: str) -> tuple[str, bool]:
    before, proposal, after = around(clause, _PROPOSALS)
    if without_opening(before, _OPENERS).startswith(_NOT_ACTIONS) or around(before, _DENIALS)[1]:
        proposal = ""
    body = without_opening(after if proposal and after.strip() else clause, _OPENERS + _PROPOSALS)
    if body.startswith(_NOT_ACTIONS) or _is_upkeep(body):
        return "", False
    subject, hope, rest = around(body, _HOPES)
    if hope and not proposal and not body.startswith(_ACTIONS):
        return ("", False) if rest.startswith(_DENIALS) else (subject + rest[1:], True)
    return body, bool(proposal) or body.startswith(_ACTIONS) or _opens_with_a_verb(body)


def _opens_with_a_verb(clause: str) -> bool:
    """`dockerize the app`: a word that is followed by an article, in a clause that states nothing."""
    verb, following, *_ = [*clause.split(), "", ""]
    is_bare = verb not in STOP_WORDS and not verb.endswith(("ed", "ing", "s"))
    return is_bare and following in _ARTICLES and not is_statement(clause)


def _is_upkeep(request: str) -> bool:
    """Tests, notes or logs about a thing do not ask for the thing."""
    return request.startswith(_WRITING) and without_opening(request, _WRITING).startswith(_UPKEEP)


def _wanted(request: str) -> str:
    """Without what it turns down or leaves behind."""
    request = around(request, _DENIALS)[0]
    if request.startswith(_REPLACING) and not request.startswith(" swap in "):
        _, cue, successor = around(request, (" with ", " for ", " by ", " to "))
        return successor if cue else request
    if request.startswith(_MOVING):
        kept, cue, rest = around(request, (" from ", " off "))
        if cue:
            return kept + around(rest, (" to ", " onto ", " into "))[2][1:]
    return request
