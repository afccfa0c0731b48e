"""`review` as a user runs it, on short texts whose right answer is plain."""

import tarfile
import zipfile
from pathlib import Path

import pytest

from bandit_theory import review
from bandit_theory.findings.passages import is_flagged
from bandit_theory.manuscripts.manuscript import read_manuscript
from bandit_theory.runtime.settings import Settings

EXAMPLE = Path(__file__).parents[2] / "examples" / "review" / "paper.tex"
SLIP = "Let $x > 0$. Then\n\\[ (x + 1)^2 = x^2 + 3x + 1. \\]\n"
TEXTS = {
    r"Let $a_t = \arg\max_{a \in [K]} U_a(t)$ and $b \in [K]$. Then \[ U_b(t) \le U_{a_t}(t). \]": "proved",
    r"Let $G = \{|X - \mu| \le w\}$. BEGIN We work on the event $G$. We have \[ X \le \mu + w. \]": "proved",
    r"Let $G = \{X \le w\}$. BEGIN Assume that $G$ holds. Then \[ \mathbb{P}(X \le w) = 1. \]": "open",
    r"BEGIN We have \[ a - c \le b - c \quad \text{since } a \le b. \]": "open proved",
    r"BEGIN We have \[ 2y \le z, \] which is equivalent to \[ y \le z/4. \]": "open flagged",
    r"BEGIN Rearranging $2x + 3 \le y$ gives \[ x \le (y - 3)/2. \]": "proved",
    r"BEGIN Assume that $x_t \le 1$ and $x_{t+1} = x_t/2$. Then \[ x_{t+1} \le 1/2. \]": "proved",
    r"We have \[ \sqrt{x^2} = x. \]": "open",
    r"Let $U_a(t) = \hat\mu_a + c$. BEGIN We have \[ U_a(1) \le U_a(2). \]": "open",
    r"Let $U_a(t) = \hat\mu_a + c$. BEGIN We have \[ U_1(t) \ge \hat\mu_1. \]": "proved",
    r"Define $m(\eta) = \max_a \mathbb{E}[X_a/Q]$. BEGIN We have \[ m(p) \le m(q). \]": "open",
    r"BEGIN Let $X$ count the rounds $t$ with $n_t \ge m$ and $y_t > 1$. Then \[ 2y_t > 2. \]": "open",
    r"Let $d(x, y)$ be the Bernoulli relative entropy. Then \[ d(1/2, 1/4) \ge 1/8. \]": "proved",
    r"Let $G = \{X \le w\}$. BEGIN Thus on $G$, \[ 2X \le 2w. \]": "proved",
    r"BEGIN Let $f > 1$. Then \[ \log(1 + f) \ge f. \] So \[ y \log(1 + f) \ge f. \]": "flagged open",
    r"BEGIN We have $-\log(1 - x) \le 2x$ on $[0, 1/2]$.": "proved",
    r"BEGIN Fix $x > 0$. Then CITED f(x) \le x \end{equation} By \eqref{e}, $f(3) < 4$.": "open proved",
    r"BEGIN Fix a large $x > 0$. Then CITED f(x) \le x \end{equation} By \eqref{e}, $f(3) < 4$.": "open open",
    r"BEGIN Fix an arm $i \in [K]$ that survives. Then CITED x_i \le 1 \end{equation} "
    r"Let $j \in [K]$. By \eqref{e}, \[ 2x_j \le 2. \]": "open open",
    r"Assume that $x_t \le 1$ for all $t \le n$. BEGIN For all $t \ge 1$, \[ 2x_t \le 2. \]": "open",
    r"BEGIN If $X_t > 1$ for any $t \in [T]$, then \[ \sum_{t=1}^T X_t \ge T. \]": "open",
    r"We have \[ \mathrm{kl}(p, q) \ge 2(p - q)^2. \]": "proved",
    r"Let $f(x) = x e^{-x}$. Then $f'(x) = (1 - x) e^{-x}$ and $f''(x) = (x + 2) e^{-x}$.": "proved flagged",
    r"Let $g(x) = \log(1 + x) + x^2$. Then $g'(0) = 1$ and $g''(1) = 7/4$.": "proved proved",
    r"Let $g(x) = \log(1 + x) + x^2$. Then $g'(-2) = -5$.": "flagged",
    r"We have, by convention, $0 \log 0 = 0$.": "open",
    r"Let $c = 2n$. We have the extreme case $c = 3n$.": "open",
    r"BEGIN Let $c = 2n$. We have $c = 3n$.": "flagged",
    r"Let $g(x) = |x|$. Then $g'(0) = 0$.": "flagged",
    r"Let $h(x) = x^2$, and let $h'(x) = x^3$. Then $h'(2) = 4$.": "open",
    r"Let $\mu = \mathbb{E}[X]$ and $G = \{X \le \mu\}$. BEGIN On $G$, $X - \mu \le 0$.": "proved",
    r"Let $\mu = \mathbb{E}[X]$. BEGIN Suppose that $X \le 1$. Then $2X \le 2$. So \[ 2\mu \le 2. \]": (
        "proved open"
    ),
    r"BEGIN Let $G = \{X_a \le 1\}$. We work on the event $G$. Then $X_a \le 2$. So \[ X_1 \le 2. \]": (
        "proved open"
    ),
    r"We have \[ \mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}. \]": "open",
    r"BEGIN For the first chain, $\lambda = 0$; for the second chain, $\lambda = 1/2 - p$.": "open",
    r"BEGIN Let $X \ge 1$. We have $\mathbb{P}(X \ge 5) = 0$.": "open",
    r"\begin{lemma} Suppose $M_1, \ldots, M_T \succeq 0$. Given $N_0 \succ 0$, "
    r"let $N_t = N_0 + \sum_{s=1}^t M_s$. Then "
    r"\[ \sum_{t=1}^T \mathrm{tr}(N_t^{-1} M_t) \leq \ln\det(N_T) - \ln\det(N_0). \] \end{lemma}": "open",
    r"BEGIN Let $w_i > 0$ for all $i$. Then \[ w_j \le \sum_{i=1}^K w_i. \]": "proved",
    r"BEGIN Let $w_i > 0$ for all $i$. Let $j \ge K$. Then \[ w_j \le \sum_{i=1}^K w_i. \]": "open",
    r"BEGIN Let $w_i > 0$ for all $i$. Let $j \ge 0$. Then \[ w_j \le \sum_{i=1}^K w_i. \]": "open",
    r"BEGIN Assume that $R \le c$ on $\mathcal{E}$. Then \[ R \le c + 1. \]": "open",
    r"Rewards are in $[0,1]$. Let $\hat p_i$ be the empirical mean of $m$ rewards of arm $i$, and $p_i$ its "
    r"mean. BEGIN We have \[ \Pr[\hat p_i > p_i + 1/2] \le \exp(-m/2). \]": "proved",
    r"The reward $X_t \le 1$ is \[ X_t = \mu + z_t. \] BEGIN We have \[ X_1 - \mu = z_1. \]": "proved",
    r"BEGIN On the event $G$, we have $X \le u$. Moreover $2X \le 2u$. So \[ \mathbb{E}[X] \le u. \]": (
        "open open open"
    ),
    r"BEGIN With probability $1 - \delta$, $X \le c$. Hence $2X \le 2c$. So \[ \mathbb{E}[X] \le c. \]": (
        "open proved open"
    ),
    r"BEGIN With probability $p$, $X \le 1$. With probability $p$, $Y \le 1$. "
    r"So with probability $p$, \[ X + Y \le 2. \]": "open open open",
    r"BEGIN Suppose for contradiction that $x > 2$. Then $x^2 > 4$, which is absurd. So \[ x \ge 1. \]": (
        "proved open"
    ),
    r"BEGIN Suppose that $x \ge 1$ or $y \ge 1$. Then \[ x + y^2 \ge 1. \]": "open",
    r"BEGIN Let $X$ be a random variable with positive mean. Then \[ |X| = X. \]": "open",
    r"BEGIN Let $\eta \sim \mathcal{N}(0, 1)$. Then \[ |\eta| = \eta. \]": "open",
    r"BEGIN Let $y_t = 1/t$ for $t \ge 5$. Then \[ y_1 = 1. \]": "open",
    r"BEGIN Define \[ y_t = 1/t, \quad t \ge 5. \] Then \[ 2y_1 = 2. \]": "open",
    r"BEGIN Let $y_t = t$ for $t > K$. Then \[ y_1 = 1. \]": "open",
    r"BEGIN Let $y_t = t$ for $t > 1$. Then \[ y_1 = 1, \quad y_2 = 2. \]": "open proved",
    r"BEGIN Let $x_T = 1/T$. Then \[ \sum_{t=1}^T x_t \ge 1, \quad T x_T = 1. \]": "open proved",
    r"BEGIN Let $S_T = \sum_{t=1}^T x_t$. Then \[ S_1 = x_1. \]": "proved",
    r"\begin{lemma} For real $x$, $f(x) \ge 1$. \end{lemma} "
    r"BEGIN If $x \ge 0$, then $f(x) \ge 3$. Also, $f(x) \ge 2$.": "open open open",
    r"We have \[ \sqrt{2} = 1.414, \quad 1/4 = 0.25, \quad \log 2 = 0.71. \]": ("proved flagged"),
    r"BEGIN Let $n$ be the number of pulls. Then \[ \mathbb{E}[n X] = n \mathbb{E}[X]. \]": "open",
    r"\section{Experiments} Let $T > 999$. \section{Proofs} Then \[ 2T > 1998. \]": "open",
    r"BEGIN Clearly $u \ge 5$, and so $2u \ge 10$.": "open proved",
    r"\section{A} The rate $\eta$ is at most $1/2$. \section{B} Then \[ \eta^2 \le \eta/2. \]": "proved",
    r"Let $q_1, \dots, q_K$ be a probability distribution. Then \[ \sum_{i=1}^K 2 q_i = 2. \]": "proved",
    r"\begin{lemma}\label{a} Then \[ R \le T. \] \end{lemma} BEGIN By Lemma \ref{a}, \[ 2R \le 2T. \]": (
        "open open"
    ),
    r"\begin{lemma} Then \[ R \le T. \] \end{lemma} BEGIN Clearly \[ R \le T. \]": "open open",
    r"\begin{lemma} Then \[ \eta \le 1. \] \end{lemma} One may take $\eta = 1/T$. BEGIN Trivial.": "open",
}


