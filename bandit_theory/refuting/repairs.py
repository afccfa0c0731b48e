"""Hints towards a true claim near a refuted one. None is proved here, but each survives a quick search."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import islice, permutations

from ..notation.problem import Problem
from ..notation.text import to_text
from ..notation.tree import (
    WEAKENED,
    Binder,
    Call,
    Expr,
    Number,
    Operator,
    Over,
    Relation,
    Variable,
    call,
    number,
    opposite,
    variables,
    walk,
)
from .certifier import is_admissible
from .constants import HOLE, Dial, best_setting, dials
from .known_numbers import rounded
from .landmarks import ONE, ZERO
from .mismatches import Mismatch, mismatch
from .outcomes import Refutation, Suggestion
from .pool import Pool
from .search import screen

_SOLVING_SECONDS = 1.0
_SHORT_CLAIM = 8
_MOST_DIALS, _MOST_HYPOTHESES_TRIED, _MOST_STRETCHES = 3, 12, 6
_REVERSED: Mapping[Operator, Operator] = {"<": ">=", "<=": ">=", ">": "<=", ">=": "<="}
_USUAL_BOUNDS: list[tuple[Operator, int]] = [(">", 0), ("<", 1), (">=", 1), (">", 1), (">=", 2), ("<", 0)]


def suggest_repairs(problem: Problem, refutation: Refutation) -> tuple[Suggestion, ...]:
    """At most three. The problem of each has only the link that failed."""
    adviser = _Adviser(replace(problem, links=(problem.links[refutation.link],)), refutation)
    if refutation.undefined:
        return _first(adviser.missing_hypotheses) or _first(adviser.further_hypothesis)
    explained = _first(adviser.weaker_relation) or _first(adviser.constant_mismatch)
    if explained:
        return explained
    found = (*_first(adviser.failing_range), *_first(adviser.reversal), *_first(adviser.best_constant))
    return found if any(hint.problem for hint in found) else (*found, *_first(adviser.further_hypothesis))


def _first(advise: Callable[[], Iterator[Suggestion]]) -> tuple[Suggestion, ...]:
    try:
        return tuple(islice(advise(), 1))
    except Exception:  # A hint that cannot be computed must not cost the verdict.
        return ()


class _Adviser:
    def __init__(self, problem: Problem, refutation: Refutation) -> None:
        self.problem, self.refutation = problem, refutation
        (self.link,) = problem.links
        self.pool = Pool(problem)
        self.weak = replace(self.link, operator=WEAKENED.get(self.link.operator, self.link.operator))
        self.inequality = self.link.operator in _REVERSED

    def _stating(self, link: Relation) -> Problem:
        return replace(self.problem, links=(link,))

    def _assuming(self, *hypotheses: Relation) -> Problem:
        return replace(self.problem, given=(*self.problem.given, *hypotheses))

    def _survives(self, repaired: Problem) -> bool:
        """Whether it is not vacuous, and a quick search does not break it."""
        further = [each for each in repaired.given if each not in self.problem.given]
        if self.pool.breaks(repaired.links[0], *further):
            return False
        result = screen(repaired, self.refutation.point)
        if result.refutation:
            self.pool.keep(result.refutation.point)
        return result.admissible > 0 and result.refutation is None

    def _mends(self, bound: Relation) -> bool:
        """A hypothesis that leaves only its own boundary, as x <= 0 does to x >= 0, mends nothing."""
        interior = replace(bound, operator="<" if bound.operator in ("<", "<=") else ">")
        return all(self._survives(self._assuming(each)) for each in dict.fromkeys((bound, interior)))

    def missing_hypotheses(self) -> Iterator[Suggestion]:
        added: list[Relation] = []
        failure, possible = self.refutation, True
        while failure.missing and len(added) < 4:
            added.append(failure.missing)
            result = screen(self._assuming(*added), self.refutation.point)
            possible = result.admissible > 0
            if result.refutation is None:
                break
            failure = result.refutation
        if added and possible:
            text = f"Assume {' and '.join(map(to_text, added))}, so that the sides are defined."
            if result.refutation and not result.refutation.undefined:
                text += " The claim would still be false."
            yield Suggestion(text, None if result.refutation else self._assuming(*added))

    def weaker_relation(self) -> Iterator[Suggestion]:
        if self.weak != self.link and self._survives(self._stating(self.weak)):
            yield Suggestion(
                f"Equality is attained, so write {self.weak.operator}.", self._stating(self.weak)
            )

    def constant_mismatch(self) -> Iterator[Suggestion]:
        found = mismatch(self.problem)
        if found is None or self._is_plain_to_see(found):
            return
        shown = to_text(found.amount) if found.exact else f"about {to_text(found.amount)}"
        if found.is_factor:
            text, mended = (
                f"The left side is {shown} times the right.",
                call("*", found.amount, self.link.right),
            )
        else:
            text, mended = (
                f"The left side less the right is {shown}.",
                call("+", self.link.right, found.amount),
            )
        repaired = self._stating(replace(self.weak, right=mended))
        if found.exact and self._survives(repaired):
            yield Suggestion(text, repaired)
        elif not found.exact and self.problem.variables:
            best = next(self.best_constant(), Suggestion(""))
            yield Suggestion(f"{text} {best.text}".strip(), best.problem)

    def _is_plain_to_see(self, found: Mismatch) -> bool:
        """A varying factor may be all that the claim is about. x**2 <= x is not mended by x**2 <= x*x."""
        nodes = list(walk(self.link))
        if not variables(found.amount) or any(isinstance(node, Binder | Over) for node in nodes):
            return False
        return len(nodes) <= _SHORT_CLAIM or (self.inequality and len(variables(self.link)) == 1)

    def failing_range(self) -> Iterator[Suggestion]:
        relations = (self.link, *self.problem.given)
        if len(self.problem.variables) != 1 or any(
            isinstance(n, Binder | Over) for r in relations for n in walk(r)
        ):
            return
        from ..solving.answer import answer
        from ..solving.question import read_question

        (name,) = self.problem.variables
        asked = opposite(self.link) if self.inequality else replace(self.link, operator="==")
        solution = answer(read_question(asked, name, self.problem.given, {}), 8, _SOLVING_SECONDS)
        parts = [*map(str, solution.intervals), *(f"{{{x}}}" for x in solution.roots if not self.inequality)]
        if solution.unresolved or not 0 < len(parts) <= _MOST_STRETCHES:
            return
        verb, kind = "holds" if self.link.operator == "==" else "fails", "real " * bool(self.problem.integers)
        text = f"It {verb} for {kind}{name} in {' and '.join(parts)}, and only there."
        if self.inequality:
            low, high = solution.intervals[0], solution.intervals[-1]
            # Cutting off all to one side of a sliver in the middle would throw away too much.
            sliver = math.isclose(
                float(low.low.replace("oo", "inf")), float(high.high.replace("oo", "inf")), rel_tol=0.01
            )
            for end, side in ((high.high, 1), (low.low, -1)):
                if (
                    "oo" not in end
                    and len(end) < 20
                    and (not sliver or low.low_included or high.high_included)
                ):
                    bound = Relation(Variable(name), ">=" if side > 0 else "<=", self._just_past(end, side))
                    if self._mends(bound):
                        yield Suggestion(f"{text} Assume {to_text(bound)}.", self._assuming(bound))
        yield Suggestion(text)

    def _just_past(self, end: str, side: int) -> Number:
        """A round number on that side of a decimal, or the decimal itself if it is short, and so exact."""
        if "e" in end and abs(int(end.partition("e")[2])) > 1000:
            raise OverflowError(end)
        value = Fraction(end) if len(end) < 6 else rounded(Fraction(end), 4, side)
        if self.problem.integers and abs(value) < 10**6:
            value = Fraction(side * math.ceil(side * Fraction(end)))
        return Number(value)

    def best_constant(self) -> Iterator[Suggestion]:
        """Constants with the most digits are tried first: they are the likeliest to have been rounded."""
        if not self.inequality:
            return
        link, given = self.weak, self.problem.given
        choices: list[tuple[Dial, int | None]] = [(dial, None) for dial in dials(link)]
        choices += [
            (dial, i) for i, each in enumerate(given) if len(variables(each)) > 1 for dial in dials(each)
        ]
        # A long number that occurs twice is one quantity, such as the horizon, and not a constant to tune.
        every = [dial.value for each in (link, *given) for dial in dials(each)]
        choices = [choice for choice in choices if choice[0].digits < 2 or every.count(choice[0].value) == 1]
        choices = sorted(choices, key=lambda choice: -choice[0].digits)[:_MOST_DIALS]
        choices += [(Dial(replace(link, right=call("*", HOLE, link.right)), ONE), None)]
        choices += [(Dial(replace(link, right=call("+", link.right, HOLE)), ZERO), None)]
        failing = self._assuming(opposite(link))
        for dial, index in choices:
            best, values = best_setting(
                dial, self.problem if index is None else failing, self.refutation
            ) or (0, [])
            for value in values:
                changed = dial.turned_to(value)
                hypotheses = tuple(changed if place == index else each for place, each in enumerate(given))
                repaired = replace(
                    self.problem, links=(changed if index is None else link,), given=hypotheses
                )
                if self._survives(repaired):
                    change = _change(dial, to_text(value), in_hypothesis=index is not None)
                    yield Suggestion(f"{change} The best constant there seems to be {best:.10g}.", repaired)

    def reversal(self) -> Iterator[Suggestion]:
        if self.inequality and self.problem.variables:
            repaired = self._stating(replace(self.link, operator=_REVERSED[self.link.operator]))
            if self._survives(repaired):
                yield Suggestion("The inequality seems to hold the other way round.", repaired)

    def further_hypothesis(self) -> Iterator[Suggestion]:
        names = [Variable(name) for name in variables(self.link)]
        ideas = [
            Relation(name, operator, number(bound)) for operator, bound in _USUAL_BOUNDS for name in names
        ]
        pairs = (order for pair in _compared(self.link) for order in permutations(pair))
        ideas[len(names) : 0] = [Relation(first, "<=", second) for first, second in dict.fromkeys(pairs)]
        ideas += [Relation(call("Abs", name), "<", ONE) for name in names]
        excluding = (idea for idea in ideas if not is_admissible(Problem((), (idea,)), self.refutation.point))
        for idea in islice(excluding, _MOST_HYPOTHESES_TRIED):
            if not self.pool.rules_out(idea) and self._mends(idea):
                yield Suggestion(f"It seems to hold if also {to_text(idea)}.", self._assuming(idea))


def _compared(link: Relation) -> Iterator[tuple[Expr, Expr]]:
    """Pairs of variables that the claim sets against each other, and so are in the same units."""
    for node in walk(link):
        match node:
            case (
                Call("kl" | "binomial" | "Min" | "Max", (Variable() as first, Variable() as second))
                | Call("+", (Variable() as first, Call("neg", (Variable() as second,))))
                | Binder(limits=(Variable() as first, Variable() as second))
            ) if {first.name, second.name} <= set(variables(link)):
                yield first, second


def _change(dial: Dial, value: str, *, in_hypothesis: bool) -> str:
    if dial.setting is ONE or dial.setting is ZERO:
        return (
            f"Multiply the right side by {value}."
            if dial.setting is ONE
            else f"Add {value} to the right side."
        )
    where = f" in the hypothesis {to_text(dial.turned_to(dial.setting))}" if in_hypothesis else ""
    return f"Replace {to_text(dial.setting)} by {value}{where}."
