"""Looks for a proof by iterative deepening. A goal is proved when every premise of a reduction is."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy as sp

from ..findings.finding import Step
from .facts import Fact, Sign
from .goals import Goal, Reduction, Technique
from .techniques import all_techniques
from .terms import Ranged, Unsupported, size

_DEPTHS = (1, 2, 3, 4, 5, 7, 9)
_LARGEST_GOAL = 900
_LONGEST_BRANCH = 40


class OutOfSteps(Exception):
    pass


@dataclass(frozen=True)
class Proof:
    goal: Goal
    technique: str
    reduction: Reduction
    premises: tuple[Proof, ...]
    conditions: tuple[Proof, ...]

    @property
    def is_routine(self) -> bool:
        return not self.premises and not self.conditions

    def steps(self, depth: int = 0, known: tuple[Fact, ...] | None = None) -> Iterator[Step]:
        facts = self.goal.context.facts
        new = [] if known is None else [str(fact) for fact in facts if fact not in known]
        where = f"Where {' and '.join(new)}: " if new else ""
        claim = "It holds" if self.goal.term == 0 else self.goal
        yield Step(f"{where}{claim}, {self.reduction}", depth)
        for proof in (*self.premises, *(proof for proof in self.conditions if not proof.is_routine)):
            if not proof.goal.term.is_Rational or not proof.is_routine:
                yield from proof.steps(depth + 1, facts)

    def techniques(self) -> Iterator[str]:
        yield self.technique
        for proof in self.premises:
            yield from proof.techniques()


class Search:
    """The budget counts steps, not seconds, so that the same claim always gets the same answer."""

    def __init__(self, steps: int, *, trusts_samples: bool = False) -> None:
        self.steps_left = self._budget = steps
        self._trusts_samples = trusts_samples
        self._proved: dict[Goal, Proof] = {}
        self._failed_at: dict[Goal, int] = {}
        self._reductions: dict[tuple[Goal, Technique], Iterator[Reduction]] = {}
        self._branch: set[Goal] = set()

    @property
    def spent(self) -> int:
        return self._budget - self.steps_left

    def may_hold(self, goal: Goal) -> bool:
        """Whether a search is worth starting. Floats can mislead, so a user's own claim is always tried."""
        return not self._trusts_samples or is_plausible(goal)

    def prove(self, goal: Goal) -> Proof | None:
        try:
            return next(filter(None, (self._prove(goal, depth) for depth in _DEPTHS)), None)
        except OutOfSteps:
            self._branch.clear()
            return None

    def _prove(self, goal: Goal, depth: int) -> Proof | None:
        try:
            if goal.sign != Sign.ANY:
                goal = Goal(Fact(goal.context.normal(goal.term), goal.sign), goal.context, goal.term)
        except Unsupported:
            return None
        if goal in self._proved:
            return self._proved[goal]
        if self._failed_at.get(goal, -1) >= depth or goal in self._branch:
            return None
        if size(goal.term) > _LARGEST_GOAL or len(self._branch) > _LONGEST_BRANCH:
            return None
        self._branch.add(goal)
        proof = self._first_proof(goal, depth)
        self._branch.remove(goal)
        if proof:
            self._proved[goal] = proof
        else:
            self._failed_at[goal] = depth
        return proof

    def _first_proof(self, goal: Goal, depth: int) -> Proof | None:
        for technique in all_techniques():
            if technique.cost > depth or goal.sign not in technique.signs:
                continue
            key = (goal, technique)
            if key not in self._reductions:
                self._reductions[key] = itertools.tee(self._plausible(goal, technique), 1)[0]
            for reduction in copy.copy(self._reductions[key]):
                if reduction.extra_cost > depth - technique.cost:
                    continue
                premises = self._prove_all(reduction.premises, depth - technique.cost - reduction.extra_cost)
                conditions = None if premises is None else self._prove_all(reduction.conditions, depth - 1)
                if premises is not None and conditions is not None:
                    return Proof(goal, technique.name, reduction, premises, conditions)
                if reduction.final:
                    return None
        return None

    def _prove_all(self, goals: Sequence[Goal], depth: int) -> tuple[Proof, ...] | None:
        proofs = []
        for goal in goals:
            proof = self._prove(goal, max(depth, 0))
            if proof is None:
                return None
            proofs.append(proof)
        return tuple(proofs)

    def _plausible(self, goal: Goal, technique: Technique) -> Iterator[Reduction]:
        """The technique's reductions, less those with a premise that fails at a sample."""
        if technique.waits_for_sums and goal.term.has(Ranged):
            return
        self._spend(technique.effort * (1 + size(goal.term) // 100))
        try:
            for reduction in technique.reduce(goal):
                self._spend(1 + size(goal.term) // 100 + 3 * goal.term.has(Ranged))
                # sympy answers a division by 0 with a complex infinity, and raises nothing.
                if all(
                    not premise.term.has(sp.zoo, sp.nan) and is_plausible(premise)
                    for premise in (*reduction.premises, *reduction.conditions)
                ):
                    yield reduction
        except (Unsupported, RecursionError):
            return

    def _spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise OutOfSteps


def is_plausible(goal: Goal) -> bool:
    return goal.sign == Sign.ANY or goal.context.points.allows(goal.fact)
