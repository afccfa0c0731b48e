"""Other ways to write a step's norms, in which a sum of vectors leaves only sums of numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from ...findings.finding import Premise, Trust
from ...notation.sizes import exact_value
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
    replaced,
    walk,
)
from ..models.symbols import names_in
from . import lemmas
from .knowledge import MatrixKnowledge, fresh_variable, is_call
from .ledger import Ledger, is_linear
from .shapes import Shape
from .words import IDENTITY

DUALITY = Premise(Trust.LEMMA, "Duality: norm(x, V) == inner(z, V*x) for a z in the unit ball of that norm")


def new_vector(taken: set[str], knowledge: MatrixKnowledge) -> Variable:
    z = fresh_variable("z", {*taken, *knowledge.shapes.of_name})
    knowledge.shapes.of_name[z.name] = Shape.COLUMN
    return z


def multiplied_out(step: Expr, ledger: Ledger) -> Expr | None:
    """With inner products for the squares of norms, if no norm is left.

    The ledger gets each product of its vectors with one name for a sum written out.
    """
    opened, shapes = _as_products(step), ledger.translator.shapes
    if opened == step or any(is_linear(node, LinearOperation.NORM) for node in walk(opened)):
        return None
    symbols = ledger.symbols_in(step)
    vectors, matrices = (
        [own for own in symbols if shapes.of(own) == kind] for kind in (Shape.COLUMN, Shape.SQUARE)
    )
    for other, vector, weight in product(vectors, vectors, [[], *([own] for own in matrices)]):
        whole = _inner(other, weight, vector)
        for symbol in (vector, *weight):
            for said, needs in ledger.values_of(symbol, ()):
                if any(isinstance(node, Binder) for node in walk(said.right)):
                    *factors, last = (said.right if own == symbol else own for own in (*weight, vector))
                    ledger.state(
                        Relation(whole, "==", _inner(other, factors, last)), (), said.entry.origin, needs
                    )
    for x, y, matrix in product(vectors, vectors, matrices):
        if x != y and _has_a_dual_square(opened, y, matrix):
            ledger.add(lemmas.SQUARE_COMPLETED, (), {"x": x, "y": y, "V": matrix})
    return opened


def with_angles(step: Expr, ledger: Ledger) -> bool:
    """Adds Cauchy-Schwarz for each two of its vectors. False if it has only one."""
    shapes = ledger.translator.shapes
    vectors = [own for own in ledger.symbols_in(step) if shapes.of(own) == Shape.COLUMN]
    for x, y in combinations(vectors[:3], 2):
        ledger.add(lemmas.SQUARE_COMPLETED, (), {"x": x, "y": y, "V": IDENTITY})
    return len(vectors) > 1


def _has_a_dual_square(step: Expr, vector: Expr, matrix: Expr) -> bool:
    for node in walk(step):
        match node:
            case Linear(LinearOperation.INNER, (left, Call("*", (Call("**", (base, power)), right)))):
                if (left, base, right) == (vector, matrix, vector) and exact_value(power) == -1:
                    return True
    return False


def _inner(left: Expr, weight: Sequence[Expr], right: Expr) -> Expr:
    return Linear(LinearOperation.INNER, (left, joined("*", [*weight, right])))


def _as_products(node: Expr) -> Expr:
    match node:
        case Call("**", (Linear(LinearOperation.NORM, (vector, *weight)), two)) if two == number(2):
            return _inner(vector, weight, vector)
    return map_children(node, _as_products)


def by_duality(step: Expr, taken: set[str], ledger: Ledger) -> tuple[Expr, Expr] | None:
    """With inner(z, V*x) for the first norm of a sum of vectors, and the norm of that z.

    z is x over its norm. If that is 0, any z will do: 0, or one of norm 1 if V is definite.
    """
    for norm in _outermost(step):
        vector, *weight = children(norm)
        if any(isinstance(node, Binder) for node in walk(vector)):
            z = new_vector(taken | names_in(step), ledger.translator.knowledge)
            length = Linear(LinearOperation.NORM, (z, *weight))
            return put(step, norm, _inner(z, (), _image(weight, vector, ledger))), length
    return None


def _image(weight: Sequence[Expr], vector: Expr, ledger: Ledger) -> Expr:
    """V·x, with the value of V in its place if no inverse is left, as for the error of ridge regression."""
    image = ledger.translator.form(joined("*", [*weight, vector])).written
    for matrix in (own for own in weight if not any(is_call(node, "**") for node in walk(image))):
        for said, needs in ledger.values_of(matrix, ())[:1]:
            ledger.translator.used += needs
            image = replaced(image, matrix, said.right)
    return image


def _outermost(node: Expr) -> Iterator[Expr]:
    """The norms that have one value in the step: under no sum, quantifier or average."""
    if is_linear(node, LinearOperation.NORM):
        yield node
    elif isinstance(node, Call | Relation):
        yield from (norm for part in children(node) for norm in _outermost(part))


def put(node: Expr, old: Expr, new: Expr) -> Expr:
    """Outside every sum, quantifier and average."""
    if node == old:
        return new
    return map_children(node, lambda part: put(part, old, new)) if isinstance(node, Call | Relation) else node
