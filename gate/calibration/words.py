"""A calibration in words and as a table."""

import math
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter

from markupsafe import Markup

from gate.base.display import count, fixed, listing, percent, points, sentence, shorten
from gate.calibration.draws import Calibration, Frequency
from gate.calibration.proposal import FALSE_BLOCKS
from gate.explore.noise import chance_of, how_often
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.measure.uncertainty import ALPHA
from gate.policy.model import Policy
from gate.present.markup import table, tag

NOTHING_TO_WIDEN = (
    "No limit needs widening. Rules on leaks and critical questions, floors, ceilings, pass marks, tolerances, "
    "the number of regressions and groups' own limits never move."
)
SMALL_PRINT = (
    f"A limit is widened until it blocks at most {percent(FALSE_BLOCKS)} of the draws, so a real change that small "
    "gets past it too. Rules on leaks and critical questions are never loosened. The fresh draws still come from "
    "these runs: expect more false blocks from new ones."
)
_MOST_EXPLAINED = 4


def share(frequency: Frequency) -> str:
    """In whole points, since the draws support no more. Rounding never gives 0% or 100%."""
    text = fixed(frequency.rate * 100, 0)
    if text in ("0", "100") and 0 < frequency.rate < 1:
        return "under 1%" if text == "0" else "over 99%"
    return f"{text}%"


def when(calibration: Calibration) -> str:
    blocks = calibration.any_rule
    return f"{share(blocks)} of the time" if blocks.times else f"in none of {blocks.draws:,} draws"


def headline(calibration: Calibration, *, doubted: bool) -> str:
    if doubted:
        return f"If these were one system, the policy would block it {when(calibration)}."
    return f"This policy would block an unchanged system {when(calibration)}."


def precision(calibration: Calibration) -> str:
    return (
        f"From {calibration.any_rule.draws:,} seeded draws. The 95% ranges cover the luck of those draws only. "
        "Questions that gave the same result twice count as steady, so another two runs may well be noisier."
    )


def rule_titles(calibrations: Sequence[Calibration]) -> dict[str, str]:
    """By name, those that block most often under the first policy first."""
    titles = {name: results[0].title for calibration in calibrations for name, results in calibration.results.items()}
    first = calibrations[0]
    times = {name: blocks.times for name in first.results if (blocks := first.blocks(name))}
    return {name: titles[name] for name in sorted(titles, key=lambda name: -times.get(name, -1))}


def rate(calibration: Calibration, rule: str) -> Frequency | str:
    """How often the rule blocks, or why that is not known."""
    return (calibration.blocks(rule) or "not measured") if rule in calibration.results else "off"


def rates_table(calibrations: Mapping[str, Calibration]) -> Markup:
    titles = rule_titles(list(calibrations.values()))
    columns = {
        heading: [_cell(calibration.any_rule), *(_cell(rate(calibration, name)) for name in titles)]
        for heading, calibration in calibrations.items()
    }
    return tag("div", table({"Rule": [tag("b", "Any rule"), *titles.values()], **columns}), classes="pg-long-table")


def explanation(decision: Decision, figures: Figures) -> Iterator[str]:
    paired = figures.paired
    yield (
        f"Of {count(len(paired), 'question')}, {int((paired.fixed | paired.regressed).sum()):,} got better or worse. "
        "Between runs of one system, each change could as easily have gone the other way."
    )
    # The same figure as in the sentence on noise beside the verdict, so that the two cannot disagree.
    chances = ((chance_of(decision, figures, rule), rule) for rule in decision.rules_that("block"))
    least_first = sorted(((chance, rule.clause) for chance, rule in chances if chance is not None))
    for chance, clause in least_first[:_MOST_EXPLAINED]:
        meaning = "Chance hardly explains that." if chance < ALPHA else f"Chance alone does that {how_often(chance)}."
        yield f"{sentence(clause)} {meaning}"
    if "macro_regression" in decision.reasons:
        yield from _group_average(figures, decision.policy)


def never_noise(decision: Decision, figures: Figures) -> Iterator[str]:
    paired = figures.paired
    if "leak" in decision.reasons or paired.leaked(paired.base).any():
        yield "These runs hold a confirmed leak. A leak is never noise: it blocks under any limits."
    if paired.critical is not None and (unsteady := paired.critical & (paired.regressed | paired.fixed)).any():
        yield f"Critical, and not steady: {paired.name(unsteady)}. Fix the answer or its grader; keep the rule."
        strict = [
            shorten(measure.name, 40)
            for measure, pair in paired.measures.items()
            if measure.tolerance == 0 and (paired.critical & (pair.worse | pair.better)).any()
        ]
        if strict:
            yield (
                f"The least fall in {listing(strict)} counts as a regression. If small ones do not matter, "
                "give the score a question_tolerance or a pass_mark, and calibrate again."
            )


def unmeasured(decision: Decision) -> Iterator[str]:
    if causes := list(dict.fromkeys(rule.clause for rule in decision.rules_that("not_measured"))):
        yield f"Runs like these cannot pass yet, whatever the limits: {listing(causes, most=len(causes))}."


def _group_average(figures: Figures, policy: Policy) -> Iterator[str]:
    fallen = [
        (weight / group.questions, group)
        for weight, group in zip(figures.shares, figures.groups, strict=True)
        if group.change < 0
    ]
    if fallen and len(figures.groups) > 1:
        worth, group = max(fallen, key=itemgetter(0))
        yield (
            f"Group {shorten(group.name, 50)} has {count(group.questions, 'question')}, so a single one there moves "
            f"the group average by {points(worth).lstrip('+')}."
        )
    if not policy.rules["macro_regression"]["max_drop"]:
        yield "The policy allows no fall at all, and noise moves an average down as often as up."


def _cell(frequency: Frequency | str) -> Markup:
    if isinstance(frequency, str):
        return _quiet(frequency)
    low, high = frequency.interval
    bounds = f" ({math.floor(low * 100)} to {min(math.ceil(high * 100), 100)}%)"
    return tag("span", tag("b", share(frequency)), _quiet(bounds), classes="pg-unbroken")


def _quiet(text: str) -> Markup:
    return tag("span", text, classes="pg-quiet")
