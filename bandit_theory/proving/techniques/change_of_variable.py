"""Names a product such as n*Delta**2 or x/y, where that leaves the goal with fewer variables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import sympy as sp

from ..context import ScalarContext
from ..facts import Fact, Sign, zero
from ..goals import RELATIONS, Goal, Reduction, Technique
from ..terms import Term, Unsupported, exp, find, log, ordered, substitute, symbols

_MOST_TRIED = 8


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    if len(goal.variables) < 2:
        return
    u = context.fresh("u", goal.term)
    for x, product in list(dict.fromkeys(_products(goal)))[:_MOST_TRIED]:
        rest = product / x
        # A factor that may be 0 is a case of its own.
        edges = [y for y in ordered(symbols(rest)) if Sign.ZERO in context.sign(y)]
        with suppress(Unsupported):
            apart = context.assume(*(Fact.of(y, context.sign(y) & Sign.NON_ZERO) for y in edges))
            signs = [Fact.of(u, sign) for sign in [apart.sign(product)] if sign != Sign.ANY]
            # A new context is dear, and most products leave as many variables as there were.
            if len(symbols(_renamed(goal, x, u / rest, apart.assume(*signs)))) >= len(
                symbols(goal.polynomial)
            ):
                continue
            wider = apart.replacing(x, u / rest, *signs)
            if len(symbols(term := _renamed(goal, x, u / rest, wider))) < len(symbols(goal.polynomial)):
                cases = [goal.about(goal.term, context.assume(zero(y))) for y in edges]
                reason = "on writing {} for {}, unless a factor is 0." if edges else "on writing {} for {}."
                yield Reduction(reason, (u, product), [goal.about(term, wider), *cases])
                return


def _renamed(goal: Goal, x: Term, value: Term, context: ScalarContext) -> Term:
    return goal.about(context.normal(substitute(goal.term, x, value)), context).polynomial


def _products(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """(x, x·r) for products r of powers of other variables."""
    context = goal.context
    sums = [atom.args[0] for atom in find(goal.term, log)] + [
        fact.term for fact in context.facts_about(goal.term)
    ]
    candidates = [atom.args[0] for atom in find(goal.term, exp)]
    candidates += [a / b for total in sums for a, b in combinations(sp.Add.make_args(total)[:4], 2)]
    seen = set(candidates)
    candidates += [ratio for x, y in combinations(goal.variables[:4], 2) for ratio in (x / y, x * y)]
    for candidate in candidates:
        powers = dict(f.as_base_exp() for f in sp.Mul.make_args(candidate) if f.as_base_exp()[0].is_Symbol)
        if len(powers) < 2 or not all(times.is_Integer for times in powers.values()):
            continue
        for x in goal.variables:
            others = [y for y in powers if y != x]
            is_usable = all(context.sign(y) in Sign.NON_ZERO for y in others) or (
                candidate in seen
                and len({times > 0 for times in powers.values()}) == 1
                and all(context.sign(y) != Sign.ZERO for y in others)
            )
            if powers.get(x) in (1, -1) and is_usable:
                yield x, sp.Mul(*(y ** (times * powers[x]) for y, times in powers.items()))
                break


TECHNIQUE = Technique(
    "change of variable", reduce, rank=18, cost=1, waits_for_sums=True, effort=2, signs=RELATIONS
)
