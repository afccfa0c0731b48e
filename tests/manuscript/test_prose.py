"""What the text gives a step. Nothing is proved here."""

import pytest

from bandit_theory import Settings
from bandit_theory.manuscripts.manuscript import read_manuscript
from bandit_theory.manuscripts.premises import text_of


@pytest.fixture
def known(write):
    """What the last step, or another, may take as sure, less the conventions unless they are asked for."""

    def entries(text, step=-1, conventions=False):
        claim = read_manuscript(write(text), every_step=True).claims[step]
        return [
            text_of(one.entry.content)
            for one in claim.versions[0].known
            if one.is_sure and (one.entry.origin.kind == "convention") == conventions
        ]

    return entries


def proof(text, theorem=""):
    return rf"\begin{{lemma}}\label{{own}} {theorem} \end{{lemma}} \begin{{proof}} {text} \end{{proof}}"


def test_a_theorems_hypotheses_hold_in_its_proof_and_no_further(known):
    text = proof(r"We have \[ x^2 > 0. \]", r"Let $x > 3$.") + r" We have \[ x^3 > 0. \]"
    assert (known(text, 0), known(text, 1)) == (["x > 3"], [])


def test_a_proof_in_the_appendix_has_its_theorems_hypotheses(known):
    text = r"""\section{A} \begin{theorem}\label{main} If $x > 3$, all is well. \end{theorem}
        \begin{lemma} Let $x < 0$. \end{lemma}
        \section{Proof of Theorem \ref{main}} We have \[ x^2 > 0. \]"""
    assert known(text) == ["x > 3"]


@pytest.mark.parametrize("turn", ["Otherwise, suppose", "Now assume", "Suppose"])
def test_a_case_ends_where_the_next_begins(known, turn):
    found = known(
        proof(rf"Suppose $x > 1$. Then \[ y + 1 \le x. \] {turn} $x \le 1$. Then \[ y + 2 \le x. \]")
    )
    assert found == ["x > 1 implies y + 1 <= x", "x <= 1"]


def test_a_condition_lasts_through_the_sentences_that_go_on_from_it(known):
    text = proof(r"If $x > 1$, then \[ 2x > 2. \] Hence \[ 3x > 3. \] Let us turn to \[ 4x > 4. \]")
    assert ("x > 1" in known(text, 1), "x > 1" in known(text, 2)) == (True, False)


def test_a_redefinition_does_not_change_what_was_claimed_before(known):
    text = proof(r"Let $u = 5$. We have \[ 2N \le u. \] Now set $u = 1$. We have \[ 3N \le u. \]")
    assert known(text) == ["2*N <= 5", "u := 1"]


def test_a_theorem_is_no_fact_in_its_own_proof(known):
    text = proof(
        r"To get \eqref{goal} in Lemma \ref{own}, we have \[ 2R \le 2. \]",
        r"Then \[ R \le 1. \label{goal} \]",
    )
    assert known(text) == []


def test_two_results_cannot_each_rest_on_the_other(known):
    text = r"""\begin{lemma}\label{a} We have \[ R \le 1. \] \end{lemma}
        \begin{proof} By Lemma \ref{b}, \[ 2R \le 2. \] \end{proof}
        \begin{lemma}\label{b} We have \[ 3R \le 3. \] \end{lemma}
        \begin{proof} By Lemma \ref{a}, \[ 4R \le 4. \] \end{proof}"""
    assert (known(text, 1), known(text, 3)) == (["3*R <= 3"], [])


def test_a_lemma_is_a_fact_only_for_those_who_cite_it_and_under_its_hypotheses(known):
    lemma = r"\begin{lemma}\label{a} If $T > 9$, then \[ R \le T. \] \end{lemma}"
    assert known(lemma + r"We have \[ 2R \le 2T. \]") == []
    assert known(lemma + r"By Lemma \ref{a}, \[ 2R \le 2T. \]") == ["T > 9 implies R <= T"]


