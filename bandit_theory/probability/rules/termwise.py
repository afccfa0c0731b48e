"""Rules that reduce a relation to one between terms, outcomes, factors or cases."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations

from ...notation.tree import (
    INTEGERS,
    Aggregate,
    Connective,
    Expr,
    Indexed,
    Indicator,
    Member,
    Over,
    Relation,
    Variable,
    call,
    walk,
)
from ..algebra.events import NEVER, all_of, any_of, negation, parts_of
from ..algebra.polynomials import (
    ONE,
    ZERO,
    argument,
    comparison,
    divided,
    expanded,
    factors_of,
    gap_of,
    is_call,
    minus,
    plus,
    product_of,
    summands,
    times,
    value_of,
)
from ..algebra.shapes import (
    Average,
    atoms,
    families,
    integrand,
    is_over,
    is_plainly_positive,
    is_polynomial,
    is_sum,
    mentions,
    operators,
    replaced,
)
from ..algebra.spans import ARMS, ROUNDS, Span, filters_of
from ..engine.derivation import Derivation, follows
from ..engine.knowledge import Situation
from ..engine.reasoner import Reasoner

_MOST_SPANS = 3


def with_gap(reasoner: Reasoner, goal: Relation, gap: Expr) -> Expr:
    """The goal's relation, for another gap."""
    return reasoner.normal.event(Relation(ZERO, goal.operator, gap))


