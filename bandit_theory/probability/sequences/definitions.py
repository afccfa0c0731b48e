"""Writes out the members for which a hypothesis gives a formula on some range of indices."""

from __future__ import annotations

from dataclasses import replace

from ...notation import tree
from ...notation.tree import Expr, Indexed, Relation
from .folds import Fold, members
from .instances import matches
from .knowledge import Grounds, Standpoint, UniversalRelation
from .reducer import Reducer

_DEEPEST = 3


def written_out(
    goal: Relation, at: Standpoint, reducer: Reducer
) -> tuple[Relation, Standpoint, list[Grounds]]:
    """An equivalent goal, the standpoint without the formulas that it no longer needs, and why it is so."""
    formulas, used = [each for each in at.universals if _defined_by(each)], list[Grounds]()

    def written(node: Expr, here: Standpoint, depth: int) -> Expr:
        if fold := Fold.of(node):
            index, inside = reducer.inside(fold, here)
            body = written(reducer.names.term(fold.at(index)), inside, depth)
            return Fold(fold.kind, body, index.name, fold.low, fold.high).node
        if isinstance(node, tree.Binder | tree.Over):
            return node
        for formula in formulas if isinstance(node, Indexed) and depth < _DEEPEST else ():
            for values in matches(formula, [node]):
                for relation, grounds in reducer.instance(formula, values, here):
                    if relation.left == node:
                        used.append(grounds)
                        return written(relation.right, here, depth + 1)
        return tree.map_children(node, lambda part: written(part, here, depth))

    if not formulas:
        return goal, at, []
    goal = reducer.names.canonical(tree.map_children(goal, lambda side: written(side, at, 0)))
    others = [goal, *(each.relation for each in at.known)]
    others += [each.relation for each in at.universals if each not in formulas]
    needed = {member.name for relation in others for member in members(relation)}
    kept = tuple(each for each in at.universals if each not in formulas or _defined_by(each) in needed)
    return goal, replace(at, universals=kept), used


def _defined_by(universal: UniversalRelation) -> str:
    """The family, if it says x[t] == f with no x in f."""
    member, value = tree.children(universal.relation)
    if universal.relation.operator != "==" or not isinstance(member, Indexed):
        return ""
    return member.name if all(own.name != member.name for own in members(value)) else ""
