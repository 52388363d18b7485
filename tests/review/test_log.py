import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from gate.policy.changes import differences
from gate.policy.file import parse_policy
from gate.review.log import Author, Log, LogError
from gate.review.log_file import SCHEMA_VERSION
from gate.review.log_words import last_sign_off, other_policies
from tests.review.logs import entries, note, official, sign_off
from tests.small_runs import BASE, BLOCKED, PASSING, check, with_column

AUTHOR = Author("reviewer")
WRITER = """
import sys
from pathlib import Path
from gate.review.log import Author, Log
from tests.small_runs import BASE, BLOCKED, check
decision, log = check(BASE, BLOCKED), Log(Path(sys.argv[1]))
print("ready", flush=True)
sys.stdin.readline()
for number in range(int(sys.argv[3])):
    log.review(decision, Author("writer"), f"{sys.argv[2]}-{number}", [], (0, 0), note="x")
    print(f"{sys.argv[2]}-{number}", flush=True)
"""
# A one-page cache makes SQLite write into the database file before the commit.
HALF_WRITER = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript("PRAGMA cache_size = 1; BEGIN IMMEDIATE")
columns = ", ".join(row[1] for row in database.execute("PRAGMA table_info(entries)") if row[1] != "id")
for _ in range(8):
    database.execute(f"INSERT INTO entries ({columns}) SELECT {columns} FROM entries")