def test_an_unknown_is_not_bounded_for_every_value_of_a_parameter_that_it_may_depend_on(known):
    lemma = r"\begin{lemma}\label{a} For any $\delta > 0$, \[ R \le \delta. \] \end{lemma}"
    assert known(lemma + r"By Lemma \ref{a}, \[ 2R \le \delta. \]") == ["delta > 0 implies R <= delta"]


def test_what_holds_on_an_event_says_nothing_of_a_probability(known):
    text = proof(r"Suppose $X > 1$. Then \[ 2X > 2. \] Also \[ \mathbb{P}(X \le 1) \le 1/2. \]")
    assert "X > 1" in known(text, 0)
    assert not any(entry.startswith(("X > 1", "2*X > 2")) and "implies" not in entry for entry in known(text))


@pytest.mark.parametrize(
    ("words", "entry"),
    [
        (r"Let $X$ be $\sigma$-subgaussian with mean $\mu$.", "X is sub-Gaussian(mu, sigma**2)"),
        (r"Let $X$ be a zero-mean $\sigma^2$-sub-Gaussian variable.", "X is sub-Gaussian(0, sigma**2)"),
        (r"Let $X_1, \dots, X_n$ be i.i.d. random variables.", "X_j is independent"),
        (r"Let $X$ be a random variable taking values in $[0, 1]$.", "X <= 1"),
        (r"Let $X \sim \mathcal{N}(0, 1)$.", "X is Gaussian(0, 1)"),
        (r"Let $(X_t)_t$ be a non-negative supermartingale.", "X_t is supermartingale"),
    ],
)
def test_reads_a_law_from_words(known, words, entry):
    assert entry in known(words + r" Then \[ \mathbb{E}[X + X_1] \le 1. \]")


def test_a_law_is_of_the_variable_and_not_of_its_mean(known):
    text = r"Let a variable $X$ with mean $\mu$ be $1$-subgaussian. Then \[ \mathbb{E}[X] \le 2\mu. \]"
    assert [entry for entry in known(text) if "Gaussian" in entry] == ["X is sub-Gaussian(mu, 1)"]


def test_a_quantifier_is_part_of_an_assumption_only_if_it_comes_after_the_verb(known):
    step = r" Then \[ 2f(1) \le 2. \]"
    assert known(r"Assume that for all $y > 0$, \[ f(y) \le y. \]" + step) == [
        "ForAll(f(y) <= y for y if y > 0)"
    ]
    assert "n >= 1/delta" in known(
        proof(r"Then \[ 2n \ge 2. \]", r"For any $\delta > 0$, suppose $n \ge 1/\delta$.")
    )


def test_a_hypothesis_keeps_its_guard(known):
    text = proof(r"Then \[ 2y \le 2x. \]", r"Suppose that $y \le x + 1$ whenever $x > 3$.")
    assert known(text) == ["x > 3 implies y <= x + 1"]


def test_an_event_may_be_defined_in_words_and_outlasts_its_lemma(known):
    lemma = r"\begin{lemma} Let $G$ be the event that $X_t \le 1$ for all $t \in [T]$. \end{lemma}"
    assert "G := ForAll(X_t <= 1, (t, 1, T))" in known(lemma + r"Then \[ \mathbb{P}(G) \ge 1/2. \]")


@pytest.mark.parametrize(
    ("words", "is_general"), [("Fix $i \\in [K]$", True), ("Let $i \\in [K]$ be the worst", False)]
)
def test_what_holds_of_one_arm_is_carried_to_all_only_if_it_was_any_arm(known, words, is_general):
    text = proof(words + r". Then \[ 2x_i \le 1. \] Hence \[ \sum_{j=1}^K x_j \le K. \]")
    assert any(entry.startswith("ForAll") for entry in known(text)) == is_general


def test_a_vector_in_a_box_has_bounded_entries(known):
    text = r"At each round $t$ the learner meets a loss $\ell_t \in [0,1]^K$. Then \[ 2\ell_{t,a} \le 2. \]"
    assert any("<= 1" in entry for entry in known(text))


