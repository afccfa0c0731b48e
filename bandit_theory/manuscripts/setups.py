"""What the text sets up: hypotheses, definitions, choices and conditions."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from dataclasses import replace

from ..findings.finding import Trust
from ..latex.formulas.items import Items, descend, has_relation, spelled
from ..latex.pieces import Kind
from ..latex.prose.clause import LOCAL, Clause, Role
from ..latex.prose.descriptions import Descriptions
from ..latex.prose.distributions import Rewards
from ..latex.prose.formula import Formula
from ..latex.prose.subjects import subjects_of
from ..latex.source.tokens import Token
from ..notation.tree import (
    Aggregate,
    Call,
    Compound,
    Connective,
    Expr,
    Indexed,
    Member,
    Relation,
    Variable,
    number,
    variables,
)
from ..probability.context import Content, Declaration, Definition, Distribution, Unusable
from .carried import of_an_optimum
from .constants import looks_random
from .derivatives import is_formula_in
from .facts import Nature, ScopedFact, TextSpan
from .hypotheses import Hypotheses, read_prose, unusable
from .naming import Naming
from .placement import is_notation, source_of
from .premises import IN_WORDS, Provenance, as_equation, assume, bring_in, define, enter, is_mention, mention
from .scopes import Scopes
from .symbols import (
    conjunction,
    for_all,
    has_chance,
    implication,
    index_letters,
    is_statement,
    outside_indices,
    symbols_in,
    terms_of,
)

_ASSUMED_FOR_ALL = re.compile(
    r"((?!\bfor\b).)*\b(assume|suppose)\b.*\bfor (all|any|every|each)\b(?!.*\blet\b)"
)
_OF_ONE_PARITY = re.compile(
    r"\b(for|if|when(ever)?|at|in|on) (\w+ ){0,2}(§ (is )?(an )?)?(even|odd)\b(?! if| th| wh)"
)
_HAPPENS = re.compile(r"\b(holds?|occurs?|happens?|fails?|(is|are) (true|satisfied))\b")


class Setups:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes, self._ledger = scopes, scopes.ledger
        self.rewards = Rewards()
        self.names = Naming(scopes, self.rewards.game)
        self._last_case: list[ScopedFact] = []

    def source(self, formula: Formula, role: Role, clause: Clause, local: TextSpan) -> Provenance:
        source = source_of(self._scopes, formula, role, clause, local)
        if source.nature == Nature.SUPPOSITION:
            self._end_rival_case(formula.items)
        prose = " ".join(item.word for item in descend(formula.items) if item.word)
        if _OF_ONE_PARITY.search(clause.words) or re.search(r"\b(even|odd)\b", prose):
            return replace(source, is_sure=False)
        return source

    def conditions(self, clause: Clause, local: TextSpan, claims: range) -> list[ScopedFact]:
        """Those after "if", "for all" and "on the event", and relations that a claim may be drawn from."""
        facts: list[ScopedFact] = []
        self.names.clause_start = self._ledger.now
        if clause.takes_the_other_case and clause.roles:
            facts.append(self._otherwise(clause.roles[0][0].piece.start, local))
        elif clause.restricts_in_words:
            source = Provenance(clause.roles[0][0].piece.start, local, nature=Nature.SUPPOSITION)
            case = self.names.good_event_in(clause.words) or IN_WORDS
            facts.append(enter(self._ledger, case, replace(source, is_pathwise=True)))
        for event in (
            self.names.last_events(2) if clause.neither_after in ("if", "when") and clause.roles else ()
        ):
            source = Provenance(
                clause.roles[0][0].piece.start, local, nature=Nature.SUPPOSITION, is_pathwise=True
            )
            facts.append(enter(self._ledger, Compound(Connective.NOT, (event,)), source))
        for place, (formula, role) in enumerate(clause.roles):
            if clause.frees(formula):
                names = [
                    one for one in subjects_of(formula.items, self.names.term) if isinstance(one, Variable)
                ]
                self._scopes.release(names, self.names.clause_start)
            if within := clause.range_given_by(formula):
                facts += self.suppose(
                    within, Provenance(formula.piece.start, local, nature=Nature.QUANTIFIER)
                )
                continue
            is_premise = role == Role.MENTION and bool(formula.links) and place < claims.stop
            is_premise &= not clause.lead(formula).endswith("unless ")
            if role not in LOCAL[:3] and not is_premise:
                continue
            nature = Nature.QUANTIFIER if role == Role.QUANTIFIER else Nature.SUPPOSITION
            is_sure = not is_premise and (place not in claims or role == Role.QUANTIFIER)
            source = Provenance(formula.piece.start, local, nature=nature, is_sure=is_sure)
            if role == Role.QUANTIFIER and re.search(r"\b(all|any|every|each)\b", clause.lead(formula)):
                self._free_again(formula.items, local)
            is_outside = role == Role.EVENT and clause.complements(formula)
            if formula.links and (clause.weakens(formula) or is_outside):
                facts.append(
                    enter(self._ledger, unusable(formula.items), source, text=spelled(formula.items))
                )
            elif role == Role.EVENT and not has_relation(formula.items):
                facts.append(self._on_the_event(formula, clause, source))
            elif has_relation(formula.items):
                ranges = clause.ranges_after(formula) if role != Role.QUANTIFIER else []
                facts += (supposed := self.suppose(formula.items, source, self._fixed(clause), ranges))
                for fact in supposed:
                    fact.may_linger = is_premise
            elif role == Role.QUANTIFIER:
                facts += self.take_in_hand(formula.items, source)
            elif role == Role.CONDITION and re.match(
                r" (holds|occurs|happens|is true)", clause.tail(formula)
            ):
                facts.append(self._on_the_event(formula, clause, source))
            facts += self._narrowed(formula, clause, source) if role == Role.QUANTIFIER else ()
        self._last_case = [one for one in facts if one.nature == Nature.SUPPOSITION]
        return facts

    def _on_the_event(self, formula: Formula, clause: Clause, source: Provenance) -> ScopedFact:
        event = self.names.term(formula.items)
        event = Compound(Connective.NOT, (event,)) if event and clause.complements(formula) else event
        return enter(self._ledger, event or unusable(formula.items), replace(source, is_pathwise=True))

    def _otherwise(self, near: Token, span: TextSpan) -> ScopedFact:
        """The opposite of the last clause's condition, if it had one that was read."""
        source = Provenance(near, span, nature=Nature.SUPPOSITION)
        last = self._last_case
        said = [one.content for one in last if one.is_sure and is_statement(one.content)]
        if IN_WORDS in said or not said or len(said) < len(last):
            return enter(self._ledger, Unusable(), source, text="otherwise")
        source = replace(source, is_pathwise=any(one.is_pathwise for one in last))
        return enter(self._ledger, Compound(Connective.NOT, (conjunction(said),)), source)

    def _free_again(self, items: Items, span: TextSpan) -> None:
        """After "for all x", what was assumed of a fixed x no longer applies."""
        names = [
            one
            for one in subjects_of(items, self.names.term)
            if isinstance(one, Variable) and one.name not in "TK"
        ]
        for fact in self._ledger.assumed(names, self.names.clause_start):
            if (
                Variable(fact.subject) in names
                and fact.origin.kind != Trust.DIRECTIVE
                and isinstance(fact.content, Relation)
            ):
                self._ledger.hide(fact, span)

    def _narrowed(self, formula: Formula, clause: Clause, source: Provenance) -> list[ScopedFact]:
        """A suboptimal arm has a positive gap. Any other word stands for a set of its own."""
        word = clause.sort_of(formula)
        name = next(iter(subjects_of(formula.items, self.names.term)), None) if word else None
        if not isinstance(name, Variable):
            return []
        has_a_gap = Relation(Indexed("\\Delta_{#}", (name,)), ">", number(0))
        said = has_a_gap if word == "suboptimal" else Member(name, Variable(f"{word}_ones"))
        return [enter(self._ledger, said, source, subject=name.name)]

    def suppose(
        self, items: Items, source: Provenance, fixed: Sequence[str] = (), ranges: Sequence[Formula] = ()
    ) -> list[ScopedFact]:
        """It is supposed for all the values in the `ranges`."""
        said = read_prose(items, self._scopes.innermost.lexicon, source.token)
        general = (
            self.names.quantified(one, ranges, Aggregate.FOR_ALL) or unusable(items)
            if ranges and is_statement(one)
            else one
            for one in said.sure
        )
        said = replace(said, sure=list(general))
        in_theorem = self._scopes.argument is not None and self._scopes.argument.kind == Kind.THEOREM
        is_case = source.nature == Nature.SUPPOSITION and not in_theorem
        source = replace(source, is_pathwise=is_case and _is_of_outcomes(said))
        facts = assume(self._ledger, said, source, spelled(items), fixed)
        if source.nature == Nature.QUANTIFIER:
            for subject in {fact.subject for fact in facts} - {""}:
                bring_in(self._ledger, subject, source, facts[0].time)
        self.names.note_sorts(facts)
        return facts

    def set_up(
        self,
        formula: Formula,
        role: Role,
        source: Provenance,
        clause: Clause,
        conditions: Sequence[ScopedFact],
        guards: Sequence[ScopedFact],
    ) -> list[ScopedFact]:
        """It is said only of where the `guards` hold."""
        ledger, items = self._ledger, formula.items
        is_particular = clause.singles_out(formula) or clause.describes_one_singled_out(formula)
        source = replace(source, is_particular=is_particular)
        if formula.names_something and clause.gives_a_first_value(formula):
            source = replace(source, is_sure=False)
        is_in_hand = role == Role.HYPOTHESIS and self._scopes.argument is not None
        gaps = (
            self._narrowed(formula, clause, source)
            if is_in_hand and clause.sort_of(formula) == "suboptimal"
            else []
        )
        if not has_relation(items):
            return gaps + (self.take_in_hand(items, source) if is_in_hand else [])
        if clause.weakens(formula):
            return [enter(ledger, unusable(items), source, text=spelled(items))]
        said = read_prose(items, self._scopes.innermost.lexicon, source.token)
        cases = [fact for fact in conditions if fact.nature == Nature.SUPPOSITION]
        # "Given a radius β > 0, put C = ..." names the inputs of a definition.
        cases = [] if clause.words.startswith("given ") and formula.names_something else cases
        if guards:
            premises = [fact.content for fact in guards if is_statement(fact.content)]
            is_read = len(premises) == len(guards) and all(map(is_statement, said.sure))
            guarded = [implication(premises, one) for one in said.sure if is_statement(one)]
            said = Hypotheses([*guarded] if is_read else [unusable(items)], choices=said.choices)
        elif cases or (self._scopes.argument is None and any(isinstance(one, Unusable) for one in said.sure)):
            source = replace(source, span=self._scopes.paragraph)
        source = replace(source, choices=said.choices)
        equations = [as_equation(content) for content in said.sure]
        ranges = [fact for fact in conditions if fact.nature == Nature.QUANTIFIER]
        if "except" in clause.words:
            source = replace(source, is_sure=False)
        elif (
            equations and all(equations) and (role != Role.SUPPOSITION or self._gives_functions(said, source))
        ):
            return [fact for pair in equations if pair for fact in self.names.define(*pair, role, source)]
        elif formula.bounds_its_name and role != Role.SUPPOSITION and len(equations) > 1 and equations[0]:
            gaps += self.names.define(*equations[0], role, source)
            said = replace(said, sure=said.sure[1:])
        if role in (Role.DEFINITION, Role.CHOICE) and not formula.is_range and not formula.names_something:
            source = replace(source, span=self._scopes.paragraph, is_sure=False)
        if is_particular and re.match(r"for (all|any|every|each)\b.*\bthere (is|exists?)", clause.words):
            ranges = []  # What exists for each index need not be one for all.
        is_inside = self._scopes.is_in(Kind.ASSUMPTION) or _ASSUMED_FOR_ALL.match(clause.words) is not None
        is_inside |= bool(ranges) and len(clause.ranges_after(formula)) == len(
            clause.formulas(Role.QUANTIFIER)
        )
        said = replace(said, sure=[_over(ranges, content, is_inside) for content in said.sure])
        is_a_case = source.nature == Nature.SUPPOSITION or clause.is_only_likely
        source = replace(source, is_pathwise=is_a_case and _is_of_outcomes(said))
        start = gaps[0].time if gaps else ledger.now
        facts = assume(ledger, said, source, spelled(items), self._fixed(clause))
        for fact in facts:
            fact.is_arbitrary = role == Role.HYPOTHESIS and self._scopes.is_in(Kind.PROOF)
            fact.is_arbitrary &= formula.is_range and clause.only_fixes
        for subject in {fact.subject for fact in facts} - {""} if role == Role.HYPOTHESIS else ():
            self._replace_range(subject, source, start)
        self.names.note_sorts(facts)
        return facts

    def _gives_functions(self, said: Hypotheses, source: Provenance) -> bool:
        """As "Suppose f(x) = x^2" does in a lemma."""
        return source.nature == Nature.HYPOTHESIS and all(
            isinstance(one, Relation)
            and isinstance(one.left, Indexed)
            and re.fullmatch(r"[^#]*\(#\)", one.left.name)
            and self._ledger.is_new(one.left.name)
            and is_formula_in(one.left.indices[0], one.right)
            for one in said.sure
        )

    def suppose_in_words(self, clause: Clause, near: Token) -> None:
        """A case such as "Suppose that neither E nor F happens", or "Assume that arm a is eliminated"."""
        scopes, words = self._scopes, clause.words
        kind = scopes.argument.kind if scopes.argument else None
        if kind not in (Kind.PROOF, Kind.THEOREM):
            return
        span = scopes.paragraph if scopes.section.has_cases else scopes.section.case
        source = Provenance(near, span, nature=Nature.SUPPOSITION, is_pathwise=True)
        if not clause.roles and (good := self.names.good_event_in(words)):
            enter(self._ledger, good, source)
            return
        named = clause.formulas(Role.EVENT) or [one for one, role in clause.roles if role != Role.CLAIM]
        events = [self.names.term(formula.items) for formula in named]
        events = [*self.names.last_events(2)] if clause.neither_after else events
        is_negated = re.search(r"\b(neither|not|fails?|outside|off|complement)\b", words)
        is_each = "neither" in words or len(events) == 1 or not (is_negated or " or " in words)
        is_each &= bool(clause.neither_after) or not any(
            one.links for one in clause.formulas(Role.SUPPOSITION)
        )
        if not (events and is_each and (_HAPPENS.search(words) or clause.works_on_an_event)):
            if kind == Kind.PROOF:
                enter(self._ledger, Unusable(), source, text=words)
            return
        for event in filter(None, events):
            enter(self._ledger, Compound(Connective.NOT, (event,)) if is_negated else event, source)

    def describe(self, clause: Clause, local: TextSpan, places: Container[int]) -> list[ScopedFact]:
        """Enters what the words say of the formulas at these places in the clause."""
        scopes, facts = self._scopes, list[ScopedFact]()
        formulas = [formula for formula, _ in clause.roles]
        if scopes.is_in(Kind.ASIDE, Kind.ALGORITHM) or (
            scopes.is_in(Kind.DEFINITION) and " if " in clause.words
        ):
            return facts
        for formula in formulas:
            if spelled(formula.items) in ("e", "\\pi") and re.match(" (be|denote)", clause.tail(formula)):
                region, name = scopes.innermost, Variable(spelled(formula.items).lstrip("\\"))
                region.lexicon = replace(region.lexicon, scalars={*region.lexicon.scalars, name})
        for position, said in Descriptions(
            clause.words, [one.items for one in formulas], self.names.term, self.rewards
        ):
            formula, role = clause.roles[position]
            is_concluded = (
                role in (Role.CLAIM, Role.GOAL) and scopes.argument and not isinstance(said, Declaration)
            )
            in_theorem = scopes.argument is not None and scopes.argument.kind == Kind.THEOREM
            if position not in places or role == Role.GOAL or (is_concluded and in_theorem):
                continue
            is_of_a_sum = isinstance(said, Distribution) and isinstance(said.subject, Call)
            is_local = role in LOCAL[:3] and not (in_theorem or is_of_a_sum)
            subject = next((one.name for one in _subjects(said) if isinstance(one, Variable)), "")
            span = (
                local if is_local else (scopes.setting if is_notation(said, subject) else scopes.section).span
            )
            if isinstance(said, Definition):
                source = Provenance(formula.piece.start, span)
                if of_an_optimum(said):  # It may be for the rounds t > K only.
                    is_ranged = any(
                        one.is_range and role not in LOCAL[:3] for one, role in clause.roles[:position]
                    )
                    source = replace(
                        source, span=scopes.setting.span if is_local else span, is_sure=not is_ranged
                    )
                    facts += self.names.define(said.symbol, said.value, Role.DEFINITION, source)
                else:
                    facts += define(self._ledger, said.symbol, said.value, source)
                continue
            general = said if not is_statement(said) else _at_every_index(said)
            facts.append(enter(self._ledger, general, Provenance(formula.piece.start, span), subject=subject))
            self.names.note_sorts(facts[-1:])
        return facts

    def select(self, said: Sequence[Expr | Definition], near: Token) -> None:
        source = Provenance(near, self._scopes.setting.span, is_particular=True)
        for one in said:
            if isinstance(one, Definition):
                define(self._ledger, one.symbol, one.value, replace(source, is_particular=False))
            else:
                enter(self._ledger, one, source)

    def take_in_hand(self, items: Items, source: Provenance) -> list[ScopedFact]:
        names = [one for one in subjects_of(items, self.names.term) if isinstance(one, Variable)]
        for name in names if source.nature == Nature.QUANTIFIER else ():
            bring_in(self._ledger, name.name, source)
        return [enter(self._ledger, mention(name), source, subject=name.name) for name in names]

    def _fixed(self, clause: Clause) -> list[str]:
        formulas = clause.formulas(Role.HYPOTHESIS, Role.QUANTIFIER)
        formulas += [one for one in clause.formulas(Role.SUPPOSITION) if clause.lead(one).endswith(" arm ")]
        return [
            name.name
            for formula in formulas
            if not has_relation(formula.items) or (formula.links and formula.links[0].sign.text == "\\in")
            for name in subjects_of(formula.items, self.names.term)
            if isinstance(name, Variable)
        ]

    def _replace_range(self, name: str, source: Provenance, start: int) -> None:
        """A letter that is brought in again loses the definition and the bounds that it had elsewhere."""
        ledger, argument = self._ledger, self._scopes.argument
        for old in ledger.meanings(name, start):
            if argument is None or old.time < argument.start:
                ledger.hide(old, source.span, start)
        for fact in ledger.assumed([Variable(name)], start):
            is_outer = argument is None or fact.time < argument.start
            is_bound = isinstance(fact.content, Relation) and fact.nature == Nature.HYPOTHESIS
            if fact.subject == name and is_outer and is_bound and fact.origin.kind == source.trust:
                ledger.hide(fact, source.span)

    def _end_rival_case(self, items: Items) -> None:
        """A second supposition about the same symbols is another case."""
        said = read_prose(items, self._scopes.innermost.lexicon, items[0].token) if items else Hypotheses()
        names = {name for content in said.sure for name in symbols_in(content)}
        open_cases = [
            fact for fact in self._ledger.cases(self.names.clause_start) if not is_mention(fact.content)
        ]
        if rivals := [fact for fact in open_cases if names and fact.symbols.keys() == names]:
            for fact in rivals:
                self._ledger.hide(fact, fact.span)


