"""Collects instances of the table of facts. Translating one checks that its matrices are as it needs them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from ...findings.finding import Premise
from ...notation.tree import (
    Binder,
    Call,
    Expr,
    Indexed,
    Linear,
    LinearOperation,
    Over,
    Relation,
    children,
    number,
    substitute,
    variables,
    walk,
)
from ...notation.typed import conjuncts
from ..context import Entry
from ..models.symbols import name_of, terms_of
from .atoms import inner_products
from .definiteness import Grade
from .knowledge import Said, Scope, closed, is_call
from .lemmas import LinearLemma
from .shapes import Shape
from .translator import Translator
from .words import Untranslatable

Needs = Sequence[Entry | Premise]
_MOST_FACTS = 120


class KnownOrder(NamedTuple):
    """`larger` − `smaller` is semidefinite."""

    larger: Expr
    smaller: Expr
    grade: Grade
    """Of the smaller."""
    needs: Needs

    @property
    def roles(self) -> dict[str, Expr]:
        return {"V": self.larger, "W": self.smaller}


class Ledger:
    def __init__(self, translator: Translator, step: Expr) -> None:
        self.translator, self.definiteness, self.step = translator, translator.definiteness, step
        self.facts: dict[Expr, tuple[Premise, Needs]] = {}
        """In numbers, each with its source and what it rests on."""

    @contextmanager
    def trying(self, scope: Scope, needs: Needs = ()) -> Iterator[None]:
        """The block ends quietly at a term that does not translate. `used` gathers what it rests on."""
        outer, self.translator.used = self.translator.used, list(needs)
        with suppress(Untranslatable), self.translator.under(scope):
            yield
        self.translator.used = outer

    def state(
        self, event: Expr, scope: Scope, source: Premise, needs: Needs = (), among: set[str] | None = None
    ) -> None:
        """With `among`, only if it has an inner product, and none but those."""
        translator, terms = self.translator, dict(self.translator.terms)
        with self.trying(scope, needs):
            fact = translator.scalar(event)
            is_idle = isinstance(fact, Relation) and fact.left == fact.right
            is_wanted = among is None or set() < inner_products(fact) <= among
            if is_wanted and not is_idle and len(self.facts) < _MOST_FACTS:
                for part in conjuncts(fact):
                    self.facts.setdefault(closed(part, scope), (source, translator.used))
                return
        translator.terms = terms

    def add(
        self,
        lemma: LinearLemma,
        scope: Scope,
        roles: Mapping[str, Expr],
        needs: Needs = (),
        among: set[str] | None = None,
    ) -> None:
        self.state(substitute(lemma.pattern, roles), scope, lemma.premise, needs, among)

    def where_semidefinite(self, lemma: LinearLemma, scope: Scope, roles: Mapping[str, Expr]) -> None:
        with self.trying(scope):
            if all(self.grade(roles[name]) for name in "VW" if name in roles):
                self.add(lemma, scope, roles, self.translator.used)

    def grade(self, matrix: Expr) -> Grade:
        return self.definiteness.of(self.translator.form(matrix))

    def has(self, operation: LinearOperation) -> bool:
        return any(is_linear(node, operation) for node in walk(self.step))

    def knows(self, operation: LinearOperation) -> bool:
        """Whether the step or a hypothesis has one."""
        return any(is_linear(node, operation) for node in self._stated)

    @cached_property
    def _stated(self) -> list[Expr]:
        terms = (term for entry in self.translator.knowledge.entries for term in terms_of(entry.content))
        return list(dict.fromkeys(node for term in (self.step, *terms) for node in walk(term)))

    @property
    def names_index_zero(self) -> bool:
        """Otherwise a recurrence with no range starts at 1."""
        return any(isinstance(node, Indexed) and node.indices == (number(0),) for node in self._stated)

    @cached_property
    def squared(self) -> list[Expr]:
        """Each A for which the step or a hypothesis has trace(A·Aᵀ), in some spelling."""
        found = []
        for node in self._stated:
            match node:
                case Linear(LinearOperation.TRACE, (Call("*", (one, other)),)):
                    for matrix, twin in ((one, other), (other, one)):
                        found += [matrix] * (twin == Linear(LinearOperation.TRANSPOSE, (matrix,)))
        is_square = self.translator.shapes.of
        return [own for own in dict.fromkeys(found) if is_square(own) == Shape.SQUARE]

    def symbols_in(self, term: Expr) -> list[Expr]:
        """The vectors and matrices whose indices are not bound in the term."""
        bound = {node.variable for node in walk(term) if isinstance(node, Binder | Over)}
        symbols = (node for node in walk(term) if name_of(node) in self.translator.shapes.of_name)
        return [symbol for symbol in dict.fromkeys(symbols) if bound.isdisjoint(variables(symbol))]

    def known_of(self, symbol: Expr, scope: Scope) -> list[tuple[Said, bool, Needs]]:
        """What the context says of it, whether that is an equation, and what it rests on."""
        found: list[tuple[Said, bool, Needs]] = []
        with self.trying(scope):
            for said, is_equation in self.definiteness.known_of(symbol):
                found.append((said, is_equation, [*self.translator.used, said.entry]))
        return found

    def values_of(self, symbol: Expr, scope: Scope) -> list[tuple[Said, Needs]]:
        known = self.known_of(symbol, scope)
        return [(said, needs) for said, is_equation, needs in known if is_equation and said.left == symbol]

    def orders(self, term: Expr, scope: Scope) -> list[KnownOrder]:
        """Those that the context gives between a matrix of the term and another."""
        found, translator = [], self.translator
        for said, is_equation, needs in (
            k for own in self.symbols_in(term) for k in self.known_of(own, scope)
        ):
            parts = children(said.right) if is_call(said.right, "+") else ()
            for matrix in (each for each in (parts if is_equation else [said.right]) if each != number(0)):
                with self.trying(scope, needs):
                    if translator.shapes.of(said.left) != Shape.SQUARE:
                        continue
                    if is_equation and not self.definiteness.of_excess(said.right, matrix, 0):
                        continue
                    if (grade := self.grade(matrix)) or not is_equation:
                        found.append(KnownOrder(said.left, matrix, grade, translator.used))
        return found

    def level_of(self, matrix: Expr) -> Expr | None:
        """c, if the matrix is c·I with c > 0."""
        match list(self.translator.form(matrix).coefficients.items()):
            case [(summand, level)] if not summand.word and not summand.sums:
                return level if self.definiteness.meets(Relation(level, ">", number(0))) else None
        return None


def is_linear(term: Expr, *operations: LinearOperation) -> bool:
    return isinstance(term, Linear) and term.operation in operations


def joint(one: Scope, other: Scope) -> Scope:
    return one + tuple(outer for outer in other if outer.variable not in [own.variable for own in one])
