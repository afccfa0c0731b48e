"""The `review` command."""

from __future__ import annotations

import importlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import writers
from ..options import JobsOption, NoCacheOption, running, timeout_option
from ..output import print_message, print_text
from ..progress import paused_progress
from ..watching import run_or_watch
from .verify import ReportFormat

if TYPE_CHECKING:
    from bandit_theory.findings.finding import Finding
    from bandit_theory.findings.report import Report


def review(
    paper: Annotated[
        str, typer.Argument(metavar="PAPER", help="A .tex file, a folder, a .zip or a .tar.gz.")
    ],
    only: Annotated[
        list[str] | None, typer.Option("--only", metavar="GLOB", help="Check the ids that match. Repeatable.")
    ] = None,
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where to write the report.")] = Path(
        "bandit-theory-report"
    ),
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a suspect step too.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever a file is saved.")] = False,
    format: Annotated[
        ReportFormat, typer.Option("--format", case_sensitive=False, help="What to print.")
    ] = ReportFormat.TEXT,
    timeout: Annotated[
        float | None, timeout_option("The time for one step: 10 among up to 60, 3 up to 110, or else 2.")
    ] = None,
    jobs: JobsOption = None,
    no_cache: NoCacheOption = False,
) -> None:
    """Find the steps of a LaTeX paper that are probably wrong. It needs no directives."""
    from dataclasses import replace

    from bandit_theory.paper_checks.verifying.targets import load_paper
    from bandit_theory.paper_checks.verifying.verification import verify_loaded
    from bandit_theory.runtime.settings import review_timeout

    is_text = format == ReportFormat.TEXT

    def run(files_read: set[Path]) -> Report:
        with running(jobs=jobs, no_cache=no_cache) as shared:
            loaded = load_paper(paper, only or ())
            files_read.update(loaded.files)
            limit = timeout or review_timeout(len(loaded.claims))
            settings = replace(shared, timeout=limit, found=partial(_announce, set()) if is_text else None)
            report = verify_loaded([loaded], settings, only=only or (), strict=strict, out=out)
        print_text(
            _text(report)
            if is_text
            else importlib.import_module(f".{format}", writers.__name__).write(report)
        )
        return report

    run_or_watch(Path(paper).rglob("*.tex") if Path(paper).is_dir() else [Path(paper)], run, out, watch=watch)


def _announce(announced: set[str], finding: Finding) -> None:
    """On standard error, so that standard output holds each step once, in the final order."""
    from bandit_theory.display.wording import message, place_text
    from bandit_theory.findings.passages import is_flagged

    if is_flagged(finding) and (place := place_text(finding)) not in announced:
        announced.add(place)
        with paused_progress():
            print_message(f"Found at {place}: {message(finding)}")


def _text(report: Report) -> str:
    from bandit_theory.display.review import coverage_line, flagged, said_once
    from bandit_theory.display.wording import details

    from ..writers.text import finding_text

    blocks = [finding_text(finding, details(said_once(finding), brief=True)) for finding in flagged(report)]
    return "\n\n".join([*blocks, coverage_line(report.findings)])
