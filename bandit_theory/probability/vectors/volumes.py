"""The facts on the determinant and the trace of a matrix."""

from __future__ import annotations

from itertools import combinations, permutations, product

from ...notation.tree import Expr, Linear, LinearOperation, call, children, difference, number
from . import lemmas
from .definiteness import Grade
from .knowledge import Scope, is_call
from .ledger import KnownOrder, Ledger
from .perturbations import perturbations


def of_signs(matrix: Expr, scope: Scope, ledger: Ledger) -> None:
    with ledger.trying(scope):
        if grade := ledger.grade(matrix):
            ledger.add(lemmas.SIGNS[grade], scope, {"V": matrix}, ledger.translator.used)


def of_means(matrix: Expr, scope: Scope, ledger: Ledger) -> None:
    """Those of its eigenvalues."""
    translator = ledger.translator
    with ledger.trying(scope):
        if grade := ledger.grade(matrix):
            roles = {"V": matrix, "d": translator.dimension(matrix)}
            table = [lemma for least, lemma in lemmas.MEANS.items() if least <= grade]
            if grade == Grade.DEFINITE and is_call(matrix, "**"):
                table.append(lemmas.INVERSE_TRACE)
            elif grade == Grade.DEFINITE and ledger.has(LinearOperation.TRACE):
                table.append(lemmas.TANGENT)
            for lemma in table:
                ledger.add(lemma, scope, roles, translator.used)


def of_a_matrix(matrix: Expr, scope: Scope, ledger: Ledger) -> None:
    translator = ledger.translator
    of_signs(matrix, scope, ledger)
    of_means(matrix, scope, ledger)
    if is_call(matrix, "*") and len(matrix.args) == 2:
        ledger.where_semidefinite(lemmas.PRODUCT_TRACE, scope, dict(zip("VW", matrix.args, strict=True)))
        for inverse, other in permutations(matrix.args) if ledger.has(LinearOperation.DETERMINANT) else ():
            with ledger.trying(scope):
                is_inverse = is_call(inverse, "**") and inverse.args[1] == number(-1)
                if is_inverse and ledger.grade(other) == Grade.DEFINITE:
                    roles = {"V": children(inverse)[0], "W": other, "d": translator.dimension(other)}
                    ledger.add(lemmas.CONCAVITY, scope, roles, translator.used)
        for factor, other in permutations(matrix.args):
            for order in ledger.orders(factor, scope):
                with ledger.trying(scope, order.needs):
                    if ledger.grade(other):
                        ledger.add(lemmas.WEIGHTED_TRACE, scope, {**order.roles, "A": other}, translator.used)
    for order in ledger.orders(matrix, scope):
        ledger.add(lemmas.TRACE_ORDER, scope, order.roles, order.needs)
        if order.grade == Grade.DEFINITE and is_call(matrix, "**"):
            ledger.add(lemmas.INVERSE_TRACE_ORDER, scope, order.roles, order.needs)
        if order.grade:
            ledger.add(lemmas.VOLUME_ORDER, scope, order.roles, order.needs)
        if (
            order.grade == Grade.DEFINITE
            and ledger.has(LinearOperation.DETERMINANT)
            and order.larger == matrix
        ):
            _of_an_increase(order, scope, ledger)


def _of_an_increase(order: KnownOrder, scope: Scope, ledger: Ledger) -> None:
    """The bounds on the ratio of the determinants by a trace, with the larger matrix written out."""
    values = [(said.right, needs) for said, needs in ledger.values_of(order.larger, scope)]
    for value, needs in values or [(order.larger, [])]:
        for lemma in (*lemmas.INCREASE, *[lemmas.LEAST_INCREASE] * ledger.has(LinearOperation.TRACE)):
            ledger.add(lemma, scope, {**order.roles, "A": value}, [*order.needs, *needs])


def of_squares(ledger: Ledger) -> None:
    for matrix in ledger.squared:
        with ledger.trying(()):
            roles = {"A": matrix, "d": ledger.translator.dimension(matrix)}
            for lemma in lemmas.ENTRIES:
                ledger.add(lemma, (), roles, ledger.translator.used)
    for one, other in combinations(ledger.squared, 2):
        for twin in (other, Linear(LinearOperation.TRANSPOSE, (other,))):
            ledger.add(lemmas.TWO_MATRICES, (), {"A": one, "B": twin})


def of_two_volumes(one: Expr, other: Expr, scope: Scope, ledger: Ledger) -> None:
    """Where one sum of matrices is a multiple of the other, or is near it."""
    translator = ledger.translator
    values = (
        [(own, []), *((said.right, needs) for said, needs in ledger.values_of(own, scope))]
        for own in (one, other)
    )
    for (first, needs), (second, more) in product(*values):
        for roles, rests_on in perturbations({one: first, other: second}, scope, ledger):
            ledger.add(lemmas.NEAR_VOLUMES, scope, roles, [*needs, *more, *rests_on])
        with ledger.trying(scope, [*needs, *more]):
            mine, theirs = (translator.form(matrix).coefficients for matrix in (first, second))
            plain = [own for own in mine if not own.sums]
            if len(mine) < 2 or mine.keys() != theirs.keys() or not plain:
                continue
            ratio = call("/", mine[plain[0]], theirs[plain[0]])
            if translator.is_zero(translator.form(difference(first, call("*", ratio, second)))):
                roles = {"V": one, "W": other, "c": ratio, "d": translator.dimension(one)}
                ledger.add(lemmas.SCALED, scope, roles, translator.used)
                if ledger.grade(one) == ledger.grade(other) == Grade.DEFINITE:
                    ledger.add(lemmas.SCALED_LOG, scope, roles, translator.used)
