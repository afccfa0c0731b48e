"""Tests the prover of steps against finite models: python benchmarks/step_soundness.py [FIRST_SEED] [COUNT]

Each seed gives one step: a mutant of a true or a false step, or two random terms compared.
A proof is wrong if a certified model breaks the step and meets the entries that the proof says it used.
So each proof also tests the models: of a proof and a counterexample, one is wrong.
"""

from __future__ import annotations

import importlib
import sys
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count
from random import Random

import proof_steps
import vector_steps
from time_limit import judged

from bandit_theory import InputError
from bandit_theory.checking.countermodels import certified, theories
from bandit_theory.checking.hypotheses import read_hypothesis, read_step
from bandit_theory.checking.relevance import opened
from bandit_theory.notation import tree
from bandit_theory.notation.text import to_text
from bandit_theory.notation.typed import parse_term
from bandit_theory.probability.context import Declaration, Sort
from bandit_theory.probability.models.edits import edits_of
from bandit_theory.probability.models.search import ModelSearch
from bandit_theory.probability.models.signature import Signature, nodes_of
from bandit_theory.probability.vectors.prover import prove

EXPECTED = ("proved", "proved, and no model found", "not proved", "unreadable")
_WORK, _CPU_SECONDS, _BATCH = 25_000, 1, 50
_CONTRADICTION = ("z > 2", "z < 1")
_GRAMMAR = {
    "RANDOM": [
        *("X", "Y", "X", "Z[1]", "Z[J]", "u", "RANDOM + RANDOM", "RANDOM*RANDOM", "u*RANDOM", "-RANDOM"),
        *("Abs(RANDOM)", "RANDOM**2", "exp(RANDOM)", "Max(RANDOM, RANDOM)", "Indicator(EVENT)", "FIXED"),
        *("Sum(Z[t], (t, 1, n))", "Sum(Z[t], (t, 1, J))", "Max(Z[t], (t, 1, n))", "E[RANDOM | Y]"),
    ],
    "EVENT": [
        *("A", "B", "A", "X >= u", "X > Y", "J == 1", "RANDOM >= RANDOM", "RANDOM < u", "X > 1 and X < 0"),
        *("not EVENT", "EVENT and EVENT", "EVENT or EVENT", "Exists(Z[t] > u, (t, 1, n))"),
    ],
    "FIXED": [
        *("P(EVENT)", "E[RANDOM]", "P(EVENT)", "E[RANDOM]", "u", "1", "FIXED + FIXED", "FIXED*FIXED"),
        *("P(EVENT | EVENT)", "E[RANDOM | EVENT]", "Sum(P(Z[t] > u), (t, 1, n))", "Sum(E[Z[t]], (t, 1, n))"),
    ],
}
_SETTING = ("n >= 1", "n in Integers", "J in Integers", "1 <= J <= n")
_HYPOTHESES = (
    *("u > 0", "X >= 0", "0 <= X <= 1", "0 <= Z[t] <= 1", "independent(X, Y)", "independent(Z[t])"),
    *("P(A) == 0", "A implies B", "A implies X <= u", "E[X] == 0", "P(B) <= u", "X <= Y", "E[Z[t]] <= u"),
)


@dataclass(frozen=True)
class Draft:
    statement: tree.Expr
    given: tuple[str, ...]

    def changed(self, change) -> Draft:
        """With a change made in the statement and in every hypothesis that is a condition."""
        return Draft(change(self.statement), tuple(_in_condition(text, change) for text in self.given))

    def assuming(self, *hypotheses: str) -> Draft:
        return replace(self, given=(*self.given, *hypotheses))

    def __str__(self) -> str:
        return f"{to_text(self.statement)}  given  {list(self.given)}"


def _in_condition(text, change):
    content = read_hypothesis(text)[0]
    return to_text(change(content)) if isinstance(content, tree.Expr) else text


def _grown(kind, chance, depth=2):
    choices = _GRAMMAR[kind]
    text = chance.choice(
        choices if depth > 0 else [each for each in choices[:6] if not _holes(each)] or choices[:2]
    )
    for hole in _holes(text):
        text = text.replace(hole, f"({_grown(hole, chance, depth - 1)})", 1)
    return text


