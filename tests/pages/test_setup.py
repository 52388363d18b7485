"""From someone's own files to a verdict with one form, and the same verdict in CI."""

import json
import tomllib

import pytest

from gate.policy.file import parse_policy
from tests.setup.setups import APRIL, MARCH, hand_kept
from tests.setup.test_retrieval import OFF, WINNER, WINNERS, gold, passages, runs
from tests.small_runs import as_bytes, check


def text(rows):
    return as_bytes(rows).decode()


def promptfoo_row(provider, number, leaked):
    checks = [{"pass": not leaked, "assertion": {"type": "not-contains", "metric": "no_leak"}}]
    case = {"vars": {"question": f"Question {number}?"}, "metadata": {"group": "faq", "critical": False}}
    return {
        "provider": {"id": "rag", "label": provider},
        "promptIdx": int(provider[1]),
        "testIdx": number,
        "testCase": case,
        "vars": case["vars"],
        "success": True,
        "failureReason": 0,
        "latencyMs": 50,
        "response": {"output": "An answer."},
        "gradingResult": {"pass": True, "componentResults": checks},
    }


def test_a_hand_kept_sheet_takes_one_form_and_gives_a_policy_for_ci(visitor):
    assert "6 questions pair in 2 groups" in visitor.open().upload(baseline=text(MARCH), candidate=text(APRIL)).main
    visitor.choose("Better", "higher").type("Pass mark", "4").type("Pass mark", "1/0")
    assert 'For "Rating", pass mark must not divide by zero.' in visitor.main
    assert visitor.is_disabled("Confirm")
    assert "4, 5 → pass; 2, 3 → fail" in visitor.type("Pass mark", "4").main
    assert "BLOCK" in visitor.click("Confirm").banner
    in_ci = check(MARCH, APRIL, visitor.go("Setup").download("policy.toml"))
    assert in_ci.reasons == ["critical_regression", "macro_regression", "latency_regression"]
    assert in_ci.policy.short_fingerprint in visitor.banner


def test_a_setup_survives_a_sample_and_a_new_candidate_but_not_other_files(visitor):
    visitor.open().upload(baseline=text(MARCH), candidate=text(APRIL))
    visitor.choose("Better", "higher").type("Pass mark", "4").click("Confirm")
    assert "Critical question C-0" in visitor.choose("Showing", "One leak").click("Show your uploads").banner
    assert "PASS" in visitor.upload(candidate=text(hand_kept("555555", 1.1))).banner
    visitor.upload(baseline=text(hand_kept([90] * 6, 1))).upload(candidate=text(hand_kept([20] * 6, 1.1)))
    assert "No verdict yet" in visitor.banner
    assert "nothing is carried over" in visitor.main
    assert visitor.is_disabled("Confirm")


def test_promptfoo_needs_only_the_baseline_provider(visitor):
    rows = [promptfoo_row(provider, n, (provider, n) == ("v2", 1)) for provider in ("v1", "v2") for n in range(3)]
    visitor.open().upload(baseline=json.dumps({"evalId": "e", "results": {"version": 3, "results": rows}}))
    visitor.choose("Baseline", "v1").choose("Candidate", "v2")
    assert "Leaked on 0 of 3 rows of the baseline and 1 of 3 of the candidate" in visitor.main
    assert "The candidate leaked on Question 1?" in visitor.click("Confirm").banner


def test_retrieval_is_proposed_and_can_be_changed(visitor):
    base, candidate = runs("contexts", passages, wanted=lambda n: {f"d{n}": 2})
    visitor.open().upload(baseline=base, candidate=candidate)
    assert visitor.value("The id is under the key") == "meta.source"
    assert "ids of different kinds" in visitor.choose("The id is under the key", "text").main
    visitor.choose("The id is under the key", "meta.source").type("Worsening allowed", "0.02").click("Judge it")
    assert "BLOCK" in visitor.click("Confirm").banner
    scores = tomllib.loads(visitor.go("Setup").download("policy.toml").decode())["scores"]
    assert {name: score["max_worse"] for name, score in scores.items()} == {
        "hit@3": 0.05,
        "mrr@3": 0.05,
        "recall@3": 0.02,
    }


@pytest.mark.parametrize(
    ("files", "lines"),
    [
        ({"baseline": WINNERS}, f'[columns]\n{WINNER}, otherwise = ["same"] }}'),
        (
            dict(zip(("baseline", "candidate"), runs("hits", passages, gold_ids=gold), strict=True)),
            '[columns]\nretrieved = { column = "hits", key = "meta.source" }\n[scores."ndcg@10"]\nfloor = 0.1',
        ),
    ],
)
def test_the_form_keeps_what_it_has_no_widget_for(visitor, files, lines):
    visitor.open().upload(policy=OFF + lines).upload(**files).go("Setup").click("Confirm")
    kept = parse_policy(visitor.go("Setup").download("policy.toml"))
    assert kept.fingerprint == parse_policy((OFF + lines).encode()).fingerprint
