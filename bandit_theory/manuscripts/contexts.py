"""Gathers the context of a step: what it cites, the facts that bear on it, and conventions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from ..findings.finding import Trust
from ..notation.names import is_estimate, letter_of
from ..notation.orders import orders_in
from ..notation.tree import (
    Compound,
    Connective,
    Expr,
    Indexed,
    Probability,
    Relation,
    Variable,
    opposite,
    variables,
)
from ..probability.context import Content, Definition, Unusable
from .argument import Argument
from .carried import Carried, carry
from .constants import is_parameter
from .facts import ScopedFact
from .forms import as_known, forms_of, is_likely_enough
from .game import facts_of
from .late_starts import as_an_equation, may_unfold
from .points import at_the_points
from .premises import as_equation
from .steps import ProofStep, StatedResult
from .surroundings import Known, Surroundings, by_convention, with_conventions
from .symbols import (
    Symbol,
    bound_letters,
    conjuncts,
    has_chance,
    index_letters,
    innermost,
    is_statement,
    members,
    negated,
    nodes,
    outside_chances,
    sides,
    symbols_in,
    terms_of,
)
from .tuning import best_values, held_to_its_range

MAX_STEPS = 10
"""The earlier steps that are offered uncited."""
MAX_HYPOTHESES = 40
_DEPTH = 4
"""How far hypotheses are followed, from the symbols of one to the next."""
_NEARBY = 3
"""This many of the last steps are offered even if they share only a parameter with the step."""


class Contexts:
    def __init__(self, argument: Argument, *, is_complete: bool = False) -> None:
        self._is_complete, self._provisos = is_complete, argument.provisos
        self._ledger, self._labelled, self._results = (
            argument.ledger,
            argument.labelled,
            argument.scopes.results,
        )
        self._uses: dict[StatedResult, set[StatedResult]] = defaultdict(set)
        for step in argument.steps:
            for used in self._results_cited(step):
                if step.result and not self._reaches(used, step.result):
                    self._uses[step.result].add(used)

    def of(self, step: ProofStep, statement: Expr) -> Surroundings:
        ledger, time = self._ledger, step.time
        beneath = ledger.definitions_under(symbols_in(statement), time)
        symbols = {name: one for fact in beneath for name, one in fact.symbols.items()} | symbols_in(
            statement
        )
        cited = self._cited(step)
        chosen = [*cited, *step.margin, *self._earlier(step, statement, symbols)]
        chosen += [*self._referred_to(_cited_in_proof(step)[-_NEARBY:], step), *self._tuning(step, symbols)]
        # What holds on an event may meet a mean such as μ = E[X] only as a name.
        is_on_an_event = not has_chance(statement) and any(
            fact.is_pathwise for fact in (*chosen, *ledger.cases(time))
        )
        closed = {fact for fact in beneath if is_on_an_event and _defines_a_mean(fact)}
        definitions = (fact.content for fact in beneath if fact not in closed)
        seen = [statement, *(one.value for one in definitions if isinstance(one, Definition))]
        unknowns = [
            one for term in seen for one in outside_chances(term) if not ledger.definition(one.name, time)
        ]
        is_calculation = not has_chance(*seen) and all(map(is_parameter, unknowns))
        if is_calculation:
            chosen = [fact for fact in chosen if not has_chance(*terms_of(fact.content))]
        chosen = [fact for fact in chosen if not (fact.steps and _is_in_question(fact.content, seen))]
        chosen += [] if has_chance(*seen) else self._cases_by_name(symbols, time)
        carried = {
            fact: carry(fact, time, ledger, to_every_outcome=has_chance(*seen), is_cited=fact in cited)
            for fact in chosen
        }
        for _ in range(_DEPTH):
            symbols |= {
                name: one for found in carried.values() for name, one in symbols_in(found.content).items()
            }
            assumed = ledger.assumed(symbols.values(), time)
            new = [fact for fact in assumed[::-1] if fact not in carried and _is_for(fact, symbols, step)]
            room = max(MAX_HYPOTHESES + len(chosen) - len(carried), 0)
            carried |= {fact: carry(fact, time, ledger) for fact in new[:room]}
        # A contradiction among the directives, whatever it is about, rules out a refutation.
        directives = ledger.directives(time) if step.is_marked else ()
        carried |= {fact: carry(fact, time, ledger) for fact in directives if fact not in carried}
        carried |= {
            one: carry(one, one.time + 1, ledger) for found in carried.values() for one in found.extras
        }
        carried |= {
            fact: Carried(as_an_equation(fact))
            for fact in carried
            if fact.floors and not may_unfold(fact, seen, carried)
        }
        known: dict[Content, Known] = {}
        likely = [
            fact.steps[-1] for fact in carried if fact.is_pathwise and fact.steps and fact.steps[-1].odds
        ]
        odds = max(likely, key=lambda one: one.time).odds if likely else None
        summed = {name for fact in carried for name in bound_letters(*terms_of(fact.content))}
        for fact, found in sorted(carried.items(), key=lambda item: item[0].time):
            is_doubt = not fact.is_sure or isinstance(found.content, Unusable)
            # Only a directive or its own margin can keep a marked step from being refuted.
            if (
                step.is_marked
                and is_doubt
                and fact.origin.kind != Trust.DIRECTIVE
                and fact not in step.margin
            ):
                continue
            if fact in closed or (
                fact.is_pathwise and (has_chance(*seen) or (is_calculation and not fact.is_sure))
            ):
                continue
            forms = [*forms_of(fact, found, seen, summed), *self._spelled_out(fact, time)]
            if fact in cited and found.conditions and not fact.steps[-1].is_statement and not step.is_marked:
                # Who cites a step of a proof may well mean that its conditions still hold.
                forms += [(condition, False) for condition in found.conditions if not has_chance(*seen)]
            if fact.is_pathwise and fact.steps and not step.is_marked:
                forms = [
                    (one, is_sure and is_likely_enough(fact, one is found.general, odds, step))
                    for one, is_sure in forms
                ]
            for content, is_sure in forms:
                one = as_known(fact, content, step, is_cited=fact in cited, is_sure=is_sure and fact.is_sure)
                if proviso := self._provisos.unmet(fact, content, step):
                    one = replace(one, is_sure=False, proviso=proviso)
                old = known.get(content)
                if old is None or (one.is_sure, not one.steps) > (old.is_sure, not old.steps):
                    known[content] = one
        known = at_the_points(_without_other_cases(known), seen)
        defined = {name for name in symbols if ledger.was_defined(name)}
        stated = [
            said for said, one in known.items() if _may_define(said, () if one.steps else members(statement))
        ]
        rules = facts_of(step.game, [*seen, *filter(is_statement, stated)], defined)
        for content in () if self._is_complete or step.is_marked else rules:
            known.setdefault(content, by_convention(content, is_sure=True))
        tuned = [] if step.is_marked else list(best_values(step, statement, list(known.values()), ledger))
        known |= {best: by_convention(best, is_sure=True) for best in tuned}
        around = with_conventions(statement, list(carried), list(known.values()), step, self._is_complete)
        return reduce(held_to_its_range, tuned, around)

    def echoes(self, step: ProofStep) -> frozenset[str]:
        proof = step.result.proof if step.result and step.is_statement else ()
        return frozenset(
            one.id
            for fact in proof
            for one in fact.steps
            if one.readings[:1] == step.readings[:1]
            or any(step in said.steps for said in self._claims_of(one.cites))
        )

    def _cases_by_name(self, symbols: dict[str, Symbol], time: int) -> list[ScopedFact]:
        """Those such as "on the event G", which speak of the symbols only through a definition."""
        return [
            case
            for case in self._ledger.cases(time)
            if any(
                name in symbols and (isinstance(one, Indexed) or not is_parameter(one))
                for fact in self._ledger.definitions_under(case.symbols, time)
                for name, one in fact.symbols.items()
            )
        ]

    def _spelled_out(self, fact: ScopedFact, time: int) -> Iterator[tuple[Content, bool]]:
        """What a named event says, where it is taken to hold or to fail."""
        event, is_negated = fact.content, False
        if isinstance(event, Compound) and event.connective == Connective.NOT:
            event, is_negated = event.parts[0], True
        named = self._ledger.definition(event.name, time) if isinstance(event, Variable | Indexed) else None
        if (
            named
            and isinstance(named.content, Definition)
            and named.content.symbol == event
            and not named.floors
        ):
            said = negated(named.content.value) if is_negated else named.content.value
            yield from ((part, True) for part in conjuncts(said))

    def _results_cited(self, step: ProofStep) -> Iterator[StatedResult]:
        for label in (*step.cites, *_cited_in_proof(step)):
            yield from [self._results[label]] if label in self._results else ()
            yield from (
                one.result for fact in self._labelled.get(label, ()) for one in fact.steps if one.result
            )

    def _reaches(self, start: StatedResult, goal: StatedResult) -> bool:
        seen, waiting = {start}, [start]
        while waiting:
            waiting += (new := self._uses[waiting.pop()] - seen)
            seen |= new
        return goal in seen

    def _is_earlier(self, fact: ScopedFact, step: ProofStep) -> bool:
        """Whether using the fact makes no circle. Only another result may be cited ahead of its place."""
        owner = fact.steps[-1] if fact.steps else None
        if owner is None or owner.result is None:
            return fact.time < step.time
        if owner.result is step.result:
            return fact.time < step.time and (step.is_statement or not owner.is_statement)
        return step.result is None or owner.result in self._uses[step.result] or fact.holds(step.time)

    def _cited(self, step: ProofStep) -> list[ScopedFact]:
        """A theorem's statement is taken to cite the last chain of its proof."""
        closing = step.result.proof[-1:] if step.result and step.is_statement else []
        return [*self._referred_to(step.cites, step), *step.reasons, *closing]

    def _tuning(self, step: ProofStep, symbols: dict[str, Symbol]) -> list[ScopedFact]:
        """ "Choosing η = ... completes the proof", where the statement leaves η to the proof."""
        result = step.result
        return [
            fact
            for fact in (result.choices[-1:] if result and result.proof and step.is_statement else ())
            if result and fact.defines and fact.time > result.proof[0].time and fact.defines not in symbols
            if not self._ledger.assumed([Variable(fact.defines)], step.time)
        ]

    def _claims_of(self, labels: Sequence[str]) -> list[ScopedFact]:
        """A result that is stated in words alone stands for the end of its proof."""
        facts = [fact for label in labels for fact in self._labelled.get(label, ())]
        results = (self._results[label] for label in labels if label in self._results)
        return facts + [fact for result in results for fact in result.claims or result.proof[-1:]]

    def _referred_to(self, labels: Sequence[str], step: ProofStep) -> list[ScopedFact]:
        facts = self._claims_of(labels)
        return [
            fact for fact in facts if self._is_earlier(fact, step) and (step.result or fact.time < step.time)
        ]

    def _earlier(self, step: ProofStep, statement: Expr, symbols: dict[str, Symbol]) -> list[ScopedFact]:
        """The last few steps on the same unknowns, and on the unknowns of those."""
        result, ledger = step.result, self._ledger
        stated = [fact.content for fact in result.claims] if result else []
        goals = {sides(one)[0] for one in stated if is_statement(one)}

        def candidates(wanted: Iterable[Symbol]) -> list[ScopedFact]:
            facts = ledger.claimed(wanted, step.time)
            # What the text announced before the theorem is no ground for it.
            facts = [
                fact
                for fact in facts
                if fact.time > step.since
                or (is_statement(fact.content) and sides(fact.content)[0] not in goals)
            ]
            # Nor is what the text draws from it before the proof.
            facts = [fact for fact in facts if not (result and _is_a_remark_on(result, fact))]
            facts += result.proof if result and step.is_statement else ()
            in_chains = {one for fact in facts if len(fact.steps) > 1 for one in fact.steps}
            return [
                fact
                for fact in facts[::-1]
                if len(fact.steps) > 1
                or fact.steps[0] not in in_chains
                or _shares_side(fact.content, statement)
                or _is_a_bound_on(fact.content, statement)
            ]

        near = candidates(symbols.values())
        indices = index_letters(statement)
        recent = [
            fact
            for fact in near[:_NEARBY]
            if fact.time > step.since
            if not fact.symbols
            or (fact.symbols.keys() & symbols.keys()) - indices
            or _bears_on(fact, symbols)
        ]
        readable = [fact for fact in near if not isinstance(fact.content, Unusable)]
        found = dict.fromkeys([*recent, *(fact for fact in readable if _bears_on(fact, symbols))])
        further = {name: one for fact in list(found)[:4] for name, one in fact.symbols.items()} | symbols
        found |= dict.fromkeys(fact for fact in candidates(further.values()) if _bears_on(fact, further))
        outer = [fact for fact in found if fact.time < step.since][_NEARBY:]
        return [fact for fact in found if fact not in outer and not orders_in(*terms_of(fact.content))][
            :MAX_STEPS
        ]


