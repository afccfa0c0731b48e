"""Rescales the variable of an integral, or shifts that of a sum, so that a parameter or an offset goes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from ..definedness import defined, opened
from ..estimates import by_value
from ..facts import Sign, positive
from ..goals import Goal, Reduction, Technique
from ..polynomials import expand, factorise, split_content
from ..terms import (
    ONE,
    Integral,
    Ranged,
    Sum,
    Term,
    Unsupported,
    ceiling,
    find,
    floor,
    substitute,
    subterms,
    symbols,
)

_MOST_SCALES = 5


def reduce(goal: Goal) -> Iterator[Reduction]:
    for total in (own for own in find(goal.term, Ranged) if own.args[0].has(Ranged)):
        apart = _pulled(total)
        if not any(own.args[0].has(Ranged) for own in find(apart, Ranged)):
            yield by_value(goal, total, apart, "as {0} = {1}.", [])
    for total in find(goal.term, Sum):
        yield from _shifted(goal, total)
    for integral in filter(symbols, find(goal.term, Integral)):
        for scale in list(dict.fromkeys(_scales(integral)))[:_MOST_SCALES]:
            with suppress(Unsupported):
                if goal.context.sign(scale) == Sign.POSITIVE and (found := _rescaled(goal, integral, scale)):
                    yield found
                    break


def _pulled(term: Term) -> Term:
    """With each factor that does not vary taken out of its sum or integral."""
    if not isinstance(term, Ranged):
        return sp.Mul(*map(_pulled, term.args)) if term.is_Mul else term
    body, index, *ends = term.args
    moving = [own for own in sp.Mul.make_args(_pulled(body)) if index in symbols(own)]
    fixed = [own for own in sp.Mul.make_args(_pulled(body)) if own not in moving]
    return sp.Mul(*fixed, term.func(sp.Mul(*moving), index, *ends))


def _shifted(goal: Goal, total: Term) -> Iterator[Reduction]:
    body, index, low, high = total.args
    # t + c becomes t, and so does c − t, in a finite sum run backwards.
    lines = _lines(body, index)
    if len(lines) != 1 or body.has(floor, ceiling):
        return
    (line,) = lines
    side = 1 if index in line.args else -1
    offset = line - side * index
    if index in symbols(offset) or not goal.context.is_integer(offset):
        return
    moved = substitute(body, index, side * (index - offset))
    if not _lines(moved, index) and (side > 0 or not (low.is_infinite or high.is_infinite)):
        ends = [end if end.is_infinite else side * end + offset for end in (low, high)][::side]
        shifted = by_value(goal, total, Sum(moved, index, *ends), "as {0} = {1}.", [])
        yield replace(shifted, final=find(goal.term, Ranged) == [total] and not high.is_infinite)


def _lines(body: Term, index: Term) -> set[Term]:
    """Each ±index + c of which the body has a multiple."""
    shapes = (split_content(own)[1] for own in subterms(body) if own.is_Add)
    return {own for own in shapes if {index, -index} & set(own.args)}


def _scales(integral: Term) -> Iterator[Term]:
    """The limits, and each s for which a product in the integrand is a power of x/s."""
    body, x, *ends = integral.args
    yield from (end.as_coeff_Mul()[1] for end in ends if symbols(end))
    for part in (part for part in subterms(body) if part.is_Mul and part != body):
        powers = dict(factor.as_base_exp() for factor in part.args)
        rest = sp.Mul(*(f for f in part.args if symbols(f) and x not in symbols(f)))
        if x in powers and powers[x].is_Rational and rest != 1:
            yield rest ** (-1 / powers[x])
    yield ONE


def _rescaled(goal: Goal, integral: Term, scale: Term) -> Reduction | None:
    """The integral as a factor times one with no parameter, if x = scale·v makes it so."""
    context = goal.context
    low, high = (end if end.is_infinite else expand(context.normal(end / scale)) for end in integral.args[2:])
    if symbols(low) or symbols(high):
        return None
    is_ordered = low.is_infinite or high.is_infinite or context.sign(high - low) == Sign.POSITIVE
    v, inside = opened(integral.over(low, high), context, goal.term, closed=False)
    body = inside.normal(integral.at(scale * v))
    constant, factors = factorise(body)
    moving = sp.Mul(*(factor**times for factor, times in factors if v in symbols(factor)))
    weight = sp.Mul(constant, *(factor**times for factor, times in factors if v not in symbols(factor)))
    if not is_ordered or symbols(moving) != {v}:
        return None
    value = scale * weight * Integral(moving, v, low, high)
    needs = [*defined(scale, context), Goal(positive(scale), context)]
    return by_value(goal, integral, value, "as {0} = {1}, on rescaling.", needs)


TECHNIQUE = Technique("change of variable", reduce, rank=7, cost=0, signs=(*Technique.signs, Sign.ANY))
