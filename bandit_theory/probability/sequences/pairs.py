"""A claim of degree 2 in sums over one range is one sum over pairs of indices.

Σ_i f(i)·Σ_j g(j) = ½·Σ_i Σ_j (f(i)·g(j) + f(j)·g(i)), so it is enough that each pair i <= j has the sign.
That is the proof of Chebyshev's sum inequality (Hardy, Littlewood and Pólya, Inequalities, section 2.17).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy as sp

from ...notation import tree
from ...notation.tree import Expr, Relation, call
from ...proving.polynomials import expand, factorise
from ...proving.terms import Term
from .bounds import SIDES, shown, sums_in_hand
from .folds import ONE, ZERO, Fold, is_plain, sums
from .knowledge import Grounds, Standpoint
from .linearity import hypotheses_on_sums, slack
from .reducer import Reducer

Products = list[tuple[Expr, Expr, Expr]]
"""Each a coefficient and two totals."""


def by_pairs(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    names, present = reducer.names, sums_in_hand(goal, at)
    for first in {fold[3:]: fold for fold in present if fold in sums(goal)}.values():
        alike = {fold.node: fold for fold in present if fold[3:] == first[3:]}
        totals = {names.algebraic(node): node for node in alike}
        i, one = reducer.inside(first, at)
        j, both = reducer.inside(first, one)
        for unit, level in _units(first, list(alike), goal, at):
            if not (products := _products(slack(goal, names), totals, unit, level, reducer)):
                break

            def term(total: Expr, index: Expr, alike: dict[Expr, Fold] = alike) -> Expr:
                return alike[total].at(index) if total in alike else ONE

            whole = tree.joined("+", [call("*", *each) for each in products])
            pair = [call("*", c, term(f, s), term(g, t)) for c, f, g in products for s, t in ((i, j), (j, i))]
            for side in ("==",) if goal.operator == "==" else SIDES:
                each = reducer.prove(
                    Relation(call("+", *pair), side, ZERO), both.assuming(Relation(i, "<=", j))
                )
                claim = Relation(whole, side, ZERO)
                for known in shown(claim, "pair by pair", [each], at, reducer) if each else ():
                    if found := reducer.prove(goal, at.knowing(known), 3 * reducer.patience):
                        return found
    return None


def _units(
    first: Fold, totals: Sequence[Expr], goal: Relation, at: Standpoint
) -> Iterator[tuple[Expr, Expr]]:
    """Totals with their values, by which a term of lower degree is multiplied and divided."""
    for relation, _ in hypotheses_on_sums(goal, at):
        if relation.operator == "==" and relation.left in totals and is_plain(relation.right):
            yield relation.left, relation.right
    yield first.length, first.length


def _products(gap: Term, totals: dict[Term, Expr], unit: Expr, level: Expr, reducer: Reducer) -> Products:
    """A guess at the part of the gap's numerator that decides its sign. Empty unless it is of degree 2."""
    names = reducer.names
    factors = [own**k for own, k in factorise(gap).factors if k > 0 and own.is_Add and own.has(*totals)]
    parts: dict[tuple[Expr, ...], Term] = {}
    for part in sp.Add.make_args(expand(sp.Mul(*factors))):
        coefficient, rest = part.as_independent(*totals, as_Add=False)
        powers = {} if rest == 1 else rest.as_powers_dict()
        if not all(own in totals and k in (1, 2) for own, k in powers.items()) or sum(powers.values()) > 2:
            return []
        key = tuple(totals[own] for own, k in powers.items() for _ in range(k))
        parts[key] = parts.get(key, 0) + coefficient
    found = []
    for key, coefficient in parts.items() if any(len(key) == 2 for key in parts) else ():
        first, second, *_ = (*key, unit, unit)
        found.append((names.written(coefficient / names.algebraic(level) ** (2 - len(key))), first, second))
    return found
