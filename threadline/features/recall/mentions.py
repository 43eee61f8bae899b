"""Where and how a prompt mentions a term: in which stance, between which words, as itself or by a synonym."""

from itertools import pairwise

from threadline.features.recall.asking import UNWANTED, pieces
from threadline.features.recall.meanings import implied_by, is_form_of, meaning, weight
from threadline.text.words import stem


class Mention:
    __slots__ = ("at", "is_literal", "line", "stance", "words")

    def __init__(self, stance: int, line: str, at: int, words: tuple[str, ...], is_literal: bool) -> None:
        self.stance, self.line, self.at, self.words, self.is_literal = stance, line, at, words, is_literal

    @property
    def before(self) -> list[str]:
        return self.line.split()[: self.at]

    @property
    def after(self) -> list[str]:
        return self.line.split()[self.at + len(self.words) :]


class Prompt:
    def __init__(self, text: str) -> None:
        self.text, self.pieces = text, pieces(text)
        self._best: dict[str, Mention] = {}
        for stance, line in dict.fromkeys(self.pieces):
            words = line.split()
            for at, word in enumerate(words):
                term = meaning(word)
                self._note(term, implied_by(term) if term else (), (stance, line, at, (word,)))
            for at, (a, b) in enumerate(pairwise(words)):  # people type both `fine-tune` and `finetune`
                self._note(stem(a + b), implied_by(f"{a}_{b}"), (stance, line, at, (a, b)))
        self._by_start: dict[str, list[str]] = {}
        for term in self._best:
            self._by_start.setdefault(term[:4], []).append(term)

    def _note(self, term: str, implied: tuple[str, ...], place: tuple[int, str, int, tuple[str, ...]]) -> None:
        for each in (term, *implied):
            known = self._best.get(each)
            if each and (known is None or (place[0], each == term) > _wish(known)):
                self._best[each] = Mention(*place, each == term)

    def clues(self) -> list[str]:
        """The terms to look for in decisions: those of its requests first, and what they may stand for."""
        wished = sorted(self._best, key=lambda term: _wish(self._best[term]), reverse=True)
        return [term for term in wished if self._best[term].stance != UNWANTED and weight(term)]

    def mentions(self, line: str) -> dict[str, Mention]:
        """For each of the line's terms that the prompt holds, the mention that most wishes for it."""
        found: dict[str, Mention] = {}
        for word, following in pairwise([*line.split(), ""]):
            term = meaning(word)
            for other in self._by_start.get(term[:4], ()):
                if is_form_of(term, other) and (term not in found or _wish(self._best[other]) > _wish(found[term])):
                    found[term] = self._best[other]
            if (
                following
                and (word + following)[:4] in self._by_start
                and (one := self._best.get(stem(word + following)))
            ):
                found |= {each: one for each in (term, meaning(following)) if each and each not in found}
        return found


def _wish(mention: Mention) -> tuple[int, bool]:
    return mention.stance, mention.is_literal
