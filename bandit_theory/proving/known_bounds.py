"""Classical bounds on one function each, and a claim restated with such a function as a bounded unknown."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..notation import tree
from ..notation.problem import Problem, read_problem
from ..notation.text import to_text
from ..notation.tree import Call, Expr, Relation, Variable


@dataclass(frozen=True)
class KnownBound:
    """`statement` bounds one function of plain variables. In LEMMAS that is its left side."""

    name: str
    statement: str
    given: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    is_long_shot: bool = False

    @cached_property
    def problem(self) -> Problem:
        return read_problem(self.statement, self.given, self.integers)


_STIRLING = "sqrt(n/(2*pi*k*(n - k)))*n**n/(k**k*(n - k)**(n - k))"
"""binomial(n, k) by Stirling's formula, whose error in log x! falls in x, and lies in (0, 1/(12x))."""
LEMMAS = (
    KnownBound("Stirling's bound", "factorial(n) > sqrt(2*pi*n)*(n/E)**n", ("n > 0",)),
    KnownBound("Stirling's bound", "factorial(n) < sqrt(2*pi*n)*(n/E)**n*exp(1/(12*n))", ("n > 0",)),
    KnownBound(
        "Robbins' bound", "factorial(n) > sqrt(2*pi*n)*(n/E)**n*exp(1/(12*n + 1))", ("n >= 1",), ("n",)
    ),
    KnownBound("bounding each factor by n", "factorial(n) <= n**n", ("n >= 1",)),
    KnownBound(
        "the definition", "binomial(n, k) == factorial(n)/(factorial(k)*factorial(n - k))", ("0 <= k <= n",)
    ),
    KnownBound(
        "bounding each factor by n", "binomial(n, k) <= n**k/factorial(k)", ("0 <= k <= n",), ("n", "k")
    ),
    KnownBound("bounding each factor by n/k", "binomial(n, k) >= (n/k)**k", ("1 <= k <= n",), ("n", "k")),
    KnownBound("Stirling's bound", "binomial(n, k) <= (E*n/k)**k", ("1 <= k <= n",), ("n", "k")),
    KnownBound("symmetry", "binomial(n, k) >= (n/(n - k))**(n - k)", ("n/2 <= k < n",), ("n", "k")),
    KnownBound("symmetry", "binomial(n, k) <= (E*n/(n - k))**(n - k)", ("n/2 <= k < n",), ("n", "k")),
    KnownBound("the binomial theorem", "binomial(n, k) <= 2**n", ("0 <= k <= n",), ("n", "k")),
    KnownBound(
        "the binomial theorem", "binomial(n, k) <= n**n/(k**k*(n - k)**(n - k))", ("0 < k < n",), ("n", "k")
    ),
    KnownBound("Stirling's bound", f"binomial(n, k) < {_STIRLING}", ("0 < k < n",)),
    KnownBound("Stirling's bound", f"binomial(n, k) > {_STIRLING}*exp(-n/(12*k*(n - k)))", ("0 < k < n",)),
    KnownBound("its first two terms", "zeta(s) > 1 + 2**(-s)", ("s > 1",)),
    KnownBound("Chernoff's bound", "erfc(x) <= exp(-x**2)", ("x >= 0",)),
    KnownBound("Mills' ratio", "erfc(x) < exp(-x**2)/(x*sqrt(pi))", ("x > 0",), is_long_shot=True),
    KnownBound("the tangent of log", "log(x) <= x - 1", is_long_shot=True),
    KnownBound("the tangent of log", "log(x) >= 1 - 1/x", is_long_shot=True),
)
_INSIDE = ("0 <= p <= 1", "0 < q < 1")
ON_KL = (
    KnownBound("Pinsker's inequality", "kl(p, q) >= 2*(p - q)**2", ("0 <= p <= 1", "0 <= q <= 1")),
    KnownBound("the local Pinsker inequality", "kl(p, q) >= (p - q)**2/(2*Max(p, q))", _INSIDE),
    KnownBound("the local Pinsker inequality", "kl(p, q) >= (p - q)**2/(2*(1 - Min(p, q)))", _INSIDE),
    KnownBound("Bernstein's bound", "kl(p, q) >= 3*(p - q)**2/(2*(p + 2*q))", _INSIDE),
    KnownBound("the bound by chi-squared", "kl(p, q) <= (p - q)**2/(q*(1 - q))", _INSIDE),
    KnownBound("its value at p = 0", "kl(p, q) <= -log(1 - q)", ("0 <= p <= q", "0 < q < 1")),
    KnownBound("its value at p = 1", "kl(p, q) <= -log(q)", ("q <= p <= 1", "0 < q < 1")),
    KnownBound("the Bretagnolle-Huber inequality", "exp(-kl(p, q)) <= 1 - (p - q)**2", _INSIDE),
)
"""These hold wherever kl is finite. They are used before it is written out in logarithms."""


