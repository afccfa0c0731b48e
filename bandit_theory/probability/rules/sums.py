"""Other ways to write a sum: without an index that is pinned down, by pull count, or shifted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...notation.tree import (
    INTEGERS,
    Connective,
    Expr,
    Indicator,
    Member,
    Over,
    Probability,
    Relation,
    Variable,
    call,
    children,
    map_children,
    number,
    substitute,
    walk,
)
from ..algebra.events import all_of, negation, parts_of
from ..algebra.polynomials import (
    ONE,
    ZERO,
    comparison,
    divided,
    gap_of,
    linear_in,
    minus,
    plus,
    sorted_factors,
    summands,
    tidy,
    times,
    value_of,
)
from ..algebra.shapes import (
    atoms,
    average_like,
    directions,
    free_names,
    is_plainly_positive,
    is_sum,
    mentions,
    operators,
    replaced,
)
from ..algebra.spans import Span
from ..engine.derivation import Derivation, follows
from ..engine.knowledge import Situation
from ..engine.reasoner import Reasoner, Request, bound_of

_MOST_TERMS = 4


def with_conditions_apart(body: Expr) -> tuple[tuple[Expr, ...], Expr]:
    """The conditions of the body's indicator, and its other factors."""
    if len(summands(body)) != 1:
        return (), body
    mask, rest = sorted_factors(body, lambda factor: isinstance(factor, Indicator))
    return parts_of(mask.event, Connective.AND) if isinstance(mask, Indicator) else (), rest


def _solved(condition: Expr, index: Variable) -> tuple[Expr, bool] | None:
    """(b, is_upper), where the condition compares the index with b."""
    line = linear_in(gap_of(condition), index) if isinstance(condition, Relation) else None
    if not line or not (slope := value_of(line[0])) or mentions(line[1], index):
        return None
    return divided(line[1], number(-slope)), slope < 0


def are_whole(reasoner: Reasoner, here: Situation, *terms: Expr) -> Derivation | None:
    return reasoner.meets(all_of(*(reasoner.normal.event(Member(term, INTEGERS)) for term in terms)), here)


