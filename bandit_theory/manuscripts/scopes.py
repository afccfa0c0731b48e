"""The sections, theorems, proofs and cases that are open, and so how long a new fact lasts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..findings.finding import Trust
from ..findings.passages import Paragraph, Passage
from ..latex.pieces import Begin, Heading, Kind, Piece, Reference, Words
from ..latex.prose.sentences import CITATION
from ..latex.source.tokens import Token
from ..latex.terms.lexicon import Lexicon
from ..notation.names import is_estimate
from ..notation.tree import Relation, Variable
from ..probability.context import Unusable
from .constants import is_parameter
from .facts import Ledger, Nature, ScopedFact, TextSpan
from .premises import as_stated, is_mention
from .steps import StatedResult
from .symbols import index_letters, is_statement, members, terms_of

_CHAPTER, _PLAIN_PROOF = 1, 9
"""As levels of headings."""
_KINDS = "theorem|lemma|proposition|corollary|claim|fact"
_ARGUMENTS = (Kind.THEOREM, Kind.PROOF, Kind.REMARK, Kind.ASIDE, Kind.ALGORITHM)
"""What is assumed in one of these ends with it."""
_APART = re.compile(
    r"(?i)experiment|simulation|numerical|(empirical) (res|stud|eval)|related|example|conclu|discuss"
)
_NUMBERED = re.compile(r"(?i)\b(th|lem|prop|cor|cl)[a-z]*[.~ ]+([A-Z.]*\d[\d.]*\d|[A-Z.]*\d)")


@dataclass(eq=False)
class Region:
    span: TextSpan
    lexicon: Lexicon
    kind: Kind = Kind.OTHER
    level: int | None = None
    """Of a heading. None for an environment."""
    result: StatedResult | None = None
    """The one that it states or proves."""
    start: int = 0
    restated: int = 0
    """Of a proof, the time by which its theorem's hypotheses are in force again."""
    case: TextSpan = field(init=False)
    has_cases: bool = False
    is_apart: bool = False
    """What it sets up, as for an experiment, is not meant for the rest of the paper."""

    def __post_init__(self) -> None:
        self.case = TextSpan(self.span)


@dataclass
class StatedAssumption:
    names: set[str]
    """Its number and its labels."""
    facts: list[ScopedFact] = field(default_factory=list)


