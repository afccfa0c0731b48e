"""Polynomial reasoning by z3, with exp and log as unknowns that increase."""

from __future__ import annotations

from collections.abc import Iterator

from ..facts import Fact
from ..goals import Goal, Reduction, Technique
from ..terms import exp, find, log, size, waves_in

_STEPS_FOR_POLYNOMIALS = 300_000
_STEPS = 25_000
_LARGEST = 300


def reduce(goal: Goal) -> Iterator[Reduction]:
    context, fact = goal.context, Fact(goal.polynomial, goal.sign)
    curved = bool(find(fact.term, exp, log))
    steps = _STEPS if curved or waves_in(fact.term) else _STEPS_FOR_POLYNOMIALS
    if size(fact.term) <= _LARGEST and context.workspace.solver.implies(context, fact, steps):
        lemmas = ", as exp and log increase and exp(x) >= 1 + x" if curved else ""
        yield Reduction(f"by polynomial arithmetic (z3){lemmas}.")


TECHNIQUE = Technique("real arithmetic", reduce, rank=10, cost=0, effort=2)
