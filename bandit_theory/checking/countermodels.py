"""Tests a step in finite models. These functions run in the worker."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from ..findings.finding import Premise, Trust
from ..notation.problem import Problem
from ..notation.text import to_text
from ..notation.tree import (
    INFINITIES,
    Compound,
    Connective,
    Expectation,
    Expr,
    Over,
    Probability,
    Relation,
    children,
    number,
    walk,
)
from ..notation.typed import conjuncts
from ..numerics import Undefined, Unsure
from ..probability.context import Distribution, Entry, Law
from ..probability.models.assignment import Assignment
from ..probability.models.certificate import certify
from ..probability.models.evaluator import OutOfWork
from ..probability.models.evidence import QUICK_WORK, Counterexample, Test
from ..probability.models.search import Aim, ModelSearch
from ..probability.models.signature import bounds_of, nodes_of
from ..probability.models.symbols import is_calculation_term, names_in
from ..probability.models.theory import Theory
from ..proving.prover import ScalarProver
from .relevance import bites, linked

_LONG_SUMS = ((2, 3), (4, 5, 6), (1, 2), (8, 12), (3, 4), (24,), (2, 3), (60,))
_MOST_CANDIDATES = 12
_FEWEST_MODELS = 12
_NEVER = Relation(number(1), "<", number(0))


def tested(step: Expr, entries: Sequence[Entry], work: int, must_be_defined: bool = False) -> Test:
    """The counterexample has doubts only if none without was found."""
    searches = [
        ModelSearch(theory, sizes=_LONG_SUMS, seed=1) if work > QUICK_WORK else ModelSearch(theory)
        for theory in theories(step, entries)
    ]
    doubtful = None
    for search in searches:
        found = certified(search, step, work // len(searches))
        if found and not found.doubts:
            return Test(found)
        doubtful = doubtful or found
    for search in (search for search in searches if must_be_defined and search.met_undefined):
        if found := certified(search, step, work // 8, Aim.IS_UNDEFINED):
            return Test(found)
    models = sum(len(search.models) for search in searches)
    return Test(doubtful, models, any(could_fail(search, step) for search in searches))


def theories(step: Expr, entries: Sequence[Entry]) -> Iterator[Theory]:
    yield Theory(step, entries)
    laws = [entry.content.law for entry in entries if isinstance(entry.content, Distribution)]
    if Law.SUB_GAUSSIAN in laws:
        yield Theory(step, entries, prefers_normal=True)


def certified(search: ModelSearch, step: Expr, work: int, aim: Aim = Aim.FAILS) -> Counterexample | None:
    found = first_certified(search, step, work, aim)
    return found and plainer(search, step, *found, work // 4)


def first_certified(
    search: ModelSearch, step: Expr, work: int, aim: Aim = Aim.FAILS, *, minds_doubts: bool = True
) -> tuple[Assignment, Counterexample] | None:
    best = None
    for values in islice(
        search.counterexamples(step, work, aim=aim), _MOST_CANDIDATES if minds_doubts else 3
    ):
        found = certify(values, step)
        if found and bool(found.undefined) == (aim == Aim.IS_UNDEFINED) and not (best and found.doubts):
            best = values, found
            if not (found.doubts and minds_doubts):
                break
    return best


def plainer(
    search: ModelSearch, step: Expr, values: Assignment, found: Counterexample, work: int
) -> Counterexample:
    """The same counterexample in simpler numbers, if that is as good."""
    aim = Aim.IS_UNDEFINED if found.undefined else Aim.FAILS
    other = certify(search.simplified(values, step, work, aim), step)
    return other if other and len(other.doubts) <= len(found.doubts) else found


def could_fail(search: ModelSearch, step: Expr) -> bool:
    """Whether, over enough models, each premise was met and each side with a symbol in it took two values."""
    if len(search.models) < _FEWEST_MODELS or _is_endless(step) or search.theory.is_narrow:
        return False
    if _nests_subscripts(step):
        return False
    model = search.model
    model.work, premises = QUICK_WORK, []
    while isinstance(step, Compound) and step.connective == Connective.IMPLIES:
        premises.append(step.parts[0])
        step = step.parts[1]
    links = conjuncts(step)
    sides = [
        side for link in links for side in ((link.left, link.right) if isinstance(link, Relation) else ())
    ]
    seen: dict[int, set[object]] = {place: set() for place, side in enumerate(sides) if names_in(side)}
    met = 0

    def observe() -> bool:
        if not all(model.holds(premise, {}) for premise in (*premises, *filter(None, map(bites, links)))):
            return False
        for place, values in seen.items():
            values.add(model.value(sides[place], {}))
        return True

    with suppress(OutOfWork):
        for model.assignment in search.models:
            with suppress(Undefined, Unsure, OverflowError):
                met += any(held for _, held in model.at_each_outcome(observe))
            if met >= _FEWEST_MODELS and all(len(values) > 1 for values in seen.values()):
                return True
    # A side may be fixed by a hypothesis, or be constant, as long as it is not idle at 0.
    return met >= _FEWEST_MODELS and all(values != {0.0} for values in seen.values())


def _is_endless(step: Expr) -> bool:
    """Much is true of every finite model and not of others, such as E[1/X] < ∞."""
    nodes = list(nodes_of(step))
    ranges = [bounds_of(node) for node in nodes if isinstance(node, Over) and not is_calculation_term(node)]
    is_finiteness = any(
        isinstance(node, Relation) and set(children(node)) & set(INFINITIES) for node in nodes
    )
    return is_finiteness or any(lower and not upper for lower, upper in ranges)


def _nests_subscripts(step: Expr) -> bool:
    """A model reads E_t as a measure, whose inner mean is a constant. In print it is often a conditioning."""
    averages = [node for node in nodes_of(step) if isinstance(node, Expectation | Probability)]
    return any(
        inner.measure and inner in walk(part)
        for outer in averages
        for part in children(outer)
        for inner in averages
    )


def extends(values: Mapping[Expr, Expr], entries: Sequence[Entry]) -> bool:
    """Whether a model of the entries, free of doubts, gives those symbols those values."""
    pins = [Relation(symbol, "==", value) for symbol, value in values.items()]
    pinned = [Entry(pin, Premise(Trust.DIRECTIVE, to_text(pin))) for pin in pins]
    found = tested(_NEVER, [*pinned, *entries], QUICK_WORK).counterexample
    return found is not None and not found.doubts


def never_holds(step: Expr, entries: Sequence[Entry]) -> bool:
    """Whether no model is found in which the step is true, so that it cannot be a new fact."""
    denial = Compound(Connective.NOT, (step,))
    search = ModelSearch(Theory(denial, entries))
    return next(search.counterexamples(denial, QUICK_WORK), None) is None and could_fail(search, step)


def needed_hypotheses(problem: Problem) -> tuple[Relation, ...]:
    """Of a problem that has been proved."""
    prover = ScalarProver()
    attempt = prover.prove(problem, prover.steps_left)
    return prover.trimmed(problem, attempt).used if attempt.steps else problem.given


def impossible(entries: Sequence[Entry]) -> list[Entry]:
    """A group of entries that may contradict each other: they have values, but no model was found."""
    waiting = [(entry, entry.content) for entry in entries if isinstance(entry.content, Expr)]
    while waiting:
        entry, event = waiting[0]
        group = linked(event, entries) or [entry]
        waiting = [pair for pair in waiting[1:] if pair[0] not in group]
        search = ModelSearch(Theory(_NEVER, group))
        if next(search.counterexamples(_NEVER, QUICK_WORK // 4), None) is None and not search.met_unsure:
            return group
    return []