def _may_define(content: Content, own: Sequence[Indexed]) -> bool:
    """As the formulas of Exp3's estimates and weights do, and one for a member that the step has."""
    symbol, _ = as_equation(innermost(content)) or (None, None)
    return symbol is not None and (is_estimate(symbol.name) or letter_of(symbol) == "w" or symbol in own)


def _is_a_remark_on(result: StatedResult, fact: ScopedFact) -> bool:
    return 0 < result.end < fact.time and fact.steps[-1].result is None


def _defines_a_mean(fact: ScopedFact) -> bool:
    symbol, value = terms_of(fact.content)
    return isinstance(symbol, Variable | Indexed) and is_parameter(symbol) and has_chance(value)


def _cited_in_proof(step: ProofStep) -> list[str]:
    """A statement may follow from what its proof only refers to."""
    return step.result.cites if step.result and step.is_statement else []


def _is_for(fact: ScopedFact, symbols: dict[str, Symbol], step: ProofStep) -> bool:
    """A hypothesis such as `1 <= t <= T` or `x_t > 0` is about t or x, and not about T or t."""
    if isinstance(fact.content, Unusable):
        return bool(fact.content.letters) or fact.origin.kind == Trust.DIRECTIVE
    if not is_statement(fact.content):
        return True
    if fact.subject and fact.subject not in symbols and fact.origin.kind != Trust.DIRECTIVE:
        is_a_floor = fact.subject == "K" and len(fact.symbols) == 2 and not members(fact.content)
        return is_a_floor or (fact.time > step.since > 0 and len(fact.symbols) > 2)
    indices = variables(*members(fact.content))
    return any(name in symbols for name in fact.symbols if name not in indices or name == fact.subject)


