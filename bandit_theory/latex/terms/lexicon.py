"""What is known of the names in a formula: from directives and hypotheses, and from how a paper uses them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...notation.names import core_of
from ...notation.tree import Expr, Indexed, Variable
from ...notation.typeset import name_latex
from ..formulas.items import Item


class Family(NamedTuple):
    r"""The symbols that share a letter and accents: `N_a` and `N_1` are of one family, but not `N`."""

    core: str
    has_subscript: bool = False


class Entries(NamedTuple):
    """How a vector's entries are written: with which letter, and whether as x_t(a), x_{t,a} or x_{a,t}."""

    letter: str
    is_argument: bool
    is_first: bool = False


def spelling(symbol: Expr) -> str:
    if isinstance(symbol, Variable):
        return symbol.latex or name_latex(symbol.name)
    return symbol.name if isinstance(symbol, Indexed) else ""


def family_of(symbol: Expr) -> Family:
    latex = spelling(symbol)
    return Family(core_of(latex), "_" in latex)


def _families(symbols: Iterable[Expr]) -> frozenset[Family]:
    return frozenset(map(family_of, symbols))


@dataclass
class Usage:
    """How a whole paper uses each family. A long one may use a family in several ways."""

    applied: set[Family] = field(default_factory=set)
    """As in `f(x)`, where a factor would need no bracket."""
    bare: set[Family] = field(default_factory=set)
    """In a calculation, with no bracket after it."""
    numbers: set[Family] = field(default_factory=set)
    """Compared with a number, or taken from an interval."""
    superscripted: set[str] = field(default_factory=set)
    r"""The cores with a letter above that is no power, as in `\mu^{k^*}` and `N^j(t)`."""
    defined_above: set[Family] = field(default_factory=set)
    """Given a value with a letter above, as in `N_t^k := ...`. Nobody defines a power."""
    numbered: set[str] = field(default_factory=set)
    """The cores with a 1 above."""
    starred: set[str] = field(default_factory=set)
    sequences: set[str] = field(default_factory=set)
    """The cores with a superscript such as `^{(i)}`."""
    unindexed: set[str] = field(default_factory=set)
    """The cores whose only subscripts in a whole paper are numbers, which are then parts of names."""
    indices: set[str] = field(default_factory=set)
    """The letters under a sum, a maximum or the like."""
    elements: set[Family] = field(default_factory=set)
    r"""Put in a set, as in `e \in M`."""
    sets: set[Family] = field(default_factory=set)
    events: set[Family] = field(default_factory=set)
    vectors: set[Family] = field(default_factory=set)
    """Vectors or matrices."""
    entries: dict[Family, Entries] = field(default_factory=dict)
    limits: dict[str, dict[str, Item]] = field(default_factory=dict)
    """For each index, the counts such as K and T up to which it is summed. Empty if that is in doubt."""
    rivalled: set[str] = field(default_factory=set)
    """The indices that may count coordinates as well as arms."""
    from_zero: set[str] = field(default_factory=set)
    """The indices that somewhere start at 0."""
    only_from_zero: set[str] = field(default_factory=set)
    """Those that nowhere start at 1."""
    has_only_kl: bool = False
    """It speaks of the KL divergence, and of no other distance between laws."""
    other_distances: set[str] = field(default_factory=set)
    """Which of d, D, kl and KL the text describes as something other than a KL divergence."""
    not_bernoulli: set[str] = field(default_factory=set)
    """Those, and the ones that it takes between laws of another kind."""


@dataclass(frozen=True)
class Lexicon:
    """The first four fields are what is declared, which prevails over usage."""

    functions: Collection[Expr] = ()
    r"""`N_a` covers `N_i` and `N_1`. `\mu^k` says that the superscript is an index."""
    scalars: Collection[Expr] = ()
    """The symbols known to be numbers, so that a bracket after one is a factor."""
    events: Collection[Expr] = ()
    vectors: Collection[Expr] = ()
    usage: Usage = field(default_factory=Usage)
    is_generous: bool = False
    r"""Also give what strict print excludes but authors mean, as the whole of `\sum_t x_t - c` summed."""
    names: dict[str, str] = field(default_factory=dict)
    r"""The spelling that each plain name stands for, so that `\mu^*` and `\mu_*` stay apart."""

    @cached_property
    def _functions(self) -> frozenset[Family]:
        return _families(self.functions)

    @cached_property
    def _scalars(self) -> frozenset[Family]:
        return _families(self.scalars)

    @cached_property
    def _events(self) -> frozenset[Family]:
        return _families(self.events)

    @cached_property
    def _vectors(self) -> frozenset[Family]:
        return _families(self.vectors)

    def is_function(self, family: Family) -> bool:
        is_covered = Family(family.core) in self._functions and family not in self._scalars
        return family in self._functions or is_covered

    def is_scalar(self, family: Family) -> bool:
        return family in self._scalars and family not in self._vectors

    def is_number(self, family: Family) -> bool:
        return self.is_scalar(family) or (family in self.usage.numbers and not self.is_vector(family))

    def is_event(self, family: Family) -> bool:
        return family in self._events or (family in self.usage.events and family not in self._scalars)

    def is_set(self, family: Family) -> bool:
        is_used_so = family in self.usage.sets or family.core.startswith(("\\mathcal", "\\mathscr"))
        return self.is_event(family) or (is_used_so and family not in self._scalars)

    def is_vector(self, family: Family) -> bool:
        return family in self._vectors or (family in self.usage.vectors and family not in self._scalars)

    def has_upper_index(self, core: str) -> bool:
        return any(family_of(name).core == core and "^{#" in spelling(name) for name in self.functions)

    def variable(self, name: str, latex: str) -> Variable:
        while self.names.setdefault(name, latex) != latex or name in ("E", "pi", "oo"):
            name += "_"
        return Variable(name, latex)
