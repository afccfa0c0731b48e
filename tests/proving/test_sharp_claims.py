"""Sharp claims about numbers, sequences and matrices are proved, and their false twins are not."""

import pytest
from claim_sets import from_line
from generated_claims import SHARP

from bandit_theory.checking.hypotheses import read_step
from bandit_theory.notation.problem import read_problem
from bandit_theory.probability.outcome import Effort
from bandit_theory.probability.sequences.prover import prove_by_sequences
from bandit_theory.probability.vectors import prover as vectors
from bandit_theory.proving.prover import ScalarProver, prove


def is_proved(text, steps):
    row = from_line(text, None)[:3]
    if "matrix(" in text or "vector(" in text:
        return bool(vectors.prove(*read_step(*row), Effort.SECOND).steps)
    if "[" in text:
        return bool(prove_by_sequences(*read_step(*row), ScalarProver(steps)).steps)
    return bool(prove(read_problem(*row), steps // 4).steps)


@pytest.mark.parametrize("text", SHARP, ids=lambda text: text[:50])
def test_a_claim_and_its_false_twin(text):
    old, new = SHARP[text]
    assert is_proved(text, 1200)
    assert old in text and not is_proved(text.replace(old, new, 1), 90)