def standings(report):
    return " ".join(
        "flagged" if is_flagged(one) else "proved" if one.verdict == "proved" else "open" for one in report
    )


@pytest.mark.parametrize(("text", "expected"), TEXTS.items())
def test_follows_the_prose(write, text, expected):
    text = text.replace("CITED", r"\begin{equation}\label{e}")
    text = text.replace("BEGIN", "\n\\begin{proof}") + "\\end{proof}" * ("BEGIN" in text)
    assert standings(review(write(text), jobs=1)) == expected


@pytest.mark.parametrize(
    "display",
    [
        r"\log xy = y \log x",
        r"\log 2T = T \log 2",
        r"\mathbb{E} X_t Y_t = Y_t \mathbb{E} X_t",
        r"\mathbb{E}(X - \mu)^2 = (\mathbb{E}[X] - \mu)^2",
        r"\mathbb{E} XY = Y \mathbb{E} X",
        r"\mathbb{E}_t[\mathbb{E}_{t+1}[X]] = \mathbb{E}_{t+1}[X]",
        r"\det(A^\top A) = \det(A A^\top)",
    ],
)
def test_no_unlikely_reading_or_narrow_model_clears_a_false_step(write, display):
    (finding,) = review(write(rf"Let $A \in \mathbb{{R}}^{{m \times d}}$. Then \[ {display}. \]"), jobs=1)
    assert finding.verdict == "undecided"


