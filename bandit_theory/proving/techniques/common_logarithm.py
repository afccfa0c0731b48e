"""Bounds each logarithm, as its author wrote it, by a multiple of one of them. So logs are "absorbed"."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from ..context import ScalarContext
from ..definedness import defined
from ..facts import non_negative
from ..goals import INEQUALITIES, Goal, Reduction, Technique
from ..polarity import Weakening
from ..terms import HALF, Term, find, log, substitute, symbols

_MULTIPLES = {-1: (1, sp.Rational(3, 2), 2, 3, 4, 6), 1: (1, HALF)}
_MOST_LOGS = 5
_FLOORS = (1, sp.Rational(2, 3), 0)


def reduce(goal: Goal) -> Iterator[Reduction]:
    context, written = goal.context, goal.written
    logs = [atom for atom in find(written, log) if symbols(atom)]
    logs = [atom for atom in logs if not any(other != atom and other.has(atom) for other in logs)]
    # In a goal that is linear in its logs, taking them apart serves better.
    if not 1 < len(logs) <= _MOST_LOGS or not any(
        _is_curved(part, logs) for part in sp.Add.make_args(written)
    ):
        return
    for common in logs:
        term, premises, needs = written, [], defined(written, context)
        for atom in (atom for atom in logs if atom != common):
            for side in _MULTIPLES:
                gaps = (non_negative(side * (atom - times * common)) for times in _MULTIPLES[side])
                if gap := next(filter(context.points.allows, gaps), None):
                    weakening = Weakening(atom, atom - side * gap.term, side, context)
                    if (weaker := weakening.of(term, 1)) != term:
                        term = weaker
                        premises.append(Goal(gap, context))
                        needs += weakening.needs
        if not term.has(*(atom for atom in logs if atom != common)):
            for rest in _alone(goal.about(term), common, context):
                yield Reduction("on comparing each logarithm with {}.", (common,), [*rest, *premises], needs)


def _is_curved(product: Term, logs: list[Term]) -> bool:
    factors = [factor for factor in sp.Mul.make_args(product) if factor.has(*logs)]
    return len(factors) > 1 or any(factor.is_Pow for factor in factors)


def _alone(goal: Goal, common: Term, context: ScalarContext) -> Iterator[list[Goal]]:
    """The goal for any value of the logarithm above a small number, and then for its own."""
    z = context.fresh("z", goal.term)
    for least in [own for own in _FLOORS if context.points.allows(non_negative(common - own))][:1]:
        anywhere = goal.about(substitute(goal.term, common, z), context.assume(non_negative(z - least)))
        yield [anywhere, Goal(non_negative(common - least), context)]
    yield [goal]


TECHNIQUE = Technique(
    "comparison of logarithms", reduce, rank=18, cost=1, waits_for_sums=True, signs=INEQUALITIES
)
