"""What words demand of a symbol that no fact expresses, as "concave" and "a prime" do."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .clause import Clause
from .formula import Formula
from .plain_words import OF_A_HYPOTHESIS, unknown_in

_PREDICATE = re.compile(
    r",? (?:be|is|are|being|remains?) (?!the |its |their |denoted|called|defined|given|set )"
    r"(.*?)(?=[.,;:(]|\b(?:then|so|on|over|in|of|with|such|that|for|if|where|and let|we)\b|$)"
)
_ATTRIBUTE = re.compile(r"\b(?:an?|any|all|every|each|some|two|for)((?: [a-z-]+){1,4}) $")
_ANOTHER_PHRASE = re.compile(r".*\b(?:of|on|in|at|to|with|the|that|and|let|we|is|are|has|have)\b")
_STEM = 5


def qualities_in(clause: Clause) -> Iterator[tuple[Formula, str]]:
    """Each word that is said of a formula, before it or after it. "f and g are convex" is said of both."""
    formulas = [one for one, _ in clause.roles]
    for place, formula in enumerate(formulas):
        is_paired = clause.tail(formula) == " and " and formulas[place + 1 :]
        after = _PREDICATE.match(clause.tail(formulas[place + 1] if is_paired else formula))
        before = _ATTRIBUTE.search(clause.lead(formula))
        words = f"{_ANOTHER_PHRASE.sub('', before[1]) if before else ''} {after[1] if after else ''}"
        if not (formula.is_display or re.search(r"\b(not|never|nor)\b", words)):
            yield from ((formula, word) for word in unknown_in(words, OF_A_HYPOTHESIS))


def is_named_in(quality: str, words: str) -> bool:
    """As "concave" is in "by concavity", and is not in "non-concave"."""
    return (
        re.search(rf"(?<![\w-])(?<!not ){re.escape(quality[: max(_STEM, len(quality) - 3)])}", words)
        is not None
    )
