"""The guard's vocabulary: which words stand for one another, and how much a word says."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise

from threadline.model.words import STOP_WORDS, stem

# True synonyms only: a related word, such as one database for another, would cite the wrong decision.
_SYNONYMS = """
increase raise bump bigger larger higher longer more double extend enlarge grow crank boost upsize triple
decrease down lower reduce shrink smaller fewer shorten shorter halve
remove delete purge rip wipe erase uninstall
disable turnoff switchoff skip bypass ignore suppress silence mute deactivate
mock stub fake
cache memoize memoise
retry reattempt resend rerun
automatic auto automatically automate
parallel parallelize parallelise concurrently concurrent
custom own homegrown handrolled bespoke inhouse homemade handwritten
split extract carve separate
database db
kubernetes k8s
postgres postgresql pg
javascript js
typescript ts
tls ssl
auth authentication
login signin
config configuration
repo repository
dependency dep
production prod
environment env
image photo picture
startup boot
browser clientside client frontend
verification verify
pagination paging paginate
notification notify
email mail
endpoint route
test spec
hardcode hardcoded
synchronous sync synchronously
asynchronous async asynchronously
regex regexp
webassembly wasm
rewrite reimplement redo rebuild
scrape scraper crawl crawler
bluetooth ble
sticky affinity
merge combine consolidate
elasticsearch elastic
sms twilio
public publicly
signup registration
captcha recaptcha
llm gpt chatgpt
manual manually
native natively
night nightly
center centre
catalog catalogue
inherit inheritance
compress compression
"""
# Any request or decision may hold these: they neither match nor fail to.
_EMPTY = """
add use put make set setup get go try do introduce adopt switch move migrate port convert write build create implement
run store keep save bring install enable turn change replace give have allow support call send base back want need
think maybe idea approach option plan proposal solution thing way now yet anymore instead entirely altogether new
every everywhere anything everything something directly simply really also one like would whole full time actually
pick choose stay stick leave take ahead quick quickly rely possible first later extra another second still start begin
expose apply wire spin even just properly place raw plain simple straight
"""
# These say little alone.
_COMMON = """
app application service server system api endpoint data table column row file code project repo module library package
framework tool layer page user customer test suite fix upgrade function job task worker request response client side
backend database list field value key id check update error mode feature process script component query type model
support thirdparty global automatic mutable full orm default failing public main internal old legacy large small per
single shared limit size level step management engine based
"""

_canonical: dict[str, str] = {}
_weights: dict[str, float] = {}
COMMON_WEIGHT = 0.4


@lru_cache(maxsize=4096)
def meaning(word: str) -> str:
    """One term for a word, its forms and its synonyms; empty for a stop word."""
    if not _canonical:
        for group in _SYNONYMS.strip().splitlines():
            stems = [stem(synonym) for synonym in group.split()]
            _canonical.update(dict.fromkeys(stems, stems[0]))
    term = word[1:] if word[:1] == "v" and word[1:].isdigit() else stem(word)
    return _canonical.get(term) or ("" if word in STOP_WORDS else term)


def meanings(line: str) -> list[str]:
    return [term for term in map(meaning, line.split()) if term]


def weight(term: str) -> float:
    if not _weights:
        _weights.update(dict.fromkeys(meanings(_COMMON), COMMON_WEIGHT))
        _weights.update(dict.fromkeys(meanings(_EMPTY), 0.0))
    return _weights.get(term, COMMON_WEIGHT if term[0].isdigit() or len(term) == 1 else 1.0)


class Said:
    """A plain line's terms, matched however they are spelled: `fine-tune` and `finetune`, `Mongo` and `MongoDB`."""

    def __init__(self, line: str) -> None:
        self.line = line
        self.terms = dict.fromkeys(meanings(line))
        self.pairs = list(pairwise(meanings(line)))
        self._compounds = {meaning(a + b) for a, b in pairwise(line.split())}
        self._by_start: dict[str, list[str]] = {}
        for term in self.terms:
            self._by_start.setdefault(term[:4], []).append(term)

    def has(self, term: str) -> bool:
        if term in self.terms or term in self._compounds:
            return True
        return any(_is_form_of(*sorted((term, other), key=len)) for other in self._by_start.get(term[:4], ()))

    def found_of(self, line: str) -> set[str]:
        """The line's terms that are said here."""
        found = {term for term in meanings(line) if self.has(term)}
        for a, b in pairwise(line.split()):
            if any(term.startswith(a) for term in self._by_start.get((a + b)[:4], ())) and meaning(a + b) in self.terms:
                found.update((meaning(a), meaning(b)))
        return found


def _is_form_of(short: str, long: str) -> bool:
    ending = long[len(short) :]
    return long.startswith(short) and (
        ending in ("er", "js", "db", "iz", "ly", "ui") or (len(short) > 4 and len(ending) < 4)
    )
