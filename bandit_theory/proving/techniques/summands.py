"""Takes apart the terms that hold one variable, where both they and the rest seem to have the sign."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from ..facts import non_negative
from ..goals import INEQUALITIES, Goal, Reduction, Technique
from ..polynomials import expand
from ..terms import exp, find, log, symbols


def reduce(goal: Goal) -> Iterator[Reduction]:
    # z3 decides polynomials, and one variable is for calculus.
    if len(goal.variables) < 2 or not find(goal.term, exp, log):
        return
    parts = sp.Add.make_args(expand(goal.term))
    for x in goal.variables:
        own = sp.Add(*(part for part in parts if x in symbols(part)))
        if (rest := sp.Add(*parts) - own) != 0 and symbols(rest):
            premises = [goal.about(rest), Goal(non_negative(own), goal.context)]
            if all(goal.context.points.allows(premise.fact) for premise in premises):
                yield Reduction("on taking apart the terms in {}.", (x,), premises)
                return


TECHNIQUE = Technique("algebra", reduce, rank=17, cost=0, waits_for_sums=True, signs=INEQUALITIES)
