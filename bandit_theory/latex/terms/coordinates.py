r"""Reads `\langle p_t, \ell_t \rangle` as a sum, in a paper that computes with the entries `p_{t,i}`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...notation.text import to_text
from ...notation.tree import Aggregate, Call, Expr, Indexed, Variable, call, variables
from ...notation.typeset import to_latex
from ..formulas.items import Items, spelled, split
from .lexicon import Entries, family_of
from .ranges import Range, with_usual_limits
from .shapes import is_symbol

if TYPE_CHECKING:
    from .expressions import Reader


def entry_of(vector: Variable | Indexed, index: Expr, written: Entries) -> Indexed:
    name, indices = (vector.name, vector.indices) if isinstance(vector, Indexed) else (to_latex(vector), ())
    below = name.replace("#}", "#,#}", 1) if indices else f"{name}_{{#}}"
    indices = (index, *indices) if written.is_first else (*indices, index)
    return Indexed(f"{name}(#)" if written.is_argument else below, indices)


def as_a_sum(reader: Reader, one: Expr, other: Expr) -> Expr | None:
    """None if either may be a vector that the paper measures or transposes."""
    lexicon, letters = reader.lexicon, list[str]()

    def entry(term: Expr, index: Variable) -> Expr | None:
        if isinstance(term, Call) and term.function in ("+", "neg"):
            parts = [entry(part, index) for part in term.args]
            return None if None in parts else call(term.function, *filter(None, parts))
        if not isinstance(term, Variable | Indexed) or lexicon.is_vector(family_of(term)):
            return None
        if len(variables(term)) > 1 or not (written := lexicon.usage.entries.get(family_of(term))):
            return None
        letters.append(written.letter)
        return entry_of(term, index, written)

    if not lexicon.is_generous or None in [entry(term, Variable("")) for term in (one, other)]:
        return None
    if letters[0] in variables(one, other) or len(lexicon.usage.limits.get(letters[0], ())) != 1:
        return None
    index = Variable(letters[0], letters[0])
    reader.presume(f"the inner product of {to_text(one)} and {to_text(other)} as a sum over their entries")
    product = call("*", *filter(None, (entry(term, index) for term in (one, other))))
    return with_usual_limits(reader, Range((index,)), Aggregate.SUM).over(Aggregate.SUM, product)


def over_the_weights(reader: Reader, script: Items) -> tuple[Range, Indexed] | None:
    r"""For the `i \sim p_t` under an expectation, the range of i and its weight, if the paper has p_t(i)."""
    name, *law = split(script, ("\\sim",))
    if len(law) != 1 or spelled(name) not in tuple("aijk") or not is_symbol(law[0]):
        return None
    if law[0][0].text.lower() == "w":  # Weights of that name seldom add up to 1.
        return None
    weights, index = reader.argument(law[0]), Variable(spelled(name), spelled(name))
    written = reader.lexicon.usage.entries.get(family_of(weights)) if reader.lexicon.is_generous else None
    if not written or not isinstance(weights, Variable | Indexed) or index.name in variables(weights):
        return None
    reader.presume(f"the mean over {index.name} drawn from {to_text(weights)} as a weighted sum")
    drawn = with_usual_limits(reader, Range((index,)), Aggregate.SUM, is_drawn=True)
    return drawn, entry_of(weights, index, written)
