"""Reads a KL divergence: which names stand for it, and its value between two normal or Bernoulli laws."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...notation.tree import Expr, call, difference, number
from ..formulas.items import Items, spelled, split

if TYPE_CHECKING:
    from .expressions import Reader

KL = "\\mathrm{KL}"
_PLAINLY_KL = re.compile(r"(\\\w+\{)?(KL|D\}?_\{(\\\w+\{)?KL\}?)\}?")
_A_DIVERGENCE = re.compile(r"(\\\w+\{)?D\}?")
_A_LAW = re.compile(r"[A-Z]|\\nu|\\math")
_NORMAL = re.compile(r"(\\math\w+\{)?N\}?")
_BERNOULLI = re.compile(r"\\\w+\{(B|Ber|Bern|Bernoulli)\}")


def divergence_name(reader: Reader, name: str, pieces: Sequence[Items]) -> str:
    """The name of the function that `name(a, b)` is taken for."""
    if len(pieces) != 2 or not reader.lexicon.is_generous:
        return name
    of_laws = [_A_LAW.match(spelled(piece)) for piece in pieces]
    if _A_DIVERGENCE.fullmatch(name) and all(of_laws) and reader.lexicon.usage.has_only_kl:
        reader.presume(f"{name} as the KL divergence")
        return KL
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
