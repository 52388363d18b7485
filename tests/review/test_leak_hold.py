"""A candidate that leaked, or may have, can only be held."""

import sqlite3
from contextlib import closing

import pytest

from gate.policy.file import parse_policy
from gate.review.log import Author, LeakHold, Log, LogError, RunInFile
from gate.review.log_words import other_policies
from tests.review.logs import entries, sign_off
from tests.small_runs import BASE, PASSING, check, with_column, without_column

AUTHOR = Author("on-call")
SPILLED = with_column(PASSING, "spilled", *"0001")
READS_IT = 'columns.leak = "spilled"'


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path / "log")


def refusal(log, decision, seen=()):
    with pytest.raises(LogError) as refused:
        sign_off(log, decision, AUTHOR, "release", "urgent", seen)
    return str(refused.value)


def test_a_confirmed_leak_stays_under_a_policy_that_no_longer_reads_it(log):
    leaking, reread = check(BASE, SPILLED, READS_IT), check(BASE, SPILLED)
    assert refusal(log, leaking) == LeakHold.CONFIRMED.value
    assert refusal(log, reread, [RunInFile.of(leaking)]) == LeakHold.SEEN.value
    sign_off(log, leaking, AUTHOR, "hold", "leak")
    assert refusal(log, reread) == LeakHold.ON_RECORD.value
    assert log.leak_hold(check(BASE, PASSING), [RunInFile.of(leaking)]) is None


def test_a_possible_leak_is_lifted_by_settling_its_column_even_after_a_hold(log):
    candidate = with_column(without_column(PASSING, "leak"), "leak_scan", *"1111")
    suspected = check(BASE, candidate)
    assert refusal(log, suspected) == LeakHold.POSSIBLE.value
    sign_off(log, suspected, AUTHOR, "hold", "unclear")
    settled = check(BASE, candidate, 'columns.leak = { column = "leak_scan", equals = false }')
    assert sign_off(log, settled, AUTHOR, "release", "true means clean").action == "release"


@pytest.mark.parametrize(
    ("leaking", "later", "same"),
    [
        ('candidate.model = "v2"', 'candidate.model = " V2 "', True),
        ('candidate.new = "true"', 'candidate.new = "yes"', True),
        ('candidate.model = "v2"', 'candidate.commit = "abc"', True),
        ('candidate.model = "v2"', "", True),
        ('both.group = "policy"', 'both.group = "faq"', True),
        ('candidate.model = "v2"', 'candidate.model = "v3"', False),
    ],
)
def test_which_rows_of_a_file_are_the_same_candidate(leaking, later, same):
    one, other = (RunInFile.chosen_by(parse_policy(f"[where]\n{rows}".encode()), "hash") for rows in (leaking, later))
    assert (one.may_be(other), other.may_be(one)) == (same, same)


@pytest.mark.parametrize(
    "damage",
    [
        "reasons = '[\"lea'",
        "reasons = '[]'",
        "reasons = '{}'",
        "reasons = '[1]'",
        "reasons = x'ff'",
        "policy = x'00'",
        "author = CAST(x'ff' AS TEXT)",
        "policy = 'not = [toml'",
    ],
)
def test_a_damaged_entry_clears_no_leak_and_a_hold_is_still_stored(log, damage):
    sign_off(log, check(BASE, SPILLED, READS_IT), AUTHOR, "hold", "leak")
    with closing(sqlite3.connect(log.path)) as database:
        database.executescript(f"DROP TRIGGER no_update; UPDATE entries SET {damage}")
    reread = check(BASE, SPILLED)
    assert "log" in refusal(log, reread)
    assert sign_off(log, reread, AUTHOR, "hold", "still").text == "still"


def test_an_entry_whose_policy_cannot_be_read_says_so(log):
    sign_off(log, check(BASE, SPILLED, READS_IT), AUTHOR, "hold", "leak")
    with closing(sqlite3.connect(log.path)) as database:
        database.executescript("DROP TRIGGER no_update; UPDATE entries SET policy = 'rules.overall_floor = {}'")
    reread = check(BASE, SPILLED)
    (warning,) = other_policies(reread, entries(log, reread))
    assert "can no longer be read" in warning
