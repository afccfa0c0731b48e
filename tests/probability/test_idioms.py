"""Steps that fail as printed. Some are how authors use what they know, and their twins are slips."""

import pytest

from bandit_theory import review
from bandit_theory.checking.relevance import is_about_sets
from bandit_theory.manuscripts.manuscript import read_manuscript

STEPS = {
    r"\sum_{t=1}^T \Pr(A_t = k) \le \sum_{t=1}^T \Pr(A_t = k, U_k(t) \ge U_1(t))": False,
    r"\Delta - 2\sqrt{200\log(T)/n} \ge \sqrt{200\log(T)/n}": False,
    r"\langle w, x \rangle > 0": False,
    r"w(M \cap A) + w(M \setminus A) = w(M)": False,
    r"j \in (M \setminus A) \cup (A \setminus M)": False,
    r"(A \cup B) \cap (C \cup D) = \emptyset": False,
    r"\Pr(X > 1) \le \Pr(X > 1, G)": True,
    r"\mathbb{E}[Y \mathbf{1}\{R > b\}] \le \Pr(R > b)": False,
    r"\mathbb{E}[\mathbf{1}\{R > b\}] \le \Pr(R > b)/2": True,
}


@pytest.mark.parametrize(("step", "is_a_slip"), STEPS.items())
def test_only_a_slip_is_suspect(tmp_path, step, is_a_slip):
    paper = tmp_path / "paper.tex"
    paper.write_text(rf"\begin{{proof}} We have \[ {step}. \] \end{{proof}}")
    (finding,) = review(paper, jobs=1, timeout=2)
    assert finding.verdict == "undecided"
    assert finding.suspect == is_a_slip


CLEAN = (
    r"Let $r > 0$. Suppose that $|X_a - \mu_a| \le r$ for all $a \in [K]$. Fix $b \in [K]$ and $c \in [K]$."
)


@pytest.mark.parametrize(
    ("before", "step", "is_a_slip"),
    [
        (r"Let $l = \lceil 8 \log T \rceil$.", r"2 - \sqrt{\log(T)/m} \ge 2 - \sqrt{\log(T)/l}", False),
        (r"Let $l \ge m + 1$.", r"2 - \sqrt{\log(T)/m} \ge 2 - \sqrt{\log(T)/l}", True),
        (r"Then $z = 0$ and $z \le y$.", r"\sum_{i=1}^n x_i y = 0", False),
        ("", r"\sum_{i=1}^n (\Pr(X_i \ge c) + \Pr(Y_i \ge c)) \le \sum_{i=1}^n 2\exp(-mc^2)", False),
        (CLEAN, r"X_b - X_c \le \mu_b - \mu_c + r", True),
    ],
)
def test_a_fix_must_be_one_that_an_author_could_have_meant(tmp_path, before, step, is_a_slip):
    paper = tmp_path / "paper.tex"
    paper.write_text(rf"\begin{{proof}} {before} We have \[ {step}. \] \end{{proof}}")
    assert review(paper, jobs=1, timeout=3).findings[-1].suspect == is_a_slip


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (r"w(M \cap A) + w(M \setminus A) = w(M)", True),
        (r"(A \cup B) \cap (C \cup D) = \emptyset", True),
        (r"A \cup B \subseteq A \cap B", False),
        (r"\Pr(A \cap B) \le \Pr(A)", False),
    ],
)
def test_tells_a_step_on_sets_from_one_on_events(tmp_path, step, expected):
    paper = tmp_path / "paper.tex"
    paper.write_text(rf"\begin{{proof}} We have \[ {step}. \] \end{{proof}}")
    (claim,) = read_manuscript(paper, every_step=True).claims
    assert is_about_sets(claim.versions[0].statement) == expected
