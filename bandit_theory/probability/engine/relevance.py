"""Guesses at which facts a proof can do without, and at which goals z3 cannot reach. They only save time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ...findings.finding import Trust
from ...notation.parser import is_event
from ...notation.tree import (
    Connective,
    Expr,
    Indexed,
    Member,
    Number,
    Opaque,
    Over,
    Probability,
    Relation,
    Variable,
    children,
    walk,
)
from ..algebra.events import parts_of
from ..algebra.polynomials import ONE, expanded, gap_of
from ..algebra.shapes import (
    Symbol,
    atoms,
    directions,
    free_names,
    is_linear,
    is_operator,
    is_polynomial,
    is_sum,
    members,
    operators,
    unknowns,
)
from ..algebra.sorts import terms_in
from ..context import Content, Definition, Entry
from .derivation import Derivation
from .knowledge import conclusion, conclusion_unknowns

_RECENT_STEPS, _STEPS_OF_A_THREAD = 4, 2


def closest(statement: Expr, entries: Sequence[Entry]) -> list[Entry]:
    """What the step cites, the last few steps, and the entries that speak of no symbol beyond those."""
    names = {entry: _symbols(*terms_in(entry)) for entry in entries}
    reached = _symbols(statement)
    reached = reached.union(*(names[entry] for entry in _pointed_to(reached, entries, _RECENT_STEPS)))
    for entry in reversed(entries):
        if isinstance(entry.content, Definition) and _symbols(entry.content.symbol) <= reached:
            is_formula = not any(isinstance(node, Indexed) for node in walk(entry.content.value))
            reached |= names[entry] if is_formula else frozenset()
    return [entry for entry in entries if _is_within(entry, names[entry], reached)]


def thread_of(statement: Expr, entries: Sequence[Entry]) -> list[Entry]:
    """What the step cites, the steps just before it, and signs. Every other name is left a name.

    It is empty unless those steps speak of all its symbols, as when it only puts them together.
    """
    own = _symbols(statement)
    pointed = _pointed_to(own, entries, _STEPS_OF_A_THREAD)
    reached = _symbols(*(term for entry in pointed for term in terms_in(entry)))
    if not own or not own <= reached:
        return []

    def is_light(entry: Entry) -> bool:
        claim = entry.content
        if isinstance(claim, Definition):
            return (
                _symbols(claim.symbol) <= reached
                and is_polynomial(claim.value)
                and not operators(claim.value)
            )
        return _is_a_range(claim)

    return [entry for entry in entries if entry in pointed or is_light(entry)]


def _pointed_to(symbols: frozenset[str], entries: Sequence[Entry], count: int) -> list[Entry]:
    """What is cited, and the last steps on any of the symbols."""
    steps = [one for one in entries if one.origin.kind == Trust.STEP and _symbols(*terms_in(one)) & symbols]
    recent = list(dict.fromkeys(entry.origin for entry in reversed(steps)))[:count]
    return [entry for entry in entries if entry.is_cited or entry.origin in recent]


def _is_within(entry: Entry, names: frozenset[str], reached: frozenset[str]) -> bool:
    """A named event is left a name. Signs and ranges cost little, and are always kept."""
    claim = entry.content
    if isinstance(claim, Definition):
        return _symbols(claim.symbol) <= reached and (names <= reached or not is_event(claim.value))
    body, bound = _body_of(claim)
    spoken_of = _symbols(body) - bound if isinstance(body, Relation) else names
    return spoken_of <= reached or _is_a_range(claim)


def _body_of(claim: Content) -> tuple[Content, frozenset[str]]:
    """What stands under its quantifiers, whose ranges may end at any count, and their variables."""
    if not isinstance(claim, Over):
        return claim, frozenset()
    body, bound = _body_of(claim.body)
    return body, bound | {claim.variable}


def _is_a_range(claim: Content) -> bool:
    body, _ = _body_of(claim)
    sides = children(body) if isinstance(body, Relation | Member) else ()
    return bool(sides) and all(isinstance(own, Symbol | Number | Opaque) for own in sides)


def _symbols(*terms: Expr) -> frozenset[str]:
    """Without the letters that stand as an index."""
    indices = {own for term in terms for member in members(term) for own in member.indices}
    free = {name for term in terms for name in free_names(term) if Variable(name) not in indices}
    return frozenset(free | {member.name for term in terms for member in members(term)})


def bearing_on(goal: Expr, facts: Sequence[Derivation]) -> list[Derivation]:
    """Without the facts that one can always meet by choosing an unknown that nothing else speaks of."""
    kept = list(facts)
    while True:
        counts = Counter(atom for claim in (goal, *(own.claim for own in kept)) for atom in unknowns(claim))
        fewer = [fact for fact in kept if all(counts[atom] > 1 for atom in _adjustable(fact.claim))]
        if len(fewer) == len(kept):
            return kept
        kept = fewer


def _adjustable(claim: Expr) -> list[Expr]:
    """The unknowns that are a summand of the conclusion, and have no bounds by their nature."""
    part = conclusion(claim)
    monomials = expanded(gap_of(part)) if isinstance(part, Relation) else ()
    alone = (own[0][0] for own in monomials if len(own) == 1 and own[0][1] == 1)
    return [atom for atom in alone if _is_unbounded(atom)]


def _is_unbounded(atom: Expr) -> bool:
    if is_operator(atom):
        return not isinstance(atom, Probability) and not (is_sum(atom) and atom.body == ONE)
    return isinstance(atom, Variable)


def lacks_a_bound(goal: Expr, facts: Sequence[Derivation]) -> bool:
    """Whether the goal needs a bound on a sum or an expectation, from a side on which no fact gives one."""
    if not isinstance(goal, Relation) or goal.operator == "!=":
        return False
    gap = gap_of(goal)
    for atom in filter(_is_unbounded, operators(gap)):
        if sum(any(atom in atoms(own) for own, _ in monomial) for monomial in expanded(gap)) == 1:
            given = {rises for fact in facts for rises in _bounded_sides(fact.claim, atom)}
            wanted = {True, False} if goal.operator == "==" else set(directions(gap, atom))
            if not wanted <= given and (goal.operator == "==" or len(wanted) == 1):
                return True
    return False


def _bounded_sides(claim: Expr, atom: Expr) -> set[bool]:
    """True for a bound from below."""
    parts = [part for part in parts_of(claim, Connective.OR) if atom in atoms(part)]
    if all(isinstance(part, Relation) and part.operator[0] == "<" for part in parts):
        return {
            rises for part in parts if isinstance(part, Relation) for rises in directions(gap_of(part), atom)
        }
    return {True, False}


def foremost(facts: Sequence[Derivation], terms: Sequence[Expr]) -> list[Derivation]:
    """Without the facts on plain numbers that are nonlinear and bring in other symbols. They slow z3."""
    kept = [
        fact
        for fact in facts
        if not (fact.entry or fact.parts)
        or operators(fact.claim)
        or is_linear(fact.claim)
        or fact.claim in terms
    ]
    wanted = frozenset().union(
        *map(unknowns, terms), *(unknowns(f.claim) for f in kept if not is_linear(f.claim))
    )
    return [fact for fact in facts if fact in kept or conclusion_unknowns(fact.claim) <= wanted]
