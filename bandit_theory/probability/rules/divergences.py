"""What a KL divergence between two measures allows their averages to differ by."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from ...findings.finding import Premise, Trust
from ...notation.text import to_text
from ...notation.tree import (
    Expectation,
    Expr,
    Indexed,
    Operator,
    Probability,
    Relation,
    call,
    children,
    number,
)
from ..algebra.events import negation
from ..algebra.polynomials import ONE, ZERO, is_call, linear_in, minus, plus, times
from ..algebra.shapes import (
    Average,
    atoms,
    integrand,
    is_distance,
    is_divergence,
    is_variation,
    members,
    operators,
    replaced,
)
from ..engine.derivation import TRIVIAL, Derivation, follows
from ..engine.knowledge import Situation
from ..engine.reasoner import Reasoner, Request, bound_of
from ..engine.scalars import definition_in
from .laws import fixed_bound

_LAW = re.compile(r"(\\math\w+\{[PQ]\}|(?P<plain>P))_\{#(,#)*\}")
_INSTANCE = re.compile(r"0|(nu|theta|lambda)(_prime|_tilde)?")
_UNIT: tuple[tuple[Operator, Expr], ...] = ((">=", ZERO), ("<=", ONE))
_HALF = number(Fraction(1, 2))
_PINSKER = Premise(
    Trust.LEMMA, "Pinsker's inequality: |E[X; P] - E[X; Q]| <= (b - a)*sqrt(KL(P, Q)/2), for X in [a, b]"
)
_PINSKER_IN_VARIATION = Premise(
    Trust.LEMMA, "Pinsker's inequality: TV(P, Q) <= sqrt(KL(P, Q)/2), where TV is the greatest |P(A) - Q(A)|"
)
_BY_THE_VARIATION = Premise(
    Trust.LEMMA, "the meaning of total variation: |E[X; P] - E[X; Q]| <= (b - a)*TV(P, Q), for X in [a, b]"
)
_DATA_PROCESSING = Premise(
    Trust.LEMMA, "the data-processing inequality: KL(P, Q) >= kl(E[X; P], E[X; Q]), for X in [0, 1]"
)
_BRETAGNOLLE_HUBER = Premise(
    Trust.LEMMA, "the Bretagnolle-Huber inequality: P(A) + Q(not A) >= exp(-KL(P, Q))/2"
)


def by_a_divergence(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """Both bounds hold with the divergence either way round."""
    mean = request.atom
    if not isinstance(mean, Average) or mean.given or not mean.measure:
        return
    terms = (request.goal, *(fact.claim for fact in reasoner.knowledge.facts))
    distances = (own for term in terms for own in members(term) if is_distance(own))
    for divergence in dict.fromkeys(distances):
        measures = _measures(divergence)
        if mean.measure not in measures or len(set(measures) - {()}) != 2:
            continue
        other = replace(mean, measure=measures[measures[0] == mean.measure])
        if isinstance(other, Probability) and not request.is_upper and is_divergence(divergence):
            opposite = replace(other, event=negation(other.event))
            floor = minus(times(_HALF, call("exp", minus(ZERO, divergence))), opposite)
            yield _by(_BRETAGNOLLE_HUBER, Relation(mean, ">=", reasoner.normal.term(floor)))
        width, ends = _width(reasoner, request)
        lemma = _BY_THE_VARIATION if is_variation(divergence) else _PINSKER
        reach = times(
            width, divergence if is_variation(divergence) else call("sqrt", times(_HALF, divergence))
        )
        bound = plus(other, reach) if request.is_upper else minus(other, reach)
        yield _by(lemma, Relation(mean, request.operator, reasoner.normal.term(bound)), *ends)


def by_a_statistic(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """KL(P, Q) is at least kl of the two means of one variable in [0, 1], and at least 2 TV(P, Q)**2."""
    for divergence in filter(is_divergence, members(goal)):
        for other in atoms(goal):
            lemma = _of_two_means(reasoner, divergence, other, here) if is_call(other, "kl") else None
            if is_variation(other) and set(other.indices) == set(divergence.indices):
                reach = reasoner.normal.term(call("sqrt", times(_HALF, divergence)))
                lemma = _by(_PINSKER_IN_VARIATION, Relation(other, "<=", reach))
            if lemma and (proof := reasoner.at_once(goal, here, [lemma])):
                return proof
    return None


def _of_two_means(
    reasoner: Reasoner, divergence: Indexed, binary: Expr, here: Situation
) -> Derivation | None:
    """For kl(p, q), where p and q are the same line in the mean of X under each measure."""
    (p, p_is), (q, q_is) = (_as_a_mean(reasoner, part, here) for part in children(binary))
    first, second = _measures(divergence)
    mean, *more = operators(p) or [ONE]
    if more or not (isinstance(mean, Average) and first and second) or mean.given or mean.measure != first:
        return None
    line = linear_in(p, mean)
    if not line or operators(line[0]) or not all(map(reasoner.sorts.is_constant, line)):
        return None
    other, statistic = (
        reasoner.normal.term(replaced(p, {mean: own}))
        for own in (replace(mean, measure=second), integrand(mean))
    )
    ends = (reasoner.holds(statistic, sign, end, reasoner.enter(mean, here)) for sign, end in _UNIT)
    return (
        _by(_DATA_PROCESSING, Relation(binary, "<=", divergence), p_is, q_is, *ends) if other == q else None
    )


def _as_a_mean(reasoner: Reasoner, term: Expr, here: Situation) -> tuple[Expr, Derivation]:
    """The average that a name stands for, and why. Any other term stands for itself."""
    for fact in reasoner.knowledge.near([term], here, 1):
        if (found := definition_in(fact.claim)) and found[0] == term and operators(found[1]):
            return found[1], fact
    return term, TRIVIAL


def _measures(distance: Indexed) -> list[tuple[Expr, ...]]:
    r"""The ν of each `\mathbb{P}_\nu`. A plain `P_a` is more often the law of one arm, unlike `P_0`."""
    laws = [_LAW.fullmatch(getattr(law, "name", "")) for law in distance.indices]
    marks = (to_text(own) for law in distance.indices for own in children(law))
    has_an_instance = any(map(_INSTANCE.fullmatch, marks))
    return [
        children(law) if found and (has_an_instance or not found["plain"]) else ()
        for law, found in zip(distance.indices, laws, strict=True)
    ]


def _width(reasoner: Reasoner, request: Request) -> tuple[Expr, list[Derivation | None]]:
    """Of a range in which what is averaged lies."""
    if not isinstance(mean := request.atom, Expectation):
        return ONE, []
    inside = reasoner.enter(mean, request.here)
    low, high = (fixed_bound(reasoner, mean.body, is_upper, inside) for is_upper in (False, True))
    return (minus(bound_of(high), bound_of(low)) if low and high else ONE), [low, high]


def _by(lemma: Premise, claim: Relation, *parts: Derivation | None) -> Derivation | None:
    return follows(claim, lemma.text.partition(":")[0], *parts, lemma=lemma)
