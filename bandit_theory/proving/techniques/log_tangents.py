"""Bounds log u by a tangent: log s + 1 − s/u <= log u <= log s + u/s − 1 for s > 0."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from ..estimates import by_bound
from ..facts import non_negative, positive
from ..goals import INEQUALITIES, Goal, Reduction, Technique
from ..polarity import Weakening
from ..polynomials import factorise, linear_in
from ..terms import exp, find, log, symbols

_REASON = "as {0}, by a tangent of log."


def reduce(goal: Goal) -> Iterator[Reduction]:
    yield from _in_an_exponent(goal)
    yield from _against_a_term(goal)


def _in_an_exponent(goal: Goal) -> Iterator[Reduction]:
    """At one term of a sum, as in (1 + x/n)**m <= exp(m*x/n)."""
    for atom in find(sp.Tuple(*find(goal.term, exp)), log):
        inner = atom.args[0]
        for s in [own for own in inner.args if goal.context.quick_sign(own).direction > 0] * inner.is_Add:
            for side, tangent in ((-1, log(s) + inner / s - 1), (1, log(s) + 1 - s / inner)):
                weakening = Weakening(atom, tangent, side, goal.context)
                if symbols(atom) and not (weaker := weakening.of(goal.term, 1)).has(atom):
                    needs = [Goal(positive(s), goal.context), *weakening.needs]
                    yield Reduction(
                        _REASON, (non_negative(side * (atom - tangent)),), [goal.about(weaker)], needs
                    )


def _against_a_term(goal: Goal) -> Iterator[Reduction]:
    """For c·log u, at u = c or 2c, which leaves u or u/2."""
    for atom in (atom for atom in find(goal.polynomial, log) if symbols(atom) and atom.args[0].is_Add):
        line = linear_in(goal.polynomial, atom)
        if not line or goal.context.sign(line[0]).direction >= 0:
            continue
        # The tangent's slope should cancel a term of the goal, or half of it.
        inner, rest = atom.args[0], sp.Add.make_args(line[1])
        ratios = (factorise(-line[0] * part / other).product for part in inner.args for other in rest)
        points = [s for s in dict.fromkeys(ratios) if goal.context.quick_sign(s).direction > 0]
        for point in sorted(points, key=sp.count_ops)[:2]:
            for s in (point, 2 * point):
                tangent, needs = log(s) + inner / s - 1, [Goal(positive(s), goal.context)]
                yield from by_bound(goal, atom, tangent, -1, _REASON, needs)


TECHNIQUE = Technique("tangent of log", reduce, rank=22, cost=1, waits_for_sums=True, signs=INEQUALITIES)
