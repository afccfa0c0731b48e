"""How the square of a norm changes along x[t + 1] = x[t] + z[t], as in gradient descent."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

from ...notation.tree import (
    INFINITY,
    Binder,
    Expr,
    Indexed,
    Over,
    Relation,
    Variable,
    difference,
    substitute,
    variables,
    walk,
)
from . import lemmas
from .knowledge import moved
from .ledger import Ledger
from .norms import NormInHand
from .words import replaced


def of_a_recurrence(norm: NormInHand, ledger: Ledger) -> None:
    """Added up over the range of each sum in the step, for a norm that stands outside them."""
    if norm.scope or any(isinstance(node, Binder | Over) for node in walk(norm.vector)):
        return
    free = set(variables(ledger.step))
    sums = [node for node in walk(ledger.step) if isinstance(node, Binder) and node.operator == "Sum"]
    members = [
        own for own in ledger.symbols_in(norm.vector) if isinstance(own, Indexed) and not own.indices[1:]
    ]
    for total, member in product({own.limits: own for own in sums}.values(), members):
        is_finite = INFINITY not in (node for end in total.limits for node in walk(end))
        if is_finite and total.variable not in free and set(variables(*total.limits)) <= free:
            for lead in (1, 0):
                _over(total, member, lead, norm, ledger)


def _over(total: Binder, member: Indexed, lead: int, norm: NormInHand, ledger: Ledger) -> None:
    """If round t of the sum leads from the member t + lead − 1 to the next."""

    def at(index: Expr) -> Indexed:
        return Indexed(member.name, (index,))

    def vector(value: Expr) -> Expr:
        return replaced(norm.vector, member, value)

    t, (low, high) = Variable(total.variable), total.limits
    earlier = at(moved(t, lead - 1))
    with ledger.trying(()):
        if not ledger.definiteness.meets(Relation(high, ">=", moved(low, -1))):
            return
        for said, needs in ledger.values_of(at(moved(t, lead)), (ledger.translator.range_of(total),)):
            if earlier in walk(said.right):
                roles = {
                    "x": vector(earlier),
                    "z": difference(vector(said.right), vector(earlier)),
                    "V": norm.weight,
                }
                change = replace(total, body=substitute(lemmas.CHANGE, roles))
                ends = {"x": vector(at(moved(low, lead - 1))), "y": vector(at(moved(high, lead)))}
                ledger.add(
                    lemmas.STEPS,
                    (),
                    {**ends, "V": norm.weight, "changes": change},
                    [*ledger.translator.used, *needs],
                )