class Scopes:
    def __init__(self, ledger: Ledger, lexicon: Lexicon) -> None:
        self.ledger = ledger
        self.passages: list[Passage] = []
        self.results: dict[str, StatedResult] = {}
        """By label, and by name, such as "lemma 3"."""
        self.assumptions: list[StatedAssumption] = []
        self._last_of_kind: dict[str, str] = {}
        self.regions = [Region(TextSpan(), lexicon, level=-1)]
        self.paragraph = TextSpan()
        self._choices: list[ScopedFact] = []
        """The values that the running text picks, as when it discusses a theorem."""
        self._stated: list[tuple[StatedResult, Lexicon]] = []
        self._unproved: StatedResult | None = None
        self._heading = ""
        self._text: Passage | None = None
        self._parts: Paragraph | None = None

    @property
    def innermost(self) -> Region:
        return self.regions[-1]

    @property
    def argument(self) -> Region | None:
        """None in the running text."""
        return next((region for region in self.regions[::-1] if region.kind in _ARGUMENTS), None)

    @property
    def section(self) -> Region:
        """The argument, or else the stretch under the last heading."""
        return self.argument or next(region for region in self.regions[::-1] if region.level is not None)

    @property
    def setting(self) -> Region:
        """The argument, or else the chapter: a paper sets its notation once."""
        return self.argument or self.chapter

    @property
    def chapter(self) -> Region:
        outer = (region for region in self.regions[::-1] if region.level is not None)
        return next(region for region in outer if (region.level or 0) <= _CHAPTER or region.is_apart)

    @property
    def starts_a_paragraph(self) -> bool:
        return self._parts is None

    def is_in(self, *kinds: Kind) -> bool:
        return any(region.kind in kinds for region in self.regions)

    def parts(self, near: Token) -> Paragraph:
        """The paragraph of the report that the text goes on in."""
        if self._parts is None:
            self._parts = []
            region = next((region for region in self.regions[::-1] if region.result), None)
            if region and region.result:
                passage = region.result.passage
                (passage.proof if region.kind == Kind.PROOF else passage.text).append(self._parts)
            else:
                self._text = self._text or self._passage(self._heading or "Text", near)
                self._text.text.append(self._parts)
        return self._parts

    def end_paragraph(self) -> None:
        """A supposition goes on if nothing was claimed under it yet. Otherwise a proof's may or may not."""
        ledger, region = self.ledger, self.section
        cases = [one for one in ledger.cases(ledger.now) if one.span is self.paragraph]
        ledger.close(self.paragraph)
        self.paragraph, self._parts = TextSpan(), None
        for case in (one for one in cases if one.time > region.start):
            if case.time > ledger.last_claim and not isinstance(case.content, Unusable):
                ledger.repeat(
                    *((case, self.paragraph) if self.argument else (_as_standing(case), region.case))
                )
            elif region.kind == Kind.PROOF and isinstance(case.content, Relation) and not case.is_pathwise:
                ledger.repeat(case, region.case, is_sure=False)

    def end_case(self) -> None:
        region = self.section
        self.ledger.close(region.case)
        region.case, region.has_cases = TextSpan(region.span), True

    def end_step(self) -> None:
        """At "Step 4", what an earlier step supposed of an arm or a round is over. An event still holds."""
        for case in self.ledger.cases(self.ledger.now):
            is_own = case.time >= max(self.section.start, self.section.restated)
            if (
                is_own
                and self.is_in(Kind.PROOF)
                and is_statement(case.content)
                and index_letters(case.content)
            ):
                self.ledger.hide(case, case.span)

    def note_choices(self, facts: Sequence[ScopedFact]) -> None:
        if (region := self.argument) is None:
            self._choices += facts
        elif region.result and region.kind == Kind.PROOF:
            region.result.choices += facts

    def cited_in(self, words: str) -> list[str]:
        """The results that a sentence names with no `\\ref`, other than those of another paper."""
        kinds = re.findall(rf"\bby (?:the|this) (?:previous |above |preceding |last )?({_KINDS})\b", words)
        last = [self._last_of_kind[kind] for kind in kinds if kind in self._last_of_kind]
        numbered = re.findall(rf"\b(?:{_KINDS}) (?:[a-z]\.)?\d+(?:\.\d+)*\b(?!\.\d| (?:of|in|from)\b)", words)
        return last + numbered * (CITATION not in words)

    def begin_plain_proof(self, title: Sequence[Piece]) -> None:
        """One that opens with the word "Proof." It runs to the next heading or theorem."""
        if self.argument is None and (result := self._named(title) or self._unproved):
            self.end_paragraph()
            self._open(Kind.PROOF, _PLAIN_PROOF)
            self._assume(result, is_sure=not _names_another(title, result) or bool(self._named(title)))

    def label(self, name: str) -> None:
        region = self.argument
        if region and region.result and region.kind == Kind.THEOREM:
            self.results[name] = region.result
        elif self.is_in(Kind.ASSUMPTION):
            self.assumptions[-1].names.add(name)

    def heading(self, heading: Heading) -> None:
        while (level := self.innermost.level) is not None and level >= heading.level:
            self._close()
        self.end_paragraph()
        self.end_case()
        self._open(Kind.OTHER, heading.level).is_apart = _APART.search(_words(heading.title)) is not None
        self._unproved = None
        if not self.is_in(Kind.PROOF):
            self._heading, self._text = _words(heading.title), None
        if re.search(r"(?i)\bproof\b", _words(heading.title)) and (result := self._named(heading.title)):
            self.innermost.kind = Kind.PROOF
            self._assume(result, is_sure=True)

    def begin(self, begin: Begin) -> None:
        if self.innermost.level == _PLAIN_PROOF and begin.kind not in (Kind.OTHER, Kind.ASIDE):
            self._close()
        around = self.argument
        if begin.kind not in (Kind.OTHER, Kind.ASIDE):
            self.end_paragraph()
        region = self._open(begin.kind, None)
        if begin.kind == Kind.THEOREM:
            title = _words(begin.title)
            name = f"{begin.printed} {begin.number}".strip() + (f" ({title})" if title else "")
            region.result = StatedResult(self._passage(name, begin.start, is_result=True))
            key = f"{begin.printed.lower()} {begin.number.lower() or len(self.passages) * '*'}"
            self.results.setdefault(key, region.result)
            self._last_of_kind[begin.printed.lower()] = key
        elif begin.kind == Kind.ASSUMPTION:
            self.assumptions.append(StatedAssumption({begin.number}))
        elif begin.kind == Kind.PROOF:
            named, last = self._named(begin.title), self._unproved
            if result := named or last:
                self._assume(result, is_sure=bool(named) or not _names_another(begin.title, result))
            elif around and around.kind == Kind.PROOF:
                region.result = around.result
            if region.result is None:
                region.result = StatedResult(self._passage("Proof", begin.start, is_result=True))

    def end(self) -> None:
        while self.innermost.level is not None:
            self._close()
        self._close()

    def finish(self) -> None:
        while len(self.regions) > 1:
            self._close()

    def _open(self, kind: Kind, level: int | None) -> Region:
        self.regions.append(
            Region(TextSpan(self.innermost.span), self.innermost.lexicon, kind, level, start=self.ledger.now)
        )
        self.ledger.now += 1
        return self.innermost

    def _close(self) -> None:
        if self.innermost.kind not in (Kind.OTHER, Kind.ASIDE):
            self.ledger.close(self.paragraph)
        region = self.regions.pop()
        if region.result and region.kind == Kind.THEOREM:
            region.result.end, self._unproved = self.ledger.now, region.result
            region.result.settings += filter(_sets_a_parameter, self.ledger.since(region.start))
            self._stated.append((region.result, region.lexicon))
        elif region.kind == Kind.PROOF:
            self._unproved = None
        elif region.kind == Kind.ASSUMPTION:
            self.assumptions[-1].facts += self.ledger.since(region.start)
        self.ledger.close(region.span)
        if region.kind not in (Kind.OTHER, Kind.ASIDE):
            self.end_paragraph()

    def _passage(self, name: str, start: Token, *, is_result: bool = False) -> Passage:
        self.passages.append(Passage(name, start.place.file, start.place.line or 0, is_result))
        self._text = None
        return self.passages[-1]

    def _named(self, title: Sequence[Piece]) -> StatedResult | None:
        """The result that the title of a proof refers to, or gives the number of."""
        labels = [label for piece in title if isinstance(piece, Reference) for label in piece.labels]
        found = [self.results[label] for label in labels if label in self.results]
        if numbered := _NUMBERED.search(_words(title)):
            pattern = rf"(?i){numbered[1]}\w* {re.escape(numbered[2])}( .*)?"
            found += [result for result, _ in self._stated if re.fullmatch(pattern, result.passage.name)]
        return found[0] if found else None

    def _assume(self, result: StatedResult, *, is_sure: bool) -> None:
        """Put in force what was so where the result was stated, however far from there its proof is."""
        region, ledger = self.innermost, self.ledger
        now = ledger.now
        if is_sure:
            region.result = result
            region.lexicon = next((words for one, words in self._stated if one is result), region.lexicon)
        for choice in (one for one in self._choices if one.time > result.end and one.holds(now)):
            ledger.hide(choice, region.span)
        # A symbol that the statement brings in afresh does not get its old definition back in the proof.
        moments = [result.end, *(each[-1].time + 1 for each in result.conditions if each)]
        ended = [
            fact
            for fact in ledger.facts
            if fact.defines
            and any(fact.time < one <= fact.span.end and not fact.holds(one) for one in moments)
        ]
        lapsed = [
            fact
            for fact in ledger.facts
            if fact.nature != Nature.CLAIM and fact.holds(result.end) and not fact.holds(now)
            if fact not in ended
        ]
        for fact in (one for one in ended if one.holds(now)):
            ledger.hide(fact, region.span)
        for fact in _unmeant(result, lapsed, ledger, now):
            ledger.doubt(fact, span=region.span)
        for fact in lapsed:
            if is_sure and fact.defines and (other := ledger.definition(fact.defines, now)):
                ledger.hide(other, region.span)
            if _is_for_a_later_claim(fact, result):
                ledger.repeat(replace(fact, content=as_stated(fact.content)), region.span, is_sure=False)
            else:
                ledger.repeat(fact, region.span, is_sure=is_sure)
        has_parts = (
            sum(any(one.nature == Nature.SUPPOSITION for one in each) for each in result.conditions) > 1
        )
        for fact in (fact for conditions in result.conditions for fact in conditions):
            is_for_some = not all(ledger.may_hold(fact, claim.time) for claim in result.claims)
            is_one_case = (has_parts or is_for_some) and fact.nature == Nature.SUPPOSITION
            ledger.repeat(fact, region.span, is_sure=is_sure and not is_one_case)
        region.restated = ledger.now

    def release(self, names: Sequence[Variable], time: int) -> None:
        """After "now let x be arbitrary", the range that this proof or section gave x may be over."""
        region = self.section
        for fact in self.ledger.assumed(names, time):
            is_own = fact.time >= max(region.start, region.restated) and fact.origin.kind != Trust.DIRECTIVE
            if is_own and fact.is_sure and Variable(fact.subject) in names and not is_mention(fact.content):
                self.ledger.doubt(fact)