@pytest.mark.parametrize(("count", "is_proved"), [("pulls", True), ("rounds", False)])
def test_a_mean_concentrates_in_its_number_of_samples_and_not_in_the_rounds(write, count, is_proved):
    text = rf"""Rewards are $1$-subgaussian. Let $\hat\mu_{{i,t}}$ be the mean of arm $i$ after $t$ {count}.
        For $x > 0$, \[ \mathbb{{P}}(\hat\mu_{{i,t}} - \mu_i \ge x) \le e^{{-t x^2/2}}. \]"""
    (finding,) = review(write(text), jobs=1)
    assert (finding.verdict == "proved") == is_proved


def test_the_example_has_its_one_slip_in_the_terminal_and_in_the_report(cli):
    result = cli("review", EXAMPLE, "--jobs", 1)
    assert (result.status, result.out.count("suspect:")) == (0, 1)
    assert "8 in place of 4" in result.out
    assert result.out.splitlines()[-1] == "5 of 7 steps proved, 1 suspect, 1 not checked"
    page = Path("bandit-theory-report", "report.html").read_text(encoding="utf-8")
    assert "By a union bound" in page
    assert page.count('<details class="step proved') == 4
    # The statement follows from a step that is wrong, and so is not shown as proved.
    assert page.count('<details class="step conditional') == 1
    assert "Not established, since this is probably wrong" in page


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (SLIP, (), 0),
        (SLIP, ("--strict",), 1),
        (r"\[ 1 + 1 = 3 \]", (), 1),
        (r"\[ \foo \le 1 \]", ("--strict",), 0),
    ],
)
def test_exit_status(cli, write, text, options, status):
    assert cli("review", write(text), "--jobs", 1, *options).status == status


