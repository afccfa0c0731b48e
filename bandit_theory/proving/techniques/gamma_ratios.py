"""Bounds one factorial by a near one, as log Γ is convex.

For x > 0 and 0 <= s <= 1, x + s lies between x and x + 1, so Γ(x + s) <= x**s·Γ(x). And x + 1 lies between
x + s and x + s + 1, so x·Γ(x) <= (x + s)**(1 − s)·Γ(x + s).
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from ..estimates import by_bound
from ..facts import non_negative, positive
from ..goals import INEQUALITIES, Goal, Reduction, Technique
from ..polynomials import expand
from ..terms import factorial, find, power

_MOST_FACTORIALS = 4


def reduce(goal: Goal) -> Iterator[Reduction]:
    context = goal.context
    for later, earlier in permutations(find(goal.term, factorial)[:_MOST_FACTORIALS], 2):
        x, s = earlier.args[0] + 1, expand(later.args[0] - earlier.args[0])
        facts = (positive(x), non_negative(s), non_negative(1 - s))
        if all(map(context.holds, facts)):
            for side, factor in ((-1, power(x, s)), (1, x * power(x + s, s - 1))):
                reason = "as {0}, since log gamma is convex."
                yield from by_bound(goal, later, factor * earlier, side, reason, [])


TECHNIQUE = Technique("classical lemma", reduce, rank=20, cost=1, signs=INEQUALITIES)
