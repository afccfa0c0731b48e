"""Cuts one row of a display into clauses, at its commas, gaps, quantifiers and words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from ..source.vocabulary import BIG_OPERATORS, COMPARISONS, FUNCTIONS, LATTICE, QUALIFIER, RELATIONS
from .items import (
    GAP,
    NOTE,
    PROSE,
    SCRIPTS,
    TROUBLE,
    WORD,
    Item,
    Items,
    descend,
    has,
    has_relation,
    is_comma_in_number,
    shape,
    spelled,
    split,
    starts_symbol,
)
from .words import words_of

MAX_CLAUSES = 200
INFIXES = frozenset(("+", "-", "\\cdot", "*", "/", "\\pm", "\\cup", "\\cap", *LATTICE, *RELATIONS))
_PUNCTUATION = (",", ";", ":", ".")


class Lead(Enum):
    """What comes before a clause."""

    ROW = auto()
    COMMA = auto()
    GAP = auto()
    AND = auto()
    FOR_ALL = auto()
    IF = auto()
    REMARK = auto()
    """By, since: what follows justifies the step, and is not one."""
    WORDS = auto()
    QUALIFIER = auto()
    HENCE = auto()
    IMPLIES = auto()
    LOGIC = auto()
    """Or, exists, if and only if: the relations around it are not each claimed."""


_LEADS = {
    Lead.LOGIC: r"(or|iff|if and only if|for some|there (exists?|is)|unless|not$|otherwise)\b",
    Lead.QUALIFIER: QUALIFIER.pattern,
    Lead.FOR_ALL: r"(for|(for ?)?(all|any|every|each)|pour( tout)?)$",
    Lead.IF: r"(and )?(if|when(ever)?|where|with|provided( that)?|assuming|given|as long as)$"
    r"|(such that|s\.t\.)$",
    Lead.AND: r"(and|et)$",
    Lead.IMPLIES: r"(then|implies)$",
    Lead.HENCE: r"(and )?(so( that)?|thus|hence|therefore|i\.e\.|that is|which (gives|implies|yields))$",
    Lead.REMARK: r"(by|using|from|via|see|cf|since|because|due to|as)\b",
}
_QUALIFIES = re.compile(r"\b(if|for|when|whenever|provided|assuming|with|given|where|large|small|enough)\b")
_NAME = re.compile(r"\\mathrm\{\w+\}|[A-Za-z]+[a-z]{4}[A-Za-z\d' .]*")
_MARK = re.compile(rf"\d+|[a-z]|[iv]+|\*+|\\dagger|{_NAME.pattern}")
"""What labels a row, or names a result in words that are typed as mathematics."""
_SIGN_LEADS = {
    "\\forall": Lead.FOR_ALL,
    "\\exists": Lead.LOGIC,
    "\\iff": Lead.LOGIC,
    "\\impliedby": Lead.LOGIC,
    "\\implies": Lead.IMPLIES,
    "\\therefore": Lead.HENCE,
    "\\because": Lead.REMARK,
    "\\triangleright": Lead.REMARK,
}


@dataclass
class DisplayClause:
    lead: Lead
    items: list[Item] = field(default_factory=list)
    words: str = ""
    spaced: bool = False
    """Whether a gap comes before it."""
    after_colon: bool = False


def clauses_of(row: Sequence[Item], lead: Lead = Lead.ROW) -> list[DisplayClause]:
    row = _with_dots([item for item in row if item.text != NOTE])
    clauses = [DisplayClause(lead)]

    def begin(lead: Lead, words: str = "") -> None:
        last = clauses[-1]
        # The statement, and the punctuation that ends the row, are no conditions.
        if len(clauses) > MAX_CLAUSES + 2:
            raise row[0].token.error(f"A row has over {MAX_CLAUSES} conditions.", "Split it.")
        if last.items or last.lead in (Lead.QUALIFIER, Lead.LOGIC):
            clauses.append(DisplayClause(lead, words=words))
        elif lead not in (Lead.COMMA, Lead.GAP) and (last.lead, lead) != (Lead.IMPLIES, Lead.WORDS):
            if last.lead == Lead.IMPLIES:
                clauses.append(DisplayClause(lead))
            clauses[-1].lead, clauses[-1].words = lead, words
        clauses[-1].spaced |= lead == Lead.GAP

    relations = [position for position, item in enumerate(row) if item.text in RELATIONS] or [0]
    tabs = 0
    for position, item in enumerate(row):
        current = clauses[-1].items
        following = _next_visible(row, position)
        tabs += item.text == "&"
        amid_relations = relations[0] < position < relations[-1]
        if item.text == GAP or (item.text == "&" and (tabs > 1 or amid_relations)):
            if not current or (
                _ends_term(current[-1]) and following not in (*INFIXES, *SCRIPTS, *_PUNCTUATION)
            ):
                begin(Lead.GAP)
            elif following == "-" and amid_relations and _ends_term(current[-1]):
                current.append(trouble(item, "Put a comma before a new statement, or remove the gap."))
        elif item.text in _PUNCTUATION and not _is_in_number(row, position):
            begin(Lead.COMMA)
            clauses[-1].after_colon |= item.text == ":"
        elif item.text in _SIGN_LEADS:
            begin(_SIGN_LEADS[item.text], spelled([item]))
        elif item.text == PROSE and (said := _lead_at(row, position, apart=not current)):
            begin(said, item.word)
        elif item.text == WORD and not current and following in ("", PROSE) and position:
            begin(Lead.QUALIFIER if QUALIFIER.match(item.word.lower()) else Lead.REMARK, item.word)
        elif _is_aside(item, current, following):
            clauses += _aside(item.inside)
            begin(Lead.GAP)
        elif item.text != "&":
            current.append(item)
    kept = (Lead.QUALIFIER, Lead.LOGIC, Lead.IMPLIES, Lead.HENCE)
    return _with_lists([clause for clause in clauses if clause.items or clause.lead in kept])


def trouble(near: Item, remedy: str) -> Item:
    return Item(TROUBLE, near.token, word=remedy)


def _with_dots(row: Sequence[Item]) -> list[Item]:
    items: list[Item] = []
    for item in row:
        items.append(item)
        if item.text == "." and shape(items[-3:]) == "...":
            items[-3:] = [Item("\\dots", item.token)]
        elif item.text == "," and shape(items[-4:]) == ",..,":
            items[-3:-1] = [Item("\\dots", item.token)]
        elif item.text == GAP and has(items[-2:-1], (GAP,)):
            items.pop()
    return items


def _next_visible(row: Sequence[Item], position: int) -> str:
    return next((item.text for item in row[position + 1 : position + 8] if item.text not in (GAP, "&")), "")


def _ends_term(item: Item) -> bool:
    takes_more = item.text in INFIXES or item.text in FUNCTIONS or item.text in BIG_OPERATORS
    return not takes_more and spelled([item]) not in ("\\Pr", "\\mathbb{P}", "\\mathbb{E}")


def _continues(following: str) -> bool:
    return following not in ("", *_PUNCTUATION)


def _is_in_number(row: Sequence[Item], position: int) -> bool:
    """A full stop right before a factor is kept too, since some write it for a product."""
    following = row[position + 1] if position + 1 < len(row) else None
    if row[position].text != "." or following is None or following.text in (GAP, "&", PROSE, "."):
        return is_comma_in_number(row, position)
    return not ends_quantifier(row, position)


def ends_quantifier(items: Sequence[Item], position: int) -> bool:
    r"""As the full stop of `\forall t < T. x_t > 0` does."""
    stop, *after = items[position : position + 2]
    if stop.text != "." or not after or after[0].token.offset <= stop.token.offset + 1:
        return False
    _, *ranges = split(split(items[:position], (":",))[-1], ("\\forall", "\\exists"))
    return bool(ranges) and not has(ranges[-1][-1:], (".",)) and is_simple(split(ranges[-1], (",",))[-1])


def _lead_of(words: str, *, apart: bool) -> Lead | None:
    """None if the words may be part of the formula."""
    plain = words.lower().strip("()[],;: ")
    for lead, pattern in _LEADS.items():
        if re.match(pattern, plain):
            return lead
    if _QUALIFIES.search(plain):
        return Lead.QUALIFIER if apart or _QUALIFIES.match(plain) else None
    if words[0] in "([)]":
        return Lead.REMARK
    return Lead.WORDS if apart else None


def _lead_at(row: Sequence[Item], position: int, *, apart: bool) -> Lead | None:
    """Other words that run into a formula, as in `\\text{total cost} + x`, are a term of it."""
    words = row[position].word
    lead = _lead_of(words, apart=apart)
    following = row[position + 1].text if position + 1 < len(row) else GAP
    if re.match(r"(?i)\W*(with prob|w\.? ?p\b)", words):
        return Lead.QUALIFIER
    if lead in (Lead.WORDS, Lead.REMARK, Lead.QUALIFIER) and _next_visible(row, position) in (
        *INFIXES,
        *SCRIPTS,
    ):
        return lead if re.match(_LEADS[Lead.REMARK], words.lower().lstrip("([")) else None
    runs_on = following not in (GAP, "&", PROSE, *_PUNCTUATION) and not words.endswith((":", ","))
    return None if lead == Lead.WORDS and runs_on and not position else lead


def _is_aside(item: Item, before: Sequence[Item], following: str) -> bool:
    """Whether brackets hold a condition or a remark, such as `(x > 0)`, `(\\text{by Lemma 2})` or `(*)`."""
    if item.text not in ("()", "[]") or (before and not _ends_term(before[-1])):
        return False
    apart = not before and not _continues(following)
    if item.inside and item.inside[0].text == PROSE and _lead_of(item.inside[0].word, apart=apart):
        return apart or _lead_of(item.inside[0].word, apart=False) is not None
    is_mark = _MARK.fullmatch(spelled(item.inside)) is not None
    return apart and (has(item.inside, (*RELATIONS, "\\forall", PROSE)) or is_mark)


def is_remark(inside: Items) -> bool:
    """Whether what a bracket holds is words, and no term."""
    return (has(inside, (PROSE, WORD)) and not has(inside, INFIXES)) or bool(_NAME.fullmatch(spelled(inside)))


def _aside(inside: Items) -> list[DisplayClause]:
    r"""Words about a symbol, as in `(n \text{ even})`, may be a condition."""
    if has_relation(inside):
        return clauses_of(inside, Lead.IF)
    if has(inside[1:], (PROSE,)) and not has(inside[:1], (PROSE, WORD)):
        return [DisplayClause(Lead.QUALIFIER, words=words_of(inside))]
    return clauses_of(inside, Lead.REMARK)


def _with_lists(clauses: list[DisplayClause]) -> list[DisplayClause]:
    r"""Rejoins what commas cut apart in `x, y > 0` and `t = 1, \dots, T`."""
    joined: list[DisplayClause] = []
    for position, clause in enumerate(clauses):
        last = joined[-1] if joined else None
        following = clauses[position + 1] if position + 1 < len(clauses) else None
        if last and last.items and clause.items and clause.lead == Lead.COMMA:
            is_titled = clause.after_colon and last.lead in (Lead.ROW, Lead.GAP, Lead.AND, Lead.COMMA)
            if is_titled and is_bare(last.items) and has(clause.items, COMPARISONS):
                last.items = clause.items
                continue
            heads_list = _are_names(clause.items) and following is not None and following.lead == Lead.COMMA
            has_dots = "\\dots" in (last.items[-1].text, clause.items[0].text)
            lists_on = not has_relation(clause.items) and (not heads_list or has_dots)
            is_statement = last.lead == Lead.FOR_ALL and _is_quantified(clause, last.items)
            if lists_on or (not has_relation(last.items) and _are_names(last.items) and not is_statement):
                last.items += [Item(",", clause.items[0].token), *clause.items]
                continue
        joined.append(clause)
    return joined


def _is_quantified(clause: DisplayClause, names: Sequence[Item]) -> bool:
    r"""Whether the clause is what `\forall a` speaks of, unlike the `y > 0` of `\forall x, y > 0`."""
    scripts = [item.text for script in clause.items if script.text == "_" for item in descend(script.inside)]
    letters = [name for name in names if name.is_letter]
    return clause.after_colon or has(letters, scripts) or not is_simple(clause.items)


def _are_names(items: Sequence[Item]) -> bool:
    r"""As `is_bare`, but `\mu^k` and `N_a(t)` count too."""
    kept = [item for position, item in enumerate(items) if not position or item.text not in ("^", "()")]
    return is_bare(kept)


def is_bare(items: Sequence[Item]) -> bool:
    """Whether this is a symbol, or a list of them."""
    bases = [[item for item in piece if not _decorates(item)] for piece in split(items, (",",))]
    return all(len(base) == 1 and (starts_symbol(base[0]) or base[0].text == "\\dots") for base in bases)


def _decorates(item: Item) -> bool:
    return item.text in ("_", "'") or (item.text == "^" and shape(item.inside) == "*")


def is_simple(items: Sequence[Item]) -> bool:
    r"""Whether this only gives the range of a symbol, as `0 < x \le y` and `a \in [K]` do."""
    sides: list[Items] = split(items, RELATIONS)
    if has(items, ("\\in", "\\notin", "\\dots")):
        return is_bare(sides[0])
    constant = [
        not any(starts_symbol(item) and item.text not in ("e", "\\pi") for item in descend(side))
        for side in sides
    ]
    return any(map(is_bare, sides)) and all(
        fixed or is_bare(side) for fixed, side in zip(constant, sides, strict=True)
    )