@pytest.mark.parametrize(
    ("format", "mark"), [("json", '"suspect": true'), ("github", "::warning"), ("junit", "<testcase")]
)
def test_formats(cli, write, format, mark):
    assert mark in cli("review", write(SLIP), "--jobs", 1, "--format", format).out


def test_reads_a_folder_and_archives_alike(write, tmp_path):
    main = write(r"\documentclass{article} \begin{document} \input{part} \end{document}", "main.tex")
    part = write(SLIP, "part.tex")
    with (
        zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped,
        tarfile.open(tmp_path / "a.tar.gz", "w:gz") as tarred,
    ):
        for file in (main, part):
            zipped.write(file, file.name)
            tarred.add(file, file.name)
    for paper in (main.parent, part, tmp_path / "a.zip", tmp_path / "a.tar.gz"):
        assert [(one.id, one.line, one.suspect) for one in review(paper, jobs=1)] == [
            ("part/line2/1", 2, True)
        ]


def test_after_an_edit_only_the_step_that_changed_is_computed(write):
    first = r"Let $y > 7$. Then \[ y^2 > 49. \]" + "\n\n"
    review(write(first + r"Let $z > 7$. Then \[ z^3 > 343. \]"), jobs=1)
    report = review(write("\n" + first + r"Let $z > 7$. Then \[ z^3 > 342. \]"), jobs=1)
    assert (report.reused, [one.line for one in report]) == (1, [2, 4])


def test_the_directive_that_an_undecided_step_names_proves_it(write):
    text = r"We have \[ x^3 + x \ge x^2. \]"
    (finding,) = review(write(text), jobs=1)
    directive = finding.notes[-1].split("`")[1]
    assert standings(review(write(f"{directive}\n{text}"), jobs=1)) == "proved"


def test_a_claim_under_a_supposition_on_its_index_is_not_used_at_another(write):
    text = r"""\begin{lemma} For any $2 \le k \le K$, if $b_k \le y$, arm 2 is not pulled. \end{lemma}
    \begin{proof} We have $b_k \le y + 1$. Hence $b_2 \le y + 1$. \end{proof}"""
    first, second = review(write(text))
    assert first.verdict == "proved" != second.verdict


@pytest.mark.parametrize(
    ("words", "events", "expected"),
    [
        ("With probability at least $1 - \\delta$,", "2", "proved"),
        ("With probability at least $1 - \\delta$,", "1", "flagged"),
        ("For all $s \\in [T]$, with probability $1 - \\delta$,", "2", "proved"),
        ("With probability $1 - \\delta$, for all $s \\in [T]$,", "2T", "proved"),
        ("With probability $1 - \\delta$, for all $s \\in [T]$,", "2", "open flagged"),
        ("With probability $1 - \\delta$, for all arms,", "2", "open"),
        ("With probability $1 - \\delta$, uniformly over $s$,", "2", "open"),
    ],
)
def test_checks_the_probability_with_which_a_step_is_claimed(write, words, events, expected):
    text = rf"""Rewards lie in $[0, 1]$. Write $\hat\mu_{{a,s}}$ for the average of the first $s$
        rewards of arm $a$. {words}
        \[ |\hat\mu_{{a,s}} - \mu_a| \le \sqrt{{\frac{{\log({events}/\delta)}}{{2s}}}}. \]"""
    assert standings(review(write(text), jobs=1)) in expected.split()


