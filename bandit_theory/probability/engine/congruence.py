"""Two sides that are written alike are compared where they differ, which is how an author reads a step."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from ...notation.tree import (
    INFINITY,
    MINUS_INFINITY,
    REALS,
    Aggregate,
    Binder,
    Call,
    Expectation,
    Expr,
    Indicator,
    Operator,
    Over,
    Relation,
    Variable,
    call,
    joined,
    substitute,
    walk,
)
from ..algebra.events import all_of, negation
from ..algebra.normal_form import GREATEST, LEAST
from ..algebra.polynomials import ONE, ZERO, is_call, value_of
from ..algebra.shapes import is_operator, is_over, is_own, is_sum
from ..algebra.spans import Span
from .derivation import TRIVIAL, Derivation, follows
from .knowledge import Situation
from .reasoner import Reasoner
from .squares import below_squares

_INCREASING = ("exp", "log", "sqrt", "floor", "ceiling", "Max", "Min")

Signed = tuple[Expr, bool]
"""A summand and whether it is added, or a factor and whether it multiplies."""


@dataclass(frozen=True)
class Pair:
    """Two terms as written, each defined. The first is to be at most the second, or equal to it."""

    lesser: Expr
    greater: Expr
    here: Situation
    is_turned: bool = False
    """The lesser is a part of the greater side, as a divisor is."""
    letters: tuple[tuple[str, Variable], ...] = ()
    """The author's own for the indices that were opened on the way."""

    def within(self, whole: Pair) -> Pair:
        return replace(
            self, is_turned=self.is_turned != whole.is_turned, letters=whole.letters + self.letters
        )


@dataclass(frozen=True)
class Split:
    """The pairs that suffice, given the side conditions."""

    rule: str
    pairs: Sequence[Pair]
    conditions: Sequence[Expr] = ()


Finisher = Callable[[Pair], Derivation | None]


