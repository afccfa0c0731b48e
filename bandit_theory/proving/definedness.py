"""What must hold for a formula to be a finite real, or to be smooth. Read from the unevaluated tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

import sympy as sp

from ..notation import tree
from ..numerics.evaluation import open_needs
from .context import ScalarContext
from .facts import Fact, Sign, non_negative, positive
from .goals import Goal
from .terms import (
    Sum,
    Term,
    Unsupported,
    derivative,
    finite,
    substitute,
    subterms,
    symbols,
    to_term,
    to_tree,
)


class NotAnInteger(Unsupported):
    """A sum's limit, the argument, is not known to be an integer."""


def _needs(node: tree.Expr) -> Iterator[list[Fact]]:
    """The top operation is defined exactly where one fact of each list holds."""
    for options in open_needs(node) if isinstance(node, tree.Call) else ():
        yield [*map(Fact.from_relation, options)]


def _merged(facts: Iterable[Fact]) -> list[Fact]:
    """x >= 0 and x != 0 as x > 0."""
    signs: dict[Term, Sign] = {}
    for term, sign in facts:
        signs[term] = signs.get(term, Sign.ANY) & sign
    return [Fact(term, sign) for term, sign in signs.items()]


def necessary(node: tree.Expr) -> list[Fact]:
    """Facts that hold wherever the top operation of the node is defined."""
    return _merged(usual for usual, *others in _needs(node) if not others)


def implied_facts(node: tree.Expr) -> Iterator[Fact]:
    """What follows from the formula's being defined, innermost first."""
    if isinstance(node, tree.Call):
        for child in tree.children(node):
            yield from implied_facts(child)
        with suppress(Unsupported):
            yield from necessary(node)


def conditions(node: tree.Expr, context: ScalarContext) -> Iterator[Goal]:
    """Goals that together make the formula defined on all of the context. Inner ones come first."""
    if isinstance(node, tree.Binder):
        yield from _ranged_conditions(node, context)
        return
    if tree.children(node) and not isinstance(node, tree.Call):
        raise Unsupported
    for child in tree.children(node):
        yield from conditions(child, context)
    facts: list[Fact] = []
    by_cases: list[Goal] = []
    for usual, *others in _needs(node):
        if any(Sign.ZERO in other.sign and context.normal(other.term) == 0 for other in others):
            continue
        best = usual
        if others and not context.holds(usual):
            best = max(usual, *others, key=lambda option: _promise(option, context))
            if not context.holds(best):
                # One option may hold wherever the other fails, as in xlogy(p, p) for p >= 0.
                rest = context.assume(Fact.of(usual.term, ~usual.sign))
                is_likely = not _promise(best, context)[1] and rest.points.count
                if rest.holds(others[0]) or (is_likely and rest.points.allows(others[0])):
                    by_cases.append(Goal(others[0], rest))
                    continue
        facts.append(best)
    yield from (Goal(fact, context) for fact in _merged(facts))
    yield from by_cases


def _promise(fact: Fact, context: ScalarContext) -> tuple[bool, bool, bool]:
    return context.holds(fact), context.points.seen(fact.term) in fact.sign, context.points.allows(fact)


def _ranged_conditions(node: tree.Binder, context: ScalarContext) -> Iterator[Goal]:
    term = finite(to_term(node))
    low, high = term.args[2:]
    is_sum = node.operator == "Sum"
    for end, written in zip((low, high), node.limits, strict=True):
        if written not in tree.INFINITIES:
            finite(end)
            yield from conditions(written, context)
            if is_sum and not context.is_integer(end):
                raise NotAnInteger(written)
    endless = low.is_infinite or high.is_infinite
    # The body as written may hold variables that cancel in its term, as in i/i.
    written_variables = [sp.Symbol(name) for name in tree.variables(node)]
    if is_sum and not endless:
        yield Goal(non_negative(high - low + 1), context)
    for start, stop in [(low, high)] if is_sum or endless else [(low, high), (high, low)]:
        if is_sum or endless or not context.holds(non_negative(start - stop)):
            variable, inside = opened(term.over(start, stop), context, *written_variables, closed=is_sum)
            body = tree.substitute(node.body, {node.variable: tree.Variable(variable.name)})
            yield from conditions(body, inside)
    if endless or not is_sum:
        yield Goal(Fact(term, Sign.ANY), context)


def opened(term: Term, context: ScalarContext, *beside: Term, closed: bool) -> tuple[Term, ScalarContext]:
    """A new variable for a sum or integral, and the context in which it lies between the limits.

    Any other term that will be used in that context must be among `beside`.
    """
    variable = context.fresh("i" if isinstance(term, Sum) else "u", term, *beside)
    low, high = term.args[2:]
    within = non_negative if closed else positive
    ends = [within(side * (variable - end)) for side, end in ((1, low), (-1, high)) if not end.is_infinite]
    return variable, context.assume(*ends, integers=[variable] if isinstance(term, Sum) else [])


def defined(term: Term, context: ScalarContext) -> list[Goal]:
    return list(conditions(to_tree(finite(term)), context))


def smoothness(term: Term, x: Term) -> list[Fact]:
    """Where the term is defined and these hold, it is analytic in x. Raises if it has a kink or a jump."""
    facts = []
    for part in subterms(term):
        if x not in symbols(part) or part.is_Add or part.is_Mul or part == x:
            continue
        if part.is_Pow:
            facts += [] if part.exp.is_Integer else [positive(part.base)]
            continue
        derivative(part, x)
        edges = necessary(to_tree(part))
        facts += [positive(edge.term) for edge in edges if edge.sign == Sign.NON_NEGATIVE]
    return facts


def differentiable(
    term: Term, x: Term, inside: ScalarContext, with_ends: ScalarContext | None = None
) -> list[Goal]:
    """Goals that make the term analytic in x on `inside`, and continuous on `with_ends`."""
    with_ends = with_ends or inside
    goals = defined(term, with_ends) + [Goal(fact, inside) for fact in smoothness(term, x)]
    # u**v jumps where u and v both reach 0.
    moving = [part for part in subterms(term) if part.is_Pow and x in symbols(part.exp)]
    return goals + [Goal(positive(part.base), with_ends) for part in moving]


def is_plainly_defined(term: Term, x: Term, point: Term, context: ScalarContext) -> bool:
    """A quick guess at whether the term is defined at x = point. It only chooses between two sound routes."""
    try:
        facts = [goal.fact for goal in defined(term, context) if x in symbols(goal.term)]
        there = [Fact(context.normal(substitute(term, x, point)), sign) for term, sign in facts]
        return all(context.holds(fact) or context.points.seen(fact.term) in fact.sign for fact in there)
    except Unsupported:
        return False
