"""Enters hypotheses and definitions in the ledger, and sets aside those that they replace."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ..findings.finding import Premise, Trust
from ..latex.source.tokens import Token
from ..notation.names import letter_of
from ..notation.text import to_text
from ..notation.tree import (
    INTEGERS,
    REALS,
    Aggregate,
    Call,
    Compound,
    Connective,
    Expr,
    Indexed,
    Indicator,
    Member,
    Number,
    Over,
    Relation,
    Variable,
    variables,
)
from ..notation.typeset import to_latex
from ..probability.context import Content, Declaration, Definition, Distribution, Sort, Unusable
from .constants import is_parameter
from .facts import Ledger, Nature, ScopedFact, TextSpan
from .hypotheses import Hypotheses
from .named_sets import with_sets_written_out
from .symbols import (
    Symbol,
    bound_letters,
    for_all,
    index_letters,
    is_statement,
    members,
    nodes,
    sides,
    symbols_in,
    terms_of,
    with_entries,
)


@dataclass(frozen=True)
class Provenance:
    """Where something is said, and with what force."""

    token: Token
    span: TextSpan
    trust: Trust = Trust.TEXT
    nature: Nature = Nature.HYPOTHESIS
    is_sure: bool = True
    is_pathwise: bool = False
    is_particular: bool = False
    choices: tuple[str, ...] = ()


def enter(
    ledger: Ledger, content: Content, source: Provenance, *, subject: str = "", text: str = ""
) -> ScopedFact:
    place, sets = source.token.place, tuple[str, ...]()
    if is_statement(content):
        content, sets = with_sets_written_out(content, ledger)
    origin = Premise(
        source.trust, text or text_of(content), place.file or None, place.line if place.file else None
    )
    return ledger.add(
        ScopedFact(
            content=content,
            origin=origin,
            span=source.span,
            nature=source.nature,
            subject=subject,
            is_sure=source.is_sure,
            is_pathwise=source.is_pathwise,
            is_particular=source.is_particular,
            choices=(*source.choices, *sets),
        )
    )


def assume(
    ledger: Ledger, said: Hypotheses, source: Provenance, text: str, fixed: Sequence[str] = ()
) -> list[ScopedFact]:
    """`fixed` are the variables that the same clause brings in."""
    bare = Counter(name for content in said.sure for name in _bare_variables(content))
    facts, source = [], replace(source, choices=said.choices)
    for contents, force in ((said.sure, source), (said.perhaps, replace(source, is_sure=False))):
        for content in contents:
            own = sorted(_bare_variables(content), key=lambda name: (name not in fixed, -bare[name]))
            indices = [name for name in fixed if name in symbols_in(content)]
            subject = next(iter(own if own and (own[0] in fixed or not indices) else indices), "")
            shown = text if isinstance(content, Unusable) else ""
            facts.append(enter(ledger, content, force, subject=subject, text=shown))
    return facts


def bring_in(ledger: Ledger, name: str, source: Provenance, since: int | None = None) -> None:
    """After "for all x" or "let x", an earlier definition of x no longer applies."""
    for old in ledger.meanings(name, ledger.now):
        ledger.hide(old, source.span, since)


def define(ledger: Ledger, symbol: Expr, value: Expr, source: Provenance) -> list[ScopedFact]:
    """What cannot be written out, such as a recursion or one member of a family, is an equation."""
    if silent := _silent_indices(ledger, symbol, value):
        equation = equation_of(symbol, value)
        others = [name for name in variables(symbol) if name not in silent and is_generic(name)]
        own = replace(source, is_particular=True)
        return [enter(ledger, for_all(equation, others, ()), own, text=to_text(equation))]
    _break_a_circle(ledger, symbol, value)
    if not is_definable(ledger, symbol, value):
        equation = equation_of(symbol, value)
        is_update = isinstance(symbol, Variable) and symbol.name in variables(value)
        content = (
            Unusable(frozenset([letter_of(symbol)]))
            if is_update and isinstance(symbol, Variable)
            else equation
        )
        if isinstance(symbol, Indexed) and _is_a_formula_for_all(symbol, value):
            content = for_all(equation, variables(symbol), ())
        return [enter(ledger, content, source, text=to_text(equation))]
    assert isinstance(symbol, Variable | Indexed)
    old = ledger.definition(symbol.name, ledger.now)
    if (
        old
        and old.content == Definition(symbol, value)
        and old.span.end >= source.span.end
        and old.span is source.span
    ):
        return [old]
    if old:
        ledger.hide(old, source.span)
    facts = [enter(ledger, Definition(symbol, value), source)]
    if is_event(value):
        facts.append(enter(ledger, Declaration(symbol, Sort.EVENT), source))
    return facts


def _break_a_circle(ledger: Ledger, symbol: Expr, value: Expr) -> None:
    """Exp3's weights and estimates define each other. The estimate is best left an equation."""
    beneath = ledger.definitions_under(symbols_in(value), ledger.now)
    if isinstance(symbol, Indexed) and any(symbol.name in one.symbols for one in beneath):
        for fact in beneath:
            estimate, formula = terms_of(fact.content)
            has_a_draw = any(isinstance(node, Indicator) for node in nodes(formula)) and not fact.floors
            if has_a_draw and isinstance(estimate, Indexed) and _is_a_formula_for_all(estimate, formula):
                ledger.restate(fact, for_all(equation_of(estimate, formula), variables(estimate), ()))


