"""Moments of the binomial, Poisson and beta-binomial laws.

With j⁽ᵏ⁾ = j(j − 1)…(j − k + 1), and sums from j = 0: Σ j⁽ᵏ⁾·C(n, j)·aʲ·bⁿ⁻ʲ = n⁽ᵏ⁾·aᵏ·(a + b)ⁿ⁻ᵏ if
a + b > 0, and Σ j⁽ᵏ⁾·aʲ/j! = aᵏ·exp(a). Both follow on differentiating the plain sum k times in a.
Integrating it once gives the weight 1/(j + 1). Averaged over a beta law of a = 1 − b, the first is
Σ j⁽ᵏ⁾·C(n, j)·Γ(j + α)·Γ(n − j + β) = n⁽ᵏ⁾·Γ(α + k)·Γ(β)·Γ(n + α + β)/Γ(α + β + k).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import sympy as sp

from ..context import ScalarContext
from ..definedness import defined, opened
from ..estimates import by_value
from ..facts import Fact, Sign, non_negative, positive, zero
from ..goals import Goal, Reduction, Technique
from ..guesses import growth_ratio
from ..polynomials import expand, factorise
from ..terms import ONE, Sum, Term, binomial, exp, factorial, find, log, substitute, symbols

_HIGHEST_MOMENT = 6


class _Law(NamedTuple):
    """Weights at each j, which need not add up to 1."""

    weight: Term
    total: Term
    growth: Callable[[int], Term]
    """The sum with j⁽ᵏ⁺¹⁾ over that with j⁽ᵏ⁾."""
    inverse: Term | None
    """The sum with 1/(j + 1)."""
    needs: list[Fact]


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    for total in find(goal.term, Sum)[:2]:
        low, n = total.args[2:]
        if low != 0 or not total.has(factorial if n.is_infinite else binomial):
            continue
        j, inside = opened(total, context, goal.term, closed=True)
        kernel = 1 / factorial(j) if n.is_infinite else binomial(n, j)
        body = factorise(inside.normal(total.at(j) / kernel)).product
        if not (found := _beta_binomial(body, j, n, inside) or _of_powers(body, j, n, inside)):
            continue
        law, (scale, moment) = found[0], factorise(found[1]).product.as_independent(j, as_Add=False)
        if (value := _summed(moment, j, law)) is None:
            continue
        needs = [own for fact in law.needs for own in (*defined(fact.term, context), Goal(fact, context))]
        needs += [] if n.is_infinite else [Goal(non_negative(n), context)]
        needs.append(Goal(zero(total.at(j) - scale * moment * kernel * law.weight), inside))
        yield by_value(goal, total, scale * value, "as {0} = {1}, by its moments.", needs)


def _of_powers(body: Term, j: Term, n: Term, inside: ScalarContext) -> tuple[_Law, Term] | None:
    """The law, and the rest of the body. A power whose base may be 0 has no logarithm, and is kept whole."""
    powers = [own for own in sp.Mul.make_args(body) if own.is_Pow and j not in symbols(own.base)]
    rising = [own for own in powers if own.exp == j]
    falling = [own for own in powers if not n.is_infinite and own.exp == n - j]
    rest = [own for own in sp.Mul.make_args(body) if own not in (*rising, *falling)]
    geometric = sp.Mul(*(own for own in rest if not own.is_rational_function(j)))
    if j in symbols(c := growth_ratio(geometric, j, inside)):
        return None
    a, b = c * sp.Mul(*(own.base for own in rising)), sp.Mul(*(own.base for own in falling))
    weight = sp.Mul(*rising, *falling, exp(j * log(c)))
    moment = sp.Mul(*rest) / geometric * substitute(geometric, j, 0)
    if n.is_infinite:
        return _Law(weight, exp(a), lambda _: a, (exp(a) - 1) / a, [positive(c)]), moment
    both = factorise(a + b).product
    whole = exp(n * log(both))
    inverse = (whole * both - b ** (n + 1)) / ((n + 1) * a)
    return _Law(weight, whole, lambda k: (n - k) * a / both, inverse, [positive(c), positive(both)]), moment


def _beta_binomial(body: Term, j: Term, n: Term, inside: ScalarContext) -> tuple[_Law, Term] | None:
    moving = [own.args[0] for own in find(body, factorial) if j in symbols(own) and not n.is_infinite]
    starts = [own for top in moving if j not in symbols(own := expand(top - j))]
    ends = [own for top in moving if j not in symbols(own := expand(top + j - n))]
    if len(starts) != 1 or len(ends) != 1:
        return None
    # The normal form has Γ(x + 1)/x for Γ(x).
    for a, b in product((starts[0] + 1, starts[0]), (ends[0] + 1, ends[0])):
        weight = factorial(j + a - 1) * factorial(n - j + b - 1)
        if (moment := factorise(body / inside.normal(weight)).product).is_polynomial(j):
            whole = factorial(a - 1) * factorial(b - 1) * factorial(n + a + b - 1) / factorial(a + b - 1)
            growth = partial(_rise_of_moments, n, a, b)
            return _Law(weight, whole, growth, None, [positive(a), positive(b)]), moment
    return None


def _rise_of_moments(n: Term, a: Term, b: Term, k: int) -> Term:
    return (n - k) * (a + k) / (a + b + k)


def _summed(moment: Term, j: Term, law: _Law) -> Term | None:
    if moment == ONE / (j + 1):
        return law.inverse
    # Newton's series: the k-th difference at 0, over k!, is the weight of j⁽ᵏ⁾.
    value, falling = sp.S.Zero, law.total
    for k in range(_HIGHEST_MOMENT + 1 if moment.is_polynomial(j) else 0):
        value += substitute(moment, j, 0) * falling / sp.factorial(k)
        moment = expand(substitute(moment, j, j + 1) - moment)
        if moment == 0:
            return value
        falling *= law.growth(k)
    return None


TECHNIQUE = Technique("closed sum", reduce, rank=7, cost=0, signs=(*Technique.signs, Sign.ANY))
