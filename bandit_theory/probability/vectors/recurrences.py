"""How a norm or another number changes along x[t + 1] = x[t] + z[t], as in gradient descent."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

from ...findings.finding import Premise, Trust
from ...notation.tree import (
    INFINITY,
    INTEGERS,
    Aggregate,
    Binder,
    Expr,
    Indexed,
    Linear,
    LinearOperation,
    Member,
    Over,
    Relation,
    Variable,
    call,
    children,
    difference,
    number,
    substitute,
    variables,
    walk,
)
from ...notation.typed import conjuncts
from ..context import Entry
from ..models.symbols import name_of, names_in
from . import lemmas
from .knowledge import Scope, is_call, moved, ranging, shifted, with_plain_indices
from .ledger import Ledger, Needs, is_linear
from .norms import NormInHand, norms_of_the_parts
from .shapes import may_be_undefined
from .words import replaced

_TWO = number(2)
_ROUND = Premise(Trust.LEMMA, "One step of a recurrence, multiplied out")


def of_each_round(term: Expr, t: Variable, ledger: Ledger, *, in_squares: bool) -> None:
    """For a term in vectors or matrices of round n, its value in any round t + 1 from those of round t.

    A norm is either squared and multiplied out, or bounded by the triangle inequality.
    """
    members = [own for own in ledger.symbols_in(term) if isinstance(own, Indexed) and not own.indices[1:]]
    name, lead = next((own for member in members if (own := shifted(member.indices[0]))[0]), ("", 0))
    if is_linear(term, LinearOperation.DETERMINANT) and ledger.translator.knowledge.growths:
        return
    # In another round than the step's, a coefficient may be undefined.
    if not name or may_be_undefined(term, ledger.translator.shapes):
        return
    if any(isinstance(node, Binder | Over) for node in walk(term)):
        return

    def at(time: Expr) -> Expr:
        return with_plain_indices(substitute(term, {name: moved(time, -lead)}))

    first = number(0 if ledger.names_index_zero else 1)
    scope = (ranging(t.name, Member(t, INTEGERS), Relation(first, "<=", t)),)
    later = at(moved(t, 1))
    unfolded, needs = _unfolded(later, moved(t, 1), scope, ledger)
    if unfolded == later:
        return
    if not is_linear(term, LinearOperation.NORM):
        ledger.state(Relation(later, "==", unfolded), scope, _ROUND, needs)
    elif in_squares:
        norm = NormInHand.of(unfolded, scope)
        opened: Expr = Linear(LinearOperation.INNER, (norm.vector, call("*", norm.weight, norm.vector)))
        if is_call(norm.vector, "+") and is_call(children(term)[0], "+"):
            # Only the change is multiplied out, so that the same norm is left in round t.
            before = NormInHand.of(at(t), scope)
            square = Linear(LinearOperation.INNER, (before.vector, call("*", before.weight, before.vector)))
            opened = call("+", call("**", at(t), number(2)), difference(opened, square))
            with ledger.trying(scope):
                step = ledger.translator.form(difference(norm.vector, before.vector)).written
                if norm.weight != before.weight or set(ledger.symbols_in(step)) & set(walk(before.vector)):
                    ledger.add(lemmas.SQUARE, scope, before.roles)
        ledger.state(Relation(call("**", later, number(2)), "==", opened), scope, _ROUND, needs)
    else:
        with ledger.trying(scope, needs):
            now, before = (NormInHand.of(own, scope) for own in (unfolded, at(t)))
            bound = norms_of_the_parts(now, ledger)
            if is_call(before.vector, "+") and now.weight == before.weight:
                step = Linear(LinearOperation.NORM, (difference(now.vector, before.vector), now.weight))
                bound = call("+", at(t), step)
            if bound:
                ledger.state(
                    Relation(later, "<=", bound), scope, lemmas.TRIANGLES.premise, ledger.translator.used
                )
    start, needs = _unfolded(at(first), first, (), ledger)
    ledger.state(Relation(at(first), "==", start), (), _ROUND, needs)


def of_projected_steps(ledger: Ledger) -> None:
    """‖x[t + 1]‖ <= ‖x[t] + z‖ for each t, as after a projection, in squares and with the change apart."""
    for entry in ledger.translator.knowledge.entries:
        fact = entry.content
        if not (isinstance(fact, Over) and fact.aggregate == Aggregate.FOR_ALL):
            continue
        if ledger.translator.shapes.occur_in(*fact.conditions):
            continue
        t, scope = Variable(fact.variable), (ranging(fact.variable, *fact.conditions),)
        for part in conjuncts(fact.body):
            if not (isinstance(part, Relation) and part.operator in ("<=", "<")):
                continue
            sides = [
                own.args[0] if is_call(own, "**") and own.args[1] == _TWO else own for own in children(part)
            ]
            is_alike = (sides[0] == part.left) == (sides[1] == part.right)
            if not is_alike or not all(is_linear(own, LinearOperation.NORM) for own in sides):
                continue
            later, moved_on = (NormInHand.of(own, scope) for own in sides)
            before = with_plain_indices(substitute(later.vector, {t.name: moved(t, -1)}))
            if before != later.vector and not may_be_undefined(before, ledger.translator.shapes):
                roles = {"x": before, "z": difference(moved_on.vector, before), "V": moved_on.weight}
                square = call("**", Linear(LinearOperation.NORM, (before, moved_on.weight)), _TWO)
                bound = call("+", square, substitute(lemmas.CHANGE, roles))
                ledger.state(Relation(call("**", sides[0], _TWO), "<=", bound), scope, _ROUND, [entry])


def _unfolded(term: Expr, time: Expr, scope: Scope, ledger: Ledger) -> tuple[Expr, Needs]:
    """With the members of that time written out: by a recurrence, or with no scope by their first values."""
    needs = list[Entry | Premise]()
    for member in (own for own in ledger.symbols_in(term) if children(own) == (time,)):
        for said, more in ledger.values_of(member, scope):
            if (name_of(member) in names_in(said.right)) == bool(scope):
                zero = call("*", number(0), member)
                term = replaced(term, member, zero if said.right == number(0) else said.right)
                needs += more
                break
    return term, needs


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
