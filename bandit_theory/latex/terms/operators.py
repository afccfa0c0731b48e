"""Reads sums, products, extremes and cases."""

from __future__ import annotations

import re
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from ...notation.ranges import BEST_POINT
from ...notation.tree import ALWAYS, TOTALS, Aggregate, Call, Expr, Indexed, Over, Piecewise, call, joined
from ..formulas.items import (
    GAP,
    PARENTHESES,
    PROSE,
    ROW,
    WORD,
    Item,
    Items,
    descend,
    has,
    has_relation,
    spelled,
    split,
)
from ..source.vocabulary import BIG_OPERATORS
from .cursor import Lean
from .dots import has_dots, progression
from .ranges import Range, read_range
from .sets import conjuncts, is_set_builder, read_set_builder, set_builder_parts
from .spellings import trimmed
from .symbols import uninterpreted

if TYPE_CHECKING:
    from .expressions import Reader

AGGREGATES = {
    **{"\\sum": Aggregate.SUM, "\\prod": Aggregate.PRODUCT, "\\max": Aggregate.MAX},
    **{"\\min": Aggregate.MIN, "\\sup": Aggregate.SUP, "\\inf": Aggregate.INF},
}


def read_aggregate(reader: Reader) -> Expr:
    start = reader.position
    is_arg = reader.accept("\\arg") is not None
    below, above = reader.scripts() if is_arg else ((), ())
    if reader.peek().text not in AGGREGATES:
        raise reader.error("\\arg has no \\max or \\min.", "Write \\arg\\max.")
    aggregate = AGGREGATES[reader.take().text]
    below, above = (below, above) if below else reader.scripts()
    if not below and not above and aggregate in TOTALS:
        below = _only_index(reader)
    if not below:
        value = _of_a_set(reader, aggregate, start, is_arg=is_arg)
    else:
        scope = read_range(reader, below, above, aggregate)
        with reader.binding(*scope.spellings):
            body = operand(reader, scope, start)
        outside: list[Expr] = []
        if aggregate != Aggregate.SUM and not is_arg:
            body, outside = _without_last_factors(reader, scope, body, start)
        value = joined("*", [scope.over(aggregate, body), *outside])
    return Indexed(BEST_POINT, (value,)) if is_arg else value


def _only_index(reader: Reader) -> Items:
    r"""The index of `\sum a_i b_i`, where it is the one subscript that is still free."""
    term = takewhile(lambda item: item.text not in ("+", "-"), reader.items[reader.position :])
    scripts = [
        item for script in descend(list(term)) if script.text == "_" for item in descend(script.inside)
    ]
    free = {item.text: item for item in scripts if item.is_letter and item.text not in reader.bound}
    return tuple(free.values()) if len(free) == 1 else ()


def operand(reader: Reader, scope: Range, start: int) -> Expr:
    """What an operator covers: the product after it, and perhaps more terms."""
    sign, first = reader.since(start), reader.position
    terms = [reader.signed_product(until=partial(_starts_again, reader, scope))]
    is_bracketed = reader.position == first + 1 and reader.peek(-1).text in PARENTHESES
    following = list(takewhile(lambda term: not _binds_again(term, scope), _following_terms(reader)))
    uses = [count for count, term in enumerate(following, 1) if _is_free_in(term, scope.letters)]
    plain = list(takewhile(lambda term: not has(term, BIG_OPERATORS), following))
    covered = following[: uses[-1]] if uses else plain
    is_difference = bool(covered) and covered[0][0].text == "-"
    if is_difference and spelled(covered[0][1:]) == reader.since(first):
        lean = Lean.NO  # In `\max_a x_a - x_a`, the second a is another.
    elif uses:
        lean = Lean.LIKELY
    elif not scope.is_used_in(terms[0]):
        lean = Lean.LIKELY if is_difference else Lean.UNLIKELY
    else:
        lean = Lean.UNLIKELY if reader.lexicon.is_generous and is_difference and not is_bracketed else Lean.NO
    own, more = reader.since(first), spelled([item for term in covered for item in term])
    meanings = f"{sign} ({own} {more})", f"({sign} {own}) {more}"
    if covered and reader.decide(lean, f"{sign} {own} {more}", *meanings):
        end = reader.position + sum(map(len, covered))
        while reader.position < end and reader.peek().text in ("+", "-"):
            terms.append(reader.signed_product())
    return joined("+", terms)


def _starts_again(reader: Reader, scope: Range) -> bool:
    r"""In `\prod_j x_j \prod_j y_j`, the first product ends where the second starts."""
    rest = takewhile(lambda item: item.text not in ("+", "-"), reader.items[reader.position :])
    return reader.peek().text == "\\prod" and _binds_again(tuple(rest), scope)


def _following_terms(reader: Reader) -> list[Items]:
    """The terms of the sum that the reader stands in, each with its sign."""
    terms: list[list[Item]] = []
    bars = 0
    for item in reader.items[reader.position :]:
        if not terms and item.text not in ("+", "-"):
            break
        bars += item.text == "|"
        is_unary = bool(terms) and terms[-1][-1].text in ("+", "-", "\\cdot", "/", "*")
        if item.text in ("+", "-") and bars % 2 == 0 and not is_unary:
            terms.append([])
        terms[-1].append(item)
    return [tuple(term) for term in terms]


