"""The fundamental theorem of calculus."""

from __future__ import annotations

import sympy as sp

from .context import ScalarContext
from .definedness import differentiable, is_plainly_defined
from .facts import non_negative, positive
from .goals import Goal
from .limits import term_limit
from .terms import Term, finite, substitute


def increase(
    primitive: Term, x: Term, integral: Term, inside: ScalarContext, context: ScalarContext
) -> tuple[Term, list[Goal]]:
    """The integral of the primitive's derivative between those limits, and what that rests on.

    The limits are in increasing order, and `inside` has x strictly between them.
    """
    low, high = integral.args[2:]
    value, reach, needs = sp.S.Zero, [], []
    for side, end in ((1, low), (-1, high)):
        if not end.is_infinite and is_plainly_defined(primitive, x, end, context):
            value -= side * substitute(primitive, x, end)
            reach.append(non_negative(side * (x - end)))
            continue
        value -= side * finite(term_limit(primitive, x, end, side, context))
        reach += [] if end.is_infinite else [positive(side * (x - end))]
        # A limit from inside means nothing if the range is a single point.
        if not (low.is_infinite or high.is_infinite):
            needs.append(Goal(positive(high - low), context))
    return value, [*needs, *differentiable(primitive, x, inside, context.assume(*reach))]
