"""Claims that a number exists, and claims that a point is the best one."""

import pytest

from bandit_theory import check, review


@pytest.mark.parametrize(
    ("verdict", "text"),
    [
        ("proved", "Exists(x**2 == 2 for x)"),
        ("proved", "Exists(a < x < b for x); a < b"),
        ("proved", "Exists(x**5 + x == a for x)"),
        ("proved", "Exists(kl(p, q) == c for q if p < q < 1); 0 < p < 1; c > 0"),
        ("proved", "Exists(a < 2**k <= 2*a for k if k in Integers); a >= 1"),
        (
            "proved",
            "Exists(V/g <= g**k <= V for k if k in Integers and 0 <= k <= log(W)/log(g)); g > 1; 1 <= V <= W",
        ),
        ("proved", "Exists(ForAll(log(x) <= C*sqrt(x) for x if x > 0) for C)"),
        ("proved", "Exists(ForAll(c*log(n)**2 <= n for n if n >= N) for N); c > 0"),
        ("proved", "Exists(x**2 - 2*a*x <= -a*Min(a, 1) for x if 0 <= x <= 1); a > 0"),
        ("refuted", "Exists(x**2 - 2*a*x <= -a**2 for x if 0 <= x <= 1); a > 0"),
        ("refuted", "Exists(a/x + x <= 2*sqrt(a) + c for x if 0 < x <= 1); a > 0; c >= 200"),
        ("refuted", "Exists(a < x < b for x); a <= b"),
        ("refuted", "Exists(x**2 == a for x); a > -1"),
        ("refuted", "Exists(1/x == 0 for x if x > 0)"),
        ("refuted", "Exists(2*k == 1 for k if k in Integers)"),
        ("refuted", "Exists(ForAll(x <= C*log(x) for x if x > 2) for C)"),
        ("refuted", "Exists(ForAll(sqrt(n) <= log(n)**3 for n if n >= N) for N)"),
        # A change of sign across a pole is no root; n may be meant as an integer; the hypotheses contradict.
        ("undecided", "Exists(1/x == 0 for x if -1 < x < 1)"),
        ("undecided", "Exists(2*n == 1 for n)"),
        ("undecided", "Exists(x > a for x); a < 0; a > 1"),
        ("proved", "ArgMin(a/eta + b*eta, (eta, 0, oo)) == sqrt(a/b); a > 0; b > 0"),
        ("refuted", "ArgMin(a/eta + b*eta, (eta, 0, oo)) == sqrt(b/a); a > 0; b > 0"),
        ("refuted", "ArgMax(-x**2, (x, 1, 2)) == -1"),
    ],
)
def test_verdict(verdict, text):
    claim, *given = text.split(";")
    assert check(claim, given).verdict == verdict


def test_a_review_works_out_extremes(tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text(
        r"""\documentclass{article}\begin{document}\begin{proof} Let $a > 0$ and $b > 0$. Then
        \[ \inf_{\eta > 0} \left(a/\eta + b\eta\right) = 2\sqrt{ab} \] and
        \[ \arg\min_{\eta > 0} \left(a/\eta + b\eta\right) = \sqrt{a/b}, \] but
        \[ \inf_{\eta > 0} \left(a/\eta + b\eta\right) = \sqrt{ab}. \]
        \end{proof}\end{document}"""
    )
    assert [finding.verdict == "proved" for finding in review(paper)] == [True, True, False]
