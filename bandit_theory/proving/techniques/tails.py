"""Chernoff's bounds on a part of a binomial sum, or of the series of exp.

For c > 0 and p = c/(1 + c), Σ C(n, j)·c**j over the j on one side of k is at most
(1 + c)**n·exp(−n·kl(k/n, p)), if the mean np lies on the other side. It is also at most (e·n·c/k)**k, if nc
does. Each follows on multiplying the terms by θ**(j − k) >= 1 and completing the sum. By a union bound
over the sets of k trials, the part from k upwards is also at most (1 + c)**n·C(n, k)·p**k.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from ..context import ScalarContext
from ..definedness import defined, opened
from ..estimates import by_bound
from ..facts import Fact, non_negative, positive, zero
from ..goals import INEQUALITIES, Goal, Reduction, Technique
from ..guesses import growth_ratio
from ..polynomials import factorise
from ..terms import Sum, Term, Unsupported, binomial, exp, factorial, find, kl, log, substitute, symbols

Tail = tuple[Term, list[Fact]]
"""A bound on the sum with the weight 1 at j = 0, and where it holds."""


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    for total in find(goal.term, Sum)[:2]:
        low, high = total.args[2:]
        j, inside = opened(total, context, goal.term, closed=True)
        body = total.at(j)
        kernels = [
            atom for atom in find(body, binomial) if atom.args[1] == j and j not in symbols(atom.args[0])
        ]
        for kernel in [] if low.is_infinite else kernels[:1] or [1 / factorial(j)] * body.has(factorial(j)):
            with suppress(Unsupported):
                weight = inside.normal(factorise(body / kernel).product)
                c, first = growth_ratio(weight, j, inside), substitute(weight, j, 0)
                if j in symbols(c):
                    continue
                shape = [
                    *defined(c, context),
                    *(Goal(fact, context) for fact in (positive(c), non_negative(first), non_negative(low))),
                    Goal(zero(body - first * kernel * exp(j * log(c))), inside),
                ]
                tails = (
                    _binomial(kernel.args[0], c, low, high, context) if kernels else _poisson(c, low, high)
                )
                for bound, facts in tails:
                    needs = [*shape, *(Goal(fact, context) for fact in facts)]
                    with suppress(Unsupported):
                        yield from by_bound(
                            goal, total, first * bound, -1, "as {0}, by Chernoff's method.", needs
                        )


def _binomial(n: Term, c: Term, low: Term, high: Term, context: ScalarContext) -> Iterator[Tail]:
    if high.is_infinite or not context.is_integer(n):
        return
    within, p = [non_negative(n - high), non_negative(n)], factorise(c / (1 + c)).product
    whole = exp(n * log(1 + c))
    yield whole, within
    yield whole * binomial(n, low) * exp(low * log(p)), [*within, non_negative(n - low)]
    for k, side in ((low, 1), (high, -1)):
        beyond = [
            *within,
            positive(n),
            non_negative(side * (k - n * p)),
            non_negative(k),
            non_negative(n - k),
        ]
        yield whole * exp(-n * kl(k / n, p)), beyond
        yield whole * exp(-2 * n * (k / n - p) ** 2), beyond
    yield from ((bound, [*within, positive(n), *facts]) for bound, facts in _poisson(n * c, low, high))


def _poisson(mean: Term, low: Term, high: Term) -> Iterator[Tail]:
    yield exp(mean), []
    for k, side in ((low, 1), (high, -1)):
        if k not in (0, sp.oo):
            yield exp(k * (1 + log(mean / k))), [positive(k), non_negative(side * (k - mean))]


TECHNIQUE = Technique("Chernoff's method", reduce, rank=8, cost=1, signs=INEQUALITIES)
