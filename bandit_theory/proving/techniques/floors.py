"""floor(u) as an integer m with m <= u < m + 1, and ceiling likewise."""

from __future__ import annotations

from collections.abc import Iterator

from ..context import ScalarContext
from ..facts import Fact, Sign, non_negative, positive
from ..goals import Goal, Reduction, Technique
from ..polynomials import expand
from ..terms import Term, ceiling, exp, find, floor, log, substitute


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    in_facts = [atom for fact in context.facts_about(goal.term) for atom in find(fact.term, floor, ceiling)]
    for atom in (find(goal.term, floor, ceiling) or in_facts)[:1]:
        m = context.fresh("m", goal.term)
        gap = atom.args[0] - m if isinstance(atom, floor) else m - atom.args[0]
        signs = [Fact.of(m, sign) for sign in [context.sign(atom)] if sign != Sign.ANY]
        powers = _between_powers(atom, m, context)
        wider = context.replacing(
            atom, m, *signs, non_negative(gap), positive(1 - gap), *powers, integers=[m]
        )
        premise = goal.about(substitute(goal.term, atom, m), wider)
        yield Reduction("on writing the integer {} for {}.", (m, atom), [premise], final=goal.term.has(atom))


def _between_powers(atom: Term, m: Term, context: ScalarContext) -> Iterator[Fact]:
    """For m = floor(log_b u) with whole b and u, u is at least 1 below b**(m + 1). Likewise for ceiling."""
    side = 1 if isinstance(atom, floor) else -1
    for base in (own.args[0] for own in find(atom, log) if own.args[0].is_Integer and atom.has(1 / own)):
        u = context.normal(exp(expand(atom.args[0] * log(base))))
        if base > 1 and context.is_integer(u) and context.holds(non_negative(atom + side)):
            yield non_negative(side * (exp((m + side) * log(base)) - u) - 1)


TECHNIQUE = Technique("rounding", reduce, rank=16, cost=0)
