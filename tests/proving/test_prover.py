"""The prover alone, with no witness search."""

import pytest
from claim_sets import load

from bandit_theory.notation.problem import read_problem
from bandit_theory.proving.prover import ScalarProver, prove


def attempt(row, steps=1500):
    return prove(read_problem(row["claim"], row["given"], row["integers"]), steps)


def problem(text):
    """`claim; hypothesis; ... | integers`"""
    text, _, integers = text.partition("|")
    claim, *given = text.split(";")
    return read_problem(claim, given, integers)


def test_true_reference_claims_are_proved(true_claim):
    assert attempt(true_claim).steps


def test_false_reference_claims_are_not_proved(false_claim, blind):
    assert not attempt(false_claim, 60).steps


@pytest.mark.parametrize(
    ("text", "technique"),
    [
        ("a + b >= a**k*b**(1-k)/(k**k*(1-k)**(1-k)); a >= 0; b >= 0; 0 <= k <= 1", "cases"),
        ("(1+x)**n >= 1 + n*x; x >= -1; n >= 0 | n", "cases"),
        ("floor(x) + floor(y) <= floor(x + y)", "real arithmetic"),
        ("LambertW(x) <= log(x); x >= E", "Lambert W"),
        ("Sum(t*q**t, (t, 1, oo)) == q/(1-q)**2; 0 < q < 1", "closed sum"),
        ("Sum(q**i, (i, 0, oo)) == 1/(1-q); -1 < q < 1", "closed sum"),
        ("Sum(x**k/factorial(k), (k, 0, oo)) == exp(x); x > 0", "closed sum"),
        ("Sum(binomial(n, k)*x**k, (k, 0, n)) == (1 + x)**n; n >= 0; x > 0 | n", "closed sum"),
        ("Sum(Sum(Sum(2*t**(-4), (r, 1, t)), (s, 1, t)), (t, 1, oo)) <= pi**2/3", "closed sum"),
        ("Sum(log(1 + 1/t**2), (t, 1, n)) <= Sum(1/s**2, (s, 1, n)); n >= 1 | n", "term by term"),
        ("Sum(2**t*log(t), (t, 1, n)) <= 2**(n + 1)*log(n); n >= 1 | n", "term by term"),
        ("Sum(log(t)/t, (t, 1, n)) <= log(n)**2/2 + 1; n >= 1 | n", "sum against integral"),
        ("Sum(Min(1, a/t**2), (t, 1, n)) <= 2*sqrt(a); a > 0; n >= 0 | n", "sum against integral"),
        ("Integral(x**(p-1)*exp(-c*x**2), (x, 0, oo)) == gamma(p/2)/(2*c**(p/2)); p > 0; c > 0", "Euler"),
        ("Integral(x**(a-1)*(1-x)**(b-1), (x, 0, 1)) == gamma(a)*gamma(b)/gamma(a+b); a > 0; b > 0", "Euler"),
        ("Integral(x*sqrt(log(1/x)), (x, 0, 1)) == sqrt(pi/32)", "Euler"),
        ("Limit((1 + 1/T)/kl(p, q), T, oo) == 1/kl(p, q); 0 < p < q < 1", "calculus"),
        ("Sum(1/n, (i, 0, n - 1)) == 1; n >= 1 | n", "closed sum"),
        ("zeta(s) <= s/(s-1); s > 1", "sum against integral"),
        ("Integral(Min(1, 2*exp(-x)), (x, 0, oo)) == 1 + log(2)", "antiderivative"),
        ("Derivative(kl(p, q), q) == (q-p)/(q*(1-q)); 0 < p < 1; 0 < q < 1", "calculus"),
        ("factorial(n) >= (n/E)**n; n >= 1 | n", "classical lemma"),
        ("a*b <= a**p/p + b**q/q; a > 0; b > 0; p > 1; 1/p + 1/q == 1", "monotonicity"),
        ("erfc(x) > 2/sqrt(pi)*exp(-x**2)/(x + sqrt(x**2 + 2)); x >= 0", "monotonicity"),
    ],
)
def test_techniques(text, technique):
    assert technique in prove(problem(text)).method


