"""The triangle inequality, for a vector that is a linear combination of others whose norms are in hand."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, islice

from ...notation.sizes import exact_value
from ...notation.tree import Expr, Linear, LinearOperation, Relation, call, difference, joined, number
from . import lemmas
from .ledger import Ledger
from .norms import NormInHand
from .words import WordSum

_MOST_TRIED = 24


def of_a_combination(norm: NormInHand, norms: Sequence[NormInHand], ledger: Ledger) -> None:
    """Of two with any coefficients, or of three."""
    translator = ledger.translator
    others = [
        own.vector
        for own in norms
        if own.weight == norm.weight and own.vector != norm.vector and set(own.scope) <= set(norm.scope)
    ]
    for parts in islice((*combinations(others, 2), *combinations(others, 3)), _MOST_TRIED):
        with ledger.trying(norm.scope):
            weights = _weights(norm.vector, {own: translator.form(own) for own in parts}, ledger)
            # A plain sum or difference of two is in the table.
            if weights and (
                len(parts) > 2 or any(exact_value(own) not in (1, -1) for own in weights.values())
            ):
                lengths = (
                    call("*", call("Abs", weight), Linear(LinearOperation.NORM, (own, norm.weight)))
                    for own, weight in weights.items()
                )
                fact = Relation(Linear(LinearOperation.NORM, norm[:2]), "<=", joined("+", list(lengths)))
                ledger.state(fact, norm.scope, lemmas.TRIANGLES.premise, translator.used)


def _weights(vector: Expr, forms: dict[Expr, WordSum], ledger: Ledger) -> dict[Expr, Expr] | None:
    """By elimination: each part in turn has a product that no other has, with a numeral before it."""
    translator, found = ledger.translator, dict[Expr, Expr]()
    while forms:
        pivots = (
            (part, summand, size)
            for part, form in forms.items()
            for summand, total in form.coefficients.items()
            if (size := exact_value(total))
            and sum(summand in own.coefficients for own in forms.values()) == 1
        )
        if (pivot := next(pivots, None)) is None:
            return None
        part, summand, size = pivot
        if summand.sums or (total := translator.form(vector).coefficients.get(summand)) is None:
            return None
        found[part] = call("*", number(1 / size), total)
        vector = difference(vector, call("*", found[part], part))
        forms = {own: form for own, form in forms.items() if own != part}
    return found if not translator.form(vector).summands or _is_zero(vector, ledger) else None


def _is_zero(vector: Expr, ledger: Ledger) -> bool:
    form = ledger.translator.form(vector)
    return all(exact_value(own) is None for own in form.coefficients.values()) and ledger.translator.is_zero(
        form
    )
