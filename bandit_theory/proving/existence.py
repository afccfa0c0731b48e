"""Decides a claim that a number exists: by naming one, by going far enough, or by a change of sign."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice, product

import sympy as sp

from ..findings.finding import Step
from ..notation.problem import Problem
from ..notation.ranges import DIRECTIONS, may_be_whole, span_of
from ..notation.text import to_text
from ..notation.tree import (
    INFINITIES,
    INFINITY,
    INTEGERS,
    MINUS_INFINITY,
    Aggregate,
    Binder,
    Compound,
    Connective,
    Expr,
    Member,
    Over,
    Relation,
    Variable,
    call,
    children,
    difference,
    number,
    opposite,
    substitute,
    variables,
    walk,
)
from ..notation.typed import conjuncts
from ..numerics import precision
from ..refuting.algebraic import roots, tidied
from ..refuting.certifier import is_admissible
from ..refuting.known_numbers import fractions
from ..refuting.landmarks import ONE, TWO, ZERO, crossings
from ..refuting.landmarks import conditions as needs_of
from ..refuting.sampler import SIMPLE_NUMBERS
from ..refuting.search import deep_search, quick_search
from .compound.plan import assuming, fresh, stating
from .facts import Fact
from .hypotheses import build_context
from .limits import Growth
from .prover import BITS, ScalarProver
from .terms import Unsupported

Lines = tuple[Step, ...]

_CONSTANTS = tuple(map(number, fractions("1 2 0 -1 1/2 4 10 1/10 100 1/1000 10000 1/1000000 1000000000")))
_STEPS, _STEPS_FOR_ONE, _MOST_POINTS = 600, 100, 24
_APPROACHES: tuple[tuple[Expr, int], ...] = ((INFINITY, -1), (MINUS_INFINITY, 1), (ZERO, 1))
_DUALS = {Aggregate.EXISTS: Aggregate.FOR_ALL, Aggregate.FOR_ALL: Aggregate.EXISTS}


def prove(claim: Expr, known: Problem, is_uniform: bool) -> Lines:
    """The claim is made of relations, "and", "or" and quantifiers. A uniform witness is a constant."""
    return _Logic(constants_only=is_uniform and bool(variables(claim))).shows(claim, known)


def refute(claim: Expr, known: Problem) -> tuple[dict[str, str], Lines] | None:
    """Values that meet the hypotheses, with a proof of the claim's negation there."""
    for source in (_simple_points, _searched_points):
        logic = _Logic()
        for point in source(claim, known):
            if lines := logic.shows(_negation(substitute(claim, point)), Problem(())):
                return {name: to_text(value) for name, value in point.items()}, lines
    return None


def _simple_points(claim: Expr, known: Problem) -> Iterator[Mapping[str, Expr]]:
    names = variables(claim, *known.given)
    # The simplest points come first, whatever the number of variables.
    choices = (
        places
        for most in range(len(SIMPLE_NUMBERS))
        for places in product(range(most + 1), repeat=len(names))
        if max(places, default=0) == most
    )
    points = (
        {name: number(SIMPLE_NUMBERS[place]) for name, place in zip(names, places, strict=True)}
        for places in islice(choices, 2000)
    )
    return islice((point for point in points if is_admissible(known, point)), _MOST_POINTS)


def _searched_points(claim: Expr, known: Problem) -> Iterator[Mapping[str, Expr]]:
    """A guess by the search for witnesses, to which "f < g somewhere" is put as Inf(f − g) < 0."""
    is_either = isinstance(claim, Compound) and claim.connective == Connective.OR
    options = []
    for part in children(claim) if is_either else [claim]:
        match part:
            case Over(Aggregate.EXISTS, Relation(left, "<" | "<=" | ">" | ">=" as operator, right)):
                kind = Aggregate.INF if "<" in operator else Aggregate.SUP
                part = Relation(replace(part, aggregate=kind, body=difference(left, right)), operator, ZERO)
        inner = [node for node in walk(part) if isinstance(node, Over)]
        if not isinstance(part, Relation) or not all(
            own.aggregate in DIRECTIONS and span_of(own) for own in inner
        ):
            return
        options.append(part)
    problem = stating(assuming(known, *map(opposite, options[1:])), options[0])
    found = quick_search(problem).refutation or deep_search(problem).refutation
    if found and not found.undefined and is_admissible(known, found.point):
        yield found.point


