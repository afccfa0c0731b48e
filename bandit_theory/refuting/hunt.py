"""One budgeted search for a point that breaks one relation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice, product

from ..notation.problem import Problem
from ..notation.tree import Expr, Relation, number, walk
from .ascent import Try, climb, grid, height, scan
from .balls import Calculator
from .certifier import certify
from .known_numbers import closed_forms
from .outcomes import Refutation
from .probe import Position, Probe, Prober, Sample, Standing, reach
from .sampler import SIMPLE_NUMBERS, Sampler
from .values.quadrature import special_cost
from .witness import Shrinker, exact_point

_SHRINKING_STEPS, _STEPS_FOR_A_BETTER_WITNESS = 200_000, 24_000
_PLAIN_ENOUGH = 16
_ROUGH, _USUAL, _FINE = (8, 12_000), (20, 30_000), (30, 80_000)
"""The bits sought of a sum or an integral, and the most steps for one."""
_CLOSER_LOOKS, _CERTIFICATIONS, _LONG_SHOTS = 6, 12, 2


class Stop(Exception):
    """There is a witness, or the steps are spent."""


def _complexity(found: Refutation) -> tuple[bool, int]:
    """Any witness with both sides defined is better than one without. Then the shorter is the better."""
    return found.undefined, max(map(len, found.witness.values()), default=0)


class Hunt:
    """A search for a point that breaks `target`. What it finds is certified against the whole problem."""

    def __init__(
        self, problem: Problem, target: Relation, steps: float, *, deep: bool, rough: bool = False
    ) -> None:
        self.problem, self.steps, self.deep = problem, steps, deep
        self.calculator = Calculator(*(_ROUGH if rough else _FINE if deep else _USUAL))
        self.prober = Prober(problem, target, self.calculator)
        self.sampler = Sampler(self.prober, thorough=deep)
        self.found: Refutation | None = None
        self.starts: list[Probe] = []
        self._certifications = self._closer_looks = 0
        self._last_tie = -1.0
        is_worth_it = deep and target.operator != "==" and not special_cost(walk(target))
        self._long_shots = _LONG_SHOTS * is_worth_it
        self._certified: set[frozenset[tuple[str, Expr]]] = set()

    def run(self) -> Refutation | None:
        with suppress(Stop):
            self.explore(self.probe)
        return self.found

    def spend(self) -> None:
        if self.calculator.spent > self.steps:
            raise Stop

    def explore(self, probe: Try) -> None:
        """Never returns: `probe` raises."""
        names = self.problem.variables
        slow = self.prober.has_binders
        for round_ in count():
            for index in range((4 if slow else 30) * (1 + self.deep)):
                self._draw(probe, min(3 + index + 8 * round_, len(SIMPLE_NUMBERS)))
            for _ in range((10 if slow else 30) * min(len(names), 4)):
                self._draw(probe, 0)
            if len(names) == 1 and round_ < 3:
                self._sweep(probe, round_)
            else:
                self._improve(probe, round_)

    def _draw(self, probe: Try, simplicity: int) -> None:
        sample = self.sampler.draw(simplicity=simplicity)
        self.spend()
        if sample is not None and (result := probe(sample)).status is Standing.HOLDS:
            self.starts.append(result)

    def _sweep(self, probe: Try, round_: int) -> None:
        """For one variable: each line from each landmark, more finely each round, and small integers."""
        (step,) = self.sampler.steps(self.problem.variables)
        us = grid((4 if self.prober.has_binders else 14) * 3**round_)
        for _, place in sorted(zip(step.weights, step.places, strict=True), key=lambda pair: -pair[0]):
            for top in scan(probe, {}, step.name, place, us, 3 + 3 * round_):
                self._recognise(probe, top)
        if step.name in self.prober.integers:
            for value in range(-20, 60 * 5**round_):
                probe({step.name: Position(number(value))})

    def _improve(self, probe: Try, round_: int) -> None:
        """Climbs from the best of the latest points, and from others: the best often sit beside equality."""
        chance, starts = self.sampler.random, sorted(self.starts, key=height, reverse=True)
        self.starts = []
        for start in starts[:1] + chance.sample(starts[1:], min(3, len(starts[1:]))):
            free = [name for name, place in start.sample.items() if not place.pinned]
            if len(free) > 1 and chance.random() < 0.5:
                free.remove(chance.choice(free))
            top = climb(probe, start, free, 40 * len(free), chance.choice((0.3, -0.3)))
            self._recognise(probe, top)
            base = top if top.status is Standing.HOLDS and chance.random() < 0.7 else start
            steps = [step for step in self.sampler.steps(list(base.sample)) if not step.determined]
            for step in chance.sample(steps, min(2, len(steps))):
                place = base.sample[step.name]
                if place.pinned or chance.random() < 0.3:
                    (place,) = chance.choices(step.places, step.weights)
                us = grid(3 if self.prober.has_binders else 8, far=self.deep and round_ % 4 == 0)
                for top in scan(probe, base.sample, step.name, place, us, 2):
                    self._recognise(probe, top)
                    base = max(base, top, key=height) if top.status is Standing.HOLDS else base
            free = [name for name, place in base.sample.items() if not place.pinned]
            self._recognise(probe, climb(probe, base, free, 30 * len(free), 0.1))

    def _recognise(self, probe: Try, top: Probe) -> None:
        """A strict inequality that all but touches may touch at a point with a closed form."""
        if not self.prober.strict or not top.score > -1e-9:
            return
        free = [
            name
            for name, place in top.sample.items()
            if not place.pinned and name not in self.prober.integers
        ]
        tolerance = max(30 * math.sqrt(abs(top.score)), 1e-4 if self.prober.has_binders else 1e-9)
        self.calculator.spent += 150 * len(free)
        guesses: list[Sequence[Expr]] = [
            list(islice(closed_forms(float(top.values[name]), tolerance), 3)) for name in free
        ]
        for forms in islice(product(*guesses), 9 if free else 0):
            probe({**top.sample, **{name: Position(form) for name, form in zip(free, forms, strict=True)}})

    def probe(self, sample: Sample) -> Probe:
        self.spend()
        result = self.prober.probe(sample)
        if (
            result.status in (Standing.TIED, Standing.UNKNOWN)
            and self.calculator.ran_short
            and self._long_shots
        ):
            # The certifier may work far longer on a sum or an integral.
            self._long_shots -= 1
            self._report(result)
        elif result.status is Standing.TIED and self._deserves_closer_look(sample):
            result = self._closer_look(sample)
        if self._is_candidate(result):
            self._report(result)
        return result

    def _is_candidate(self, result: Probe) -> bool:
        """Balls cannot settle a tie or a domain's edge, so at exact points the certifier is asked."""
        if result.status in (Standing.UNDEFINED, Standing.UNKNOWN) and self.found:
            return False
        if result.status is Standing.UNKNOWN or (result.status is Standing.TIED and self.prober.strict):
            places = result.sample.items()
            exact = all(
                place.pinned or place.u == 0 or name in self.prober.integers for name, place in places
            )
            return exact and self.prober.bits(result.sample) < 200
        return result.status in (Standing.FAILS, Standing.UNDEFINED)

    def _report(self, result: Probe) -> None:
        sure = result.status in (Standing.FAILS, Standing.UNDEFINED)
        if self._certifications >= _CERTIFICATIONS * (1 + sure) * (1 + self.deep):
            return
        found = self.certified(result)
        if found is None or (self.found and _complexity(found) >= _complexity(self.found)):
            return
        self.found = found
        if self.prober.link not in self.problem.links or _complexity(found) <= (False, _PLAIN_ENOUGH):
            raise Stop
        self.steps = min(self.steps, self.calculator.spent + _STEPS_FOR_A_BETTER_WITNESS)

    def _deserves_closer_look(self, sample: Sample) -> bool:
        """The first tie, and then ties ever further out, where a failure may be very slight."""
        if self._closer_looks >= _CLOSER_LOOKS or (self.prober.has_binders and not self.deep):
            return False
        if self.prober.has_binders and reach(sample) <= 1.5 * self._last_tie + 1:
            return False
        self._closer_looks, self._last_tie = self._closer_looks + 1, reach(sample)
        return True

    def _closer_look(self, sample: Sample) -> Probe:
        prober, calculator = self.prober, self.calculator
        usual = prober.least_bits, calculator.accuracy
        prober.least_bits, calculator.accuracy = 300 if prober.has_binders else 6000, 60
        try:
            result = prober.probe(sample)
            if result.status is Standing.FAILS:
                self._report(result)
                return replace(result, status=Standing.TIED)
            return result
        finally:
            prober.least_bits, calculator.accuracy = usual

    def certified(self, result: Probe) -> Refutation | None:
        """The refutation at the simplest point near `result`, or else at `result` itself."""
        candidates = [result]
        if result.status in (Standing.FAILS, Standing.UNDEFINED):
            candidates.insert(0, Shrinker(self.prober, result, _SHRINKING_STEPS).shrink())
        for candidate in candidates:
            point = exact_point(self.prober, candidate)
            key = frozenset(point.items())
            if key not in self._certified:
                self._certified.add(key)
                self._certifications += 1
                self.calculator.spent += 60_000 if self.prober.has_binders else 1000
                if found := certify(self.problem, point):
                    return self._simplest_tie(result) or found
        return None

    def _simplest_tie(self, result: Probe) -> Refutation | None:
        if result.status is not Standing.TIED or self.prober.has_binders:
            return None
        simplest = Shrinker(self.prober, result, _SHRINKING_STEPS).shrink()
        return certify(self.problem, exact_point(self.prober, simplest))
