"""The checker's types and the run-time declaration say the same, and the constructors keep to both."""

import inspect
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import pytest

from threadline.events import event, make, schema

TEXT_LAYER = {"LinkKind": str, "Reach": str}  # which only the checker can import
KNOWN = event.TEXT_FIELDS | event.COUNT_FIELDS | event.LIST_FIELDS


def fields_of(shape):
    return get_type_hints(shape, vars(schema) | TEXT_LAYER, TEXT_LAYER)


def types_in(union):
    return {name: shape for shape in get_args(union) for name in get_args(fields_of(shape)["type"])}


def stored_as(hint):
    if get_origin(hint) in (Union, UnionType):
        [hint] = set(get_args(hint)) - {NoneType}
    return str if get_origin(hint) is Literal else get_origin(hint) or hint


SHAPES = types_in(schema.Event)


def test_both_list_the_same_types_fields_and_words():
    assert SHAPES.keys() - {"import"} == event.NEEDS.keys()
    assert types_in(schema.Entry).keys() == event.ENTRIES
    assert {name for shape in SHAPES.values() for name in fields_of(shape)} == KNOWN | event.UNSCRUBBED
    assert fields_of(schema.Envelope).keys() >= event.ENVELOPE
    assert get_args(schema.FieldName) == event.FIELDS
    assert get_args(schema.StatusName) == event.STATUSES
    assert get_args(schema.StateName) == event.STATES


@pytest.mark.parametrize("kind", event.NEEDS)
def test_each_field_is_read_as_its_type_says(kind):
    fields = fields_of(SHAPES[kind])
    assert SHAPES[kind].__required_keys__ - {"type"} <= set(event.NEEDS[kind]) <= fields.keys()
    for name in fields.keys() & KNOWN:
        declared = list if name in event.LIST_FIELDS else int if name in event.COUNT_FIELDS else str
        assert stored_as(fields[name]) is declared, name


def test_each_type_has_a_constructor_that_writes_only_its_fields():
    given = {"type": "block", "captured": {}, "facts": {}}
    drafts = [make.remark("ask", "x"), make.remark("step", "x")]
    for name, constructor in inspect.getmembers(make, inspect.isfunction):
        if not name.startswith("_"):
            drafts.append(constructor(*(given.get(each, "x") for each in inspect.signature(constructor).parameters)))
    drafts += event.events_in(make.heartbeat({"turns": [{"ts": "", "answer": "a"}]}, {}), "now")
    assert {draft["type"] for draft in drafts} == SHAPES.keys()
    for draft in drafts:
        assert draft.keys() <= fields_of(SHAPES[draft["type"]]).keys()
