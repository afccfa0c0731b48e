"""What the text sets up: hypotheses, definitions and choices."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ..findings.finding import Trust
from ..latex.formulas.items import Items, descend, has_relation, spelled
from ..latex.pieces import Kind
from ..latex.prose.clause import Clause, Role
from ..latex.prose.distributions import Rewards
from ..latex.prose.formula import Formula
from ..latex.prose.particulars import (
    describes_one_singled_out,
    is_attached,
    sets_one_member,
    singles_out,
    takes_one,
)
from ..latex.prose.subjects import subjects_of
from ..notation.tree import (
    Indexed,
    Relation,
    Variable,
    variables,
)
from ..probability.context import Content, Unusable
from .conditions import TUNED, Conditions, is_of_outcomes
from .derivatives import is_formula_in
from .described import Described
from .facts import Nature, ScopedFact, TextSpan
from .hypotheses import Hypotheses, read_prose, unusable
from .naming import Naming
from .placement import source_of
from .premises import Provenance, as_equation, assume, enter, is_mention
from .scopes import Scopes
from .symbols import (
    for_all,
    implication,
    index_letters,
    innermost,
    is_statement,
    members,
    symbols_in,
    terms_of,
)

_ASSUMED_FOR_ALL = re.compile(
    r"((?!\bfor\b).)*\b(assume|suppose)\b.*\bfor (all|any|every|each)\b(?!.*\blet\b)"
)
_OF_ONE_PARITY = re.compile(
    r"\b(for|if|when(ever)?|at|in|on) (\w+ ){0,2}(§ (is )?(an )?)?(even|odd)\b(?! if| th| wh)"
)


class Setups:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes, self._ledger = scopes, scopes.ledger
        self.rewards = Rewards()
        self.names = Naming(scopes, self.rewards.game)
        self.conditions = Conditions(scopes, self.names)
        self.described = Described(scopes, self.names, self.rewards)

    def source(self, formula: Formula, role: Role, clause: Clause, local: TextSpan) -> Provenance:
        source = source_of(self._scopes, formula, role, clause, local)
        if source.nature == Nature.SUPPOSITION:
            self._end_rival_case(formula.items)
        prose = " ".join(item.word for item in descend(formula.items) if item.word)
        if _OF_ONE_PARITY.search(clause.words) or re.search(r"\b(even|odd)\b", prose):
            return replace(source, is_sure=False)
        return source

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
        is_particular = singles_out(clause, formula) or describes_one_singled_out(clause, formula)
        is_particular |= clause.restricts_in_words and role in (Role.GLOSS, Role.HYPOTHESIS)
        source = replace(source, is_particular=is_particular or sets_one_member(clause, formula))
        if formula.names_something and clause.gives_a_first_value(formula):
            source = replace(source, is_sure=False)
        is_picked = role == Role.CHOICE and (is_particular or takes_one(clause, formula))
        is_in_hand = (role == Role.HYPOTHESIS or is_picked) and self._scopes.argument is not None
        gaps = self.conditions.narrowed(formula, clause, source) if is_in_hand else []
        if not has_relation(items):
            return gaps + (self.conditions.take_in_hand(items, source) if is_in_hand else [])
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
        source = replace(source, is_pathwise=is_a_case and is_of_outcomes(said))
        start = gaps[0].time if gaps else ledger.now
        facts = assume(ledger, said, source, spelled(items), self.conditions.fixed_in(clause))
        for fact in facts:
            fact.is_arbitrary = role == Role.HYPOTHESIS and self._scopes.is_in(Kind.PROOF)
            fact.is_arbitrary &= formula.is_range and clause.only_fixes
        subjects = {fact.subject for fact in facts} - {""} if role == Role.HYPOTHESIS else set()
        if is_attached(clause, formula):  # It speaks of other symbols than the one that is brought in.
            heads = (subjects_of(one.items, self.names.term) for one, _ in clause.roles if one is not formula)
            subjects &= {one.name for own in heads for one in own}
        for subject in subjects:
            self._replace_range(subject, source, start)
        if formula.places_something and not is_a_case:
            self._supersede(facts, start)
        self.names.note_sorts(facts)
        return facts

    def _supersede(self, ranges: Sequence[ScopedFact], start: int) -> None:
        """A family that a later section or a lemma places in a set may no longer have its earlier range."""
        region = self._scopes.section
        families = [one for fact in ranges for one in fact.symbols.values() if isinstance(one, Indexed)]
        said = {fact.content for fact in ranges}
        for old in self._ledger.assumed(families[:1], start):
            is_a_range = (
                isinstance(innermost(old.content), Relation) and len(members(*terms_of(old.content))) == 1
            )
            is_earlier = old.time < region.start and old.is_sure and old.origin.kind == Trust.TEXT
            if is_a_range and is_earlier and old.content not in said:
                self._ledger.doubt(old, span=region.span)

    def note_a_tuning(self, formula: Formula) -> None:
        """What an algorithm's box sets a parameter to may be meant in any later proof."""
        token = formula.piece.start
        items = formula.items
        items = (items[0], replace(items[1], text="="), *items[2:]) if formula.updates else items
        for said in read_prose(items, self._scopes.innermost.lexicon, token).sure:
            pair = as_equation(said)
            if pair and pair[0].name in TUNED and pair[0].name not in variables(pair[1]):
                enter(self._ledger, said, Provenance(token, self._scopes.chapter.span, is_sure=False))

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
