from fractions import Fraction
from pathlib import Path

import pytest
from claim_sets import from_line, load

from bandit_theory.checking.hypotheses import read_step
from bandit_theory.checking.unrolling import at_constant_sequences, at_short_lengths
from bandit_theory.probability.sequences.prover import prove_by_sequences
from bandit_theory.proving.prover import ScalarProver

METHODS = Path(__file__).with_name("sequence_methods.txt").read_text()


def outcome(text, steps=1500):
    row = from_line(str(text), None)
    return prove_by_sequences(*read_step(row.claim, row.given, row.integers), ScalarProver(steps))


@pytest.mark.parametrize(("method", "text"), [line.split(": ") for line in METHODS.splitlines()])
def test_methods(text, method):
    assert method in outcome(text).method


@pytest.mark.parametrize("row", [row for row in load("sequences") if not row.truth], ids=str)
def test_traps_are_not_proved(row):
    assert not outcome(row, 90).steps


@pytest.mark.parametrize("row", [row for row in load("estimates") if "[" in str(row)], ids=str)
def test_a_bound_on_each_term(row):
    assert bool(outcome(row, 600 if row.truth else 60).steps) == row.truth


def test_a_proof_lists_the_hypotheses_that_it_needs_and_no_others():
    found = outcome("Sum(x[t]*y[t], (t, 1, n)) <= n; 0 <= x[t] <= 1; y[t] <= 1; z[t] > 0; n >= 0; n < 9 | n")
    used = {entry.origin.text for entry in found.used}
    assert used == {"0 <= x[t] <= 1", "y[t] <= 1", "n >= 0", "n is an integer"}


def test_an_expectation_is_not_taken_at_a_random_index():
    step = "Sum(P(X[t] > 0), (t, 1, N)) >= P(X[N] > 0); N >= 1"
    assert not outcome(f"{step}; random(N) | N").steps
    assert outcome(f"{step}; constant(N) | N").steps


def test_a_length_of_which_nothing_is_said_is_taken_to_be_one():
    (convention,) = outcome("Sum(x[t], (t, 1, n)) >= 0; x[t] > 0 | n").lemmas
    assert convention.text.startswith("n >= 0")
    assert not outcome("Sum(x[t], (t, 1, n)) >= 0; x[t] > 0; n <= 5 | n").steps
    assert not outcome("Sum(x[t], (t, 1, n)) <= n; x[t] <= 1 | n", 90).steps


def test_a_counterexample_on_several_bounds_at_once_is_found_at_a_short_length():
    given = ["r[t] <= 1", "ForAll(r[t] <= c for t if t > m + 1)", "0 <= m <= T"]
    step, context = read_step("Sum(r[t], (t, 1, T)) <= m + (T - m)*c", given, ["m", "T"])
    witness = at_short_lengths(step, context.entries).counterexample.witness
    m, last, c = (Fraction(witness[name]) for name in ("m", "T", "c"))
    r = {t: Fraction(witness[f"r[{t}]"]) for t in range(1, int(last) + 1)}
    assert all(value <= (min(1, c) if t > m + 1 else 1) for t, value in r.items())
    assert sum(r.values()) > m + (last - m) * c


@pytest.mark.parametrize(
    ("hypothesis", "is_false"),
    [("r[t] <= 2", True), ("r[t] <= 2/(t + 2)", False), ("r[t] < r[t + 1] - 1", False)],
)
def test_a_series_is_refuted_only_at_constants_that_meet_each_instance(hypothesis, is_false):
    step, context = read_step("Sum(r[t]/2**t, (t, 0, oo)) <= 2", ["r[t] >= 0", hypothesis])
    found = at_constant_sequences(step, context.entries)
    assert bool(found) == is_false
    assert not found or 1 < Fraction(found.witness["r[·]"]) <= 2
