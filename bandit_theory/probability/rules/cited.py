"""Puts a cited fact together with others, as "comparing (1) with (2)" and "taking expectations in (3)" do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from ...notation.tree import Expr, Indicator, Relation, number, walk
from ..algebra.events import negation
from ..algebra.polynomials import ZERO, comparison, divided, gap_of, is_call, linear_in, plus, times, value_of
from ..algebra.shapes import atoms, is_linear, is_sum, operators, unknowns
from ..engine.derivation import TRIVIAL, Derivation, from_facts
from ..engine.knowledge import Situation
from ..engine.reasoner import Reasoner
from .facts import lifted
from .sums import with_lengths

_MOST_CITED, _MOST_LEMMAS = 2, 6


def by_elimination(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """Each sum or logarithm that a cited fact has, and the goal lacks, gives way to what is known of it."""
    cited = [
        fact
        for fact in (reasoner.knowledge.facts if here == Situation() else ())
        if isinstance(fact.claim, Relation) and fact.claim.operator != "!=" and operators(fact.claim)
        if any(own.is_cited for own in fact.entries())
    ]
    for fact in cited[::-1][:_MOST_CITED]:
        assert isinstance(fact.claim, Relation)
        gap, used = gap_of(fact.claim), list[Derivation]()
        others = [own for own in cited if own is not fact]
        for atom in (own for own in atoms(gap) if is_sum(own) or is_call(own, "log")):
            if atom not in atoms(goal) and (found := next(_without(reasoner, gap, atom, others), None)):
                gap, used = found[0], [*used, *found[1:]]
        if used:
            (gap,), lengths = with_lengths(reasoner, [gap], here)
            lemma = Derivation(comparison(gap, ">="), "substitution", (fact, *used, *lengths))
            if proof := reasoner.plainly(goal, here, [lemma]) or _rescaled(reasoner, goal, lemma):
                return proof
    return None


def _without(
    reasoner: Reasoner, gap: Expr, atom: Expr, cited: Sequence[Derivation]
) -> Iterator[tuple[Expr, Derivation, Derivation]]:
    """A term that is at least the gap and lacks the atom, with the fact and the sign that show it."""
    if not (line := linear_in(gap, atom)) or operators(line[0]):
        return
    for lemmas in (cited, islice(lifted(reasoner, [atom], set(), Situation(), 1), _MOST_LEMMAS)):
        for lemma in lemmas:
            assert isinstance(lemma.claim, Relation)
            other = linear_in(gap_of(lemma.claim), atom)
            if not other or not (slope := value_of(other[0])):
                continue
            weight, is_exact = divided(line[0], number(-slope)), lemma.claim.operator == "=="
            sign = TRIVIAL if is_exact else reasoner.holds(weight, ">=", ZERO, Situation())
            if sign and not any(isinstance(own, Indicator) for own in walk(other[1])):
                yield plus(gap, times(weight, gap_of(lemma.claim))), lemma, sign


def _rescaled(reasoner: Reasoner, goal: Relation, lemma: Derivation) -> Derivation | None:
    """The goal from the lemma and the ranges of its symbols alone, which z3 does at once."""
    if not unknowns(goal) >= unknowns(lemma.claim):
        return None
    signs = (reasoner.signs.of(own, Situation()) for own in atoms(goal) if not operators(own))
    ranges = [own for own in reasoner.knowledge.near([goal], Situation(), 1) if is_linear(own.claim)]
    facts = [lemma, *filter(None, signs), *(own for own in ranges if not operators(own.claim))]
    core = reasoner.clashes.among([own.claim for own in facts], negation(goal))
    return None if core is None else from_facts(goal, [facts[place] for place in core])
