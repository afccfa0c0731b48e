"""What the way a step is written implies: that limits are whole, and which indices are arms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from ...notation.names import letter_of
from ...notation.text import to_text
from ...notation.tree import (
    INTEGERS,
    Aggregate,
    Binder,
    Compound,
    Connective,
    Expr,
    Indexed,
    Member,
    Over,
    Relation,
    Variable,
    children,
    integer_range,
    variables,
    walk,
)
from ..algebra.polynomials import ONE, ZERO, expanded
from ..algebra.shapes import Symbol, families, members
from ..algebra.sorts import ARM_NAMES
from ..algebra.spans import ARMS, Span
from ..context import Definition, Entry
from .derivation import convention

_ARM_COUNTS = tuple(map(Variable, "KkNM"))


def whole_limits(terms: Sequence[Expr]) -> Iterator[Entry]:
    """To write a sum up to T is to take T for an integer."""
    sums = (
        node for term in terms for node in walk(term) if isinstance(node, Binder) and node.operator == "Sum"
    )
    free = variables(*terms)
    for limit in dict.fromkeys(limit for node in sums for limit in node.limits):
        parts = expanded(limit)
        symbols = [monomial[0][0] for monomial in parts if len(monomial) == 1 and monomial[0][1] == 1]
        if all(abs(weight) == 1 or not own for own, weight in parts.items()) and len(symbols) >= len(
            parts
        ) - (() in parts):
            for symbol in (
                own
                for own in symbols
                if isinstance(own, Indexed) or (isinstance(own, Variable) and own.name in free)
            ):
                claim = for_all(Member(symbol, INTEGERS), variables(*children(symbol)))
                yield convention(claim, f"{to_text(symbol)} is an integer, as a limit of a sum")


def forward_limits(statement: Expr, entries: Sequence[Entry]) -> Iterator[Entry]:
    """To write a sum from 1 to a symbol of which nothing is said is to take that for a count."""
    ranged = {
        side for entry in entries if isinstance(entry.content, Relation) for side in children(entry.content)
    }
    defined = {
        getattr(own.content.symbol, "name", "") for own in entries if isinstance(own.content, Definition)
    }
    for node in (node for node in walk(statement) if isinstance(node, Binder) and node.operator == "Sum"):
        first, last = node.limits
        is_free = (
            isinstance(last, Symbol)
            and last.name not in defined
            and set(variables(last)) <= set(variables(statement))
        )
        if first in (ZERO, ONE) and is_free and last not in ranged:
            yield convention(Relation(last, ">=", ZERO), f"{to_text(last)} >= 0, as the end of a sum")


def arms_counted(term: Expr, index: str) -> Iterator[Indexed]:
    """A_t, if the term is N_{A_t}(t) or the like, for that index t."""
    indices = term.indices if isinstance(term, Indexed) and len(term.indices) == 2 else ()
    for arm in (own for own in indices if isinstance(own, Indexed) and letter_of(own) in ARM_NAMES):
        yield from [arm] * all(variables(own) == (index,) for own in indices)


def _among(arm: Expr, last: Variable) -> Entry:
    within = Compound(Connective.AND, Span(INTEGERS, ONE, last).conditions(arm))
    return convention(for_all(within, variables(arm)), f"{to_text(arm)} is one of 1, ..., {last.name}")


def played_arms(terms: Sequence[Expr]) -> Iterator[Entry]:
    """To sum 1{A_t = a} over all the arms a is to take A_t for one of them. So is N_{A_t}(t) beside K."""
    for total in (node for term in terms for node in walk(term) if isinstance(node, Binder)):
        counted = (arm for node in walk(total.body) for arm in arms_counted(node, total.variable))
        yield from (_among(arm, _ARM_COUNTS[0]) for arm in counted if "K" in variables(*terms))
        first, *rest = total.limits
        if (
            total.operator == "Sum"
            and first == ONE
            and isinstance(last := rest[0], Variable)
            and last in _ARM_COUNTS
        ):
            sides = (
                children(node)
                for node in walk(total.body)
                if isinstance(node, Relation) and node.operator == "=="
            )
            for arm in (side for pair in sides if Variable(total.variable) in pair for side in pair):
                if (
                    isinstance(arm, Indexed)
                    and letter_of(arm) in ARM_NAMES
                    and total.variable not in variables(arm)
                ):
                    yield _among(arm, last)


def chosen_arms(statement: Expr, entries: Sequence[Entry]) -> Iterator[Entry]:
    """To set w_j beside the sum of w_i over all the arms is to take j for one of them."""
    values = [entry.content for entry in entries if isinstance(entry.content, Definition)]
    terms = [statement, *(own.value for own in values if families(own.symbol) & families(statement))]
    said = [entry.content for entry in entries if isinstance(entry.content, Relation)]
    ranged = {own.left if own.operator[0] == "<" else own.right for own in said}
    # Any floor but the first arm is a range of the author's own.
    orders = [own.ascending for own in said]
    ranged |= {
        high for (low, high), own in zip(orders, said, strict=True) if own.operator[0] in "<>" and low != ONE
    }
    free = {name for name in variables(statement) if name.partition("_")[0] in (*ARM_NAMES, "j", "b")}
    for total in (node for term in terms for node in walk(term) if isinstance(node, Binder)):
        if total.operator != "Sum" or total.limits[0] != ONE or total.limits[1] not in _ARM_COUNTS:
            continue
        for summed, member in product(members(total.body), members(statement)):
            for index, arm in zip(summed.indices, member.indices, strict=False):
                is_free = (
                    isinstance(arm, Variable) and arm.name in free and arm not in (*ranged, *total.limits)
                )
                if summed.name == member.name and index == Variable(total.variable) and is_free:
                    within = Compound(Connective.AND, Span(INTEGERS, *total.limits).conditions(arm))
                    yield convention(within, f"{to_text(arm)} is one of 1, ..., {to_text(total.limits[1])}")


def for_all(claim: Expr, names: Sequence[str]) -> Expr:
    for name in names:
        claim = Over(Aggregate.FOR_ALL, claim, name)
    return claim


def arms_of(terms: Sequence[Expr]) -> Span:
    """An index with no range runs over 1, ..., K where others do, or where the first term has a K."""
    ends = (ONE, Variable("K"))
    if "K" in variables(terms[0]):
        return Span(INTEGERS, *ends)
    for node in (node for term in terms for node in walk(term)):
        if (isinstance(node, Binder) and node.limits == ends) or (
            isinstance(node, Over) and integer_range(node) == ends
        ):
            return Span(INTEGERS, *ends)
    return Span(ARMS)
