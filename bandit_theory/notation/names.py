"""The names of symbols: Greek letters, which users may type either way, and plain names for LaTeX."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from .tree import Indexed, Node, Variable, substitute, variables

_SMALL = "αβγδεζηθικλμνξπρστυφχψω"
_CAPITAL = "ΓΔΘΛΞΠΣΦΨΩ"


def _name(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return name.capitalize() if letter.isupper() else name


GREEK = {letter: _name(letter) for letter in _SMALL + _CAPITAL}


def spelled_out(name: str) -> str:
    """`Δ_a` as `Delta_a`."""
    return "".join(GREEK.get(letter, letter) for letter in name)


def in_latin(node: Node) -> Node:
    return substitute(node, {name: Variable(spelled_out(name)) for name in variables(node)})


FONTS = {
    **{"\\mathbb": "bb", "\\mathbf": "bold", "\\mathcal": "cal", "\\mathscr": "scr", "\\mathfrak": "frak"},
    **{"\\mathrm": "rm", "\\mathsf": "sf", "\\mathtt": "tt", "\\mathit": "it"},
}
_SIGNS = {"*": "star", "'": "prime", "+": "plus", "-": "minus", ":": "to", "/": "over", "\\infty": "inf"}
_SYMBOL = re.compile(r"(?:\\[A-Za-z]+\{)*\\?[A-Za-z0-9][\w-]*?\}*(?=['_^(\[]|$)")


def core_of(template: str) -> str:
    r"""A symbol without its scripts: `\hat{\mu}` for `\hat{\mu}_{#}`. Empty for a sign, as in `|#|`."""
    found = _SYMBOL.match(template)
    return found[0] if found else ""


def is_uninterpreted(symbol: Indexed) -> bool:
    r"""Whether it has a meaning that the tree does not hold, as `|S|` and `\nabla f(x)` do.

    A proof may treat it as an unknown, but a counterexample may not choose its value.
    """
    return not core_of(symbol.name)


def letter_of(symbol: Variable | Indexed) -> str:
    r"""The bare letter of a symbol: `mu` for `\hat\mu_a`."""
    return _letter_in(symbol.name)


def stem_of(symbol: Variable | Indexed) -> str:
    r"""Its name with every mark but no index: `p_tilde` for both `\tilde p_t` and `\tilde p_{t,i}`."""
    return plain_name(symbol.name) if isinstance(symbol, Indexed) else symbol.name


@lru_cache(maxsize=4096)
def _letter_in(template: str) -> str:
    return plain_name(template).partition("_")[0] if core_of(template) else ""


def plain_name(template: str, indices: Sequence[str] = ()) -> str:
    r"""`mu_hat_a` for `\hat{\mu}_{#}` with the index `a`. With no indices it names the family."""
    core = core_of(template)
    *decorations, letter = re.findall(r"\\?[A-Za-z0-9-]+", core) or ["term"]
    marks = [FONTS.get(mark, mark[1:]) for mark in reversed(decorations)]
    if len(letter) > 1 and not letter.startswith("\\") and marks[:1] == ["rm"]:
        del marks[0]
    waiting = iter(indices)
    scripts = re.sub("#", lambda _: f" {next(waiting, '')} ", template[len(core) :])
    scripts += "".join(f" {index}" for index in waiting)
    words = re.findall(r"\\?[A-Za-z0-9]+|(?<![A-Za-z]{2})-|[+*':/]", scripts)
    spelled = [_SIGNS.get(word, word.lstrip("\\")) for word in words if word not in (*FONTS, "\\mid")]
    return "_".join([letter.lstrip("\\").replace("-", "_"), *marks, *spelled])


def is_estimate(name: str) -> bool:
    return re.search("hat|bar|tilde|overline", name) is not None
