"""Compares two products factor by factor, where the constant leaves room for that."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np
import sympy as sp

from ..definedness import defined
from ..facts import Sign, non_negative, positive, zero
from ..goals import Goal, Reduction, Technique
from ..polynomials import factorise
from ..samples import Points, simple_rational
from ..terms import Term, symbols

_WIDEST_SPREAD, _LEAST_ROOM, _FEWEST_POINTS = 10, 1.05, 20


def reduce(goal: Goal) -> Iterator[Reduction]:
    """If 0 <= f <= c·g for some factors f of the smaller side and g of the larger, then cancel those."""
    points, parts = goal.context.points, sp.Add.make_args(goal.term)
    larger = sp.Add(*(part for part in parts if part.as_coeff_Mul()[0] > 0))
    if len(goal.variables) < 2 or larger in (0, goal.term):
        return
    smaller = larger - goal.term
    room = _ratios(points, larger, smaller)
    if room is None or room[0] < _LEAST_ROOM:
        return
    factors = {_upright(points, own): times for own, times in factorise(larger / smaller).factors}
    options = (
        (span[1] / span[0], place, f, g, span[1])
        for place, (f, g) in enumerate(product(factors, repeat=2))
        if factors[f] < 0 < factors[g] and symbols(f) & symbols(g) and (span := _ratios(points, f, g))
    )
    pairs = []
    for spread, _, f, g, most in sorted(options):
        own = _ratios(points, f, sp.S.One)
        is_wild = own is None or own[1] / own[0] > _WIDEST_SPREAD
        if is_wild and spread < _WIDEST_SPREAD and (times := min(-factors[f], factors[g])):
            factors[f], factors[g] = factors[f] + times, factors[g] - times
            pairs.append((f, g, most, times))
    if not pairs or not (any(factors.values()) or len(pairs) > 1):
        return
    top, bottom = (sp.Mul(*(pair[side] ** pair[3] for pair in pairs)) for side in (1, 0))
    # Both sides are multiplied by what divides them. Then one is top·above, and the other bottom·below.
    divisor = sp.Mul(*(own**-k for side in (larger, smaller) for own, k in factorise(side).factors if k < 0))
    divisor = _upright(points, divisor)
    above, below = (factorise(divisor * a / b).product for a, b in ((larger, top), (smaller, bottom)))
    left = _ratios(points, above, below * sp.Mul(*(sp.Rational(most) ** k for *_, most, k in pairs)))
    if left is None or left[0] < _LEAST_ROOM:
        return
    spare = min(left[0], 4) ** (1 / (1 + sum(pair[3] for pair in pairs)))
    bounds = [(f, simple_rational(most * spare**0.7, most * spare), g, k) for f, g, most, k in pairs]
    signs = [own for f, c, g, _ in bounds for own in (f, c * g - f)] + [below]
    rest = above - below * sp.Mul(*(c**k for _, c, _, k in bounds))
    premises = [Goal(non_negative(own), goal.context) for own in (*signs, rest)]
    parts = (*(own for pair in pairs for own in pair[:2]), above, below, divisor)
    needs = [need for own in parts for need in defined(own, goal.context)]
    needs += [Goal(positive(divisor), goal.context)]
    needs += [Goal(zero(divisor * goal.term - top * above + bottom * below), goal.context)]
    yield Reduction("factor by factor.", (), premises, needs)


def _upright(points: Points, factor: Term) -> Term:
    return -factor if np.nansum(np.sign(points.estimate(factor)[0])) < 0 else factor


def _ratios(points: Points, top: Term, bottom: Term) -> tuple[float, float] | None:
    """The least and the greatest at the samples where both are clear of rounding, if all are positive."""
    (above, error), (below, other) = points.estimate(top), points.estimate(bottom)
    clear = (np.abs(above) > 1e3 * error) & (np.abs(below) > 1e3 * other)
    with np.errstate(all="ignore"):
        ratios = (above / below)[clear]
    is_telling = len(ratios) >= _FEWEST_POINTS and ratios.min() > 0 and np.isfinite(ratios).all()
    return (float(ratios.min()), float(ratios.max())) if is_telling else None


TECHNIQUE = Technique(
    "factor by factor", reduce, rank=23, cost=1, waits_for_sums=True, signs=(Sign.NON_NEGATIVE,)
)
