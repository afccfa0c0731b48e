"""Bounds on a sum or an expectation that come from bounds on what is inside it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from ...findings.finding import Premise, Trust
from ...notation.tree import (
    ALWAYS,
    Aggregate,
    Call,
    Expr,
    Indicator,
    Over,
    Relation,
    call,
    number,
    walk,
)
from ..algebra.polynomials import (
    ONE,
    ZERO,
    argument,
    comparison,
    divided,
    expanded,
    factors_of,
    is_call,
    linear_in,
    minus,
    plus,
    product_of,
    sorted_factors,
    summands,
    times,
    value_of,
)
from ..algebra.shapes import (
    Average,
    atoms,
    average_like,
    directions,
    families,
    integrand,
    is_operator,
    is_over,
    is_plainly_positive,
    is_sum,
    mentions,
    operators,
    unknowns,
)
from ..algebra.spans import Span, filters_of
from ..engine.derivation import TRIVIAL, Derivation, follows
from ..engine.knowledge import Situation
from ..engine.matching import head_of
from ..engine.reasoner import Reasoner, Request, bound_of
from .sums import with_lengths

_MOST_LIFTS = 5
_HOEFFDING = Premise(Trust.LEMMA, "Hoeffding's lemma, for a distribution on finitely many values in [a, b]")


@dataclass(frozen=True)
class Inside:
    """A finite sum or an expectation, opened. `closed` puts another term in the place of its body."""

    body: Expr
    here: Situation
    closed: Callable[[Expr], Expr]
    varies: Callable[[Expr], bool]
    body_of: Callable[[Expr], Expr | None]
    """The body of another operator of the same kind and range."""


def inside_of(reasoner: Reasoner, atom: Expr, here: Situation, *, or_series: bool = False) -> Inside | None:
    normal = reasoner.normal
    if isinstance(atom, Average):
        kind = average_like(atom, ZERO)
        return Inside(
            integrand(atom),
            reasoner.enter(atom, here),
            lambda body: normal.term(average_like(kind, body)),
            reasoner.sorts.may_vary,
            lambda other: (
                integrand(other) if isinstance(other, Average) and average_like(other, ZERO) == kind else None
            ),
        )
    if is_sum(atom) and ((span := Span.of(atom)).is_finite or or_series):
        index, inside = reasoner.open(atom, here)
        return Inside(
            normal.body_at(atom, index),
            inside,
            lambda body: normal.term(span.sum(body, index)),
            lambda term: mentions(term, index),
            lambda other: normal.body_at(other, index) if is_sum(other) and Span.of(other) == span else None,
        )
    return None


def _masked(inside: Inside) -> tuple[Expr, Expr, Situation]:
    """The body's indicator, the rest of it, and the situation where the indicator is 1."""
    mask, rest = sorted_factors(inside.body, lambda factor: isinstance(factor, Indicator))
    return mask, rest, inside.here.assuming(mask.event) if isinstance(mask, Indicator) else inside.here


