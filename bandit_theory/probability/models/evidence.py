"""What models show of a step, as plain data that can cross from the worker."""

from __future__ import annotations

from dataclasses import dataclass

from ...notation.tree import Expr
from ..context import Entry
from .edits import Edit

QUICK_WORK, DEEP_WORK = 60_000, 400_000
"""In evaluated nodes, of which a second has some 250,000."""


@dataclass(frozen=True)
class Counterexample:
    witness: dict[str, str]
    """A random variable has a list: its value at each outcome, whose probabilities are under "chances"."""
    link: Expr
    """The part of the step that fails."""
    left: str = ""
    right: str = ""
    outcome: int | None = None
    """Where it fails, from 1, if the step is about single outcomes."""
    undefined: str = ""
    doubts: tuple[str, ...] = ()
    """If there is any, it refutes nothing."""


@dataclass(frozen=True)
class Test:
    counterexample: Counterexample | None = None
    models: int = 0
    """How many met the context and gave the step a value."""
    could_fail: bool = False
    """The sides moved from model to model, so the step was put to the test."""


@dataclass(frozen=True)
class Miscopy:
    left: Expr
    right: Expr
    fix: Edit
    """It gives the right side the left side's term."""


@dataclass(frozen=True)
class Examination:
    test: Test
    met: tuple[Entry, ...] = ()
    """The entries that the models meet."""
    dropped: tuple[Entry, ...] = ()
    """Entries that bear on the step, but that no model was found for."""
    is_ordinary: bool = False
    """The counterexample has only ordinary values."""
    fixes: tuple[Edit, ...] = ()
    """Edits of the link that fails, with which no model breaks it."""
    passing: tuple[Edit, ...] = ()
    """Those that the first few models let through, whatever their slack."""
    miscopy: Miscopy | None = None
    never_holds: bool = False
    """It fails at nearly all values, so that no hypothesis is likely to save it."""
    slack: float = 0
    """How loose the first fix is at its tightest, as a share of what it changes."""
    missing: Expr | None = None
    """A usual hypothesis with which no model breaks it."""
    is_news: bool = False
    leans_on_facts: bool = False
    """The first fix holds only by facts of the context, beyond its definitions and ranges."""


@dataclass(frozen=True)
class Neighbour:
    """A bound that is one edit from a step's, and is proved."""

    fix: Edit
    used: tuple[Entry, ...]
    failure: Counterexample
    """Of the step, in a model of all that the proof uses."""
