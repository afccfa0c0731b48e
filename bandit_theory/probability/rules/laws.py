"""What the context says of the distribution of a term: independence, means, ranges and variance proxies."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

from ...notation.tree import (
    REALS,
    Aggregate,
    Expectation,
    Expr,
    Indexed,
    Indicator,
    Opaque,
    Over,
    Probability,
    Relation,
    Variable,
    call,
    children,
    difference,
    number,
    substitute,
)
from ..algebra.events import all_of, any_of
from ..algebra.polynomials import (
    ONE,
    ZERO,
    argument,
    comparison,
    divided,
    factors_of,
    is_call,
    linear_in,
    minus,
    plus,
    sorted_factors,
    summands,
    times,
    value_of,
)
from ..algebra.shapes import (
    Average,
    Symbol,
    integrand,
    is_operator,
    is_sum,
    mentions,
    unknowns,
)
from ..algebra.spans import Span, filters_of
from ..context import Distribution, Law
from ..engine.derivation import TRIVIAL, Derivation, follows
from ..engine.knowledge import Situation
from ..engine.reasoner import Reasoner, Request, bound_of

Fit = tuple[Mapping[str, Expr], Sequence[Derivation | None]]
"""Values for the letters of a bound, and why they meet its hypotheses on the distribution."""
WHATEVER_THE_DEPENDENCE = "Hölder's inequality"


def stated(reasoner: Reasoner, term: Expr, *laws: Law) -> Iterator[tuple[tuple[Expr, ...], Derivation]]:
    """The parameters of each such law that the context gives the term, at indices that are not random."""
    for entry in reasoner.knowledge.laws:
        law = entry.content
        assert isinstance(law, Distribution)
        values = (
            reasoner.sorts.placed_law(reasoner.normal.term(law.subject), term) if law.law in laws else None
        )
        if values is not None and all(map(reasoner.sorts.is_constant, values.values())):
            parameters = tuple(reasoner.normal.term(substitute(own, values)) for own in law.parameters)
            yield parameters, Derivation(Opaque(law.law.name.lower(), (term, *parameters)), "", entry=entry)


def sources(reasoner: Reasoner, term: Expr) -> list[Expr]:
    """The outermost random symbols and operators, of which the term is a function."""
    if reasoner.sorts.is_constant(term):
        return []
    if isinstance(term, Symbol | Opaque) or is_operator(term):
        return [term]
    return list(dict.fromkeys(source for part in children(term) for source in sources(reasoner, part)))


def across(reasoner: Reasoner, body: Expr, index: Variable, *laws: Law) -> Derivation | None:
    """That the body depends on chance only through one member of such a family, a new one for each index."""
    match sources(reasoner, body):
        case [Indexed(_, indices) as member] if any(
            value_of(minus(own, index)) is not None for own in indices
        ):
            found = stated(reasoner, member, *laws)
            return next((why for others, why in found if not others or Law.INDEPENDENT not in laws), None)
    return None


def apart(
    reasoner: Reasoner, one: Sequence[Expr], other: Sequence[Expr], here: Situation
) -> Derivation | None:
    """That two groups of sources are independent."""
    for first, second in ((one, other), (other, one)):
        for others, why in stated(reasoner, first[0], Law.INDEPENDENT) if len(first) == 1 else ():
            if len(second) == 1 and second[0] in others:
                return why
    return _members_apart(reasoner, one, other, here)


def _members_apart(
    reasoner: Reasoner, one: Sequence[Expr], other: Sequence[Expr], here: Situation
) -> Derivation | None:
    """That they are different members of one independent family."""
    members = [source for source in (*one, *other) if isinstance(source, Indexed)]
    if len(members) < len(one) + len(other) or len({member.name for member in members}) != 1:
        return None
    laws = [
        next((why for others, why in stated(reasoner, each, Law.INDEPENDENT) if not others), None)
        for each in members
    ]
    differ = (
        any_of(*(comparison(a, "!=", b) for a, b in zip(children(x), children(y), strict=True)))
        for x in one
        for y in other
    )
    distinct = None if None in laws else reasoner.at_once(all_of(*differ), here)
    return follows(Opaque("independent", tuple(members)), "independence", *laws, distinct)


def independence(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """The mean of a product of independent factors is the product of their means."""
    mean, normal = request.atom, reasoner.normal
    if not isinstance(mean, Average) or mean.measure or not reasoner.knowledge.laws:
        return
    body, found = integrand(mean), sources(reasoner, integrand(mean))
    if mean.given:
        conditions = [source for part in mean.given for source in sources(reasoner, part)]
        why = apart(reasoner, found, conditions, request.here) if conditions else None
        yield follows(Relation(mean, "==", normal.term(Expectation(body))), "independence", why)
        return
    for source in found if len(found) > 1 else ():
        own, rest = sorted_factors(body, lambda factor, source=source: source in sources(reasoner, factor))  # type: ignore[misc]
        if rest != ONE:
            why = apart(reasoner, sources(reasoner, own), sources(reasoner, rest), request.here)
            yield follows(
                Relation(mean, "==", normal.term(call("*", Expectation(own), Expectation(rest)))),
                "independence",
                why,
            )
    node = mean.event if isinstance(mean, Probability) else found[0]
    if len(found) == 1 and isinstance(node, Over) and (span := Span.of(node)).is_finite:
        index = span.fresh_index(mean)
        factor = _factor(reasoner, body, node, index)
        if factor is not None and all(
            map(reasoner.sorts.is_constant, (*span.terms, *filters_of(node, index)))
        ):
            product = Over(
                Aggregate.PRODUCT,
                Expectation(factor),
                index.name,
                (*span.conditions(index), *filters_of(node, index)),
            )
            why = across(reasoner, factor, index, Law.INDEPENDENT)
            yield follows(Relation(mean, "==", normal.term(product)), "independence", why)


def square_of_a_sum(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """The variance of a sum of independent terms is the sum of their variances."""
    mean, normal = request.atom, reasoner.normal
    if not isinstance(mean, Expectation) or mean != Expectation(mean.body):
        return
    match factors_of(mean.body):
        case ((total, 2),) if is_sum(total) and (span := Span.of(total)).is_finite:
            index = span.fresh_index(mean)
            each = normal.body_at(total, index)
            first = Expectation(each)
            spread = difference(Expectation(times(each, each)), call("*", first, first))
            square = call("+", span.sum(spread, index), call("**", span.sum(first, index), number(2)))
            if all(map(reasoner.sorts.is_constant, span.terms)):
                why = across(reasoner, each, index, Law.INDEPENDENT)
                yield follows(Relation(mean, "==", normal.term(square)), "independence", why)


def _factor(reasoner: Reasoner, body: Expr, node: Over, index: Variable) -> Expr | None:
    """f, where the body is the product of f over the range of the aggregate."""
    each = reasoner.normal.body_at(node, index)
    if body == node and node.aggregate == Aggregate.PRODUCT:
        return each
    if body == Indicator(node) and node.aggregate == Aggregate.FOR_ALL:
        return Indicator(each)
    line = linear_in(argument(body), node) if is_call(body, "exp") and is_sum(node) else None
    if line and line[1] == ZERO and reasoner.sorts.is_constant(line[0]):
        return call("exp", times(line[0], each))
    return None


def fixed_bound(
    reasoner: Reasoner, term: Expr, is_upper: bool, here: Situation, *, exact: bool = False
) -> Derivation | None:
    """A bound on an atom that the facts state, and that is not random."""
    request = Request(term, is_upper, here)
    bounds = reasoner.stated_bounds(request, lambda _, bound: not reasoner.sorts.may_vary(bound))
    for bound in bounds if term in unknowns(term) else ():
        assert isinstance(bound.claim, Relation)
        if reasoner.sorts.is_constant(bound_of(bound)) and (bound.claim.operator == "==" or not exact):
            return bound
    if isinstance(term, Indicator) and not exact:
        return Derivation(Relation(term, request.operator, ONE if is_upper else ZERO), "arithmetic")
    return None


def mean_of(reasoner: Reasoner, term: Expr, here: Situation) -> tuple[Expr, Derivation]:
    mean = reasoner.normal.term(Expectation(term))
    named = fixed_bound(reasoner, mean, True, here, exact=True)
    return (bound_of(named), named) if named else (mean, TRIVIAL)


@dataclass(frozen=True)
class Proxy:
    """E[exp(λ(Y - mean))] <= exp(λ² variance/2) for every λ."""

    mean: Expr
    variance: Expr
    why: tuple[Derivation, ...]
    origins: frozenset[str] = frozenset()
    """Which of "bounded", "sum" and "martingale" went into it."""
    is_normal: bool = False

    def scaled(self, factor: Expr) -> Proxy:
        return replace(self, mean=times(factor, self.mean), variance=times(factor, factor, self.variance))


def proxies(reasoner: Reasoner, term: Expr, here: Situation) -> Iterator[Proxy]:
    """The ways in which the context makes a term sub-Gaussian. `here` holds sure assumptions only."""
    parts = summands(term)
    if len(parts) > 1:
        yield from _of_a_stated_sum(reasoner, term)
        yield from _of_several(reasoner, parts, here)
        return
    varying, factor = sorted_factors(term, lambda own: not reasoner.sorts.is_constant(own))
    found = _of_a_sum(reasoner, varying, here) if is_sum(varying) else ()
    for proxy in (*found, *_of_one(reasoner, varying, here)):
        yield proxy.scaled(factor)


def _of_a_stated_sum(reasoner: Reasoner, term: Expr) -> Iterator[Proxy]:
    """From a law of a term such as X - Y + c, which is this one up to its sign and a constant."""
    laws = (entry.content for entry in reasoner.knowledge.laws)
    sums = (law.subject for law in laws if isinstance(law, Distribution) and is_call(law.subject, "+"))
    for subject, sign in product(map(reasoner.normal.term, sums), (ONE, number(-1))):
        if reasoner.sorts.is_constant(shift := minus(term, times(sign, subject))):
            for (mean, variance), why in stated(reasoner, subject, Law.SUB_GAUSSIAN):
                if reasoner.sorts.is_constant(mean) and reasoner.sorts.is_constant(variance):
                    yield Proxy(plus(times(sign, mean), shift), variance, (why,))


def _of_one(reasoner: Reasoner, term: Expr, here: Situation) -> Iterator[Proxy]:
    for law in (Law.GAUSSIAN, Law.SUB_GAUSSIAN):
        for (mean, variance), why in stated(reasoner, term, law):
            if reasoner.sorts.is_constant(mean) and reasoner.sorts.is_constant(variance):
                yield Proxy(mean, variance, (why,), is_normal=law == Law.GAUSSIAN)
    yield from _of_its_generating_function(reasoner, term, here)
    if (low := fixed_bound(reasoner, term, False, here)) and (
        high := fixed_bound(reasoner, term, True, here)
    ):
        mean, named = mean_of(reasoner, term, here)
        yield Proxy(mean, _hoeffding(low, high), (low, high, named), frozenset(["bounded"]))


def _hoeffding(low: Derivation, high: Derivation) -> Expr:
    width = minus(bound_of(high), bound_of(low))
    return times(number(Fraction(1, 4)), width, width)


def _of_its_generating_function(reasoner: Reasoner, term: Expr, here: Situation) -> Iterator[Proxy]:
    """From a fact that bounds E[exp(λ Y)] for every λ."""
    rate, inside = here.opening(Span(REALS))
    moment = reasoner.normal.term(Expectation(call("exp", times(rate, term))))
    for bound in reasoner.stated_bounds(
        Request(moment, True, inside), lambda _, bound: is_call(bound, "exp")
    ):
        line = linear_in(divided(argument(bound_of(bound)), rate), rate)
        if (
            line
            and not any(mentions(part, rate) for part in line)
            and all(map(reasoner.sorts.is_constant, line))
        ):
            yield Proxy(line[1], times(number(2), line[0]), (bound,))


def _of_a_sum(reasoner: Reasoner, total: Over, here: Situation) -> Iterator[Proxy]:
    span, normal = Span.of(total), reasoner.normal
    if not span.is_finite or not all(map(reasoner.sorts.is_constant, span.terms)):
        return
    index, inside = reasoner.open(total, here)
    body = normal.body_at(total, index)

    def summed(each: Proxy, why: Derivation, origin: str) -> Proxy:
        mean, variance = (normal.term(span.sum(part, index)) for part in (each.mean, each.variance))
        return Proxy(mean, variance, (*each.why, why), each.origins | {origin}, each.is_normal)

    if why := across(reasoner, body, index, Law.INDEPENDENT):
        yield from (summed(each, why, "sum") for each in proxies(reasoner, body, inside))
    varying, factor = sorted_factors(body, lambda own: not reasoner.sorts.is_constant(own))
    if (
        isinstance(varying, Indexed)
        and len(varying.indices) == 1
        and (why := across(reasoner, varying, index, Law.MARTINGALE_DIFFERENCE))
    ):
        low, high = (fixed_bound(reasoner, varying, is_upper, inside) for is_upper in (False, True))
        if low and high:
            yield summed(Proxy(ZERO, _hoeffding(low, high), (low, high)).scaled(factor), why, "martingale")


def _of_several(reasoner: Reasoner, parts: Sequence[Expr], here: Situation) -> Iterator[Proxy]:
    """Variance proxies add if the parts are independent. If not, their roots do, by Hölder's inequality."""
    found = [next(proxies(reasoner, part, here), None) for part in parts[:2]]
    if len(parts) == 2 and found[0] and found[1]:
        one, other = found[0], found[1]
        groups, inside = [], here
        for part in parts:
            group = sources(reasoner, part)
            if (
                len(group) == 1
                and is_sum(total := group[0])
                and all(map(reasoner.sorts.is_constant, Span.of(total).terms))
            ):
                # Any one term stands for all the terms of a sum.
                index, inside = reasoner.open(total, inside)
                group = sources(reasoner, reasoner.normal.body_at(total, index))
            groups.append(group)
        why = (
            apart(reasoner, groups[0], groups[1], inside)
            if inside == here
            else _members_apart(reasoner, groups[0], groups[1], inside)
        )
        cross = ZERO if why else times(number(2), call("sqrt", times(one.variance, other.variance)))
        signs = [why] if why else [reasoner.holds(each.variance, ">=", ZERO, here) for each in (one, other)]
        if None not in signs:
            rule = "independence" if why else WHATEVER_THE_DEPENDENCE
            joint = Derivation(Opaque("sub_gaussian", tuple(parts)), rule, tuple(filter(None, signs)))
            reasons = (*one.why, *other.why, joint)
            yield Proxy(
                plus(one.mean, other.mean),
                plus(one.variance, other.variance, cross),
                reasons,
                one.origins | other.origins,
                bool(why) and one.is_normal and other.is_normal,
            )
