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

_MOST_SCALES, _MOST_PARTS = 5, 4


def reduce(goal: Goal) -> Iterator[Reduction]:
    for total in (own for own in find(goal.term, Ranged) if own.args[0].has(Ranged)):
        apart = _pulled(total)
        if not any(own.args[0].has(Ranged) for own in find(apart, Ranged)):
            yield by_value(goal, total, apart, "as {0} = {1}.", [])
    for total in find(goal.term, Sum):
        yield from _shifted(goal, total)
    for total in filter(symbols, find(goal.term, Ranged)):
        for scale in [ONE] if isinstance(total, Sum) else list(dict.fromkeys(_scales(total)))[:_MOST_SCALES]:
            with suppress(Unsupported):
                if goal.context.sign(scale) == Sign.POSITIVE and (found := _rescaled(goal, total, scale)):
                    yield found
                    break
    yield from _on_one_range(goal)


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


def _rescaled(goal: Goal, total: Term, scale: Term) -> Reduction | None:
    """The total as multiples of some with no parameter, if x = scale·v makes it so. A sum's scale is 1."""
    context, is_sum = goal.context, isinstance(total, Sum)
    low, high = (end if end.is_infinite else expand(context.normal(end / scale)) for end in total.args[2:])
    if symbols(low) or symbols(high):
        return None
    if not (low.is_infinite or high.is_infinite or context.sign(high - low) == Sign.POSITIVE):
        return None
    v, inside = opened(total.over(low, high), context, goal.term, closed=is_sum)
    body = factorise(inside.normal(total.at(scale * v)))
    mixed = [(own, k) for own, k in body.factors if k > 0 and {v} < symbols(own)]
    common = sp.Mul(body.constant, *(own**k for own, k in body.factors if (own, k) not in mixed))
    weights: dict[Term, Term] = {}
    for part in sp.Add.make_args(expand(sp.Mul(*(own**k for own, k in mixed)))):
        weight, moving = (part * common).as_independent(v, as_Add=False)
        weights[moving] = weights.get(moving, 0) + weight
    if len(weights) > _MOST_PARTS or not all(symbols(moving) <= {v} for moving in weights):
        return None
    value = scale * sp.Add(*(weight * total.func(moving, v, low, high) for moving, weight in weights.items()))
    needs = [*defined(scale, context), Goal(positive(scale), context)]
    how = "by linearity" if scale == 1 else "on rescaling"
    return by_value(goal, total, value, f"as {{0}} = {{1}}, {how}.", needs)


def _on_one_range(goal: Goal) -> Iterator[Reduction]:
    """∫ f from a to b > a is (b − a)·∫ f(a + (b − a)·v) from 0 to 1, and converges exactly if that does.

    The same holds with 1 − v for v, which is tried in the first integral.
    """
    integrals = find(goal.term, Integral)
    ranges = dict.fromkeys(own.args[2:] for own in integrals)
    if len(ranges) < 2 or any(end.is_infinite for ends in ranges for end in ends):
        return
    v = goal.context.fresh("v", goal.term)
    needs = [Goal(positive(high - low), goal.context) for low, high in ranges]
    for first in (v, 1 - v):
        term = goal.term
        for own in integrals:
            low, width = own.args[2], own.args[3] - own.args[2]
            point = expand(low + width * (first if own == integrals[0] else v))
            term = substitute(term, own, width * Integral(own.at(point), v, 0, 1))
        yield Reduction("on moving each integral to the range from 0 to 1.", (), [goal.about(term)], needs)


TECHNIQUE = Technique("change of variable", reduce, rank=7, cost=0, signs=(*Technique.signs, Sign.ANY))
