"""The guard's vocabulary: how much a word says, and when two spellings are one word."""

from functools import lru_cache

from threadline.text import lexicon
from threadline.text.quick_typing import Iterable
from threadline.text.words import STOP_WORDS, stem

# Any request or decision may hold these: they neither match nor fail to.
_EMPTY = """
add use put make set setup get go try do introduce adopt switch move migrate port convert write build create implement
run store keep save bring install enable turn change replace give have allow support call send base back want need
think maybe idea approach option plan proposal solution thing way now yet anymore instead entirely altogether new
every everywhere anything everything something directly simply really also one like would whole full time actually
pick choose stay stick leave take ahead quick quickly rely possible first next later extra another second still start
begin
expose apply wire spin even just properly place raw plain simple straight
"""
# These say little alone.
_COMMON = """
app application service server system api endpoint data table column row file code project repo module library package
framework tool layer page user customer test suite fix upgrade function job task worker request response client side
backend database list field value key id check update error mode feature process script component query type model
support thirdparty global automatic mutable full orm default failing public main internal old legacy large small per
single shared limit size level step management engine based count number widget format version style mechanism strategy
platform pipeline site web section screen form method class instance infrastructure stack object
access packaging usage deployment storage frontend context
"""

# A project uses these for many things, so refusing one use says little about another.
_PLATFORMS = """
redis postgres mysql sqlite docker github aws s3 slack python react node google git linux javascript typescript chrome
stripe kotlin java android ios azure microsoft apple
"""
# Tools that are named after everyday words.
_HOMONYMS = """
alpine celery moment express spark unity rust swift flask ember electron poetry yarn lambda vault consul nomad puppet
chef salt helm harbor envoy snowflake hive pig storm beam presto parquet arrow pandas ruby dart elm crystal julia next
nest remix relay apollo jest mocha jasmine karma cucumber parcel rollup gulp grunt bootstrap material foundation expo
ionic capacitor realm room segment amplitude sentry notion slack teams zoom square stripe medium ghost black hugo
jenkins travis aurora athena glue lightning ray temporal prefect warp rocket gin echo fiber spring rails phoenix
airflow float amp
meteor backbone solid lit render railway fly vite bun storybook thrift pulsar sass less sketch unreal
"""
_COMMON_WEIGHT = 0.4
_ENDINGS = ("er", "r", "j", "db", "iz", "ly", "ui", "abl", "al", "ally", "y", "ation", "file", "fil", "ic", "at")


@lru_cache(maxsize=4096)
def meaning(word: str) -> str:
    """One term for a word and its forms; empty for a stop word."""
    if word in STOP_WORDS:
        return ""
    return word[1:] if word[:1] == "v" and word[1:].isdigit() else stem(word)


def meanings(line: str) -> list[str]:
    return list(filter(None, map(meaning, line.split())))


def telling(line: str) -> list[str]:
    """The line's terms that say something, each once."""
    return list(filter(weight, dict.fromkeys(meanings(line))))


@lru_cache(maxsize=4096)
def weight(term: str) -> float:
    if places(term, _EMPTY):
        return 0.0
    return _COMMON_WEIGHT if len(term) == 1 or term[0].isdigit() or places(term, _COMMON) else 1.0


def is_form_of(term: str, other: str) -> bool:
    """`Mongo` and `MongoDB`, `thumbnail` and `thumbnailer`."""
    if term == other:
        return True
    short, long = (term, other) if len(term) < len(other) else (other, term)
    return len(short) > 3 and long.startswith(short) and long[len(short) :] in _ENDINGS and weight(short) > 0


def size(terms: Iterable[str]) -> float:
    return round(sum(map(weight, terms)), 1)


def is_platform(term: str) -> bool:
    return bool(places(term, _PLATFORMS))


def is_homonym(term: str) -> bool:
    return bool(places(term, _HOMONYMS))


def places(term: str, listed: str) -> list[int]:
    """Where the term's words stand in a list. A scan: for one prompt, cheaper than stemming the whole list."""
    found = []
    start = term[:-1] if len(term) > 3 else term
    at = listed.find(start) if term else -1
    while at >= 0:
        if listed[at - 1] in " \n" and stem(listed[at : at + 40].split(None, 1)[0]) == term:
            found.append(at)
        at = listed.find(start, at + len(start))
    return found


@lru_cache(maxsize=2048)
def implied_by(term: str) -> tuple[str, ...]:
    """What a term, or `two_words`, may stand for.

    In data/synonyms.txt, the words before a `<` stand for one another. Those after it stand for them, but not the other
    way round: a product for its technique, never for its rival. `_` joins a phrase.
    """
    table = lexicon.text("synonyms.txt")
    lines = (table[table.rfind("\n", 0, at) : table.find("\n", at)] for at in places(term, table))
    return tuple(stem(word) for line in lines for word in line.partition("<")[0].split() if "_" not in word)