def test_a_proof_may_open_with_a_plain_word_and_cite_by_number(known):
    text = r"""\newtheorem{lemma}{Lemma} \begin{lemma} We have \[ R \le 1. \] \end{lemma}
        \begin{lemma} Let $x > 3$. \end{lemma} \textbf{Proof.} By Lemma 1, \[ 2R \le x. \]"""
    assert known(text) == ["R <= 1", "x > 3"]
    assert known(text.replace("Lemma 1", r"Lemma 1 of \cite{other}")) == ["x > 3"]


def test_a_convention_gives_way_to_a_directive_or_a_stated_range(known):
    step = r" We have \[ \delta^2 \le \delta. \]"
    assert "delta < 1" in known(step, conventions=True)
    assert "delta < 1" not in known("% bt: assume \\delta > 0\n" + step, conventions=True)
    assert "delta < 1" not in known(r"Let $\delta > 0$." + step, conventions=True)


def test_a_fingerprint_does_not_depend_on_the_lines(write):
    text = proof(r"Let $x > 1$. Then \[ x^2 > x > 1. \]")
    first, second = (read_manuscript(write(one), every_step=True).claims for one in (text, "\n\n" + text))
    assert [one.fingerprint(Settings()) for one in first] == [one.fingerprint(Settings()) for one in second]


@pytest.mark.parametrize("words", ["is minimized at", "has its maximum at", "is smallest when"])
@pytest.mark.parametrize("place", ["n = 1", "n = K", r"\lambda = 1/2", r"x = \mu"])
def test_where_an_extreme_lies_is_no_choice(known, words, place):
    assert known(proof(rf"The difference {words} ${place}$. Hence \[ n^3 \le 3 n \lambda x. \]")) == []


def test_a_parameter_is_tuned_by_saying_where_the_bound_is_least(known):
    text = (
        r"It is minimized at $\lambda = \epsilon/\sigma^2$, which gives \[ \lambda\sigma^2 \le \epsilon. \]"
    )
    assert known(proof(text)) == ["lambda := epsilon/sigma**2"]


@pytest.mark.parametrize(
    "words", ["that may change from line to line", "varying from place to place", "whose value may differ"]
)
def test_a_constant_that_varies_raises_no_alarm_and_is_no_ground(write, known, words):
    text = proof(rf"Here $C$ is a constant {words}. Then \[ T + CT \le CT. \] So \[ T^2 \le T. \]")
    first, second = read_manuscript(write(text), every_step=True).claims
    assert (bool(first.hedge), second.hedge, known(text)) == (True, "", ["text that was not read"])


@pytest.mark.parametrize("box", [r"\raisebox{1ex}", r"\rotatebox{90}", r"\scalebox{1}[-1]", r"\scalebox{-1}"])
@pytest.mark.parametrize("around", ["", r"\text", r"\operatorname"])
def test_a_symbol_that_is_moved_or_turned_is_not_read(write, box, around):
    text = rf"We have \[ x {around}{{{box}{{$\wedge$}}}} y \le x. \]"
    claims = read_manuscript(write(text), every_step=True).claims
    assert not any(getattr(one, "versions", ()) for one in claims)


@pytest.mark.parametrize("opening", [r"For any $\mu \in M$ the claim holds.", r"Let $\mu \in M$."])
@pytest.mark.parametrize(("name", "used"), [(r"\mu(x)", r"\mu(1)"), (r"\mu", r"\mu")])
def test_a_symbol_that_a_lemma_brings_in_loses_its_definition_in_the_proof(known, opening, name, used):
    def is_defined(theorem):
        text = rf"Define ${name} = 1/(1 + x)$. " + proof(rf"We have \[ {used} \le 1. \]", theorem)
        return any(":=" in one for one in known(text))

    assert (is_defined(opening), is_defined("")) == (False, True)


