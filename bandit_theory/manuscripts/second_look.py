"""Decides steps again once it is known which earlier ones are wrong, so that each error is reported once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ..findings.checkable import Checkable
from ..findings.finding import Finding, Stoppage, Trust, Verdict
from ..findings.passages import is_flagged
from ..notation.tree import Binder, Expectation, Number, Probability, Relation
from .claim import ManuscriptStep
from .constants import is_parameter
from .symbols import has_chance, nodes, sides, symbols_in

Run = Callable[[Sequence[Checkable]], list[Finding]]


def settle(wanted: Sequence[Checkable], every_step: Mapping[str, Checkable], run: Run) -> list[Finding]:
    """A finding for each wanted step. The steps that they may use are decided too, wanted or not."""
    steps = [claim for claim in wanted if isinstance(claim, ManuscriptStep)]
    ids = {claim.id for claim in wanted}
    needed = ids.union(*(step.earlier for step in steps))
    first = [claim for id, claim in every_step.items() if id in needed]
    found = {finding.id: finding for finding in run(first)}
    wrong = {id for id, finding in found.items() if is_flagged(finding)}
    tried: set[str] = set()
    while wrong != tried:
        again = [step for step in steps if step.id not in wrong and step.earlier & (wrong - tried)]
        again = [step for step in again if _may_change(found[step.id], wrong, found)]
        tried = set(wrong)
        for step, alone in zip(again, run([step.without(wrong) for step in again]), strict=True):
            found[step.id] = _reconciled(
                step, found[step.id], alone, _used(found[step.id], wrong, found), every_step, ids
            )
            wrong |= {step.id} if is_flagged(found[step.id]) else set()
    _merge_repeats([step for step in steps if found[step.id].suspect], found)
    _blame_middle_terms(steps, found, run)
    for step in steps:
        found[step.id] = _without_a_circle(step, found)
    return [found[claim.id] for claim in wanted]


def _without_a_circle(step: ManuscriptStep, found: Mapping[str, Finding]) -> Finding:
    """A theorem is not proved by a step that only takes it for granted."""
    finding = found[step.id]
    begged = {id for id in step.echoes & found.keys() if found[id].verdict != Verdict.PROVED}
    if finding.verdict != Verdict.PROVED or not (used := _used(finding, begged, found)):
        return finding
    reason = f"It follows only from line {used[0].line}, which repeats or cites it and is not proved."
    return replace(finding, verdict=Verdict.UNDECIDED, method="circle", reason=reason, steps=())


def _may_change(finding: Finding, wrong: set[str], found: Mapping[str, Finding]) -> bool:
    """A step that fails in a model of the wrong facts would fail without them too."""
    if finding.verdict == Verdict.PROVED:
        return bool(_used(finding, wrong, found))
    return finding.method not in ("finite model", Stoppage.UNKNOWN, Stoppage.TIMEOUT)


def _used(finding: Finding, wrong: set[str], found: Mapping[str, Finding]) -> list[Finding]:
    lines = {(one.file, one.line) for one in finding.rests_on if one.kind in (Trust.STEP, Trust.LEMMA)}
    return [found[id] for id in sorted(wrong) if (found[id].file, found[id].line) in lines]


def _reconciled(
    step: ManuscriptStep,
    first: Finding,
    alone: Finding,
    used: Sequence[Finding],
    every_step: Mapping[str, Checkable],
    reported: set[str],
) -> Finding:
    """`alone` did without the wrong steps. A step that only passes on their error is not flagged for it."""
    if first.verdict != Verdict.PROVED or alone.verdict == Verdict.PROVED:
        return alone
    version = step.versions[0]
    sources = [every_step[finding.id] for finding in used if finding.id in reported]
    cited = {id for one in version.known if one.entry.is_cited for id in one.steps}
    terms = {side for side in sides(version.statement) if not isinstance(side, Number)}
    terms |= {
        node for node in nodes(version.statement) if isinstance(node, Probability | Expectation | Binder)
    }
    related = {
        id
        for one in version.known
        if isinstance(one.entry.content, Relation) and not terms.isdisjoint(sides(one.entry.content))
        for id in one.steps
    }
    has_unknown = has_chance(version.statement) or not all(
        map(is_parameter, symbols_in(version.statement).values())
    )
    passes_on = cited if alone.verdict == Verdict.REFUTED else cited | related
    is_inherited = any(source.id in passes_on for source in sources)
    if is_flagged(alone) and not is_inherited:
        return alone
    note = f"It follows from line {used[0].line}, which is {'suspect' if used[0].suspect else 'refuted'}."
    if has_unknown and not is_flagged(alone) and sources:
        return replace(first, notes=(*first.notes, note))
    return replace(first, verdict=Verdict.UNDECIDED, method="inherited", reason=note, steps=())


def _merge_repeats(suspects: Sequence[ManuscriptStep], found: dict[str, Finding]) -> None:
    """A statement made twice is one error."""
    first: dict[str, Finding] = {}
    for step in suspects:
        if (earlier := first.setdefault(step.statement, found[step.id])).id != step.id:
            found[step.id] = _repeat(found[step.id], earlier)


def _blame_middle_terms(steps: Sequence[ManuscriptStep], found: dict[str, Finding], run: Run) -> None:
    """A wrong term between two right ones is one error, and is reported where it is printed."""
    pairs = [
        (one, after, bridge)
        for one, after in pairwise(steps)
        if found[after.id].suspect and found[one.id].verdict in (Verdict.UNDECIDED, Verdict.SUPPORTED)
        if (bridge := _bridge(one, after))
    ]
    for (one, after, _), finding in zip(pairs, run([bridge for _, _, bridge in pairs]), strict=True):
        if finding.verdict == Verdict.PROVED:
            blamed = found[one.id] if found[one.id].suspect else _leading_to(found[one.id], found[after.id])
            note = "The chain holds without the right side of this step, so the slip is in that side."
            found[one.id] = replace(blamed, notes=(*blamed.notes, note))
            found[after.id] = _repeat(found[after.id], blamed)


def _leading_to(finding: Finding, failure: Finding) -> Finding:
    """The finding of a step whose right side is the left of one that fails."""
    return replace(
        finding,
        verdict=Verdict.UNDECIDED,
        suspect=True,
        method=failure.method,
        reason=f"Its right side does not give the next step, {failure.statement}. {failure.reason}",
        witness=failure.witness,
        values={key: value for key, value in failure.values.items() if key == "likelihood"},
        repairs=(),
        rests_on=failure.rests_on,
    )


def _bridge(one: ManuscriptStep, after: ManuscriptStep) -> ManuscriptStep | None:
    """The two links as one, without the term between them."""
    before, link = one.versions[0].statement, after.versions[0].statement
    if not (isinstance(before, Relation) and isinstance(link, Relation) and before.right == link.left):
        return None
    version = after.without({one.id}).versions[0]
    whole = Relation(before.left, link.operator if before.operator == "==" else before.operator, link.right)
    return replace(after, id=f"{after.id} and the step before", versions=(replace(version, statement=whole),))


def _repeat(finding: Finding, earlier: Finding) -> Finding:
    reason = f"It repeats the error of line {earlier.line}, and is reported there."
    return replace(
        finding, suspect=False, method="inherited", reason=reason, witness=None, values={}, repairs=()
    )
