"""Lower bounds on a finite sum whose terms are written with squares."""

from __future__ import annotations

from collections.abc import Iterator

from ...notation.tree import (
    INFINITY,
    INTEGERS,
    MINUS_INFINITY,
    Aggregate,
    Binder,
    Expr,
    Member,
    Over,
    Relation,
    Variable,
    call,
    children,
    difference,
    joined,
    number,
    operands,
    substitute,
    variables,
)
from ..algebra.polynomials import ONE, ZERO, is_call
from ..algebra.shapes import is_own

_TWO = number(2)


def below_squares(total: Binder, beside: Expr) -> Iterator[tuple[str, Expr, list[Expr]]]:
    """Each rule, with its bound and conditions. `beside` is what the sum is to exceed.

    By Cauchy-Schwarz, n squares add up to at least the square of the sum over n. And terms that are not
    negative add up to at least any one of them.
    """
    (low, high), index = total.limits, Variable(total.variable)
    factors = operands(total.body, "*")
    roots = [children(own)[0] for own in factors if is_call(own, "**") and children(own)[1] == _TWO]
    if not any(is_call(own, "+") for own in roots) or {INFINITY, MINUS_INFINITY} & {low, high}:
        return
    whole: list[Expr] = [Member(low, INTEGERS), Member(high, INTEGERS)]
    if len(roots) == len(factors) and is_call(beside, "**"):
        size = call("+", difference(high, low), ONE)
        square = call("**", Binder("Sum", joined("*", roots), index.name, total.limits), _TWO)
        yield "Cauchy-Schwarz", call("/", square, size), [*whole, Relation(low, "<=", high)]
    within = (Member(index, INTEGERS), Relation(low, "<=", index), Relation(index, "<=", high))
    weights = [own for own in factors if not (is_call(own, "**") and children(own)[1] == _TWO)]
    signs = [Over(Aggregate.FOR_ALL, Relation(ZERO, "<=", own), index.name, within) for own in weights]
    for place in (own for own in map(Variable, variables(beside)) if is_own(own)):
        term, *ranges = (substitute(own, {index.name: place}) for own in (total.body, *within))
        yield "dropping terms", term, [*ranges, *signs]