def _shares_side(content: Content, statement: Expr) -> bool:
    return is_statement(content) and not set(sides(content)).isdisjoint(sides(statement))


def _is_a_bound_on(link: Content, statement: Expr) -> bool:
    """As each link of a ≤ U ≤ b is, which the whole chain does not replace."""
    families = {one.name for one in members(statement)}
    return isinstance(link, Relation) and any(
        isinstance(side, Indexed) and side.name in families for side in sides(link)
    )


def _is_in_question(claim: Content, terms: Sequence[Expr]) -> bool:
    """Whether the step asks how likely the claim is, which then was not meant to hold surely."""
    events = (node.event for node in nodes(*terms) if isinstance(node, Probability))
    return isinstance(claim, Relation) and any(set(sides(event)) == set(sides(claim)) for event in events)


def _bears_on(claim: ScopedFact, symbols: dict[str, Symbol]) -> bool:
    """Whether it shares an unknown with the step, or speaks of nothing but the step's symbols."""
    indices = variables(*members(*terms_of(claim.content)))
    own = [name for name in claim.symbols if name not in indices]
    shared = [claim.symbols[name] for name in own if name in symbols]
    return bool(shared) and (len(shared) == len(own) or not all(map(is_parameter, shared)))


def _without_other_cases(known: dict[Content, Known]) -> dict[Content, Known]:
    """A theorem's "if x ≤ 1" and "if x > 1" are both in doubt in its proof, and no model meets the two."""
    denied = {opposite(content) for content in known if isinstance(content, Relation)}
    return {content: one for content, one in known.items() if one.is_sure or content not in denied}
