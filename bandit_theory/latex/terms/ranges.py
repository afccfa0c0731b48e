r"""Reads what an operator or a quantifier ranges over: `a : \Delta_a > 0`, or `1 \le i < j \le n`."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...notation.text import flat_name
from ...notation.tree import (
    INFINITY,
    INTEGERS,
    TOTALS,
    Aggregate,
    Binder,
    Expr,
    Indexed,
    Member,
    Number,
    Over,
    Relation,
    Variable,
    difference,
    integer_range,
    map_children,
    number,
    variables,
    walk,
)
from ...notation.typeset import to_latex
from ..formulas.items import GAP, PROSE, ROW, Item, Items, descend, has, has_relation, shape, spelled, split
from ..source.vocabulary import COMPARISONS, RELATIONS
from .dots import is_count, whole_numbers
from .errors import Malformed
from .lexicon import spelling
from .sets import conjuncts, holds_zero_by_custom, is_set_builder, whole_range
from .shapes import has_lone_bar, is_name, is_numeral, is_symbol
from .spellings import trimmed

if TYPE_CHECKING:
    from .expressions import Reader

Index = Variable | Indexed

_USUAL_COUNTERS = tuple("abijkmnst")
_INDICES = Variable("indices")
"""The arms or the coordinates: a set whose size is not known."""


@dataclass(frozen=True)
class Range:
    indices: tuple[Index, ...]
    conditions: tuple[Expr, ...] = ()

    @property
    def spellings(self) -> list[str]:
        return [index.latex for index in self.indices if isinstance(index, Variable)]

    @property
    def letters(self) -> set[str]:
        """Each with its scripts, and with no accent or brace."""
        return {re.sub(r"^(\\\w+\{)+|[{} ]", "", to_latex(index)) for index in self.indices}

    def is_used_in(self, node: Expr) -> bool:
        return any(part == index or _is_part_of(part, index) for part in walk(node) for index in self.indices)

    def over(self, aggregate: Aggregate, body: Expr) -> Expr:
        """The indices nest, and each condition goes to the innermost that it names."""
        waiting = self.conditions
        for position, index in reversed(list(enumerate(self.indices))):
            own = tuple(one for one in waiting if not position or Range((index,)).is_used_in(one))
            waiting = tuple(one for one in waiting if one not in own)
            body = _as_sum(_bound(Over(aggregate, body, flat_name(index), own), index))
        return body


def _is_part_of(node: Expr, index: Index) -> bool:
    starts = tuple(index.latex + sign for sign in "_^([") if isinstance(index, Variable) else ()
    return isinstance(node, Indexed) and node.name.startswith(starts)


def _bound(node: Over, index: Index) -> Over:
    r"""Binds an index such as `j_1`, and the parts of one, such as the `w_i` of `\max_w`.

    Where the letter counts or picks, as in `\sum_a w_a P(a_t = a)`, `a_t` is a family of its own.
    """
    variable = Variable(node.variable, index.latex if isinstance(index, Variable) else "")
    picks = Member(variable, INTEGERS) in node.conditions or (
        node.variable in _USUAL_COUNTERS and any(_picks(variable, part) for part in walk(node))
    )

    def change(part: Expr) -> Expr:
        if part == index:
            return variable
        part = map_children(part, change)
        if isinstance(part, Indexed) and not picks and _is_part_of(part, index):
            return Indexed(f"{{{part.name}}}", (*part.indices, variable))
        return part

    return Over(node.aggregate, change(node.body), node.variable, tuple(map(change, node.conditions)))


def _picks(variable: Variable, node: Expr) -> bool:
    if isinstance(node, Relation):
        return node.operator in ("==", "!=") and variable in (node.left, node.right)
    return isinstance(node, Indexed) and variable in node.indices


def _as_sum(node: Over) -> Expr:
    """A sum over consecutive integers is the notation's own."""
    index, ends = Variable(node.variable), integer_range(node)
    match node.conditions:
        case kind, Relation(first, "<=", low) if kind == Member(index, INTEGERS) and low == index:
            ends = first, INFINITY
    if node.aggregate != Aggregate.SUM or ends is None or node.variable in variables(*ends):
        return node
    return Binder("Sum", node.body, node.variable, ends)


def read_range(reader: Reader, below: Items, above: Items, aggregate: Aggregate) -> Range:
    if len(below) == 1 and is_set_builder(below[0]):
        below = below[0].inside
    below = tuple(map(_as_punctuation, below))
    is_slice = re.fullmatch(r"x=0+:[^=<>?]+", shape(below))
    head = below if is_slice else split(below, (":", "\\mid", ";", *"|" * has_lone_bar(below)))[0]
    if not head:
        raise reader.error("The operator has no range.", "Give it a subscript.")
    found = Range(())
    for clause in _clauses(head):
        names = _introduced(reader, clause, found.indices)
        is_counted = above and names and (not found.indices or has(clause, ("=",)))
        found = Range((*found.indices, *names), found.conditions)
        with reader.binding(*found.spellings):
            new = (
                _counted(reader, names, clause, above)
                if is_counted
                else _conditions(reader, names, clause, aggregate)
            )
        found = Range(found.indices, (*found.conditions, *new))
    rest = trimmed(below[len(head) + 1 :])
    with reader.binding(*found.spellings):
        found = Range(found.indices, found.conditions + (conjuncts(reader.condition(rest)) if rest else ()))
    return with_usual_limits(reader, found, aggregate)


