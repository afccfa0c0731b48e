"""Splits on Abs, Min and Max, and on a boundary where a power, a root or kl is a special case."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ..context import ScalarContext
from ..facts import Sign, non_negative, positive, zero
from ..goals import Goal, Reduction, Technique
from ..terms import Abs, Max, Min, Ranged, Term, find, kl, substitute, subterms


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    for edge in _blocking_edges(goal.term, context):
        premises = [goal.about(goal.term, context.assume(case(edge))) for case in (positive, zero)]
        yield Reduction("by cases on whether {} is 0.", (edge,), premises, final=True)
    in_facts = [atom for fact in context.facts_about(goal.term) for atom in find(fact.term, Abs, Max, Min)]
    for atom in (find(goal.term, Abs, Max, Min) or in_facts)[:1]:
        direction = -1 if isinstance(atom, Min) else 1
        options = (atom.args[0], -atom.args[0]) if isinstance(atom, Abs) else atom.args
        premises = []
        for option in options:
            wins = [non_negative(direction * (option - other)) for other in options if other != option]
            premises.append(
                goal.about(substitute(goal.term, atom, option), context.replacing(atom, option, *wins))
            )
        yield Reduction("by cases on the value of {}.", (atom,), premises, final=goal.term.has(atom))
    stated = [] if goal.term.has(Ranged) else context.facts_about(goal.term)
    for edge in islice((own for fact in stated for own in _blocking_edges(fact.term, context)), 1):
        # The hypotheses are put in normal form anew.
        cases = [context.replacing(edge, edge, case(edge)) for case in (positive, zero)]
        yield Reduction(
            "by cases on whether {} is 0.", (edge,), [goal.about(goal.term, own) for own in cases]
        )
    # No derivative reaches across a point at which the term is not defined.
    for gap in [fact.term for fact in stated if context.sign(fact.term) == Sign.NON_ZERO == fact.sign][:1]:
        premises = [goal.about(goal.term, context.assume(positive(side * gap))) for side in (1, -1)]
        yield Reduction("by cases on the sign of {}.", (gap,), premises, extra_cost=2)


def _blocking_edges(term: Term, context: ScalarContext) -> Iterator[Term]:
    """Terms that are positive except on a boundary, and keep the normal form from using logarithms."""
    for part in subterms(term):
        is_power = part.is_Pow and not part.exp.is_Rational
        edges = [part.args[0], 1 - part.args[0]] if isinstance(part, kl) else [part.base] if is_power else []
        if is_power and context.sign(part.base) == Sign.ZERO:
            edges = [part.exp]
        for edge in edges:
            if (
                context.sign(edge) == Sign.NON_NEGATIVE
                and context.assume(positive(edge)).sign(edge) == Sign.POSITIVE
                and context.assume(zero(edge)).sign(edge) == Sign.ZERO
            ):
                yield edge


TECHNIQUE = Technique("cases", reduce, rank=14, cost=0)
