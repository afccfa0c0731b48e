"""Looks for models of a context, and among them for one that breaks a step.

It is a local search in floats: draw every value, then change one at a time to mend what is not met. It is
seeded and budgeted in evaluated nodes, so a step always gets the same answer. It certifies nothing.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from itertools import count, cycle
from random import Random
from typing import NamedTuple

from ...notation.tree import Expr, Probability, Relation, walk
from ...numerics import Undefined, Unsure
from ..context import Entry
from .arithmetic import Floats, Unmodelled
from .assignment import Assignment, Cell, Latitude, Pattern, Style
from .distances import NONE, Distance, Obstacle, distance, of_all, of_any
from .evaluator import Evaluator, OutOfWork, Scope, Term
from .instances import Instance, is_before_the_start, scope_of, sweep
from .theory import Theory

_NO_VALUE = Distance(3)
_CELLS_FOR_A_MOVE = 3
_MOVES_FOR_THE_CONTEXT = 60
_HOPELESS = 8
_WORK_FOR_A_TRIAL = 12_000
_DRAWS = 12
_SHARE_OF_TIGHT = 0.4
_PATIENCE = (2, 1, 4, 1, 2, 12)
"""By trial: how many moves may bring a counterexample no nearer."""
_SIMPLE = tuple(map(Fraction, ("1", "0", "2", "1/2", "3")))


class Aim(Enum):
    HOLDS = auto()
    FAILS = auto()
    HAS_A_VALUE = auto()
    IS_UNDEFINED = auto()


class _Reading(NamedTuple):
    distance: Distance
    cells: Collection[Cell]
    terms: Collection[Term]


@dataclass(eq=False)
class _Check:
    event: Expr
    scope: Scope
    aim: Aim
    instance: Instance | None = None
    reading: _Reading | None = None
    """None once a cell that it read has changed."""
    weight: float = 1


class ModelSearch:
    def __init__(
        self,
        theory: Theory,
        *,
        latitude: Latitude = Latitude.ANY,
        sizes: Sequence[tuple[int, ...]] = ((2, 3), (1, 2), (2, 3, 4), (2,), (5, 8)),
        has_null_outcomes: bool = False,
        may_drop: bool = False,
        seed: int = 0,
    ) -> None:
        """With `may_drop`, the theory loses an entry that keeps every model from being found."""
        self.theory, self.latitude = theory, latitude
        self.sizes = [each for each in sizes if min(each) > 1 or latitude == Latitude.ANY]
        self.has_null_outcomes, self.may_drop = has_null_outcomes, may_drop
        self.chance = Random(seed)
        self.model = Evaluator(Assignment(theory, Style(), self.chance), Floats(), 0)
        self.models: list[Assignment] = []
        """Each meets the context, and gives the step a value."""
        self.unmet: Counter[Entry] = Counter()
        """How often each entry was left unmet when a trial gave up."""
        self.met_undefined = self.met_unsure = self.is_hopeless = False
        self.spent = 0
        """The work that the last search has taken."""
        self._trials, self._patience = count(), cycle(_PATIENCE)

    def counterexamples(
        self, step: Expr, work: int, *, starts: Sequence[Assignment] = (), aim: Aim = Aim.FAILS
    ) -> Iterator[Assignment]:
        """Until the work is used up. `starts` are tried before fresh draws."""
        waiting, most = list(starts), max(work // 4, _WORK_FOR_A_TRIAL)
        # Half of the work goes to trials that meet the context first, and half to ones that go for the aim.
        spent = {False: 0, True: 0}
        while (left := work - sum(spent.values())) > 0 and (self.models or not self.is_hopeless):
            is_direct = aim != Aim.FAILS or spent[True] < spent[False]
            self.model.work = allowed = min(left, most)
            found = None
            with suppress(OutOfWork):
                found = self._aimed(step, aim, waiting) if is_direct else self._among_models(step)
            spent[is_direct] += 40 + allowed - self.model.work
            self.spent = sum(spent.values())
            if found is not None:
                yield found

    def _among_models(self, step: Expr) -> Assignment | None:
        trial = _Trial(self, self._drawn(), step)
        if not trial.settles(Aim.HAS_A_VALUE, _MOVES_FOR_THE_CONTEXT):
            self._give_up_on(trial)
            return None
        self.models.append(trial.values.copied())
        return trial.values if trial.settles(Aim.FAILS, 0) else None

    def _aimed(self, step: Expr, aim: Aim, waiting: list[Assignment]) -> Assignment | None:
        """From a given start, or from the best of a few draws."""
        trials, least = (
            [_Trial(self, waiting.pop(0).copied(), step)] if waiting else [],
            self.model.work * 0.7,
        )
        while not trials or (len(trials) < _DRAWS and trials[-1].distance(aim) and self.model.work > least):
            trials.append(_Trial(self, self._drawn(), step))
        trial = trials[0] if len(trials) < 2 else min(trials, key=lambda each: each.distance(aim))
        is_found = trial.settles(aim, next(self._patience))
        if aim == Aim.FAILS and (is_found or (trial.is_nearly_settled and trial.meets_the_context())):
            self.models.append(trial.values.copied())
        return trial.values if is_found else None

    def simplified(self, values: Assignment, step: Expr, work: int, aim: Aim = Aim.FAILS) -> Assignment:
        """A counterexample with plainer numbers, as far as changing one at a time keeps it one."""
        self.model.work, best = work, values
        with suppress(OutOfWork):
            trial = _Trial(self, values.copied(), step)
            trial.settles(aim, 0)
            for cell in sorted(trial.cells(), key=lambda cell: -_complexity(values[cell])):
                old = trial.values[cell]
                for value in (*_SIMPLE, *_rounded(float(old), 1), *_rounded(float(old), 2)):
                    if _complexity(value) >= _complexity(old) or not trial.values.is_usual(cell, value):
                        continue
                    if trial.values.admits(cell, value):
                        trial.assign(cell, value)
                        if trial.settles(aim, 0):
                            best = trial.values.copied()
                            break
                        trial.assign(cell, old)
        return best

    def _give_up_on(self, trial: _Trial) -> None:
        self.unmet.update(entries := trial.unmet_entries())
        if self.may_drop and entries and not self.models:
            entry, failures = self.unmet.most_common(1)[0]
            if failures > 1 or any(check.weight == math.inf for check in trial.watched):
                self.theory.drop(entry)
                del self.unmet[entry]

    def _drawn(self) -> Assignment:
        number = next(self._trials)
        patterns = (Pattern.SCATTERED,) * 3 + (Pattern.EQUAL, Pattern.EQUAL, Pattern.RISING, Pattern.FALLING)
        sizes = self.sizes[number % len(self.sizes)]
        if self.theory.laws.separate and max(sizes) > 6:
            sizes = (4, 5, 6)  # Each term doubles the number of outcomes.
        pattern = self.chance.choice(patterns[2 * (max(sizes) > 4) :])
        faces = max((2, 3, 3, 2, 4, 3)[number % 6], 3 * bool(self.theory.laws.built))
        is_tight = bool(self.theory.edges) and self.chance.random() < _SHARE_OF_TIGHT
        style = Style(self.latitude, sizes, faces, pattern, self.has_null_outcomes, is_tight)
        return Assignment(self.theory, style, self.chance)


class _Trial:
    """Only checks that have been found unmet weigh in a move. The others are looked at once those are met."""

    def __init__(self, search: ModelSearch, values: Assignment, step: Expr) -> None:
        self.search, self.values, self.model, self.chance = search, values, search.model, search.chance
        self.step = _Check(step, {}, Aim.HAS_A_VALUE)
        self.checks: dict[Instance, _Check] = {}
        self.watched: list[_Check] = [self.step]

    def distance(self, aim: Aim) -> float:
        """Of the step alone."""
        if self.step.aim != aim:
            self.step.aim, self.step.reading = aim, None
        return self._read(self.step).distance.size

    @property
    def is_nearly_settled(self) -> bool:
        """The step has a value, and nothing else is known to be unmet."""
        others = (self._read(check).distance.size for check in self.watched[1:])
        return self._read(self.step).distance is not _NO_VALUE and not any(others)

    def settles(self, aim: Aim, patience: int) -> bool:
        """Move until everything is met, or `patience` moves have brought no progress."""
        self.distance(aim)
        least = math.inf
        while True:
            unmet = [check for check in self.watched if self._read(check).distance.size]
            if not unmet:
                if self.meets_the_context():
                    return True
                least, patience = math.inf, patience + 2 * (aim != Aim.HAS_A_VALUE and patience > 0)
                continue
            total = sum(self._read(check).distance.size for check in unmet)
            patience -= total > 0.97 * least or aim == Aim.HAS_A_VALUE or not patience
            least = min(least, total)
            if patience < 0 or max(check.weight for check in unmet) > _HOPELESS:
                return False
            self._move(self.chance.choice(unmet))

    def meets_the_context(self) -> bool:
        """The first instance that is not met is watched from now on."""
        current = {self.step}

        def visit(instance: Instance) -> Collection[Term] | None:
            if instance not in self.checks:
                scope = scope_of(self.model, instance)
                self.checks[instance] = _Check(instance[0].event, scope, Aim.HOLDS, instance)
            check = self.checks[instance]
            current.add(check)
            self.model.work -= 1
            reading = self._read(check)
            if reading.distance.size and check not in self.watched:
                self.watched.append(check)
            return None if reading.distance.size else reading.terms

        self.model.assignment = self.values
        return sweep(self.model, self._read(self.step).terms, visit)

    def unmet_entries(self) -> list[Entry]:
        unmet = [check for check in self.watched if self._read(check).distance.size]
        return list(dict.fromkeys(check.instance[0].entry for check in unmet if check.instance))

    def cells(self) -> list[Cell]:
        ground = [check for (_, values), check in self.checks.items() if not values]
        return list(dict.fromkeys(cell for check in (self.step, *ground) for cell in self._read(check).cells))

    def assign(self, cell: Cell, value: Fraction) -> None:
        self.values[cell] = value
        for check in (self.step, *self.checks.values()):
            if check.reading and cell in check.reading.cells:
                check.reading = None

    def _read(self, check: _Check) -> _Reading:
        check.reading = check.reading or self._measured(check)
        return check.reading

    def _measured(self, check: _Check) -> _Reading:
        model, aim = self.model, check.aim
        model.assignment, model.cells, model.terms = self.values, {}, {}
        is_undefined = False
        try:
            each = model.at_each_outcome(lambda: distance(model, check.event, check.scope, aim != Aim.FAILS))
            found = (of_any if aim == Aim.FAILS else of_all)(found for _, found in each)
            found = {Aim.HAS_A_VALUE: NONE, Aim.IS_UNDEFINED: Distance(1)}.get(aim, found)
        except Undefined:
            is_undefined, found = True, NONE if aim == Aim.IS_UNDEFINED else _NO_VALUE
            self.search.met_undefined |= check is self.step
        except Unmodelled:
            self.search.met_unsure, found, check.weight = True, _NO_VALUE, math.inf
            self.search.is_hopeless |= not check.instance or not self.search.may_drop
        except (Unsure, OverflowError):
            self.search.met_unsure, found = True, _NO_VALUE
        if check.instance and is_before_the_start(check.instance, model.terms, is_undefined=is_undefined):
            return _Reading(NONE, model.cells, ())
        return _Reading(found, model.cells, model.terms)

    def _move(self, check: _Check) -> None:
        """Make the best of a few changes to what the check reads. If none helps, it weighs more."""
        reading = self._read(check)
        obstacle = reading.distance.obstacle
        self.model.cells = {}
        gap = obstacle and self._gap(obstacle)
        cells = list(self.model.cells if obstacle and self.model.cells else reading.cells)
        self.model.work -= 20
        best: tuple[float, Cell, Fraction] | None = None
        for cell in self.chance.sample(cells, min(len(cells), _CELLS_FOR_A_MOVE)):
            old = self.values[cell]
            others = [each for each in self.watched if each is not check and cell in self._read(each).cells]
            before = sum(
                min(each.weight, _HOPELESS) * self._read(each).distance.size for each in (check, *others)
            )
            for value in self._candidates(check, cell, obstacle if gap is not None else None, gap or 0):
                self.values[cell], change = value, -before
                try:
                    for each in (check, *others):
                        change += min(each.weight, _HOPELESS) * self._measured(each).distance.size
                        if change > (best[0] if best else 0):
                            break
                    else:
                        best = (change, cell, value)
                finally:
                    self.values[cell] = old
            if best and best[0] <= 1e-9 - check.weight * reading.distance.size:
                break
        if best:
            self.assign(*best[1:])
        if not best or best[0] > -1e-3:
            check.weight += 1

    def _candidates(self, check: _Check, cell: Cell, obstacle: Obstacle | None, gap: float) -> list[Fraction]:
        """The last are preferred, where they do equally well."""
        old, is_discrete = self.values[cell], self.values.is_discrete(cell[0])
        choices = self.values.choices(cell)
        near = (old + 1, old - 1) if is_discrete else (old * 2, old / 2)
        found = [self.chance.choice(near), *self.chance.sample(choices, min(len(choices), 2))]
        found = [value for value in found if check.instance or self.values.is_usual(cell, value)]
        if obstacle and (root := self._root(cell, obstacle, gap)) is not None:
            is_equation = isinstance(obstacle.event, Relation) and obstacle.event.operator == "=="
            exact = Fraction(root).limit_denominator(10**6)
            if is_discrete:
                solved = [Fraction(math.floor(root) + step) for step in ((0, 1) if root % 1 else (-1, 1, 0))]
            elif is_equation and check.aim == Aim.HOLDS:
                solved = [exact]
            else:
                solved = [exact] * (exact.denominator <= 1000) + _rounded(root * (1 + 1e-9), 1)
                solved += _rounded(root * (1 - 1e-9), 1)
            found = [value for value in solved if check.instance or self.values.is_usual(cell, value)] + found
        if obstacle and check.aim == Aim.FAILS and not is_discrete and _has_a_chance(obstacle.event):
            found += [
                value for value in self._thresholds(cell, obstacle) if self.values.is_usual(cell, value)
            ]
        return [value for value in dict.fromkeys(found) if value != old and self.values.admits(cell, value)]

    def _root(self, cell: Cell, obstacle: Obstacle, gap: float) -> float | None:
        """Where the sides would meet if only this cell changed, by a few secant steps."""
        old = self.values[cell]
        is_discrete = self.values.is_discrete(cell[0])
        last, point = float(old), float(old + 1 if is_discrete else old * Fraction(7, 8) or Fraction(1, 8))
        try:
            for _ in range(3):
                self.values[cell] = Fraction(round(point) if is_discrete else point)
                point, new = float(self.values[cell]), self._gap(obstacle)
                if not new or new == gap:
                    return point if new == 0 else None
                last, point, gap = point, point - new * (point - last) / (new - gap), new
                if is_discrete or not abs(point) < 1e12:
                    break
        finally:
            self.values[cell] = old
        return point if abs(point) < 1e12 else None

    def _thresholds(self, cell: Cell, obstacle: Obstacle) -> list[Fraction]:
        """Where an event in the comparison turns. A tail bound is tightest there, and flat elsewhere."""
        old, probes = self.values[cell], []
        points = (old, old * Fraction(7, 8) or Fraction(1, 8))
        try:
            for self.values[cell] in points:
                self.model.gaps = gaps = list[float]()
                self._gap(obstacle)
                probes.append(gaps)
        finally:
            self.values[cell], self.model.gaps = old, None
        pairs = zip(*probes, strict=False)
        roots = sorted({old + (points[1] - old) * a / (a - b) for a, b in pairs if abs(a - b) > 1e-12})
        chosen = self.chance.sample(roots, min(len(roots), 2))
        return [Fraction(root).limit_denominator(1000) for root in chosen if abs(root) < 1e12]

    def _gap(self, obstacle: Obstacle) -> float | None:
        model, (event, scope, faces) = self.model, obstacle
        model.assignment, model.faces = self.values, dict(faces)
        with suppress(Undefined, Unsure, OverflowError):
            if isinstance(event, Relation):
                gap = model.numbers.total(
                    [model.scalar(event.left, scope), -model.scalar(event.right, scope)]
                )
                return float(gap)
            model.holds(event, scope)
        return None


@lru_cache(maxsize=64)
def _has_a_chance(event: Expr) -> bool:
    return any(isinstance(node, Probability) for node in walk(event))


def _rounded(value: float, digits: int) -> list[Fraction]:
    """The nearest numbers of so many digits, on either side."""
    if abs(value) < 1e-30:
        return [Fraction(-1), Fraction(1)]
    unit = Fraction(10) ** (math.floor(math.log10(abs(value))) + 1 - digits)
    below = math.floor(Fraction(value) / unit)
    return [below * unit, (below + 1) * unit]


def _complexity(value: Fraction) -> int:
    return len(str(value).rstrip("0")) + (value not in _SIMPLE) + (value not in _SIMPLE[:2])