def with_usual_limits(reader: Reader, found: Range, aggregate: Aggregate, *, is_drawn: bool = False) -> Range:
    r"""The i of `\sum_i` runs from 1 to k in a paper whose only `\sum_{i=1}` ends at k."""
    limits: list[Expr] = []
    for index in found.indices if reader.lexicon.is_generous else ():
        letter = spelling(index)
        ends = reader.lexicon.usage.limits.get(letter, {})
        is_counted = aggregate in TOTALS or (
            aggregate in (Aggregate.MAX, Aggregate.MIN) and letter in tuple("abij")
        )
        if not is_counted or any(_places(one, index) for one in found.conditions):
            continue
        is_in_doubt = letter in reader.lexicon.usage.rivalled
        if is_in_doubt or (is_drawn and "d" in ends):  # What is drawn is seldom a coordinate.
            limits.append(Member(index, _INDICES))
        elif len(ends) == 1:
            ((name, last),) = ends.items()
            if name not in (*reader.bound, *found.spellings):
                reader.presume(f"{letter}, which has no limits, as running from 1 to {name}")
                limits += whole_numbers(index, number(1), reader.part((last,)))
    return Range(found.indices, (*limits, *found.conditions))


def _places(condition: Expr, index: Index) -> bool:
    """Whether it does more than filter a range, as `i != 1` and `Delta_i > x` do."""
    if not isinstance(condition, Relation):
        return index in walk(condition)
    return condition.operator != "!=" and index in (condition.left, condition.right)


def _as_punctuation(item: Item) -> Item:
    if item.text == PROSE and re.fullmatch(r"such that|s\.? ?t\.?|with", item.word):
        return Item(":", item.token)
    return Item(",", item.token) if item.text in (ROW, GAP) else item


def _clauses(head: Items) -> list[Items]:
    r"""Splits at commas, but for those of `i, j \in S` and `t = 1, \dots, T`."""
    clauses: list[Items] = []
    for piece in filter(None, split(head, (",",))):
        last = clauses[-1] if clauses else ()
        lists_on = piece[0].is_digit or has((*last, *piece), ("\\dots",))
        is_value = has(last, ("=",)) and not has_relation(piece) and lists_on
        subject = [item for item in split(piece, RELATIONS)[0] if item.text != "'"]
        is_twin = (
            not has_relation(last)
            and has(piece, ("\\in", "="))
            and shape([item for item in last if item.text != "'"][-len(subject) :]) == shape(subject)
        )
        if has(last, ("\\ne",)) and is_name(piece):
            clauses.append((*split(last, RELATIONS)[0], Item("\\ne", piece[0].token), *piece))
        elif is_value or (last and is_twin):
            clauses[-1] = (*last, Item(",", piece[0].token), *piece)
        else:
            clauses.append(piece)
    return clauses


def _introduced(reader: Reader, clause: Items, earlier: Collection[Index]) -> list[Index]:
    """The indices that a clause brings in. After the first clause it may bring none."""
    sides = split(clause, RELATIONS)
    signs = [item.text for item in clause if item.text in RELATIONS]
    if not earlier and is_numeral(sides[0]) and signs[:1] in ([], ["="], ["\\in"]):
        raise clause[0].token.error(
            f"The index of {spelled(clause)} is a number.", "Give the index a letter.", Malformed
        )
    if len(sides) == 2 and spelled(sides[0]) in map(spelling, earlier):
        return []
    subjects = [
        side[0].inside if shape(side) == "?" and side[0].text == "()" else side
        for side in _subjects(reader, sides, signs)
    ]
    names = [name for subject in subjects for name in split(subject, (",",))]
    symbols = [reader.argument(name) for name in names if is_symbol(name)]
    found = [symbol for symbol in symbols if isinstance(symbol, Variable | Indexed)]
    if earlier:
        return [
            one for one in found if set(earlier).isdisjoint(walk(one)) and spelling(one) not in reader.bound
        ]
    # In `\Delta_a > 0` and `\|x\| \le 1` the index is the one free letter inside.
    parts = sides[0][1:] if is_symbol(sides[0]) else sides[0]
    inner = {item.text: item for item in descend(parts) if item.is_letter}
    free = [item for text, item in inner.items() if text not in reader.bound]
    is_condition = (
        bool(free)
        and not has(parts, (",",))
        and len(signs) == 1
        and signs[0] in COMPARISONS
        and signs[0] != "="
    )
    if len(found) == len(names) and not is_condition:
        return found
    if len(free) == 1 and isinstance(only := reader.argument(free), Variable):
        return [only]
    raise reader.error(
        f"It is not clear what varies in {spelled(clause)}.", "Write the index first, then a colon."
    )


