"""Turns a formula that the text claims into steps, and each step into a fact for those after it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

from ..findings.finding import Trust
from ..findings.passages import Typeset
from ..latex.directives import Directive
from ..latex.formulas.clauses import is_simple
from ..latex.formulas.displays import WrittenStep
from ..latex.formulas.items import Items, descend, has, has_relation, spelled, split
from ..latex.pieces import Display, Kind
from ..latex.prose.clause import Clause, Role, is_not_as_written
from ..latex.prose.formula import Formula, defines, is_name, printed
from ..latex.source.vocabulary import RELATIONS
from ..latex.steps import RowLabel, labels_of, source_text, trusted_steps
from ..latex.terms.errors import Informal
from ..latex.terms.readings import Reading, read_step
from ..notation.tree import (
    Call,
    Constant,
    Expr,
    Number,
    Operator,
    Probability,
    Relation,
    call,
    difference,
    number,
    walk,
)
from ..probability.context import Content, Unusable
from ..runtime.errors import InputError
from .derivatives import with_derivatives
from .facts import Nature, ScopedFact, TextSpan
from .hedges import hedges_of
from .hypotheses import read_prose, unusable
from .named_sets import with_sets_written_out
from .odds import chance_of, closes_an_interval, is_pathwise
from .premises import IN_WORDS, Provenance, as_equation, enter
from .redefined import Redefinition
from .scopes import Scopes
from .setups import Setups
from .steps import Odds, ProofStep
from .symbols import has_chance, symbols_in

Chain = dict[WrittenStep, list[ScopedFact]]

_OTHER_TAIL = re.compile(
    r"(likewise|similar|same|symmetr|analogous).*\b(lower|upper|other|left) (tail|deviation)"
)
_LIMITS_NOTHING = re.compile(r"surely|a\. ?[se]\b|choos|choice")
_ANY_CONSTANT = re.compile(r"poly|const")
_RESUMED = "its left side as the end of the display before"


@dataclass(frozen=True)
class Circumstances:
    """What the sentence around a formula adds to it."""

    cites: tuple[str, ...]
    clause: Clause
    conditions: tuple[ScopedFact, ...] = ()
    reasons: tuple[ScopedFact, ...] = ()
    is_reason: bool = False


class Chains:
    def __init__(self, scopes: Scopes, setups: Setups, labelled: dict[str, list[ScopedFact]]) -> None:
        self.steps: list[ProofStep] = []
        self._scopes, self._ledger, self._setups, self._labelled = scopes, scopes.ledger, setups, labelled
        self.redefined: list[Redefinition] = []
        self.varying = {"poly", "const"}
        """The names of constants that "may change from line to line"."""
        self._ids: Counter[str] = Counter()
        self._open_end: ProofStep | None = None
        """The last step of the last display."""

    def read(
        self, formula: Formula, around: Circumstances, defining: Provenance | None = None
    ) -> tuple[list[Typeset], list[ScopedFact]]:
        """How to show the formula, and what it claims. With `defining`, a chain's first link defines."""
        display = formula.piece if isinstance(formula.piece, Display) else None
        labels = list(labels_of(display)) if display else []
        if not formula.links:
            return self._whole(formula, labels, around), []
        lasting = defining or self._setups.source(
            formula, Role.DEFINITION, around.clause, self._scopes.paragraph
        )
        defined = {
            link: self._define(link, lasting)
            for link in formula.links
            if defines([link.sign])
            or (defining and not link.continues and link.sign.text == "=" and is_name(link.left))
        }
        claimed = [link for link in formula.links if link not in defined]
        trusts = trusted_steps(display, claimed) if display else {}
        shown: list[Typeset] = []
        chains: list[Chain] = []
        previous = None
        for link in formula.links:
            if not link.continues or not chains:
                chains.append({})
                previous = None
            step, facts = None, defined.get(link, [])
            label = next((label.name for label in labels if label.covers(link)), "")
            beside: list[Typeset] = []
            if link not in defined:
                beside, reasons = self._reasons_beside(link, formula, around)
                reasoned = replace(around, reasons=(*around.reasons, *reasons))
                place = claimed.index(link)
                name = (
                    label or f"line{formula.piece.start.place.line}/{'' if display else 'inline'}{place + 1}"
                )
                step, facts = self._step(formula, link, name, reasoned, trusts.get(place), previous)
            chains[-1][link] = facts
            latex = _latex(link, link is formula.links[-1])
            shown += [Typeset(latex, bool(display), step.id if step else "", label), *beside]
            previous = step
        self._open_end = previous if display else self._open_end
        claims: list[ScopedFact] = []
        for chain in chains:
            facts = [fact for own in chain.values() for fact in own]
            whole = [*self._whole_chain(facts, around), *self._other_tail(facts, around.clause)]
            claims += facts + whole
            for row in labels:
                covered = [link for link in chain if row.covers(link)]
                if covered or not any(map(row.covers, formula.links)):
                    self._labelled[row.name] += self._up_to(covered[-1:], chain, around) + whole
        return shown, claims

    def _reasons_beside(
        self, link: WrittenStep, formula: Formula, around: Circumstances
    ) -> tuple[list[Typeset], list[ScopedFact]]:
        """What the margin of its row gives after "since" is a step of its own."""
        shown: list[Typeset] = []
        facts: list[ScopedFact] = []
        for reason in formula.reasons.get(link.sign.token, ()):
            name = f"line{reason.sign.token.place.line}/reason"
            step, own = self._step(formula, reason, name, replace(around, is_reason=True), None, None)
            if step and reason in formula.braced:  # It may be meant of one index, or in expectation.
                step.hedge = step.hedge or "a brace"
            shown.append(Typeset(f"\\text{{since }} {_latex(reason, True)}", True, step.id if step else ""))
            facts += own
        return shown, facts

    def _up_to(self, row: Sequence[WrittenStep], chain: Chain, around: Circumstances) -> list[ScopedFact]:
        """What a label on this row stands for, beside the whole chain: its link, and the chain so far."""
        links = list(chain)
        last = links.index(row[0]) if row else len(links) - 1
        so_far = [fact for link in links[: last + 1] for fact in chain[link]]
        shorter = list(self._whole_chain(so_far, around)) if last + 1 < len(links) else []
        is_broken = not all(isinstance(fact.content, Relation) and fact.steps for fact in so_far)
        return [*(so_far if is_broken or last == 1 else chain[links[last]]), *shorter]

    def _whole(self, formula: Formula, labels: Sequence[RowLabel], around: Circumstances) -> list[Typeset]:
        """A display that cannot be split into steps is one unread step."""
        display = formula.piece
        if not isinstance(display, Display) or not (formula.is_marked or formula.claims):
            return []
        error = formula.error or display.start.error(
            "The display holds no relation.", "Only =, <, >, \\le and \\ge make a step."
        )
        name = labels[0].name if labels else f"line{display.start.place.line}/1"
        step = self._new_step(formula, name, around, source_text(display))
        step.error, step.trust = error, next(iter(display.trusts), None)
        fact = self._claim(unusable(formula.items), step, around)
        for label in labels:
            self._labelled[label.name].append(fact)
        return [Typeset(formula.latex, True, step.id)]

    def _define(self, link: WrittenStep, source: Provenance) -> list[ScopedFact]:
        source = replace(source, token=link.sign.token)
        if defines([link.sign]) == "=:" or (is_name(link.right) and not is_name(link.left)):
            link = replace(link, left=link.right, right=link.left)
        readings, _ = self._readings(link)
        equation = as_equation(readings[0].term) if readings else None
        source = replace(source, choices=readings[0].choices if readings else ())
        if equation is None:
            content = readings[0].term if readings else unusable(link.left)
            return [
                enter(self._ledger, content, replace(source, span=self._scopes.section.span), text=link.text)
            ]
        margin = TextSpan()
        local = replace(source, span=margin)
        facts = [fact for one in link.conditions for fact in self._condition(one, local, lasting=source)]
        self._ledger.close(margin)
        return self._setups.names.define(*equation, Role.DEFINITION, source, facts)

    def _readings(self, link: WrittenStep) -> tuple[tuple[Reading, ...], InputError | None]:
        if own := next((one for one in self.redefined if re.search(one.used, link.text)), None):
            return (), link.sign.token.error(own.problem, own.remedy)
        try:
            readings = read_step(link, self._scopes.innermost.lexicon)
            return tuple(self._with_sets(with_derivatives(one, self._ledger)) for one in readings), None
        except InputError as error:
            return (), error

    def _with_sets(self, reading: Reading) -> Reading:
        term, sets = with_sets_written_out(reading.term, self._ledger)
        return Reading(term, (*reading.choices, *sets))

    def _step(
        self,
        formula: Formula,
        link: WrittenStep,
        name: str,
        around: Circumstances,
        trust: Directive | None,
        previous: ProofStep | None,
    ) -> tuple[ProofStep | None, list[ScopedFact]]:
        resumed = self._resumed(link, formula)
        readings, error = self._readings(link := resumed or link)
        if resumed:
            readings = tuple(replace(one, choices=(*one.choices, _RESUMED)) for one in readings)
        if (isinstance(error, Informal) or _is_rounded(link, readings)) and not formula.is_marked:
            return None, []
        local = Provenance(link.sign.token, TextSpan(self._scopes.innermost.span))
        conditions = [fact for one in link.conditions for fact in self._condition(one, local)]
        for doubt in (one for one in link.doubts if not formula.gives_as_reason(one)):
            if not isinstance(doubt, str) and doubt != (*link.left, link.sign, *link.right):
                conditions += (doubted := self._condition(doubt, replace(local, is_sure=False)))
                for fact in doubted:
                    fact.may_linger = has(doubt, ("\\dots", ",")) or is_simple(doubt)
        step = self._new_step(formula, name, around, link.text)
        step.token, step.written, step.previous = link.sign.token, link, previous
        step.readings, step.error, step.trust, step.margin = readings, error, trust, tuple(conditions)
        is_interval = around.clause.is_only_likely and closes_an_interval(step)
        hedges = hedges_of(
            step,
            link,
            formula,
            around.clause,
            self._scopes,
            is_interval=is_interval,
            is_reason=around.is_reason,
            may_resume=bool(resumed and around.cites),
        )
        step.hedge = next(filter(None, hedges), "")
        is_first = link is formula.links[0] or (is_interval and len(formula.links) == 2)
        if readings and is_first and around.clause.claims and not formula.is_marked:
            step.chance = chance_of(step, formula, around.clause, around.conditions, self._setups.names)
        is_withdrawn = around.clause.denies(formula) or around.clause.weakens(formula)
        is_known = readings and not (is_withdrawn and not link.continues and not formula.is_marked)
        left, right = (self._varying_in(side) for side in (link.left, link.right))
        if (left or right) and not formula.is_marked:
            step.hedge = step.hedge or "may change from line to line"
            # Upper bounds hold together, at the greatest of the constants. No other kind does.
            is_known = is_known and not {"<": left, "\\le": left, ">": right, "\\ge": right}.get(
                link.sign.text, True
            )
        limits = [one for one in link.qualifiers if not _LIMITS_NOTHING.search(one)]
        is_asked = any((one if isinstance(one, str) else spelled(one)) == "?" for one in link.doubts)
        is_known = is_known and not (is_asked or any(is_not_as_written(f" {one}") for one in limits))
        if limits or (not link.continues and around.clause.is_for_some_indices):
            # It is claimed of some indices and outcomes only.
            enter(self._ledger, IN_WORDS, replace(local, nature=Nature.SUPPOSITION, is_pathwise=True))
        fact = self._claim(
            readings[0].term if is_known else unusable((*link.left, *link.right)), step, around
        )
        self._ledger.close(local.span)
        region = self._scopes.argument
        if region and region.kind == Kind.THEOREM and region.result and conditions:
            region.result.conditions.append(conditions)
        return step, [fact]

    def _resumed(self, link: WrittenStep, formula: Formula) -> WrittenStep | None:
        """A display that starts with its relation goes on from the display before it."""
        last = self._open_end
        if link.left or formula.is_marked or not formula.is_display or not (last and last.written):
            return None
        region = self._scopes.argument
        is_near = last.time > self._scopes.section.start and last.since == (region.start if region else 0)
        return replace(link, left=last.written.right) if is_near else None

    def _varying_in(self, side: Items) -> set[str]:
        return self.varying & {
            *(item.text.lstrip("\\") for item in descend(side)),
            *_ANY_CONSTANT.findall(spelled(side)),
        }

    def _condition(
        self, items: Items, source: Provenance, lasting: Provenance | None = None
    ) -> list[ScopedFact]:
        """One in the margin of a display. `where c = ...` defines c, unless c is in use."""
        if not has_relation(items):
            source = replace(source, nature=Nature.QUANTIFIER)
            return self._setups.conditions.take_in_hand(items, source) or [
                enter(self._ledger, unusable(items), source, text=spelled(items))
            ]
        said = read_prose(items, self._scopes.innermost.lexicon, source.token).sure
        equation = as_equation(said[0]) if len(said) == 1 and is_name(split(items, RELATIONS)[0]) else None
        if equation and source.is_sure and (defines(items) or self._ledger.is_new(equation[0].name)):
            lasting = lasting or replace(source, span=self._scopes.section.span)
            self._setups.names.define(*equation, Role.DEFINITION, lasting)
            return []
        is_range = is_simple(items) and equation is None and source.is_sure
        return self._setups.conditions.suppose(
            items, replace(source, nature=Nature.QUANTIFIER if is_range else Nature.SUPPOSITION)
        )

    def _new_step(self, formula: Formula, name: str, around: Circumstances, source: str) -> ProofStep:
        start, region = formula.piece.start, self._scopes.argument
        id = f"{Path(start.source.name).stem}/{name}"
        self._ids[id] += 1
        self.steps.append(
            ProofStep(
                id=id if self._ids[id] == 1 else f"{id}/{self._ids[id]}",
                token=start,
                source=source,
                time=self._ledger.now,
                display=formula.piece if isinstance(formula.piece, Display) else None,
                cites=(*around.cites, *formula.cites),
                reasons=around.reasons,
                is_reason=around.is_reason,
                odds=self._odds_in(around.clause),
                result=region.result if region else None,
                is_statement=region is not None and region.kind == Kind.THEOREM,
                since=region.start if region else 0,
                words=around.clause.words,
                game=copy(self._setups.rewards.game),
            )
        )
        return self.steps[-1]

    def _odds_in(self, clause: Clause) -> Odds | None:
        """What holds "similarly" does so as often as the claim before it, but on an event of its own."""
        if clause.is_only_likely:
            return Odds(clause.chance.latex if clause.chance else "", clause)
        last = self.steps[-1].odds if self.steps and re.match("similarly|likewise", clause.words) else None
        return last and Odds(last.level, clause)

    def _claim(self, content: Content, step: ProofStep, around: Circumstances) -> ScopedFact:
        results = filter(None, map(self._scopes.results.get, step.cites))
        cited = [fact for label in step.cites for fact in self._labelled.get(label, ())]
        cited += (fact for result in results for fact in result.claims)
        source = Provenance(
            step.token,
            self._scopes.section.span,
            Trust.STEP,
            Nature.CLAIM,
            choices=step.readings[0].choices if step.readings else (),
            is_pathwise=is_pathwise(content, step, around.clause, self._ledger, cited),
        )
        fact = enter(self._ledger, content, source, text=step.source if isinstance(content, Unusable) else "")
        fact.steps = (step,)
        self._record(fact)
        return fact

    def _record(self, fact: ScopedFact) -> None:
        step = fact.steps[-1]
        if step.result:
            (step.result.claims if step.is_statement else step.result.proof).append(fact)

    def _derived(self, content: Expr, links: Sequence[ScopedFact]) -> ScopedFact:
        """A fact that says nothing beyond these, and holds under the same conditions."""
        fact = self._ledger.derive(links[-1], content, tuple(step for link in links for step in link.steps))
        self._record(fact)
        return fact

    def _whole_chain(self, facts: Sequence[ScopedFact], around: Circumstances) -> Iterator[ScopedFact]:
        links = [fact for fact in facts if fact.steps]
        relations = [fact.content for fact in links if isinstance(fact.content, Relation)]
        if not relations or len(relations) < len(links):
            return
        signs: set[Operator] = {relation.operator for relation in relations} - {"=="}
        is_unbroken = all(one.right == after.left for one, after in pairwise(relations))
        if not is_unbroken or not (signs <= {"<", "<="} or signs <= {">", ">="}):
            return
        whole = Relation(relations[0].left, min(signs, key=len, default="=="), relations[-1].right)
        if len(links) > 1:
            yield self._derived(whole, links)
        chance = self._setups.names.term(around.clause.chance.items) if around.clause.chance else None
        if chance and not has_chance(whole):
            likely = self._derived(Relation(Probability(whole), ">=", chance), links)
            likely.is_pathwise = False
            yield likely

    def _other_tail(self, facts: Sequence[ScopedFact], clause: Clause) -> list[ScopedFact]:
        """ "Likewise for the lower tail" says of b - a what the display says of a - b."""
        match facts[-1].content if facts and facts[-1].steps and _OTHER_TAIL.search(clause.words) else None:
            case Relation(
                Probability(Relation(Call() as deviation, ">=" | ">" as sign, level)) as tail, "<=", bound
            ):
                mirrored = replace(tail, event=Relation(call("neg", deviation), sign, level))
                return [self._derived(Relation(mirrored, "<=", bound), facts[-1:])]
        return []


def _is_rounded(link: WrittenStep, readings: Sequence[Reading]) -> bool:
    r"""In `\sqrt2 = 1.414` the sign stands for `\approx`: the sides differ only past the last digit."""
    decimals = (re.fullmatch(r"-?\d*\.(\d{2,})[.,;]?", spelled(side)) for side in (link.left, link.right))
    places = [len(found[1]) for found in decimals if found]
    claim = readings[0].term if readings else None
    if len(places) != 1 or not isinstance(claim, Relation) or claim.operator != "==" or symbols_in(claim):
        return False
    from ..numerics import holds

    error = call("Abs", difference(claim.left, claim.right))
    ends = (Relation(error, ">", number(0)), Relation(error, "<", number(Fraction(1, 10 ** places[0]))))
    return all(isinstance(node, Number | Constant | Call) for node in walk(error)) and all(
        holds(end, {}) for end in ends
    )


def _latex(link: WrittenStep, is_last: bool) -> str:
    sign = defines([link.sign]) or link.sign.text
    conditions = "".join(f", \\quad {printed(condition)}" for condition in link.conditions) if is_last else ""
    return f"{'' if link.continues else printed(link.left)} {sign} {printed(link.right)}{conditions}".strip()
