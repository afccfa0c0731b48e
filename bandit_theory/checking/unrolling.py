"""Looks for a counterexample about sequences with the search for plain numbers, which keeps to tight bounds.

These functions run in the worker.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from ..findings.finding import Premise, Trust
from ..notation import tree
from ..notation.problem import Problem
from ..notation.sizes import exact_value
from ..notation.text import to_text
from ..notation.tree import Aggregate, Expr, Indexed, Member, Over, Relation, Variable, number
from ..notation.typed import conjuncts
from ..probability.context import Entry
from ..probability.models.evidence import QUICK_WORK, Test
from ..probability.models.symbols import is_calculation_term
from ..probability.sequences.folds import Fold, folds, members
from ..refuting.certifier import is_admissible
from ..refuting.outcomes import Refutation
from ..refuting.search import deep_search, quick_search
from .countermodels import tested

_LENGTHS = (1, 2, 0, 3, 5)
_MOST_SHAPES, _MOST_MEMBERS, _LONGEST = 10, 24, 8


class _TooHard(Exception):
    pass


def at_constant_sequences(step: Expr, entries: Sequence[Entry]) -> Refutation | None:
    """With one number for all the terms of each sequence. That reaches series, which no finite model does."""
    with suppress(_TooHard):
        links = tuple(_relation(_constant(link)) for link in conjuncts(step))
        facts = [_constant(part) for fact in _stated(entries) for part in _at_every_index(fact)]
        whole = [own.element for own in facts if isinstance(own, Member) and own.collection == tree.INTEGERS]
        given = tuple(
            _relation(own) for own in facts if not (isinstance(own, Member) and own.element in whole)
        )
        if all(isinstance(own, Variable) for own in whole):
            forwards = (own.has_at_least(0) for own in folds(*links))
            problem = Problem(links, (*given, *forwards), tree.variables(*whole))
            found = quick_search(problem).refutation or deep_search(problem).refutation
            # A step may add a series that diverges to oo.
            return found if found and not found.undefined else None
    return None


def _stated(entries: Sequence[Entry]) -> list[Expr]:
    if not all(isinstance(entry.content, Expr) for entry in entries):
        raise _TooHard
    return [part for entry in entries if isinstance(entry.content, Expr) for part in conjuncts(entry.content)]


def _at_every_index(fact: Expr) -> Iterator[Expr]:
    """Without its quantifiers, if it then says the same at each index."""
    if not (isinstance(fact, Over) and fact.aggregate == Aggregate.FOR_ALL):
        yield fact
        return
    for part in (part for own in conjuncts(fact.body) for part in _at_every_index(own)):
        if fact.variable in tree.variables(_constant(part)):
            raise _TooHard
        yield part


def _constant(node: Expr) -> Expr:
    if not isinstance(node, Indexed):
        return tree.map_children(node, _constant)
    parts = (part for index in node.indices for part in tree.walk(index))
    if not all(
        isinstance(own, Variable | tree.Number) or getattr(own, "function", "") in ("+", "neg")
        for own in parts
    ):
        raise _TooHard
    return Variable(f"{node.name}[{', '.join('·' for _ in node.indices)}]")


def _relation(event: Expr) -> Relation:
    if not (isinstance(event, Relation) and is_calculation_term(event)):
        raise _TooHard
    return event


def at_short_lengths(step: Expr, entries: Sequence[Entry]) -> Test | None:
    """With each sum written out. That only proposes values, which must then be made a model."""
    with suppress(_TooHard):
        facts = _stated(entries)
        for lengths in islice(_shapes(facts), _MOST_SHAPES):
            with suppress(_TooHard):
                unrolled = _Unrolled(lengths)
                found = quick_search(unrolled.problem(step, facts)).refutation
                if found and not found.undefined:
                    values = {
                        unrolled.members.get(name, Variable(name)): own for name, own in found.point.items()
                    }
                    values |= {Variable(name): value for name, value in lengths.items()}
                    pins = [
                        Relation(name, "==", own)
                        for name, own in values.items()
                        if exact_value(own) is not None
                    ]
                    pinned = [Entry(pin, Premise(Trust.DIRECTIVE, to_text(pin))) for pin in pins]
                    test = tested(step, [*pinned, *entries], QUICK_WORK)
                    if test.counterexample and not test.counterexample.doubts:
                        return test
    return None


def _shapes(facts: Sequence[Expr]) -> Iterator[dict[str, Expr]]:
    """Small values of the integers that meet what is said of them alone. The longest may tell most."""
    whole = (own.element for own in facts if isinstance(own, Member) and own.collection == tree.INTEGERS)
    names = tree.variables(*(own for own in whole if isinstance(own, Variable)))
    plain = (own for own in facts if isinstance(own, Relation) and not members(own))
    problem = Problem((), tuple(own for own in plain if set(tree.variables(own)) <= set(names)))
    for most in range(len(_LENGTHS)) if len(names) < 6 else ():
        choices = (own for own in product(_LENGTHS[: most + 1], repeat=len(names)) if _LENGTHS[most] in own)
        points = (dict(zip(names, map(number, own), strict=True)) for own in choices)
        yield from islice((dict(point) for point in points if is_admissible(problem, point)), 3)


class _Unrolled:
    def __init__(self, lengths: dict[str, Expr]) -> None:
        self.lengths = lengths
        self.members: dict[str, Expr] = {}
        """By the names of their variables."""

    def problem(self, step: Expr, facts: Sequence[Expr]) -> Problem:
        links = tuple(_relation(self._written(tree.substitute(own, self.lengths))) for own in conjuncts(step))
        stated = [tree.substitute(fact, self.lengths) for fact in facts]
        given: dict[Relation, None] = {}
        for _ in range(2):
            places = {index for member in self.members.values() for index in tree.children(member)}
            values = sorted(places, key=lambda place: exact_value(place) or 0)
            given |= dict.fromkeys(own for fact in stated for own in self._instances(fact, values))
        if len(self.members) > _MOST_MEMBERS:
            raise _TooHard
        return Problem(links, tuple(own for own in given if tree.variables(own)))

    def _instances(self, fact: Expr, values: Sequence[Expr]) -> Iterator[Relation]:
        """A fact that cannot be written out is left to the model."""
        if isinstance(fact, Over) and fact.aggregate == Aggregate.FOR_ALL:
            for value in ({fact.variable: own} for own in values):
                needs = (tree.substitute(part, value) for own in fact.conditions for part in conjuncts(own))
                needs = (need for need in needs if isinstance(need, Relation))
                if all(
                    not tree.variables(own) and is_admissible(Problem((), (_relation(own),)), {})
                    for own in needs
                ):
                    for part in conjuncts(tree.substitute(fact.body, value)):
                        yield from self._instances(part, values)
        else:
            with suppress(_TooHard):
                yield _relation(self._written(fact))

    def _written(self, node: Expr) -> Expr:
        if isinstance(node, Indexed):
            member = Indexed(node.name, tuple(number(_whole(index)) for index in node.indices))
            self.members[to_text(member)] = member
            return Variable(to_text(member))
        if (fold := Fold.of(node)) and members(node):
            indices = range(_whole(fold.low), _whole(fold.high) + 1)
            if not fold.shortest <= indices.stop - indices.start <= _LONGEST:
                raise _TooHard
            return fold.joined([self._written(fold.at(number(index))) for index in indices])
        return tree.map_children(node, self._written)


def _whole(index: Expr) -> int:
    if (value := exact_value(index)) is None or value.denominator != 1:
        raise _TooHard
    return int(value)
