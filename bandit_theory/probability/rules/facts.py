"""Rules that find the goal in one fact: multiplied through, summed, averaged, or with something added."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product

from ...notation.tree import Connective, Expr, Indexed, Relation, call, children, number, walk
from ..algebra.events import all_of, parts_of
from ..algebra.polynomials import (
    ONE,
    ZERO,
    argument,
    as_power,
    comparison,
    divided,
    expanded,
    factors_of,
    gap_of,
    is_call,
    linear_in,
    minus,
    plus,
    summands,
    times,
    value_of,
)
from ..algebra.shapes import Symbol, atoms, is_linear, is_sum, operators, replaced, unknowns
from ..engine.derivation import TRIVIAL, Derivation, follows
from ..engine.knowledge import Situation, conclusion
from ..engine.reasoner import Reasoner
from ..engine.scalars import definition_in
from .lifts import inside_of
from .termwise import with_gap

_MOST_LIFTS = 6


def by_a_multiple(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """The goal is a fact multiplied through, once the symbols that only one has are written out."""
    if goal.operator == "!=" or is_linear(goal):
        return None
    facts = reasoner.knowledge.near([goal], here, 2)
    for fact in facts:
        part = conclusion(fact.claim)
        if not isinstance(part, Relation) or part.operator[0] not in ("=", goal.operator[0]):
            continue
        if (is_linear(part) and not operators(part)) or not set(operators(part)) <= set(operators(goal)):
            continue
        gap, values = _written_out(reasoner, gap_of(goal), part, facts, here)
        known, more = _written_out(reasoner, gap_of(part), gap, [own for own in facts if own != fact], here)
        if ratio := _ratio(gap, known):
            left_over = minus(gap, times(ratio, known))
            is_strict = part.operator == "<"
            rest = comparison(left_over, ">=") if is_strict else with_gap(reasoner, goal, left_over)
            sign = reasoner.holds(ratio, "!=" if part.operator == "==" else ">", ZERO, here)
            checks = sign, sign and reasoner.discharged(fact, part, here)
            if None not in checks and (shown := reasoner.meets(rest, here)):
                return follows(goal, "arithmetic", *checks[::-1], *values, *more, shown)
    return None


def _written_out(
    reasoner: Reasoner, term: Expr, beside: Expr, facts: Sequence[Derivation], here: Situation
) -> tuple[Expr, list[Derivation]]:
    """The term with the values of the defined symbols that the other lacks, and their definitions."""
    used = []
    for fact in facts:
        part = conclusion(fact.claim)
        found = definition_in(part) if fact.entries() else None
        is_wanted = found and found[0] in unknowns(term) - unknowns(beside) and not operators(part)
        if found and is_wanted and (definition := reasoner.discharged(fact, part, here)):
            term = reasoner.normal.term(replaced(term, {found[0]: found[1]}))
            used.append(definition)
    return term, used


def _ratio(term: Expr, part: Expr) -> Expr | None:
    """A monomial m, such that each summand of m*part is one of the term's."""
    own, others = summands(term), summands(part)
    for summand in own if 1 < len(others) <= len(own) else ():
        ratio = divided(summand, others[0])
        if len(expanded(ratio)) == 1 and all(times(ratio, each) in own for each in others):
            return ratio
    return None


