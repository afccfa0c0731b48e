"""An infimum or a supremum over a number that enters each sum as a coefficient, as in least squares.

By linearity Σ (a·x − y)² is a²·Σ x² − 2a·Σ x·y + Σ y². No sum then changes with a, so the scalar prover can
take each as an unknown, and find the extreme.
"""

from __future__ import annotations

from dataclasses import replace

from ...notation import tree
from ...notation.ranges import span_of
from ...notation.tree import Aggregate, Compound, Connective, Expr, Over, Relation, Variable
from .folds import Fold, atoms, members, replaced, sums
from .knowledge import Grounds, Standpoint, UniversalRelation
from .linearity import split_sum
from .reducer import Reducer

_EXTREME = Variable("·extreme")
_STEPS = 200


def apart(statement: Expr) -> tuple[Over, Expr] | None:
    """The extreme, and two events to translate: the statement with a name for it, and one about its body."""
    parts = list(tree.children(statement)) if isinstance(statement, Relation) else []
    for node in parts:
        parts += node.args if isinstance(node, tree.Call) else ()
        is_extreme = isinstance(node, Over) and node.aggregate in (Aggregate.INF, Aggregate.SUP)
        if is_extreme and isinstance(node, Over) and members(node) and span_of(node) and not Fold.of(node):
            every = replace(node, aggregate=Aggregate.FOR_ALL, body=Relation(node.body, "==", node.body))
            return node, Compound(Connective.AND, (tree.replaced(statement, node, _EXTREME), every))
    return None


def with_sums_outside(
    extreme: Over,
    goal: UniversalRelation,
    every: UniversalRelation,
    at: Standpoint,
    inside: Standpoint,
    reducer: Reducer,
) -> Grounds | None:
    """`goal` and `every` are the translations of those events. `inside` has the variable in its range."""
    body, (name,) = every.relation.left, every.variables
    inner, outer = (
        [known for fold in sums(term) if (known := split_sum(fold, here, reducer))]
        for term, here in ((body, inside), (goal.relation, at))
    )
    body = replaced(body, {own.relation.left: own.relation.right for own in inner})
    if name in tree.variables(*atoms(body)):
        return None
    rest = replaced(goal.relation, {own.relation.left: own.relation.right for own in outer})
    plain = Over(extreme.aggregate, body, name, every.conditions)
    found = reducer.prove(tree.substitute(rest, {_EXTREME.name: plain}), at, _STEPS)
    linear = Grounds("By linearity:", tuple(own.grounds for own in (*inner, *outer)), method="linearity")
    return found and Grounds(premises=(linear, found), conditions=(goal.grounds, every.grounds))
