"""Whether the runs cover the groups that the policy expects and names."""

from collections.abc import Iterator, Mapping, Sequence

from gate.base.display import count, shorten
from gate.base.names import fold
from gate.base.problems import MAX_EXAMPLES, Problem
from gate.policy.model import Policy


def coverage_problems(sizes: Mapping[str, int], policy: Policy) -> Iterator[Problem]:
    present = set(map(fold, sizes))
    expected = present if policy.groups is None else set(map(fold, policy.groups))
    yield from _report(
        "unexpected_group",
        [name for name in sizes if fold(name) not in expected],
        "that the policy does not list",
        "Correct the group in the runs, or add it to groups in the policy.",
    )
    yield from _report(
        "missing_group",
        [name for name in policy.groups or () if fold(name) not in present],
        "that the policy expects, with no question in the runs",
        "Evaluate questions from every expected group, in both runs.",
    )
    yield from _report(
        "small_group",
        [f"{name} ({size})" for name, size in sizes.items() if size < policy.min_per_group],
        f"with fewer than {count(policy.min_per_group, 'question')}",
        "Add questions to these groups, and evaluate both systems again.",
    )
    yield from _report(
        "unknown_group",
        [name for name in policy.named_groups if fold(name) not in present | expected],
        "that the policy gives a weight or a limit, but the runs lack",
        "Correct the name in the policy.",
    )


def _report(kind: str, groups: Sequence[str], message: str, remedy: str) -> Iterator[Problem]:
    if groups:
        examples = tuple(map(shorten, groups[:MAX_EXAMPLES]))
        yield Problem(
            kind, "", f"{count(len(groups), 'group')} {message}", remedy, count=len(groups), examples=examples
        )
