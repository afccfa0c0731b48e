"""Points that meet a claim's hypotheses. They rule out most changes to the claim with no search."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from ..notation.problem import Problem
from ..notation.tree import Binder, Expr, Over, Relation, opposite, walk
from ..numerics import precision
from .hunt import Hunt
from .landmarks import ONE, ZERO
from .probe import Position, Probe, Standing
from .sampler import SIMPLE_NUMBERS

_DRAWS, _STEPS = 90, 12_000


class Pool:
    def __init__(self, problem: Problem) -> None:
        self._hunt = Hunt(problem, Relation(ZERO, "<", ONE), 0, deep=False)
        self._witnesses: list[Probe] = []

    @cached_property
    def _drawn(self) -> list[Probe]:
        hunt, found = self._hunt, []
        for index in range(_DRAWS if hunt.problem.variables else 0):
            if hunt.calculator.spent > _STEPS:
                break
            if sample := hunt.sampler.draw(simplicity=len(SIMPLE_NUMBERS) * (index % 2)):
                found.append(hunt.prober.probe(sample))
        return [point for point in found if point.status is Standing.HOLDS]

    def keep(self, witness: Mapping[str, Expr]) -> None:
        """A point that broke one change is likely to break the next."""
        if witness.keys() >= set(self._hunt.problem.variables):
            point = self._hunt.prober.probe({name: Position(value) for name, value in witness.items()})
            self._witnesses += [point] * (point.status is not Standing.OUTSIDE)

    def breaks(self, link: Relation, *further: Relation) -> bool:
        """Whether the link clearly fails at a point that clearly meets those further hypotheses."""
        # A sum or an integral costs so much that a search would be no slower.
        return not any(isinstance(node, Binder | Over) for node in walk(link)) and any(
            all(self._meets(point, each) for each in (*further, opposite(link)))
            for point in (*self._witnesses, *self._drawn)
        )

    def rules_out(self, hypothesis: Relation) -> bool:
        """Whether many points were drawn, and none meets it."""
        return len(self._drawn) > _DRAWS // 3 and not any(self._meets(own, hypothesis) for own in self._drawn)

    def _meets(self, point: Probe, relation: Relation) -> bool:
        """With room to spare, so never an equation."""
        value = self._hunt.calculator.value
        with precision(self._hunt.prober.bits(point.sample)):
            left, right = value(relation.left, point.values), value(relation.right, point.values)
        sign = "<" if left < right else ">" if left > right else ""
        return bool(sign) and (sign in relation.operator or relation.operator == "!=")
