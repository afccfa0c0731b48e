"""Proposals that need sympy: roots that take a Lambert function, stationary points, and tidier formulas."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from ..notation.tree import Binder, Expr, Over, variables, walk

_LONGEST = 150


def roots(formula: Expr, name: str, *, of_slope: bool = False) -> list[Expr]:
    """Values of `name` at which the formula, or its derivative, may be 0."""
    import sympy as sp

    from ..solving.inversion import candidates

    symbol = sp.Symbol(name, real=True)

    def zeros(f: Any) -> list[Any]:
        f = sp.diff(f, symbol) if of_slope else f
        # The slope of a Min or a Max is that of one branch or the other.
        branches = dict.fromkeys(f.xreplace(dict.fromkeys(f.atoms(sp.Heaviside), on)) for on in (0, 1))
        found = (
            root
            for branch in map(sp.S, branches)
            for root in _without_poles(branch, symbol) or candidates(branch, symbol)
        )
        return list(found)[:4]

    return [root for root in _through_sympy(formula, zeros) if name not in variables(root)]


def _without_poles(f: Any, x: Any) -> list[Any]:
    """The roots of a quadratic numerator as 2c/(−b ± √Δ), where its leading coefficient may vanish."""
    import sympy as sp

    top = sp.together(f).as_numer_denom()[0]
    if not top.is_polynomial(x) or sp.degree(top, x) != 2:
        return []
    a, b, c = sp.Poly(top, x).all_coeffs()
    if not (sp.factor(a).has(sp.Add) and b != 0 and c != 0):
        return []
    return [2 * c / (side * sp.sqrt(sp.factor(b**2 - 4 * a * c)) - b) for side in (-1, 1)]


def tidied(formula: Expr) -> Expr:
    """The shorter of the formula and sympy's spelling of it."""
    return min([formula, *_through_sympy(formula, lambda f: [f])], key=lambda tree: len(list(walk(tree))))


def _through_sympy(formula: Expr, work: Callable[[Any], Iterable[Any]]) -> list[Expr]:
    from ..notation.symbolic import to_sympy
    from ..solving.print_forms import as_printed

    nodes = list(walk(formula))
    if len(nodes) > _LONGEST or any(isinstance(node, Binder | Over) for node in nodes):
        return []
    try:
        return [as_printed(result) for result in work(to_sympy(formula))]
    except Exception:  # sympy fails in many ways, and a proposal can always be done without.
        return []
