"""Pass counts by group: did the group average fall?"""

import math
from dataclasses import replace
from random import Random
from string import ascii_uppercase

from gate.base.display import count
from gate.lab.case import Rows, judged
from gate.lab.experiment import Experiment, LabExample, Typed, Worked, listed
from gate.lab.fields import TextField, questions
from gate.lab.working import by_arithmetic
from gate.policy.model import Policy


def _work(sizes: list[int], base: list[int], candidate: list[int]) -> Worked:
    case = judged(_rows(sizes, base), _rows(sizes, candidate), Policy())
    found = by_arithmetic(case.decision, "macro_regression")
    exact = replace(found["decimal"], title="Exact fractions", how="Counts kept as fractions, with no rounding.")
    return case, [exact, found["float"]]


def _rows(sizes: list[int], passes: list[int]) -> Rows:
    if len(passes) != len(sizes):
        raise ValueError(f"Each run needs {count(len(sizes), 'number')} of passes, one for each group.")
    rows = []
    # The gate adds groups up in the order of their names, so letters keep the order that was typed.
    for name, size, passed in zip(ascii_uppercase, sizes, passes, strict=False):
        if size < max(1, passed):
            raise ValueError(f"Group {name} needs at least {count(max(1, passed), 'question')}, but has {size}.")
        rows += [{"group": name, "ok": question < passed} for question in range(size)]
    return rows


def _tie(random: Random, sizes: list[int], **_: object) -> Typed:
    """One group gains exactly the share that another loses."""
    base = [random.randint(0, size) for size in sizes]
    candidate = list(base)
    if len(sizes) > 1:
        gains, loses = random.sample(range(len(sizes)), 2)
        factor = math.gcd(sizes[gains], sizes[loses])
        candidate[gains] += sizes[gains] // factor
        candidate[loses] -= sizes[loses] // factor
    return {"base": listed(base), "candidate": listed(candidate)}


EXPERIMENT = Experiment(
    key="groups",
    title="Group average",
    introduction="The average of the groups' pass rates must not fall, yet a script may invent a fall or miss one.",
    fields=(
        TextField(key="sizes", label="Group sizes", read=questions, most=10),
        TextField(key="base", label="Baseline passes", read=questions, most=10),
        TextField(key="candidate", label="Candidate passes", read=questions, most=10),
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
    work=_work,
    vary=_tie,
)
