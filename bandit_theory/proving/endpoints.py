"""Turns an inequality into bounds on one variable, by undoing monotone operations."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import sympy as sp

from .facts import Fact, Sign
from .terms import (
    Abs,
    LambertW,
    Max,
    Min,
    Term,
    Unsupported,
    ceiling,
    exp,
    finite,
    floor,
    log,
    power,
    symbols,
)

SignOracle = Callable[[Term], Sign]


class Endpoint(NamedTuple):
    """x >= value (side 1) or x <= value (side -1). The value is defined where the fact holds."""

    side: int
    value: Term
    strict: bool

    def on(self, x: Term) -> Fact:
        return Fact(self.side * (x - self.value), Sign.POSITIVE if self.strict else Sign.NON_NEGATIVE)


def implied_bounds(fact: Fact, x: Term, sign: SignOracle) -> Iterator[Endpoint]:
    if x in symbols(fact.term) and fact.sign != Sign.NON_ZERO:
        for side in (1, -1) if fact.sign == Sign.ZERO else (1,):
            yield from _undo(fact.term, Endpoint(side, sp.S.Zero, fact.sign == Sign.POSITIVE), x, sign)


def _undo(term: Term, bound: Endpoint, x: Term, sign: SignOracle) -> Iterator[Endpoint]:
    if term == x:
        yield bound
    elif x in symbols(term):
        with suppress(Unsupported):
            for inner, side, value in _one_step(term, bound.side, bound.value, x, sign):
                yield from _undo(inner, Endpoint(side, finite(value), bound.strict), x, sign)


def _one_step(
    term: Term, side: int, value: Term, x: Term, sign: SignOracle
) -> Iterator[tuple[Term, int, Term]]:
    """Consequences of `side * (term - value) >= 0` for a part of the term."""
    if term.is_Add or term.is_Mul:
        if (line := _as_a_line(term, x)) and (direction := sign(line[0]).direction):
            slope, shape, rest = line
            yield shape, side * direction, (value - rest) / slope
    elif term.is_Pow and term.exp.is_Rational:
        yield from _undo_power(term.base, term.exp, side, value, sign)
    elif isinstance(term, log):
        yield term.args[0], side, exp(value)
    elif isinstance(term, exp) and sign(value) == Sign.POSITIVE:
        yield term.args[0], side, log(value)
    elif isinstance(term, LambertW) and term.args[1] == 0 and sign(value + 1) in Sign.NON_NEGATIVE:
        yield term.args[0], side, value * exp(value)
    elif isinstance(term, Abs) and side < 0:
        yield term.args[0], -1, value
        yield term.args[0], 1, -value
    elif isinstance(term, (Max, ceiling) if side < 0 else (Min, floor)):
        yield from ((part, side, value) for part in term.args)


@lru_cache(maxsize=50_000)
def _as_a_line(term: Term, x: Term) -> tuple[Term, Term, Term] | None:
    """(a, u, b) with term = a·u + b, where only u holds x, and is not the term itself."""
    rest, slope, shapes = sp.S.Zero, sp.S.Zero, set()
    for part in sp.Add.make_args(term):
        if x in symbols(part):
            slope += sp.Mul(*(factor for factor in sp.Mul.make_args(part) if x not in symbols(factor)))
            shapes.add(sp.Mul(*(factor for factor in sp.Mul.make_args(part) if x in symbols(factor))))
        else:
            rest += part
    return (slope, shapes.pop(), rest) if len(shapes) == 1 and term not in shapes else None


def _undo_power(
    base: Term, exponent: Term, side: int, value: Term, sign: SignOracle
) -> Iterator[tuple[Term, int, Term]]:
    value_fits = sign(value) in (Sign.NON_NEGATIVE if exponent > 0 else Sign.POSITIVE)
    if not exponent.is_Integer or sign(base) in Sign.NON_NEGATIVE:
        if value_fits or (exponent > 0 and side < 0):
            yield base, side if exponent > 0 else -side, power(value, 1 / exponent)
    elif exponent > 0 and exponent.is_even and side < 0:
        yield base, -1, power(value, 1 / exponent)
        yield base, 1, -power(value, 1 / exponent)
