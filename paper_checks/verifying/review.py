"""`review`: check every step of a manuscript that has no directives."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable

from bandit_theory.findings.report import Report
from bandit_theory.runtime.settings import Settings, review_timeout

from .targets import load_paper
from .verification import Target, verify_loaded


def review(
    paper: Target,
    *,
    only: str | Iterable[str] = (),
    out: Target | None = None,
    strict: bool = False,
    jobs: int | None = None,
    cache: bool = True,
    timeout: float | None = None,
) -> Report:
    """Check each step of a .tex file, a folder, a .zip or a .tar.gz, from what its text says.

    The steps that are probably wrong are the findings with `suspect` set. `only` selects ids by glob, and
    `timeout` is for one step: 10 s among up to 60, 3 s up to 110, or else 2 s.
    Files are written only if `out` is given.
    """
    patterns = (only,) if isinstance(only, str) else tuple(only or ())
    loaded = load_paper(os.fspath(paper), patterns)
    timeout = review_timeout(len(loaded.claims)) if timeout is None else timeout
    settings = Settings(timeout=timeout, jobs=jobs, cache=cache, warn=warnings.warn)
    return verify_loaded([loaded], settings, only=patterns, strict=strict, out=out)
