"""Writes a sum in terms of another over its range, as Σ (1 + c/i) is n + c·Σ 1/i."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

import sympy as sp

from ..definedness import opened
from ..estimates import by_value
from ..facts import zero
from ..goals import RELATIONS, Goal, Reduction, Technique
from ..polynomials import expand, factorise
from ..terms import Sum, Term, Unsupported, find, ordered, size, symbols

_MOST_SUMS = 4


def reduce(goal: Goal) -> Iterator[Reduction]:
    outer = find(goal.term, Sum)
    inner = [own for total in outer for own in find(total.args[0], Sum) if total.args[1] not in symbols(own)]
    finite = [own for own in ordered({*outer, *inner}) if not any(end.is_infinite for end in own.args[2:])]
    for total, other in permutations(finite[:_MOST_SUMS], 2):
        if total in outer and total.args[2:] == other.args[2:] and size(other) < size(total):
            with suppress(Unsupported):
                yield from _through(goal, total, other)


def _through(goal: Goal, total: Term, other: Term) -> Iterator[Reduction]:
    i, inside = opened(total, goal.context, goal.term, closed=True)
    parts = sp.Add.make_args(expand(inside.normal(total.at(i))))
    rest = sp.Add(*(part for part in parts if i not in symbols(part)))
    if (unit := inside.normal(other.at(i))) == 0:
        return
    weight = factorise((sp.Add(*parts) - rest) / unit).product
    if i not in symbols(weight):
        value = weight * other + rest * (total.args[3] - total.args[2] + 1)
        same = Goal(zero(total.at(i) - weight * other.at(i) - rest), inside)
        yield by_value(goal, total, value, "as {0} = {1}, by linearity.", [same])


TECHNIQUE = Technique("linearity", reduce, rank=7, cost=0, signs=RELATIONS)
