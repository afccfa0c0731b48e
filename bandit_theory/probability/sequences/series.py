"""A claim about series of sequences, as claims about their partial sums and their convergence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from ...notation import tree
from ...notation.tree import Aggregate, Binder, Call, Compound, Connective, Expr, Relation, Variable, call
from ...notation.typed import conjuncts
from .folds import ZERO, atoms, folds, is_plain, members, replaced
from .instances import bounds_on
from .knowledge import Standpoint

_MOST_CORNERS = 4


def by_partial_sums(statement: Expr, last: Variable, at: Standpoint) -> Expr:
    """A statement that implies this one. `last` is a new variable."""
    return Compound(
        Connective.AND, tuple(part for link in conjuncts(statement) for part in _finite(link, last, at))
    )


def _finite(link: Expr, last: Variable, at: Standpoint) -> Iterator[Expr]:
    """A weak inequality that is continuous in convergent series holds if it does far enough out."""
    if not isinstance(link, Relation) or link.operator not in ("<=", ">="):
        yield link
        return
    found = list(dict.fromkeys((*_series_in(link.left), *_series_in(link.right))))
    smaller, larger = (link.left, link.right)[:: 1 if link.operator == "<=" else -1]
    if not found or larger == tree.INFINITY:
        yield link
        return
    for series in found:
        term = tree.substitute(series.body, {series.variable: last})
        greatest = _majorant(term, at)
        if greatest:
            total = Binder("Sum", greatest, last.name, series.limits)
            yield Relation(total, "<", tree.INFINITY)
        # Terms that are not negative converge within any bound on their partial sums.
        elif found != [smaller] or found[0] in tree.walk(larger):
            yield link
            return
        need = Relation(call("Abs", term), "<=", greatest) if greatest else Relation(term, ">=", ZERO)
        yield _onwards(need, last, series.limits[0])
    cut = {series: replace(series, limits=(series.limits[0], last)) for series in found}
    ends = (*(series.limits[0] for series in found), *(fold.high for fold in folds(link.left, link.right)))
    yield _onwards(
        _with(link, cut),
        last,
        *(end for end in ends if set(tree.variables(end)) <= set(tree.variables(link))),
    )


def _series_in(node: Expr) -> Iterator[Binder]:
    """Those in which the term is continuous."""
    match node:
        case Binder("Sum", limits=(low, tree.INFINITY)) if members(node) and is_plain(low):
            yield from [node] * (low not in tree.INFINITIES)
        case Call("+" | "neg" | "*" | "Abs", parts):
            yield from (series for part in parts for series in _series_in(part))
        case Call("/", (top, _)):
            yield from _series_in(top)


def _with(node: Expr, cut: dict[Binder, Binder]) -> Expr:
    """With those same series cut short, and none in any other place."""
    match node:
        case Relation() | Call("+" | "neg" | "*" | "Abs"):
            return tree.map_children(node, lambda part: _with(part, cut))
        case Call("/", (top, bottom)):
            return call("/", _with(top, cut), bottom)
    return cut.get(node, node) if isinstance(node, Binder) else node


def _majorant(term: Expr, at: Standpoint) -> Expr | None:
    """A guess: the sum of the term's sizes with each member at each of its bounds."""
    options = [bounds_on(own, at) for own in atoms(term)]
    corners = (replaced(term, dict(zip(atoms(term), each, strict=True))) for each in product(*options))
    sizes = [call("Abs", corner) for corner in islice(corners, _MOST_CORNERS) if is_plain(corner)]
    return tree.joined("+", sizes) if sizes else None


def _onwards(event: Expr, last: Variable, *ends: Expr) -> Expr:
    beyond = (Relation(last, ">=", end) for end in dict.fromkeys(ends))
    return tree.Over(Aggregate.FOR_ALL, event, last.name, (tree.Member(last, tree.INTEGERS), *beyond))
