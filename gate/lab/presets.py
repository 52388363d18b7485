"""One-click cases. Each holds only inputs; the tests check that what it points out is true."""

from collections.abc import Iterable
from dataclasses import dataclass

from gate.lab import latency_limit, percentile
from gate.lab.fields import RATIO, Typed, listed
from gate.lab.group_average import GroupCounts


@dataclass(frozen=True)
class Preset:
    title: str
    notice: str
    typed: Typed


def _pair(base: str, candidate: str, ratio: str = "1.2") -> Typed:
    return {latency_limit.BASE: base, latency_limit.CANDIDATE: candidate, RATIO: ratio}


def _lists(base: Iterable[int], candidate: Iterable[int], which: str = "95") -> Typed:
    runs = {percentile.BASE: listed(base), percentile.CANDIDATE: listed(candidate)}
    return runs | {percentile.PERCENTILE: which, RATIO: "1.2"}


LATENCY_LIMIT = (
    Preset(
        "On the limit",
        "121.2 is exactly 1.2 × 101, so it should pass. No float equals 121.2, and the nearest one is a hair above.",
        _pair("101", "121.2"),
    ),
    Preset(
        "Round numbers",
        "100 and 120 are stored exactly and all three agree, which is why tests with round numbers never see this.",
        _pair("100", "120"),
    ),
    Preset(
        "Errors that cancel",
        "The stored candidate is a hair over the limit, but plain floats round the limit up to meet it: right by luck.",
        _pair("107", "128.4"),
    ),
    Preset(
        "Floats let it through",
        "The candidate really is over 110. Plain floats make 1.1 × 100 a little more than 110 too, and pass it.",
        _pair("100", "110.00000000000001", "1.1"),
    ),
    Preset(
        "A microsecond over",
        "The smallest step that a timer usually reports is billions of floats wide, so all three block.",
        _pair("101", "121.201"),
    ),
)

GROUP_AVERAGE = (
    Preset(
        "A tie that floats break",
        "Both runs average exactly 15%. In floats 0.1 + 0.2 is more than 0.3, so the candidate seems to have fallen.",
        GroupCounts((10, 10), (1, 2), (3, 0)).typed,
    ),
    Preset(
        "Order decides",
        "Another tie. Floats block it or pass it, depending only on which group is added first.",
        GroupCounts((10, 10, 10), (2, 2, 2), (3, 2, 1)).typed,
    ),
    Preset(
        "Rounding hides a drop",
        "A pass moves from a group of 40 to a group of 41, where it counts for less. Both runs still display as 85.2%.",
        GroupCounts((40, 41), (36, 33), (35, 34)).typed,
    ),
    Preset(
        "Floats miss a drop",
        "The average really falls, by less than a float can tell. It takes many groups whose sizes share no factor.",
        GroupCounts(
            (29, 31, 37, 41, 43, 47, 53, 59, 61, 67),
            (0, 0, 0, 4, 0, 0, 17, 16, 0, 32),
            (7, 2, 2, 0, 6, 12, 1, 0, 24, 0),
        ).typed,
    ),
    Preset(
        "The four questions",
        "One question fixed in a group of 3 and one broken in a group of 1. Far from a tie, every arithmetic agrees.",
        GroupCounts((3, 1), (2, 1), (3, 0)).typed,
    ),
)

PERCENTILE = (
    Preset(
        "One slow answer",
        "Of 10 answers, the p95 is the slowest. Interpolating waters it down, and a floored rank never sees it.",
        _lists(range(82, 101, 2), [*range(84, 101, 2), 130]),
    ),
    Preset(
        "A latency nobody had",
        "Of 20 answers, the p95 leaves out the slowest. Interpolating mixes some of it back in, and blocks.",
        _lists(range(81, 101), [*range(92, 111), 400]),
    ),
    Preset(
        "The rank itself slips",
        "56% of 25 is exactly rank 14. In floats it is a hair more, which rounds up to the next, slower answer.",
        _lists(range(87, 112), [*range(97, 111), *range(130, 141)], "56"),
    ),
    Preset(
        "A hundred answers",
        "With many answers and no gap near the rank, the definitions land close together and agree.",
        _lists(range(101, 201), range(111, 211)),
    ),
)
