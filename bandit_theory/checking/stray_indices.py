"""Finds a sum over one letter whose terms go by another, as in the sum of x[s] over t."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ..notation.tree import (
    Aggregate,
    Binder,
    Expr,
    Indexed,
    Member,
    Over,
    Relation,
    Variable,
    number,
    variables,
    walk,
)
from ..probability.algebra.shapes import with_replaced
from ..probability.context import Entry
from .relevance import is_carried

_INDEX = re.compile("[aijklst]|ell|tau")


def stray_index(step: Expr, entries: Sequence[Entry]) -> tuple[Binder | Over, str] | None:
    """The sum, and the letter. Nothing else in the step has that letter free, so it stands for nothing."""
    if not isinstance(step, Relation):
        return None
    # A left side that comes from the step before is reported there.
    for side in [step.right] if is_carried(step, entries) else [step.left, step.right]:
        for total in (node for node in walk(side) if isinstance(node, Binder | Over) and _is_idle(node)):
            indices = {own for node in walk(total.body) if isinstance(node, Indexed) for own in node.indices}
            rest = with_replaced(step, total, replace(total, body=number(1)))
            loose = (set(variables(step)) - set(variables(rest))).intersection(variables(total.body))
            strays = [name for name in loose if Variable(name) in indices and _INDEX.fullmatch(name)]
            if len(strays) == 1:
                return total, strays[0]
    return None


def _is_idle(node: Binder | Over) -> bool:
    """Whether it is a sum whose index is in no term, and picks no terms."""
    if isinstance(node, Binder):
        return node.operator == "Sum" and node.variable not in variables(node.body)
    is_plain = all(isinstance(own, Member) for own in node.conditions)
    return node.aggregate == Aggregate.SUM and is_plain and node.variable not in variables(node.body)
