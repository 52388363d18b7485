"""What a user stored with any format version still opens, whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import gate
from gate.reports.verify import verify
from gate.review import findings
from gate.review.log import Author, Log
from gate.review.log_file import SCHEMA_VERSION

STORED = Path(__file__).with_name("stored")
FINDINGS = {"1": [], "2": ["The answer is wrong"]}


def folders_with(name):
    found = sorted(path.parent for path in STORED.glob(f"*/{name}"))
    return pytest.mark.parametrize("stored", found, ids=lambda folder: folder.name)


def restored_log(stored, tmp_path):
    with closing(sqlite3.connect(tmp_path / "log")) as database:
        database.executescript((stored / "log.sql").read_text("utf-8"))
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
    assert [entry.action for entry in log.entries(judged(stored))] == ["retrieval", "release"]
    assert log.leak_hold(judged(stored)) is None
    assert [own.reason for own in findings.read(log.path, judged(stored))] == FINDINGS[stored.name]


@folders_with("log.sql")
def test_the_log_takes_new_entries_and_then_refuses_a_replacement(stored, tmp_path):
    log, decision = restored_log(stored, tmp_path), judged(stored)
    log.sign_off(decision, Author("on-call"), "hold", "Rolled back")
    entries = log.entries(decision)
    assert [(entry.action, entry.text, entry.override, entry.signed_in) for entry in entries] == [
        ("retrieval", "Wrong passage", False, False),
        ("release", "Rollback is ready", True, True),
        ("hold", "Rolled back", False, False),
    ]
    assert entries[0].read_policy() == decision.policy
    with closing(sqlite3.connect(log.path)) as database, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        database.execute("INSERT OR REPLACE INTO entries SELECT * FROM entries")
