"""Limits by leading terms and L'Hôpital's rule, valid for every value of the parameters.

Every function here lies in a Hardy field: it is eventually monotone and of one sign, which is what
L'Hôpital's rule needs. A parameter's sign is used only where it is proved, so no "generic" value is assumed.
"""

from __future__ import annotations

from contextlib import suppress
from functools import reduce

import sympy as sp

from ..notation import tree
from .context import ScalarContext
from .definedness import conditions, implied_facts, smoothness
from .facts import Sign, positive
from .polynomials import expand, factorise, is_zero, linear_in
from .terms import (
    ONE,
    ZERO,
    Abs,
    LambertW,
    Max,
    Min,
    Term,
    Unsupported,
    ceiling,
    derivative,
    erfc,
    exp,
    factorial,
    find,
    finite,
    floor,
    log,
    ordered,
    record_of,
    size,
    split_exponential,
    substitute,
    subterms,
    symbols,
    to_term,
    to_tree,
    written,
)

_MOST_STEPS = 500
_DEEPEST = 90
_LARGEST = 1500


class UndefinedNearby(Unsupported):
    """The formula is undefined at all points near enough to the limit."""


def limit(body: tree.Expr, variable: str, point: Term, side: int, context: ScalarContext) -> Term:
    """The limit (maybe ±oo) as the variable tends to `point` from above (side 1) or below (side -1).

    The context must not mention the variable. Raises unless the body is defined near the point.
    """
    names = [sp.Symbol(name) for name in _names(body)]
    x = context.fresh("x", point, *names)
    approach = sp.sign(point) * x if point.is_infinite else point + side / x
    moved = tree.substitute(body, {variable: to_tree(approach)})
    growth = Growth(x, context)
    growth.require_defined(moved)
    return growth.limit(growth.settled(growth.context.normal(finite(to_term(moved)))))


def term_limit(term: Term, x: Term, point: Term, side: int, context: ScalarContext) -> Term:
    try:
        return limit(to_tree(finite(term)), x.name, point, side, context)
    except Unsupported as error:
        # Which of two terms leads may depend on a parameter, although each has a finite limit.
        if isinstance(error, UndefinedNearby) or not (parts := expand(term)).is_Add:
            raise
        return sp.Add(*(finite(limit(to_tree(own), x.name, point, side, context)) for own in parts.args))


def _names(body: tree.Expr) -> set[str]:
    return {
        *tree.variables(body),
        *(node.variable for node in tree.walk(body) if isinstance(node, tree.Binder)),
    }


