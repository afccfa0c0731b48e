"""The seam between the rules of this folder and the prover: a rule reduces one link to other problems."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...notation.problem import Problem
from ...notation.tree import Binder, Call, Expr, Over, Relation, Variable, number, variables, walk

FALSE = Relation(number(1), "<=", number(0))


@dataclass(frozen=True)
class Plan:
    """The link follows if every premise does."""

    method: str
    reason: str
    premises: Sequence[Problem]


Shows = Callable[[Problem], bool]
"""Whether a short search proves a problem."""


def stating(problem: Problem, *links: Relation) -> Problem:
    return replace(problem, links=links)


def assuming(problem: Problem, *hypotheses: Relation) -> Problem:
    return replace(problem, given=(*problem.given, *hypotheses))


def edge_of(node: Expr, problem: Problem) -> tuple[Variable, Problem, Problem] | None:
    """A parameter that is given as at least 0, with the problem where it is more and where it is 0.

    A best point such as sqrt(a/b) is often out of range only there.
    """
    for given in problem.given:
        x, end = (given.left, given.right)[:: 1 if given.operator == ">=" else -1]
        is_closed = given.operator in ("<=", ">=") and end == number(0)
        if is_closed and isinstance(x, Variable) and x.name in variables(node):
            others = replace(problem, given=tuple(own for own in problem.given if own != given))
            return x, assuming(others, Relation(x, ">", end)), assuming(others, Relation(x, "==", end))
    return None


def outer_parts(node: Expr) -> Iterator[Expr]:
    """The parts that must have a value for the whole to have one, outermost first."""
    yield node
    if isinstance(node, Relation):
        yield from (part for side in (node.left, node.right) for part in outer_parts(side))
    elif isinstance(node, Call):
        yield from (part for arg in node.args for part in outer_parts(arg))


def fresh(stem: str, problem: Problem) -> Variable:
    """A variable that the problem has nowhere, free or bound."""
    nodes = (node for relation in (*problem.links, *problem.given) for node in walk(relation))
    taken = {*problem.variables, *problem.integers}
    taken.update(node.variable for node in nodes if isinstance(node, Binder | Over) and node.variable != stem)
    while stem in taken:
        stem += "_"
    return Variable(stem)
