"""Words that stand for a sign between two formulas, and a sign that stands for words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from ..formulas.clauses import is_bare
from ..formulas.items import has_relation
from ..pieces import Citation, Inline, Reference, Words
from ..source.tokens import Token, text_of, tokenize
from .formula import Formula, is_name

Part = Words | Formula | Reference | Citation

_BRINGS_IN = re.compile(r"(?i)\b(all|any|every|each|fix|for)( \w+){0,2} $")
_A_SET = re.compile(r"(\\left)?([\[(]|\\\{|\\math(bb|cal))")
_HEADS_A_CASE = re.compile(r"\s*§( (for|and) §)? ?(\([^()]*\))? ?:")
_IF = re.compile(r",? (if|for|when|whenever) ")
_THE_REST = re.compile(r" (otherwise|else(where)?|for (the|all|every|any) other( \w+)?)(?=[.,;]| and\b|$)")
_CASES = (r"\begin{cases}", "&", r"\\", r"&\text{otherwise}\end{cases}")
_NAMES = re.compile(r"(?i).*\b(let § (denote|stand for|be short for)|write § for) ")


def in_plain_form(parts: Sequence[Part]) -> list[Part]:
    r"""`$\forall x > 1$` becomes "for all $x > 1$", "$x$ in $S$" one formula, and so "$c$ denote $a/b$"."""
    found: list[Part] = []
    for part, following in zip(parts, [*parts[1:], None], strict=False):
        piece = part.piece if isinstance(part, Formula) else None
        match piece, found[-3:]:
            case Inline(_, _, tokens), _ if text_of(tokens[:1]) == "\\forall" and not Formula(piece).links:
                found += [Words(piece.start, " for all "), Formula(replace(piece, tokens=tokens[1:]))]
            case Inline(_, end, tokens), [Words(_, lead), Formula(Inline() as name), Words(_, between)] if (
                sign := _sign_for(lead, Formula(name), between, Formula(piece), following)
            ):
                whole = [*name.tokens, *map(name.end.saying, sign), *tokens]
                found[-2:] = [Formula(replace(name, end=end, tokens=whole))]
            case _:
                found.append(part)
    return _with_its_case_named(_with_cases_joined(found))


def _with_cases_joined(parts: list[Part]) -> list[Part]:
    """ "$y = a$ if $c$, and $y = b$ otherwise" as one formula with cases."""
    for place in range(len(parts)):
        match parts[place : place + 6]:
            case [
                Formula(Inline() as first) as named,
                Words(_, lead),
                Formula(Inline() as guard) as condition,
                Words(_, joint),
                Formula(Inline() as second),
                Words(_, tail) as last,
            ] if named.names_something and condition.links and (rest := _THE_REST.match(tail)):
                name, other = _up_to_the_sign(first.tokens), _up_to_the_sign(second.tokens)
                is_of_one = not other or text_of(other).split() == text_of(name).split()
                if name and is_of_one and _IF.fullmatch(lead) and re.fullmatch(",? and (to )?", joint):
                    opening, column, row, closing = (
                        [first.end.saying(one.text) for one in tokenize(text)] for text in _CASES
                    )
                    rows = [*first.tokens[len(name) :], *column, *guard.tokens, *row]
                    tokens = [*name, *opening, *rows, *second.tokens[len(other) :], *closing]
                    whole = Formula(replace(first, end=second.end, tokens=tokens))
                    return [
                        *parts[:place],
                        whole,
                        replace(last, text=tail[rest.end() :]),
                        *parts[place + 6 :],
                    ]
    return parts


def _up_to_the_sign(tokens: list[Token]) -> list[Token]:
    """With the first = that stands in no braces. Empty if there is none."""
    depths = accumulate((one.text == "{") - (one.text == "}") for one in tokens)
    signs = (place for place, depth in enumerate(depths, 1) if not depth and tokens[place - 1].text == "=")
    return tokens[: next(signs, 0)]


def _with_its_case_named(parts: list[Part]) -> list[Part]:
    """ "$x > 1$: ..." as "Case $x > 1$: ..."."""
    said = "".join(part.text if isinstance(part, Words) else "§" for part in parts[:12])
    first = next((part for part in parts if not isinstance(part, Words)), None)
    if isinstance(first, Formula) and first.links and not first.is_display and _HEADS_A_CASE.match(said):
        return [Words(first.piece.start, "Case "), *parts]
    return parts


def _sign_for(lead: str, name: Formula, between: str, value: Formula, following: Part | None) -> list[str]:
    if between == " in ":
        is_range = _BRINGS_IN.search(lead) and _A_SET.match(text_of(value.piece.tokens))
        return ["\\in"] if is_range and is_bare(name.items) else []
    has_cases = isinstance(following, Words) and _IF.fullmatch(following.text)
    if between in (" is ", " equals ") and has_cases and re.search(r"(?i)\b(estimate|estimator) $", lead):
        return ["="] if is_name(name.items) and not has_relation(value.items) else []
    is_whole = not isinstance(following, Words) or re.match(r"[.,;]|\s*$| and\b", following.text)
    if is_whole and _NAMES.fullmatch(f"{lead[-40:]}§{between}"):
        return [":", "="] if is_name(name.items) and not has_relation(value.items) else []
    return []
