"""The addition theorems of sin and cos. They leave a polynomial in the sines and cosines of the parts."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from ...notation.tree import Variable, call
from ..facts import Sign
from ..goals import Goal, Reduction, Technique
from ..polynomials import expand
from ..terms import Term, find, substitute, to_term, waves_in

_HIGHEST_MULTIPLE = 4


def reduce(goal: Goal) -> Iterator[Reduction]:
    term = goal.term
    for wave in reversed(waves_in(term)):
        term = substitute(term, wave, _waves(expand(wave.args[0]))[type(wave).__name__ == "cos"])
    if goal.sign == Sign.ZERO and waves_in(term):
        term = _in_sines(expand(term))
    if term != goal.term:
        yield Reduction("by the addition theorems.", (), [goal.about(term)])


def _in_sines(term: Term) -> Term:
    """With 1 − sin² for cos², so that equal polynomials look equal."""
    for part in find(term, sp.Pow):
        if type(part.base).__name__ == "cos" and part.exp.is_Integer and part.exp > 1:
            square = 1 - _wave("sin", part.base.args[0]) ** 2
            term = substitute(term, part, square ** (part.exp // 2) * part.base ** (part.exp % 2))
    return term


def _waves(angle: Term) -> tuple[Term, Term]:
    """Its sine and its cosine."""
    times, unit = angle.as_coeff_Mul()
    if angle.is_Add:
        first = angle.args[0]
    elif times.is_Integer and 1 < abs(times) <= _HIGHEST_MULTIPLE and unit != 1:
        first = sp.sign(times) * unit
    else:
        return _wave("sin", angle), _wave("cos", angle)
    (sin, cos), (other_sin, other_cos) = _waves(first), _waves(angle - first)
    return sin * other_cos + cos * other_sin, cos * other_cos - sin * other_sin


def _wave(name: str, angle: Term) -> Term:
    return to_term(call(name, Variable("x")), {"x": angle})


TECHNIQUE = Technique("addition theorems", reduce, rank=11, cost=1)
