"""What in the text keeps a step from being flagged, though it fails as printed."""

from __future__ import annotations

from collections.abc import Iterator

from ..latex.formulas.displays import WrittenStep
from ..latex.formulas.items import spelled
from ..latex.prose.clause import Clause
from ..latex.prose.formula import Formula
from ..notation.tree import Number, Variable
from ..probability.algebra.polynomials import is_call
from .conditions import unknown_setting, unread_ground
from .placement import INDICES, may_set_a_value
from .scopes import Scopes
from .steps import ProofStep
from .symbols import has_chance, nodes, sides, symbols_in
from .tuning import best_values


def hedges_of(
    step: ProofStep,
    link: WrittenStep,
    formula: Formula,
    clause: Clause,
    scopes: Scopes,
    *,
    is_interval: bool,
    is_reason: bool,
    may_resume: bool,
) -> Iterator[str]:
    """The most telling first. Some are empty."""
    yield next((doubt for doubt in link.doubts if isinstance(doubt, str)), "")
    if not formula.is_marked:
        yield clause.hedge if is_interval or not link.continues else clause.strong_hedge
    if is_reason and (
        formula.is_range or spelled(link.left) in (*INDICES, "h")
    ):  # It is said as one that the reader knows already.
        yield "since"
    if may_resume:  # It may go on from what its sentence refers to.
        yield "a reference"
    if may_set_a_value(scopes, link, formula, clause):
        yield "outside a proof, it may set a value or name a case"
    if formula.is_marked or not step.readings:
        return
    claim, cases = step.readings[0].term, scopes.ledger.cases(step.time)
    if not link.continues:
        yield unread_ground(claim, clause, cases)
    if not any(best_values(step, claim, (), scopes.ledger)):
        yield unknown_setting(claim, clause, scopes.ledger)
    if step.game.ignores_rounding and any(is_call(one, "floor", "ceiling") for one in nodes(claim)):
        yield "no rounding"
    if step.game.has_unit_scale and len({"sigma" in symbols_in(side) for side in sides(claim)}) > 1:
        yield "" if scopes.ledger.assumed([Variable("sigma")], step.time) else "unit variance"
    if step.game.has_a_doubtful_scale and has_chance(claim):
        yield "either meaning of sub-Gaussian"
    if cases and all(isinstance(side, Number) for side in sides(claim)):
        yield "suppose"  # The end of a proof by contradiction.
