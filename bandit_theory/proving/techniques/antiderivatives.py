"""The fundamental theorem of calculus, with a guessed antiderivative that is verified between the limits."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from ..definedness import defined, opened, smoothness
from ..estimates import around_poles, by_value
from ..facts import Sign, non_negative, zero
from ..goals import Goal, Reduction, Technique
from ..guesses import antiderivative
from ..integration import increase
from ..polynomials import factorise
from ..terms import Integral, Term, derivative, find, symbols


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    for integral in find(goal.term, Integral)[:1]:
        low, high = integral.args[2:]
        order = Sign.POSITIVE if low.is_infinite or high.is_infinite else context.sign(high - low)
        if order in Sign.NON_NEGATIVE or order in Sign.NON_POSITIVE:
            yield from _evaluated(goal, integral, 1 if order in Sign.NON_NEGATIVE else -1)
        else:
            cases = [context.assume(non_negative(side * (high - low))) for side in (1, -1)]
            if all(
                case.holds(non_negative(side * (high - low)))
                for case, side in zip(cases, (1, -1), strict=True)
            ):
                yield Reduction(
                    "by cases on the order of the limits.", (), [goal.about(goal.term, c) for c in cases]
                )


def _evaluated(goal: Goal, integral: Term, side: int) -> Iterator[Reduction]:
    """`side` is −1 if its limits are in decreasing order."""
    upwards = integral.over(*integral.args[2:][::side])
    x, inside = opened(upwards, goal.context, closed=False)
    body = inside.normal(upwards.at(x))
    primitive = inside.normal(antiderivative(body, x, inside, upwards.at(x)))
    yield from around_poles(
        goal, sp.Mul(*(f**k for f, k in factorise(primitive).factors if x not in symbols(f)))
    )
    value, needs = increase(primitive, x, upwards, inside, goal.context)
    smoothness(body, x)
    needs += [*defined(body, inside), Goal(zero(derivative(primitive, x) - body), inside)]
    yield by_value(goal, integral, side * value, "as {0} = {1}, by an antiderivative.", needs)
    yield from around_poles(goal, value)


TECHNIQUE = Technique("antiderivative", reduce, rank=5, cost=0, signs=(*Technique.signs, Sign.ANY))
