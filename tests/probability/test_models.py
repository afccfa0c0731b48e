"""Finite models, without the prover. Each witness is worked out again here, by hand."""

import math
from fractions import Fraction

import proof_steps
import pytest
import vector_steps

from bandit_theory.checking import countermodels
from bandit_theory.checking.hypotheses import read_step
from bandit_theory.checking.relevance import opened
from bandit_theory.notation.parser import parse_relations
from bandit_theory.notation.text import to_text
from bandit_theory.probability.models.edits import edits_of
from bandit_theory.probability.models.evidence import DEEP_WORK, QUICK_WORK


def put_to_test(statement, *given, work=QUICK_WORK):
    step, context = read_step(statement, given)
    return countermodels.tested(*opened(step, context.entries), work)


class Space:
    """A witness as a list of outcomes, each with its chance and the value of every symbol."""

    def __init__(self, witness):
        columns = {
            name: [_value(part) for part in text.strip("[]").split(",")] for name, text in witness.items()
        }
        self.chances = columns.pop("chances", [1])
        assert sum(self.chances) == 1 and min(self.chances) > 0
        self.outcomes = [
            {name: values[place if len(values) > 1 else 0] for name, values in columns.items()}
            for place in range(len(self.chances))
        ]

    def __getitem__(self, name):
        (value,) = {outcome[name] for outcome in self.outcomes}
        return value

    def mean(self, function):
        return sum(chance * function(at) for chance, at in zip(self.chances, self.outcomes, strict=True))

    def surely(self, event):
        return all(map(event, self.outcomes))


def _value(text):
    return {"True": 1, "False": 0}[text.strip()] if text.strip().isalpha() else Fraction(text.strip())


def up_to(count):
    return range(1, int(count) + 1)


# Each with: the hypotheses hold in the space, and the step does not.
BROKEN = [
    (
        ("E[X*Y] == E[X]*E[Y]",),
        lambda s: s.mean(lambda w: w["X"] * w["Y"]) != s.mean(lambda w: w["X"]) * s.mean(lambda w: w["Y"]),
    ),
    (
        ("P(X >= a) <= E[X]/a", "a > 0"),
        lambda s: s["a"] > 0 and s.mean(lambda w: w["X"] >= s["a"]) > s.mean(lambda w: w["X"]) / s["a"],
    ),
    (
        ("P(A | G) <= P(A)", "event(G)"),
        lambda s: s.mean(lambda w: w["A"] * w["G"]) > s.mean(lambda w: w["A"]) * s.mean(lambda w: w["G"]),
    ),
    (
        ("P(A or B) <= p", "P(A) <= p", "P(B) <= p"),
        lambda s: (
            max(s.mean(lambda w: w["A"]), s.mean(lambda w: w["B"]))
            <= s["p"]
            < s.mean(lambda w: w["A"] or w["B"])
        ),
    ),
    (
        ("E[N] <= u + P(not G)", "G implies N <= u", "0 <= N <= n", "u >= 0"),
        lambda s: (
            s.surely(lambda w: 0 <= w["N"] <= s["n"] and (not w["G"] or w["N"] <= s["u"]))
            and 0 <= s["u"] < s.mean(lambda w: w["N"] - (not w["G"]))
        ),
    ),
    (
        ("Sum(x[t], (t, 1, n))**2 <= Sum(x[t]**2, (t, 1, n))", "x[t] > 0"),
        lambda s: (
            min(s[f"x[{t}]"] for t in up_to(s["n"])) > 0
            and sum(s[f"x[{t}]"] for t in up_to(s["n"])) ** 2 > sum(s[f"x[{t}]"] ** 2 for t in up_to(s["n"]))
        ),
    ),
    (
        ("Sum(gamma**t, (t, h, oo)) <= gamma**(h + 1)/(1 - gamma)", "0 < gamma < 1"),
        lambda s: 0 < s["gamma"] < 1,
    ),
]


@pytest.mark.parametrize(("row", "is_counterexample"), BROKEN, ids=[row[0] for row, _ in BROKEN])
def test_a_witness_meets_the_hypotheses_and_breaks_the_step(row, is_counterexample):
    found = put_to_test(*row).counterexample
    assert not found.doubts
    assert is_counterexample(Space(found.witness))


def test_a_normal_tail_has_its_true_value():
    found = put_to_test("P(X >= u) <= exp(-u**2)/4", "X ~ Normal(0, 1)", "u > 0").counterexample
    tail = math.erfc(Fraction(found.witness["u"]) / math.sqrt(2)) / 2
    assert float(found.left) == pytest.approx(tail, rel=1e-8)


@pytest.mark.parametrize(
    "row",
    [
        ("E[X[J]] <= c", "ForAll(E[X[j]] <= c for j)"),
        ("E[Sum(X[s], (s, 1, N))] == Sum(E[X[s]], (s, 1, N))",),
        ("P(X >= Y) <= E[X]/Y", "X >= 0", "Y > 0"),
        ("E[X[s]*X[t]] == E[X[s]]*E[X[t]]", "independent(X[t])"),
        ("E[Max(X[a], (a, 1, K))] <= Max(E[X[a]], (a, 1, K))", "K >= 1"),
        (f"P({proof_steps.MEAN} - mu >= eps) <= exp(-2*n*eps**2)", *proof_steps.BOUNDED[1:]),
    ],
    ids=lambda row: row[0][:50],
)
def test_breaks_what_needs_independence_or_a_fixed_index(row):
    assert not put_to_test(*row, work=DEEP_WORK).counterexample.doubts


