"""Works out the limits and derivatives in a formula."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from ..findings.finding import Step
from ..functions import NAMED
from ..notation import tree
from ..notation.approaches import GrowingSum, along_integers, growing_sum, is_linear_in
from ..notation.calls import about, formula
from ..notation.text import to_text
from .context import ScalarContext
from .definedness import conditions, differentiable, smoothness
from .facts import Sign, non_negative, positive, zero
from .goals import Goal
from .guesses import antiderivative
from .limits import UndefinedNearby, limit
from .polynomials import expand, is_zero
from .terms import Term, Unsupported, derivative, finite, substitute, to_term, to_tree

_FAR_OUT = 1000


def limit_of(node: tree.Binder, context: ScalarContext) -> Term:
    """At a finite point both sides must agree, unless the body is undefined all along one of them."""
    point, name = to_term(node.limits[0]), node.variable
    if (sequence := along_integers(node)) is not None:
        halves = dict.fromkeys(_by_parity(sequence, name, context))
        return _agreed([_squeezed(half, name, point, -1, context) for half in halves])
    if node.limits[0] in tree.INFINITIES:
        return _squeezed(node.body, name, point, -1, context)
    values = []
    for side in (1, -1):
        with suppress(UndefinedNearby):
            values.append(_squeezed(node.body, name, finite(point), side, context))
    return _agreed(values)


def _agreed(values: list[Term]) -> Term:
    if not values or not (values[0] == values[-1] or is_zero(finite(values[0]) - finite(values[-1]))):
        raise Unsupported
    return values[0]


def _but_defined_with(value: tree.Expr, other: tree.Expr) -> tree.Expr:
    return tree.call("+", value, tree.call("*", tree.number(0), other))


def _squeezed(body: tree.Expr, name: str, point: Term, side: int, context: ScalarContext) -> Term:
    """A body that is linear in a sine or a cosine lies between what it is with 1 and −1 in its place."""
    try:
        return limit(body, name, point, side, context)
    except UndefinedNearby:
        raise
    except Unsupported:
        waves = (part for part in tree.walk(body) if _is_wave(part, name) and is_linear_in(body, part))
        if (wave := next(waves, None)) is None:
            raise
    edges = (
        _but_defined_with(tree.number(sign), wave.args[0]) for sign in (1, -1) if isinstance(wave, tree.Call)
    )
    return _agreed([_squeezed(tree.replaced(body, wave, edge), name, point, side, context) for edge in edges])


def _is_wave(node: tree.Expr, name: str) -> bool:
    return isinstance(node, tree.Call) and node.function in ("sin", "cos") and name in tree.variables(node)


def _by_parity(body: tree.Expr, name: str, context: ScalarContext) -> list[tree.Expr]:
    """The even and the odd terms of a sequence, without signs that alternate and whole turns of a wave."""
    n = sp.Symbol(name)
    whole = context.assume(integers=[n])

    def smoothed(node: tree.Expr) -> tree.Expr:
        node = tree.map_children(node, smoothed)
        if not isinstance(node, tree.Call) or name not in tree.variables(node.args[-1]):
            return node
        if _is_wave(node, name):
            parts = sp.Add.make_args(expand(to_term(node.args[0])))
            rest = sp.Add(*(part for part in parts if not whole.is_integer(part / (2 * sp.pi))))
            return tree.call(node.function, _but_defined_with(to_tree(rest), node.args[0]))
        if node.function == "**" and whole.sign(finite(to_term(node.args[0]))) == Sign.NEGATIVE:
            for parity in (0, 1):
                if whole.is_integer(expand((to_term(node.args[1]) - parity) / 2)):
                    size = tree.call("**", tree.call("neg", node.args[0]), node.args[1])
                    return tree.call("neg", size) if parity else size
        return node

    halves = [tree.substitute(body, {name: to_tree(2 * n + parity)}) for parity in (0, 1)]
    return [body] if smoothed(halves[0]) == halves[0] else [*map(smoothed, halves)]


class Calculus:
    """Replaces each Limit and Derivative by its value, and gathers what that takes for granted."""

    def __init__(self, context: ScalarContext) -> None:
        self.context = context
        self.needs: list[Goal] = []
        self.steps: list[Step] = []

    def __call__(self, node: tree.Expr) -> tree.Expr:
        if not isinstance(node, tree.Binder) or node.operator in ("Sum", "Integral"):
            if isinstance(node, tree.Over | tree.Piecewise):
                raise Unsupported
            return tree.map_children(node, self)
        point = self(node.limits[0])
        if point not in tree.INFINITIES:
            self.needs += conditions(point, self.context)
        sequence = along_integers(node) if node.operator == "Limit" and point == tree.INFINITY else None
        if sequence and (parts := growing_sum(sequence, node.variable)):
            value, how = self._with_growing_sum(parts, node.variable)
        elif sequence and (total := _only_sum(sequence)):
            value, how = self._between_integrals(sequence, total, node.variable), "between two integrals"
        elif node.operator == "Limit":
            if any(isinstance(part, tree.Binder) for part in tree.walk(node.body)):
                raise Unsupported
            value, how = to_tree(limit_of(replace(node, limits=(point,)), self.context)), "by leading terms"
        else:
            value, how = self._derivative(node, point), "by the rules of differentiation"
        self.steps.append(Step(f"{to_text(node)} = {to_text(value)}, {how}."))
        return value

    def _with_growing_sum(self, parts: GrowingSum, n: str) -> tuple[tree.Expr, str]:
        rest, weight = (finite(limit(part, n, sp.oo, -1, self.context)) for part in parts[1:])
        first = parts.total.limits[0]
        if not is_zero(weight):
            series = replace(parts.total, limits=(first, tree.INFINITY))
            self.needs += conditions(series, self.context)
            return to_tree(rest + weight * to_term(series)), "as the series converges"
        later = self.context.assume(
            non_negative(sp.Symbol(n) - finite(to_term(first))), integers=[sp.Symbol(n)]
        )
        self.needs += conditions(parts.total, later)
        value = limit(parts.quotient_of_steps(n), n, sp.oo, -1, self.context)
        return to_tree(rest + value), "by the theorem of Stolz and Cesàro"

    def _between_integrals(self, body: tree.Expr, total: tree.Binder, n: str) -> tree.Expr:
        """The limit of a sequence that is linear in Sum(f(i), (i, a, b)), where f, a and b may depend on n.

        If a <= b and f is monotone on [a, b], the sum lies between ∫f + f(a) and ∫f + f(b). This is the
        inequality of the integral test. A limit that both ends give is then that of the sequence.
        """
        later = self.context.assume(non_negative(sp.Symbol(n) - _FAR_OUT), integers=[sp.Symbol(n)])
        term = finite(to_term(total))
        low, high = map(finite, term.args[2:])
        x = later.fresh("u", term, *map(sp.Symbol, tree.variables(body)))
        inside, closed = (later.assume(sign(x - low), sign(high - x)) for sign in (positive, non_negative))
        f = term.at(x)
        primitive, slope = antiderivative(inside.normal(f), x, inside), derivative(f, x)
        direction = 1 if Sign.POSITIVE in inside.points.seen(slope) else -1
        area = substitute(primitive, x, high) - substitute(primitive, x, low)
        edges = (tree.replaced(body, total, to_tree(finite(area + term.at(end)))) for end in (low, high))
        value = _agreed([limit(edge, n, sp.oo, -1, self.context) for edge in edges])
        self.needs += [
            *conditions(total, later),
            Goal(non_negative(high - low), later),
            *(need for own in (f, primitive) for need in differentiable(own, x, inside, closed)),
            Goal(zero(derivative(primitive, x) - f), inside),
            Goal(non_negative(direction * slope), inside),
        ]
        return to_tree(value)

    def _derivative(self, node: tree.Binder, point: tree.Expr) -> tree.Expr:
        # A limit's value is known only where the hypotheses hold, which says nothing of its derivative.
        limits = (
            part
            for part in tree.walk(node.body)
            if isinstance(part, tree.Binder) and part.operator == "Limit"
        )
        if any(limits):
            raise Unsupported
        if not isinstance(point, tree.Variable):
            return self._derivative_at(node, point)
        x = sp.Symbol(point.name)
        if point.name in tree.variables(replace(node, limits=())):
            raise Unsupported
        written = _in_logarithms(tree.substitute(node.body, {node.variable: point}))
        body = self(written)
        self.needs += conditions(body, self.context)
        # Each part as written must be smooth, so that the body is defined all around the point.
        for part in dict.fromkeys([*tree.walk(body), *tree.walk(written)]):
            if not any(map(_is_derivative, tree.walk(part))):
                self.needs += [Goal(fact, self.context) for fact in smoothness(finite(to_term(part)), x)]
        return to_tree(derivative(finite(to_term(body)), x))

    def _derivative_at(self, node: tree.Binder, point: tree.Expr) -> tree.Expr:
        """f'(a) is f'(x) for a new x that equals a."""
        x = tree.Variable(f"{node.variable}'")
        if x.name in tree.variables(node):
            raise Unsupported
        there = Calculus(self.context.assume(zero(sp.Symbol(x.name) - finite(to_term(point)))))
        value = there._derivative(node, x)
        self.needs += there.needs
        return tree.substitute(value, {x.name: point})


def _only_sum(body: tree.Expr) -> tree.Binder | None:
    match [part for part in tree.walk(body) if isinstance(part, tree.Binder)]:
        case [total] if total.operator == "Sum" and is_linear_in(body, total):
            return total
    return None


def _is_derivative(node: tree.Expr) -> bool:
    return isinstance(node, tree.Binder) and node.operator == "Derivative"


def _in_logarithms(node: tree.Expr) -> tree.Expr:
    """With kl and the like written as their definitions, which are equal to them where they are defined."""
    node = tree.map_children(node, _in_logarithms)
    function = NAMED.get(node.function) if isinstance(node, tree.Call) else None
    if (
        isinstance(node, tree.Call)
        and function
        and function.cases
        and function.definition
        and not function.has_corners
    ):
        return about(node, formula(function.definition))
    return node
