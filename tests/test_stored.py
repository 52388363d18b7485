"""What a user stored with any format version still opens, whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import gate
from gate.log import Author, Log
from gate.verify import verify


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda folder: folder.name)
def stored(request):
    return request.param


def test_the_report_holds_and_the_policy_keeps_its_fingerprint(stored):
    runs = stored / "base.csv", stored / "candidate.csv"
    assert verify(stored / "report.json", *runs, None) == []
    report = json.loads((stored / "report.json").read_text("utf-8"))
    assert gate.compare(*runs, stored / "policy.toml").policy.fingerprint == report["policy"]["sha256"]


def test_the_log_opens_and_takes_new_entries(stored, tmp_path):
    log = Log(tmp_path / "log")
    with closing(sqlite3.connect(log.path)) as database:
        database.executescript((stored / "log.sql").read_text("utf-8"))
    decision = gate.compare(stored / "base.csv", stored / "candidate.csv", stored / "policy.toml")
    log.sign_off(decision, Author("on-call"), "hold", "Rolled back")
    entries = log.entries(decision)
    assert [(entry.action, entry.text, entry.override, entry.signed_in) for entry in entries] == [
        ("retrieval", "Wrong passage", False, False),
        ("release", "Rollback is ready", True, True),
        ("hold", "Rolled back", False, False),
    ]
    assert entries[0].read_policy() == decision.policy
