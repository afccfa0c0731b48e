"""A reviewed manuscript as its report shows it: the text in order, with the ids of the steps in place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from .finding import Finding, Premise, Trust, Verdict


@dataclass(frozen=True)
class Typeset:
    """A formula, or one link of a chain."""

    latex: str
    is_display: bool = False
    step: str = ""
    """The id of its finding, if it is a step."""
    label: str = ""


Paragraph = list[str | Typeset]


@dataclass(eq=False)
class Passage:
    """A theorem with its proof, or the running text under a heading."""

    name: str
    file: str
    line: int
    is_result: bool = False
    text: list[Paragraph] = field(default_factory=list)
    proof: list[Paragraph] = field(default_factory=list)

    @property
    def steps(self) -> list[str]:
        return [*_ids(self.text), *_ids(self.proof)]

    def findings(self, found: Mapping[str, Finding]) -> list[Finding]:
        return [found[id] for id in self.steps if id in found]

    def stated(self, found: Mapping[str, Finding]) -> list[Finding]:
        """The steps of its statement, if it is a result."""
        return [found[id] for id in _ids(self.text) if id in found and self.is_result]

    def taken_on_trust(self, found: Mapping[str, Finding]) -> list[Finding] | None:
        """The unproved steps that the result follows from. None unless its statement was derived."""
        stated = self.stated(found)
        if not stated or any(one.verdict != Verdict.PROVED for one in stated):
            return None
        unproved = unproved_beneath(stated, found)
        return None if any(map(is_flagged, (*self.findings(found), *unproved))) else unproved


@dataclass(frozen=True)
class ReviewedText:
    passages: tuple[Passage, ...]

    def to_json(self, found: Mapping[str, Finding]) -> dict[str, Any]:
        results = [
            {"name": passage.name, "file": passage.file, "line": passage.line}
            | {"steps": [finding.id for finding in own], "coverage": coverage(own)}
            | {"is_derived": trusted is not None, "given": [finding.id for finding in trusted or ()]}
            for passage in self.passages
            for own, trusted in [(passage.findings(found), passage.taken_on_trust(found))]
            if passage.is_result and own
        ]
        return {"coverage": coverage(found.values()), "results": results}


def unproved_beneath(steps: Iterable[Finding], found: Mapping[str, Finding]) -> list[Finding]:
    """The steps and lemmas that these rest on, however indirectly, and that are not proved."""
    needed: dict[str, Finding] = {}
    waiting = list(steps)
    while waiting:
        used = [premise for premise in waiting.pop().rests_on if premise.kind in (Trust.STEP, Trust.LEMMA)]
        new = {one.id: one for premise in used for one in _claiming(premise, found) if one.id not in needed}
        needed |= new
        waiting += [one for one in new.values() if one.verdict == Verdict.PROVED]
    unproved = (one for one in needed.values() if one.verdict != Verdict.PROVED)
    return sorted(unproved, key=lambda one: one.line or 0)


def _claiming(premise: Premise, found: Mapping[str, Finding]) -> list[Finding]:
    on_its_line = [one for one in found.values() if (one.file, one.line) == (premise.file, premise.line)]
    return [one for one in on_its_line if one.statement == premise.text] or on_its_line


def _ids(paragraphs: list[Paragraph]) -> Iterator[str]:
    return (part.step for parts in paragraphs for part in parts if isinstance(part, Typeset) and part.step)


def is_flagged(finding: Finding) -> bool:
    return finding.suspect or finding.verdict == Verdict.REFUTED


def coverage(findings: Iterable[Finding]) -> dict[str, int]:
    """Each step is counted once: a suspect is not also undecided."""
    counts = Counter("suspect" if finding.suspect else finding.verdict.value for finding in findings)
    return {"steps": counts.total(), **{kind: counts[kind] for kind in (*map(str, Verdict), "suspect")}}
