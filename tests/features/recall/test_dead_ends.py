import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadline.features.recall import dead_ends

REDIS = ("ruled out Redis for the session cache", "another service to run")
MONGO = ("chose Postgres over MongoDB for the orders store", "we need transactions")
LOGIN = ("held the login fix", "staging audit was stale")
RUST = ("ruled out: Rewrite the importer in Rust", "the time is all in the database")
DECISIONS = [REDIS, MONGO, LOGIN, RUST]


def resembling(prompt, decisions):
    return dead_ends.resembling(dead_ends.read_prompt(prompt), decisions)


@pytest.mark.parametrize(
    "what",
    [
        "ruled out Redis for the session cache",
        "no Redis for the session cache",
        "chose Postgres over Redis for the session cache",
        "use Postgres instead of Redis for the session cache",
        "Redis for the session cache: rejected",
        "Redis didn't work for the session cache",
        "dropped Redis in favour of Postgres for the session cache",
        "ruled out: Move the session cache to Redis",
    ],
)
def test_the_ways_to_rule_something_out(what):
    assert resembling("let's put the session cache in Redis", [(what, "another service")]) == [0]
    assert resembling("let's put the session cache in Postgres", [(what, "another service")]) == []


@pytest.mark.parametrize(
    ("prompt", "decision"),
    [("ship the login fix now", LOGIN), ("port the importer to Rust", RUST), ("what if orders lived in Mongo?", MONGO)],
)
def test_a_request_for_what_was_ruled_out(prompt, decision):
    assert resembling(prompt, DECISIONS) == [DECISIONS.index(decision)]


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "why did we rule out Redis for the session cache?",
        "keep the session cache in Postgres, not Redis",
        "remove Redis from the session cache",
        "move the orders store from MongoDB to Postgres",
        "write an ADR about MongoDB and the orders store",
        "the Redis session cache is crashing",
        "fix the typo on the login page",
        "explain this:\n```\nuse Redis for the session cache\n```",
    ],
)
def test_a_near_miss_is_met_with_silence(prompt):
    assert resembling(prompt, DECISIONS) == []


def test_a_decision_that_rules_nothing_out_is_never_cited():
    assert resembling("use Redis for the session cache", [("use Redis for the session cache", "fast")]) == []


def test_a_refused_verb_alone_is_no_match():
    assert (
        resembling("remove unused imports", [("Cancelled appointments are soft-deleted, never removed", "audit")]) == []
    )


def test_the_request_is_found_at_either_end_of_a_paste():
    paste, ask = "ERROR worker 17 timed out after 30s\n" * 2000, "move the session cache to Redis\n"
    assert resembling(ask + paste, DECISIONS) == resembling(paste + ask, DECISIONS) == [0]


def test_the_best_come_first_up_to_the_limit():
    decisions = [("no Redis", "cost"), LOGIN, REDIS]
    assert resembling("use Redis for the session cache", decisions) == [2, 0]
    assert len(resembling("use Redis for the session cache", [REDIS] * 5)) == 3


PIECES = (
    "use|no|not|Redis|session|for|in|or|over|instead of|ruled out|it|and|by|the|,|.|:|\n|```|漢字|do it|from|to|Go|19"
)
TEXTS = st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=12).map(" ".join)


@given(TEXTS, st.lists(st.tuples(TEXTS, TEXTS), max_size=2))
def test_any_pair_gets_a_verdict_that_the_rest_of_the_pool_does_not_change(prompt, others):
    prompt, decisions = f"use Redis for the session cache. {prompt}", [*others, REDIS]
    alone = [at for at, decision in enumerate(decisions) if resembling(prompt, [decision])]
    assert sorted(resembling(prompt, decisions)) == alone


@pytest.mark.parametrize(
    ("what", "asking", "near_miss"),
    [
        ("Infinite scroll is out for the audit log", "add infinite scroll to the audit log", "filter the audit log"),
        ("Vitest replaced Jest", "set up jest for the new package", "set up vitest for the new package"),
        ("ruled out skipping the migration test", "skip the migration test", "run the migration test"),
        ("Do not disable TLS verification", "turn off TLS verification", "enable TLS verification"),
        (
            "No retries of bank submissions",
            "if the bank submission fails retry it",
            "when did the bank submission retry",
        ),
        ("Use uv instead of Poetry", "switch the project to poetry", "add a poetry category to the genres"),
    ],
)
def test_a_request_is_told_from_one_that_shares_its_words(what, asking, near_miss):
    assert resembling(asking, [(what, "")]) == [0]
    assert resembling(near_miss, [(what, "")]) == []
