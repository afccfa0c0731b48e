"""Tells a restriction that the author takes on from one that a sentence only speaks of.

There is no end to the ways of speaking of one, so the ways of taking one on are listed instead.
"""

from __future__ import annotations

import re

from ..formulas.items import descend, has
from .clause import Clause
from .formula import Formula
from .sentences import FORMULA

_LIST = r"(§,? (and )?)*$"
_ASSUMES = re.compile(
    r"(^|[,:;(§®] ?|\b(and|so|then|now|next|first|hence|thus|therefore|\w+ly|also|further|throughout|us) "
    r"|\bwe (\w+ ){0,3})(let|fix|set|put|define|denote|write|choose|take|pick|select|assume|suppose|consider"
    r"|require|recall|introduce|condition|(start|begin) with)\b"
    r"|^case\b|\b(under|make|by) the (\w+ )?(assumption|hypothesis)"
    r"|\b(is|are) (\w+ )?(assumed|chosen|taken|set)\b"
)
_CHOOSES = re.compile(
    r"\b(choos|tak|sett|putt|lett|pick|select|tun|plugg|substitut|writ|defin|denot)ing\b"
    r"|\b(choice|tuning|(minimi|maximi|optimi)[sz]\w+|attained|achieved)\b"
)
_IS_KNOWN = re.compile(
    rf"(\b(since|because|as|us(e|es|ed|ing)|recalling|the fact|assumptions?) (that |\()?"
    rf"|^(here|throughout|in what follows|from now on),? ){_LIST}"
)
_AFTER_A_NOUN = re.compile(
    r"(\b(?!(that|where|when|with|at|to|as|than|of|for|from|has|have|allows?|and|so|\w+ly) "
    r"|(need\w*|require[sd]|demands|assumes) )"
    rf"[a-z-]+|\b(number|set|vector|sequence) of [a-z -]+|:) {_LIST}"
)
_BEFORE_A_NOUN = re.compile(
    r" ((is|are|denotes?) (an?|the|some)\b|([a-z-]+ )?[a-z]{2,}s\b(?! (the|an?|that)\b))"
)
_GLOSSES = re.compile(r"\b(where|with|here|such that|satisf\w+|for some)\b|, $")
_IN_PASSING = re.compile(
    r"\b(example|for instance|e\.g|say|typical\w*|usual\w*|often|ideal\w*|sometimes|tempting|naive|roughly"
    r"|(worst|best|base|special|particular|extreme|trivial|easy) case|regime|later|eventually|temporarily"
    r"|for (a|the) moment|could|would|might|will (be|use|apply)|not|never|without(?! (any )?loss)|unlike"
    r"|compare|no longer|instead of|avoid\w*|goal|drop|relax|remove|ignore|discard|separately|equality|et al"
    r"|(will|shall|going to) (\w+ )?(choose|take|pick|set|tune|select)|(at|in) the end(?! of (?!the proof))"
    r"|an? \w+ that (is|was|has been) \w+ed(?= $)"
    r"|(our|the) (lower|upper) bounds?(?= only| assumes| requires)"
    r"|(earlier|previous|prior) (work|paper|lemma|anal\w+)s?)\b"
)
_ONLY_THEN = re.compile(
    r" (during|after|before|until|whenever|separately|first|with prob\w+"
    r"|in (the |an? )?[a-z-]+ (round|phase|stage|step|case)s?)\b"
)
_AN_ASIDE = re.compile(
    r"\b((common|natural|standard|popular|typical) (choice|idea|approach)"
    r"|in practice|think of|special case|tempting)\b"
    r"|(©|et al\.?) (use|set|choose|take|assume)s?\b"
)
_ACTS = re.compile(r"\b(sets|chooses|picks|plays|uses) $")
_TO_GET = re.compile(r"( in \S+)? to (get|see|obtain|find|deduce)\b")


def commits_to(clause: Clause, formula: Formula) -> bool:
    """Whether what the formula sets up is meant to outlast its sentence."""
    formulas = [one for one, _ in clause.roles]
    place = formulas.index(formula)
    before = re.sub(r"\([^()§]*\)", "", FORMULA.join(clause.words.split(FORMULA)[: place + 1]))
    tail, is_assumed = clause.tail(formula), _ASSUMES.search(before) is not None
    if _ACTS.search(before) and (
        clause.is_only_likely or clause.restricts_in_words or _ONLY_THEN.match(f" {before}")
    ):
        return False
    if _AN_ASIDE.search(before) or re.match(r",? (whereas|while|but) we\b", tail):
        return False
    if not _restricts(formula):
        is_chosen = formula.names_something and (is_assumed or _CHOOSES.search(before))
        return not (is_chosen and (_IN_PASSING.search(clause.lead(formula)) or clause.judges(formula)))
    if _IN_PASSING.search(before) or _ONLY_THEN.match(tail) or clause.judges(formula):
        return False
    if (clause.restricts_in_words or _ONLY_THEN.match(f" {before}")) and (
        formula.gives_a_number or not is_assumed
    ):
        return False
    if formula.gives_a_number and _TO_GET.match(tail):
        return False
    if is_assumed or (
        _GLOSSES.search(before) and any(_share_a_letter(formula, one) for one in formulas[:place])
    ):
        return True
    if formula.gives_a_number:
        # "Arm 1 has mean μ_1 = 1/2" sets up. "The term j = 0" and "taking x = 0 gives" do not.
        is_described = re.search(r"\b(with|has|have|of) (an? )?[a-z-]+ $", before) is not None
        is_a_member = has(formula.items[1:2], ("_", "^", "()")) and not re.search(r"\bmay\b", before)
        return is_described or (
            is_a_member and bool(_AFTER_A_NOUN.search(before) or _IS_KNOWN.search(before))
        )
    is_introduced = _AFTER_A_NOUN.search(before) or _BEFORE_A_NOUN.match(tail)
    return bool(is_introduced or _IS_KNOWN.search(before) or _CHOOSES.search(before))


def _restricts(formula: Formula) -> bool:
    """Whether it narrows the values of a symbol. A first term, such as S_0 = 0 or w_1(a) = 1, does not."""
    if formula.is_display or not formula.gives_a_number:
        return not formula.is_display and bool(formula.links) and not formula.names_something
    scripts = list(descend(formula.links[0].left[1:]))
    is_first = any(one.is_digit for one in scripts) and any(
        one.is_letter or one.text == "0" for one in scripts
    )
    return not is_first


def _share_a_letter(*formulas: Formula) -> bool:
    first, second = ({item.text for item in descend(one.items) if item.is_letter} for one in formulas)
    return bool(first & second)