@pytest.mark.parametrize("row", [*proof_steps.TRUE, *vector_steps.TRUE], ids=lambda row: row[0][:50])
def test_never_breaks_a_true_step(row):
    found = put_to_test(*row, work=12_000).counterexample
    assert found is None or found.doubts


@pytest.mark.parametrize(
    "row",
    [
        ("Exists(y**2 == x[1] for y)", "x[t] > 0"),
        ("Exists(x[t] <= 1/1000, (t, 1, oo))", "x[t] <= 1/t"),
        ("Exists(x[t] <= t for t)", "x[t] <= 100"),
        ("Exists(x[1] <= n for n if n in Integers and n >= 1)",),
    ],
)
def test_a_witness_that_was_not_sampled_may_still_exist(row):
    assert put_to_test(*row, work=12_000).counterexample is None


@pytest.mark.parametrize(
    "row",
    [
        ("x[1] <= 0", "ForAll(x[1] <= 1/n for n if n >= 1 and n in Integers)"),
        ("x[n] <= 0", "x[t] <= x[t + 1]/2", "x[t] <= 1"),
        ("x[1] == 0", "x[t + 1] == 2*x[t]", "Abs(x[t]) <= 1000"),
        ("c + 0*x[1] <= 0", "c <= x[t]", "x[t] <= 1/t"),
    ],
)
def test_a_few_terms_that_cannot_be_continued_refute_nothing(row):
    found = put_to_test(*row).counterexample
    assert found is None or found.doubts


@pytest.mark.parametrize(
    "row",
    [
        ("x[2] >= x[1]", "x[t + 1] <= x[t]", "0 < x[t] <= 1"),
        ("x[2] <= x[1]", "x[t] < x[t + 1]", "x[t] > 0"),
        ("x[2] <= 1/4", "0 < x[t] <= 1/t"),
        ("x[3] <= x[1]/8", "x[t + 1] == x[t]/2", "x[t] > 0"),
    ],
)
def test_a_few_terms_that_can_be_continued_refute(row):
    assert not put_to_test(*row).counterexample.doubts


@pytest.mark.parametrize(
    "row",
    [
        ("E[M[N]] == E[M[0]]", "martingale(M[t])", "N >= 1", "N in Integers"),
        ("E[X*Y | Z] == E[X | Z]*E[Y | Z]", "independent(X, Y)", "random(Z)"),
        ("E[X[t]*X[t + 1]] == E[X[t]]*E[X[t + 1]]", "independent(X[t], Y[t])"),
        ("P(X[n] >= 1) <= exp(-1/2)", "X[1] ~ Normal(0, 1)"),
        ("P(X - Y >= u) <= exp(-u**2/4)", "X ~ Normal(0, 1)", "Y ~ Normal(0, 1)", "u > 0"),
        ("E[1/X] < oo", "X > 0"),
        ("Inf(x[t] for t if t >= 1) > 0", "x[t] > 0"),
        ("Product(x[t], (t, 1, oo)) > 0", "0 < x[t] < 1"),
    ],
    ids=lambda row: row[0],
)
def test_a_false_step_that_these_models_cannot_break_is_not_tested(row):
    assert not put_to_test(*row, work=12_000).could_fail


def test_contradictory_hypotheses_have_no_model():
    found = put_to_test("E[X] <= 0", "X >= 1", "E[X] <= 1/2", work=12_000)
    assert (found.counterexample, found.models, found.could_fail) == (None, 0, False)


def test_a_side_that_stays_at_zero_is_no_test():
    assert not put_to_test("P(X > 1) <= u", "X <= 1", "u > 0", work=12_000).could_fail
    assert put_to_test("P(X > 1) <= E[X]", "X >= 0", work=12_000).could_fail


def test_a_step_always_gets_the_same_witness():
    assert put_to_test("E[X**2] <= E[X]**2") == put_to_test("E[X**2] <= E[X]**2")


def test_a_bound_on_a_probability_is_not_mended_by_striking_out_its_one():
    (link,) = parse_relations("p >= 1 - d")
    fixes = [to_text(edit.result) for edit in edits_of(link, ())]
    assert "p >= 2 - d" in fixes
    assert "p >= 0 - d" not in fixes


@pytest.mark.parametrize(
    ("statement", "offered", "withheld"),
    [
        ("r*x == Indicator(C)", "r*x == x*Indicator(C)", "r*x == C*Indicator(C)"),
        ("Indicator(N == s + 1) <= x", "Indicator(N == s + 2) <= x", "Indicator(2*N == s + 1) <= x"),
        ("P(A and B) <= P(A and B and C)", "P(A and B) >= P(A and B and C)", "P(A and B) <= P(A or B or C)"),
        ("x + q*T <= x + T/m", "x + q*T <= x + T*m", "x + q*T <= x + T"),
        ("x + q*T <= x + T/m", "x + q*T <= T*(x + T/m)", "x + q*T <= m*(x + T/m)"),
        ("x - y > 0", "x + y > 0", "(x - y)**2 > 0"),
        ("P(A) <= P(A and B)", "P(A) <= P(A or B)", "P(A) <= B*P(A and B)"),
    ],
)
def test_no_slip_is_blamed_that_nobody_makes(statement, offered, withheld):
    fixes = [to_text(edit.result) for edit in edits_of(read_step(statement, ())[0], ())]
    assert offered in fixes
    assert withheld not in fixes
