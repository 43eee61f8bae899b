"""Text to comparable terms. Search, recall and suggestions all index by `terms`, so they agree on what a word is."""

from functools import lru_cache
from itertools import chain, dropwhile, groupby

_STOP_WORDS = """
a about above after again against all also am an and any are arent as at be because been before being below between both
but by can cannot cant could couldnt did didnt do does doesnt doing dont down during each etc few for from further had
has hasnt have havent having he her here hers him his how i if im in into is isnt it its itself ive just let lets me
might more most must my no nor not now of off on once only onto or other our ours out over own please same shall she
should shouldnt so some such than that thats the their theirs them then there theres these they this those through to
too under until up us very via was wasnt we were weve what whats when where which while who whom why will with wont
would wouldnt you your youre yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
INTERJECTIONS = frozenset("ok okay oh ah hm hmm um uh well so hey hi yeah please sorry thanks".split())
LEAD_INS = INTERJECTIONS | {"and", "but", "or", "also", "btw", "lets"}  # what a message may open with, to no effect
STAND_FOR_EARLIER = frozenset("it its that this these those they them".split())

_LONGEST_WORD = 40  # past this it is a hash or a blob
_PUNCTUATION = "".join(char if char.isalnum() else " " for char in map(chr, range(128)))  # for `translate`
_UNCHANGED = frozenset({"news", "redis", "alias", "canvas", "https", "postgres", "embed", "series", "bias", "rails"})
_IRREGULAR = {
    "built": "build", "wrote": "write", "written": "write", "rewrote": "rewrite", "rewritten": "rewrite",
    "broke": "break", "broken": "break", "ran": "run", "sent": "send", "held": "hold", "kept": "keep",
    "chose": "choose", "chosen": "choose", "went": "go", "going": "go", "goes": "go", "made": "make", "paid": "pay",
    "using": "use", "used": "use", "uses": "use", "added": "add", "adding": "add", "indices": "index", "ids": "id",
    "apis": "api", "uris": "uri", "clis": "cli", "kpis": "kpi", "gpus": "gpu", "cpus": "cpu", "skus": "sku",
    "menus": "menu", "prs": "pr", "dbs": "db", "vms": "vm", "aliases": "alias", "children": "child", "lost": "lose",
}  # fmt: skip


def terms(text: str) -> list[str]:
    """The text's meaningful words, in order: folded and stemmed, identifiers split, CJK as bigrams."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=2000)
def term_set(text: str) -> frozenset[str]:
    """The text's terms, for a caller that compares the same texts again and again, as backfill does."""
    return frozenset(terms(text))


def words(text: str) -> list[str]:
    """Every word, folded but whole. `GraphQL` gives itself and its parts, since people type it both ways."""
    if not text.isascii():
        text = _without_accents(text)
    chunks = _without_apostrophes(text).translate(_PUNCTUATION).split()
    return list(chain.from_iterable(map(_words_of, chunks)))


def without_lead_ins(said: list[str], lead_ins: frozenset[str] = LEAD_INS) -> list[str]:
    """The words from the first one that says something."""
    return list(dropwhile(lead_ins.__contains__, said))


@lru_cache(maxsize=50_000)
def _words_of(chunk: str) -> list[str]:
    """Of a run of letters and digits."""
    if not chunk.isascii():
        return _foreign_words(chunk)
    if chunk.isalpha() and (chunk.islower() or chunk.istitle() or chunk.isupper()):
        return [chunk.lower()]
    return _identifier_words(chunk)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """One form for `cache`, `caches`, `cached` and `caching`. Not always a word."""
    word = _IRREGULAR.get(word, word)
    if len(word) < 4 or word in _UNCHANGED or not (word.isascii() and word.isalpha()):
        return word
    if word[-1] == "s" and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    if word.endswith(("ing", "ed")) and not word.endswith("eed") and word != "embed":
        word = _without_tense(word)
    elif len(word) > 8 and word.endswith(("ization", "isation")):
        word = word[:-7] + "iz"
    elif len(word) > 6 and word.endswith(("tion", "ssion")):
        word = word[:-3]
    elif len(word) > 9 and word.endswith("ment"):
        word = word[:-4]
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    if len(word) > 6 and word.endswith("is"):
        return word[:-1] + "z"
    if len(word) > 5 and word.endswith("ll"):
        return word[:-1]
    return word[:-1] + "y" if word[-1] == "i" and len(word) > 2 and word not in ("api", "cli", "uri") else word


def _without_tense(word: str) -> str:
    root = word[:-3] if word[-1] == "g" else word[:-2]
    if len(root) < 3 or not any(vowel in root for vowel in "aeiouy"):
        return word
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] and root[-1] in "bdgmnprt" else root


def _without_apostrophes(text: str) -> str:
    if "'" not in text:
        return text
    for ending in ("'s ", "'ll ", "'d ", "'re ", "'ve "):
        text = text.replace(ending, " ")
    return text.replace("n't", "nt").replace("N'T", "NT").replace("'m ", "m ")


def _identifier_words(chunk: str) -> list[str]:
    if len(chunk) > _LONGEST_WORD:
        return [chunk.lower()]
    name = chunk.rstrip("0123456789")
    if not name.isalpha() or (len(name) < 4 and name != chunk):  # s3, k8s, 404, a hash
        return [chunk.lower()]
    cuts = [0]
    for at in range(1, len(name)):
        ends_acronym = name[at + 1 : at + 2].islower() and name[at + 1 :] != "s"
        if name[at].isupper() and (name[at - 1].islower() or ends_acronym) and at - cuts[-1] > 1:
            cuts.append(at)
    parts = [name[start:end].lower() for start, end in zip(cuts, [*cuts[1:], len(name)], strict=True)]
    whole = chunk.lower()
    return parts if parts == [whole] else [whole, *parts]


def _without_accents(text: str) -> str:
    """Also turns other scripts' punctuation into ASCII. Marks that are letters' parts (Hindi, kana) stay."""
    from unicodedata import category, normalize

    table = dict(zip(map(ord, "ßøØłŁđĐıæÆœŒ’"), ("ss", *"oOlLdDi", "ae", "Ae", "oe", "Oe", "'"), strict=True))
    for char in set(text):
        if not char.isascii() and ord(char) not in table:
            parts = normalize("NFKD", char)[:4] if category(char)[0] in "LMN" else " "
            kept = (part for part in parts if not "\u0300" <= part <= "\u036f")
            table[ord(char)] = normalize("NFC", "".join(kept))
    text = text.translate(table)
    # In pieces, because normalising a long run of marks takes quadratic time.
    return "".join(normalize("NFC", text[at : at + 512]) for at in range(0, len(text), 512))


def is_unspaced(char: str) -> bool:
    """Han, kana, Hangul and Thai: scripts whose words cannot be found by their spaces."""
    return (
        "\u3040" <= char <= "\u9fff"
        or "\uac00" <= char <= "\ud7af"
        or "\u0e00" <= char <= "\u0e7f"
        or "\U00020000" <= char <= "\U0003ffff"
    )


def _foreign_words(chunk: str) -> list[str]:
    found = []
    for unspaced, chars in groupby(chunk, is_unspaced):
        run = "".join(chars)
        if unspaced:
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        else:
            found += _identifier_words(run) if run.isascii() else [run.casefold()]
    return found
