"""Finds the value that a constant in a refuted claim would need. It is a guess, for the prover to try."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb

from ..notation.problem import Problem
from ..notation.sizes import exact_value
from ..notation.tree import Call, Expr, Number, Relation, Variable, substitute, variables
from ..numerics import precision
from ..numerics.interval import as_fraction
from .hunt import Hunt, Stop
from .known_numbers import closed_forms, rounded, spelled
from .landmarks import TWO, ZERO, crossings
from .outcomes import Refutation
from .probe import Position, Probe, Sample, Standing, reach

HOLE = Variable("·c")
_STEPS, _STEPS_FOR_BINDERS = 30_000, 150_000
_ACCURACY = 1e-8
_FAR = 120
"""A value that is still moving beyond e¹²⁰ is taken to be unbounded."""
_HOPELESS = 1e9
"""So is one that has grown by this factor from its value at the witness."""


@dataclass(frozen=True)
class Dial:
    """A relation with HOLE where the fraction `setting` stands."""

    relation: Relation
    setting: Expr

    @property
    def value(self) -> Fraction:
        return exact_value(self.setting) or Fraction(0)

    @property
    def digits(self) -> float:
        return math.log10(max(1, abs(self.value.numerator)) * self.value.denominator)

    def turned_to(self, value: Expr) -> Relation:
        return substitute(self.relation, {HOLE.name: value})


def dials(relation: Relation) -> list[Dial]:
    """One for each fraction in the relation other than 0 and ±1."""
    found = [Dial(replace(relation, left=side), value) for side, value in _with_a_hole(relation.left)]
    found += [Dial(replace(relation, right=side), value) for side, value in _with_a_hole(relation.right)]
    return [dial for dial in found if dial.digits]


def _with_a_hole(node: Expr) -> Iterator[tuple[Expr, Expr]]:
    if not variables(node) and exact_value(node):
        yield HOLE, node
    elif isinstance(node, Call):
        for place, arg in enumerate(node.args):
            if (node.function, place, arg) != ("**", 1, TWO):
                for changed, value in _with_a_hole(arg):
                    yield Call(node.function, (*node.args[:place], changed, *node.args[place + 1 :])), value


def best_setting(dial: Dial, domain: Problem, refutation: Refutation) -> tuple[float, list[Expr]] | None:
    """The furthest that the constant must move over the domain, and ways to write that safely."""
    solutions = crossings(dial.relation.left, dial.relation.right, HOLE.name)
    witness = {name: Position(value) for name, value in refutation.point.items()}
    for needed in solutions[:1]:
        for direction in (1, -1):
            target = Relation(needed, "<=" if direction > 0 else ">=", dial.setting)
            hunt = Hunt(replace(domain, links=(target,)), target, _STEPS, deep=False)
            hunt.calculator.accuracy = 60
            start = hunt.prober.probe(witness)
            if hunt.prober.has_binders:
                hunt.steps, hunt.calculator.accuracy = hunt.calculator.spent + _STEPS_FOR_BINDERS, 30
            if start.status is Standing.FAILS or (start.status is Standing.TIED and direction < 0):
                with suppress(OverflowError):
                    best = _furthest(hunt, needed, direction, start)
                    if best is not None and 1e-12 < abs(best) < 1e30:
                        return float(best), _spellings(as_fraction(best.mid()), dial.value, direction)
                return None
    return None


def _spellings(best: Fraction, setting: Fraction, direction: int) -> list[Expr]:
    """A closed form if it seems to have one, and a decimal that adds less than the repair itself."""
    forms = [form for form in closed_forms(float(best), _ACCURACY) if form != Number(setting)][:1]
    change = abs((best - setting) / best)
    decimals = (
        [Number(rounded(best, max(4, 2 - int(math.log10(change))), direction))] if change > _ACCURACY else []
    )
    return [*map(spelled, forms), *decimals]


def _furthest(hunt: Hunt, formula: Expr, direction: int, start: Probe) -> arb | None:
    def value_at(point: Probe) -> arb:
        with precision(hunt.prober.bits(point.sample)):
            return hunt.calculator.value(formula, point.values) * direction

    near = far = value_at(start)
    limit = _HOPELESS * (1 + abs(near))
    leader = {name: _unpinned(value, start.sample[name]) for name, value in start.values.items()}

    def look(sample: Sample) -> Probe:
        nonlocal near, far, leader
        point = hunt.prober.probe(sample)
        if point.status is not Standing.FAILS:
            return point
        if (value := value_at(point)).rel_accuracy_bits() > 20:
            leader = dict(sample) if value > far else leader
            near, far = max(near, value) if reach(sample) < _FAR else near, max(far, value)
            if near > limit:
                raise OverflowError
        return replace(point, status=Standing.HOLDS)

    def probe(sample: Sample) -> Probe:
        hunt.spend()
        return look(sample)

    if hunt.problem.variables:
        with suppress(Stop):
            hunt.explore(probe)
    # The best constant is often a limit, so follow each variable outwards while that helps.
    for name in leader:
        before = None
        while before is not leader and 1 < abs(leader[name].u) < 4 * _FAR:
            before = leader
            look({**leader, name: leader[name]._replace(u=leader[name].u * 2)})
    return None if far - near > abs(near) / 100 else far * direction


def _unpinned(value: arb, place: Position) -> Position:
    return Position(ZERO, 1 if value > 0 else -1, None, float(abs(value).log())) if value != 0 else place
