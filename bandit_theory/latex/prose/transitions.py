"""How a sentence stands to those before it: whether it goes on under their conditions, or leaves them."""

from __future__ import annotations

import re

from .sentences import Sentence

_ALTERNATIVE = re.compile(
    r"^\(?(otherwise|else|(in|for) general|conversely|on the other hand|case"
    r"|in the (other|second|last|remaining|opposite) case"
    r"|(now|next|finally|instead|second(ly)?),? (we |let us )?(suppose|assume|consider|if|when|turn)"
    r"|(suppose|assume|if|consider) (now|next|instead)|for the (other|second|remaining)|.{0,30}\b(both"
    r"|either|all|any|two) cases?"
    r"|[^§]*\b((other|remaining|general|large|larger|second|opposite|complementary) "
    r"(case|value|range|regime)s?"
    r"|(settles|concludes|finishes|proves) (this|that|the \w+) case|(outside|beyond) (this|that)"
    r"|inducti\w+ step|(drop|remov|lift)\w* th\w+ (assumption|restriction)|the case of (large|small))\b)"
)
GOES_ON = re.compile(r"^(then|hence|thus|therefore|so|in (this|that) case|it follows|this|consequently)\b")


def ends_a_case(sentence: Sentence) -> bool:
    return _ALTERNATIVE.match(sentence.skeleton) is not None


def opens_a_step(sentence: Sentence) -> bool:
    return re.match(r"(step|part|stage) (\d|[ivx]+\b|§)[^§]{0,3}[:.(]", sentence.skeleton) is not None


def supposes_afresh(sentence: Sentence) -> bool:
    return (
        re.match(r"(suppose|assume)\b(?! (also|further|moreover|in addition))", sentence.skeleton) is not None
    )


def goes_on(sentence: Sentence) -> bool:
    """Whether it draws a consequence from the sentence before it, and so under the same conditions."""
    return GOES_ON.match(sentence.skeleton) is not None


def adds_to(sentence: Sentence) -> bool:
    """Whether it may or may not be meant under the conditions of the sentence before it."""
    return re.match(r"(also|moreover|further(more)?|in addition|besides)\b", sentence.skeleton) is not None
