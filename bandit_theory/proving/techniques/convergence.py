"""Convergence by comparison with a power, and of the integral of a continuous function."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from ..context import ScalarContext
from ..definedness import defined, differentiable, is_plainly_defined, opened
from ..facts import Sign, non_negative, positive
from ..goals import Goal, Reduction, Technique
from ..limits import term_limit
from ..polynomials import expand, factorise, linear_in
from ..terms import (
    Abs,
    Integral,
    Sum,
    Term,
    Unsupported,
    derivative,
    finite,
    log,
    record_of,
    split_exponential,
    subterms,
    symbols,
)

_POWERS = (sp.Integer(2), sp.Rational(101, 100))
_NEAR_AN_END = sp.Rational(3, 4)


def reduce(goal: Goal) -> Iterator[Reduction]:
    context, total = goal.context, goal.term
    is_sum = isinstance(total, Sum)
    low, high = total.args[2:]
    yield from () if is_sum else _at_an_open_end(goal)
    x, inside = opened(total, context, closed=True)
    body = total.at(x)
    needs = defined(body, inside)
    if not is_sum:
        if not all(_is_continuous(part, x) for part in subterms(body)):
            return
        if not (low.is_infinite or high.is_infinite) and not context.holds(non_negative(high - low)):
            y, reversed_inside = opened(total.over(high, low), context, closed=True)
            needs += defined(total.at(y), reversed_inside)
    ends = [end for end in (low, high) if end.is_infinite]
    if not ends:
        yield Reduction("as its integrand is continuous.", conditions=needs)
        return
    for power in (*_POWERS, *_halfway(inside.normal(body), x, context)):
        with suppress(Unsupported):
            if not any(term_limit(body * Abs(x) ** power, x, end, -1, context).is_infinite for end in ends):
                yield Reduction("by comparison with {}.", (x**-power,), conditions=needs)
                return
    if is_sum and not low.is_infinite:
        y, between = opened(Integral(*total.args), context, closed=False)
        term, with_ends = total.at(y), context.assume(non_negative(y - low))
        falls = [Goal(non_negative(part), between) for part in (term, -derivative(term, y))]
        conditions = differentiable(term, y, between, with_ends)
        yield Reduction("by the integral test.", (), [goal.about(Integral(*total.args)), *falls], conditions)


def _halfway(body: Term, x: Term, context: ScalarContext) -> Iterator[Term]:
    """For a multiple of x**-s with s > 1, a power between that and 1/x, which leaves room for logs."""
    line = linear_in(expand(split_exponential(factorise(body).product)[0]), log(x))
    if line and x not in symbols(s := -line[0]):
        needs = [Goal(positive(s - 1), context), *defined(s, context)]
        yield from [(1 + s) / 2] * all(own.context.holds(own.fact) for own in needs)


def _at_an_open_end(goal: Goal) -> Iterator[Reduction]:
    """Where the integrand has no value at a finite end, but grows more slowly there than 1/x**(3/4)."""
    context, integral = goal.context, goal.term
    low, high = integral.args[2:]
    x = opened(integral, context, closed=False)[0]
    body, reach = integral.at(x), []
    if low.is_infinite or high.is_infinite or not all(_is_continuous(part, x) for part in subterms(body)):
        return
    with suppress(Unsupported):
        for side, end in ((1, low), (-1, high)):
            is_reached = is_plainly_defined(body, x, end, context)
            reach.append((non_negative if is_reached else positive)(side * (x - end)))
            if not is_reached:
                finite(term_limit(body * (side * (x - end)) ** _NEAR_AN_END, x, end, side, context))
        if any(fact.sign == Sign.POSITIVE for fact in reach):
            needs = [Goal(positive(high - low), context), *defined(body, context.assume(*reach))]
            yield Reduction("by comparison with {} at its ends.", (x**-_NEAR_AN_END,), conditions=needs)


def _is_continuous(part: Term, x: Term) -> bool:
    """Wherever it is defined."""
    if x not in symbols(part) or part == x or part.is_Add or part.is_Mul:
        return True
    if part.is_Pow:
        return x not in symbols(part.exp) or bool(part.base.is_Rational and part.base > 0)
    function = record_of(part)
    return function is not None and bool(
        function.has_corners or (function.derivatives and not function.definition)
    )


TECHNIQUE = Technique("comparison test", reduce, rank=4, cost=0, signs=(Sign.ANY,))
