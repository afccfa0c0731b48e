"""The rules, in the order in which they are tried."""

from ..engine.reasoner import Rulebook
from . import chances, crossings, divergences, facts, laws, lifts, sums, tails, termwise, witnesses

RULES = Rulebook(
    direct=(
        facts.by_a_multiple,
        facts.by_squares,
        facts.by_logarithms,
        facts.by_exponentials,
        chances.by_a_union,
        sums.by_last_terms,
    ),
    simplifiers=(
        sums.counted,
        sums.pinned,
        sums.by_pull_count,
        sums.by_played_arm,
        sums.split_by_a_peer,
        lifts.parted,
        chances.layer_cake,
    ),
    reducers=(
        termwise.by_cases,
        witnesses.by_a_witness,
        termwise.by_terms,
        termwise.by_outcomes,
        facts.by_a_lifted_fact,
        termwise.by_factors,
        facts.by_products,
        facts.by_difference,
    ),
    estimators=(
        sums.known_sums,
        sums.falling_terms,
        chances.union_bound,
        tails.tail_bounds,
        laws.independence,
        lifts.from_inside,
        lifts.from_its_factors,
        lifts.equal_factors,
        lifts.by_the_mean,
        lifts.weighted_hoeffding,
        chances.tower,
    ),
    guided_estimators=(
        chances.inclusion,
        chances.markov,
        chances.tail_beyond,
        crossings.maximal_chernoff,
        divergences.by_a_divergence,
        chances.total_expectation,
        sums.shifted,
        lifts.by_a_peer,
        lifts.cauchy_schwarz,
        lifts.jensen,
    ),
)
