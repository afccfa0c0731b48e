"""Draws points that meet the hypotheses, one variable at a time, beside boundaries and at every scale."""

from __future__ import annotations

import random
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, combinations, permutations

from flint import arb

from ..notation.tree import Call, Constant, Expr, Relation, Variable, difference, number, variables, walk
from ..numerics import precision
from .algebraic import roots
from .known_numbers import fractions
from .landmarks import ONE, ZERO, crossings, edges, folded
from .probe import Position, Prober, Sample

SIMPLE_NUMBERS = fractions("1 2 0 1/2 3 -1 4 10 1/4 -2 1/3 1/10 3/4 5 -1/2 2/3 100 3/2 1/100 9/10 8 -10")
_SIMPLE_PLACES = [Position(number(value)) for value in SIMPLE_NUMBERS]
_ORDERS_TRIED, _ORDERS_KEPT = 40, 6
_MOST_LANDMARKS = 10
_ATTEMPTS = 8
# How often u is drawn with each spread: e⁷⁰⁰ is about 1e304.
_SPREADS, _SPREAD_WEIGHTS = (1.2, 3, 8, 25, 80, 500), (36, 30, 18, 10, 4, 2)


@dataclass
class WeightedChoices:
    """The choices for one variable once some others are placed. Choices that get rejected lose weight."""

    name: str
    hypotheses: list[Relation]
    places: list[Position]
    weights: list[float]
    determined: bool


def _rounded_in(relation: Relation) -> tuple[str, ...]:
    calls = (node for node in walk(relation) if isinstance(node, Call))
    return variables(*(node for node in calls if node.function in ("floor", "ceiling")))


