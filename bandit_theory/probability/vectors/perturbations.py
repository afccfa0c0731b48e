"""Two matrices that differ by a multiple of one whose Frobenius norm is in hand, as in neural bandits."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import permutations, product

from ...notation.tree import Expr, Relation, call, difference, number
from .definiteness import Grade
from .knowledge import Scope
from .ledger import Ledger, Needs
from .words import IDENTITY, Summand


def perturbations(
    values: Mapping[Expr, Expr], scope: Scope, ledger: Ledger
) -> list[tuple[dict[str, Expr], Needs]]:
    """Roles for which V is definite, V − W = k·A and W ⪰ c·I with c > 0, and what that rests on.

    `values` has each matrix with a term that equals it.
    """
    translator, definiteness = ledger.translator, ledger.definiteness
    found: list[tuple[dict[str, Expr], Needs]] = []
    for (one, other), change in product(permutations(values, 2), ledger.squared):
        with ledger.trying(scope):
            base, gap = values[other], difference(values[one], values[other])
            mine, theirs = (translator.form(own).coefficients for own in (gap, change))
            ratios = [call("/", mine[own], theirs[own]) for own in theirs if own in mine and not own.sums]
            if not ratios or ledger.grade(one) < Grade.DEFINITE:
                continue
            if not translator.is_zero(translator.form(difference(gap, call("*", ratios[0], change)))):
                continue
            roles = {"V": one, "W": other, "A": change, "k": ratios[0], "d": translator.dimension(gap)}
            levels = [translator.form(base).coefficients.get(Summand())]
            levels += [ledger.level_of(order.smaller) for order in ledger.orders(base, scope)]
            for level in filter(None, dict.fromkeys(levels)):
                is_positive = definiteness.meets(Relation(level, ">", number(0)))
                if is_positive and definiteness.of_excess(base, call("*", level, IDENTITY)):
                    found.append(({**roles, "c": level}, list(translator.used)))
    return found
