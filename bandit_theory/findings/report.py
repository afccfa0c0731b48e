"""What `verify` returns: the findings of each target, and how to get them again."""

from __future__ import annotations

import glob
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any, Protocol

from ..runtime.settings import DEFAULT_TIMEOUT, Settings, review_timeout
from .bespoke import Unchecked
from .finding import FORMAT, Finding, Verdict
from .outline import Outline, Status, Theorem
from .passages import ReviewedText


class PrintableSurvey(Protocol):
    """What could be checked in a manuscript that marks nothing for checking."""

    def to_text(self) -> str: ...

    def to_json(self) -> dict[str, Any]: ...


@dataclass(frozen=True, kw_only=True)
class Section:
    """The findings of one target."""

    target: str
    title: str = ""
    about: str = ""
    findings: tuple[Finding, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    survey: PrintableSurvey | None = None
    outline: Outline | None = None
    manuscript: ReviewedText | None = None
    """Of a review."""
    is_whole: bool = True
    """False if something that was marked for checking was never reached."""

    @cached_property
    def by_id(self) -> dict[str, Finding]:
        return {finding.id: finding for finding in self.findings}


@dataclass(frozen=True, kw_only=True, repr=False)
class Report:
    """Iterate over it for the findings, or index it by id."""

    sections: tuple[Section, ...]
    settings: Settings
    only: tuple[str, ...] = ()
    strict: bool = False
    reused: int = 0
    """How many findings came from the cache."""
    faults: tuple[str, ...] = ()
    """The ids of the claims that a fault in bandit-theory itself stopped."""

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for section in self.sections for finding in section.findings)

    @property
    def unchecked(self) -> tuple[Unchecked, ...]:
        return tuple(item for section in self.sections for item in section.unchecked)

    @property
    def failures(self) -> tuple[Finding, ...]:
        return tuple(filter(self.fails, self))

    def fails(self, finding: Finding) -> bool:
        """Whether the finding makes the command exit with status 1."""
        if self.is_review:
            return finding.verdict == Verdict.REFUTED or (self.strict and finding.suspect)
        return finding.fails(strict=self.strict)

    @property
    def is_review(self) -> bool:
        return any(section.manuscript for section in self.sections)

    @property
    def ok(self) -> bool:
        return not self.failures and (not self.strict or all(section.is_whole for section in self.sections))

    @property
    def counts(self) -> dict[str, int]:
        return {verdict.value: sum(finding.verdict == verdict for finding in self) for verdict in Verdict}

    @property
    def flags(self) -> dict[str, int]:
        """How many of the undecided findings are suspect, and how many of the supported ones vacuous."""
        return {flag: sum(getattr(finding, flag) for finding in self) for flag in ("suspect", "vacuous")}

    @property
    def version(self) -> str:
        return version("bandit-theory")

    @property
    def command(self) -> str:
        """The command that gives this report, less the options that change no result."""
        return self._command([section.target for section in self.sections], self.only)

    def to_json(self) -> dict[str, Any]:
        """The report as it stands in `findings.json`."""
        document = {
            "format": FORMAT,
            "version": self.version,
            "command": self.command,
            "seed": self.settings.seed,
            "full": self.settings.full,
            "ok": self.ok,
            "counts": self.counts,
            "flags": self.flags,
            "findings": [finding.to_json() for finding in self],
            "unchecked": [asdict(item) for item in self.unchecked],
        }
        surveys = [section.survey.to_json() for section in self.sections if section.survey]
        theorems = [
            {
                "target": section.target,
                "name": theorem.name,
                "says": theorem.says,
                "status": status.value,
                "basis": theorem.basis,
                "findings": [*theorem.errata, *theorem.evidence],
            }
            for section in self.sections
            for theorem, status in self.theorems(section)
        ]
        for section in self.sections:
            document |= section.manuscript.to_json(section.by_id) if section.manuscript else {}
        further = {"surveys": surveys, "theorems": theorems}
        return document | {key: value for key, value in further.items() if value}

    def theorems(self, section: Section) -> list[tuple[Theorem, Status]]:
        """The main results of a paper that was audited whole."""
        listed = section.outline.theorems if section.outline and not self.only else ()
        return [(theorem, theorem.status(section.by_id)) for theorem in listed]

    def rerun_command(self, finding: Finding) -> str:
        """The command that decides this one finding again."""
        return self._command([self._by_id[finding.id][1].target], [glob.escape(finding.id)])

    def repairs_of(self, finding: Finding) -> list[Finding]:
        """The findings whose statements mend this one."""
        return [other for other in self if other.repair_of == finding.id]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __contains__(self, id: object) -> bool:
        return id in self._by_id

    def __getitem__(self, id: str) -> Finding:
        return self._by_id[id][0]

    def __repr__(self) -> str:
        return f"<Report: {', '.join(f'{count} {name}' for name, count in self.counts.items())}>"

    def _repr_html_(self) -> str:
        from ..display.pages import notebook_html

        return notebook_html(self.findings)

    @cached_property
    def _by_id(self) -> dict[str, tuple[Finding, Section]]:
        return {finding.id: (finding, section) for section in self.sections for finding in section.findings}

    def _command(self, targets: Sequence[str], only: Iterable[str]) -> str:
        settings = self.settings
        name, usual = (
            ("review", review_timeout(len(self.findings))) if self.is_review else ("verify", DEFAULT_TIMEOUT)
        )
        words = ["bandit-theory", name, *targets, *(word for glob in only for word in ("--only", glob))]
        words += ["--full"] * settings.full + ["--strict"] * self.strict
        words += ["--seed", str(settings.seed)] * (settings.seed != 0)
        words += ["--timeout", f"{settings.timeout:g}"] * (settings.timeout != usual)
        return shlex.join(words)
