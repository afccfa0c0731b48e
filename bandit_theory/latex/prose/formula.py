"""A formula in a sentence, and what can be told from its shape alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile

from ...runtime.errors import InputError
from ..formulas.clauses import is_simple
from ..formulas.displays import WrittenStep, steps_of
from ..formulas.items import (
    FENCES,
    GAP,
    GROUP,
    PROSE,
    SCRIPTS,
    Item,
    Items,
    descend,
    has,
    has_relation,
    joined,
    wrapped,
)
from ..formulas.layout import braces_in, lay_out
from ..pieces import Display, Inline
from ..source.tokens import Token, text_of
from ..source.vocabulary import BIG_OPERATORS, COMPARISONS, DEFINITIONS
from ..terms.sets import is_set_builder

_FULL_STOP = re.compile(r"(?<!\\right)(?<!\.)\.(\\label\{[^{}]*\}|\\end\{\w+\}|\\[a-z]+|\\.|[\s}~&])*$")
_GIVES_A_REASON = re.compile(r"(?i)\b(since|because|as|using)\b")
_TALL = ("\\frac", "\\sum", "\\prod", "\\int", "\\binom")


@dataclass(frozen=True, eq=False)
class Formula:
    piece: Inline | Display

    @property
    def is_display(self) -> bool:
        return isinstance(self.piece, Display)

    @property
    def is_marked(self) -> bool:
        return isinstance(self.piece, Display) and self.piece.checked

    @property
    def ends_sentence(self) -> bool:
        return _FULL_STOP.search(text_of(self.piece.tokens[-80:])) is not None

    @cached_property
    def _laid_out(self) -> tuple[Items, Sequence[WrittenStep], InputError | None]:
        items: Items = ()
        if isinstance(self.piece, Display) and self.piece.fault:
            return items, (), self.piece.fault
        try:
            items = lay_out(self.piece.tokens)
            rows_run_on = isinstance(self.piece, Display) and self.piece.environment.startswith(
                ("multline", "dmath")
            )
            return items, steps_of(tuple(map(_as_equality, items)), one_equation=rows_run_on) or (), None
        except InputError as error:
            return items, (), error

    @property
    def items(self) -> Items:
        """Without the punctuation that ends it."""
        items = self._laid_out[0]
        return items[:-1] if items and items[-1].text in (".", ",", ";") else items

    @property
    def links(self) -> Sequence[WrittenStep]:
        """Its relations. One that defines has the sign `=`, and `defines` tells it from the others."""
        return self._laid_out[1]

    @property
    def error(self) -> InputError | None:
        """Why it cannot even be split into relations."""
        return self._laid_out[2]

    @property
    def claims(self) -> bool:
        """Whether it holds a relation, as far as can be seen."""
        signs = re.search(r"[<>=]|\\[lg]eq?(?![a-z])", text_of(self.piece.tokens)) if self.error else None
        return bool(self.links or signs)

    @cached_property
    def cites(self) -> tuple[str, ...]:
        """The labels that it refers to, as over a relation sign or in its margin."""
        return tuple(re.findall(r"\\(?:eq|[cC]|auto)?ref\{([^{}]*)\}", text_of(self.piece.tokens)))

    @cached_property
    def reasons(self) -> dict[Token, list[WrittenStep]]:
        """The relations after "since" in its margin, by the sign of the link before. None if it is marked."""
        found: dict[Token, list[WrittenStep]] = {}
        links = {link.sign.token for link in self.links}
        doubts = {one[0].token: one for link in self.links for one in link.doubts if not isinstance(one, str)}
        sign = None
        for before, item in pairwise(() if self.is_marked else self.items):
            sign = before.token if before.token in links else sign
            if sign and before.text == PROSE and _GIVES_A_REASON.search(before.word) and item.token in doubts:
                with suppress(InputError):
                    found.setdefault(sign, []).extend(steps_of(doubts[item.token]) or ())
        for note in self.braced if self.links and not self.is_marked else ():
            signs = [link.sign.token for link in self.links]
            served = next((one for one in signs if one.offset > note.sign.token.offset), signs[-1])
            found.setdefault(served, []).append(note)
        return found

    @cached_property
    def braced(self) -> list[WrittenStep]:
        r"""What braces claim of their terms, as `\underbrace{b - c}_{\le 0}` does."""
        found: list[WrittenStep] = []
        for term, note in braces_in(self.piece.tokens):
            said = tuple(takewhile(lambda item: item.text not in (PROSE, GAP, ","), note))
            if has(said[:1], (*COMPARISONS, "\\in")) and said[1:] and not has_relation(term):
                with suppress(InputError):
                    found += steps_of((*term, *said)) or ()
        return found

    def gives_as_reason(self, doubt: Items | str) -> bool:
        signs = {link.sign.token for links in self.reasons.values() for link in links}
        return not isinstance(doubt, str) and any(item.token in signs for item in doubt)

    @property
    def is_range(self) -> bool:
        r"""Whether it only says where a symbol lies, as `0 < x \le y` and `a \in [K]` do."""
        return has_relation(self.items) and is_simple(self.items)

    @property
    def names_something(self) -> bool:
        """Whether it starts as a definition does: a name, then an equals sign."""
        return bool(self.links) and self.links[0].sign.text == "=" and is_name(self.links[0].left)

    @property
    def updates(self) -> bool:
        r"""Whether it gives a letter a new value, as `n \gets 2n` does."""
        return has(self.items[1:2], ("\\gets", "\\leftarrow"))

    @property
    def gives_a_number(self) -> bool:
        value = descend(self.links[0].right) if self.names_something else None
        return value is not None and not any(one.is_letter or one.text == "\\dots" for one in value)

    @property
    def names_a_set(self) -> bool:
        value = self.links[0].right if self.names_something and len(self.links) == 1 else ()
        return len(value) == 1 and is_set_builder(value[0])

    def ranges_an_index_of(self, other: Formula) -> bool:
        scripts = other.links[0].left[1:] if other.names_something else ()
        return self.is_range and has(self.items[:1], [one.text for one in descend(scripts) if one.is_letter])

    @property
    def bounds_its_name(self) -> bool:
        """Whether it only names a term and compares it with a number, as `n = a + b > 2` does."""
        if self.is_display or len(self.links) != 2 or self.links[1].sign.text == "=":
            return False
        return self.names_something and not any(item.is_letter for item in descend(self.links[1].right))

    @property
    def places_something(self) -> bool:
        r"""Whether it says no more than that a name lies in a set, as `\ell_t(a) \in [0, 1]` does."""
        return len(self.links) == 1 and self.links[0].sign.text == "\\in" and is_name(self.links[0].left)

    @cached_property
    def latex(self) -> str:
        return printed(self._laid_out[0]) if self._laid_out[0] else text_of(self.piece.tokens)


def printed(items: Sequence[Item]) -> str:
    """As LaTeX to typeset, with brackets as tall as what they hold."""

    def one(item: Item) -> str:
        parts = [printed(part) for part in item.parts]
        left, right = FENCES.get(item.text, ("", ""))
        is_bracket = left and item.text != GROUP and not left.startswith("\\begin")
        if is_bracket and has(list(descend(item.inside)), _TALL):
            return joined(["\\left", left, parts[0], "\\right", right])
        return wrapped(item, parts)

    return joined(list(map(one, items)))


def _as_equality(item: Item) -> Item:
    return replace(item, text="=", word=item.text) if item.text in DEFINITIONS else item


def defines(items: Sequence[Item]) -> str:
    """`:=` or `=:`, if one of these items was written so."""
    return next((item.word for item in items if item.text == "=" and item.word in DEFINITIONS), "")


def is_name(items: Sequence[Item]) -> bool:
    """Whether this is one symbol, with any scripts and arguments."""
    rest = [item for item in items[1:] if item.text not in (*SCRIPTS, "()")]
    first = items[0] if items else None
    return (
        first is not None
        and not rest
        and not first.is_digit
        and first.text not in (*FENCES, *BIG_OPERATORS, "\\frac", "\\sqrt", "\\log", "\\exp")
    )