@pytest.mark.parametrize(
    ("definition", "is_whole"),
    [
        (r"For even $t$, define $x_t = t^2$.", False),
        (r"Let $x_t = t^2$ if $t$ is odd.", False),
        (r"Define \[ x_t = t^2 \quad \text{for even } t. \]", False),
        (r"Let $x_a = a^2$ for $a \in S$.", False),
        (r"Define \[ x_a = a^2 + 1, \quad a \in S. \]", False),
        (r"Let $x_1 = 0$. For $a \ge 5$, define \[ x_a = a^2. \]", False),
        (r"Let $x_a = a^2$ for $a \in [K]$.", True),
        (r"For $a \in \mathcal{A}$, define \[ x_a = a^2. \]", True),
    ],
)
def test_a_definition_keeps_to_its_range(known, definition, is_whole):
    facts = known(definition + r" We have \[ x_3 \le 9. \]")
    assert any("**2" in one and " if " not in one for one in facts) == is_whole


@pytest.mark.parametrize(
    ("text", "fact", "is_known"),
    [
        (
            "Suppose $b > 3$. In this case, $Z = 2b$.\n\nNow suppose $b < 3$. So $Z + b \\le 9$.",
            "Z := 2*b",
            0,
        ),
        ("Suppose $b > 3$. So $b^2 > 9$.\n\nNow suppose $b < 3$.\n\nThen $2b \\le 9$.", "b < 3", 1),
        ("Now suppose $b < 3$. So $b + 1 < 4$.\n\nAltogether, we have $2b \\le 9$.", "b < 3", 0),
        (r"Let $g(x) = x^2$. Setting $g'(x) = 0$ gives $x = 0$. Thus $g(x) + x \le 0$.", "x == 0", 0),
        (r"Setting $g'(x) = 0$, we get a root. We have \[ g'(x) \le x. \]", "g'(x) == 0", 0),
        (r"For $t \ge 5$, define \[ x_t = t^2. \] Then \[ x_3 = 9. \]", "x_t := t**2", 0),
        (r"For $t \ge 5$, define \[ x_t = t^2. \] Then \[ x_6 + x_t \ge 9. \]", "x_t := t**2", 1),
        (r"Let $x_t = t^2$ for $t > 1$. Then \[ \sum_{t=1}^T x_t \ge 1. \]", "x_t := t**2", 0),
        (r"Let $x_t = t^2$ for $t > 1$. Then \[ x_{t-1} \ge 1. \]", "x_t := t**2", 0),
        (r"Let $x_t = t^2$ for $t > 1$. Let $x_1 = 0$. Then \[ x_t \ge 1. \]", "x_t := t**2", 0),
        (r"We go on to time $t = T$. We have \[ t + 1 \ge T. \]", "t := T", 0),
        (r"Let $Z_1, \dots, Z_n$'s be iid. We have \[ Z_i^2 \ge 0. \]", "Z_j is independent", 1),
        (r"Let $\mu = \mathbb{E} Z_i$. So $\mathbb{E} Z_2 \le \mu$.", "ForAll(E[Z_i] == mu for i)", 1),
        (r"Let $c$ denote $a/b$, and write $B$ for $2c$. Then \[ B \le 1. \]", "c := a/b", 1),
        (r"Let $u$ be the least integer such that $u \ge x$. So $u < x + 1$.", "u := ceiling(x)", 1),
        (r"Let $X$ and $Y$ be independent. So $\mathbb{E}[XY] \le 1$.", "X is independent(Y)", 1),
        (r"Let $x$ and $y$ be positive. So $x + y > 0$.", "x > 0", 1),
        (r"Let $x$ and $y$ be positive and negative, respectively. So $x + y > 0$.", "y > 0", 0),
        (r"Let $x \in ]2, 3[$. So $x + 1 > 0$.", "x < 3", 1),
        (r"It is trivial if $x \ge 2$; otherwise \[ 2x < 4. \]", "not x >= 2", 1),
        (r"We have $x \le y$ if and only if $e^x \le e^y$. Now $2x \le 2y$.", "x <= y", 0),
        (r"Note that $x \le 1$ need not hold. We have $x \le 2$.", "x <= 1", 0),
        (r"It may happen that $x > 5$. We have $x + 1 > 2$.", "x > 5", 0),
        (r"Conditionally on the past, $X$ has mean $m$. So $\mathbb{E}[X] \le m$.", "E[X] == m", 0),
        (
            r"Take $X_1, \dots, X_n$, and let $Y$ be their average. So $2Y \le 1$.",
            "Y := Sum(X_j, (j, 1, n))/n",
            1,
        ),
        (r"The clean event is $C = \{X < 1\}$. Assume the clean event. Then $2X < 2$.", "X < 1", 1),
        (r"The good event is $C = \{X < 1\}$. Under the good event, $2X < 2$.", "X < 1", 1),
        (r"The good event is $C = \{X < 1\}$. Assume the good event fails. Then $2X < 2$.", "X < 1", 0),
        (r"Let $G = \{X < 1\}$. Under $G$ we get \[ 2X < 2. \]", "X < 1", 1),
        (r"Let $0 < x_1 < \dots < x_K \le 1$. So $2x_i < 3$.", "ForAll(x_j <= x_K, (j, 1, K))", 1),
        (r"Let $0 < x_1 < \dots < x_K \le 1$. So $2x_i < 3$.", "x_K <= 1", 1),
        (r"Let $V$ be a positive definite matrix. Then $\det V > 0$.", "definite(V, 0)", 1),
        (r"We have \[ a + \underbrace{(b - c)}_{\le 0} \le a. \]", "b - c <= 0", 1),
    ],
)
def test_what_a_proof_leaves_known(known, text, fact, is_known):
    assert (fact in known(proof(text))) == is_known


