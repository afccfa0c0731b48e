"""Looks for a counterexample. It is seeded and budgeted in steps, so a claim always gets the same answer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ..notation.problem import Problem
from ..notation.tree import Binder, Expr, Relation, variables, walk
from .certifier import certify, is_admissible
from .hunt import Hunt
from .landmarks import ONE, ZERO, conditions
from .outcomes import SearchResult
from .witness import exact_point

# A step takes a microsecond or two.
QUICK_STEPS, DEEP_STEPS = 30_000, 800_000
_MOST_CONDITIONS = 8


def quick_search(problem: Problem) -> SearchResult:
    """Simple points, boundaries and a short climb: enough for most false claims."""
    return _search(problem, QUICK_STEPS, deep=False)


def deep_search(problem: Problem) -> SearchResult:
    """Also failures that are narrow or at one irrational point, and narrow gaps in a side's domain."""
    # A close look at an integral costs so much that few points would be seen.
    if problem.variables and any(
        isinstance(n, Binder) and n.operator == "Integral" for own in problem.links for n in walk(own)
    ):
        for link in problem.links[:2]:
            if (
                found := Hunt(problem, link, DEEP_STEPS, deep=False, rough=True).run()
            ) and not found.undefined:
                return SearchResult(found, 1)
    return _search(problem, DEEP_STEPS, deep=True)


def _search(problem: Problem, steps: int, *, deep: bool) -> SearchResult:
    if not problem.variables:
        return SearchResult(certify(problem, {}), int(is_admissible(problem, {})))
    needs = list(dict.fromkeys(need for link in problem.links for need in conditions(link)))
    needs = needs[: _MOST_CONDITIONS if deep else 0]
    targets = [(link, steps / min(len(problem.links), 4)) for link in problem.links]
    targets += [(need, steps / 8 / max(len(needs), 2)) for need in needs]
    undefined, admissible = None, 0
    for index, (target, share) in enumerate(targets):
        if undefined and index >= len(problem.links):
            break
        hunt = Hunt(problem, target, share, deep=deep)
        found = hunt.run()
        if found:
            admissible = max(admissible, 1)
        if index < len(problem.links) and (admissible or _met_the_hypotheses(hunt)):
            admissible = max(admissible, hunt.prober.compared)
        if found and not found.undefined:
            return SearchResult(found, admissible)
        undefined = undefined or found
    return SearchResult(undefined, admissible)


def _met_the_hypotheses(hunt: Hunt) -> bool:
    """The count of admissible points rests on quick arithmetic, so it stands only if one is certified."""
    return any(is_admissible(hunt.problem, exact_point(hunt.prober, point)) for point in hunt.prober.examples)


def screen(problem: Problem, first: Mapping[str, Expr]) -> SearchResult:
    """A quick search for a claim of one link, which tries the point `first` before any other."""
    found = certify(problem, first)
    return SearchResult(found, 1) if found else quick_search(problem)


def admissible_point(problem: Problem) -> dict[str, str] | None:
    """A point that certainly meets every hypothesis, which shows that they do not contradict each other."""
    constrained = variables(*problem.given)
    integers = tuple(name for name in problem.integers if name in constrained)
    always_false = replace(problem, links=(Relation(ONE, "<=", ZERO),), integers=integers)
    found = (
        quick_search(always_false).refutation or _search(always_false, DEEP_STEPS // 4, deep=True).refutation
    )
    return {**dict.fromkeys(problem.variables, "0"), **found.witness} if found else None