@pytest.mark.parametrize(
    "text",
    [
        "x/x == 1",
        "exp(log(x)) == x",
        "sqrt(x)**2 == x",
        "0*log(x) == 0",
        "1/x - 1/x == 0; x >= 0",
        "x**n*x**(-n) == 1; x >= 0; n >= 1",
        "(x**2)**(1/2) == x",
        "(x**3)**(1/3) == x",
        "sqrt(x*y) == sqrt(x)*sqrt(y); x*y >= 0",
        "log(x**2) == 2*log(x); x != 0",
        "kl(p, q) >= 0; 0 <= p <= 1; 0 <= q <= 1",
        "LambertW(x) >= -1",
        "LambertW(x*exp(x), -1) == x; x < 0",
        "gamma(x + 1) == x*gamma(x)",
        "zeta(s) >= 0; s > 0; s != 1",
        "x**x <= 1/2; 0 <= x <= 0",
        "-1/x <= 1; x >= -1; x != 0",
        "Sum(1/t, (t, 1, oo)) >= 1",
        "Sum(1/t, (t, 1, oo)) - Sum(1/t, (t, 1, oo)) == 0",
        "Sum(1/t, (t, 0, n)) >= 1; n >= 1 | n",
        "Sum(1/(t*(t-3)), (t, 1, oo)) <= 100",
        "Sum(1, (t, 1, n)) == n | n",
        "Sum(1, (t, 1, n)) == n; n >= 1",
        "Sum((-1)**t, (t, 0, oo)) == 1/2",
        "Sum(t**(-s), (t, 1, oo)) == zeta(s); s > 0; s != 1",
        "Sum(1/t, (t, 1, n)) > 0; n >= 0 | n",
        "Sum(t*n, (n, 1, 3)) == 6*n",
        "Integral(1/x, (x, -1, 1)) == 0",
        "Integral(x, (x, -oo, oo)) == 0",
        "Integral(x**2, (x, 0, a)) >= 0",
        "Integral(1/sqrt(x), (x, 0, a)) > 0; a >= 0",
        "Integral(exp(-a*x), (x, 0, oo)) == 1/a; a != 0",
        "Limit(Abs(x)/x, x, 0) == 1",
        "Limit(floor(x), x, 1) == 1",
        "Limit(1/x, x, 0) == oo",
        "Limit((a*x + 1)/(a*x + 2), x, oo) == 1",
        "Limit(x**a, x, oo) == 0; a <= 0",
        "Limit(log(-x)*0, x, oo) == 0",
        "Limit(x - floor(x), x, oo) == 0",
        "Derivative(Abs(x), x) == 1; x >= 0",
        "Derivative(sqrt(x)**2, x) == 1; x >= 0",
        "Derivative(x**2, x) == 0; x == 1",
        "Derivative(floor(n), n) == 1 | n",
        "Derivative(Limit(exp(-x*t), t, oo), x) == 0; x == 0",
        "n**2 >= n",
        "oo - oo == 0",
        "x < oo - oo",
        "Sum(x**t, (t, 0, oo)) == 0; x == 0",
        "Integral(x**a*exp(-x), (x, 0, oo)) < oo; a >= -1",
        "Integral(x**a*exp(-c*x), (x, 0, oo)) < oo; a > 0; c >= 0",
        "Integral(x**a*(1 - x)**b, (x, 0, 1)) < oo; a > 0; b >= -1",
        "Sum(log(t)/t, (t, 1, n)) <= log(n)**2/2 + 1/10; n >= 1 | n",
        "Sum(Max(t, 5 - t), (t, 1, n)) <= Integral(Max(t, 5 - t), (t, 1, n + 1)); n >= 1 | n",
        "Sum((t - 3)*log(t + 1), (t, 1, n)) <= n*(n - 5)/2*log(n + 1) - 1; n >= 1 | n",
        "1/kl(p, q) > 0; 0 < p <= q < 1",
        "a*x + b/sqrt(x) >= 3*(a*b**2/4)**((1 - 1e-9)/3); a > 0; b > 0; x > 0",
        "Limit(1, x, 1/0) == 1",
        "Limit(1/x, x, oo*(y/y)) == 0",
        "Integral(exp(-x), (x, 0, oo + 0*log(y))) == 1",
        "y >= 0; y == Integral(exp(-x), (x, oo, 0))",
        "Sum(t, (t, 1, n)) >= n*i; n >= 1 | n",
        "Integral(x, (x, 0, 1)) >= u",
        "Sum(i/i, (t, 1, n)) == n; n >= 1 | n",
        "Integral(u/u, (x, 0, 1)) == 1",
        "Sum(t - 1, (t, 1, n)) >= (n - 1)**2/2; n >= 0 | n",
        "Max(2*(x**5 - x - 1)*exp(x), 1 + x - x**5) > 0",
        "Derivative(Derivative(y + sqrt(-x**2), y), x) == 0; x == 0",
        "Sum(1/n, (i, 0, n - 1)) == 1; n >= 0 | n",
        "Sum(1/(n - 1000), (i, 0, n - 1001)) > 0; n >= 1000 | n",
        "Sum(Sum(1/t, (s, 0, t - 1)), (t, 0, n)) == n + 1; n >= 0 | n",
        "(-1)**n > 0; (-1)**(n - 1) > 0; n >= 0 | n",
        "(-2)**n > 0; (-2)**(n - 1) > 0; n >= 0 | n",
    ],
)
def test_traps_are_not_proved(text, blind):
    assert not prove(problem(text), 60).steps


