"""Splits an integer by its remainder, where a small fraction of it is rounded, as in floor(n/2)."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from ..goals import Goal, Reduction, Technique
from ..polynomials import linear_in
from ..terms import ceiling, find, floor, substitute

_LARGEST_DIVISOR = 4


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    for atom in find(goal.term, floor, ceiling):
        for n in (x for x in goal.variables if x in context.integers):
            line = linear_in(atom.args[0], n)
            if line and line[0].is_Rational and line[1].is_Rational and 1 < line[0].q <= _LARGEST_DIVISOR:
                m, divisor = context.fresh("m", goal.term), line[0].q
                values = (divisor * m + remainder for remainder in range(divisor))
                cases = [
                    goal.about(substitute(goal.term, n, value), context.replacing(n, value, integers=[m]))
                    for value in values
                ]
                yield Reduction(
                    "by cases on the remainder of {} divided by {}.", (n, sp.Integer(divisor)), cases
                )
                return


TECHNIQUE = Technique("rounding", reduce, rank=15, cost=0)
