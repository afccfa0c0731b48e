"""Reads one side of a relation: its terms, their factors, and how far each operation reaches."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ...notation.tree import (
    Aggregate,
    Binder,
    Call,
    Expr,
    Linear,
    LinearOperation,
    call,
    joined,
    number,
    operands,
)
from ...runtime.errors import InputError
from ..formulas.items import (
    GAP,
    MAX_NESTING,
    PARENTHESES,
    SCRIPTS,
    TROUBLE,
    Item,
    Items,
    has,
    has_relation,
    spelled,
    split,
    too_nested,
)
from ..source.tokens import Token
from ..source.vocabulary import BIG_OPERATORS, FUNCTIONS, LATTICE, RELATIONS, commands
from .calculus import between_ends
from .cursor import Choices, Cursor, Lean
from .dots import has_dots, progression
from .events import looks_like_event, read_event
from .factors import is_operator, read_factor
from .lexicon import Lexicon, family_of
from .shapes import is_transpose
from .symbols import WrittenSymbol, arguments, read_symbol, uninterpreted
from .templates import unknown

_TIMES = ("\\cdot", "*", ".")
_ENDS_PRODUCT = {"", "+", "-", "/", "\\rvert", *_TIMES, *LATTICE}
_OTHER_OPERATIONS = commands("circ otimes odot oplus ominus bmod mod bigotimes bigoplus")


class Reader(Cursor):
    def __init__(self, items: Sequence[Item], near: Token, lexicon: Lexicon, choices: Choices) -> None:
        super().__init__(items, near)
        self.lexicon = lexicon
        self.choose, self.decide = choices.choose, choices.decide
        self.bound: set[str] = set()
        """The LaTeX of each variable that an enclosing operator binds."""
        self._choices = choices
        self._depth = 0

    def within(self, items: Sequence[Item]) -> Reader:
        inner = Reader(items, self.peek(-1).token, self.lexicon, self._choices)
        inner.bound, inner._depth = self.bound, self._depth + 1
        if inner._depth > 2 * MAX_NESTING:
            raise too_nested(self.near)
        self._choices.spend(self.near)
        return inner

    @contextmanager
    def binding(self, *spellings: str) -> Iterator[None]:
        new = set(spellings) - self.bound
        self.bound |= new
        try:
            yield
        finally:
            self.bound -= new

    def presume(self, reading: str) -> None:
        self._choices.presumed[reading] = None

    def splice(self, items: Items) -> None:
        """Put these items in place of the next one."""
        self.items = (*self.items[: self.position], *items, *self.items[self.position + 1 :])

    def part(self, items: Sequence[Item]) -> Expr:
        """A number, or a vector."""
        kept = [item for item in items if item.text not in (GAP, "&")]
        return self.within(kept[:-1] if has(kept[1:][-1:], (".",)) else kept)._whole()

    def value(self, items: Items, *, is_set: bool = False) -> Expr:
        """A number, a set or an event."""
        return read_event(self, items) if is_set or looks_like_event(items) else self.part(items)

    def event(self, items: Items, *, of_chance: bool = True) -> Expr:
        """What a probability or an indicator is of. One that is put in words is only compared with itself."""
        try:
            return read_event(self, items, of_chance=of_chance)
        except InputError:
            return uninterpreted(self, items)

    def condition(self, items: Items) -> Expr:
        return self.event(items, of_chance=False)

    def argument(self, items: Sequence[Item]) -> Expr:
        r"""An index or an argument. There a lone `e` or `\pi` is no constant."""
        if len(items) == 1 and items[0].is_letter:
            return self.lexicon.variable(items[0].text.lstrip("\\"), items[0].text)
        return self.value(tuple(items))

    def named_set(self, items: Items) -> Expr:
        """A set or an event with its indices. It has no powers, and a bracket after it is no factor."""
        inner = self.within(items)
        written = read_symbol(inner).without_power(self)
        name = written.name
        while bracket := inner.accept("()"):
            name = name + "(" + arguments(self, bracket.inside) + ")"
        if inner.peek().text:
            return uninterpreted(self, items)
        return WrittenSymbol(name, written.family).term(self)

    def _whole(self) -> Expr:
        if has(self.items, _OTHER_OPERATIONS) or _is_measure_of_event(self.items):
            return uninterpreted(self, self.items)
        if has(self.items, ("\\dots",)):
            return self._dotted()
        if has(self.items, LATTICE) and (extreme := self._extreme()):
            return extreme
        terms: list[Expr] = []
        while not terms or self.peek().text in ("+", "-"):
            terms.append(self._term())
        if self.peek().text:
            raise self.unexpected()
        return joined("+", terms)

    def _dotted(self) -> Expr:
        terms, factors = split(self.items, ("+",)), split(self.items, ("\\cdot",))
        if has_dots(terms) and not has(self.items, ("-", *BIG_OPERATORS)):
            found = progression(self, terms)
            return joined(
                "+", [*found.before, Binder("Sum", found.term, found.index, (found.first, found.last))]
            )
        if has_dots(factors) and not has(self.items, ("+", "-", "/", *BIG_OPERATORS)):
            found = progression(self, factors)
            return joined("*", [*found.before, found.over(Aggregate.PRODUCT, found.term)])
        raise self.error("It is not clear what \\dots stands for.", "Write \\sum, or the general term.")

    def _extreme(self) -> Expr | None:
        r"""`a + b \wedge c` as the lesser of two sums, unless the sign is read as joining two terms."""
        signs = {item.text for item in self.items if item.text in LATTICE}
        sign, pieces = min(signs), split(self.items, LATTICE)
        starts = [_operand_starts(piece) for piece in pieces[:-1]]
        if len(signs) > 1 or (
            any(starts) and (starts[1:] or starts[0][1:] or not starts[0][0] or has(self.items, ("+", "-")))
        ):
            raise self.error(
                f"It is not clear how far {sign} reaches.", f"Write (a {sign} b) or (a) {sign} (b)."
            )
        if starts[0]:
            head, rest = self.items[: starts[0][0]], self.items[starts[0][0] :]
            inner, outer = f"{spelled(head)} ({spelled(rest)})", f"({spelled(pieces[0])}) {sign} ..."
            lean = Lean.LIKELY if has(head, BIG_OPERATORS) else Lean.UNLIKELY
            if self.decide(lean, spelled(self.items), inner, outer):
                return self.part((*head, Item("()", self.near, (rest,))))
        whole = f" {sign} ".join(f"({spelled(piece)})" for piece in pieces)
        if has(self.items, ("+", "-")) and not self.choose(spelled(self.items), f"a + (b {sign} c)", whole):
            return None
        return Call(LATTICE[sign], tuple(map(self.part, pieces)))

    def _term(self) -> Expr:
        self.accept("+")
        is_negative, operands = self.accept("-"), [self.product()]
        name = LATTICE.get(self.peek().text, "")
        while self.accept(*LATTICE):
            operands.append(self.product())
        return call("neg", joined(name, operands)) if is_negative else joined(name, operands)

    def signed_product(self, until: Callable[[], bool] = lambda: False) -> Expr:
        self.accept("+")
        return call("neg", self.product(until)) if self.accept("-") else self.product(until)

    def product(self, until: Callable[[], bool] = lambda: False) -> Expr:
        """`until` says whether to stop before the next factor."""
        start = self.position
        factors = [self.factor()]
        divisions = 0
        while True:
            if self.peek().text == "." and not self.lexicon.is_generous:
                raise self.error("A full stop stands between factors.", "Write \\cdot for a product.")
            if sign := self.accept(*_TIMES):
                factors.append(self._signed_factor())
                if sign.text == "\\cdot" and all(map(self._is_vector, factors[-2:])):
                    factors[-2:] = [Linear(LinearOperation.INNER, tuple(factors[-2:]))]
            elif self.peek().text == "/":
                factors = [call("/", joined("*", factors), self._denominator(start))]
                divisions += 1
                if divisions > MAX_NESTING:
                    raise too_nested(self.near)
            elif self.peek().text in ("|", "\\rvert") and self.peek(1).text == "_":
                self.take()
                return between_ends(self, joined("*", factors), *self.scripts())
            elif self.at_factor() and not until():
                factors.append(self.factor())
            else:
                return joined("*", factors)

    def _is_vector(self, factor: Expr) -> bool:
        if isinstance(factor, Call):
            return factor.function in ("+", "neg") and all(map(self._is_vector, factor.args))
        family = family_of(factor)
        is_bold = re.search(r"\\mathbf\{\D", family.core) and not self.lexicon.is_scalar(family)
        return (bool(is_bold) or self.lexicon.is_vector(family)) and family.core.islower()

    def _denominator(self, start: int) -> Expr:
        r"""What follows a slash. That of `1/2\tau` or `a/b/c` may end in two places."""
        top = self.since(start) if self.position - start < 40 else "..."
        is_differential = self.items[start].text == self.peek(1).text == "d" and self.position > start + 1
        if is_differential and self.peek(2).is_letter:
            raise self.error(f"{top}/d... may be a derivative.", "Write \\frac{d}{dx} and the formula.")
        self.take()
        start = self.position
        factors = [self._signed_factor()]
        end, bottom = self.position, self.since(start)
        while self.at_factor():
            factors.append(self.factor())
        whole = joined("*", factors)
        if self.position == end and self.accept("/"):
            whole = call("/", whole, self._signed_factor())
        if self.position > end:
            rest = self.since(end)
            is_short = len(factors) == 2 or (len(factors) > 2 and self.items[start].is_digit)
            lean = Lean.LIKELY if is_short and not is_operator(self.items[end]) else Lean.UNLIKELY
            if self.decide(
                lean, f"{top}/{bottom} {rest}", f"{top}/({bottom} {rest})", f"({top}/{bottom}) {rest}"
            ):
                return whole
        self.position = end
        return factors[0]

    def _signed_factor(self) -> Expr:
        return call("neg", self.factor()) if self.accept("-") else self.factor()

    def at_factor(self) -> bool:
        return self.peek().text not in _ENDS_PRODUCT and (self.peek().text, self.peek(1).text) != ("|", "_")

    def bare_argument(self, start: int, *, reaches_far: bool = False) -> Expr:
        r"""The argument of `\log T`. It may end after a factor, a run of factors, or a quotient."""
        name, start = self.since(start), self.position
        factors = [self._signed_factor()]
        ends = {self.position: factors[0]}
        first = self.since(start)
        is_one_word = self.lexicon.is_generous and self._runs_on(start, is_a_mean=reaches_far)
        # The 1/K of \log \frac1K \sum_i x_i makes a mean.
        is_a_mean = self.peek().text == "\\sum" and re.fullmatch(r"\\frac\{1\}\{[KNnm]\}", first) is not None
        reaches_far |= is_a_mean and self.lexicon.is_generous
        while self.at_factor() and (reaches_far or not is_operator(self.peek())):
            factors.append(self.factor())
        ends[self.position] = run = joined("*", factors)
        if reaches_far and self.peek().text == "\\cdot" and not is_operator(self.peek(1)):
            self.take()
            whole = call("*", run, self.product())
            ends[self.position] = whole
        elif self.peek().text == "/" and not is_operator(self.peek(1)):
            quotient = call("/", run, self._denominator(start))
            ends[self.position] = quotient
        order = sorted(ends, reverse=reaches_far or first.isdigit())
        if (first == "1" or is_one_word) and len(order) > 1:
            order.remove(min(order))
        meanings = [f"{name}({spelled(self.items[start:end])}) {self.since(end)}".strip() for end in order]
        self.position = order[self.choose(f"{name} {self.since(start)}", *meanings) if order[1:] else 0]
        return ends[self.position]

    def _runs_on(self, start: int, *, is_a_mean: bool) -> bool:
        r"""Whether the first factor is plainly not all, as in `\log KT`, `\log 2T` and `\E X_t Y_t`."""
        one, other = self.items[start], self.peek()
        letters = one.text + other.text
        if is_operator(other):
            return False
        if is_a_mean and re.fullmatch("[U-Z]{2}", letters):
            return True
        adjoins = other.token.offset == one.token.offset + 1
        return adjoins and re.fullmatch(r"[a-z\d][a-z]|[A-Z\d][A-Z]", letters) is not None

    def factor(self) -> Expr:
        self._depth += 1
        if self._depth > 2 * MAX_NESTING:
            raise too_nested(self.near)
        self._choices.spend(self.near)
        start, result = self.position, read_factor(self)
        if self.peek(-1).text in ("\\lceil\\rceil", "\\lfloor\\rfloor") and spelled([self.peek()]) == "_{+}":
            self.take()
            result = call("Max", result, number(0))
        if self.peek(-1).text in PARENTHESES and self.accept("_"):
            result = uninterpreted(self, self.items[start : self.position])
        if self.peek().text == "^":
            result = self.raised(result, self.script().inside)
        if self.accept("!"):
            result = call("factorial", result)
        self._depth -= 1
        return result

    def raised(self, base: Expr, power: Items) -> Expr:
        meanings = "a transpose, ^\\top", "a power, ^{(T)}"
        if is_transpose(power) or (
            spelled(power) == "T" and self.decide(self._transposed(base), "^T", *meanings)
        ):
            return Linear(LinearOperation.TRANSPOSE, (base,))
        return call("**", base, self.part(power)) if power else base

    def _transposed(self, base: Expr) -> Lean:
        """T is also the horizon."""
        families = [family_of(part) for part in operands(base, "+", "*", "neg")]
        if any(self.lexicon.is_vector(family) or "mathbf" in family.core for family in families):
            return Lean.YES
        numbers = [one.core in ("", "\\gamma") or self.lexicon.is_number(one) for one in families]
        is_scaled = isinstance(base, Call) and base.function == "*" and not all(numbers) and self.at_factor()
        if any(numbers) and not is_scaled:
            return Lean.NO
        return Lean.LIKELY if self.at_factor() else Lean.UNLIKELY if self.lexicon.is_generous else Lean.NO

    def unexpected(self) -> InputError:
        item = self.peek()
        text = spelled([item])
        if not item.text:
            return self.error("A term is missing.", "Complete the formula.")
        if item.text == TROUBLE:
            return self.error("The layout of the display can be read in two ways.", item.word)
        if item.text == "," and self.peek(-1).is_digit and self.peek(1).is_digit:
            return self.error("A comma stands between digits.", "Use a decimal point, and no commas.")
        if item.text in (",", ";") or item.text in RELATIONS:
            return self.error(
                f"'{text}' stands inside a term.",
                "If the brackets hold the arguments of a function, declare it with `% bt: function NAME`.",
            )
        if re.fullmatch(r"[()\[\]]|\\[{}]|\\[lr](floor|ceil|vert|Vert|angle)", item.text):
            return self.error(f"The bracket {text} has no partner.", "Balance the brackets.")
        return unknown(item)


def _is_measure_of_event(items: Items) -> bool:
    r"""As `\nu^{\otimes n}(X > 1)` is."""
    is_last = len(items) > 2 and items[-1].text == "()" and has_relation(items[-1].inside)
    return is_last and items[-2].text == "^" and has(items[-2].inside, _OTHER_OPERATIONS)


def _operand_starts(items: Items) -> list[int]:
    r"""Where each operand starts that may run on past the items, as that of `\log T` or of a sum may."""
    starts = []
    for position, item in enumerate(items):
        if item.text in FUNCTIONS or item.text in BIG_OPERATORS:
            start = next((at for at in range(position + 1, len(items)) if items[at].text not in SCRIPTS), 0)
            starts += [start] * (item.text in BIG_OPERATORS or items[start].text not in PARENTHESES)
    return starts
