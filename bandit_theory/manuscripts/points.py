"""Takes what is said of every vector, as in "‖x‖ ≤ L for all x in D", at the vectors that a step has."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..notation.names import letter_of
from ..notation.tree import (
    Aggregate,
    Expr,
    Indexed,
    Linear,
    Member,
    Over,
    Relation,
    Variable,
    children,
    substitute,
    variables,
)
from ..probability.context import Content
from .premises import is_mention
from .surroundings import Known
from .symbols import Symbol, bound_letters, conjuncts, is_statement, members, nodes


class _Part(NamedTuple):
    """One conjunct of a fact, with the "for all"s that it stands under, the outermost first."""

    ranges: tuple[Over, ...]
    body: Expr

    @property
    def whole(self) -> Expr:
        body = self.body
        for over in self.ranges[::-1]:
            body = replace(over, body=body)
        return body

    @property
    def over_vectors(self) -> Over | None:
        linear = [node for node in nodes(self.body) if isinstance(node, Linear)]
        names = set(variables(*linear)) - set(variables(*members(self.body)))
        return next((over for over in self.ranges if over.variable in names), None)


def at_the_points(known: Mapping[Content, Known], seen: Sequence[Expr]) -> dict[Content, Known]:
    """Neither the prover nor a model can range over a set of vectors, so the instances replace the fact."""
    if not any(map(_is_linear, seen)):
        return dict(known)
    points = [one for one in dict.fromkeys(nodes(*seen)) if isinstance(one, Variable | Indexed)]
    placed = [
        (part, one) for said, one in known.items() for part in _parts(said) if isinstance(part.body, Member)
    ]
    found: dict[Content, Known] = {}
    for content, fact in known.items():
        parts = list(_parts(content))
        instances = [each for part in parts for each in _instances(part, fact, points, placed)]
        rest = [(part, fact) for part in parts if not (instances and part.over_vectors)]
        taken = [(_in_hand(part, seen[0], known), source) for part, source in (*instances, *rest)]
        is_as_stated = [said for said, _ in taken] == [part.whole for part in parts]
        for said, source in [(content, fact)] if is_as_stated else taken:
            if not is_mention(said) and (said not in found or source.is_sure > found[said].is_sure):
                found[said] = replace(source, entry=replace(source.entry, content=said))
    return found


def _in_hand(part: _Part, step: Expr, known: Mapping[Content, Known]) -> Expr:
    """A bound on vectors that holds in every round is taken at the step's, if the step has no sum."""
    is_a_bound = isinstance(part.body, Relation) and part.body.operator != "==" and _is_linear(part.body)
    is_in_range = all(
        over.variable in variables(step)
        and all(one in known and known[one].is_sure for one in over.conditions)
        for over in part.ranges
    )
    return part.body if is_a_bound and is_in_range and not bound_letters(step) else part.whole


def _is_linear(term: Expr) -> bool:
    return any(isinstance(node, Linear) for node in nodes(term))


def _parts(content: Content, ranges: tuple[Over, ...] = ()) -> Iterator[_Part]:
    for part in conjuncts(content) if is_statement(content) else ():
        if isinstance(part, Over) and part.aggregate == Aggregate.FOR_ALL:
            yield from _parts(part.body, (*ranges, part))
        else:
            yield _Part(ranges, part)


def _instances(
    part: _Part, fact: Known, points: Sequence[Symbol], placed: Sequence[tuple[_Part, Known]]
) -> Iterator[tuple[_Part, Known]]:
    """At each point of the same letter, or at each that a fact places in the set that it is said of."""
    if (over := part.over_vectors) is None:
        return
    vector, others = Variable(over.variable), tuple(one for one in part.ranges if one is not over)
    if any(vector.name in variables(*one.conditions) for one in others):
        return
    for point in () if over.conditions else points:
        if letter_of(point) == letter_of(vector):
            yield _Part(others, substitute(part.body, {vector.name: point})), fact
    for member, source in placed:
        element, collection = children(member.body)
        is_seen = getattr(element, "name", "") in {one.name for one in points}
        is_in_the_set = over.conditions == (Member(vector, collection),)
        if is_seen and is_in_the_set and (ranges := _shared(others, member, part)) is not None:
            both = replace(fact, places=(*fact.places, *source.places), steps=(*fact.steps, *source.steps))
            instance = _Part(ranges, substitute(part.body, {vector.name: element}))
            yield instance, replace(both, is_sure=fact.is_sure and source.is_sure)


def _shared(ranges: Sequence[Over], member: _Part, part: _Part) -> tuple[Over, ...] | None:
    """The values at which both facts hold. A letter that is fixed in one of them stays fixed."""
    merged: dict[str, Over] = {}
    for over in (*ranges, *member.ranges):
        old = merged.get(over.variable)
        merged[over.variable] = replace(over, conditions=(*(old.conditions if old else ()), *over.conditions))
    fixed = merged.keys() & {*variables(part.whole), *variables(member.whole)}
    if any(merged[name].conditions for name in fixed):
        return None
    return tuple(over for name, over in merged.items() if name not in fixed)