def from_inside(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """Sums and expectations are monotone. So is a series, from 0 up."""
    or_series = request.is_upper and is_plainly_positive(request.atom)
    if not (inside := inside_of(reasoner, request.atom, request.here, or_series=or_series)):
        return
    mask, rest, there = _masked(inside)
    bounds = reasoner.bounds(rest, request.is_upper, there, lambda atom, _: inside.varies(atom), goal=ZERO)
    for bound in islice(bounds, _MOST_LIFTS):
        assert isinstance(bound.claim, Relation)
        claim = Relation(request.atom, bound.claim.operator, inside.closed(times(mask, bound_of(bound))))
        yield Derivation(claim, "a bound on each term", bound.parts)
    if mask != ONE and request.is_upper and is_sum(request.atom) and Span.of(request.atom).is_finite:
        signs = reasoner.holds(rest, ">=", ZERO, inside.here), reasoner.is_defined(rest, inside.here)
        yield follows(Relation(request.atom, "<=", inside.closed(rest)), "adding terms", *signs)


def from_its_factors(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """A finite product of factors that are not negative rises with each."""
    node = request.atom
    if not is_over(node, Aggregate.PRODUCT) or not Span.of(node).is_finite or not request.is_upper:
        return
    index, inside = reasoner.open(node, request.here)
    factor, ranged = (
        reasoner.normal.body_at(node, index),
        (*Span.of(node).conditions(index), *filters_of(node, index)),
    )
    for bound in islice(
        reasoner.bounds(factor, True, inside, lambda own, _: mentions(own, index)), _MOST_LIFTS
    ):
        product = reasoner.normal.term(Over(Aggregate.PRODUCT, bound_of(bound), index.name, ranged))
        sign = reasoner.holds(factor, ">=", ZERO, inside)
        yield follows(Relation(node, "<=", product), "a bound on each factor", *bound.parts, sign)


def equal_factors(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """A product of n >= 0 factors that all equal c > 0 is c**n."""
    node = request.atom
    if not is_over(node, Aggregate.PRODUCT) or not (span := Span.of(node)).ends:
        return
    index, inside = reasoner.open(node, request.here)
    factor = reasoner.normal.body_at(node, index)
    equations = reasoner.bounds(
        factor, True, inside, lambda _, own: not mentions(own, index), exact=True, is_stated=True
    )
    for why in islice(equations, 1) if mentions(factor, index) else [TRIVIAL]:
        value = factor if why is TRIVIAL else bound_of(why)
        if not mentions(value, index) and not filters_of(node, index):
            (size,), sizes = with_lengths(
                reasoner, [reasoner.normal.term(span.sum(ONE, index))], request.here
            )
            claim = Relation(node, "==", reasoner.normal.term(call("**", value, size)))
            yield follows(claim, "equal factors", why, *sizes, reasoner.holds(value, ">", ZERO, request.here))


def by_the_mean(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """The least of n >= 1 terms is at most their mean, and the greatest at least that."""
    node = request.atom
    if not is_over(node, Aggregate.MIN if request.is_upper else Aggregate.MAX):
        return
    span, index = Span.of(node), Span.of(node).fresh_index(node)
    if span.ends and not filters_of(node, index):
        totals = (
            reasoner.normal.term(span.sum(own, index)) for own in (reasoner.normal.body_at(node, index), ONE)
        )
        (total, size), sizes = with_lengths(reasoner, list(totals), request.here)
        is_full = reasoner.holds(size, ">", ZERO, request.here)
        yield follows(Relation(node, request.operator, divided(total, size)), "averaging", is_full, *sizes)


def weighted_hoeffding(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """Hoeffding's lemma for weights p >= 0 that add up to 1, and y in [a, b]:

    the sum of p exp(c y) is at most exp(c (the sum of p y) + c**2 (b - a)**2/8).
    """
    if not request.is_upper or not is_sum(request.atom):
        return
    if not (inside := inside_of(reasoner, request.atom, request.here)) or len(summands(inside.body)) != 1:
        return
    power = next((own for own, _ in factors_of(inside.body) if is_call(own, "exp")), None)
    if power is None or (weight := divided(inside.body, power)) == ONE or len(summands(argument(power))) != 1:
        return
    term, scale = sorted_factors(argument(power), inside.varies)
    ends = [
        next(
            reasoner.stated_bounds(
                Request(term, is_upper, inside.here), lambda _, end: not inside.varies(end)
            ),
            None,
        )
        for is_upper in (False, True)
        if term in unknowns(term)
    ]
    if (
        ends
        and ends[0]
        and ends[1]
        and (total := reasoner.holds(inside.closed(weight), "==", ONE, request.here))
    ):
        width = times(scale, minus(bound_of(ends[1]), bound_of(ends[0])))
        exponent = plus(inside.closed(times(weight, scale, term)), divided(times(width, width), number(8)))
        claim = Relation(request.atom, "<=", reasoner.normal.term(call("exp", exponent)))
        sign = reasoner.holds(weight, ">=", ZERO, inside.here)
        yield follows(claim, "Hoeffding's lemma", *ends, total, sign, lemma=_HOEFFDING)


def parted(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """sqrt(c f) = sqrt(c) sqrt(f) and log(f g) = log f + log g inside an operator, if such stand outside."""
    if not (inside := inside_of(reasoner, request.atom, request.here)):
        return
    there = _masked(inside)[2]
    for atom, power in factors_of(inside.body):
        outside = [own for own in request.peers if head_of(own) == head_of(atom)]
        if not is_call(atom, "sqrt", "log") or all(
            families(atom).isdisjoint(families(own)) for own in outside
        ):
            continue
        if is_call(atom, "sqrt") and factors_of(argument(atom)):
            parts: Sequence[Expr] = sorted_factors(argument(atom), inside.varies)
            written: Expr = call("*", *(call("sqrt", part) for part in parts))
        elif is_call(atom, "log") and list(expanded(argument(atom)).values()) == [1]:
            parts = [own for own, _ in factors_of(argument(atom))]
            written = plus(*(times(number(n), call("log", own)) for own, n in factors_of(argument(atom))))
        else:
            continue
        if ONE not in parts and len(parts) > 1:
            body = times(
                divided(inside.body, product_of([(atom, power)])), call("**", written, number(power))
            )
            signs = (reasoner.holds(own, ">" if is_call(atom, "log") else ">=", ZERO, there) for own in parts)
            yield follows(Relation(request.atom, "==", inside.closed(body)), "algebra", *signs)


def by_a_peer(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """Two operators of one kind, or one increasing function of two terms, are compared on their own."""
    atom, here = request.atom, request.here
    for peer in () if request.is_quick else request.peers:
        # Sums and averages that stand in the goal linearly are compared by other rules.
        if all(
            (is_sum(own) or isinstance(own, Average)) and _is_linear_in(request.goal, own)
            for own in (atom, peer)
        ):
            continue
        if head_of(peer) != head_of(atom) or not set(directions(request.goal, atom)) - set(
            directions(request.goal, peer)[:1]
        ):
            continue
        claim = Relation(atom, request.operator, peer)
        factors = {own for monomial in expanded(request.goal) for own, _ in monomial}
        if families(atom) != families(peer) and not {atom, peer} <= factors:
            continue
        if is_operator(atom):
            for operator in ("==", request.operator) if isinstance(atom, Average) else (request.operator,):
                proof = reasoner.show(reasoner.normal.event(Relation(atom, operator, peer)), here, 0)
                if proof:
                    yield Derivation(Relation(atom, operator, peer), proof.rule, proof.parts, proof.entry)
                    break
        elif is_call(atom, "exp", "log", "sqrt") and operators(peer):
            inner = reasoner.normal.event(Relation(argument(atom), request.operator, argument(peer)))
            yield follows(claim, f"the growth of {head_of(atom)}", reasoner.show(inner, here, 1))


def _is_linear_in(term: Expr, atom: Expr) -> bool:
    line = linear_in(term, atom)
    return line is not None and not operators(line[0]) and atom not in atoms(line[1])


def cauchy_schwarz(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """|L(h)| <= sqrt(L(p) L(q)) where h**2 = p q and p, q >= 0, for a sum or an expectation L."""
    has_square = any(
        sum(power for atom, power in own if is_operator(atom)) > 1 for own in expanded(request.goal)
    )
    if not has_square and not any(is_call(atom, "sqrt") for atom in request.peers):
        return
    if not (outer := inside_of(reasoner, request.atom, request.here)) or outer.body == ONE:
        return
    yield from _cauchy_schwarz(reasoner, request, outer, has_square)
    # A sum of means, or of sums, is linear and monotone too.
    if is_call(getattr(outer.body, "body", ONE), "sqrt") and (
        inner := inside_of(reasoner, outer.body, outer.here)
    ):
        both = replace(inner, closed=lambda body: outer.closed(inner.closed(body)), body_of=lambda _: None)
        yield from _cauchy_schwarz(reasoner, request, both, has_square)


def _cauchy_schwarz(
    reasoner: Reasoner, request: Request, inside: Inside, has_square: bool
) -> Iterator[Derivation | None]:
    stated = [
        a
        for fact in reasoner.knowledge.resembling(request.atom, request.here)[:3]
        for a in operators(fact.claim)
    ]
    others = (inside.body_of(peer) for peer in (*request.peers, *stated) if peer != request.atom)
    for first in islice(dict.fromkeys([ONE, *filter(None, others)]), 4):
        second = divided(times(inside.body, inside.body), first)
        if first != ONE and inside.closed(second) not in (*request.peers, *stated, inside.closed(ONE)):
            continue
        if first == ONE and not _is_worth_squaring(inside.body, second, (*request.peers, *stated)):
            continue
        is_exact = times(first, second) == times(inside.body, inside.body)
        checks = (
            [reasoner.holds(part, ">=", ZERO, inside.here) for part in (first, second)]
            if is_exact
            else [None]
        )
        if None not in checks:
            totals, sizes = with_lengths(
                reasoner, [inside.closed(first), inside.closed(second)], request.here
            )
            bound = call("sqrt", times(*totals))
            claim = Relation(
                request.atom, request.operator, times(number(1 if request.is_upper else -1), bound)
            )
            if has_square:
                claim = Relation(times(request.atom, request.atom), "<=", argument(bound))
            yield follows(claim, "Cauchy-Schwarz", *checks, *sizes, reasoner.is_defined(second, inside.here))


def _is_worth_squaring(body: Expr, square: Expr, known: Sequence[Expr]) -> bool:
    """Whether that removes a root, or gives squares of a kind that a sum or a mean at hand has."""
    if any(is_call(atom, "sqrt", "**") for atom, _ in factors_of(body)):
        return True
    powers = (own for node in filter(is_operator, known) for own in walk(node) if is_call(own, "**"))
    is_low = all(abs(power) <= 2 for _, power in factors_of(square))
    return is_low and any(families(own) & families(body) for own in powers)


def jensen(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    """L(w f(u)) >= W f(L(w u)/W) for convex f, weights w >= 0 and W = L(w) > 0. It turns for concave f."""
    is_a_sign = request.goal == request.atom and not request.is_upper
    if not is_a_sign and not any(operators(peer) or isinstance(peer, Call) for peer in request.peers):
        return
    if not (inside := inside_of(reasoner, request.atom, request.here)):
        return
    for factor, power in factors_of(inside.body):
        curve = _curve(factor, power, is_upper=request.is_upper)
        if curve is None or curve[2] == request.is_upper:
            continue
        function, inner, _, domain = curve
        weight = divided(inside.body, product_of([(factor, power)]))
        total = inside.closed(weight)
        is_undone = any(is_call(peer, "log") and request.atom in atoms(peer) for peer in request.peers)
        if (
            not any(head_of(peer) == head_of(factor) for peer in request.peers)
            and power == 1
            and not (is_undone or (is_a_sign and is_call(factor, "log")))
        ):
            continue
        checks = [reasoner.holds(weight, ">=", ZERO, inside.here), reasoner.at_once(domain, inside.here)]
        if None not in checks:
            bound = times(total, function(divided(inside.closed(times(weight, inner)), total)))
            positive = reasoner.holds(total, ">", ZERO, request.here)
            yield follows(
                Relation(request.atom, request.operator, bound), "Jensen's inequality", *checks, positive
            )


def _curve(
    factor: Expr, power: int, *, is_upper: bool
) -> tuple[Callable[[Expr], Expr], Expr, bool, Expr] | None:
    """The factor as f(u): f, u, whether f is convex or else concave, and where it is."""
    exponent: Fraction | None = Fraction(power)
    if isinstance(factor, Call) and power == 1 and is_call(factor, "exp", "Abs", "log"):
        inner, is_log = argument(factor), factor.function == "log"
        if is_log and not is_upper:  # As -log(1/u), which gives the log-sum inequality.
            return lambda u: call("neg", call("log", u)), divided(ONE, inner), True, comparison(inner, ">")
        return (
            lambda u: call(factor.function, u),
            inner,
            not is_log,
            comparison(inner, ">") if is_log else ALWAYS,
        )
    base = factor
    if isinstance(factor, Call) and is_call(factor, "sqrt", "**"):
        own = value_of(factor.args[1]) if factor.function == "**" else Fraction(1, 2)
        base, exponent = argument(factor), None if own is None else own * power
    if exponent is None or exponent == 1:
        return None
    is_even = exponent > 0 and exponent % 2 == 0
    domain = ALWAYS if is_even else comparison(base, ">" if exponent < 0 else ">=")
    return lambda u: call("**", u, number(exponent)), base, not 0 < exponent < 1, domain
