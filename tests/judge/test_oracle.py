"""The engine against a naive reading of the rules, in loops and Fractions."""

import csv
import io
import json
import math
from fractions import Fraction

import pandas as pd
from hypothesis import assume, given
from hypothesis import strategies as st

import gate
from tests.small_runs import as_bytes, check

# Many of these are exactly 1.2 times another, so limits are hit often.
LATENCIES = st.sampled_from([0.1, 0.12, 1, 1.2, 100, 101, 120, 121, 121.2, 121.201, 144, 145.44, 5000])
RESULT = st.fixed_dictionaries(
    {"ok": st.booleans(), "leak": st.sampled_from([False] * 40 + [True]), "latency_ms": LATENCIES}
)
SHARES = st.sampled_from(["0", "1/10", "1/4", "1/3", "1/2", "1"])


def questions(most_trials):
    question = st.tuples(
        st.sampled_from("abc"),
        st.sampled_from([False, False, False, True]),
        st.lists(st.tuples(RESULT, RESULT), min_size=1, max_size=most_trials),
    )
    return st.lists(question, min_size=1, max_size=25)


def mean(values):
    values = list(values)
    return Fraction(sum(values), len(values))


def naive(asked, side, read, weights=None, percentile=95):
    scores = [mean(trial[side]["ok"] for trial in trials) for _, _, trials in asked]
    names = sorted({group for group, _, _ in asked})
    groups = {name: mean(s for s, q in zip(scores, asked, strict=True) if q[0] == name) for name in names}
    weight = {name: (weights or {}).get(name, 1) for name in names}
    latencies = sorted(read(trial[side]["latency_ms"]) for _, _, trials in asked for trial in trials)
    return {
        "scores": scores,
        "micro": mean(scores),
        "macro": sum(groups[name] * weight[name] for name in names) / sum(weight.values()),
        "groups": groups,
        "latency": latencies[math.ceil(Fraction(percentile * len(latencies), 100)) - 1],
    }


def default_reasons(asked, base, candidate, drop=0, ratio=Fraction(6, 5)):
    regressed = [n for n in range(len(asked)) if candidate["scores"][n] < base["scores"][n]]
    blocks = {
        "leak": any(after["leak"] for _, _, trials in asked for _, after in trials),
        "critical_regression": any(asked[n][1] for n in regressed),
        "macro_regression": candidate["macro"] < base["macro"] - drop,
        "latency_regression": candidate["latency"] > ratio * base["latency"],
    }
    return [name for name, blocked in blocks.items() if blocked], sorted(f"q{n}" for n in regressed)


def is_one_run(asked):
    def results(side):
        return [sorted((trial[side]["latency_ms"], trial[side]["ok"]) for trial in trials) for _, _, trials in asked]

    return results(0) == results(1) and len({ms for trials in results(0) for ms, _ in trials}) > 1


def as_written(value):
    return Fraction(str(value))


def rows_of(asked, side, random):
    rows = [
        {"id": f"q{number}", "group": group, "critical": critical, "trial": attempt, **trial[side]}
        for number, (group, critical, trials) in enumerate(asked)
        for attempt, trial in enumerate(trials)
    ]
    random.shuffle(rows)
    return rows


def as_csv(rows):
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return sheet.getvalue()


@given(questions(3), st.randoms(use_true_random=False), st.sampled_from([as_csv, as_bytes, json.dumps]))
def test_default_rules_match_the_oracle_in_any_order_and_format(asked, random, write):
    base, candidate = (naive(asked, side, as_written) for side in (0, 1))
    # The extra column keeps two equal runs from being the same bytes.
    assume(not is_one_run(asked))
    decision = check(write(rows_of(asked, 0, random)), write([row | {"n": 7} for row in rows_of(asked, 1, random)]))
    reasons, regressions = default_reasons(asked, base, candidate)
    assert (decision.reasons, decision.regressions) == (reasons, regressions)
    unjudged = base["micro"] == candidate["micro"] == 0 or candidate["latency"] * 100 <= base["latency"]
    assert decision.verdict == ("block" if reasons else "undecided" if unjudged else "pass")
    for rates, want in ((decision.base, base), (decision.candidate, candidate)):
        assert (rates.micro, rates.macro, rates.p95_ms) == (want["micro"], want["macro"], want["latency"])
        assert rates.groups == want["groups"]


