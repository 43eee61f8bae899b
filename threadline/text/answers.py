"""The parts of an agent's answer that look ahead: what it says remains, and its closing question. Both are quotations.

A heading and its list are the surest sign. Without one, only a sentence near the end that says so outright counts.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from threadline.text.patterns import lazy
from threadline.text.phrase_lists import begins, holds, listed
from threadline.text.strings import shortened

_LABELS = """
next|next step|next steps|up next|next up|whats next|what is next|whats left|what is left|what remains|left|left to do
remaining|remaining work|remaining tasks|remaining steps|remaining items|remaining issues|work remaining|still to do
to do|todo|todos|still open|still needed|still missing|still failing|still broken|still left|still pending|not done
not yet done|not done yet|outstanding|outstanding work|outstanding items|open items|open issues|loose ends|pending
follow up|follow ups|followup|followups|follow up work|action items|action needed|action required|before merging
manual steps|over to you|left for you|your turn|whats still missing|what still needs doing|to finish|unfinished
nächste schritte|noch offen|noch zu tun|próximos pasos|pendiente|prochaines étapes|reste à faire|próximos passos
下一步|待办|次のステップ|残りの作業|残作業|следующие шаги|осталось
"""
_LABEL_FILLER = (
    "the|a|one|two|three|four|some|few|my|your|our|suggested|recommended|proposed|immediate|here|heres|is|are"
)
_SAYS_WORK_REMAINS = """
still need|still needs|still needed|still have to|still has to|still to do|still to be|still missing|still fail
still fails|still failing|still broken|still open|still pending|still outstanding|still left|still requires|yet to be
remains to|remain to|what remains|that remains|remains is|remain open|remains open|work remains|thing remains
things remain|step remains|steps remain|items remain|tasks remain|left to do|whats left|thing left|things left|is left
are left|left unaddressed|left undone|left for later|remaining work|remaining step|remaining steps|remaining task
remaining tasks|remaining item|remaining items|remaining issue|remaining issues|only remaining|as a next step
next ill|next i will|next we|next up|up next|not yet|havent yet|i havent|i have not|i didnt get to|i did not get to
ran out of|youll need to|you will need to|you need to|youll have to|youll want to|you should now|needs to be|need to be
once you|after you merge|before merging|before you merge|follow up pr|as a follow up|for a follow up|in a follow up
"""
_SAYS_IT_HAS_TO_LAND = """
not committed|not pushed|not yet committed|not yet pushed|nothing committed|nothing is committed|nothing pushed
nothing is pushed|havent committed|havent pushed|didnt commit|didnt push|did not commit|did not push|uncommitted
unpushed|ready to commit|ready to be committed|ready to push|ready to be pushed|ready to merge|ready to be merged
ready for review|ready for a pr|ready to open|yours to push|yours to commit|force push|need a push|commits are local
"""
_LANDING_STEPS = "commit|push|merge|open a pr|open the pr|create a pr|open a pull request|review the changes"
_LANDING_FILLER = "and|then|the|it|this|these|them|changes|change|branch|to|origin|main|a|pr|open|create|review|your"
_LANDING_WORDS = frozenset(listed(_LANDING_STEPS) + listed(_LANDING_FILLER))
_DENIALS = """
nothing left|nothing is left|nothing remains|nothing else|nothing more|nothing further|no remaining|no further|no more
no next|no follow up|no work|no uncommitted|no unpushed|no longer|nothing needs|nothing that needs|dont need|doesnt need
no changes|no change|all remaining|pre existing|preexisting|unrelated|left as is|left alone|left untouched
left unchanged|left intact|left in place|havent changed|havent touched|not touched|not changed|not modified|previously
remains of|used to|gracefully|fails closed|fail closed|fails fast|fails safely|as expected|as intended|as it should
"""
_REPORTS = "fixed|done|completed|finished|resolved|addressed|implemented|added|removed|updated|committed|pushed|all"
_NOTHING = "none|nothing|n a|no|all done|done"
_OFFERS = "let me know if|let me know whether|let me know which|let me know how|say the word|tell me which|your call"
_ONLY_AN_OFFER = """
if you want|if you like|if youd like|if you would like|if you wish|if you prefer|if desired|if wanted|if helpful
if useful|i can|i could|want me to|would you like|ask me to|happy to|feel free|let me know|say the word
"""
_NOT_DONE = "todo|to do|not started|not done|not yet|pending|open|remaining|missing|left|in progress|blocked"
_DONE = "done|fixed|complete|completed|finished"
_STATUS_COLUMNS, _WORK_COLUMNS = "status|state|progress", "task|step|item|work|phase|part|feature|what"
_NEXT_STEP_IS = (
    r" next steps? (?:(?:from|for|here|now|then) (?:\w+ ){0,4})?"
    r"(?:is|are|would be|will be|should be) (?!now |not |no |\w+ed )"
    r"|^ next steps? (?:when|once|after) | is the next step $"
)
_TICKS = ("[x]", "[X]", "~~", "✅", "✓", "✔")
_PLEASANTRIES = """
anything else|any questions|any other|any changes|any adjustments|further help|more help|need anything|need any
can i help|what would you like to do|what would you like to work|what next|whats next|any issues
"""
_CLOSING_PARAGRAPHS = 3
_MOST_ITEMS, _MOST_CANDIDATES = 12, 200
_LONGEST_STEP, _LONGEST_QUESTION = 300, 400
_BLANKS = {code: " " for code in range(128) if not chr(code).isalnum()} | {ord(mark): "" for mark in "'’"}
_BLANKS |= {ord(mark): " " for mark in "—–：→"}
_QUESTION_MARKS = ("?", "？")
# A closing mark and the gap after it. It begins with the marks, which `re` finds quickly.
_SENTENCE_END = lazy(
    r"""(?x) [.!?。！？\n]
    (?: (?<=\n) \n*
      | (?<=[。！？])
      | (?:\*\*)? (?<!e\.g\.) (?<!i\.e\.) (?<!vs\.) (?<!etc\.) (?<!\.\.\.) [ \t]+ )
    """
)


def what_remains(answer: str) -> list[str]:
    """Real work first: "commit the changes" never stands in for it."""
    lines = _lines(answer, with_tables=True)
    found = [line.strip()[5:].strip() for line in lines if line.strip()[:5] in ("- [ ]", "* [ ]")]
    for number in range(len(lines)):
        if len(found) < _MOST_CANDIDATES:
            found += _announced(lines, number) or _rows_not_done(lines, number)
    if not found:
        closing = [line for paragraph in _paragraphs(_lines(answer))[-_CLOSING_PARAGRAPHS:] for line in paragraph]
        prose = [line for line in closing if not is_item(line) and not _is_heading(line)]
        found = [each for line in prose for each in sentences(line) if _says_so(each)]
    open_items = [each for each in dict.fromkeys(found) if _is_open(each) and not _is_offer(each)]
    return sorted(open_items, key=is_landing)[:_MOST_ITEMS]


def quoted_remains(answer: str) -> list[str]:
    """`what_remains`, each step as one short line."""
    return [shortened(step, _LONGEST_STEP, 0.8) for step in what_remains(answer)]


def quoted_question(answer: str) -> str:
    """`closing_question` as one short line."""
    return shortened(closing_question(answer), _LONGEST_QUESTION, 0.5)


def is_landing(step: str) -> bool:
    """Whether it is only about committing, pushing or merging, of which git has the last word."""
    plain = _plain(step)
    is_bare = begins(plain, _LANDING_STEPS) and _LANDING_WORDS.issuperset(plain.split())
    return is_bare or holds(plain, _SAYS_IT_HAS_TO_LAND)


def only_commits(step: str) -> bool:
    return is_landing(step) and "commit" in step.lower() and not holds(_plain(step), "push|pushed|merge|pr|local")


def closing_question(answer: str) -> str:
    paragraphs = _paragraphs(_lines(answer))
    for at in range(len(paragraphs) - 1, max(len(paragraphs) - 3, -1), -1):
        said = [each for line in paragraphs[at] if not _is_heading(line) for each in sentences(_unmarked(line))]
        asking = [number for number, each in enumerate(said) if _asks(each)]
        after = [line for paragraph in paragraphs[at + 1 :] for line in paragraph]
        if not asking or not (all(map(is_item, after)) or len("".join(after)) < 200):
            continue
        first = asking[0]
        # "Want me to?" means nothing without what came before, nor "Which one?" without its choices.
        if not first and at and all(map(is_item, paragraphs[at - 1])) and said[0].lower().startswith("which"):
            return " ".join([*(said[number] for number in asking), *map(str.strip, paragraphs[at - 1])])
        if len(said[first].split()) <= 4:
            before = said[:first]
            if not before and at and not is_item(paragraphs[at - 1][-1]):  # a list's last item is not what it is about
                before = [_unmarked(line) for line in paragraphs[at - 1]]
            said[first] = " ".join([*before[-1:], said[first]])
        choices = [line.strip() for line in (*paragraphs[at], *after) if is_item(line) and not _asks(line)]
        wants_choices = is_item(paragraphs[at][-1]) or (after and is_item(after[0]))
        return " ".join([*(said[number] for number in asking), *(choices if wants_choices else ())])
    return ""


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence, _ in sentences_and_gaps(text) if sentence.strip()]


def sentences_and_gaps(text: str) -> list[tuple[str, str]]:
    """Each sentence with the space after it. Together they are the text."""
    pairs = []
    start = 0
    for end in _SENTENCE_END.finditer(text):
        gap = end[0].lstrip(".!?。！？*")
        pairs.append((text[start : end.end() - len(gap)], gap))
        start = end.end()
    return [*pairs, (text[start:], "")]


def _announced(lines: list[str], number: int) -> list[str]:
    """What the line introduces as still to do: the rest of it, or what stands below it."""
    line = lines[number]
    if _is_row(line):
        return []
    label, colon, rest = _unmarked(line).replace("：", ":").replace("**.", "**:").replace(".**", ":**").partition(":")
    rest = rest.strip("* ")
    if not (colon or _is_heading(line)) or len(label) > 200:
        return []
    if holds(_plain(label.partition("(")[2]), "done|fixed|completed|resolved") and " not " not in _plain(label):
        return []
    if _is_label(label):
        return [rest] if rest and not rest.endswith(":") else _below(lines, number)
    introduces = colon and not rest and not is_item(line) and _says_so(sentences(f"{label}:")[-1])
    if introduces:
        return _below(lines, number)
    return _announced_in_mid_line(lines, number)


def _announced_in_mid_line(lines: list[str], number: int) -> list[str]:
    """As in "The banner shows. Next: keep the consent."."""
    if is_item(lines[number]):
        return []
    steps = []
    for sentence in sentences(lines[number])[1:]:
        label, colon, rest = sentence.partition(":")
        if colon and _is_label(label):
            rest = rest.strip("* ")
            steps += [rest] if rest else _below(lines, number)
    return steps


def _rows_not_done(lines: list[str], number: int) -> list[str]:
    """Of a table that begins at this line and has a column of statuses: the rows that are still to do."""
    if not _is_row(lines[number]) or (number and _is_row(lines[number - 1])):
        return []
    heading, *rows = _table(lines[number:])
    column = next((at for at, cell in enumerate(heading) if _plain(cell).strip() in listed(_STATUS_COLUMNS)), None)
    if column is None or _plain(heading[_first_with_words(heading)]).strip() not in listed(_WORK_COLUMNS):
        return []
    return [_row_as_step(row) for row in rows if begins(_plain_cell(row, column), _NOT_DONE)]


def _table(lines: Iterable[str]) -> list[list[str]]:
    """The cells of the table that these lines begin with, by row."""
    rows = [line.strip().strip("|") for line in takewhile(_is_row, lines)]
    return [[cell.strip() for cell in row.split("|")] for at, row in enumerate(rows) if not at or row.strip("-:| ")]


def _row_as_step(cells: list[str]) -> str:
    """The first cell that has words, and the others in brackets. Empty for a row that says it is done."""
    if any(cell.startswith(_TICKS) or _plain(cell).strip() in listed(_DONE) for cell in cells):
        return ""
    first, *rest = cells[_first_with_words(cells) :]
    details = ", ".join(cell for cell in rest if any(map(str.isalnum, cell)))
    return f"{first} ({details})" if details else first


def _first_with_words(cells: list[str]) -> int:
    return next((at for at, cell in enumerate(cells) if any(map(str.isalpha, cell))), 0)


def _plain_cell(cells: list[str], column: int) -> str:
    """Without the sign that may stand before a status."""
    return _plain("".join(cells[column : column + 1]).encode("ascii", "ignore").decode())


def _is_label(text: str) -> bool:
    for aside in ("(", " — ", " - ", " for ", " before ", " on ", " after "):
        text = text.partition(aside)[0]
    plain = _plain(text).split()
    while plain and plain[0] in listed(_LABEL_FILLER):
        del plain[0]
    return " ".join(word for word in plain if word[0].isalpha()) in listed(_LABELS)


def _below(lines: list[str], number: int) -> list[str]:
    """The list or table under a line, without sub-items; or else the paragraph there."""
    following = (lines[at] for at in range(number + 1, len(lines)) if lines[at].strip())
    first = next(following, "")
    if not first or first.startswith("#"):
        return []
    if is_item(first):
        return _items(first, following)
    if _is_row(first):
        return list(map(_row_as_step, _table([first, *following])[1:]))
    if first.rstrip("* ").endswith(":") and is_item(second := next(following, "")):
        return _items(second, following)
    return [first.strip()]


def _items(first: str, following: Iterator[str]) -> list[str]:
    """The items of the list that begins with the line `first`."""
    items = [first]
    for line in following:
        if _depth(line) > _depth(first):
            continue
        if _depth(line) < _depth(first) or not is_item(line):
            break
        items.append(line)
    return [_unmarked(item).removeprefix("[ ] ").removesuffix(":") for item in items]


def _says_so(sentence: str) -> bool:
    plain = _plain(sentence)
    if sentence.rstrip("*) ").endswith(_QUESTION_MARKS) or holds(plain, _DENIALS):
        return False
    if holds(plain, _SAYS_IT_HAS_TO_LAND):
        return True
    looks_ahead = sentence.startswith("Next, ") or _names_the_next_step(plain) or holds(plain, _SAYS_WORK_REMAINS)
    return looks_ahead and not (begins(plain.replace(" i ", " ", 1), _REPORTS) and not holds(plain, "but|still"))


def _names_the_next_step(plain: str) -> bool:
    """True for "The natural next step is the backfill", but not for "The wizard's next step is greyed out"."""
    return bool(re.search(_NEXT_STEP_IS, plain))


def _is_offer(item: str) -> bool:
    """True if it only asks, or says what the agent could do if the user wants."""
    plain = _plain(item)
    ends_so = any(plain.endswith(f" {phrase} ") for phrase in listed(_ONLY_AN_OFFER) if phrase.startswith("if "))
    is_conditional = holds(plain, "if you") and holds(plain, "i can|i could")
    only_asks = item.rstrip("* ").endswith(_QUESTION_MARKS) and len(sentences(item)) == 1
    return begins(plain, _ONLY_AN_OFFER) or ends_so or is_conditional or only_asks


def _is_open(item: str) -> bool:
    plain = _plain(item)
    is_struck = item.startswith(_TICKS) or item.endswith(("✅", "✓", "(done)"))
    is_nothing = plain.strip() in ("", *listed(_NOTHING)) or begins(plain, "none|nothing|no further|no more")
    return not is_struck and (not is_nothing or is_landing(item))


def _asks(sentence: str) -> bool:
    plain = _plain(sentence)
    is_question = sentence.rstrip('*)"” ').endswith(_QUESTION_MARKS) or holds(plain, _OFFERS)
    return is_question and not (holds(plain, _PLEASANTRIES) and len(plain.split()) < 14)


def _lines(answer: str, with_tables: bool = False) -> list[str]:
    """Without code and quotations, which are not the agent's own sentences."""
    kept, in_code = [], False
    for line in answer.splitlines():
        if line.lstrip().startswith("```"):
            in_code = not in_code
        elif not in_code and not line.lstrip().startswith((">", "---")) and (with_tables or not _is_row(line)):
            kept.append(line.rstrip())
    return kept


def _paragraphs(lines: list[str]) -> list[list[str]]:
    return [each.strip("\n").split("\n") for each in "\n".join(lines).split("\n\n") if each.strip()]


def is_item(line: str) -> bool:
    mark = line.lstrip().partition(" ")[0]
    return mark in ("-", "*", "+", "•") or (mark[-1:] in (".", ")") and mark[:-1].isdecimal())


def _is_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def _is_heading(line: str) -> bool:
    is_bold = line.startswith("**") and line.endswith("**") and line.count("**") == 2
    return (line.startswith("#") or is_bold) and not line.rstrip("*").endswith(_QUESTION_MARKS)


def _unmarked(line: str) -> str:
    return (line.lstrip().partition(" ")[2] if is_item(line) else line.lstrip("#")).strip()


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _plain(text: str) -> str:
    return f" {' '.join(text.lower().translate(_BLANKS).split())} "