class Congruence:
    def __init__(self, reasoner: Reasoner, operator: Operator, finish: Finisher | None = None) -> None:
        """`finish` is one more way to prove a pair that has no proof by parts."""
        self._reasoner, self._normal, self._is_exact = reasoner, reasoner.normal, operator == "=="
        self._finish = finish

    @staticmethod
    def show(
        reasoner: Reasoner, written: Expr, depth: int, finish: Finisher | None = None
    ) -> Derivation | None:
        if not isinstance(written, Relation) or written.operator not in ("<=", ">=", "=="):
            return None
        if reasoner.sorts.is_event(written.left):
            return None
        self = Congruence(reasoner, written.operator, finish)
        return (self._compared if finish else self._by_parts)(_sides_of(written), depth)

    @staticmethod
    def compared(reasoner: Reasoner, pair: Pair, operator: Operator = "<=") -> Derivation | None:
        return Congruence(reasoner, operator)._compared(pair, 0)

    @staticmethod
    def narrowed(reasoner: Reasoner, written: Relation, finish: Finisher) -> Iterator[Pair]:
        """The sides, and ever smaller parts of them. Each pair is all that a proof of the last one lacks."""
        self = Congruence(reasoner, written.operator, finish)
        pair = None if reasoner.sorts.is_event(written.left) else _sides_of(written)
        while pair:
            yield pair
            pair = (part := self._unproved_part(pair)) and part.within(pair)

    def _unproved_part(self, pair: Pair) -> Pair | None:
        for split in self._splits(pair):
            parts = [part for part in split.pairs if not self._is_same(part.lesser, part.greater)]
            # The small ones go first, and the one that is left is not tried.
            for part in sorted(parts, key=lambda own: len(list(walk(self._claim(own))))):
                if len(parts) > 1 and self._compared(part.within(pair), 0):
                    parts.remove(part)
            signs = () if self._is_exact else map(self._normal.event, split.conditions)
            if len(parts) == 1 and not any(self._reasoner.plainly(negation(own), pair.here) for own in signs):
                return parts[0]
        return None

    def _claim(self, pair: Pair) -> Relation:
        return Relation(pair.lesser, "==" if self._is_exact else "<=", pair.greater)

    def _is_same(self, one: Expr, other: Expr) -> bool:
        return one == other or self._normal.term(one) == self._normal.term(other)

    def _compared(self, pair: Pair, depth: int) -> Derivation | None:
        if self._is_same(pair.lesser, pair.greater):
            return TRIVIAL
        claim = self._claim(pair)
        proof = self._reasoner.plainly(self._normal.event(claim), pair.here) or self._by_parts(pair, depth)
        proof = proof or (self._finish and self._finish(pair))
        proof = proof or self._reasoner.show_written(claim, pair.here, depth)
        return proof and (replace(proof, claim=claim) if proof.rule != "instantiation" else proof)

    def _by_parts(self, pair: Pair, depth: int) -> Derivation | None:
        for split in chain(self._splits(pair), () if self._is_exact else self._estimates(pair)):
            proofs: list[Derivation | None] = []
            for condition in () if self._is_exact else split.conditions:
                if None not in proofs:
                    proofs.append(self._reasoner.meets(self._normal.event(condition), pair.here))
            for part in split.pairs:
                if None not in proofs:
                    proofs.append(self._compared(part.within(pair), depth))
            if proof := follows(self._claim(pair), split.rule, *proofs):
                return proof
        return None

    def _splits(self, pair: Pair) -> Iterator[Split]:
        one, other = pair.lesser, pair.greater
        if is_call(one, "+") or is_call(other, "+") or (_negated(one) and _negated(other)):
            yield from self._summands(pair)
        elif is_call(one, "*", "/", "neg") or is_call(other, "*", "/", "neg"):
            yield from self._factors(pair)
        elif isinstance(one, Call) and isinstance(other, Call):
            yield from self._arguments(one, other, pair.here)
        elif isinstance(one, Expectation) and isinstance(other, Expectation):
            if (one.given, one.measure) == (other.given, other.measure):
                like = self._normal.conditioned_like(one)
                inside = Pair(one.body, other.body, self._reasoner.enter(like, pair.here))
                yield Split("comparison at each outcome", [inside])
        elif isinstance(one, Binder) and isinstance(other, Binder) and one.operator == "Integral":
            yield from self._integrands(one, other, pair.here)
        elif isinstance(one, Over | Binder) and isinstance(other, Over | Binder):
            yield from self._terms(one, other, pair.here)
        elif is_operator(one) and is_operator(other):
            # The mean of a sum is a sum of means.
            ones, others = map(self._normal.term, (one, other))
            if is_sum(ones) and is_sum(others):
                yield from self._terms(ones, others, pair.here)

    def _estimates(self, pair: Pair) -> Iterator[Split]:
        """Bounds on a sum of squares, which would be lost once its terms were multiplied out."""
        factors = list(_factors_of(pair.greater))
        for place, (total, multiplies) in enumerate(factors):
            if not (multiplies and isinstance(total, Binder) and total.operator == "Sum"):
                continue
            rest = _product(factors[:place] + factors[place + 1 :])
            for rule, lesser, conditions in below_squares(total, pair.lesser):
                smaller = Pair(pair.lesser, call("*", rest, lesser), pair.here)
                yield Split(rule, [smaller], [Relation(ZERO, "<=", rest), *conditions])

    def _cancelled(self, ones: list[Signed], others: list[Signed]) -> list[Signed]:
        """Takes what the two lists share out of both."""
        shared = []
        for part, sign in list(ones):
            if twin := next((own for own in others if own[1] == sign and self._is_same(part, own[0])), None):
                ones.remove((part, sign))
                others.remove(twin)
                shared.append(twin)
        return shared

    def _summands(self, pair: Pair) -> Iterator[Split]:
        ones, others = list(_summands_of(pair.lesser)), list(_summands_of(pair.greater))
        shared = self._cancelled(ones, others)
        if pairs := _paired(ones, others, pair.here):
            yield Split("linearity", pairs)
        elif shared:
            yield Split("linearity", [Pair(_sum(ones), _sum(others), pair.here)])

    def _factors(self, pair: Pair) -> Iterator[Split]:
        ones, others = list(_factors_of(pair.lesser)), list(_factors_of(pair.greater))
        shared, here = self._cancelled(ones, others), pair.here
        for factor, _ in shared:
            here = here.assuming(self._normal.event(factor.event)) if isinstance(factor, Indicator) else here
        sign = [Relation(ZERO, "<=", _product(shared))] * bool(shared)
        if len(ones) == len(others) == 1 and not ones[0][1] and not others[0][1]:
            positive = Relation(ZERO, "<", others[0][0])
            yield Split("algebra", [Pair(others[0][0], ones[0][0], here, True)], [*sign, positive])
        elif shared:
            yield Split("algebra", [Pair(_product(ones), _product(others), here)], sign)
        elif isinstance(pair.lesser, Call) and isinstance(pair.greater, Call):
            (*firsts, last), (*seconds, end) = pair.lesser.args, pair.greater.args
            is_product = pair.lesser.function == pair.greater.function == "*"
            if is_product and all(value_of(self._normal.term(own)) is None for own in (*firsts, *seconds)):
                first, second = joined("*", firsts), joined("*", seconds)
                signs = [Relation(ZERO, "<=", own) for own in (first, last)]
                yield Split("algebra", [Pair(first, second, here), Pair(last, end, here)], signs)

    def _arguments(self, one: Call, other: Call, here: Situation) -> Iterator[Split]:
        if one.function != other.function or len(one.args) != len(other.args):
            return
        pairs = [Pair(*own, here) for own in zip(one.args, other.args, strict=True)]
        if self._is_exact:
            yield Split("substitution", pairs)
        elif one.function in _INCREASING and (one.function != "log" or len(pairs) == 1):
            yield Split(f"the growth of {one.function}", pairs)
        elif one.function == "**" and self._is_same(one.args[1], other.args[1]):
            yield Split("the growth of a power", pairs[:1], [Relation(ZERO, "<=", own) for own in one.args])

    def _integrands(self, one: Binder, other: Binder, here: Situation) -> Iterator[Split]:
        if other.operator != "Integral" or one.limits != other.limits:
            return
        (low, high), (point, inside) = one.limits, here.opening(Span(REALS))
        between = [Relation(low, "<", point)] * (low != MINUS_INFINITY)
        between += [Relation(point, "<", high)] * (high != INFINITY)
        if not self._is_exact and low != INFINITY and high != MINUS_INFINITY:
            inside = inside.assuming(all_of(*map(self._normal.event, between)))
            bodies = [substitute(node.body, {node.variable: point}) for node in (one, other)]
            pair = Pair(bodies[0], bodies[1], inside, letters=((point.name, Variable(other.variable)),))
            yield Split(
                "comparison under the integral", [pair], [Relation(low, "<=", high)] * (len(between) == 2)
            )

    def _terms(self, one: Over | Binder, other: Over | Binder, here: Situation) -> Iterator[Split]:
        if _kind(one) is None or _kind(one) != _kind(other):
            return
        ranges = []
        for node in (one, other):
            span, fresh, conditions = self._normal.span_of(node)
            index, inside = here.opening(span)
            further = (self._normal.event(substitute(own, {fresh.name: index})) for own in conditions)
            ranges.append((span, all_of(self._normal.contains(span, index), *further)))
        if ranges[0] == ranges[1]:
            bodies = [substitute(node.body, {node.variable: index}) for node in (one, other)]
            letter = Variable(other.variable.partition("_")[0])
            letters = ((index.name, letter),) * (not is_own(letter))
            pair = Pair(bodies[0], bodies[1], inside.assuming(ranges[0][1]), letters=letters)
            yield Split("comparison term by term", [pair])


