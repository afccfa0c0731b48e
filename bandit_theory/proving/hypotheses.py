"""From the hypotheses of a problem to the context of its goals."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from ..notation import tree
from ..notation.problem import Problem
from .context import ScalarContext, Workspace
from .definedness import implied_facts
from .facts import Fact
from .terms import Term, Unsupported, size, symbols


def build_context(problem: Problem, workspace: Workspace | None = None) -> ScalarContext:
    """Holds every point that meets the hypotheses. One that the prover cannot use is left out."""
    workspace = workspace or Workspace()
    has_binders = any(isinstance(node, tree.Binder) for each in problem.given for node in tree.walk(each))
    key = problem if has_binders else replace(problem, links=())
    if key not in workspace.of_problems:
        workspace.of_problems[key] = _built(problem, workspace)
    return workspace.of_problems[key]


def _built(problem: Problem, workspace: Workspace) -> ScalarContext:
    facts: list[Fact] = []
    for relation in problem.given:
        relation = renamed_apart(relation, problem)
        facts += [*implied_facts(relation.left), *implied_facts(relation.right)]
        with suppress(Unsupported):
            facts.append(Fact.from_relation(relation))
    facts = sorted(_strongest(facts), key=lambda fact: (len(symbols(fact.term)), size(fact.term)))
    context = workspace.context([], map(sp.Symbol, problem.integers)).assume(*facts)
    # A later fact may give the sign that simplifies an earlier one.
    for fact in context.facts:
        if len(symbols(fact.term)) > 1 or size(fact.term) > 5:
            others = [other for other in context.facts if other != fact]
            context = workspace.context(others, context.integers).assume(fact)
    return context


def _strongest(facts: list[Fact]) -> list[Fact]:
    """Without x > 1 beside x > 2. Each fact costs time at every step."""
    least: dict[Term, Term] = {}
    for number, rest in (fact.term.as_coeff_Add() for fact in facts if fact.is_inequality):
        least[rest] = min(number, least.get(rest, number))
    splits = ((fact, *fact.term.as_coeff_Add()) for fact in facts)
    return [fact for fact, number, rest in splits if not fact.is_inequality or number == least[rest]]


def renamed_apart(node: tree.Node, problem: Problem, outer: tuple[str, ...] = ()) -> tree.Node:
    """The same formula with no bound variable named like a free one, or like one bound outside it."""
    if not isinstance(node, tree.Binder):
        return tree.map_children(node, lambda child: renamed_apart(child, problem, outer))
    name = node.variable
    while (
        name in problem.variables
        or name in outer
        or (name != node.variable and name in tree.variables(node.body))
    ):
        name += "_"
    body = tree.substitute(node.body, {node.variable: tree.Variable(name)})
    limits = tuple(renamed_apart(end, problem, outer) for end in node.limits)
    return replace(node, body=renamed_apart(body, problem, (*outer, name)), variable=name, limits=limits)