class Growth:
    """Behaviour as x → ∞. A scale is a product of powers of x, log x, log log x, ... and exponentials."""

    def __init__(self, x: Term, context: ScalarContext) -> None:
        self.x = x
        self.context = context.assume(positive(x - 3))
        self._steps = self._depth = 0
        self._leads: dict[Term, tuple[Term, Term]] = {}

    def require_defined(self, body: tree.Expr) -> None:
        for part in subterms(finite(to_term(body))):
            if part.is_Pow and not part.exp.is_Rational and self._is_fractional_power_of_negative(*part.args):
                raise UndefinedNearby
        for goal in conditions(body, self.context):
            if goal.sign != Sign.ANY and goal.context.holds(goal.fact):
                continue
            if goal.sign == Sign.ANY or goal.context is not self.context:
                raise Unsupported
            if self.sign(self.context.normal(goal.term)) not in goal.sign:
                raise UndefinedNearby if goal.fact in implied_facts(body) else Unsupported

    def settled(self, term: Term) -> Term:
        """Equal to the term far out, with a variable power of what is then positive as an exponential."""
        for part in subterms(term):
            if part.is_Pow and not part.exp.is_Rational and self.x in symbols(part.base):
                with suppress(Unsupported):
                    base = self._resolved(part.base) if isinstance(part.base, Abs | Max | Min) else part.base
                    if self.sign(base) == Sign.POSITIVE:
                        return self.settled(substitute(term, part, exp(part.exp * log(base))))
        return term

    def _is_fractional_power_of_negative(self, base: Term, exponent: Term) -> bool:
        with suppress(Unsupported):
            is_small = self.limit(exponent) == 0 and self.sign(exponent) != Sign.ZERO
            return is_small and self.sign(base) == Sign.NEGATIVE
        return False

    def sign(self, term: Term) -> Sign:
        """The sign that the term keeps from some x on."""
        coefficient, scale = self.lead(term)
        if scale == 0:
            return Sign.ZERO
        return Sign.POSITIVE if self._direction(coefficient) > 0 else Sign.NEGATIVE

    def limit(self, term: Term) -> Term:
        if term.is_Add and self.x in symbols(term):
            with suppress(Unsupported):
                return self.context.normal(finite(sp.Add(*map(self.limit, term.args))))
        coefficient, scale = self.lead(term)
        end = self._scale_limit(scale)
        return (
            self._direction(coefficient) * end if end.is_infinite else self.context.normal(coefficient * end)
        )

    def _direction(self, constant: Term) -> int:
        direction = self.context.sign(self.context.normal(constant)).direction
        if not direction:
            raise Unsupported
        return direction

    def lead(self, term: Term) -> tuple[Term, Term]:
        """(c, s) with term = (c + o(1))·s. The scale s is 0 only if the term is eventually 0."""
        if self.x not in symbols(term):
            return (ZERO, ZERO) if is_zero(term) else (term, ONE)
        if term not in self._leads:
            self._steps += 1
            if self._steps > _MOST_STEPS or self._depth > _DEEPEST or size(term) > _LARGEST:
                raise Unsupported
            self._depth += 1
            try:
                self._leads[term] = self._lead(term)
            finally:
                self._depth -= 1
        return self._leads[term]

    def _lead(self, term: Term) -> tuple[Term, Term]:
        if self._level(term) is not None or isinstance(term, exp):
            return ONE, term
        if term.is_Mul:
            coefficients, scales = zip(*map(self.lead, term.args), strict=True)
            return sp.Mul(*coefficients), sp.Mul(*scales)
        if term.is_Add:
            return self._lead_of_sum(term)
        if term.is_Pow:
            return self._lead_of_power(*term.args)
        if isinstance(term, Abs | Max | Min):
            return self.lead(self._resolved(term))
        return self._lead_of_function(term)

    def _lead_of_power(self, base: Term, exponent: Term) -> tuple[Term, Term]:
        if not exponent.is_Rational:
            if self.sign(base) != Sign.POSITIVE:
                raise Unsupported
            return ONE, exp(exponent * log(base))
        coefficient, scale = self.lead(base)
        if not (exponent.is_Integer and exponent > 0):
            self._direction(coefficient)
        powers = (factor.as_base_exp() for factor in sp.Mul.make_args(scale))
        return finite(coefficient**exponent), sp.Mul(*(part ** (times * exponent) for part, times in powers))

    def _resolved(self, term: Term) -> Term:
        direction = -1 if isinstance(term, Min) else 1
        options = (term.args[0], -term.args[0]) if isinstance(term, Abs) else term.args
        return reduce(lambda a, b: a if self.sign(direction * (a - b)) == Sign.POSITIVE else b, options)

    def _lead_of_function(self, term: Term) -> tuple[Term, Term]:
        if not isinstance(term, log | erfc | LambertW | floor | ceiling | factorial):
            return self._lead_by_record(term)
        inner = term.args[0]
        end = self.limit(inner)
        if isinstance(term, log) and (end.is_infinite or is_zero(end)):
            self._direction(self.lead(inner)[0])
            return self.lead(self._log_of_scale(self.lead(inner)[1]))
        if isinstance(term, log) and is_zero(end - 1):
            return self.lead(inner - 1)
        if isinstance(term, LambertW) and (end.is_infinite or is_zero(end)):
            return self.lead(log(-inner) if term.args[1] else log(inner) if end.is_infinite else inner)
        if isinstance(term, floor | ceiling):
            if end.is_infinite:
                return self.lead(inner)
            if not end.is_Rational:
                raise Unsupported
            nudge = sp.Rational(self.sign(inner - end).direction, 2 * end.q)
            return self.lead(self.context.normal(term.func(end + nudge)))
        if end == sp.oo and isinstance(term, erfc):
            return self.lead(exp(-(inner**2)) / (sp.sqrt(sp.pi) * inner))
        if end == sp.oo and isinstance(term, factorial):
            return self.lead(sp.sqrt(2 * sp.pi) * sp.sqrt(inner) * exp(inner * log(inner) - inner))
        if end == -sp.oo and isinstance(term, erfc):
            return sp.Integer(2), ONE
        value = finite(term.func(end, *term.args[1:]))
        if not all(goal.context.holds(goal.fact) for goal in conditions(to_tree(value), self.context)):
            raise Unsupported
        return self.context.normal(value), ONE

    def _lead_by_record(self, term: Term) -> tuple[Term, Term]:
        """For a function that is smooth everywhere. One that oscillates has no exact form far out."""
        function = record_of(term)
        if function is None or function.domain or not function.derivatives:
            raise Unsupported
        (inner,) = term.args
        if (end := self.limit(inner)).is_infinite:
            form = function.asymptotics.get(str(end), "θ")
            if "θ" in form:
                raise Unsupported
            return self.lead(written(form, function, [inner]))
        if not is_zero(value := self.context.normal(term.func(end))):
            return value, ONE
        slope = self.context.normal(substitute(derivative(term.func(self.x), self.x), self.x, end))
        self._direction(slope)
        return self.lead(slope * (inner - end))

    def _lead_of_sum(self, term: Term) -> tuple[Term, Term]:
        factored = factorise(term).product
        if not factored.is_Add:
            return self.lead(factored)
        shapes: dict[Term, Term] = {}
        for part in factored.args:
            moving = sp.Mul(*(factor for factor in sp.Mul.make_args(part) if self.x in symbols(factor)))
            shapes[moving] = shapes.get(moving, ZERO) + part / moving
        total, top = ZERO, ZERO
        for shape in ordered(shapes):
            coefficient, scale = self.lead(shape)
            ratio = sp.oo if top == 0 else self._scale_limit(scale / top)
            if ratio.is_infinite:
                total, top = shapes[shape] * coefficient, scale
            else:
                total += shapes[shape] * coefficient * ratio
        total = self.context.normal(total)
        return (total, top) if top == 0 or not is_zero(total) else self._after_cancelling(factored, top)

    def _after_cancelling(self, term: Term, top: Term) -> tuple[Term, Term]:
        """The lead of a sum that is known to be o(top)."""
        for atom in find(term, Abs, Max, Min, log):
            plainer = self._split_log(atom) if isinstance(atom, log) else self._resolved(atom)
            if plainer != atom:
                return self.lead(term.xreplace({atom: plainer}))
        if any(self.x in symbols(atom) for atom in find(term, factorial, floor, ceiling)):
            return ZERO, top
        if any(self.sign(fact.term) != Sign.POSITIVE for fact in smoothness(term, self.x)):
            raise Unsupported
        # A divisor as large as top leaves a vanishing quotient. The best lets a derivative remove a log.
        lines = (linear_in(term, atom) for atom in find(term, log) if self.x in symbols(atom))
        for divisor in (*(line[0] for line in lines if line), ONE, top):
            factor, scale = self.lead(divisor)
            if (
                scale != 0
                and self.context.sign(factor).direction
                and not self._scale_limit(top / scale).is_infinite
            ):
                coefficient, vanishing = self._lead_of_vanishing(term / divisor)
                return coefficient * factor, vanishing * scale
        raise Unsupported

    def _lead_of_vanishing(self, term: Term) -> tuple[Term, Term]:
        """L'Hôpital: a term that tends to 0 matches a vanishing scale whose slope matches its own."""
        coefficient, slope = self.lead(derivative(term, self.x))
        if slope == 0:
            return ZERO, ZERO
        rate = expand(derivative(slope, self.x) / slope)
        guesses = [slope * self.x, slope * self.x * log(self.x)]
        if rate != 0:
            guesses.insert(1, slope / self.lead(rate)[1])
        for guess in guesses:
            own, own_slope = self.lead(derivative(guess, self.x))
            ratio = ZERO if own_slope == 0 else self._scale_limit(own_slope / slope)
            if ratio != 0 and not ratio.is_infinite and self._scale_limit(guess) == 0:
                self._direction(own)
                return coefficient / (own * ratio), guess
        raise Unsupported

    def _split_log(self, atom: Term) -> Term:
        """log u as log c + log s + log(u/(c·s)), so that the large parts of a sum cancel in plain sight."""
        inner = atom.args[0]
        if self.x not in symbols(atom) or self._level(atom) is not None:
            return atom
        end = self.limit(inner)
        if not end.is_infinite and is_zero(end - 1):
            return atom
        coefficient, scale = self.lead(inner)
        self._direction(coefficient)
        rest = log(factorise(inner / (coefficient * scale)).product)
        return (
            self.context.normal(log(coefficient))
            + self._log_of_scale(scale)
            + (0 if rest == log(1) else rest)
        )

    def _level(self, term: Term) -> int | None:
        """0 for x, 1 for log x, and so on; None for anything else."""
        if term == self.x:
            return 0
        inner = self._level(term.args[0]) if isinstance(term, log) else None
        return None if inner is None else inner + 1

    def _log_of_scale(self, scale: Term) -> Term:
        exponent, rest = split_exponential(scale)
        powers = (factor.as_base_exp() for factor in rest if factor != 1)
        return exponent + sp.Add(*(times * log(base) for base, times in powers))

    def _scale_limit(self, scale: Term) -> Term:
        if scale in (0, 1):
            return scale
        if split_exponential(scale)[0] == 0:
            powers = [factor.as_base_exp() for factor in split_exponential(scale)[1] if factor != 1]
            if not powers:
                return ONE
            return sp.oo if min(powers, key=lambda power: self._level(power[0]) or 0)[1] > 0 else ZERO
        end = self.limit(self._log_of_scale(scale))
        return sp.oo if end == sp.oo else ZERO if end == -sp.oo else self.context.normal(exp(end))
