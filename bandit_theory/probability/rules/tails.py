"""Published tail bounds, one record each. A bound applies only where the context gives its hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from ...findings.finding import Premise, Trust
from ...notation.parser import parse_expression, parse_relations
from ...notation.tree import (
    INTEGERS,
    Connective,
    Expectation,
    Expr,
    Member,
    Operator,
    Probability,
    Relation,
    number,
    substitute,
    walk,
)
from ..algebra.events import all_of, parts_of
from ..algebra.polynomials import (
    ONE,
    ZERO,
    argument,
    comparison,
    divided,
    is_call,
    minus,
    plus,
    sorted_factors,
    summands,
    times,
)
from ..algebra.shapes import is_sum, mentions, operators
from ..algebra.spans import Span
from ..context import Law
from ..engine.derivation import TRIVIAL, Derivation, follows
from ..engine.knowledge import Situation
from ..engine.reasoner import Reasoner, Request, bound_of
from .chances import excess_of
from .crossings import along_a_line, of_a_martingale, of_partial_sums
from .laws import Fit, across, fixed_bound, mean_of, proxies
from .sums import with_lengths


@dataclass(frozen=True)
class TailBound:
    name: str
    hypotheses: str
    """On the distribution, in words. `fits` looks for them in the context."""
    subject: str
    bound: str
    conditions: tuple[str, ...]
    fits: Callable[[Reasoner, Expr, Situation], Iterator[Fit]]
    operator: Operator = "<="

    @property
    def premise(self) -> Premise:
        provided = "".join(f", {condition}" for condition in self.conditions)
        return Premise(
            Trust.LEMMA,
            f"{self.name}: {self.subject} {self.operator} {self.bound}, for {self.hypotheses}{provided}",
        )


def _deviation(
    *origins: str, is_normal: bool = False
) -> Callable[[Reasoner, Expr, Situation], Iterator[Fit]]:
    """The bounds that differ only in where the variance proxy comes from."""

    def fits(reasoner: Reasoner, atom: Expr, here: Situation) -> Iterator[Fit]:
        if isinstance(atom, Probability) and (found := excess_of(reasoner, atom.event)):
            for proxy in proxies(reasoner, found[0], here):
                if proxy.origins - {"sum"} == set(origins) and proxy.is_normal == is_normal:
                    is_centred = any(isinstance(node, Expectation) for node in walk(found[1]))
                    mean = reasoner.normal.term(Expectation(found[0])) if is_centred else proxy.mean
                    yield {"x": minus(found[1], mean), "v": proxy.variance}, proxy.why

    return fits


def _moment(
    *, is_bounded: bool = False, is_normal: bool = False
) -> Callable[[Reasoner, Expr, Situation], Iterator[Fit]]:
    def fits(reasoner: Reasoner, atom: Expr, here: Situation) -> Iterator[Fit]:
        if isinstance(atom, Expectation) and is_call(atom.body, "exp"):
            for proxy in proxies(reasoner, argument(atom.body), here):
                if bool(proxy.origins - {"sum"}) == is_bounded and proxy.is_normal == is_normal:
                    yield {"m": proxy.mean, "v": proxy.variance}, proxy.why

    return fits


@dataclass(frozen=True)
class _Sample:
    """The event that `sign` times a sum of independent terms is at least `level`."""

    term: Expr
    sign: int
    level: Expr
    summed: Callable[[Expr], Expr]
    varies: Callable[[Expr], bool]
    inside: Situation
    why: tuple[Derivation | None, ...]


def _samples(reasoner: Reasoner, atom: Expr, here: Situation) -> Iterator[_Sample]:
    found = excess_of(reasoner, atom.event) if isinstance(atom, Probability) else None
    if not found or len(summands(found[0])) != 1:
        return
    total, scale = sorted_factors(found[0], lambda own: not reasoner.sorts.is_constant(own))
    if (
        is_sum(total)
        and (span := Span.of(total)).is_finite
        and all(map(reasoner.sorts.is_constant, span.terms))
    ):
        index, inside = reasoner.open(total, here)
        term = reasoner.normal.body_at(total, index)
        independent = across(reasoner, term, index, Law.INDEPENDENT)
        for sign in (1, -1) if independent else ():
            if direction := reasoner.holds(scale, ">" if sign > 0 else "<", ZERO, here):
                level = divided(found[1], times(number(sign), scale))
                yield _Sample(
                    term,
                    sign,
                    level,
                    lambda body: reasoner.normal.term(span.sum(body, index)),
                    lambda body: mentions(body, index),
                    inside,
                    (independent, direction),
                )


def _bernstein(reasoner: Reasoner, atom: Expr, here: Situation) -> Iterator[Fit]:
    for sample in _samples(reasoner, atom, here):
        mean, named = mean_of(reasoner, sample.term, sample.inside)
        end = fixed_bound(reasoner, sample.term, sample.sign > 0, sample.inside)
        square = reasoner.normal.term(Expectation(times(sample.term, sample.term)))
        moment = fixed_bound(reasoner, square, True, sample.inside)
        if end and not sample.varies(reach := times(number(sample.sign), minus(bound_of(end), mean))):
            variance = sample.summed(minus(bound_of(moment) if moment else square, times(mean, mean)))
            excess = minus(sample.level, times(number(sample.sign), sample.summed(mean)))
            yield {"x": excess, "v": variance, "b": reach}, (*sample.why, named, end, moment or TRIVIAL)


def _chernoff(reasoner: Reasoner, atom: Expr, here: Situation) -> Iterator[Fit]:
    for sample in _samples(reasoner, atom, here):
        mean, named = mean_of(reasoner, sample.term, sample.inside)
        unit = reasoner.at_once(
            all_of(comparison(sample.term, ">="), comparison(sample.term, "<=", ONE)), sample.inside
        )
        size = sample.summed(ONE)
        if is_sum(size) and (ends := Span.of(size).ends) and unit and not sample.varies(mean):
            size = plus(minus(ends[1], ends[0]), ONE)
            whole = reasoner.meets(
                all_of(*(reasoner.normal.event(Member(end, INTEGERS)) for end in ends)), here
            )
            values = {"n": size, "p": mean, "x": divided(times(number(sample.sign), sample.level), size)}
            yield {**values, "side": number(sample.sign)}, (*sample.why, named, unit, whole)


def _chebyshev(reasoner: Reasoner, atom: Expr, here: Situation) -> Iterator[Fit]:
    """It is for terms of which a second moment is known."""
    event = atom.event if isinstance(atom, Probability) else None
    sides = [excess_of(reasoner, own) for own in parts_of(event, Connective.OR)] if event else []
    if len(sides) == 2 and sides[0] and sides[1] and plus(sides[0][0], sides[1][0]) == ZERO:
        (varying, above), (_, below) = sides[0], sides[1]
        half = number(Fraction(1, 2))
        deviation = minus(varying, times(half, minus(above, below)))
        square = reasoner.normal.term(Expectation(times(deviation, deviation)))
        stated = (own for fact in reasoner.knowledge.resembling(atom, here) for own in operators(fact.claim))
        if any(isinstance(own, Expectation) and is_call(own.body, "**") for own in stated):
            yield {"x": times(half, plus(above, below)), "v": square}, ()


_GAUSSIAN = ("exp(-x**2/(2*v))", ("x >= 0", "v > 0"))
TAIL_BOUNDS = (
    TailBound(
        "the sub-Gaussian tail bound",
        "X with mean m and variance proxy v",
        "P(X - m >= x)",
        *_GAUSSIAN,
        _deviation(),
    ),
    TailBound(
        "the Gaussian tail bound",
        "a normal X with mean m and variance v",
        "P(X - m >= x)",
        "exp(-x**2/(2*v))/2",
        ("x >= 0", "v > 0"),
        _deviation(is_normal=True),
    ),
    TailBound(
        "Hoeffding's inequality",
        "a sum S of independent terms in [a, b], with v the sum of (b - a)**2/4",
        "P(S - E[S] >= x)",
        *_GAUSSIAN,
        _deviation("bounded"),
    ),
    TailBound(
        "Azuma's inequality",
        "a sum S of martingale differences in [a, b], with v the sum of (b - a)**2/4",
        "P(S >= x)",
        *_GAUSSIAN,
        _deviation("martingale"),
    ),
    TailBound(
        "Bernstein's inequality",
        "a sum S of independent terms, each at most b above its mean, with total variance at most v",
        "P(S - E[S] >= x)",
        "exp(-x**2/(2*v + 2*b*x/3))",
        ("x >= 0", "v > 0", "b >= 0"),
        _bernstein,
    ),
    TailBound(
        "Chernoff's bound",
        "the mean M of n independent terms in [0, 1] with mean p, and side 1 or -1",
        "P(side*(M - x) >= 0)",
        "exp(-n*kl(x, p))",
        ("n >= 1", "0 < p < 1", "0 <= x <= 1", "side*(x - p) >= 0"),
        _chernoff,
    ),
    TailBound(
        "the maximal sub-Gaussian bound",
        "partial sums S of centred independent terms or martingale differences, with total variance proxy v",
        "P(max S >= x)",
        *_GAUSSIAN,
        of_partial_sums,
    ),
    TailBound(
        "Ville's inequality for a line",
        "partial sums S of centred independent terms or martingale differences, with variance proxies V",
        "P(S >= x + y*V at some time)",
        "exp(-2*x*y)",
        ("x >= 0", "y >= 0"),
        along_a_line,
    ),
    TailBound(
        "Ville's inequality",
        "a supermartingale M >= 0 whose first mean is m",
        "P(sup M >= x)",
        "m/x",
        ("x > 0",),
        of_a_martingale(Law.SUPERMARTINGALE, Law.MARTINGALE, at_end=False),
    ),
    TailBound(
        "Doob's inequality",
        "a submartingale M >= 0 whose last mean is m",
        "P(max M >= x)",
        "m/x",
        ("x > 0",),
        of_a_martingale(Law.SUBMARTINGALE, Law.MARTINGALE, at_end=True),
    ),
    TailBound(
        "Chebyshev's inequality",
        "v the mean of (X - m)**2",
        "P(Abs(X - m) >= x)",
        "v/x**2",
        ("x > 0",),
        _chebyshev,
    ),
    TailBound(
        "the meaning of sub-Gaussian",
        "Y with mean m and variance proxy v",
        "E[exp(Y)]",
        "exp(m + v/2)",
        (),
        _moment(),
    ),
    TailBound(
        "the Gaussian generating function",
        "a normal Y with mean m and variance v",
        "E[exp(Y)]",
        "exp(m + v/2)",
        (),
        _moment(is_normal=True),
        "==",
    ),
    TailBound(
        "Hoeffding's lemma",
        "Y in [a, b] with mean m and v = (b - a)**2/4, or a sum of such that are independent",
        "E[exp(Y)]",
        "exp(m + v/2)",
        (),
        _moment(is_bounded=True),
    ),
)


def tail_bounds(reasoner: Reasoner, request: Request) -> Iterator[Derivation | None]:
    atom = request.atom
    if not request.is_upper or not isinstance(atom, Probability | Expectation) or atom.given or atom.measure:
        return
    sure = reasoner.enter(atom, request.here)
    for tail in TAIL_BOUNDS:
        for fitted, why in tail.fits(reasoner, atom, sure):
            if None in why:
                continue
            terms, sizes = with_lengths(reasoner, list(fitted.values()), sure)
            values = dict(zip(fitted, terms, strict=True))
            links = (link for condition in tail.conditions for link in parse_relations(condition))
            met = reasoner.meets(
                all_of(*(reasoner.normal.event(substitute(link, values)) for link in links)), sure
            )
            bound = reasoner.normal.term(substitute(parse_expression(tail.bound), values))
            yield follows(
                Relation(atom, tail.operator, bound), tail.name, *why, *sizes, met, lemma=tail.premise
            )
