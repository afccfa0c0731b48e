"""Finds an index that stands for nothing: in a sum over another letter, or outside its own sum."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..notation.tree import (
    Aggregate,
    Binder,
    Expectation,
    Expr,
    Indexed,
    Indicator,
    Member,
    Over,
    Probability,
    Relation,
    Variable,
    children,
    number,
    variables,
    walk,
)
from ..probability.algebra.shapes import with_replaced
from ..probability.context import Entry
from ..probability.models.symbols import is_plain_family
from .changes import clipped
from .relevance import is_carried

_INDEX = re.compile("[aijklst]|ell|tau")


def stray_index(step: Expr, entries: Sequence[Entry]) -> str:
    """What is wrong, in words. Empty if nothing is."""
    if not isinstance(step, Relation):
        return ""
    # A left side that comes from the step before is reported there.
    sides = [step.right] if is_carried(step, entries) else [step.left, step.right]
    totals = (node for side in sides for node in walk(side) if isinstance(node, Binder | Over))
    found = (_in_another_sum(total, step) for total in totals if _is_idle(total))
    return next(filter(None, found), "") or _outside_its_sum(step)


def _in_another_sum(total: Binder | Over, step: Relation) -> str:
    """As s is in the sum of x[s] over t. In an event, authors often leave the round unsaid."""
    if any(isinstance(node, Indicator | Probability) for node in walk(total.body)):
        return ""
    rest = with_replaced(step, total, replace(total, body=number(1)))
    loose = (set(variables(step)) - set(variables(rest))).intersection(_subscripts(total.body))
    if len(loose) != 1:
        return ""
    (letter,) = loose
    return (
        f"{clipped(total)} runs over {total.variable}, but its terms go by {letter}, which the step has "
        "nowhere else. One of the two letters may be meant for the other."
    )


def _outside_its_sum(step: Relation) -> str:
    """A lower bound may keep one term of a sum, and a mean may be taken of any one."""
    summed = {
        node.variable for node in walk(step.left) if isinstance(node, Binder) and node.operator == "Sum"
    }
    loose = (summed - set(variables(step.left))) & set(_subscripts(step.right, in_averages=False))
    if len(loose) != 1 or step.operator not in ("==", "<=", "<"):
        return ""
    (letter,) = loose
    return (
        f"The left side sums over {letter}, but the right side has {letter} outside any sum over it. "
        "A sum or a bracket may be missing, or another letter meant."
    )


def _subscripts(term: Expr, *, in_averages: bool = True) -> Iterator[str]:
    """The free letters that pick a member of a family."""
    if isinstance(term, Expectation | Probability) and not in_averages:
        return
    if isinstance(term, Indexed):
        if not is_plain_family(term.name):
            return
        yield from (
            own.name for own in term.indices if isinstance(own, Variable) and _INDEX.fullmatch(own.name)
        )
    bound = term.variable if isinstance(term, Binder | Over) else ""
    for part in children(term):
        yield from (name for name in _subscripts(part, in_averages=in_averages) if name != bound)


def _is_idle(node: Binder | Over) -> bool:
    """Whether it is a sum whose index is in no term, and picks no terms."""
    if isinstance(node, Binder):
        return node.operator == "Sum" and node.variable not in variables(node.body)
    is_plain = all(isinstance(own, Member) for own in node.conditions)
    return node.aggregate == Aggregate.SUM and is_plain and node.variable not in variables(node.body)
