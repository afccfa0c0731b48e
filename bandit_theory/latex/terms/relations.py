r"""Reads one relation or chain, such as `0 < x, y \le 1` or `n \in \mathbb{N}`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from ...notation.tree import (
    INTEGERS,
    Aggregate,
    Binder,
    Compound,
    Connective,
    Event,
    Expr,
    Linear,
    LinearOperation,
    Member,
    Number,
    Operator,
    Over,
    Relation,
    Variable,
    substitute,
)
from ..formulas.items import Item, Items, has, is_comma_in_number, spelled, split
from ..source.vocabulary import BIG_OPERATORS, COMPARISONS, DEFINITIONS, LATTICE, RELATIONS
from .dots import has_dots, progression
from .errors import Informal
from .lexicon import Family
from .sets import conjunction, listed_set, membership, negation
from .shapes import is_complement, is_name, is_numeral

if TYPE_CHECKING:
    from .expressions import Reader

_NEGATED: dict[str, Operator] = {"\\nleq": ">", "\\ngeq": "<", "\\nless": ">=", "\\ngtr": "<="}
_OPERATORS: dict[str, Operator] = {**COMPARISONS, **_NEGATED, **dict.fromkeys(DEFINITIONS, "==")}
_SHORT_LIST = re.compile(r"[aijk]=(0,1|1,2)|.*=\d+(,\d\d?){2,}")
"""Commas that mark neither decimals nor thousands."""
_ORDER = re.compile(r"([Oo]|\\mathcal\{O\})\(")
_MEMBERSHIPS = ("\\in", "\\notin")
_INCLUSIONS = ("\\subset", "\\subseteq")
_MATRIX_ORDERS = {
    "\\succ": LinearOperation.DEFINITE,
    **dict.fromkeys(("\\succeq", "\\succcurlyeq"), LinearOperation.SEMIDEFINITE),
}
_MIRRORED = {
    **{"\\supset": "\\subset", "\\supseteq": "\\subseteq", "\\ni": "\\in"},
    **{"\\prec": "\\succ", "\\preceq": "\\succeq", "\\preccurlyeq": "\\succeq"},
}
_EXACT = {*_OPERATORS, *_MEMBERSHIPS, *_INCLUSIONS, *_MATRIX_ORDERS, *_MIRRORED}


def read_relation(reader: Reader, items: Items) -> Expr:
    signs = [item for item in items if item.text in RELATIONS]
    sides = split(items, RELATIONS)
    if joined := [item for side in sides[1:-1] for item in side if item.text in LATTICE]:
        raise joined[0].token.error(
            f"{joined[0].text} may join two conditions, or two numbers.",
            "Put a comma between conditions that both hold, or brackets around a minimum or maximum.",
        )
    if has_dots(sides[1:-1]):
        return _dotted_chain(reader, signs, sides)
    pairs = zip(signs, pairwise(sides), strict=True)
    return conjunction([read_link(reader, left, sign, right) for sign, (left, right) in pairs])


def refuse_inexact(sign: Item) -> None:
    if sign.text not in _EXACT:
        remedy = "Use =, <, >, \\le or \\ge, or take the step on trust with `% bt: by REASON`."
        if sign.text == "\\doteq":
            remedy = "It may define, or say that two sides are nearly equal. Write := for a definition."
        raise sign.token.error(f"{sign.text} is not a relation that can be checked.", remedy, Informal)


def read_link(reader: Reader, left: Items, sign: Item, right: Items) -> Expr:
    """Either side may be a list."""
    refuse_inexact(sign)
    if sign.text == "\\in" and _ORDER.match(spelled(right)):
        sign = Item("=", sign.token)
    if sign.text in _MIRRORED:
        return read_link(reader, right, Item(_MIRRORED[sign.text], sign.token), left)
    for side in (left, right):
        is_list = has(side, ("\\dots",)) or _SHORT_LIST.fullmatch(f"{spelled(left)}={spelled(side)}")
        if not is_list and any(is_comma_in_number(side, at) for at in range(len(side))):
            problem = f"'{spelled(side)}' may be one number or a list."
            raise side[0].token.error(problem, "Use a decimal point, and no commas.")
    is_set = sign.text in _INCLUSIONS
    if is_set and re.match(r"\\mathbb\{[RNZ]\}", spelled(right)):
        raise sign.token.error("It only says where a set lies.", "Nothing need be checked.", Informal)
    is_range = sign.text == "=" and has(right, (",",)) and not has(left, (",",))

    is_naming = sign.text in ("=", *DEFINITIONS) and is_name(left) and reader.lexicon.is_generous
    if is_naming and (listed := listed_set(reader, right)):
        return Relation(reader.part(left), "==", listed)
    if sign.text in _OPERATORS and _compares_numbers(reader, left, sign, right):
        return Relation(reader.part(left), _OPERATORS[sign.text], reader.part(right))

    def link(member: Expr) -> Expr:
        if sign.text in _MEMBERSHIPS or is_range:
            found = membership(reader, member, right)
            return negation(found) if sign.text == "\\notin" else found
        others = [reader.value(piece, is_set=is_set) for piece in split(right, (",",))]
        return conjunction([_related(member, sign, other) for other in others])

    pieces = split(left, (",",))
    if not has_dots(pieces):
        return conjunction([link(reader.value(piece, is_set=is_set)) for piece in pieces])
    found = progression(reader, pieces)
    return conjunction([*map(link, found.before), found.over(Aggregate.FOR_ALL, link(found.term))])


def _compares_numbers(reader: Reader, left: Items, sign: Item, right: Items) -> bool:
    r"""Whether the c of `R^c \le 1` or `R^c = \sum_t r_t` is no complement."""
    sides = (left, right)
    marked = [side for side in sides if is_name(side) and any(map(is_complement, side))]
    if not marked or has((*left, *right), (",",)):
        return False
    if _OPERATORS[sign.text] not in ("==", "!=") or any(
        reader.lexicon.is_number(Family(spelled(side[:1]), has(side, ("_",)))) for side in marked
    ):
        return True
    return any(has(side, (*BIG_OPERATORS, "+", "\\frac")) or is_numeral(side) for side in sides)


def _dotted_chain(reader: Reader, signs: Sequence[Item], sides: Sequence[Items]) -> Expr:
    r"""`x_1 \ge \dots \ge x_n` relates each term to every later one. `x_1 > x_2 \ge \dots` does from 2 on."""
    sign = signs[[spelled(side) for side in sides].index("\\dots") - 1]
    alike = [position for position, other in enumerate(signs) if other.text == sign.text]
    first, last = alike[0], alike[-1] + 1
    found = progression(reader, sides[first : last + 1])
    if found.before or sign.text not in COMPARISONS or sign.text == "\\ne" or len(alike) < last - first:
        raise reader.error("It is not clear what the dots stand for.", "Write the general relation.")
    index, later = Variable(found.index), Variable(f"{found.index}_prime")
    link = _related(found.term, sign, substitute(found.term, {found.index: later}))
    order: Operator = "<" if sign.text in ("<", ">") else "<="
    after = (Member(later, INTEGERS), Relation(index, order, later), Relation(later, "<=", found.last))
    others = [position for position in range(len(signs)) if position not in alike]
    ends = [read_link(reader, sides[at], signs[at], sides[at + 1]) for at in others]
    return conjunction(
        [found.over(Aggregate.FOR_ALL, Over(Aggregate.FOR_ALL, link, later.name, after)), *ends]
    )


def _related(left: Expr, sign: Item, right: Expr) -> Expr:
    if sign.text in _INCLUSIONS:
        return Compound(Connective.IMPLIES, (left, right))
    if sign.text in _MATRIX_ORDERS:
        return Linear(_MATRIX_ORDERS[sign.text], (left, right))
    operator = _OPERATORS[sign.text]
    if not _is_event(left) and not _is_event(right):
        return Relation(left, operator, right)
    if operator not in ("==", "!=") or any(isinstance(side, Binder | Number) for side in (left, right)):
        raise sign.token.error(
            "An event or a set is compared with a number.", "Write its probability or size."
        )
    same = Compound(Connective.IFF, (left, right))
    return same if operator == "==" else negation(same)


def _is_event(node: Expr) -> bool:
    is_quantified = isinstance(node, Over) and node.aggregate in (Aggregate.EXISTS, Aggregate.FOR_ALL)
    return is_quantified or isinstance(node, Event)
