"""What the argument has left behind proves nothing. Only the reading is tested."""

import pytest

from bandit_theory.manuscripts.manuscript import read_manuscript
from bandit_theory.manuscripts.premises import text_of

STEP = r" We have \[ 3x \le 3. \]"


@pytest.fixture
def last(write):
    def step(text):
        text = text.replace("BEGIN", "\n\\begin{proof}") + "\\end{proof}" * ("BEGIN" in text)
        return read_manuscript(write(text), every_step=True).claims[-1]

    return step


@pytest.fixture
def sure(last):
    return lambda text: [text_of(one.entry.content) for one in last(text).versions[0].known if one.is_sure]


@pytest.mark.parametrize(
    ("words", "goes_on"),
    [
        ("", True),
        ("In this case the bound is tight.", True),
        ("It remains to bound the second term.", True),
        ("It remains to treat large gaps.", False),
        ("We turn to the second claim.", False),
        ("So we may assume the opposite.", False),
        ("This violates the stopping rule.", False),
        ("This contradicts our assumption.", False),
        ("This completes the induction.", False),
        ("Undoing the rescaling, $2y > y$.", False),
        ("When the gap exceeds one, $2y > y$.", False),
        ("If not, then $2y > y$.", False),
        ("Putting everything together, $2y > y$.", False),
        ("\n\n\\paragraph{Large gaps.}", False),
    ],
)
def test_a_case_is_in_doubt_once_the_words_turn_from_it(sure, words, goes_on):
    known = sure(rf"BEGIN Suppose $x \le 1$. Then $2x \le 2$. {words}" + STEP)
    assert ("x <= 1" in known, "2*x <= 2" in known) == (goes_on, goes_on)


@pytest.mark.parametrize(
    "parts",
    [
        r"\begin{itemize} \item ONE \item TWO \end{itemize}",
        r"\begin{itemize} \item ONE \end{itemize} TWO",
        "(i) ONE\n\n(ii) TWO",
        "\\textbf{Upper bound.} ONE\n\n\\textbf{Lower bound.} TWO",
    ],
)
def test_a_part_keeps_its_supposition_to_itself(sure, parts):
    parts = parts.replace("ONE", r"Assume $x \le 1$. Then $2x \le 2$.").replace("TWO", STEP)
    known = sure("BEGIN Suppose $x^2 + y^2 \\le 4$.\n\n" + parts)
    assert ("x**2 + y**2 <= 4" in known, "x <= 1" in known) == (True, False)


@pytest.mark.parametrize(
    ("words", "is_kept"),
    [
        ("Let $x$ be as above.", True),
        ("We multiply by $x$.", True),
        ("We double $x$ after each phase.", False),
        ("We round $x$ up.", False),
        (r"Update $x \gets 2x$.", False),
        ("Now set $x = 2x$.", False),
        ("Let $x$ be the index of the last phase.", False),
        ("From now on $x$ denotes the cost.", False),
    ],
)
def test_a_letter_that_words_change_loses_its_value(sure, words, is_kept):
    assert ("x := 1/T" in sure(f"BEGIN Let $x = 1/T$. {words}" + STEP)) == is_kept


def test_a_set_that_words_change_is_not_written_out(last):
    text = (
        r"BEGIN Let $S = \{1, \dots, K\}$. We remove the worst arm from $S$. So \[ \sum_{i \in S} 1 = K. \]"
    )
    assert "K)" not in last(text).statement


@pytest.mark.parametrize(
    "text",
    [
        r"BEGIN In the worst case $d \le 1$.",
        r"BEGIN In the hard instance, we have $d \le 1$.",
        r"BEGIN For instance, we have $d \le 1$.",
        r"BEGIN We will choose $d \le 1$ at the end.",
        r"Assume $d \le 1$. We now drop the assumption that $d \le 1$. BEGIN",
        r"Our lower bound assumes $d \le 1$. BEGIN",
        "\\textbf{Remark.} Assume $d \\le 1$.\n\nBEGIN",
        r"\begin{lemma} Then $y \le d$. Assume in addition that $d \le 1$. Then $y \le 1$. \end{lemma} BEGIN",
        r"\begin{lemma}\label{t} Then $y \le d$. \end{lemma} \section{Small gaps} Assume $d \le 1$. "
        r"\section{Proof of Lemma \ref{t}}",
        r"Let $d \le 1$. \begin{lemma} There is a constant $d$ such that $y \le d$. \end{lemma} BEGIN",
    ],
)
def test_a_restriction_that_is_meant_for_another_place_is_not_sure(sure, text):
    assert "d <= 1" not in sure(text + r" We have \[ 3d \le 3. \]")


@pytest.mark.parametrize(
    ("words", "is_meant"),
    [
        ("Always", True),
        (r"Under Assumption \ref{b}", True),
        (r"Under Assumptions \ref{a}--\ref{c}", True),
        (r"Under Assumptions \ref{a} and \ref{c}", False),
        (r"Even without Assumption \ref{b}", False),
    ],
)
def test_a_theorem_rests_on_the_assumptions_that_it_names(sure, words, is_meant):
    said = zip("abc", "wxy", strict=True)
    text = "".join(
        rf"\begin{{assumption}}\label{{{one}}} ${name} \le 1$. \end{{assumption}}" for one, name in said
    )
    assert (
        "x <= 1" in sure(rf"{text} \begin{{lemma}} {words}, $z \le x$. \end{{lemma}} BEGIN" + STEP)
    ) == is_meant


