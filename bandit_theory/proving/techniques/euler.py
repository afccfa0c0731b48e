"""Euler's gamma and beta integrals, which give the moments of tails and the weights of beta laws.

The integrand is a kernel times a polynomial. Each power of x only shifts the kernel's exponent a, so the
integral is a sum of values of ∫₀¹ xᵃ(1 − x)ᵇ = a!·b!/(a + b + 1)! or ∫₀^∞ xᵃe⁻ˣ = a!, for a, b > −1.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from ..context import ScalarContext
from ..definedness import defined, opened
from ..estimates import by_value
from ..facts import Sign, positive, zero
from ..goals import Goal, Reduction, Technique
from ..polynomials import expand, factorise, linear_in
from ..terms import (
    HALF,
    ONE,
    ZERO,
    Integral,
    Term,
    Unsupported,
    derivative,
    exp,
    factorial,
    find,
    log,
    substitute,
    symbols,
)

_HIGHEST_POWER = 6

Kernel = tuple[Term, Term, list[Term]]
"""A standard integrand, its integral, and the terms that must be positive for that."""


def reduce(goal: Goal) -> Iterator[Reduction]:
    for integral in find(goal.term, Integral):
        with suppress(Unsupported):
            yield from _evaluated(goal, integral)


def _evaluated(goal: Goal, integral: Term) -> Iterator[Reduction]:
    context = goal.context
    low, high = integral.args[2:]
    # Any range is moved to start at 0, and a finite one is stretched to end at 1.
    width = ONE if high.is_infinite else high - low
    if low.is_infinite or not context.holds(positive(width)):
        return
    x, inside = opened(
        integral.over(ZERO, high if high.is_infinite else ONE), context, integral, closed=False
    )
    body = inside.normal(width * integral.at(low + width * x))
    polynomial, rest = _split(body, x)
    # The logarithmic derivative suggests the parameters. The goals below verify them.
    degree = inside.normal(x * derivative(rest, x) / rest)
    family = _gamma if high.is_infinite else _gamma_by_logs if expand(degree).has(log(x)) else _beta
    kernel, _, positives = family(degree, x, inside)
    value = sp.Add(*(c * family(degree + k, x, inside)[1] for k, c in polynomial.items()))
    whole = kernel * sp.Add(*(c * x**k for k, c in polynomial.items()))
    weight = factorise(context.normal(substitute(rest / inside.normal(kernel), x, HALF))).product
    needs = [
        *(need for part in (weight, *polynomial.values(), *positives) for need in defined(part, context)),
        *(Goal(positive(part), context) for part in positives),
        Goal(zero(body - weight * whole), inside),
    ]
    name = "beta" if family is _beta else "gamma"
    yield by_value(goal, integral, weight * value, f"as {{0}} = {{1}}, by Euler's {name} integral.", needs)


def _split(body: Term, x: Term) -> tuple[dict[int, Term], Term]:
    """The coefficients of the polynomial factors that no kernel has, and the product of the others."""
    polynomial, rest = ONE, ONE
    for factor in sp.Mul.make_args(body):
        base, times = factor.as_base_exp()
        is_short = base.is_Add and times.is_Integer and 0 < times <= _HIGHEST_POWER
        if is_short and x in symbols(base) and base.is_polynomial(x) and expand(base) not in (1 - x, x - 1):
            polynomial *= factor
        else:
            rest *= factor
    return {int(k): c for (k,), c in sp.Poly(polynomial, x).terms()}, rest


def _gamma(degree: Term, x: Term, inside: ScalarContext) -> Kernel:
    """x**a*exp(-c*x**p), whose degree is a - c*p*x**p."""
    parts = sp.Add.make_args(expand(degree))
    moving = sp.Add(*(part for part in parts if x in symbols(part)))
    if moving == 0:
        raise Unsupported
    a = _constant(sp.Add(*parts) - moving, x)
    p = _constant(inside.normal(x * derivative(moving, x) / moving), x)
    c = _constant(inside.normal(-moving / (p * x**p)), x)
    shape = (a + 1) / p
    return x**a * exp(-c * x**p), factorial(shape - 1) / (p * c**shape), [a + 1, p, c]


def _gamma_by_logs(degree: Term, x: Term, inside: ScalarContext) -> Kernel:
    """x**a*log(1/x)**b, whose degree is a + b/log(x)."""
    line = linear_in(expand(degree * log(x)), log(x))
    a, b = (_constant(part, x) for part in line or (ZERO, degree * log(x)))
    return x**a * (-log(x)) ** b, factorial(b) / (a + 1) ** (b + 1), [a + 1, b + 1]


def _beta(degree: Term, x: Term, inside: ScalarContext) -> Kernel:
    """x**a*(1 - x)**b, whose degree is a - b*x/(1 - x)."""
    line = expand(degree * (1 - x))
    a, total = _constant(substitute(line, x, 0), x), _constant(-derivative(line, x), x)
    b = total - a
    return x**a * (1 - x) ** b, factorial(a) * factorial(b) / factorial(total + 1), [a + 1, b + 1]


def _constant(term: Term, x: Term) -> Term:
    if x in symbols(plain := expand(term)):
        raise Unsupported
    return plain


TECHNIQUE = Technique("Euler's integrals", reduce, rank=6, cost=0, signs=(*Technique.signs, Sign.ANY))
