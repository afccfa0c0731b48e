"""`review` on unmodified papers: the share of steps read and proved, every flag, and planted slips.

A slip changes a constant, a sign or an exponent, or drops a factor, on the right of a step drawn at random
from a proof. It counts as flagged if that step or the next link of its chain is. Some slips leave a step
true, so those that are proved are printed, to be read.

python benchmarks/review.py PAPER... [--plant N] [--seed N] [--jobs N]
"""

import argparse
import os
import random
import re
import resource
import shutil
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import psutil

from bandit_theory import InputError, review
from bandit_theory.display.wording import details, headline
from bandit_theory.findings.finding import Finding
from bandit_theory.findings.passages import coverage, is_flagged
from bandit_theory.latex.document import Document
from bandit_theory.latex.formulas.items import Item, Items
from bandit_theory.latex.source.vocabulary import FONTS
from bandit_theory.latex.terms.usage import lexicon_of
from bandit_theory.manuscripts.argument import Argument
from bandit_theory.manuscripts.steps import ProofStep

Slip = tuple[str, int, int, str]
"""Its kind, the stretch of the source that it replaces, and what with."""


def cpu_seconds() -> float:
    """Of this process and its workers, living or ended."""
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def measure(paper: Path, jobs: int) -> tuple[dict[str, Finding], Counter[str]]:
    started, cpu = time.monotonic(), cpu_seconds()
    report = review(paper, jobs=jobs)
    seconds, cpu = time.monotonic() - started, cpu_seconds() - cpu
    manuscript = report.sections[0].manuscript
    assert manuscript
    found = report.sections[0].by_id
    in_results = [
        one for passage in manuscript.passages if passage.is_result for one in passage.findings(found)
    ]
    counts = Counter(coverage(report)) + Counter({"in results": len(in_results)})
    counts["proved in results"] = coverage(in_results)["proved"]
    counts["timed out"] = sum(finding.method == "timeout" for finding in report)
    counts["faults"] = sum(finding.method == "error" for finding in report)
    print(f"{paper}: {seconds:.0f} s, {cpu:.0f} CPU s, {listed(counts)}", flush=True)
    for finding in filter(is_flagged, report):
        print("  " + "\n      ".join([headline(finding), *details(finding, brief=True)]))
    return found, counts


def slips_in(items: Items, text: str, *, in_exponent: bool = False) -> Iterator[Slip]:
    for before, item, after in zip((None, *items), items, (*items[1:], None), strict=False):
        start = item.token.offset
        is_typed = text.startswith(item.text, start) and not item.token.depth
        stands_alone = not re.search(r"[\d.]", text[start - 1] + text[start + 1 : start + 2])
        if is_typed and item.is_digit and stands_alone and item.text != "0":
            other = {"1": "2", "2": "3" if in_exponent else "1"}.get(item.text, str(int(item.text) // 2))
            yield "exponent" if in_exponent else "constant", start, start + 1, other
        elif is_typed and item.text in "+-" and before is not None:
            yield "sign", start, start + 1, "-" if item.text == "+" else "+"
        elif is_typed and item.is_letter and is_factor(before, after):
            yield "factor", start, start + len(item.text), " "
        if item.text != "_" and item.text not in FONTS:
            for part in item.parts:
                yield from slips_in(part, text, in_exponent=item.text == "^")


def is_factor(before: Item | None, after: Item | None) -> bool:
    beside = [one for one in (before, after) if one and (one.is_letter or one.is_digit)]
    return bool(beside) and (after is None or after.text not in ("_", "^", "'", "()", "[]"))


def candidates(paper: Path, found: dict[str, Finding]) -> Iterator[tuple[list[ProofStep], list[Slip]]]:
    """The steps of proofs that are not flagged as they stand, each with the link after it."""
    document = Document(paper)
    steps = Argument(document.pieces, lexicon_of(document)).steps
    steps = [step for step in steps if step.id in found]
    for step in steps:
        links = [step, *(one for one in steps if one.previous is step)]
        in_proof = step.result is not None and not step.is_statement
        is_sound = not any(is_flagged(found[one.id]) for one in links)
        slips = (
            list(slips_in(step.written.right, step.written.sign.token.source.text)) if step.written else []
        )
        if in_proof and is_sound and slips:
            yield links, slips


def plant(paper: Path, links: list[ProofStep], slip: Slip, jobs: int) -> str:
    kind, start, end, new = slip
    assert links[0].written
    source, paper = links[0].written.sign.token.source, paper.resolve()
    root = Path(
        os.path.commonpath([paper, *(file.resolve().parent for file in Document(paper).project.files)])
    )
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(root, Path(folder, "paper")))
        changed = source.text[:start] + new + source.text[end:]
        (copy / Path(source.name).resolve().relative_to(root.resolve())).write_text(changed, encoding="utf-8")
        try:
            only = [re.sub(r"([*?\[])", r"[\1]", link.id) for link in links]
            findings = list(review(copy / paper.relative_to(root), only=only, jobs=jobs))
        except InputError:
            return "missed"
    is_proved = all(finding.verdict == "proved" for finding in findings)
    outcome = "flagged" if any(map(is_flagged, findings)) else "proved" if is_proved else "missed"
    print(f"  {outcome}: {kind} at {links[0].place}: {findings[0].statement[:200]}", flush=True)
    return outcome


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="+", type=Path)
    for option, default in (("--plant", 0), ("--seed", 0), ("--jobs", 2)):
        parser.add_argument(option, type=int, default=default)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    total: Counter[str] = Counter()
    pool = []
    for paper in options.papers:
        found, counts = measure(paper, options.jobs)
        total += counts
        pool += (
            [(paper, links, slips, found) for links, slips in candidates(paper, found)]
            if options.plant
            else []
        )
    print(f"In all: {listed(total)}")
    workers = sum(process.memory_info().rss for process in psutil.Process().children(recursive=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Memory: {peak / 1e3:.0f} MB at most, and {workers / 1e6:.0f} MB in the workers")
    chance = random.Random(options.seed)
    outcomes: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    for paper, links, slips, found in chance.sample(pool, min(options.plant, len(pool))):
        was_proved = found[links[0].id].verdict == "proved"
        outcomes[was_proved][plant(paper, links, chance.choice(slips), options.jobs)] += 1
    if options.plant:
        print(f"Planted: {listed(outcomes[True] + outcomes[False])}")
        print(f"In steps that were proved: {listed(outcomes[True])}")


if __name__ == "__main__":
    # A cold store, which then spares each planted copy the steps that it does not change.
    with tempfile.TemporaryDirectory() as store:
        os.environ["BANDIT_THEORY_CACHE"] = store
        main()
