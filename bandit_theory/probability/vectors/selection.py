"""Small choices among the facts on vectors, since the prover of numbers drowns in many."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ...notation.tree import (
    Aggregate,
    Binder,
    Call,
    Expr,
    Indexed,
    Member,
    Over,
    Relation,
    Variable,
    children,
    map_children,
    number,
    substitute,
    variables,
    walk,
)
from ..context import Entry
from ..models.certificate import certify
from ..models.search import ModelSearch
from ..models.theory import Theory
from .knowledge import is_call

_RUNNING = Variable("#")
_WORK, _LONGEST = 40_000, number(5)
_TELLING = ("Min", "log", "**")


def choices(facts: Sequence[Expr], stated: Sequence[Expr], names: Collection[str]) -> Iterator[list[Expr]]:
    """Those about the unknowns of `stated` alone; then about one more each; then about any.

    A new unknown must join two facts. Its sign counts as one only beside an equation.
    """
    present = {own for term in stated for own in _unknowns(term, names)}
    new = {
        fact: {own for own in _unknowns(fact, names) if present.isdisjoint((own, _at_any_index(own)))}
        for fact in facts
    }
    kinds = {_kind(node) for term in stated for node in walk(term) if isinstance(node, Binder | Over)}
    # With no sum to bound, what is said of each round can reach a determinant only through its product.
    if not any(isinstance(node, Binder) for term in stated for node in walk(term)):
        products = (
            (fact, total) for fact in facts if (total := _bounded_total(fact)) and _is_a_product(total)
        )
        kinds |= {_kind(total) for fact, total in products if not new[fact]}
    fitting = [fact for fact in facts if (total := _bounded_total(fact)) is None or _kind(total) in kinds]
    relations = {fact: own for fact in facts if isinstance(own := _conclusion(fact), Relation)}
    signs = {fact for fact, own in relations.items() if own.right == number(0)}
    equations = {fact for fact, own in relations.items() if own.operator == "=="}
    for most in (0, 1, len(names) + 2):
        if most > 1:
            # Added up, a fact on each round may telescope to members that the step has.
            families = set(map(_at_any_index, present))
            for fact in (fact for fact in facts if isinstance(fact, Over)):
                new[fact] = {own for own in new[fact] if _at_any_index(own) not in families}
        kept = [fact for fact in (fitting if most < 2 else facts) if len(new[fact]) <= most]
        while True:
            links = Counter(own for fact in kept for own in new[fact] if fact not in signs)
            signed = {own for fact in kept for own in new[fact] if fact in signs}
            needed = {
                fact: 1 if fact in signs or (fact in equations and new[fact] <= signed) else 2
                for fact in kept
            }
            fewer = [fact for fact in kept if all(links[own] >= needed[fact] for own in new[fact])]
            if fewer == kept:
                break
            kept = fewer
        yield kept


def equations_and_signs(facts: Sequence[Expr]) -> list[Expr]:
    """All that is needed to complete a square."""
    relations = ((fact, own) for fact in facts if isinstance(own := _conclusion(fact), Relation))
    return [fact for fact, own in relations if own.operator == "==" or own.right == number(0)]


def signs(facts: Sequence[Expr]) -> list[Expr]:
    return [
        fact for fact in facts if isinstance(own := _conclusion(fact), Relation) and own.right == number(0)
    ]


def are_too_few(entries: Sequence[Entry], goal: Expr) -> bool:
    """Whether a small model of these facts breaks the goal. That is far quicker than a search that fails."""
    # A long sequence is checked only in part, and would break a goal that does follow.
    short = [
        replace(entry, content=Relation(entry.content.element, "<=", _LONGEST))
        for entry in entries
        if isinstance(entry.content, Member) and isinstance(entry.content.element, Variable)
    ]
    found = ModelSearch(Theory(goal, (*entries, *short))).counterexamples(goal, _WORK)
    return any(certify(values, goal) for values in islice(found, 3))


def potentials(facts: Sequence[Expr]) -> list[Expr]:
    """Those on Σ log(1 + width²), with which any other sum over the widths may be compared term by term."""
    return [fact for fact in facts if (total := _bounded_total(fact)) and is_call(total.body, "log")]


def _conclusion(fact: Expr) -> Expr:
    return _conclusion(fact.body) if isinstance(fact, Over) else fact


def _bounded_total(fact: Expr) -> Binder | Over | None:
    """The sum or the product that a fact is about, if it begins with one."""
    while isinstance(fact, Relation) or is_call(fact, "*"):
        fact = children(fact)[0]
    is_total = isinstance(fact, Binder) or _is_a_product(fact)
    return fact if is_total and isinstance(fact, Binder | Over) else None


def _is_a_product(term: Expr) -> bool:
    return isinstance(term, Over) and term.aggregate == Aggregate.PRODUCT


def _kind(total: Binder | Over) -> tuple[bool, frozenset[str]]:
    """Tells the sum of squares from that of their logarithms, or of the norms themselves."""
    calls = (node for node in walk(total.body) if isinstance(node, Call) and node.function in _TELLING)
    return _is_a_product(total), frozenset(own.function for own in calls if total.variable in variables(own))


def _unknowns(term: Expr, names: Collection[str], bound: frozenset[str] = frozenset()) -> Iterator[Expr]:
    """The norms and the like. All indices that run look alike."""
    if isinstance(term, Variable | Indexed) and term.name in names:
        yield substitute(term, dict.fromkeys(bound, _RUNNING))
        return
    inner = bound | {term.variable} if isinstance(term, Binder | Over) else bound
    yield from (own for part in children(term) for own in _unknowns(part, names, inner))


def _at_any_index(unknown: Expr) -> Expr:
    return map_children(unknown, lambda _: _RUNNING)
