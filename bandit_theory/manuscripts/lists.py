"""What a formula that opens an item or a part is, by the words that led to the list."""

from __future__ import annotations

import re

from ..latex.pieces import Begin, Break, End, Kind, Piece
from ..latex.prose.clause import Role
from ..latex.prose.formula import Formula
from ..latex.prose.sentences import Sentence
from .scopes import Scopes

LISTS = ("itemize", "enumerate", "description")
_ALTERNATIVES = re.compile(
    r"\b(one|some|any|either|none) of (the|these)\b|\b(events|equivalent|possibilities|alternatives)\b"
    r"|\b(either|only if|unless)[ :]*$"
)
_CONCLUDES = re.compile(r"(?!.*\b(suppos|assum|let|if|where)\w*\b(?!.*\bthen\b)).*\b(following|then|have)\b")
_CASES = re.compile(r"\b(cases|regimes)\b")
_HEADS_A_CASE = re.compile(
    r"((the )?case( where| of)? §|(?!(we|it|this|so|then|by)\b)[a-z]+( [a-z]+){0,2} \(§\)"
    r"|in the (first|second|third|former|latter|other|last) case,? §)[.:]"
    r"|we (first|next|now|then|finally) (treat|analy[sz]e|handle|study|turn to) the [a-z -]*"
    r"(case|regime|(small|large) gaps)\."
)
_ONE_FORMULA = re.compile(r"(\(?\w{1,3}\) )?§[.:]")


class Lists:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._leads: list[str | None] = []
        """Of each open list, the sentence before its first item. None until that item."""
        self._last, self._has_cases, self._opens_an_item = "", False, False
        self.heads_a_case = False
        """Whether the sentence in hand does, as "Small gaps (Δ ≤ ε)." does in a proof."""

    def follow(self, piece: Piece) -> None:
        match piece:
            case Begin(name=name) if name in LISTS:
                self._leads.append(None)
            case End(name=name) if name in LISTS and self._leads:
                self._leads.pop()
            case Begin(kind=Kind.PROOF):
                self._has_cases = False
            case Break(start) if start.text == "\\item" and self._leads:
                self._leads[-1] = self._last if self._leads[-1] is None else self._leads[-1]
                self._opens_an_item = True

    def note(self, sentence: Sentence) -> None:
        words = self._last = sentence.skeleton
        is_listed = (
            self._has_cases and (self._opens_an_item or ")" in words) and _ONE_FORMULA.fullmatch(words)
        )
        self.heads_a_case = (
            self._scopes.is_in(Kind.PROOF)
            and bool(is_listed or _HEADS_A_CASE.fullmatch(words))
            and all(one.links and not one.is_display for one in sentence.formulas)
            and (words.endswith(("case §.", "case §:")) or all(one.is_range for one in sentence.formulas))
        )
        self._has_cases |= _CASES.search(words) is not None
        self._opens_an_item = False

    def role_of(self, formula: Formula, role: Role) -> Role | None:
        """None if the list has no say in it."""
        if self.heads_a_case:
            return Role.SUPPOSITION
        lead = self._leads[-1] if self._leads else None
        if lead is None or not formula.links or role not in (Role.NONE, Role.CLAIM):
            return None
        is_a_meaning = self._scopes.is_in(Kind.DEFINITION) and re.search(r"\bif[ :]*$", lead)
        if (_ALTERNATIVES.search(lead) or is_a_meaning) and not (formula.names_a_set or _CASES.search(lead)):
            return Role.MENTION if role == Role.NONE or _ONE_FORMULA.match(self._last) else None
        is_concluded = self._scopes.section.kind == Kind.THEOREM and _CONCLUDES.match(lead)
        return Role.CLAIM if is_concluded and self._last.startswith("§") else None
