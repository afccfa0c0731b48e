"""Notation to which the text gives a meaning of its own. A step that uses it is left unread."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..latex.prose.sentences import FORMULA, Sentence


@dataclass(frozen=True)
class Redefinition:
    announced: str
    """A pattern for the sentence, with its formulas written out between dollar signs."""
    used: str
    """A pattern for a step."""
    problem: str
    remedy: str


_A_NORM = r"\$\\lVert ?\\cdot ?\\rVert\$"
_REDEFINITIONS = (
    Redefinition(
        r"^(?!.*(\\log_|base[- ]\S+ of )).*"
        r"(\b(logs|logarithms?)\b|\$\\log\$) (\w+ ){0,5}base[- ](2|two|10|\$(?!e\$))"
        r"|\$\\log\$ .*\b(binary|base-\S+) logarithm|\b(measur|express)\w+ (\w+ ){0,3}in bits",
        r"\\log(?!_)",
        "The text takes logarithms to another base than e.",
        "Write the base, as in \\log_2.",
    ),
    Redefinition(
        r"\$\[[^$,]*\]\$ [a-z ]*\b(integer part|(nearest|largest|greatest|smallest) integer)",
        r"(?<![}\w])\[[^,]*\]|\d\[",
        "The text uses square brackets for rounding.",
        "Write \\lfloor x \\rfloor or \\lceil x \\rceil.",
    ),
    Redefinition(
        rf"{_A_NORM} (be|is|denotes?) (an?|any|some)( arbitrary| general)? norm"
        rf"|\b(an?|any|arbitrary|general) norm {_A_NORM}"
        rf"|{_A_NORM} (for|is|denotes) the (sup|max|infinity)",
        r"^(?=.*(\\langle|\\top))(?!.*\\rVert[_^]\{?(\*|\\star|\\ast)).*\\rVert(?!_)",
        "The text's norm need not be that of the inner product.",
        "Write \\|x\\|_2 where it is.",
    ),
    Redefinition(
        r"TV\}* ?\([^()=$]*\) ?:?= ?(?! ?(\\sup|\\max|\\frac\{1\}\{2\}))",
        r"TV(?!.*=)",
        "The text's total variation need not be the greatest difference of two probabilities.",
        "Give it another name.",
    ),
    Redefinition(
        r"\$P_[^$]*\$ [a-z ]*\b(law|distribution) of (a single|one|an?) (reward|arm|sample|observation)",
        r"^(?=.*\\mathbb\{[EP]\}_).*(\\sqrt|\\exp|e\^|TV).*\(P_",
        "P is the law of one reward here, and a mean may be over the whole game.",
        "Write the divergence between the laws of the game.",
    ),
)


def redefinitions_in(sentence: Sentence) -> list[Redefinition]:
    formulas = iter(sentence.formulas)
    text = re.sub(FORMULA, lambda _: f"${next(formulas).latex.strip()}$", sentence.skeleton)
    return [one for one in _REDEFINITIONS if re.search(one.announced, text)]
