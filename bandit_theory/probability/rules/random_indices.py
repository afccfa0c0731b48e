"""Terms with a random index, such as the played arm or a number of pulls, by the values that it takes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...notation.tree import (
    INTEGERS,
    Expectation,
    Expr,
    Indexed,
    Indicator,
    Probability,
    Relation,
    call,
    children,
    map_children,
    walk,
)
from ..algebra.polynomials import ONE, ZERO
from ..algebra.shapes import Average, Symbol, atoms, average_like, free_names, is_sum
from ..algebra.spans import Span
from ..engine.derivation import Derivation, follows
from ..engine.knowledge import Situation
from ..engine.matching import head_of
from ..engine.reasoner import Reasoner, Request, bound_of
from .laws import fixed_bound
from .sums import with_conditions_apart


def _random_indices(reasoner: Reasoner, term: Expr) -> list[Expr]:
    """Those that stand outside every inner average, and hold no bound variable."""
    found = (own for node in _outside_averages(term) if isinstance(node, Indexed) for own in node.indices)
    return [
        own
        for own in dict.fromkeys(found)
        if (isinstance(own, Symbol) or is_sum(own)) and reasoner.sorts.may_vary(own)
        if free_names(own) <= free_names(term)
    ]


def _range_of(reasoner: Reasoner, index: Expr, here: Situation) -> tuple[Span, Derivation] | None:
    """Whole numbers from 1, or else from 0, up to a bound that is not random, among which the index lies."""
    last = fixed_bound(reasoner, index, True, here)
    for first in (ONE, ZERO) if last else ():
        assert last
        span = Span(INTEGERS, first, bound_of(last))
        if why := reasoner.meets(reasoner.normal.contains(span, index), here):
            return span, why
    return None


def by_the_draw(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """E[f(A)] is the sum over a of E[1{A = a} f(a)]. It is for an A whose law the context gives."""
    mean = request.atom
    if not isinstance(mean, Expectation):
        return
    for arm in _random_indices(reasoner, mean.body)[:1]:
        laws = (own for rule in reasoner.knowledge.universals for own in walk(rule.body))
        has_a_law = any(_is_a_law_of(own, arm) for own in laws)
        found = _range_of(reasoner, arm, reasoner.enter(mean, request.here)) if has_a_law else None
        if found:
            span, each = found[0], found[0].fresh_index(mean)
            term = call("*", Indicator(Relation(arm, "==", each)), _at(mean.body, arm, each))
            total = reasoner.normal.term(span.sum(average_like(mean, term), each))
            yield follows(Relation(mean, "==", total), "averaging over the draw", found[1])


def _is_a_law_of(node: Expr, arm: Expr) -> bool:
    event = node.event if isinstance(node, Probability) else None
    return isinstance(event, Relation) and event.operator == "==" and head_of(event.left) == head_of(arm)


def over_the_count(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """P(B(N)) is at most the sum of P(B(s)) over the values s of N."""
    chance = request.atom
    if not request.is_upper or not isinstance(chance, Probability) or not isinstance(chance.event, Relation):
        return
    inside = reasoner.enter(chance, request.here).assuming(chance.event)
    for count in _random_indices(reasoner, chance.event)[:1]:
        if found := _range_of(reasoner, count, inside):
            span, each = found[0], found[0].fresh_index(chance)
            term = replace(chance, event=_at(chance.event, count, each))
            total = reasoner.normal.term(span.sum(term, each))
            yield follows(Relation(chance, "<=", total), "a union bound", found[1])


def by_played_arm(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """f(J) is the sum over a of 1{J = a} f(a), for a range that holds J."""
    total, normal = request.atom, reasoner.normal
    if not is_sum(total) or not Span.of(total).is_finite:
        return
    index, inside = reasoner.open(total, request.here)
    body = normal.body_at(total, index)
    places = [own for node in _outside_averages(body) for own in _arm_places(node)]
    played = [
        own
        for own in places
        if isinstance(own, Indexed) and index in own.indices and free_names(own) <= free_names(body)
    ]
    ranges = [Span.of(peer) for peer in request.peers if is_sum(peer)]
    for arm in played[:1] if not with_conditions_apart(body)[0] else ():
        # With no sum to go by, it is worth it where the arm's own count is in the terms.
        is_counted = any(is_sum(own) and arm in walk(own) for own in atoms(body))
        if not ranges and is_counted and (found := _range_of(reasoner, arm, inside)):
            ranges = [found[0]]
        for span in (span for span in dict.fromkeys(ranges) if span.is_finite and span != Span.of(total)):
            each = span.fresh_index(total, index)
            term = call("*", Indicator(Relation(arm, "==", each)), _at(body, arm, each))
            claim = Relation(total, "==", normal.term(span.sum(Span.of(total).sum(term, index), each)))
            yield follows(
                claim, "sorting the terms by arm", reasoner.meets(normal.contains(span, arm), inside)
            )


def _outside_averages(term: Expr) -> Iterator[Expr]:
    if not isinstance(term, Average):
        yield term
        yield from (node for part in children(term) for node in _outside_averages(part))


def _arm_places(node: Expr) -> tuple[Expr, ...]:
    is_place = isinstance(node, Indexed) or (isinstance(node, Relation) and node.operator == "==")
    return children(node) if is_place else ()


def _at(term: Expr, old: Expr, new: Expr) -> Expr:
    """Inside a sum too, but not inside an average, where the term stands for all its outcomes."""
    if term == old:
        return new
    return term if isinstance(term, Average) else map_children(term, lambda part: _at(part, old, new))
