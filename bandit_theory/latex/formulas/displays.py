"""Splits a display into its steps, and gives each the conditions that the display puts on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ..source.vocabulary import COMPARISONS, DEFINITIONS, LATTICE, RELATIONS
from .clauses import (
    INFIXES,
    MAX_CLAUSES,
    DisplayClause,
    Lead,
    clauses_of,
    is_bare,
    is_remark,
    is_simple,
    trouble,
)
from .items import CASES, GAP, NOTE, PROSE, ROW, WORD, Item, Items, descend, has, has_relation, spelled, split

MAX_STEPS = 500


@dataclass(frozen=True)
class WrittenStep:
    """One relation of a display, not yet read."""

    left: Items
    sign: Item
    right: Items
    continues: bool
    """Whether its left side is the right side of the relation before it."""
    conditions: tuple[Items, ...] = ()
    definitions: tuple[Items, ...] = ()
    doubts: tuple[Items | str, ...] = ()
    """Conditions that may or may not bear on it. They rule out a refutation, and are no help to a proof."""
    qualifiers: tuple[str, ...] = ()
    """Those of the doubts that are words, such as "on the event", which limit what it claims."""
    obstacle: str = ""
    """A word such as "or", by which the display claims only `whole`. It then has this one step."""
    whole: Items = ()

    @property
    def text(self) -> str:
        return spelled((*self.left, self.sign, *self.right))


@dataclass
class _Statement:
    items: list[Item] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    """The row of each item."""
    premises: list[Items] = field(default_factory=list)
    doubts: list[Items] = field(default_factory=list)
    may_be_premise: bool = False
    """It comes before an implication, so it may be supposed rather than claimed."""
    has_relation: bool = False

    def extend(self, items: Sequence[Item], row: int) -> None:
        self.items += items
        self.rows += [row] * len(items)
        self.has_relation |= has_relation(items)


@dataclass(frozen=True)
class _Condition:
    items: Items
    row: int
    statement: int
    """The statement that it follows, or the first that it precedes."""
    leading: bool


def steps_of(items: Items, *, one_equation: bool = False) -> list[WrittenStep] | None:
    """None if the display holds no relation, and empty if it holds only definitions.

    `one_equation` is true of `multline`, whose rows never start a new statement with a minus sign.
    """
    if has(items[:1], (CASES,)) and all(item.text in (",", ".") for item in items[1:]):
        items = items[0].inside
    if sum(item.text in RELATIONS for item in items) > MAX_STEPS:
        raise items[0].token.error(f"A display has over {MAX_STEPS} relations.", "Split it.")
    display = _Display(one_equation)
    for number, row in enumerate(split(items, (ROW,))):
        display.read_row(row, number)
        if len(display.conditions) + len(display.doubts) > MAX_CLAUSES:
            raise items[0].token.error(f"A display has over {MAX_CLAUSES} conditions.", "Split it.")
    steps = display.steps()
    if display.obstacle:
        steps = [replace(step, whole=items, conditions=()) for step in steps[:1]]
    return steps if steps or display.definitions else None


class _Display:
    def __init__(self, one_equation: bool) -> None:
        self.one_equation = one_equation
        self.statements: list[_Statement] = []
        self.conditions: list[_Condition] = []
        self.definitions: list[Items] = []
        self.doubts: list[Items | str] = []
        self.qualifiers: list[str] = []
        self.obstacle = ""
        self.pending = Lead.ROW
        """A connective that waits for the next statement."""
        self.in_last_row = 0
        self.closed = False
        self.first_column_used = False

    def read_row(self, row: Items, number: int) -> None:
        self.doubts += [item.inside or item.word for item in row if item.text == NOTE]
        row = tuple(item for item in row if item.text != NOTE)
        if self.statements and _opens_with_a_reason(row):
            self.doubts += [row[0].inside] * has_relation(row[0].inside)
            row = row[1:]
        if all(item.text in ("\\dots", "&", GAP) for item in row):
            return
        clauses = clauses_of(row)
        stated = 0
        mode = Lead.ROW
        for position, clause in enumerate(clauses):
            lead, items = clause.lead, tuple(clause.items)
            mode = mode if lead in (Lead.COMMA, Lead.GAP, Lead.AND) else lead
            self._note(clause)
            if not items:
                continue
            more = position + 1 < len(clauses)
            if position == 0 and lead == Lead.ROW and self._continue(items, row, number):
                stated += 1
            elif mode == Lead.QUALIFIER and (stated or more or not has_relation(items)):
                self.doubts.append(items)
            elif mode == Lead.REMARK and (stated or more or (self.statements and clause.words)):
                self.doubts += [items] if has_relation(items) else []
            elif mode in (Lead.REMARK, Lead.WORDS) and not has_relation(items) and (stated or more):
                pass
            elif self._is_condition(clause, mode, stated, more):
                leading = not stated and (more or not self.statements)
                self.conditions.append(
                    _Condition(items, number, len(self.statements) - (not leading), leading)
                )
            else:
                self._begin(clause, mode, stated, number)
                self.first_column_used = row[0].text != "&"
                stated += 1
                mode = Lead.ROW
        if stated:
            self.in_last_row = stated
            visible = [item for item in row if item.text not in (GAP, "&")]
            self.closed = visible[-1].text in (",", ".", ";")

    def _note(self, clause: DisplayClause) -> None:
        if clause.lead == Lead.QUALIFIER:
            self.doubts.append(clause.words)
            self.qualifiers.append(clause.words.lower().strip("()[],;: "))
        elif clause.lead == Lead.LOGIC:
            self.obstacle = clause.words
        elif clause.lead in (Lead.IMPLIES, Lead.HENCE):
            self.pending = clause.lead

    def _continue(self, items: Items, row: Items, number: int) -> bool:
        """Add the start of a row to the statement above it, unless it starts one of its own."""
        if not self.statements or self.pending != Lead.ROW:
            return False
        statement, first = self.statements[-1], items[0]
        last = statement.items[-1]
        remedy = ""
        if first.text in RELATIONS:
            items = items[1:] if last.text == first.text else items
        elif last.text in INFIXES or (first.text in INFIXES and first.text != "-"):
            items = items[1:] if last.text == first.text != "-" else items
        elif has_relation(items) and statement.has_relation:
            if first.text != "-" or self.closed or (row[0].text == "-" and not self.one_equation):
                return False
            if not self.one_equation and not (self.first_column_used and row[0].text == "&"):
                remedy = (
                    "End the row above with a comma if this one is a new statement, or else with the minus."
                )
        elif first.text != "-":
            if self.closed:
                return False
            remedy = "Start the row with an operator such as + or \\times, or end the row above with a comma."
        if self.in_last_row > 1:
            remedy = "The row above holds several statements. Give each a display of its own."
            items = tuple(part for item in items for part in _troubled(item, remedy))
        elif remedy:
            items = (trouble(first, remedy), *items)
        statement.extend(items, number)
        return True

    def _is_condition(self, clause: DisplayClause, mode: Lead, stated: int, more: bool) -> bool:
        items = clause.items
        sides = split(items, RELATIONS)
        if has(items, DEFINITIONS):
            return False
        if clause.lead == Lead.IF:
            return True
        if clause.lead == Lead.FOR_ALL:
            return any(map(is_bare, sides)) or not has_relation(items) or bool(stated) or more
        if not stated:
            return mode in (Lead.FOR_ALL, Lead.IF) and more and is_simple(items)
        if mode in (Lead.FOR_ALL, Lead.IF):
            return is_simple(items) or (clause.lead == Lead.AND and any(map(is_bare, sides)))
        earlier = self.statements[-1].items
        is_new = clause.lead == Lead.AND or self.pending != Lead.ROW or is_simple(earlier)
        return not is_new and is_simple(items) and has_relation(items) and _shares_letter(items, earlier)

    def _begin(self, clause: DisplayClause, mode: Lead, stated: int, number: int) -> None:
        items = tuple(clause.items)
        earlier = self.statements[-1] if self.statements else None
        if earlier and stated and (remedy := _runs_into(earlier, clause)):
            earlier.extend((trouble(items[0], remedy), *items), number)
            return
        # A premise may reach past the first conclusion, as in "A implies B and C".
        statement = _Statement(doubts=[*earlier.doubts, *earlier.premises][-20:] if earlier else [])
        statement.extend(items, number)
        if self.pending == Lead.IMPLIES and earlier and earlier.has_relation:
            statement.premises.append(tuple(earlier.items))
            earlier.may_be_premise = not earlier.premises
            self.doubts += [tuple(other.items) for other in self.statements[-20:-1]]
        elif self.pending != Lead.ROW and not self.conditions:
            self.doubts.append(tuple(earlier.items) if earlier else "what it is said to follow from")
        elif (
            earlier
            and stated
            and (clause.lead != Lead.AND or mode != Lead.ROW)
            and self._may_be_condition(items, mode)
        ):
            self.doubts += [items, tuple(earlier.items)]
        self.pending = Lead.ROW
        self.statements.append(statement)

    def _may_be_condition(self, items: Items, mode: Lead) -> bool:
        bounded = [side for side in split(items, RELATIONS) if is_bare(side)]
        earlier = self.statements[-1].items
        return mode in (Lead.IF, Lead.FOR_ALL, Lead.WORDS) or any(
            _shares_letter(side, earlier) for side in bounded
        )

    def steps(self) -> list[WrittenStep]:
        claimed = [
            (number, statement)
            for number, statement in enumerate(self.statements)
            if not (statement.may_be_premise and is_simple(statement.items))
        ]
        steps = [step for number, statement in claimed for step in self._links(number, statement)]
        return [replace(step, definitions=tuple(self.definitions)) for step in steps]

    def _links(self, number: int, statement: _Statement) -> Iterator[WrittenStep]:
        items = statement.items
        cuts = [position for position, item in enumerate(items) if item.text in RELATIONS]
        left = tuple(items[: cuts[0]]) if cuts else ()
        continues = False
        premise = ["it is only a premise"] * statement.may_be_premise
        for cut, end in pairwise([*cuts, len(items)]):
            sign, right = items[cut], tuple(items[cut + 1 : end])
            if spelled(right) == "\\dots" and end < len(items) and items[end].text == sign.text:
                continue
            if end < len(items) and statement.rows[cut] == statement.rows[end] and has(right, LATTICE):
                remedy = "Write \\text{and} between statements, or brackets around a minimum or maximum."
                right = (*right, trouble(sign, remedy))
            if sign.text in DEFINITIONS:
                name, value = (left, right) if sign.text == ":=" else (right, left)
                self.definitions.append((*name, Item("=", sign.token), *value))
                left = value
                continue
            rows = range(statement.rows[cut if continues else 0], statement.rows[end - 1] + 1)
            sure = [condition for condition in self.conditions if self._bears(condition, number, rows)]
            others = [condition.items for condition in self.conditions if condition not in sure]
            yield WrittenStep(
                left,
                sign,
                right,
                continues,
                conditions=(*statement.premises, *(condition.items for condition in sure)),
                doubts=(*self.doubts, *statement.doubts, *others, *premise),
                qualifiers=tuple(self.qualifiers),
                obstacle=self.obstacle,
            )
            left, continues = right, True

    def _bears(self, condition: _Condition, number: int, rows: range) -> bool:
        if condition.leading:
            later = (other for other in self.conditions if other.leading and other.row > condition.row)
            return condition.statement <= number and all(other.statement > number for other in later)
        last_row = self.statements[number].rows[-1]
        at_end = all(
            other.row >= last_row
            for other in self.conditions
            if other.statement == number and not other.leading
        )
        return condition.statement == number and (at_end or condition.row in rows)


def _opens_with_a_reason(row: Items) -> bool:
    r"""As `(Hoeffding) &\le x` does, whose left side is still that of the row above."""
    if not (has(row[:1], ("()",)) and has(row[1:2], ("&",)) and has(row[2:3], COMPARISONS)):
        return False
    return has_relation(row[0].inside) or is_remark(row[0].inside)


def _runs_into(earlier: _Statement, clause: DisplayClause) -> str:
    """What would settle it, if the clause may be more of the statement before it in its row."""
    if clause.lead == Lead.GAP and not (earlier.has_relation and has_relation(clause.items)):
        return "Put an operator or a comma in the gap."
    if clause.lead == Lead.COMMA and not earlier.has_relation and not has(earlier.items, (PROSE, WORD)):
        return "Give each term its own relation, and write numbers with a decimal point and no commas."
    return ""


def _troubled(item: Item, remedy: str) -> Items:
    return (item, trouble(item, remedy)) if item.text in RELATIONS or item.text in ("+", "-") else (item,)


def _shares_letter(items: Sequence[Item], others: Sequence[Item]) -> bool:
    letters = {item.text for item in descend(items) if item.is_letter}
    return any(item.text in letters for item in descend(others))
