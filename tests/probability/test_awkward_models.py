"""Claims whose hypotheses or terms a finite model cannot take as they are written."""

from fractions import Fraction

import pytest

from bandit_theory import check
from bandit_theory.checking.hypotheses import read_step
from bandit_theory.probability.models.certificate import certify
from bandit_theory.probability.models.evidence import DEEP_WORK
from bandit_theory.probability.models.search import ModelSearch
from bandit_theory.probability.models.theory import Theory

FOR_EVERY_C = ["ForAll(g <= a/c + c for c if c > 0)", "a > 0"]


def test_a_hypothesis_for_every_real_is_used_at_its_best_value():
    assert check("g <= 2*sqrt(a)", FOR_EVERY_C).verdict == "proved"


def test_a_witness_meets_a_hypothesis_for_every_real():
    found = check("g <= sqrt(a)", FOR_EVERY_C)
    g, a = (Fraction(found.witness[name]) for name in "ga")
    assert found.verdict == "refuted"
    assert g > 0 and a < g**2 <= 4 * a


@pytest.mark.parametrize(
    ("claim", "given", "integers"),
    [
        ("inner(u, u) <= d/2", ["vector(u, d)", "norm(u)**2 == d", "d >= 1"], ["d"]),
        ("Inf(Sum((a - y[t])**2, (t, 1, T)), (a, 0, oo)) >= Sum(y[t]**2, (t, 1, T))", ["T >= 1"], ["T"]),
        (
            "norm(A**-1*Sum(x[s], (s, 1, n))) >= 1",
            ["matrix(A, d)", "definite(A, 0)", "vector(x[s], d)", "n == 0"],
            ["n", "d"],
        ),
    ],
)
def test_is_refuted(claim, given, integers):
    assert check(claim, given, integers).verdict == "refuted"


def test_a_matrix_is_tried_at_its_bound_in_the_semidefinite_order():
    given = ["matrix(H, d)", "definite(H, 0)", "semidefinite(r*identity(), H)", "vector(x[s], d)"]
    claim = "log(det(H + Sum(x[s]*transpose(x[s]), (s, 1, t)))) <= d*log(r + t*L**2/d**2)"
    step, context = read_step(claim, [*given, "norm(x[s]) <= L", "t >= 1"], ["d", "t"])
    values = next(ModelSearch(Theory(step, context.entries)).counterexamples(step, DEEP_WORK))
    found = certify(values, step)
    assert found and not found.doubts
