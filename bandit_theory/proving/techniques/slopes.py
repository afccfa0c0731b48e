"""Splits on the sign of a slope. So a regret D·N is bounded one way if D <= ε, and another if D > ε."""

from __future__ import annotations

from collections.abc import Iterator

from ...notation.symbolic import Inert
from ..facts import Sign, non_negative, positive
from ..goals import INEQUALITIES, Goal, Reduction, Technique
from ..polynomials import expand, linear_in
from ..terms import exp, find, log


def reduce(goal: Goal) -> Iterator[Reduction]:
    """For a goal that is linear in x, which in each case is worst at one end of its range."""
    context = goal.context
    # z3 decides polynomials.
    for x in goal.variables if find(goal.term, exp, log) else ():
        line = linear_in(expand(goal.term), x)
        if not line or line[0].has(Inert) or Sign.NON_ZERO not in context.points.seen(line[0]):
            continue
        if {bound.side for bound in context.bounds(x)} == {1, -1}:
            cases = [context.assume(non_negative(line[0])), context.assume(positive(-line[0]))]
            premises = [goal.about(goal.term, case) for case in cases]
            yield Reduction("by cases on the sign of {}.", (line[0],), premises)
            return


TECHNIQUE = Technique("cases", reduce, rank=17, cost=0, waits_for_sums=True, signs=INEQUALITIES)
