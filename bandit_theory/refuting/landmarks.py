"""Proposes the values of a variable at which something happens: two sides meet, or a term has an edge.

They are formulas in the other variables. Any of them may be wrong or undefined, and some may be missing.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest

from ..functions import FUNCTIONS
from ..notation.calls import about, condition, formula
from ..notation.sizes import exact_value
from ..notation.tree import (
    Binder,
    Call,
    Constant,
    Expr,
    Number,
    Over,
    Relation,
    Variable,
    bound_parts,
    call,
    children,
    difference,
    map_children,
    number,
    variables,
)
from ..numerics.evaluation import usual_needs
from ..runtime.errors import InputError

ZERO, ONE, TWO = number(0), number(1), number(2)
_E = Constant("E")
_MAX_DEGREE = 2
Polynomial = list[Expr]


@lru_cache(maxsize=1 << 12)
def folded(node: Expr) -> Expr:
    """The same value with its arithmetic on fractions done, and with no `+ 0` or `* 1`."""
    node = map_children(node, folded)
    if not isinstance(node, Call):
        return node
    try:
        if all(isinstance(arg, Number) for arg in node.args) and (value := exact_value(node)) is not None:
            return Number(value)
    except InputError:
        return node
    match node.function, node.args:
        case "*", factors if ZERO in factors:
            return ZERO
        case "+" | "*", parts:
            unit = ZERO if node.function == "+" else ONE
            kept = tuple(part for part in parts if part != unit)
            return Call(node.function, kept) if len(kept) > 1 else kept[0] if kept else unit
        case (("/" | "**"), (inner, Number(1))) | ("neg", (Call("neg", (inner,)),)):
            return inner
        case ("log", (Number(1),)) | ("sqrt" | "/", (Number(0), *_)):
            return ZERO
        case ("exp", (Number(0),)) | ("sqrt" | "**", (Number(1), *_)) | ("log", (Constant("E"),)):
            return ONE
        case "exp", (Number(1),):
            return _E
    return node


def crossings(left: Expr, right: Expr, name: str) -> list[Expr]:
    """Values of `name` at which the sides may be equal."""
    if name in variables(right):
        left, right = (difference(left, right), ZERO) if name in variables(left) else (right, left)
    return list(dict.fromkeys(map(folded, _preimages(left, right, name))))


def edges(node: Expr | Relation, name: str) -> list[Expr]:
    """Values of `name` at which a term may become undefined or have a corner."""
    return list(
        dict.fromkeys(value for left, right in _borders(node) for value in crossings(left, right, name))
    )


def _free_parts(node: Expr) -> Iterator[Expr]:
    """Every part that involves no bound variable, innermost first."""
    for child in children(node):
        for found in _free_parts(child):
            if not isinstance(node, Binder | Over) or child not in bound_parts(node) or _is_free(found, node):
                yield found
    yield node


def _is_free(term: Expr, binder: Binder | Over) -> bool:
    is_derivative = isinstance(binder, Binder) and binder.limits == (Variable(binder.variable),)
    return is_derivative or binder.variable not in variables(term)


@lru_cache(maxsize=1 << 8)
def _calls(node: Expr) -> tuple[Call, ...]:
    return tuple(part for part in _free_parts(node) if isinstance(part, Call))


def conditions(node: Expr | Relation) -> list[Relation]:
    """What the terms in `node` ask of their arguments."""
    asked = (relation for term in _calls(node) for relation in usual_needs(term))
    return [relation for relation in dict.fromkeys(asked) if variables(relation)]


@lru_cache(maxsize=1 << 8)
def _borders(node: Expr) -> tuple[tuple[Expr, Expr], ...]:
    return (*((condition.left, condition.right) for condition in conditions(node)), *_corners(node))


def _corners(node: Expr | Relation) -> Iterator[tuple[Expr, Expr]]:
    tests = (part for part in _free_parts(node) if isinstance(part, Relation) and part is not node)
    yield from ((test.left, test.right) for test in tests)
    for term in _calls(node):
        match term.function, term.args:
            case "**", (x, Number(2)):
                yield x, ZERO
            case "Min" | "Max" | "kl" | "binomial", (first, *others):
                yield from ((first, other) for other in others)
            case "floor" | "ceiling" | "log", (x,):
                yield x, ONE
            case name, _ if name in FUNCTIONS and FUNCTIONS[name].definition:
                cases = (about(term, condition(text)) for text in FUNCTIONS[name].cases)
                yield from ((case.left, case.right) for case in cases)


def _preimages(node: Expr, value: Expr, name: str) -> list[Expr]:
    if node == Variable(name):
        return [value]
    if not isinstance(node, Call):
        return []
    places = [place for place, arg in enumerate(node.args) if name in variables(arg)]
    if len(places) == 1:
        inner = node.args[places[0]]
        return [
            found for each in _inverses(node, places[0], value) for found in _preimages(inner, each, name)
        ]
    if node.function in ("Min", "Max") or (node.function == "*" and folded(value) == ZERO):
        return [found for arg in node.args for found in _preimages(arg, value, name)]
    fraction = _as_fraction(difference(node, value), name) if places else None
    return _roots([folded(part) for part in fraction[0]]) if fraction else []


def _inverses(node: Call, place: int, value: Expr) -> list[Expr]:
    others = node.args[:place] + node.args[place + 1 :]
    match node.function, place:
        case "+", _:
            return [call("+", value, *(call("neg", other) for other in others))]
        case "*", _:
            return [call("/", value, others[0] if len(others) == 1 else Call("*", others))]
        case "/", _:
            return [call("/", others[0], value) if place else call("*", value, others[0])]
        case "**", 0:
            root = call("sqrt", value) if others[0] == TWO else call("**", value, call("/", ONE, others[0]))
            return [
                root,
                call("neg", root),
                call("neg", call("**", call("neg", value), call("/", ONE, others[0]))),
            ]
        case "**", _:
            return [call("/", call("log", value), call("log", others[0]))]
    function = FUNCTIONS.get(node.function)
    texts = function.inverses if function and (place == 0 or function.is_variadic) else ()
    return [about(node, formula(text), v=value) for text in texts]


def _plus(first: Polynomial, second: Polynomial) -> Polynomial:
    return [call("+", a, b) for a, b in zip_longest(first, second, fillvalue=ZERO)]


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    total: Polynomial = []
    for shift, a in enumerate(first):
        total = _plus(total, [*[ZERO] * shift, *(call("*", a, b) for b in second)])
    return [folded(part) for part in total]


def _as_fraction(node: Expr, name: str) -> tuple[Polynomial, Polynomial] | None:
    """A numerator and a denominator of low degree in `name`, constant coefficient first."""
    if name not in variables(node):
        return [node], [ONE]
    match node:
        case Variable():
            return [ZERO, ONE], [ONE]
        case Call("**", (base, Number(2))):
            return _as_fraction(call("*", base, base), name)
        case Call("neg", (inner,)):
            return _as_fraction(call("*", number(-1), inner), name)
        case Call("+" | "*" | "/" as function, args) if len(args) < 12:
            top: Polynomial = [ZERO if function == "+" else ONE]
            bottom: Polynomial = [ONE]
            for place, arg in enumerate(args):
                if (part := _as_fraction(arg, name)) is None:
                    return None
                over, under = part[::-1] if function == "/" and place else part
                top = (
                    _plus(_times(top, under), _times(over, bottom)) if function == "+" else _times(top, over)
                )
                bottom = _times(bottom, under)
                if max(len(top), len(bottom)) > _MAX_DEGREE + 1:
                    return None
            return top, bottom
    return None


def _roots(polynomial: Polynomial) -> list[Expr]:
    c, b, a = [*polynomial, ZERO, ZERO][:3]
    if a == ZERO:
        return [] if b == ZERO else [call("/", call("neg", c), b)]
    root = call("sqrt", difference(call("**", b, TWO), call("*", number(4), a, c)))
    return [call("/", difference(signed, b), call("*", TWO, a)) for signed in (root, call("neg", root))]
