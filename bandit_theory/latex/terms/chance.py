"""Reads expectations, variances, probabilities and indicators."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...notation.tree import (
    Aggregate,
    Expectation,
    Expr,
    Indicator,
    Member,
    Probability,
    Variable,
    call,
    difference,
    number,
    substitute,
)
from ...runtime.errors import InputError
from ..formulas.items import GROUP, PARENTHESES, Item, Items, descend, has, spelled, split, unwrapped
from .coordinates import over_the_weights
from .events import looks_like_event
from .lexicon import Family, family_of
from .shapes import is_capital, is_lone, is_name, is_numeral, is_symbol
from .symbols import uninterpreted
from .templates import Template

if TYPE_CHECKING:
    from .expressions import Reader

_UPRIGHT = r"(?:\\math(?:bb|bf|rm|sf)\{)+(?:%s)\}+"
_EXPECTATION = re.compile(_UPRIGHT % "E|Ex")
_VARIANCE = re.compile(_UPRIGHT % "Var|var" + r"|\\mathbb\{V\}")
_PROBABILITY = re.compile(r"\\Pr|" + _UPRIGHT % "P|Pr|Prob|pr")
_OTHER_MEASURE = "\\mathbb{Q}"
_INDICATOR = re.compile(r"(?:\\math(?:bb|bf)\{)+1\}+|\\mathbb\{I\}")
_PLAIN_INDICATORS = ("I", "1", "\\mathbf{I}", "\\mathrm{I}", "\\mathcal{I}", "\\chi")
_BARS = ("|", "\\lvert", "\\rvert")


def is_of_chance(item: Item) -> bool:
    name = spelled([item]) if item.text[:3] in ("\\ma", "\\Pr") or item.word else ""
    return any(kind.fullmatch(name) for kind in (_EXPECTATION, _PROBABILITY, _INDICATOR))


def read_chance(reader: Reader) -> Expr | None:
    """An expectation, a variance, a probability or an indicator, if one starts here."""
    start, first = reader.position, reader.peek()
    if first.is_letter and (
        first.text not in ("E", "P", "I", "\\chi") or reader.lexicon.is_scalar(Family(first.text))
    ):
        return None
    name = spelled([reader.take()])
    if name[0] == "\\" or name in ("E", "P", "I", "1"):
        primes = reader.primes()
        below, above = reader.scripts()
        if found := _read(reader, name, below, (*primes, *above), start):
            return found
    reader.position = start
    return None


def _read(reader: Reader, name: str, below: Items, above: Items, start: int) -> Expr | None:
    bracket = reader.peek()
    inside = bracket.inside if bracket.text in (*PARENTHESES, GROUP) else ()
    is_variance = bool(inside and _VARIANCE.fullmatch(name))
    is_plain_mean = name == "E" and inside and (bracket.text == "[]" or _looks_random(inside))
    is_mean = _EXPECTATION.fullmatch(name) or is_plain_mean or is_variance
    if is_numeral(above) and (is_mean or (inside and _PROBABILITY.fullmatch(name))):
        raise reader.error(f"{reader.since(start)} has no settled meaning.", f"Write ({name}[X])^2.")
    if is_mean:
        return _expectation(reader, start, (below, above), is_variance=is_variance)
    if inside and (
        _PROBABILITY.fullmatch(name) or (name == "P" and _is_event(_conditioned(inside)[0], bracket))
    ):
        event, condition = _conditioned(reader.take().inside)
        measure, drawn = _measure(reader, (below, above))
        return substitute(Probability(reader.event(event), _given(reader, condition), measure), drawn)
    is_measured = looks_like_event(unwrapped(inside)) or (is_name(inside) and is_capital(inside))
    if name == _OTHER_MEASURE and inside and is_measured and not (below or above):
        event, condition = _conditioned(reader.take().inside)
        measure = (reader.argument(reader.items[start : start + 1]),)
        return Probability(reader.event(event), _given(reader, condition), measure)
    holds_event = looks_like_event(unwrapped(below or inside))
    if (
        (
            _INDICATOR.fullmatch(name)
            or (name in _PLAIN_INDICATORS and holds_event)
            or (name == "1" and is_capital(below))
        )
        and (below or inside)
        and not above
    ):
        if below and not holds_event and re.match(r"[a-z]($|[,+-])", spelled(below)):
            reader.position += bracket.text == "()" and is_lone(bracket)
            return uninterpreted(reader, reader.items[start : reader.position])
        if below and not holds_event and bracket.text == "()" and is_lone(bracket):
            return Indicator(Member(reader.part(reader.take().inside), reader.value(below, is_set=True)))
        return Indicator(reader.event(below or reader.take().inside))
    if name == "\\Pr" or (_INDICATOR.fullmatch(name) and "mathbf" not in name):
        raise reader.error(f"{name} has no event.", "Put the event in brackets.")
    return None


def _is_event(items: Items, bracket: Item) -> bool:
    """Some write `P[X]` for the mean of X under P."""
    is_mean = bracket.text == "[]" and has(items[:1], tuple("NRSXYZ"))
    return looks_like_event(unwrapped(items)) or (is_name(items) and is_capital(items) and not is_mean)


def _looks_random(items: Items) -> bool:
    """Whether `E(...)` is an expectation, unlike the event `E(t)`."""
    texts = {item.text for item in descend(items)}
    return not has(split(items, (*_BARS, "\\mid"))[0], (",",)) and not texts.isdisjoint(
        ("\\sum", "\\hat", *"ABCDFGHILMNRSUVWXYZ")
    )


def _expectation(reader: Reader, start: int, scripts: tuple[Items, Items], *, is_variance: bool) -> Expr:
    measure, drawn = _measure(reader, scripts)
    weighted = None if is_variance or scripts[1] else over_the_weights(reader, scripts[0])
    bracket, following = reader.peek(), reader.peek(1)
    given: tuple[Expr, ...] = ()
    if bracket.text not in (*PARENTHESES, GROUP):
        body = reader.bare_argument(start, reaches_far=True)
    else:
        inside, condition = _conditioned(bracket.inside)
        is_raised = following.text == "^" and (bracket.text == "()" or has(inside[1:], ("+", "-")))
        reaches_on = (
            not condition and not is_variance and (is_raised or bracket.text == following.text == "()")
        )
        inner, rest = f"({spelled(inside)})", spelled([following])
        meanings = f"\\mathbb{{E}}[{inner}{rest}]", f"(\\mathbb{{E}}{inner}){rest}"
        # By custom E(X - m)^2 is a moment. Its other reading would clear the commonest slip about it.
        is_moment = (
            reader.lexicon.is_generous and bracket.text == "()" and is_raised and has(inside[1:], ("+", "-"))
        )
        if reaches_on and (is_moment or not reader.choose(f"\\mathbb{{E}}{inner}{rest}", *meanings)):
            body = reader.factor() if is_raised else call("*", reader.factor(), reader.factor())
        else:
            reader.take()
            body, given = _on_its_events(reader, inside), _given(reader, condition)
    if weighted and not given:
        return weighted[0].over(Aggregate.SUM, call("*", weighted[1], body))
    mean = Expectation(body, given, measure)
    spread = Expectation(call("**", difference(body, mean), number(2)), given, measure)
    return substitute(spread if is_variance else mean, drawn)


def _on_its_events(reader: Reader, items: Items) -> Expr:
    """`E[X; A, B]` is the mean of X on those events, and 0 off them."""
    term, *events = split(items, (",", ";"))
    if not term or not events or not all(_names_an_event(reader, one) for one in events):
        return reader.part(items)
    return call("*", reader.part(term), Indicator(reader.event(items[len(term) + 1 :])))


def _names_an_event(reader: Reader, items: Items) -> bool:
    if looks_like_event(items):
        return True
    return is_name(items) and reader.lexicon.is_event(family_of(reader.named_set(items)))


def _measure(reader: Reader, scripts: tuple[Items, Items]) -> tuple[tuple[Expr, ...], dict[str, Expr]]:
    r"""What the scripts name, and for each `x \sim p` among them, a term for that draw.

    A drawn letter is random there, whatever it stands for outside.
    """
    measure: list[Expr] = []
    drawn: dict[str, Expr] = {}
    for piece in (piece for script in scripts for piece in split(script, (",",)) if piece):
        if spelled(piece) == "\\mathbb{P}":
            continue  # The measure that a plain probability is under.
        measure.append(_term_or_text(reader, piece))
        name, *law = split(piece, ("\\sim",))
        if law and is_symbol(name) and isinstance(variable := reader.argument(name), Variable):
            source = _term_or_text(reader, law[0])
            measure[-1] = drawn[variable.name] = Template(variable.latex, (source,)).uninterpreted()
    return tuple(measure), drawn


def _given(reader: Reader, condition: Items) -> tuple[Expr, ...]:
    if has(condition, ("\\dots",)):
        return (uninterpreted(reader, condition),)
    return tuple(
        reader.event(piece)
        if piece[0].text == "\\bar" and _names_an_event(reader, (*piece[0].inside, *piece[1:]))
        else _term_or_text(reader, piece)
        for piece in split(condition, (",", ";"))
        if piece
    )


def _term_or_text(reader: Reader, items: Items) -> Expr:
    try:
        return reader.argument(items)
    except InputError:
        return uninterpreted(reader, items)


def _conditioned(items: Items) -> tuple[Items, Items]:
    r"""Splits `X | F` at its bar: the one that `\mid` or an odd number of bars leaves."""
    bars = [position for position, item in enumerate(items) if item.text in _BARS]
    middles = [position for position, item in enumerate(items) if item.text == "\\mid"]
    if not middles and len(bars) % 2 == 0:
        return items, ()
    between = [position for position in bars[::2] if _stands_between_terms(items, position)]
    if not middles and len(between) != 1:
        raise items[0].token.error("It is not clear which bar starts the condition.", "Write \\mid for it.")
    position = (middles or between)[0]
    return items[:position], items[position + 1 :]


def _stands_between_terms(items: Items, position: int) -> bool:
    signs = ("+", "-", "<", ">", "=", "\\le", "\\ge", ",", "\\cdot", "^", "_")
    before, after = items[position - 1 : position], items[position + 1 : position + 2]
    return bool(before and after) and not has(before, signs[:-2]) and not has(after, signs)
