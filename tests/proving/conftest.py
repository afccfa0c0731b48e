import json
from pathlib import Path

import pytest

from bandit_theory.proving import samples as samples

CLAIMS = Path(__file__).parents[2] / "benchmarks" / "claims"


def pytest_generate_tests(metafunc):
    rows = [json.loads(line) for line in (CLAIMS / "reference.jsonl").read_text().splitlines()]
    for name, truth in (("true_claim", True), ("false_claim", False)):
        if name in metafunc.fixturenames:
            metafunc.parametrize(
                name, [row for row in rows if row["truth"] == truth], ids=lambda row: row["id"]
            )


@pytest.fixture
def blind(monkeypatch):
    """Stops the samples from vetoing false steps, which would hide an unsound technique."""
    monkeypatch.setattr(samples.Points, "allows", lambda self, fact: True)
    monkeypatch.setattr(samples.Points, "multiple", lambda self, term, other: int(other != 0))
