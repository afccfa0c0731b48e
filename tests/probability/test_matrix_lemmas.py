"""Claims on matrices are proved, and their twins, which are false or undefined somewhere, are not."""

import numpy as np
import pytest
from claim_sets import from_line

from bandit_theory import InputError
from bandit_theory.checking.hypotheses import read_step
from bandit_theory.probability.outcome import Effort
from bandit_theory.probability.vectors.prover import prove

ONE = "matrix(A, d); vector(x, d); definite(A, 0)"
TWO = f"{ONE}; matrix(B, d); definite(B, 0)"
DESIGN = "V == c*identity() + Sum(w[s]*x[s]*transpose(x[s]), (s, 1, n)); matrix(V, d); vector(x[s], d)"
STEPS = "vector(w[t], d); vector(g[t], d); vector(u, d); n >= 1 | n"
# Each claim, with parts of it and what spoils it in their place.
LEMMAS = {
    f"trace(A*(A + c*identity())**-1) <= trace(A)/c; c > 0; {ONE}": [("c > 0", "c >= 0"), ("/c;", "/(2*c);")],
    f"semidefinite(A + A**-1, 2*identity()); {ONE}": [
        ("semidefinite(A +", "definite(A +"),
        ("definite(A, 0)", "semidefinite(A, 0)"),
        ("2*identity()", "(2 + 0/(c - 1))*identity()"),
    ],
    f"trace((A - c*identity())**(1/2))**2 <= d*trace(A); c == 0; {ONE}": [("c == 0", "c >= 0")],
    f"(A**-1 + B**-1)**-1 == A*(A + B)**-1*B; {TWO}": [("A*(A + B)**-1*B", "A*B*(A + B)**-1")],
    f"det(A + B) >= det(A) + det(B); {TWO}": [(">=", ">"), ("det(A + B)", "det(A + B + 0*A/c)")],
    f"4*norm(x, (A + B)**-1)**2 <= norm(x, A**-1)**2 + norm(x, B**-1)**2; {TWO}": [("4*", "5*")],
    f"trace(A**-1*B)*trace(B**-1*A) >= d**2; {TWO}": [("d**2", "d**2 + 1")],
    # These twins are true of matrices that commute.
    f"semidefinite(A*B**-1*A, B); semidefinite(A, B); {TWO}": [("A*B**-1*A, B", "A*A, B*B")],
    f"norm(A**-1*B*x, A) <= norm(x, A); semidefinite(A, B); {TWO}": [
        ("x, A) <= norm(x, A)", "x) <= norm(x)")
    ],
    f"w[k]*norm(x[k], V**-1)**2 < 1; {DESIGN}; c > 0; w[s] >= 0; 1 <= k <= n | k n": [
        ("k <= n", "k <= n + 1"),
        ("w[k]*norm(x[k], V**-1)**2 < 1;", "w[k/2]*norm(x[k/2], V**-1)**2 < 1; k >= 2;"),
        ("c > 0", "c >= 0; definite(V, 0)"),
        ("w[s] >= 0", "definite(V, 0)"),
    ],
    f"Sum(w[s]*V**-1*x[s]*inner(x[s], u), (s, 1, n)) == u - c*V**-1*u;"
    f" {DESIGN}; definite(V, 0); n >= 1 | n": [("u - c*", "u + c*")],
    f"inner(w[n + 1], u) >= n; w[t + 1] == w[t] + g[t]; w[1] == 0; inner(u, g[t]) >= 1; {STEPS}": [
        ("w[n + 1]", "w[n]"),
        ("w[1] == 0", "w[2] == 0"),
    ],
    f"norm(w[n]) <= 1; w[t + 1] == w[t]/2 + g[t]/2; norm(w[1]) <= 1; norm(g[t]) <= 1; {STEPS}": [
        ("g[t]/2", "g[t]"),
        ("norm(w[1])", "norm(w[2])"),
    ],
    "definite(V[n], 0); V[t] == c*V[t - 1] + H[t]; definite(V[0], 0); semidefinite(H[t], 0); c > 0;"
    " matrix(V[t], d); matrix(H[t], d); n >= 0 | n": [("c > 0", "c >= 0"), ("n >= 0", "n >= -1")],
    "Sum(trace(V[t]**-1*H[t]), (t, 1, n)) <= log(det(V[n])/det(V[0])); V[t] == V[t - 1] + H[t];"
    " definite(V[0], 0); semidefinite(H[t], 0); matrix(V[t], d); matrix(H[t], d); n >= 1 | n": [
        ("V[t]**-1", "V[t - 1]**-1"),
        ("definite(V[0], 0)", "semidefinite(V[0], 0)"),
        ("n >= 1", "n >= -1"),
    ],
    "Sum(trace((A + Sum(H[s], (s, 1, t)))**-1*H[t]), (t, 1, n)) <= log(det(A + Sum(H[s], (s, 1, n)))/det(A));"
    f" {ONE}; matrix(H[t], d); semidefinite(H[t], 0); n >= 1 | n": [("(s, 1, t)", "(s, 2, t)")],
    "Sum(inner(g[t], w[t] - u), (t, 1, n)) <= norm(u)**2/(2*c) + c*Sum(norm(g[t])**2, (t, 1, n))/2;"
    f" w[t] == -c*Sum(g[s], (s, 1, t - 1)); c > 0; {STEPS}": [],
    "Min(norm(x[t], V[t]**-1)**2, (t, 1, n)) <= log(det(V[n]))/n; V[0] == identity(); vector(x[t], d);"
    " V[t] == V[t - 1] + x[t]*transpose(x[t]); matrix(V[t], d); n >= 1 | n": [],
}


def is_proved(text):
    return bool(prove(*read_step(*from_line(text, None)[:3]), Effort.SECOND).steps)


@pytest.mark.parametrize("text", LEMMAS, ids=lambda text: text[:50])
def test_a_lemma_and_its_twins(text):
    assert is_proved(text)
    for old, new in LEMMAS[text]:
        assert old in text and not is_proved(text.replace(old, new, 1)), new


def test_the_twins_for_matrices_that_commute_are_false():
    a, b = np.array([[2.0, 1], [1, 1]]) + 0.01 * np.eye(2), np.diag([1.0, 0.01])
    assert np.linalg.eigvalsh(a - b).min() > -1e-12
    assert np.linalg.eigvalsh(a @ a - b @ b).min() < 0
    assert np.linalg.norm(np.linalg.solve(a, b), 2) > 1


def test_matrices_of_two_sizes_share_no_basis():
    assert not is_proved("trace(A**-1*A) == trace(B**-1*B); definite(A, 0); definite(B, 0)")
    assert not is_proved(
        "det(2*A)/det(A) == det(2*B)/det(B); matrix(A, d); matrix(B, k); definite(A, 0); definite(B, 0)"
    )


def test_a_limit_of_a_sum_is_no_fraction():
    with pytest.raises(InputError, match="no integer"):
        read_step("Sum(x[s]**2, (s, 1/2, n)) >= 0")
