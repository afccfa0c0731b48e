"""Turns a claim on vectors or matrices, such as an order or an equation between them, into one on numbers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...notation.tree import (
    Aggregate,
    Compound,
    Connective,
    Expr,
    Linear,
    LinearOperation,
    Over,
    Relation,
    call,
    children,
    difference,
    number,
    walk,
)
from ...notation.typed import conjuncts
from ..models.symbols import name_of
from .definiteness import Grade
from .knowledge import is_call, outer_square
from .restatements import new_vector
from .shapes import Shape
from .translator import Translator
from .words import Untranslatable, WordSum, replaced


class Goals:
    def __init__(self, translator: Translator, taken: set[str]) -> None:
        self.translator, self.shapes, self.taken = translator, translator.shapes, taken

    def of(self, event: Expr) -> Expr:
        """An event about numbers that implies this one."""
        translator = self.translator
        match event:
            case Compound(Connective.AND, parts):
                goals = [goal for part in parts for goal in conjuncts(self.of(part))]
                return goals[0] if len(goals) == 1 else Compound(Connective.AND, tuple(goals))
            case Over(Aggregate.FOR_ALL, body) if self.shapes.occur_in(body):
                with translator.under((*translator.scope, translator.range_of(event))):
                    conditions = tuple(map(translator.scalar, event.conditions))
                    return replace(event, body=self.of(body), conditions=conditions)
            case Linear(LinearOperation.SEMIDEFINITE | LinearOperation.DEFINITE as kind, (left, right)):
                needed = Grade.DEFINITE if kind == LinearOperation.DEFINITE else Grade.SEMIDEFINITE
                if translator.definiteness.of_excess(left, right) >= needed:
                    return Compound(Connective.AND, ())
                return self._by_quadratic_forms(left, right, needed)
            case Relation(left, "==", right) if self.shapes.of(difference(left, right)) != Shape.NUMBER:
                return self.of(Compound(Connective.AND, tuple(_all_zero(self._gap(left, right)))))
        return translator.scalar(event)

    def _by_quadratic_forms(self, left: Expr, right: Expr, needed: Grade) -> Expr:
        """A symmetric matrix is semidefinite if zᵀ·M·z >= 0 for a z of which nothing is known."""
        gap = self.translator.form(difference(left, right))
        if (
            needed == Grade.DEFINITE
            or gap.shape != Shape.SQUARE
            or not self._is_symmetric(difference(left, right))
        ):
            raise Untranslatable
        z = new_vector(self.taken, self.translator.knowledge)
        value = Linear(LinearOperation.INNER, (z, call("*", gap.written, z)))
        return self.translator.scalar(Relation(value, ">=", number(0)))

    def _is_symmetric(self, matrix: Expr) -> bool:
        if (form := self.translator.form(matrix)) == form.transposed:
            return True
        if is_call(matrix, "+") or is_call(matrix, "neg"):
            return all(map(self._is_symmetric, children(matrix)))
        # Multiplied out, the outer square of a sum has its two indices in one order.
        square = outer_square(matrix)
        return bool(square and all(self.shapes.of(own) == Shape.NUMBER for own in square[0]))

    def _gap(self, left: Expr, right: Expr) -> WordSum:
        """The difference of two vectors or matrices, with the context's equations put in if that ends it."""
        translator, gap = self.translator, difference(left, right)
        plain = translator.form(gap)
        drafts = [gap]
        with suppress(Untranslatable):
            if plain.summands and translator.is_zero(self._without_inverses(gap)):
                return WordSum(plain.shape, ())
        for draft in drafts if plain.summands else ():
            for symbol in dict.fromkeys(node for node in walk(draft) if name_of(node) in self.shapes.of_name):
                known = translator.definiteness.known_of(symbol)
                values = [said for said, is_equation in known if is_equation and said.left == symbol]
                for said in (*values, *(said for said, _ in translator.knowledge.solved_for(symbol))):
                    if len(drafts) < 12:
                        translator.used.append(said.entry)
                        drafts.append(replaced(draft, symbol, said.right))
                        with suppress(Untranslatable):
                            if not (form := translator.form(drafts[-1])).summands:
                                return form
        return plain

    def _without_inverses(self, gap: Expr) -> WordSum:
        """V·gap, which is 0 only if the gap is, with V⁻¹ cancelled before V is written out."""
        translator = self.translator
        form = translator.form(self._with_vectors_written_out(gap))
        firsts = (summand.word[0] for summand, _ in form.summands if summand.word)
        for matrix in dict.fromkeys(own.base for own in firsts if own.power == -1 and name_of(own.base)):
            cleared = translator.times(translator.form(matrix), form)
            for said, is_equation in translator.definiteness.known_of(matrix) if cleared.summands else ():
                if is_equation and said.left == matrix:
                    translator.used.append(said.entry)
                    return translator.form(replaced(cleared.written, matrix, said.right))
        raise Untranslatable

    def _with_vectors_written_out(self, term: Expr) -> Expr:
        for said in self.translator.knowledge.equations:
            if not said.scope and self.shapes.of(said.left) == Shape.COLUMN and said.left in walk(term):
                self.translator.used.append(said.entry)
                term = replaced(term, said.left, said.right)
        return term


def _all_zero(gap: WordSum) -> Iterator[Expr]:
    """That the coefficient of each product is 0, which makes the whole 0."""
    if any(summand.sums for summand in gap.coefficients):
        raise Untranslatable
    return (Relation(total, "==", number(0)) for total in gap.coefficients.values())
