"""The two commonest doubts in print: is a superscript an index, and does a bracket hold arguments?

Each is answered by the first rule that applies, from what is declared, the paper's usage, and custom.
"""

from __future__ import annotations

import re

from ..formulas.items import Item, Items, descend, has, shape, spelled
from ..source.vocabulary import FONTS, FUNCTIONS
from .cursor import Lean
from .lexicon import Family, Lexicon
from .shapes import ARGUMENT_SEPARATORS, is_name, is_numeral, looks_like_arguments, names_a_choice

UPRIGHT_WORD = re.compile(r"\\mathrm\{[\w-]{2,}\}")
_COUNTS = ("T", "K", "N", "H", "L", "M", "C")
_PULLS = (Family("N", True), Family("n", True))
_OF_ARMS = re.compile("mu|nu|Delta")
_USUAL_FUNCTIONS = re.compile(r"[fgFG]|\\(phi|varphi|Phi|Pi|Psi|ell)")
_CONSTANTS = ("e", "\\pi")


def upper_index(lexicon: Lexicon, family: Family, script: Items, following: Item) -> Lean:
    r"""Whether the superscript of `\mu^k`, `x^{(i)}` or `f^{-1}(x)` is part of the name."""
    core, usage, written = family.core, lexicon.usage, spelled(script)
    is_applied = following.text == "()" and looks_like_arguments(following)
    if len(script) == 1 and script[0].text == "()":
        return _bracketed_index(lexicon, core, shape(script[0].inside))
    if written == "-1":
        is_function = lexicon.is_function(family) or family in usage.applied or UPRIGHT_WORD.search(core)
        is_inverse = is_applied or (following.text == "()" and is_function)
        return Lean.surely(
            bool(is_inverse) and not lexicon.is_vector(family) and not lexicon.is_number(family)
        )
    if lexicon.has_upper_index(core):
        return Lean.surely(is_applied or not re.fullmatch("[2-9]", written))
    if is_numeral(script):
        if written in ("0", "1"):
            return Lean.YES if core in usage.numbered else Lean.LIKELY
        return Lean.UNLIKELY if core in usage.numbered else Lean.NO
    if is_name(script) and (script[0].text in FONTS or script[0].word) and written != "\\mathrm{e}":
        return Lean.YES
    if written == "T" and family in _PULLS and not lexicon.is_vector(family):
        return Lean.YES
    is_shifted = re.fullmatch("x[-+]0", shape(script)) is not None
    if written == "T" or not (is_name(script) or is_shifted):
        is_exponent = re.match(r"[-0]|.*/", shape(script)) or has(script, ("\\frac",))
        return Lean.surely(
            is_applied and not is_exponent and family in usage.applied and not lexicon.is_number(family)
        )
    is_number = (lexicon.is_number(family) or core == "\\gamma") and not (
        family.has_subscript and family in usage.applied
    )
    if not is_number and (is_applied or names_a_choice(script) or lexicon.is_set(family)):
        return Lean.YES
    is_shown = family in usage.defined_above or (lexicon.is_generous and core in usage.superscripted)
    if is_shown and (not is_number or (lexicon.is_generous and family in usage.defined_above)):
        return Lean.YES
    if not is_shifted and script[0].text in ("a", "i", "j", "k") and _OF_ARMS.search(core):
        return Lean.LIKELY
    if is_number and lexicon.is_generous and family.has_subscript and _OF_ARMS.search(core):
        return Lean.LIKELY if "hat" in core or "bar" in core else Lean.UNLIKELY
    if is_number:
        return Lean.LIKELY if is_applied and core != "\\gamma" else Lean.NO
    if core in usage.superscripted or lexicon.is_vector(family) or "mathbf" in core:
        return Lean.LIKELY
    if family.has_subscript:
        is_index = script[0].text in tuple("aijkt") or (core.isupper() and script[0].text not in ("p", "q"))
        return Lean.LIKELY if is_index else Lean.UNLIKELY
    is_usual_base = (core in _COUNTS or not core.isupper()) and core not in usage.starred
    return Lean.NO if is_usual_base or is_shifted else Lean.UNLIKELY


def _bracketed_index(lexicon: Lexicon, core: str, inside: str) -> Lean:
    is_sequence = core in lexicon.usage.sequences
    if re.fullmatch(r"x[-+]0+", inside):
        return Lean.YES if is_sequence else Lean.UNLIKELY
    if not re.fullmatch(r"[x0]['_^]*(,[x0]['_^]*)*|0+|\?", inside):
        return Lean.NO
    return Lean.LIKELY if lexicon.is_scalar(Family(core)) else Lean.YES


def application(lexicon: Lexicon, family: Family, bracket: Item, *, is_raised: bool, has_power: bool) -> Lean:
    """Whether a bracket after a symbol holds its arguments.

    `is_raised` says that the bracket has a power, and `has_power` that the symbol has one.
    """
    core = family.core
    is_scalar, is_applied = lexicon.is_scalar(family), family in lexicon.usage.applied
    is_bare = is_scalar or family in lexicon.usage.bare or core in _CONSTANTS
    is_word = UPRIGHT_WORD.search(core) is not None
    if lexicon.is_function(family) or has(bracket.inside, ARGUMENT_SEPARATORS):
        return Lean.YES
    if has_power and is_raised:
        return Lean.NO
    is_decorated = family.has_subscript or "{" in core
    if bracket.text != "\\{\\}" and looks_like_arguments(bracket, decorated=is_decorated):
        if is_raised and is_applied:
            return Lean.LIKELY if is_bare else Lean.YES
        if is_raised:
            return Lean.NO if lexicon.is_number(family) else Lean.UNLIKELY if is_bare else Lean.LIKELY
        if is_scalar and not lexicon.is_generous:
            return Lean.NO
        if is_scalar or (has_power and not is_applied and not family.has_subscript):
            return Lean.UNLIKELY
        may_be_factor = has_power and not is_applied
        is_number = lexicon.is_number(family) and not family.has_subscript
        return Lean.LIKELY if is_number or may_be_factor else Lean.YES
    if not is_bare and (is_word or (is_applied and bracket.text == "()")):
        return Lean.YES
    if is_scalar or bracket.text != "()" or has(list(descend(bracket.inside)), (core,)):
        return Lean.NO
    needs_no_bracket = len(bracket.inside) < 7 and not has(bracket.inside[1:], ("+", "-", *FUNCTIONS))
    is_usual = _USUAL_FUNCTIONS.fullmatch(core) is not None
    if is_applied:
        if has_power and not family.has_subscript:
            return Lean.NO
        if is_usual and lexicon.is_generous and not lexicon.is_number(family):
            return Lean.YES
        is_likely = needs_no_bracket or is_usual or family.has_subscript
        return Lean.LIKELY if is_likely and not lexicon.is_number(family) else Lean.UNLIKELY
    is_shift = family.has_subscript and re.fullmatch("x[-+]0", shape(bracket.inside))
    is_likely = is_usual or (not is_raised and not has_power and (needs_no_bracket or bool(is_shift)))
    if is_likely and is_bare:
        return Lean.UNLIKELY if lexicon.is_generous and not has(bracket.inside, ("/", "\\frac")) else Lean.NO
    return Lean.LIKELY if is_likely else Lean.NO
