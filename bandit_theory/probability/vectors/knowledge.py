"""What a context says of its vectors and matrices: equations, orders, and matrices that grow by x·xᵀ."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeGuard

from ...notation.sizes import exact_value
from ...notation.tree import (
    INTEGERS,
    Aggregate,
    Binder,
    Call,
    Compound,
    Connective,
    Expr,
    Indexed,
    Linear,
    LinearOperation,
    Member,
    Over,
    Relation,
    Variable,
    call,
    children,
    difference,
    joined,
    map_children,
    number,
    substitute,
    variables,
    walk,
)
from ...notation.typed import conjuncts
from ..context import Declaration, Definition, Entry
from ..models.symbols import name_of, names_in
from .shapes import Shape, Shapes

Scope = tuple[Over, ...]
"""The "for all" that a term stands under, outermost first. Their own bodies are of no account."""


@dataclass(frozen=True)
class Said:
    """For all values of the `scope`: left = right, or left − right is (semi)definite."""

    left: Expr
    right: Expr
    scope: Scope
    entry: Entry
    is_strict: bool = False

    def instance(self, pattern: Expr, term: Expr) -> tuple[Said, list[Expr]] | None:
        """At the indices that make the pattern that term, with the conditions that this needs."""
        free, values = [outer.variable for outer in self.scope], dict[str, Expr]()
        if not name_of(term) or name_of(pattern) != name_of(term):
            return (self, []) if pattern == term and not free else None
        needs: list[Expr] = []
        for index, actual in zip(children(pattern), children(term), strict=True):
            variable, shift = shifted(index)
            if variable in free and variable not in values:
                values[variable] = moved(actual, -shift)
            elif index != actual or set(variables(index)) & set(free):
                if set(variables(index)) & set(free) - set(values):
                    return None
                needs.append(Relation(substitute(index, values), "==", actual))
        if set(free) - set(values):
            return None
        needs += [substitute(condition, values) for outer in self.scope for condition in outer.conditions]
        left, right = (substitute(side, values) for side in (self.left, self.right))
        return replace(self, left=left, right=right, scope=()), needs


@dataclass(frozen=True)
class RankOneGrowth:
    """matrix(t) = matrix(t − 1) + x(t)·x(t)ᵀ for each t from `first`, wherever the `needs` hold."""

    family: str
    lead: int
    """matrix(t) is the member t + lead."""
    vector: Expr
    index: str
    first: int
    start: Expr
    """matrix(first − 1)"""
    needs: tuple[Expr, ...]
    entry: Entry

    def matrix(self, time: Expr) -> Expr:
        return Indexed(self.family, (moved(time, self.lead),))

    def step(self, time: Expr) -> Expr:
        return substitute(self.vector, {self.index: time})


class MatrixKnowledge:
    def __init__(self, entries: Sequence[Entry], shapes: Shapes) -> None:
        self.shapes = shapes
        self.equations: list[Said] = []
        """The left side is a symbol."""
        self.orders: list[Said] = []
        self.growths: list[RankOneGrowth] = []
        self.lengths: list[Said] = []
        """The norm of the left side is at most the right."""
        self.entries = entries
        for entry in entries:
            if isinstance(content := entry.content, Definition):
                parameters = variables(content.symbol) if isinstance(content.symbol, Indexed) else ()
                scope = tuple(ranging(name) for name in parameters)
                self._learn(Relation(content.symbol, "==", content.value), scope, entry)
            elif isinstance(content, Expr):
                self._learn(content, (), entry)

    def declarations(self, dimension: Expr) -> list[Entry]:
        return [
            e for e in self.entries if isinstance(e.content, Declaration) and e.content.dimension == dimension
        ]

    def solved_for(self, symbol: Expr) -> Iterator[tuple[Said, Expr]]:
        """G = V − l·I from V = l·I + G, each with its V."""
        for said in self.equations:
            terms = said.right.args if is_call(said.right, "+") and not said.scope else ()
            if terms.count(symbol) == 1:
                rest = joined("+", [term for term in terms if term != symbol])
                yield replace(said, left=symbol, right=difference(said.left, rest)), said.left

    def _learn(self, event: Expr, scope: Scope, entry: Entry) -> None:
        for part in conjuncts(event):
            match part:
                case Over(Aggregate.FOR_ALL, body, name) if name not in self.shapes.of_name:
                    self._learn(body, (*scope, part), entry)
                case Linear(LinearOperation.SEMIDEFINITE | LinearOperation.DEFINITE as kind, (left, right)):
                    self.orders.append(Said(left, right, scope, entry, kind == LinearOperation.DEFINITE))
                case Relation(Linear(LinearOperation.NORM, (vector,)), "<=" | "<" | "==", bound):
                    self.lengths.append(Said(vector, bound, scope, entry))
                case Relation(
                    Call("**", (Linear(LinearOperation.NORM, (vector,)), two)), "<=" | "<", bound
                ) if two == number(2):
                    is_square = is_call(bound, "**") and bound.args[1] == two
                    root = call("Abs", children(bound)[0]) if is_square else call("sqrt", bound)
                    self.lengths.append(Said(vector, root, scope, entry))
                case Relation(left, "==", right) if self.shapes.of(left) != Shape.NUMBER and left != right:
                    symbol, value = (left, right) if name_of(left) else (right, left)
                    if name_of(symbol):
                        self.equations.append(said := Said(symbol, value, scope, entry))
                        self.growths += [
                            own for each in _growths(said) for own in _weighted(each, self.shapes)
                        ]


def _growths(said: Said) -> Iterator[RankOneGrowth]:
    member, terms = said.left, list(said.right.args) if is_call(said.right, "+") else [said.right]
    if not isinstance(member, Indexed) or len(member.indices) != 1 or len(said.scope) != 1:
        return
    name, shift = shifted(member.indices[0])
    if name != said.scope[0].variable:
        return
    for place, term in enumerate(terms):
        rest = joined("+", [*terms[:place], *terms[place + 1 :]] or [number(0)])
        if isinstance(term, Binder) and term.operator == "Sum" and (vector := _squared(term.body)):
            first, (last, reach) = exact_value(term.limits[0]), shifted(term.limits[1])
            is_apart = name not in (*variables(rest), *(set(variables(vector)) - {term.variable}))
            if first in (0, 1) and last == name and is_apart and member.name not in names_in(said.right):
                needs = _from(int(first) - 1 - reach, said.scope[0])
                yield RankOneGrowth(
                    member.name, shift - reach, vector, term.variable, int(first), rest, needs, said.entry
                )
        elif (vector := _squared(term)) and rest == Indexed(member.name, (moved(Variable(name), shift - 1),)):
            members = [node for node in walk(vector) if isinstance(node, Indexed)]
            late = next((shifted(i)[1] for node in members for i in node.indices if shifted(i)[0] == name), 0)
            vector = substitute(vector, {name: moved(Variable(name), -late)})
            for least in (1, 0):
                start = Indexed(member.name, (number(least - 1 + shift - late),))
                needs = _from(least - late, said.scope[0])
                yield RankOneGrowth(member.name, shift - late, vector, name, least, start, needs, said.entry)


def _from(least: int, scope: Over) -> tuple[Expr, ...]:
    """That the conditions of a "for all" hold at every integer from `least`."""
    index = Variable(scope.variable)
    outer = ranging(scope.variable, Member(index, INTEGERS), Relation(number(least), "<=", index))
    own = [condition for condition in scope.conditions if condition != Member(index, INTEGERS)]
    return tuple(replace(outer, body=condition) for condition in own)


def _squared(term: Expr) -> Expr | None:
    """x for x·xᵀ, and √w·x for w·x·xᵀ."""
    if not (found := outer_square(term)):
        return None
    weight, vector = found
    return call("*", call("sqrt", joined("*", weight)), vector) if weight else vector


def outer_square(term: Expr) -> tuple[list[Expr], Expr] | None:
    """The factors of w, and x, if the term is w·x·xᵀ."""
    match term:
        case Call("*", (*weight, vector, Linear(LinearOperation.TRANSPOSE, (other,)))) if vector == other:
            return weight, vector
        case Call("/", (top, bottom)) if found := outer_square(top):
            return [*found[0], call("/", number(1), bottom)], found[1]
    return None


def _weighted(growth: RankOneGrowth, shapes: Shapes) -> Iterator[RankOneGrowth]:
    """With the need that a weight is a number that has a root."""
    match growth.vector:
        case Call("*", (Call("sqrt", (weight,)), _)):
            index = Variable(growth.index)
            rounds = ranging(index.name, Member(index, INTEGERS), Relation(number(growth.first), "<=", index))
            if not shapes.occur_in(weight):
                yield replace(
                    growth, needs=(*growth.needs, replace(rounds, body=Relation(weight, ">=", number(0))))
                )
        case _:
            yield growth


def is_call(term: Expr, function: str) -> TypeGuard[Call]:
    return isinstance(term, Call) and term.function == function


def shifted(index: Expr) -> tuple[str, int]:
    """The t and the 1 of t + 1. The name is empty for any other form."""
    match index:
        case Variable(name):
            return name, 0
        case Call("+", (inner, shift)) if (
            amount := exact_value(shift)
        ) is not None and amount.denominator == 1:
            name, more = shifted(inner)
            return name, more + int(amount)
    return "", 0


def moved(index: Expr, amount: int) -> Expr:
    if (value := exact_value(index)) is not None:
        return number(value + amount)
    name, shift = shifted(index)
    base, total = (Variable(name), shift + amount) if name else (index, amount)
    return call("+", base, number(total) if total > 0 else call("neg", number(-total))) if total else base


def with_plain_indices(node: Expr) -> Expr:
    if isinstance(node, Indexed):
        return map_children(node, lambda index: moved(index, 0))
    return map_children(node, with_plain_indices)


def fresh_variable(stem: str, taken: Container[str]) -> Variable:
    return Variable(next(name for primes in count() if (name := stem + "'" * primes) not in taken))


def ranging(name: str, *conditions: Expr) -> Over:
    """One level of a scope."""
    return Over(Aggregate.FOR_ALL, Compound(Connective.AND, ()), name, conditions)


def closed(event: Expr, scope: Scope) -> Expr:
    """Under the scope, down to the last variable that it has. Needs and facts must be closed alike."""
    used = [place for place, outer in enumerate(scope) if outer.variable in variables(event)]
    for outer in reversed(scope[: used[-1] + 1] if used else ()):
        event = replace(outer, body=event)
    return event
