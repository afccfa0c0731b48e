"""Takes apart the case in which a sum has no terms, since most bounds on a sum need one."""

from __future__ import annotations

from collections.abc import Iterator

from ..facts import Sign, positive, zero
from ..goals import INEQUALITIES, Goal, Reduction, Technique
from ..terms import Sum, find, substitute


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    for total in (own for own in find(goal.term, Sum) if not any(end.is_infinite for end in own.args[2:])):
        length = total.args[3] - total.args[2] + 1
        if context.sign(length) == Sign.NON_NEGATIVE and (longer := context.assume(positive(length))).holds(
            positive(length)
        ):
            empty = goal.about(substitute(goal.term, total, 0), context.assume(zero(length)))
            cases = [empty, goal.about(goal.term, longer)]
            yield Reduction("by cases on whether {} has a term.", (total,), cases, final=True)
            return


TECHNIQUE = Technique("algebra", reduce, rank=16, cost=0, signs=INEQUALITIES)
