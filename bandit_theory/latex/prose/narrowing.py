"""The words that narrow a variable to some arms or rounds, as in "every active arm a" and "for T large"."""

from __future__ import annotations

import re

_NOUN = r"(?:arm|action|expert|round|phase|index|time)"
_ANY = r"(?!fixed|possible|given|single|such|arbitrary|time|mean|two|generic|particular)"
_BEFORE = re.compile(
    rf"\b(?:all|every|each|any|an?|the(?= played| chosen| selected)) {_ANY}([a-z-]+) (?:{_NOUN}|vector)s? $"
    r"|\b(large|small)(?: enough)? $"
)
_OF_ITS_SIZE = re.compile(r" (?:sufficiently (large|small)|(large|small) enough)")
_PREDICATE = re.compile(rf" be (?:an?|any|some) (?:{_ANY}([a-z-]+) |[a-z-]+ )?{_NOUN}\b")
_IS_AN_INDEX = re.compile(
    rf"\b(?:(?:all|every|each|any|an?|some)(?: [a-z-]+)? {_NOUN}s?|all|every|each|any) $"
)
_AFTER = re.compile(
    r" (?!(?:in|at|of|up to|after|before|until|by)"
    r"(?: (?:the |each |every |any )?(?:round|time|step|game|horizon))?(?: $|[,.])"
    r"|of the (?:bandit|problem|algorithm|instance)|(?:in|at|on) which|that (?:has |satisfies )?$|in turn)"
    r"((?:in|of|from|at|on|during|after|before|until|outside|that|which|still|not|[a-z]+ed)\b.*?)"
    r"(?=[,.;:]| (?:we|it|and|satisf\w+|has|have)\b(?! not| been)| ?$)"
)
_SMALL_WORDS = re.compile(r"\b(the|an?|that|which|is|are|has|have|been|still|in|of)\b")


def narrowing_in(lead: str, tail: str) -> str:
    """The words around a variable, joined into a name. Empty if they leave it free."""
    if size := _OF_ITS_SIZE.match(tail):
        return size[1] or size[2]
    before, predicate = _BEFORE.search(lead), _PREDICATE.match(tail)
    is_an_index = predicate or _IS_AN_INDEX.search(lead)
    after = _AFTER.match(tail[predicate.end() if predicate else 0 :]) if is_an_index else None
    said = " ".join(
        filter(None, (word for found in (before, predicate, after) if found for word in found.groups()))
    )
    return "_".join(re.findall("[a-z]+", _SMALL_WORDS.sub("", said.replace("-", ""))))
