from fractions import Fraction

import pandas as pd
import pytest

import gate

WAIVED = {"groups": ["all"], "off": ["leak", "critical_regression", "latency_regression"]}


def runs():
    base = pd.DataFrame({"id": ["a", "<b>"], "relevance": [0.1, 0.2], "cost_usd": [1, 1], "answer": "secret"})
    return base, base.assign(relevance=[0.3, 0], cost_usd=[17, 17])


def test_measures_show_with_no_policy_and_no_result():
    decision = gate.compare(*runs())
    assert (decision.verdict, decision.base, decision.questions) == ("undecided", None, 2)
    found = {name: (summary.base, summary.candidate, summary.judged) for name, summary in decision.measures.items()}
    assert found == {"cost_usd": (1, 17, False), "relevance": (Fraction(3, 20), Fraction(3, 20), False)}


def test_a_dict_is_a_policy_and_its_floats_are_the_decimals_written():
    scores = {"scores": {"relevance": {"better": "higher", "floor": 0.15, "max_worse": 0}}}
    assert gate.compare(*runs(), WAIVED | scores).verdict == "pass"
    assert gate.compare(*runs(), WAIVED | scores | {"costs": {"cost_usd": {}}}).reasons == ["costs.cost_usd"]


def test_a_wrong_dict_is_a_problem_and_no_error():
    decision = gate.compare(*runs(), {"scores": {"relevance": {}}})
    assert (decision.verdict, decision.problems[0].kind) == ("undecided", "invalid_policy")
    assert "better" in str(decision.problems[0])


def test_the_frame_has_each_question_and_no_answer():
    frame = gate.compare(*runs()).to_frame()
    assert frame.set_index("id").loc["a", ["base_relevance", "candidate_relevance"]].tolist() == pytest.approx(
        [0.1, 0.3]
    )
    assert len(frame) == 2
    assert "secret" not in frame.to_csv()


def test_a_notebook_shows_the_banner_with_text_as_text():
    policy = WAIVED | {"off": ["leak", "latency_regression"], "scores": {"relevance": {"better": "higher"}}}
    shown = gate.compare(*(run.assign(critical=True) for run in runs()), policy)._repr_html_()
    assert "BLOCK" in shown.upper()
    assert "Critical question &lt;b&gt;" in shown
