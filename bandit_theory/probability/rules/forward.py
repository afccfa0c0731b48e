"""Works forward from one side of a step, as its author did: one term after another gives way to a bound.

No solver is asked about a bound until it looks like the other side, so this reaches far at little cost.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from itertools import islice, starmap

from ...notation.tree import Call, Expr, Operator, Relation, Variable, call
from ..algebra.polynomials import ZERO, argument, divided, gap_of, is_call, linear_in, minus
from ..algebra.shapes import atoms, families, is_sum, members, operators, replaced, unknowns
from ..algebra.signatures import are_close
from ..engine.congruence import Congruence, Pair
from ..engine.derivation import Derivation, follows
from ..engine.reasoner import bound_of
from ..engine.trial import Trial

MOST_SUBSTITUTIONS = 6
_MOST_BOUNDS, _BATCH = 40, 8
_MOST_COMPARISONS = 3


class Estimation:
    """Of two terms that a step compares, the subject is to be bounded, and the other is the claimed bound."""

    def __init__(self, trial: Trial, pair: Pair, operator: Operator) -> None:
        self.trial, self.reasoner, self.normal = trial, trial.reasoner, trial.premises.normal
        self.pair, self.here, self.is_exact = pair, pair.here, operator == "=="
        sides = (pair.lesser, pair.greater)
        left, right = sides[::-1] if (operator[0] == ">") != pair.is_turned else sides
        is_backwards = operators(right) and not operators(left) and not unknowns(left) - unknowns(right)
        self.subject, self.claimed = (right, left) if is_backwards else (left, right)
        self.is_upper = self.subject is pair.lesser

    def from_the_other_side(self) -> Estimation:
        other = copy(self)
        other.subject, other.claimed, other.is_upper = self.claimed, self.subject, not self.is_upper
        return other

    def is_claimed(self, bound: Expr) -> bool:
        """At a guess."""
        return are_close(self.trial.signatures.of(bound), self.trial.signatures.of(self.claimed))

    def proof(self) -> Derivation | None:
        operator: Operator = "==" if self.is_exact else "<="
        claimed = self.normal.term(self.claimed)

        def finished(bound: Expr, proof: Derivation) -> Derivation | None:
            sides = (bound, self.claimed) if self.is_upper else (self.claimed, bound)
            rest = Congruence.compared(self.reasoner, Pair(*sides, self.here), operator)
            return follows(
                Relation(self.pair.lesser, operator, self.pair.greater), "substitution", proof, rest
            )

        bounds, comparisons = self.bounds(self.is_upper, MOST_SUBSTITUTIONS), _MOST_COMPARISONS
        for _ in range(_MOST_BOUNDS // _BATCH):
            # A bound that is only of the claimed one's kind waits a little, in case the very one turns up.
            near = []
            for bound, proof in islice(bounds, _BATCH):
                if self.is_claimed(bound) and (found := finished(bound, proof)):
                    return found
                near += [(bound, proof)] * _is_of_the_kind(bound, claimed)
            near.sort(key=lambda offer: len(families(claimed) - families(offer[0])))
            near, comparisons = near[:comparisons], max(comparisons - len(near), 0)
            if found := next(filter(None, starmap(finished, near)), None):
                return found
        return None

    def bounds(self, is_upper: bool, most: int) -> Iterator[tuple[Expr, Derivation]]:
        """On the subject, each with its proof. Those with the fewest foreign terms are followed up first."""
        subject, claimed = self.normal.term(self.subject), self.normal.term(self.claimed)
        kept, seen = unknowns(claimed), {subject}
        pending: list[tuple[Expr, tuple[Derivation, ...]]] = [(subject, ())]

        totals = _with_known_totals(self.reasoner.knowledge.facts) - families(claimed)

        def distance(term: Expr, steps: tuple[Derivation, ...]) -> tuple[int, bool, int]:
            is_cited = any(entry.is_cited for step in steps for entry in step.entries())
            foreign = families(term) - families(claimed)
            return len(foreign - totals) - bool(foreign & totals), not is_cited, len(unknowns(term) - kept)

        while pending and len(seen) < _MOST_BOUNDS:
            self.reasoner.budget.check()
            pending.sort(key=lambda item: distance(*item))
            term, steps = pending.pop(0)
            for step in self._next(term, claimed, is_upper):
                if (bound := bound_of(step)) not in seen:
                    seen.add(bound)
                    operator: Operator = "==" if self.is_exact else "<=" if is_upper else ">="
                    yield (
                        bound,
                        Derivation(Relation(subject, operator, bound), "substitution", (*steps, step)),
                    )
                    pending += [(bound, (*steps, step))] * (len(steps) + 1 < most)

    def _next(self, term: Expr, claimed: Expr, is_upper: bool) -> Iterator[Derivation]:
        kept, gap = set(atoms(claimed)), minus(claimed, term) if is_upper else minus(term, claimed)
        aimed_at = self.trial.signatures.letters(claimed) | families(claimed)
        own, reasoner, here = families(term) | aimed_at, self.reasoner, self.here

        def is_wanted(atom: Expr, bound: Expr) -> bool:
            is_astray = isinstance(atom, Variable) and not families(bound) & aimed_at
            return atom not in kept and not (is_astray and families(bound) - own)

        def is_a_value(atom: Expr, _: Expr) -> bool:
            return isinstance(atom, Call) and atom not in kept

        yield from reasoner.bounds(
            term, is_upper, here, is_wanted, exact=self.is_exact, goal=gap, is_quick=True
        )
        yield from reasoner.bounds(term, is_upper, here, is_a_value, exact=self.is_exact, is_stated=True)
        for atom in () if self.is_exact else (own for own in atoms(term) if own in unknowns(term) - kept):
            for value in _in_an_exponent(atom, reasoner.knowledge.near([atom], here, 1)):
                bound = replaced(term, {atom: value})
                claim = Relation(term, "<=" if is_upper else ">=", self.normal.term(bound))
                defined = reasoner.is_defined(bound, here)
                proof = defined and reasoner.show(self.normal.event(claim), here, 0)
                yield from filter(None, [follows(claim, "taking logarithms", proof, defined)])


def _with_known_totals(facts: Sequence[Derivation]) -> set[str]:
    """Such a family, as the pulls are, need not be bounded away."""
    equations = (own.claim for own in facts if isinstance(own.claim, Relation) and own.claim.operator == "==")
    summed = ({one.name for one in members(own)} for own in equations if any(map(is_sum, operators(own))))
    return {name for names in summed if len(names) == 1 for name in names}


def _in_an_exponent(atom: Expr, facts: Sequence[Derivation]) -> Iterator[Expr]:
    """Where each fact that has the atom only in an exponent turns into an equation."""
    for fact in (
        fact.claim for fact in facts if isinstance(fact.claim, Relation) and not operators(fact.claim)
    ):
        for power in (own for own in atoms(fact) if is_call(own, "exp")):
            outer, inner = linear_in(gap_of(fact), power), linear_in(argument(power), atom)
            if (
                outer
                and inner
                and outer[1] != ZERO
                and not any(atom in atoms(own) for own in (*outer, *inner))
            ):
                yield divided(
                    minus(call("log", divided(minus(ZERO, outer[1]), outer[0])), inner[1]), inner[0]
                )


def _is_of_the_kind(bound: Expr, claimed: Expr) -> bool:
    """Whether it has no symbol that the claimed bound lacks, and no more sums and averages."""
    return families(bound) <= families(claimed) and len(operators(bound)) <= len(operators(claimed))


def by_estimation(trial: Trial, pair: Pair) -> Derivation | None:
    """For a pair of parts of the trial's statement."""
    return (
        Estimation(trial, pair, trial.written.operator).proof()
        if isinstance(trial.written, Relation)
        else None
    )


def show_forward(trial: Trial) -> Derivation | None:
    """In the parts where the sides differ, or else as a whole."""
    return trial.of_the_statement(
        Congruence.show(trial.reasoner, trial.written, 0, partial(by_estimation, trial))
    )
