"""Reads "the arm that maximises U" and "the arm with the least loss L" as an arg max or an arg min."""

from __future__ import annotations

import re

from ...notation.ranges import BEST_POINT
from ...notation.tree import Aggregate, Indexed, Over, Variable, number, variables
from ...probability.context import Definition
from ..terms.dots import whole_numbers
from .game import SOMETIMES, Game
from .phrases import Phrases

_AN_ARM = r"(?:the|an) (?:arm|action|expert)"
_IS_BEST = re.compile(
    rf"(?:\b(?:play|pull|select|choose|pick|recommend|output|return)s? {_AN_ARM} §(?P<played>\d+)"
    rf"|§(?P<named>\d+) (?:be|is|denotes?) {_AN_ARM}) "
    r"(?:(?:that|which) (?P<verb>m(?:ax|in))imi[sz]es(?: the)?"
    r"|with the (?:larg|high|great|(?P<least>small|low|lea))e?st)"
    rf"(?: (?!(?:of|in|after|from|over) )[a-z-]+){{0,3}} §(?P<score>\d+)"
    r"(?:[.;]|,? (?:where|breaking ties|with ties)|,? *$)"
)


def optimum_in(said: Phrases, game: Game) -> tuple[int, Definition] | None:
    """With the position of the arm's formula. Further words, such as "among the active", may narrow it."""
    found = _IS_BEST.search(said.words)
    if not found or SOMETIMES.search(said.words) or re.search(r"\b(among|active|remaining)\b", said.words):
        return None
    position = int(found["played"] or found["named"])
    best, score = (said.subject(said.formulas[at]) for at in (position, int(found["score"])))
    if not isinstance(best, Variable | Indexed) or score is None:
        return None
    letters = [name for name in variables(score) if name in tuple("aijk") and name not in variables(best)]
    if len(letters) != 1:
        return None
    kind = Aggregate.MIN if found["least"] or found["verb"] == "min" else Aggregate.MAX
    arms = whole_numbers(Variable(letters[0]), number(1), game.arms) if game.arms else ()
    return position, Definition(best, Indexed(BEST_POINT, (Over(kind, score, letters[0], tuple(arms)),)))
