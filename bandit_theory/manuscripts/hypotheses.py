"""Reads a list of hypotheses, as a directive, a sentence or the margin of a display gives them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ..latex.formulas.clauses import DisplayClause, Lead, clauses_of, is_bare
from ..latex.formulas.items import PROSE, Item, Items, descend, has, has_relation, spelled, split
from ..latex.prose.descriptions import Descriptions
from ..latex.prose.distributions import Rewards, law_in
from ..latex.prose.sentences import FORMULA
from ..latex.prose.subjects import MEMBER, Read, subjects_of
from ..latex.source.tokens import Token
from ..latex.source.vocabulary import COMPARISONS, FUNCTIONS, RELATIONS
from ..latex.terms.coordinates import entry_of
from ..latex.terms.dots import whole_numbers
from ..latex.terms.errors import Informal
from ..latex.terms.lexicon import Entries, Lexicon
from ..latex.terms.readings import only_reading, read_statement, read_term
from ..notation.orders import orders_in
from ..notation.tree import (
    INTEGERS,
    WEAKENED,
    Aggregate,
    Expr,
    Indexed,
    Linear,
    LinearOperation,
    Member,
    Over,
    Relation,
    Variable,
    number,
    substitute,
    variables,
)
from ..probability.context import Content, Declaration, Sort, Unusable
from ..runtime.errors import InputError
from .constants import looks_random
from .symbols import conjuncts, members

_LOGIC = (Lead.LOGIC, Lead.IMPLIES, Lead.IF, Lead.FOR_ALL)
_NAMING = re.compile("one quantity|function|product|event|list")
"""Choices between readings that a directive need not settle, as they are about what a name is."""
_OF_SETS = re.compile(r"\\(\{|cup|cap|su[bp]set|setminus|emptyset|varnothing|mathcal|#|arg)")
_LISTS_A_SET = re.compile(r"(=|\\ne|\\subset\w*) *(\\\{|\\emptyset|\\varnothing|\\mathbb\{[NZR]\})")
_BOX = re.compile(r"\{?\[(-?\d),(\d)\]\}?\^.*")
_MAY_LACK_ZERO = re.compile(r"\\in *\\math(bb|bf)\{(N\}|[RZ]\}[_^]\{?\+\}?)$")


@dataclass
class Hypotheses:
    sure: list[Content] = field(default_factory=list)
    perhaps: list[Content] = field(default_factory=list)
    """The stronger meaning of print that has two."""
    choices: tuple[str, ...] = ()
    """How ambiguous print was taken."""


def read_directive(items: Items, lexicon: Lexicon, near: Token) -> Hypotheses:
    """What is in words, or is not about numbers, may be left unusable. A faulty hypothesis raises."""
    clauses = clauses_of(items)
    words = [item.word.lower().strip() for item in items if item.text == PROSE]
    if any(not re.fullmatch("and|(for ?)?(all|every|each|any)?|such that|with", word) for word in words):
        return _in_words(items, lexicon, near)
    for clause in clauses or [DisplayClause(Lead.ROW)]:
        if not has_relation(clause.items) and clause.lead not in _LOGIC:
            remedy = "Write x > 0, or x \\in \\mathbb{R}."
            raise near.error(f"'{spelled(clause.items)}' states no hypothesis.", remedy)
    if any(clause.lead in _LOGIC for clause in clauses):
        return read_prose(items, lexicon, near)
    return _by_clause(clauses, lexicon, near, is_strict=True)


def read_prose(items: Items, lexicon: Lexicon, near: Token) -> Hypotheses:
    """This is the author's text, and no directive, so a fault in it is no error."""
    try:
        clauses = clauses_of(items)
        if any(clause.lead in _LOGIC for clause in clauses) or not all(
            has_relation(one.items) for one in clauses
        ):
            return _contents(items, lexicon, near, is_strict=False)
        return _by_clause(clauses, lexicon, near, is_strict=False)
    except InputError:
        return Hypotheses([unusable(items)])


def unusable(items: Sequence[Item]) -> Unusable:
    letters = {item.word or item.text.lstrip("\\") for item in descend(items) if item.is_letter or item.word}
    functions = {item.text for item in descend(items) if item.text in FUNCTIONS}
    return Unusable(frozenset(letters if any(item.is_letter for item in descend(items)) else functions))


def term_in(items: Sequence[Item], lexicon: Lexicon, near: Token) -> Expr | None:
    """None unless it has one reading."""
    with suppress(InputError):
        readings = read_term(tuple(items), lexicon, near)
        return readings[0].term if len(readings) == 1 or isinstance(readings[0].term, Indexed) else None
    return None


