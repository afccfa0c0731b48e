"""What each formula of a sentence is there for."""

import pytest

from bandit_theory.latex.document import Document
from bandit_theory.latex.prose.roles import clauses_in
from bandit_theory.latex.prose.sentences import Sentence, sentences_of

ROLES = {
    r"Let $n \ge 2$ and $\delta = 1/n$.": "hypothesis hypothesis",
    r"Suppose that for all $t > 0$ we have $x_t \le 1$.": "quantifier supposition",
    r"If $x > 1$ and $y^2 > x$, then $y^2 > 1$.": "condition condition claim",
    r"For any $x > 0$, \[ \log x \le x. \]": "quantifier claim",
    r"We have \[ a \le b + c, \] where $c = 2b$ and $b > 0$.": "claim gloss gloss",
    r"Choosing $\eta = 1/T$ gives $R \le 2$.": "choice claim",
    r"Taking expectations, \[ R = S. \]": "claim",
    r"Optimising over $\eta$ gives $\eta = 1/T$.": "none choice",
    r"Define the event $G = \{X > 0\}$.": "definition",
    r"It suffices to show that \[ R \le 2T. \]": "goal",
    r"Since $1 + x \le e^x$, we get \[ a \le b. \]": "reason claim",
    r"On the event $G$ we have $N \le u$.": "event claim",
    r"Either $a + b > 1$ or $c + d > 1$.": "mention mention",
    r"The event $X > Y$ implies $X + 1 > Y$.": "condition claim",
    r"As shown e.g. in Sec. 2, i.e. above, we have $a + b \le c$.": "claim",
    r"For any policy, $R = S + 1$.": "claim",
    r"In the stochastic setting, \[ R = S + 1. \]": "claim",
    r"For $T > 9$, $u = 2T$ and $m \le u/2$, we have $m \le T$.": "quantifier quantifier quantifier claim",
    r"For all $t$, $x_t \le u$.": "quantifier claim",
    r"With probability at least $1 - \delta$, $S < b$.": "mention claim",
    r"Choose $u$ so that $u^2 \ge 2$.": "choice hypothesis",
    r"It is easy to see that $a + b \le c$.": "claim",
    "We have\n\n\\[ a \\le b. \\]": "claim",
    r"To see why, we note that for all $t > 0$, \[ a \le b \le c. \]": "quantifier claim",
    r"To prove it, we claim that for all $t$, we have \[ a \le b. \]": "quantifier goal",
    r"Suppose that for all $t$, we have the uniform bound $|g_t| \le G$.": "quantifier supposition",
    r"If, in addition, we have $a + b > 1$, then $c + d > 1$.": "condition claim",
    r"Hence $\forall x > 1$, $x^2 > x$.": "quantifier claim",
    r"For any $q$ in $[0, 1]$, \[ q^2 \le q. \]": "quantifier claim",
    r"So $f(x) > 0$ if $x < 1$, and $f(x) < 0$ if $x > 1$.": "claim condition none condition",
    r"Case $x + y > 1$: we have \[ x^2 > x. \]": "supposition claim",
    r"$x + y > 1$ for $l = 2$: we have \[ x^2 > x. \]": "supposition quantifier claim",
    r"We argue in two cases $x + y > 1$ and $x + y \le 1$.": "mention mention",
    r"Let $u > 0$ with $|g_t| \le G$ for all $t$ and $|x - u| \le D$.": (
        "hypothesis hypothesis quantifier hypothesis"
    ),
    r"The bound would be \[ M := 2T. \]": "definition",
    r"We extend it to time $t = T$.": "condition",
    r"Case $2a \le b - c \le d$ (i.e. $a \le (b - c)/2 \le d/2$).": "supposition supposition",
    r"We argue in two cases $a \le b$ for $l \ge 2$ and $2a \le b - c \le d$ for $l > 2$.": (
        "mention quantifier quantifier quantifier"
    ),
    r"Setting $f'(x) = 0$ gives $x = 2$.": "mention claim",
    r"Choosing $a = 1/T$, $b = 2/T$ gives \[ R \le 3. \]": "choice choice claim",
    r"Choosing $a = 1/T$, $R = 2/T$.": "choice claim",
    r"Then $V$ is definite, with $\det V \ge 1 - \rho$.": "claim reason",
    r"Consider changing $x$: \[ a + b = c \le d. \]": "hypothesis claim",
    r"Let $p \in [0,1]$ be the probability that it is, and $q \in [0,1]$ the other.": "hypothesis hypothesis",
}


@pytest.mark.parametrize(("text", "roles"), ROLES.items())
def test_tells_what_a_formula_is_there_for(write, text, roles):
    (sentence,) = [one for one in sentences_of(Document(write(text)).pieces) if isinstance(one, Sentence)]
    found = [role.name.lower() for clause in clauses_in(sentence) for _, role in clause.roles]
    assert " ".join(found) == roles
