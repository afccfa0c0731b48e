"""Where a formula with sequences in it is defined, as far as its shape tells."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...notation import tree
from ...notation.tree import Call, Expr, Number, Relation
from .folds import ONE, Fold, is_plain, members


def terms_inside(atom: Expr) -> Iterator[Expr]:
    """The indices of a member, or the numbers that an indicator's event compares."""
    for child in tree.children(atom):
        yield from terms_inside(child) if isinstance(child, tree.Event) else [child]


def is_total(node: Expr) -> bool:
    """Whether it is defined wherever its folds are."""
    if isinstance(node, Call):
        exponent = node.args[-1] if node.function == "**" else None
        is_power = isinstance(exponent, Number) and exponent.value.denominator == 1 and exponent.value >= 0
        if not is_power and node.function not in ("+", "*", "neg", "exp", "Abs", "Min", "Max"):
            return False
    is_partial = isinstance(node, tree.Piecewise | tree.Binder) or node == tree.INFINITY
    return bool(Fold.of(node)) or (not is_partial and all(map(is_total, tree.children(node))))


def partial_parts(node: Expr) -> list[Expr]:
    """Smaller terms that are all defined exactly where this one is. They need fewer hypotheses."""
    if any(part == tree.INFINITY for part in tree.children(node)):
        return [node]
    if isinstance(node, Call) and is_total(Call(node.function, tuple(map(_blank, node.args)))):
        return list(node.args)
    if isinstance(node, Call) and node.function == "/" and node.args[0] != ONE:
        return [node.args[0], tree.call("/", ONE, node.args[1])]
    return [node]


def _blank(node: Expr) -> Expr:
    return node if isinstance(node, Number) else tree.Variable("x")


def meaning(node: Expr, variables: Sequence[str]) -> Iterator[Relation]:
    """What the values of the variables alone must meet for the formula to be defined."""
    if not set(tree.variables(node)) & set(variables):
        return
    if fold := Fold.of(node):
        yield fold.has_at_least(fold.shortest)
    elif not members(node) and is_plain(node) and not isinstance(node, Relation):
        yield from () if is_total(node) else [Relation(node, "<", tree.INFINITY)]
    elif isinstance(node, Call) and node.function == "/" and is_plain(node.args[1]):
        yield from meaning(node.args[0], variables)
        yield from meaning(tree.call("/", ONE, node.args[1]), variables)
    else:
        yield from (need for child in tree.children(node) for need in meaning(child, variables))
