import zlib
from base64 import urlsafe_b64encode
from hashlib import sha256

import pytest

from gate.base.limits import MAX_POLICY_BYTES
from gate.policy.file import parse_policy
from gate.policy.model import Policy
from gate.setup.carry_over import TOO_LONG, departures, from_link_text, to_link_text

POLICY = parse_policy('off = ["leak"]\n[columns]\nok = "通过"\n[scores.x]\nbetter = "lower"\nmax_worse = 0.1'.encode())


def encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def test_a_policy_comes_back_as_it_was():
    assert from_link_text(to_link_text(POLICY)).fingerprint == POLICY.fingerprint


def test_no_part_of_a_link_is_a_policy():
    text = to_link_text(POLICY)
    assert not any(from_link_text(text[:end]) for end in range(len(text)))


@pytest.mark.parametrize(
    "text",
    [
        TOO_LONG,
        "é",
        to_link_text(POLICY) + ").",
        encoded(zlib.compress(b"min_per_group = 2") + b"more"),
        encoded(zlib.compress(b"")),
        encoded(zlib.compress(b"unknown = 1")),
        encoded(zlib.compress(b"min_per_group = 2" + b" " * MAX_POLICY_BYTES)),
    ],
    ids=range(7),
)
def test_anything_else_is_refused(text):
    assert from_link_text(text) is None


def test_a_policy_that_does_not_fit_is_marked():
    assert to_link_text(Policy(groups=tuple(sha256(bytes(size)).hexdigest() for size in range(100)))) == TOO_LONG


def test_departures_leave_out_what_was_tightened():
    assert departures(Policy(), POLICY) == 'Loosened: “Leaks” switched off. Changed: the column for ok set to "通过".'
