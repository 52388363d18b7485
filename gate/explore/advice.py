"""What would clear a block, claimed only once the engine has judged it; and how close a pass came."""

import math
from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction

import numpy as np

from gate.base.display import count, duration, percentile_name, points, sentence
from gate.base.measures import LATENCY, OK
from gate.base.numbers import nearest_rank
from gate.judge.decision import Decision
from gate.judge.engine import judge
from gate.measure.figures import Figures
from gate.pairing.table import Paired
from gate.rules import RULES
from gate.runs.cells import Mask
from gate.runs.flags import NO, YES


def advice(decision: Decision) -> str | None:
    if decision.figures is None or decision.verdict == "undecided":
        return None
    return _nearest_rule(decision) if decision.publish else _what_would_clear(decision, decision.figures)


def _nearest_rule(decision: Decision) -> str | None:
    compared = {rule.title.lower(): rule.comparison for rule in decision.rules if rule.comparison}
    if not compared:
        return None
    title, nearest = min(compared.items(), key=lambda item: item[1].room)
    spare = duration(nearest.margin) if nearest.measure == LATENCY else points(nearest.margin).lstrip("+")
    return f"The nearest rule was {title}, {f'with {spare} to spare' if nearest.margin else 'exactly on its limit'}."


def _what_would_clear(decision: Decision, figures: Figures) -> str | None:
    paired, steps = figures.paired, []
    if paired.candidate.leak is not None and "leak" in decision.reasons:
        steps.append(f"stopping the leak on {paired.name(paired.leaked(paired.candidate))}")
        leak = np.where(paired.candidate.leak == YES, NO, paired.candidate.leak).astype(np.int8)
        paired = replace(paired, candidate=replace(paired.candidate, leak=leak))
    if (to_fix := _questions_to_fix(decision, figures)).any():
        named = paired.name(to_fix, most=4)
        # "Fixing 183" would read as a count.
        noun = "questions" if to_fix.sum() > 1 else "question"
        steps.append(f"fixing {noun} {named}" if named[0].isdigit() else f"fixing {named}")
        paired = _passing(paired, to_fix)
    for rule in decision.rules_that("block"):
        if rule.comparison and rule.rule.measure == LATENCY:
            paired, step = _faster(paired, rule.comparison.bound, decision.policy.rules[rule.name]["percentile"])
            steps += step
    after = judge(paired, decision.policy)
    if after.reasons:
        return None
    rules = {1: "the block", 2: "both rules"}.get(len(decision.reasons), f"all {len(decision.reasons)} rules")
    left = "" if after.publish else ", though the verdict would then be undecided"
    together = f"{', and '.join(steps)}," if len(steps) > 1 else "".join(steps)
    return sentence(f"{together} clears {rules}{left}")


def _passing(paired: Paired, questions: Mask) -> Paired:
    side = paired.candidate
    return paired.with_side(side.edited(OK, questions[side.question], True))


def _questions_to_fix(decision: Decision, figures: Figures) -> Mask:
    """A short list that clears the rules on results: those that must be fixed, then those that count for most."""
    paired, policy = figures.paired, decision.policy
    failing = paired.candidate_passes < paired.trials
    must = np.zeros(len(paired), bool)
    if paired.critical is not None:
        must |= paired.critical & paired.regressed & ("critical_regression" in decision.reasons)
        must |= paired.critical & failing & ("critical_failure" in decision.reasons)
    on_rates = policy.without(*(name for name, rule in RULES.items() if not rule.judges_quality))
    if not set(decision.reasons) & set(on_rates.rules):
        return must
    groups = figures.groups
    worth = np.array([share / group.questions for share, group in zip(figures.shares, groups, strict=True)], float)
    named = {name for rule in decision.rules_that("block") if rule.name in on_rates.rules for name in rule.evidence}
    blamed = np.array([group.name in named for group in groups])
    others = np.flatnonzero(failing & ~must)
    others = others[paired.id_order(others)]
    owner = paired.group[others]
    others = others[np.lexsort((-worth[owner], ~blamed[owner], ~paired.regressed[others]))]

    def with_first(number: int) -> Mask:
        chosen = must.copy()
        chosen[others[:number]] = True
        return chosen

    def clears(number: int) -> bool:
        return not judge(_passing(paired, with_first(number)), on_rates).reasons

    return with_first(bisect_left(range(len(others)), True, key=clears))


def _faster(paired: Paired, bound_ms: Fraction, percentile: Fraction) -> tuple[Paired, list[str]]:
    side = paired.candidate
    values = side.values[LATENCY]
    # The limit as it is shown, rounded down, so that the figure quoted is the figure checked.
    shown = Fraction(math.floor(bound_ms * 10), 10) or bound_ms
    target = float(shown / values.scale)
    if values.exact(target, "binary") > bound_ms:
        target = math.nextafter(target, 0)
    slowest_allowed = nearest_rank(percentile, len(side))
    to_speed_up = np.argpartition(values.numbers, slowest_allowed - 1)[:slowest_allowed]
    to_speed_up = to_speed_up[values.numbers[to_speed_up] > target]
    step = (
        f"bringing {percentile_name(percentile)} down to {duration(shown)} ({count(len(to_speed_up), 'slow answer')})"
    )
    return paired.with_side(side.edited(LATENCY, to_speed_up, target)), [step] if len(to_speed_up) else []
