"""Notices sides that differ by a constant, or by a constant times a power of one variable."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice

from flint import arb

from ..notation.problem import Problem
from ..notation.tree import Call, Expr, Variable, call, difference, number, variables
from ..numerics import precision
from .balls import Values
from .hunt import Hunt
from .known_numbers import closed_forms, spelled
from .landmarks import ONE, TWO
from .probe import Standing

_STEPS = 200_000


@dataclass(frozen=True)
class Mismatch:
    """The left side is the right side times `amount`, or plus it. An inexact amount is good to ten digits."""

    is_factor: bool
    amount: Expr
    exact: bool


def mismatch(problem: Problem) -> Mismatch | None:
    (link,) = problem.links
    hunt = Hunt(problem, link, 0, deep=False)
    hunt.calculator.accuracy, hunt.prober.least_bits = 40, 256
    least_accuracy = 24 if hunt.prober.has_binders else 120
    wanted = (3 if hunt.prober.has_binders else 6) if problem.variables else 1
    drawn, points = _ordinary_points(hunt), list[Values]() if problem.variables else [{}]
    betweens = (call("/", link.left, link.right), difference(link.left, link.right))

    @cache
    def value(node: Expr, place: int) -> arb:
        """Points are drawn as they are needed, since two that disagree settle most cases."""
        points.extend(islice(drawn, max(0, place + 1 - len(points))))
        with precision(256):
            return hunt.calculator.value(node, points[place]) if place < len(points) else arb.nan()

    def ratio(between: Expr, unit: Expr, place: int) -> arb:
        with precision(256):
            return value(between, place) / value(unit, place)

    powers = [power for name in variables(link) for power in _powers(Variable(name))]
    both_vary = variables(link.left) and variables(link.right)
    for unit in (ONE, *powers) if both_vary else (ONE,):
        for is_factor, between in zip((True, False), betweens, strict=True):
            first = ratio(between, unit, 0)
            values = (ratio(between, unit, place) for place in range(wanted))
            values = (own for place, own in enumerate(values) if place < max(len(points), min(wanted, 3)))
            if not all(own.rel_accuracy_bits() > least_accuracy and own.overlaps(first) for own in values):
                continue
            if (
                first.is_zero()
                or not 1e-300 < abs(first) < 1e300
                or (unit is ONE and is_factor and first.contains(1))
            ):
                return None
            form = next(closed_forms(float(first), 2.0 ** -min(first.rel_accuracy_bits() - 2, 46)), None)
            if form is None or (form == ONE and unit is ONE and is_factor):
                return Mismatch(is_factor, _times(number(Fraction(f"{float(first):.10g}")), unit), False)
            return Mismatch(is_factor, _times(spelled(form), unit), True)
    return None


def _powers(x: Variable) -> list[Expr]:
    return [
        each for power in (x, call("**", x, TWO), call("sqrt", x)) for each in (power, call("/", ONE, power))
    ]


def _times(constant: Expr, unit: Expr) -> Expr:
    if isinstance(unit, Call) and unit.function == "/":
        return call("/", constant, unit.args[1])
    return constant if unit is ONE else unit if constant == ONE else call("*", constant, unit)


def _ordinary_points(hunt: Hunt) -> Iterator[Values]:
    """Admissible points at moderate scales, off the landmarks where coincidences happen."""
    seen = set()
    for _ in range(200 if hunt.problem.variables else 0):
        if hunt.calculator.spent > _STEPS:
            return
        sample = hunt.sampler.draw()
        if sample and all(
            step.determined or abs(sample[step.name].u) < 3 for step in hunt.sampler.steps([*sample])
        ):
            point = hunt.prober.probe(sample)
            key = str(sorted(point.values.items()))
            if point.status in (Standing.HOLDS, Standing.FAILS) and key not in seen:
                seen.add(key)
                yield point.values
