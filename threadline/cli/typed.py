"""From what was typed to a verb's answer on the screen. Click and the plugin share it, so it needs no library."""

import sys
from typing import Any

from threadline.cli import output
from threadline.sessions.caller import Caller, command_caller
from threadline.text.errors import UsageError
from threadline.text.strings import TEXT_LIMIT, decode_file
from threadline.verbs.table import verb_named
from threadline.verbs.verb import Answer, Call

ALIASES = {"list": "board", "status": "brief", "done": "close"}
_OF_THE_CALL = ("thread_id", "thread", "root", "by", "as_json")


def run_verb(name: str, typed: dict[str, Any]) -> Answer:
    """`typed` has each parameter by its name: None if it was left out, and a tuple of words if it takes the rest."""
    verb = verb_named(name)
    given = {key: value for key, value in typed.items() if value not in (None, ())}
    if name == "wait":
        _split_off_the_kind(given)
    elif name == "rename":
        _split_off_the_thread(given)
    call = Call(caller_from(given), output.style(), bool(given.get("as_json")))
    texts = [argument.name for argument in verb.arguments if argument.is_text]
    texts += [option.name for option in verb.options if option.kind == "text"]
    for key in filter(given.__contains__, texts):
        words = given[key] if isinstance(given[key], tuple) else (given[key],)
        given[key] = text_from(*words)
    answer = verb.run(call, **{key: value for key, value in given.items() if key not in _OF_THE_CALL})
    output.say_either(call.as_json, answer.data, answer.text)
    for warning in answer.warnings:
        output.warn(warning)
    return answer


def _split_off_the_kind(given: dict[str, Any]) -> None:
    from threadline.features.record.entries import kind_and_text

    words = given.get("text", ())
    text_from("", *words)  # refuses an option that it does not know
    given["kind"], given["text"] = kind_and_text(words, given.get("until"), given.get("ref"))


def _split_off_the_thread(given: dict[str, Any]) -> None:
    """One word before a title in quotes names the thread."""
    words = given["title"]
    if len(words) == 2 and " " in words[1] and not given.get("thread"):
        given["thread"], given["title"] = words


def caller_from(options: dict[str, Any]) -> Caller:
    """A thread given as the argument counts as --thread."""
    argument, option = options.get("thread_id"), options.get("thread")
    if argument and option and argument != option:
        raise UsageError(f"two threads are named: {argument} and {option}", "name one")
    if "" in (argument, option):
        raise UsageError("the thread's id is empty", "threadline board --all")
    return command_caller(thread=argument or option, root=options.get("root"), by=options.get("by"))


def text_from(*words: str) -> str:
    """The words as one text, or standard input for `-`."""
    if words == ("-",):
        return _standard_input()
    options = [word for word in words if word.startswith("--") and " " not in word]
    if options and len(words) > 1:
        cause = f"No such option: {options[0]}. If it is part of the text, quote the text as one word."
        raise UsageError(cause, " ".join(["threadline", *sys.argv[1:2], "--help"]))
    return " ".join(words)


def _standard_input() -> str:
    data = sys.stdin.buffer.read(4 * TEXT_LIMIT)
    if rest := sum(map(len, iter(lambda: sys.stdin.buffer.read(1 << 20), b""))):
        cause = f"the text is {len(data) + rest:,} bytes, and the limit is {TEXT_LIMIT:,} (64 KiB); nothing was written"
        raise UsageError(cause, "put it in a file, then: threadline link PATH")
    return decode_file(data).rstrip("\r\n")
