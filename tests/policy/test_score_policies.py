"""Scores and costs in the fingerprint, in plain words, and in how two policies differ."""

import pytest

from gate.policy.changes import differences
from gate.policy.file import parse_policy, to_toml
from gate.policy.model import Policy
from gate.present import policy_words
from gate.review.log import Author, Log
from gate.review.log_words import other_policies
from tests.review.logs import entries, sign_off
from tests.small_runs import check

HIGHER, LOWER, COST = '[scores.x]\nbetter = "higher"\n', '[scores.x]\nbetter = "lower"\n', "[costs.x]\n"
RUNS = "id,group,x,y\na,g,5,1\nb,g,4,1\n", "id,group,x,y\na,g,5,1\nb,g,3,2\n"


def parse(text):
    policy = parse_policy(text.encode())
    assert policy.problem is None
    return policy


def test_stored_policies_keep_their_fingerprints():
    assert Policy().fingerprint == "f7a080eca2c50b67155eb7bbad47f2e1ed9faf990ef123c1e6cb1d1c3ecfaaa5"
    scored = parse(f"{HIGHER}max_worse = 0.2\nalpha = 0.05\n[costs.cost]\n[rules.regression_count]\nmax = 2")
    assert scored.fingerprint == "7bfc8af89a1fcd91e9c834665c75f20995f5efb0b0d9f9d396abf3d782ac7192"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (HIGHER, f'{HIGHER}max_worse = 0\nquestion_tolerance = 0\ncolumn = "x"'),
        (COST, f'{COST}max_ratio = "6/5"'),
        (f"{HIGHER}[costs.y]\n", f"[costs.y]\n{HIGHER}"),
    ],
)
def test_the_fingerprint_ignores_order_and_spelled_out_defaults(one, other):
    assert parse(one).fingerprint == parse(other).fingerprint
    assert differences(parse(one), parse(other)) == []


def test_the_fingerprint_follows_every_key_and_survives_the_file():
    keys = ["max_worse", "group_max_worse", "floor", "ceiling", "alpha", "pass_mark", "question_tolerance"]
    texts = ["", HIGHER, LOWER, COST, HIGHER.replace(".x", '."x.y"'), f'{HIGHER}column = "y"', f"{HIGHER}floor = 0"]
    texts += [f"{HIGHER}{key} = 0.5" for key in keys]
    texts += [f"{COST}{key} = 0.5" for key in ("max_ratio", "ceiling", "max_worse", "group_max_worse")]
    texts += [f"rules.regression_count.max = {most}" for most in (0, 1)]
    policies = list(map(parse, texts))
    assert len({policy.fingerprint for policy in policies}) == len(texts)
    assert [parse(to_toml(policy)) for policy in policies] == policies


@pytest.mark.parametrize(
    ("table", "key", "strict", "loose"),
    [
        (HIGHER, "max_worse", 0, 0.1),
        (HIGHER, "group_max_worse", 0, 0.1),
        (HIGHER, "floor", 4, 3),
        (LOWER, "ceiling", 3, 4),
        (HIGHER, "alpha", 0.05, 0.01),
        (HIGHER, "pass_mark", 4, 3),
        (LOWER, "pass_mark", 3, 4),
        (HIGHER, "question_tolerance", 0, 1),
        (COST, "max_ratio", 1.2, 2),
        (COST, "ceiling", 1, 2),
        ("[rules.regression_count]\n", "max", 0, 1),
    ],
)
def test_which_way_each_key_loosens(table, key, strict, loose):
    old, new = (parse(f"{table}{key} = {value}") for value in (strict, loose))
    assert [difference.loosens for difference in differences(old, new)] == [True]
    assert [difference.loosens for difference in differences(new, old)] == [False]


@pytest.mark.parametrize(
    ("policy", "ending"),
    [
        ("", "Loosened since: “x” switched off."),
        (f"{LOWER}max_worse = 0\nfloor = 1", 'Loosened since: the better direction for “x” from "higher" to "lower".'),
        (f"{HIGHER}floor = 1", "Loosened since: the worsening allowed for “x” removed (it was 0)."),
        (f'{HIGHER}max_worse = 0\nfloor = 1\ncolumn = "y"', 'Changed: the column for “x” from "x" to "y".'),
    ],
)
def test_the_warning_names_what_happened_to_a_score(policy, ending, tmp_path):
    log, later = Log(tmp_path / "log.sqlite"), check(*RUNS, policy)
    sign_off(log, check(*RUNS, f"{HIGHER}max_worse = 0\nfloor = 1"), Author("QA"), "hold", "worse")
    (warning,) = other_policies(later, entries(log, later))
    assert "recorded as BLOCK" in warning and warning.endswith(ending)


def test_the_one_group_is_explained():
    assert "all questions as one group" in " ".join(policy_words.undecided_if(parse('groups = ["all"]')))


def test_the_plain_words_cover_scores_and_costs():
    policy = f"""{HIGHER}max_worse = 0.2\ngroup_max_worse = 0\nfloor = 3\nalpha = 0.05\nquestion_tolerance = 1
    [scores."<b>"]\ncolumn = "y"\nbetter = "lower"\npass_mark = 1\n[costs.y]\nceiling = 9\nmax_ratio = 2
    [rules.regression_count]\nmax = 2"""
    decision = check(*RUNS, policy)
    rules = policy_words.rules_table(decision)
    for words in (
        "the mean x falls by more than 0.2, overall or in the group average; or falls at all in any group",
        "or is below 3; or falls by more than chance explains",
        "the mean y is above 9; or is more than 2 times the baseline",
        "more than 2 questions regress",
        "&lt;b&gt;",
    ):
        assert words in rules
    assert list(policy_words.counting(decision.policy))[-3:] == [
        "An answer passes only if <b> is 1 or less.",
        "A question has regressed if x gets worse by more than 1.",
        '“<b>” is read from "y".',
    ]