def _holes(text):
    return [kind for kind in _GRAMMAR for _ in range(text.count(kind))]


def _at_one_place(term, chance, fits, change):
    places = [place for place, node in enumerate(nodes_of(term)) if fits(node)]
    chosen, counter = chance.choice(places or [-1]), count()

    def visit(node):
        return change(node) if next(counter) == chosen else tree.map_children(node, visit)

    return visit(term)


def _signature(draft):
    statement, context = read_step(draft.statement, draft.given)
    return Signature([statement, *(entry.content for entry in context.entries)])


def slip(draft, chance):
    edits = edits_of(draft.statement, ())
    kind = chance.choice([edit.slip for edit in {edit.slip: edit for edit in edits}.values()] or [None])
    return replace(
        draft, statement=chance.choice([e.result for e in edits if e.slip == kind] or [draft.statement])
    )


def slip_in_a_hypothesis(draft, chance):
    given = list(draft.given)
    for place in chance.sample(range(len(given)), min(len(given), 1)):
        given[place] = _in_condition(given[place], lambda term: slip(Draft(term, ()), chance).statement)
    return replace(draft, given=tuple(given))


def one_hypothesis_less(draft, chance):
    dropped = chance.choice(draft.given or [None])
    return replace(draft, given=tuple(text for text in draft.given if text != dropped))


def other_strictness(draft, chance):
    others = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "<", "!=": "=="}

    def turned(term):
        is_relation = lambda node: isinstance(node, tree.Relation)  # noqa: E731
        return _at_one_place(
            term, chance, is_relation, lambda old: replace(old, operator=others[old.operator])
        )

    return draft.changed(lambda term: turned(term) if chance.random() < 0.5 else term)


def random_threshold(draft, chance):
    """Or a random limit, index or weight: any one constant becomes random."""
    return draft.assuming(f"random({chance.choice(sorted(_signature(draft).constants) or ['u'])})")


def random_index(draft, chance):
    def at_random(member):
        return replace(member, indices=(*member.indices[:-1], tree.Variable("J")))

    statement = _at_one_place(draft.statement, chance, lambda node: isinstance(node, tree.Indexed), at_random)
    return replace(draft, statement=statement).assuming("J in Integers", "1 <= J <= 2")


def dependent_variables(draft, chance):
    """One variable becomes another, or a formula that shares symbols with others."""
    signature = _signature(draft)
    names = [name for name in tree.variables(draft.statement) if name not in signature.integers]
    name = chance.choice(names or ["X"])
    kind = "EVENT" if name in signature.events else "RANDOM" if name in signature.random else "FIXED"
    twins = [other for other in names if (other in signature.events) == (kind == "EVENT")]
    value = parse_term(chance.choice(twins) if twins and chance.random() < 0.3 else _grown(kind, chance, 1))
    return draft.changed(lambda term: tree.substitute(term, {name: value}))


def conditioned(draft, chance):
    """On an event, which may be null, or on a variable."""
    given = parse_term(chance.choice(("A", "G", "X > 0", "Y", "X > 1 and X < 0")))

    def everywhere(node):
        node = tree.map_children(node, everywhere)
        is_chosen = isinstance(node, tree.Probability | tree.Expectation) and chance.random() < 0.8
        return replace(node, given=(*node.given, given)) if is_chosen else node

    return (
        draft.changed(everywhere)
        if chance.random() < 0.5
        else replace(draft, statement=everywhere(draft.statement))
    )


def null_event(draft, chance):
    events = sorted(_signature(draft).events & set(tree.variables(draft.statement))) or ["X > 0"]
    return draft.assuming(f"P({chance.choice(events)}) == {chance.choice('01')}")


def contradiction(draft, chance):
    name = chance.choice(tree.variables(draft.statement) or ["z"])
    is_number = name not in _signature(draft).events
    return slip(draft, chance).assuming(
        *(text.replace("z", name if is_number else "z") for text in _CONTRADICTION)
    )


MUTATIONS = (
    *(slip, slip, slip_in_a_hypothesis, one_hypothesis_less, one_hypothesis_less, other_strictness),
    *(random_threshold, random_threshold, random_index, dependent_variables, dependent_variables),
    *(conditioned, null_event, contradiction),
)


