"""Hands a goal to the scalar prover, with each term that it cannot read made a variable."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from ...findings.finding import Trust
from ...notation.problem import Problem
from ...notation.text import flat_name
from ...notation.tree import (
    INFINITY,
    INTEGERS,
    MINUS_INFINITY,
    Binder,
    Call,
    Constant,
    Expr,
    Indexed,
    Member,
    Number,
    Over,
    Relation,
    Variable,
    children,
    map_children,
    number,
    opposite,
    variables,
    walk,
)
from ..algebra.events import order
from ..algebra.polynomials import divided, gap_of, linear_in, value_of
from ..algebra.shapes import (
    Symbol,
    atoms,
    free_names,
    is_linear,
    is_operator,
    is_own,
    is_sum,
    is_whole,
    operators,
    unknowns,
)
from ..algebra.spans import Span
from ..context import Entry
from .derivation import Derivation, Lettering
from .solver import Budget

if TYPE_CHECKING:
    from ...proving.prover import ScalarProver

_MOST_DEFINITIONS, _MOST_FACTS, _MOST_STEPS = 3, 14, 3000
_UNITS_PER_FACT, _UNITS_PER_STEP = 2, 6


def is_closed(term: Expr, bound: frozenset[str] = frozenset()) -> bool:
    """Whether the scalar prover can follow how the term depends on its bound variables."""
    if isinstance(term, Over) and not (term.conditions and isinstance(term.conditions[0], Member)):
        return False
    if isinstance(term, Binder) or (is_sum(term) and Span.of(term).collection == INTEGERS):
        ends = term.limits if isinstance(term, Binder) else Span.of(term).terms[1:]
        return all(is_closed(part, bound | {term.variable}) for part in (term.body, *ends))
    if isinstance(term, Call | Variable | Number | Constant):
        return all(is_closed(part, bound) for part in children(term))
    return bool(bound) and not free_names(term) & bound


def named_by(claim: Expr) -> Expr | None:
    return found[0] if (found := definition_in(claim)) else None


@lru_cache(maxsize=1 << 10)
def definition_in(claim: Expr) -> tuple[Expr, Expr] | None:
    """The symbol that an equation can be solved for, as u in `u + 1 == ceiling(x)`, and its value."""
    if not isinstance(claim, Relation) or claim.operator != "==":
        return None
    gap = gap_of(claim)
    for atom in reversed(atoms(claim)):
        line = linear_in(gap, atom) if isinstance(atom, Symbol) else None
        if line and (slope := value_of(line[0])) and atom not in atoms(line[1]):
            return atom, divided(line[1], number(-slope))
    return None


def numbers_in(*terms: Expr) -> frozenset[Expr]:
    """The unknowns, with those inside the sums that the scalar prover reads, and without mere indices."""
    found: set[Expr] = set()
    for term in terms:
        if isinstance(term, Over | Binder) and is_closed(term):
            found |= numbers_in(*children(term)) - {Variable(term.variable)}
        else:
            found |= {term} if isinstance(term, Symbol) or is_operator(term) else numbers_in(*children(term))
    return frozenset(found)


def choices_of_facts(goal: Expr, claims: Sequence[Expr]) -> list[list[Expr]]:
    """Small choices first, since a fact that the scalar prover does not need can lead it astray."""
    plain: list[Expr] = [
        claim
        for claim in claims
        if isinstance(claim, Relation) or (isinstance(claim, Member) and claim.collection == INTEGERS)
    ]
    plain = [claim for claim in plain if set(operators(claim)) <= set(operators(goal))]
    strict = {
        frozenset(children(claim)) for claim in plain if isinstance(claim, Relation) and claim.operator == "<"
    }
    plain = [
        claim
        for claim in plain
        if not (
            isinstance(claim, Relation) and claim.operator == "!=" and frozenset(children(claim)) in strict
        )
    ]
    definitions: list[Expr] = []
    for _ in range(_MOST_DEFINITIONS):
        reached = numbers_in(goal, *definitions)
        definitions = [claim for claim in plain if named_by(claim) in reached]

    def about(*terms: Expr, is_wanted: Callable[[Expr], bool]) -> list[Expr]:
        return [
            claim
            for claim in plain
            if claim in terms or (is_wanted(claim) and numbers_in(claim) <= numbers_in(*terms))
        ]

    lopsided = numbers_in(*children(goal)[:1]) ^ numbers_in(*children(goal)[1:])
    needs_definitions = getattr(goal, "operator", "") == "==" and lopsided & set(map(named_by, definitions))
    choices = [] if needs_definitions else [about(goal, is_wanted=is_linear)]
    choices += [
        *(
            about(goal, own, is_wanted=is_linear)
            for own in definitions[:_MOST_DEFINITIONS]
            if named_by(own) in numbers_in(goal)
        ),
        about(goal, *definitions, is_wanted=is_linear),
        about(goal, is_wanted=lambda _: True),
        plain,
    ]
    return [choice[:_MOST_FACTS] for place, choice in enumerate(choices) if choice not in choices[:place]]


def unsigned(goal: Expr, claims: Sequence[Expr]) -> list[Expr]:
    """The unknowns that none of the facts bounds from below by a number, or defines."""
    bounded = {claim.right for claim in claims if isinstance(claim, Relation) and not unknowns(claim.left)}
    return sorted(numbers_in(goal, *claims) - bounded - set(map(named_by, claims)), key=order)


class _Abstraction:
    def __init__(self, terms: Sequence[Expr]) -> None:
        self._letters = Lettering(*terms)
        self._taken = {node.name for term in terms for node in walk(term) if isinstance(node, Variable)}
        self.names: dict[Expr, Variable] = {}

    def __call__(self, term: Expr) -> Expr:
        if isinstance(term, Variable) and not is_own(term):
            return term
        if isinstance(term, Call | Number | Constant | Relation):
            return map_children(term, self)
        if isinstance(term, Binder) and is_closed(term):
            return map_children(term, self)
        if isinstance(term, Over) and is_closed(term):
            span, index = Span.of(term), self._named(Variable(term.variable))
            ends = (self(span.low or MINUS_INFINITY), self(span.high or INFINITY))
            return Binder("Sum", self(term.body), index.name, ends)
        return self._named(term)

    def _named(self, term: Expr) -> Variable:
        if term not in self.names:
            spelled = self._letters.spelled(term)
            name = flat_name(spelled) if isinstance(spelled, Variable | Indexed) else type(term).__name__
            name = name if name.isidentifier() else "term"
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self.names[term] = Variable(name)
        return self.names[term]


def _is_a_step(fact: Derivation) -> bool:
    return any(entry.origin.kind == Trust.STEP for entry in fact.entries())


class Scalars:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.needed: set[Entry] = set()
        """The entries that the step's proof will list in any case, so that none is worth doing without."""

    @cached_property
    def prover(self) -> ScalarProver:
        from ...proving.prover import ScalarProver  # It brings in sympy, which many steps do not need.

        return ScalarProver(_MOST_STEPS)

    def show(self, goal: Relation, facts: Sequence[Derivation], steps: int) -> tuple[Derivation | None, bool]:
        """A proof from relations and facts that a term is an integer, and whether the steps ran out."""
        plain = _Abstraction([goal, *(fact.claim for fact in facts)])
        link = map_children(goal, plain)
        given = {map_children(fact.claim, plain): fact for fact in facts if isinstance(fact.claim, Relation)}
        used = variables(link, *given)
        whole = {plain(fact.claim.element): fact for fact in facts if isinstance(fact.claim, Member)}
        whole = {
            name: fact for name, fact in whole.items() if isinstance(name, Variable) and name.name in used
        }
        integers = [
            *whole,
            *(name for term, name in plain.names.items() if is_whole(term) and name.name in used),
        ]
        problem = Problem((link,), tuple(given), variables(*integers))
        self._budget.check()
        self._budget.spend(_UNITS_PER_FACT * (2 + len(given)))
        before = self.prover.steps_left
        attempt = self.prover.prove(problem, steps)
        self._budget.left -= _UNITS_PER_STEP * (before - self.prover.steps_left)
        if not attempt.steps:
            return None, attempt.ran_out
        for entry in dict.fromkeys(own for fact in reversed(given.values()) for own in fact.entries()):
            kept = tuple(own for own in attempt.used if entry not in given[own].entries())
            if entry not in self.needed and kept != attempt.used:
                fewer = self.prover.prove(replace(problem, given=kept), attempt.effort + 2)
                attempt = fewer if fewer.steps else attempt
        # The scalar prover takes its hypotheses to be defined. An instance that is not would prove anything.
        is_placed = any(given[own].rule == "instantiation" for own in attempt.used)
        absurd = Problem((Relation(number(1), "==", number(0)),), attempt.used, problem.integers)
        if is_placed and self.prover.prove(absurd, attempt.effort + 2).steps:
            return None, False
        # So would an earlier step that is false for every value.
        for own in (own for own in attempt.used if own.operator != "==" and _is_a_step(given[own])):
            others = tuple(other for other in given if other != own)
            denial = Problem((opposite(own),), others, problem.integers)
            if self.prover.prove(denial, steps).steps:
                return None, False
        named = variables(link, *attempt.used)
        parts = [given[relation] for relation in attempt.used]
        parts += [fact for name, fact in whole.items() if variables(name)[0] in named]
        return Derivation(goal, attempt.method, tuple(parts), lines=attempt.steps[1:]), False
