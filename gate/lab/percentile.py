"""Two lists of latencies: which value is "the p95", and does the choice change the verdict?"""

import math
from dataclasses import replace
from fractions import Fraction
from random import Random

from gate.base.measures import LATENCY
from gate.base.numbers import nearest_rank, number_text
from gate.lab.case import judged
from gate.lab.experiment import Experiment, LabExample, Typed, Worked, listed
from gate.lab.expressions import literal
from gate.lab.fields import RATIO, TextField, latency
from gate.lab.working import Working, by_arithmetic
from gate.policy.model import Policy
from gate.rules import limits, settings
from gate.rules.scopes import Figure, Number


def _work(base: list[Fraction], candidate: list[Fraction], percentile: Fraction, ratio: Fraction) -> Worked:
    if len(base) != len(candidate):
        raise ValueError(f"The baseline lists {len(base)} and the candidate {len(candidate)}: they must list as many.")
    before, after = ([{"latency_ms": number_text(ms)} for ms in run] for run in (base, candidate))
    case = judged(before, after, Policy().with_rule("latency_regression", percentile=percentile, max_ratio=ratio))

    def at(rank: Fraction | int, title: str, how: str) -> Working:
        """The gate's limit, on the two values that another definition picks."""
        figure = Figure(LATENCY, _value_at(base, rank), _value_at(candidate, rank))
        outcome = limits.ratio(figure, ratio)
        return Working(title=title, how=how, status=outcome.status, comparison=outcome.comparison)

    total, share = len(base), percentile / 100
    how = f"{number_text(share)} × {total}, rounded up: rank {nearest_rank(percentile, total)}."
    gates = by_arithmetic(case.decision, "latency_regression")["decimal"]
    float_rank, between = math.ceil(float(share) * total), 1 + share * (total - 1)
    in_floats = at(float_rank, "Nearest rank in floats", f"The same in floats, rounded up: rank {float_rank}.")
    return case, [
        replace(gates, title="Nearest rank", how=how),
        replace(in_floats, python={f"{literal(share)} * {total}": float(share) * total}),
        at(between, "Interpolated", f"As NumPy and Excel do by default: rank {number_text(between)}."),
    ]


def _value_at(latencies: list[Fraction], rank: Fraction | int) -> Number:
    """Ranks count from 1, and one that is not whole lies on the straight line between its neighbours."""
    ordered = sorted(latencies)
    below, above = ordered[math.floor(rank) - 1], ordered[math.ceil(rank) - 1]
    value = below + (above - below) * (rank % 1)
    return Number(value, float(value))


def _around_the_limit(random: Random, base: list[Fraction], ratio: Fraction, **_: object) -> Typed:
    return {"candidate": listed(sorted(round(float(ms * ratio) * random.uniform(0.8, 1.1), 1) for ms in base))}


def _typed(base: range, candidate: list[int], percentile: str) -> Typed:
    return {"base": listed(base), "candidate": listed(candidate), "percentile": percentile, "ratio": "1.2"}


EXPERIMENT = Experiment(
    key="percentile",
    title="Percentile",
    introduction="The p95 is the time within which 95% of the answers arrive. Tools differ on which answer that is.",
    fields=(
        TextField(key="base", label="Baseline latencies, ms", read=latency, most=200),
        TextField(key="candidate", label="Candidate latencies, ms", read=latency, most=200),
        TextField(key="percentile", label="Percentile", read=settings.percentile),
        RATIO,
    ),
    examples=(
        LabExample(
            title="The rank itself slips",
            notice="56% of 25 answers is exactly 14. In floats it is a hair more, which picks the next, slower answer.",
            typed=_typed(range(87, 112), [*range(97, 111), *range(130, 141)], "56"),
        ),
        LabExample(
            title="One slow answer",
            notice="Of 10 answers, the p95 is the slowest. Interpolating waters it down, and passes.",
            typed=_typed(range(82, 101, 2), [*range(84, 101, 2), 130], "95"),
        ),
        LabExample(
            title="A latency nobody had",
            notice="Of 20 answers, the p95 leaves out the slowest. Interpolating mixes some of it back in, and blocks.",
            typed=_typed(range(81, 101), [*range(92, 111), 400], "95"),
        ),
    ),
    work=_work,
    vary=_around_the_limit,
)
