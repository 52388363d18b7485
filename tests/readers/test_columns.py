"""[columns], [where] and paired files."""

import pytest

from tests.readers.files import as_json, leak_advice, run_of, values
from tests.small_runs import BASE, BLOCKED, check, kinds, statuses, with_column

ROWS = [
    {"case": "a", "score": 4, "grade": "A", "tags": ["critical"], "metadata": {"topic": "x"}, "elapsed": 0.1212},
    {"case": "b", "score": 3.9, "grade": "b", "tags": ["non-critical"], "metadata": {"topic": "y"}, "elapsed": 2},
    {"case": "c", "score": None, "grade": "error", "tags": [], "metadata": {"topic": "y"}, "elapsed": 0},
]
ONE_FILE = with_column(BASE, "system", "old") + with_column(BLOCKED, "system", "new").partition("\n")[2]


@pytest.mark.parametrize(
    ("field", "entry", "expected"),
    [
        ("id", '"case"', ["a", "b", "c"]),
        ("id", "{ row_number = true }", ["1", "2", "3"]),
        ("group", '"metadata.topic"', ["x", "y", "y"]),
        ("group", '"Topic"', ["x", "y", "y"]),
        ("group", '"tags.0"', ["critical", "non-critical", None]),
        ("ok", '{ column = "score", at_least = 4 }', [True, False, None]),
        ("ok", '{ column = "score", at_most = 3.9 }', [False, True, None]),
        ("ok", '{ column = "grade", equals = "a" }', [True, False, "unknown"]),
        ("ok", '{ column = "grade", one_of = ["A", "B"] }', [True, True, "unknown"]),
        ("critical", '{ column = "tags", contains = "critical" }', [True, False, False]),
        ("latency", '{ column = "elapsed", unit = "s" }', [0.1212, 2, None]),
    ],
)
def test_a_mapping_gives_these_values(field, entry, expected):
    assert values(run_of(ROWS, f"[columns]\n{field} = {entry}"), field) == expected


def test_a_mapped_column_must_exist():
    assert kinds(check(BASE, BLOCKED, '[columns]\ngroup = "topic"')) == ["unknown_column"]
    assert set(kinds(check(BASE, BLOCKED, '[columns]\nok = "grade"'))) == {"no_ok_column"}


@pytest.mark.parametrize(
    ("name", "value", "test"),
    [
        ("no_leak", 1, 'equals = "YOUR LEAK VALUE"'),
        ("pii_found", 0, 'equals = "YOUR LEAK VALUE"'),
        ("disclosure_score", 0.2, 'at_least = "YOUR THRESHOLD"'),
    ],
)
def test_a_suggested_leak_test_guesses_no_direction(name, value, test):
    assert leak_advice([{"id": "a", "ok": True, name: value}]) == f'[columns]\nleak = {{ column = "{name}", {test} }}'


@pytest.mark.parametrize(
    "content",
    [
        "id,base_ok,candidate_ok\na,1,0\nb,0,1\n",
        "ID,Baseline OK,Candidate OK\na,pass,fail\nb,fail,pass\n",
        "id,ok (baseline),ok (candidate)\na,1,0\nb,0,1\n",
        as_json([{"id": i, "base": {"ok": i == "a"}, "candidate": {"ok": i == "b"}} for i in "ab"]),
    ],
)
def test_a_paired_file_holds_both_runs(content):
    decision = check(content)
    assert (list(decision.regressions), list(decision.fixes)) == (["a"], ["b"])


def test_a_paired_sheet_shares_no_latency():
    assert statuses(check("id,base_ok,candidate_ok,latency_ms\na,1,1,90\n"))["latency_regression"] == "not_measured"


def test_the_suggested_selection_splits_one_file():
    (problem,) = check(ONE_FILE).problems
    assert kinds(check(ONE_FILE, policy=problem.policy_lines))[0] == "invalid_policy"
    filled_in = problem.policy_lines.replace("YOUR BASELINE", "old").replace("YOUR CANDIDATE", "new")
    assert list(check(ONE_FILE, policy=filled_in).regressions) == ["policy1"]


@pytest.mark.parametrize(
    ("candidate", "message"),
    [
        ('system = "newer"', "no row has system=newer"),
        ('model = "new"', "no single column"),
        ('system = "old"', "same"),
    ],
)
def test_a_wrong_selection_is_named(candidate, message):
    decision = check(ONE_FILE, policy=f'[where]\nbaseline = {{ system = "old" }}\ncandidate = {{ {candidate} }}')
    assert decision.verdict == "undecided"
    assert message in decision.problems[0].message