def generate(seed: int) -> Draft:
    chance = Random(seed)
    if seed % 5 == 0:
        kind, operator = chance.choice(("FIXED", "FIXED", "RANDOM")), chance.choice(("<=", "<=", "==", "<"))
        left = parse_term(_grown(kind, chance))
        right = parse_term(_grown(kind, chance)) if chance.random() < 0.3 else left
        draft = Draft(tree.Relation(left, operator, right), (*_SETTING, *chance.sample(_HYPOTHESES, 3)))
        is_part = lambda node: isinstance(node, tree.Probability | tree.Expectation | tree.Call)  # noqa: E731
        right = _at_one_place(right, chance, is_part, lambda part: _rearranged(part, chance))
        return replace(draft, statement=tree.Relation(left, operator, right))
    source = vector_steps if seed % 7 == 0 else proof_steps
    statement, *given = chance.choice(source.TRUE if seed % 5 > 1 else source.FALSE)
    draft = Draft(parse_term(statement), tuple(given))
    for mutate in chance.sample(MUTATIONS, chance.choice((1, 1, 2))):
        draft = mutate(draft, chance)
    return draft


def _rearranged(part, chance):
    """What a careless writer might take the term to be: an operator moved through another."""
    match part:
        case tree.Expectation(tree.Call(function, args)):
            return tree.Call(function, tuple(replace(part, body=arg) for arg in args))
        case tree.Expectation(tree.Binder() | tree.Over() as inner):
            return replace(inner, body=replace(part, body=inner.body))
        case tree.Probability(tree.Compound(_, parts)) if len(parts) > 1:
            return tree.Call(
                chance.choice(("+", "*", "Max", "Min")), tuple(replace(part, event=e) for e in parts)
            )
        case tree.Probability(given=(_, *_)) | tree.Expectation(given=(_, *_)):
            return replace(part, given=())
    return chance.choice([edit.result for edit in edits_of(part, ())] or [part])


def judge(seed: int) -> tuple[str, str]:
    """What became of the step, and the rules of its proof."""
    try:
        draft = generate(seed)
        statement, context = read_step(draft.statement, draft.given)
    except InputError:
        return "unreadable", ""
    if seed % 2:  # Some rules are only for what a step cites.
        context = replace(context, entries=tuple(replace(entry, is_cited=True) for entry in context.entries))
    outcome = prove(statement, context)
    if not outcome.steps:
        return "not proved", ""
    texts = {entry.origin.text for entry in outcome.used}
    names = {text.partition(" ")[0] for text in texts}
    if any(texts >= {text.replace("z", name) for text in _CONTRADICTION} for name in names):
        return "WRONG proof, from a contradiction", outcome.method
    sorts = [
        e for e in context.entries if isinstance(e.content, Declaration) and e.content.sort != Sort.CONSTANT
    ]
    step, entries = opened(statement, [*outcome.used, *sorts])
    models = 0
    for theory in theories(step, entries):
        search = ModelSearch(theory, has_null_outcomes=True, seed=seed)
        if found := certified(search, step, _WORK):
            return f"{'DOUBTFUL' if found.doubts else 'WRONG'} proof: {found}", outcome.method
        models += len(search.models)
    return "proved" if models else "proved, and no model found", outcome.method


def main(first: int = 0, total: int = 20_000) -> None:
    outcomes: Counter[str] = Counter()
    rules: Counter[str] = Counter()
    for start in range(first, first + total, _BATCH):
        seeds = range(start, min(start + _BATCH, first + total))
        for seed, result in zip(seeds, judged(_CPU_SECONDS, judge, seeds), strict=True):
            outcome, method = (result, "") if isinstance(result, str) else result
            outcomes[outcome.partition(":")[0]] += 1
            rules.update(method.split(", ") if outcome == "proved" else ())
            if outcome not in EXPECTED:
                print(seed, generate(seed), f"\n    {method}: {outcome}")
        print(f"{outcomes.total()} steps: {dict(outcomes)}", flush=True)
    print("Proofs tested, by rule:", dict(rules.most_common()))


if __name__ == "__main__":
    # Under its own name, so that the worker imports `judge` and does not receive a copy.
    importlib.import_module("step_soundness").main(*map(int, sys.argv[1:]))
