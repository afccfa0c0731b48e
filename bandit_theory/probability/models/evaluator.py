"""The value of any term in a finite model.

The probability space is a product of coins. All random symbols share one coin of a few faces, so they may
depend on each other in any way, except that an independent variable has a coin of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import count
from operator import mul
from typing import Any, TypeVar

from ...notation.tree import (
    INFINITIES,
    INFINITY,
    INTEGERS,
    REALS,
    Binder,
    Call,
    Compound,
    Connective,
    Constant,
    Expectation,
    Expr,
    Indexed,
    Indicator,
    Linear,
    LinearOperation,
    Member,
    Number,
    Opaque,
    Operator,
    Over,
    Piecewise,
    Probability,
    Relation,
    Variable,
    children,
)
from ...numerics import Undefined, Unsure
from ..context import Distribution
from ..vectors.shapes import Shape, is_norm
from .aggregates import Aggregates
from .arithmetic import Arithmetic, Scalar, Unmodelled
from .assignment import CHANCE, DIMENSION, JUMP, MEMBERSHIP, SCALE, SHARED, Assignment, Cell, Index
from .averages import Averages
from .equations import Solved
from .matrices import Algebra, Matrix, tabulated
from .normals import Gaussians, Normal
from .symbols import is_plain_family, name_of, names_in

Value = Any
"""A Scalar, a Matrix or a Normal."""
Scope = Mapping[str, Scalar]
"""The values of bound variables."""
Term = tuple[str, tuple[Index, ...]]
"""A variable, or one member of a family."""
Faces = dict[Term, int]
"""The faces of the coins that have been looked at."""
Result = TypeVar("Result")

_DEEPEST_RECURRENCE = 70


class OutOfWork(Exception):
    pass


class Evaluator:
    """It raises Undefined for a number that does not exist, and Unsure for any other lack of a value."""

    def __init__(self, assignment: Assignment, arithmetic: Arithmetic, work: int) -> None:
        self.assignment, self.theory, self.numbers = assignment, assignment.theory, arithmetic
        self.signature = self.theory.signature
        self.work = work
        self.algebra, self.gaussians = Algebra(arithmetic), Gaussians(arithmetic)
        self.aggregates = Aggregates(self)
        self.faces: Faces = {}
        self.cells: dict[Cell, None] = {}
        self.terms: dict[Term, None] = {}
        """These two record what was read."""
        self.doubts: set[str] = set()
        """Why the model may not be one that the author would accept, or its values not rigorous."""
        self.gaps: list[Scalar] | None = None
        """If a list, the difference of the sides of each comparison is added to it."""
        self.picked: dict[tuple[str, int, bool], set[Index]] | None = None
        """If a table: by family and position, the indices that sums ran over, and that labels picked."""
        self.arguments: dict[Index, Matrix] = {}
        """The vector behind each index that stands for one."""
        self._depth = 0
        self._methods: dict[type, Callable[[Any, Scope], Value]] = {
            Number: lambda node, scope: arithmetic.number(node.value),
            Constant: lambda node, scope: arithmetic.analysed(node, {})[0],
            Variable: lambda node, scope: (
                scope[node.name] if node.name in scope else self.member(node.name, ())
            ),
            Indicator: lambda node, scope: arithmetic.number(int(self.holds(node.event, scope))),
            **dict.fromkeys(
                (Relation, Member, Compound), lambda *at: arithmetic.number(int(self.holds(*at)))
            ),
            **dict.fromkeys((Binder, Over), self.aggregates.value),
            **dict.fromkeys((Probability, Expectation), Averages(self).value),
            **dict.fromkeys((Indexed, Opaque), self._indexed),
            Call: self._call,
            Piecewise: self._piecewise,
            Linear: self._linear,
        }

    def value(self, node: Expr, scope: Scope) -> Value:
        self.work -= 1
        if self.work < 0:
            raise OutOfWork
        return self._methods[type(node)](node, scope)

    def scalar(self, node: Expr, scope: Scope) -> Scalar:
        value = self.value(node, scope)
        if isinstance(value, Matrix | Normal):
            raise Unsure("a number is needed")
        return value

    def holds(self, event: Expr, scope: Scope) -> bool:
        """At the present outcome."""
        match event:
            case Relation():
                return self._compare(event, scope)
            case Compound(Connective.AND, parts):
                return all(self.holds(part, scope) for part in parts)
            case Compound(Connective.OR, parts):
                return any(self.holds(part, scope) for part in parts)
            case Compound(Connective.NOT, (part,)):
                return not self.holds(part, scope)
            case Compound(Connective.IMPLIES, (premise, conclusion)):
                return not self.holds(premise, scope) or self.holds(conclusion, scope)
            case Compound(Connective.IFF, parts):
                return len({self.holds(part, scope) for part in parts}) == 1
            case Compound():
                raise Unsure("this event has no value")
            case Member(element, collection):
                return self._is_member(self.value(element, scope), collection, scope)
        return self.numbers.has_sign(self.scalar(event, scope), "!=")

    def breaks(self, values: Assignment, step: Expr) -> bool | None:
        """Whether the step fails in that model. None if it has no value there."""
        self.assignment = values
        try:
            return not all(holds for _, holds in self.at_each_outcome(lambda: self.holds(step, {})))
        except (Undefined, Unsure, OverflowError):
            return None

    def at_each_outcome(self, compute: Callable[[], Result]) -> list[tuple[Faces, Result]]:
        """Outcomes are told apart only by the coins that the computation looks at."""
        outside, results = self.faces, []
        trail: list[tuple[Term, int]] = []
        try:
            while True:
                self.faces = dict(trail)
                results.append((self.faces, compute()))
                trail = list(self.faces.items())
                while trail and trail[-1][1] + 1 == self.face_count(trail[-1][0]):
                    trail.pop()
                if not trail:
                    return results
                trail[-1] = (trail[-1][0], trail[-1][1] + 1)
        finally:
            self.faces = outside

    def face_count(self, coin: Term) -> int:
        return self.assignment.style.faces if coin == SHARED else 2

    def weight(self, faces: Faces, measure: str = "") -> Scalar:
        """Each face takes a share of what the later ones leave, so a weight is linear in every cell."""
        weight = one = self.numbers.number(1)
        for coin, face in faces.items():
            # The members of an independent family that differ in the last index have one law.
            name, law = CHANCE + coin[0] + measure, coin[1][:-1]
            for later in range(self.face_count(coin) - 1, max(face, 1) - 1, -1):
                share = self.read((name, law, (later,)))
                weight = weight * (share if later == face else one - share)
        return weight

    def read(self, cell: Cell) -> Scalar:
        self.cells[cell] = None
        return self.numbers.number(self.assignment[cell])

    def member(self, name: str, indices: tuple[Index, ...], exact: Sequence[Scalar] = ()) -> Value:
        self.terms[name, indices] = None
        if whole := self.signature.wholes.get(name):
            if not self.theory.formulas(name):
                return self._entry(whole, indices, exact)
            self.doubts.add(f"{name} may be an entry of {whole}")
        if self.theory.formulas(name) and (value := self._computed(name, indices, exact)) is not None:
            return value
        if law := self.theory.laws.built.get(name):
            return self._with_law(law, (name, indices), exact)
        face = 0
        if name in self.signature.random:
            coin, indices = self._coin((name, indices))
            face = self.faces.setdefault(coin, 0)
        if (shape := self.signature.shapes.of_name.get(name)) is None:
            return self.read((name, indices, (face,)))
        if name in self.signature.shapes.rectangular:
            self.doubts.add(f"{name} was taken to be square")
        size = self._dimension(name)
        edge = self.theory.edges.get(name) if self.assignment.style.is_tight else None
        if edge is not None and names_in(edge).isdisjoint(self.signature.random):
            with self._deeper():
                value = self.value(edge, {})
            fits = isinstance(value, Matrix) and value.size == (size, size)
            if fits and self.algebra.are_equal(value, value.transposed):
                return value
        arranged = sorted if name in self.signature.symmetric and shape == Shape.SQUARE else tuple
        return tabulated(
            (size, size if shape == Shape.SQUARE else 1),
            lambda *place: self.read((name, indices, (face, *arranged(place)))),
        )

    def _entry(self, whole: str, indices: tuple[Index, ...], exact: Sequence[Scalar]) -> Scalar:
        own = 1 + (self.signature.shapes.of_name[whole] == Shape.SQUARE)
        matrix, (row, column, *_) = self.member(whole, indices[:-own], exact[:-own]), (*indices[-own:], 1)
        if not isinstance(matrix, Matrix) or not {row, column} <= set(range(1, len(matrix.rows) + 1)):
            raise Unsure("there is no such entry")
        return matrix.rows[int(row) - 1][int(column) - 1]

    def _coin(self, term: Term) -> tuple[Term, tuple[Index, ...]]:
        """That of a random term, and the indices of its cells."""
        return (term, term[1][:-1]) if term[0] in self.theory.laws.separate else (SHARED, term[1])

    def _with_law(self, law: Distribution, term: Term, exact: Sequence[Scalar]) -> Value:
        """A sub-Gaussian variable is normal, or a centred indicator, which has rare and large values.

        By Kearns and Saul's inequality, an indicator whose rarer value has chance q is sub-Gaussian with
        the variance proxy (1 − 2q)/(2 log((1 − q)/q)), which is at most 1/max(4, 2 log(1/q)).
        """
        numbers, (coin, indices) = self.numbers, self._coin(term)
        scope = {name_of(each): value for each, value in zip(children(law.subject), exact, strict=False)}
        with self._deeper():
            mean, variance = (self.scalar(parameter, scope) for parameter in law.parameters)
        if law.law in self.theory.laws.as_normal:
            return Normal(mean, {term: numbers.apply("sqrt", [variance])})
        jump = 1 + int(numbers.position(self.read((JUMP + term[0], indices, ())))) % (
            self.face_count(coin) - 1
        )
        chance = self.weight({coin: jump})
        rarer = numbers.apply("Min", [chance, numbers.total([numbers.number(1), -chance])])
        self.work -= 8
        if numbers.has_sign(rarer, "=="):
            return mean
        is_rare = numbers.compare(rarer, "<", numbers.number(Fraction(1, 8)))
        room = numbers.number(-2) * numbers.apply("log", [rarer]) if is_rare else numbers.number(4)
        size = self.read((SCALE + term[0], term[1][:-1], ())) * numbers.apply("sqrt", [room * variance])
        return mean + size * (numbers.number(int(self.faces.setdefault(coin, 0) == jump)) - chance)

    def _matched(self, formula: Solved, indices: tuple[Index, ...], exact: Sequence[Scalar]) -> Scope | None:
        scope = {}
        for position, index in enumerate(formula.indices):
            if position in formula.parameters:
                name, shift = formula.parameters[position]
                scope[name] = exact[position] - self.numbers.number(shift) if shift else exact[position]
                if formula.first is not None and indices[position] - shift < formula.first:
                    return None
            elif self.numbers.position(self.scalar(index, {})) != indices[position]:
                return None
        return scope if all(self.holds(guard, scope) for guard in formula.guards) else None

    def _computed(self, name: str, indices: tuple[Index, ...], exact: Sequence[Scalar]) -> Value | None:
        is_constant, outside, value = name in self.signature.constants, self.faces, None
        self.faces = {} if is_constant else outside
        try:
            with self._deeper():
                for formula in self.theory.formulas(name):
                    if (scope := self._matched(formula, indices, exact)) is not None:
                        value = self.value(formula.value, scope)
                        break
            if is_constant and (self.faces or isinstance(value, Normal)):
                raise Unsure("a constant would be random")
            return value
        except Undefined as error:
            raise Unsure("a definition has no value") from error
        finally:
            self.faces = outside

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        if self._depth > _DEEPEST_RECURRENCE:
            raise Unsure("a definition does not come to an end")
        self._depth += 1
        try:
            yield
        except RecursionError:
            raise Unsure("a definition does not come to an end") from None
        finally:
            self._depth -= 1

    def _indexed(self, node: Indexed | Opaque, scope: Scope) -> Value:
        if isinstance(node, Opaque) or not is_plain_family(node.name):
            self.doubts.add(f"{node.name} may have a meaning of its own")
        exact = [self.value(index, scope) for index in children(node)]
        if is_norm(node) and isinstance(exact[0], Matrix) and exact[0].size[1] == 1:
            return self.algebra.named_norm(node.name, *exact)
        indices = tuple(map(self._position, exact))
        if self.picked is not None:
            for position, name in enumerate(map(name_of, children(node))):
                is_running = name in self.aggregates.running
                if is_running or (name in self.signature.labels and name not in scope):
                    self.picked.setdefault((node.name, position, is_running), set()).add(indices[position])
        return self.member(node.name, indices, exact)

    def _position(self, argument: Value) -> Index:
        """A function of vectors is modelled as one of a weighted sum of their entries."""
        if isinstance(argument, Normal):
            raise Unsure("a normal variable has no value at one outcome")
        if not isinstance(argument, Matrix):
            return self.numbers.position(argument)
        self.doubts.add("a function of a vector was checked only where it is read")
        weights = (self.numbers.number(Fraction(97, 89) ** place) for place in count(1))
        position = self.numbers.position(self.numbers.total(list(map(mul, argument.entries, weights))))
        self.arguments[position] = argument
        return position

    def _call(self, node: Call, scope: Scope) -> Value:
        return self.applied(node.function, [self.value(arg, scope) for arg in node.args])

    def applied(self, function: str, args: Sequence[Value]) -> Value:
        for arg in args:
            if isinstance(arg, Normal):
                return self.gaussians.call(function, args)
            if isinstance(arg, Matrix):
                if any(isinstance(other, Normal) for other in args):
                    raise Unsure("normal vectors are not modelled")
                self.work -= 4 * len(arg.entries) * len(args)
                return self.algebra.call(function, args)
        return self.numbers.apply(function, args)

    def _piecewise(self, node: Piecewise, scope: Scope) -> Value:
        for value, condition in zip(node.values, node.conditions, strict=True):
            if self.holds(condition, scope):
                return self.value(value, scope)
        raise Unsure("no piece applies")

    def _linear(self, node: Linear, scope: Scope) -> Value:
        if node.operation == LinearOperation.IDENTITY:
            return self.algebra.identity(self._dimension(""))
        args = [self.value(arg, scope) for arg in node.args]
        self.work -= 30
        if node.operation in (LinearOperation.SEMIDEFINITE, LinearOperation.DEFINITE):
            strictly = node.operation == LinearOperation.DEFINITE
            holds = self.algebra.is_definite(self.algebra.excess(*args), strictly=strictly)
            return self.numbers.number(int(holds))
        return self.algebra.operate(node.operation, args)

    def zero_vector(self, like: Expr) -> Value:
        sizes = {self._dimension(name) for name in names_in(like) & self.signature.shapes.of_name.keys()}
        if len(sizes) != 1:
            raise Unsure("the shapes differ")
        return tabulated((sizes.pop(), 1), lambda *_: self.numbers.number(0))

    def _dimension(self, name: str) -> int:
        declared = self.signature.shapes.dimensions
        if not declared:
            return int(self.numbers.position(self.read((DIMENSION, (), (0,)))))
        size = self.numbers.position(self.scalar(declared.get(name) or next(iter(declared.values())), {}))
        if size not in (2, 3, 4):
            raise Unsure("the dimension is not small")
        return int(size)

    def _compare(self, relation: Relation, scope: Scope) -> bool:
        sides = (relation.left, relation.right)
        if sides[0] in INFINITIES or sides[1] in INFINITIES:
            for side in (side for side in sides if side not in INFINITIES):
                self.value(side, scope)
            left, right = ((side == INFINITY) * 2 - 1 if side in INFINITIES else 0 for side in sides)
            return self.numbers.compare(
                self.numbers.number(left), relation.operator, self.numbers.number(right)
            )
        return self.compared(self.value(sides[0], scope), relation.operator, self.value(sides[1], scope))

    def compared(self, left: Value, sign: Operator, right: Value) -> bool:
        if isinstance(left, Normal) or isinstance(right, Normal):
            raise Unsure("a normal variable has no value at one outcome")
        if isinstance(left, Matrix) or isinstance(right, Matrix):
            if sign not in ("==", "!="):
                raise Unmodelled("vectors and matrices are not ordered by <")
            return self.algebra.are_equal(left, right) == (sign == "==")
        if self.gaps is not None:
            self.gaps.append(left - right)
        return self.numbers.compare(left, sign, right)

    def _is_member(self, element: Value, collection: Expr, scope: Scope) -> bool:
        if collection == REALS or (isinstance(element, Matrix) and "mathbb{R}" in name_of(collection)):
            return True
        if isinstance(element, Normal):
            raise Unsure("a normal variable has no value at one outcome")
        if collection == INTEGERS:
            return not isinstance(element, Matrix) and isinstance(self.numbers.position(element), int)
        if isinstance(collection, Compound) and collection.connective != Connective.IMPLIES:
            answers = [self._is_member(element, part, scope) for part in collection.parts]
            if collection.connective == Connective.NOT:
                return not answers[0]
            return (all if collection.connective == Connective.AND else any)(answers)
        if not (name := name_of(collection)):
            raise Unmodelled("this set is not modelled")
        self.doubts.add(f"nothing says what the set {name} is")
        places = [*(element.entries if isinstance(element, Matrix) else [element])]
        places += [self.scalar(index, scope) for index in children(collection)]
        is_random = name in self.signature.random and name not in self.signature.constants
        face = self.faces.setdefault(SHARED, 0) if is_random else 0
        cell = (MEMBERSHIP + name, tuple(map(self.numbers.position, places)), (face,))
        return self.numbers.has_sign(self.read(cell), "!=")
