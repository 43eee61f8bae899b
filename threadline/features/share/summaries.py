"""Summaries without a model: the few sentences, from anywhere in a text, that say the most about it."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from threadline.text.answers import sentences, sentences_and_gaps
from threadline.text.secrets import scrub, scrub_strictly
from threadline.text.words import is_unspaced, terms

_MOST_SENTENCES = 20_000
_LONGEST = 400
_MARKUP = re.compile(r"^(?:[\s>*+#/-]|\d{1,3}[.)] |\[[ xX]\] )+|\*\*|</?[a-z][^<>\n]{0,200}>")
_FINDING = re.compile(
    r"(?i)\b(?:because|cause[ds]?|conclu\w+|deci(?:ded|sion)|found|findings?|turn(?:s|ed) out|ruled out|fixed|results?"
    r"|recommend\w*|must|next|remain\w*|still|therefore|summary|important|risk|instead)\b"
)
_CHATTER = re.compile(r"(?i)(?:let me|let's|i'll|i will|now i|ok\b|okay|sure|great|perfect|thanks)")
# Said of a login, or said by an agent about the sender's computer.
_NOT_FOR_OTHERS = re.compile(
    r"(?i)\b(?:pass(?:word|phrase|code)|pin|secret|token|api key|login)s?\b"
    r"[^.]{0,40}?(?:\b(?:is|was|are)\b|[:=])\s*\S*[\d!@#$]"
    r"|\bpass(?:word|phrase)\b[^.]{0,40}?(?:\bis\b|[:=])|\byour (?:laptop|mac|macbook|computer|machine)\b"
)
_CREDENTIAL_NAME = re.compile(
    r"(?i)(?:^|/)(?:\.(?:ssh|aws|gnupg|kube|docker|azure|password-store)/|\.config/(?:gh|gcloud)/"
    r"|(?:\.env[^/]*|[^/]*\.env|\.?netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|my\.cnf|claude\.json)"
    r"|id_(?:[rd]sa|e[cd])[^/]*"
    r"|shadow|kubeconfig|auth\.json|[^/]*\.(?:pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfvars|tfstate|ovpn|gpg|asc)"
    r"|(?:[^/]*[._ -])?(?:credentials?|creds|secrets?|passwords?|passwd|tokens|api[_-]?keys?"
    r"|(?:recovery|backup)[_-]codes|service[_-]account)(?:\.[^/]*)?|token(?:\.\w+)?)\Z)"
)


def is_credentials_name(path: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(path))


def holds_credentials(text: str) -> bool:
    """A key, or lines that are often secrets. One token in a long note only costs its sentence."""
    secrets = scrub(text)[1]
    return "PRIVATE KEY-" in text or (secrets > 0 and secrets * 4 >= len([*filter(str.strip, text.splitlines())]))


def is_for_others(sentence: str) -> bool:
    return not _NOT_FOR_OTHERS.search(sentence)


def only_for_others(text: str) -> str:
    """The text without its sentences about a login, or about the sender's computer."""
    if is_for_others(text):
        return text
    return "".join((sentence if is_for_others(sentence) else "") + gap for sentence, gap in sentences_and_gaps(text))


def best_sentences(texts: Iterable[str], about: str, most: int) -> list[tuple[int, str]]:
    """Sentences of prose with their places in the text, best first. `about` says what the reader cares for."""
    found = list(dict.fromkeys(sentence for text in texts for sentence in _prose(text)))
    places = list(range(len(found)))
    if len(found) > _MOST_SENTENCES:  # thinned evenly, but for those that report a finding
        step = len(found) // _MOST_SENTENCES + 1
        findings = [at for at in places if _FINDING.search(found[at])]
        places = sorted({*places[::-step], *findings[:: -(len(findings) // _MOST_SENTENCES + 1)]})
    said = {at: {term for term in terms(found[at]) if not term.isdigit()} for at in places}
    uses, wanted = Counter(term for each in said.values() for term in each), set(terms(about))

    def weight(term: str) -> float:
        # A word that recurs is the subject; one that is in most sentences is boilerplate.
        recurring = min(math.log1p(uses[term]), 2.0) * (1 - uses[term] / (len(said) + 1))
        return recurring + 1.5 * (term in wanted)

    scores = {
        at: sum(map(weight, each)) / math.sqrt(len(each) + 4) * (2 if _FINDING.search(found[at]) else 1)
        for at, each in said.items()
        if each
    }
    chosen: list[int] = []
    for at in sorted(scores, key=lambda at: -scores[at]):
        is_new = all(len(said[at] & said[other]) < 0.6 * len(said[at]) for other in chosen)
        if is_new and is_for_others(found[at]) and not scrub_strictly(found[at])[1]:
            chosen.append(at)
        if len(chosen) == most:
            break
    return [(at, found[at]) for at in chosen]


def _prose(text: str) -> Iterable[str]:
    outside_code = "\n".join(text.split("```")[::2])
    for sentence in sentences(re.sub(r"(?<=[a-z,])\r?\n(?=[a-z])", " ", outside_code)):
        if len(sentence) > _LONGEST or sentence.startswith("|"):
            continue
        sentence = " ".join(_MARKUP.sub("", sentence).split())
        words = sentence.split()
        plain = sum(word.strip(".,:;!?()'\"`").replace("-", "").replace("'", "").isalpha() for word in words)
        is_prose = plain >= max(4, 0.6 * len(words)) or (
            len(sentence) >= 8 and is_unspaced(sentence[len(sentence) // 2])
        )
        is_code = " = " in sentence or sentence.endswith(("{", ";", ":", "("))
        if is_prose and not is_code and not _CHATTER.match(sentence):
            yield sentence
