"""`review` on whole textbook proofs, as written and with errors planted in them.

python benchmarks/textbook.py [--harder] [NAME ...]
"""

import sys
import tomllib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from bandit_theory import review

FOLDER = Path(__file__).parent / ("textbook/harder" if "--harder" in sys.argv else "textbook")


def planted(source, errors):
    """The source with the errors in it, and their lines."""
    lines = set()
    for right, wrong in errors:
        assert source.count(right) == 1, right
        lines.add(source[: source.index(right)].count("\n") + 1)
        source = source.replace(right, wrong)
    return source, lines


def steps_of(source):
    with TemporaryDirectory() as folder:
        paper = Path(folder) / "paper.tex"
        paper.write_text(source, encoding="utf-8")
        return review(paper, jobs=1).findings


def is_flagged(step):
    return step.suspect or step.verdict == "refuted"


def measure(name, errors):
    source = (FOLDER / f"{name}.tex").read_text(encoding="utf-8")
    right, (copy, lines) = steps_of(source), planted(source, errors)
    wrong = steps_of(copy)
    flagged = {step.line for step in wrong if is_flagged(step)}
    # An error changes the next line's left side too, which may make that step false as well.
    false_alarms = [step for step in right if is_flagged(step)]
    false_alarms += [step for step in wrong if is_flagged(step) and not {step.line, step.line - 1} & lines]
    for step in (step for step in right if step.verdict != "proved"):
        print(f"  {name}:{step.line} {step.verdict}: {step.statement}")
    for step in false_alarms:
        print(f"  {name}:{step.line} is wrongly flagged: {step.reason}")
    for line in sorted(lines - flagged):
        print(f"  {name}:{line} is an error that was not flagged")
    proved = {line for line in lines if {step.verdict for step in wrong if step.line == line} == {"proved"}}
    return Counter(
        steps=len(right),
        proved=sum(step.verdict == "proved" for step in right),
        errors=len(lines),
        flagged=len(lines & flagged),
        errors_proved=len(proved),
        false_alarms=len(false_alarms),
    )


def main(names):
    errors = tomllib.loads((FOLDER / "planted.toml").read_text(encoding="utf-8"))
    total = Counter()
    for name in names or errors:
        counts = measure(name, errors[name])
        print(name, dict(counts), flush=True)
        total.update(counts)
    print("all", dict(total))


if __name__ == "__main__":
    main([name for name in sys.argv[1:] if name != "--harder"])
