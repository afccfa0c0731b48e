"""A step that says that a number exists, as a claim about real variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..notation.tree import (
    Aggregate,
    Compound,
    Connective,
    Expr,
    Over,
    Relation,
    Variable,
    children,
    integer_range,
    opposite,
    substitute,
    variables,
    walk,
)
from ..probability.context import Entry
from ..probability.models.symbols import is_calculation_term
from .calculation import Calculation, as_calculation


def as_existence(step: Expr, entries: Sequence[Entry]) -> tuple[Expr, Calculation] | None:
    """The step with its definitions written out, and its hypotheses as those of a calculation."""
    if not any(isinstance(node, Over) and node.aggregate == Aggregate.EXISTS for node in walk(step)):
        return None
    if not all(map(is_calculation_term, _comparisons(step))):
        return None
    free = [Variable(name) for name in variables(step)]
    found = as_calculation(Compound(Connective.AND, tuple(Relation(x, "==", x) for x in free)), entries)
    if found is None or found.rest or found.has_families:
        return None
    written = substitute(step, {x.name: link.left for x, link in zip(free, found.problem.links, strict=True)})
    return written, replace(found, problem=replace(found.problem, links=()))


def with_hypotheses_denied(step: Expr, entries: Sequence[Entry]) -> tuple[Expr, Calculation] | None:
    """Under a hypothesis for every number c, the claim is that the step holds or some c breaks it."""
    every = {
        entry: replace(own, aggregate=Aggregate.EXISTS, body=opposite(own.body))
        for entry in entries
        if isinstance(own := entry.content, Over)
        and own.aggregate == Aggregate.FOR_ALL
        and isinstance(own.body, Relation)
    }
    others = [entry for entry in entries if entry not in every]
    found = as_existence(Compound(Connective.OR, (step, *every.values())), others) if every else None
    return found and (found[0], replace(found[1], definitions=(*found[1].definitions, *every)))


def has_finite_ranges(claim: Expr) -> bool:
    return all(integer_range(node) for node in walk(claim) if isinstance(node, Over))


def _comparisons(event: Expr) -> Iterator[Expr]:
    """What is left once quantifiers, "and" and "or" are opened."""
    is_quantifier = isinstance(event, Over) and event.aggregate in (Aggregate.EXISTS, Aggregate.FOR_ALL)
    if is_quantifier or isinstance(event, Compound):
        for child in children(event):
            yield from _comparisons(child)
    else:
        yield event
