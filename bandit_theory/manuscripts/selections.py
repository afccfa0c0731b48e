"""Names that the words give by a condition: the set of those that meet it, their number, or the first."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..latex.prose.clause import Clause
from ..latex.prose.formula import Formula
from ..latex.prose.game import Game
from ..latex.prose.sentences import FORMULA
from ..latex.terms.dots import whole_numbers
from ..latex.terms.lexicon import Lexicon
from ..latex.terms.sets import BUILDER
from ..notation.tree import (
    INTEGERS,
    Aggregate,
    Compound,
    Connective,
    Expr,
    Indexed,
    Indicator,
    Member,
    Over,
    Relation,
    Variable,
    difference,
    number,
    substitute,
    variables,
)
from ..probability.context import Definition
from .constants import looks_random
from .hypotheses import read_prose, term_in
from .symbols import Symbol, conjunction, for_all, implication, is_statement, sides, symbols_in

_SELECTS = re.compile(
    r"(?:\blet |\bwhere |\band |^)(?P<name>§) (?:(?:be|is|denotes?) the (?:(?P<set>set of(?: all)?)|number of"
    r"|(?P<first>smallest|least|first))|counts? the)(?: (?P<noun>(?:positive )?integer|arm|action|index"
    r"|indice|round|phase|time)s?)?(?P<index> §)?"
    r" (?:with|such that|satisfying|(?:for|in|at) which) §(?: and §)*"
    r"(?=[.;]|,? and (?:let|set|put|write)\b|$)"
)


def selection_in(
    clause: Clause, lexicon: Lexicon, game: Game
) -> tuple[range, list[Expr | Definition]] | None:
    """The places of its formulas, and what it says. That is nothing if a part is not read."""
    if not (found := _SELECTS.search(clause.words)):
        return None
    start = clause.words[: found.start("name")].count(FORMULA)
    places = range(start, start + found[0].count(FORMULA))
    named, *demands = (clause.roles[place][0] for place in places)
    if not (found["index"] or found["first"]):
        return None
    ranged = demands.pop(0) if found["index"] else named  # As in "let r be the first phase with ε_r < Δ".
    name = term_in(named.items, lexicon, named.piece.start)
    within, conditions = _statements([ranged] * bool(ranged.links), lexicon), _statements(demands, lexicon)
    index = _index_in(ranged, lexicon)
    if not (isinstance(name, Variable | Indexed) and index and conditions and within is not None):
        return places, []
    if re.search(r"\bamong\b", clause.words):
        return places, []
    noun = found["noun"] or ""
    if noun in ("arm", "action") and not any(isinstance(one, Member) for one in within):
        if game.arms is None:
            return places, []
        within += whole_numbers(index, number(1), game.arms)
    elif (
        "integer" in noun
        or noun in ("round", "phase", "index")
        or (found["first"] and _counts(index, conditions))
    ):
        within += [Member(index, INTEGERS), *[Relation(number(1), "<=", index)] * ("positive" in noun)]
    if found["first"]:
        return places, list(_of_the_first(name, index, within, conjunction(conditions)))
    if index.name in variables(name) or not within:
        return places, []
    if found["set"]:
        return places, [Definition(name, Indexed(BUILDER, (index, conjunction([*within, *conditions]))))]
    is_ranged = any(
        isinstance(one, Relation) or getattr(one, "collection", None) != INTEGERS for one in within
    )
    count = Over(Aggregate.SUM, Indicator(conjunction(conditions)), index.name, tuple(within))
    return places, [Definition(name, count)] * is_ranged


def _statements(formulas: Sequence[Formula], lexicon: Lexicon) -> list[Expr] | None:
    said = [
        one for formula in formulas for one in read_prose(formula.items, lexicon, formula.piece.start).sure
    ]
    statements = [one for one in said if is_statement(one)]
    return statements if len(statements) == len(said) and all(one.links for one in formulas) else None


def _index_in(ranged: Formula, lexicon: Lexicon) -> Variable | None:
    first = term_in(ranged.links[0].left if ranged.links else ranged.items, lexicon, ranged.piece.start)
    return first if isinstance(first, Variable) and len(ranged.links) < 2 else None


def _counts(index: Variable, conditions: Sequence[Expr]) -> bool:
    """Whether it numbers the members of a family, and so is whole."""
    families = (one for each in conditions for one in symbols_in(each).values() if isinstance(one, Indexed))
    return any(index in one.indices and "(#" not in one.name for one in families)


def _of_the_first(name: Symbol, index: Variable, within: Sequence[Expr], demand: Expr) -> Iterator[Expr]:
    """It meets the demand, and none before it does. What is random may never meet it."""
    if Member(index, INTEGERS) not in within or any(map(looks_random, symbols_in(demand).values())):
        return
    yield from (substitute(one, {index.name: name}) for one in (*within, demand))
    earlier = Variable(f"{index.name}_prime")
    # Rounds and phases may be counted from 0 or from 1.
    floor = [] if any(index in sides(one) for one in within[:-1]) else [Relation(number(1), "<=", index)]
    ranges = [substitute(one, {index.name: earlier}) for one in (*within, *floor)]
    unmet = Compound(Connective.NOT, (substitute(demand, {index.name: earlier}),))
    yield for_all(unmet, [earlier.name], [*ranges, Relation(earlier, "<", name)])
    yield substitute(implication(ranges, unmet), {earlier.name: difference(name, number(1))})
