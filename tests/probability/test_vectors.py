"""Vectors and matrices: in the notation, in claim files and in LaTeX. numpy checks the witnesses."""

import re
from fractions import Fraction

import numpy as np
import pytest
from vector_steps import DEFINITE, FALSE, TRUE

from bandit_theory import check, review
from bandit_theory.checking import countermodels
from bandit_theory.checking.hypotheses import read_step
from bandit_theory.checking.relevance import opened
from bandit_theory.probability.models.evidence import DEEP_WORK
from bandit_theory.probability.vectors.prover import prove


def array(text):
    rows = [[float(Fraction(entry)) for entry in row.split(",")] for row in re.findall(r"\(([^()]+)\)", text)]
    return np.array(rows if len(rows) > 1 else rows[0])


def reviewed(tmp_path, text):
    (tmp_path / "paper.tex").write_text(text, encoding="utf-8")
    return review(tmp_path / "paper.tex", jobs=1).findings


@pytest.mark.parametrize("row", TRUE, ids=lambda row: row[0][:60])
def test_proves(row):
    assert prove(*read_step(row[0], row[1:])).steps


@pytest.mark.parametrize("row", FALSE, ids=lambda row: row[0][:60])
def test_refutes(row):
    step, context = read_step(row[0], row[1:])
    found = countermodels.tested(*opened(step, context.entries), DEEP_WORK, True).counterexample
    assert found and not found.doubts


@pytest.mark.parametrize("row", FALSE[:-4], ids=lambda row: row[0][:60])
def test_never_treats_a_vector_or_a_matrix_as_a_number(row):
    assert not prove(*read_step(row[0], row[1:])).steps


def test_a_witness_is_an_exact_instance():
    found = check("inner(x, y) <= norm(x, V)*norm(y, V)", given=DEFINITE)
    x, y, weight = (array(found.witness[name]) for name in "xyV")
    assert (weight == weight.T).all() and np.linalg.eigvalsh(weight).min() > 0
    right = np.sqrt((x @ weight @ x) * (y @ weight @ y))
    assert x @ y > right
    assert float(Fraction(found.values["right"])) == pytest.approx(right)
    assert "V**(-1) in place of V" in found.repairs[0].text


def test_an_inverse_needs_a_definite_matrix():
    assert check("inner(x, A**-1*x) <= inner(x, A**-1*x) + 1", given=["matrix(A, d)"]).verdict != "proved"


def test_a_norm_makes_only_its_own_weight_definite():
    given = ["vector(x, d)", "matrix(V[t], d)", "t >= 1"]
    assert not prove(*read_step("det(V[0]) + norm(x, V[t]**-1) > 0", given)).steps


def test_names_the_lemma_that_it_used():
    found = check("inner(x, y) <= norm(x, V)*norm(y, V**-1)", given=DEFINITE)
    assert any(one.kind == "lemma" and "Cauchy-Schwarz" in one.text for one in found.rests_on)


def test_in_a_claim_file(cli, tmp_path):
    claims = [("dual", "V**-1"), ("same", "V")]
    text = """[[claim]]
id = "{}"
statement = "inner(x, y) <= norm(x, V)*norm(y, {})"
given = ["definite(V, 0)"]
"""
    (tmp_path / "claims.toml").write_text("".join(text.format(*claim) for claim in claims))
    result = cli("verify", "claims.toml", "--format", "json", "--jobs", "1")
    assert result.status == 1
    assert re.findall(r'"verdict": "(\w+)"', result.out) == ["proved", "refuted"]


@pytest.mark.parametrize(("weight", "verdict"), [("V^{-1}", "proved"), ("V", "refuted")])
def test_in_latex(weight, verdict):
    statement = rf"\langle x, y \rangle \le \|x\|_V \|y\|_{{{weight}}}"
    assert check(statement, given=[r"x, y \in \mathbb{R}^d", r"V \succ 0"], latex=True).verdict == verdict


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [(r"\|x\|^2 \ge x_1^2", "supported"), (r"\|x\|^2 \le x_1^2", "refuted")],
)
def test_the_components_of_a_vector_are_not_free(statement, verdict):
    given = [r"x \in \mathbb{R}^d"]
    assert check(statement, given=given, latex=True).verdict == verdict


def test_review_proves_the_elliptical_potential_lemma(tmp_path):
    text = r"""\begin{lemma} Let $x_1, \dots, x_n \in \mathbb{R}^d$ with $\|x_t\|_2 \le L$, let $\lambda > 0$
    and $V_t = \lambda I + \sum_{s=1}^t x_s x_s^\top$. Then
    \[ \sum_{t=1}^n \min\{1, \|x_t\|_{V_{t-1}^{-1}}^2\} \le 2 \log\frac{\det V_n}{\det(\lambda I)}
    \le 2 d \log\left(1 + \frac{n L^2}{d\lambda}\right). \] \end{lemma}"""
    assert [step.verdict for step in reviewed(tmp_path, text)] == ["proved", "proved"]


def test_review_keeps_whole_what_it_cannot_take_apart(tmp_path):
    text = r"""\begin{proof} Let $w, u, g \in \mathbb{R}^d$ and $\eta > 0$. Then
    \[ \langle \nabla f(w), w - u \rangle = \langle \nabla f(w), w \rangle - \langle \nabla f(w), u \rangle \]
    and \[ \|g\|_* \|u\| \le \frac{\eta}{2} \|g\|_*^2 + \frac{1}{2\eta} \|u\|^2 \]
    and \[ \|g + u\|_* \le \|g\|_* + \|u\|_*. \] \end{proof}"""
    steps = reviewed(tmp_path, text)
    assert [step.verdict for step in steps] == ["proved", "proved", "supported"]
    assert not any(step.suspect for step in steps)


def test_a_transposed_gradient_is_a_vector(tmp_path):
    text = r"""\begin{proof} Let $w, u \in \mathbb{R}^d$ and $R(u) \ge 0$. Then
    \[ \nabla R(w)^\top (w - u) - R(u) \le \|\nabla R(w)\| \|w - u\|. \] \end{proof}"""
    assert reviewed(tmp_path, text)[-1].verdict == "proved"
