"""The words of a clause with its formulas numbered, so that a pattern can pick a formula out."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...notation.tree import (
    Call,
    Expr,
    Indexed,
    Number,
    Variable,
    call,
    number,
    walk,
)
from ...probability.context import Content
from ..formulas.items import Items, split
from .sentences import FORMULA
from .subjects import Read, subjects_of

Said = Content

MARK = r"§(\d+)"
_SUB_GAUSSIAN = re.compile(
    rf"{MARK}[- ]+sub-? ?gaussian|sub-? ?gaussian[^§]* "
    rf"(variance prox\w+|variance factors?|parameters?|constant) {MARK}"
)
_OF_ANOTHER = re.compile(
    r"(\b(means?|expectations?|gaps?|increments?|differences?|variances?|parameters?)( §\d+)?"
    r"|\bwhose \w+)( (are|is|lies?|lying|all|bounded))* $"
)
"""Words after which a range is not the subject's own."""
_BOUNDED = re.compile(rf"\b(?:in|on|within|to) (?:the interval )?{MARK}|{MARK}-valued")
_CONDITIONALLY = re.compile(r"conditional|conditioned|\bgiven (§|the (past|history))")


class Phrases:
    def __init__(self, words: str, formulas: Sequence[Items], read: Read) -> None:
        counter = iter(range(len(formulas)))
        self.words = re.sub(FORMULA, lambda _: f"§{next(counter)}", words)
        self.formulas, self.read = formulas, read
        self.is_conditional = _CONDITIONALLY.search(self.words) is not None

    def term(self, found: re.Match[str] | None) -> Expr | None:
        return self.subject(self.formula(found)) if found else None

    def subject(self, items: Items) -> Expr | None:
        return next(iter(subjects_of(items, self.read, any_term=True)), None)

    def formula(self, found: re.Match[str]) -> Items:
        return self.formulas[int(next(group for group in found.groups() if group and group.isdigit()))]

    def interval(self, words: str) -> tuple[Expr, Expr] | None:
        if between := re.search(rf"\bbetween {MARK} and {MARK}", words):
            low, high = (self.read(self.formulas[int(place)]) for place in between.groups())
            are_numbers = isinstance(low, Number) and isinstance(high, Number) and low.value < high.value
            is_own = not _OF_ANOTHER.search(words[: between.start()])
            return (low, high) if low and high and are_numbers and is_own else None
        found = _BOUNDED.search(words)
        items = self.formula(found) if found and not _OF_ANOTHER.search(words[: found.start()]) else ()
        ends = split(items[0].inside, (",",)) if len(items) == 1 and items[0].text == "[]" else []
        low, high = map(self.read, ends) if len(ends) == 2 else (None, None)
        return (low, high) if low and high else None

    def proxy(self, words: str) -> Expr | None:
        """Authors write both σ-subgaussian and σ²-subgaussian. A bare number gets the weaker meaning."""
        found = _SUB_GAUSSIAN.search(words)
        scale = self.term(found)
        if found is None or scale is None:
            return None
        is_square = isinstance(scale, Call) and scale.function == "**" and scale.args[1] == number(2)
        if is_square or "variance" in found[0]:
            return scale
        if isinstance(scale, Number):
            return number(max(scale.value, scale.value**2))
        square = call("**", scale, number(2))
        is_a_scale = (isinstance(scale, Variable | Indexed) and scale != Variable("v")) or any(
            isinstance(node, Call) and node.function == "sqrt" for node in walk(scale)
        )
        return square if is_a_scale else call("Max", scale, square)
