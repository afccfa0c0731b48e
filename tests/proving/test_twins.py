"""Each claim in benchmarks/claims/twins.txt is proved by its technique, and none of its false twins is."""

import pytest
from claim_sets import FOLDER, load

from bandit_theory.checking.hypotheses import read_step
from bandit_theory.notation.problem import read_problem
from bandit_theory.probability.sequences.prover import prove_by_sequences
from bandit_theory.proving.prover import ScalarProver, prove

ROWS = load("twins")
LINES = (FOLDER / "twins.txt").read_text().splitlines()
METHODS = [line.partition(" @ ")[2] for line in LINES if " @ " in line and line[0] != "#"]


def attempt(row, steps):
    if "[" in str(row):
        return prove_by_sequences(*read_step(*row[:3]), ScalarProver(3 * steps))
    return prove(read_problem(*row[:3]), steps)


@pytest.mark.parametrize(
    ("row", "method"), list(zip((r for r in ROWS if r.truth), METHODS, strict=True)), ids=str
)
def test_proves(row, method):
    assert method in attempt(row, 300).method


@pytest.mark.parametrize("row", [row for row in ROWS if not row.truth], ids=str)
def test_does_not_prove(row, blind):
    assert not attempt(row, 25).steps
