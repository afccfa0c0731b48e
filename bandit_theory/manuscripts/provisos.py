"""The hypotheses that a lemma gives only in words. It serves elsewhere only where the text repeats them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from ..latex.pieces import Kind
from ..latex.prose.clause import Clause, Role
from ..latex.prose.qualities import is_named_in, qualities_in
from ..latex.prose.subjects import Read, subjects_of
from ..notation.names import letter_of
from ..probability.context import Content
from .conditions import TUNED
from .facts import ScopedFact, TextSpan
from .scopes import Scopes
from .steps import ProofStep, StatedResult
from .symbols import symbols_in


@dataclass(frozen=True)
class _Quality:
    word: str
    time: int
    span: TextSpan
    result: StatedResult | None
    """The one in whose statement it stands."""


class Provisos:
    def __init__(self, scopes: Scopes, read: Read) -> None:
        self._scopes, self._read = scopes, read
        self._of_letter: dict[str, list[_Quality]] = defaultdict(list)

    def note(self, clause: Clause) -> None:
        scopes, region = self._scopes, self._scopes.argument
        result = region.result if region and region.kind == Kind.THEOREM else None
        for formula, word in qualities_in(clause):
            if not (result and dict(clause.roles)[formula] == Role.CLAIM):
                name = (
                    formula.items[:1]
                    if formula.items[1:2] and formula.items[1].text == ":"
                    else formula.items
                )
                for subject in subjects_of(name, self._read):
                    quality = _Quality(word, scopes.ledger.now, scopes.setting.span, result)
                    self._of_letter[letter_of(subject)].append(quality)

    def unmet(self, fact: ScopedFact, content: Content, step: ProofStep) -> str:
        """What keeps the step from using this form of another result's claim, if anything does."""
        lemma = fact.steps[-1].result if fact.steps else None
        if lemma is None or lemma is step.result:
            return ""
        own = {letter_of(one) for one in fact.symbols.values()}
        free = {letter_of(one) for one in symbols_in(content).values()} | (TUNED - own)
        for letter in sorted(own | TUNED):
            said = self._of_letter.get(letter, ())
            for word in (one.word for one in said if one.result is lemma):
                here = [one.word for one in said if self._holds_at(one, step)]
                # A form for every value of the letter would be taken at values that lack the quality.
                if not (
                    is_named_in(word, step.words) or (letter in free and is_named_in(word, " ".join(here)))
                ):
                    return f"{lemma.passage.name} says '{word}' of {letter}, and the text here does not"
        return ""

    @staticmethod
    def _holds_at(quality: _Quality, step: ProofStep) -> bool:
        is_own = quality.result is not None and quality.result is step.result
        return is_own or quality.time <= step.time <= quality.span.end
