"""What a user stored with any format version still opens, whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import gate
from gate.readers.reviews_file import parse_reviews
from gate.reports.verify import verify
from gate.review.log import Author, Log
from gate.review.log_file import SCHEMA_VERSION
from gate.review.reviewed import under_review
from tests.review.logs import entries, sign_off
from tests.small_runs import check

STORED = Path(__file__).with_name("stored")
FINDINGS = {"1": [], "2": ["The answer is wrong"], "3": ["Wrong passage"] * 2}


def folders_with(name):
    found = sorted(path.parent for path in STORED.glob(f"*/{name}"))
    return pytest.mark.parametrize("stored", found, ids=lambda folder: folder.name)


def restored_log(stored, tmp_path, more=""):
    with closing(sqlite3.connect(tmp_path / "log")) as database:
        database.executescript((stored / "log.sql").read_text("utf-8") + more)
    return Log(tmp_path / "log")


def judged(stored):
    return gate.compare(stored / "base.csv", stored / "candidate.csv", stored / "policy.toml")


def test_todays_schema_has_a_stored_log():
    assert any(f"user_version = {SCHEMA_VERSION};" in path.read_text("utf-8") for path in STORED.glob("*/log.sql"))


@folders_with("report.json")
def test_the_report_holds_and_the_policy_keeps_its_fingerprint(stored):
    assert verify(stored / "report.json", stored / "base.csv", stored / "candidate.csv", None).faults == []
    report = json.loads((stored / "report.json").read_text("utf-8"))
    assert judged(stored).policy.fingerprint == report["policy"]["sha256"]


@folders_with("log.sql")
def test_the_log_is_read_where_it_cannot_be_written(stored, tmp_path, monkeypatch):
    log, connect = restored_log(stored, tmp_path), sqlite3.connect
    # File permissions would not stop root.
    monkeypatch.setattr(sqlite3, "connect", lambda path, **more: connect(f"{path.as_uri()}?mode=ro", uri=True, **more))
    assert [entry.action for entry in entries(log, judged(stored))] == ["retrieval", "release"]
    assert log.leak_hold(judged(stored)) is None
    assert under_review(judged(stored), None, log).table["reason"].to_pylist() == FINDINGS[stored.name]


@folders_with("log.sql")
def test_the_log_takes_new_entries_and_then_refuses_a_replacement(stored, tmp_path):
    log, decision = restored_log(stored, tmp_path), judged(stored)
    sign_off(log, decision, Author("on-call"), "hold", "Rolled back")
    found = entries(log, decision)
    assert [(entry.action, entry.text, entry.override, entry.signed_in) for entry in found] == [
        ("retrieval", "Wrong passage", False, False),
        ("release", "Rollback is ready", True, True),
        ("hold", "Rolled back", False, False),
    ]
    assert found[0].read_policy() == decision.policy
    with closing(sqlite3.connect(log.path)) as database, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        database.execute("INSERT OR REPLACE INTO entries SELECT * FROM entries")


@folders_with("log.sql")
def test_a_log_that_a_dump_left_without_its_version_is_read_and_written(stored, tmp_path):
    log, decision = restored_log(stored, tmp_path, "PRAGMA user_version = 0;"), judged(stored)
    sign_off(log, decision, Author("on-call"), "hold", "Rolled back")
    assert [entry.action for entry in entries(log, decision)] == ["retrieval", "release", "hold"]


@folders_with("reviews.csv")
def test_the_reviews_all_apply(stored):
    review = gate.compare(
        stored / "base.csv", stored / "candidate.csv", stored / "policy.toml", reviews=stored / "reviews.csv"
    ).review
    assert (review.placed.problems, review.placed.unused, review.corrected) == ([], 0, 1)


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [("", "", "block"), ("110", "111", "block"), ("\n", "\r\n", "block"), ("SYNTHETIC", "Mended", "pass")],
)
def test_an_older_logs_leak_follows_its_answer_into_the_download(tmp_path, old, new, verdict):
    stored = STORED / "leak-0.2.0"
    with closing(sqlite3.connect(tmp_path / "log")) as database:
        database.executescript((stored / "leak.sql").read_text("utf-8"))
    base, candidate = ((stored / name).read_text("utf-8") for name in ("base.csv", "candidate.csv"))
    reviewed = under_review(check(base, candidate.replace(old, new)), None, Log(tmp_path / "log"))
    rerun = check(base, candidate.replace(old, new).replace("110", "109"))
    downloaded = under_review(rerun, parse_reviews("r", reviewed.csv()), None)
    assert (reviewed.official.verdict, downloaded.official.verdict) == (verdict, verdict)
    assert b"SYNTHETIC" not in reviewed.csv()


@folders_with("reviewed.json")
def test_a_report_after_review_holds(stored):
    files = stored / "base.csv", stored / "candidate.csv", None, stored / "reviews.csv"
    assert verify(stored / "reviewed.json", *files).faults == []
