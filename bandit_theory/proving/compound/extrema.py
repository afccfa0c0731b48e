"""Inf and Sup. A value of the body bounds one from one side, and a bound on the body from the other."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ...notation.approaches import one_sided
from ...notation.problem import Problem
from ...notation.ranges import DIRECTIONS, Extent, span_of
from ...notation.text import to_text
from ...notation.tree import (
    INFINITIES,
    INFINITY,
    Aggregate,
    Binder,
    Call,
    Expr,
    Operator,
    Over,
    Relation,
    Variable,
    call,
    children,
    number,
    opposite,
    replaced,
    substitute,
    variables,
    walk,
)
from ...numerics.evaluation import open_needs
from ...refuting.algebraic import roots, tidied
from ...refuting.landmarks import edges, folded
from ..calculus import limit_of
from ..hypotheses import build_context
from ..terms import Unsupported, to_tree
from .plan import Plan, Shows, assuming, edge_of, fresh, outer_parts, stating

_METHOD = "extreme value"


@dataclass(frozen=True)
class _Value:
    """One that the body takes, or comes as near to as one likes, if the premise holds."""

    value: Expr
    where: str
    premise: Problem
    is_reached: bool


def by_bounds(problem: Problem, shows: Shows) -> Iterator[Plan]:
    for node in outer_parts(problem.links[0]):
        if isinstance(node, Over) and node.aggregate in DIRECTIONS and (span := span_of(node)):
            yield from _Extremum(problem, node, span, shows).plans()
            if edge := edge_of(node, problem):
                x, inside, at_zero = edge
                at_zero = stating(at_zero, substitute(problem.links[0], {x.name: number(0)}))
                yield Plan("cases", f"By cases on whether {x.name} is 0.", [inside, at_zero])
            return


class _Extremum:
    def __init__(self, problem: Problem, node: Over, span: Extent, shows: Shows) -> None:
        self.problem, self.node, self.span, self.shows = problem, node, span, shows
        (self.link,) = problem.links
        self.x = fresh(node.variable, problem)
        self.body = self._at(self.x)
        self.beats: Operator = ">=" if DIRECTIONS[node.aggregate] > 0 else "<="
        is_short = span.is_whole and not any(end.value in INFINITIES for _, end in span.ends)
        self.must_be_reached = node.aggregate in (Aggregate.MIN, Aggregate.MAX) and not is_short

    def _at(self, point: Expr) -> Expr:
        return substitute(self.node.body, {self.node.variable: point})

    def plans(self) -> Iterator[Plan]:
        values, name = [], to_text(self.node)
        inside = self._inside()
        for found in self._values():
            if not self.shows(found.premise) or (self.must_be_reached and not found.is_reached):
                continue
            reason = f"{name} = {to_text(found.value)}, {found.where}."
            conclusion = stating(self.problem, replaced(self.link, self.node, found.value))
            if found.value not in INFINITIES:
                values.append(found)
                bound = stating(inside, Relation(found.value, self.beats, self.body))
                yield Plan(_METHOD, reason, [conclusion, bound, found.premise])
            elif self._says_that_it_is(found.value):
                defined = stating(inside, Relation(self.body, "<", INFINITY))
                yield Plan(_METHOD, reason, [found.premise, defined])
        extreme = fresh("m", assuming(self.problem, Relation(self.x, "<", INFINITY)))
        sides = (side for side in (self.link.left, self.link.right) if self.node not in walk(side))
        for edge in (*sides, *map(number, (0, 1, -1))) if values and not self.must_be_reached else ():
            if edge not in INFINITIES:
                known = (Relation(extreme, self.beats, found.value) for found in values)
                between = assuming(self.problem, Relation(edge, self.beats, extreme), *known)
                yield Plan(
                    _METHOD,
                    f"With {extreme.name} for {name}, between {to_text(edge)} and each value taken.",
                    [
                        stating(inside, Relation(edge, self.beats, self.body)),
                        stating(between, replaced(self.link, self.node, extreme)),
                        *(found.premise for found in values),
                    ],
                )

    def _says_that_it_is(self, infinity: Expr) -> bool:
        is_statement = {self.link.left, self.link.right} == {
            self.node,
            infinity,
        } and self.link.operator == "=="
        return is_statement and (infinity == INFINITY) == (self.beats == ">=")

    def _inside(self) -> Problem:
        """With the variable in its range, less an end at which the body is undefined."""
        low, high = (
            end._replace(
                is_closed=end.is_closed and (self.span.is_whole or not self._is_undefined(end.value))
            )
            for _, end in self.span.ends
        )
        problem = assuming(self.problem, *replace(self.span, low=low, high=high).holds(self.x))
        return replace(problem, integers=(*problem.integers, *[self.x.name] * self.span.is_whole))

    def _is_undefined(self, point: Expr) -> bool:
        calls = (part for part in outer_parts(self._at(point)) if isinstance(part, Call))
        needs = (options for part in calls for options in open_needs(part))
        return any(self.shows(stating(self.problem, *map(opposite, options))) for options in needs)

    def _values(self) -> Iterator[_Value]:
        x = self.x.name
        for point in dict.fromkeys(self._points()):
            whole = [Relation(point, "==", call("floor", point))] * self.span.is_whole
            links = (*self.span.holds(point), *whole, Relation(self._at(point), "<", INFINITY))
            yield _Value(self._at(point), f"at {x} = {to_text(point)}", stating(self.problem, *links), True)
        ends = [end.value for _, end in self.span.ends]
        apart = [] if set(ends) & set(INFINITIES) else [Relation(ends[0], "<", ends[1])]
        for side, (end, _) in self.span.ends:
            limit = Binder("Limit", self.body, x, (end,))
            if end in INFINITIES or not self.span.is_whole:
                limit = limit if end in INFINITIES else one_sided(limit, side)
                with suppress(Unsupported):
                    value = to_tree(limit_of(limit, build_context(self.problem)))
                    premise = stating(self.problem, *apart, Relation(limit, "==", value))
                    yield _Value(value, f"as {x} -> {to_text(end)}", premise, False)

    def _points(self) -> Iterator[Expr]:
        """Where it may be reached: a point that the claim names, a stationary point, a corner or an end."""
        parts = (part for side in (self.link.left, self.link.right) for part in outer_parts(side))
        named = filter(None, (_instance(self.body, self.x, part) for part in parts))
        yield from (point for point in named if self.node not in walk(point))
        turns = [*roots(self.body, self.x.name, of_slope=True), *map(tidied, edges(self.body, self.x.name))]
        if self.span.is_whole:
            turns = [call(rounded, turn) for turn in turns for rounded in ("floor", "ceiling")]
        yield from turns
        ends = [(side, end) for side, end in self.span.ends if end.value not in INFINITIES]
        for side, end in ends:
            yield end.value if end.is_closed else folded(call("+", end.value, number(side)))
        for turn in turns:
            for side, end in ends:
                turn = call("Max" if side > 0 else "Min", turn, end.value)
            yield turn
        yield from map(Variable, variables(self.link))
        yield (
            folded(call("/", call("+", *(end.value for _, end in ends)), number(2)))
            if ends[1:]
            else number(1)
        )


def _instance(pattern: Expr, x: Variable, node: Expr) -> Expr | None:
    """The point at which the pattern is the node, if there is one."""
    if pattern == x:
        return node
    for part, other in zip(children(pattern), children(node), strict=False):
        if x.name in variables(part) and (point := _instance(part, x, other)):
            return point if substitute(pattern, {x.name: point}) == node else None
    return None