def _is_of_outcomes(said: Hypotheses) -> bool:
    """Unlike "X > 0", "P(X > 0) < 1/2" holds of all outcomes or of none."""
    plain = [content for content in said.sure if not has_chance(*terms_of(content))]
    return any(looks_random(one) for content in plain for one in symbols_in(content).values())


def _subjects(said: Content) -> tuple[Expr, ...]:
    return (said.left,) if isinstance(said, Relation) else (said.element,) if isinstance(said, Member) else ()


def _at_every_index(statement: Expr) -> Expr:
    names = sorted(index_letters(statement))
    numbers = [one for one in outside_indices(statement) if isinstance(one, Variable) and one.name in names]
    return for_all(statement, names, [Relation(number(0), "<=", one) for one in numbers])


def _over(ranges: Sequence[ScopedFact], content: Content, is_inside: bool) -> Content:
    """A hypothesis beside "for all t" is about every index t, and if "assume" is first, any other t."""
    if not is_statement(content):
        return content
    names = [
        name
        for name in dict.fromkeys(fact.subject for fact in ranges)
        if name in (variables(content) if is_inside else index_letters(content))
    ]
    conditions = [fact.content for fact in ranges if fact.subject in names and is_statement(fact.content)]
    return for_all(content, names, [one for one in conditions if not is_mention(one)])
