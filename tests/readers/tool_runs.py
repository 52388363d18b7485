"""Synthetic runs in each tool's layout, of one question unless more are given."""

from tests.readers.files import as_json
from tests.small_runs import check

QUALITY_ONLY = 'off = ["leak", "latency_regression", "critical_regression"]\ngroups = ["all"]\n'


def judged(base, candidate, columns="", more=""):
    return check(base, candidate, f"{QUALITY_ONLY}{more}\n[columns]\n{columns}")


def faults(decision):
    """Each problem's message, without its count."""
    return [problem.message.removeprefix("1 question ") for problem in decision.problems]


def notices(decision):
    return {notice.kind: notice.text for notice in decision.notices}


def changed(what):
    return f"graded differently from base ({what})"


def dropped(what):
    return f"passed without a check that the baseline ran ({what})"


def promptfoo_row(*assertions, results=None, test=None, **more):
    if results is None:
        results = [{"pass": True, "score": 1, "assertion": assertion} for assertion in assertions]
    return {
        "provider": {"id": "rag"},
        "prompt": {"label": "{{question}}"},
        "vars": {"question": "Why?"},
        "testCase": {"assert": list(assertions)} | (test or {}),
        "response": {"output": "Because."},
        "success": all(result["pass"] for result in results),
        "latencyMs": 800,
        "gradingResult": {"componentResults": results},
    } | more


def inspect_log(scores, *, epochs=1, results=None, **spec):
    samples = [{"id": "q", "epoch": n, "input": "Why?", "scores": scores} for n in range(epochs)]
    return as_json({"status": "success", "eval": {"task": "t"} | spec, "results": results, "samples": samples})


def metric(name="Correct", score=1.0, **more):
    return {"name": name, "score": score, "threshold": 0.5, "success": score >= 0.5} | more


def deepeval_case(*metrics, name="q", **more):
    return {"name": name, "input": name, "success": True, "metricsData": list(metrics)} | more


def deepeval_run(*metrics, **more):
    return as_json({"testCases": [deepeval_case(*metrics, **more)], "metricsScores": []})


def azure_row(**keys):
    return {"inputs.query": "Why?"} | {f"outputs.judge.{key}": value for key, value in keys.items()}


def lm_eval_row(position=0, **more):
    return {"doc_id": position, "doc": {"id": f"q{position}"}, "filtered_resps": ["x"]} | more
