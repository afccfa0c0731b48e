"""The values at which a hypothesis about every index says something of the terms in hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product

from ...notation import tree
from ...notation.tree import Expr, Indexed, Indicator, Member, Relation, Variable
from .domains import is_total
from .folds import ONE, ZERO, Fold, atoms, distance, folds, is_plain, members, replaced, shifted, split_offset
from .knowledge import Grounds, KnownRelation, Standpoint, UniversalRelation, because, mentions

_MOST_INSTANCES = 24


def matches(universal: UniversalRelation, present: Sequence[Expr]) -> Iterator[dict[str, Expr]]:
    options: dict[str, dict[Expr, None]] = {name: {} for name in universal.variables}
    for pattern, atom in product(atoms(universal.relation), present):
        for wanted, found in _aligned(pattern, atom):
            base, offset = split_offset(wanted)
            if isinstance(base, Variable) and base.name in options and offset.denominator == 1:
                options[base.name][shifted(found, -int(offset))] = None
    for values in islice(product(*options.values()), _MOST_INSTANCES):
        yield dict(zip(options, values, strict=True))


def _aligned(pattern: Expr, atom: Expr) -> list[tuple[Expr, Expr]]:
    """Pairs of indices or ends, of which each second is what the first would have to be."""
    if isinstance(pattern, Indexed) and isinstance(atom, Indexed):
        pairs = list(zip(pattern.indices, atom.indices, strict=False)) if pattern.name == atom.name else []
        return [*pairs, *(inner for pair in pairs for inner in _aligned(*pair))]
    one, other = Fold.of(pattern), Fold.of(atom)
    if not (one and other and (one.kind, one.variable, one.low) == (other.kind, other.variable, other.low)):
        return []
    mine, theirs = atoms(one.body), atoms(other.body)
    if one.body == other.body:
        return [(one.high, other.high)]
    is_alike = replaced(one.body, dict.fromkeys(mine, ZERO)) == replaced(
        other.body, dict.fromkeys(theirs, ZERO)
    )
    inner = [pair for each in zip(mine, theirs, strict=False) for pair in _aligned(*each)] if is_alike else []
    if not inner or any(one.variable in tree.variables(*pair) and pair[0] != pair[1] for pair in inner):
        return []
    return [(one.high, other.high), *(pair for pair in inner if one.variable not in tree.variables(*pair))]


def compared_with(term: Expr, at: Standpoint) -> Iterator[tuple[tree.Operator, Expr]]:
    """Guesses: what hypotheses equate the term with, or compare it or its size with, whatever their range."""
    for universal in at.universals:
        for values in matches(universal, atoms(term)):
            instance = tree.substitute(universal.relation, values)
            for side, other in list(permutations(tree.children(instance)))[: 1 + (instance.operator != "==")]:
                if side in (term, tree.call("Abs", term)):
                    yield instance.operator, other
                    yield from [(instance.operator, tree.call("neg", other))] * (side != term)


def bounds_on(term: Expr, at: Standpoint) -> list[Expr]:
    """Those that are the same at each index, or else have no sequence in them."""
    found = (other for _, other in compared_with(term, at))
    fixed = (own for own in found if not set(tree.variables(*atoms(own))) & set(tree.variables(term)))
    return [ONE] * isinstance(term, Indicator) + list(dict.fromkeys(fixed))


def is_recurrence(universal: UniversalRelation, family: str) -> bool:
    """Whether it ties two members of the family."""
    return sum(isinstance(atom, Indexed) and atom.name == family for atom in atoms(universal.relation)) > 1


def is_never_negative(family: str, at: Standpoint) -> bool:
    """A guess, from a hypothesis that says so at some indices."""
    signs = (
        own.left if ">" in own.operator else own.right
        for own in (each.relation for each in at.universals)
        if own.operator[0] in "<>" and (own.right if ">" in own.operator else own.left) == ZERO
    )
    return any(isinstance(own, Indexed) and own.name == family for own in signs)


def chained(universal: UniversalRelation, later: Variable) -> UniversalRelation | None:
    """From x[t] <= x[t + 1] on a stretch of integers, that x[s] <= x[t] for any s <= t on it."""
    left, operator, right = universal.relation.left, universal.relation.operator, universal.relation.right
    if not (isinstance(left, Indexed) and isinstance(right, Indexed) and left.name == right.name):
        return None
    if len(universal.variables) != 1 or operator == "!=":
        return None
    t = Variable(universal.variables[0])
    moving = [
        pair for pair in zip(left.indices, right.indices, strict=False) if any(mentions(i, t) for i in pair)
    ]
    if len(moving) != 1 or not all(_is_bound(condition, t) for condition in universal.conditions):
        return None
    ((one, other),) = moving
    fixed = [[index for index in side.indices if not mentions(index, t)] for side in (left, right)]
    if distance(one, t) is None or distance(one, other) not in (1, -1) or fixed[0] != fixed[1]:
        return None
    last = {t.name: later}
    sides = (
        (tree.substitute(left, last), right)
        if distance(one, other) == 1
        else (left, tree.substitute(right, last))
    )
    conditions = (
        *(Member(index, tree.INTEGERS) for index in (t, later)),
        # A weak order also holds after no step at all.
        Relation(t, "<=", shifted(later, int("=" in operator))),
        *(tree.substitute(own, last) if _is_from_above(own, t) else own for own in universal.conditions),
    )
    grounds = because(f"{left.name} is monotone", "one step at a time", universal.grounds)
    return UniversalRelation(
        (t.name, later.name), conditions, Relation(sides[0], operator, sides[1]), grounds
    )


def _is_bound(condition: Expr, t: Variable) -> bool:
    """Whether it holds between any two integers at which it holds."""
    if isinstance(condition, Relation) and condition.operator[0] in "<>":
        sides = (condition.left, condition.right)
        return all(split_offset(side)[0] == t or not mentions(side, t) for side in sides)
    return condition == Member(t, tree.INTEGERS) or not mentions(condition, t)


def _is_from_above(condition: Expr, t: Variable) -> bool:
    """Of such a bound: whether it holds at an integer if it does at a later one."""
    if not isinstance(condition, Relation) or condition.operator[0] not in "<>":
        return False
    return mentions(condition.left if "<" in condition.operator else condition.right, t)


def between_bounds(universals: Sequence[UniversalRelation]) -> Iterator[KnownRelation]:
    """a <= b, where a <= x[t] and x[t] <= b at every index."""
    ends = []
    for variables, conditions, relation, grounds in universals:
        is_everywhere = set(conditions) <= {Member(Variable(name), tree.INTEGERS) for name in variables}
        if is_everywhere and relation.operator[0] in "<>":
            low, high = relation.ascending
            ends.append((low, high, set(variables), grounds))
            match low:
                case tree.Call("Abs", (Indexed(),)) | tree.Call("**", (Indexed(), tree.Number(2))):
                    ends.append((ZERO, low, set(variables), grounds))
    for (low, member, one, first), (same, high, other, second) in permutations(ends, 2):
        is_fixed = is_plain(low) and is_plain(high) and (one | other).isdisjoint(tree.variables(low, high))
        if (
            members(member)
            and not folds(member)
            and is_total(member)
            and member == same
            and is_fixed
            and tree.variables(low, high)
        ):
            yield KnownRelation(Relation(low, "<=", high), Grounds(conditions=(first, second)))


def of_an_indicator(atom: Expr) -> Iterator[KnownRelation]:
    """That it is 0 or 1, and what each value says of the sides of an inequality, as polynomial facts."""
    if not isinstance(atom, Indicator):
        return
    yield from (KnownRelation(Relation(ZERO, "<=", atom)), KnownRelation(Relation(atom, "<=", ONE)))
    event, other = atom.event, tree.difference(ONE, atom)
    if isinstance(event, Relation) and event.operator[0] in "<>" and not is_plain(event):
        gap = tree.difference(*reversed(event.ascending))
        # The case in which the inequality is strict, and the other, each with the term that is then positive.
        cases = [(other, tree.call("neg", gap)), (atom, gap)]
        (strict, larger), (weak, at_least) = cases if "=" in event.operator else reversed(cases)
        yield KnownRelation(Relation(tree.call("*", atom, other), "==", ZERO))
        yield KnownRelation(Relation(tree.call("+", tree.call("*", strict, larger), weak), ">", ZERO))
        yield KnownRelation(Relation(tree.call("*", weak, at_least), ">=", ZERO))


def first_index(at: Standpoint) -> Expr | None:
    """None if every recurrence states its own range."""
    recurrences = (u for u in at.universals if any(is_recurrence(u, own.name) for own in members(u.relation)))
    if all(any(isinstance(own, Relation) for own in each.conditions) for each in recurrences):
        return None
    return ZERO if any(ZERO in own.indices for each in at.known for own in members(each.relation)) else ONE


def starts(atom: Indexed, at: Standpoint) -> Iterator[tuple[Indexed, list[Relation]]]:
    """Each numbered member of the atom's family that a hypothesis is about, with guesses at invariants."""
    stated: dict[Indexed, list[Relation]] = {}
    for relation, _ in at.known:
        match atoms(relation):
            case [Indexed(name, indices) as first] if name == atom.name and len(indices) == len(atom.indices):
                apart = [one for one, other in zip(indices, atom.indices, strict=True) if one != other]
                if len(apart) == 1 and split_offset(apart[0])[0] == ZERO:
                    is_sign = relation.operator[0] not in "<>" or ZERO in (relation.left, relation.right)
                    stated.setdefault(first, []).extend([] if is_sign else [relation])
    # As w[1, i] == 1 starts each of several recurrences.
    for universal in at.universals:
        match atoms(universal.relation):
            case [Indexed(name, indices)] if name == atom.name and len(indices) == len(atom.indices) > 1:
                fixed = [place for place, own in enumerate(indices) if not tree.variables(own)]
                if len(fixed) == 1 and indices[place := fixed[0]] != atom.indices[place]:
                    at_first = (*atom.indices[:place], indices[place], *atom.indices[place + 1 :])
                    stated.setdefault(Indexed(name, at_first), [])
    for first, bounds in stated.items():
        yield first, [*bounds, Relation(first, ">", ZERO), Relation(first, ">=", ZERO)]
