"""The lab's experiments. Each is a function that works its case out, one that varies it, and its examples."""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from random import Random
from string import ascii_uppercase

from gate.base.display import count
from gate.base.measures import LATENCY
from gate.base.numbers import nearest_rank, number_text, read_float
from gate.lab.experiment import Experiment, LabExample, Rows, TextField, Typed, Worked, judged
from gate.lab.workings import Working, by_arithmetic, literal
from gate.policy.file import policy_from
from gate.policy.model import Policy
from gate.rules import limits, settings
from gate.rules.outcomes import Figure, Number

_RATIO = TextField(key="ratio", label="Allowed ratio", read=settings.positive)


def _latency(text: str) -> Fraction:
    number = settings.positive(text)
    if not Fraction(1, 1000) <= number <= 10**9:
        raise ValueError("must lie between 0.001 and 1,000,000,000")
    return _as_written(number)


def _score(text: str) -> Fraction:
    number = settings.number(text)
    if number and not Fraction(1, 10**6) <= number <= 10**6:
        raise ValueError("must be 0, or lie between 0.000001 and 1,000,000")
    return _as_written(number)


def _as_written(number: Fraction) -> Fraction:
    if read_float(float(number), "decimal") != number:
        raise ValueError(f"must have no more digits than a float keeps (the nearest is {float(number)})")
    return number


def _question_count(text: str) -> int:
    number = settings.number(text)
    if number.denominator != 1 or not 0 <= number <= 1000:
        raise ValueError("must be a whole number from 0 to 1000")
    return int(number)


def _runs(column: str, base: list[Fraction], candidate: list[Fraction]) -> tuple[Rows, Rows]:
    """Two runs with one question for each number."""
    if len(base) != len(candidate):
        raise ValueError(f"The baseline lists {len(base)} and the candidate {len(candidate)}: they must list as many.")
    before, after = ([{column: number_text(number)} for number in run] for run in (base, candidate))
    return before, after


def _listed(numbers: Iterable[object]) -> str:
    return ", ".join(map(str, numbers))


# Two latencies and a ratio: is the candidate over the limit?


def _work_latencies(base: Fraction, candidate: Fraction, ratio: Fraction) -> Worked:
    policy = Policy().with_rule("latency_regression", max_ratio=ratio)
    case = judged(*_runs("latency_ms", [base], [candidate]), policy)
    return case, list(by_arithmetic(case.decision, "latency_regression").values())


def _latency_on_the_limit(random: Random, ratio: Fraction, **_: object) -> Typed:
    # A multiple of the denominator keeps the limit a decimal that ends, even for a ratio such as 4/3.
    base = Fraction(random.randint(10, 2000) * ratio.denominator, 10)
    return {"base": number_text(base), "candidate": number_text(ratio * base)}


LATENCY_LIMIT = Experiment(
    key="latency",
    title="Latency limit",
    introduction="A candidate that is exactly as slow as the policy allows should pass, yet a script may block it.",
    fields=(
        TextField(key="base", label="Baseline, ms", read=_latency),
        TextField(key="candidate", label="Candidate, ms", read=_latency),
        _RATIO,
    ),
    examples=(
        LabExample(
            title="On the limit",
            notice="121.2 ms is exactly 20% slower than 101 ms. Floats put the limit a hair too low.",
            typed={"base": "101", "candidate": "121.2", "ratio": "1.2"},
        ),
        LabExample(
            title="Round numbers",
            notice="All three agree, which is why tests with round numbers miss the problem.",
            typed={"base": "100", "candidate": "120", "ratio": "1.2"},
        ),
        LabExample(
            title="Floats let it through",
            notice="The candidate really is over 110 ms. Floats put the limit a hair too high, and pass it.",
            typed={"base": "100", "candidate": "110.00000000000001", "ratio": "1.1"},
        ),
    ),
    work=_work_latencies,
    vary=_latency_on_the_limit,
)


# Pass counts by group: did the group average fall?


def _work_groups(sizes: list[int], base: list[int], candidate: list[int]) -> Worked:
    case = judged(_group_rows(sizes, base), _group_rows(sizes, candidate), Policy())
    workings = by_arithmetic(case.decision, "macro_regression")
    exact = replace(workings["decimal"], title="Exact fractions", how="Counts kept as fractions, with no rounding.")
    return case, [exact, workings["float"]]


