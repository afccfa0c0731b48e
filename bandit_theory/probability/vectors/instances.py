"""Chooses the instances of the table of facts for the vectors and matrices of a step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product

from ...findings.finding import Trust
from ...notation.tree import (
    Binder,
    Expr,
    Indexed,
    LinearOperation,
    Relation,
    Variable,
    children,
    joined,
    substitute,
    variables,
    walk,
)
from ..models.symbols import name_of, names_in
from . import lemmas
from .atoms import inner_products
from .combinations import of_a_combination
from .definiteness import Grade
from .growths import of_growths
from .knowledge import Scope, is_call
from .ledger import Ledger, is_linear, joint
from .naming import is_opaque
from .norms import NormInHand, of_a_norm, of_a_product, of_the_parts, of_two_norms
from .recurrences import of_a_recurrence
from .rounds import of_increments
from .shapes import Shape, Shapes, is_norm, may_be_undefined
from .volumes import of_a_matrix, of_means, of_signs, of_squares, of_two_volumes
from .words import IDENTITY, replaced

Placed = tuple[Expr, Scope]
_MOST_TERMS = 14


def gather(own: Sequence[Placed], ledger: Ledger) -> Iterator[bool]:
    """Pauses when the facts so far are worth a try, and says whether they are all.

    `own` are the step's terms. Those of the hypotheses are taken at the step's indices.
    """
    translator = ledger.translator
    stated = (term for term in translator.terms if term not in own)
    # At another index than the hypothesis has, a coefficient may be undefined.
    stated = (each for each in stated if not (each[1] and may_be_undefined(each[0], translator.shapes)))
    others = [each for term in stated for each in _beside(*term, own)]
    of_growths(ledger)
    of_increments(ledger)
    terms = fresh = list(own[:_MOST_TERMS])
    for _ in range(2):
        fresh = [
            new for term in fresh[:_MOST_TERMS] for new in _unfolded(*term, ledger, is_first=terms == fresh)
        ]
        terms = terms + fresh
    terms = list(dict.fromkeys((*terms[:_MOST_TERMS], *others[:_MOST_TERMS])))
    for term, scope in _taken(own, LinearOperation.NORM) if any(place for _, place in own) else ():
        of_a_recurrence(NormInHand.of(term, scope), ledger)
    in_the_step = [NormInHand.of(*each) for each in _taken(own, LinearOperation.NORM)]
    for norm in in_the_step[:_MOST_TERMS]:
        of_the_parts(norm, in_the_step, ledger)
    if any(source.kind == Trust.LEMMA for source, _ in ledger.facts.values()):
        for term, scope in _taken(own, LinearOperation.DETERMINANT):
            of_means(children(term)[0], scope, ledger)
        with_signs(translator.terms, ledger, own)
        yield False
    written = inner_products(*translator.atoms.symbols)
    of_squares(ledger)
    for one, other in combinations(_taken(terms, LinearOperation.DETERMINANT), 2):
        of_two_volumes(children(one[0])[0], children(other[0])[0], joint(one[1], other[1]), ledger)
    fresh = list(terms)
    # Each fact may bring in terms of which the table has more to say.
    for depth in range(3):
        known = set(translator.terms)
        for term, scope in fresh:
            _of_one(term, scope, ledger, is_brief=depth > 0)
            if depth == 1 and is_linear(term, LinearOperation.TRACE) and ledger.has(LinearOperation.TRACE):
                _unfolded(term, scope, ledger, is_first=False)
        norms = {each: NormInHand.of(*each) for each in _taken(terms, LinearOperation.NORM)}
        for term, scope in _taken(fresh, LinearOperation.INNER) if depth < 2 else ():
            of_a_product(term, scope, list(norms.values()), written, ledger)
        for each in _taken(own, LinearOperation.NORM) if not depth else ():
            of_a_combination(NormInHand.of(*each), list(norms.values()), ledger)
        for first, second in combinations(norms, 2) if depth < 2 else ():
            if first in fresh or second in fresh:
                of_two_norms(norms[first], norms[second], list(norms.values()), written, ledger)
        fresh = [term for term in translator.terms if term not in known]
        fresh = [each for each in fresh if not _has_a_sum_of_matrices(each[0], translator.shapes)][
            :_MOST_TERMS
        ]
        terms += fresh
    with_signs(translator.terms, ledger, own)
    yield True


def with_signs(terms: Iterable[Placed], ledger: Ledger, own: Sequence[Placed]) -> None:
    for term, scope in list(terms):
        if is_linear(term, LinearOperation.DETERMINANT):
            of_signs(children(term)[0], scope, ledger)
        is_wanted = (term, scope) in own or not _has_a_sum_of_matrices(term, ledger.translator.shapes)
        if is_linear(term, LinearOperation.NORM) and is_wanted:
            norm = NormInHand.of(term, scope)
            ledger.add(lemmas.NORM, scope, norm.roles)
            with ledger.trying(scope):
                if (
                    (term, scope) in own
                    and norm.weight != IDENTITY
                    and ledger.grade(norm.weight) == Grade.DEFINITE
                ):
                    ledger.add(lemmas.POSITIVE, scope, norm.roles, ledger.translator.used)


def _taken(terms: Iterable[Placed], operation: LinearOperation) -> list[Placed]:
    return [each for each in dict.fromkeys(terms) if is_linear(each[0], operation)]


def _unfolded(term: Expr, scope: Scope, ledger: Ledger, *, is_first: bool) -> list[Placed]:
    """States the term with each symbol's value in it, and gives the new terms that are worth a look."""
    translator, found = ledger.translator, []
    for symbol in ledger.symbols_in(term):
        solved = translator.knowledge.solved_for(symbol) if is_first else ()
        values = [(said, [said.entry]) for said, whole in solved if whole in ledger.symbols_in(term)]
        for said, needs in (*ledger.values_of(symbol, scope), *values):
            if not is_first and name_of(symbol) in names_in(said.right):
                continue
            known, other = set(translator.terms), replaced(term, symbol, said.right)
            ledger.state(Relation(term, "==", other), scope, said.entry.origin, needs)
            # What there is to say of a sum of matrices as a whole is said of its name.
            new = [each for each in translator.terms if each not in known]
            found += [each for each in new if not _has_a_sum_of_matrices(each[0], translator.shapes)]
    return found


