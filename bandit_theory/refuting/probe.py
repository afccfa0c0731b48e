"""Tries one point: does it meet the hypotheses, and how near does the link come to failing there?"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from flint import arb, ctx

from ..notation.problem import Problem
from ..notation.ranges import span_of, whole_ends
from ..notation.tree import Binder, Call, Expr, Over, Relation, call, variables, walk
from ..numerics import Interval, Undefined, Unsure, enclose, precision
from .balls import NAN, Calculator, Formula, Values
from .values.evaluation import infinite_sign
from .values.quadrature import is_slow, special_cost

_FEW_BITS, _BITS, _MOST_BITS = 10, 128, 4096
_FAR_FROM_FAILING = -1e12
_EXAMPLES_KEPT = (1, 2, 3, 10, 40, 100, 150)


class Position(NamedTuple):
    """Where a variable is, given those before it: anchor + side·eᵘ, or a logistic share of the way to `goal`.

    So u = −∞ is exactly on the anchor, and a point stays beside a curved boundary as the others move.
    """

    anchor: Expr
    side: int = 1
    goal: Expr | None = None
    u: float = -math.inf

    @property
    def pinned(self) -> bool:
        return self.u == -math.inf


Sample = Mapping[str, Position]


def reach(sample: Sample) -> float:
    """The logarithm of the largest or smallest scale in the point."""
    return max((abs(place.u) for place in sample.values() if not place.pinned), default=0.0)


class Standing(Enum):
    OUTSIDE = auto()
    HOLDS = auto()
    TIED = auto()
    FAILS = auto()
    UNDEFINED = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Probe:
    sample: Sample
    values: Values
    status: Standing
    score: float = -math.inf
    """The logarithm of the ratio of the sides, signed so that it is positive where the link fails."""


def integer_variables(problem: Problem) -> set[str]:
    """Those declared, and those that a sum needs to be."""

    def unrounded(node: Expr) -> set[str]:
        if not isinstance(node, Call):
            return set(variables(node))
        return set() if node.function in ("floor", "ceiling") else set().union(*map(unrounded, node.args))

    nodes = [node for relation in (*problem.links, *problem.given) for node in walk(relation)]
    ends = [
        end for node in nodes if isinstance(node, Binder) and node.operator == "Sum" for end in node.limits
    ]
    spans = (span_of(node) for node in nodes if isinstance(node, Over))
    ends += [end for span in spans if span and span.is_whole for end in whole_ends(span)]
    plain = [
        end for end in ends if not any(isinstance(part, Call) and part.function == "/" for part in walk(end))
    ]
    return set(problem.integers).union(*(unrounded(end) for end in plain if len(variables(end)) == 1))


def signed_terms(node: Expr, sign: int = 1) -> list[tuple[int, Expr]]:
    match node:
        case Call("+", args):
            return [term for arg in args for term in signed_terms(arg, sign)]
        case Call("neg", (inner,)):
            return signed_terms(inner, -sign)
    return [(sign, node)]


def _or_infinite(value: arb, side: Expr) -> arb:
    return value if value.is_finite() else arb.pos_inf() * infinite_sign(side)


class Prober:
    def __init__(self, problem: Problem, link: Relation, calculator: Calculator) -> None:
        self.problem, self.link, self.calculator = problem, link, calculator
        self.integers = integer_variables(problem)
        self.admissible = self.compared = 0
        self.examples: list[Probe] = []
        self.least_bits = _BITS
        self.strict = link.operator in ("<", ">", "!=")
        self.has_binders = any(isinstance(node, Binder | Over) for node in walk(link))
        gap = call("+", link.left, call("neg", link.right))
        terms = signed_terms(gap, -1 if link.operator in (">", ">=") else 1)
        self._infinite = any(infinite_sign(term) for _, term in terms)
        self._terms: list[tuple[int, Formula]] = [
            (sign, calculator.closure(term)) for sign, term in terms if not infinite_sign(term)
        ]
        nodes = [node for relation in (link, *problem.given) for node in walk(relation)]
        self._is_slow = is_slow(nodes)
        self._cost = 8 + len(nodes) / 3 + 6 * special_cost(nodes)

    def bits(self, sample: Sample) -> int:
        """Enough to see a third-order difference at the smallest or largest scale of the point."""
        return int(min(self.least_bits + 4.5 * reach(sample), max(_MOST_BITS, self.least_bits)))

    def locate(self, name: str, place: Position, values: Values) -> arb:
        self.calculator.spent += 3
        value = self.calculator.value(place.anchor, values)
        if not place.pinned:
            if place.goal is None:
                value += place.side * arb(place.u).exp()
            else:
                value += (self.calculator.value(place.goal, values) - value) / (1 + arb(-place.u).exp())
            value = value.mid() if value.is_finite() else NAN
        if name not in self.integers or not value.is_finite():
            return value
        if value.contains_integer():
            return value.mid() if value.mid().is_integer() else (value.mid() + 0.5).mid().floor().mid()
        return (value.ceil() if place.side > 0 else value.floor()).mid()

    def meets(self, hypothesis: Relation, values: Values) -> bool:
        """A tie counts as equality, which is what a point pinned to a boundary gives."""
        value = self.calculator.value
        left, right = value(hypothesis.left, values), value(hypothesis.right, values)
        if not (left.is_finite() and right.is_finite()):
            left, right = _or_infinite(left, hypothesis.left), _or_infinite(right, hypothesis.right)
        sign = "<" if left < right else ">" if left > right else "="
        if sign == "=" and (left.is_nan() or right.is_nan() or not (left.rad() + right.rad()).is_finite()):
            return False
        if sign == "=" and (left - right).rad() > 1e-3 * (1 + abs(left.mid())):
            return False
        return sign != "=" if hypothesis.operator == "!=" else sign in hypothesis.operator

    def probe(self, sample: Sample) -> Probe:
        bits = self.bits(sample)
        self.calculator.spent += self._cost * (1 + (bits / 700) ** 1.5)
        with precision(bits):
            values: dict[str, arb] = {}
            for name, place in sample.items():
                values[name] = self.locate(name, place, values)
                if not values[name].is_finite():
                    return Probe(sample, values, Standing.OUTSIDE)
            if not all(self.meets(hypothesis, values) for hypothesis in self.problem.given):
                return Probe(sample, values, Standing.OUTSIDE)
            self.admissible += 1
            result = Probe(sample, values, *self._judge(values))
        if self.admissible in _EXAMPLES_KEPT:
            self.examples.append(result)
        return result

    def _gap(self, values: Values) -> tuple[arb, arb]:
        """The amount by which the link fails, and the sum of the sizes of its terms."""
        gap = size = arb(0)
        for sign, formula in self._terms:
            term = formula(values)
            gap, size = gap + term if sign > 0 else gap - term, size + abs(term)
        return gap, size

    def _judge(self, values: Values) -> tuple[Standing, float]:
        calculator, wanted = self.calculator, self.calculator.accuracy
        calculator.met_undefined = calculator.ran_short = False
        # Sums and integrals are much cheaper to a few bits, which settle most points.
        calculator.accuracy = min(wanted, _FEW_BITS)
        gap, size = self._gap(values)
        calculator.accuracy = wanted
        if self.has_binders and gap.is_finite() and gap.rel_accuracy_bits() < 4:
            gap, size = self._gap(values)
        if not gap.is_finite():
            return self._without_value(values), -math.inf
        self.compared += 1
        if self._infinite:
            return Standing.UNKNOWN, -math.inf
        if not (gap > 0 or gap < 0):
            return Standing.TIED, 0.0
        gap = {"==": abs(gap), "!=": -abs(gap)}.get(self.link.operator, gap)
        margin, smaller = abs(gap.mid()), ((size - abs(gap)) / 2).mid()
        if smaller > margin * 1e-30:
            score = max(float((margin / smaller).log1p()), 1e-300)
        else:
            score = 70 + math.log1p(min(float(margin.log1p()), 1e300))
        return (Standing.FAILS, score) if gap > 0 else (Standing.HOLDS, max(-score, _FAR_FROM_FAILING))

    def _without_value(self, values: Values) -> Standing:
        if self._is_slow and ctx.prec > 500:
            return Standing.UNKNOWN
        self.calculator.spent += 3 * self._cost
        box = {name: Interval.around(value) for name, value in values.items()}
        for side in (self.link.left, self.link.right):
            try:
                if not infinite_sign(side):
                    enclose(side, box)
            except Undefined:
                return Standing.UNDEFINED
            except Unsure:
                continue
        return Standing.UNDEFINED if self.calculator.met_undefined else Standing.UNKNOWN