def _sides_of(written: Relation) -> Pair:
    sides = (written.right, written.left) if written.operator[0] == ">" else (written.left, written.right)
    return Pair(*sides, Situation())


def _kind(node: Over | Binder) -> Aggregate | None:
    """Of the aggregates that rise with each of their terms."""
    if isinstance(node, Binder):
        return Aggregate.SUM if node.operator == "Sum" else None
    return node.aggregate if is_over(node, Aggregate.SUM, *GREATEST, *LEAST) else None


def _summands_of(term: Expr, is_added: bool = True) -> Iterator[Signed]:
    if isinstance(term, Call) and term.function in ("+", "neg"):
        for part in term.args:
            yield from _summands_of(part, is_added == (term.function == "+"))
    elif size := _negated(term):
        yield size, not is_added
    else:
        yield term, is_added


def _negated(term: Expr) -> Expr | None:
    """b/c, for a term that is written (-b)/c or (-b)*c."""
    if not isinstance(term, Call) or term.function not in ("neg", "*", "/"):
        return None
    first = term.args[0] if term.function == "neg" else _negated(term.args[0])
    return first if first is None or term.function == "neg" else call(term.function, first, *term.args[1:])


def _factors_of(term: Expr, multiplies: bool = True) -> Iterator[Signed]:
    if isinstance(term, Call) and term.function in ("*", "/"):
        for place, part in enumerate(term.args):
            yield from _factors_of(part, multiplies == (term.function == "*" or not place))
    elif isinstance(term, Call) and term.function == "neg":
        yield call("neg", ONE), True
        yield from _factors_of(term.args[0], multiplies)
    elif term != ONE:
        yield term, multiplies


def _paired(ones: Sequence[Signed], others: Sequence[Signed], here: Situation) -> list[Pair]:
    if [sign for _, sign in ones] != [sign for _, sign in others]:
        return []
    return [
        Pair(one, other, here) if is_added else Pair(other, one, here, True)
        for (one, is_added), (other, _) in zip(ones, others, strict=True)
    ]


def _sum(parts: Sequence[Signed]) -> Expr:
    return joined("+", [part if is_added else call("neg", part) for part, is_added in parts] or [ZERO])


def _product(parts: Sequence[Signed]) -> Expr:
    top = joined("*", [part for part, multiplies in parts if multiplies] or [ONE])
    bottom = [part for part, multiplies in parts if not multiplies]
    return call("/", top, joined("*", bottom)) if bottom else top
