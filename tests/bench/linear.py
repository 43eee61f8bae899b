"""Ten times the input must cost about ten times the work: for capture, and for every regular expression.

A figure is the processor time for the large input over that for the usual one. Linear is 10, and quadratic is 100.
"""

import base64
import random
import string
import time
import timeit
from functools import partial

from tests.bench.expressions import ANCHORED, all_expressions
from tests.bench.timing import report
from threadline.capture.evidence import evidence
from threadline.capture.quoting import TextPolicy
from threadline.capture.turns import capture
from threadline.clients import steps
from threadline.text import answers, times, words
from threadline.threads.thread import Thread

LIMIT = 20
TURNS, EDITS, CHARACTERS = 70, 90, 600  # the usual sizes
TOO_SHORT_TO_TIME = 0.0002  # seconds, for the large input

PIECES = {
    "prose": "The importer now keeps its cursor in Postgres, so a crash loses nothing. ",
    "one word": "a",
    "words": "word ",
    "capitals": "AB",
    "digits": "1234567890",
    "numbers": "12 ",
    "hex": "0123456789abcdef",
    "base64": base64.b64encode(random.Random(1).randbytes(750)).decode(),
    "blank lines": "\n",
    "blank lines from Windows": "\r\n",
    "indented blank lines": "    \n",
    "short lines": "ok\n",
    "spaces": " ",
    "tabs": "\t",
    "minified code": 'function(a,b){return a<<b>c?x[a]:{k:"v/w",n:a.b.c}};',
    "JSON": '{"id":1,"tags":["a","b"],"path":"src/a.py"},',
    "HTML": '<div class="row"><my-cell id=a>1</my-cell><br>',
    "generic types": "Map<string_view, List<user_id>> ",
    "tags that stay open": "<system-reminder <task-id>\n<command-name>",
    "globs": "src/* ",
    "escaped quotes": '\\"a',
    "a table": "| name | 12 | `src/a.py` |\n",
    "a wide table": "| cell ",
    "a table's rule": "|---",
    "a list": "- Next steps:\n",
    "a path": "/src",
    "dotted names": "a.",
    "dashed names": "a-",
    "snake case": "a_",
    "breadcrumbs": "cart > sums ",
    "shifts": "x = 1 << n\n",
    "addresses": "https://example.com/a?b=c,",
    "Chinese": "导入器现在保存游标",
    **{f"a run of {mark}": mark for mark in string.punctuation},
    **{f"a spaced run of {mark}": f"{mark} " for mark in "-*.=#>"},
}


def texts(piece, size):
    """The piece over and over: alone, and before other text, where a pattern begins to match and then fails."""
    run = (piece * size)[:size]
    return [run, f"{run}x !\n.", f"FAIL {run}x !\n.", f"● a{run}x !\n."]


def seconds(work):
    """The faster of two runs, unless the first was long enough to be sure."""
    timer = timeit.Timer(work, timer=time.process_time)
    first = timer.timeit(1)
    return first if first > 0.005 else min(first, timer.timeit(1))


def growth(work_of, size):
    """`work_of(size)` prepares a call. A figure over the limit is taken again, since one pause can cause it."""
    usual, large = work_of(size), work_of(10 * size)
    for _ in range(3):
        long = seconds(large)
        ratio = long / max(seconds(usual), TOO_SHORT_TO_TIME / 10)
        if ratio <= LIMIT or long > 0.1:
            break
    return ratio


def worst_text(read):
    """The highest growth of `read(text)` on any kind of text, and that kind."""

    def work_of(piece, size):
        inputs = texts(piece, size)
        return lambda: [read(text) for text in inputs]

    worst = (0.0, "")
    for kind, piece in PIECES.items():
        worst = max(worst, (growth(partial(work_of, piece), CHARACTERS), kind))
        if worst[0] > LIMIT:
            break  # each further one could take minutes
    return worst


def apply(pattern, method, text):
    text = text.encode() if isinstance(pattern.pattern, bytes) else text
    return getattr(pattern, method)(text) if method in (*ANCHORED, "search") else pattern.findall(text)


def conversation(turns):
    for number in range(turns):
        stamp = times.stamp(1_700_000_000 + 60 * number)
        request = f"Rename the helper number{number}" if number % 3 else f"what is a monad{number}?"
        yield steps.UserMessage(request).at(stamp)
        if number % 3:
            yield steps.ToolCalls(2).at(stamp)
            yield steps.FileEdit(f"src/part{number}.py").at(stamp)
            yield steps.Command(f"pytest tests/test_{number}.py", 1, f"FAILED tests/test_{number}.py::test_a").at(stamp)
        yield steps.AgentMessage(f"Renamed number{number}.\n\nNext steps:\n- Update the docs").at(stamp)


def edits(count):
    return (steps.FileEdit(f"src/part{number}.py") for number in range(count))


def captured_at_once(session):
    return evidence(capture(session, {}, TextPolicy()), Thread("a"), "ended")


def captured_step_by_step(session):
    """As a hook does, which looks for each edit's place before it goes on."""
    captured = {}
    for step in session:
        captured = capture([step], captured, TextPolicy())
    return evidence(captured, Thread("a"), "ended")


def capturing(how, steps_of, size):
    return partial(how, list(steps_of(size)))


READERS = {
    "a request": lambda text: captured_at_once([steps.UserMessage(text)]),
    "an answer": lambda text: (answers.what_remains(text), answers.closing_question(text)),
    "a command": lambda text: captured_at_once([steps.Command(f"git commit -m a; pytest {text} {time.time()}", 1)]),
    "a failing test's output": lambda text: captured_at_once([steps.Command("pytest", 1, text)]),
    "the words of a text": words.terms,
}


def main():
    print("Ten times the input, in times the processor time")
    over = False
    for name, steps_of, size in (("turns", conversation, TURNS), ("edits", edits, EDITS)):
        for way, how in (("at once", captured_at_once), ("step by step", captured_step_by_step)):
            over |= report(f"{10 * size} {name}, {way}", growth(partial(capturing, how, steps_of), size), LIMIT)
    for name, read in READERS.items():
        ratio, kind = worst_text(read)
        over |= report(f"{name}: {kind}", ratio, LIMIT)
    expressions = all_expressions()
    figures = [(*worst_text(partial(apply, *use)), place) for use, place in expressions.items()]
    figures.sort(reverse=True)
    print(f"The worst of {len(expressions)} regular expressions, on {len(PIECES)} kinds of text")
    for rank, (ratio, kind, place) in enumerate(figures):
        if ratio > LIMIT or rank < 3:
            over |= report(f"{place}: {kind}", ratio, LIMIT)
    return over
