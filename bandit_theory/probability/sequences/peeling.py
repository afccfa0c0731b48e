"""Relates folds of one body whose ranges differ by a few terms. The ends of each are integers."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...notation.tree import Expr, Relation
from .folds import Fold, distance, shifted
from .knowledge import Grounds

_LONGEST_WRITTEN_OUT = 4


def peeled(
    present: Sequence[Fold], holds: Callable[[Relation], Grounds | None], used: list[Grounds]
) -> dict[Expr, Expr]:
    """A short fold written out, or one as a slightly shorter one and the terms that it lacks."""
    for fold in present:
        length = distance(shifted(fold.high, 1), fold.low)
        if length is not None and fold.shortest <= length <= _LONGEST_WRITTEN_OUT:
            return {fold.node: fold.joined([fold.at(shifted(fold.low, step)) for step in range(length)])}
        for other in (other for other in present if other != fold and other[:3] == fold[:3]):
            before, after = distance(other.low, fold.low), distance(fold.high, other.high)
            if before is None or after is None or max(abs(before), abs(after)) > _LONGEST_WRITTEN_OUT:
                continue
            before, after = max(before, 0), max(after, 0)
            core = fold._replace(low=shifted(fold.low, before), high=shifted(fold.high, -after))
            if before + after and (fits := holds(core.has_at_least(core.shortest))):
                used.append(fits)
                first = [fold.at(shifted(fold.low, step)) for step in range(before)]
                last = [fold.at(shifted(core.high, step + 1)) for step in range(after)]
                return {fold.node: fold.joined([*first, core.node, *last])}
    return {}
