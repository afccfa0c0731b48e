"""The entry point of the prover of sequences, and the order in which it tries its methods."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, permutations

from ...findings.finding import Premise, Trust
from ...notation import tree
from ...notation.text import to_text
from ...notation.tree import Aggregate, Expr, Indexed, Member, Relation, Variable
from ...proving.prover import ScalarProver
from ...proving.terms import Unsupported
from ..algebra.polynomials import is_call
from ..context import Context
from ..outcome import ProofOutcome
from .bounds import by_bounds, sums_in_hand, wanted_sides, with_a_sum_replaced
from .comparisons import comparisons, likely_lemmas, pinsker, variations
from .definitions import written_out
from .extremes import apart, with_sums_outside
from .folds import ZERO, atoms, folds, is_plain, members, replaced, sums
from .induction import by_induction, telescoped, with_the_last_step_kept
from .instances import between_bounds, chained, is_recurrence
from .knowledge import (
    Account,
    Grounds,
    KnownRelation,
    Standpoint,
    UniversalRelation,
    because,
    related,
    resting_on,
    together,
)
from .linearity import (
    Method,
    centred,
    hypotheses_on_sums,
    in_logarithms,
    split,
    term_by_term,
    with_hypotheses,
)
from .pairs import by_pairs
from .planes import by_a_plane, outside_folds
from .reducer import QUICK, Reducer
from .rewriting import rewritten
from .translation import Translation
from .weights import by_exponential_weights

_PATIENCE = (20, 120)
_MOST_EXTREMES, _MOST_REWRITINGS = 2, 3


def prove_by_sequences(statement: Expr, context: Context, scalar: ScalarProver) -> ProofOutcome:
    """Proves a relation between finite sums, products or extremes of sequences, or members of a recurrence.

    Everything is argued at one outcome, so it holds for random sequences too.
    """
    extreme, statement = apart(statement) or (None, statement)
    try:
        translation = Translation(statement, context)
    except Unsupported:
        return ProofOutcome()
    # In a claim that stands alone, a series or an expectation would have to be shown to exist.
    if context.is_complete and not all(isinstance(each, tree.Probability) for each in translation.hidden):
        return ProofOutcome()
    reducer, at = Reducer(translation.names, scalar), translation.standpoint
    if not any(_is_about_sequences(goal.relation, at) for goal in translation.goals):
        return ProofOutcome()
    later = Variable(translation.names.of("later", *"qrv"))
    at = replace(at, universals=(*at.universals, *filter(None, (chained(u, later) for u in at.universals))))
    at = at.knowing(*between_bounds(at.universals))
    # To call T an integer, and no more, is to let it be negative.
    stated = [entry.content for entry in context.entries if entry.origin.kind != Trust.CONVENTION]
    ranged = {name for each in stated if isinstance(each, tree.Member) for name in tree.variables(each)}
    unstated = dict.fromkeys(_unstated_lengths(translation.goals, at))
    lengths = [
        each
        for each in unstated
        if ranged.isdisjoint(tree.variables(each))
        or all(_holds_if_empty(goal, each, at, reducer) for goal in translation.goals)
    ]
    at, proofs = at.assuming(*lengths), []
    for goal in translation.goals[: 1 if extreme else None]:
        if extreme:
            every = translation.goals[1]
            found = with_sums_outside(extreme, goal, every, at, _for_any(every, at), reducer)
        else:
            found = _with_growing_patience(goal.relation, _for_any(goal, at), reducer)
        if not found:
            return ProofOutcome(
                obstacle="No proof was found term by term, by induction or by comparing sums."
            )
        proofs.append(resting_on(found, goal.grounds))
    account = Account(Grounds(premises=tuple(proofs)), scalar)
    used = tuple(entry for entry in context.entries if entry in account.entries)
    taken = (Premise(Trust.CONVENTION, f"{to_text(each)}, for a sum to have a meaning") for each in lengths)
    return ProofOutcome(account.steps, ", ".join(account.methods) or "algebra", used, tuple(taken))


def _unstated_lengths(goals: Sequence[UniversalRelation], at: Standpoint) -> Iterator[Relation]:
    """Where nothing is said of the n at which a sum ends, the sum is not meant to run backwards."""
    spoken = tree.variables(
        *(each.relation for each in at.known if is_plain(each.relation)),
        *(condition for goal in goals for condition in goal.conditions),
    )
    for fold in folds(*(goal.relation for goal in goals)):
        if isinstance(fold.high, Variable) and fold.high.name not in spoken and not tree.variables(fold.low):
            yield fold.has_at_least(fold.shortest)


def _holds_if_empty(goal: UniversalRelation, length: Relation, at: Standpoint, reducer: Reducer) -> bool:
    """Whether the goal also holds for a negative length, with its sums taken to have no terms."""
    short = [fold for fold in folds(goal.relation) if not fold.shortest and fold.has_at_least(0) == length]
    empty = replaced(goal.relation, {fold.node: fold.joined([]) for fold in short})
    return bool(reducer.prove(empty, _for_any(goal, at).assuming(replace(length, operator="<"))))


def _is_about_sequences(goal: Relation, at: Standpoint) -> bool:
    families = [atom.name for atom in atoms(goal) if isinstance(atom, Indexed)]
    recurs = any(is_recurrence(each, name) for each in at.universals for name in families)
    stated = [
        each.relation for each in at.known if set(tree.variables(each.relation)) & set(tree.variables(goal))
    ]
    said = [each.relation for each in at.known] + [each.relation for each in at.universals]
    stated += [relation for relation in said if _families(relation) & set(families)]
    return recurs or any(not is_plain(fold.node) for fold in folds(goal, *stated))


def _for_any(goal: UniversalRelation, at: Standpoint) -> Standpoint:
    """The goal's variables stand for any values that meet its conditions."""
    for condition in goal.conditions:
        if isinstance(condition, Member) and condition.collection == tree.INTEGERS:
            at = replace(at, integers={**at.integers, condition.element: goal.grounds})
    return at.assuming(*(each for each in goal.conditions if isinstance(each, Relation)))


