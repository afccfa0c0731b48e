"""The search: z3 on the facts nearby, then the rules that reduce a goal, then bounds on its terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from ...notation.tree import (
    ALWAYS,
    Aggregate,
    Binder,
    Call,
    Compound,
    Connective,
    Constant,
    Expr,
    Operator,
    Over,
    Relation,
    children,
    number,
)
from ..algebra.domains import requirements
from ..algebra.events import all_of, negation, parts_of
from ..algebra.polynomials import (
    ZERO,
    Unworkable,
    argument,
    comparison,
    divided,
    expanded,
    gap_of,
    is_call,
    linear_in,
    minus,
    plus,
    times,
    value_of,
)
from ..algebra.shapes import (
    Symbol,
    atoms,
    directions,
    is_over,
    is_polynomial,
    members,
    operators,
    replaced,
    unknowns,
)
from .derivation import TRIVIAL, Derivation, follows
from .direct import DirectProver
from .knowledge import Knowledge, Situation
from .scalars import Scalars, is_closed
from .solver import Budget, Clashes, Exhausted, pending

_LONGEST_BRANCH = 12
_MOST_BOUNDS = 24


@dataclass(frozen=True)
class Request:
    """A call for upper or lower bounds on an atom. Each is a relation with the atom on its left."""

    atom: Expr
    is_upper: bool
    here: Situation
    goal: Expr = ZERO
    """The term in which it stands, as a hint."""
    is_quick: bool = False
    """No rule is to start a search of its own."""

    @property
    def operator(self) -> Operator:
        return "<=" if self.is_upper else ">="

    @property
    def peers(self) -> list[Expr]:
        return [atom for atom in atoms(self.goal) if atom != self.atom]


Reducer = Callable[["Reasoner", Relation, Situation, int], Derivation | None]
Estimator = Callable[["Reasoner", Request], Iterator[Derivation | None]]


@dataclass(frozen=True)
class Rulebook:
    direct: Sequence[Reducer]
    """Those that try one thing, which is quick."""
    simplifiers: Sequence[Estimator]
    """Their equations always make a goal simpler, so using one takes no depth."""
    reducers: Sequence[Reducer]
    estimators: Sequence[Estimator]
    guided_estimators: Sequence[Estimator]
    """Those that look at the goal."""


class Reasoner(DirectProver):
    """All goals and terms are in normal form. `depth` is how many bounds may yet be put for terms."""

    def __init__(
        self, knowledge: Knowledge, rules: Rulebook, clashes: Clashes, scalars: Scalars, budget: Budget
    ) -> None:
        super().__init__(knowledge, clashes, scalars)
        self.budget, self._rules = budget, rules
        self._shown: dict[tuple[Expr, Situation], Derivation] = {}
        self._failed: dict[tuple[Expr, Situation], int] = {}
        self._bounds: dict[tuple[Estimator, Request], list[Derivation]] = {}
        self._branch = 0
        self._paid = self.normal.size / 6

    def show(self, goal: Expr, here: Situation, depth: int) -> Derivation | None:
        key = goal, here
        if goal == ALWAYS:
            return TRIVIAL
        if key in self._shown or self._failed.get(key, -1) >= depth or self._branch > _LONGEST_BRANCH:
            return self._shown.get(key)
        if depth or self._branch < 2:
            self.budget.check()
        self.budget.spend(0.5 + self._unpaid_work())
        self._failed[key] = depth  # Also keeps the search from going round in a circle.
        self._branch += 1
        try:
            proof = self.at_once(goal, here) or self._by_form(goal, here, depth)
        except Unworkable:
            proof = None
        except Exhausted:
            self._failed[key] = depth - 1
            raise
        finally:
            self._branch -= 1
        return self._shown.setdefault(key, proof) if proof else None

    def show_written(self, written: Expr, here: Situation, depth: int) -> Derivation | None:
        """A goal as the author wrote it, in which form the scalar prover and a lemma may know it best."""
        goal = self.normal.event(written)
        self.budget.check()
        self.knowledge.expect(written)
        proof = self.plainly(goal, here)
        if not proof and isinstance(goal, Relation):
            proof = self._by_direct_rules(goal, here, 0)
        proof = proof or self.at_once(goal, here)
        if not proof and isinstance(goal, Relation) and isinstance(written, Relation):
            proof = self.by_scalars(goal, here, depth + 1, written) if self._is_calculation(written) else None
        if (
            not proof
            and is_over(goal, Aggregate.EXISTS)
            and isinstance(written, Relation)
            and written.operator[0] in "<>"
        ):
            # A maximum that is to be large may be better left a number, as it is against a mean.
            sides = map(self.normal.term, (written.left, written.right))
            proof = self.show(comparison(next(sides), written.operator, next(sides)), here, depth)
        return proof or self.show(goal, here, depth)

    def _is_calculation(self, written: Relation) -> bool:
        """Whether the scalar prover can read the relation as it stands, with the same symbols."""
        return all(
            (isinstance(part, Binder) and is_closed(part) and not any(members(part)))
            or (isinstance(part, Symbol) and self.normal.term(part) == part)
            or isinstance(part, Call | Constant)
            for part in atoms(written)
        )

    def _unpaid_work(self) -> float:
        """What has gone into normal forms and the choice of facts since the last call."""
        done = self.normal.size / 6 + self.knowledge.work
        unpaid, self._paid = done - self._paid, done
        return unpaid

    def show_all(self, goals: Sequence[tuple[Expr, Situation]], depth: int) -> list[Derivation | None]:
        """Their proofs, up to the first that is not found."""
        proofs: list[Derivation | None] = []
        for goal, here in goals:
            if goal != ALWAYS and None not in proofs:
                proofs.append(self.show(goal, here, depth))
        return proofs

    def _by_form(self, goal: Expr, here: Situation, depth: int) -> Derivation | None:
        match goal:
            case Relation():
                return self._relation(goal, here, depth)
            case Compound(Connective.AND, parts):
                return follows(goal, "each part", *self.show_all([(part, here) for part in parts], depth))
            case Compound(Connective.OR, parts):
                for part in sorted(parts, key=is_polynomial_event)[:2]:
                    others = all_of(*(negation(other) for other in parts if other != part))
                    if not is_polynomial_event(part) and (
                        proof := self.show(part, here.assuming(others), depth)
                    ):
                        return follows(goal, "cases", proof)
            case Over(Aggregate.FOR_ALL):
                index, inside = self.open(goal, here)
                return follows(goal, "each value", self.show(self.normal.body_at(goal, index), inside, depth))
        return None

    def _by_direct_rules(self, goal: Relation, here: Situation, depth: int) -> Derivation | None:
        return next(filter(None, (rule(self, goal, here, depth) for rule in self._rules.direct)), None)

    def _relation(self, goal: Relation, here: Situation, depth: int) -> Derivation | None:
        if self._branch > 1 and goal.right == ZERO and self.signs.of(goal.left, here):
            return None  # What is not negative is seldom 0.
        if proof := self._by_direct_rules(goal, here, depth) or self.by_scalars(goal, here, depth):
            return proof
        gap = gap_of(goal)
        for atom in operators(gap):
            simpler = self._estimates(self._rules.simplifiers, Request(atom, True, here, gap))
            for equation in islice((each for each in simpler if _is_exact(each)), 1):
                rest = Relation(ZERO, goal.operator, replaced(gap, {atom: bound_of(equation)}))
                if proof := self.show(self.normal.event(rest), here, depth):
                    return Derivation(goal, "substitution", (equation, proof))
        if depth and (proof := self._by_all_bounds(goal, here, depth)):
            return proof
        for reducer in self._rules.reducers:
            if proof := reducer(self, goal, here, depth):
                return proof
        for bound in (
            self.bounds(gap, False, here, self._is_heavy, exact=goal.operator[0] != "<") if depth else ()
        ):
            looser = self.normal.event(Relation(ZERO, goal.operator, bound_of(bound)))
            if proof := self.show(looser, here, depth - 1):
                return Derivation(goal, "substitution", (*bound.parts, proof))
        if goal.operator == "==" and depth and operators(gap) and not here.opened:
            sides = [(self.normal.event(Relation(gap, sign, ZERO)), here) for sign in ("<=", ">=")]
            return follows(goal, "both inequalities", *self.show_all(sides, depth))
        return None

    @staticmethod
    def _is_heavy(atom: Expr, bound: Expr) -> bool:
        """The solvers do better than the search with a fact on plain numbers."""
        return bool(operators(atom) or operators(bound))

    def is_defined(self, term: Expr, here: Situation) -> Derivation | None:
        """For a term as written, before anything cancels."""
        return self.show(all_of(*map(self.normal.event, requirements(term))), here, 0)

    def be_patient(self, steps: int) -> bool:
        """Gives the scalar prover more steps, if it ran out on a goal that no sample of its own broke."""
        self.patience = steps
        self._failed.clear()
        return any(spent < steps for spent in self._scalar_steps.values())

    def _by_all_bounds(self, goal: Relation, here: Situation, depth: int) -> Derivation | None:
        """Bounds on the goal's operators, on those in the bounds, and so on, given to z3 all together."""
        gap, lemmas = gap_of(goal), dict[Expr, Derivation]()
        waiting = [(gap, False), *[(gap, True)] * (goal.operator == "==")]
        asked: set[tuple[Expr, bool]] = set()
        for _ in range(depth + (depth > 1)):
            wanted = [
                (a, up == rises) for term, up in waiting for a in atoms(term) for rises in directions(term, a)
            ]
            waiting = []
            for atom, is_upper in dict.fromkeys(wanted):
                if (atom, is_upper) not in asked and len(lemmas) < _MOST_BOUNDS:
                    asked.add((atom, is_upper))
                    for lemma in self.estimates(Request(atom, is_upper, here, gap), self._is_heavy):
                        lemmas.setdefault(lemma.claim, lemma)
                        waiting.append((bound_of(lemma), is_upper))
                        if proof := self.plainly(goal, here, list(lemmas.values())):
                            return proof
        return self.at_once(goal, here, list(lemmas.values())) if lemmas else None

    def estimates(self, request: Request, is_wanted: Callable[[Expr, Expr], bool]) -> Iterator[Derivation]:
        """Bounds on one atom, from the facts and then from each rule."""
        atom, plain = request.atom, replace(request, goal=ZERO, is_quick=False)
        if atom in unknowns(atom):
            yield from self.stated_bounds(plain, is_wanted)
        if request.is_quick and is_call(atom, "ceiling", "floor"):
            is_far = request.is_upper == is_call(atom, "ceiling")
            end = plus(argument(atom), number((1 if request.is_upper else -1) * is_far))
            yield from [Derivation(Relation(atom, request.operator, end), "rounding")] * is_wanted(atom, end)
        if operators(atom):
            yield from self._estimates(self._rules.simplifiers, request)
            yield from self._estimates(self._rules.estimators, plain)
            yield from self._estimates(self._rules.guided_estimators, request)

    def _estimates(self, rules: Sequence[Estimator], request: Request) -> Iterator[Derivation]:
        for rule in rules:
            if (rule, request) not in self._bounds:
                self.budget.spend(0.1 + self._unpaid_work())
                with pending(self._bounds, (rule, request), []), suppress(Unworkable):
                    self._bounds[rule, request] = list(
                        filter(None, islice(rule(self, request), _MOST_BOUNDS))
                    )
            yield from self._bounds[rule, request]

    def stated_bounds(
        self, request: Request, is_wanted: Callable[[Expr, Expr], bool] = lambda *_: True
    ) -> Iterator[Derivation]:
        """The facts that are linear in the atom, solved for it."""
        atom, here = request.atom, request.here
        for fact in self.knowledge.near([atom], here, 1):
            for part, gap in _gaps_in(fact.claim, atom):
                line = linear_in(gap, atom)
                if not line or len(expanded(line[0])) > 1 or any(atom in atoms(each) for each in line):
                    continue
                slope, bound = line[0], divided(minus(ZERO, line[1]), line[0])
                is_exact, falls = part.operator == "==", next(iter(expanded(slope).values())) < 0
                if (
                    (is_exact or falls == request.is_upper)
                    and is_wanted(atom, bound)
                    and not operators(slope)
                ):
                    sign = self.holds(slope, "<" if falls else ">", ZERO, here)
                    claim = Relation(atom, "==" if is_exact else request.operator, bound)
                    known = sign and self.discharged(fact, part, here)
                    if sign and known:
                        is_as_stated = sign is TRIVIAL and atom in children(part) and gap == gap_of(part)
                        yield (
                            replace(known, claim=claim)
                            if is_as_stated
                            else Derivation(claim, "arithmetic", (known, sign))
                        )

    def bounds(
        self,
        term: Expr,
        is_upper: bool,
        here: Situation,
        is_wanted: Callable[[Expr, Expr], bool],
        *,
        exact: bool = False,
        is_stated: bool = False,
        goal: Expr | None = None,
        is_quick: bool = False,
    ) -> Iterator[Derivation]:
        """Bounds on a term, each of which puts a bound for one of its atoms."""
        for atom in atoms(term):
            for rises in directions(term, atom)[: 1 if exact else 2]:
                request = Request(atom, is_upper == rises, here, goal or term, is_quick)
                for estimate in (self.stated_bounds if is_stated else self.estimates)(request, is_wanted):
                    claim = estimate.claim
                    assert isinstance(claim, Relation)
                    if claim.left != atom or (exact and claim.operator != "=="):
                        continue
                    self.budget.spend(0.3)
                    written = replaced(term, {atom: claim.right})
                    if claim.operator == "==":
                        yield Derivation(
                            Relation(term, "==", self.normal.term(written)), "substitution", (estimate,)
                        )
                    elif proof := self._is_monotone(term, written, is_upper, estimate, here):
                        yield proof

    def _is_monotone(
        self, term: Expr, written: Expr, is_upper: bool, estimate: Derivation, here: Situation
    ) -> Derivation | None:
        assert isinstance(estimate.claim, Relation)
        atom, claim = (
            estimate.claim.left,
            Relation(term, "<=" if is_upper else ">=", self.normal.term(written)),
        )
        line = linear_in(term, atom)
        if line and not any(atom in atoms(part) for part in line):
            rises = is_upper == (estimate.claim.operator == "<=")
            return follows(
                claim, "substitution", estimate, self.holds(line[0], ">=" if rises else "<=", ZERO, here)
            )
        defined = self.is_defined(written, here)
        return defined and follows(claim, "substitution", self.at_once(claim, here, [estimate]), defined)


def _gaps_in(claim: Expr, atom: Expr) -> Iterator[tuple[Relation, Expr]]:
    """Each alternative that has the atom, with its gap. |u| <= r gives both r - u and r + u."""
    for part in parts_of(claim, Connective.OR):
        if isinstance(part, Relation) and part.operator != "!=" and atom in atoms(part):
            gap = gap_of(part)
            yield part, gap
            for size in (own for own in atoms(gap) if is_call(own, "Abs") and atom in atoms(argument(own))):
                line = linear_in(gap, size)
                if line and part.operator != "==" and (value_of(line[0]) or 0) < 0:
                    for inside in (argument(size), minus(ZERO, argument(size))):
                        yield part, plus(times(line[0], inside), line[1])


def _is_exact(estimate: Derivation) -> bool:
    return isinstance(estimate.claim, Relation) and estimate.claim.operator == "=="


def bound_of(estimate: Derivation) -> Expr:
    assert isinstance(estimate.claim, Relation), estimate.claim
    return estimate.claim.right


def is_polynomial_event(event: Expr) -> bool:
    return is_polynomial(event) and not operators(event)
