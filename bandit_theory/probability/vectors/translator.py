"""Rewrites terms with vectors and matrices as terms in numbers, each of which has a name of its own.

Products are multiplied out, so all that follows from bilinearity alone becomes plain algebra.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction

from ...findings.finding import Premise, Trust
from ...notation.parser import is_event
from ...notation.sizes import exact_value
from ...notation.tree import (
    INFINITIES,
    INTEGERS,
    Aggregate,
    Binder,
    Call,
    Expectation,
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
    variables,
)
from ..context import Entry
from ..models.symbols import names_in
from .atoms import INNER_PRODUCT, Atoms
from .definiteness import Definiteness, Grade
from .invariants import determinant, rank_one, trace
from .knowledge import MatrixKnowledge, Scope, is_call, ranging
from .shapes import PRODUCTS, Shape, is_norm
from .words import (
    IDENTITY,
    Letter,
    Summand,
    Untranslatable,
    Word,
    WordSum,
    merged,
    product,
    transposed,
)

ONE = Fraction(1)
_MOST_SUMMANDS = 60
_HIGHEST_POWER = 4
_WEIGHTED = "‖{}‖_({})"
SHERMAN_MORRISON = Premise(
    Trust.LEMMA, "Sherman-Morrison: the inverse of V + w*x*transpose(x), for a definite V and w >= 0"
)


class Translator:
    def __init__(
        self,
        knowledge: MatrixKnowledge,
        follows: Callable[[Expr], Sequence[Entry] | None],
        *,
        is_trusting: bool,
    ) -> None:
        """`follows` proves an event about plain numbers, and gives the entries that it used."""
        self.is_trusting = is_trusting
        self.knowledge, self.shapes = knowledge, knowledge.shapes
        self.definiteness = Definiteness(self, follows)
        self.scope: Scope = ()
        self.used: list[Entry | Premise] = []
        """What the translation has relied on."""
        self.terms: dict[tuple[Expr, Scope], None] = {}
        """The norms, inner products, determinants and traces met, in a standard spelling."""
        self.atoms = Atoms(self.shapes)

    @contextmanager
    def under(self, scope: Scope) -> Iterator[None]:
        outside, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outside

    @contextmanager
    def inside(self, sums: Sequence[Binder | Over]) -> Iterator[None]:
        with self.under(self.scope):
            for outer in sums:
                self.scope += (self.range_of(outer),)
            yield

    def scalar(self, node: Expr) -> Expr:
        """A number or an event. A number that cannot be taken apart, such as f(w), is kept whole."""
        start = len(self.used)
        try:
            return self._scalar(node)
        except Untranslatable:
            # Only an author's word shows that an inverse in it exists, or that its shapes fit.
            is_trusted = self.is_trusting and isinstance(node, Linear | Over) and not is_event(node)
            if not (isinstance(node, Indexed) or is_trusted) or self.shapes.of(node) != Shape.NUMBER:
                raise
        del self.used[start:]
        is_weighted = isinstance(node, Linear) and is_norm(node) and len(node.args) == 2
        # Under its usual name, since the weight may be known to be definite at some indices only.
        atom = self.atoms.named(_WEIGHTED, *children(node)) if is_weighted else self.atoms.named("({})", node)
        return call("Abs", atom) if is_norm(node) else atom

    def _scalar(self, node: Expr) -> Expr:
        if not self.shapes.occur_in(node) and not isinstance(node, Linear):
            return node
        if self.shapes.of(node) != Shape.NUMBER or (isinstance(node, Linear) and is_event(node)):
            raise Untranslatable
        match node:
            case Linear(LinearOperation.INNER, (left, right)):
                rest = right.args if is_call(right, "*") else (right,)
                return self.scalar(call("*", Linear(LinearOperation.TRANSPOSE, (left,)), *rest))
            case Linear(LinearOperation.NORM, (vector, *weight)):
                return self._norm(self.form(vector), self._weight(weight[0] if weight else IDENTITY))
            case Linear(LinearOperation.DETERMINANT, (matrix,)):
                return determinant(self, self._square(matrix))
            case Linear(LinearOperation.TRACE, (matrix,)):
                return trace(self, self._square(matrix))
            case Call("*", factors) if any(self.shapes.of(factor) != Shape.NUMBER for factor in factors):
                written = self.form(node).written
                self.terms[node, self.scope] = None
                return written
            case Linear() | Indexed():
                raise Untranslatable
            case Binder(body=body, limits=limits):
                with self.under((*self.scope, self.range_of(node))):
                    body = self.scalar(body)
                return replace(node, body=body, limits=tuple(map(self.scalar, limits)))
            case Over():
                with self.under((*self.scope, self.range_of(node))):
                    return map_children(node, self.scalar)
        return map_children(node, self.scalar)

    def form(self, node: Expr) -> WordSum:
        shape = self.shapes.of(node)
        match node:
            case Call("*", factors):
                result = self.form(factors[0])
                for factor in factors[1:]:
                    result = self.times(result, self.form(factor))
                return result
            case Call("neg", (inner,)):
                return WordSum(shape, ()).plus(self.form(inner), -1)
            case _ if shape == Shape.NUMBER:
                value = exact_value(node)
                return WordSum.of(
                    shape,
                    [(Summand(factors=(self.scalar(node),)), ONE) if value is None else (Summand(), value)],
                )
            case Call("+", terms):
                forms = [self.form(term) for term in terms if exact_value(term) != 0]
                if any(form.shape != shape for form in forms):
                    raise Untranslatable
                return WordSum.of(shape, (pair for form in forms for pair in form.summands))
            case Call("/", (top, bottom)):
                return self.times(self.form(call("/", number(1), self.scalar(bottom))), self.form(top))
            case Call("**", (base, exponent)) if (power := exact_value(exponent)) is not None:
                return self.power(self._square(base), power)
            case Linear(LinearOperation.TRANSPOSE, (inner,)):
                return self.form(inner).transposed
            case Linear(LinearOperation.IDENTITY):
                return WordSum.single(shape, ())
            case Binder("Sum", limits=(low, high)) if exact_value(difference(low, high)) == 1:
                return WordSum(shape, ())
            case Binder("Sum", body) | Over(Aggregate.SUM, body) if _is_finite(node):
                with self.under((*self.scope, self.range_of(node))):
                    inner_form = self.form(body)
                outer = replace(node, body=number(0))
                if self.shapes.occur_in(outer):
                    raise Untranslatable
                summands = [
                    (each.apart_from({node.variable}), amount) for each, amount in inner_form.summands
                ]
                return WordSum.of(
                    shape, ((replace(each, sums=(outer, *each.sums)), a) for each, a in summands)
                )
            case Variable() | Indexed() | Expectation() if shape != Shape.ROW:
                if self.definiteness.is_identity(node):
                    return self.form(IDENTITY)
                is_symmetric = shape == Shape.SQUARE and self.definiteness.of_symbol(node) > Grade.UNKNOWN
                return WordSum.single(shape, (Letter(node, shape == Shape.COLUMN, is_symmetric),))
        raise Untranslatable

    def times(self, left: WordSum, right: WordSum) -> WordSum:
        shapes = (left.shape, right.shape)
        shape = PRODUCTS.get(shapes) or next((each for each in shapes if each != Shape.NUMBER), Shape.NUMBER)
        is_fitting = shapes in PRODUCTS or Shape.NUMBER in shapes or shapes == (Shape.SQUARE, Shape.SQUARE)
        if not is_fitting or len(left.summands) * len(right.summands) > _MOST_SUMMANDS:
            raise Untranslatable
        summands = []
        for one, a in left.summands:
            for other, b in right.summands:
                second = other.apart_from(one.names)
                first = one.apart_from(second.names)
                word, numbers = self.collapsed(first.word + second.word, first.sums + second.sums)
                summands.append(
                    (
                        Summand(word, (*first.factors, *second.factors, *numbers), first.sums + second.sums),
                        a * b,
                    )
                )
        return WordSum.of(shape, summands)

    def power(self, matrix: WordSum, exponent: Fraction, *, is_whole: bool = False) -> WordSum:
        if exponent.denominator == 1 and 0 <= exponent <= _HIGHEST_POWER:
            result = self.form(IDENTITY)
            for _ in range(int(exponent)):
                result = self.times(result, matrix)
            return result
        if self.definiteness.of(matrix) < Grade.DEFINITE:
            raise Untranslatable
        match matrix.summands:
            case [(Summand(() | (_,) as word, factors, ()), amount)] if self.definiteness.is_positive(
                factors, amount
            ):
                scale = self.form(call("**", product(amount, list(factors)), number(exponent)))
                if not factors and amount == 1:
                    scale = self.form(number(1))
                word = tuple(replace(letter, power=letter.power * exponent) for letter in word)
                return self.times(scale, WordSum.single(Shape.SQUARE, word))
        if exponent == -1 and not is_whole and (split := rank_one(self, matrix)):
            self.used.append(SHERMAN_MORRISON)
            inverse, vector, weighted = self.power(split[0], -ONE), *split[1:]
            lever = self.times(inverse, weighted)
            self._norm(vector, inverse)
            scale = self.form(
                call("/", number(1), call("+", number(1), self.times(vector.transposed, lever).written))
            )
            return inverse.plus(
                self.times(scale, self.times(lever, self.times(inverse, vector).transposed)), -1
            )
        return WordSum.single(Shape.SQUARE, (Letter(matrix.written, False, True, power=exponent),))

    def is_zero(self, form: WordSum) -> bool:
        """Whether the coefficient of each product is 0, throughout the sums that it stands under."""
        for summand, total in form.coefficients.items():
            with self.inside(summand.sums):
                if not self.definiteness.meets(Relation(total, "==", number(0))):
                    return False
        return True

    def dimension(self, *terms: Expr) -> Expr:
        found = self.shapes.dimension_of(names_in(*terms))
        if found is None:
            raise Untranslatable
        self.used += self.knowledge.declarations(found)
        return found

    def _weight(self, node: Expr) -> WordSum:
        """An inverse is kept whole, since multiplied out it would not show that it is definite."""
        if is_call(node, "**") and exact_value(node.args[1]) == -1:
            return self.power(self._square(node.args[0]), -ONE, is_whole=True)
        return self.form(node)

    def _square(self, node: Expr) -> WordSum:
        if (form := self.form(node)).shape != Shape.SQUARE:
            raise Untranslatable
        return form

    def range_of(self, node: Binder | Over) -> Over:
        if node.variable in self.shapes.of_name or any(
            node.variable in variables(outer) or node.variable == outer.variable for outer in self.scope
        ):
            raise Untranslatable
        if isinstance(node, Over):
            return ranging(
                node.variable, *(each for each in node.conditions if not self.shapes.occur_in(each))
            )
        index, (low, high) = Variable(node.variable), (node.limits * 2)[:2]
        if node.operator != "Sum" or self.shapes.occur_in(low, high) or node.variable in variables(low, high):
            return ranging(node.variable)
        ends = [Relation(low, "<=", index)] * (low not in INFINITIES) + [Relation(index, "<=", high)] * (
            high not in INFINITIES
        )
        return ranging(node.variable, Member(index, INTEGERS), *ends)

    def collapsed(self, word: Word, sums: Sequence[Binder | Over]) -> tuple[Word, list[Expr]]:
        """The word, which stands under those sums, without its parts xᵀ·M·y, and those as numbers."""
        letters: list[Letter] = []
        numbers = []
        for letter in word:
            letters.append(letter)
            rows = [at for at, each in enumerate(letters) if each.is_vector and each.is_transposed]
            if rows and letter.is_vector and not letter.is_transposed:
                part = merged(tuple(letters[rows[-1] :]))
                numbers.append(self._inner(min(part, transposed(part), key=repr), sums))
                del letters[rows[-1] :]
        return merged(tuple(letters)), numbers

    def _inner(self, word: Word, sums: Sequence[Binder | Over]) -> Expr:
        """xᵀ·M·y. It is the square of a norm if y is x and M is semidefinite."""
        left, right = word[0].base, joined("*", [each.written for each in word[1:]])
        with suppress(Untranslatable), self.inside(sums):
            weight = WordSum.single(Shape.SQUARE, word[1:-1])
            if left == word[-1].base and self.definiteness.of(weight):
                return call("**", self._norm(WordSum.single(Shape.COLUMN, word[-1:]), weight), number(2))
            self.terms[Linear(LinearOperation.INNER, (left, right)), self.scope] = None
        return self.atoms.named(INNER_PRODUCT, left, right)

    def _norm(self, vector: WordSum, weight: WordSum) -> Expr:
        if vector.shape != Shape.COLUMN or weight.shape != Shape.SQUARE:
            raise Untranslatable
        if self.definiteness.of(weight) < Grade.SEMIDEFINITE:
            raise Untranslatable
        match vector.summands:
            case []:
                return number(0)
            case [(Summand(word, factors, ()), amount)] if factors or abs(amount) != 1:
                unit = WordSum.single(Shape.COLUMN, word)
                return call("*", call("Abs", product(abs(amount), list(factors))), self._norm(unit, weight))
            case [(_, amount), *_] if amount < 0:
                vector = WordSum(Shape.COLUMN, ()).plus(vector, -1)
        match weight.summands:
            case [(Summand(word, factors, ()), amount)] if factors or amount != 1:
                if self.definiteness.is_positive(factors, amount):
                    scale = call("sqrt", product(amount, list(factors)))
                    return call("*", scale, self._norm(vector, WordSum.single(Shape.SQUARE, word)))
        # ‖A·x‖ in the weight V is ‖x‖ in the weight Aᵀ·V·A.
        lever, rest = vector.factored
        if lever and (inner := weight.word) is not None and not any(own.is_vector for own in inner):
            moved = WordSum.single(Shape.SQUARE, merged(transposed(lever) + inner + lever))
            if self.definiteness.of(moved):
                return self._norm(rest, moved)
        args = (vector.written,) if weight.written == IDENTITY else (vector.written, weight.written)
        self.terms[Linear(LinearOperation.NORM, args), self.scope] = None
        return self.atoms.named("‖{}‖" if len(args) == 1 else _WEIGHTED, *args)


def _is_finite(node: Expr) -> bool:
    if isinstance(node, Binder):
        return not any(limit in INFINITIES for limit in node.limits)
    return isinstance(node, Over) and not any(isinstance(each, Relation | Member) for each in node.conditions)
