"""Sums, extremes and quantifiers in a finite model."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from ...notation.parser import is_event
from ...notation.tree import (
    INFINITIES,
    INFINITY,
    INTEGERS,
    REALS,
    TOTALS,
    Aggregate,
    Binder,
    Call,
    Constant,
    Expr,
    Member,
    Number,
    Over,
    Variable,
    joined,
    map_children,
    number,
    substitute,
    variables,
)
from ...numerics import Interval, Undefined, Unsure
from ...refuting.values.reals import Real
from ..algebra.spans import TIME_LETTERS
from ..vectors.shapes import Shape
from .arithmetic import Costly, Exact, Floats, Piece, Scalar, Unmodelled
from .assignment import RANGE
from .signature import bounds_of, is_discrete, only_picks
from .symbols import is_calculation_term, name_of, names_in

if TYPE_CHECKING:
    from .evaluator import Evaluator, Scope, Value

_MOST_TERMS = 300
_MOST_PIECES = 80
_MOST_WRITTEN_OUT = 8
_SAMPLES = tuple(map(Fraction, ("1/2", "3", "1/10", "1", "0", "-1")))
_FUNCTIONS = {
    **{Aggregate.SUM: "+", Aggregate.PRODUCT: "*"},
    **{Aggregate.MAX: "Max", Aggregate.SUP: "Max", Aggregate.MIN: "Min", Aggregate.INF: "Min"},
}


@dataclass(frozen=True)
class _Range:
    is_discrete: bool
    lower: list[tuple[Expr, bool]]
    upper: list[tuple[Expr, bool]]


@lru_cache(maxsize=512)
def _range_of(node: Over) -> _Range:
    return _Range(is_discrete(node), *bounds_of(node))


class Aggregates:
    def __init__(self, model: Evaluator) -> None:
        self.model, self.numbers = model, model.numbers
        self.unknown_chance: Scalar | None = None
        """While a whole interval stands for a variable: the chance of an event that it leaves open."""
        self._samples = _SAMPLES[:2] if model.theory.is_lenient else _SAMPLES
        self.has_sampled = False
        """A quantifier, an extreme or a product was given its value on a sample of its range."""
        self.running: list[str] = []
        """The indices of the sums and the like that are being worked out."""

    def value(self, node: Binder | Over, scope: Scope) -> Value:
        self.running.append(node.variable)
        try:
            return self._value(node, scope)
        finally:
            self.running.pop()

    def _value(self, node: Binder | Over, scope: Scope) -> Value:
        if isinstance(node, Binder):
            return self._binder(node, scope)
        if node.aggregate in (Aggregate.FOR_ALL, Aggregate.EXISTS):
            return self.numbers.number(int(self._quantified(node, scope)))
        span = _range_of(node)
        if not span.is_discrete or (span.lower and not span.upper and is_calculation_term(node)):
            return self._analysed(node, scope)
        self.has_sampled |= bool(span.lower) and not span.upper and node.aggregate != Aggregate.SUM
        terms = [self.model.value(node.body, inner) for inner in self.instances(node, scope)]
        return self._combined(_FUNCTIONS[node.aggregate], terms)

    def ends(self, node: Over, scope: Scope) -> tuple[int | None, int | None]:
        """The least and the greatest integer that the bounds allow."""
        span = _range_of(node)
        lows = [self._past(bound, is_strict, scope, 1) for bound, is_strict in span.lower]
        highs = [self._past(bound, is_strict, scope, -1) for bound, is_strict in span.upper]
        return max(lows, default=None), min(highs, default=None)

    def instances(self, node: Over, scope: Scope) -> Iterator[Scope]:
        """The values of the variable that meet the conditions. Of a real variable, a sample."""
        if node.variable in self.model.signature.shapes.of_name:
            raise Unmodelled("a range of vectors is not modelled")
        is_whole = _range_of(node).is_discrete
        for value in self._integers(node, scope) if is_whole else self._reals(node, scope):
            inner = {**scope, node.variable: self.numbers.number(value)}
            if all(self.model.holds(condition, inner) for condition in node.conditions):
                yield inner

    def _past(self, bound: Expr, is_strict: bool, scope: Scope, direction: int) -> int:
        value = self.model.scalar(bound, scope)
        rounding = "floor" if (direction > 0) == is_strict else "ceiling"
        return int(self.numbers.position(self.numbers.apply(rounding, [value]))) + direction * is_strict

    def _integers(self, node: Over, scope: Scope) -> range:
        first, last = self.ends(node, scope)
        if last is None:
            # With no condition it is a sum over the arms or the rounds. Any other may go on for ever.
            is_extreme = node.aggregate not in TOTALS and not only_picks(node.variable, node.body)
            if first is not None or is_extreme or any(isinstance(part, Member) for part in node.conditions):
                self.model.doubts.add("a range with no end was cut short")
            last = max(int(self.numbers.position(self._unstated_end(node))), (first or 0) + 1)
        elif first is None:
            self.model.doubts.add("a range with no start was taken to start at 1")
        first = 1 if first is None else first
        if last - first > _MOST_TERMS:
            raise Unsure("the range is too long")
        return range(first, last + 1)

    def _unstated_end(self, node: Over) -> Scalar:
        name = "T" if node.variable[0] in TIME_LETTERS else "K"
        if name not in self.model.signature.names:
            return self.model.read((RANGE, (), (0,)))
        if name == "T":
            self.model.doubts.add("a range with no end was cut short")
        return self.model.member(name, ())

    def _reals(self, node: Over, scope: Scope) -> list[Fraction]:
        """Fixed samples, and where a comparison in the body turns, if it is linear in the variable."""
        if not isinstance(self.numbers, Floats):
            return list(self._samples)
        probes: list[list[float]] = []
        outside = self.model.gaps
        for probe in (0.25, 0.75):
            self.model.gaps = gaps = list[float]()
            with suppress(Undefined, Unsure):
                self.model.holds(node.body, {**scope, node.variable: probe})
            probes.append(gaps)
        self.model.gaps = outside
        roots = [0.25 + 0.5 * a / (a - b) for a, b in zip(*probes, strict=False) if a != b]
        return list(dict.fromkeys([*map(Fraction, roots[:8]), *self._samples]))

    def _quantified(self, node: Over, scope: Scope) -> bool:
        expected = node.aggregate == Aggregate.FOR_ALL
        doubts = set(self.model.doubts)
        if any(self.model.holds(node.body, inner) != expected for inner in self.instances(node, scope)):
            # One instance settles it, wherever the range ends.
            self.model.doubts -= {doubt for doubt in self.model.doubts - doubts if "range" in doubt}
            return not expected
        if isinstance(self.numbers, Exact) and not self._is_exhausted(node, scope, expected):
            self.model.doubts.add(f"it was checked only at some values of {node.variable}")
            self.has_sampled = True
        return expected

    def _is_exhausted(self, node: Over, scope: Scope, expected: bool) -> bool:
        """Whether the values that were not tried are known to give the body that value too."""
        span = _range_of(node)
        if span.is_discrete:
            return bool(span.upper) or (not span.lower and only_picks(node.variable, node.body))
        return not self.model.theory.is_lenient and self._throughout(node, scope, expected)

    def _throughout(self, node: Over, scope: Scope, expected: bool) -> bool:
        """Whether bisection shows that the body has that value wherever the conditions hold."""
        zero, one = Fraction(0), Fraction(1)
        pieces: list[tuple[Fraction | None, Fraction | None]] = [(None, zero), (zero, one), (one, None)]
        outside, self.unknown_chance = self.unknown_chance, Real(Interval.between(0, 1))
        try:
            for low, high in pieces:
                if len(pieces) > _MOST_PIECES:
                    return False
                if not self._is_settled(node, {**scope, node.variable: Piece(low, high)}, expected):
                    middle = (
                        2 * (high or zero) - 1
                        if low is None
                        else 2 * low
                        if high is None
                        else (low + high) / 2
                    )
                    pieces += [(low, middle), (middle, high)]
            return True
        finally:
            self.unknown_chance = outside

    def _is_settled(self, node: Over, scope: Scope, expected: bool) -> bool:
        for event, wanted in (*((condition, False) for condition in node.conditions), (node.body, expected)):
            with suppress(Undefined, Unsure):
                if self.model.holds(event, scope) == wanted:
                    return True
        return False

    def _binder(self, node: Binder, scope: Scope) -> Value:
        if node.operator != "Sum" or any(limit in INFINITIES for limit in node.limits):
            return self._analysed(node, scope)
        first, last = (self.numbers.position(self.model.scalar(limit, scope)) for limit in node.limits)
        if not isinstance(first, int) or not isinstance(last, int) or last < first - 1:
            raise Unsure("the limits of a sum are not integers in order")
        if last - first > _MOST_TERMS:
            if not is_calculation_term(node):
                raise Unsure("the sum is too long")
            return self._analysed(node, scope)
        # A matrix times the number 0 would be a matrix, where it should be a vector.
        if last < first and self.model.signature.shapes.of(node) == Shape.COLUMN:
            return self.model.zero_vector(node)
        scopes = ({**scope, node.variable: self.numbers.number(index)} for index in range(first, last + 1))
        return self._combined("+", [self.model.value(node.body, inner) for inner in scopes])

    def _combined(self, function: str, terms: list[Value]) -> Value:
        if not terms and function not in "+*":
            raise Unsure("an extreme is taken of nothing")
        if len(terms) < 2:
            return terms[0] if terms else self.numbers.number(int(function == "*"))
        return self.model.applied(function, terms)

    def _quick_series(self, node: Binder | Over, scope: Scope) -> float | None:
        """Of terms that fall geometrically. An enclosure costs a hundred times as much."""
        if not isinstance(node, Binder) or node.operator != "Sum" or node.limits[0] in INFINITIES:
            return None
        first = self.model.scalar(node.limits[0], scope)
        total, last = 0.0, math.inf
        for step in range(2 * _MOST_TERMS if node.limits[1] == INFINITY else 0):
            term: float = self.model.scalar(node.body, {**scope, node.variable: first + step})
            total += term
            if step > 30 and abs(term) > 0.95 * last:
                break
            if step > 3 and max(abs(term), last) < 1e-14 * abs(total):
                return total
            last = abs(term)
        return None

    def _terms(self, node: Expr, bound: frozenset[str], scope: Scope) -> list[Expr]:
        """Those of a short sum of unknown terms, if its limits are fixed."""
        if not isinstance(node, Binder) or node.operator != "Sum" or is_calculation_term(node):
            return []
        if bound & set(variables(*node.limits)) or any(limit in INFINITIES for limit in node.limits):
            return []
        first, last = (self.numbers.position(self.model.scalar(limit, scope)) for limit in node.limits)
        if not isinstance(first, int) or not isinstance(last, int) or last - first > _MOST_WRITTEN_OUT:
            return []
        return [substitute(node.body, {node.variable: number(index)}) for index in range(first, last + 1)]

    def _analysed(self, node: Binder | Over, scope: Scope) -> Scalar:
        """An integral, a limit or an endless sum, with a number for each part that does not vary in it."""
        values: dict[str, Scalar] = {}

        def hoisted(part: Expr, bound: frozenset[str]) -> Expr:
            if (
                part is not node
                and bound & set(variables(part))
                and (terms := self._terms(part, bound, scope))
            ):
                return joined("+", [hoisted(term, bound) for term in terms])
            if isinstance(part, Binder | Over):
                bound |= {part.variable}
            is_part = (
                part is not node and not isinstance(part, Number | Constant | Call) and not is_event(part)
            )
            if not is_part or part in (INTEGERS, REALS) or bound & set(variables(part)):
                return map_children(part, lambda child: hoisted(child, bound))
            for formula in self.model.theory.formulas(name_of(part)):
                if bound & names_in(formula.value):
                    raise Unmodelled("a defined symbol may vary with the bound variable")
            values[name := f"·v{len(values)}"] = self.model.scalar(part, scope)
            return Variable(name)

        self.model.work -= 100
        closed = hoisted(node, frozenset())
        if isinstance(node, Binder) and node.operator == "Derivative":
            values[node.variable] = self.model.scalar(Variable(node.variable), scope)
        elif node.variable in variables(closed):
            raise Unmodelled("a limit has the name of the bound variable")
        if not is_calculation_term(closed):
            raise Unmodelled("unknown terms vary in an integral, a limit or an endless sum")
        if isinstance(self.numbers, Floats) and (total := self._quick_series(node, scope)) is not None:
            return total
        try:
            value, work = self.numbers.analysed(closed, values)
        except Costly as failure:
            self.model.work -= failure.work
            raise
        self.model.work -= work
        return value
