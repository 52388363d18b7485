"""From a tool's own file to a verdict, with no docs, and the same verdict in CI."""

import json

from playwright.sync_api import expect

from tests.small_runs import BASE, PASSING, as_bytes, check


def ragas(*scores):
    rows = [{"user_input": f"Question {n}?", "response": "An answer.", "faithfulness": s} for n, s in enumerate(scores)]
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


def test_ragas_scores_get_a_pass_mark_and_the_answers_download_as_a_policy(visitor):
    base, candidate = ragas(0.9, 0.8, 0.2), ragas(0.9, 0.75, 0.7)
    visitor.open().upload(baseline=base, candidate=candidate)
    expect(visitor.main).to_contain_text("It holds: 0.9, 0.75, 0.7")
    expect(visitor.page.get_by_role("button", name="Use this")).to_be_disabled()
    expect(visitor.type("Pass mark", "1/0").main).to_contain_text("must not divide by zero")
    expect(visitor.type("Pass mark", "0.8").main).to_contain_text("Passes on 1 of 3 rows")
    visitor.click("Use this")
    expect(visitor.banner).to_contain_text("The pass rate fell from 66.7% to 33.3%")
    in_ci = check(base, candidate, visitor.go("Files").download("policy.toml"))
    assert in_ci.reasons == ["macro_regression"]
    expect(visitor.banner).to_contain_text(in_ci.policy.short_fingerprint)


def test_promptfoo_asks_for_the_baseline_provider_and_then_the_leak_check(visitor):
    rows = [promptfoo_row(provider, n, (provider, n) == ("v2", 1)) for provider in ("v1", "v2") for n in range(3)]
    visitor.open().upload(baseline=json.dumps({"evalId": "e", "results": {"version": 3, "results": rows}}))
    visitor.choose("Baseline", "v1").choose("Candidate", "v2").click("Use this")
    expect(visitor.main).to_contain_text("Leaked on 1 of 3 rows")
    expect(visitor.click("Use this").banner).to_contain_text("The candidate leaked on Question 1?")


def test_a_latency_without_a_unit_is_asked_about(visitor):
    visitor.open().upload(baseline=BASE.replace("_ms", ""), candidate=PASSING.replace("_ms", ""))
    expect(visitor.banner).to_contain_text("UNDECIDED")
    expect(visitor.choose("Unit", "milliseconds").click("Use this").banner).to_contain_text("PASS")
    visitor.upload(baseline=BASE, candidate=PASSING)
    expect(visitor.banner).to_contain_text("PASS")
    expect(visitor.banner).not_to_contain_text("your answers")
