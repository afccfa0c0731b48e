"""A normal form for vectors and matrices: a sum of products in order, each with a scalar coefficient."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from ...notation.text import to_text
from ...notation.tree import (
    Binder,
    Expr,
    Linear,
    LinearOperation,
    Over,
    Variable,
    call,
    children,
    joined,
    map_children,
    number,
    substitute,
    variables,
)
from .shapes import Shape

IDENTITY = Linear(LinearOperation.IDENTITY, ())


class Untranslatable(Exception):
    """The shapes do not fit, or a matrix is not known to be as the term needs it."""


@dataclass(frozen=True)
class Letter:
    """A vector, or a power of a matrix. Only a definite matrix has a power other than 1."""

    base: Expr
    is_vector: bool
    is_symmetric: bool = False
    is_transposed: bool = False
    power: Fraction = Fraction(1)

    @property
    def transposed(self) -> Letter:
        return self if self.is_symmetric else replace(self, is_transposed=not self.is_transposed)

    @property
    def written(self) -> Expr:
        term = self.base if self.power == 1 else call("**", self.base, number(self.power))
        return Linear(LinearOperation.TRANSPOSE, (term,)) if self.is_transposed else term


Word = tuple[Letter, ...]
"""The empty word is the identity matrix, or the number 1."""


@dataclass(frozen=True)
class Summand:
    """factors · word, under finite sums whose own bodies are of no account."""

    word: Word = ()
    factors: tuple[Expr, ...] = ()
    sums: tuple[Binder | Over, ...] = ()

    def under_sums(self, body: Expr) -> Expr:
        for outer in reversed(self.sums):
            body = replace(outer, body=body)
        return body

    @property
    def names(self) -> set[str]:
        terms = (*self.factors, *(letter.base for letter in self.word))
        ranges = (part for outer in self.sums for part in children(outer))
        return {*variables(*terms, *ranges), *(outer.variable for outer in self.sums)}

    def apart_from(self, names: set[str]) -> Summand:
        """With none of those names as the index of a sum."""
        summand = self
        for place, outer in enumerate(self.sums):
            fresh = outer.variable
            while fresh in names or (fresh != outer.variable and fresh in summand.names):
                fresh += "_"
            if fresh != outer.variable:
                summand = summand._renamed(place, fresh)
        return summand

    def _renamed(self, place: int, fresh: str) -> Summand:
        outer = self.sums[place]
        change = {outer.variable: Variable(fresh)}
        own = replace(outer, variable=fresh)
        if isinstance(own, Over):
            own = replace(own, conditions=tuple(substitute(each, change) for each in own.conditions))
        inner = [substitute(each, change) for each in self.sums[place + 1 :]]
        return Summand(
            tuple(replace(letter, base=substitute(letter.base, change)) for letter in self.word),
            tuple(substitute(factor, change) for factor in self.factors),
            (*self.sums[:place], own, *(each for each in inner if isinstance(each, Binder | Over))),
        )


@dataclass(frozen=True)
class WordSum:
    shape: Shape
    summands: tuple[tuple[Summand, Fraction], ...]

    @staticmethod
    def of(shape: Shape, summands: Iterable[tuple[Summand, Fraction]]) -> WordSum:
        totals: dict[Summand, Fraction] = defaultdict(Fraction)
        for summand, amount in summands:
            totals[replace(summand, factors=tuple(sorted(summand.factors, key=to_text)))] += amount
        kept = [(summand, amount) for summand, amount in totals.items() if amount]
        return WordSum(shape, tuple(sorted(kept, key=lambda pair: repr(pair[0]))))

    @staticmethod
    def single(shape: Shape, word: Word) -> WordSum:
        return WordSum(shape, ((Summand(word), Fraction(1)),))

    @property
    def word(self) -> Word | None:
        """Its one product, if it is no more than that."""
        match self.summands:
            case [(Summand(word, (), ()), 1)]:
                return word
        return None

    @property
    def coefficients(self) -> dict[Summand, Expr]:
        """Of each product under its sums."""
        totals: dict[Summand, list[Expr]] = defaultdict(list)
        for summand, amount in self.summands:
            totals[replace(summand, factors=())].append(product(amount, list(summand.factors)))
        return {summand: joined("+", terms) for summand, terms in totals.items()}

    @property
    def factored(self) -> tuple[Word, WordSum]:
        """A and x, for the longest product of matrices A such that this vector is A·x."""
        bound = {outer.variable for summand, _ in self.summands for outer in summand.sums}
        lever = []
        for letters in zip(*(summand.word for summand, _ in self.summands), strict=False):
            if len(set(letters)) > 1 or letters[0].is_vector or bound & set(variables(letters[0].base)):
                break
            lever.append(letters[0])
        rest = ((replace(each, word=each.word[len(lever) :]), amount) for each, amount in self.summands)
        return tuple(lever), WordSum.of(self.shape, rest)

    def plus(self, other: WordSum, sign: int = 1) -> WordSum:
        return WordSum.of(
            self.shape, (*self.summands, *((each, sign * amount) for each, amount in other.summands))
        )

    @property
    def transposed(self) -> WordSum:
        shape = {Shape.COLUMN: Shape.ROW, Shape.ROW: Shape.COLUMN}.get(self.shape, self.shape)
        return WordSum.of(
            shape, ((replace(each, word=transposed(each.word)), amount) for each, amount in self.summands)
        )

    @property
    def written(self) -> Expr:
        terms = []
        for summand, amount in self.summands:
            letters = [letter.written for letter in summand.word] or [IDENTITY] * (self.shape == Shape.SQUARE)
            terms.append(summand.under_sums(product(amount, [*summand.factors, *letters])))
        return joined("+", terms or [number(0)])


def product(amount: Fraction, factors: list[Expr]) -> Expr:
    term = joined("*", [number(abs(amount))] * (abs(amount) != 1 or not factors) + factors)
    return term if amount > 0 else call("neg", term)


def transposed(word: Word) -> Word:
    return tuple(letter.transposed for letter in reversed(word))


def merged(word: Word) -> Word:
    """With neighbouring powers of one symmetric matrix multiplied out."""
    letters: list[Letter] = []
    for letter in word:
        if letters and letter.is_symmetric and letters[-1].is_symmetric and letters[-1].base == letter.base:
            letter = replace(letter, power=letter.power + letters.pop().power)
        letters += [letter] if letter.power else []
    return tuple(letters)


def replaced(term: Expr, old: Expr, new: Expr) -> Expr:
    """Except under a sum whose index is a variable of either."""
    if isinstance(term, Binder | Over) and term.variable in variables(old, new):
        return term
    return new if term == old else map_children(term, lambda child: replaced(child, old, new))


def outer_factor(word: Word) -> Word | None:
    """The u for which the word is u·uᵀ, where u is a vector."""
    half = word[: len(word) // 2]
    is_outer = half and half[-1].is_vector and not half[-1].is_transposed and word == half + transposed(half)
    return half if is_outer else None
