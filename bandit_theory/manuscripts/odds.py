"""Claims that hold with some probability only, and the bounds on probabilities that they state."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..latex.prose.clause import LOCAL, Clause, Role
from ..latex.prose.formula import Formula
from ..latex.prose.subjects import subjects_of
from ..notation.tree import Compound, Connective, Indexed, Probability, Relation, Variable, variables
from ..probability.context import Content
from .carried import is_a_formula
from .constants import looks_random
from .facts import Ledger, Nature, ScopedFact
from .naming import Naming
from .premises import IN_WORDS, ON_AN_EVENT, is_mention
from .steps import Chance, ProofStep
from .symbols import conjunction, for_all, has_chance, is_statement, sides, symbols_in, terms_of

_FOR_ALL = re.compile(r"\b(all|every|each|any)\b(?![a-z -]*§)")


def chance_of(
    step: ProofStep, formula: Formula, clause: Clause, conditions: Sequence[ScopedFact], naming: Naming
) -> Chance | None:
    """ "With probability 1 − δ, X ≤ b" as P(X ≤ b) ≥ 1 − δ.

    A "for all" that follows the probability is inside it. One that follows the claim too may not be.
    """
    claim, ranges = step.readings[0].term, (*conditions, *step.margin)
    if step.previous:
        claim = conjunction([step.previous.readings[0].term, claim])
    level = naming.term(clause.chance.items) if clause.chance else None
    formulas = [one for one, _ in clause.roles]
    if level is None or clause.chance is None or formulas[clause.claims.start] is not formula:
        return None
    if has_chance(claim) or not any(map(looks_random, symbols_in(claim).values())):
        return None
    if not formula.is_display and re.search(r"(?<!that)(?<!have)(?<![,:]) $", clause.lead(formula)):
        return None
    if _FOR_ALL.search(clause.words) or clause.denies(formula):
        return None
    level_at, claim_at = formulas.index(clause.chance), formulas.index(formula)
    quantifiers = [at for at, (_, role) in enumerate(clause.roles) if role == Role.QUANTIFIER]
    outside = {
        one.name
        for at in quantifiers
        if at < min(level_at, claim_at)
        for one in subjects_of(formulas[at].items, naming.term)
        if isinstance(one, Variable)
    }.union(variables(level))
    inside = [one for one in ranges if one.nature == Nature.QUANTIFIER and one.subject not in outside]
    said = [one.content for one in inside if is_statement(one.content)]
    is_conditional = any(role in LOCAL[1:3] for _, role in clause.roles[level_at:]) or any(
        one.is_pathwise or not one.is_sure or (one in step.margin and one not in inside) for one in ranges
    )
    if not inside and re.search("simultaneous|uniform", clause.words):
        return None
    if is_conditional or len(said) < len(inside) or not all(one.subject for one in inside):
        return None
    names = list(dict.fromkeys(one.subject for one in inside))
    event = for_all(claim, names, [one for one in said if not is_mention(one)])
    is_plain = not inside or (level_at < claim_at and all(at < claim_at for at in quantifiers))
    return Chance(Relation(Probability(event), ">=", level), is_plain and not clause.strong_hedge)


def closes_an_interval(step: ProofStep) -> bool:
    """As the second link of -b ≤ X ≤ b does. Any other later link is mere calculation."""
    before = step.previous
    if not (before and before.readings and step.readings) or before.previous:
        return False
    terms = (*sides(before.readings[0].term), sides(step.readings[0].term)[-1])
    random = [{name for name, one in symbols_in(term).items() if looks_random(one)} for term in terms]
    return len(random) == 3 and random[0] == random[2] != random[1]


def is_pathwise(
    content: Content, step: ProofStep, clause: Clause, ledger: Ledger, cited: Sequence[ScopedFact]
) -> bool:
    """Whether it may hold with some probability only, by its own words or by those before it."""
    if clause.is_only_likely or re.search(r"prob|w\.?h\.?p", step.hedge):
        return True
    if has_chance(*terms_of(content)) or re.search(r"always|trivial|surely|any case", clause.words):
        return False
    unknowns = [
        one
        for one in symbols_in(content).values()
        if not is_a_formula(one, ledger, ledger.now) and (isinstance(one, Indexed) or looks_random(one))
    ]
    now = ledger.now
    # After "On G, ... and on its complement, ...", the next sentence is about neither.
    said = [case.content for case in ledger.cases(now)]
    both = {
        one
        for own in said
        if is_statement(own) and (no := Compound(Connective.NOT, (own,))) in said
        for one in (own, no)
    }
    cases = [case for case in ledger.cases(now) if case.content not in both]
    return bool(unknowns) and (
        any(
            case.is_pathwise and (case.content in (IN_WORDS, ON_AN_EVENT) or not case.is_sure)
            for case in cases
        )
        or any(one.is_pathwise for one in cited)
        or any(one.is_pathwise and one.time > step.since for one in ledger.claimed(unknowns, now))
    )
