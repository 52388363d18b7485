"""Each question's score in two runs: did the mean fall by more than is allowed?"""

from fractions import Fraction
from random import Random

from gate.base.numbers import number_text
from gate.lab.case import judged
from gate.lab.experiment import Experiment, LabExample, Typed, Worked, listed
from gate.lab.fields import TextField, score
from gate.lab.working import by_arithmetic
from gate.policy.file import policy_from
from gate.rules import settings


def _work(base: list[Fraction], candidate: list[Fraction], allowed: Fraction) -> Worked:
    if len(base) != len(candidate):
        raise ValueError(f"The baseline lists {len(base)} and the candidate {len(candidate)}: they must list as many.")
    before, after = ([{"score": number_text(value)} for value in run] for run in (base, candidate))
    case = judged(before, after, policy_from({"scores": {"score": {"better": "higher", "max_worse": allowed}}}))
    return case, list(by_arithmetic(case.decision, "scores.score").values())


def _on_the_limit(random: Random, base: list[Fraction], allowed: Fraction, **_: object) -> Typed:
    """The candidate has the same scores in another order, less the allowance."""
    before = [Fraction(random.randint(0, 100), 100) + allowed for _ in base]
    after = [value - allowed for value in random.sample(before, len(before))]
    # Two terms add up the same in either order, so one also gives the other some of its score.
    gift = after[-1] * random.randint(0, 10) / 10
    after[-1] -= gift
    after[0] += gift
    return {"base": listed(map(number_text, before)), "candidate": listed(map(number_text, after))}


EXPERIMENT = Experiment(
    key="scores",
    title="Mean score",
    introduction="A mean score may fall by no more than the policy allows, yet a script may invent a fall or miss one.",
    fields=(
        TextField(key="base", label="Baseline scores", read=score, most=12),
        TextField(key="candidate", label="Candidate scores", read=score, most=12),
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
    work=_work,
    vary=_on_the_limit,
)
