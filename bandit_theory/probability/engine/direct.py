"""Proofs that need no search: by z3 or the scalar prover, from the facts nearby and the signs of terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from ...notation.tree import (
    ALWAYS,
    QUANTIFIERS,
    Aggregate,
    Connective,
    Expr,
    Indexed,
    Indicator,
    Operator,
    Over,
    Probability,
    Relation,
)
from ..algebra.events import all_of, negation, order, parts_of
from ..algebra.polynomials import (
    ONE,
    ZERO,
    comparison,
    gap_of,
    summands,
)
from ..algebra.shapes import (
    atoms,
    is_linear,
    is_over,
    is_polynomial,
    is_sum,
    operators,
    unknowns,
)
from ..algebra.spans import Span
from .derivation import TRIVIAL, Derivation, follows, from_facts
from .knowledge import Knowledge, Situation, conclusion
from .relevance import bearing_on, foremost, lacks_a_bound
from .scalars import Scalars, choices_of_facts, is_closed, named_by, numbers_in, unsigned
from .signs import Signs
from .solver import Clashes, pending
from .universal import Universal

_FEW_FACTS, _FEW_CURVES = 12, 2
_MOST_NAMES = 5
_SCALAR_STEPS = (12, 30)
_NEVER_AGAIN = float("inf")


class DirectProver:
    """All goals and terms are in normal form."""

    def __init__(self, knowledge: Knowledge, clashes: Clashes, scalars: Scalars) -> None:
        self.knowledge, self.normal, self.sorts = knowledge, knowledge.normal, knowledge.normal.sorts
        self.clashes, self._scalars = clashes, scalars
        self.signs, self.open, self.enter = Signs(knowledge, clashes), knowledge.open, knowledge.enter
        self.unmet: list[Expr] = []
        """The conditions that kept a fact or a rule from applying."""
        self.patience = 0
        """The scalar prover's steps for a goal, once the usual few have failed."""
        self._at_once: dict[tuple[Expr, Situation, tuple[Derivation, ...], bool], Derivation | None] = {}
        self._plainly: dict[tuple[Expr, Situation, tuple[Derivation, ...]], Derivation | None] = {}
        self._terms_of_sums: dict[Derivation, Universal] = {}
        self._scalar_steps: dict[tuple[Expr, Situation], float] = {}
        self._hard: set[tuple[Expr, Situation]] = set()

    def holds(self, left: Expr, operator: Operator, right: Expr, here: Situation) -> Derivation | None:
        """A side condition."""
        return self.meets(comparison(left, operator, right), here)

    def meets(self, condition: Expr, here: Situation) -> Derivation | None:
        proof = self.at_once(condition, here, is_aside=True)
        if proof is None and here == Situation():
            self.unmet.append(condition)
        return proof

    def at_once(
        self, goal: Expr, here: Situation, lemmas: Sequence[Derivation] = (), *, is_aside: bool = False
    ) -> Derivation | None:
        """By z3, from the lemmas and the facts nearby. Less is spent on a goal that is only an aside."""
        key = goal, here, tuple(lemmas), is_aside
        if key not in self._at_once:
            with pending(self._at_once, key, None):
                proof = self.plainly(goal, here, lemmas)
                self._at_once[key] = proof or self._in_full(goal, here, lemmas, is_aside=is_aside)
        return self._at_once[key]

    def plainly(self, goal: Expr, here: Situation, lemmas: Sequence[Derivation] = ()) -> Derivation | None:
        """By signs, or by adding up the lemmas and the facts next to the goal."""
        key = goal, here, tuple(lemmas)
        if goal == ALWAYS:
            return TRIVIAL
        if key not in self._plainly:
            with pending(self._plainly, key, None):
                stated = (fact for fact in self.knowledge.facts if fact.claim == goal)
                if not (proof := next(stated, None) or self.signs.settle(goal, here)):
                    facts = [*lemmas, *self.facts_for([goal, *(own.claim for own in lemmas)], here, 1)]
                    facts = bearing_on(goal, facts)
                    core = self.clashes.linearly_among([fact.claim for fact in facts], negation(goal))
                    proof = None if core is None else from_facts(goal, [facts[place] for place in core])
                self._plainly[key] = proof
        return self._plainly[key]

    def _in_full(
        self, goal: Expr, here: Situation, lemmas: Sequence[Derivation], *, is_aside: bool
    ) -> Derivation | None:
        """With growing choices among the facts."""
        terms = [goal, *(lemma.claim for lemma in lemmas)]
        is_a_sign = is_linear(goal) and [type(own) for own in unknowns(goal)] == [Indexed]
        if is_aside and is_a_sign and all(map(is_linear, here.assumed)):
            return None
        # Each quantifier takes a round to find its witness.
        has_quantifier = any(
            is_over(atom, *QUANTIFIERS) for own in (goal, *here.assumed) for atom in atoms(own)
        )
        facts = bearing_on(goal, [*lemmas, *self.facts_for(terms, here, 2 + has_quantifier * 2)])
        if lacks_a_bound(goal, facts):
            return None
        simple = [fact for fact in facts if is_linear(fact.claim) or fact.claim in here.assumed]
        choices = [simple] * all(map(is_linear, terms)) + [bearing_on(goal, foremost(facts, terms))]
        choices += [facts] * (not is_aside or len(choices[-1]) < _FEW_FACTS)
        for choice in choices:
            core = self.clashes.among([fact.claim for fact in choice], negation(goal))
            if self.clashes.gave_up:
                self._hard.add((goal, here))
            if core is not None:
                return from_facts(goal, [choice[place] for place in core])
        return None

    def facts_for(self, terms: Sequence[Expr], here: Situation, rounds: int = 2) -> list[Derivation]:
        """What z3 is told: the facts nearby, and the signs of the sums, expectations and defined symbols."""
        present = frozenset().union(*map(unknowns, terms))
        names = {atom.name for atom in present if isinstance(atom, Indexed)}
        stated = (*self.knowledge.near(terms, here, 1), *self.knowledge.facts)
        totals = [
            atom
            for fact in stated
            for atom in operators(fact.claim)
            if named_by(conclusion(fact.claim)) in present
            or (is_sum(atom) and isinstance(atom.body, Indexed) and atom.body.name in names)
        ]
        found = dict.fromkeys(atom for term in (*terms, *here.assumed, *totals) for atom in operators(term))
        heavy = [atom for atom in found if not self.sorts.is_event(atom)]
        signs = {
            atom: sign
            for atom in heavy
            if not isinstance(atom, Probability) and (sign := self.signs.of(atom, here))
        }
        each = [self._each_term(own, sign) for own, sign in signs.items() if is_sum(own) and own.body != ONE]
        facts = self.knowledge.near([*terms, *heavy], here, rounds, with_witnesses=True, more=each)
        defined = (named_by(conclusion(fact.claim)) for fact in facts if not is_linear(fact.claim))
        named = (self.signs.of(symbol, here) for symbol in islice(filter(None, defined), _MOST_NAMES))
        counts = (
            Derivation(Relation(atom, "<=", self.normal.term(replace(atom, body=ONE))), "counting")
            for atom in heavy
            if is_sum(atom) and isinstance(atom.body, Indicator | Probability) and Span.of(atom).is_finite
        )
        return list(dict.fromkeys([*facts, *signs.values(), *filter(None, named), *counts]))

    def _each_term(self, total: Over, sign: Derivation) -> Universal:
        if sign not in self._terms_of_sums:
            bound = Relation(total.body, "<=", total)
            why = Derivation(
                replace(total, aggregate=Aggregate.FOR_ALL, body=bound), "dropping terms", sign.parts[:1]
            )
            self._terms_of_sums[sign] = Universal.over(total, bound, (), why, self.normal)
        return self._terms_of_sums[sign]

    def discharged(self, fact: Derivation, part: Expr, here: Situation) -> Derivation | None:
        """One alternative of a fact, once the others are ruled out."""
        others = [other for other in parts_of(fact.claim, Connective.OR) if other != part]
        if not others:
            return fact
        signs: dict[Expr, Derivation | None] = {
            own: self.signs.settle(negation(own), here) for own in others if is_over(own, Aggregate.EXISTS)
        }
        guards = [self.meets(all_of(*(negation(own) for own in others if not signs.get(own))), here)]
        guards += filter(None, signs.values())
        if fact.rule == "instantiation":
            return follows(part, fact.rule, *fact.parts, *guards)
        return follows(part, "logic", fact, *guards)

    def by_scalars(
        self, goal: Relation, here: Situation, depth: int, written: Relation | None = None
    ) -> Derivation | None:
        """By the scalar prover, which may be given the goal as it was written."""
        gap = gap_of(goal)
        lone = (atom for atom in operators(gap) if sum(atom in atoms(part) for part in summands(gap)) < 2)
        if (is_polynomial(gap) and (goal, here) not in self._hard) or not all(map(is_closed, lone)):
            return None
        if not self.patience and sum(is_sum(own) and own.body != ONE for own in operators(gap)) > 1:
            # Two sums mostly compare term by term, which is far quicker than finding each.
            self._scalar_steps.setdefault((goal, here), 0)
            return None
        steps = self.patience or _SCALAR_STEPS[depth > 0]
        if self._scalar_steps.get((goal, here), 0) >= steps:
            return None
        with pending(self._scalar_steps, (goal, here), _NEVER_AGAIN):
            return self._by_scalars(goal, written or goal, here, steps)

    def _by_scalars(
        self, goal: Relation, written: Relation, here: Situation, steps: int
    ) -> Derivation | None:
        facts = {
            conclusion(fact.claim): fact
            for fact in self.facts_for([goal, *sorted(numbers_in(goal), key=order)], here)
            if (fact.entries() or not operators(fact.claim))
            and not any(isinstance(atom, Indicator) for atom in atoms(fact.claim))
        }
        choices = choices_of_facts(goal, list(facts))
        # The scalar prover is slow among many facts that are not linear.
        is_tangled = len(choices) > 1 and sum(not is_linear(own) for own in choices[-1]) > _FEW_CURVES
        for choice in choices[: -1 if is_tangled and not self.patience else None]:
            usable = [self.discharged(facts[claim], claim, here) for claim in choice]
            for symbol in unsigned(goal, choice):
                usable.append(self.holds(symbol, ">", ZERO, here) or self.holds(symbol, ">=", ZERO, here))
            proof, ran_out = self._scalars.show(written, list(filter(None, usable)), steps)
            if proof:
                return replace(proof, claim=goal)
            if ran_out:
                self._scalar_steps[goal, here] = steps
                if not self.patience:
                    break
        return None
