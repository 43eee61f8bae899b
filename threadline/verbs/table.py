"""The verbs that more than one front end offers. Click, the plugin and MCP all make theirs from this table.

The plugin runs them with no library installed, so they use the standard library alone.
"""

from threadline.verbs import reading, writing

VERBS = {
    "set": writing.set_field,
    "next": writing.next_step,
    "rename": writing.rename,
    "decide": writing.decide,
    "wait": writing.wait,
    "block": writing.block,
    "ask": writing.ask,
    "note": writing.note,
    "resolve": writing.resolve,
    "link": writing.link,
    "new": writing.new,
    "attach": writing.attach,
    "board": reading.board,
    "brief": reading.brief,
    "show": reading.show,
    "search": reading.search,
}