@pytest.mark.parametrize(
    ("setting", "fact", "is_known"),
    [
        (r"Suppose that $x^2 \le y$.", "x**2 <= y", 1),
        (r"For example, suppose that $x^2 \le y$.", "x**2 <= y", 0),
        (r"Suppose that $x^2 \le y$. Then $y + 1 > 0$.", "x**2 <= y", 0),
        (r"We say that $x$ is $\sigma$-subgaussian.", "x is sub-Gaussian(E[x], sigma**2)", 0),
        (r"The rewards $x$ of arm $y$ are positive.", "x > 0", 1),
        (r"The rewards $x$ of arm $y$ are positive.", "y > 0", 0),
        (r"Let $x_j \ge 0$ be the gap of arm $j$, and $y = x_1$.", "ForAll(x_j >= 0 for j)", 1),
        (r"Let $x = y - 1 > 0$.", "y - 1 > 0", 1),
    ],
)
def test_what_the_setting_gives_a_later_proof(known, setting, fact, is_known):
    assert (fact in known(setting + "\n\n" + proof(r"We have \[ x + y \le 9. \]"))) == is_known


def test_the_argument_of_a_generating_function_is_no_round(known):
    def is_whole(function):
        return "t is an integer" in known(rf"We have \[ {function}(t) \le t^2. \]", conventions=True)

    assert (is_whole("M_X"), is_whole(r"\psi_Z"), is_whole("U_a")) == (False, False, True)


def test_a_display_that_starts_with_its_relation_goes_on_from_the_last(write):
    text = proof(r"We have \[ a \le b + c \] and this is \[ \le 2b. \]") + r" So \[ \le 3. \]"
    first, second, third = read_manuscript(write(text), every_step=True).claims
    assert (first.statement, second.statement) == ("a <= b + c", "b + c <= 2*b")
    assert third.finding.verdict == "unread"


