"""The forms in which a step is offered a fact, and whether it may rely on each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..findings.finding import Premise, Trust
from ..notation.tree import (
    Expr,
    variables,
)
from ..probability.context import Content, Entry, Unusable
from .carried import Carried, of_an_optimum
from .conditions import TUNED
from .facts import Nature, ScopedFact
from .premises import is_mention, text_of
from .steps import Odds, ProofStep
from .surroundings import Known
from .symbols import (
    bound_letters,
    is_statement,
    members,
)


def forms_of(
    fact: ScopedFact, carried: Carried, seen: Sequence[Expr], summed: set[str]
) -> Iterator[tuple[Content, bool]]:
    """The fact as stated, or for all values of its variables, or both. Each with whether it is sure."""
    content, general = carried.content, carried.general
    if is_mention(content):
        return
    if optimum := of_an_optimum(content):
        yield optimum, True
        return
    if general is None or not is_statement(content):
        yield content, True
        return
    letters = (bound_letters(general) - bound_letters(content)).intersection(variables(content))
    own, met = set(members(content)), members(*seen)
    families = {one.name for one in own}
    is_in_hand = letters <= set(variables(*seen))
    is_same = (
        is_in_hand
        and all(one in own for one in met if one.name in families)
        and letters.isdisjoint(bound_letters(*seen))
    )
    is_meant = fact.origin.kind != Trust.DIRECTIVE or not letters.isdisjoint(bound_letters(*seen))
    is_meant &= fact.nature != Nature.SUPPOSITION
    may_be_tuned = fact.nature == Nature.CLAIM and letters <= TUNED
    if is_in_hand or may_be_tuned or (fact.nature != Nature.CLAIM and not is_meant):
        yield content, True
    if not is_same or letters - set(variables(*own)) or (fact.nature != Nature.CLAIM and letters & summed):
        yield general, is_meant


def as_known(fact: ScopedFact, content: Content, step: ProofStep, *, is_cited: bool, is_sure: bool) -> Known:
    owner = fact.steps[-1] if fact.steps else None
    is_lemma = owner is not None and owner.is_statement and owner.result is not step.result
    kind = Trust.LEMMA if is_lemma else fact.origin.kind
    places = tuple(
        Premise(
            kind,
            text_of(one.readings[0].term) if one.readings else one.source,
            one.place.file or None,
            one.place.line,
        )
        for one in fact.steps
    )
    is_as_stated = isinstance(content, Unusable) or (is_sure and not fact.steps)
    text = fact.origin.text if is_as_stated else text_of(fact.content if is_sure else content)
    entry = Entry(content, Premise(kind, text), is_cited)
    readings = tuple(replace(fact.origin, kind=Trust.READING, text=choice) for choice in fact.choices)
    return Known(entry, (places or (fact.origin,)) + readings, tuple(one.id for one in fact.steps), is_sure)


def is_likely_enough(fact: ScopedFact, is_general: bool, last: Odds | None, step: ProofStep) -> bool:
    """A claim with probability p may rest on one such claim. Two of them would need a union bound."""
    own = fact.steps[-1].odds
    if step.odds is None:
        return not step.is_statement
    return own is None or (own == last and own.level == step.odds.level and not is_general)
