"""The facts on a matrix that grows by x·xᵀ in each round, up to the elliptical potential lemma."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

from ...notation.tree import (
    Binder,
    Expr,
    Indexed,
    Relation,
    Variable,
    call,
    map_children,
    number,
    substitute,
    variables,
    walk,
)
from ...notation.typed import parse_term
from . import lemmas
from .definiteness import Grade
from .knowledge import RankOneGrowth, moved
from .ledger import Ledger, Needs
from .lemmas import LinearLemma


def of_growths(ledger: Ledger) -> None:
    nodes, free = list(walk(ledger.step)), set(variables(ledger.step))
    ends = [node.limits[1] for node in nodes if isinstance(node, Binder) and node.operator == "Sum"]
    for growth in ledger.translator.knowledge.growths:
        members = [node for node in nodes if isinstance(node, Indexed) and node.name == growth.family]
        times = [*ends, *(moved(member.indices[0], -growth.lead) for member in members)]
        for time in dict.fromkeys(each for each in times if set() < set(variables(each)) <= free):
            with ledger.trying((), [growth.entry]):
                is_growing = any(
                    own is growth for own, _ in ledger.definiteness.growths_of(growth.matrix(time))
                )
                if is_growing and ledger.grade(growth.start) == Grade.DEFINITE:
                    _up_to(time, growth, ledger, ledger.translator.used)


def _up_to(time: Expr, growth: RankOneGrowth, ledger: Ledger, needs: Needs) -> None:
    def filled(node: Expr) -> Expr:
        node = map_children(node, filled)
        if isinstance(node, Indexed) and node.name in ("·V", "·x"):
            return (growth.matrix if node.name == "·V" else growth.step)(node.indices[0])
        return node

    def state(lemma: LinearLemma, roles: Mapping[str, Expr], rests_on: Needs) -> None:
        index = "t_" if "t" in variables(growth.step(time), growth.start, *roles.values()) else "t"
        pattern = _marked(parse_term(re.sub(r"\bt\b", index, lemma.statement)))
        ledger.state(filled(substitute(pattern, roles)), (), lemma.premise, rests_on)

    first, translator = growth.first, ledger.translator
    roles = {"n": time, "first": number(first), "W": growth.start, "count": moved(time, 1 - first)}
    has_a_sum = any(isinstance(node, Binder) for node in walk(ledger.step))
    for lemma in (*lemmas.GROWTH, *[lemmas.LATE_WIDTHS] * has_a_sum):
        state(lemma, roles, needs)
    orders = ledger.orders(growth.start, ())
    floors = [(growth.start, needs)] + [
        (order.smaller, [*needs, *order.needs]) for order in orders if order.larger == growth.start
    ]
    floors += [(said.right, [*needs, *own]) for said, own in ledger.values_of(growth.start, ())]
    caps = [order for order in orders if order.smaller == growth.start]
    for bound, is_short in list(_lengths(growth, time, ledger)):
        with ledger.trying((), [*needs, *is_short]):
            sized = {**roles, "L": bound, "d": translator.dimension(growth.matrix(time))}
            for lemma in lemmas.BOUNDED_GROWTH:
                state(lemma, sized, translator.used)
            for cap, lemma in product(caps, lemmas.CAPPED_GROWTH):
                state(lemma, {**sized, "U": cap.larger}, [*translator.used, *cap.needs])
        for floor, is_below in floors:
            with ledger.trying((), [*is_below, *is_short]):
                if level := ledger.level_of(floor):
                    sized = {**roles, "L": bound, "c": level, "d": translator.dimension(growth.matrix(time))}
                    widest = call("/", call("**", bound, number(2)), level)
                    is_narrow = ledger.definiteness.meets(Relation(widest, "<=", number(1)))
                    sized["m"] = number(1) if is_narrow else call("Max", number(1), widest)
                    for lemma in (*lemmas.LEVELLED_GROWTH, *[lemmas.LEVELLED_LATE_WIDTHS] * has_a_sum):
                        state(lemma, sized, translator.used)


def _lengths(growth: RankOneGrowth, time: Expr, ledger: Ledger) -> Iterator[tuple[Expr, Needs]]:
    """Each L that the context gives as a bound on the length of every step up to that time."""
    translator = ledger.translator
    rounds = translator.range_of(Binder("Sum", number(0), "round", (number(growth.first), time)))
    for said in translator.knowledge.lengths:
        found = said.instance(said.left, growth.step(Variable("round")))
        with ledger.trying((rounds,), [said.entry]):
            if found and "round" not in variables(found[0].right) and ledger.definiteness.meets(*found[1]):
                yield found[0].right, translator.used


def _marked(pattern: Expr) -> Expr:
    """With the lemma's own families under names that no context has."""
    pattern = map_children(pattern, _marked)
    return replace(pattern, name=f"·{pattern.name}") if isinstance(pattern, Indexed) else pattern
