"""Groups the words, formulas and references of a document into sentences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ..pieces import Begin, Break, Citation, Display, End, Heading, Inline, Kind, Piece, Reference, Words
from ..source.tokens import Token
from .formula import Formula
from .paraphrases import Part, in_plain_form

FORMULA, REFERENCE, CITATION = "§", "®", "©"
"""What stands for each in a sentence's skeleton."""

_STOP = re.compile(r"[.!?]\)?(?=\s+[A-Z(]|\s*$)")
_ABBREVIATION = re.compile(
    r"(?i)(\b[a-z]\.[a-z]|\b(cf|eqn?s?|resp|al|fig|thm|lem|prop|sec|alg|def|app|vs|iid))$"
)
_USUAL_WORDS = {
    **dict.fromkeys(("slot machine", "machine", "lever"), "arm"),
    **dict.fromkeys(("payoff", "pay-off", "payout"), "reward"),
    **dict.fromkeys(("time step", "timestep", "time-step"), "round"),
    "independent and identically distributed": "i.i.d.",
}
_SYNONYM = re.compile(rf"\b(?:{'|'.join(_USUAL_WORDS)})(?=s?\b)")
_LOOKS_BACK = re.compile(
    r"\b(first|second|third|fourth|last|final|penultimate|above|previous) (two )?"
    r"((in)?equalit(y|ies)|line|step|equation|transition)|^[^§]{0,40}[(§][a-z]?\)? (is|follows|holds"
    r"|uses|comes)"
    r" (obtained|from|by|because|since|due)|^here,? we (have )?(use|appl)"
)


@dataclass(frozen=True)
class Sentence:
    parts: tuple[Part, ...]

    @cached_property
    def skeleton(self) -> str:
        """The usual words, in lower case, with one mark for each formula, reference and citation."""
        marks = {Formula: FORMULA, Reference: REFERENCE, Citation: CITATION}
        texts = (
            re.sub("[§®©]", "", part.text) if isinstance(part, Words) else marks[type(part)]
            for part in self.parts
        )
        words = " ".join("".join(texts).lower().split())
        return _SYNONYM.sub(lambda found: _USUAL_WORDS[found[0]], words).replace(" a arm", " an arm")

    @property
    def start(self) -> Token:
        first = self.parts[0]
        return first.piece.start if isinstance(first, Formula) else first.start

    @property
    def formulas(self) -> list[Formula]:
        return [part for part in self.parts if isinstance(part, Formula)]

    @property
    def labels(self) -> list[str]:
        return [label for part in self.parts if isinstance(part, Reference) for label in part.labels]

    @property
    def has_display(self) -> bool:
        return any(formula.is_display for formula in self.formulas)


def sentences_of(pieces: Iterable[Piece]) -> list[Sentence | Piece]:
    """Sentences, and between them the pieces that give the document its structure."""
    found: list[Sentence | Piece] = []
    for item in _cut(list(pieces)):
        last = found[-1] if found else None
        explains = isinstance(item, Sentence) and not item.has_display and _LOOKS_BACK.search(item.skeleton)
        if explains and isinstance(item, Sentence) and isinstance(last, Sentence) and last.has_display:
            found[-1] = Sentence(last.parts + item.parts)
        else:
            found.append(item)
    return found


def _cut(pieces: list[Piece]) -> Iterator[Sentence | Piece]:
    parts: list[Part] = []
    kinds: list[Kind] = []
    interrupted: list[list[Part]] = []
    """The sentences that a footnote or a caption stands in."""

    def finished() -> Iterator[Sentence]:
        if any(not isinstance(part, Words) or part.text.strip() for part in parts):
            yield Sentence(tuple(in_plain_form(parts)))
        parts.clear()

    for position, piece in enumerate(pieces):
        last = next((part for part in parts[::-1] if not isinstance(part, Words) or part.text.strip()), None)
        after_display = isinstance(last, Formula) and last.is_display
        if isinstance(piece, Words):
            if after_display and re.match(r"\s*[A-Z]", piece.text):
                yield from finished()
            start = 0
            for stop in _STOP.finditer(piece.text):
                if not _ABBREVIATION.search(piece.text[max(0, stop.start() - 8) : stop.start()]):
                    parts.append(Words(piece.start, piece.text[start : stop.end()]))
                    yield from finished()
                    start = stop.end()
            parts.append(Words(piece.start, piece.text[start:]))
        elif isinstance(piece, Inline | Display):
            if after_display and isinstance(piece, Display):
                yield from finished()
            parts.append(formula := Formula(piece))
            if formula.ends_sentence:
                yield from finished()
        elif isinstance(piece, Reference | Citation):
            parts.append(piece)
        elif isinstance(piece, Begin) and piece.kind == Kind.ASIDE and not after_display:
            kinds.append(piece.kind)
            interrupted.append(parts[:])
            parts.clear()
            yield piece
        else:
            if isinstance(piece, Begin):
                kinds.append(piece.kind)
                interrupted += [[]] * (piece.kind == Kind.ASIDE)
            kind = kinds.pop() if isinstance(piece, End) else kinds[-1] if isinstance(piece, Begin) else None
            leads_on = isinstance(piece, Break) and _display_follows(pieces, position) and not after_display
            if leads_on and last:
                continue
            if (
                isinstance(piece, Break | Heading)
                or kind not in (None, Kind.OTHER)
                or Sentence(tuple(parts)).has_display
            ):
                yield from finished()
            yield piece
            if isinstance(piece, End) and kind == Kind.ASIDE:
                parts += interrupted.pop()
    yield from finished()


def _display_follows(pieces: list[Piece], position: int) -> bool:
    """Some leave a blank line between a display and the words that lead to it."""
    following = (one for one in pieces[position + 1 : position + 4] if not isinstance(one, Break))
    printed = (one for one in following if not isinstance(one, Words) or one.text.strip())
    return isinstance(next(printed, None), Display)