@pytest.mark.parametrize(("events", "expected"), [("2", "proved proved"), ("1", "proved flagged")])
def test_both_ends_of_an_interval_share_its_probability(write, events, expected):
    text = rf"""Let $X$ be $1$-subgaussian with mean $0$, and $b = \sqrt{{2\log({events}/\delta)}}$.
        With probability at least $1 - \delta$, \[ -b \le X \le b. \]"""
    assert standings(review(write(text), jobs=1)) == expected


@pytest.mark.parametrize(("count", "verdict"), [("T", "supported"), ("K", "undecided")])
def test_a_sum_over_the_rounds_with_no_limits_does_not_run_over_the_arms(write, count, verdict):
    text = rf"Let $0 \le \ell_t \le 1$ for all $t$. Then \[ \sum_t \ell_t \le {count}. \]"
    (step,) = review(write(rf"\begin{{proof}} {text} \end{{proof}}"), jobs=1)
    assert step.verdict == verdict


@pytest.mark.parametrize(("factor", "expected"), [("\\frac{n}{2}", "proved"), ("n", "flagged")])
def test_flags_a_bound_one_slip_from_the_sharp_one(write, factor, expected):
    text = rf"""Let $\Delta > 0$, and let $A = \{{T_1 \le n/2\}}$. Then
        \[ \Delta\,\mathbb{{E}}[T_1] \ge {factor}\Delta\,\mathbb{{P}}(A^c). \]"""
    assert standings(review(write(text), jobs=1)) == expected


def test_is_silent_where_the_only_sharp_bound_is_that_of_any_probability(write):
    text = r"Let $A = \{X > x\}$. By the choice of $x$, \[ \mathbb{P}(A) \le \frac{1}{2}. \]"
    assert standings(review(write(text), jobs=1)) == "open"


def test_a_count_of_pulls_is_at_most_the_horizon(write):
    text = r"""There are $K$ arms. Under $\nu$ all arms are alike. Fix a forecaster, and denote by $N_i$ the
        number of times it pulls arm $i$ in $n$ rounds. Then \[ N_i^2 \le n N_i. \]"""
    assert standings(review(write(text), jobs=1)) == "proved"


def test_the_cases_of_a_theorem_do_not_contradict_each_other_in_its_proof(write):
    text = r"""\begin{theorem} Let $x = n\Delta^2$. If $x \le 1$, then $R \le \sqrt{n}$.
        If $x > 1$, then $R \le 1/\Delta$. \end{theorem}
        \begin{proof} We have $\Delta = \sqrt{x/n}$. If $x \le 1$, then $\sqrt{nx} \le \sqrt{n}$.
        \end{proof}"""
    assert standings(review(write(text), jobs=1)) == "open open proved proved"


@pytest.mark.parametrize(
    ("words", "expected"),
    [("A rule is said to be private if for any $S$ we have that", ""), ("For any $S$ we have that", "open")],
)
def test_neither_a_definition_nor_an_idle_fix_makes_a_flag(write, words, expected):
    text = rf"{words} $\Pr[A(D) \in S] \le e^\epsilon \Pr[A(D') \in S] + \delta$. Also \[ 1 < 2. \]"
    assert standings(review(write(text), jobs=1)).split() == [*expected.split(), "proved"]


def test_no_sharp_bound_makes_a_flag_beside_a_fact_whose_condition_may_hold():
    paper = Path(__file__).parents[2] / "benchmarks" / "textbook" / "elimination.tex"
    claims = read_manuscript(paper, every_step=True).claims
    (step,) = (one for one in claims if getattr(one, "statement", "").endswith("<= m + T*P(not G)"))
    assert not is_flagged(step.decide(Settings(timeout=10)))
