"""Other ways to write a step's norms, in which a sum of vectors leaves only sums of numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, product

from ...findings.finding import Premise, Trust
from ...notation.tree import (
    Binder,
    Call,
    Expr,
    Linear,
    LinearOperation,
    Relation,
    Variable,
    children,
    joined,
    map_children,
    number,
    variables,
    walk,
)
from ..models.symbols import names_in
from .knowledge import MatrixKnowledge
from .ledger import Ledger, is_linear
from .shapes import Shape

DUALITY = Premise(Trust.LEMMA, "Duality: norm(x, V) == inner(z, V*x) for a z in the unit ball of that norm")


def new_vector(taken: set[str], knowledge: MatrixKnowledge) -> Variable:
    names = ("z" + "'" * primes for primes in count())
    z = Variable(next(name for name in names if name not in taken and name not in knowledge.shapes.of_name))
    knowledge.shapes.of_name[z.name] = Shape.COLUMN
    return z


def multiplied_out(step: Expr, ledger: Ledger) -> Expr | None:
    """With inner products for the squares of norms, if no norm is left.

    The ledger gets the products of its vectors with each one that is a name for a sum.
    """
    opened, shapes = _as_products(step), ledger.translator.shapes
    if opened == step or any(is_linear(node, LinearOperation.NORM) for node in walk(opened)):
        return None
    vectors = [own for own in ledger.symbols_in(step) if shapes.of(own) == Shape.COLUMN]
    weights = {children(node)[1:]: None for node in walk(step) if is_linear(node, LinearOperation.NORM)}
    for vector, other, weight in product(vectors, vectors, weights):
        for said, needs in ledger.values_of(vector, ()):
            is_free = set(variables(*weight)) <= set(variables(step))
            if is_free and any(isinstance(node, Binder) for node in walk(said.right)):
                one, same = (_inner(other, weight, own) for own in (vector, said.right))
                ledger.state(Relation(one, "==", same), (), said.entry.origin, needs)
    return opened


def _inner(left: Expr, weight: Sequence[Expr], right: Expr) -> Expr:
    return Linear(LinearOperation.INNER, (left, joined("*", [*weight, right])))


def _as_products(node: Expr) -> Expr:
    match node:
        case Call("**", (Linear(LinearOperation.NORM, (vector, *weight)), two)) if two == number(2):
            return _inner(vector, weight, vector)
    return map_children(node, _as_products)


def by_duality(step: Expr, taken: set[str], knowledge: MatrixKnowledge) -> tuple[Expr, Expr] | None:
    """With inner(z, V*x) for the first norm of a sum of vectors, and the norm of that z.

    z is x over its norm. If that is 0, any z will do: 0, or one of norm 1 if V is definite.
    """
    for norm in _outermost(step):
        vector, *weight = children(norm)
        if any(isinstance(node, Binder) for node in walk(vector)):
            z = new_vector(taken | names_in(step), knowledge)
            length = Linear(LinearOperation.NORM, (z, *weight))
            return _put(step, norm, _inner(z, weight, vector)), length
    return None


def _outermost(node: Expr) -> Iterator[Expr]:
    """The norms that have one value in the step: under no sum, quantifier or average."""
    if is_linear(node, LinearOperation.NORM):
        yield node
    elif isinstance(node, Call | Relation):
        yield from (norm for part in children(node) for norm in _outermost(part))


def _put(node: Expr, old: Expr, new: Expr) -> Expr:
    if node == old:
        return new
    return (
        map_children(node, lambda part: _put(part, old, new)) if isinstance(node, Call | Relation) else node
    )
