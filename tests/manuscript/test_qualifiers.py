"""Words that limit a claim, or give a symbol another meaning than usual. Only the reading is tested."""

import pytest

from bandit_theory.manuscripts.manuscript import read_manuscript
from bandit_theory.manuscripts.premises import text_of

SUM = r"\sum_{t=1}^T x_t \le 2 \sum_{t=1}^T y_t"


@pytest.fixture
def last(write):
    def step(text, claim):
        source = write(rf"\begin{{proof}} {text} Therefore \[ {claim}. \] \end{{proof}}")
        return read_manuscript(source, every_step=True).claims[-1]

    return step


@pytest.fixture
def sure(last):
    return lambda *parts: [
        text_of(one.entry.content) for one in last(*parts).versions[0].known if one.is_sure
    ]


@pytest.mark.parametrize(
    ("words", "is_of_all"),
    [
        ("for all $t$", True),
        ("for every round $t$", True),
        ("almost surely", True),
        ("for odd $t$", False),
        ("for many $t$", False),
        ("for exactly one round $t$", False),
        ("for a constant fraction of the rounds", False),
    ],
)
def test_a_claim_for_some_rounds_is_not_summed_over_all(sure, words, is_of_all):
    known = sure(rf"We have $x_t \le 2y_t$ {words}.", SUM)
    assert any(one.startswith("ForAll(x_t <= 2*y_t") for one in known) == is_of_all


@pytest.mark.parametrize(
    ("margin", "is_of_all"),
    [
        (r"\forall t", True),
        (r"\text{a.s.}", True),
        (r"\text{(by convexity)}", True),
        (r"\text{as } t \to \infty", False),
        (r"\text{i.o.}", False),
        (r"\text{in the exploration phase}", False),
        (r"\text{whenever the test passes}", False),
    ],
)
def test_a_margin_limits_the_rounds(sure, margin, is_of_all):
    known = sure(rf"We have \[ x_t \le 2y_t \quad {margin}. \]", SUM)
    assert any(one.startswith("ForAll(x_t <= 2*y_t") for one in known) == is_of_all


@pytest.mark.parametrize(
    ("text", "is_sure"),
    [
        (r"We have \[ X \le 1 \quad \text{almost surely}. \]", True),
        (r"We have \[ X \le 1 \quad \text{w.p. } 1 - \delta. \]", False),
        (r"We have \[ X \le 1 \quad \text{on } G. \]", False),
        (r"With constant probability, we have $X \le 1$.", False),
        (r"With confidence $1 - \delta$, we have $X \le 1$.", False),
    ],
)
def test_what_holds_for_some_outcomes_bounds_no_expectation(sure, text, is_sure):
    assert ("X <= 1" in sure(text, r"\mathbb{E}[X] \le 1")) == is_sure


@pytest.mark.parametrize(
    ("text", "is_meant"),
    [
        (r"Ignoring the negative term, we have $R \le 2y$.", True),
        (r"Ignoring logarithmic terms, we have $R \le 2y$.", False),
        (r"To first order, we have $R \le 2y$.", False),
        (r"We have $R \le 2y$ stochastically.", False),
        (r"We have \[ R \le 2y \quad \text{in expectation}. \]", False),
        (r"We have \[ R \overset{?}{\le} 2y. \]", False),
    ],
)
def test_a_relation_that_is_not_meant_as_written_is_no_fact(sure, text, is_meant):
    assert ("R <= 2*y" in sure(text, r"2R \le 4y")) == is_meant


@pytest.mark.parametrize(
    ("text", "claim", "convention", "stands"),
    [
        ("Let $m$ be the batch size.", r"m \le m^2", "m >= 1", True),
        ("Let $m$ be the mean of the arm.", r"m \le m^2", "m >= 1", False),
        ("Let $d$ denote the near-optimality dimension.", r"d \le d^2", "d >= 1", False),
        (r"Let $\gamma$ be the discount factor.", r"\gamma^2 \le \gamma", "gamma < 1", True),
        (r"Let $\gamma$ be the maximal information gain.", r"\gamma^2 \le \gamma", "gamma < 1", False),
        (r"Let $\rho$ be the radius of the ball.", r"\rho \le 2\rho", "rho > 0", True),
        (r"Let $\rho$ be the correlation of the rewards.", r"\rho \le 2\rho", "rho > 0", False),
        (r"Let $|\lambda| \le 1$.", r"\lambda \le 2\lambda", "lambda > 0", False),
        (r"Let $\lambda \ne 0$.", r"\lambda \le 2\lambda", "lambda > 0", False),
        (r"Let $\eta$ be the learning rate.", r"\mathbb{E}[\eta X] \le 1", "eta is not random", True),
        (r"Let $\eta$ be chosen adaptively.", r"\mathbb{E}[\eta X] \le 1", "eta is not random", False),
        (
            "Let $n$ be the number of pulls of the best arm.",
            r"\mathbb{E}[nX] \le 1",
            "n is not random",
            False,
        ),
    ],
)
def test_a_convention_gives_way_to_a_description(sure, text, claim, convention, stands):
    assert (convention in sure(text, claim)) == stands


@pytest.mark.parametrize(
    ("text", "claim", "is_read"),
    [
        ("Logarithms are to base $e$.", r"\log 4 \le 2", True),
        (r"Here $\log_2$ is the logarithm in base $2$.", r"\log 4 \le 2", True),
        ("Logarithms are in base $2$.", r"\log 4 = 2", False),
        (r"Here $\log$ denotes the binary logarithm.", r"\log 4 = 2", False),
        ("We measure entropy in bits.", r"\log 4 = 2", False),
        ("Write $[x]$ for the integer part of $x$.", "[5/2] = 2", False),
        ("Write $[x]$ for the integer part of $x$.", r"\mathbb{E}[X] \le 2", True),
        (r"Let $\|\cdot\|$ be any norm.", r"\langle x, y \rangle \le \|x\| \|y\|", False),
        (r"Let $\|\cdot\|$ be any norm.", r"\|x + y\| \le \|x\| + \|y\|", True),
    ],
)
def test_notation_with_a_meaning_of_its_own_is_left_unread(last, text, claim, is_read):
    assert hasattr(last(text, claim), "versions") == is_read


def test_a_maximum_does_not_cover_a_term_that_would_cancel_it(last):
    step = last("", r"\max_a \mu_a - \mu_a \le 0")
    assert (step.statement, len(step.versions)) == ("Max(mu_a for a) - mu_a <= 0", 1)


@pytest.mark.parametrize(("text", "read"), [(r"Take any $e \in M$.", "e <= 3"), ("", "E <= 3")])
def test_an_element_called_e_is_not_eulers_number(write, text, read):
    paper = write(rf"\section{{A}} {text} \section{{B}} We have \[ e \le 3 \le e^2. \]")
    first, second = read_manuscript(paper, every_step=True).claims
    assert (first.statement, second.statement) == (read, "3 <= exp(2)")
