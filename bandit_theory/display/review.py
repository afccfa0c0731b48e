"""A review in words: which steps come first, and how far each theorem was checked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from ..findings.finding import Finding, Stoppage, Verdict
from ..findings.passages import Passage, coverage, is_flagged, unproved_beneath
from .wording import plural


def flagged(findings: Iterable[Finding]) -> list[Finding]:
    """Those that are probably wrong, the likeliest first, and then the formulas that are malformed."""

    def likelihood(finding: Finding) -> float:
        return 2 if finding.verdict == Verdict.REFUTED else float(finding.values.get("likelihood", 0.5))

    findings = list(findings)
    wrong = sorted(filter(is_flagged, findings), key=likelihood, reverse=True)
    return wrong + [finding for finding in findings if finding.method == Stoppage.MALFORMED]


def coverage_line(findings: Sequence[Finding]) -> str:
    """Such as "14 of 17 steps proved, 1 suspect, 2 not checked"."""
    counts = coverage(findings)
    if not findings:
        return "No step was found."
    rest = {
        "refuted": counts["refuted"],
        "suspect": counts["suspect"],
        "tested but not proved": counts["supported"],
        "taken on trust": counts["assumed"],
        "not checked": counts["undecided"] + counts["unread"],
    }
    parts = [f"{counts['proved']:,} of {plural(counts['steps'], 'step')} proved"]
    parts += [f"{count:,} {state}" for state, count in rest.items() if count]
    return ", ".join(parts) + f" ({counts['unread']:,} of them unread)" * bool(counts["unread"])


def conclusion(passage: Passage, found: Mapping[str, Finding]) -> tuple[str, list[Finding]]:
    """Whether a theorem follows, and the statements that it then takes on trust."""
    trusted = passage.taken_on_trust(found)
    if trusted is None:
        is_derived = any(one.verdict == Verdict.PROVED for one in passage.stated(found))
        beneath = unproved_beneath(passage.stated(found), found) if is_derived else []
        wrong = {one.id: one for one in (*passage.findings(found), *beneath) if is_flagged(one)}
        is_shaken = is_derived and bool(wrong)
        return (
            ("Not established, since this is probably wrong:", [*wrong.values()]) if is_shaken else ("", [])
        )
    if not trusted:
        return "Proved from its hypotheses.", []
    count = "this statement" if len(trusted) == 1 else f"these {len(trusted)} statements"
    return f"Proved, given {count}:", trusted


def only_follow(passage: Passage, found: Mapping[str, Finding]) -> set[str]:
    """The ids of those steps of a theorem's statement that are proved from a proof with gaps."""
    has_a_flag = any(map(is_flagged, passage.findings(found)))
    stated = (one for one in passage.stated(found) if one.verdict == Verdict.PROVED)
    return {one.id for one in stated if has_a_flag or unproved_beneath([one], found)}


def short_place(finding: Finding) -> str:
    return f"{PurePath(finding.file or '').name}:{finding.line}"


def said_once(finding: Finding) -> Finding:
    """A suspect's reason holds its witness and its repair, and the repair is shown after it."""
    if not finding.suspect:
        return finding
    is_told = all(f"{name} = {value}" in finding.reason for name, value in (finding.witness or {}).items())
    reason = finding.reason.removesuffix(finding.repairs[0].text if finding.repairs else "").strip()
    return replace(finding, reason=reason, values={}, witness=None if is_told else finding.witness)


def grounds(finding: Finding) -> Finding:
    """What the report shows below the reason and the repair, with each file by its name alone."""
    rests_on = tuple(replace(one, file=one.file and PurePath(one.file).name) for one in finding.rests_on)
    return replace(said_once(finding), reason="", rests_on=rests_on)