def _bound_at(items: Items, position: int) -> set[str]:
    """The letters that the item binds, if it is an operator."""
    if items[position].text not in (*BIG_OPERATORS, "\\bigcup", "\\bigcap", "\\cup", "\\cap"):
        return set()
    below = next((script.inside for script in items[position + 1 : position + 3] if script.text == "_"), ())
    names = tuple(descend(split(below, ("=", "\\in", ":"))[0]))
    return {_letter_at(names, at) for at in range(len(names))}


def _letter_at(items: Items, position: int) -> str:
    """With its prime, subscript or star, since `a'`, `a_t` and `a^*` are not `a`."""
    after = re.sub("[{} ]", "", spelled(items[position + 1 : position + 2]))
    return items[position].text + (after if after.startswith(("'", "_", "^*")) else "")


def _binds_again(term: Items, scope: Range) -> bool:
    r"""In `\sum_i x_i + \sum_i y_i + z_i`, the first sum ends where the second starts."""
    rebinds = any(not scope.letters.isdisjoint(_bound_at(term, at)) for at in range(len(term)))
    return rebinds and not _is_free_in(term, scope.letters)


def _is_free_in(items: Items, letters: set[str]) -> bool:
    """Whether one of the letters stands for itself here, outside any operator that binds it again."""
    for position, item in enumerate(items):
        letters = letters - _bound_at(items, position)
        if _letter_at(items, position) in letters:
            return True
        if any(_is_free_in(part, letters) for part in item.parts):
            return True
    return False


def _without_last_factors(reader: Reader, scope: Range, body: Expr, start: int) -> tuple[Expr, list[Expr]]:
    r"""A product or an extreme may end before factors that lack its index, as in `\prod_i x_i \cdot 2`."""
    is_enclosed = reader.peek(-1).text in PARENTHESES and reader.peek(-2).text in ("_", "^")
    if not isinstance(body, Call) or body.function != "*" or is_enclosed:
        return body, []
    uses = [count for count, factor in enumerate(body.args, 1) if scope.is_used_in(factor)]
    if not uses or uses[-1] == len(body.args):
        return body, []
    if not reader.choose(reader.since(start), "covering every factor", "ending before the last factor"):
        return body, []
    return joined("*", body.args[: uses[-1]]), list(body.args[uses[-1] :])


def _of_a_set(reader: Reader, aggregate: Aggregate, start: int, *, is_arg: bool) -> Expr:
    r"""An extreme with no subscript, as in `\max\{a, b\}` and `\min\{t : X_t > 1\}`."""
    bracket = reader.peek()
    if aggregate in TOTALS or not reader.at_factor():
        raise reader.error(f"{reader.since(start)} has no range.", "Give it a subscript.")
    if bracket.text not in PARENTHESES:
        reader.bare_argument(start, reaches_far=True)
        return uninterpreted(reader, reader.items[start + is_arg : reader.position])
    reader.take()
    pieces = split(bracket.inside, (",", ";"))
    if is_set_builder(bracket):
        head, rest = set_builder_parts(bracket)
        if built := read_set_builder(reader, bracket):
            return Over(aggregate, built[0], built[0].name, conjuncts(built[1]))
        if has(rest, ("\\in",)):
            scope = read_range(reader, rest, (), aggregate)
            with reader.binding(*scope.spellings):
                return scope.over(aggregate, reader.part(head))
    elif has_dots(pieces):
        found = progression(reader, pieces)
        if not found.before:
            return found.over(aggregate, found.term)
    elif len(pieces) > 1 and not has_relation(bracket.inside):
        return call(
            "Max" if aggregate in (Aggregate.MAX, Aggregate.SUP) else "Min", *map(reader.part, pieces)
        )
    return uninterpreted(reader, reader.items[start + is_arg : reader.position])


def read_cases(reader: Reader) -> Expr:
    values: list[Expr] = []
    guards: list[Expr] = []
    for row in filter(None, split([item for item in reader.take().inside if item.text != GAP], (ROW,))):
        words = next(
            (position for position, item in enumerate(row) if item.text in ("&", PROSE) and position), 0
        )
        if not words:
            raise row[0].token.error("A case needs a value and a guard.", "Write value & guard.")
        guard = trimmed(row[words:])
        lead = guard[0].word.lower().strip(".,() ") if guard and guard[0].text in (PROSE, WORD) else ""
        values.append(reader.part(trimmed(row[:words])))
        if re.fullmatch(r"otherwise|else|o\.?/?w|sinon", lead) and len(guard) == 1:
            guards.append(ALWAYS)
        else:
            guards.append(reader.condition(guard[lead in ("if", "for", "when", "si") :]))
    if not values:
        raise reader.error("There are no cases.", "Write value & guard.")
    return Piecewise(tuple(values), tuple(guards))