def _has_a_sum_of_matrices(term: Expr, shapes: Shapes) -> bool:
    return any(is_opaque(node) and shapes.of(node) == Shape.SQUARE for node in walk(term))


def _of_one(term: Expr, scope: Scope, ledger: Ledger, *, is_brief: bool) -> None:
    if is_linear(term, LinearOperation.DETERMINANT, LinearOperation.TRACE):
        (of_signs if is_brief else of_a_matrix)(children(term)[0], scope, ledger)
    elif is_linear(term, LinearOperation.NORM):
        of_a_norm(norm := NormInHand.of(term, scope), ledger)
        # The square of a long sum is a double sum, which is slow to compute with.
        is_long = any(isinstance(node, Binder) for node in walk(norm.vector))
        if not is_long or any(is_call(node, "**") and is_norm(node.args[0]) for node in walk(ledger.step)):
            ledger.add(lemmas.SQUARE, scope, norm.roles)
    elif is_call(term, "*") and is_linear(term.args[0], LinearOperation.TRANSPOSE):
        # Multiplied out, a product no longer shows which squares to complete.
        (left,), (*middle, right) = children(term.args[0]), term.args[1:]
        weight = joined("*", middle or [IDENTITY])
        for vector in (own for own in (left, right) if is_call(own, "+") and (left == right or not middle)):
            ledger.add(lemmas.SQUARE, scope, {"x": vector, "V": weight})


def _beside(term: Expr, scope: Scope, own: Sequence[Placed]) -> Iterator[Placed]:
    """A term that a hypothesis has for every index, at the indices that the step has."""
    if not scope or not {outer.variable for outer in scope} & set(variables(term)):
        yield term, ()
        return
    patterns = [node for node in walk(term) if isinstance(node, Indexed)]
    for other, place in own:
        for pattern, member in product(patterns, walk(other)):
            is_free = set(variables(member)) <= set(variables(other))
            if isinstance(member, Indexed) and member.name == pattern.name and is_free:
                pairs = list(zip(pattern.indices, member.indices, strict=True))
                same = variables(*(index for index, actual in pairs if index == actual))
                values = {name: Variable(name) for name in same} | {name_of(one): at for one, at in pairs}
                if all(outer.variable in values for outer in scope):
                    yield substitute(term, {outer.variable: values[outer.variable] for outer in scope}), place