def _group_rows(sizes: list[int], passes: list[int]) -> Rows:
    if len(passes) != len(sizes):
        raise ValueError(f"Each run needs {count(len(sizes), 'number')} of passes, one for each group.")
    rows = []
    # The gate adds groups up in the order of their names, so letters keep the order that was typed.
    for name, size, passed in zip(ascii_uppercase, sizes, passes, strict=False):
        if size < max(1, passed):
            raise ValueError(f"Group {name} needs at least {count(max(1, passed), 'question')}, but has {size}.")
        rows += [{"group": name, "ok": question < passed} for question in range(size)]
    return rows


def _tied_groups(random: Random, sizes: list[int], **_: object) -> Typed:
    """One group gains exactly the share that another loses."""
    base = [random.randint(0, size) for size in sizes]
    candidate = list(base)
    if len(sizes) > 1:
        gains, loses = random.sample(range(len(sizes)), 2)
        factor = math.gcd(sizes[gains], sizes[loses])
        candidate[gains] += sizes[gains] // factor
        candidate[loses] -= sizes[loses] // factor
    return {"base": _listed(base), "candidate": _listed(candidate)}


GROUP_AVERAGE = Experiment(
    key="groups",
    title="Group average",
    introduction="The average of the groups' pass rates must not fall, yet a script may invent a fall or miss one.",
    fields=(
        TextField(key="sizes", label="Group sizes", read=_question_count, most=10),
        TextField(key="base", label="Baseline passes", read=_question_count, most=10),
        TextField(key="candidate", label="Candidate passes", read=_question_count, most=10),
    ),
    examples=(
        LabExample(
            title="A tie that floats break",
            notice="Both runs average exactly 15%. In floats the baseline comes out a hair higher.",
            typed={"sizes": "10, 10", "base": "1, 2", "candidate": "3, 0"},
        ),
        LabExample(
            title="Order decides",
            notice="Another tie. Type the candidate's passes as 1, 2, 3, and floats change their verdict.",
            typed={"sizes": "10, 10, 10", "base": "2, 2, 2", "candidate": "3, 2, 1"},
        ),
        LabExample(
            title="Floats miss a drop",
            notice="The average really falls, by less than floats can tell. It takes many groups of awkward sizes.",
            typed={
                "sizes": "29, 31, 37, 41, 43, 47, 53, 59, 61, 67",
                "base": "0, 0, 0, 4, 0, 0, 17, 16, 0, 32",
                "candidate": "7, 2, 2, 0, 6, 12, 1, 0, 24, 0",
            },
        ),
    ),
    work=_work_groups,
    vary=_tied_groups,
)


# Each question's score in two runs: did the mean fall by more than is allowed?


def _work_scores(base: list[Fraction], candidate: list[Fraction], allowed: Fraction) -> Worked:
    policy = policy_from({"scores": {"score": {"better": "higher", "max_worse": allowed}}})
    case = judged(*_runs("score", base, candidate), policy)
    return case, list(by_arithmetic(case.decision, "scores.score").values())


def _scores_on_the_limit(random: Random, base: list[Fraction], allowed: Fraction, **_: object) -> Typed:
    """The candidate has the same scores in another order, less the allowance."""
    before = [Fraction(random.randint(0, 100), 100) + allowed for _ in base]
    after = [value - allowed for value in random.sample(before, len(before))]
    # Two terms add up the same in either order, so some of the last score also moves to the first.
    moved = after[-1] * random.randint(0, 10) / 10
    after[-1] -= moved
    after[0] += moved
    return {"base": _listed(map(number_text, before)), "candidate": _listed(map(number_text, after))}


MEAN_SCORE = Experiment(
    key="scores",
    title="Mean score",
    introduction="A mean score may fall by no more than the policy allows, yet a script may invent a fall or miss one.",
    fields=(
        TextField(key="base", label="Baseline scores", read=_score, most=12),
        TextField(key="candidate", label="Candidate scores", read=_score, most=12),
        TextField(key="allowed", label="Fall allowed", read=settings.not_negative),
    ),
    examples=(
        LabExample(
            title="Equal means",
            notice="0.1 and 0.2 add up to exactly what 0.3 and 0 do. In floats the baseline comes out a hair higher.",
            typed={"base": "0.1, 0.2", "candidate": "0.3, 0", "allowed": "0"},
        ),
        LabExample(
            title="Exactly the fall allowed",
            notice="The mean falls from 0.8 to 0.7, as far as it may. Floats put the limit a hair too high.",
            typed={"base": "0.8, 0.8", "candidate": "0.7, 0.7", "allowed": "0.1"},
        ),
        LabExample(
            title="A fall that floats lose",
            notice="The second score really is lower, in its last digit. Adding the floats rounds that away.",
            typed={"base": "1, 0.30000000000000004", "candidate": "1, 0.3", "allowed": "0"},
        ),
    ),
    work=_work_scores,
    vary=_scores_on_the_limit,
)