def counted(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """A sum of ones is the length of its range."""
    total = request.atom
    if is_sum(total) and total.body == ONE and (ends := Span.of(total).ends):
        claim = Relation(total, "==", plus(minus(ends[1], ends[0]), ONE))
        proof = reasoner.plainly(claim, request.here)
        yield proof and replace(proof, claim=claim)


def with_lengths(
    reasoner: Reasoner, terms: Sequence[Expr], here: Situation
) -> tuple[list[Expr], list[Derivation]]:
    """The terms with each sum of ones counted, so that a bound reads as it does in print, and why."""
    counts = dict.fromkeys(atom for term in terms for atom in operators(term))
    lengths = {own: why for own in counts for why in counted(reasoner, Request(own, True, here)) if why}
    changes = {count: bound_of(why) for count, why in lengths.items()}
    return [tidy(replaced(term, changes)) for term in terms], list(lengths.values())


def pinned(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """An indicator that the index is J leaves the term at J. One that bounds it shortens the range."""
    total, normal = request.atom, reasoner.normal
    if not is_sum(total):
        return
    span = Span.of(total)
    index = span.fresh_index(total)
    body = normal.body_at(total, index)
    # Probabilities are not negative, so even a series of them may go under the expectation.
    outer = (
        body
        if isinstance(body, Probability) and not any(mentions(g, index) for g in (*body.given, *body.measure))
        else None
    )
    if outer and not all(map(reasoner.sorts.is_constant, span.terms)):
        return
    conditions, rest = with_conditions_apart(Indicator(outer.event) if outer else body)
    for condition in conditions:
        if not isinstance(condition, Relation) or not (found := _solved(condition, index)):
            continue
        (value, is_upper), others = (
            found,
            times(rest, *(Indicator(own) for own in conditions if own != condition)),
        )
        if condition.operator == "==" and normal.may_place(others, {index.name: value}):
            term = substitute(others, {index.name: value})
            inside = reasoner.meets(
                normal.contains(span, value), reasoner.enter(outer, request.here) if outer else request.here
            )
            written = term if inside else call("*", Indicator(normal.contains(span, value)), term)
            claim = Relation(total, "==", normal.term(average_like(outer, written) if outer else written))
            yield Derivation(claim, "the one term that is not 0", (inside,) if inside else ())
        elif condition.operator[0] == "<" and span.collection == INTEGERS:
            if condition.operator == "<":
                value = minus(call("ceiling", value), ONE) if is_upper else plus(call("floor", value), ONE)
            old = span.high if is_upper else span.low
            end = value if old is None else call("Min" if is_upper else "Max", old, value)
            shorter = replace(span, high=tidy(end)) if is_upper else replace(span, low=tidy(end))
            written = shorter.sum(others, index)
            claim = Relation(total, "==", normal.term(average_like(outer, written) if outer else written))
            yield Derivation(claim, "shortening the range") if shorter.is_finite or not outer else None


def split_by_a_peer(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """Beside a sum of 1{A and B} f, the sum of 1{A} f is that one plus the sum of 1{A and not B} f.

    Likewise with probabilities.
    """
    total, normal = request.atom, reasoner.normal
    if not is_sum(total) or not (span := Span.of(total)).is_finite:
        return
    for peer in (peer for peer in request.peers if is_sum(peer) and Span.of(peer) == span):
        index = span.fresh_index(total, peer)
        bodies = [normal.body_at(each, index) for each in (total, peer)]
        kinds = {average_like(own, ZERO) if isinstance(own, Probability) else None for own in bodies}
        (own, rest), (others, other) = (
            with_conditions_apart(Indicator(body.event) if isinstance(body, Probability) else body)
            for body in bodies
        )
        is_opposite = directions(request.goal, total) != directions(request.goal, peer)
        if own and rest == other and set(own) < set(others) and len(kinds) == 1 and is_opposite:
            off = all_of(*own, negation(all_of(*(part for part in others if part not in own))))
            term, kind = times(Indicator(off), rest), kinds.pop()
            remainder = normal.term(span.sum(average_like(kind, term) if kind else term, index))
            yield Derivation(Relation(total, "==", plus(peer, remainder)), "splitting the sum")


def by_pull_count(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """If N(t) counts the rounds up to t with A, the sum of 1{A(t)} f(N(t)) is f(1) + ... + f(N(T))."""
    total, normal = request.atom, reasoner.normal
    if not is_sum(total) or not (ends := Span.of(total).ends):
        return
    span = Span.of(total)
    index = span.fresh_index(total)
    body = normal.body_at(total, index)
    conditions, rest = with_conditions_apart(body)
    for counter in (atom for atom in operators(body) if is_sum(atom) and Span.of(atom).ends):
        first, last = Span.of(counter).ends or ends
        lag, counted = value_of(minus(index, last)), normal.body_at(counter, index)
        if lag not in (0, 1) or mentions(first, index) or not isinstance(counted, Indicator):
            continue
        own = parts_of(counted.event, Connective.AND)
        if mentions(counter.body, index) or not set(own) <= set(conditions):
            continue
        count = span.fresh_index(total, index)
        # Some number the pulls from 0, as the count before each does.
        shift = number(lag * any(is_sum(peer) and Span.of(peer).low == ZERO for peer in request.peers))
        before: dict[Expr, Expr] = {counter: minus(plus(count, shift), number(lag))}
        others = [replaced(each, before) for each in conditions if each not in own]
        loose = [each for each in others if mentions(each, index)]
        term = call(
            "*", replaced(rest, before), *(Indicator(each) for each in others if each not in loose), ONE
        )
        if mentions(term, index) or (loose and not (request.is_upper and is_plainly_positive(term))):
            continue

        def so_far(end: Expr, first: Expr = first, counted: Expr = counted) -> Expr:
            return normal.term(Span(INTEGERS, first, end).sum(counted, index))

        start = ZERO if first == ends[0] else so_far(minus(ends[0], ONE))
        pulls = Span(INTEGERS, minus(plus(start, ONE), shift), minus(so_far(ends[1]), shift))
        claim = Relation(total, "<=" if loose else "==", normal.term(pulls.sum(term, count)))
        checks = (
            are_whole(reasoner, request.here, first, ends[0]),
            reasoner.holds(first, "<=", ends[0], request.here),
        )
        yield follows(claim, "counting by pulls", *checks)


def shifted(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """Two sums that a shift or a reversal of the index makes alike differ by the terms at the ends."""
    total, here, normal = request.atom, request.here, reasoner.normal
    if not is_sum(total) or not (ends := Span.of(total).ends):
        return
    stated = [a for fact in reasoner.knowledge.resembling(total, here)[:3] for a in operators(fact.claim)]
    for peer in dict.fromkeys([*request.peers, *stated]):
        if peer == total or not is_sum(peer) or not (other := Span.of(peer).ends):
            continue
        index = Span(INTEGERS).fresh_index(total, peer)
        shifts = (ZERO, minus(ends[0], other[0]), minus(ends[1], other[1]), ONE, number(-1))
        mirror = plus(ends[0], other[1])
        moves = [(plus(index, k), k, (plus(other[0], k), plus(other[1], k))) for k in dict.fromkeys(shifts)]
        moves.append((minus(mirror, index), mirror, (ends[0], minus(mirror, other[0]))))
        for moved, offset, (low, high) in moves:
            if not normal.may_place(total.body, {total.variable: moved}) or normal.body_at(
                total, moved
            ) != normal.body_at(peer, index):
                continue
            edges = (
                few_terms(reasoner, total, ends[0], low),
                few_terms(reasoner, total, plus(high, ONE), plus(ends[1], ONE)),
            )
            if edges[0] is None or edges[1] is None:
                continue
            written = call("+", peer, edges[0], edges[1])
            is_same = (low, high) == ends
            ordered = [
                reasoner.holds(first, "<=", plus(last, ONE), here)
                for first, last in (ends, other)
                if not is_same
            ]
            checks = (are_whole(reasoner, here, offset, *ends, *other), *ordered)
            if None not in checks:
                defined = reasoner.is_defined(call("+", edges[0], edges[1]), here)
                yield follows(
                    Relation(total, "==", normal.term(written)), "shifting the index", *checks, defined
                )
            break


def by_last_terms(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """Where sums end at both n and n - 1 inside other terms, the former give up their last term."""
    spans = {
        Span.of(own) for atom in atoms(goal) for part in children(atom) for own in walk(part) if is_sum(own)
    }
    free, highs = free_names(goal), {span.high for span in spans}
    longer = {
        span
        for span in spans
        if span.ends and minus(span.ends[1], ONE) in highs and free_names(call("+", *span.ends)) <= free
        if all(map(reasoner.sorts.is_constant, span.ends))
    }

    def parted(term: Expr) -> Expr:
        term = map_children(term, parted)
        if not is_sum(term) or (span := Span.of(term)) not in longer or span.high is None:
            return term
        index = Variable(term.variable)
        shorter = replace(span, high=minus(span.high, ONE)).sum(term.body, index)
        return call("+", shorter, substitute(term.body, {index.name: span.high}))

    if len(longer) != 1 or not (ends := next(iter(longer)).ends):
        return None
    checks = (are_whole(reasoner, here, *ends), reasoner.holds(ends[0], "<=", ends[1], here))
    rest = None if None in checks else reasoner.plainly(reasoner.normal.event(parted(goal)), here)
    return follows(goal, "taking out the last term", *checks, rest)


def few_terms(reasoner: Reasoner, total: Over, start: Expr, stop: Expr) -> Expr | None:
    """The few terms from start up to stop, without stop. They are taken away if stop is the lower."""
    length = value_of(minus(stop, start))
    if length is None or length.denominator != 1 or abs(length) > _MOST_TERMS:
        return None
    places = [
        {total.variable: plus(start if length > 0 else stop, number(k))} for k in range(abs(int(length)))
    ]
    if not all(reasoner.normal.may_place(total.body, place) for place in places):
        return None
    terms = call("+", ZERO, ZERO, *(substitute(total.body, place) for place in places))
    return terms if length > 0 else call("neg", terms)


def lengthened(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """A sum of indicators or probabilities may start as early as another, if those events cannot happen."""
    total, here = request.atom, request.here
    if not is_sum(total) or not (span := Span.of(total)).ends:
        return
    if not isinstance(total.body, Indicator | Probability) or not any(map(is_sum, walk(total.body))):
        return
    starts = {Span.of(peer).low for peer in request.peers if is_sum(peer)} - {span.low}
    for start in (ONE,) if ONE in starts else ():
        index, inside = here.opening(span)
        term = reasoner.normal.body_at(total, index)
        assert isinstance(term, Indicator | Probability)
        inside = inside.assuming(all_of(comparison(start, "<=", index), comparison(index, "<", span.ends[0])))
        inside = reasoner.enter(term, inside) if isinstance(term, Probability) else inside
        checks = (
            reasoner.at_once(negation(term.event), inside),
            reasoner.holds(start, "<=", span.ends[0], here),
        )
        longer = reasoner.normal.term(replace(span, low=start).sum(term, index))
        yield follows(Relation(total, "==", longer), "adding terms that are 0", *checks)
