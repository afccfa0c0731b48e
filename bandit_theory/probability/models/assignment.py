"""The numbers that make up a model. Each is drawn when it is first read, so any index may be asked for."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from random import Random

from ...notation.names import plain_name
from .theory import Theory

Index = int | float
Cell = tuple[str, tuple[Index, ...], tuple[int, ...]]
"""A symbol's name, its indices, and a part: the face of its coin, then a matrix's row and column."""

CHANCE, RANGE, DIMENSION, MEMBERSHIP = "chance of ", "number of arms ", "dimension ", "member of "
JUMP, SCALE = "jump of ", "scale of "
"""The cells of no symbol have names that start so."""
SHARED: tuple[str, tuple[Index, ...]] = ("", ())
"""The coin of all random symbols that have none of their own."""

_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "!=": operator.ne}


def _fractions(text: str) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, text.split()))


_BITS = _fractions("0 1")
_CHANCES = _fractions("1/2 1/2 1/4 3/4 1/3 1/10 1/10 1/100 9/10 1/1000")
_RARE = _fractions("1/20 1/100 1/1000") * 10
_POSITIVE = _fractions("1 2 1/2 3 1/4 1/10 3/2 5 3/4 10 1/20 9/10")
_EXTREME = _fractions("1 1/100 100")
_NOT_POSITIVE = _fractions("0 0 -1 -1 -2 -1/2 -5")
_ENTRIES = _fractions("0 0 1 1 -1 2 1/2 -1/2 -2 3")
_COUNTS = _fractions("5 10 20 30 100 1000 10000 1000000")
_INTEGERS = _fractions("0 1 1 2 2 3 3 4 -1")
_ARMS = _fractions("2 3 5 10 20")
_SMALL = {
    **dict.fromkeys(("gamma", "p", "q"), _fractions("1/2 3/4 9/10 1/4")),
    "delta": _fractions("1/10 1/20 1/100 1/1000"),
    **dict.fromkeys(("Delta", "epsilon", "varepsilon", "eta"), _fractions("1/2 1/4 1/10 1/20 3/4 1/100")),
}
"""What these letters stand for in the field is small. Other ordinary values are merely positive."""


class Pattern(Enum):
    """How the members of a family start out, before the search changes them."""

    SCATTERED = auto()
    EQUAL = auto()
    RISING = auto()
    FALLING = auto()


class Latitude(Enum):
    """Which values a symbol may take, where the context leaves that open."""

    ANY = auto()
    POSITIVE = auto()
    """Of any size, but no zeros, no negatives and no count of 1."""
    ORDINARY = auto()
    """Only values that no author would have meant to leave out."""


@dataclass(frozen=True)
class Style:
    latitude: Latitude = Latitude.ANY
    sizes: tuple[int, ...] = (2, 3)
    """For the limits of sums."""
    faces: int = 2
    pattern: Pattern = Pattern.SCATTERED
    has_null_outcomes: bool = False
    is_tight: bool = False
    """Each matrix that the semidefinite order bounds equals its bound."""


class Assignment(dict[Cell, Fraction]):
    def __init__(self, theory: Theory, style: Style, chance: Random) -> None:
        super().__init__()
        self.theory, self.style, self.chance = theory, style, chance
        self._choices: dict[tuple[str, bool], Sequence[Fraction]] = {}
        self._firsts: dict[object, Fraction] = {}

    def __missing__(self, cell: Cell) -> Fraction:
        name, indices, part = cell
        value, pattern = self.chance.choice(self.choices(cell)), self.style.pattern
        if indices and name.startswith(JUMP):
            value = Fraction(int(sum(indices)) % 3)  # Rare events that do not overlap test a union bound.
        elif indices and pattern != Pattern.SCATTERED:
            first = self._firsts.setdefault((name, part), value)
            rate = Fraction(2) ** ((pattern == Pattern.RISING) - (pattern == Pattern.FALLING))
            scaled = first * rate ** int(max(0, min(indices[-1], 40)))
            value = scaled if self.admits(cell, scaled) and not self.is_discrete(name) else first
        self[cell] = value
        return value

    def copied(self) -> Assignment:
        twin = Assignment(self.theory, self.style, self.chance)
        twin.update(self)
        twin._choices, twin._firsts = self._choices, self._firsts
        return twin

    def is_discrete(self, name: str) -> bool:
        return self._is_bit(name) or name in self.theory.signature.integers or name in (RANGE, DIMENSION)

    def admits(self, cell: Cell, value: Fraction) -> bool:
        name, signature = cell[0], self.theory.signature
        if name.startswith(CHANCE):
            return 0 < value < 1 or (value == 0 and self.style.has_null_outcomes)
        if (
            self._is_bit(name)
            or name in (RANGE, DIMENSION, *signature.dimensions)
            or name.startswith((JUMP, SCALE))
        ):
            return value in self.choices(cell)
        if value.denominator != 1 and name in signature.integers:
            return False
        # The arms of a sum with no limits are 1, 2, and perhaps more. Every label must be one of them.
        if signature.has_open_range and name in signature.labels and value not in (1, 2):
            return False
        if signature.has_open_range and name == "K" and value < 2:
            return False
        return all(_COMPARE[sign](value, bound) for sign, bound in self.theory.bounds.get(name, ()))

    def is_usual(self, cell: Cell, value: Fraction) -> bool:
        """Whether the search may go there merely to break the step."""
        choices, latitude = self.choices(cell), self.style.latitude
        if cell[0] in self.theory.signature.sizes or latitude == Latitude.ORDINARY:
            return min(choices) <= value <= max(choices) + 2 * (latitude != Latitude.ORDINARY)
        return latitude == Latitude.ANY or value > self.is_discrete(cell[0]) or value >= min(choices)

    def choices(self, cell: Cell) -> Sequence[Fraction]:
        name, _, part = cell
        key = (name, len(part) == 3 and part[1] == part[2])
        if key not in self._choices:
            self._choices[key] = kind = self._of_its_kind(*key)
            if name in self.theory.bounds or name in self.theory.signature.labels or name == "K":
                ends = sorted(bound for _, bound in self.theory.bounds.get(name, ()))
                near = [end + step for end in ends for step in (0, 1, -1, 2)] + [2 * end for end in ends]
                inner = [ends[0] + (ends[-1] - ends[0]) * Fraction(k, 4) for k in (1, 2, 3)] if ends else []
                fitting = [value for value in kind if self.admits(cell, value)]
                edges = [value for value in dict.fromkeys((*inner, *near)) if self.admits(cell, value)]
                self._choices[key] = fitting + edges if len(fitting) < 2 else fitting
                if self.style.latitude == Latitude.ANY and name not in self.theory.signature.sizes:
                    self._choices[key] = fitting + edges
                self._choices[key] = self._choices[key] or kind
        return self._choices[key]

    def _is_bit(self, name: str) -> bool:
        signature = self.theory.signature
        return name in signature.events or name in self.theory.laws.binary or name.startswith(MEMBERSHIP)

    def _of_its_kind(self, name: str, is_diagonal: bool) -> Sequence[Fraction]:
        signature, latitude = self.theory.signature, self.style.latitude
        if name.startswith(CHANCE):
            return (
                _CHANCES + _RARE * bool(self.theory.laws.built) + _BITS[:1] * 3 * self.style.has_null_outcomes
            )
        if self._is_bit(name) or name in signature.algebras:
            return _BITS
        if name.startswith(SCALE):
            return _fractions("1 -1 1 -1 1 -1 1/2")
        if name.startswith(JUMP):
            return _fractions("0 1 2")
        if name == DIMENSION or name in signature.dimensions:
            return _fractions("2 2 2 3")
        if name in signature.shapes.of_name:
            return _POSITIVE if is_diagonal and name in signature.symmetric else _ENTRIES
        if name == RANGE or name in signature.sizes:
            return [Fraction(size) for size in self.style.sizes if size > 1 or name != RANGE] or _fractions(
                "2"
            )
        if name in signature.labels:
            return _fractions("1 2 3" if latitude == Latitude.ANY else "1 2")
        if name in signature.indices:
            return _fractions("1 2 3 4" if latitude == Latitude.ANY else "2 3 5 10")
        if latitude == Latitude.ORDINARY and name == "K":
            return _ARMS
        if name in signature.integers:
            return _COUNTS + {Latitude.ANY: _INTEGERS, Latitude.POSITIVE: _fractions("2 3")}.get(latitude, ())
        if latitude == Latitude.ORDINARY:
            return _SMALL.get(plain_name(name).partition("_")[0], _POSITIVE)
        return _POSITIVE + _EXTREME + _NOT_POSITIVE * (latitude == Latitude.ANY)
