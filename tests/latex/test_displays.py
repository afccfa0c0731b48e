import pytest

from bandit_theory import InputError, check
from bandit_theory.latex.formulas.displays import steps_of
from bandit_theory.latex.formulas.items import has_relation
from bandit_theory.latex.pasted import NOWHERE, items_of
from bandit_theory.latex.terms.lexicon import Lexicon
from bandit_theory.latex.terms.readings import only_reading, read_statement, read_step
from bandit_theory.notation.text import to_text

UNREAD = "unread"
DISPLAYS = {
    r"a &\le b \\ &= c \\[2pt] &< d.": ["a <= b", "b == c", "c < d"],
    r"a &\le b \\ &\qquad + c \\ &\quad - d \\ &\le f,": ["a <= b + c - d", "b + c - d <= f"],
    r"a &\le b + {} \\ & c": ["a <= b + c"],
    r"a &= b \\ -c &\le d": ["a == b", "-c <= d"],
    r"a &= b \\ &\quad - c \le d": ["a == b - c", "b - c <= d"],
    r"& a = b \\ & -c \le d": [UNREAD, UNREAD],
    r"a &\le \left( b \right. \\ &\quad \left. + c \right)^2": ["a <= (b + c)**2"],
    r"\lefteqn{a + b} \\ &\le& c": ["a + b <= c"],
    r"2 & x \\ &\le c": ["2*x <= c"],
    r"a = \\ = b": ["a == b"],
    r"a &\le b \\ (Hoeffding) &\le c \\ (\textmd{no bias}) &= d": ["a <= b", "b <= c", "c == d"],
    r"a &\le b \\ (x \le 1) &\le c": ["a <= b", "b <= c"],
    r"a &\le b \\ (x + 1) &\le c": ["a <= b", "x + 1 <= c"],
    r"df/dx \le 1": [UNREAD],
    r"a &\le (b + 1) \\ & (c + 1)": [UNREAD],
    r"a &= b & c &= d": ["a == b", "c == d"],
    r"a &= b & c &= d \\ &= f & &= g": ["a == b", "c == d", UNREAD, UNREAD],
    r"a \le b, \quad c \le d \quad\text{and}\quad f \le g": ["a <= b", "c <= d", "f <= g"],
    r"a \le b \ \ c > 0": ["a <= b", "c > 0"],
    r"a \le b \quad \text{and also} \quad 2c \le d": ["a <= b", "2*c <= d"],
    r"a \stackrel{(i)}{\leqslant} b \overset{\text{Jensen}}{\le} c": ["a <= b", "b <= c"],
    r"a &\le b && \text{by Lemma~\ref{x}} \\ &\le c \tag{$*$} \\ &\le d \quad (\text{as } c < d)": [
        "a <= b",
        "b <= c",
        "c <= d",
    ],
    r"a &\le b \\ \intertext{and since $b = c$,} &\le c": ["a <= b", "b <= c"],
    r"\begin{split} a &\le b \\ &\le c \end{split}": ["a <= b", "b <= c"],
    r"a \mathrel{\mathop:}= b \le c \quad \text{Lemma}~\ref{x}": ["b <= c"],
    r"\boxed{a \le b}": ["a <= b"],
    r"a := b \le c =: d \le f": ["b <= c", "c <= f"],
    r"a \stackrel{\mathrm{def}}{=} b, \quad c \overset{.}{=} d, \quad f \triangleq g": [],
    r"\forall x, y > 0: \quad x + y \le c": ["x + y <= c if x > 0 and y > 0"],
    r"2x \le c, \qquad x > 0.": ["2*x <= c if x > 0"],
    r"2x \le c \quad (0 < x < 1)": ["2*x <= c if 0 < x and x < 1"],
    r"2t \le c \quad \mbox{for $t = 1, \dots, T$}": ["2*t <= c if t in Integers and 1 <= t and t <= T"],
    r"a &\le 2x \\ &\le c \quad \forall x > 0": ["a <= 2*x if x > 0", "2*x <= c if x > 0"],
    r"a &\le 2x && \text{if } x > 0 \\ &\le c && \text{if } x < 1": [
        "a <= 2*x if x > 0",
        "2*x <= c if x < 1",
    ],
    r"a \le b \Rightarrow c \le d \Rightarrow f \le g": ["c <= d if a <= b", "f <= g if c <= d"],
    r"2a \le b \implies c \le d": ["2*a <= b", "c <= d if 2*a <= b"],
    r"a \le b \iff c \le d": ["a <= b iff c <= d"],
    r"a \le b \quad \text{or} \quad c \le d": ["a <= b or c <= d"],
    r"\exists c > 0: a \le c": ["Exists(a <= c for c if c > 0)"],
    r"a \approx b \le c \lesssim d": [UNREAD, "b <= c", UNREAD],
    r"a \le (b \le c": [UNREAD, UNREAD],
    r"x + 0,5 \le y": [UNREAD],
    r"a + b, a + c \le d": [UNREAD],
    r"a \ge b \land c \ge d": [UNREAD, UNREAD],
    r"a &\le b \wedge c \\ &\le d": ["a <= Min(b, c)", "Min(b, c) <= d"],
    r"\text{large gaps} + a \le b": ["large_gaps + a <= b"],
    r"\forall n: x \le n": ["x <= n"],
    r"a \le 0,5": [UNREAD],
    r"a \le 2 \, \text{times the gap}": [UNREAD],
    r"\text{total cost} + a \le b": ["total_cost + a <= b"],
    r"a \le \dots \le b": ["a <= b"],
    r"1,000 \le x": [UNREAD],
    r"\mathbb{P}&(\eqref{x}) \le \frac12\cdot": ["P((x)) <= 1/2"],
    r"a \le b \quad c": [UNREAD],
    r"a \le b. c": [UNREAD],
    r"H_0: a = b": ["a == b"],
    r"a &\le b + \\ &\quad + c && (\text{Lemma}~\ref{x})": ["a <= b + c"],
    r"a \le b \quad \because c < d": ["a <= b"],
    r"\begin{cases} a \le b \\ c \le d \end{cases}": ["a <= b", "c <= d"],
    r"\forall t < T. x \le 2t": ["x <= 2*t if t < T"],
}


