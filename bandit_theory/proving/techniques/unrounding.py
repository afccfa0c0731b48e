"""Removes floor and ceiling: exactly where they are compared with an integer, and otherwise by a bound."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from ..context import ScalarContext
from ..definedness import opened
from ..estimates import by_bound
from ..facts import Sign, non_negative, positive
from ..goals import INEQUALITIES, Goal, Reduction, Technique
from ..polarity import Weakening
from ..polynomials import linear_in
from ..terms import HALF, Sum, Term, Unsupported, ceiling, find, floor, symbols

_MOST_CHOSEN_APART = 2


def reduce(goal: Goal) -> Iterator[Reduction]:
    yield from _against_an_integer(goal)
    for bound, needs in _unrounded(goal.term, 1, goal.context):
        yield Reduction("on bounding each floor and ceiling.", (), [goal.about(bound)], needs)
    for total in find(goal.term, Sum)[:2]:
        if total.args[0].has(floor, ceiling):
            i, inside = opened(total, goal.context, goal.term, closed=True)
            for side in (-1, 1):
                for body, needs in _unrounded(inside.normal(total.at(i)), side, inside):
                    bound = Sum(body, i, *total.args[2:])
                    yield from by_bound(goal, total, bound, side, "as {0}, term by term.", needs)


def _against_an_integer(goal: Goal) -> Iterator[Reduction]:
    """For an integer n, ceiling(u) <= n says that u <= n, and ceiling(u) >= n that u > n − 1."""
    found = []
    for atom in find(goal.term, floor, ceiling):
        line = linear_in(goal.term, atom)
        if line and line[0] in (1, -1) and goal.context.is_integer(line[1]):
            rest = line[0] * atom.args[0] + line[1] - int(goal.sign == Sign.POSITIVE)
            is_outward = (line[0] == 1) == isinstance(atom, floor)
            found.append((is_outward, atom, non_negative(rest) if is_outward else positive(rest + 1)))
    # Later bounds on other roundings could not give a strict inequality.
    for _, atom, fact in sorted(found, key=lambda each: not each[0])[:1]:
        yield Reduction("as {} is compared with an integer.", (atom,), [Goal(fact, goal.context)], final=True)


def _unrounded(term: Term, side: int, context: ScalarContext) -> Iterator[tuple[Term, list[Goal]]]:
    """Terms with fewer roundings that this one is at least (side 1) or at most, each with what that needs."""
    atoms = [atom for atom in reversed(find(term, floor, ceiling)) if symbols(atom)]
    found = {term}
    for choice in product((False, True), repeat=min(len(atoms), _MOST_CHOSEN_APART)):
        bound, needs = term, list[Goal]()
        with suppress(Unsupported):
            for place, atom in enumerate(atoms):
                for own, value, least in _bounds(atom, by_a_factor=choice[min(place, len(choice) - 1)]):
                    weakening = Weakening(atom, value, own, context)
                    if (weaker := weakening.of(bound, side)) != bound:
                        bound = weaker
                        needs += weakening.needs
                        needs += [Goal(non_negative(atom.args[0] - least), context)] if least else []
            if bound not in found and len(find(bound, floor, ceiling)) < len(find(term, floor, ceiling)):
                found.add(bound)
                yield bound, needs


def _bounds(atom: Term, *, by_a_factor: bool) -> list[tuple[int, Term, Term | None]]:
    """From below (1) and above (−1), each with the least argument for which it holds."""
    u = atom.args[0]
    if isinstance(atom, floor):
        return [(-1, u, None), (1, u / 2, 1) if by_a_factor else (1, u - 1, None)]
    return [(1, u, None), (-1, 2 * u, HALF) if by_a_factor else (-1, u + 1, None)]


TECHNIQUE = Technique("rounding", reduce, rank=15, cost=0, signs=INEQUALITIES)
