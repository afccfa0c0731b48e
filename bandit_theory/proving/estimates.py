"""Replaces a part of a goal by its value or by a bound on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .definedness import defined
from .facts import Fact, Sign, non_negative
from .goals import Goal, Reduction
from .polarity import Weakening
from .polynomials import factorise, linear_in
from .terms import Term, substitute


def by_value(goal: Goal, part: Term, value: Term, reason: str, needs: Sequence[Goal]) -> Reduction:
    """`needs` show that the part exists and equals the value. `reason` has them as {0} and {1}."""
    premises = [] if goal.sign == Sign.ANY else [goal.about(substitute(goal.term, part, value))]
    return Reduction(
        reason, (part, goal.context.normal(value)), premises, [*needs, *defined(value, goal.context)]
    )


def around_poles(goal: Goal, value: Term) -> Iterator[Reduction]:
    """Takes apart the case in which a closed form divides by 0, as the sum of q**i does at q = 1."""
    context = goal.context
    for divisor, times in factorise(value).factors:
        if times < 0 and Sign.ZERO in context.sign(divisor):
            signs = [
                sign for sign in (Sign.ZERO, Sign.POSITIVE, Sign.NEGATIVE) if sign in context.sign(divisor)
            ]
            cases = [goal.about(goal.term, context.assume(Fact.of(divisor, sign))) for sign in signs]
            yield Reduction(
                "by cases on the sign of {}.", (divisor,), cases, defined(divisor, context), extra_cost=1
            )


def by_bound(
    goal: Goal,
    part: Term,
    bound: Term,
    side: int,
    reason: str,
    needs: Sequence[Goal],
    *,
    strict: bool = False,
) -> Iterator[Reduction]:
    """`needs` show that the part is at least (side 1) or at most (side -1) the bound."""
    context = goal.context
    conditions = [*needs, *defined(bound, context)]
    known = Fact(side * (part - bound), Sign.POSITIVE if strict else Sign.NON_NEGATIVE)
    if line := linear_in(goal.term, part) or linear_in(goal.polynomial, part):
        slope, rest = line
        gains = strict and context.sign(side * slope) == Sign.POSITIVE
        premise = Goal(Fact(slope * bound + rest, Sign.NON_NEGATIVE if gains else goal.sign), context)
        yield Reduction(reason, (known,), [premise], [Goal(non_negative(side * slope), context), *conditions])
        return
    weakening = Weakening(part, bound, side, context)
    if goal.fact.is_inequality and (weaker := weakening.of(goal.term, 1)) != goal.term:
        yield Reduction(reason, (known,), [goal.about(weaker)], [*weakening.needs, *conditions])
        if not (strict or weaker.has(part) or any(fact.term.has(part) for fact in context.facts)):
            return
    z = context.fresh("z", goal.term, bound)
    signs = [Fact.of(z, sign) for sign in [context.sign(part)] if sign != Sign.ANY]
    wider = context.replacing(part, z, *signs, Fact(side * (z - bound), known.sign))
    yield Reduction(reason, (known,), [goal.about(substitute(goal.term, part, z), wider)], conditions)
