"""A setup as text for a link, and what a reader of that link must be told of it."""

import zlib
from base64 import b64decode, urlsafe_b64encode

from gate.base.limits import MAX_POLICY_BYTES
from gate.policy.changes import by_direction, differences
from gate.policy.file import parse_policy_file, to_toml
from gate.policy.model import Policy

# Signing in keeps the whole link in a cookie, which holds 4,096 bytes.
MOST_CHARACTERS = 2_500
TOO_LONG = "too-long"
"""Stands for a setup that does not fit, so that its link gives no verdict, and not another one."""


def to_text(policy: Policy) -> str:
    text = urlsafe_b64encode(zlib.compress(to_toml(policy).encode(), 9)).decode().rstrip("=")
    return text if len(text) <= MOST_CHARACTERS else TOO_LONG


def from_text(text: str) -> Policy | None:
    """None unless it is the whole of a valid policy, and nothing more."""
    if len(text) > MOST_CHARACTERS:
        return None
    packed = zlib.decompressobj()
    try:
        toml = packed.decompress(b64decode(text + "=" * (-len(text) % 4), "-_", validate=True), MAX_POLICY_BYTES)
    except (ValueError, zlib.error):
        return None
    policy = parse_policy_file(toml, "the link")
    return policy if packed.eof and not packed.unused_data and not policy.problem else None


def departures(agreed: Policy, used: Policy) -> str:
    """The differences that may let more through, in words. Empty if there are none."""
    return " ".join(by_direction(differences(agreed, used), {"Loosened": True, "Changed": None}))
