"""The verbs that more than one front end offers. Click, the plugin and MCP all make theirs from this table.

The plugin runs them with no library installed, so they use the standard library alone.
"""

from threadline.verbs.verb import Verb

# Each verb's name, and what it is called in its module.
_WRITING = {
    "set": "set_field",
    "next": "next_step",
    "rename": "rename",
    "decide": "decide",
    "wait": "wait",
    "block": "block",
    "ask": "ask",
    "note": "note",
    "resolve": "resolve",
    "link": "link",
    "new": "new",
    "attach": "attach",
}
_READING = {"board": "board", "brief": "brief", "show": "show", "search": "search"}

VERB_NAMES = (*_WRITING, *_READING)


def verb_named(name: str) -> Verb:
    """A verb that only looks does not load all that writing needs."""
    if name in _READING:
        from threadline.verbs import reading

        verb: Verb = getattr(reading, _READING[name])
    else:
        from threadline.verbs import writing

        verb = getattr(writing, _WRITING[name])
    return verb
