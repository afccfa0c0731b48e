"""Puts a bound in place of a part of a term, wherever the term moves the right way with that part."""

from __future__ import annotations

import sympy as sp

from .context import ScalarContext
from .definedness import defined
from .facts import Fact, Sign, non_negative
from .goals import Goal
from .polynomials import expand, linear_in
from .terms import Max, Min, Term, ceiling, exp, floor, log, power, split_exponential

_RISING = (exp, log, floor, ceiling, Min, Max)


class Weakening:
    """The part is at least (`side` 1) or at most (`side` −1) the bound, wherever it is defined.

    What the results rest on, their definedness included, gathers in `needs`.
    """

    def __init__(self, part: Term, bound: Term, side: int, context: ScalarContext) -> None:
        self.part, self.bound, self.side, self.context = part, bound, side, context
        self.needs: list[Goal] = []

    def of(self, term: Term, side: int) -> Term:
        """A term that this one is at least (side 1) or at most (side −1), wherever this one is defined."""
        if not term.has(self.part):
            return term
        known = len(self.needs)
        result = self._of(term, side)
        if result == term:
            del self.needs[known:]
        return result

    def _of(self, term: Term, side: int) -> Term:
        line = linear_in(term, self.part) or (term.is_Mul and linear_in(expand(term), self.part))
        if line and (direction := self._direction(line[0])):
            if side * direction != self.side:
                return term
            self.needs += defined(self.bound, self.context)
            return line[0] * self.bound + line[1]
        if term.is_Add:
            return sp.Add(*(self.of(own, side) for own in term.args))
        exponent, factors = split_exponential(term)
        factors += [exp(exponent)] * (exponent != 0)
        if len(factors) == 1:
            return self._of_a_factor(factors[0], side, otherwise=term)
        moved = list(factors)
        for place, factor in enumerate(factors):
            if factor.has(self.part) and (
                direction := self._direction(sp.Mul(*moved[:place], *moved[place + 1 :]))
            ):
                moved[place] = self.of(factor, side * direction)
        return term if moved == factors else sp.Mul(*moved)

    def _of_a_factor(self, factor: Term, side: int, otherwise: Term) -> Term:
        if isinstance(factor, _RISING):
            args = tuple(self.of(own, side) for own in factor.args)
            self.needs += [Goal(Fact(args[0], Sign.POSITIVE), self.context)] * isinstance(factor, log)
            return otherwise if args == factor.args else factor.func(*args)
        if factor.is_Pow and factor.exp.is_Rational:
            base = self.of(factor.base, side if factor.exp > 0 else -side)
            sign = Sign.NON_NEGATIVE if factor.exp > 0 else Sign.POSITIVE
            self.needs += [Goal(Fact(own, sign), self.context) for own in (factor.base, base)]
            return otherwise if base == factor.base else power(base, factor.exp)
        return otherwise

    def _direction(self, cofactor: Term) -> int:
        """The sign that it seems to keep, or 0."""
        sign = self.context.quick_sign(cofactor)
        if Sign.NON_ZERO in sign:
            sign = self.context.points.seen(cofactor)
        direction = (sign & Sign.NON_ZERO).direction
        self.needs += [Goal(non_negative(direction * cofactor), self.context)] * abs(direction)
        return direction
