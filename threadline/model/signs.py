"""The signs that a prompt asks for one refused thing, each from 0 to about 4. Only some need the lexicon."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise

from threadline.model import request_cues as cues
from threadline.model.asking import HINTED, REMOVED, TOLD, UNWANTED, WANTED
from threadline.model.meanings import is_homonym, is_platform, meaning, meanings, size, telling, weight
from threadline.model.phrases import around, plain
from threadline.model.words import stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.model.mentions import Mention, Prompt
    from threadline.model.refusals import Refusal

_MOST_TERMS = 9  # of a prompt, compared by meaning
_UNRELATED, _SYNONYM = 0.25, 0.75
_UNCOMMON, _RARE = 0.93, 0.965
_LONG_WORD = 9  # letters: rare, for all that can be told without the lexicon


class Signs:
    """Of one prompt and one refusal. The `key` is the term by which the prompt most plainly names the thing."""

    def __init__(self, prompt: Prompt, refusal: Refusal, why: str) -> None:
        self.prompt, self.refusal, self.why = prompt, refusal, why
        self.heard = prompt.mentions(refusal.line + refusal.rest)
        self.stances = {term: self._stance(mention.stance) for term, mention in self.heard.items()}
        self.found = [term for term in refusal.thing if self.stances.get(term)]
        self.named = [term for term in refusal.names if term in self.heard]
        self.key = max(self.named or self.found or [""], key=self._plainness)

    def _stance(self, stance: int) -> int:
        return WANTED if stance == REMOVED and self.refusal.is_removal else stance

    def _plainness(self, term: str) -> tuple[bool, float, int]:
        return not is_platform(term), weight(term or "a"), len(term)

    def may_match(self) -> bool:
        """From the words alone."""
        refusal = self.refusal
        if self.stances.get(self.key, UNWANTED) == UNWANTED:
            return False
        if not self.named and any(self.stances.get(term, 0) >= HINTED for term in refusal.winners):
            return False
        lacks_a_word = any(weight(term) == 1 and term not in self.found for term in refusal.thing)
        is_striking = self.named or (weight(self.key) == 1 and len(self.key) >= _LONG_WORD)
        if lacks_a_word and not (is_striking or size(self.heard) >= 2 or self._has_phrase):
            return False
        if refusal.versions and not self.heard.keys() & refusal.versions:  # "held React 19" allows React
            mention = self.heard[self.key]
            is_upgrade = mention.line.startswith(cues.UPGRADING) and not meanings("".join(mention.after[:1]))
            return is_upgrade or self._takes_something_up
        return True

    def of_asking(self) -> dict[str, float]:
        """Is it asked for, rather than asked about or mentioned?"""
        stance, line = self.stances[self.key], self.heard[self.key].line
        is_known = {"the", "our", "existing"}.intersection(self._lead[-2:]) and not self.refusal.doing
        chosen = size(term for term in self.refusal.chosen if self.stances.get(term, 0) >= HINTED)
        opens = stance >= HINTED and not self._lead
        return {
            "share in requests": size(term for term in self.found if self.stances[term] == WANTED) / size(self.found),
            "opens a request": opens,
            "is pointed back to": stance == TOLD and bool(around(self._requests, cues.PRONOUNS)[1]),
            "something is asked": opens or any(each == WANTED for each, _ in self.prompt.pieces),
            "something is taken up": self._takes_something_up,
            "is new": self._lead[-1:] in (["a"], ["an"], ["some"]),
            "already exists": bool(is_known) and not around(line, cues.GOING_AHEAD)[1],
            "the winner is asked for": 0 if self._is_whole and stance == WANTED else min(1.5, chosen),
        }

    def lacks_its_point(self) -> bool:
        """`keyword search` is not `vector search`, nor is verifying `disabling verification`."""
        if self.refusal.doing:
            return self._nearness(self.refusal.doing) < 0.5 or self._has_verb_as_noun()
        first = next((term for term in self.refusal.thing if weight(term) == 1), self.key)
        return (
            not (self.named or self._has_phrase) and self._nearness(first) < 0.3 and _rarity(first) >= _rarity(self.key)
        )

    def of_thing(self) -> dict[str, float]:
        """Is it the same thing?"""
        shared = [term for term, stance in self.stances.items() if stance]
        is_adopted = f" {''.join(self._lead[-1:])} " in cues.ADOPTING
        is_lone_name = bool(self.named) and len(self.found) == 1 and not is_adopted
        doubt = max(0, 1 - size(self.heard.keys() - {*self.refusal.thing}) - self._echo - self._topic / 2)
        return {
            "has all its words": self._is_whole,
            "shares rare words": min(4, sum(weight(term) * (0.4 + 0.6 * _rarity(term)) for term in shared)),
            "has a rare key": self._is_rare(_UNCOMMON),
            "is on its topic": self._topic,
            "stands where a tool does": is_adopted,
            "may be an everyday word": doubt * (not is_adopted and self._is_homonym()),
            "may be a common word": doubt * (is_lone_name and _rarity(self.key) < _RARE),
            "is a verb": is_lone_name and not self._lead and "".join(self.heard[self.key].after[:1]) in cues.ARTICLES,
        }

    def of_setting(self) -> dict[str, float]:
        """Is it for the same purpose?"""
        setting = self.refusal.setting
        lacks = {term: 0 if term in self.heard else 1 - _nearest(term, self._others) for term in setting}
        lacks_all = min(lacks.values(), default=0)
        purpose = meanings(around(self.heard[self.key].line, (" for ", " to "))[2])[:3]
        return {
            "lacks the setting": lacks_all,
            "lacks the setting of a phrase": lacks_all * (len(self.refusal.thing) > 1),
            "lacks part of the setting": max((lacks[term] for term in setting if weight(term) == 1), default=0),
            "has another purpose": bool(setting and not self.heard.keys() & setting and {*purpose} & {*self._others}),
            "needs no setting": lacks_all * self._is_rare(_RARE),
            "says much of the thing": min(3, size(self.found)),
            "has its whole name": self._has_whole_name,
            "echoes the reason": self._echo,
        }

    @property
    def _is_whole(self) -> bool:
        return {*self.refusal.thing} <= {*self.found, *self.refusal.versions}

    @property
    def _has_whole_name(self) -> bool:
        return (
            bool(self.named) and self.named == self.refusal.names and not (self.refusal.doing or is_platform(self.key))
        )

    @cached_property
    def _has_phrase(self) -> bool:
        """Two of the thing's words side by side, even if one says nothing alone: `stored procedure`, `per seat`."""
        said = {*pairwise(map(stem, self.heard[self.key].line.split()))}
        own = pairwise(word for word in self.refusal.head.split())
        return any(
            (stem(a), stem(b)) in said and a not in cues.ARTICLES and size(meanings(f"{a} {b}")) >= 1 for a, b in own
        )

    @cached_property
    def _lead(self) -> list[str]:
        """The words before the thing, in the clause of its key."""
        key = self.heard[self.key]
        return min((self.heard[term].before for term in self.found if self.heard[term].line == key.line), key=len)

    @cached_property
    def _requests(self) -> str:
        return "".join(line for stance, line in self.prompt.pieces if self._stance(stance) >= HINTED)

    @cached_property
    def _takes_something_up(self) -> bool:
        return bool(around(self._requests, cues.TAKING_UP)[1])

    @cached_property
    def _reasons(self) -> dict[str, Mention]:
        return self.prompt.mentions(plain(self.why))

    @property
    def _echo(self) -> float:
        return min(1.5, size(self._reasons.keys() - self.heard.keys()))

    @cached_property
    def _others(self) -> list[str]:
        """The prompt's terms that the decision lacks, those of its requests first."""
        used = {meaning(word) for each in (*self.heard.values(), *self._reasons.values()) for word in each.words}
        said = telling(self._requests + "".join(line for _, line in self.prompt.pieces))
        return [term for term in said if term not in used][:_MOST_TERMS]

    @cached_property
    def _topic(self) -> float:
        """How near the prompt's other words come to the decision's."""
        theirs = telling(self.refusal.line + self.refusal.rest + plain(self.why))[:_MOST_TERMS]
        return sum(sorted(_nearest(term, theirs) for term in self._others)[-2:])

    def _nearness(self, term: str) -> float:
        return float(term in self.found) if term in self.heard else _nearest(term, self._others)

    def _is_rare(self, least: float) -> bool:
        return weight(self.key) == 1 and not is_platform(self.key) and _rarity(self.key) > least

    def _is_homonym(self) -> bool:
        """`wait a moment` and `the Alpine Lakes`, but not `a Temporal workflow`."""
        word, *more = self.heard[self.key].words
        if more or len(self.found) > 1 or not is_homonym(meaning(word)):
            return False
        typed = self.prompt.text.split()
        return not any(
            each.startswith(word.title()) and last[-1] not in ".?!:" and not (last.istitle() or following.istitle())
            for last, each, following in zip(typed, typed[1:], [*typed[2:], ""], strict=False)
        )

    def _has_verb_as_noun(self) -> bool:
        """`the status page` for `don't page`."""
        verb = self.heard.get(self.refusal.doing)
        if not verb or not verb.is_literal or not verb.at or verb.words[0].endswith(("ing", "ed", "s")):
            return False
        return verb.before[-1] in ("the", "our") or (bool(meaning(verb.before[-1])) and not verb.after)


def _rarity(term: str) -> float:
    from threadline.model.lexicon import rarity

    return rarity(term)


def _nearest(term: str, others: list[str]) -> float:
    """From 0, when nothing is related to the term, to 1 for a synonym."""
    from threadline.model.lexicon import relatedness

    best = max((relatedness(term, other) for other in others), default=0.0)
    return min(1.0, max(0.0, (best - _UNRELATED) / (_SYNONYM - _UNRELATED)))
