"""The range of a bound variable."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count

from ...notation.tree import (
    INTEGERS,
    REALS,
    Aggregate,
    Expr,
    Member,
    Opaque,
    Over,
    Relation,
    Variable,
    substitute,
)
from .polynomials import Unworkable
from .shapes import OWN, free_names

ARMS = Opaque("arms", ())
ROUNDS = Opaque("rounds", ())
"""What an index with no stated range runs over: a fixed set of integers, finite and not empty."""
TIME_LETTERS = ("t", "s", "n", "tau", "r", "m", "u", "h")
"""With no range, such an index runs over the rounds, and any other over the arms."""


@dataclass(frozen=True)
class Span:
    """The members of a collection, which for the integers may be cut off at real ends."""

    collection: Expr
    low: Expr | None = None
    high: Expr | None = None

    @staticmethod
    def of(node: Over) -> Span:
        """The span of an aggregate in normal form."""
        member, *rest = node.conditions or (None,)
        if not isinstance(member, Member):  # As in a union that only names a set, and is kept as written.
            raise Unworkable
        index = Variable(node.variable)
        ends = [end for end in rest if isinstance(end, Relation) and end.operator == "<="]
        low = next((end.left for end in ends if end.right == index), None)
        return Span(member.collection, low, next((end.right for end in ends if end.left == index), None))

    @property
    def ends(self) -> tuple[Expr, Expr] | None:
        return None if self.low is None or self.high is None else (self.low, self.high)

    @property
    def is_finite(self) -> bool:
        """A set that a symbol names is taken to be finite."""
        return self.ends is not None or self.collection not in (INTEGERS, REALS)

    @property
    def is_whole(self) -> bool:
        return self.collection in (INTEGERS, ARMS, ROUNDS)

    @property
    def terms(self) -> tuple[Expr, ...]:
        return tuple(part for part in (self.collection, self.low, self.high) if part is not None)

    def index(self, label: object) -> Variable:
        return Variable(f"{OWN}{'n' if self.is_whole else 'r' if self.collection == REALS else 's'}{label}")

    def fresh_index(self, *terms: Expr) -> Variable:
        taken = {name for term in (*terms, *self.terms) for name in free_names(term)}
        return next(index for place in count() if (index := self.index(f"f{place}")).name not in taken)

    def conditions(self, element: Expr) -> tuple[Expr, ...]:
        lower = [] if self.low is None else [Relation(self.low, "<=", element)]
        upper = [] if self.high is None else [Relation(element, "<=", self.high)]
        return (Member(element, self.collection), *lower, *upper)

    def over(self, aggregate: Aggregate, body: Expr, index: Variable) -> Over:
        return Over(aggregate, body, index.name, self.conditions(index))

    def sum(self, body: Expr, index: Variable) -> Over:
        return self.over(Aggregate.SUM, body, index)


def filters_of(node: Over, element: Expr) -> list[Expr]:
    """The conditions of an aggregate in normal form that are not part of its span."""
    own = Span.of(node).conditions(Variable(node.variable))
    return [substitute(condition, {node.variable: element}) for condition in node.conditions[len(own) :]]