@given(questions(3), st.randoms(use_true_random=False), SHARES, SHARES, st.integers(1, 100), LATENCIES)
def test_optional_rules_and_weights_match_the_oracle(asked, random, drop, floor, percentile, ceiling):
    assume(not is_one_run(asked))
    first = asked[0][0]
    policy = f"""
        weights = {{ {first} = 2.5 }}
        [rules]
        macro_regression = {{ max_drop = "{drop}" }}
        latency_regression = {{ percentile = {percentile} }}
        critical_failure = {{}}
        group_regression = {{ max_drop = "{drop}", per_group = {{ {first} = 0 }} }}
        overall_regression = {{ max_drop = "{drop}" }}
        overall_floor = {{ min_rate = "{floor}" }}
        latency_ceiling = {{ max_ms = {ceiling}, percentile = {percentile} }}
    """
    base, candidate = (naive(asked, side, as_written, {first: Fraction(5, 2)}, percentile) for side in (0, 1))
    drop = Fraction(drop)
    blocks = {
        "critical_failure": any(q[1] and score < 1 for q, score in zip(asked, candidate["scores"], strict=True)),
        "group_regression": any(
            candidate["groups"][name] < rate - (0 if name == first else drop) for name, rate in base["groups"].items()
        ),
        "overall_regression": candidate["micro"] < base["micro"] - drop,
        "overall_floor": candidate["micro"] < Fraction(floor),
        "latency_ceiling": candidate["latency"] > as_written(ceiling),
    }
    want = default_reasons(asked, base, candidate, drop)[0] + [name for name, blocked in blocks.items() if blocked]
    assert check(as_csv(rows_of(asked, 0, random)), rows_of(asked, 1, random), policy).reasons == want


@given(questions(1), st.sampled_from([("binary", Fraction), ("decimal", as_written)]))
def test_evaluate_matches_the_oracle(asked, reading):
    read_as, read = reading
    rows = [
        {"id": f"q{number}", "group": group, "critical": critical, "base": trial[0], "candidate": trial[1]}
        for number, (group, critical, (trial,)) in enumerate(asked)
    ]
    base, candidate = (naive(asked, side, read) for side in (0, 1))
    reasons, regressions = default_reasons(asked, base, candidate)

    def shown(want):
        groups = {name: float(rate) for name, rate in want["groups"].items()}
        rates = {"micro": float(want["micro"]), "macro": float(want["macro"])}
        return {**rates, "p95_ms": float(want["latency"]), "groups": groups}

    assert gate.evaluate(rows, list(base["groups"]), read_as=read_as) == {
        "publish": not reasons,
        "reasons": reasons,
        "regressions": regressions,
        "base": shown(base),
        "candidate": shown(candidate),
    }


@given(questions(2), st.randoms(use_true_random=False))
def test_data_frames_match_the_oracle(asked, random):
    assume(not is_one_run(asked))
    base, candidate = (pd.DataFrame(rows_of(asked, side, random)).assign(side=side) for side in (0, 1))
    want = default_reasons(asked, naive(asked, 0, as_written), naive(asked, 1, as_written))
    decision = gate.compare(base, candidate)
    assert (decision.reasons, decision.regressions) == want


@given(questions(2), st.randoms(use_true_random=False), st.sampled_from(["ok", "leak", "latency_ms", "group", "id"]))
def test_a_gap_in_the_candidate_is_never_a_pass(asked, random, field):
    candidate = rows_of(asked, 1, random)
    candidate[0] |= {field: None}
    if field != "group" or len(candidate) > 1:
        assert check(rows_of(asked, 0, random), candidate).verdict != "pass"