# Two lists of latencies: which value is "the p95", and does the choice change the verdict?


def _work_percentiles(base: list[Fraction], candidate: list[Fraction], percentile: Fraction, ratio: Fraction) -> Worked:
    policy = Policy().with_rule("latency_regression", percentile=percentile, max_ratio=ratio)
    case = judged(*_runs("latency_ms", base, candidate), policy)

    def at(rank: Fraction | int, title: str, how: str) -> Working:
        """The gate's limit, on the two values that another definition picks."""
        figure = Figure(LATENCY, _value_at(base, rank), _value_at(candidate, rank))
        outcome = limits.ratio(figure, ratio)
        return Working(title=title, how=how, status=outcome.status, comparison=outcome.comparison)

    total, share = len(base), percentile / 100
    how = f"{number_text(share)} × {total}, rounded up: rank {nearest_rank(percentile, total)}."
    official = by_arithmetic(case.decision, "latency_regression")["decimal"]
    float_rank, between = math.ceil(float(share) * total), 1 + share * (total - 1)
    in_floats = at(float_rank, "Nearest rank in floats", f"The same in floats, rounded up: rank {float_rank}.")
    return case, [
        replace(official, title="Nearest rank", how=how),
        replace(in_floats, python={f"{literal(share)} * {total}": float(share) * total}),
        at(between, "Interpolated", f"As NumPy and Excel do by default: rank {number_text(between)}."),
    ]


def _value_at(latencies: list[Fraction], rank: Fraction | int) -> Number:
    """Ranks count from 1, and one that is not whole lies on the straight line between its neighbours."""
    ordered = sorted(latencies)
    below, above = ordered[math.floor(rank) - 1], ordered[math.ceil(rank) - 1]
    value = below + (above - below) * (rank % 1)
    return Number(value, float(value))


def _latencies_near_the_limit(random: Random, base: list[Fraction], ratio: Fraction, **_: object) -> Typed:
    return {"candidate": _listed(sorted(round(float(ms * ratio) * random.uniform(0.8, 1.1), 1) for ms in base))}


def _typed_latencies(base: range, candidate: list[int], percentile: str) -> Typed:
    return {"base": _listed(base), "candidate": _listed(candidate), "percentile": percentile, "ratio": "1.2"}


PERCENTILE = Experiment(
    key="percentile",
    title="Percentile",
    introduction="The p95 is the time within which 95% of the answers arrive. Tools differ on which answer that is.",
    fields=(
        TextField(key="base", label="Baseline latencies, ms", read=_latency, most=200),
        TextField(key="candidate", label="Candidate latencies, ms", read=_latency, most=200),
        TextField(key="percentile", label="Percentile", read=settings.percentile),
        _RATIO,
    ),
    examples=(
        LabExample(
            title="The rank itself slips",
            notice="56% of 25 answers is exactly 14. In floats it is a hair more, which picks the next, slower answer.",
            typed=_typed_latencies(range(87, 112), [*range(97, 111), *range(130, 141)], "56"),
        ),
        LabExample(
            title="One slow answer",
            notice="Of 10 answers, the p95 is the slowest. Interpolating waters it down, and passes.",
            typed=_typed_latencies(range(82, 101, 2), [*range(84, 101, 2), 130], "95"),
        ),
        LabExample(
            title="A latency nobody had",
            notice="Of 20 answers, the p95 leaves out the slowest. Interpolating mixes some of it back in, and blocks.",
            typed=_typed_latencies(range(81, 101), [*range(92, 111), 400], "95"),
        ),
    ),
    work=_work_percentiles,
    vary=_latencies_near_the_limit,
)

EXPERIMENTS = (LATENCY_LIMIT, GROUP_AVERAGE, MEAN_SCORE, PERCENTILE)
