"""Determinants and traces, as terms in numbers."""

from __future__ import annotations

from dataclasses import replace
from itertools import permutations
from typing import TYPE_CHECKING

from ...findings.finding import Premise, Trust
from ...notation.tree import Expr, Linear, LinearOperation, call, joined, number
from ..models.symbols import name_of
from .definiteness import Grade
from .shapes import Shape
from .words import Letter, Summand, Word, WordSum, merged, outer_factor, product, transposed

if TYPE_CHECKING:
    from .translator import Translator

RANK_ONE = Premise(
    Trust.LEMMA, "det(V + w*x*transpose(x)) == det(V)*(1 + w*norm(x, V**-1)**2), for a definite V and w >= 0"
)
ANY_RANK_ONE = Premise(
    Trust.LEMMA, "det(V + x*transpose(y)) == det(V)*(1 + inner(y, V**-1*x)), for a definite V"
)
SYLVESTER = Premise(Trust.LEMMA, "Sylvester's identity: det(I + A*B) == det(I + B*A)")


def determinant(translator: Translator, matrix: WordSum) -> Expr:
    def is_square(letter: Letter) -> bool:
        name, shapes = name_of(letter.base), translator.shapes
        is_declared = name in shapes.dimensions and name not in shapes.rectangular
        return letter.is_symmetric or (is_declared and not letter.is_vector)

    match matrix.summands:
        case [(Summand((), (), ()), 1)]:
            return number(1)
        case [(Summand(word, factors, ()), amount)] if factors or amount != 1:
            unit = WordSum.single(Shape.SQUARE, word)
            scale = call("**", product(amount, list(factors)), translator.dimension(unit.written))
            return call("*", scale, determinant(translator, unit)) if word else scale
        case [(Summand(word, (), ()), 1)] if all(map(is_square, word)) and word[0].base != matrix.written:
            powers = [(determinant(translator, translator.form(each.base)), each.power) for each in word]
            return joined("*", [own if k == 1 else call("**", own, number(k)) for own, k in powers])
        case [(Summand((), (), ()), 1) as one, (other, amount)] | [
            (other, amount),
            (Summand((), (), ()), 1) as one,
        ] if not other.sums and all(map(is_square, other.word)) and _turned(other.word) != other.word:
            translator.used.append(SYLVESTER)
            matrix = WordSum.of(Shape.SQUARE, [one, (replace(other, word=_turned(other.word)), amount)])
    if split := rank_one(translator, matrix):
        translator.used.append(RANK_ONE)
        rest, vector, weighted = split
        lever = translator.times(translator.form(call("**", rest.written, number(-1))), vector)
        gain = translator.times(weighted.transposed, lever)
        return call("*", determinant(translator, rest), call("+", number(1), gain.written))
    for update, base in permutations(matrix.summands) if len(matrix.summands) == 2 else ():
        rest, change = WordSum(Shape.SQUARE, (base,)), WordSum(Shape.SQUARE, (update,))
        is_outer = any(letter.is_vector for letter in update[0].word) and not update[0].sums
        if is_outer and translator.definiteness.of(rest) == Grade.DEFINITE:
            translator.used.append(ANY_RANK_ONE)
            relative = translator.times(translator.form(call("**", rest.written, number(-1))), change)
            return call("*", determinant(translator, rest), call("+", number(1), trace(translator, relative)))
    translator.terms[Linear(LinearOperation.DETERMINANT, (matrix.written,)), translator.scope] = None
    return translator.atoms.named("(det {})", matrix.written)


def trace(translator: Translator, matrix: WordSum) -> Expr:
    """It is linear, and the same for each rotation of a product."""
    terms = []
    for summand, amount in matrix.summands:
        word = summand.word
        if rows := [at for at, each in enumerate(word) if each.is_vector and each.is_transposed]:
            values = translator.collapsed(word[rows[0] :] + word[: rows[0]], summand.sums)[1]
        elif turned := _turned(word):
            written = WordSum.single(Shape.SQUARE, turned).written
            values = [translator.atoms.named("(trace {})", written)]
            if not summand.sums:
                translator.terms[Linear(LinearOperation.TRACE, (written,)), translator.scope] = None
        else:
            values = [translator.dimension(matrix.written)]
        terms.append(summand.under_sums(product(amount, [*summand.factors, *values])))
    return joined("+", terms or [number(0)])


def _turned(word: Word) -> Word:
    """One choice among the rotations of the word and of its transpose."""
    turns = [merged(each[at:] + each[:at]) for each in (word, transposed(word)) for at in range(len(word))]
    return min(turns, key=lambda turn: (len(turn), repr(turn)), default=())


def rank_one(translator: Translator, matrix: WordSum) -> tuple[WordSum, WordSum, WordSum] | None:
    """V, x and w·x, if the matrix is V + w·x·xᵀ with V definite and w >= 0."""
    for place, (summand, amount) in enumerate(matrix.summands):
        vector = outer_factor(summand.word)
        rest = WordSum(Shape.SQUARE, matrix.summands[:place] + matrix.summands[place + 1 :])
        if not vector or summand.sums or len(rest.summands) != 1:
            continue
        update = WordSum(Shape.SQUARE, ((summand, amount),))
        if translator.definiteness.of(update) and translator.definiteness.of(rest) == Grade.DEFINITE:
            weighted = WordSum(Shape.COLUMN, ((replace(summand, word=vector), amount),))
            return rest, WordSum.single(Shape.COLUMN, vector), weighted
    return None
