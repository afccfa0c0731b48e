"""Everything that a manuscript assumes, defines or claims, and when each holds.

Time counts facts in the order of the source. A fact holds from its own time to the end of its span.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from itertools import takewhile
from types import MappingProxyType
from typing import TYPE_CHECKING

from ..findings.finding import Premise, Trust
from ..notation.names import letter_of
from ..notation.tree import INTEGERS, Expr, Indexed, Member, Variable
from ..notation.typeset import to_latex
from ..probability.context import Content, Declaration, Definition, Distribution, Unusable
from .symbols import Symbol, symbols_in, terms_of

if TYPE_CHECKING:
    from .steps import ProofStep

_STRETCH = 512


class TextSpan:
    """A stretch of the manuscript. It ends, at the latest, with the one that it lies in."""

    def __init__(self, outer: TextSpan | None = None) -> None:
        self.outer = outer
        self.end: float = outer.end if outer else math.inf
        self._inner: list[TextSpan] = []
        if outer:
            outer._inner.append(self)

    def close(self, time: int) -> None:
        if time < self.end:
            self.end = time
            for inner in self._inner:
                inner.close(time)

    def lies_in(self, other: TextSpan) -> bool:
        return self is other or (self.outer is not None and self.outer.lies_in(other))


class Nature(Enum):
    HYPOTHESIS = auto()
    QUANTIFIER = auto()
    """The range of a variable that the claims beside it hold for, whatever its value."""
    SUPPOSITION = auto()
    """It marks out a case, so all that is claimed in its span may depend on it."""
    CLAIM = auto()


@dataclass(eq=False, kw_only=True)
class ScopedFact:
    content: Content
    origin: Premise
    span: TextSpan
    nature: Nature = Nature.HYPOTHESIS
    subject: str = ""
    """The variable that it brings in, as "Fix a with Δ_a > 0" does a."""
    is_sure: bool = True
    """If not, the author may or may not mean it. It proves nothing, and a counterexample must meet it."""
    may_linger: bool = False
    """It is not sure, but a claim made in its span may well depend on it."""
    left_at: str = ""
    """The words after which something else may be meant in its place, so that no step on it is flagged."""
    is_pathwise: bool = False
    """It holds for some outcomes only, so it says nothing of a probability or an expectation."""
    is_particular: bool = False
    """Its subject is one that the text singles out, and not any in the range."""
    is_arbitrary: bool = False
    """A proof fixed its subject, which may be any in the range."""
    is_unconventional: bool = False
    """The text describes its symbol as something else than the letter usually stands for."""
    steps: tuple[ProofStep, ...] = ()
    """Those that claim it."""
    choices: tuple[str, ...] = ()
    """How its print was taken, if that has several readings."""
    floors: tuple[tuple[Expr, Fraction], ...] = ()
    """Of a definition, each index that it holds for only from some value on."""
    time: int = 0
    number: int = 0
    """Orders those of one time."""
    hidden: list[tuple[int, TextSpan]] = field(default_factory=list)
    """From when, and for how long, one of its symbols means something else."""

    @cached_property
    def symbols(self) -> MappingProxyType[str, Symbol]:
        return symbols_in(self.content)

    @cached_property
    def defines(self) -> str:
        symbol = self.content.symbol if isinstance(self.content, Definition) else None
        return getattr(symbol, "name", "")

    def holds(self, time: int) -> bool:
        if not self.time < time <= self.span.end:
            return False
        return not self.hidden or not any(start < time <= span.end for start, span in self.hidden)


class _Timeline:
    """Facts, sifted once for each stretch of time, so that a long thesis does not take quadratic time."""

    def __init__(self) -> None:
        self._facts: list[ScopedFact] = []
        self._sifted: dict[int, tuple[int, list[ScopedFact]]] = {}

    def append(self, fact: ScopedFact) -> None:
        self._facts.append(fact)

    def at(self, time: int) -> list[ScopedFact]:
        start = time - time % _STRETCH
        count, near = self._sifted.get(start, (0, []))
        near += (one for one in self._facts[count:] if one.time < start + _STRETCH and start <= one.span.end)
        self._sifted[start] = len(self._facts), near
        return [one for one in near if time <= one.span.end and one.holds(time)]


class Ledger:
    """The facts, found by the symbols that they speak of."""

    def __init__(self) -> None:
        self.now, self.last_claim = 1, 0
        self.facts: list[ScopedFact] = []
        self._assumed: dict[str, _Timeline] = defaultdict(_Timeline)
        self._claimed: dict[str, _Timeline] = defaultdict(_Timeline)
        self._definitions: dict[str, list[ScopedFact]] = defaultdict(list)
        self._repeats: dict[Content, list[ScopedFact]] = defaultdict(list)
        self._cases, self._directives = _Timeline(), _Timeline()

    def add(self, fact: ScopedFact) -> ScopedFact:
        fact.time = self.now
        self.now += 1
        self._repeats[fact.content].append(fact)
        if fact.nature == Nature.CLAIM:
            self.last_claim = fact.time
        if fact.defines:
            self._definitions[fact.defines].append(fact)
        if fact.nature == Nature.SUPPOSITION:
            self._cases.append(fact)
        if fact.origin.kind == Trust.DIRECTIVE:
            self._directives.append(fact)
        return self._indexed(fact)

    def repeat(self, fact: ScopedFact, span: TextSpan, *, is_sure: bool = True) -> ScopedFact:
        """Put a fact in force again, as a theorem's hypotheses are in its proof."""
        return self.add(replace(fact, span=span, hidden=[], is_sure=fact.is_sure and is_sure))

    def derive(self, fact: ScopedFact, content: Content, steps: tuple[ProofStep, ...]) -> ScopedFact:
        """Another claim with the same time, so under the same conditions."""
        return self._indexed(replace(fact, content=content, steps=steps, hidden=[]))

    def doubt(
        self, fact: ScopedFact, content: Content | None = None, span: TextSpan | None = None
    ) -> ScopedFact:
        """From now on, or to the end of a shorter `span`, the author may or may not mean it."""
        span = span if span and span.lies_in(fact.span) else fact.span
        self.hide(fact, span)
        may_linger = fact.may_linger or fact.nature == Nature.SUPPOSITION
        return self.repeat(
            replace(fact, content=content or fact.content, may_linger=may_linger), span, is_sure=False
        )

    def restate(self, definition: ScopedFact, equation: Expr) -> None:
        """From its start, so that nothing is ever written out by it."""
        self._definitions[definition.defines].remove(definition)
        definition.content = equation
        self._repeats[equation].append(definition)
        for derived in ("symbols", "defines"):
            vars(definition).pop(derived, None)

    def close(self, span: TextSpan) -> None:
        span.close(self.now)
        self.now += 1

    def hide(self, fact: ScopedFact, span: TextSpan, since: int | None = None) -> None:
        fact.hidden.append((self.now if since is None else since - 1, span))
        self.now += 1

    def still_holds(self, fact: ScopedFact, time: int) -> bool:
        """Itself, or a repetition of it. What was not read must be repeated word for word."""
        is_read = not isinstance(fact.content, Unusable)
        repeats = (
            one for one in self._repeats[fact.content] if is_read or one.origin.text == fact.origin.text
        )
        return fact.holds(time) or any(one.is_sure and one.holds(time) for one in repeats)

    def may_hold(self, fact: ScopedFact, time: int) -> bool:
        return any(one.holds(time) for one in self._repeats[fact.content])

    def assumed(self, symbols: Iterable[Symbol], time: int) -> list[ScopedFact]:
        """The hypotheses and definitions in force that speak of one of the symbols, oldest first."""
        return _in_force(self._assumed, symbols, time)

    def claimed(self, symbols: Iterable[Symbol], time: int) -> list[ScopedFact]:
        return _in_force(self._claimed, symbols, time)

    def since(self, time: int) -> list[ScopedFact]:
        """All that was entered from then on, whether or not it still holds."""
        return list(takewhile(lambda fact: fact.time >= time, reversed(self.facts)))[::-1]

    def definition(self, name: str, time: int) -> ScopedFact | None:
        return next((fact for fact in reversed(self._definitions.get(name, ())) if fact.holds(time)), None)

    def meanings(self, name: str, time: int) -> list[ScopedFact]:
        """The definitions of a letter, alone and as a function. A count n(a) may stand beside a horizon n."""
        applied = f"{to_latex(Variable(name))}(#"
        functions = [
            one for one in self._definitions if one.startswith(applied) and name not in tuple("KNTn")
        ]
        return [fact for one in (name, *functions) if (fact := self.definition(one, time))]

    def definitions_under(self, symbols: Iterable[str], time: int) -> list[ScopedFact]:
        """Those of the symbols, of the symbols in those, and so on."""
        found: dict[str, ScopedFact | None] = {}
        waiting = list(symbols)
        while waiting:
            if (name := waiting.pop()) not in found:
                found[name] = fact = self.definition(name, time)
                waiting += fact.symbols if fact else ()
        return [fact for fact in found.values() if fact]

    def directives(self, time: int) -> list[ScopedFact]:
        return self._directives.at(time)

    def cases(self, time: int) -> list[ScopedFact]:
        return self._cases.at(time)

    def is_whole(self, symbol: Symbol, time: int) -> bool:
        return any(fact.content == Member(symbol, INTEGERS) for fact in self.assumed([symbol], time))

    def was_defined(self, name: str) -> bool:
        """Anywhere, even where that has lapsed."""
        return name in self._definitions

    def is_new(self, name: str) -> bool:
        return name not in self._assumed and name not in self._claimed

    def _indexed(self, fact: ScopedFact) -> ScopedFact:
        fact.number = len(self.facts)
        self.facts.append(fact)
        for key in _keys(fact):
            (self._claimed if fact.nature == Nature.CLAIM else self._assumed)[key].append(fact)
        return fact


def _in_force(index: dict[str, _Timeline], symbols: Iterable[Symbol], time: int) -> list[ScopedFact]:
    keys = {key for symbol in symbols for key in (symbol.name, f"?{letter_of(symbol)}")} | {"?"}
    found = {fact for key in keys if key in index for fact in index[key].at(time)}
    return sorted(found, key=lambda fact: (fact.time, fact.number))


def _keys(fact: ScopedFact) -> Iterator[str]:
    """A definition or a law is found by its own symbol alone: it says nothing of the others in it."""
    content = fact.content
    if isinstance(content, Unusable):
        yield from (f"?{letter}" for letter in content.letters or ("",))
    elif isinstance(content, Definition | Declaration | Distribution):
        subject = terms_of(content)[0]
        yield from [subject.name] if isinstance(subject, Variable | Indexed) else symbols_in(subject)
    else:
        yield from fact.symbols