def test_a_power_of_zero_in_a_failed_step_is_not_blamed_on_the_input(blind):
    assert not prove(problem("Sum(x**k, (k, 0, oo)) == 0; x == 0"), 150).steps


def test_a_proof_names_its_lemma():
    steps = prove(problem("factorial(n) >= (n/E)**n; n >= 1 | n")).steps
    assert any("Stirling" in step.text for step in steps)


def test_the_same_claim_gets_the_same_proof_whatever_came_before():
    claim = problem("kl(p, q) >= 2*(p - q)**2; 0 < p < 1; 0 < q < 1")
    first = prove(claim)
    prove(problem("log(1 + x) >= x - x**2; x >= -1/2"))
    assert first.steps
    assert prove(claim) == first


def test_a_trimmed_proof_uses_only_the_hypotheses_that_it_needs():
    prover = ScalarProver()
    claim = read_problem("log(T)*x >= 0", ["T >= 1", "x >= y", "y > 0", "x < 7", "z > 1"])
    assert prover.trimmed(claim, prover.prove(claim)).used == claim.given[:3]


def test_a_small_goal_may_take_its_definedness_for_granted():
    claim = read_problem("log(x*x) - log(x) <= x")
    assert not ScalarProver().prove(claim).steps
    assert ScalarProver().prove(claim, where_defined=True).steps
    assert not ScalarProver().prove(read_problem("x/x <= x"), where_defined=True).steps


@pytest.mark.parametrize(
    ("text", "technique"),
    [
        ("q <= p + sqrt(2*p*c) + 2*c; 0 <= p <= 1; 0 < q < 1; kl(p, q) <= c", "classical lemma"),
        ("Abs(p - q) <= sqrt(1 - exp(-kl(p, q))); 0 < p < 1; 0 < q < 1", "classical lemma"),
        ("x**a <= y**a; 0 <= x <= y; a >= 0", "cases"),
        ("sqrt(log(1 + x*y)) <= sqrt(log(1 + x) + log(1 + y)); x >= 0; y >= 0", "monotone map"),
        ("Sum(2**j*y*exp(-2**j*y), (j, 0, J - 1)) <= 2; y > 0; J >= 0 | J", "peeling"),
        ("Sum(binomial(n, j), (j, 0, d)) <= (E*n/d)**d; 1 <= d <= n | n d", "Chernoff"),
        ("Integral(sqrt(log(1 + 2*b/s)), (s, 0, b)) <= 2*b; b > 0", "change of variable"),
        ("Sum(1/(k**2*(k + 1)), (k, 1, oo)) == pi**2/6 - 1", "partial fractions"),
        ("Sum(1/((4*k + 1)*(4*k + 3)), (k, 0, oo)) == pi/8", "partial fractions"),
        ("Sum(1/((3*k + 1)*(3*k + 2)), (k, 0, oo)) == pi/(3*sqrt(3))", "partial fractions"),
        ("x <= Max(1, 2*a*log(a) + 2*b); x > 0; a >= 0.1; x <= a*log(x) + b", "contraposition"),
        ("Sum(x**k/k, (k, 1, oo)) == -log(1 - x); 0 < x < 1", "closed sum"),
        ("Sum(Piecewise((0, k == j), (1/k**2, True)), (k, 1, n)) <= 2 - 1/j**2; 1 <= j <= n | j n", "cases"),
        ("Sum(Piecewise((1, 2*t <= u), (1/t**2, True)), (t, 1, n)) <= u/2 + 2; u > 0; n >= 1 | n", "cases"),
    ],
)
def test_lemmas_of_appendices(text, technique):
    assert technique in prove(problem(text)).method


@pytest.mark.parametrize("row", [row for row in load("lemmas") if not row.truth], ids=str)
def test_false_lemmas_are_not_proved(row, blind):
    assert not prove(problem(str(row)), 40).steps


@pytest.mark.parametrize("row", [row for row in load("estimates") if "[" not in str(row)], ids=str)
def test_a_bound_in_place_of_a_part(row, request):
    if not row.truth:
        request.getfixturevalue("blind")
    assert bool(prove(problem(str(row)), 300 if row.truth else 20).steps) == row.truth


@pytest.mark.parametrize("claim", ["Sum(1, (t, 1, n)) == n", "Sum(1, (t, 1, n)) >= 0"])
def test_a_backward_sum_must_hold_under_both_conventions(claim, blind):
    assert not prove(problem(f"{claim} | n"), 60).steps


def test_weaker_bounds_on_one_variable_cost_nothing():
    assert prove(read_problem("x > 198", [f"x >= {least}" for least in range(200)])).effort < 5
