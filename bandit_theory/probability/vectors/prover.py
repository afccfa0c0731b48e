"""Proves a step that may hold vectors or matrices. The prover of steps sees only numbers."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from ...findings.finding import Premise, Step, Trust
from ...notation.sizes import exact_value
from ...notation.text import to_text
from ...notation.tree import (
    INTEGERS,
    Aggregate,
    Binder,
    Call,
    Compound,
    Connective,
    Expr,
    Indexed,
    Linear,
    LinearOperation,
    Member,
    Over,
    Relation,
    Variable,
    call,
    children,
    number,
    variables,
    walk,
)
from ...notation.typed import conjuncts
from ...numerics import holds
from .. import prover
from ..context import Context, Declaration, Definition, Entry, Sort
from ..models.signature import subscripts_of
from ..models.symbols import name_of, names_in, terms_of
from ..outcome import Effort, ProofOutcome
from .definiteness import Grade
from .goals import Goals
from .instances import Placed, gather, with_signs
from .knowledge import MatrixKnowledge, Scope, closed, fresh_variable, is_call, ranging
from .ledger import Ledger
from .naming import Naming, subject_of, with_estimates_written_out
from .recurrences import of_each_round, of_projected_steps
from .restatements import DUALITY, by_duality, multiplied_out, with_angles
from .rounds import by_an_average, by_three_points
from .selection import are_too_few, choices, equations_and_signs, potentials, signs
from .shapes import Shape, Shapes, is_norm, may_be_undefined
from .spectra import diagonalised
from .translator import Translator
from .words import IDENTITY, Untranslatable

_Try = tuple[Expr, Sequence[Entry | Premise], tuple[Entry, ...], Effort]
"""A goal in numbers, what it rests on, the entries to prove it from, and the effort."""

_INVERSE = Premise(Trust.LEMMA, "A square matrix A with A*B == I has the inverse B")
_DIAGONAL = Step("In a basis in which the matrices are diagonal, with a last index for the coordinate:")
_UNFIT = "Its vectors and matrices do not fit together, or a matrix is not known to be definite."


def prove(statement: Expr, context: Context, effort: Effort = Effort.FULL) -> ProofOutcome:
    shapes = Shapes([statement, *(entry.content for entry in context.entries)])
    if not shapes.is_linear:
        return prover.prove(statement, context, effort)
    if not (shapes.occur_in(statement) or context.is_complete or effort in (Effort.BRIEF, Effort.PATIENT)):
        # A name for a norm, as in a[t] = ‖x[t] − u‖², is best left a name.
        plain_entries = tuple(own for own in context.entries if not shapes.occur_in(*terms_of(own.content)))
        found = prover.prove(statement, replace(context, entries=plain_entries), Effort.SECOND)
        if found.steps:
            return found
    if product := _without_an_inverse(statement, shapes):
        found = _prove_linear(
            product, context, shapes, Effort.BRIEF if effort == Effort.BRIEF else Effort.SECOND
        )
        if found.steps:
            return replace(found, method="linear algebra", lemmas=(*found.lemmas, _INVERSE))
    if (
        context.is_complete
        and effort != Effort.BRIEF
        and (plain := with_estimates_written_out(statement, context, shapes))
    ):
        found = _prove_linear(plain[0], replace(context, entries=plain[1]), shapes, Effort.SECOND)
        if found.steps:
            used = tuple(own for own in context.entries if own in found.used or own not in plain[1])
            return replace(found, used=used)
    return _prove_linear(statement, context, shapes, effort)


def _without_an_inverse(statement: Expr, shapes: Shapes) -> Relation | None:
    """A·B = I for A⁻¹ = B. Of square matrices, that shows both that A has an inverse and that it is B."""
    if isinstance(statement, Relation) and statement.operator == "==" and not shapes.rectangular:
        for inverse, other in itertools.permutations(children(statement)):
            is_square = shapes.of(inverse) == shapes.of(other) == Shape.SQUARE
            if is_square and is_call(inverse, "**") and exact_value(inverse.args[1]) == -1:
                return Relation(call("*", inverse.args[0], other), "==", IDENTITY)
    return None


def _prove_linear(statement: Expr, context: Context, shapes: Shapes, effort: Effort) -> ProofOutcome:
    naming = Naming(statement, context, shapes)
    entries = (*naming.sources, *naming.definitions)
    if naming.definitions:
        shapes = Shapes([naming.statement, *(entry.content for entry in entries)])
    start = partial(_LinearProof, naming.statement, replace(context, entries=entries), shapes)
    found = ProofOutcome(obstacle=_UNFIT)
    with suppress(Untranslatable):
        found = start().outcome(naming.unnamed, effort)
    if not (found.steps or found.contradictory) and context.is_complete and effort != Effort.BRIEF:
        found = start().in_a_diagonal_basis(naming.unnamed) or found
    legend = (Step(f"{entry.origin.text}.") for entry in naming.definitions if found.steps)
    used = {*naming.needs, *(own for entry in found.used for own in naming.sources.get(entry, ()))}
    return replace(
        found,
        steps=(*legend, *found.steps),
        used=tuple(entry for entry in context.entries if entry in used and (found.used or found.steps)),
        contradictory=tuple(entry for entry in found.contradictory if entry in context.entries),
    )


class _LinearProof:
    def __init__(self, statement: Expr, context: Context, shapes: Shapes) -> None:
        self.statement, self.context, self.shapes = statement, context, shapes
        self.plain = [entry for entry in context.entries if not shapes.occur_in(*terms_of(entry.content))]
        self.behind: dict[Entry, Sequence[Entry | Premise]] = {entry: [entry] for entry in self.plain}
        """Each entry in numbers, with the entries and the lemmas that it comes from."""
        self._from_table: dict[Entry, Sequence[Entry | Premise]] = {}
        self.translator = Translator(
            MatrixKnowledge(context.entries, shapes),
            cache(self._follows),
            is_trusting=not context.is_complete,
        )
        self._goals = Goals(self.translator, self._names)
        for weight, grade in _weights(statement):
            presumed = self.translator.definiteness.presumed
            presumed[weight] = max(grade, presumed.get(weight, grade))

    def outcome(self, unnamed: Expr, effort: Effort) -> ProofOutcome:
        """`unnamed` is the statement with its matrices written out."""
        translator = self.translator
        goal = self._goals.of(self.statement)
        needs, own = list(translator.used), list(translator.terms)
        for entry in (entry for entry in self.context.entries if entry not in self.behind):
            self._translate(entry)
        translator.is_trusting = False
        for coefficient in self._coefficients(unnamed) if self.context.is_complete else ():
            if (found := self._is_defined(*coefficient)) is None:
                return ProofOutcome(obstacle=f"No proof was found that {to_text(coefficient[0])} is defined.")
            needs += found
        if goal == Compound(Connective.AND, ()):
            return self._restated(
                ProofOutcome((Step("Multiplied out, it is plain."),), "linear algebra"), needs
            )
        subject = subject_of(self.statement, self.context, self.shapes)
        if subject != self.statement:
            own = [
                each for each in translator.terms if not (each[1] and may_be_undefined(each[0], self.shapes))
            ]
        outcome = ProofOutcome()
        for other, more, entries, own_effort in itertools.chain(
            self._restated_tries(own) if effort != Effort.BRIEF else (),
            self._by_recurrences(goal, own) if self.context.is_complete and effort != Effort.BRIEF else (),
            ((goal, [], *each) for each in self._tries(goal, own, Ledger(translator, subject), effort)),
        ):
            if own_effort == Effort.SEQUENCES and are_too_few(entries, other):
                continue
            outcome = prover.prove(other, replace(self.context, entries=entries), own_effort)
            if outcome.steps:
                return self._restated(outcome, [*needs, *more])
        if self.shapes.occur_in(self.statement) and not outcome.is_blamed:
            obstacle = "No proof was found from the facts on vectors and matrices."
            return ProofOutcome(obstacle=obstacle, is_unfinished=outcome.is_unfinished)
        return self._restated(outcome, [])

    def in_a_diagonal_basis(self, unnamed: Expr) -> ProofOutcome | None:
        # A name may hide a coefficient, which the prover of numbers would then not see.
        needs: list[Entry | Premise] = []
        try:
            for coefficient in self._coefficients(unnamed) if unnamed != self.statement else ():
                if (more := self._is_defined(*coefficient)) is None:
                    return None
                needs += more
        except Untranslatable:
            return None
        if not (found := diagonalised(self.statement, Ledger(self.translator, self.statement))):
            return None
        self.behind |= found.facts
        for effort in (Effort.SECOND, Effort.SEQUENCES):
            outcome = prover.prove(found.goal, replace(self.context, entries=tuple(self.behind)), effort)
            if outcome.steps:
                return self._restated(
                    replace(outcome, steps=(_DIAGONAL, *outcome.steps)), [*needs, *found.needs]
                )
        return None

    def _coefficients(self, term: Expr, scope: Scope = ()) -> Iterator[Placed]:
        """The numbers that multiply vectors or matrices and may be undefined, the innermost first."""
        shapes = self.shapes
        if not shapes.occur_in(term):
            return
        with self.translator.under(scope):
            inner = (*scope, self.translator.range_of(term)) if isinstance(term, Binder | Over) else scope
        yield from (found for part in children(term) for found in self._coefficients(part, inner))
        if isinstance(term, Call) and any(shapes.of(own) != Shape.NUMBER for own in term.args):
            numbers = [own for own in term.args if shapes.of(own) == Shape.NUMBER]
            numbers = [call("/", number(1), *numbers)] if term.function == "/" else numbers
            yield from ((own, scope) for own in numbers if may_be_undefined(own, shapes))

    def _is_defined(self, coefficient: Expr, scope: Scope) -> list[Entry | Premise] | None:
        """Shown apart from the step, since a fact about x/c would be taken to say that c is not 0."""
        translator, ledger = self.translator, Ledger(self.translator, self.statement)
        terms, translator.terms, translator.used = translator.terms, {}, []
        with translator.under(scope):
            goal = closed(translator.scalar(Relation(coefficient, "==", coefficient)), scope)
        with_signs(translator.terms, ledger, list(translator.terms))
        translator.terms = terms
        outcome = prover.prove(
            goal, replace(self.context, entries=self._with(list(ledger.facts), ledger)), Effort.SECOND
        )
        return [*translator.used, *self._behind(outcome)] if outcome.steps else None

    def _behind(self, outcome: ProofOutcome) -> list[Entry | Premise]:
        behind = self._from_table | self.behind
        return [source for entry in outcome.used for source in behind[entry]]

    def _restated_tries(self, own: Sequence[Placed]) -> Iterator[_Try]:
        """For the step in other forms. That it is defined as it stands has been shown."""
        translator, step = self.translator, self.statement
        if not isinstance(step, Relation):
            return
        terms, translator.used = dict(translator.terms), []
        with suppress(Untranslatable):
            if self.context.is_complete and (mean := by_an_average(step, Ledger(translator, step))):
                goal, more = self._goals.of(mean), list(translator.used)
                mine = [each for each in translator.terms if each not in terms or each in own]
                tries = self._tries(goal, mine, Ledger(translator, mean), Effort.SECOND)
                yield from ((goal, more, *each) for each in tries)
        translator.terms = dict(terms)
        if not any(isinstance(node, Binder) for node in walk(step)):
            return
        with suppress(Untranslatable):
            if self.context.is_complete and (
                found := by_three_points(step, ledger := Ledger(translator, step))
            ):
                translator.used = list(found[1])
                goal = self._goals.of(found[0])
                yield goal, list(translator.used), self._with(list(ledger.facts), ledger), Effort.SEQUENCES
        translator.terms = dict(terms)
        with suppress(Untranslatable):
            if opened := multiplied_out(step, ledger := Ledger(translator, step)):
                translator.used = []
                goal = self._goals.of(opened)
                more = list(translator.used)
                yield goal, more, self._with(list(ledger.facts), ledger), Effort.SECOND
                if self.context.is_complete and with_angles(opened, ledger):
                    entries = self._with(list(ledger.facts), ledger)
                    yield from ((goal, more, entries, each) for each in (Effort.SECOND, Effort.SEQUENCES))
        with suppress(Untranslatable):
            translator.used = [DUALITY]
            if dual := by_duality(step, self._names, Ledger(translator, step)):
                translator.terms = {}
                goal, ledger = self._goals.of(dual[0]), Ledger(translator, dual[0])
                more = list(translator.used)
                is_definite = all(ledger.grade(own) == Grade.DEFINITE for own in children(dual[1])[1:])
                unit = Relation(dual[1], "==" if is_definite else "<=", number(1))
                ledger.state(unit, (), DUALITY, translator.used)
                mine, translator.terms = list(translator.terms), translator.terms | terms
                translator.terms = {
                    each: None for each in translator.terms if each in mine or each not in own
                }
                yield from ((goal, more, *each) for each in self._tries(goal, mine, ledger, Effort.SECOND))
        translator.terms = terms

    def _by_recurrences(self, goal: Expr, own: Sequence[Placed]) -> Iterator[_Try]:
        """An induction, from how each term of the step changes in one round."""
        translator, t = self.translator, fresh_variable("t", self._names)
        terms, tried = translator.terms, list[list[Expr]]([[]])
        is_squared = any(is_call(node, "**") and is_norm(node.args[0]) for node in walk(self.statement))
        for in_squares in (is_squared, not is_squared):
            translator.terms, ledger = dict(terms), Ledger(translator, self.statement)
            for term in (term for term, scope in own if not scope):
                of_each_round(term, t, ledger, in_squares=in_squares)
            if in_squares:
                of_projected_steps(ledger)
            with_signs(translator.terms if ledger.facts else (), ledger, ())
            translator.terms = terms
            if list(ledger.facts) not in tried:
                tried.append(list(ledger.facts))
                yield goal, [], self._with(tried[-1], ledger), Effort.SEQUENCES

    @property
    def _names(self) -> set[str]:
        terms = (term for entry in self.context.entries for term in terms_of(entry.content))
        return names_in(self.statement, *terms)

    def _tries(
        self, goal: Expr, own: Sequence[Placed], ledger: Ledger, effort: Effort
    ) -> Iterator[tuple[tuple[Entry, ...], Effort]]:
        """A search with each choice of facts, and then the full effort with the likeliest."""
        if not own:
            yield self._with([], ledger), effort
            return
        stated = [goal, *ledger.facts, *(term for entry in self.behind for term in terms_of(entry.content))]
        has_a_square = any(is_call(node, "**") and is_norm(node.args[0]) for node in walk(self.statement))
        has_a_square &= not any(isinstance(node, Binder) for node in walk(self.statement))
        has_sums = self.context.is_complete and any(
            isinstance(node, Binder | Over) for node in walk(ledger.step)
        )
        tried: list[tuple[Entry, ...]] = []
        for is_all in gather(own, ledger):
            names = {atom.name for atom in self.translator.atoms.symbols}
            few, more, most = (
                self._with(each, ledger) for each in choices(list(ledger.facts), stated, names)
            )
            # The lemmas on growth seldom need an earlier step.
            alone = tuple(entry for entry in few if entry.origin.kind != Trust.STEP)
            squares = [self._with(equations_and_signs(list(ledger.facts)), ledger)] * has_a_square
            for entries in (few, *squares, more, most) if is_all else (alone,):
                if entries not in tried and (effort != Effort.BRIEF or not is_all):
                    tried.append(entries)
                    yield entries, Effort.SECOND
                    if has_sums and entries not in squares:
                        yield entries, Effort.SEQUENCES
            for fact in potentials(list(ledger.facts)) if has_sums and not is_all else ():
                yield self._with([fact, *signs(list(ledger.facts))], ledger), Effort.SEQUENCES
        if effort != Effort.SECOND:
            yield more, effort

    def _with(self, facts: Sequence[Expr], ledger: Ledger) -> tuple[Entry, ...]:
        """The context in numbers, and these instances of the table."""
        self._add_sorts()
        table = {}
        for fact in facts:
            source, rests_on = ledger.facts[fact]
            table[Entry(fact, source)] = [*rests_on, *[source] * (source.kind == Trust.LEMMA)]
        self._from_table |= table
        return (*self.behind, *table)

    def _follows(self, event: Expr) -> Sequence[Entry] | None:
        if isinstance(event, Relation) and not names_in(event):
            return () if holds(event, {}) else None
        outcome = prover.prove(event, Context(tuple(self.plain), is_complete=True))
        return outcome.used if outcome.steps else None

    def _translate(self, entry: Entry) -> None:
        content = entry.content
        if isinstance(content, Definition) and self.shapes.of(content.symbol) == Shape.NUMBER:
            with suppress(Untranslatable):
                self.translator.used = []
                scope = tuple(
                    ranging(name) for name in variables(content.symbol) if content.symbol != Variable(name)
                )
                with self.translator.under(scope):
                    value = self.translator.scalar(content.value)
                self.behind[replace(entry, content=replace(content, value=value))] = [
                    entry,
                    *self.translator.used,
                ]
                if is_norm(content.value):
                    sign = closed(Relation(content.symbol, ">=", number(0)), scope)
                    self.behind[replace(entry, content=sign)] = [entry]
        for part in conjuncts(content) if isinstance(content, Expr) else ():
            for fact in _from_the_first_round(part):
                with suppress(Untranslatable):
                    self.translator.used = []
                    numbers = self.translator.scalar(fact)
                    self.behind[replace(entry, content=numbers)] = [entry, *self.translator.used]
                    break

    def _add_sorts(self) -> None:
        declarations = [(e, e.content) for e in self.context.entries if isinstance(e.content, Declaration)]
        constants = {
            name_of(said.symbol): entry for entry, said in declarations if said.sort == Sort.CONSTANT
        }
        for atom, names in self.translator.atoms.symbols.items():
            if names <= set(constants):
                origin = Premise(Trust.CONVENTION, f"{to_text(atom)} is not random")
                self.behind[Entry(Declaration(atom, Sort.CONSTANT), origin)] = [
                    constants[name] for name in names
                ]
        members = (node for node in walk(self.statement) if isinstance(node, Indexed))
        for index in (
            index for node in members if self.shapes.occur_in(node) for index in subscripts_of(node)
        ):
            if isinstance(index, Variable) and index.name in variables(self.statement):
                origin = Premise(Trust.CONVENTION, f"{index.name} is an integer")
                self.behind.setdefault(Entry(Member(index, INTEGERS), origin), [origin])
        for entry, said in declarations:
            if said.dimension is not None and exact_value(said.dimension) is None:
                for fact in (Member(said.dimension, INTEGERS), Relation(said.dimension, ">=", number(1))):
                    self.behind.setdefault(Entry(fact, entry.origin), [entry])

    def _restated(self, outcome: ProofOutcome, needs: Sequence[Entry | Premise]) -> ProofOutcome:
        """In terms of the context's own entries."""
        sources = [*needs, *self._behind(outcome)]
        lemmas = [source for source in sources if isinstance(source, Premise)]
        named = any(lemma.kind == Trust.LEMMA for lemma in lemmas)
        return replace(
            outcome,
            method="linear algebra" if named else outcome.method,
            used=tuple(entry for entry in self.context.entries if entry in sources),
            lemmas=tuple(dict.fromkeys((*outcome.lemmas, *lemmas))),
            contradictory=tuple(entry for entry in outcome.contradictory if entry in self.plain),
        )


def _from_the_first_round(fact: Expr) -> Iterator[Expr]:
    """The fact, and then less of it. A growing matrix is known to be definite only from its start."""
    yield fact
    if isinstance(fact, Over) and fact.aggregate == Aggregate.FOR_ALL:
        yield replace(fact, conditions=(*fact.conditions, Relation(number(1), "<=", Variable(fact.variable))))


def _weights(statement: Expr) -> Iterator[tuple[Expr, Grade]]:
    for node in walk(statement):
        match node:
            case Linear(LinearOperation.NORM, (_, Call("**", (weight, power)))) if name_of(weight):
                if exact_value(power) == -1:
                    yield weight, Grade.DEFINITE
            case Linear(LinearOperation.NORM, (_, weight)) if name_of(weight):
                yield weight, Grade.SEMIDEFINITE
