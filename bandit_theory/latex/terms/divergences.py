"""Reads a KL divergence: which names stand for it, and its value between two normal or Bernoulli laws."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...notation.tree import Expr, call, difference, number
from ..formulas.items import Items, spelled, split
from ..pieces import Display, Inline, Piece, Words
from ..source.tokens import text_of
from .lexicon import Usage

if TYPE_CHECKING:
    from .expressions import Reader

KL = "\\mathrm{KL}"
_PLAINLY_KL = re.compile(r"(\\\w+\{)?(KL|D\}?_\{(\\\w+\{)?KL\}?)\}?")
_A_DIVERGENCE = re.compile(r"(\\\w+\{)?D\}?")
_A_LAW = re.compile(r"[A-Z]|\\nu|\\math")
_NORMAL = re.compile(r"(\\math\w+\{)?N\}?")
_BERNOULLI = re.compile(r"\\\w+\{(B|Ber|Bern|Bernoulli)\}")
_NAMES_KL = re.compile(r"(?i)kullback|relative entropy|\bKL\b|pinsker|bretagnolle")
_OTHER_DISTANCES = re.compile(r"(?i)total[- ]variation|hellinger|r[eé]nyi|wasserstein|chi-squared|bregman")
_OTHER_LAWS = re.compile(r"(?i)gaussian|normal|poisson|exponential|gamma|geometric|family")
_BROUGHT_IN = re.compile(r"(?:\\\w+\{)?(d|D|kl|KL)\}?\([^()=]*\)(?:$|:?=(.*))")
_DESCRIBES = re.compile(r" (?:be|is|denotes?|stands for|for) (?:the|an?) ([^.;]*)")
_DEFINES = re.compile(r"(?i)\b(let|define|where|write|set) *$")


def note_divergences(pieces: Sequence[Piece], words: str, usage: Usage) -> None:
    """What the text calls D(P, Q) or d(p, q), or defines it as, prevails over the custom."""
    formulas = " ".join(text_of(one.tokens) for one in pieces if isinstance(one, Inline | Display))
    rivals = re.sub(r"(?i)total[- ]variation", "", words) if "TV" in formulas else words
    usage.has_only_kl = bool(_NAMES_KL.search(words)) and not _OTHER_DISTANCES.search(rivals)
    if re.search(r"\b(metric|distance)", words) and not _NAMES_KL.search(words):
        usage.not_bernoulli.add("d")
    texts = [one.text if isinstance(one, Words) else "§" for one in pieces]
    for place, piece in enumerate(pieces):
        printed = text_of(piece.tokens).replace(" ", "") if isinstance(piece, Inline | Display) else ""
        if not (found := _BROUGHT_IN.match(printed)):
            continue
        name, value = found.groups()
        if value and _DEFINES.search(texts[place - 1]) and not re.search(r"\\l[no]", value):
            usage.not_bernoulli.add(name)
        elif not value and (said := _DESCRIBES.match("".join(texts[place + 1 : place + 9]))):
            is_kl = _NAMES_KL.search(said[1]) or ("divergence" in said[1] and name.lower() == "kl")
            usage.other_distances |= set() if is_kl else {name}
            usage.not_bernoulli |= set() if is_kl and not _OTHER_LAWS.search(said[1]) else {name}


def divergence_name(reader: Reader, name: str, pieces: Sequence[Items]) -> str:
    """The name of the function that `name(a, b)` is taken for. Empty for a kl of the paper's own."""
    if len(pieces) != 2 or not reader.lexicon.is_generous:
        return name
    of_laws = [_A_LAW.match(spelled(piece)) for piece in pieces]
    usage, letters = reader.lexicon.usage, re.sub(r"\\\w+\{|\}", "", name)
    is_usual = usage.has_only_kl and letters not in usage.other_distances
    if _A_DIVERGENCE.fullmatch(name) and all(of_laws) and is_usual:
        reader.presume(f"{name} as the KL divergence")
        return KL
    if letters in usage.not_bernoulli:
        return "" if letters == "kl" else name
    may_be_binary = name in ("d", KL) and not any(of_laws)
    if may_be_binary and reader.choose(
        f"{name}(p, q)", "the paper's own function", "the Bernoulli divergence"
    ):
        return "\\mathrm{kl}"
    return name


def between_known_laws(reader: Reader, name: str, pieces: Sequence[Items]) -> Expr | None:
    """KL(N(a, v), N(b, v)) = (a − b)²/(2v), and KL(Ber(p), Ber(q)) = kl(p, q)."""
    if len(pieces) != 2 or not _PLAINLY_KL.fullmatch(name) or any(one[-1].text != "()" for one in pieces):
        return None
    laws = [spelled(piece[:-1]) for piece in pieces]
    first, second = (split(piece[-1].inside, (",",)) for piece in pieces)
    if not all((*first, *second)) or laws[0] != laws[1] or len(first) != len(second):
        return None
    if _BERNOULLI.fullmatch(laws[0]) and len(first) == 1:
        return call("kl", reader.part(first[0]), reader.part(second[0]))
    # Some put the standard deviation second, and a matrix there makes the means vectors.
    variances = {spelled(law[-1]) for law in (first, second)}
    is_variance = len(variances) == 1 and re.fullmatch(r"1|\\sigma\^\{?2\}?", variances.pop())
    if _NORMAL.fullmatch(laws[0]) and len(first) == 2 and is_variance:
        gap = difference(reader.part(first[0]), reader.part(second[0]))
        return call("/", call("**", gap, number(2)), call("*", number(2), reader.part(first[1])))
    return None
