"""Gives a free parameter its best value, where the text says "optimising over λ" and names no value."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ..notation.tree import Expr, Number, Relation, Variable, call, number, substitute, variables
from ..probability.algebra.normal_form import Normalizer
from ..probability.algebra.polynomials import Unworkable, argument, expanded, factors_of, is_call, summands
from ..probability.algebra.shapes import mentions, replaced
from ..probability.algebra.sorts import Sorts
from ..probability.context import Context, Definition
from ..probability.engine.conventions import arms_of
from ..probability.models.symbols import name_of
from ..probability.outcome import Effort
from ..probability.vectors.prover import prove
from .facts import Ledger
from .steps import ProofStep
from .surroundings import Known, Surroundings
from .symbols import nodes, sides, symbols_in, terms_of

_OPTIMISES = re.compile(
    r"\b((optimi|minimi)[sz](e|ing)|balanc(e|ing)|tuning|(optimal|best) (choice|value|learning rate))\b"
)
_FREE = ("lambda", "eta", "gamma", "epsilon", "varepsilon")


def best_values(
    step: ProofStep, statement: Expr, known: Sequence[Known], ledger: Ledger
) -> Iterator[Definition]:
    """For the step's own left side, or else for the last bound that was claimed."""
    if not _OPTIMISES.search(step.words) or not isinstance(statement, Relation):
        return
    claims = [term for one in known if one.steps and one.is_sure for term in terms_of(one.entry.content)]
    bounds = [one.right for one in nodes(*claims[-1:]) if isinstance(one, Relation) and "<" in one.operator]
    for bound in (statement.left, *bounds[::-1]):
        names = [
            Variable(name)
            for name in variables(bound)
            if name in _FREE and name not in variables(statement.right)
        ]
        # Its best value may lie outside any range that the text gives it.
        if len(names) == 1 and all(_is_a_sign(one.content) for one in ledger.assumed(names, step.time)):
            with suppress(Unworkable):
                if value := minimiser(_tidy(bound), names[0]):
                    yield Definition(names[0], value)
            return


def held_to_its_range(around: Surroundings, best: Definition) -> Surroundings:
    """With the value in doubt, unless it is shown to be positive and of each sign that the parameter has.

    Otherwise λ := x beside λ > 0 would bring in x > 0, which the text may never have said.
    """
    name, sure = name_of(best.symbol), [one for one in around.known if one.is_sure]
    others = Context(tuple(one.entry for one in sure if name not in symbols_in(one.entry.content)))
    said = (one.entry.content for one in sure if not one.steps and name in symbols_in(one.entry.content))
    signs = [one for one in said if isinstance(one, Relation) and _is_a_sign(one)]
    needs = (substitute(one, {name: best.value}) for one in (Relation(best.symbol, ">", number(0)), *signs))
    if all(prove(need, others, Effort.SECOND).steps for need in dict.fromkeys(needs)):
        return around
    known = (replace(one, is_sure=False) if one.entry.content == best else one for one in around.known)
    return replace(around, known=tuple(known))


def minimiser(bound: Expr, parameter: Variable) -> Expr | None:
    """For positive a and b, a/x + b·x is least at √(a/b), and b·x² − a·x at a/(2b). So is exp of each."""
    varying = (
        [atom for atom, _ in factors_of(bound) if mentions(atom, parameter)]
        if len(expanded(bound)) == 1
        else []
    )
    if len(varying) == 1 and is_call(varying[0], "exp"):
        return minimiser(argument(varying[0]), parameter)
    weights: dict[int, list[Expr]] = {}
    for part in (one for one in summands(bound) if mentions(one, parameter)):
        if any(atom != parameter and mentions(atom, parameter) for atom, _ in factors_of(part)):
            return None
        weights.setdefault(dict(factors_of(part))[parameter], []).append(
            replaced(part, {parameter: number(1)})
        )
    weight = {power: call("+", number(0), *parts) for power, parts in weights.items()}
    if weight.keys() == {-1, 1}:
        return call("sqrt", _tidy(call("/", weight[-1], weight[1])))
    if weight.keys() == {1, 2}:
        return _tidy(call("/", weight[1], call("*", number(-2), weight[2])))
    return None


def _tidy(term: Expr) -> Expr:
    return Normalizer(Sorts(term, ()), arms_of([term])).term(term)


def _is_a_sign(said: object) -> bool:
    return isinstance(said, Relation) and any(
        isinstance(one, Number) and one.value == 0 for one in sides(said)
    )