def _subjects(reader: Reader, sides: Sequence[Items], signs: Sequence[str]) -> Sequence[Items]:
    """The sides that hold the indices: the first, or the middle of a chain."""
    if not signs or any(sign not in COMPARISONS or sign == "=" for sign in signs):
        return sides[:1]
    if len(sides) > 2:
        first = spelled(sides[0])
        may_vary = reader.lexicon.is_generous and first in _USUAL_COUNTERS and first not in reader.bound
        varies = may_vary and reader.choose(
            f"{first} {signs[0]} ...", "a range of one index", "a range of pairs"
        )
        return sides[not varies : -1]
    first, second = map(spelled, sides)
    if not is_symbol(sides[1]) or second in reader.bound:
        return sides[:1]
    if is_numeral(sides[0]) or first in reader.bound or (first in ("T", "K") and second.islower()):
        return sides[1:]
    is_pair = (first, second) == ("i", "j") and reader.choose(
        f"i {signs[0]} j", "a range of i", "a range of pairs"
    )
    return sides if is_pair else sides[:1]


def _counted(reader: Reader, names: Sequence[Index], clause: Items, above: Items) -> list[Expr]:
    name, *start = split(clause, RELATIONS)
    if has(clause, ("\\ne",)) and len(start) == 1:
        return [*_counted(reader, names, name, above), reader.condition(clause)]
    if len(start) > 1 or (start and not has(clause, ("=", "\\ge"))):
        raise reader.error(f"It is not clear where {spelled(clause)} starts.", "Write i = 1 below the sign.")
    first = (
        reader.part(start[0]) if start else number(1 - reader.choose(f"the first {spelled(name)}", "1", "0"))
    )
    repeated, *end = split(above, ("=",))
    last = reader.part(end[0] if end and spelled(repeated) == spelled(name) else above)
    for index in names:
        if index in walk(first) or index in walk(last):
            problem = f"The index {flat_name(index)} is used in its own limits."
            raise clause[0].token.error(problem, "Rename the index.", Malformed)
    return [condition for index in names for condition in whole_numbers(index, first, last)]


def _conditions(
    reader: Reader, names: Sequence[Index], clause: Items, aggregate: Aggregate
) -> Sequence[Expr]:
    sides = split(clause, RELATIONS)
    if len(sides) == 1:
        return () if names else (reader.condition(clause),)
    if len(sides) == 2 and has(clause, ("=",)) and names:
        if ends := whole_range(reader, sides[1]):
            return [condition for index in names for condition in whole_numbers(index, *ends)]
        if aggregate in TOTALS and not has(sides[1], (",",)):
            raise reader.error(
                f"The range {spelled(clause)} has no end.", "Write the last index above the sign."
            )
    found = conjuncts(reader.condition(clause))
    if len(names) != 1:
        return found
    is_open = holds_zero_by_custom(clause) and aggregate != Aggregate.FOR_ALL
    if is_open and reader.choose(spelled(sides[-1]), "a set with 0", "a set without 0"):
        return (*found, Relation(names[0], ">", number(0)))
    is_past = aggregate in TOTALS and re.fullmatch(r"(s|\\tau) ?< ?t", spelled(clause))
    if is_past and reader.lexicon.is_generous:
        if not reader.lexicon.usage.from_zero.isdisjoint(("s", "t", "\\tau")):
            return (Member(names[0], _INDICES), *found)  # It may start at 0 or at 1.
        reader.presume(f"{spelled(clause)} as the rounds from 1")
        return whole_numbers(names[0], number(1), difference(reader.part(sides[1]), number(1)))
    counts = (
        re.fullmatch(r"[aijkmnst] \\le (?=.*[KNTa-u])[\w^{}+()-]+", written := spelled(clause))
        and reader.lexicon.is_generous
    )
    if counts and not reader.choose(written, "the integers from 1", "any range that ends there"):
        return whole_numbers(names[0], number(1), reader.part(sides[1]))
    return _as_whole_numbers(names[0], found, aggregate)


def _as_whole_numbers(index: Index, conditions: tuple[Expr, ...], aggregate: Aggregate) -> Sequence[Expr]:
    r"""The index of `\sum_{k \ge 1}` or `\max_{1 \le s \le t}` is an integer, though nothing says so."""
    counts, is_whole = aggregate in TOTALS, Member(index, INTEGERS)
    match conditions:
        case (Relation(low, ">=", Number(value) as first),) if (
            low == index and value.denominator == 1 and counts
        ):
            return whole_numbers(index, first, INFINITY)
        case kind, Relation(low, ">=", first) if kind == is_whole and low == index:
            return whole_numbers(index, first, INFINITY)
        case Relation(Number(value) as first, "<=", low), Relation(high, "<=", last) if low == high == index:
            is_usual = value == 1 and flat_name(index)[0] in _USUAL_COUNTERS
            if counts and value.denominator == 1:
                # A sum's limits are integers, and `\log T` may not be one.
                return whole_numbers(index, first, last) if is_count(last) else (*conditions, is_whole)
            if is_usual and aggregate not in (Aggregate.SUP, Aggregate.INF):
                return whole_numbers(index, first, last)
    return conditions