print("ready", flush=True)
sys.stdin.readline()
"""


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path / "new" / "log.sqlite")


def start(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]
    )


def test_an_entry_keeps_the_verdict_the_policy_and_the_hashes_but_no_answer(log):
    decision = check(BASE, with_column(BLOCKED, "answer", "CONFIDENTIAL"), "weights.policy = 2")
    assert (entries(log, decision), log.path.exists()) == ([], False)
    note(log, decision, AUTHOR, "policy1", "retrieval", "wrong chunk")
    sign_off(log, decision, AUTHOR, "release", "hotfix")
    noted, signed = entries(log, decision)
    assert (noted.question, noted.action, noted.override) == ("policy1", "retrieval", False)
    assert (signed.verdict, signed.override, signed.read_policy()) == ("block", True, decision.policy)
    assert signed.candidate_sha256 == decision.inputs["candidate"].sha256
    assert b"CONFIDENTIAL" not in log.path.read_bytes()
    assert entries(log, check(BASE, PASSING)) == []


@pytest.mark.parametrize(("author", "action", "reason"), [(" ", "hold", "x"), ("a", "hold", " "), ("a", "ship", "x")])
def test_a_sign_off_needs_a_name_a_choice_and_a_reason(log, author, action, reason):
    with pytest.raises(LogError):
        sign_off(log, check(BASE, PASSING), Author(author), action, reason)
    assert not log.path.exists()


def test_a_double_click_is_stored_once_and_any_other_late_write_is_refused(log):
    decision = check(BASE, BLOCKED)
    for _ in range(2):
        log.sign_off(decision, AUTHOR, "hold", "x", (0, 0))
    for author, judged in ((Author("other"), decision), (AUTHOR, check(BASE, BLOCKED, "min_per_group = 2"))):
        with pytest.raises(LogError, match="has just recorded a hold"):
            log.sign_off(judged, author, "hold", "x", (0, 0))
    assert [entry.action for entry in entries(log, decision)] == ["hold"]


def test_a_file_that_is_another_programs_is_refused_and_left_alone(log):
    log.path.parent.mkdir()
    with closing(sqlite3.connect(log.path)) as database:
        database.execute("CREATE TABLE entries (id, title)")
    before = log.path.read_bytes()
    with pytest.raises(LogError, match="no decision log"):
        log.sign_off(check(BASE, PASSING), AUTHOR, "hold", "x", (0, 0))
    assert (official(log, check(BASE, PASSING)).verdict, log.path.read_bytes()) == ("undecided", before)


def test_the_same_runs_under_another_policy_say_what_was_loosened(log):
    first = check(BASE, BLOCKED, questions=BASE)
    sign_off(log, first, AUTHOR, "hold", "broken")
    later = check(BASE, BLOCKED, 'off = ["critical_regression"]\nrules.macro_regression.max_drop = 0.5')
    (warning,) = other_policies(later, entries(log, later))
    assert "recorded as BLOCK" in warning
    assert warning.endswith(
        "Loosened since: “Critical questions” switched off, the fall allowed for “Group average” from 0 to 0.5 "
        "and the question set was dropped."
    )
    assert (last_sign_off(later, entries(log, later)), list(other_policies(first, entries(log, first)))) == ([], [])


@pytest.mark.parametrize(
    ("old", "new", "loosens"),
    [
        ("rules.overall_floor.min_rate = 0.9", "rules.overall_floor.min_rate = 0.8", True),
        ("", "rules.latency_regression.max_ratio = 1.1", False),
        ("", "rules.latency_regression.percentile = 50", None),
        ("rules.group_regression = {}", "rules.group_regression.per_group.a = 0.1", True),
        ('groups = ["a", "b"]', 'groups = ["A"]', True),
        ("min_per_group = 2", "", True),
        ("", "weights.a = 2", None),
        ("", 'where.both.group = "faq"', None),
    ],
)
def test_which_way_a_change_goes(old, new, loosens):
    (found,) = differences(parse_policy(old.encode()), parse_policy(new.encode()))
    assert found.loosens is loosens


@pytest.mark.parametrize(
    "pragma", ["recursive_triggers = OFF", "recursive_triggers = ON", "ignore_check_constraints = 1"]
)
@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE entries SET verdict = 'pass'",
        "UPDATE OR REPLACE entries SET id = 1",
        "DELETE FROM entries",
        "INSERT OR REPLACE INTO entries SELECT * FROM entries WHERE id = 1",
        "REPLACE INTO entries SELECT * FROM entries WHERE id = 2",
        "REPLACE INTO entries (rowid, {columns}) SELECT '2', {columns} FROM entries LIMIT 1",
        "INSERT INTO entries SELECT * FROM entries WHERE true ON CONFLICT DO UPDATE SET text = ''",
        "INSERT INTO entries SELECT -1, {columns} FROM entries LIMIT 1",
    ],
)
def test_the_log_is_append_only(log, pragma, statement):
    decision = check(BASE, BLOCKED)
    written = [sign_off(log, decision, AUTHOR, "hold", text) for text in "xy"]
    with closing(sqlite3.connect(log.path, isolation_level=None)) as database:
        database.execute(f"PRAGMA {pragma}")
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            database.execute(statement.format(columns=", ".join(vars(written[0]))))
    assert entries(log, decision) == written


def test_a_newer_or_damaged_log_is_refused_and_left_alone(log):
    decision = check(BASE, BLOCKED)
    sign_off(log, decision, AUTHOR, "hold", "x")
    with closing(sqlite3.connect(log.path)) as database:
        database.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    with pytest.raises(LogError, match="newer"):
        log.on_record(decision)
    log.path.write_text("not a database, " * 100)
    with pytest.raises(LogError, match="cannot be used"):
        sign_off(log, decision, AUTHOR, "hold", "x")
    assert log.path.read_text().startswith("not a database")


def test_ten_writers_and_a_kill_lose_no_confirmed_entry(log):
    victim, *writers = everyone = [start(WRITER, log.path, n, 20 if n else 10_000) for n in range(11)]
    assert [writer.stdout.readline() for writer in everyone] == ["ready\n"] * 11
    for writer in everyone:
        print(file=writer.stdin, flush=True)
    confirmed = [victim.stdout.readline().strip() for _ in range(5)]
    victim.kill()
    confirmed += [line for writer in everyone for line in writer.communicate()[0].split()]
    stored = [entry.question for entry in entries(log, check(BASE, BLOCKED))]
    assert [writer.returncode for writer in writers] == [0] * 10
    assert set(confirmed) <= set(stored)
    assert len(stored) == len(set(stored)) >= 205


def test_a_kill_in_mid_write_leaves_the_log_as_it_was(log):
    decision = check(BASE, BLOCKED)
    sign_off(log, decision, AUTHOR, "hold", "before")
    size = log.path.stat().st_size
    with start(HALF_WRITER, log.path) as writer:
        assert writer.stdout.readline() == "ready\n"
        writer.kill()
    assert log.path.stat().st_size > size
    sign_off(log, decision, AUTHOR, "hold", "after")
    assert [entry.text for entry in entries(log, decision)] == ["before", "after"]
