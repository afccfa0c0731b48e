"""Reads "the arm that maximises U" and "the arm with the least loss L" as an arg max or an arg min."""

from __future__ import annotations

import re

from ...notation.names import letter_of
from ...notation.ranges import BEST_POINT
from ...notation.tree import (
    Aggregate,
    Expr,
    Indexed,
    Member,
    Number,
    Over,
    Variable,
    number,
    substitute,
    variables,
)
from ...probability.context import Definition
from ..formulas.items import has, has_relation, spelled, split
from ..terms.dots import whole_numbers
from .game import SOMETIMES, Game
from .phrases import Phrases
from .plain_words import OF_A_BEST_ARM, is_plain

_AN_ARM = r"(?:the|an?|any) (?:arm|action|expert|index|point|vector)"
_WHICH = (
    rf"(?:\b(?:play|pull|select|choose|pick|recommend|output|return)s? (?:{_AN_ARM} )?§(?P<played>\d+)"
    rf"|§(?P<named>\d+) (?:be|is|denotes?) (?:{_AN_ARM}|one)|\blet §(?P<let>\d+)(?= m(?:ax|in)imi))"
)
_IS_BEST = re.compile(
    rf"(?:among the (?:arms|actions) §(?P<among>\d+), (?:let )?)?(?:{_WHICH} "
    r"(?:(?:that |which |(?:so as )?to )?(?P<verb>m(?:ax|in))imi[sz](?:es?|ing)(?: the)?"
    r"|(?:with|of) (?:the )?(?:larg|high|great|(?P<least>small|low|lea))e?st)"
    r"|§(?P<noun>\d+) (?:be|is|denotes?) (?:an?|the|any) (?P<er>m(?:ax|in))imi[sz]er of)"
    rf"(?P<measure>(?: [a-z-]+){{0,3}}) §(?P<score>\d+)(?: (?:over|among) §(?P<over>\d+))?"
    r"(?:[.;]|,? (?:where(?= §\d+(?:[.,]| is))|breaking ties|with ties|ties)|, and |,? *$)"
)
_PLAIN_OPENING = re.compile(
    r"(?:(?:(?:in|at) (?:each |every )?(?:round|time|step)(?: §\d+)?"
    r"|given (?:an? \w+ )?§\d+|then|now|finally),? )?"
    r"(?:(?:the |our )?(?!(?:in|of|from|after)\b)[\w-]+ ){0,2}"
)


def optimum_in(said: Phrases, game: Game) -> tuple[int, Definition] | None:
    """With the position of the arm's formula. Further words, such as "among the active", may narrow it."""
    found = _IS_BEST.search(said.words)
    if not found or SOMETIMES.search(said.words):
        return None
    opening = said.words[: found.start()].rpartition(", and ")[2]
    if not is_plain(found["measure"], OF_A_BEST_ARM) or not _PLAIN_OPENING.fullmatch(opening):
        return None
    position = int(found["played"] or found["named"] or found["let"] or found["noun"])
    best, score = (said.subject(said.formulas[at]) for at in (position, int(found["score"])))
    if not isinstance(best, Variable | Indexed) or score is None or has_relation(said.formulas[position]):
        return None
    after = [] if found["over"] else said.formulas[int(found["score"]) + 1 :]
    if any(has(one[:1], variables(best)) and has_relation(one) for one in after):
        return None  # As in "where j ≠ 1".
    if isinstance(best, Variable) and best.name in variables(score):  # "Let j minimise f(j)."
        score = substitute(score, {best.name: (arm := Variable(f"{best.name}_prime"))})
    else:
        letters = (set(variables(score)) & {*"aijk", letter_of(best), "x" * bool(found["over"])}) - set(
            variables(best)
        )
        if len(letters) != 1:
            return None
        arm = Variable(letters.pop())
    within = _range_of(arm, said, found["among"] or found["over"], game)
    kind = Aggregate.MIN if found["least"] or "min" in (found["verb"], found["er"]) else Aggregate.MAX
    if within is None:
        return None
    return position, Definition(best, Indexed(BEST_POINT, (Over(kind, score, arm.name, within),)))


def _range_of(arm: Variable, said: Phrases, place: str | None, game: Game) -> tuple[Expr, ...] | None:
    """From a set, or a list such as 2, ..., k. With neither, it is the arms."""
    if place is None:
        is_an_index = arm.name[0] in "aijk"
        return (tuple(whole_numbers(arm, number(1), game.arms)) if game.arms else ()) if is_an_index else None
    items = said.formulas[int(place)]
    match [said.read(piece) if spelled(piece) != "\\dots" else None for piece in split(items, (",",))]:
        case [Number() as first, None, Variable() as last] if has(items, ("\\dots",)):
            return tuple(whole_numbers(arm, first, last))
        case _ if re.fullmatch(rf"{arm.name[0]} ?(> ?1|\\ge ?2|\\ne ?1)", spelled(items)) and game.arms:
            return tuple(whole_numbers(arm, number(2), game.arms))
        case [Variable() | Indexed() as collection] if letter_of(collection).isupper():
            return (Member(arm, collection),)
    return None