class Restatement(NamedTuple):
    """If both problems hold, the original does."""

    reason: str
    conditions: Problem
    problem: Problem


def restatements(problem: Problem, may_hold: Callable[[Relation], bool]) -> Iterator[Restatement]:
    """The problem with an unknown for each kl, in the claim or a hypothesis, and one bound on them all.

    `may_hold` is a quick test under the problem's own hypotheses, which spares building each restatement.
    """
    claimed, assumed = _calls(problem.links, in_sums=True), _calls(problem.given)
    names: dict[Expr, Variable] = {call: Variable(to_text(call)) for call in (*claimed, *assumed)}
    if (
        not names
        or any(link.operator == "==" for link in problem.links)
        or any(name.name in problem.variables for name in names.values())
    ):
        return

    def hidden(node: Expr) -> Expr:
        is_bound = isinstance(node, tree.Binder | tree.Over) and not (
            _is_a_sum(node) and node.variable not in tree.variables(*names)
        )
        return node if is_bound else names.get(node) or tree.map_children(node, hidden)

    for bound in ON_KL:
        needs = [Relation(call, "<", tree.INFINITY) for call in claimed if call not in assumed]
        known = [tree.map_children(each, hidden) for each in problem.given]
        for call, name in names.items():
            values = _arguments(call)
            (link,), given = bound.problem.links, [tree.substitute(g, values) for g in bound.problem.given]
            needs += given
            known += [*given, Relation(name, ">=", tree.number(0))]
            known.append(tree.map_children(tree.substitute(link, values), hidden))
        links = tuple(tree.map_children(link, hidden) for link in problem.links)
        if not all(map(may_hold, (own for own in needs if own.right != tree.INFINITY))) or not (
            assumed or _may_suffice(bound, links, names, may_hold)
        ):
            continue
        yield Restatement(
            f"By {bound.name}, {bound.statement}.",
            Problem(tuple(dict.fromkeys(needs)), problem.given, problem.integers),
            Problem(links, tuple(dict.fromkeys(known)), problem.integers),
        )


def _may_suffice(
    bound: KnownBound,
    links: tuple[Relation, ...],
    names: dict[Expr, Variable],
    may_hold: Callable[[Relation], bool],
) -> bool:
    """Whether the links may hold both with each kl at its bound, and with it well inside."""
    (link,) = bound.problem.links
    if link.left not in _calls((link.left,)):
        return True
    inside = tree.number(0) if link.operator == "<=" else tree.call("+", link.right, tree.number(9))
    for value in (link.right, inside):
        at = {name.name: tree.substitute(value, _arguments(call)) for call, name in names.items()}
        if not all(may_hold(tree.substitute(own, at)) for own in links):
            return False
    return True


def _arguments(call: Expr) -> dict[str, Expr]:
    return dict(zip("pq", tree.children(call), strict=True))


def _is_a_sum(node: Expr) -> bool:
    return isinstance(node, tree.Binder) and node.operator == "Sum"


def _calls(nodes: tuple[Expr, ...], *, in_sums: bool = False) -> list[Call]:
    """Those of kl that are always evaluated: outside every binder and every branch.

    With `in_sums`, also those that are the same in each term of a sum.
    """
    found = []
    for total in (node for node in nodes if in_sums and isinstance(node, tree.Binder) and _is_a_sum(node)):
        found += [own for own in _calls((total.body,)) if total.variable not in tree.variables(own)]
    for node in (node for node in nodes if isinstance(node, Call | Relation)):
        is_kl = isinstance(node, Call) and node.function == "kl"
        found += [node] if is_kl and isinstance(node, Call) else _calls(tree.children(node), in_sums=in_sums)
    return found
