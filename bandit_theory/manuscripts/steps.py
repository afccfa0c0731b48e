"""A step of a manuscript, and the theorem or stretch of text that it stands in."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..findings.passages import Passage
from ..latex.directives import Directive
from ..latex.formulas.displays import WrittenStep
from ..latex.pieces import Display
from ..latex.prose.clause import Clause
from ..latex.prose.game import Game
from ..latex.source.tokens import Token
from ..latex.terms.readings import Reading
from ..notation.tree import Expr
from ..runtime.errors import InputError, Place
from .facts import ScopedFact


@dataclass(eq=False)
class StatedResult:
    """A theorem, a lemma or the like."""

    passage: Passage
    end: int = 0
    """The time at which its statement ends."""
    conditions: list[list[ScopedFact]] = field(default_factory=list)
    """For each clause of the statement that has some, the conditions that last only through that clause."""
    settings: list[ScopedFact] = field(default_factory=list)
    """What its statement assumes of the parameters, on which an unknown may depend without a word."""
    claims: list[ScopedFact] = field(default_factory=list)
    proof: list[ScopedFact] = field(default_factory=list)
    """What its proof claims."""
    choices: list[ScopedFact] = field(default_factory=list)
    """The values that its proof picks."""
    cites: list[str] = field(default_factory=list)
    """The labels that its proof refers to."""


@dataclass(frozen=True)
class Odds:
    level: str
    """As printed. Empty for "with high probability"."""
    clause: Clause
    """All that one clause claims holds on one event."""


@dataclass(frozen=True)
class Chance:
    statement: Expr
    """That the step's event has the stated probability."""
    is_plain: bool
    """The words allow no weaker reading, so it may be flagged."""


@dataclass(eq=False, kw_only=True)
class ProofStep:
    id: str
    token: Token
    """Its relation sign."""
    source: str
    time: int
    display: Display | None = None
    written: WrittenStep | None = None
    readings: tuple[Reading, ...] = ()
    error: InputError | None = None
    """Why it has no reading."""
    trust: Directive | None = None
    cites: tuple[str, ...] = ()
    reasons: tuple[ScopedFact, ...] = ()
    """What its sentence gives after "since" or "using"."""
    is_reason: bool = False
    margin: tuple[ScopedFact, ...] = ()
    """The conditions that its display puts on it."""
    odds: Odds | None = None
    """If it is claimed with some probability."""
    chance: Chance | None = None
    since: int = 0
    """When its theorem or proof began. 0 in the running text."""
    words: str = ""
    """Those of its clause."""
    hedge: str = ""
    """Words that keep it from being flagged."""
    previous: ProofStep | None = None
    """The link before it in its chain."""
    result: StatedResult | None = None
    is_statement: bool = False
    """It stands in the statement of `result`, and not in its proof."""
    game: Game = field(default_factory=Game)
    """As the text has given it so far."""

    @property
    def place(self) -> Place:
        return self.token.place

    @property
    def is_marked(self) -> bool:
        return self.display is not None and self.display.checked
