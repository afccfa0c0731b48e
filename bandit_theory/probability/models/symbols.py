"""The symbols of terms and of the entries of a context."""

from __future__ import annotations

import re
from functools import cache
from itertools import permutations

from ...notation.names import core_of
from ...notation.ranges import span_of
from ...notation.tree import (
    INTEGERS,
    REALS,
    Aggregate,
    Expr,
    Indexed,
    Linear,
    Member,
    Opaque,
    Over,
    Random,
    Relation,
    Variable,
    substitute,
    variables,
    walk,
)
from ..context import Content, Declaration, Definition, Distribution, Unusable

Symbol = Variable | Indexed


def terms_of(content: Content) -> tuple[Expr, ...]:
    match content:
        case Definition(symbol, value):
            return symbol, value
        case Declaration(symbol):
            return (symbol,) if content.dimension is None else (symbol, content.dimension)
        case Distribution(subject, _, parameters):
            return subject, *parameters
        case Unusable():
            return ()
    return (content,)


def symbols_in(*terms: Expr) -> list[Symbol]:
    """The free variables, and one member of each family."""
    families: dict[str, Indexed] = {}
    for node in (node for term in terms for node in walk(term) if isinstance(node, Indexed)):
        families.setdefault(node.name, node)
    return [*map(Variable, variables(*terms)), *families.values()]


def names_in(*terms: Expr) -> set[str]:
    return {symbol.name for symbol in symbols_in(*terms)}


def name_of(node: Expr) -> str:
    """Empty if the node is no symbol."""
    return node.name if isinstance(node, Variable | Indexed) else ""


@cache
def is_plain_family(name: str) -> bool:
    """False for what has a meaning that we do not model, such as |S|, Var(X) or an argmax."""
    is_word = re.match(r"\\(mathrm|operatorname|text)\w*\{\w\w|\\arg|\\mathbb", name)
    return "#" not in name or (bool(core_of(name)) and not is_word)


def is_calculation_term(term: Expr) -> bool:
    """Whether it has only real variables and known functions, as a plain calculation does."""
    for node in walk(term):
        match node:
            case Over(aggregate):
                if aggregate in (Aggregate.EXISTS, Aggregate.FOR_ALL) or span_of(node) is None:
                    return False
            case Opaque() | Member():
                if (node.collection if isinstance(node, Member) else node) not in (INTEGERS, REALS):
                    return False
            case _ if isinstance(node, Indexed | Linear | Random):
                return False
    return True


def swapped_letters(step: Expr) -> tuple[Variable, ...]:
    """The two, if a bound only puts one letter for another. Its author knows which is the greater."""
    if isinstance(step, Relation) and step.operator != "==":
        for old, new in permutations(map(Variable, variables(step)), 2):
            if substitute(step.left, {old.name: new}) == step.right:
                return old, new
    return ()