def _silent_indices(ledger: Ledger, symbol: Expr, value: Expr) -> set[str]:
    """The t of `U(t) = m + c`, on which the unknown m may depend without a word. U is then no constant."""
    if not isinstance(symbol, Indexed) or not letter_of(symbol):
        return set()
    letters = {index.name for index in symbol.indices if isinstance(index, Variable)}
    beneath = ledger.definitions_under(symbols_in(value), ledger.now)
    symbols = symbols_in(value) | {name: one for fact in beneath for name, one in fact.symbols.items()}
    known = {*letters, *(fact.defines for fact in beneath), *index_letters(value)}
    has_unknown = any(name not in known and not is_parameter(one) for name, one in symbols.items())
    return with_entries(letters, value) | (letters - set(variables(value)) if has_unknown else set())


def _is_a_formula_for_all(symbol: Indexed, value: Expr) -> bool:
    """As that of Exp3's estimates is, which cannot be a definition since the weights depend on it in turn."""
    letters = [index.name for index in symbol.indices if isinstance(index, Variable)]
    is_general = len(set(letters)) == len(symbol.indices) and set(letters) <= set(variables(value)) & {
        *"aijkst"
    }
    return is_general and symbol.name not in symbols_in(value)


def equation_of(symbol: Expr, value: Expr) -> Expr:
    return Compound(Connective.IFF, (symbol, value)) if is_event(value) else Relation(symbol, "==", value)


def as_stated(content: Content) -> Content:
    """A definition as an equation, which nothing is written out by."""
    return equation_of(content.symbol, content.value) if isinstance(content, Definition) else content


def is_definable(ledger: Ledger, symbol: Expr, value: Expr) -> bool:
    if not isinstance(symbol, Variable | Indexed) or not letter_of(symbol):
        return isinstance(symbol, Variable | Indexed) and not variables(symbol)
    indices = symbol.indices if isinstance(symbol, Indexed) else ()
    parameters = [index.name for index in indices if isinstance(index, Variable) and is_generic(index.name)]
    if any(name in "KNTn" and name not in variables(value) for name in parameters):
        return False  # The last member, as in mu_K = 0.
    if set(parameters) & {"K", "T"} and not members(value) and not bound_letters(value):
        return False  # So is x_T = 1/T, unlike a regret R_T, which is defined for any horizon.
    used = [name for name in symbols_in(value) if name not in parameters]
    beneath = {name for fact in ledger.definitions_under(used, ledger.now) for name in fact.symbols}
    return len(set(parameters)) == len(indices) and symbol.name not in {*used, *beneath}


def is_generic(name: str) -> bool:
    """Whether a variable may stand for any index. One such as `a_star` names a particular arm."""
    return "_" not in name.removesuffix("_prime")


def is_event(term: Expr) -> bool:
    return isinstance(term, Relation | Member | Compound) or (
        isinstance(term, Over) and term.aggregate in (Aggregate.EXISTS, Aggregate.FOR_ALL)
    )


def declares_an_event(content: Content) -> bool:
    return isinstance(content, Declaration) and content.sort == Sort.EVENT


def as_equation(statement: Content) -> tuple[Symbol, Expr] | None:
    """The symbol and its value, if the statement may define one."""
    match statement:
        case Relation(Variable() | Indexed() as symbol, "==", value):
            return symbol, value
        case Compound(Connective.IFF, (Variable() | Indexed() as symbol, value)):
            return symbol, value
    return None


def squared_in(statement: Content) -> Variable | None:
    """The σ of `σ² = v`, which as good as defines it."""
    match statement:
        case Relation(Call("**", (Variable("sigma") as root, Number(2))), "==", value):
            return None if root.name in variables(value) else root
    return None


def mention(symbol: Variable) -> Relation:
    """A fact that says nothing but that the variable is in hand."""
    return Relation(symbol, "==", symbol)


IN_WORDS = mention(Variable("case"))
"""Stands for a condition such as "when arm i is pulled", which holds for some indices and outcomes only."""


ON_AN_EVENT = mention(Variable("event"))
"""Stands for an event that only words give, such as the one on which the last claim held."""


def is_mention(content: Content) -> bool:
    return isinstance(content, Relation) and content.operator == "==" and content.left == content.right


@lru_cache(maxsize=20_000)
def text_of(content: Content) -> str:
    match content:
        case Definition(symbol, value):
            return f"{to_text(symbol)} := {to_text(value)}"
        case Declaration(symbol, Sort.CONSTANT):
            return f"{to_text(symbol)} is not random"
        case Declaration(symbol, sort):
            return f"{to_text(symbol)} is {'an' if sort == Sort.EVENT else 'a'} {sort}"
        case Distribution(subject, law, parameters):
            listed = f"({', '.join(map(to_text, parameters))})" if parameters else ""
            return f"{to_text(subject)} is {law}{listed}"
        case Unusable():
            return "text that was not read"
        case Member(element, collection) if collection in (INTEGERS, REALS):
            return f"{to_text(element)} is {'an integer' if collection == INTEGERS else 'a real number'}"
    return to_text(content)


def as_typed(symbols: Iterable[Expr]) -> str:
    """A list of symbols, as an author would type it in a directive."""
    return re.sub(r"(?<=[_^])\{(\w)\}", r"\1", ", ".join(dict.fromkeys(map(to_latex, symbols))))


def _bare_variables(content: Content) -> Iterable[str]:
    if isinstance(content, Definition | Declaration | Distribution | Unusable):
        return ()
    if root := squared_in(content):
        return [root.name]
    terms = (content.element,) if isinstance(content, Member) else sides(content)
    return [
        term.name for term in terms if isinstance(term, Variable) and isinstance(content, Relation | Member)
    ]
