"""The seam between techniques and the search: a technique reduces a goal to other goals."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from .context import ScalarContext
from .facts import Fact, Sign
from .polynomials import expand
from .terms import Term, ordered, show, symbols


@dataclass(frozen=True)
class Goal:
    """The fact holds at every point of the context where its term is defined.

    With the sign ANY the term is a sum or an integral, and the goal is that it converges.
    """

    fact: Fact
    context: ScalarContext
    spelling: Term | None = field(default=None, compare=False)
    """The term before its normal form was taken. It may be defined at fewer points."""

    @property
    def written(self) -> Term:
        return self.term if self.spelling is None else self.spelling

    @property
    def term(self) -> Term:
        return self.fact.term

    @property
    def sign(self) -> Sign:
        return self.fact.sign

    @property
    def variables(self) -> list[Term]:
        return ordered(symbols(self.term))

    @cached_property
    def polynomial(self) -> Term:
        """A term that meets the goal exactly where this one does, multiplied out and free of denominators."""
        return expand(self.context.core(self.fact).term)

    def about(self, term: Term, context: ScalarContext | None = None) -> Goal:
        """The same relation for another term."""
        return Goal(Fact(term, self.sign), context or self.context)

    def __str__(self) -> str:
        return f"{show(self.term)} converges" if self.sign == Sign.ANY else str(self.fact)


@dataclass(frozen=True)
class Reduction:
    """The goal follows if all the premises do. `reason` is a template that `about` fills."""

    reason: str
    about: tuple[Term | Fact, ...] = ()
    premises: Sequence[Goal] = ()
    conditions: Sequence[Goal] = ()
    """More premises, which say that something is defined or smooth. A proof shows only the hard ones."""
    final: bool = False
    """Nothing is lost by this step, so no other is worth trying."""
    extra_cost: int = 0
    """Puts off a long shot."""

    def __str__(self) -> str:
        return self.reason.format(
            *(str(part) if isinstance(part, Fact) else show(part) for part in self.about)
        )


@dataclass(frozen=True)
class Technique:
    """Techniques are tried in order of `rank`. The costs along a branch of a proof are limited.

    `effort` is what one try takes from the search's budget, about in hundredths of a second.
    """

    name: str
    reduce: Callable[[Goal], Iterator[Reduction]]
    rank: int
    cost: int
    effort: int = 0
    waits_for_sums: bool = False
    """Not tried until every sum and integral has been replaced."""
    signs: tuple[Sign, ...] = (Sign.POSITIVE, Sign.NON_NEGATIVE, Sign.ZERO, Sign.NON_ZERO)


INEQUALITIES = (Sign.POSITIVE, Sign.NON_NEGATIVE)
RELATIONS = (*INEQUALITIES, Sign.ZERO)
