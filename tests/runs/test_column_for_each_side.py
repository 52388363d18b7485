import pytest

from gate.policy.changes import differences
from gate.policy.file import parse_policy, to_toml
from gate.reports import json_report
from tests.small_runs import check, kinds, with_column

ONLY_QUALITY = 'off = ["leak", "critical_regression", "latency_regression"]\ngroups = ["all"]\n'
SIDES = '{ baseline = "gpt score", candidate = "llama score" }'
BY_MARK = f"{ONLY_QUALITY}[columns]\nok = {{ column = {SIDES}, at_least = 4 }}\n"
SHEET = "id,gpt score,llama score\na,5,5\nb,4,2\nc,3,3\n"
NO_WORSE = SHEET.replace("4,2", "4,5")


@pytest.mark.parametrize("files", [[SHEET], ["id,gpt score\na,5\nb,4\nc,3\n", "id,llama score\na,5\nb,2\nc,3\n"]])
def test_each_side_is_read_from_its_own_column(files):
    decision = check(*files, policy=BY_MARK)
    report = json_report.document(decision)
    assert (report["verdict"], report["regressions"]) == ("block", ["b"])
    assert [report["inputs"][side]["columns"]["ok"] for side in ("base", "candidate")] == ["gpt score", "llama score"]
    (entry,) = (entry for entry in decision.inventory if entry.field == "ok")
    assert [column.name for column in entry.profile.columns.values()] == ["gpt score", "llama score"]


@pytest.mark.parametrize(("table", "reasons"), [('scores.x]\nbetter = "higher"', ["scores.x"]), ("costs.x]", [])])
def test_scores_and_costs(table, reasons):
    sheet = with_column(with_column(SHEET, "base_ok", "yes"), "candidate_ok", "yes")
    report = json_report.document(check(sheet, policy=f"{ONLY_QUALITY}[{table}\ncolumn = {SIDES}\n"))
    assert report["reasons"] == reasons
    assert (report["measures"]["x"]["base"], report["measures"]["x"]["candidate"]) == pytest.approx((4, 10 / 3))


def test_a_yes_or_no_that_is_named_for_one_side_is_no_trait():
    assert check(with_column(NO_WORSE, "hard", "yes", "no", "no"), policy=BY_MARK).verdict == "pass"
    decision = check(with_column(NO_WORSE, "llama polite", "yes", "no", "no"), policy=BY_MARK)
    assert (decision.verdict, kinds(decision)) == ("undecided", ["unsettled_result"])
    assert SIDES in decision.problems[0].policy_lines


def test_one_column_under_two_spellings_is_not_two_runs():
    assert check(NO_WORSE, policy=BY_MARK.replace("llama score", "GPT Score")).verdict == "undecided"


def test_the_candidates_leak_cannot_be_given_to_the_baseline():
    sheet = with_column(with_column(NO_WORSE, "base_leak", "no"), "candidate_leak", "yes")
    swapped = 'leak = { baseline = "candidate_leak", candidate = "base_leak" }\n'
    assert check(sheet, policy=BY_MARK.replace('"leak", ', "") + swapped).reasons[0] == "leak"


def test_the_policy_is_written_back_and_a_swap_is_a_change():
    text = f'{BY_MARK}latency = {{ baseline = "a", candidate = "b" }}\n[costs.x]\ncolumn = {SIDES}\n'
    policy = parse_policy(text.encode())
    assert policy.problem is None
    assert parse_policy(to_toml(policy).encode()) == policy
    swapped = parse_policy(text.replace(SIDES, '{ baseline = "llama score", candidate = "gpt score" }').encode())
    assert swapped.fingerprint != policy.fingerprint
    assert [change.loosens for change in differences(policy, swapped)] == [None, None]


def test_one_name_for_both_sides_is_the_plain_form():
    both, plain = (b'[columns]\nok = { baseline = "a", candidate = "a" }', b'[columns]\nok = "a"')
    assert parse_policy(both).fingerprint == parse_policy(plain).fingerprint


@pytest.mark.parametrize(
    "line",
    [
        '{ baseline = "a" }',
        '{ column = { base = "a", candidate = "b" } }',
        '{ baseline = "a", candidate = "b", equals = 1 }',
    ],
)
def test_a_mistake_shows_the_form(line):
    assert "{ baseline = " in str(parse_policy(f"[columns]\nok = {line}".encode()).problem)
