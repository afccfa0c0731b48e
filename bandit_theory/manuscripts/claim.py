"""A step of a manuscript as a claim: each way to read it, with its context."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ..checking.step import StepClaim
from ..findings.checkable import Checkable
from ..findings.finding import Finding, Premise, Repair, Stoppage, Trust, Verdict
from ..findings.passages import is_flagged
from ..notation.text import to_text
from ..notation.tree import Expr
from ..notation.typeset import to_latex
from ..probability.context import Context, Unusable
from ..runtime.settings import Settings
from .surroundings import Known
from .symbols import is_statement

_ASSUMED = (Trust.DIRECTIVE, Trust.TEXT, Trust.CONVENTION)
_ON_AN_EVENT = "It is claimed with some probability. That probability is not checked here."
_FAILS = ("finite model", Stoppage.UNKNOWN)
_UNTESTED = (*_FAILS, "finite models", "none")
"""Small models say little of a tail, so their support for another reading is no excuse."""
_LIKELY_READINGS = 2
"""The others are tried only to clear a step that these would flag."""


@dataclass(frozen=True)
class Version:
    """One reading of a step."""

    statement: Expr
    known: tuple[Known, ...]
    is_complete: bool
    choices: tuple[str, ...] = ()
    """How ambiguous print was taken."""
    is_self_contained: bool = False
    """A symbol of which nothing is said may be any number."""

    def claim(self, *, only_sure: bool = False) -> StepClaim:
        entries = tuple(one.entry for one in self.known if one.is_sure or not only_sure)
        return StepClaim(
            "", self.statement, Context(entries, self.is_complete), is_self_contained=self.is_self_contained
        )

    def decide(self, settings: Settings) -> Finding:
        """What is in doubt binds a counterexample. A proof that needs it only shows what to assume."""
        finding = shown = self.claim().decide(settings)
        doubts = {one.entry.origin: one for one in self.known if not one.is_sure}
        needed = [doubts[premise] for premise in finding.rests_on if premise in doubts]
        if (finding.verdict == Verdict.PROVED and needed) or (
            doubts and finding.method == Stoppage.CONTRADICTION
        ):
            without = self.claim(only_sure=True).decide(settings)
            finding = without if without.verdict == Verdict.PROVED else _conditional(finding, needed)
        elif finding.verdict == Verdict.SUPPORTED and needed and self.is_complete:
            finding = _undecided(
                "abstraction", "It could not be proved from the hypotheses that are certain."
            )
        if is_flagged(finding):
            finding = replace(finding, rests_on=tuple(one for one in finding.rests_on if one not in doubts))
        readings = tuple(Premise(Trust.READING, choice) for choice in self.choices)
        return replace(
            finding, rests_on=(*readings, *finding.rests_on), statement=shown.statement, latex=shown.latex
        )


@dataclass(frozen=True)
class ManuscriptStep(Checkable):
    versions: tuple[Version, ...]
    """The likeliest first."""
    hedge: str = ""
    """Words beside it that keep it from being flagged."""
    advice: str = ""
    """What to write if it is left undecided."""
    is_review: bool = False
    echoes: frozenset[str] = frozenset()
    """Of a theorem's statement, the steps of its proof that repeat it or cite it."""

    is_only_likely: bool = False
    chance: Version | None = None
    """That it holds with the probability that the text gives."""
    is_chance_plain: bool = False

    @property
    def _all_versions(self) -> tuple[Version, ...]:
        return (*self.versions, *filter(None, [self.chance]))

    @property
    def is_kept_if_cut_short(self) -> bool:
        """Many steps of a paper are, and each would cost its whole limit again at every save."""
        return self.is_review

    @property
    def statement(self) -> str:
        return to_text(self.versions[0].statement)

    @property
    def earlier(self) -> set[str]:
        """The ids of the steps that it may use."""
        return {id for version in self._all_versions for one in version.known for id in one.steps}

    def without(self, ids: Collection[str]) -> ManuscriptStep:
        def kept(version: Version) -> Version:
            return replace(
                version, known=tuple(one for one in version.known if not any(id in ids for id in one.steps))
            )

        return replace(
            self, versions=tuple(map(kept, self.versions)), chance=self.chance and kept(self.chance)
        )

    def fingerprint(self, settings: Settings) -> str:
        read = [
            (one.claim(), [known.is_sure for known in one.known], one.choices) for one in self._all_versions
        ]
        return repr((read, self.hedge, self.is_chance_plain, self.is_review and settings.timeout))

    def decide(self, settings: Settings) -> Finding:
        finding = self._as_printed(settings)
        if self.chance and finding.verdict != Verdict.PROVED:
            likely = self.chance.decide(settings)
            if likely.verdict == Verdict.PROVED or (likely.suspect and self.is_chance_plain):
                return likely
        return finding

    def _as_printed(self, settings: Settings) -> Finding:
        """It is proved if one reading is, and flagged only if it fails under every reading."""
        findings: list[Finding] = []
        for version in self.versions:
            is_enough = len(findings) >= _LIKELY_READINGS or any(
                one.method == Stoppage.TIMEOUT for one in findings
            )
            if is_enough and not all(map(is_flagged, findings)):
                break
            findings.append(finding := version.decide(settings))
            if finding.verdict == Verdict.PROVED:
                return finding
        # An unlikely reading that merely fails too is no excuse for a slip that the likeliest one shows.
        is_shown = findings[0].suspect and (
            findings[0].method != "finite model" or findings[0].repairs[0].proved
        )
        no_excuse = _UNTESTED if findings[0].method == "tail bound" else _FAILS
        excuses = [
            one for one in findings if not is_flagged(one) and not (is_shown and one.method in no_excuse)
        ]
        finding = next(iter(excuses), findings[0])
        if is_flagged(finding) and self.hedge:
            reason = f"As printed it fails for some values, but the text may qualify it ({self.hedge})."
            return replace(_undecided("qualified", reason), statement=finding.statement, latex=finding.latex)
        if is_flagged(finding) and len(findings) > 1:
            notes = (*finding.notes, "The print has several readings, and it fails under each.")
            return replace(finding, verdict=Verdict.UNDECIDED, suspect=True, notes=notes)
        return finding

    def describe(self, finding: Finding) -> Finding:
        """Puts back the place of all that the finding rests on."""
        known = [one for version in self._all_versions[::-1] for one in version.known]
        places = {one.entry.origin: one.places for one in known}
        rests_on = tuple(place for premise in finding.rests_on for place in places.get(premise, (premise,)))
        given = tuple(one.text for one in finding.rests_on if one in places and one.kind in _ASSUMED)
        unused = [
            f"The condition '{one.entry.origin.text}' was not used."
            for one in self.versions[0].known
            if isinstance(one.entry.content, Unusable) and not one.steps and finding.verdict != Verdict.PROVED
        ]
        is_open = finding.verdict in (Verdict.UNDECIDED, Verdict.SUPPORTED) and not finding.suspect
        advice = _advice(finding, self.advice) if is_open and self.advice else []
        is_of_the_chance = self.chance is not None and finding.statement == to_text(self.chance.statement)
        unused += [_ON_AN_EVENT] * (self.is_only_likely and not is_of_the_chance)
        notes = tuple(dict.fromkeys((*finding.notes, *unused, *advice)))
        return super().describe(replace(finding, rests_on=rests_on, given=given, notes=notes))


