"""Two latencies and a ratio: is the candidate over the limit?"""

from fractions import Fraction
from random import Random

from gate.base.numbers import number_text
from gate.lab.case import judged
from gate.lab.experiment import Experiment, LabExample, Typed, Worked
from gate.lab.fields import RATIO, TextField, latency
from gate.lab.working import by_arithmetic
from gate.policy.model import Policy


def _work(base: Fraction, candidate: Fraction, ratio: Fraction) -> Worked:
    policy = Policy().with_rule("latency_regression", max_ratio=ratio)
    case = judged([{"latency_ms": number_text(base)}], [{"latency_ms": number_text(candidate)}], policy)
    return case, list(by_arithmetic(case.decision, "latency_regression").values())


def _on_the_limit(random: Random, ratio: Fraction, **_: object) -> Typed:
    # A multiple of the denominator keeps the limit a decimal that ends, even for a ratio such as 4/3.
    base = Fraction(random.randint(10, 2000) * ratio.denominator, 10)
    return {"base": number_text(base), "candidate": number_text(ratio * base)}


EXPERIMENT = Experiment(
    key="latency",
    title="Latency limit",
    introduction="A candidate that is exactly as slow as the policy allows should pass, yet a script may block it.",
    fields=(
        TextField(key="base", label="Baseline, ms", read=latency),
        TextField(key="candidate", label="Candidate, ms", read=latency),
        RATIO,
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
    work=_work,
    vary=_on_the_limit,
)
