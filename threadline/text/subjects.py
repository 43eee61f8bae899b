"""Whether a request names its work, and which of several texts are about the same. All by the words alone."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from threadline.text import lexicon, likeness, requests, urls
from threadline.text.patterns import lazy
from threadline.text.tickets import ticket_keys
from threadline.text.words import STOP_WORDS, terms, words

_LONGEST_REPLY = 300  # characters
_READ = 2000  # what follows is a paste
# An address, a path, a file, an identifier, code, or the number of an issue.
_A_NAME = lazy(r"://|\w/\w|\w\.[a-z]{1,4}\b|\w_\w|[a-z][A-Z]|`|\d\d")
# A reply to a question or to a list, whatever else it says.
_A_REPLY = lazy(r"(?i)\W*(?:(?:yes|yeah|yep|yup|nope)\b|(?:no|sure|[1-9])\s*[,.:;—–-]\s)|.*\boption [1-9a-d]\b")
_WORDS_IN_A_GO_ON = 2
_WORDS_IN_A_CHOICE = 3
_LEAST_LIKENESS = 0.09
_LEAST_SHARE_OF_THE_BEST = 0.4
_COMMON_WORDS = 10_000  # rarer ones in the English table are often another language's


@lru_cache(maxsize=1000)
def stands_alone(request: str) -> bool:
    """True if the request says what to work on. "Go on", "sigue" and "option 2" do not.

    It goes by what they lack: a name, or a word that could be a subject. In a language whose common words are not
    known, that leaves only their length.
    """
    if len(request) > _LONGEST_REPLY or ticket_keys(request):
        return True
    if request.startswith("/"):  # a command: "/review" leans on the work, and "/release-notes" is its own
        return bool(requests.work_named_in(request))
    if _A_REPLY.match(request) or likeness.is_chatter(request):
        return False
    if _A_NAME.search(request):
        return True
    subjects = requests.work_named_in(request)
    if not subjects:
        return False
    if _is_english(request, subjects):
        return True
    has_a_number = any(1 <= unicodedata.numeric(character, 0) <= 9 for character in request)
    return _telling_words(request) > (_WORDS_IN_A_CHOICE if has_a_number else _WORDS_IN_A_GO_ON)


def _is_english(request: str, subjects: set[str]) -> bool:
    if all(map(_is_a_common_english_word, subjects)):
        return True
    first, *others = words(request)
    begins_with_an_order = not likeness.own_terms(first) and first not in STOP_WORDS and first != "continue"
    return begins_with_an_order or any(word in STOP_WORDS and len(word) > 2 for word in others)


def _is_a_common_english_word(term: str) -> bool:
    rank = lexicon.rank(term)
    return term.isascii() and len(term) > 2 and rank is not None and rank < _COMMON_WORDS


def _telling_words(request: str) -> float:
    """About how many words it has beside particles, which in most languages are short."""
    total = 0.0
    for word in re.findall(r"[^\W\d]+", request):
        scripts = Counter(unicodedata.name(character, "").partition(" ")[0] for character in word)
        unspaced = scripts["CJK"] / 2 + scripts["KATAKANA"] / 4 + scripts["THAI"] / 5
        if unspaced or scripts["HIRAGANA"]:
            total += unspaced
        elif len(word) > 3 or scripts["HANGUL"]:
            total += 1
    return total


def most_alike(request: str, texts: Mapping[str, str]) -> list[str]:
    """The names of the texts that share a subject with the request, the most alike first, by TF-IDF."""
    if not texts:
        return []
    asked = _counted(request[:_READ])
    documents = {name: _counted(text) for name, text in texts.items()}
    holders = Counter(term for document in documents.values() for term in document)

    def vector(counts: Counter[str]) -> dict[str, float]:
        weights = {
            term: (1 + math.log(count)) * math.log(1 + len(documents) / max(holders[term], 1))
            for term, count in counts.items()
        }
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    query = vector(asked)
    scores = {}
    for name, document in documents.items():
        shared = asked.keys() & document.keys()
        shares_an_address = any("/" in term for term in shared)
        if len(shared) > 1 or shares_an_address or (shared and len(asked) <= 3):  # one word of many is chance
            weights = vector(document)
            scores[name] = sum(query[term] * weights[term] for term in shared)
    least = max(_LEAST_LIKENESS, _LEAST_SHARE_OF_THE_BEST * max(scores.values(), default=0))
    return sorted((name for name in scores if scores[name] >= least), key=lambda name: -scores[name])


def _counted(text: str) -> Counter[str]:
    """How often the text has each term that could be its subject.

    An address is one term, since all of a project's begin with the same words.
    """
    addresses = urls.found_in(text)
    for address in addresses:
        text = text.replace(address, " ")
    return Counter([*filter(requests.could_name_work, terms(text)), *map(urls.page_key, addresses)])
