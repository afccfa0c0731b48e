import math
import pickle
import random
import subprocess
import sys
from fractions import Fraction

import pytest
from flint import ctx

from bandit_theory.functions import FUNCTIONS
from bandit_theory.notation.parser import parse_expression
from bandit_theory.notation.problem import read_problem
from bandit_theory.notation.text import to_text
from bandit_theory.refuting.certifier import certify
from bandit_theory.refuting.repairs import suggest_repairs
from bandit_theory.refuting.search import admissible_point, deep_search, quick_search


def problem(text):
    claim, given, integers = (*text.split("|"), "", "")[:3]
    return read_problem(claim, [each for each in given.split(";") if each.strip()], integers)


def refutation(text):
    return quick_search(problem(text)).refutation or deep_search(problem(text)).refutation


@pytest.mark.parametrize(
    ("claim", "witness"),
    [
        ("sqrt(x**2) == x", {"x": "-1"}),
        ("log(T)**2 <= sqrt(T) | T >= 5503 | T", {"T": "5503"}),
        ("3*log(log(T)) <= 12 | T >= 3", {"T": "10**24"}),
        ("log(log(T)) <= 7 | T >= 3", {"T": "10**477"}),
        ("-p*log(p) <= 27*p | 0 < p < 1", {"p": "1/10**12"}),
        ("log(x) < x/E | x > 0", {"x": "E"}),
        ("x + 2/x > 2*sqrt(2) | x > 0", {"x": "sqrt(2)"}),
        ("exp(x) - 3*x > 3 - 3*log(3)", {"x": "log(3)"}),
        ("(n - 1234567)**2 > 0 | | n", {"n": "1234567"}),
        ("k**k*(1 - k)**(1 - k) > 1/2 | k == 1/(2*tau); tau > 1/2", {"k": "1/2", "tau": "1"}),
        ("x <= 0.567 | x*exp(x) == 1", {"x": "LambertW(1)"}),
        ("x*y*z <= 0.037037 | x + y + z == 1; x > 0; y > 0; z > 0", dict.fromkeys("xyz", "1/3")),
        ("Sum(1/t, (t, 1, n)) <= log(n) + 0.9", {"n": "1"}),
        ("Sum(1/t**2, (t, 1, oo)) < pi**2/6", {}),
    ],
)
def test_the_simplest_witness(claim, witness):
    assert refutation(claim).witness == witness


@pytest.mark.parametrize(
    "claim",
    [
        "kl(p, q) >= 2.000001*(p - q)**2 | 0 < p < 1; 0 < q < 1",
        "log(1 - p + p*exp(lam)) - lam*p <= lam**2/8.0001 | 0 <= p <= 1",
        "kl(d, 1 - d) >= log(1/(2.382467*d)) | 0 < d < 1",
        "t >= a*log(t) | a > 0; t >= a; t >= 1.5819*a*log(a)",
        "x <= 1.999*a + b**2 | x >= 0; a >= 0; b >= 0; x <= a + b*sqrt(x)",
        "log(K)/eta + eta*T*K/2 > sqrt(2*T*K*log(K)) | K >= 2; T >= 1; eta > 0 | K T",
        "x + y < sqrt(2) | x**2 + y**2 <= 1",
        "2**ceiling(log(T)/log(2)) <= 1.999*T | T >= 1 | T",
        "1 - exp(-x) >= 1 | x >= 1000",
        "Sum(1/t**2, (t, 1, n)) <= 1.644934066848 | n >= 1 | n",
        "Integral(exp(-x**2/2), (x, a, oo)) <= 0.9999*exp(-a**2/2)/a | a > 0",
        "Derivative(Derivative(x**2*y**2, x), y) == 2*x*y",
        "Derivative(Integral(exp(-t**2), (t, 0, x)), x) == exp(-x)",
        "Limit(1/T, T, oo) == oo",
    ],
)
def test_the_printed_witness_refutes_when_read_back(claim):
    found = refutation(claim)
    assert not found.undefined
    assert certify(problem(claim), {name: parse_expression(text) for name, text in found.witness.items()})
    assert (found.left == found.right) == ("exactly equal" in found.reason)


@pytest.mark.parametrize(
    ("claim", "reason", "missing"),
    [
        ("log(a*b) == log(a) + log(b) | a*b > 0", "logarithm", "a > 0"),
        ("1/(x**2 - 2)**2 > 0", "divides by zero", "(x**2 - 2)**2 != 0"),
        ("sqrt(x - 2.71829*log(x)) >= 0 | x > 0", "square root", "x - 2.71829*log(x) >= 0"),
        ("Sum(t**(-a), (t, 1, oo)) >= 1 | a >= 1", "diverges", None),
        ("Sum(1/t, (t, 1, n)) >= log(n + 1)", "logarithm", "n + 1 > 0"),
        ("Sum(1/t, (t, 1, oo)) < oo", "diverges", None),
        ("kl(p, 0) < oo | 0 <= p <= 1", "is infinite", None),
        ("Derivative(Abs(x), x) <= 1", "does not exist", None),
    ],
)
def test_an_undefined_side(claim, reason, missing):
    found = refutation(claim)
    assert found.undefined
    assert reason in found.reason
    assert (found.missing and to_text(found.missing)) == missing