def by_a_lifted_fact(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """The goal is a fact summed over its index, or the expectation of a fact that holds surely."""
    wanted = set(operators(goal))
    for lemma in islice(lifted(reasoner, operators(goal), wanted, here, 3), _MOST_LIFTS):
        if isinstance(lemma.claim, Relation) and set(operators(lemma.claim)) - wanted:
            proof = reasoner.plainly(goal, here, [lemma])
        else:
            proof = reasoner.at_once(goal, here, [lemma], is_aside=True)
        if proof:
            return proof
    return None


def lifted(
    reasoner: Reasoner, nodes: Sequence[Expr], wanted: set[Expr], here: Situation, levels: int
) -> Iterator[Derivation]:
    """Facts on the inside of an operator, closed again, that speak of two wanted ones or of no other."""
    seen = set()
    for node in nodes if levels else ():
        if not (inside := inside_of(reasoner, node, here)):
            continue
        near = reasoner.knowledge.near([inside.body], inside.here, 1)
        facts = [own for own in near if own.entries() and len(unknowns(conclusion(own.claim))) > 1][
            :_MOST_LIFTS
        ]
        for fact in [*facts, *lifted(reasoner, operators(inside.body), set(), inside.here, levels - 1)]:
            part = conclusion(fact.claim)
            if not isinstance(part, Relation) or part.operator == "!=" or not inside.varies(part):
                continue
            if unknowns(part).isdisjoint(own for own in unknowns(inside.body) if inside.varies(own)):
                continue
            sign = "==" if part.operator == "==" else "<="
            claim = comparison(inside.closed(part.left), sign, inside.closed(part.right))
            own = {atom for atom in operators(claim) if getattr(atom, "body", None) != ONE}
            is_apt = not wanted or len(own & wanted) > 1 or own <= wanted
            if node in own and is_apt and claim not in seen:
                seen.add(claim)
                if known := reasoner.discharged(fact, part, inside.here):
                    rule = "summing" if is_sum(node) else "taking expectations"
                    yield Derivation(claim, rule, (known,))


def by_squares(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """Each square whose value is a fact, as that of a norm is, is written out wherever it is a factor."""
    gap, used = gap_of(goal), []
    squared = (atom for monomial in expanded(gap) for atom, power in monomial if power == 2)
    for atom in dict.fromkeys(atom for atom in squared if isinstance(atom, Symbol)):
        square = times(atom, atom)
        for fact in reasoner.knowledge.near([square], here, 1):
            part = conclusion(fact.claim)
            if not isinstance(part, Relation) or part.operator != "==":
                continue
            weight = expanded(gap_of(part)).get(((atom, 2),))
            value = weight and minus(square, divided(gap_of(part), number(weight)))
            if value and atom not in atoms(value) and (known := reasoner.discharged(fact, part, here)):
                holders = [own for own in summands(gap) if (atom, 2) in factors_of(own)]
                gap = plus(gap, *(times(divided(own, square), minus(value, square)) for own in holders))
                used.append(known)
                break
    rest = reasoner.plainly(with_gap(reasoner, goal, gap), here) if used else None
    return follows(goal, "substitution", *used, rest)


def by_logarithms(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """Two products of positive factors compare as their logarithms do."""
    sides = [factors_of(side) for side in (goal.left, goal.right)]
    if not all(sides) or not any(is_call(atom, "exp", "**") for side in sides for atom, _ in side):
        return None
    if any(operators(side) and not is_call(side, "exp") for side in (goal.left, goal.right)):
        return None
    logs, bases = [], []
    for side in (goal.left, goal.right):
        ((monomial, weight),) = expanded(side).items()
        powers = [as_power(atom, power) for atom, power in (*monomial, (number(weight), 1))]
        bases += [base for base, _ in powers if not is_call(base, "exp")]
        logs.append(plus(*(times(exponent, call("log", base)) for base, exponent in powers)))
    positive = reasoner.meets(all_of(*(comparison(base, ">") for base in bases)), here)
    rest = reasoner.normal.event(Relation(logs[0], goal.operator, logs[1]))
    if not positive or not isinstance(rest, Relation):
        return positive and follows(goal, "taking logarithms", reasoner.plainly(rest, here), positive)
    proof = by_a_multiple(reasoner, rest, here, depth) or reasoner.at_once(rest, here)
    return follows(goal, "taking logarithms", proof, positive)


def by_exponentials(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """log(a) compares with b as a does with exp(b), for a > 0. A fact or a sum has the exponential."""
    gap = gap_of(goal)
    logs = [atom for atom in atoms(gap) if is_call(atom, "log") and len(children(atom)) == 1]
    logs = [atom for atom in logs if operators(atom)] or logs
    if goal.operator[0] != "<" or len(logs) != 1 or not (line := linear_in(gap, logs[0])):
        return None
    facts = reasoner.knowledge.near([goal], here, 1)
    is_a_soft_max = bool(depth and operators(logs[0])) and any(is_call(own, "exp") for own in walk(logs[0]))
    has_an_exponential = is_a_soft_max or any(is_call(a, "exp") for own in facts for a in atoms(own.claim))
    if len(summands(line[0])) > 1 or not has_an_exponential:
        return None
    sides = (argument(logs[0]), call("exp", divided(minus(ZERO, line[1]), line[0])))
    falls = next(iter(expanded(line[0]).values())) < 0
    rest = reasoner.normal.event(Relation(sides[not falls], goal.operator, sides[falls]))
    signs = (
        reasoner.holds(line[0], "<" if falls else ">", ZERO, here),
        reasoner.holds(sides[0], ">", ZERO, here),
    )
    if None in signs:
        return None
    proof = reasoner.show(rest, here, depth) if is_a_soft_max else reasoner.at_once(rest, here)
    return follows(goal, "taking exponentials", proof, *signs)


def by_a_logged_fact(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """From x <= c exp(g), log x <= log c + g for positive x and c, and likewise with >=."""
    gap = gap_of(goal)
    logs = [atom for atom in atoms(gap) if is_call(atom, "log") and isinstance(children(atom)[-1], Indexed)]
    for atom in logs if goal.operator[0] == "<" else ():
        if len(children(atom)) > 1 or not (line := linear_in(gap, atom)) or not (slope := value_of(line[0])):
            continue
        for fact in reasoner.knowledge.near([argument(atom)], here, 1):
            part = conclusion(fact.claim)
            if not isinstance(part, Relation) or part.operator != "<=":
                continue
            value, bound = (part.left, part.right) if slope < 0 else (part.right, part.left)
            factors = factors_of(bound) if value == argument(atom) and len(expanded(bound)) == 1 else ()
            for growth in (own for own, power in factors if is_call(own, "exp") and power == 1):
                scale = divided(bound, growth)
                checks = [reasoner.discharged(fact, part, here)]
                checks += (reasoner.holds(own, ">", ZERO, here) for own in (value, scale))
                logged = replaced(gap, {atom: plus(call("log", scale), argument(growth))})
                rest = with_gap(reasoner, goal, reasoner.normal.term(logged))
                if None not in checks and (proof := reasoner.show_written(rest, here, 0)):
                    return follows(goal, "taking logarithms", *checks, proof)
    return None


def by_products(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """log a + log b <= log c if a b <= c, for positive a, b and c."""
    terms = expanded(gap_of(goal))
    logs = {own[0][0]: weight for own, weight in terms.items() if len(own) == 1 and own[0][1] == 1}
    is_plain = all(is_call(atom, "log") and len(children(atom)) == 1 for atom in logs)
    if not depth or len(logs) != len(terms) or len(logs) < 3 or not is_plain:
        return None
    if len({abs(weight) for weight in logs.values()}) != 1:
        return None
    signs = [reasoner.holds(argument(atom), ">", ZERO, here) for atom in logs]
    lesser, greater = (
        times(*(argument(atom) for atom, weight in logs.items() if (weight > 0) == side), number(1))
        for side in (False, True)
    )
    rest = reasoner.normal.event(Relation(lesser, goal.operator, greater))
    return (
        None
        if None in signs
        else follows(goal, "taking exponentials", reasoner.show(rest, here, depth), *signs)
    )


def by_difference(reasoner: Reasoner, goal: Relation, here: Situation, depth: int) -> Derivation | None:
    """Take away a fact that shares a summand with the goal, and show what is left."""
    gap = gap_of(goal)
    if not depth or not operators(gap) or goal.operator == "!=":
        return None
    for fact in dict.fromkeys(
        f for atom in operators(gap)[:2] for f in reasoner.knowledge.resembling(atom, here)[:4]
    ):
        for part in parts_of(fact.claim, Connective.OR):
            if not isinstance(part, Relation) or part.operator[0] not in ("=", goal.operator[0]):
                continue
            if not operators(part) or set(operators(part)) <= set(operators(gap)):
                continue
            for ratio in _multiples(gap, gap_of(part)):
                sign = TRIVIAL if part.operator == "==" else reasoner.holds(ratio, ">", ZERO, here)
                if sign and (known := reasoner.discharged(fact, part, here)):
                    rest = with_gap(reasoner, goal, minus(gap, times(ratio, gap_of(part))))
                    if proof := reasoner.show(rest, here, depth - 1):
                        return Derivation(goal, "adding a fact", (known, sign, proof))
    return None


def _multiples(term: Expr, other: Expr) -> list[Expr]:
    """Factors that make a summand of the other one of the term's. They divide by nothing new."""
    ratios = (
        divided(own, part)
        for own, part in product(summands(term), summands(other))
        if set(factors_of(part)) <= set(factors_of(own)) and bool(factors_of(part)) == bool(factors_of(own))
    )
    return [ratio for ratio in dict.fromkeys(ratios) if not operators(ratio)]
