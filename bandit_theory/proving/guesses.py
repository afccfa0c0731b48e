"""Guesses at antiderivatives and partial sums. None is trusted: the caller verifies each."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import sympy as sp
from sympy.concrete.gosper import gosper_term

from ..notation.symbolic import Inert, from_sympy, to_sympy
from ..notation.tree import Variable, call, number
from ..refuting.landmarks import crossings
from ..runtime.errors import InputError
from .context import ScalarContext
from .facts import Sign
from .polynomials import expand, factorise, is_zero, linear_in
from .terms import (
    Ranged,
    Term,
    Unsupported,
    derivative,
    erfc,
    exp,
    find,
    finite,
    log,
    size,
    split_exponential,
    substitute,
    subterms,
    symbols,
    to_term,
    to_tree,
)

_HIGHEST_DEGREE = 8
_LARGEST_FOR_SYMPY = 40
_SYMPY_FAILURES = (
    *(NotImplementedError, sp.PolynomialError, InputError, Unsupported),
    *(TypeError, ValueError, AttributeError),  # From inside sympy, on terms such as 0**k.
)


def solutions(term: Term, x: Term) -> list[Term]:
    """Values of x at which the term may be 0."""
    return [finite(to_term(value)) for value in crossings(to_tree(term), number(0), x.name)[:2]]


def antiderivative(body: Term, x: Term, context: ScalarContext, written: Term | None = None) -> Term:
    """`written` is the body before its normal form was taken."""
    with suppress(Unsupported):
        return _elementary(factorise(body).product, x, context)
    with suppress(Unsupported):
        return sp.Add(*(_elementary(part, x, context) for part in sp.Add.make_args(expand(body))))
    with suppress(Unsupported):
        return _with_raised_powers(body, x, context)
    with suppress(Unsupported):
        return _over_a_root(body, x, context)
    if written is not None and (line := _only_line(written, x)):
        u = context.fresh("w", written)
        slope, offset = line[1:]
        inner = substitute(substitute(written, line[0], u), x, (u - offset) / slope)
        parts = [part.as_independent(u, as_Add=False) for part in sp.Add.make_args(sp.expand_mul(inner))]
        found = {own: antiderivative(context.normal(own), u, context) for _, own in parts}
        return substitute(sp.Add(*(weight * found[own] for weight, own in parts)), u, line[0]) / slope
    if any(_is_hopeless(part, x) for part in sp.Add.make_args(expand(body))):
        raise Unsupported
    guess = _from_sympy(
        lambda f, y: sp.integrate(f, y, conds="none", meijerg=False, heurisch=False), body, x, context
    )
    # sympy writes log(x - 1) where x < 1.
    flipped = {
        atom: log(-atom.args[0]) for atom in guess.atoms(log) if context.sign(atom.args[0]) == Sign.NEGATIVE
    }
    return guess.xreplace(flipped)


def _with_raised_powers(body: Term, x: Term, context: ScalarContext) -> Term:
    """c·exp(u)·Π f**k, for a body R·exp(u) with R rational, as x**a·(1 − x)**b·(a − (a + b)·x) is.

    The f are the poles of u′, and each k is what R has of f, plus one. This is the case of the
    Almkvist-Zeilberger algorithm in which the polynomial that it seeks is a constant.
    """
    whole = factorise(body)
    exponent = split_exponential(whole.product)[0]
    poles = [f for f, k in factorise(derivative(exponent, x)).factors if k < 0 and x in symbols(f)]
    times = dict(whole.factors)
    guess = exp(exponent) * sp.Mul(*(f ** (times.get(f, 0) + 1) for f in poles))
    if not poles or is_zero(slope := context.normal(derivative(guess, x))):
        raise Unsupported
    if x in symbols(weight := factorise(context.normal(body / slope)).product):
        raise Unsupported
    return weight * guess


def _over_a_root(body: Term, x: Term, context: ScalarContext) -> Term:
    """R·√Q + c·∫ 1/√Q with a polynomial R, for a polynomial over √Q and a quadratic Q (Ostrogradsky)."""
    bases = _radicands(body, x)
    root, square = sp.Mul(*map(sp.sqrt, bases)), expand(sp.Mul(*bases))
    rest, slope = expand(body * root), derivative(square, x)
    lead = expand(derivative(slope, x) / 2)
    if x in symbols(lead) or not (side := context.sign(lead).direction):
        raise Unsupported
    if not rest.is_polynomial(x) or sp.degree(rest, x) > _HIGHEST_DEGREE:
        raise Unsupported
    outside = sp.S.Zero
    for k in range(sp.degree(rest, x), 0, -1):
        part = rest.coeff(x, k) * x ** (k - 1) / (k * lead)
        outside, rest = outside + part, expand(rest - derivative(part, x) * square - part * slope / 2)
    width = sp.sqrt(side * lead)
    angle = to_term(call("atan", Variable("u")), {"u": -slope / (2 * width * root)})
    return outside * root + rest * (log(slope + 2 * width * root) if side > 0 else angle) / width


def _radicands(term: Term, x: Term) -> list[Term]:
    roots = (own for own in find(term, sp.Pow) if not own.exp.is_Integer and x in symbols(own.base))
    return list(dict.fromkeys(own.base for own in roots if not isinstance(own.base, exp)))


def _only_line(body: Term, x: Term) -> tuple[Term, Term, Term] | None:
    """a·x + b, a and b, if that has parameters and is the argument of each function of x."""
    lines = {atom.args[0] for atom in find(body, Inert) if x in symbols(atom)}
    for line in lines if len(lines) == 1 and not body.has(Ranged) else ():
        if symbols(line) != {x} and (parts := linear_in(expand(line), x)):
            return line, *parts
    return None


def _is_hopeless(term: Term, x: Term) -> bool:
    """Such as 2**x*log(x) or x**a*(1 - x)**b. sympy takes many seconds to find no form that we can use."""
    exponent = split_exponential(term)[0]
    logs = [atom for atom in find(term, log) if x in symbols(atom)]
    beside_logs = exponent.xreplace(dict.fromkeys(logs, sp.Dummy()))
    bases = _radicands(term, x)
    if len({*bases, *(atom.args[0] for atom in logs if exponent.has(atom))}) > 1:
        return True
    has_a_root_of_log = any(
        own.is_Pow and not own.exp.is_Integer and own.base.has(*logs) for own in subterms(term)
    )
    if logs and has_a_root_of_log and x in symbols((term * x).xreplace(dict.fromkeys(logs, sp.Dummy()))):
        return True
    return bool(logs) and (x in symbols(beside_logs))


def _elementary(term: Term, x: Term, context: ScalarContext) -> Term:
    """For a power of x and an exponential, which the logarithmic derivative tells apart."""
    rate = expand(context.normal(derivative(term, x) / term))
    degree = expand(rate * x)
    if x not in symbols(degree):
        return term * x * (log(x) if is_zero(degree + 1) else 1 / (degree + 1))
    if x not in symbols(rate):
        return term / rate
    if (line := linear_in(degree, x)) and line[1].is_Integer and 0 < line[1] <= _HIGHEST_DEGREE:
        # x**k·exp(c·x), by parts down the powers of x.
        c, k = line
        return term * sp.Add(*(sp.ff(k, j) / (c * (-c * x) ** j) for j in range(k + 1)))
    return _gaussian(term, x, context)


def _gaussian(body: Term, x: Term, context: ScalarContext) -> Term:
    """For p(x)·exp(q(x)) with a polynomial p and a concave quadratic q, by parts down the powers of p."""
    exponent, rest = split_exponential(factorise(body).product)
    rate, polynomial = expand(derivative(exponent, x)), expand(sp.Mul(*rest))
    bend = expand(derivative(rate, x))
    if x in symbols(bend) or context.sign(bend) != Sign.NEGATIVE or not polynomial.is_polynomial(x):
        raise Unsupported
    outside = sp.S.Zero
    for degree in range(min(sp.degree(polynomial, x), _HIGHEST_DEGREE), 0, -1):
        part = expand(polynomial).coeff(x, degree) * x ** (degree - 1) / bend
        outside, polynomial = outside + part, expand(polynomial - part * rate - derivative(part, x))
    width, top = sp.sqrt(-2 * bend), expand(exponent - rate**2 / (2 * bend))
    return outside * exp(exponent) - polynomial * exp(top) * sp.sqrt(sp.pi) / width * erfc(-rate / width)


def antidifferences(body: Term, i: Term, context: ScalarContext) -> Iterator[Term]:
    """Terms F that may have F(i + 1) − F(i) = body."""
    parts = sp.Add.make_args(expand(body))
    with suppress(Unsupported):
        if (telescoping := _telescoping(parts, i, context)) != 0:
            yield telescoping
    with suppress(Unsupported):
        yield sp.Add(*(_by_parts(part, i, context) for part in parts))
        return
    with suppress(Unsupported):
        yield _from_sympy(_gosper, body, i, context)


def _telescoping(parts: Sequence[Term], i: Term, context: ScalarContext) -> Term:
    """c·f(i + 1) is c·f(i) plus the increase of c·f. So each part is moved to the earliest of its kind."""
    weights = dict(part.as_coeff_Mul()[::-1] for part in parts)
    later = {shape: expand(context.normal(substitute(shape, i, i + 1))).as_coeff_Mul() for shape in weights}
    earlier = {
        other: (shape, times)
        for shape, (times, moved) in later.items()
        for other in weights
        if other != shape and is_zero(moved - other)
    }
    total = sp.S.Zero
    for shape, weight in weights.items():
        for _ in parts:
            if shape in earlier:
                shape, weight = earlier[shape][0], weight / earlier[shape][1]
                total += weight * shape
    return total


def _by_parts(term: Term, i: Term, context: ScalarContext) -> Term:
    """For a power of i times a geometric sequence."""
    geometric, degree = term, 0
    for factor in sp.Mul.make_args(term):
        if factor.as_base_exp()[0] == i and factor.as_base_exp()[1].is_Integer:
            geometric, degree = term / factor, factor.as_base_exp()[1]
    ratio = growth_ratio(geometric, i, context)
    if i in symbols(ratio) or not 0 <= degree <= _HIGHEST_DEGREE:
        raise Unsupported
    if ratio == 1:
        return geometric * (sp.bernoulli(degree + 1, i) - sp.bernoulli(degree + 1, 0)) / (degree + 1)
    polynomial, total = i**degree, sp.S.Zero
    for order in range(degree + 1):
        total += polynomial * (-ratio) ** order / (ratio - 1) ** (order + 1)
        polynomial = expand(substitute(polynomial, i, i + 1) - polynomial)
    return geometric * total


def growth_ratio(body: Term, i: Term, context: ScalarContext) -> Term:
    return factorise(context.normal(substitute(body, i, i + 1)) / body).product


def _gosper(body: Term, i: Term) -> Term:
    factor = gosper_term(body, i)
    if factor is None:
        raise Unsupported
    return sp.factor(factor * body)


def _from_sympy(method: Callable[[Term, Term], Term], body: Term, x: Term, context: ScalarContext) -> Term:
    if size(body) > _LARGEST_FOR_SYMPY:
        raise Unsupported
    kinds: dict[str, Any] = {
        y.name: sp.Symbol(y.name, real=True, positive=context.sign(y) == Sign.POSITIVE or None)
        for y in symbols(body) | {x}
    }
    try:
        result = method(to_sympy(to_tree(body), kinds), kinds[x.name])
        if result.has(sp.Integral, sp.Sum):
            raise Unsupported
        return finite(to_term(from_sympy(result.subs(sp.I, 0))))
    except _SYMPY_FAILURES:
        raise Unsupported from None