def _with_growing_patience(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    goal, at, formulas = written_out(reducer.names.canonical(goal), at, reducer)
    at, empty = _with_terms(goal, at, reducer)
    at = at.knowing(*_signs_of_bounds(goal, at, reducer), *pinsker(goal, at, reducer))
    at = replace(at, universals=(*at.universals, *variations(goal, at, reducer)))
    at = at.knowing(*_terms_of_stated_sums(atoms(goal), at, reducer))
    for reducer.patience in _PATIENCE:
        found = _established(goal, at, reducer, _ALL)
        if found := found or _where_a_stated_extreme_is_reached(goal, at, reducer):
            return resting_on(found, *formulas, *empty)
    return None


def _where_a_stated_extreme_is_reached(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    """A greatest or a least term that a hypothesis speaks of is the term at some index in its range."""
    stated = [each.relation for each in related(at.known, [goal])]
    for fold in [own for own in folds(*stated) if own.shortest][:1]:
        if defined := reducer.is_defined(fold.node, at):
            # It is no fresh index, since it stays the same throughout the proof.
            index = Variable(reducer.names.of("reached", *"kqr"))
            there = replace(at, integers={**at.integers, index: defined}).assuming(*fold.has(index))
            there = there.assuming(Relation(fold.node, "==", reducer.names.term(fold.at(index))))
            there = there.knowing(*_terms_of_stated_sums(atoms(fold.at(index)), there, reducer))
            if found := _established(goal, there, reducer, (_by_comparisons, *_DIRECT)):
                reason = f"with the index {index.name} at which {to_text(fold.node)} is reached"
                return resting_on(because(goal, reason, found), defined)
    return None


def _terms_of_stated_sums(
    present: Sequence[Expr], at: Standpoint, reducer: Reducer
) -> Iterator[KnownRelation]:
    """A sum in a hypothesis is at least its terms in those members, if no term is negative."""
    for total in sums(*(each.relation for each in at.known)):
        for index, _ in reducer.terms_in_hand(total, present, at):
            claim = reducer.names.canonical(Relation(total.node, ">=", total.at(index)))
            if found := reducer.prove(claim, at, QUICK):
                yield KnownRelation(claim, found)


def _with_terms(goal: Relation, at: Standpoint, reducer: Reducer) -> tuple[Standpoint, list[Grounds]]:
    """Assuming that each range has a term, where the goal is plain if it has none."""
    proofs = []
    for fold in {fold[3:]: fold for fold in sums(goal)}.values():
        has_terms = fold.has_at_least(1)
        if is_plain(has_terms) and not reducer.holds(has_terms, at):
            empty = at.assuming(tree.opposite(has_terms))
            alike = [own for own in folds(goal) if own[3:] == fold[3:] and not own.shortest]
            # Only a defined sum with no terms is 0.
            if defined := together(*(reducer.is_defined(own.node, at) for own in alike)):
                rest = replaced(goal, {own.node: own.joined([]) for own in alike})
                if found := reducer.prove(rest, empty, QUICK):
                    at = at.assuming(has_terms)
                    proofs.append(resting_on(found, defined))
    return at, proofs


def _signs_of_bounds(goal: Relation, at: Standpoint, reducer: Reducer) -> Iterator[KnownRelation]:
    """Such as c >= 0 from x[t]**2 <= c."""
    stated = [each.relation for each in at.universals] + [
        each.relation for each in at.known if folds(each.relation)
    ]
    counts = tree.variables(*(end for fold in folds(goal) for end in fold[3:]))
    bounds = [name for name in tree.variables(goal) if name in tree.variables(*stated) and name not in counts]
    wider = reducer.with_every_instance(at, (fold.low for fold in folds(goal) if bounds))
    for name in bounds:
        sign = Relation(Variable(name), ">=", ZERO)
        if not reducer.holds(sign, at) and (found := reducer.prove(sign, wider, QUICK)):
            strict = replace(sign, operator=">")
            more = reducer.prove(strict, wider, QUICK // 3)
            yield KnownRelation(strict, more) if more else KnownRelation(sign, found)


def _established(
    goal: Relation, at: Standpoint, reducer: Reducer, methods: Sequence[Method]
) -> Grounds | None:
    goal = reducer.names.canonical(goal)
    at = reducer.with_instances(at, (fold.high for fold in folds(goal) if methods is _ALL), of_folds=True)
    sides = (side for side in (goal.left, goal.right) if side not in tree.INFINITIES)
    if not (defined := together(*(reducer.is_defined(side, at) for side in sides))):
        return None
    found = reducer.from_neighbours(goal, at, reducer.patience // 2) or _first(methods, goal, at, reducer)
    return found and resting_on(found, defined)


def _first(methods: Sequence[Method], goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    for method in methods:
        with suppress(Unsupported):
            if reducer.scalar.steps_left > 0 and (found := method(goal, at, reducer)):
                return found
    return None


def _from_lemmas(
    goal: Relation, at: Standpoint, reducer: Reducer, batches: Iterator[list[KnownRelation]]
) -> Grounds | None:
    """Each batch is tried alone, since few hypotheses make an easier goal, and then with those before it."""
    so_far: list[KnownRelation] = []
    for batch in filter(None, batches):
        so_far += batch
        for known in (batch, so_far)[: 1 + (len(so_far) > len(batch))]:
            if found := reducer.prove(goal, at.knowing(*known)):
                return found
    return None


def _by_telescoping(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    for known in telescoped(goal, at, reducer):
        wider = at.knowing(known)
        found = reducer.prove(goal, wider) or with_hypotheses(goal, wider, reducer, [known])
        if found := found or _after_splitting(goal, wider, reducer):
            return found
    return None


def _by_comparisons(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    return _from_lemmas(goal, at, reducer, comparisons(goal, at, reducer))


def _by_a_bound_on_each_term(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    bounds = []
    for fold in sums_in_hand(goal, at):
        for known in by_bounds(fold, goal, at, reducer):
            if found := with_a_sum_replaced(goal, known, at, reducer):
                return found
            bounds.append(known)
    return _from_lemmas(goal, at, reducer, iter([bounds]))


def _by_induction_or_comparisons(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    """An induction over three sums is slow, and seldom the way."""
    methods: list[Method] = [by_induction, _by_comparisons]
    return _first(methods[:: -1 if len(sums(goal)) > 2 else 1], goal, at, reducer)


def _at_an_extreme(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    """A greatest or a least term is one of the terms."""
    helpful = {Aggregate.MAX: "<=", Aggregate.MIN: ">="}
    extremes = [own for own in folds(goal) if helpful.get(own.kind) in wanted_sides(own, goal, reducer)]
    for fold in extremes if at.depth < _MOST_EXTREMES else ():
        index, inside = reducer.inside(fold, at)
        term = reducer.names.term(fold.at(index))
        there = inside.assuming(Relation(fold.node, "==", term))
        rest = replaced(goal, {fold.node: term})
        if found := _established(rest, there, reducer, (*_DIRECT, _after_rewriting)):
            return because(
                goal, f"with the index {index.name} at which {to_text(fold.node)} is reached", found
            )
    return None


def _by_linearity(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    parts = split(goal, at, reducer) if hypotheses_on_sums(goal, at) else None
    found = parts and reducer.prove(*parts[:2])
    return parts and found and Grounds(premises=(parts[2], found))


def _after_splitting(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    if not (parts := split(goal, at, reducer)):
        return None
    goal, at, linear = parts
    found = reducer.prove(goal, at) or by_induction(goal, at, reducer) or _by_comparisons(goal, at, reducer)
    return found and Grounds(premises=(linear, found))


def _through_a_lemma(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    lemmas = ((each, _established(each, at, reducer, _FOR_A_LEMMA)) for each in likely_lemmas(goal, at))
    batches = ([KnownRelation(reducer.names.canonical(lemma), found)] for lemma, found in lemmas if found)
    return _from_lemmas(goal, at, reducer, batches)


def _from_both_sides(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    """|S| <= b if S <= b and −S <= b."""
    is_upper = "<" in goal.operator
    match goal.left if is_upper else goal.right:
        case tree.Call("Abs", (inner,)) as size if goal.operator[0] in "<>" and folds(inner):
            halves = [replaced(goal, {size: side}) for side in (inner, tree.call("neg", inner))]
            if not (first := _established(halves[0], at, reducer, _FOR_A_LEMMA)):
                return None
            second = _established(halves[1], at, reducer, _FOR_A_LEMMA)
            return second and because(goal, "from both sides", first, second)
    return None


def _by_cases(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    """On a Min or a Max of plain numbers beside the sums, since each branch may need its own method."""
    calls = outside_folds(tree.difference(goal.left, goal.right))
    kinks = [own for own in calls if own.function in ("Min", "Max") and len(own.args) == 2 and is_plain(own)]
    if not kinks:
        return None
    kink, proofs = kinks[0], []
    for one, other in permutations(kink.args):
        there = at.assuming(Relation(one, "<=" if kink.function == "Min" else ">=", other))
        if not (found := _established(replaced(goal, {kink: one}), there, reducer, _FOR_A_LEMMA)):
            return None
        proofs.append(found)
    return because(goal, f"by cases on the value of {to_text(kink)}", *proofs, method="cases")


def _in_squares(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    """x[n] <= c·√S from x[n]² <= c²·S, whose sides an induction can compare by their changes."""
    low, high = goal.ascending
    roots = [own for own in tree.operands(high, "*") if is_call(own, "sqrt") and folds(own)]
    if goal.operator[0] not in "<>" or not roots or folds(low) or not members(low):
        return None
    names = reducer.names
    squares = (names.written(names.algebraic(side) ** 2) for side in (low, high))
    lemma = names.canonical(Relation(next(squares), "<=" if "=" in goal.operator else "<", next(squares)))
    found = _established(lemma, at, reducer, (by_induction,))
    return found and reducer.prove(goal, at.knowing(KnownRelation(lemma, found)))


def _by_logarithms(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    if not any(fold.kind == Aggregate.PRODUCT for fold in folds(goal)):
        return None
    lemma, known = in_logarithms(goal, at, reducer) or (goal, [])
    found = _established(lemma, at, reducer, _FOR_A_LEMMA) if known else None
    return found and reducer.prove(
        goal, at.knowing(*known, KnownRelation(reducer.names.canonical(lemma), found))
    )


def _after_rewriting(goal: Relation, at: Standpoint, reducer: Reducer, most: int = 2) -> Grounds | None:
    """With a sum in another form, or a bound in its place. What is left may be rewritten in turn."""
    for known, *more in islice(rewritten(goal, at, reducer), _MOST_REWRITINGS):
        rest = replaced(goal, {known.relation.left: known.relation.right})
        further = [partial(_after_rewriting, most=most - 1)] * (most > 1)
        # Hypotheses on a sequence that has gone would only bring it back.
        gone = _families(goal) - _families(rest)
        universals = tuple(each for each in at.universals if gone.isdisjoint(_families(each.relation)))
        methods: Sequence[Method] = (_with_patience, *_DIRECT, _by_coordinates, *further)
        if found := _established(rest, replace(at, universals=universals).knowing(*more), reducer, methods):
            lemma = KnownRelation(reducer.names.canonical(rest), found)
            if known.relation.operator == "==":
                return Grounds(premises=(known.grounds, found))
            if found := reducer.prove(goal, at.knowing(known, lemma)):
                return found
    return None


def _by_coordinates(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    """Term by term, where each term is a claim on sums over rounds, as in AdaGrad's bound."""
    outer = sums(goal)
    if len(outer) < 2 or len({fold[3:] for fold in outer}) > 1 or not all(sums(own.body) for own in outer):
        return None
    return term_by_term(goal, at, reducer, partial(_established, methods=(_by_induction_or_comparisons,)))


def _with_patience(goal: Relation, at: Standpoint, reducer: Reducer) -> Grounds | None:
    return reducer.prove(goal, at, 8 * reducer.patience)


def _families(node: Expr) -> set[str]:
    return {member.name for member in members(node)}


_DIRECT = (by_exponential_weights, term_by_term, with_hypotheses, _by_a_bound_on_each_term, by_a_plane)
_FOR_A_LEMMA = (
    *(_from_both_sides, _by_cases, _by_linearity, *_DIRECT, centred, _at_an_extreme, _in_squares),
    *(_by_coordinates, _after_rewriting, with_the_last_step_kept, _by_telescoping),
    *(_by_induction_or_comparisons, _after_splitting, by_pairs),
)
_ALL = (*_FOR_A_LEMMA, _through_a_lemma, _by_logarithms)