def _by_clause(
    clauses: Sequence[DisplayClause], lexicon: Lexicon, near: Token, *, is_strict: bool
) -> Hypotheses:
    found = Hypotheses()
    for clause in clauses:
        read = _contents(tuple(clause.items), lexicon, near, is_strict=is_strict)
        said = read.sure
        found.sure += said
        found.choices += read.choices
        ends = [one for one in said if isinstance(one, Relation)]
        if _MAY_LACK_ZERO.search(spelled(clause.items)):
            lists = [one for one in ends if number(0) in (one.left, one.right)]
            found.perhaps += [
                Relation(one.left, "<" if one.operator == "<=" else ">", one.right) for one in lists
            ]
            # `m \le n \in \mathbb{N}` may be said of both.
            integers = [one.element for one in said if isinstance(one, Member)]
            lesser = [one.left for one in ends if one.right in integers and isinstance(one.left, Variable)]
            found.perhaps += [Member(name, INTEGERS) for name in lesser]
    for first, second in pairwise(clauses):
        if _may_be_one_chain(first, second):
            before, after = (
                _contents(tuple(one.items), lexicon, near, is_strict=False).sure[0] for one in (first, second)
            )
            if isinstance(before, Relation) and isinstance(after, Relation):
                found.perhaps += [
                    Relation(before.left, before.operator, after.left),
                    Relation(before.right, after.operator, after.right),
                ]
    return found


def _contents(items: Items, lexicon: Lexicon, near: Token, *, is_strict: bool) -> Hypotheses:
    def read(piece: Sequence[Item]) -> Expr | None:
        return term_in(piece, lexicon, near)

    sides = split(items, RELATIONS)
    if has(items, ("\\sim",)):
        laws = list(law_in(items, read))
        return Hypotheses([*laws, *[unusable(sides[0])] * all(isinstance(law, Declaration) for law in laws)])
    if any(has(side, ("\\dots",)) for side in sides[:-1]):
        listed = [*_of_every_member(items, lexicon, near), *_in_order(items, read)]
        return Hypotheses(listed or [unusable(items)])
    try:
        readings = read_statement(items, lexicon, near)
    except InputError as error:
        if is_strict and not isinstance(error, Informal) and not _OF_SETS.search(spelled(items)):
            raise
        return Hypotheses([unusable(items)])
    is_about_names = all(_NAMING.search(choice) for choice in readings[0].choices)
    statement = only_reading(readings, near) if is_strict and not is_about_names else readings[0].term
    is_fixed_set = _LISTS_A_SET.search(spelled(items)) and not any(map(looks_random, members(statement)))
    if orders_in(statement) or (is_strict and is_fixed_set and not has(items, ("\\in",))):
        return Hypotheses([unusable(items)])
    contents = [content for part in conjuncts(statement) for content in _with_sorts(part)]
    return Hypotheses(contents, choices=readings[0].choices)


def _of_every_member(items: Items, lexicon: Lexicon, near: Token) -> Iterator[Content]:
    r"""`x_1, \dots, x_n > 0` is about each x_j. `\mu_1 \ge \dots \ge \mu_K` makes the first the greatest."""
    sides = split(items, RELATIONS)
    alone, *others = split(sides[0], (",",))
    if len(alone) == 1 and others and has(others[0], ("_",)):  # The C of `C, x_1, \dots, x_n > 0`.
        yield from _contents((*alone, *items[len(sides[0]) :]), lexicon, near, is_strict=False).sure
        yield from _contents(items[2:], lexicon, near, is_strict=False).sure
        return
    listed = [*sides[0], Item(",", near), Item("\\dots", near)]
    family = subjects_of(tuple(listed), lambda piece: term_in(piece, lexicon, near))
    first = term_in(split(sides[0], (",",))[0], lexicon, near)
    signs = [item.text for item in items if item.text in RELATIONS]
    if not family or not isinstance(first, Indexed) or first == family[0]:
        return
    if has(sides[0], ("\\dots",)):
        opening = split(sides[0], (",",))[0]
        for said in _contents((*opening, *items[len(sides[0]) :]), lexicon, near, is_strict=False).sure:
            yield _for_member(said, first, family[0])
            if isinstance(said, Member) and _BOX.fullmatch(getattr(said.collection, "name", "")):
                each = substitute(family[0], {MEMBER.name: Variable("t")})
                entries = (one for one in _with_sorts(replace(said, element=each)) if isinstance(one, Over))
                yield from (Over(Aggregate.FOR_ALL, one, "t") for one in entries)
    elif set(signs) <= {"\\ge", ">"} or set(signs) <= {"\\le", "<"}:
        operator = COMPARISONS["\\ge" if signs[0] in ("\\ge", ">") else "\\le"]
        yield Over(Aggregate.FOR_ALL, Relation(first, operator, family[0]), "j")