@pytest.mark.parametrize(("display", "expected"), DISPLAYS.items())
def test_splits_a_display_into_steps(display, expected):
    def reading(step):
        try:
            link = only_reading(read_step(step, Lexicon()), NOWHERE)
        except InputError:
            return UNREAD
        stated = [
            read_statement(one, Lexicon(), NOWHERE)[0].term for one in step.conditions if has_relation(one)
        ]
        return to_text(link) + (f" if {' and '.join(map(to_text, stated))}" if stated else "")

    assert [reading(step) for step in steps_of(items_of(display))] == expected


def test_check_takes_latex():
    finding = check(r"$\log(1+x) \le x \le e^x$", [r"x \in (-1, \infty)"], latex=True)
    assert (finding.verdict, finding.statement) == ("proved", "log(1 + x) <= x <= exp(x)")


def test_a_declared_vector_has_a_transpose_and_no_power():
    found = check(r"x^T y \le \|x\| \|y\|", given=r"x, y \in \mathbb{R}^d", latex=True)
    assert (found.verdict, found.statement) == ("proved", "transpose(x)*y <= norm(x)*norm(y)")


def test_check_takes_integers_and_directives():
    assert check(r"n_1^2 \ge n_1", integers=["n_1"], latex=True).verdict == "proved"
    assert check(r"n_1^2 \ge n_1", latex=True).verdict == "refuted"
    assert check(r"f(x)^2 \ge 0", ["function f"], latex=True).verdict == "proved"
    assert check(r"f(x + y) = f(x) + f(y)", latex=True).verdict == "undecided"


def test_the_command_refuses_an_ambiguous_formula(cli):
    result = cli("check", "--latex", r"1/2\tau \le 1")
    assert result.status == 2
    assert r"1/(2 \tau)" in result.err