@dataclass(frozen=True)
class SettledStep(Checkable):
    """A step that is assumed or unread, so that there is nothing to compute."""

    finding: Finding

    def decide(self, settings: Settings) -> Finding:
        return self.finding


def _advice(finding: Finding, otherwise: str) -> list[str]:
    if finding.method == Stoppage.MISSING_HYPOTHESIS:
        return []
    wanted = [repair.hypothesis for repair in finding.repairs if repair.hypothesis]
    return [f"Add `% bt: assume {wanted[0]}`, if that is meant." if wanted else otherwise]


def _undecided(method: str, reason: str) -> Finding:
    return Finding(statement="", verdict=Verdict.UNDECIDED, method=method, reason=reason)


def _conditional(proved: Finding, needed: Sequence[Known]) -> Finding:
    statements = [one.entry.content for one in needed if is_statement(one.entry.content)]
    if proved.verdict != Verdict.PROVED or not statements:
        return _undecided("abstraction", "It could not be proved from the hypotheses that are certain.")
    if proviso := next((one.proviso for one in needed if one.proviso), ""):
        return _undecided("proviso", f"It would follow, but {proviso}.")
    reason = f"It holds if {' and '.join(map(to_text, statements))}, which may or may not be meant here."
    directive = "% bt: assume " + ", \\quad ".join(map(to_latex, statements))
    return replace(
        _undecided(Stoppage.MISSING_HYPOTHESIS.value, reason),
        repairs=(Repair(f"Add `{directive}`.", proved=True),),
    )