def _unmeant(
    result: StatedResult, lapsed: Sequence[ScopedFact], ledger: Ledger, now: int
) -> list[ScopedFact]:
    """The hypotheses that the statement did without, and those that later text puts on its symbols."""
    doubted = {fact.content for fact in lapsed if not fact.is_sure}
    stated = {name for fact in (*lapsed, *result.claims) for name in fact.symbols}

    def is_added(fact: ScopedFact) -> bool:
        return fact.time > result.end and isinstance(fact.content, Relation) and fact.symbols.keys() <= stated

    return [
        fact
        for fact in ledger.facts
        if fact.is_sure and fact.nature != Nature.CLAIM and fact.origin.kind != Trust.DIRECTIVE
        if fact.holds(now) and (is_added(fact) or (fact.content in doubted and not fact.holds(result.end)))
    ]


def _sets_a_parameter(fact: ScopedFact) -> bool:
    subject = fact.symbols.get(fact.defines or fact.subject)
    is_said = (
        fact.is_sure
        and fact.nature in (Nature.HYPOTHESIS, Nature.SUPPOSITION)
        and not is_mention(fact.content)
    )
    return is_said and isinstance(subject, Variable) and is_parameter(subject)


def _is_for_a_later_claim(fact: ScopedFact, result: StatedResult) -> bool:
    """As "In particular, with η = 1/T" is. It narrows what an earlier claim of the theorem left free."""
    before = [claim for claim in result.claims if claim.time < fact.time]
    if not before or len(before) == len(result.claims):
        return False
    return any(fact.defines in claim.symbols for claim in before) or isinstance(fact.content, Relation)


def _as_standing(case: ScopedFact) -> ScopedFact:
    """What the setting supposes of a family is a hypothesis. Of an estimate, it holds on an event only."""
    if not members(*terms_of(case.content)):
        return case
    is_pathwise = case.is_pathwise and any(map(is_estimate, case.symbols))
    return replace(case, nature=Nature.HYPOTHESIS, is_pathwise=is_pathwise)


def _words(title: Sequence[Piece]) -> str:
    return " ".join("".join(piece.text for piece in title if isinstance(piece, Words)).split())


def _names_another(title: Sequence[Piece], result: StatedResult) -> bool:
    numbered = _NUMBERED.search(_words(title))
    is_other_kind = numbered is not None and numbered[1].lower() not in result.passage.name.lower()
    return is_other_kind or any(isinstance(piece, Reference) for piece in title)
