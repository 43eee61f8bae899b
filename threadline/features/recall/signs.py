"""The signs that a prompt asks for one refused thing, each from 0 to about 3."""

from functools import cached_property
from itertools import pairwise

from threadline.features.recall import request_cues as cues
from threadline.features.recall.asking import DISCUSSED, HINTED, REMOVED, UNWANTED, WANTED
from threadline.features.recall.clauses import around, plain
from threadline.features.recall.meanings import is_homonym, is_platform, meaning, meanings, size, telling, weight
from threadline.features.recall.mentions import Mention, Prompt
from threadline.features.recall.refusals import Refusal
from threadline.text.lexicon import rarity, relatedness

_MOST_TERMS = 9  # of a prompt, compared by meaning
_UNRELATED, _SYNONYM = 0.25, 0.75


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
        """From the words alone. "Never removed" is not met by just any request to remove something."""
        refusal = self.refusal
        only_a_verb = refusal.thing == [refusal.doing] and refusal.setting and not self.heard.keys() & refusal.setting
        return bool(self.found) and self.stances.get(self.key, UNWANTED) != UNWANTED and not only_a_verb

    def promise(self) -> float:
        """A cheap guess at which pairs are worth all the signs."""
        share = size(self.found) / (size(self.refusal.thing) or 1)
        plainly = bool(self.named) + self.heard[self.key].is_literal / 2
        return share + plainly + size(self.heard) / 4 + self.stances[self.key] / 3

    def is_word_for_word(self) -> bool:
        """A request that is nothing but what was refused needs no weighing."""
        refused = meanings(self.refusal.line)
        return len(refused) > 1 and any(
            self._stance(each) == WANTED and meanings(line) == refused for each, line in self.prompt.pieces
        )

    def all(self) -> dict[str, float]:
        return self._of_asking() | self._of_thing() | self._of_setting()

    def _of_asking(self) -> dict[str, float]:
        """Is it asked for, rather than asked about or mentioned?"""
        stance, line = self.stances[self.key], self.heard[self.key].line
        is_known = {"the", "our", "existing"}.intersection(self._lead[-2:]) and not self.refusal.doing
        opens = stance >= HINTED and not self._lead
        return {
            "opens a request": opens,
            "something is asked": opens or any(each == WANTED for each, _ in self.prompt.pieces),
            "something is taken up": bool(around(self._requests, cues.TAKING_UP)[1]),
            "says much else": len(self._others) / _MOST_TERMS,
            "is to be removed": stance == REMOVED,
            "is only discussed": stance == DISCUSSED,
            "is new": self._lead[-1:] in (["a"], ["an"], ["some"]),
            "already exists": bool(is_known) and not around(line, cues.GOING_AHEAD)[1],
            "the winner is asked for": any(self.stances.get(term, 0) >= HINTED for term in self.refusal.winners),
        }

    def _of_thing(self) -> dict[str, float]:
        """Is it the same thing?"""
        refusal = self.refusal
        missing = [term for term in refusal.thing if term not in self.found]
        unsaid = [term for term in telling(refusal.head) if term not in self.heard]
        is_adopted = f" {''.join(self._lead[-1:])} " in cues.ADOPTING
        doubt = max(0, 1 - size(self.heard.keys() - {*refusal.thing}) - self._echo - self._topic / 2)
        return {
            "says much of the thing": min(3, size(self.found)),
            "lacks its name": refusal.has_a_name and not refusal.names,
            "restates it": self._restates_it(),
            "has its name": bool(self.named),
            "has a telling key": _tellingness(self.key),
            "has telling words": min(2.5, sum(map(_tellingness, self.found))),
            "lacks a telling word": max(map(_tellingness, missing), default=0),
            "has nothing like that word": max(
                (_tellingness(each) * self._distance(each) for each in missing), default=0
            ),
            "lacks a word of the phrase": max((weight(each) * self._distance(each) for each in unsaid), default=0),
            "is asked for by name": bool(self.named) and not is_platform(self.key) and self.stances[self.key] >= HINTED,
            "is only implied": not any(self.heard[term].is_literal for term in (self.key, *self.found)),
            "lacks its first word": self._distance(refusal.thing[0]) if refusal.thing[0] in missing else 0,
            "has two of its words side by side": self._has_phrase(),
            "shares one word": len(self.heard) == 1,
            "is something done": bool(refusal.doing),
            "is another version": bool(refusal.versions) and not self.heard.keys() & refusal.versions,
            "is on its topic": self._topic,
            "stands where a tool does": is_adopted,
            "may be an everyday word": doubt * (not is_adopted and self._is_homonym()),
        }

    def _of_setting(self) -> dict[str, float]:
        """Is it for the same purpose?"""
        lacks = {term: 0 if term in self.heard else self._distance(term) for term in self.refusal.setting}
        return {
            "has a setting": bool(lacks),
            "lacks the setting": min(lacks.values(), default=0),
            "lacks part of the setting": max((lacks[term] for term in lacks if weight(term) == 1), default=0),
            "echoes the reason": self._echo,
        }

    @cached_property
    def _lead(self) -> list[str]:
        """The words before the thing, in the clause of its key."""
        key = self.heard[self.key]
        mentions = [key, *(self.heard[term] for term in self.found)]
        return min((mention.before for mention in mentions if mention.line == key.line), key=len)

    @cached_property
    def _requests(self) -> str:
        return "".join(line for stance, line in self.prompt.pieces if self._stance(stance) >= HINTED)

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

    def _has_phrase(self) -> bool:
        said = {*pairwise(meanings(self.heard[self.key].line))}
        return any(pair in said and size(pair) >= 1 for pair in pairwise(meanings(self.refusal.line)))

    def _restates_it(self) -> bool:
        """Whether it asks for every word of what was refused, setting and all."""
        refused = telling(self.refusal.line) + self.refusal.setting
        return size(refused) > 1 and all(self.stances.get(term, 0) >= HINTED for term in refused)

    def _distance(self, term: str) -> float:
        return 1 - _nearest(term, self._others)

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


def _tellingness(term: str) -> float:
    return weight(term) * rarity(term) ** 3


def _nearest(term: str, others: list[str]) -> float:
    """From 0, when nothing is related to the term, to 1 for a synonym."""
    best = max((relatedness(term, other) for other in others), default=0.0)
    return min(1.0, max(0.0, (best - _UNRELATED) / (_SYNONYM - _UNRELATED)))