@pytest.mark.parametrize(
    ("words", "is_general"),
    [
        ("In every round we have CLAIM", True),
        ("We have CLAIM by the triangle inequality", True),
        ("By the induction hypothesis, CLAIM", False),
        ("Assume the claim for round $t$. Then CLAIM", False),
        ("At the last pull, we have CLAIM", False),
        ("For such rounds, CLAIM", False),
        ("Some round $t$ satisfies CLAIM", False),
        ("Pick the round $t$ with the least loss, so that CLAIM", False),
        ("We have CLAIM after the exploration phase", False),
        ("We have CLAIM in every round of the second phase", False),
    ],
)
def test_what_holds_at_some_rounds_is_not_known_at_the_next(sure, words, is_general):
    known = sure("BEGIN " + words.replace("CLAIM", r"$x_t \le 1$") + r". Hence \[ x_{t+1} \le 1. \]")
    assert any(one.startswith("ForAll(x_t") for one in known) == is_general


@pytest.mark.parametrize(
    "words", ["on the good event", "provided that no interval fails", "except on a small set"]
)
def test_a_condition_after_a_claim_keeps_it_out_of_expectations(sure, words):
    assert "X <= u" not in sure(rf"BEGIN We have \[ X \le u \] {words}. So \[ \mathbb{{E}}[X] \le u. \]")


@pytest.mark.parametrize(
    "words",
    [r"If $x \le 1$, the claim is immediate.", r"If we had $x \le 1$, then $2x \le 2$."],
)
def test_a_case_that_is_dismissed_is_not_gone_on_with(sure, words):
    assert "x <= 1" not in sure(rf"BEGIN {words} Hence \[ 3x \le 3. \]")


@pytest.mark.parametrize(
    ("words", "name", "is_bernoulli"),
    [
        ("Let $d(p, q)$ be the relative entropy.", "d", True),
        ("The arms have a metric $d$.", "d", False),
        (r"Let $\mathrm{KL}(p, q)$ be the divergence between Gaussians.", r"\mathrm{KL}", False),
        (r"Let $\mathrm{kl}(p, q) = (p - q)^2/2$.", r"\mathrm{kl}", False),
    ],
)
def test_a_divergence_is_what_the_text_calls_it(last, words, name, is_bernoulli):
    versions = last(rf"{words} Then \[ {name}(p, q) \ge 2(p - q)^2. \]").versions
    assert any("function='kl'" in repr(one.statement) for one in versions) == is_bernoulli


@pytest.mark.parametrize(("words", "is_kl"), [("relative entropy", True), ("Kolmogorov distance", False)])
def test_a_distance_between_laws_is_what_the_text_calls_it(last, words, is_kl):
    step = last(rf"We use Pinsker's inequality. Let $D(P, Q)$ be the {words}. Then \[ D(P, Q) \le 1. \]")
    assert ("KL" in step.statement) == is_kl


@pytest.mark.parametrize(
    "text",
    [
        r"There are $K$ arms, each with $d$ coordinates. Then \[ \sum_i \theta_i^2 \le K. \]",
        r"Rounds start at zero. Then \[ \sum_{s<t} 2^s = 2^t - 1. \]",
    ],
)
def test_a_sum_whose_limits_are_in_doubt_gets_none(last, text):
    assert "in indices" in last(text).statement


@pytest.mark.parametrize(
    "words",
    [
        "We normalise the noise to have unit variance. Then",
        "Assume that the horizon is two. Then",
        "The second term dominates as soon as",
        "Our requirement on the horizon is",
    ],
)
def test_a_demand_or_a_scale_in_words_keeps_a_step_from_being_flagged(last, words):
    assert last(rf"BEGIN {words} \[ \sigma^2 \log T \le \sqrt{{T}}/10. \]").hedge


@pytest.mark.parametrize(
    ("words", "is_hedged"),
    [
        (r"By the choice of $\eta$,", True),
        (r"Optimising over $\eta$,", True),
        (r"Let $\eta = 1/T$. By the choice of $\eta$,", False),
        (r"Suppose $\eta \le 1$. Then $2\eta \le 2$. It remains to treat large rates. Then", True),
        (r"Suppose $\eta \le 1$. Then $2\eta \le 2$. Hence", False),
    ],
)
def test_a_step_at_values_that_were_not_read_is_not_flagged(last, words, is_hedged):
    assert bool(last(rf"BEGIN {words} \[ \eta^2 T \ge \eta. \]").hedge) == is_hedged


def test_the_tuning_in_an_algorithm_binds_a_counterexample_and_proves_nothing(last):
    step = last(r"\begin{algorithm} Set $\eta = 1/T$. \end{algorithm} BEGIN We have \[ \eta T \le 1. \]")
    known = {text_of(one.entry.content): one.is_sure for one in step.versions[0].known}
    assert known["eta == 1/T"] is False


@pytest.mark.parametrize(
    ("words", "is_kept"),
    [
        ("The horizon is arbitrary.", True),
        ("Since the noise level is arbitrary, little is lost.", True),
        ("From now on the noise level is arbitrary.", False),
        ("We now allow arbitrary noise.", False),
    ],
)
def test_an_assumption_is_lifted_by_the_noun_that_it_was_made_of(sure, words, is_kept):
    assert ("x <= 1" in sure(rf"Assume that the noise level satisfies $x \le 1$. {words}" + STEP)) == is_kept


def test_what_a_lemma_requires_is_not_thereby_assumed(sure):
    assert "x <= 1" not in sure(r"The lemma requires $x \le 1$." + STEP)
