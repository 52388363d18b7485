"""A policy that replaces a stricter one says so, whether or not anything was recorded under that one."""

from collections.abc import Mapping

from gate.base.display import listing, shorten
from gate.policy.changes import differences
from gate.policy.model import Policy


def loosened(policy: Policy, others: Mapping[str, Policy]) -> list[str]:
    """A warning for the nearest stricter forerunner among these files, so a small second edit hides nothing."""
    unvisited = {own.fingerprint: (name, own) for name, own in others.items() if not own.problem}
    earlier = policy
    while not policy.problem and earlier.replaces in unvisited:
        name, earlier = unvisited.pop(earlier.replaces)
        if texts := [own.text for own in differences(earlier, policy) if own.loosens]:
            return [f"This policy replaces {shorten(name)}, which is stricter. Loosened: {listing(texts, most=6)}."]
    return []
