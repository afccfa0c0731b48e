"""Compares an integrand with the derivative of the other side, which so serves as an antiderivative."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from ..context import ScalarContext
from ..definedness import defined, opened
from ..facts import Fact, Sign, non_negative, zero
from ..goals import RELATIONS, Goal, Reduction, Technique
from ..guesses import solutions
from ..integration import increase
from ..polynomials import expand, factorise, is_zero, linear_in
from ..terms import (
    Integral,
    Ranged,
    Term,
    Unsupported,
    derivative,
    find,
    split_exponential,
    substitute,
    symbols,
)

_MOST_PARTS = 4


def reduce(goal: Goal) -> Iterator[Reduction]:
    """∫ f + rest >= F(to) − F(from) + rest, for any F with F' <= f."""
    context, integrals = goal.context, find(goal.term, Integral)
    for first in {own.args[2:]: own for own in integrals}.values():
        x, inside = opened(first, context, goal.term, closed=False)
        low, high = first.args[2:]
        body, rest = sp.S.Zero, goal.term if linear_in(goal.term, first) else goal.polynomial
        for own in (own for own in integrals if own.args[2:] == (low, high)):
            if line := linear_in(rest, own):
                body, rest = body + line[0] * own.at(x), line[1]
        if rest.has(Ranged) or body.has(Ranged):
            continue
        weight = linear_in(goal.term, first) or linear_in(goal.polynomial, first)
        ordered = [] if low.is_infinite or high.is_infinite else [Goal(non_negative(high - low), context)]
        body, weak = inside.normal(body), Sign.ZERO if goal.sign == Sign.ZERO else Sign.NON_NEGATIVE
        guesses = [
            *_from_the_rest(rest, weight[0] if weight else 1, first, x, inside),
            *_by_parts(body, x, inside),
        ]
        for guess in dict.fromkeys(guesses):
            with suppress(Unsupported):
                primitive = inside.normal(guess)
                below = Goal(Fact(body - derivative(primitive, x), weak), inside)
                if inside.points.allows(below.fact):
                    value, needs = increase(primitive, x, first, inside, context)
                    reason = "on comparing the integrand with the derivative of {}."
                    needs += [*ordered, *defined(value, context)]
                    yield Reduction(reason, (primitive,), [below, goal.about(rest + value)], needs)


def _from_the_rest(
    rest: Term, weight: Term, integral: Term, x: Term, inside: ScalarContext
) -> Iterator[Term]:
    """The rest, as a function of a limit."""
    for side, end in zip((1, -1), integral.args[2:], strict=True):
        for t in sorted(symbols(end) & symbols(rest), key=str):
            with suppress(Unsupported):
                for value in solutions(end - x, t):
                    yield side * weight * substitute(rest / weight, t, value)


def _by_parts(body: Term, x: Term, inside: ScalarContext) -> Iterator[Term]:
    """What integrating one term by parts takes outside: p·exp(u)/u', for a term p·exp(u)."""
    parts = sp.Add.make_args(expand(body))
    for part in parts[:_MOST_PARTS] if len(parts) > 1 else ():
        with suppress(Unsupported):
            slope = expand(derivative(split_exponential(part)[0], x))
            for own in (own for own in (*sp.Add.make_args(slope), 1 / x) if not is_zero(own)):
                if inside.points.allows(zero(derivative(guess := factorise(part / own).product, x) - body)):
                    yield guess


TECHNIQUE = Technique("antiderivative", reduce, rank=9, cost=1, signs=RELATIONS)
