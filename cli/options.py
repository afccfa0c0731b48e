"""The options that commands share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from bandit_theory.runtime.settings import Settings


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")]
SeedOption = Annotated[
    int, typer.Option("--seed", metavar="N", min=0, help="The same seed gives the same result.")
]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", metavar="N", min=1, help="Cores to use. The default is all.")
]
NoCacheOption = Annotated[bool, typer.Option("--no-cache", help="Neither read nor store results.")]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Simulate on this Dask cluster.")
]
GivenOption = Annotated[
    list[str] | None,
    typer.Option("--given", metavar="REL", help='A hypothesis, such as "x > 0". Repeatable.'),
]


def timeout_option(help: str) -> Any:
    return typer.Option("--timeout", metavar="SECONDS", min=1e-3, max=1e6, help=help)


TimeoutOption = Annotated[float, timeout_option("The time allowed for one calculation.")]


@contextmanager
def running(
    *, seed: int = 0, jobs: int | None = None, no_cache: bool = False, scheduler: str | None = None
) -> Iterator[Settings]:
    """Settings that show progress and warnings on standard error. Print results after the block."""
    from bandit_theory.runtime.settings import Settings

    from .progress import ProgressDisplay

    with ProgressDisplay() as display:
        yield Settings(
            seed=seed,
            jobs=jobs,
            cache=not no_cache,
            scheduler=scheduler,
            progress=display.update,
            warn=display.warn,
        )
