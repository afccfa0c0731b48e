"""Cuts an integral or a sum where a Min, Max or Abs in it changes over."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import sympy as sp

from ..context import ScalarContext
from ..definedness import opened
from ..endpoints import implied_bounds
from ..estimates import by_bound, by_value
from ..facts import Sign, non_negative, zero
from ..goals import Goal, Reduction, Technique
from ..polynomials import expand, linear_in
from ..terms import Abs, Integral, Max, Min, Ranged, Sum, Term, find, log, substitute


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    for total in (own for own in find(goal.term, Ranged) if own.args[0].has(Abs, Max, Min)):
        is_sum = isinstance(total, Sum)
        x, inside = opened(total, context, goal.term, closed=is_sum)
        body, (low, high) = inside.normal(total.at(x)), total.args[2:]
        for kink in find(body, Abs, Max, Min)[:1]:
            cuts = _crossings(kink, x, inside, context)
            if is_sum:
                # Away from an integer, a sum is better compared with an integral.
                cuts = [last for cut in cuts if context.is_integer(cut) for last in (cut - 1, cut)]
            for cut in cuts:
                ranges = ((low, cut), (cut + int(is_sum), high))
                lengths = (stop - start + int(is_sum) for start, stop in ranges)
                within = [Goal(non_negative(own), context) for own in lengths if not own.has(sp.oo)]
                halves = [_one_branch(total.func(body, x, *ends), kink, goal) for ends in ranges]
                needs = [*within, *(need for _, own in halves for need in own)]
                value = by_value(goal, total, halves[0][0] + halves[1][0], "as {0} = {1}.", needs)
                yield replace(value, extra_cost=int(is_sum))
                if (
                    goal.fact.is_inequality
                    and not is_sum
                    and not isinstance(kink, Abs)
                    and len(kink.args) == 2
                ):
                    yield from _by_branches(goal, total, kink, x, inside, cut, within)


def _one_branch(total: Term, kink: Term, goal: Goal) -> tuple[Term, list[Goal]]:
    """With the branch of the kink that seems to apply throughout its range, and the goals that it does."""
    y, inside = opened(total, goal.context, goal.term, closed=isinstance(total, Sum))
    options = (kink.args[0], -kink.args[0]) if isinstance(kink, Abs) else kink.args
    direction = -1 if isinstance(kink, Min) else 1
    for option in options:
        gaps = (substitute(direction * (option - other), total.args[1], y) for other in options)
        wins = [Goal(non_negative(gap), inside) for gap in gaps if gap != 0]
        if all(inside.points.allows(own.fact) for own in wins):
            return total.func(substitute(total.args[0], kink, option), *total.args[1:]), wins
    return total, []


def _crossings(kink: Term, x: Term, inside: ScalarContext, context: ScalarContext) -> list[Term]:
    """Guesses at where the kink changes over."""
    first, second = (kink.args[0], 0) if isinstance(kink, Abs) else kink.args[:2]
    gaps = [first - second]
    if all(inside.sign(sp.S(own)) == Sign.POSITIVE for own in (first, second)):
        gaps.append(inside.normal(log(first) - log(second)))
    roots = (root.value for gap in gaps for root in implied_bounds(zero(expand(gap)), x, inside.sign))
    return list(dict.fromkeys(map(context.normal, roots)))[:2]


def _by_branches(
    goal: Goal, integral: Term, kink: Term, x: Term, inside: ScalarContext, cut: Term, within: list[Goal]
) -> Iterator[Reduction]:
    """A Min is at most either branch, and a Max at least either, wherever they really cross."""
    if line := linear_in(inside.normal(integral.at(x)), kink):
        (weight, rest), (low, high) = line, integral.args[2:]
        needs = [*within, Goal(non_negative(weight), inside)]
        for before, after in permutations(weight * branch + rest for branch in kink.args):
            bound = Integral(before, x, low, cut) + Integral(after, x, cut, high)
            yield from by_bound(goal, integral, bound, 1 if isinstance(kink, Max) else -1, "as {0}.", needs)


TECHNIQUE = Technique("cases", reduce, rank=3, cost=0, signs=(*Technique.signs, Sign.ANY))
