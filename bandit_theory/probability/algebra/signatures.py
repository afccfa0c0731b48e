"""One number for a term, which the ways of writing it share: a quick guess at whether two terms are equal."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import Any

from ...notation.tree import (
    Binder,
    Call,
    Compound,
    Constant,
    Expr,
    Indexed,
    Number,
    Over,
    Relation,
    Variable,
    children,
)
from ..context import Definition, Entry
from .normal_form import Normalizer
from .polynomials import Unworkable
from .shapes import Average, families, integrand, is_sum
from .spans import Span

_FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "+": lambda *parts: sum(parts),
    "*": lambda *parts: math.prod(parts),
    "/": lambda top, bottom: top / bottom,
    "neg": lambda part: 0 - part,
    "**": pow,
    "exp": cmath.exp,
    "log": cmath.log,
    "sqrt": cmath.sqrt,
}
_MOST_UNFOLDINGS = 4
Scope = Mapping[str, complex]


def are_close(one: complex, other: complex) -> bool:
    return cmath.isclose(one, other, rel_tol=1e-10)


@lru_cache(maxsize=1 << 12)
def _drawn(key: str) -> float:
    return Random(key).uniform(1.2, 1.9)


def _arbitrary(name: object, values: Sequence[complex]) -> complex:
    """A function of which nothing is known."""
    return _drawn(f"{name} {[f'{value.real + 0:.8g} {value.imag + 0:.8g}' for value in values]}")


class Signatures:
    """Symbols get arbitrary values, or those of their definitions. Sums and averages stay linear."""

    def __init__(self, normal: Normalizer, entries: Sequence[Entry]) -> None:
        self._normal, self._known = normal, dict[Expr, complex]()
        self._formulas: dict[str, frozenset[str]] = {}
        for entry in entries:
            match entry.content:
                case Definition(Variable(name), value) | Relation(Variable(name), "==", value):
                    self._formulas[name] = families(value) - {name}
        definitions = (entry.content for entry in entries if isinstance(entry.content, Definition))
        self._definitions = {
            own.symbol.name: own
            for own in definitions
            if isinstance(own.symbol, Variable | Indexed)
            and all(isinstance(index, Variable) for index in children(own.symbol))
        }

    def of(self, term: Expr) -> complex:
        """NaN, which is close to nothing, if it has none."""
        if term not in self._known:
            try:
                if isinstance(term, Call) and term.function in _FUNCTIONS:
                    value = complex(_FUNCTIONS[term.function](*map(self.of, term.args)))
                else:
                    value = self._value(self._normal.term(term), {}, "", _MOST_UNFOLDINGS)
            except (Unworkable, ArithmeticError, ValueError):
                value = math.nan
            self._known[term] = value
        return self._known[term]

    def letters(self, term: Expr) -> frozenset[str]:
        """The term's symbols, with each variable that has a formula replaced by those of the formula."""
        names = families(term)
        for _ in range(_MOST_UNFOLDINGS):
            names = frozenset(own for name in names for own in self._formulas.get(name, (name,)))
        return names

    def _value(self, term: Expr, scope: Scope, outcome: str, depth: int) -> complex:
        def value(part: Expr) -> complex:
            return self._value(part, scope, outcome, depth)

        match term:
            case Number(exact):
                return float(exact)
            case Constant(name):
                return _arbitrary(name, ())
            case Variable(name) if name in scope:
                return scope[name]
            case Variable(name) | Indexed(name):
                indices = [value(index) for index in children(term)]
                own = self._definitions.get(name)
                if own and depth and len(children(own.symbol)) == len(indices):
                    names = (getattr(index, "name", "") for index in children(own.symbol))
                    inner = dict(zip(names, indices, strict=True))
                    return self._value(self._normal.term(own.value), inner, outcome, depth - 1)
                return _arbitrary(name + outcome * self._normal.sorts.may_vary(term), indices)
            case Call(function, args) if function in _FUNCTIONS:
                return complex(_FUNCTIONS[function](*map(value, args)))
            case Relation(left, operator, right):
                return _arbitrary(operator, [value(right) - value(left)])
            case Over():
                return self._aggregate(term, scope, outcome, depth)
            case Binder(operator, body, name, limits):
                inside = {**scope, name: _drawn(operator)}
                parts = [self._value(self._normal.term(body), inside, outcome, depth), *map(value, limits)]
                return _arbitrary(operator, parts)
        if isinstance(term, Average):
            name = f"{outcome} {[value(own) for own in term.given]} {term.measure}"
            return sum(self._value(integrand(term), scope, name + face, depth) for face in "ab") / 2
        parts = [value(part) for part in children(term)]
        kind = term.connective if isinstance(term, Compound) else getattr(term, "function", type(term))
        is_symmetric = isinstance(term, Compound) or kind in ("Max", "Min")
        return _arbitrary(kind if parts else term, sorted(parts, key=abs) if is_symmetric else parts)

    def _aggregate(self, node: Over, scope: Scope, outcome: str, depth: int) -> complex:
        span = Span.of(node)
        ends = [self._value(end, scope, outcome, depth) for end in span.terms[1:]]
        places = [{**scope, node.variable: _arbitrary(face, ends)} for face in range(2)]
        terms = [self._value(node.body, place, outcome, depth) for place in places]
        if is_sum(node):
            size = ends[1] - ends[0] + 1 if span.ends else _arbitrary(span.collection, ends)
            return size * sum(terms) / 2
        conditions = [self._value(own, places[0], outcome, depth) for own in node.conditions]
        return _arbitrary(node.aggregate, [*terms, *conditions])