def by_outcomes(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """An expectation is linear and monotone: put both sides under one, and compare at each outcome."""
    gap = gap_of(goal)
    kinds = {(node.given, node.measure): node for node in _averages(gap)}
    # Where every average is inside a sum, comparing terms comes first.
    depth -= not any(isinstance(atom, Average) for atom in atoms(gap))
    for like in islice(kinds.values(), 2) if goal.operator != "!=" and depth >= 0 else ():
        inner = _integrand(reasoner, gap, like)
        if inner is not None and inner != gap:
            proof = reasoner.show(with_gap(reasoner, goal, inner), reasoner.enter(like, here), depth)
            if proof:
                return Derivation(goal, "comparison at each outcome", (proof,))
    return None


def _averages(term: Expr) -> Iterator[Average]:
    for monomial in expanded(term):
        for atom, _ in monomial:
            yield from [atom] if isinstance(atom, Average) else _averages(atom.body) if is_sum(atom) else ()


def _integrand(reasoner: Reasoner, term: Expr, like: Average) -> Expr | None:
    """A term whose average is this term, with as little left under such averages as may be."""
    sorts, parts = reasoner.sorts, []
    for summand in summands(term):
        opened = None
        for atom in (atom for atom, power in factors_of(summand) if power == 1):
            inner, others = _opened(reasoner, atom, like), divided(summand, atom)
            if inner is not None and sorts.is_settled(others, like.given):
                opened = times(others, inner)
                break
        if opened is None and not sorts.is_settled(summand, like.given):
            return None
        parts.append(summand if opened is None else opened)
    return plus(*parts)


def _is_like(atom: Expr, like: Average) -> bool:
    return isinstance(atom, Average) and (atom.given, atom.measure) == (like.given, like.measure)


def _opened(reasoner: Reasoner, atom: Expr, like: Average) -> Expr | None:
    if isinstance(atom, Average) and _is_like(atom, like):
        return integrand(atom)
    if not is_sum(atom) or not any(_is_like(node, like) for node in _averages(atom.body)):
        return None
    span = Span.of(atom)
    if not (span.is_finite or is_plainly_positive(atom)) or not all(
        reasoner.sorts.is_settled(part, like.given) for part in span.terms
    ):
        return None
    index = span.fresh_index(atom, like)
    inner = _integrand(reasoner, reasoner.normal.body_at(atom, index), like)
    return None if inner is None else reasoner.normal.term(span.sum(inner, index))


Goals = list[tuple[Expr, Situation]]


def by_terms(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """Put the sums under one sign, spread what is left over a range, and compare term by term."""
    gap = gap_of(goal)
    if goal.operator == "!=" or not any(map(is_sum, operators(gap))):
        return None
    outer = [Span.of(atom) for part in summands(gap) for atom, _ in factors_of(part) if is_sum(atom)]
    nested = [Span.of(node) for atom in operators(gap) for node in walk(atom) if is_sum(node)]
    plans: dict[tuple[tuple[Expr, Situation], ...], int] = {}
    for span in islice(dict.fromkeys([*outer, *nested]), _MOST_SPANS):
        index, inside = here.opening(span)
        for terms, spans, rest in dict.fromkeys(_under_one_sum(reasoner, gap, span, index)):
            for cost, plan in _plans(reasoner, goal, terms, spans, rest, index, (here, inside)):
                plans.setdefault(tuple(plan), cost)
    for goals, cost in sorted(plans.items(), key=lambda plan: plan[1]):
        if cost <= depth and all(part != NEVER for part, _ in goals):
            proof = follows(goal, "comparison term by term", *reasoner.show_all(goals, depth - cost))
            if proof:
                return proof
    return None


def _under_one_sum(
    reasoner: Reasoner, gap: Expr, span: Span, index: Variable
) -> Iterator[tuple[Expr, tuple[Span, ...], Expr]]:
    """(f, spans, rest), where the gap is rest plus the sum of f, which is 0 off the spans."""
    offers = {summand: list(_openings(reasoner, summand, index, span)) for summand in summands(gap)}
    alike = {summand: [offer for offer in own if offer[0] == span] for summand, own in offers.items()}
    # A sum whose range moves with an outer index is brought outside on one side only.
    swapped = {
        summand: [offer for offer in own if offer[0] == Span(span.collection)]
        * (summand != next(iter(offers)))
        for summand, own in offers.items()
    }
    for choice in ((alike, offers), (swapped, alike), (alike,)):
        chosen = {
            summand: next((each[summand][0] for each in choice if each[summand]), None) for summand in offers
        }
        opened = list(filter(None, chosen.values()))
        if opened:
            rest = plus(*(summand for summand, offer in chosen.items() if not offer))
            yield plus(*(term for _, term in opened)), tuple(dict.fromkeys(own for own, _ in opened)), rest


def _openings(reasoner: Reasoner, summand: Expr, index: Variable, like: Span) -> Iterator[tuple[Span, Expr]]:
    """Ways to write the summand as a sum over every index. Finite sums may be swapped to that end."""
    normal = reasoner.normal
    for atom in (atom for atom, power in factors_of(summand) if power == 1 and is_sum(atom)):
        span, others = Span.of(atom), divided(summand, atom)
        is_unnamed = span.collection in (ARMS, ROUNDS) or like.collection in (ARMS, ROUNDS)
        if span == like or (span.is_whole == like.is_whole and not is_unnamed):
            yield span, times(others, Indicator(normal.contains(span, index)), normal.body_at(atom, index))
        if span.is_finite and any(map(is_sum, operators(atom.body))):
            own = span.fresh_index(summand, index)
            for inner, term in _openings(reasoner, normal.body_at(atom, own), index, like):
                is_fixed = not any(mentions(part, own) for part in inner.terms)
                if inner.is_finite and (is_fixed or inner.collection == INTEGERS):
                    yield (
                        inner if is_fixed else Span(inner.collection),
                        times(others, normal.term(span.sum(term, own))),
                    )


def _plans(
    reasoner: Reasoner,
    goal: Relation,
    terms: Expr,
    spans: Sequence[Span],
    rest: Expr,
    index: Variable,
    places: tuple[Situation, Situation],
) -> Iterator[tuple[int, Goals]]:
    """Goals that suffice, and how much of a long shot they are."""
    (here, inside), normal = places, reasoner.normal
    weak = replace(goal, operator="<=") if goal.operator == "<" else goal

    def each(relation: Relation, term: Expr, ranges: Sequence[Span]) -> tuple[Expr, Situation]:
        within = any_of(*(normal.contains(span, index) for span in ranges))
        return with_gap(reasoner, relation, _given(term, within)), inside.assuming(within)

    has_sums = any(map(is_sum, operators(rest)))
    # Sums over different ranges seldom compare term by term unless their terms are alike.
    own = [
        families(
            times(
                *(
                    atom
                    for atom, _ in factors_of(part)
                    if mentions(atom, index) and not isinstance(atom, Indicator)
                )
            )
        )
        for part in summands(terms)
    ]
    stretch = int(len(spans) > 1 and len(set(own)) == len(own))
    plans = [(max(stretch, has_sums), [(with_gap(reasoner, goal, rest), here), each(weak, terms, spans)])]
    if len(spans) == 1 and rest != ZERO and not has_sums and goal.operator != "<":
        # Weights that add up to 1 share out the rest.
        within = normal.contains(spans[0], index)
        factors = [
            {own for own, power in factors_of(part) if power > 0} for part in summands(_given(terms, within))
        ]
        for weight in (own for own in set.intersection(*factors or [set()]) if isinstance(own, Indexed)):
            total = comparison(normal.term(spans[0].sum(weight, index)), "==", ONE)
            if mentions(weight, index) and reasoner.plainly(total, here):
                plans.insert(0, (0, [(total, here), each(goal, plus(terms, times(weight, rest)), spans)]))
    for span in _ranges_to_fill(spans) if rest != ZERO or goal.operator == "<" else ():
        if goal.operator == "<" and spans != (span,):
            continue
        whole = all_of(*(normal.event(Member(end, INTEGERS)) for end in span.ends or ()))
        size = (
            plus(minus(span.ends[1], span.ends[0]), ONE) if span.ends else normal.term(span.sum(ONE, index))
        )
        share = divided(rest, size)
        is_even = any(times(own, size) == rest or len(summands(size)) == 1 for own in _quotients(rest, size))
        term = plus(terms, times(Indicator(normal.contains(span, index)), share))
        if_empty = any_of(comparison(size, ">"), with_gap(reasoner, goal, rest))
        if is_even or (span in spans and not has_sums) or value_of(size):
            goals = [(whole, here), each(goal, term, tuple(dict.fromkeys([*spans, span]))), (if_empty, here)]
            # A rest such as T*c is meant to be shared out, and not dropped.
            is_meant = spans == (span,) and is_even and not value_of(size)
            plans.insert(0 if is_meant else len(plans), (max(stretch, not is_even), goals))
    yield from plans


def _quotients(term: Expr, size: Expr) -> Iterator[Expr]:
    """The summands of the term over the first of the size, where that leaves no new denominator."""
    first = summands(size)[:1]
    for summand in summands(term) if first else ():
        if all(dict(factors_of(summand)).get(atom, 0) >= power for atom, power in factors_of(first[0])):
            yield divided(summand, first[0])


def _ranges_to_fill(spans: Sequence[Span]) -> list[Span]:
    """The finite spans, and the stretches by which one passes another."""
    found = [span for span in spans if span.is_finite]
    for first, second in permutations(spans, 2):
        if first.low and second.low and _may_be_positive(minus(second.low, first.low)):
            found.append(Span(INTEGERS, first.low, minus(second.low, ONE)))
        if first.high and second.high and _may_be_positive(minus(second.high, first.high)):
            found.append(Span(INTEGERS, plus(first.high, ONE), second.high))
    return found


def _may_be_positive(term: Expr) -> bool:
    return any(weight > 0 for weight in expanded(term).values())


def _given(term: Expr, event: Expr) -> Expr:
    """The term where the event holds: its indicators lose the conditions that the event settles."""
    true = set(parts_of(event, Connective.AND))
    false = set(map(negation, true))

    def settled(indicator: Indicator) -> Expr:
        parts = parts_of(indicator.event, Connective.AND)
        if false.intersection(parts) or negation(indicator.event) == event:
            return ZERO
        return Indicator(all_of(*(part for part in parts if part not in true)))

    return plus(replaced(term, {atom: settled(atom) for atom in atoms(term) if isinstance(atom, Indicator)}))


def by_cases(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """An indicator is 1 or 0. z3 knows as much, so this is for the goals that other rules must finish."""
    gap = gap_of(goal)
    indicator = next((atom for atom in atoms(gap) if isinstance(atom, Indicator)), None)
    if indicator is None or (is_polynomial(gap) and not operators(gap)):
        return None
    cases = [(event, _given(gap, event)) for event in (negation(indicator.event), indicator.event)]
    goals = [(with_gap(reasoner, goal, rest), here.assuming(event)) for event, rest in cases]
    return follows(goal, "cases", *reasoner.show_all(goals, depth))


def by_factors(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """Products over one range are equal if their factors are, and ordered if the factors are, from 0 up."""
    products = [atom for atom in operators(goal) if is_over(atom, Aggregate.PRODUCT)]
    if goal.operator not in ("<=", "==") or not products or not Span.of(products[0]).is_finite:
        return None
    index, inside = reasoner.open(products[0], here)
    sides = [_as_product(reasoner, side, products[0], index) for side in (goal.left, goal.right)]
    if sides[0] is None or sides[1] is None:
        return None
    (left, outside_left), (right, outside_right) = sides[0], sides[1]
    chains = ((left, right, inside), (outside_left, outside_right, here))
    goals = [(reasoner.normal.event(Relation(a, goal.operator, b)), place) for a, b, place in chains]
    goals += [(comparison(a, ">="), place) for a, _, place in chains if goal.operator == "<="]
    return follows(goal, "comparison factor by factor", *reasoner.show_all(goals, depth))


def _as_product(reasoner: Reasoner, side: Expr, like: Over, index: Variable) -> tuple[Expr, Expr] | None:
    """(f, c), where the side is c times the product of f over the range."""
    normal, span = reasoner.normal, Span.of(like)
    if len(expanded(side)) != 1:
        return None
    within, inner = normal.range_at(like, index), []
    ((monomial, weight),) = expanded(side).items()
    outer = [product_of((), weight)]
    for atom, power in monomial:
        if is_over(atom, Aggregate.PRODUCT) and normal.range_at(atom, index) == within and power > 0:
            inner += [normal.body_at(atom, index)] * power
        elif is_call(atom, "exp"):
            for part in summands(argument(atom)):
                offers = [term for own, term in _openings(reasoner, part, index, span) if own == span]
                if offers and not filters_of(like, index):
                    inner.append(call("exp", _given(offers[0], within)))
                else:
                    outer.append(call("exp", part))
        else:
            outer.append(product_of([(atom, power)]))
    return times(*inner), times(*outer)
