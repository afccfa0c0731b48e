"""What a KL divergence between two measures allows their averages to differ by."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from ...findings.finding import Premise, Trust
from ...notation.text import to_text
from ...notation.tree import Expectation, Expr, Probability, Relation, call, children, number
from ..algebra.events import negation
from ..algebra.polynomials import ONE, ZERO, minus, plus, times
from ..algebra.shapes import Average, is_divergence, members
from ..engine.derivation import Derivation, follows
from ..engine.reasoner import Reasoner, Request, bound_of
from .laws import fixed_bound

_INSTANCE = re.compile(r"(nu|theta|lambda)(_prime|_tilde)?")
_HALF = number(Fraction(1, 2))
_PINSKER = Premise(
    Trust.LEMMA, "Pinsker's inequality: |E[X; P] - E[X; Q]| <= (b - a)*sqrt(KL(P, Q)/2), for X in [a, b]"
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
    for divergence in dict.fromkeys(own for term in terms for own in members(term) if is_divergence(own)):
        measures = [_measure(law) for law in divergence.indices]
        if mean.measure not in measures or len(set(measures) - {()}) != 2:
            continue
        other = replace(mean, measure=measures[measures[0] == mean.measure])
        if isinstance(other, Probability) and not request.is_upper:
            opposite = replace(other, event=negation(other.event))
            floor = minus(times(_HALF, call("exp", minus(ZERO, divergence))), opposite)
            yield _by(_BRETAGNOLLE_HUBER, Relation(mean, ">=", reasoner.normal.term(floor)))
        width, ends = _width(reasoner, request)
        reach = times(width, call("sqrt", times(_HALF, divergence)))
        bound = plus(other, reach) if request.is_upper else minus(other, reach)
        yield _by(_PINSKER, Relation(mean, request.operator, reasoner.normal.term(bound)), *ends)


def _measure(law: Expr) -> tuple[Expr, ...]:
    r"""The ν of `\mathbb{P}_\nu` or `P_\nu`. A plain `P_a` is more often the law of one arm."""
    found = re.fullmatch(r"(\\math\w+\{[PQ]\}|(?P<plain>P))_\{#(,#)*\}", getattr(law, "name", ""))
    is_of_a_game = found and (
        not found["plain"] or all(map(_INSTANCE.fullmatch, map(to_text, children(law))))
    )
    return children(law) if is_of_a_game else ()


def _width(reasoner: Reasoner, request: Request) -> tuple[Expr, list[Derivation | None]]:
    """Of a range in which what is averaged lies."""
    if not isinstance(mean := request.atom, Expectation):
        return ONE, []
    inside = reasoner.enter(mean, request.here)
    low, high = (fixed_bound(reasoner, mean.body, is_upper, inside) for is_upper in (False, True))
    return (minus(bound_of(high), bound_of(low)) if low and high else ONE), [low, high]


def _by(lemma: Premise, claim: Relation, *parts: Derivation | None) -> Derivation | None:
    return follows(claim, lemma.text.partition(":")[0], *parts, lemma=lemma)
