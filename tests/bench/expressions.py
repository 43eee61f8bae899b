"""Finds the regular expressions in the project's source, so that a new one is measured without being listed."""

import ast
import importlib
import re
from collections import defaultdict
from pathlib import Path

import threadline
from threadline.text.patterns import LazyPattern

PACKAGE = Path(threadline.__file__).parent
PATTERNS = (re.Pattern, LazyPattern)
ANCHORED = ("match", "fullmatch")
METHODS = (*ANCHORED, "search", "sub", "subn", "split", "findall", "finditer")


def all_expressions():
    """For each pattern and the method that it is used by, where it stands."""
    places = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        source = path.read_text()
        if path.name != "__main__.py" and re.search(r"(?m)^\s*import re$|import lazy$", source):
            name = path.relative_to(PACKAGE.parent).with_suffix("").as_posix()
            module = importlib.import_module(name.replace("/", "."))
            for pattern, method, place in _uses_in(module, source):
                places.setdefault((pattern, method), f"{path.relative_to(PACKAGE)}:{place}")
    return places


def _uses_in(module, source):
    called = set()
    for node in ast.walk(ast.parse(source)):
        is_method_call = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        if is_method_call and node.func.attr in METHODS and (pattern := _pattern_of(node, module)):
            called.add(pattern)
            yield pattern, node.func.attr, node.lineno
    # One that is handed to a function, or kept in a table, may be used in any way.
    for name, value in vars(module).items():
        for pattern in _patterns_in(value):
            if pattern not in called:
                yield pattern, "finditer", name


def _pattern_of(call, module):
    """The pattern in `PATTERN.search(…)` or `re.search(pattern, …)`. None for another call, as of `str.split`."""
    owner = _value(call.func.value, module)
    if owner is not re:
        return _compiled(owner) if isinstance(owner, PATTERNS) else None
    flags = re.NOFLAG
    for argument in [*call.args[1:], *(keyword.value for keyword in call.keywords)]:
        if ast.unparse(argument).startswith("re.") and isinstance(flag := _value(argument, module), re.RegexFlag):
            flags |= flag
    source = _value(call.args[0], module)
    return re.compile(source, flags) if isinstance(source, str | bytes) else None


def _value(node, module):
    """Of an expression, with a plain word for each local variable. None where that makes no sense."""
    is_constant = isinstance(node, ast.Name | ast.Attribute | ast.Constant | ast.JoinedStr | ast.BinOp)
    try:
        return eval(ast.unparse(node), {}, defaultdict(lambda: "word", vars(module))) if is_constant else None
    except (AttributeError, TypeError, IndexError):
        return None


def _compiled(pattern):
    return re.compile(pattern.pattern, pattern.flags)


def _patterns_in(value):
    if isinstance(value, PATTERNS):
        yield _compiled(value)
    elif isinstance(value, dict):
        yield from _patterns_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _patterns_in(item)