def _negation(claim: Expr) -> Expr:
    match claim:
        case Relation():
            return opposite(claim)
        case Over(aggregate, body):
            return replace(claim, aggregate=_DUALS[aggregate], body=_negation(body))
        case Compound(Connective.AND | Connective.OR as word, parts):
            dual = Connective.OR if word == Connective.AND else Connective.AND
            return Compound(dual, tuple(map(_negation, parts)))
    return Compound(Connective.OR, ())


class _Logic:
    """Each method returns the lines of a proof, or none. All share one budget of steps."""

    def __init__(self, *, constants_only: bool = False) -> None:
        self.constants_only = constants_only
        self.scalar = ScalarProver(_STEPS)

    def shows(self, claim: Expr, at: Problem) -> Lines:
        match claim:
            case _ if self.scalar.steps_left <= 0:
                return ()
            case Relation():
                return self.scalar.prove(stating(at, claim), _STEPS_FOR_ONE).steps
            case Member(element, collection):
                bound = call("floor", element) if collection == INTEGERS else INFINITY
                return self.shows(Relation(element, "==" if collection == INTEGERS else "<", bound), at)
            case Compound(Connective.AND, parts):
                return _all(self.shows(part, at) for part in parts)
            case Compound(Connective.OR, (first, *others)):
                return self.shows(first, at) or self._unless(first, Compound(Connective.OR, (*others,)), at)
            case Over(Aggregate.FOR_ALL):
                x, conditions, body = _opened(claim, at)
                inside = assuming(at, *(each for each in conditions if isinstance(each, Relation)))
                whole = [x.name] * (Member(x, INTEGERS) in conditions)
                return self.shows(body, replace(inside, integers=(*at.integers, *whole)))
            case Over(Aggregate.EXISTS):
                return _first(self._existence(claim, at))
        return ()

    def _unless(self, case: Expr, claim: Expr, at: Problem) -> Lines:
        """That the claim holds wherever the case does not."""
        if isinstance(case, Relation) and self.shows(
            Relation(difference(case.left, case.right), "<", INFINITY), at
        ):
            return _headed(f"Unless {to_text(case)}:", self.shows(claim, assuming(at, opposite(case))))
        return self.shows(claim, at)

    def _existence(self, claim: Over, at: Problem, *, by_cases: bool = True) -> Iterator[Lines]:
        x, conditions, body = _opened(claim, at)
        is_whole = may_be_whole(claim) or Member(x, INTEGERS) in conjuncts(body)
        wanted = [*conditions, *[Member(x, INTEGERS)] * is_whole, *conjuncts(body)]
        relations = [each for each in wanted if isinstance(each, Relation)]
        # Most guesses lie in the range, which is dear to prove, and fail the body, which is cheap to see.
        in_turn = dict.fromkeys((*conjuncts(body), *wanted))
        for value in dict.fromkeys(self._guesses(x, relations, is_whole=is_whole)):
            found = _all(self.shows(substitute(each, {x.name: value}), at) for each in in_turn)
            yield _headed(f"Take {x.name} = {to_text(value)}.", found)
        if self.constants_only or not by_cases:
            return
        rest = [each for each in wanted if not (isinstance(each, Member) and each.element == x)]
        for end, side in _APPROACHES[: 2 if is_whole else 3]:
            found = _all(self._towards(each, x, end, side, at) for each in rest)
            yield _headed(f"Take any {x.name} near enough to {to_text(end)}.", found)
        if isinstance(body, Relation) and body.operator == "==" and not is_whole:
            yield self._by_a_change_of_sign(Over(Aggregate.INF, body, x.name, conditions), at)
        for turn in _turns(x, relations) if not is_whole else ():
            yield self._where_in_range(turn, claim, at)

    def _where_in_range(self, value: Expr, claim: Over, at: Problem) -> Lines:
        """With that value where it is defined and meets the conditions, and with another elsewhere."""
        x, conditions, _ = _opened(claim, at)
        within = [substitute(own, {x.name: value}) for own in conditions if isinstance(own, Relation)]
        lines: Lines = ()
        for case in (*needs_of(value), *within):
            if self.shows(case, at):
                continue
            is_defined = self.shows(Relation(difference(case.left, case.right), "<", INFINITY), at)
            others = self._existence(claim, assuming(at, opposite(case)), by_cases=False)
            if not (found := is_defined and _first(others)):
                return ()
            lines, at = (*lines, *_headed(f"Unless {to_text(case)}:", found)), assuming(at, case)
        return lines and _all(
            [lines, _headed("Otherwise:", _first(self._existence(claim, at, by_cases=False)))]
        )

    def _guesses(self, x: Variable, relations: Sequence[Relation], *, is_whole: bool) -> Iterator[Expr]:
        yield from _CONSTANTS
        gaps = [difference(each.left, each.right) for each in relations if x.name in variables(each)]
        edges = [
            tidied(value) for gap in gaps for value in crossings(gap, ZERO, x.name) or roots(gap, x.name)
        ]
        between = [call("/", call("+", *pair), TWO) for pair in combinations(edges[:4], 2)]
        beside = [call("+", edge, number(step)) for edge in edges for step in (1, -1)]
        for value in (*edges, *_turns(x, relations), *between, *beside):
            if not (self.constants_only and variables(value)):
                yield from (call(way, value) for way in ("floor", "ceiling")) if is_whole else [value]

    def _towards(self, claim: Expr, x: Variable, end: Expr, side: int, at: Problem) -> Lines:
        """That the claim holds for every x near enough to the end, on that side of it."""
        if x.name not in variables(claim):
            return self.shows(claim, at)
        if isinstance(claim, Over) and claim.aggregate == Aggregate.FOR_ALL and end == INFINITY:
            n, conditions, body = _opened(claim, assuming(at, Relation(x, "<", INFINITY)))
            beyond = {Relation(n, ">=", x), Relation(n, ">", x), Relation(x, "<=", n), Relation(x, "<", n)}
            if beyond.intersection(conditions) and x.name not in variables(body):
                return _all(self._towards(part, n, end, side, at) for part in conjuncts(body))
        if not isinstance(claim, Relation) or any(isinstance(node, Binder | Over) for node in walk(claim)):
            return ()
        far = call("*", number(-side), x) if end in INFINITIES else call("+", end, call("/", number(side), x))
        moved = substitute(claim, {x.name: far})
        try:
            with precision(BITS):
                growth = Growth(sp.Symbol(x.name), build_context(at))
                growth.require_defined(difference(moved.left, moved.right))
                term, sign = Fact.from_relation(moved)
                holds = growth.sign(growth.context.normal(term)) in sign
        except Unsupported:
            return ()
        return (Step(f"{to_text(claim)} as {x.name} -> {to_text(end)}, by leading terms."),) * holds

    def _by_a_change_of_sign(self, node: Over, at: Problem) -> Lines:
        """The intermediate value theorem, for the equation that is the body, on the node's range."""
        x, equation = Variable(node.variable), node.body
        span = span_of(node if node.conditions else replace(node, conditions=(Relation(x, "<", INFINITY),)))
        if span is None or not isinstance(equation, Relation):
            return ()
        gap, ends = difference(equation.left, equation.right), [end.value for _, end in span.ends]
        signs = _first(
            _all(
                self._towards(
                    Relation(call("*", number(side * rises), gap), "<", ZERO), x, end.value, side, at
                )
                for side, end in span.ends
            )
            for rises in (1, -1)
        )
        is_smooth = Relation(Binder("Derivative", gap, x.name, (x,)), "<", INFINITY)
        is_long = Relation(ZERO, "<", ONE) if set(ends) & set(INFINITIES) else Relation(ends[0], "<", ends[1])
        inside = assuming(at, *span.holds(x, strictly=True))
        found = signs and _all([signs, self.shows(is_long, at), self.shows(is_smooth, inside)])
        return _headed(f"{to_text(gap)} is continuous in {x.name}, and changes sign.", found)


def _turns(x: Variable, relations: Sequence[Relation]) -> list[Expr]:
    """Where the gap between two sides may be greatest."""
    gaps = (difference(each.left, each.right) for each in relations if x.name in variables(each))
    return [turn for gap in gaps for turn in roots(gap, x.name, of_slope=True)]


def _opened(node: Over, at: Problem) -> tuple[Variable, tuple[Expr, ...], Expr]:
    """A quantifier's variable under a name that nothing else has, its conditions and its body."""
    taken = (Relation(Variable(name), "<", INFINITY) for name in variables(node))
    x = fresh(node.variable, assuming(at, *taken))
    body, *conditions = (substitute(part, {node.variable: x}) for part in (node.body, *node.conditions))
    return x, tuple(conditions), body


def _all(proofs: Iterable[Lines]) -> Lines:
    lines: Lines = ()
    for proof in proofs:
        if not proof:
            return ()
        lines += proof
    return lines


def _first(proofs: Iterable[Lines]) -> Lines:
    return next(filter(None, proofs), ())


def _headed(text: str, lines: Lines) -> Lines:
    return lines and (Step(text), *(replace(line, depth=line.depth + 1) for line in lines))