@pytest.mark.parametrize(
    "text",
    [
        r"Fix a round $t$ at which $A_t = 1$. Then $x_t \le 1$.",
        r"Suppose $y_t > 0$. Then $x_t \le 1$.",
        r"Whenever the arm is pulled at time $t$, $x_t \le 1$.",
        r"If it is eliminated in round $t$, then $x_t \le 2$. Hence $x_t \le 1$.",
        r"During the first phase, we have $x_t \le 1$.",
        r"For rounds $t$ that are early, $x_t \le 1$.",
        r"Let $a$ be such that $x_t \le 1 + a - a$.",
        r"For each arm $t$ there is an $m$ with $x_t \le m$.",
    ],
)
def test_what_holds_for_some_rounds_is_not_known_for_all(known, text):
    def general(text):
        facts = known(proof(text + r" We have \[ \sum_{s=1}^T x_s \le T. \]"))
        return [one for one in facts if "x_t <=" in one and one.endswith(" for t)")]

    assert (general(text), general(r"We have $x_t \le 1$.")) == ([], ["ForAll(x_t <= 1 for t)"])


@pytest.mark.parametrize(
    ("opening", "is_known"),
    [
        ("Under the good event, we have", False),
        ("When the algorithm stops, we have", False),
        ("Assuming the intervals hold, we have", False),
        ("After rearranging, we have", True),
        ("If we sum these, we have", True),
    ],
)
def test_a_condition_in_words_keeps_a_claim_out_of_expectations(known, opening, is_known):
    facts = known(proof(opening + r" \[ X \le c. \] Averaging, \[ \mathbb{E}[X] \le c. \]"))
    assert ("X <= c" in facts) == is_known


def test_the_condition_of_one_part_is_no_hypothesis_of_the_whole_proof(known):
    def given(theorem):
        return "x <= 2" in known(proof(r"We have \[ x^2 \le 4. \]", theorem))

    assert given(r"If $x \le 2$, then $y \le 1$. Moreover $y \ge 0$.")
    assert not given(r"We have (i) $y \ge 0$; (ii) if $x \le 2$, then $y \le 1$.")


@pytest.mark.parametrize(
    ("rewards", "proxy"),
    [
        ("The noise is $1$-subgaussian.", "1"),
        ("Rewards are Gaussian with unit variance.", "1"),
        (r"Rewards are drawn from $\mathcal{N}(\mu_a, \sigma^2)$.", "sigma**2"),
        ("Each reward lies between $0$ and $1$.", "1/4"),
        ("The arms have means between $0$ and $1$.", None),
        ("Rewards have unit variance.", None),
    ],
)
@pytest.mark.parametrize(
    "mean",
    [
        "The sample mean of the first $s$ rewards of arm $a$ is denoted by $Y_{a,s}$.",
        "By $Y_{a,s}$ we denote the average reward of arm $a$ in its first $s$ pulls.",
    ],
)
def test_an_average_of_rewards_has_their_tails(known, rewards, proxy, mean):
    facts = known(rf"{rewards} {mean} We have \[ \mathbb{{P}}(Y_{{a,s}} > 1) \le 1. \]")
    assert facts[:1] == [f"Y_a_s is sub-Gaussian(mu_a, {proxy}/s)"] * bool(proxy)
    assert ("ForAll(ForAll(Y_a_s <= 1 for s) for a)" in facts) == (proxy == "1/4")


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        (r"Let $X_j \overset{iid}{\sim} \mathcal{N}(0, 1)$.", "X_j is independent"),
        (r"Let $X_1, \dots, X_n$ be i.i.d. $\mathcal{N}(0, 2)$.", "X_j is Gaussian(0, 2)"),
        (r"Here $X_j - \mu$ is $\sigma$-subgaussian.", "X_j is sub-Gaussian(mu, sigma**2)"),
        (r"It yields i.i.d. rewards $X_1, X_2, \dots$ in $[0, 1]$.", "X_j is independent"),
    ],
)
def test_reads_a_law(known, text, fact):
    assert fact in known(text + r" We have \[ \mathbb{P}(X_i > 1) \le 1. \]")
