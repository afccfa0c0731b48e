"""Events in normal form as SMT-LIB text. Each atom is an unknown tied by true lemmas, so only "unsat" counts.

A partial function has some value outside its domain, of which the lemmas say nothing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from ...notation.names import is_uninterpreted
from ...notation.tree import (
    INTEGERS,
    Aggregate,
    Call,
    Compound,
    Connective,
    Constant,
    Expr,
    Indexed,
    Indicator,
    Member,
    Probability,
    Relation,
    call,
    number,
)
from ..algebra.events import negation
from ..algebra.polynomials import (
    ONE,
    Unworkable,
    argument,
    as_power,
    divided,
    expanded,
    factors_of,
    gap_of,
    is_call,
    plus,
    product_of,
    sorted_summands,
    times,
    value_of,
)
from ..algebra.shapes import is_divergence, is_over, is_sum, is_whole
from ..algebra.spans import ARMS, ROUNDS, Span
from .question import CurvePoint, SmtPiece, applied, product

_OPERATORS = {"==": "=", "!=": "distinct"}
_HIGHEST_ROOT = 4
_SLACK = Fraction(1, 10**6)
"""Around a logarithm or an exponential of a number, worked out in floats."""


def _number(value: Fraction) -> str:
    text = f"{abs(value.numerator)}.0"
    text = text if value.denominator == 1 else f"(/ {text} {value.denominator}.0)"
    return f"(- {text})" if value < 0 else text


def _kept(encode: Callable[[Encoder, Expr], str]) -> Callable[[Encoder, Expr], str]:
    """Encodes each term once, into a piece that is a part of every piece that uses it."""

    def recall(encoder: Encoder, term: Expr) -> str:
        outer, key = encoder.piece, (encode.__name__, term)
        # A lemma on an atom may speak of a term that is still being encoded for the atom's sake.
        if key not in encoder.pieces or not encoder.pieces[key].text:
            encoder.piece = encoder.pieces[key] = SmtPiece()
            try:
                encoder.piece.text = encode(encoder, term)
            except Unworkable:
                encoder.pieces.clear()
                raise
            finally:
                encoder.piece = outer
        outer.parts.append(encoder.pieces[key])
        return encoder.pieces[key].text

    return recall


class Encoder:
    """The text holds only names made here, never a user's."""

    def __init__(self) -> None:
        self.declarations: list[str] = []
        self.pieces: dict[tuple[str, Expr], SmtPiece] = {}
        self.piece = SmtPiece()
        """The one being made."""
        self._names: dict[tuple[str, Expr], str] = {}

    def encoded(self, event: Expr) -> SmtPiece:
        self.piece = SmtPiece()
        self._formula(event)
        return self.piece.parts[0]

    def _name(self, sort: str, term: Expr) -> str:
        if (sort, term) not in self._names:
            self._names[sort, term] = f"{sort[0]}{len(self._names)}"
            self.declarations.append(f"(declare-const {self._names[sort, term]} {sort})")
        return self._names[sort, term]

    def _apply(self, function: str, args: Sequence[Expr]) -> None:
        self.piece.application = function, [self._value(part) for part in args]

    @_kept
    def _formula(self, event: Expr) -> str:
        match event:
            case Relation(left, operator, right):
                text = f"({_OPERATORS.get(operator, operator)} {self._value(left)} {self._value(right)})"
                self._tighten(gap_of(event))
                self._multiply_out(event, text)
                return text
            case Compound(Connective.AND, parts):
                return applied("and", list(map(self._formula, parts)))
            case Compound(Connective.OR, parts):
                return applied("or", list(map(self._formula, parts)), "false")
            case Compound(Connective.NOT, (part,)):
                return f"(not {self._formula(part)})"
            case Member(element, collection) if collection == INTEGERS:
                return self._is_integer(element)
        assert not isinstance(event, Compound), event
        if is_over(event, Aggregate.EXISTS):
            return f"(not {self._formula(negation(event))})"
        name = self._name("Bool", event)
        if isinstance(event, Member):
            self._apply(f"in {event.collection}", (event.element,))
            if event.collection in (ARMS, ROUNDS):
                self.piece.lemmas.append(f"(=> {name} {self._is_integer(event.element)})")
        elif isinstance(event, Indexed) and not is_uninterpreted(event):
            self._apply(f"event {event.name}", event.indices)
        return name

    @_kept
    def _value(self, term: Expr) -> str:
        summands = []
        for monomial, weight in expanded(term).items():
            factors = []
            for atom, power in monomial:
                factors += [self._atom(atom) if power > 0 else self._inverse(atom)] * abs(power)
            self.piece.is_linear &= not monomial or (len(monomial) == 1 and monomial[0][1] == 1)
            summands.append(applied("*", [_number(weight)] * (weight != 1) + [product(*factors)]))
        return applied("+", summands, "0.0")

    @_kept
    def _is_integer(self, element: Expr) -> str:
        rest = sorted_summands(element, is_whole)[1]
        if (value := value_of(rest)) is not None:
            return "false" if value else "true"
        if rest != element:
            return self._is_integer(rest)
        name = self.piece.text = self._name("Bool", Member(element, INTEGERS))
        self._apply("integer", (element,))
        self.piece.is_whole_if = name, self._value(element), self._name("Int", element)
        factors = [factor for monomial in expanded(element) for factor in monomial]
        parts = [atom for atom, _ in factors]
        is_ring = all(own.denominator == 1 for own in expanded(element).values()) and all(
            n > 0 for _, n in factors
        )
        if isinstance(element, Call) and is_call(element, "Min", "Max", "**"):
            signs = [f"(>= {self._value(element.args[1])} 0.0)"] if is_call(element, "**") else []
            self.piece.lemmas.append(
                f"(=> {applied('and', [*map(self._is_integer, element.args), *signs])} {name})"
            )
        elif is_ring and parts != [element]:
            self.piece.lemmas.append(f"(=> {applied('and', list(map(self._is_integer, parts)))} {name})")
        return name

    def _multiply_out(self, relation: Relation, text: str) -> None:
        """The relation without denominators, where they are positive. z3 is slow to find it."""
        powers: dict[Expr, int] = {}
        for atom, power in (factor for monomial in expanded(gap_of(relation)) for factor in monomial):
            if power < 0 and not is_call(atom, "+"):
                powers[atom] = max(powers.get(atom, 0), -power)
        if powers:
            sides = (times(side, product_of(powers.items())) for side in (relation.left, relation.right))
            signs = [f"({'>' if n % 2 else 'distinct'} {self._atom(atom)} 0.0)" for atom, n in powers.items()]
            cleared = applied(
                _OPERATORS.get(relation.operator, relation.operator), list(map(self._value, sides))
            )
            self.piece.lemmas.append(f"(=> {applied('and', signs)} (= {text} {cleared}))")

    def _tighten(self, gap: Expr) -> None:
        """No integer lies strictly between -1 and 0, or 0 and 1. z3 can branch for ever to see it."""
        terms = [monomial for monomial in expanded(gap) if monomial]
        is_plain = all(len(monomial) == 1 and monomial[0][1] == 1 for monomial in terms)
        if is_plain and terms and all(weight.denominator == 1 for weight in expanded(gap).values()):
            parts = [atom for ((atom, _),) in terms if not is_whole(atom)]
            whole, value = [self._name("Bool", Member(atom, INTEGERS)) for atom in parts], self._value(gap)
            spaced = f"(or (<= {value} (- 1.0)) (= {value} 0.0) (>= {value} 1.0))"
            self.piece.if_whole = set(whole), f"(=> {applied('and', whole)} {spaced})"

    @_kept
    def _inverse(self, atom: Expr) -> str:
        name = self.piece.text = self._name("Real", call("/", ONE, atom))
        x = self._atom(atom)
        self.piece.application = "inverse", [x]
        self.piece.lemmas += [f"(ite (= {x} 0.0) (= {name} 0.0) (= {product(name, x)} 1.0))"]
        self.piece.lemmas += [f"(= ({sign} {x} 0.0) ({sign} {name} 0.0))" for sign in "<>"]
        return name

    @_kept
    def _atom(self, atom: Expr) -> str:
        if is_call(atom, "+"):
            return self._value(atom)
        if is_call(atom, "log") and max((n for _, n in factors_of(argument(atom))), default=0) < 0:
            return f"(- {self._value(call('log', divided(ONE, argument(atom))))})"
        name = self.piece.text = self._name("Real", atom)
        if is_whole(atom) and not isinstance(atom, Indicator):
            self.piece.is_whole_if = "true", name, self._name("Int", atom)
            self._tighten(atom)
        self.piece.lemmas += self._meaning(atom, name)
        return name

    def _meaning(self, atom: Expr, name: str) -> list[str]:
        match atom:
            case Constant("pi"):
                return [f"(< 3.141592 {name} 3.141593)"]
            case Indicator(event):
                return [f"(= {name} (ite {self._formula(event)} 1.0 0.0))"]
            case Probability():
                return [f"(<= 0.0 {name} 1.0)"]
            case Indexed(family, indices):
                # An entropy H(X) does not follow the value of X at one outcome.
                if not is_uninterpreted(atom):
                    self._apply(f"family {family}", indices)
                return [f"(>= {name} 0.0)"] * (family == "|#|" or is_divergence(atom))
            case Call():
                return self._function(atom, name)
        if is_sum(atom) and atom.body == ONE and Span.of(atom).is_finite:
            if not (ends := Span.of(atom).ends):
                return [f"(>= {name} {'1.0' if Span.of(atom).is_whole else '0.0'})"]
            size = f"(+ 1.0 (- {self._rounded('floor', ends[1])} {self._rounded('ceiling', ends[0])}))"
            return [f"(= {name} (ite (>= {size} 0.0) {size} 0.0))"]
        return []

    def _rounded(self, function: str, term: Expr) -> str:
        return self._value(term if is_whole(term) else call(function, term))

    def _function(self, atom: Call, name: str) -> list[str]:
        inner, x = argument(atom), self._value(argument(atom))
        match atom.function:
            case "Abs":
                return [f"(= {name} (ite (>= {x} 0.0) {x} (- {x})))"]
            case "Max" | "Min":
                order, values = ">=" if atom.function == "Max" else "<=", list(map(self._value, atom.args))
                attained = applied("or", [f"(= {name} {value})" for value in values])
                return [attained, *(f"({order} {name} {value})" for value in values)]
            case "floor" | "ceiling":
                low, high = (atom, inner) if atom.function == "floor" else (inner, atom)
                ends = Relation(low, "<=", high), Relation(high, "<", plus(low, ONE))
                return [*map(self._formula, ends), f"(=> {self._is_integer(inner)} (= {name} {x}))"]
            case "exp":
                self.piece.point = CurvePoint(inner, "true", x, name)
                return [f"(> {name} 0.0)", f"(>= {name} (+ 1.0 {x}))", *_enclosure(atom, name)]
            case "log":
                self.piece.point = CurvePoint(atom, f"(> {x} 0.0)", name, x)
                tangent = f"(=> (> {x} 0.0) (>= {x} (+ 1.0 {name})))"
                return [tangent, *_enclosure(atom, name), *self._split_log(inner, name)]
        self._apply(atom.function, atom.args)
        if atom.function == "sqrt":
            self.piece.is_linear = False
            return [f"(ite (> {x} 0.0) (and (> {name} 0.0) (= {product(name, name)} {x})) (= {name} 0.0))"]
        if atom.function == "**":
            return self._power(inner, atom.args[1], name)
        return [f"(>= {name} 0.0)"] * (atom.function == "kl")

    def _power(self, base: Expr, exponent: Expr, name: str) -> list[str]:
        x, power = self._value(base), value_of(exponent)
        as_exponential = self._value(call("exp", times(exponent, call("log", base))))
        lemmas = [f"(=> (> {x} 0.0) (= {name} {as_exponential}))", f"(=> (>= {x} 0.0) (>= {name} 0.0))"]
        lemmas.append(f"(=> (and (= {x} 0.0) (> {self._value(exponent)} 0.0)) (= {name} 0.0))")
        if power and max(power.denominator, abs(power.numerator)) <= _HIGHEST_ROOT:
            self.piece.is_linear = False
            raised, whole = (
                product(*[name] * power.denominator),
                call("**", base, number(power.numerator)),
            )
            lemmas.append(f"(=> (> {x} 0.0) (= {raised} {self._value(whole)}))")
        return lemmas

    def _split_log(self, term: Expr, name: str) -> list[str]:
        if len(expanded(term)) != 1:
            return []
        ((monomial, weight),) = expanded(term).items()
        numbers = [
            (number(n), sign) for n, sign in ((weight.numerator, 1), (weight.denominator, -1)) if n != 1
        ]
        powers = [as_power(atom, power) for atom, power in (*monomial, *numbers)]
        if weight < 0 or powers == [(term, ONE)]:
            return []
        positive = applied("and", [f"(> {self._value(base)} 0.0)" for base, _ in powers])
        logs = plus(*(times(exponent, call("log", base)) for base, exponent in powers))
        return [f"(=> {positive} (= {name} {self._value(logs)}))"]


def _enclosure(atom: Call, name: str) -> list[str]:
    value = value_of(argument(atom))
    if value is None or not (1e-9 < value < 1e15 if atom.function == "log" else abs(value) < 12):
        return []
    rough = Fraction((math.log if atom.function == "log" else math.exp)(value))
    middle = round(rough / _SLACK) * _SLACK
    return [f"(< {_number(middle - _SLACK)} {name} {_number(middle + _SLACK)})"]