@pytest.mark.parametrize(
    ("claim", "left", "right"),
    [
        ("exp(1) <= 1/3", "2.718281828", "0.3333333333"),
        ("1 + 1e-12 <= 1", "1.000000000001", "1"),
        ("log(6) - log(2) - log(3) >= 1", "0", "1"),
        ("Max(log(8)/log(2), 3) > 3", "3", "3"),
    ],
)
def test_the_sides_are_correctly_rounded(claim, left, right):
    found = refutation(claim)
    assert (found.left, found.right) == (left, right)


def test_a_side_with_no_certain_digit_is_given_as_a_range():
    _, low, _, high = refutation("log(1 + exp(-200)) >= 1").left.split()
    assert float(low) < math.exp(-200) < float(high) < 1


def test_special_functions_in_a_sum_or_integral_are_not_evaluated_to_thousands_of_bits(monkeypatch):
    precisions, zeta = set(), FUNCTIONS["zeta"].ball
    monkeypatch.setitem(vars(FUNCTIONS["zeta"]), "ball", lambda s: precisions.add(ctx.prec) or zeta(s))
    assert deep_search(problem("Integral(zeta(x + 2), (x, 0, a)) <= 2*a | a >= 0")).refutation is None
    assert max(precisions) <= 400


def test_a_witness_with_both_sides_defined_is_preferred():
    assert not refutation("log(x) <= 50").undefined


def test_the_failing_link_of_a_chain():
    assert refutation("x/(1 + x) <= log(1 + x) <= x - x**2/2 | x >= 0").link == 1


@pytest.mark.parametrize(
    "claim",
    [
        "1 - exp(-x) < 1",
        "log(x) <= x/E | x > 0",
        "log(x) < x/E | x > E",
        "floor(log(2**n)/log(2)) == n | n >= 0 | n",
        "LambertW(x) >= -1 | x >= -1/E",
        "x > 0 | log(x) < 5",
        "x < 0 | x > 1; x < 1",
        "x < oo",
        "Integral(exp(-x**2), (x, 0, a)) <= a | a >= 0",
        "Sum(1/t**2, (t, 1, n)) < pi**2/6 | n >= 1 | n",
        "Sum(1, (t, 1, n)) == n",
        "Sum(1/t, (t, 1, oo)) == oo",
        "Limit(x*log(x), x, 0) == 0",
        # An infinite sum inside another operator.
        "Derivative(Sum(x**k, (k, 0, oo)), x) == 1/(1 - x)**2 | 0 < x < 1",
        "Integral(Sum(x**k, (k, 0, oo)), (x, 0, 1/2)) == log(2)",
        "Sum(Sum(t/2**s, (s, 1, oo)), (t, 1, 300)) == 45150",
        "Sum(Derivative(Derivative(t*x**2*y**2, x), y), (t, 1, 300)) == 180600 | x == 1; y == 1",
        # A side that may fairly be called infinite.
        "kl(p, q) <= oo | 0 <= p <= 1; 0 <= q <= 1",
        "log(0) == -oo",
        # sympy gets these signs and whole parts wrong.
        "floor(tanh(x)) < 1 | x >= 1000",
        "ceiling(cosh(exp(-2000))) > 1",
        "Abs(log(erf(60))) > log(erf(60))",
        "sqrt(log(erf(60))**2) > log(erf(60))",
    ],
)
def test_true_claims_that_tempt_a_false_alarm(claim):
    assert quick_search(problem(claim)).refutation is None


def random_formula(chance, depth):
    """One that is defined for all real x and y."""
    if not depth:
        return chance.choice(["x", "y", "x", "1/3", "2", "pi"])
    shapes = ["{a} + {b}", "{a} - {b}", "{a}*{b}", "{a}/(1 + {b}**2)", "exp({a})", "log(1 + {a}**2)"]
    shapes += ["sqrt(Abs({a}))", "Min({a}, {b})", "floor({a})", "erfc({a})", "tanh({a})", "LambertW({a}**2)"]
    a, b = (f"({random_formula(chance, chance.randrange(depth))})" for _ in range(2))
    return chance.choice(shapes).format(a=a, b=b)


TRUE_FOR_ALL = ["exp(F) >= 1 + F", "F**2 + G**2 >= 2*F*G", "log(exp(F)) == F", "F < floor(F) + 1"]
TRUE_FOR_ALL += [
    "(F + G)**2 == F**2 + 2*F*G + G**2",
    "F <= G | exp(F) <= exp(G)",
    "exp(F) > 0",
    "F > G | F > G",
]


