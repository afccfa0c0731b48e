"""Series of rational functions, by partial fractions: Σ 1/(i + a)**m is Hurwitz's zeta, or −ψ for m = 1."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from ...notation.symbolic import Inert
from ..definedness import opened
from ..estimates import by_value
from ..facts import Sign, zero
from ..goals import Goal, Reduction, Technique
from ..polynomials import expand, factorise, is_zero
from ..terms import HALF, ONE, Sum, Term, Unsupported, find, log, symbols, zeta

_FARTHEST = 40
_THIRD, _QUARTER = sp.Rational(1, 3), sp.Rational(1, 4)
# ψ(a) − ψ(1), by Gauss's digamma theorem.
_DIGAMMA = {
    ONE: sp.S.Zero,
    HALF: -2 * log(2),
    **{HALF + s * _QUARTER: s * sp.pi / 2 - 3 * log(2) for s in (1, -1)},
    **{HALF + s * _THIRD / 2: s * sp.pi * sp.sqrt(3) / 6 - 3 * log(3) / 2 for s in (1, -1)},
}


def reduce(goal: Goal) -> Iterator[Reduction]:
    for total in find(goal.term, Sum):
        low, high = total.args[2:]
        if not (high.is_infinite or low.is_infinite):
            with suppress(Unsupported):
                yield from _in_two(goal, total)
        elif high.is_infinite and low.is_Integer:
            with suppress(Unsupported):
                i, inside = opened(total, goal.context, closed=True)
                weight, fractions = _fractions(inside.normal(total.at(i)), i)
                # The simple poles' harmonic series must cancel.
                if is_zero(sp.Add(*(c for c, _, m in fractions if m == 1))):
                    value = weight * sp.Add(*(c * _tail(low + a, m) for c, a, m in fractions))
                    same = zero(total.at(i) - weight * sp.Add(*(c / (i + a) ** m for c, a, m in fractions)))
                    reason = "as {0} = {1}, by partial fractions."
                    yield by_value(goal, total, value, reason, [Goal(same, inside)])


def _in_two(goal: Goal, total: Term) -> Iterator[Reduction]:
    """1/(u·v) = (1/u + 1/v)/(u + v), where one factor rises as the other falls, as in 1/(t·(T − t + 1))."""
    i, inside = opened(total, goal.context, goal.term, closed=True)
    body = factorise(inside.normal(total.at(i)))
    moving = [(factor, times) for factor, times in body.factors if i in symbols(factor)]
    if [times for _, times in moving] != [-1, -1]:
        return
    u, v = (factor * inside.sign(factor).direction for factor, _ in moving)
    if u != 0 and v != 0 and i not in symbols(both := expand(u + v)):
        weight = factorise(body.product * u * v / both).product
        value = weight * sp.Add(*(Sum(1 / own, i, *total.args[2:]) for own in (u, v)))
        same = Goal(zero(total.at(i) - weight * (1 / u + 1 / v)), inside)
        yield by_value(goal, total, value, "as {0} = {1}, by partial fractions.", [same])


def _fractions(body: Term, i: Term) -> tuple[Term, list[tuple[Term, Term, int]]]:
    """A constant w and triples (c, a, m), for which the body is w·Σ c/(i + a)**m."""
    constant, factors = factorise(body)
    moving = sp.Mul(*(factor**times for factor, times in factors if i in symbols(factor)))
    if symbols(moving) != {i} or moving.atoms() - moving.atoms(sp.Rational) != {i} or find(moving, Inert):
        raise Unsupported
    if not moving.is_rational_function(i):
        raise Unsupported
    fractions = []
    for part in sp.Add.make_args(sp.apart(moving, i)):
        c, power = part.as_coeff_Mul()
        line, times = power.as_base_exp()
        if not (times.is_negative and sp.degree(line, i) == 1):
            raise Unsupported
        slope, offset = sp.Poly(line, i).all_coeffs()
        fractions.append((c * slope**times, offset / slope, int(-times)))
    return sp.Mul(
        constant, *(factor**times for factor, times in factors if i not in symbols(factor))
    ), fractions


def _tail(a: Term, m: int) -> Term:
    """Σ_{i >= 0} 1/(i + a)**m. For m = 1, less the harmonic series."""
    base = a - a.ceiling() + 1
    if a <= 0 or a > _FARTHEST or base not in (_DIGAMMA if m == 1 else (ONE, HALF)):
        raise Unsupported
    whole = -_DIGAMMA[base] if m == 1 else zeta(m) * (1 if base == 1 else 2**m - 1)
    return whole - sp.Add(*((base + k) ** -m for k in range(a - base)))


TECHNIQUE = Technique("partial fractions", reduce, rank=7, cost=0, signs=(*Technique.signs, Sign.ANY))
