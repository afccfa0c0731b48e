"""The set of points that meet some facts, and what is quickly seen to hold on it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, lru_cache, reduce
from operator import add, mul

import sympy as sp

from ..numerics import Interval, enclose
from ..numerics.interval import WHOLE_LINE, above, below
from .endpoints import Endpoint, SignOracle, implied_bounds
from .facts import Fact, Sign
from .terms import (
    Abs,
    LambertW,
    Max,
    Min,
    Term,
    binomial,
    ceiling,
    erfc,
    exp,
    factorial,
    floor,
    kl,
    log,
    ordered,
    size,
    split_exponential,
    symbols,
    to_tree,
    zeta,
)

_PROPAGATION_ROUNDS = 3
_LARGEST_ENCLOSED_WHOLE = 12


class PointSet:
    """The points where every fact is defined and true. Answers cover those where the term is defined."""

    def __init__(self, facts: tuple[Fact, ...], integers: frozenset[Term]) -> None:
        self.facts = facts
        self.integers = integers
        self.variables = ordered(frozenset().union(*(symbols(fact.term) for fact in facts)))
        self._stated: dict[Term, Sign] = {}
        for term, sign in facts:
            self._stated[term] = self._stated.get(term, Sign.ANY) & sign
            self._stated[-term] = -self._stated[term]
        self._quick_signs: dict[tuple[Term, int], Sign] = {}
        self._enclosures: dict[Term, Interval] = {}
        self._bounds: dict[Term, tuple[Endpoint, ...]] = {}

    @cached_property
    def box(self) -> dict[str, Interval]:
        """An interval for each variable that a fact mentions."""
        box = {x.name: WHOLE_LINE for x in self.variables}

        def sign(term: Term) -> Sign:
            seen = interval_sign(enclosure(term, box)) & self._stated.get(term, Sign.ANY)
            return seen if seen.direction else seen & structural_sign(term, sign)

        coupled = [fact for fact in self.facts if len(symbols(fact.term)) > 1]
        single = [fact for fact in self.facts if fact not in coupled]
        for facts in (single, *[coupled] * _PROPAGATION_ROUNDS):
            before = dict(box)
            for fact, x in ((own, y) for own in facts for y in ordered(symbols(own.term))):
                for bound in implied_bounds(fact, x, sign):
                    ends, old = enclosure(bound.value, box), box[x.name]
                    new = old.clipped(low=ends.low) if bound.side > 0 else old.clipped(high=ends.high)
                    box[x.name] = whole_part(new) if x in self.integers else new
            if facts is coupled and all(
                (own.low, own.high) == (box[name].low, box[name].high) for name, own in before.items()
            ):
                break
        return box

    def enclosure(self, term: Term) -> Interval:
        if term not in self._enclosures:
            if term.is_Add or (term.is_Mul and size(term) > _LARGEST_ENCLOSED_WHOLE):
                self._enclosures[term] = reduce(add if term.is_Add else mul, map(self.enclosure, term.args))
            else:
                self._enclosures[term] = enclosure(term, self.box)
        return self._enclosures[term]

    def bounds(self, x: Term) -> tuple[Endpoint, ...]:
        if x not in self._bounds:
            found = (bound for fact in self.facts for bound in implied_bounds(fact, x, self.quick_sign))
            self._bounds[x] = tuple(dict.fromkeys(found))
        return self._bounds[x]

    def quick_sign(self, term: Term, depth: int = 2) -> Sign:
        """The signs that structure, intervals and up to `depth` of the facts leave possible."""
        if term.is_Rational:
            return Sign.POSITIVE if term.p > 0 else Sign.NEGATIVE if term.p else Sign.ZERO
        if (term, depth) not in self._quick_signs:
            sign = self._stated.get(term, Sign.ANY)
            if not sign.direction:
                sign &= structural_sign(term, lambda part: self.quick_sign(part, depth))
            if not sign.direction:
                sign &= interval_sign(self.enclosure(term))
            if not sign.direction and depth:
                sign &= self._sign_from_facts(term, depth)
            # No sign is left only if there is no point, and then any answer is right.
            self._quick_signs[term, depth] = sign or Sign.ZERO
        return self._quick_signs[term, depth]

    def _sign_from_facts(self, term: Term, depth: int) -> Sign:
        """Writes the term as a multiple of a fact plus a rest."""
        sign, coefficients = Sign.ANY, _coefficients(term)
        for fact in self.facts:
            shared = _coefficients(fact.term)
            for ratio in dict.fromkeys(
                coefficients[part] / shared[part] for part in shared if part in coefficients
            ):
                rest = term - ratio * fact.term
                # A rest that has grown seldom shrinks again, and there are very many.
                further = depth - 1 if len(_coefficients(rest)) <= len(coefficients) else 0
                sign &= self.quick_sign(ratio) * fact.sign + self.quick_sign(rest, further)
                if sign.direction:
                    return sign
        return sign

    def is_integer(self, term: Term) -> bool:
        if term.is_Add or term.is_Mul or isinstance(term, Min | Max | Abs):
            return all(map(self.is_integer, term.args))
        if term.is_Pow:
            return all(map(self.is_integer, term.args)) and self.quick_sign(term.exp) in Sign.NON_NEGATIVE
        return bool(term.is_Integer) or term in self.integers or isinstance(term, floor | ceiling)

    def facts_about(self, term: Term) -> list[Fact]:
        """The facts that a chain of shared variables links to the term; all of them for a constant."""
        reached = symbols(term)
        if not reached:
            return list(self.facts)
        while True:
            linked = [fact for fact in self.facts if symbols(fact.term) & reached or not symbols(fact.term)]
            wider = reached.union(*(symbols(fact.term) for fact in linked))
            if wider == reached:
                return linked
            reached = wider


@lru_cache(maxsize=50_000)
def _coefficients(term: Term) -> dict[Term, Term]:
    """Of its parts other than the constant."""
    return {part: own for part, own in term.as_coefficients_dict().items() if part != 1}


def enclosure(term: Term, box: Mapping[str, Interval]) -> Interval:
    ranges = {x.name: box.get(x.name, WHOLE_LINE) for x in symbols(term)}
    return enclose(to_tree(term), ranges, assume_defined=True)


def whole_part(interval: Interval) -> Interval:
    """An interval with the same integers in it, and whole ends where it has any."""
    return interval.clipped(below(interval.low.ceil()), above(interval.high.floor()))


def interval_sign(interval: Interval) -> Sign:
    low, high = interval.low, interval.high
    return Sign(int(low < 0) | int(low <= 0 <= high) << 1 | int(high > 0) << 2)


def structural_sign(term: Term, sign: SignOracle) -> Sign:
    """The sign of a term from the signs of its parts."""
    if term.is_Add and len(term.args) == 2 and term.has(exp):
        (p, first), (q, second) = map(split_exponential, term.args)
        if sp.Mul(*first) == -sp.Mul(*second):
            return sign(sp.Mul(*first)) * sign(p - q)
    if term.is_Add or term.is_Mul:
        return reduce(add if term.is_Add else mul, map(sign, term.args))
    if isinstance(term, exp | erfc):
        return Sign.POSITIVE
    if isinstance(term, kl):
        return _power_sign(sign(term.args[0] - term.args[1]), sp.Integer(2))
    if not term.args:
        return Sign.ANY
    first = term.args[0]
    if term.is_Pow:
        return _power_sign(sign(first), term.exp)
    if isinstance(term, log):
        return sign(first - 1)
    if isinstance(term, Abs):
        return _power_sign(sign(first), sp.Integer(2))
    if isinstance(term, LambertW):
        return Sign.NEGATIVE if term.args[1] else sign(first)
    if isinstance(term, Max | Min):
        flip = Sign.POSITIVE if isinstance(term, Max) else Sign.NEGATIVE
        return flip * reduce(_greater_sign, (flip * sign(part) for part in term.args))
    if isinstance(term, floor | ceiling):
        return sign(first) | Sign.ZERO if sign(first) != _ROUNDED_AWAY[type(term)] else sign(first)
    if isinstance(term, factorial | zeta):
        return (
            Sign.POSITIVE if sign(first + (-1 if isinstance(term, zeta) else 1)).direction > 0 else Sign.ANY
        )
    if isinstance(term, binomial) and sign(term.args[1]) | sign(first - term.args[1]) in Sign.NON_NEGATIVE:
        return Sign.POSITIVE
    return Sign.ANY


_ROUNDED_AWAY = {floor: Sign.NEGATIVE, ceiling: Sign.POSITIVE}


def _greater_sign(one: Sign, other: Sign) -> Sign:
    return reduce(Sign.__or__, (max(a, b, key=lambda sign: sign.value) for a in one for b in other), Sign(0))


def _power_sign(base: Sign, exponent: Term) -> Sign:
    if not exponent.is_Rational:
        return Sign.POSITIVE | base if base in Sign.NON_NEGATIVE else Sign.ANY
    if exponent < 0:
        base = base & Sign.NON_ZERO or Sign.POSITIVE
    return base if exponent.is_odd else (base | -base) & Sign.NON_NEGATIVE
