"""Why a step was not proved: a near miss, a misused tail bound, or a missing hypothesis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from ...findings.finding import Premise, Trust
from ...notation.text import to_text
from ...notation.tree import (
    INTEGERS,
    Aggregate,
    Binder,
    Expr,
    Indexed,
    Member,
    Probability,
    Relation,
    Variable,
    call,
    number,
    variables,
    walk,
)
from ..algebra.events import negation
from ..algebra.polynomials import ONE, ZERO, comparison, is_call, minus, times
from ..algebra.shapes import (
    Average,
    atoms,
    is_linear,
    is_over,
    is_own,
    operators,
    with_replaced,
)
from ..context import Declaration, Entry, Sort
from ..engine.derivation import Derivation
from ..engine.trial import TOP, Trial
from ..models.symbols import names_in, swapped_letters, terms_of
from ..outcome import ProofOutcome
from .near_misses import is_tail_bound, near_miss

_MOST_OFFERS = 3
_UNITS = 150


def slip_in(trials: Sequence[Trial]) -> ProofOutcome | None:
    for trial in trials if _is_diagnosable(trials[0]) and not _swaps_unrelated_letters(trials[0]) else ():
        units = _UNITS if trial is trials[0] else _UNITS / 3
        with trial.bench.allowing(2 * units):
            if misuse := _misuse(trial):
                return misuse
        if found := near_miss(trial, units):
            is_named = any(node.lemma for node in found.proof.nodes())
            return _blamed(trial, found.proof, **{"misuse" if is_named else "near_miss": found.text})
    return None


def missing_hypothesis(trial: Trial) -> ProofOutcome | None:
    with trial.bench.allowing(_UNITS / 2):
        if _is_diagnosable(trial) and (wanted := _wanted(trial)):
            text = (
                f"{to_text(wanted.symbol)} is not random"
                if isinstance(wanted, Declaration)
                else to_text(wanted)
            )
            return ProofOutcome(obstacle=f"No proof was found. There is one if {text}.", wanted=wanted)
    return None


def _is_diagnosable(trial: Trial) -> bool:
    return isinstance(trial.statement, Relation) and trial.statement.operator != "!=" and not trial.is_news


def _swaps_unrelated_letters(trial: Trial) -> bool:
    pair = {letter.name for letter in swapped_letters(trial.statement)}
    return bool(pair) and not any(pair <= names_in(*terms_of(entry.content)) for entry in trial.entries)


def _variant(trial: Trial, statement: Expr, *added: Expr | Declaration) -> Derivation | None:
    """A proof of a changed statement, or from more hypotheses."""
    entries = [*trial.entries, *(Entry(content, Premise(Trust.CONVENTION, "")) for content in added)]
    other = Trial(statement, entries, trial.bench, unfolds=trial.premises.unfolds)
    proof = other.show(0) or other.show(1) or other.show(2)
    return proof if proof and not other.contradiction(proof, proof.entries()) else None


def _blamed(trial: Trial, proof: Derivation, **said: str) -> ProofOutcome:
    used = tuple(entry for entry in proof.entries() if entry in trial.entries)
    lemmas = tuple(dict.fromkeys(node.lemma for node in proof.nodes() if node.lemma))
    return ProofOutcome(
        used=used, lemmas=lemmas, near_miss=said.get("near_miss", ""), misuse=said.get("misuse", "")
    )


def _chances(term: Expr) -> list[Probability]:
    return [node for node in walk(term) if isinstance(node, Probability)]


def _sides(relation: Relation) -> tuple[Expr, Expr]:
    return (relation.right, relation.left) if relation.operator[0] == ">" else (relation.left, relation.right)


def _misuse(trial: Trial) -> ProofOutcome | None:
    statement = trial.written
    if (
        not isinstance(statement, Relation)
        or not (chances := _chances(statement))
        or statement.operator == "=="
    ):
        return None
    counts = [count for chance in chances for count in _counts(chance) if _is_random(trial, count)]
    for count in counts[:1]:
        fixed = Variable("n_fixed")
        added = (Declaration(fixed, Sort.CONSTANT), Member(fixed, INTEGERS), Relation(fixed, ">=", ONE))
        if (proof := _variant(trial, with_replaced(statement, count, fixed), *added)) and is_tail_bound(
            proof
        ):
            return _blamed(
                trial,
                proof,
                misuse=f"The tail bound holds for a fixed number of samples, but {to_text(count)} is random. "
                "Take a union bound over its values, or use a maximal inequality.",
            )
    lesser, greater = _sides(statement)
    if any(is_call(node, "Abs") for chance in chances for node in walk(chance)):
        if isinstance(lesser, Probability):
            doubled = Relation(lesser, "<=", call("*", number(2), greater))
        else:
            doubled = Relation(minus(times(number(2), lesser), ONE), "<=", greater)
        if isinstance(greater if doubled.right == greater else lesser, Probability) and (
            proof := _variant(trial, doubled)
        ):
            halves = [node for node in proof.nodes() if node.rule == "a union bound"]
            if is_tail_bound(proof) and halves:
                text = to_text(doubled.left if doubled.right == greater else doubled.right)
                return _blamed(
                    trial,
                    proof,
                    misuse=f"The event has two sides, so the tail bound needs a factor 2: it gives {text}.",
                )
    largest = (own for own in walk(greater) if is_over(own, Aggregate.MAX) or is_over(own, Aggregate.SUP))
    worst = next((own for own in largest if isinstance(own.body, Probability)), None)
    # At a random index that is independent of the rest, the largest is right.
    if worst and isinstance(lesser, Probability) and not counts:
        summed = with_replaced(greater, worst, replace(worst, aggregate=Aggregate.SUM))
        if proof := _variant(trial, Relation(lesser, "<=", summed)):
            return _blamed(
                trial,
                proof,
                near_miss="A union bound gives the sum of these probabilities, not the largest of them.",
            )
    return None


def _counts(chance: Probability) -> Iterator[Expr]:
    """What may be a number of samples: an index, or the upper limit of a sum."""
    for node in walk(chance):
        yield from (
            node.indices if isinstance(node, Indexed) else node.limits[1:] if isinstance(node, Binder) else ()
        )


def _is_random(trial: Trial, count: Expr) -> bool:
    """By the context, or as a member of a family, such as N_a(t), that is not said to be constant."""
    sorts = trial.premises.sorts
    if isinstance(count, Variable):
        return sorts.has(count, Sort.RANDOM) or (
            count.name[0].isupper() and count.name[0] not in "KT" and sorts.may_vary(count)
        )
    is_family = isinstance(count, Indexed) and sorts.may_vary(
        Indexed(count.name, (ONE,) * len(count.indices))
    )
    return is_family or (isinstance(count, Binder) and sorts.may_vary(count))


def _wanted(trial: Trial) -> Expr | Declaration | None:
    """A side condition that was not met, a sign, or that a symbol is not random."""
    reasoner, sorts, statement = trial.reasoner, trial.premises.sorts, trial.statement
    letters = [atom for atom in atoms(statement) if isinstance(atom, Variable) and not sorts.is_event(atom)]
    unmet = [need for need in reasoner.unmet if isinstance(need, Relation) and is_linear(need)]
    offers = [
        need for need in dict.fromkeys(unmet) if not operators(need) and not any(map(is_own, atoms(need)))
    ]
    signs = (comparison(letter, ">") for letter in letters if not reasoner.holds(letter, ">=", ZERO, TOP))
    for offer in islice(chain(offers[:2], signs), _MOST_OFFERS):
        is_possible = not reasoner.meets(negation(offer), TOP)
        if is_possible and reasoner.show(trial.premises.normal.event(trial.written), TOP.assuming(offer), 1):
            return offer
    inside = {name for node in walk(statement) if isinstance(node, Average) for name in variables(node)}
    sorted_letters = [
        Declaration(own, Sort.CONSTANT) for own in letters if own.name in inside and sorts.may_vary(own)
    ]
    return next((offer for offer in sorted_letters[:1] if _variant(trial, statement, offer)), None)
