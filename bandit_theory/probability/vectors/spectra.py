"""Writes a claim on one or two semidefinite matrices in a basis in which they are diagonal.

One matrix is diagonal in an orthonormal basis. Two are Pᵀ·D·P and Pᵀ·D'·P for one P with det P = ±1 (Horn and
Johnson, Matrix Analysis, sections 4.1 and 7.6). Either way a claim on sequences of d numbers is left.

P need not be orthogonal, so a vector has a side: it is P⁻¹·x on side 1, and Pᵀ·x on side −1. Each of the two
matrices takes side 1 to side −1, and an inner product needs one vector of each. A term that breaks these
rules would keep P, and is refused. With one matrix there is only the side 0.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from ...findings.finding import Premise, Trust
from ...notation import tree
from ...notation.sizes import exact_value
from ...notation.tree import (
    Aggregate,
    Binder,
    Call,
    Compound,
    Connective,
    Expr,
    Indexed,
    Linear,
    LinearOperation,
    Over,
    Relation,
    Variable,
    call,
    children,
    joined,
    number,
)
from ...notation.typed import conjuncts
from ..context import Declaration, Entry, Sort
from ..models.symbols import name_of, names_in, terms_of
from .definiteness import Grade
from .knowledge import fresh_variable, is_call
from .ledger import Ledger, Needs, is_linear
from .shapes import Shape, Shapes
from .words import IDENTITY, Untranslatable

_ZERO, _ONE = number(0), number(1)
_MOST_VECTORS, _MOST_EQUATIONS = 4, 4
_LEMMAS = {
    1: Premise(Trust.LEMMA, "The spectral theorem: a symmetric matrix is diagonal in an orthonormal basis"),
    2: Premise(Trust.LEMMA, "Two semidefinite matrices are diagonal in one basis, as quadratic forms"),
}


class Diagonalised(NamedTuple):
    goal: Expr
    needs: Needs
    facts: dict[Entry, Needs]
    """In numbers, each with what it comes from."""


def diagonalised(step: Expr, ledger: Ledger) -> Diagonalised | None:
    translator, shapes = ledger.translator, ledger.translator.shapes
    values, needs = _equations(ledger)
    step = _written_out(step, values)
    matrices = [own for own in ledger.symbols_in(step) if shapes.of(own) == Shape.SQUARE]
    vectors = sorted(name for name in names_in(step) if shapes.of_name.get(name) == Shape.COLUMN)
    if len(matrices) not in _LEMMAS or len(vectors) > _MOST_VECTORS or shapes.rectangular:
        return None
    entries = translator.knowledge.entries
    taken = names_in(step, *(term for entry in entries for term in terms_of(entry.content)))
    size = next(iter(shapes.dimensions.values()), None) or fresh_variable("d", taken)
    declared = [] if shapes.dimensions else [Declaration(matrices[0], Sort.MATRIX, size)]
    sized = Shapes([step, *(entry.content for entry in entries), *declared])
    if any(sized.dimension_of({name}) != size for name in (*vectors, *map(name_of, matrices))):
        return None
    if len(set(sized.dimensions.values())) > 1:
        return None
    stated: list[tuple[Expr, Needs]] = [
        (part, [entry])
        for entry in entries
        if isinstance(entry.content, Expr)
        for part in conjuncts(entry.content)
    ]
    for matrix in matrices:
        grade = Grade.UNKNOWN
        with ledger.trying(()):
            grade = ledger.grade(matrix)
            kind = LinearOperation.DEFINITE if grade == Grade.DEFINITE else LinearOperation.SEMIDEFINITE
            needs += translator.used
            stated.append((Linear(kind, (matrix, _ZERO)), []))
        if not grade:
            return None
        stated += [
            (Linear(LinearOperation.SEMIDEFINITE, own[:2]), own.needs) for own in ledger.orders(matrix, ())
        ]
    needs += [_LEMMAS[len(matrices)], *translator.knowledge.declarations(size)]
    for sides in product((0,) if len(matrices) == 1 else (1, -1), repeat=len(vectors)):
        basis = _Basis(shapes, matrices, dict(zip(vectors, sides, strict=True)), size, taken)
        with suppress(Untranslatable):
            goal = [basis.event(part) for part in conjuncts(step)]
            goal += dict.fromkeys(basis.needs)
            facts: dict[Expr, Needs] = {tree.Member(size, tree.INTEGERS): [], Relation(size, ">=", _ONE): []}
            for fact, sources in stated:
                with suppress(Untranslatable):
                    if shapes.occur_in(fact) and not _is_idle(written := _written_out(fact, values)):
                        facts.setdefault(basis.event(written), sources)
            return Diagonalised(
                goal[0] if len(goal) == 1 else Compound(Connective.AND, tuple(goal)),
                needs,
                {Entry(fact, _LEMMAS[len(matrices)]): sources for fact, sources in facts.items()},
            )
    return None


def _equations(ledger: Ledger) -> tuple[list[tuple[Expr, Expr]], list[Entry | Premise]]:
    """The values of those matrices of the step that are made of other matrices alone."""
    shapes, step = ledger.translator.shapes, ledger.step
    values, needs = list[tuple[Expr, Expr]](), list[Entry | Premise]()
    for symbol in ledger.symbols_in(step):
        with ledger.trying(()):
            if shapes.of(symbol) == Shape.SQUARE and ledger.definiteness.is_identity(symbol):
                values.append((symbol, IDENTITY))
                needs += ledger.translator.used
    step = _written_out(step, values)
    for _ in range(_MOST_EQUATIONS):
        for said in ledger.translator.knowledge.equations:
            names = names_in(said.right)
            is_plain = Shape.COLUMN not in map(shapes.of_name.get, names) and name_of(said.left) not in names
            if is_plain and not said.scope and said.left in ledger.symbols_in(step):
                values.append((said.left, said.right))
                needs.append(said.entry)
                step = tree.replaced(step, *values[-1])
                break
    return values, needs


def _written_out(node: Expr, values: Sequence[tuple[Expr, Expr]]) -> Expr:
    for symbol, value in values:
        node = tree.replaced(node, symbol, value)
    return node


def _is_idle(fact: Expr) -> bool:
    return isinstance(fact, Relation) and fact.left == fact.right


class _Basis:
    def __init__(
        self, shapes: Shapes, matrices: Sequence[Expr], sides: Mapping[str, int], size: Expr, taken: set[str]
    ) -> None:
        self.shapes, self.matrices, self.sides, self.size, self.taken = shapes, matrices, sides, size, taken
        self.all_sides = (0,) if len(matrices) == 1 else (1, -1)
        self.needs: list[Expr] = []
        """That each weight of a norm, and each matrix under a root, is semidefinite."""

    def event(self, node: Expr, bound: frozenset[str] = frozenset()) -> Expr:
        i, inner = self._index(bound)
        match node:
            case Linear(LinearOperation.SEMIDEFINITE | LinearOperation.DEFINITE as kind, (left, right)):
                gap = left if exact_value(right) == 0 else tree.difference(left, right)
                value = next(
                    (own for own, takes, gives in self._maps(gap, i, inner) if takes == -gives), None
                )
                if value is None:
                    raise Untranslatable
                return self._each(
                    Relation(value, ">" if kind == LinearOperation.DEFINITE else ">=", _ZERO), i
                )
            case Relation(left, "==", right) if (
                self.shapes.of(gap := tree.difference(left, right)) != Shape.NUMBER
            ):
                for value, *_ in self._maps(gap, i, inner, self.shapes.of(gap)):
                    return self._each(Relation(value, "==", _ZERO), i)
            case Relation():
                return tree.map_children(node, lambda side: self._number(side, bound))
            case Over(Aggregate.FOR_ALL, body, name, conditions) if not self.shapes.occur_in(*conditions):
                return replace(node, body=self.event(body, self._binding(name, bound)))
        raise Untranslatable

    def _number(self, node: Expr, bound: frozenset[str]) -> Expr:
        if not self.shapes.occur_in(node):
            return node
        if self.shapes.of(node) != Shape.NUMBER:
            raise Untranslatable
        i, inner = self._index(bound)
        match node:
            case Call("**", (Linear(LinearOperation.NORM, args), power)) if (
                k := exact_value(power)
            ) and k % 2 == 0:
                square = self._square(args, i, inner)
                return square if k == 2 else call("**", square, number(k / 2))
            case Linear(LinearOperation.NORM, args):
                return call("sqrt", self._square(args, i, inner))
            case Linear(LinearOperation.INNER, vectors):
                (x, one), (y, other) = (self._vector(own, i, inner) for own in vectors)
                if one == -other:
                    return Binder("Sum", call("*", x, y), i.name, (_ONE, self.size))
            case Linear(LinearOperation.TRACE, (matrix,)):
                for value in (own for own, takes, gives in self._maps(matrix, i, inner) if takes == gives):
                    return Binder("Sum", value, i.name, (_ONE, self.size))
            case Linear(LinearOperation.DETERMINANT, (matrix,)):
                for value, *_ in self._maps(matrix, i, inner):
                    return replace(self._each(value, i), aggregate=Aggregate.PRODUCT)
            case Call(function, args):
                parts = self._with_inner_products(args) if function == "*" else args
                numbers = [self._number(own, bound) for own in parts]
                return joined("*", numbers) if function == "*" else Call(function, tuple(numbers))
            case Binder("Sum", body, name, limits) if not self.shapes.occur_in(*limits):
                return replace(node, body=self._number(body, self._binding(name, bound)))
        raise Untranslatable

    def _square(self, args: Sequence[Expr], i: Variable, bound: frozenset[str]) -> Expr:
        """Of a norm."""
        vector, weight, *_ = (*args, IDENTITY)
        x, side = self._vector(vector, i, bound)
        w, gives = self._entry(weight, side, i, bound)
        if gives != -side or self.shapes.of(weight) != Shape.SQUARE:
            raise Untranslatable
        square = call("**", x, number(2))
        self._need_a_sign(w, i, bound)
        return Binder("Sum", square if w == _ONE else call("*", w, square), i.name, (_ONE, self.size))

    def _vector(self, node: Expr, i: Variable, bound: frozenset[str]) -> tuple[Expr, int]:
        if self.shapes.of(node) != Shape.COLUMN:
            raise Untranslatable
        return self._entry(node, self.all_sides[0], i, bound)

    def _maps(
        self, node: Expr, i: Variable, bound: frozenset[str], shape: Shape = Shape.SQUARE
    ) -> Iterator[tuple[Expr, int, int]]:
        """The entry of a matrix, with each side that it can take, and the side that it then gives."""
        for takes in self.all_sides if self.shapes.of(node) == shape else ():
            with suppress(Untranslatable):
                value, gives = self._entry(node, takes, i, bound)
                yield value, takes, gives

    def _entry(self, node: Expr, takes: int, i: Variable, bound: frozenset[str]) -> tuple[Expr, int]:
        """The i-th coordinate of a vector, or diagonal entry of a matrix, and the side that it gives."""
        shape = self.shapes.of(node)
        match node:
            case _ if shape in (Shape.NUMBER, Shape.ROW):
                raise Untranslatable
            case Linear(LinearOperation.IDENTITY):
                return _ONE, takes
            case Variable(name) | Indexed(name) if not self.shapes.occur_in(*children(node)):
                entry = Indexed(name, (*children(node), i))
                if name in self.sides:
                    return entry, self.sides[name]
                if node in self.matrices and takes >= 0 and bound.isdisjoint(tree.variables(node)):
                    return entry, -takes
            case Call("+" | "neg" as function, args):
                parts = [self._entry(own, takes, i, bound) for own in args if exact_value(own) != 0]
                shapes = {self.shapes.of(own) for own in args if exact_value(own) != 0}
                if len({gives for _, gives in parts}) == len(shapes) == 1:
                    values = [value for value, _ in parts]
                    return joined("+", values) if function == "+" else call("neg", *values), parts[0][1]
            case Call("*", args):
                return self._of_a_product(self._with_inner_products(args), takes, i, bound)
            case Call("/", (top, bottom)):
                value, gives = self._entry(top, takes, i, bound)
                return call("/", value, self._number(bottom, bound)), gives
            case Call("**", (base, power)):
                return self._of_a_power(base, power, takes, i, bound)
            case Linear(LinearOperation.TRANSPOSE, (matrix,)):
                for value, source, target in self._maps(matrix, i, bound):
                    if takes == -target:
                        return value, -source
            case Binder("Sum", body, name, limits) if not self.shapes.occur_in(*limits):
                value, gives = self._entry(body, takes, i, self._binding(name, bound))
                return replace(node, body=value), gives
        raise Untranslatable

    def _of_a_product(
        self, factors: Sequence[Expr], side: int, i: Variable, bound: frozenset[str]
    ) -> tuple[Expr, int]:
        linear = [own for own in factors if self.shapes.of(own) != Shape.NUMBER]
        if any(self.shapes.of(own) != Shape.SQUARE for own in linear[:-1]):
            raise Untranslatable
        values = [self._number(own, bound) for own in factors if own not in linear]
        for factor in reversed(linear):
            value, side = self._entry(factor, side, i, bound)
            values += [value] * (value != _ONE)
        return joined("*", values or [_ONE]), side

    def _of_a_power(
        self, base: Expr, power: Expr, takes: int, i: Variable, bound: frozenset[str]
    ) -> tuple[Expr, int]:
        k = exact_value(power)
        is_whole = k is not None and k.denominator == 1
        for value, source, target in self._maps(base, i, bound):
            if k == -1 and target == takes:
                return call("/", _ONE, value), source
            if source == target == takes and (is_whole or not takes):
                if not is_whole:
                    self._need_a_sign(value, i, bound)
                return call("**", value, self._number(power, bound)), takes
        raise Untranslatable

    def _with_inner_products(self, factors: Sequence[Expr]) -> list[Expr]:
        """With each xᵀ·M·y among them as one number."""
        shapes = [self.shapes.of(own) for own in factors]
        for start, row in enumerate(factors):
            if is_linear(row, LinearOperation.TRANSPOSE) and shapes[start] == Shape.ROW:
                if Shape.COLUMN not in shapes[start:]:
                    raise Untranslatable
                stop = shapes.index(Shape.COLUMN, start) + 1
                inner = Linear(
                    LinearOperation.INNER, (*children(row), joined("*", factors[start + 1 : stop]))
                )
                return [*factors[:start], inner, *self._with_inner_products(factors[stop:])]
        return list(factors)

    def _need_a_sign(self, value: Expr, i: Variable, bound: frozenset[str]) -> None:
        if bound.intersection(tree.variables(value)) - {i.name}:
            raise Untranslatable
        # The sign of a matrix that was taken apart is stated.
        core = value.args[1] if is_call(value, "/") and value.args[0] == _ONE else value
        if value != _ONE and name_of(core) not in map(name_of, self.matrices):
            self.needs.append(self._each(Relation(value, ">=", _ZERO), i))

    def _each(self, body: Expr, i: Variable) -> Over:
        within = (tree.Member(i, tree.INTEGERS), Relation(_ONE, "<=", i), Relation(i, "<=", self.size))
        return Over(Aggregate.FOR_ALL, body, i.name, within)

    def _index(self, bound: frozenset[str]) -> tuple[Variable, frozenset[str]]:
        i = fresh_variable("i", self.taken | bound)
        return i, bound | {i.name}

    def _binding(self, name: str, bound: frozenset[str]) -> frozenset[str]:
        """A sum over the letter of the dimension, or of a vector, would capture it."""
        if name in tree.variables(self.size) or name in self.shapes.of_name:
            raise Untranslatable
        return bound | {name}
