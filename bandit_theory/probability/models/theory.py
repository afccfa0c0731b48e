"""A context as a model must meet it: formulas that give symbols their values, and requirements to check.

A formula only proposes a value. The equation that it was solved from stays a requirement.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from ...notation.sizes import exact_value
from ...notation.tree import (
    INTEGERS,
    Aggregate,
    Compound,
    Connective,
    Expr,
    Indexed,
    Linear,
    LinearOperation,
    Member,
    Number,
    Operator,
    Over,
    Relation,
    Variable,
    children,
    variables,
)
from ...notation.typed import conjuncts
from ..context import Declaration, Definition, Distribution, Entry, Unusable
from ..vectors.shapes import Shape
from .equations import Equations, Solved
from .laws import Laws
from .signature import Signature, Slot, is_discrete, nodes_of, only_picks
from .symbols import name_of, names_in

MIRRORED: dict[Operator, Operator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!=", "==": "=="}


@dataclass(frozen=True)
class Quantifier:
    """A "for all" over indices. `scope` holds its variable and its conditions."""

    scope: Over
    kinds: tuple[Slot, ...]
    is_whole: bool
    is_pointwise: bool
    """The variable only picks members of families, so values that meet it at one index meet it at any."""


@dataclass(frozen=True, eq=False)
class Requirement:
    event: Expr
    quantifiers: tuple[Quantifier, ...]
    entry: Entry


class Theory:
    def __init__(
        self, step: Expr, entries: Sequence[Entry], *, prefers_normal: bool = False, is_lenient: bool = False
    ) -> None:
        """With `prefers_normal`, a sub-Gaussian variable is normal; otherwise it takes two values.

        A lenient theory is held to "for all" only at the indices that are read. Its models refute nothing.
        """
        self.is_lenient = is_lenient
        self.step, self.entries = step, tuple(entries)
        self.laws = Laws(entries, prefers_normal=prefers_normal)
        stated = [(content, entry) for entry in entries for content in self.laws.spelled_out(entry)]
        self.signature = Signature([step, *(entry.content for entry in entries), *(c for c, _ in stated)])
        self.signature.random |= self.laws.separate
        self.equations = Equations(self.signature, reserved=self.laws.separate | set(self.laws.built))
        self.requirements: list[Requirement] = []
        self.dropped: list[Entry] = []
        self.bounds: dict[str, list[tuple[Operator, Fraction]]] = defaultdict(list)
        """The numbers that every member of a symbol is compared with."""
        self.edges: dict[str, Expr] = {}
        """A bound on each matrix in the semidefinite order. A step is often sharpest where they are equal,
        which changes to single entries seldom reach."""
        # A later definition replaces an earlier one, and definitions go before other equations.
        for content, entry in reversed(stated):
            if isinstance(content, Definition):
                self._define(content, entry)
        for content, entry in stated:
            if not isinstance(content, Definition | Declaration | Distribution | Unusable):
                self._require(content, (), entry)
        if (
            self.signature.shapes.of_name.get("I") == Shape.SQUARE
            and "I" not in self.signature.shapes.declared
        ):
            self.equations.solve(Variable("I"), Linear(LinearOperation.IDENTITY, ()), (), ())
        self.requirements.sort(key=lambda each: (len(each.quantifiers), len(list(nodes_of(each.event)))))

    @property
    def is_narrow(self) -> bool:
        """Whether its models have more independence, law or squareness than the context gives."""
        laws = self.laws
        if self.signature.shapes.rectangular:
            return True
        free = {name for name in names_in(self.step) & self.signature.random if not self.formulas(name)}
        normal = {name for name in free & set(laws.built) if laws.built[name].law in laws.as_normal}
        is_apart = laws.separate or (normal and (len(free) > 1 or children(laws.built[min(normal)].subject)))
        return laws.is_narrow or bool(is_apart and free - laws.separate)

    def drop(self, entry: Entry) -> None:
        self.dropped.append(entry)
        self.requirements = [each for each in self.requirements if each.entry is not entry]

    def formulas(self, name: str) -> Sequence[Solved]:
        return self.equations.solved.get(name, ())

    def _define(self, definition: Definition, entry: Entry) -> None:
        symbol, value = definition.symbol, definition.value
        parameters = variables(symbol) if isinstance(symbol, Indexed) else ()
        is_solved = self.equations.solve(symbol, value, parameters, ())
        if not (is_solved and self.equations.covers(symbol) and parameters):
            scopes = tuple(Over(Aggregate.FOR_ALL, symbol, name) for name in parameters)
            self._add(Relation(symbol, "==", value), scopes, entry)

    def _require(self, event: Expr, scopes: tuple[Over, ...], entry: Entry) -> None:
        for part in conjuncts(event):
            bound = [scope.variable for scope in scopes]
            if isinstance(part, Over) and part.aggregate == Aggregate.FOR_ALL and part.variable not in bound:
                self._require(part.body, (*scopes, part), entry)
                continue
            guards = tuple(
                part for scope in scopes for whole in scope.conditions for part in conjuncts(whole)
            )
            match part:
                case Relation(left, "==", right) | Compound(Connective.IFF, (left, right)):
                    self.equations.solve_either(left, right, tuple(bound), guards)
                case Relation(left, operator, right) if all(map(_is_usual_range, guards)):
                    self._note_bound(left, operator, right, bound)
                    self._note_bound(right, MIRRORED[operator], left, bound)
                case Linear(LinearOperation.SEMIDEFINITE, (left, right)) if not scopes:
                    self._note_edge(left, right)
                    self._note_edge(right, left)
            self._add(part, scopes, entry)

    def _note_edge(self, symbol: Expr, bound: Expr) -> None:
        is_circular = not names_in(bound).isdisjoint({name_of(symbol), *self.edges})
        if isinstance(symbol, Variable) and exact_value(bound) is None and not is_circular:
            self.edges.setdefault(symbol.name, bound)

    def _note_bound(self, symbol: Expr, operator: Operator, bound: Expr, every: Sequence[str]) -> None:
        is_general = all(isinstance(index, Variable) and index.name in every for index in children(symbol))
        name, value = name_of(symbol), exact_value(bound)
        if name and name not in every and is_general and value is not None:
            self.bounds[name].append((operator, value))

    def _add(self, event: Expr, scopes: Sequence[Over], entry: Entry) -> None:
        """Indices are quantified outside, to be instantiated. A real variable stays in the event."""
        guards = [part for scope in scopes for whole in scope.conditions for part in conjuncts(whole)]
        needed = set(variables(event))
        for _ in scopes:
            needed |= set(variables(*(guard for guard in guards if needed & set(variables(guard)))))
        quantifiers: list[Quantifier] = []
        for scope in reversed([scope for scope in scopes if scope.variable in needed]):
            whole = replace(scope, body=Compound(Connective.AND, (event, *guards)))
            members = [node for node in nodes_of(whole.body) if isinstance(node, Indexed)]
            slots = [
                (member.name, position)
                for member in members
                for position, index in enumerate(member.indices)
                if scope.variable in variables(index) and not isinstance(index, Indexed)
            ]
            if slots or is_discrete(whole):
                kinds = tuple(dict.fromkeys(map(self.signature.kind, slots)))
                is_pointwise = bool(slots) and (self.is_lenient or only_picks(scope.variable, event))
                quantifiers.insert(0, Quantifier(scope, kinds, is_discrete(whole), is_pointwise))
            else:
                own = tuple(guard for guard in guards if scope.variable in variables(guard))
                guards = [guard for guard in guards if guard not in own]
                event = Over(Aggregate.FOR_ALL, event, scope.variable, own)
        unused = {scope.variable for scope in scopes} - needed
        if guards := [guard for guard in guards if not unused & set(variables(guard))]:
            event = Compound(Connective.IMPLIES, (Compound(Connective.AND, tuple(guards)), event))
        self.requirements.append(Requirement(event, tuple(quantifiers), entry))


def _is_usual_range(guard: Expr) -> bool:
    """Whether it leaves out none of the indices that sums have."""
    match guard:
        case Member(_, collection):
            return collection == INTEGERS
        case Relation(Number(least), "<=", Variable()) | Relation(Variable(), ">=", Number(least)):
            return least <= 1
    return False
