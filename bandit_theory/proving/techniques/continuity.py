"""Leaves out the ends of a range, by continuity, where a power in a sum has no logarithm there."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from ..definedness import defined
from ..facts import Sign, positive
from ..goals import RELATIONS, Goal, Reduction, Technique
from ..terms import Abs, Max, Min, Sum, Term, exp, find, log, symbols


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    for x in goal.variables if goal.sign != Sign.POSITIVE else ():
        if x not in context.integers and _is_in_the_way(x, goal.term) and _is_continuous(goal.term, x):
            yield from _from_inside(goal, x)


def _from_inside(goal: Goal, x: Term) -> Iterator[Reduction]:
    """A weak relation that holds between two distinct ends holds at each, if the term is continuous there."""
    context = goal.context
    bounds = context.tidy_bounds(x)
    if all(bound.strict for bound in bounds):
        return
    inside = context.without(x).assume(*(bound._replace(strict=True).on(x) for bound in bounds))
    apart = [
        Goal(positive(high.value - low.value), context)
        for low in bounds
        for high in bounds
        if low.side > 0 > high.side
    ]
    yield Reduction(
        "as it is continuous in {}, and holds inside the range.",
        (x,),
        [goal.about(goal.term, inside)],
        [*apart, *defined(goal.term, inside)],
    )


def _is_in_the_way(x: Term, term: Term) -> bool:
    """As in the sum of x**j, which has no logarithm at x = 0."""
    powers = (own for total in find(term, Sum) for own in total.args[0].atoms(sp.Pow))
    return any(x in symbols(own.base) and not own.exp.is_Rational for own in powers)


def _is_continuous(term: Term, x: Term) -> bool:
    """Wherever it is defined."""
    if x not in symbols(term) or term == x:
        return True
    if isinstance(term, Sum):
        is_finite = not any(end.is_infinite or x in symbols(end) for end in term.args[2:])
        return is_finite and _is_continuous(term.args[0], x)
    if term.is_Pow:
        return x not in symbols(term.exp) and _is_continuous(term.base, x)
    is_plain = term.is_Add or term.is_Mul or isinstance(term, exp | log | Abs | Min | Max)
    return is_plain and all(_is_continuous(part, x) for part in term.args)


TECHNIQUE = Technique("continuity", reduce, rank=13, cost=0, signs=RELATIONS)
