"""Bounds the slow part of a summand by its value at an end, as log t by log T, or t**-a by t**-2.

Likewise an integrand. A log(1 + u) is also bounded by u, and (1 + u)**k by exp(k·u).
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from ..context import ScalarContext
from ..definedness import opened
from ..estimates import by_bound
from ..facts import non_negative
from ..goals import INEQUALITIES, Goal, Reduction, Technique
from ..terms import Ranged, Sum, Term, Unsupported, exp, find, log, ordered, substitute, subterms, symbols


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    for total in find(goal.term, Ranged)[:2]:
        is_sum, (low, high) = isinstance(total, Sum), total.args[2:]
        is_ordered = is_sum or low.is_infinite or high.is_infinite
        forwards = [] if is_ordered else [Goal(non_negative(high - low), context)]
        with suppress(Unsupported):
            for frozen in _frozen(total, context):
                bound = total.func(frozen, *total.args[1:])
                i, inside = opened(total, context, goal.term, closed=is_sum)
                for side in (-1, 1):
                    needs = [Goal(non_negative(side * (total.at(i) - bound.at(i))), inside), *forwards]
                    yield from by_bound(goal, total, bound, side, "as {0}, term by term.", needs)


def _frozen(total: Term, context: ScalarContext) -> Iterator[Term]:
    body, index, low, high = total.args
    slow = [atom for atom in find(body, log) if index in symbols(atom)]
    for end in [end for end in (high, low) if slow and not end.is_infinite and index not in symbols(end)]:
        frozen = body
        with suppress(Unsupported):
            for atom in reversed(slow):
                frozen = substitute(frozen, atom, substitute(atom, index, end))
            yield frozen
    for atom in (own for own in slow if own.args[0].is_Add and 1 in own.args[0].args):
        yield substitute(body, atom, atom.args[0] - 1)
    for own in (own for own in find(body, sp.Pow) if not own.exp.is_Rational and 1 in own.base.args):
        if own.base.is_Add and index in symbols(own.base):
            yield substitute(body, own, exp(own.exp * (own.base - 1)))
    exponents = (part.exp for part in subterms(body) if part.is_Pow and index in symbols(part.base))
    for x in ordered({x for exponent in exponents for x in symbols(exponent)} - {index}):
        yield from (substitute(body, x, end.value) for end in context.tidy_bounds(x) if end.value.is_Rational)


TECHNIQUE = Technique("term by term", reduce, rank=22, cost=1, signs=INEQUALITIES)