def _in_order(items: Items, read: Read) -> Iterator[Expr]:
    r"""Each written link of `0 < x_1 \le \dots \le x_K`, and that every member lies between the ends."""
    signs = [COMPARISONS.get(item.text) for item in items if item.text in RELATIONS]
    sides = split(items, RELATIONS)
    gaps = [place for place, side in enumerate(sides) if spelled(side) == "\\dots"]
    if len(gaps) != 1 or not 0 < (gap := gaps[0]) < len(signs) or signs[gap - 1] != signs[gap]:
        return
    terms = [None if place == gap else read(side) for place, side in enumerate(sides)]
    for left, sign, right in zip(terms, signs, terms[1:], strict=False):
        yield from [Relation(left, sign, right)] if left and sign and right else ()
    match terms[gap - 1], signs[gap], terms[gap + 1]:
        case Indexed(name, (start,)) as first, str(sign), Indexed(same, (end,)) as last if (
            name == same and sign != "!=" and "j" not in variables(start, end)
        ):
            member, weak = Indexed(name, (MEMBER,)), WEAKENED.get(sign, sign)
            for bound in (Relation(first, weak, member), Relation(member, weak, last)):
                yield Over(Aggregate.FOR_ALL, bound, "j", whole_numbers(MEMBER, start, end))


def _for_member(said: Content, first: Expr, member: Expr) -> Content:
    def renamed(term: Expr) -> Expr:
        return member if term == first else term

    match said:
        case Relation(left, operator, right):
            return Over(Aggregate.FOR_ALL, Relation(renamed(left), operator, renamed(right)), "j")
        case Member(element, collection):
            return Over(Aggregate.FOR_ALL, Member(renamed(element), collection), "j")
    return said


def _with_sorts(statement: Expr) -> Iterator[Content]:
    match statement:
        case Member(Variable() | Indexed() as symbol, Indexed("\\mathbb{R}^{#}", (dimension,))):
            yield Declaration(symbol, Sort.VECTOR, dimension)
        case Member(Variable() | Indexed() as symbol, Indexed("\\mathbb{R}^{# \\times #}", (rows, columns))):
            yield Declaration(symbol, Sort.MATRIX, rows if rows == columns else None, rows != columns)
        case Member(Variable() | Indexed() as symbol, Indexed(name)) if box := _BOX.fullmatch(name):
            yield from (statement, *_entries_between(symbol, int(box[1]), int(box[2])))
        case Linear(
            LinearOperation.DEFINITE | LinearOperation.SEMIDEFINITE, (Variable() | Indexed() as symbol, _)
        ):
            yield from (Declaration(symbol, Sort.MATRIX), statement)
        case _:
            yield statement


def _entries_between(vector: Variable | Indexed, low: int, high: int) -> Iterator[Expr]:
    for entry in (entry_of(vector, MEMBER, Entries("j", is_argument)) for is_argument in (True, False)):
        for bound in (Relation(number(low), "<=", entry), Relation(entry, "<=", number(high))):
            yield Over(Aggregate.FOR_ALL, bound, "j")


def _in_words(items: Items, lexicon: Lexicon, near: Token) -> Hypotheses:
    formulas = [piece for piece in split(items, (PROSE,)) if piece]
    marks = "".join(f"\0{item.word.lower()}\0" if item.text == PROSE else FORMULA for item in items)
    words = re.sub(rf"{FORMULA}+", FORMULA, marks).replace("\0-", "-").replace("\0", " ")
    described = Descriptions(
        " ".join(words.split()), formulas, lambda one: term_in(one, lexicon, near), Rewards()
    )
    return Hypotheses([*(said for _, said in described), unusable(items)])


def _may_be_one_chain(first: DisplayClause, second: DisplayClause) -> bool:
    """`0 < x, y < 1` may put both between 0 and 1."""
    before, after = split(first.items, RELATIONS), split(second.items, RELATIONS)
    signs = {item.text for item in (*first.items, *second.items) if item.text in RELATIONS}
    return (
        second.lead == Lead.COMMA
        and not second.spaced
        and len(before) == len(after) == 2
        and (signs <= {"<", "\\le"} or signs <= {">", "\\ge"})
        and (is_bare(before[1]) and is_bare(after[0]) and not is_bare(before[0]))
    )
