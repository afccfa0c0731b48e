"""How a run is carried out, as opposed to what it checks."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

DEFAULT_TIMEOUT = 30.0
_REVIEW_TIMEOUTS = ((60, 10.0), (110, 3.0))
"""Up to so many steps, each gets so many seconds. Then a review takes about a minute on two cores."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Of these only `seed` and `full` may change a result, and `timeout` may leave it undecided."""

    seed: int = 0
    full: bool = False
    """Use the papers' own experiment sizes."""
    timeout: float = DEFAULT_TIMEOUT
    """Seconds for one calculation."""
    jobs: int | None = None
    """Cores to use; None means all."""
    cache: bool = True
    scheduler: str | None = None
    """The address of a Dask scheduler."""
    progress: Callable[[str, float, float], None] | None = None
    """Called with a task's name, the work done and the work in all."""
    warn: Callable[[str], None] | None = None
    """Called with a message that the user should see before the work ends."""
    found: Callable[[Any], None] | None = None
    """Called with each Finding as soon as it and those before it are known."""


def review_timeout(steps: int) -> float:
    """For one of so many steps. A short proof can wait for the deeper searches, and a whole paper cannot."""
    return next((seconds for most, seconds in _REVIEW_TIMEOUTS if steps <= most), 2.0)


def cache_folder() -> Path:
    """Where results and compiled code are kept. It may not exist, and may not be writable."""
    return Path(os.environ.get("BANDIT_THEORY_CACHE") or platformdirs.user_cache_dir("bandit-theory"))
