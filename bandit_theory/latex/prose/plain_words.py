"""The words in which a law, a sample mean or a best arm is plainly described.

Any other word, such as "truncated", "conditionally" or "mixture", may change what is meant. No list of those
is complete, so a phrase is read only if all its words are here.
"""

from __future__ import annotations

import re

_SMALL_WORDS = """a an the is are be being been has have having and of in on with for to its their it they
that which each every all any some both same we let denote denotes by as from at there where th two one"""
_OF_A_SAMPLE = """arm action expert reward loss losses noise sample observation draw pull play drawn sampled
observed received obtained collected round time fresh independent independently mutually i.i.d iid
identically distributed mean expectation expected value true known unknown common respective"""

OF_A_LAW = f"""{_SMALL_WORDS} {_OF_A_SAMPLE} random variable number real valued scalar sequence family
process term take taking lie lying bounded between within interval supported almost surely a.s zero unit
centred centered standard gaussian normal normally sub subgaussian variance proxy proxies factor parameter
constant finite bernoulli distribution law according around about martingale super supermartingale
submartingale difference increment adapted filtration respect measurable non negative nonnegative positive
started starting initial satisfy satisfies satisfying such deterministic field algebra independence over"""
OF_REWARDS = f"""{OF_A_LAW} bandit armed stochastic model problem instance environment setting policy
learner player interact consider assume suppose given give pay yield return produce generate pulling playing
successive plus gap horizon unique best optimal other under since because simple throughout also whose risky
safe fair coin together first"""
OF_A_MEAN = f"""{_SMALL_WORDS} {_OF_A_SAMPLE} average empirical first these those after over pulled played
cell tape entry entries element outcome advance phase epoch stage this term bernoulli sequence parameter
them regard"""
OF_A_BEST_ARM = """mean reward loss gap index score value estimate empirical sample estimated expected
cumulative total upper lower confidence bound ucb average number count"""
OF_A_COUNT = f"""{_SMALL_WORDS} number total count how many time round step horizon arm action pull play draw
selection sample pulled played drawn selected sampled chosen was were up until through after during over
first end including algorithm learner player agent policy strategy optimal suboptimal far so"""
OF_A_HYPOTHESIS = f"""{OF_REWARDS} {OF_A_MEAN} function map integer natural whole vector matrix matrices set
subset event index indices point policies algorithm strategy weight probability space arbitrary fixed above
below before least most greater larger smaller less than or equal negative definite semi semidefinite
suboptimal square pair step episode state context level possible chosen choice"""


def is_plain(words: str, vocabulary: str) -> bool:
    return not unknown_in(words, vocabulary)


def unknown_in(words: str, vocabulary: str) -> list[str]:
    """A plural counts as its singular. What stands in brackets is an aside."""
    known = set(vocabulary.split())
    used = re.findall(r"(?<!['’])\b[a-z]+(?:\.[a-z]\b)*", re.sub(r"\([^()]*\)", "", words))
    return [word for word in used if word not in known and word.removesuffix("s") not in known]