@pytest.mark.parametrize("template", TRUE_FOR_ALL)
def test_claims_true_by_construction_are_never_refuted(template):
    chance = random.Random(template)
    for _ in range(5):
        claim = template.replace("F", f"({random_formula(chance, 3)})").replace(
            "G", f"({random_formula(chance, 2)})"
        )
        assert quick_search(problem(claim)).refutation is None, claim


def test_claims_false_by_construction_are_refuted():
    chance = random.Random(1)
    for _ in range(10):
        x, y = (f"{chance.uniform(-5, 5):.4f}" for _ in range(2))
        assert refutation(f"(x - {x})**2 + 3*(y - x*{y})**2 >= 1e-9"), (x, y)


@pytest.mark.parametrize(
    ("claim", "point"),
    [
        ("x > 1 | x > 0", {"x": 0}),
        ("n > 1 | | n", {"n": Fraction(1, 2)}),
        ("x > 1 | log(x) < 5", {"x": -1}),
        ("x > y", {"x": 0}),
        ("x > 1", {"x": parse_expression("log(-1)")}),
        ("x > 3 | x >= E", {"x": Fraction("2.718281828459045235360287471352662497757247093699959574")}),
    ],
)
def test_a_point_that_is_not_admissible_is_no_witness(claim, point):
    assert certify(problem(claim), point) is None


def test_a_point_where_a_side_got_no_value_is_not_counted_as_tried():
    claim = problem("Derivative(Sum(x**k, (k, 0, oo)), x) == 1/(1 - x)**2 | 0 < x < 1")
    assert deep_search(claim).admissible == 0
    assert quick_search(problem("Sum(x**k, (k, 0, oo)) < oo | 0 < x < 1")).admissible > 0


def test_admissible_points():
    found = admissible_point(problem("m >= 0 | k == 1/(2*tau); tau == 1 | m"))
    assert found == {"m": "0", "k": "1/2", "tau": "1"}
    assert admissible_point(problem("x > 0 | x > 1; x**2 < 1")) is None
    assert quick_search(problem("x > 0 | x >= E; x <= E - 1e-100")).admissible == 0


def test_results_repeat_and_need_no_mathematics_library_to_be_read():
    claim = problem("kl(p, q) >= 2.000001*(p - q)**2 | 0 < p < 1; 0 < q < 1")
    assert quick_search(claim) == quick_search(claim)
    reader = "import pickle, sys; pickle.load(sys.stdin.buffer)\n"
    reader += "assert not {'flint', 'sympy'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", reader], input=pickle.dumps(quick_search(claim)), check=True)


@pytest.mark.parametrize(
    ("claim", "hint"),
    [
        ("log(x) < x/E | x > 0", "write <="),
        ("Integral(log(x), (x, 1, T)) == T*log(T) - T | T >= 1", "less the right is 1."),
        ("8*log(T)/Delta == 4*log(T)/Delta**2 | T > 1; Delta > 0", "is 2*Delta times the right"),
        ("exp(x) <= 1 + x + 0.718*x**2 | x <= 1", "Replace 0.718 by E - 2."),
        ("exp(x) <= 1 + x + x**2", "in (1.7932821, oo), and only there. Assume x <= 1.793."),
        ("2*sqrt(2*log(T)/n) <= d | T > 1; d > 0; n >= 4*log(T)/d**2", "Replace 4 by 8 in the hypothesis"),
        ("binomial(n, k) <= (n/k)**k | 1 <= k <= n | n k", "the other way round"),
        ("kl(p, q) >= (q - p)**2/(2*q) | 0 < p < 1; 0 < q < 1", "if also p <= q"),
        ("kl(p, q) < oo | 0 <= p <= 1; 0 < q <= 1", "Assume q < 1"),
    ],
)
def test_repairs(claim, hint):
    suggestions = suggest_repairs(problem(claim), refutation(claim))
    (match,) = [each for each in suggestions if hint in each.text]
    assert match.problem is not None


@pytest.mark.parametrize(
    "claim", ["x**2 <= x", "x**2 == x", "x*y <= x", "x*log(x)*(1 + x) <= log(x)*(1 + x)"]
)
def test_no_hint_merely_restates_the_left_side(claim):
    hints = [each.text for each in suggest_repairs(problem(claim), refutation(claim))]
    assert not any("The left side" in hint for hint in hints), hints


def test_no_constant_is_offered_where_none_would_do():
    claim = "-p*log(p) <= 20*p | 0 < p < 1"
    assert not any("constant" in each.text for each in suggest_repairs(problem(claim), refutation(claim)))


def test_a_rounded_parameter_is_not_drawn_only_where_nothing_is_rounded():
    claim = "floor((t - k)/m) - floor((s - k)/m) >= floor(w/K*(t - s))"
    assert refutation(f"{claim} | m == ceiling(K/w); 0 <= s < t; 1 <= k <= K; 0 < w < 1 | s t k K m")