class Sampler:
    def __init__(self, prober: Prober, *, thorough: bool) -> None:
        """A thorough one asks sympy for more landmarks, and draws other points."""
        self.prober, self.thorough = prober, thorough
        self.random = random.Random(int(thorough))
        self._uses = [(hypothesis, set(variables(hypothesis))) for hypothesis in prober.problem.given]
        self._crossings = cache(lambda index, name: self._boundaries(prober.problem.given[index], name))
        self._edges = cache(lambda name: self._landmarks(name))
        self.step = cache(self._step)
        self.orders = [tuple(order) for order in self._best_orders(prober.problem.variables)]
        self._route = cache(self.steps)

    def _boundaries(self, hypothesis: Relation, name: str) -> list[Expr]:
        found = crossings(hypothesis.left, hypothesis.right, name)
        if found or not self.thorough:
            return found
        return roots(difference(hypothesis.left, hypothesis.right), name)

    def _landmarks(self, name: str) -> list[Expr]:
        link, given = self.prober.link, self.prober.problem.given
        found = [*edges(link, name), *(edge for hypothesis in given for edge in edges(hypothesis, name))]
        if name in variables(link) and link.operator != "==" and not self.prober.has_binders:
            found += crossings(link.left, link.right, name)
            if self.thorough and self.prober.strict:
                gap = difference(link.left, link.right)
                found = [*roots(gap, name, of_slope=True), *found, *roots(gap, name)]
        constants = [side for each in given for side in (each.left, each.right) if not variables(side)]
        named = [node for node in walk(link) if isinstance(node, Constant)]
        return [ZERO, *found, ONE, *map(folded, constants + named)]

    def _ready(self, name: str, before: frozenset[str]) -> list[int]:
        return [
            index for index, (_, used) in enumerate(self._uses) if name in used and used - {name} <= before
        ]

    def _best_orders(self, names: Sequence[str]) -> list[Sequence[str]]:
        """Those in which each hypothesis can be solved for its last variable, and each has a bound."""

        @cache
        def faults_at(name: str, before: frozenset[str]) -> int:
            ready = self._ready(name, before)
            equalities = [index for index in ready if self._uses[index][0].operator == "=="]
            count = 2 * (not ready) + 20 * len(equalities[1:])
            rounded = [_rounded_in(self._uses[index][0]) for index in equalities]
            count += 5 * (name in self.prober.integers and not all(rounded))
            # Solved for x, m == ceiling(x) gives only the points at which nothing is rounded.
            count += 10 * any(name in own for own in rounded)
            unsolved = (index for index in ready if not self._crossings(index, name))
            return count + sum(30 if index in equalities else 3 for index in unsolved)

        def faults(order: Sequence[str]) -> int:
            return sum(faults_at(name, frozenset(order[:position])) for position, name in enumerate(order))

        if len(names) <= 4:
            orders: list[Sequence[str]] = list(permutations(names))
        else:
            orders = [
                names,
                names[::-1],
                *(self.random.sample(names, len(names)) for _ in range(_ORDERS_TRIED)),
            ]
            best = list(min(orders, key=faults))
            for _ in range(min(10 * len(names), 200)):
                moved = list(best)
                moved.insert(self.random.randrange(len(names)), moved.pop(self.random.randrange(len(names))))
                best = min(moved, best, key=faults)
            orders.append(best)
        ranked = sorted(((faults(order), index) for index, order in enumerate(orders)))
        return [orders[index] for count, index in ranked[:_ORDERS_KEPT] if count <= ranked[0][0] + 3]

    def _step(self, name: str, before: frozenset[str]) -> WeightedChoices:
        ready = self._ready(name, before)
        hypotheses = [self._uses[index][0] for index in ready]
        for index, hypothesis in zip(ready, hypotheses, strict=True):
            if hypothesis.operator == "==" and (values := self._crossings(index, name)):
                return WeightedChoices(
                    name, hypotheses, [Position(value) for value in values], [1.0] * len(values), True
                )
        bounds = list(dict.fromkeys(bound for index in ready for bound in self._crossings(index, name)))
        others = [Variable(other) for other in sorted(before) if other in variables(self.prober.link)]
        marks = [
            mark for mark in dict.fromkeys([*self._edges(name), *others]) if set(variables(mark)) <= before
        ]
        marks = [mark for mark in marks if mark not in bounds][:_MOST_LANDMARKS]
        weighted = [(Position(low, 1, high), 4.0) for low, high in combinations(bounds[:5], 2)]
        for anchors, weight in ((bounds, 2.0), (marks, 0.5 if bounds else 1.0)):
            weighted += [(Position(anchor, side), weight) for anchor in anchors for side in (1, -1)]
        return WeightedChoices(
            name, hypotheses, [place for place, _ in weighted], [weight for _, weight in weighted], False
        )

    def steps(self, order: Sequence[str]) -> list[WeightedChoices]:
        return [self.step(name, frozenset(order[:position])) for position, name in enumerate(order)]

    def draw(self, *, simplicity: int = 0) -> Sample | None:
        """With `simplicity`, every variable is on a landmark or is one of that many simple numbers."""
        sample: dict[str, Position] = {}
        values: dict[str, arb] = {}
        spread = self._spread() if self.random.random() < 0.5 else None
        with precision(256):
            for step in self._route(self.random.choice(self.orders)):
                for _ in range(_ATTEMPTS):
                    choice = self._pick(step.weights)
                    place = self._vary(step, step.places[choice], simplicity, spread)
                    values[step.name] = self.prober.locate(step.name, place, values)
                    self.prober.calculator.spent += 3 + 3 * len(step.hypotheses)
                    if values[step.name].is_finite() and all(
                        self.prober.meets(each, values) for each in step.hypotheses
                    ):
                        step.weights[choice] = min(step.weights[choice] * 1.1, 4.0 if place.goal else 2.0)
                        break
                    step.weights[choice] = max(step.weights[choice] * (1 if place.pinned else 0.8), 0.02)
                else:
                    return None
                sample[step.name] = place
        return sample

    def _pick(self, weights: Sequence[float]) -> int:
        """As `random.choices`, whose checks take longer than the draw."""
        totals = list(accumulate(weights))
        return bisect(totals, self.random.random() * totals[-1], 0, len(totals) - 1)

    def _spread(self) -> float:
        return _SPREADS[self._pick(_SPREAD_WEIGHTS)]

    def _vary(
        self, step: WeightedChoices, place: Position, simplicity: int, spread: float | None
    ) -> Position:
        chance = self.random.random()
        if step.determined or chance < (0.35 if simplicity else 0.15):
            return place
        if simplicity and chance < 0.9:
            return self.random.choice(_SIMPLE_PLACES[:simplicity])
        if simplicity:
            return place._replace(u=0.0)
        return Position(*place[:3], self.random.gauss(0, spread or self._spread()))
