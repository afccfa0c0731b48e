"""Writes u for log x, or for its root, in a goal whose one variable x enters only so, as in log log x.

The map rises, so u is at least its value at each lower bound of x, and at most that at each upper bound.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from ..facts import non_negative, positive
from ..goals import INEQUALITIES, Goal, Reduction, Technique
from ..terms import exp, find, log, substitute, symbols


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    if len(goal.variables) != 1:
        return
    (x,), u = goal.variables, context.fresh("u", goal.term)
    is_nested = any(atom.args[0].has(log(x)) for atom in find(goal.term, exp, log))
    order = 2 if goal.term.has(sp.sqrt(log(x))) and context.holds(non_negative(x - 1)) else 1
    if not is_nested or x in symbols(term := substitute(goal.term, log(x), u**order)):
        return
    ends = [end for end in context.tidy_bounds(x) if not symbols(end.value)]
    ends = [end for end in ends if context.holds(positive(end.value + 1 - order))]
    facts = [end._replace(value=log(end.value) ** sp.Rational(1, order)).on(u) for end in ends]
    wider = context.workspace.context([]).assume(*[non_negative(u)] * (order - 1), *facts)
    name = log(x) ** sp.Rational(1, order)
    yield Reduction("on writing {} for {}.", (u, name), [goal.about(term, wider)])


TECHNIQUE = Technique("change of variable", reduce, rank=18, cost=0, waits_for_sums=True, signs=INEQUALITIES)
