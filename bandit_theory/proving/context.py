"""A region with the slower tools attached: samples, z3 and the normal form."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import count

import sympy as sp

from ..notation.problem import Problem
from .endpoints import Endpoint
from .facts import Fact, Sign
from .normal_form import NormalForm
from .polynomials import expand, factorise, split_content
from .region import PointSet, structural_sign
from .samples import Points, sample
from .smt import Solver
from .terms import Term, Unsupported, exp, find, log, size, substitute, symbols

_ORACLE_STEPS = 8_000
_LARGEST_FOR_ORACLE = 80
_MOST_ATOMS_FOR_ORACLE = 3


class Workspace:
    """What one proof attempt shares: its solver, and each context that it has met."""

    def __init__(self) -> None:
        self._contexts: dict[tuple[frozenset[Fact], frozenset[Term]], ScalarContext] = {}
        self.of_problems: dict[Problem, ScalarContext] = {}

    @cached_property
    def solver(self) -> Solver:
        return Solver()

    def context(self, facts: Iterable[Fact], integers: Iterable[Term] = ()) -> ScalarContext:
        distinct, whole = tuple(dict.fromkeys(facts)), frozenset(integers)
        key = (frozenset(distinct), whole)
        if key not in self._contexts:
            self._contexts[key] = ScalarContext(distinct, whole, self)
        return self._contexts[key]


class ScalarContext(PointSet):
    def __init__(self, facts: tuple[Fact, ...], integers: frozenset[Term], workspace: Workspace) -> None:
        super().__init__(facts, integers)
        self.workspace = workspace
        self.normal = NormalForm(self)
        self._signs: dict[Term, Sign] = {}

    @cached_property
    def points(self) -> Points:
        return sample(self)

    def sign(self, term: Term) -> Sign:
        """The signs that the term may take, by `quick_sign`, factoring and a short call to z3."""
        if term not in self._signs:
            self._signs[term] = sign = self.quick_sign(term)
            if not sign.direction and sign != Sign.ZERO:
                self._signs[term] = sign & self._closer_sign(term, sign) or Sign.ZERO
        return self._signs[term]

    def _closer_sign(self, term: Term, sign: Sign) -> Sign:
        seen = self.points.seen(term)
        # In floats 1 − 1/(1 + exp(−x)) is 0 far out.
        if Sign.NON_ZERO in seen or (seen and sign in seen and not (term.is_Add and term.has(exp))):
            return sign
        factored = factorise(term).product if term.is_Add else term
        if not factored.is_Add and factored.args:
            return structural_sign(factored, self.sign)
        if seen and sign in seen:
            return sign
        sign &= self.quick_sign(factored) & self._sign_of_logs(factored)
        if size(factored) <= _LARGEST_FOR_ORACLE and len(find(factored, exp, log)) <= _MOST_ATOMS_FOR_ORACLE:
            for guess in (Sign.POSITIVE, Sign.NEGATIVE, Sign.NON_NEGATIVE, Sign.NON_POSITIVE):
                worth_asking = seen and seen & Sign.NON_ZERO in guess and sign not in guess and guess & sign
                if worth_asking and self.workspace.solver.implies(
                    self, Fact.of(factored, guess), _ORACLE_STEPS
                ):
                    return sign & guess
        return sign

    def _sign_of_logs(self, total: Term) -> Sign:
        """log a + log b - c has the sign of a·b - exp(c)."""
        parts = [part.as_coeff_Mul() for part in sp.Add.make_args(total)]
        logs = [(number, atom) for number, atom in parts if atom != 1]
        if (
            len(parts) > 1
            and logs
            and all(isinstance(atom, log) and abs(number) in (1, 2) for number, atom in logs)
        ):
            falling = sp.Add(*(number * atom for number, atom in parts if number < 0))
            with suppress(Unsupported):
                return self.quick_sign(expand(self.normal(exp(total - falling) - exp(-falling))))
        return Sign.ANY

    def holds(self, fact: Fact) -> bool:
        return self.sign(fact.term) in fact.sign

    def core(self, fact: Fact, *, is_new: bool = False) -> Fact:
        """An equivalent fact: the numerator, without the factors whose sign is known and never 0.

        If the fact `is_new`, little is spent on the sign of its main factor, which is what it says.
        """
        constant, factors = factorise(fact.term)
        kept = [sp.sign(constant)]
        main = max((factor for factor, times in factors if times > 0), key=size, default=None)
        for factor, times in factors:
            sign = self.quick_sign(factor, depth=1) if is_new and factor == main else self.sign(factor)
            if times < 0:
                sign = sign & Sign.NON_ZERO or Sign.POSITIVE
            if sign.direction:
                kept.append(sign.direction ** abs(times))
            elif times % 2 and (times > 0 or fact.is_inequality):
                kept.append(factor)
            elif times > 0:
                kept.append(factor**2)
        return Fact(sp.Mul(*kept), fact.sign)

    def _tidied(self, fact: Fact) -> Fact:
        """An equivalent fact in normal form. Between integers, x > y becomes x >= y + 1."""
        term = expand(self.core(Fact(self.normal(fact.term), fact.sign), is_new=True).term)
        number, rest = term.as_coeff_Add()
        content, shape = split_content(rest)
        if fact.is_inequality and rest != 0 and self.is_integer(shape):
            least = (
                (-number / content).floor() + 1
                if fact.sign == Sign.POSITIVE
                else (-number / content).ceiling()
            )
            return Fact(shape - least, Sign.NON_NEGATIVE)
        return Fact(term, fact.sign)

    def assume(self, *facts: Fact, integers: Iterable[Term] = ()) -> ScalarContext:
        """A context that holds every point of this one where the facts are defined and true."""
        context = self.workspace.context(self.facts, self.integers.union(integers))
        for fact in facts:
            # Leaving a fact out only widens the context.
            with suppress(Unsupported):
                tidy = context._tidied(fact)
                if context.quick_sign(tidy.term, depth=0) not in tidy.sign:
                    context = self.workspace.context([*context.facts, tidy], context.integers)
        return context

    def tidy_bounds(self, x: Term) -> list[Endpoint]:
        """The bounds on x in normal form, without those that another one implies."""
        kept = list(dict.fromkeys(b._replace(value=self.normal(b.value)) for b in self.bounds(x)))
        for bound in list(kept):
            for other in kept:
                needed = Sign.POSITIVE if bound.strict and not other.strict else Sign.NON_NEGATIVE
                rival = other != bound and other.side == bound.side
                if rival and self.sign(bound.side * (other.value - bound.value)) in needed:
                    kept.remove(bound)
                    break
        return kept

    def without(self, x: Term) -> ScalarContext:
        """Facts free of x that hold at every point of this context."""
        others = [fact for fact in self.facts if x not in symbols(fact.term)]
        signs = [Fact.of(y, self.quick_sign(y)) for y in self.variables if y != x]
        bounds = self.bounds(x)
        gaps = [
            high._replace(strict=low.strict or high.strict).on(low.value)
            for low in bounds
            for high in bounds
            if low.side > 0 > high.side
        ]
        context = self.workspace.context(others, self.integers - {x})
        return context.assume(*(fact for fact in signs if fact.sign != Sign.ANY), *gaps)

    def replacing(self, old: Term, new: Term, *extra: Fact, integers: Iterable[Term] = ()) -> ScalarContext:
        """The context with `new`, equal to `old` at the points that matter, written for it in each fact."""
        kept, changed = [], []
        for fact in self.facts:
            if not fact.term.has(old):
                kept.append(fact)
                continue
            with suppress(Unsupported):
                changed.append(Fact(substitute(fact.term, old, new), fact.sign))
        context = self.workspace.context(kept, self.integers.union(integers))
        return context.assume(*extra, *sorted(changed, key=lambda fact: size(fact.term)))

    def fresh(self, stem: str, *terms: Term) -> Term:
        """A variable that neither this context nor the terms mention, even as a bound variable."""
        taken = self.integers.union(*(t.atoms(sp.Symbol) for t in (*terms, *(f.term for f in self.facts))))
        names = (sp.Symbol(f"{stem}_{i}" if i else stem) for i in count())
        return next(name for name in names if name not in taken)
